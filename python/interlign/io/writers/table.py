"""The one writer of tables: TSV, CSV, JSON Lines and Parquet, a block of rows at a time."""

import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from numbers import Integral
from typing import Any

import numpy as np
import orjson

from interlign.io.files import StrPath, atomic_output
from interlign.io.tables.delimited import as_cells
from interlign.io.tables.parquet import require_pyarrow

TABLE_FORMATS = ("tsv", "csv", "jsonl", "parquet")

_ROWS_AT_ONCE = 8192
_BREAKS = "\t\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"


def write_table(
    names: Sequence[str],
    blocks: Iterable[Sequence[Any]],
    path: StrPath | None,
    format: str,
    *,
    header: bool = True,
    decimals: int = 6,
    one_line: Collection[str] = (),
) -> None:
    """Write blocks, each a list or an array for every name. None is standard output.

    Arrays of floats are rounded to `decimals`, except in Parquet. In TSV, the texts of the columns
    in `one_line` get spaces for their tabs and line breaks.
    """
    if format == "parquet":
        _write_parquet(names, blocks, path)
        return
    delimiter = "\t" if format == "tsv" else ","
    layout = "{" + ",".join(f'"{name}":%s' for name in names) + "}"
    joined = layout.__mod__ if format == "jsonl" else delimiter.join

    def cells(name: str, values: Any) -> list[str]:
        if isinstance(values, np.ndarray):
            if values.dtype.kind == "f":
                values = values.astype(np.float64).round(decimals) + 0.0  # no negative zero
                if format != "jsonl":
                    return list(map(f"%.{decimals}f".__mod__, values.tolist()))
            values = values.tolist()
        if format == "jsonl":
            return _json_values(values)
        on_one = format == "tsv" and name in one_line
        return as_cells(on_one_line(values) if on_one else values, delimiter)

    with atomic_output(path) as stream:
        if header and format != "jsonl":
            stream.write(delimiter.join(names) + "\n")
        for block in _small(blocks):
            stream.write("\n".join(map(joined, zip(*map(cells, names, block), strict=True))) + "\n")


def on_one_line(texts: list[str]) -> list[str]:
    for mark in filter("".join(texts).__contains__, _BREAKS):
        texts = [text.replace(mark, " ") for text in texts]
    return texts


def _small(blocks: Iterable[Sequence[Any]]) -> Iterator[list[Any]]:
    for block in blocks:
        for start in range(0, len(block[0]), _ROWS_AT_ONCE):
            yield [column[start : start + _ROWS_AT_ONCE] for column in block]


def _json_values(values: list[Any]) -> list[str]:
    try:
        return list(map(bytes.decode, map(orjson.dumps, values)))
    except TypeError:  # ids of over 64 bits, or of a type that JSON lacks
        return [
            str(v) if isinstance(v, Integral) else orjson.dumps(str(v)).decode() for v in values
        ]


def _write_parquet(
    names: Sequence[str], blocks: Iterable[Sequence[Any]], path: StrPath | None
) -> None:
    """A column of mixed types becomes text. That may show only in its last block, hence a draft."""
    arrow, parquet = require_pyarrow()

    def column(values: Any) -> Any:
        try:
            return arrow.array(values)
        except (arrow.ArrowException, OverflowError):
            return arrow.array(map(str, values))

    with tempfile.SpooledTemporaryFile(64 << 20) as draft:
        schemas, sizes = [], []
        for block in blocks:
            if not len(block[0]):
                continue
            batch = arrow.record_batch(list(map(column, block)), list(names))
            schemas.append(batch.schema)
            sizes.append(draft.write(batch.serialize()))
        kinds = ({schema.field(name).type for schema in schemas} for name in names)
        types = [kind.pop() if len(kind) == 1 else arrow.string() for kind in kinds]
        if not schemas:
            types = [arrow.float64() if name == "score" else arrow.string() for name in names]
        final = arrow.schema(zip(names, types, strict=True))
        draft.seek(0)
        with (
            atomic_output(path, binary=True) as stream,
            parquet.ParquetWriter(stream, final) as out,
        ):
            for schema, size in zip(schemas, sizes, strict=True):
                batch = arrow.ipc.read_record_batch(arrow.py_buffer(draft.read(size)), schema)
                out.write_table(arrow.table(batch).cast(final))

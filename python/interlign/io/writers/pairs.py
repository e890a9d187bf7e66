"""Document pairs, and the list of documents without one."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from interlign.errors import InputError
from interlign.io.files import StrPath, atomic_output
from interlign.io.writers.formats import output_format
from interlign.io.writers.table import TABLE_FORMATS, write_table

PAIR_FORMATS = (*TABLE_FORMATS, "bitextor", "wmt16")

_LINE_COLUMNS = ("source_line", "target_line")
_ROWS_AT_ONCE = 8192


def pair_format(path: StrPath | None, format: str | None = None) -> str:
    """The format that write_pairs will use. Call it before the work, so as to fail early."""
    return output_format(path, format, PAIR_FORMATS)


def write_pairs(
    columns: Mapping[str, Any], path: StrPath | None, *, format: str | None = None
) -> None:
    """Write columns (lists or arrays) in their order: source, target, score and any others.

    Texts may be iterators.
    The bitextor layout writes `source_line` and `target_line`, which the others leave out.
    """
    format = pair_format(path, format)
    if format == "bitextor":
        write_table(_LINE_COLUMNS, [[columns[n] for n in _LINE_COLUMNS]], path, "tsv", header=False)
    elif format == "wmt16":
        urls = [list(map(str, columns[name])) for name in ("source", "target")]
        for url in filter(re.compile("[\t\n\r]").search, chain(*urls)):
            raise InputError(f"the wmt16 layout cannot hold the tab or line break in {url!r}")
        with atomic_output(path) as stream:
            stream.writelines(f"{a}\t{b}\n" for a, b in zip(*urls, strict=True))
    else:
        table = {name: column for name, column in columns.items() if name not in _LINE_COLUMNS}
        if "score" in table:
            table["score"] = np.asarray(table["score"])
        for name in table.keys() & {"source_text", "target_text"} if format == "tsv" else ():
            table[name] = (" ".join(text.split()) for text in table[name])  # a pair a line
        blocks = (
            [_block(column, start) for column in table.values()]
            for start in range(0, max(len(table["source"]), 1), _ROWS_AT_ONCE)
        )
        write_table(list(table), blocks, path, format)


def _block(column: Any, start: int) -> Any:
    if isinstance(column, Iterator):
        return list(islice(column, _ROWS_AT_ONCE))
    return column[start : start + _ROWS_AT_ONCE]


def write_unmatched(
    source: Sequence[Any],
    target: Sequence[Any],
    path: StrPath | None,
    left_out: Iterable[Iterable[tuple[Any, str]]] = (),
) -> None:
    """Write the columns `side` and `id`, in the format of the extension.

    `left_out` has each side's Collection.left_out. Their causes, if any, are a third column.
    """
    sides, ids = ["source"] * len(source) + ["target"] * len(target), [*source, *target]
    causes = [""] * len(ids)
    for side, entries in zip(("source", "target"), left_out, strict=False):
        for key, cause in entries:
            sides.append(side)
            ids.append(key)
            causes.append(cause)
    table = {"side": sides, "id": ids} | ({"left_out": causes} if any(causes) else {})
    write_table(list(table), [list(table.values())], path, output_format(path, None, TABLE_FORMATS))

"""Files of document pairs: results, gold, and the list of unmatched documents."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import orjson

from interlign.errors import InputError
from interlign.io.delimited import (
    Row,
    find_column,
    guess_delimiter,
    parse_number,
    table_rows,
    tsv_cells,
)
from interlign.io.files import InputFile, StrPath, atomic_output, format_suffix, is_path
from interlign.io.languages import is_language
from interlign.io.parquet import is_parquet, parquet_file, require_pyarrow, write_parquet

PAIR_FORMATS = ("tsv", "csv", "jsonl", "parquet", "bitextor", "wmt16")

_SUFFIX_FORMATS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet"}
_LINE_COLUMNS = ("source_line", "target_line")
_ROWS_AT_ONCE = 8192
_ENDINGS = ("", "id", "url", "doc", "document", "file")
_SOURCE_NAMES = [side + ending for ending in _ENDINGS for side in ("source", "src")]
_TARGET_NAMES = [side + ending for ending in _ENDINGS for side in ("target", "tgt", "trg")]


class PairList(NamedTuple):
    """Ids are strings, since files do not tell 7 from "7"."""

    source: list[str]
    target: list[str]
    score: list[float] | None = None
    rank: list[int] | None = None


def pair_format(path: StrPath | None, format: str | None = None) -> str:
    """The format that write_pairs will use. Call it before the work, so as to fail early."""
    format = format or _SUFFIX_FORMATS.get(format_suffix(path or "-"), "tsv")
    if format not in PAIR_FORMATS:
        raise InputError(f"the format must be one of {', '.join(PAIR_FORMATS)}, not {format!r}")
    if format == "parquet":
        require_pyarrow()
    return format


def write_pairs(
    columns: Mapping[str, Any], path: StrPath | None, *, format: str | None = None
) -> None:
    """Write columns (lists or arrays) in their order: source, target, score and any others.

    The bitextor layout writes `source_line` and `target_line`, which the others leave out.
    """
    format = pair_format(path, format)
    if format == "bitextor":
        _write_text({name: columns[name] for name in _LINE_COLUMNS}, path, "tsv", header=False)
    elif format == "wmt16":
        urls = {name: list(map(str, columns[name])) for name in ("source", "target")}
        for url in filter(re.compile("[\t\n\r]").search, chain(*urls.values())):
            raise InputError(f"the wmt16 layout cannot hold the tab or line break in {url!r}")
        with atomic_output(path) as stream:
            stream.writelines(f"{a}\t{b}\n" for a, b in zip(*urls.values(), strict=True))
    else:
        write_table({k: v for k, v in columns.items() if k not in _LINE_COLUMNS}, path, format)


def write_unmatched(source: Sequence[Any], target: Sequence[Any], path: StrPath | None) -> None:
    """Write the columns `side` (source or target) and `id`, in the format of the extension."""
    sides = ["source"] * len(source) + ["target"] * len(target)
    write_table({"side": sides, "id": [*source, *target]}, path, pair_format(path))


def write_table(columns: Mapping[str, Any], path: StrPath | None, format: str) -> None:
    if format == "parquet":
        write_parquet(columns, path)
    else:
        _write_text(columns, path, format, header=format != "jsonl")


def _write_text(columns: Mapping[str, Any], path: StrPath | None, form: str, header: bool) -> None:
    with atomic_output(path) as stream:
        if header:
            stream.write(("," if form == "csv" else "\t").join(columns) + "\n")
        for start in range(0, len(next(iter(columns.values()))), _ROWS_AT_ONCE):
            part = {
                name: _plain(name, values[start : start + _ROWS_AT_ONCE])
                for name, values in columns.items()
            }
            if form == "jsonl":
                rows = (
                    dict(zip(part, row, strict=True)) for row in zip(*part.values(), strict=True)
                )
                lines: Iterable[str] = map(_json_line, rows)
            else:
                cells = (_cells(name, values, form) for name, values in part.items())
                lines = map(("," if form == "csv" else "\t").join, zip(*cells, strict=True))
            stream.write("\n".join(lines) + "\n")


def _plain(name: str, values: Any) -> list[Any]:
    if name == "score":
        values = np.asarray(values, np.float64).round(6) + 0.0  # no negative zero
    return values.tolist() if isinstance(values, np.ndarray) else list(values)


def _cells(name: str, values: list[Any], form: str) -> list[str]:
    if name == "score":
        return list(map("{:.6f}".format, values))
    if form == "csv":
        special = re.compile('[",\n\r]').search
        return ['"' + c.replace('"', '""') + '"' if special(c) else c for c in map(str, values)]
    if name.endswith("_text"):  # a pair a line
        values = [" ".join(text.split()) for text in values]
    return tsv_cells(values)


def _json_line(row: dict[str, Any]) -> str:
    try:
        return orjson.dumps(row, default=str, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    except TypeError:  # an id of over 64 bits
        import json

        return json.dumps(row, default=str, ensure_ascii=False, separators=(",", ":"))


def read_pairs(source: Any, *, encoding: str | None = None) -> PairList:
    """Read a file in any of our formats, a result, a table, rows of ids, or {source: target}."""
    if not is_path(source):
        return _python_pairs(getattr(source, "pairs", source))
    file = InputFile(source, encoding)
    if is_parquet(file):
        with parquet_file(file) as table:
            return _from_columns(table.read().to_pydict(), file.name)
    head = file.head()
    if re.match(r'\s*\{\s*"', head):
        return _from_rows(_json_rows(file), file.name)
    return _from_rows(table_rows(file, guess_delimiter(head)), file.name)


def _json_rows(file: InputFile) -> Iterable[Row]:
    import json

    names: list[str] = []
    for number, line in file.lines():
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            if not names:
                names = list(row)
                _named_columns(names, file.name)
                yield number, names
            yield number, [str(row[name]) for name in names]
        except (json.JSONDecodeError, LookupError, TypeError, RecursionError):
            cause = "expected a JSON object with a source and a target"
            raise InputError.at(file.name, number, cause) from None


def _named_columns(names: Sequence[object], file_name: str) -> tuple[int, int]:
    source, target = find_column(names, _SOURCE_NAMES), find_column(names, _TARGET_NAMES)
    if source is None or target is None:
        raise InputError(f"{file_name}: expected the columns source and target")
    return source, target


def _is_label(cell: str) -> bool:
    """Whether a cell names a column, as `en`, `English URL` or `doc_id` do, and is not an id."""
    words = re.split(r"[\s_]+", cell.lower().strip("_"))
    return all(is_language(w) or w in (*_ENDINGS, "left", "right") for w in words)


def _from_rows(rows: Iterable[Row], name: str) -> PairList:
    rows = iter(rows)
    first = next(rows, None)
    if first is None:
        return PairList([], [])
    names = first[1]
    source, target = find_column(names, _SOURCE_NAMES), find_column(names, _TARGET_NAMES)
    if source is None or target is None:
        if "score" in names[:2]:
            raise InputError(f"{name}: expected the columns source and target")
        source, target = [column for column, cell in enumerate(names) if cell][:2]
        if not (_is_label(names[source]) and _is_label(names[target])) and "score" not in names:
            rows, names = chain([first], rows), []
    score, rank = find_column(names, ["score"]), find_column(names, ["rank"])
    pairs = PairList([], [], None if score is None else [], None if rank is None else [])
    for number, cells in rows:
        if len(cells) <= max(source, target) or not (cells[source] and cells[target]):
            raise InputError.at(name, number, "expected a source id and a target id")
        if cells == names:  # files joined end to end
            continue
        pairs.source.append(cells[source])
        pairs.target.append(cells[target])
        try:
            if score is not None and pairs.score is not None:
                pairs.score.append(parse_number(cells[score]) if any(cells[score:]) else 1.0)
            if rank is not None and pairs.rank is not None:
                pairs.rank.append(int(parse_number(cells[rank])))
        except (ValueError, IndexError, OverflowError):
            raise InputError.at(name, number, "the score or the rank is not a number") from None
    return pairs


def _from_columns(columns: Mapping[Any, Any], name: str) -> PairList:
    names = list(columns)
    source, target = (
        (0, 1) if len(names) == 2 and "source" not in names else (_named_columns(names, name))
    )
    score, rank = columns.get("score"), columns.get("rank")
    return PairList(
        list(map(str, columns[names[source]])),
        list(map(str, columns[names[target]])),
        None if score is None else list(map(float, score)),
        None if rank is None else list(map(int, rank)),
    )


def _python_pairs(value: Any) -> PairList:
    if hasattr(value, "to_pydict"):
        return _from_columns(value.to_pydict(), "pairs")
    if hasattr(value, "iloc") and value.ndim == 2:
        return _from_columns(value.to_dict("list"), "pairs")
    if hasattr(value, "source") and hasattr(value, "target"):
        names = ("source", "target", "score", "rank")
        return _from_columns({name: getattr(value, name, None) for name in names}, "pairs")
    if hasattr(value, "items"):
        if np.ndim(value.get("source")) == 1:
            return _from_columns(value, "pairs")
        value = value.items()
    try:
        rows = list(value)
        if not any(isinstance(row, str) for row in rows):
            return PairList([str(row[0]) for row in rows], [str(row[1]) for row in rows])
    except (TypeError, LookupError):
        pass
    raise InputError("pairs: expected a path, a result, a table or rows of (source id, target id)")

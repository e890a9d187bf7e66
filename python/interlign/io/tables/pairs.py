"""Document pairs from files or Python values: results and gold."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from interlign.errors import InputError
from interlign.io.files import InputFile, is_path
from interlign.io.languages import is_language
from interlign.io.tables.delimited import (
    as_columns,
    below_titles,
    even_columns,
    guess_delimiter,
    parse_number,
    table_rows,
)
from interlign.io.tables.frames import frame_columns
from interlign.io.tables.header import find_column
from interlign.io.tables.parquet import is_parquet, parquet_file

if TYPE_CHECKING:
    from interlign.io.collections import Collection

_ENDINGS = ("", "id", "url", "doc", "document", "file")
_SOURCE_NAMES = [side + ending for ending in _ENDINGS for side in ("source", "src")]
_TARGET_NAMES = [side + ending for ending in _ENDINGS for side in ("target", "tgt", "trg")]


class PairList(NamedTuple):
    """Ids are strings, since files do not tell 7 from "7"."""

    source: list[str]
    target: list[str]
    score: list[float] | None = None
    rank: list[int] | None = None
    may_be_lines: bool = False
    """Whether the file had just two columns of numbers, as bitextor's layout has."""


def read_pairs(
    source: Any, *, encoding: str | None = None, collections: Sequence["Collection"] = ()
) -> PairList:
    """Read a file in any of our formats, a result, a table, rows of ids, or {source: target}.

    Given the two `collections`, bitextor's line numbers become their ids.
    """
    if not is_path(source):
        return _python_pairs(getattr(source, "pairs", source))
    pairs = _file_pairs(file := InputFile(source, encoding))
    return _as_ids(pairs, collections, file.name) if collections and pairs.may_be_lines else pairs


def _as_ids(pairs: PairList, collections: Sequence["Collection"], name: str) -> PairList:
    """Where the numbers could be ids or lines, true pairs show by their lengths, which agree."""
    by_id: list[dict[str, float]] = [{}, {}]
    by_line: list[dict[str, float]] = [{}, {}]
    ids: list[dict[str, str]] = [{}, {}]
    for side, collection in enumerate(collections):
        for batch in collection.batches():
            keys, lines = list(map(str, batch.ids)), list(map(str, batch.lines))
            lengths = np.log1p(list(map(len, batch.texts))).tolist()
            by_id[side].update(zip(keys, lengths, strict=True))
            by_line[side].update(zip(lines, lengths, strict=True))
            ids[side].update(zip(lines, keys, strict=True))
    rows = list(zip(pairs.source, pairs.target, strict=True))
    id_ratios, line_ratios = (
        [left[a] - right[b] for a, b in rows if a in left and b in right]
        for left, right in (by_id, by_line)
    )
    if len(line_ratios) < len(rows):
        return pairs
    from_lines = PairList([ids[0][a] for a, _ in rows], [ids[1][b] for _, b in rows])
    if len(id_ratios) < len(rows) or from_lines[:2] == pairs[:2]:
        return from_lines
    # An F test of the two variances, at about three standard errors.
    evidence = np.log((np.var(id_ratios) + 1e-4) / (np.var(line_ratios) + 1e-4))
    if abs(evidence) < 6 / np.sqrt(len(rows)):
        raise InputError(
            f"{name}: the numbers may be ids or bitextor's line numbers; for ids, add the header "
            "`source TAB target`, and otherwise write the pairs without --format bitextor"
        )
    return from_lines if evidence > 0 else pairs


def _file_pairs(file: InputFile) -> PairList:
    if is_parquet(file):
        with parquet_file(file) as table:
            return _from_columns(table.read().to_pydict(), file.name)
    head = file.head()
    if re.match(r'\s*\{\s*"', head):
        return _from_columns(_json_columns(file), file.name)
    delimiter = guess_delimiter(head)
    if even := even_columns(file, delimiter):
        return _from_cells(range(1, len(even[0]) + 1), even, file.name)
    rows = list(table_rows(file, delimiter))
    return _from_cells([number for number, _ in rows], as_columns(rows), file.name)


def _json_columns(file: InputFile) -> dict[str, list[Any]]:
    import json

    columns: dict[str, list[Any]] = {}
    for number, line in file.lines():
        try:
            if line.strip():
                row = json.loads(line)
                columns = columns or {name: [] for name in row if not name.endswith("_text")}
                for name, values in columns.items():
                    values.append(row[name])
        except (ValueError, LookupError, TypeError, RecursionError):
            cause = "expected a JSON object with a source and a target"
            raise InputError.at(file.name, number, cause) from None
    return columns


def _is_label(cell: str) -> bool:
    """Whether a cell names a column, as `en`, `English URL` or `doc_id` do, and is not an id."""
    words = re.split(r"[\s_]+", cell.lower().strip("_"))
    return all(is_language(w) or w in (*_ENDINGS, "left", "right") for w in words)


def _from_cells(numbers: Sequence[int], columns: list[list[str]], name: str) -> PairList:
    if not columns:
        return PairList([], [])
    numbers, columns = below_titles(numbers, columns, _SOURCE_NAMES, _TARGET_NAMES)
    names = [column[0] for column in columns]
    source, target = find_column(names, _SOURCE_NAMES), find_column(names, _TARGET_NAMES)
    if source is None or target is None:
        if "score" in names[:2]:
            raise InputError(f"{name}: expected the columns source and target")
        source, target = [column for column, cell in enumerate(names) if cell][:2]
        if not (_is_label(names[source]) and _is_label(names[target])) and "score" not in names:
            names = []
    if names:  # Files joined end to end repeat their header.
        header = names[source], names[target]
        keep = [row != header for row in zip(columns[source], columns[target], strict=True)]
        numbers, columns = list(compress(numbers, keep)), [list(compress(c, keep)) for c in columns]
    for ids in (columns[source], columns[target]):
        if not all(ids):
            raise InputError.at(name, numbers[ids.index("")], "expected a source and a target id")

    def parsed(wanted: str, parse: Callable[[str], Any]) -> list[Any] | None:
        if (column := find_column(names, [wanted])) is None:
            return None
        values: list[Any] = []
        try:
            values.extend(map(parse, columns[column]))
        except (ValueError, OverflowError):
            raise InputError.at(
                name, numbers[len(values)], f"the {wanted} is not a number"
            ) from None
        return values

    score = parsed("score", lambda cell: parse_number(cell or "1"))
    rank = parsed("rank", lambda cell: int(parse_number(cell)))
    numbers_only = not names and len(columns) == 2 and all("".join(c).isdecimal() for c in columns)
    return PairList(columns[source], columns[target], score, rank, numbers_only)


def _from_columns(columns: Mapping[Any, Any], name: str) -> PairList:
    names = list(columns)
    source, target = find_column(names, _SOURCE_NAMES), find_column(names, _TARGET_NAMES)
    if source is None and target is None and len(names) == 2:
        source, target = 0, 1
    if source is None or target is None:
        raise InputError(f"{name}: expected the columns source and target")
    score, rank = columns.get("score"), columns.get("rank")
    try:
        return PairList(
            list(map(str, columns[names[source]])),
            list(map(str, columns[names[target]])),
            None if score is None else list(map(float, score)),
            None if rank is None else list(map(int, rank)),
        )
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name}: a score or a rank is not a number") from None


def _python_pairs(value: Any) -> PairList:
    if (columns := frame_columns(value)) is not None:
        return _from_columns(dict(columns), "pairs")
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

"""Dictionaries that are tables: word lists, glossaries, and the lexical tables of other tools."""

import logging
import math
import re
from collections.abc import Iterable, Sequence
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from interlign.errors import InputError
from interlign.io.dictionaries.entries import EntryColumns
from interlign.io.files import InputFile
from interlign.io.languages import language_code
from interlign.io.tables.delimited import (
    as_columns,
    below_titles,
    even_columns,
    guess_delimiter,
    parse_number,
    table_rows,
)
from interlign.io.tables.header import column_key, find_column, language_columns
from interlign.io.tables.sheets import sheet_rows

_SOURCE_NAMES = ("source", "src", "source word", "source term", "word", "term", "headword")
_TARGET_NAMES = ("target", "tgt", "trg", "target word", "target term", "translation")
_WEIGHT_NAMES = ("weight", "score", "probability", "prob", "count", "frequency")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:([,. '\xa0\u202f])\d{3})(?:\1\d{3})*")


class _Header(NamedTuple):
    rows: int
    """With the titles above it."""
    order: list[int]
    """The columns of the source, the target and any weight."""
    languages: tuple[str, str] | None = None


def read_table(file: InputFile, languages: Sequence[str] | None) -> EntryColumns:
    delimiter = guess_delimiter(file.head())
    if even := even_columns(file, delimiter):
        return _entries(file, range(1, len(even[0]) + 1), even, delimiter, languages)
    return _entries(file, *_ragged_columns(file, delimiter), delimiter, languages)


def read_sheet(file: InputFile, languages: Sequence[str] | None) -> EntryColumns:
    rows = [(number, list(map(str.strip, cells))) for number, cells in sheet_rows(file)]
    rows = [row for row in rows if sum(map(bool, row[1])) > 1]
    return _entries(file, [number for number, _ in rows], as_columns(rows), "\t", languages)


def _entries(
    file: InputFile,
    numbers: Sequence[int],
    columns: list[list[str]],
    delimiter: str,
    languages: Sequence[str] | None,
) -> EntryColumns:
    if len(columns) < 2:
        return EntryColumns([], [])
    numbers, columns = below_titles(numbers, columns, _SOURCE_NAMES, _TARGET_NAMES)
    if header := _header(columns, file, languages):
        numbers, columns = numbers[header.rows :], [columns[i][header.rows :] for i in header.order]
    elif len(columns) > 2 and all(map(str.isdecimal, columns[0])) and not _are_numbers(columns[1]):
        columns = columns[1:]  # a spreadsheet's row numbers
    source, target = columns[:2]
    if _are_numbers(target):
        what = (
            "both columns hold numbers, as in GIZA++'s t3.final; give words, as in actual.ti.final"
        )
        if not _are_numbers(source):
            what = "the second column holds numbers, not translations"
        raise InputError(f"{file.name}: {what}")
    if delimiter == " " and len(columns) > 3:
        raise _ambiguous_spaces(file, next(compress(numbers, columns[3])))
    weight = _weights(file, numbers, columns[2], delimiter) if len(columns) > 2 else None
    is_moses = file.suffix in (".f2e", ".e2f") or (
        delimiter == " " and weight is not None and ("NULL" in source or "NULL" in target)
    )
    if is_moses:
        source, target = target, source
    unwanted = {"", "NULL"} if is_moses else {""} if weight is None else {"", "<eps>"}
    if any(word in column for word in unwanted for column in (source, target)):
        keep = [
            a not in unwanted and b not in unwanted for a, b in zip(source, target, strict=True)
        ]
        source, target = list(compress(source, keep)), list(compress(target, keep))
        weight = weight and list(compress(weight, keep))
    return EntryColumns(source, target, weight, header.languages if header else None)


def _ragged_columns(file: InputFile, delimiter: str) -> tuple[Sequence[int], list[list[str]]]:
    rows = list(table_rows(file, delimiter))
    if delimiter == " ":  # A title has spaces too; a blank line sets it apart.
        gaps = [i for i in range(1, min(len(rows), 4)) if rows[i][0] > rows[i - 1][0] + 1]
        if gaps and len(rows[0][1]) > 2 and math.isnan(_number_or_nan(rows[0][1][-1])):
            rows = rows[gaps[0] :]
    lonely = [number for number, cells in rows if len(cells) == 1]
    if len(lonely) > 1 + len(rows) // 2:
        raise InputError.at(file.name, lonely[0], "expected a word and its translation")
    if lonely:
        message = "%s: left out %d line(s) without a translation, first line %d"
        logging.getLogger("interlign").warning(message, file.name, len(lonely), lonely[0])
    return [number for number, _ in rows], as_columns(rows)


def _header(
    columns: list[list[str]], file: InputFile, languages: Sequence[str] | None
) -> _Header | None:
    """The row that names the languages or the roles of the columns. Other columns are notes."""
    for position, row in enumerate(islice(zip(*columns, strict=True), 4), 1):
        if len(row) == 3 and not math.isnan(_number_or_nan(row[2])):
            break  # With a weight it is an entry, whatever its words.
        weight = find_column(row, _WEIGHT_NAMES)
        weights = [] if weight is None else [weight]
        if position > 1 and all(column[0] for column in columns):
            break  # Only titles, which leave cells empty, may stand above a header.
        if named := _language_header(row, file, languages):
            first, second = named
            return _Header(position, [*named.values(), *weights], (first, second))
        if position == 1 and (order := role_columns(row)):
            return _Header(1, order)
        if position == 1 and column_key("".join(row[2:3])) in _WEIGHT_NAMES:
            return _Header(1, [0, 1, 2])
    return None


def role_columns(names: Sequence[object]) -> list[int] | None:
    """The columns named as the source, the target and any weight; None without the first two."""
    found = [find_column(names, role) for role in (_SOURCE_NAMES, _TARGET_NAMES, _WEIGHT_NAMES)]
    return None if None in found[:2] else [column for column in found if column is not None]


def _language_header(
    row: Sequence[str], file: InputFile, languages: Sequence[str] | None
) -> dict[str, int]:
    """Two languages and their columns. `it es` may also be an entry, so it needs more evidence."""
    named, wanted = language_columns(row), list(map(language_code, languages or ()))
    for code in ("id", "no"):  # More often these number the rows.
        if len(named) > 2 and code in named and code not in wanted and len(row[named[code]]) == 2:
            del named[code]
    is_header = len(named) > 1 and (
        file.suffix == ".dic"
        or "en" in named
        or len(named) > 2
        or named.keys() == set(wanted)
        or min(len(row[column]) for column in named.values()) > 3
        or named.keys() <= set(re.split(r"[\W_]", file.path.name))
    )
    if len(named) > 2:
        if not (wanted and named.keys() >= set(wanted)):
            raise InputError(f"{file.name}: holds {', '.join(named)}; choose two with --languages")
        return {code: named[code] for code in wanted} if len(set(wanted)) == 2 else {}
    return named if is_header else {}


def _weights(
    file: InputFile, numbers: Iterable[int], cells: list[str], delimiter: str
) -> list[float] | None:
    """None for a column of notes. fast_align's logarithms become probabilities."""
    cells = _without_thousands(file, cells)
    try:
        values = np.array(list(map(float, cells)))
    except ValueError:
        values = np.array([_number_or_nan(cell) for cell in cells])
    given = np.array(list(map(bool, cells)), bool)
    if delimiter != " " and np.isnan(values[given]).all():
        return None
    known = values[given & ~np.isnan(values)]
    if len(known) and known.max() <= 0 and known.min() < 0:
        values = np.exp(values)
    values[~given] = 1
    bad = ~((values >= 0) & (values < 1e38))
    for number, cell in compress(zip(numbers, cells, strict=True), bad.tolist()):
        if delimiter == " " and math.isnan(_number_or_nan(cell)):
            raise _ambiguous_spaces(file, number)
        cause = f"the third column must be a weight of 0 or more, not {cell[:40]!r}"
        raise InputError.at(file.name, number, cause)
    return list(values.tolist())


def _without_thousands(file: InputFile, cells: list[str]) -> list[str]:
    """`12,500` is a count if the column shows it: beside `40`, a decimal would be `12,5`."""
    grouped = []
    for cell in cells:
        if cell and not cell.isdecimal():
            if not _THOUSANDS.fullmatch(cell):
                return cells
            grouped.append(cell)
    beside_integers = any(map(str.isdecimal, cells))
    if any(len(c) > 7 or c[-4] not in ",." or (beside_integers and c[-1] == "0") for c in grouped):
        return [re.sub(r"\D", "", cell) for cell in cells]
    if beside_integers and grouped and grouped[0][-4] == ",":
        raise InputError(
            f"{file.name}: the weight {grouped[0]!r} is ambiguous; write it without a separator "
            "of thousands, or with a decimal point"
        )
    return cells


def _number_or_nan(cell: str) -> float:
    try:
        return parse_number(cell[:-1]) / 100 if cell.endswith("%") else parse_number(cell)
    except ValueError:
        return math.nan


def _are_numbers(cells: list[str]) -> bool:
    """Below what may be a header."""
    return len(cells) > 2 and not any(map(math.isnan, map(_number_or_nan, islice(cells, 1, None))))


def _ambiguous_spaces(file: InputFile, line: int) -> InputError:
    cause = "more than two words; put a tab between a phrase and its translation"
    return InputError.at(file.name, line, cause)

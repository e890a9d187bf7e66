"""Dictionary files with an entry a line, and how to tell all the dictionary formats apart."""

import logging
import math
import re
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from interlign.errors import InputError
from interlign.io.dictionaries import freedict
from interlign.io.dictionaries.entries import Entries
from interlign.io.files import InputFile
from interlign.io.languages import is_language, language_code
from interlign.io.tables.delimited import (
    as_columns,
    below_titles,
    even_columns,
    guess_delimiter,
    parse_number,
    table_rows,
)
from interlign.io.tables.header import column_key, find_column

_SOURCE_NAMES = ("source", "src", "source word", "source term", "word", "term", "headword")
_TARGET_NAMES = ("target", "tgt", "trg", "target word", "target term", "translation")
_WEIGHT_NAMES = ("weight", "score", "probability", "prob", "count", "frequency")
_CEDICT_LINE = re.compile(r"^(\S++) (\S++) \[[^\]\n]*+\]++ /(.+)/ *$", re.MULTILINE)
_CEDICT_NOTE = re.compile(r"\([^()\n]*+\)|\[[^\[\]\n]*+\]")
_CEDICT_REFERENCE = re.compile("[\u3400-\u9fff]|^(?:CL:|(?:also|Taiwan) pr\\.|surname )")


def read_entries(file: InputFile, languages: Sequence[str] | None) -> Entries:
    if freedict.is_dictd(file):
        return freedict.read_dictd(file)
    head = file.head()
    if file.suffix == ".tei" or re.match(r"\s*<(\?xml|!DOCTYPE|TEI)\b", head):
        return freedict.read_tei(file)
    lines = [line for line in head.split("\n", 200)[:200] if line.strip() and line[0] != "#"]
    if 2 * sum(bool(_CEDICT_LINE.match(line)) for line in lines) > len(lines):
        return _cedict(file)
    if 2 * sum(" @ " in line for line in lines) > len(lines):
        return _hunalign(file)
    return _table(file, guess_delimiter(head), languages)


def _hunalign(file: InputFile) -> Entries:
    entries = Entries([], [])
    for number, line in file.lines():
        target, separator, source = (
            part.strip() for part in f" {line} ".replace("\xa0", " ").partition(" @ ")
        )
        if source and target:
            entries.source.append(source)
            entries.target.append(target)
        elif target and not separator and target[0] != "#" and entries.source:
            raise InputError.at(file.name, number, "expected `target phrase @ source phrase`")
    return entries


def _cedict(file: InputFile) -> Entries:
    entries = Entries([], [], None, ("zh", "en"))
    for number, line in file.lines():
        match = _CEDICT_LINE.match(line)
        if not match:
            if line.strip() and line[0] != "#":
                cause = "expected `traditional simplified [pinyin] /gloss/`"
                raise InputError.at(file.name, number, cause)
            continue
        traditional, simplified, glosses = match.groups()
        if "(" in glosses or "[" in glosses:
            glosses = _CEDICT_NOTE.sub("", _CEDICT_NOTE.sub("", glosses)).replace("  ", " ")
        for gloss in glosses.replace(";", "/").split("/"):
            gloss = gloss.strip().removeprefix("to ")
            if gloss and not _CEDICT_REFERENCE.search(gloss):
                entries.source.append(simplified)
                entries.target.append(gloss)
                if traditional != simplified:
                    entries.source.append(traditional)
                    entries.target.append(gloss)
    return entries


def _table(file: InputFile, delimiter: str, languages: Sequence[str] | None) -> Entries:
    even = even_columns(file, delimiter)
    numbers, columns = (
        (range(1, len(even[0]) + 1), even) if even else _ragged_columns(file, delimiter)
    )
    if len(columns) < 2:
        return Entries([], [])
    numbers, columns = below_titles(numbers, columns, _SOURCE_NAMES, _TARGET_NAMES)
    first_row = [column[0] for column in columns]
    if len(first_row) == 3 and not math.isnan(_number_or_nan(first_row[2])):
        first_row = [""]  # With a weight it is an entry, whatever its words.
    declared = _declared_languages(first_row, file, languages)
    order = _named_order(first_row)
    if declared or order or column_key("".join(first_row[2:3])) in _WEIGHT_NAMES:
        numbers, columns = numbers[1:], [column[1:] for column in columns]
    if order:
        columns = [columns[position] for position in order]
    elif len(columns) > 2 and all(map(str.isdecimal, columns[0])):  # a spreadsheet's row numbers
        columns = columns[1:]
    source, target = columns[:2]
    weight = None
    if _are_numbers(target[1:50]) and not _are_numbers(source[1:50]):
        raise InputError(f"{file.name}: the second column holds numbers, not translations")
    if len(columns) > 2:
        if delimiter == " " and len(columns) > 3:
            raise _ambiguous_spaces(file, next(compress(numbers, columns[3])))
        weight = _weights(file, numbers, columns[2], delimiter)
    is_moses = file.suffix in (".f2e", ".e2f") or (
        delimiter == " " and weight is not None and ("NULL" in source or "NULL" in target)
    )
    if is_moses:
        source, target = target, source
    unwanted = {"", "NULL"} if is_moses else {""} if weight is None else {"", "<eps>"}
    if not even or (weight and not (unwanted.isdisjoint(source) and unwanted.isdisjoint(target))):
        keep = [
            a not in unwanted and b not in unwanted for a, b in zip(source, target, strict=True)
        ]
        source, target = list(compress(source, keep)), list(compress(target, keep))
        weight = weight and list(compress(weight, keep))
    return Entries(source, target, weight, declared)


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


def _declared_languages(
    row: list[str], file: InputFile, languages: Sequence[str] | None
) -> tuple[str, str] | None:
    """A first row such as `en fr` may also be an entry (`it es`), so it needs more evidence."""
    names = row[1:3] if not row[0] else row[:2]
    if len(names) < 2 or not all(map(is_language, names)):
        return None
    first, second = codes = tuple(map(language_code, names))
    is_header = (
        file.suffix == ".dic"
        or "en" in codes
        or set(codes) == set(languages or ())
        or min(map(len, names)) > 3
        or set(codes) <= set(re.split(r"[\W_]", file.path.name))
    )
    return (first, second) if is_header and first != second else None


def _named_order(row: list[str]) -> list[int] | None:
    source, target, weight = (
        find_column(row, names) for names in (_SOURCE_NAMES, _TARGET_NAMES, _WEIGHT_NAMES)
    )
    if source is None or target is None:
        return None
    return [source, target] if weight is None else [source, target, weight]


def _weights(
    file: InputFile, numbers: Iterable[int], cells: list[str], delimiter: str
) -> list[float] | None:
    """None for a column of notes. fast_align's logarithms become probabilities."""
    try:
        values = np.array(list(map(float, cells)))
    except ValueError:
        values = np.array([_number_or_nan(cell) for cell in cells])
    given = np.array(list(map(bool, cells)), bool)
    if delimiter == "\t" and np.isnan(values[given]).all():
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


def _number_or_nan(cell: str) -> float:
    try:
        return parse_number(cell[:-1]) / 100 if cell.endswith("%") else parse_number(cell)
    except ValueError:
        return math.nan


def _are_numbers(cells: list[str]) -> bool:
    return len(cells) > 2 and not any(math.isnan(_number_or_nan(cell)) for cell in cells)


def _ambiguous_spaces(file: InputFile, line: int) -> InputError:
    cause = "more than two words; put a tab between a phrase and its translation"
    return InputError.at(file.name, line, cause)

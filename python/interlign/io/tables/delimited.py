"""Rows of TSV and CSV files, as programs and spreadsheets write them."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from numbers import Real

import numpy as np

from interlign.errors import InputError
from interlign.io.files import InputFile
from interlign.io.files.inputs import MAX_DOCUMENT_BYTES, MIB
from interlign.io.tables.header import MAX_TITLE_ROWS, find_header

Row = tuple[int, list[str]]
Reject = Callable[[int, str], None]

DELIMITERS = ("\t", ",", ";", "|")
MAX_ROW_LINES = 1_000_000
MAX_TABLE_BYTES = 2048 * MIB

_MAX_COLUMNS = 64
_MAX_WIDE_TITLES = 3
_WEIGHTED_WORDS = re.compile(r"(?:(?:[,;|]|[^\s,;|]++) ){2}-?\.?\d[-+.\deE]*+ *+")
# With the apostrophes that it had already, so that taking one off gives any text back.
_FORMULA = re.compile(r"'*+[\t\r\n ]*+[-=+@]")
_FORMULA_STARTS = frozenset("'\t\r\n -=+@")


class _RowTooLong(Exception):
    pass


def split_rows(
    lines: Iterable[tuple[int, str]], delimiter: str, reject: Reject, tidy: bool = False
) -> Iterator[Row]:
    """The cells of each row that is not blank, with the number of its first line.

    Half the TSV in the world quotes as CSV does and half never quotes. So between tabs, quotes
    count only where they are well formed and swallow no lines that look like rows. `tidy` drops
    comments, and the spaces around cells that are not quoted.
    """
    source = iter(lines)
    returned: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []
    opening, width = delimiter + '"', 0
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))

    def quoted_lines() -> Iterator[str]:
        yield taken[0][1] + "\n"
        size = 0
        # No line is swallowed twice, which keeps the time linear.
        while not returned and (line := next(source, None)):
            taken.append(line)
            size += len(line[1])
            if size > MAX_DOCUMENT_BYTES or len(taken) > MAX_ROW_LINES:
                raise _RowTooLong
            yield line[1] + "\n"

    while current := returned.popleft() if returned else next(source, None):
        number, line = current
        if tidy and line.startswith("#") and (line.startswith("# ") or delimiter not in line):
            continue
        cells = None
        if '"' in line and (line[0] == '"' or opening in line):
            taken[:] = [current]
            cause = "a quoted field is not closed, or a quote in it not doubled"
            try:
                cells = next(csv.reader(quoted_lines(), delimiter=delimiter, strict=True))
            except csv.Error:
                pass
            except _RowTooLong:
                limits = f"{MAX_DOCUMENT_BYTES // MIB} MiB or {MAX_ROW_LINES:,} lines"
                cause = f"a quoted field is not closed within the limit of {limits}"
            if cells is None or (delimiter == "\t" and _are_literal(taken, cells, width)):
                cells = None
                returned.extendleft(reversed(taken[1:]))
                if delimiter != "\t":
                    reject(number, cause)
                    continue
            elif tidy:
                raw = "\n".join(line for _, line in taken)
                cells = [
                    cell if _quoted(cell) in raw else cell.strip() for cell in cells[:_MAX_COLUMNS]
                ]
        if cells is None:
            cells = line.split(delimiter)
            if tidy:
                cells = list(map(str.strip, cells))
        if cells[0].strip() or "".join(cells).strip():
            width = len(cells)
            if delimiter != "\t" and ("'" in line or len(taken) > 1):
                cells = [c[1:] if c[:1] == "'" and _FORMULA.match(c) else c for c in cells]
            yield number, cells


def _are_literal(lines: list[tuple[int, str]], cells: list[str], width: int) -> bool:
    """Whether quotes that parse as CSV's are plain text, given the width of the row before."""
    if len(lines) == 1:
        return "\t" in cells  # two cells that are each one quotation mark
    widths = {line.count("\t") + 1 for _, line in lines} | {width or lines[0][1].count("\t") + 1}
    return len(widths) == 1 and widths != {1} and '""' not in lines[0][1]


def sample_rows(head: str, delimiter: str) -> list[Row]:
    """The rows at the start of a file, however malformed."""
    lines = enumerate(head.split("\n", 200)[:200], 1)
    return list(split_rows(lines, delimiter, lambda line, cause: None, tidy=True))


def guess_delimiter(head: str) -> str:
    """The delimiter that most evenly cuts the first rows into two cells or more; else a space."""

    def evenness(delimiter: str) -> float:
        rows = [row for _, row in sample_rows(head, delimiter)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        # Tabs are rarely there by chance, and semicolons go with decimal commas.
        fitting = widths.total() if delimiter == "\t" else max(widths.values(), default=0)
        return fitting / max(len(rows), 1)

    lines = head.split("\n", 200)[:200]
    if sum(map(bool, map(_WEIGHTED_WORDS.fullmatch, lines))) > 0.9 * sum(map(bool, lines)):
        return " "  # A comma there is a word, as in the tables of Moses.
    scores = {delimiter: evenness(delimiter) for delimiter in ("\t", ";", ",", "|")}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] >= 0.5 else " "


def table_rows(file: InputFile, delimiter: str) -> Iterator[Row]:
    """Trimmed rows of a table of two columns or more, without titles, comments or empty margins."""

    def reject(line: int, cause: str) -> None:
        raise InputError.at(file.name, line, cause)

    lines = file.lines()
    if delimiter == " ":
        rows: Iterator[Row] = ((n, _spaced_cells(line)) for n, line in lines if line.strip())
        rows = (row for row in rows if not _is_spaced_comment(row[1]))
    else:
        rows = split_rows(lines, delimiter, reject, tidy=True)
    titles: list[int] | None = []
    for number, cells in rows:
        if len(cells) == 1 and titles is None and len(words := cells[0].split()) == 2:
            cells = words  # a line added with a space for the delimiter
        while cells and not cells[-1]:
            cells.pop()
        if titles is not None:
            if sum(map(bool, cells[:_MAX_COLUMNS])) < 2:
                titles.append(number)
                if len(titles) > MAX_TITLE_ROWS:
                    break
                continue
            titles = None
        yield number, cells
    if titles:
        reject(titles[0], "expected two columns, separated by a tab, a comma or a space")


def as_columns(rows: list[Row]) -> list[list[str]]:
    """The columns that are not empty, with short rows filled up."""
    width = min(max((len(cells) for _, cells in rows), default=0), _MAX_COLUMNS)
    columns = ([cells[i] if i < len(cells) else "" for _, cells in rows] for i in range(width))
    return [column for column in columns if any(column)]


def below_titles(
    numbers: Sequence[int], columns: list[list[str]], *header: Sequence[str]
) -> tuple[Sequence[int], list[list[str]]]:
    """Drop titles of several cells, which show only by a row below that names each column."""
    rows = islice(zip(*columns, strict=True), _MAX_WIDE_TITLES + 1)
    first = find_header(rows, *header, proof=header[0])
    return (numbers[first:], [c[first:] for c in columns]) if first else (numbers, columns)


def even_columns(file: InputFile, delimiter: str) -> list[list[str]] | None:
    """The quick way to table_rows, as columns, with no loop over lines.

    None unless all the lines have as many cells, none of them empty, quoted or padded.
    """
    content = file.read_blocks(MAX_TABLE_BYTES)
    text = np.frombuffer(content, np.uint8)
    ends = np.flatnonzero((text == ord(delimiter)) | (text <= ord("\n")))
    marks = text[ends].tobytes()
    width = marks.find(b"\n") + 1
    if width < 2 or marks != (delimiter * (width - 1) + "\n").encode() * (len(marks) // width):
        return None
    first_bytes, last_bytes = content[:1] + text[ends[:-1] + 1].tobytes(), text[ends - 1].tobytes()
    if any(byte in first_bytes for byte in f' \n"{delimiter}'.encode()) or b" " in last_bytes:
        return None
    if b"'" in first_bytes and delimiter not in "\t ":
        return None
    if b"#" in first_bytes and (content.startswith(b"# ") or b"\n# " in content):
        return None
    cells = file.decode(content, 1).replace(delimiter, "\n").split("\n")
    return [cells[column:-1:width] for column in range(width)]


def _is_spaced_comment(cells: list[str]) -> bool:
    return cells[0] == "#" and cells[1:2] != ["#"]


def _spaced_cells(line: str) -> list[str]:
    if "\t" in line.strip():
        return list(map(str.strip, line.split("\t")))
    words = [word for word in line.strip().split(" ") if word]
    return words if len(words) > 1 else line.split()  # no-break spaces


def parse_number(cell: str) -> float:
    """A number with a decimal point or a decimal comma; raises ValueError."""
    return float(cell.replace(",", "."))


def as_cells(values: Sequence[object], delimiter: str = "\t") -> list[str]:
    """Values as cells that readers give back unchanged: quoted only where they must be.

    In CSV, text that a spreadsheet would run as a formula gets an apostrophe (CWE-1236).
    """
    cells = list(map(str, values))
    if delimiter != "\t" and not _FORMULA_STARTS.isdisjoint(cell[:1] for cell in cells):
        cells = [
            "'" + cell if _FORMULA.match(cell) and not isinstance(value, Real) else cell
            for cell, value in zip(cells, values, strict=True)
        ]
    # Readers trim cells, and take "# " for the start of a comment.
    special = {cell for cell in cells if cell.startswith(('"', "# ")) or cell != cell.strip()}
    inside = "\t" if delimiter == "\t" else delimiter + '"'
    for mark in filter("".join(cells).__contains__, "\n\r" + inside):
        special.update(cell for cell in cells if mark in cell)
    return [_quoted(cell) if cell in special else cell for cell in cells] if special else cells


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'

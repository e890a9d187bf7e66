"""Rows of TSV and CSV files, as programs and spreadsheets write them."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from interlign.errors import InputError
from interlign.io.files import MAX_DOCUMENT_BYTES, MIB, InputFile

Row = tuple[int, list[str]]
Reject = Callable[[int, str], None]

DELIMITERS = ("\t", ",", ";", "|")
MAX_TITLE_ROWS = 20
MAX_TABLE_BYTES = 2048 * MIB

_MAX_COLUMNS = 64
_NEEDS_QUOTES = re.compile(r'^"|[\t\n\r]')


def split_rows(lines: Iterable[tuple[int, str]], delimiter: str, reject: Reject) -> Iterator[Row]:
    """The cells of each row that is not blank, with the number of its first line.

    Half the TSV in the world quotes as CSV does and half never quotes. So between tabs, quotes
    count only where they are well formed and swallow no lines that look like rows.
    """
    source = iter(lines)
    returned: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []
    opening = delimiter + '"'
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))

    def quoted_lines() -> Iterator[str]:
        yield taken[0][1] + "\n"
        while line := returned.popleft() if returned else next(source, None):
            taken.append(line)
            yield line[1] + "\n"

    while current := returned.popleft() if returned else next(source, None):
        number, line = current
        if '"' not in line or not (line[0] == '"' or opening in line):
            cells = line.split(delimiter)
        else:
            taken[:] = [current]
            try:
                cells = next(csv.reader(quoted_lines(), delimiter=delimiter, strict=True))
                literal = delimiter == "\t" and _look_like_rows(taken)
            except csv.Error:
                literal = True
            if literal:
                returned.extendleft(reversed(taken[1:]))
                if delimiter != "\t":
                    reject(
                        number, "a quoted field is not closed, or has a quote that is not doubled"
                    )
                    continue
                cells = line.split(delimiter)
        if cells[0].strip() or "".join(cells).strip():
            yield number, cells


def _look_like_rows(lines: list[tuple[int, str]]) -> bool:
    tabs = [line.count("\t") for _, line in lines if line]
    return len(tabs) > 1 and min(tabs) == max(tabs) > 0


def sample_rows(head: str, delimiter: str) -> list[Row]:
    """The rows at the start of a file, however malformed."""
    lines = enumerate(head.split("\n", 200)[:200], 1)
    return list(split_rows(lines, delimiter, lambda line, cause: None))


def guess_delimiter(head: str) -> str:
    """The delimiter that most evenly cuts the first rows into two cells or more; else a space."""

    def evenness(delimiter: str) -> float:
        rows = [row for _, row in sample_rows(head, delimiter) if not _is_comment(row)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        # Tabs are rarely there by chance, and semicolons go with decimal commas.
        fitting = widths.total() if delimiter == "\t" else max(widths.values(), default=0)
        return fitting / max(len(rows), 1)

    scores = {delimiter: evenness(delimiter) for delimiter in ("\t", ";", ",", "|")}
    best = max(scores, key=scores.__getitem__)
    return "\t" if scores["\t"] >= 0.5 else best if scores[best] >= 0.5 else " "


def _is_comment(cells: Sequence[str]) -> bool:
    return cells[0].startswith("# ") or (len(cells) == 1 and cells[0].startswith("#"))


def table_rows(file: InputFile, delimiter: str) -> Iterator[Row]:
    """Trimmed rows of a table of two columns or more, without titles, comments or empty margins."""

    def reject(line: int, cause: str) -> None:
        raise InputError.at(file.name, line, cause)

    lines = file.lines()
    if delimiter == " ":
        rows: Iterator[Row] = ((n, _spaced_cells(line)) for n, line in lines if line.strip())
        rows = (row for row in rows if row[1][0] != "#" or len(row[1]) == 2)
    else:
        rows = split_rows(lines, delimiter, reject)
    titles: list[int] | None = []
    for number, cells in rows:
        if cells[0].startswith("#") and _is_comment(cells):
            continue
        if len(cells) == 1 and titles is None and len(words := cells[0].split()) == 2:
            cells = words  # a line added with a space for the delimiter
        cells = [cell.strip() for cell in cells]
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
    if b"#" in first_bytes and (content.startswith(b"# ") or b"\n# " in content):
        return None
    cells = file.decode(content, 1).replace(delimiter, "\n").split("\n")
    return [cells[column:-1:width] for column in range(width)]


def _spaced_cells(line: str) -> list[str]:
    if "\t" in line.strip():
        return line.split("\t")
    words = [word for word in line.split(" ") if word]
    return words if len(words) > 1 else line.split()  # no-break spaces


def column_key(name: object) -> str:
    """A column's name without the case, spacing and punctuation that people vary."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


def find_column(names: Sequence[object], wanted: Iterable[str]) -> int | None:
    """The position of the first of the wanted columns that is there."""
    keys = [column_key(name) for name in names]
    for name in wanted:
        if name in names:
            return names.index(name)
        if (key := column_key(name)) and key in keys:
            return keys.index(key)
    return None


def parse_number(cell: str) -> float:
    """A number with a decimal point or a decimal comma; raises ValueError."""
    return float(cell.replace(",", "."))


def tsv_cells(values: Iterable[object]) -> list[str]:
    """Values as cells that TSV readers give back unchanged: quoted only where they must be."""
    cells = list(map(str, values))
    joined = "".join(cells)
    if not any(mark in joined for mark in '"\t\n\r'):
        return cells
    return ['"' + c.replace('"', '""') + '"' if _NEEDS_QUOTES.search(c) else c for c in cells]

"""Documents as the rows of CSV, TSV and Parquet files."""

from collections.abc import Iterator
from itertools import dropwhile

from interlign.io.collections.records import ID_FIELDS, Record, Request, id_like, pick, text_lines
from interlign.io.collections.values import ROWS_AT_ONCE, arrow_records
from interlign.io.files import InputFile
from interlign.io.tables.delimited import (
    DELIMITERS,
    MAX_TITLE_ROWS,
    Row,
    find_column,
    sample_rows,
    split_rows,
)
from interlign.io.tables.parquet import parquet_file


def _find_header(head: str, request: Request) -> tuple[str, Row] | None:
    """The delimiter and the row that name the text's column; titles may stand above it."""
    found = []
    for delimiter in DELIMITERS:
        widest_title = 0
        for number, cells in sample_rows(head, delimiter)[:MAX_TITLE_ROWS]:
            width = sum(map(bool, cells))
            # Below rows as wide as itself, a cell that says "text" may be just a short document.
            stands_out = widest_title < max(width, 2) or find_column(cells, ID_FIELDS) is not None
            if stands_out and request.text_column(cells) is not None:
                found.append((delimiter, (number, cells)))
            widest_title = max(widest_title, width)
    return min(found, key=lambda item: (item[1][0], -len(item[1][1])), default=None)


def is_table(head: str, request: Request) -> bool:
    """Prose may have ", text," in it too, so the header needs an id or rows that fit it."""
    header = _find_header(head, request)
    if header is None:
        return False
    delimiter, (line, names) = header
    fits = [len(cells) == len(names) for n, cells in sample_rows(head, delimiter) if n > line]
    has_id = find_column(names, ID_FIELDS) is not None or bool(id_like(names))
    return len(names) > 1 and (has_id or sum(fits) > 0.8 * len(fits))


def read_table(file: InputFile, request: Request, delimiter: str) -> Iterator[Record]:
    head = file.head()
    header = _find_header(head, request)
    if header:
        found, (header_line, names) = header
        delimiter = found if len(names) > 1 else delimiter
    else:
        header_line, names = 0, _names_without_header(file, request, delimiter)
    columns, width = request.columns(names), len(names)
    lines = dropwhile(lambda line: line[0] <= header_line, text_lines(file, request))
    for row_number, (number, cells) in enumerate(split_rows(lines, delimiter, request.reject), 1):
        if len(cells) != width and (any(names[len(cells) :]) or any(cells[width:])):
            request.reject(number, f"expected {width} fields, found {len(cells)}")
            continue
        key = row_number if columns.id is None else cells[columns.id].strip()
        yield number, key, cells[columns.text], columns.extras and pick(cells, columns.extras)


def _names_without_header(file: InputFile, request: Request, delimiter: str) -> list[str]:
    """Column numbers if they were asked for, or an id and a text if the first row is just that."""
    rows = split_rows(text_lines(file, request.for_one_pass(file.name)), delimiter, request.reject)
    cells = next(rows, (0, ["text"]))[1]
    if (request.text_field or "").isdecimal():
        return [str(column + 1) for column in range(len(cells))]
    if len(cells) == 2 and len(cells[0].split()) == 1:  # noqa: SIM102
        if len(cells[1].split()) > 2 or (len(cells[1]) > 10 and not cells[1].isascii()):
            return ["id", "text"]
    return cells


def read_parquet(file: InputFile, request: Request) -> Iterator[Record]:
    with parquet_file(file) as table:
        names, request.size = table.schema_arrow.names, table.metadata.num_rows
        columns = request.columns(names)
        wanted = {names[i] for i in (columns.id, columns.text, *columns.extras) if i is not None}
        parts = table.iter_batches(ROWS_AT_ONCE, columns=sorted(wanted), use_threads=False)
        yield from arrow_records(parts, names, columns, first_id=1)

"""Documents as the rows of CSV, TSV, spreadsheets, Parquet and Arrow files."""

from collections.abc import Iterable, Iterator
from itertools import dropwhile

from interlign.errors import InputError
from interlign.io.collections.records import ID_FIELDS, Record, Request, id_like, pick, text_lines
from interlign.io.collections.values import ROWS_AT_ONCE, arrow_names, arrow_records
from interlign.io.files import InputFile
from interlign.io.tables.delimited import DELIMITERS, Row, sample_rows, split_rows
from interlign.io.tables.header import find_column, find_header
from interlign.io.tables.parquet import parquet_file, require_pyarrow
from interlign.io.tables.sheets import sheet_rows


def _header(rows: list[Row], request: Request) -> int | None:
    return find_header((cells for _, cells in rows), request.text_names, proof=ID_FIELDS)


def _find_header(head: str, request: Request) -> tuple[str, Row] | None:
    """The delimiter that gives the earliest and widest header, and that header."""
    samples = {delimiter: sample_rows(head, delimiter) for delimiter in DELIMITERS}
    found = [
        (d, rows[at]) for d, rows in samples.items() if (at := _header(rows, request)) is not None
    ]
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


def read_table(delimiter: str, file: InputFile, request: Request) -> Iterator[Record]:
    head = file.head()
    header = _find_header(head, request)
    if header:
        found, (header_line, names) = header
        delimiter = found if len(names) > 1 else delimiter
    else:
        header_line, names = 0, _names_without_header(file, request, delimiter)
    lines = dropwhile(lambda line: line[0] <= header_line, text_lines(file, request))
    return _records(names, split_rows(lines, delimiter, request.reject), request)


def read_sheet(file: InputFile, request: Request) -> Iterator[Record]:
    rows = sheet_rows(file)
    header, request.size = _header(rows, request) or 0, rows[-1][0] if rows else 0
    return _records(rows[header][1], rows[header + 1 :], request) if rows else iter(())


def _records(names: list[str], rows: Iterable[Row], request: Request) -> Iterator[Record]:
    columns, width = request.columns(names), len(names)
    for row_number, (number, cells) in enumerate(rows, 1):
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
        names, request.size = arrow_names(table.schema_arrow), table.metadata.num_rows
        columns = request.columns(list(map(".".join, names)))
        wanted = {names[i][0] for i in (columns.id, columns.text, *columns.extras) if i is not None}
        parts = table.iter_batches(ROWS_AT_ONCE, columns=sorted(wanted), use_threads=False)
        yield from arrow_records(parts, names, columns, first_id=1)


def read_arrow(file: InputFile, request: Request) -> Iterator[Record]:
    """An IPC stream, as Hugging Face's save_to_disk writes, or a Feather file."""
    arrow, _ = require_pyarrow()
    with file.raw() as raw:
        raw.seek(8 if raw.read(6) == b"ARROW1" else 0)
        try:
            stream = arrow.ipc.open_stream(raw)
            names = arrow_names(stream.schema)
            parts = (part for part in stream if part.validate(full=True) is None)
            yield from arrow_records(parts, names, request.columns(list(map(".".join, names))), 1)
        except (arrow.ArrowException, OSError, UnicodeDecodeError) as error:
            raise InputError(f"{file.name}: not a whole Arrow file ({error})") from None

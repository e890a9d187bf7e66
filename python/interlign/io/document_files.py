"""Readers of files that hold many documents, and how to tell their formats apart."""

import binascii
import io
import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, dropwhile, islice, zip_longest
from pathlib import Path
from typing import Any

import orjson

from interlign.errors import InputError
from interlign.io import folders, markup
from interlign.io.delimited import (
    DELIMITERS,
    MAX_TITLE_ROWS,
    Row,
    find_column,
    sample_rows,
    split_rows,
)
from interlign.io.document_values import ROWS_AT_ONCE, RecordFields, arrow_records, reader_for
from interlign.io.files import InputFile
from interlign.io.files.inputs import MIB, undecodable
from interlign.io.files.paths import COMPRESSED_SUFFIXES
from interlign.io.languages import language_code
from interlign.io.parquet import is_parquet, parquet_file
from interlign.io.records import ID_FIELDS, Record, Request, pick

_SUFFIX_FORMATS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".lett": "lett",
}
_BASE64_LINE = re.compile(r"(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?")
_LETT_LINE = re.compile(r"[\w-]{2,12}\t[\w.+-]+/[^\t]*\t[^\t]*\t[^\t]+\t[A-Za-z0-9+/=]*+(\t|$)")
_OTHER_FILES = {
    b"PK\x03\x04": "a ZIP archive or an Office file; unpack it, or save it as CSV or text",
    b"%PDF-": "a PDF file; extract its text first",
    b"WARC/": "a WARC file; extract its text first, for instance with warc2text",
}


def detect_format(file: InputFile, request: Request) -> str:
    start, head = next(file.chunks(512), b""), file.head()
    if is_parquet(file):
        return "parquet"
    for signature, what in _OTHER_FILES.items():
        if start.startswith(signature):
            raise InputError(f"{file.name}: this is {what}")
    if start[257:263] in (b"ustar\0", b"ustar "):
        raise InputError(f"{file.name}: this is a tar archive; unpack it and give the folder")
    if re.match(r'\s*+\[\s*+\{\s*+"|\s*+\{ *+\n\s*+"', head):
        return "json"
    if file.suffix in _SUFFIX_FORMATS:
        return _SUFFIX_FORMATS[file.suffix]
    if re.match(r'\s*+\{\s*+"', head):
        return "jsonl"
    if kind := folders.markup_kind(file.suffix, head.encode(errors="replace")):
        return kind
    if _LETT_LINE.match(head.lstrip("\n")):
        return "lett"
    if _is_base64(head) or (file.path == warc2text_file(file.path.parent)):
        return "warc2text"
    if request.text_field or _is_table(head, request):
        return "csv"
    return "lines"


def _is_base64(head: str) -> bool:
    lines = head.split("\n", 100)[:100]
    lines[-1] = lines[-1][: len(lines[-1]) // 4 * 4]
    if max(map(len, lines)) < 16 or not all(map(_BASE64_LINE.fullmatch, lines)):
        return False
    text = b"".join(map(binascii.a2b_base64, lines)).decode(errors="replace")
    return text.count("\ufffd") <= len(text) // 20


def _byte_lines(
    file: InputFile, blank: bool = False, chunk_size: int = MIB
) -> Iterator[tuple[int, bytes]]:
    """Lines with their line feeds, undecoded, so that one bad line can be skipped."""
    blocks = (block for block in file.blocks(chunk_size) if blank or not block[1].isspace())
    return chain.from_iterable(enumerate(io.BytesIO(block), first) for first, block in blocks)


def _text_lines(file: InputFile, request: Request) -> Iterator[tuple[int, str]]:
    for number, line in _byte_lines(file):
        try:
            yield number, line[:-1].decode()
        except UnicodeDecodeError:
            request.reject(number, undecodable(file.encoding))


def _plain_lines(file: InputFile, request: Request) -> Iterator[Record]:
    extras = request.extra_columns([])
    return ((n, n, line, extras) for n, line in _text_lines(file, request) if line.strip())


def _json_lines(file: InputFile, request: Request) -> Iterator[Record]:
    fields = RecordFields(request)
    loads, row_number = orjson.loads, 0
    id_name = text_name = None
    extra_names: list[Any] = []
    for number, line in _byte_lines(file, chunk_size=1 << 16):  # stays in the cache
        try:
            row = loads(line)
            key = row_number + 1 if id_name is None else row[id_name]
            extras = extra_names and [None if n is None else row[n] for n in extra_names]
            record: Record | None = number, key, row[text_name], extras
            # orjson rounds integers of over 64 bits.
            ordinary = type(key) is not float and (id_name is not None or "id" not in row)
        except (ValueError, LookupError, TypeError):
            ordinary = False
        if not ordinary:
            if line.isspace():
                continue
            try:
                row = _parse_json(line, file)
            except ValueError as error:
                request.reject(number, str(error))
                record = None
            else:
                record = fields.record(number, row_number + 1, row)
            if record and text_name is None:
                id_name, text_name = fields.id, fields.text
                extra_names = pick(list(row), request.extra_columns(list(row)))
        row_number += 1
        if record:
            yield record


def _parse_json(content: bytes, file: InputFile) -> Any:
    """As lenient as what Python writes: NaN, lone surrogates and integers of any size."""
    try:
        return json.loads(content.decode().removeprefix("\ufeff"), strict=False)
    except UnicodeDecodeError:
        raise ValueError(undecodable(file.encoding)) from None
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON ({error.msg}: character {error.pos + 1})") from None


def _json(file: InputFile, request: Request) -> Iterator[Record]:
    """An array of objects or of texts, or an object {id: text}; else JSON Lines."""
    first_lines = list(islice((line for _, line in _byte_lines(file) if line.strip()), 2))
    if len(first_lines) == 2 and all(re.match(rb"\s*\{.*\}\s*$", line) for line in first_lines):
        yield from _json_lines(file, request)
        return
    content = file.read_blocks()
    try:
        whole = _parse_json(content, file)
    except ValueError as error:
        raise InputError(f"{file.name}: {error}") from None
    if isinstance(whole, dict) and request.text_column(list(whole)) is not None:
        whole = [whole]
    if isinstance(whole, dict):
        yield from reader_for(whole, file.name)(request)
    elif isinstance(whole, list):
        fields = RecordFields(request)
        for number, row in enumerate(whole, 1):
            if record := fields.record(number, number, {"text": row} if type(row) is str else row):
                yield record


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


def _is_table(head: str, request: Request) -> bool:
    """Prose may have ", text," in it too, so the header needs an id or rows that fit it."""
    header = _find_header(head, request)
    if header is None:
        return False
    delimiter, (line, names) = header
    fits = [len(cells) == len(names) for n, cells in sample_rows(head, delimiter) if n > line]
    has_id = find_column(names, ID_FIELDS) is not None
    return len(names) > 1 and (has_id or sum(fits) > 0.8 * len(fits))


def _table(file: InputFile, request: Request, delimiter: str) -> Iterator[Record]:
    head = file.head()
    header = _find_header(head, request)
    if header:
        found, (header_line, names) = header
        delimiter = found if len(names) > 1 else delimiter
    else:
        header_line, names = 0, _names_without_header(file, request, delimiter)
    columns, width = request.columns(names), len(names)
    lines = dropwhile(lambda line: line[0] <= header_line, _text_lines(file, request))
    for row_number, (number, cells) in enumerate(split_rows(lines, delimiter, request.reject), 1):
        if len(cells) != width and (any(names[len(cells) :]) or any(cells[width:])):
            request.reject(number, f"expected {width} fields, found {len(cells)}")
            continue
        key = row_number if columns.id is None else cells[columns.id].strip()
        yield number, key, cells[columns.text], columns.extras and pick(cells, columns.extras)


def _names_without_header(file: InputFile, request: Request, delimiter: str) -> list[str]:
    """Column numbers if they were asked for, or an id and a text if the first row is just that."""
    rows = split_rows(_text_lines(file, request.for_one_pass(file.name)), delimiter, request.reject)
    cells = next(rows, (0, ["text"]))[1]
    if (request.text_field or "").isdecimal():
        return [str(column + 1) for column in range(len(cells))]
    if len(cells) == 2 and len(cells[0].split()) == 1:  # noqa: SIM102
        if len(cells[1].split()) > 2 or (len(cells[1]) > 10 and not cells[1].isascii()):
            return ["id", "text"]
    return cells


def _parquet(file: InputFile, request: Request) -> Iterator[Record]:
    with parquet_file(file) as table:
        names = table.schema_arrow.names
        columns = request.columns(names)
        wanted = {names[i] for i in (columns.id, columns.text, *columns.extras) if i is not None}
        parts = table.iter_batches(ROWS_AT_ONCE, columns=sorted(wanted), use_threads=False)
        yield from arrow_records(parts, names, columns, first_id=1)


def _beside(folder: Path, stem: str) -> Path | None:
    paths = (folder / (stem + suffix) for suffix in (*COMPRESSED_SUFFIXES, ""))
    return next((path for path in paths if path.is_file()), None)


def warc2text_file(folder: Path) -> Path | None:
    """The texts' file, if this is a folder that warc2text or bitextor wrote."""
    return _beside(folder, "url") and (_beside(folder, "text") or _beside(folder, "plain_text"))


def _warc2text(file: InputFile, request: Request) -> Iterator[Record]:
    extras = request.extra_columns(["url"])
    url_path = _beside(file.path.parent, "url") if file.path.is_file() else None
    urls = InputFile(url_path).lines() if url_path else iter(())
    for text_line, url_line in zip_longest(_byte_lines(file, blank=True), urls):
        if url_path and not (text_line and url_line):
            if not (text_line or url_line)[1].strip():
                continue
            raise InputError(f"{file.name} and {url_path} differ in their number of lines")
        number, url = text_line[0], url_line and url_line[1].strip()
        if (text := _from_base64(text_line[1], number, request)) is not None:
            yield number, url if url_path else number, text, pick([url], extras)


def _lett(file: InputFile, request: Request) -> Iterator[Record]:
    extras = request.extra_columns(["lang", "mime", "encoding", "url"])
    wanted = request.language and language_code(request.language)
    seen: set[str] = set()
    for number, line in _text_lines(file, request):
        cells = line.rstrip(" ").split("\t")
        if len(cells) < 6:
            if line.strip():
                request.reject(number, f"expected 6 fields, found {len(cells)}")
            continue
        seen.add(language := language_code(cells[0]))
        if not wanted and len(seen) > 1:
            both = " and ".join(sorted(seen))
            raise InputError(f"{file.name}: holds {both}; choose the sides with --languages")
        if wanted in (None, language):  # noqa: SIM102
            if (text := _from_base64(cells[5] or cells[4], number, request)) is not None:
                text = text if cells[5] else markup.html_text(text)
                yield number, cells[3], text, pick(cells, extras)
    if wanted and seen and wanted not in seen:
        raise InputError(f"{file.name}: nothing is in {wanted}, only in {', '.join(sorted(seen))}")


def _from_base64(cell: str | bytes, number: int, request: Request) -> str | None:
    try:
        return binascii.a2b_base64(cell.strip(), strict_mode=True).decode()
    except UnicodeDecodeError:
        request.reject(number, "the base64 text is not UTF-8")
    except ValueError:
        request.reject(number, "the text is not valid base64")
    return None


def _one_document(file: InputFile, request: Request, kind: str) -> Iterator[Record]:
    text = folders.document_text(file.read_bytes(), file.name, kind, file.encoding)
    yield 1, file.path.name, text, request.extra_columns([])


READERS: dict[str, Callable[[InputFile, Request], Iterator[Record]]] = {
    "jsonl": _json_lines,
    "json": _json,
    "csv": lambda file, request: _table(file, request, ","),
    "tsv": lambda file, request: _table(file, request, "\t"),
    "parquet": _parquet,
    "lines": _plain_lines,
    "warc2text": _warc2text,
    "lett": _lett,
    "html": lambda file, request: _one_document(file, request, "html"),
    "markdown": lambda file, request: _one_document(file, request, "markdown"),
}

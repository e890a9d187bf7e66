"""The formats of files that hold documents, and how to tell them apart."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice

from interlign.errors import InputError
from interlign.io.collections import crawls, tables
from interlign.io.collections.jsonl import read_json, read_json_lines
from interlign.io.collections.records import (
    Record,
    RecordRun,
    Request,
    pick,
    text_lines,
    valid_unicode,
)
from interlign.io.collections.warc import read_warc
from interlign.io.extract import Page, document_format, extract
from interlign.io.extract import formats as single
from interlign.io.files import InputFile, StrPath
from interlign.io.files.signatures import binary_format, other_format
from interlign.io.tables.sheets import SHEET_SUFFIXES

SUFFIX_FORMATS = {
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".tsv", ".tab"), "tsv"),
    **dict.fromkeys(SHEET_SUFFIXES, "xlsx"),
    **dict.fromkeys((".arrow", ".feather"), "arrow"),
    **dict.fromkeys((".warc", ".wet"), "warc"),
    **{f".{name}": name for name in ("json", "csv", "parquet", "lett")},
}
_START = re.compile(
    rb"(?P<parquet>PAR1\x15)|(?P<arrow>ARROW1\0)|(?P<warc>WARC/\d)"
    rb'|(?:\xef\xbb\xbf)?\s*+(?P<wikiextractor><doc id=")'
)


def detect_format(file: InputFile, request: Request) -> str:
    named = SUFFIX_FORMATS.get(file.suffix)
    if named in ("xlsx", "arrow"):
        return named
    try:
        start = next(file.chunks(2048), b"")
    except InputError:
        if named == "warc":  # Its reader finds the records after any damage.
            return named
        raise
    if match := _START.match(start):
        return str(match.lastgroup)
    head = file.head()
    document = document_format(file.suffix, start) or document_format("", head[:2048].encode())
    if document and (not named or document in single.BINARY_FORMATS):
        return document
    if what := other_format(file.suffix, start):
        raise InputError(f"{file.name}: this is {what}")
    if re.match(r'\s*+\[\s*+\{\s*+"|\s*+\{ *+\n\s*+"', head):
        return "json"
    if named:
        return named
    if file.path == crawls.warc2text_file(file.path.parent):
        return "warc2text"
    if re.match(r'\s*+\{\s*+"', head):
        return "jsonl"
    if crawls.is_lett(head):
        return "lett"
    if crawls.is_base64(head):
        return "warc2text"
    if request.text_field or tables.is_table(head, request):
        return "csv"
    return "lines"


def read_file(
    file: InputFile, format: str | None, request: Request, beside: InputFile | None = None
) -> Iterator[Record | RecordRun]:
    """`beside` is the file with warc2text's URLs."""
    format = format or detect_format(file, request)
    request.share_read = lambda: file.share_read
    if format == "warc2text":
        return crawls.read_warc2text(file, request, beside)
    return READERS[format](file, request)


def read_document(
    path: StrPath, input_format: str | None = None, encoding: str | None = None
) -> Page:
    """A file as one document, in any of their formats or as plain text (`lines`)."""
    if input_format not in (None, "lines", *single.SUFFIX_FORMATS.values()):
        raise InputError(f"{path}: {input_format} is no format of a single document")
    file = InputFile(path, encoding)
    start = next(file.chunks(2048), b"")
    format = input_format or document_format(file.suffix, start)
    if format not in single.BINARY_FORMATS and (
        what := binary_format(start) if format else other_format(file.suffix, start)
    ):
        raise InputError(f"{file.name}: this is {what}")
    return _page(file, None if format == "lines" else format)


def _page(file: InputFile, format: str | None) -> Page:
    content = file.read_bytes()
    try:
        return extract(content, format, file.encoding)
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None


def _one_document(format: str, file: InputFile, request: Request) -> Iterator[Record]:
    extras = request.extra_columns(["url"])
    request.id_name = "path"
    key = valid_unicode(file.name if request.language == "*" else file.path.name)
    yield 1, key, _page(file, format), pick([key], extras)


def _plain_lines(file: InputFile, request: Request) -> Iterator[Record]:
    lines = text_lines(file, request)
    first = list(islice(lines, 1))  # A wrong encoding hides a header, so it is reported first.
    request.extra_columns(
        [], " in a file read as a document a line; for a table, give --text-field"
    )
    return ((n, n, line, ()) for n, line in chain(first, lines) if line.strip())


COLLECTION_FORMATS: dict[str, Callable[[InputFile, Request], Iterator[Record | RecordRun]]] = {
    "jsonl": read_json_lines,
    "json": read_json,
    "csv": partial(tables.read_table, ","),
    "tsv": partial(tables.read_table, "\t"),
    "xlsx": tables.read_sheet,
    "parquet": tables.read_parquet,
    "arrow": tables.read_arrow,
    "lines": _plain_lines,
    "warc": read_warc,
    "warc2text": crawls.read_warc2text,
    "lett": crawls.read_lett,
    "wikiextractor": crawls.read_wikiextractor,
}
READERS = COLLECTION_FORMATS | {
    format: partial(_one_document, format) for format in single.SUFFIX_FORMATS.values()
}

"""The formats of files that hold documents, and how to tell them apart."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice

from interlign.errors import InputError
from interlign.io.collections import folders
from interlign.io.collections.crawls import (
    is_base64,
    is_lett,
    read_lett,
    read_warc2text,
    warc2text_file,
)
from interlign.io.collections.jsonl import read_json, read_json_lines
from interlign.io.collections.records import Record, Request, Run, text_lines
from interlign.io.collections.tables import is_table, read_parquet, read_table
from interlign.io.files import InputFile
from interlign.io.tables.parquet import is_parquet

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
    if is_lett(head):
        return "lett"
    if is_base64(head) or (file.path == warc2text_file(file.path.parent)):
        return "warc2text"
    if request.text_field or is_table(head, request):
        return "csv"
    return "lines"


def _plain_lines(file: InputFile, request: Request) -> Iterator[Record]:
    lines = text_lines(file, request)
    first = list(islice(lines, 1))  # A wrong encoding hides a header, so it is reported first.
    advice = " in a file read as a document a line; for a table, give --text-field"
    extras = request.extra_columns([], advice)
    return ((n, n, line, extras) for n, line in chain(first, lines) if line.strip())


def _one_document(file: InputFile, request: Request, kind: str) -> Iterator[Record]:
    text = folders.document_text(file.read_bytes(), file.name, kind, file.encoding)
    yield 1, file.path.name, text, request.extra_columns([])


READERS: dict[str, Callable[[InputFile, Request], Iterator[Record | Run]]] = {
    "jsonl": read_json_lines,
    "json": read_json,
    "csv": lambda file, request: read_table(file, request, ","),
    "tsv": lambda file, request: read_table(file, request, "\t"),
    "parquet": read_parquet,
    "lines": _plain_lines,
    "warc2text": read_warc2text,
    "lett": read_lett,
    "html": lambda file, request: _one_document(file, request, "html"),
    "markdown": lambda file, request: _one_document(file, request, "markdown"),
}

"""The pages of a WARC or WET file (ISO 28500). No bad record stops a crawl."""

import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any

from interlign.errors import InputError
from interlign.io.collections.records import Record, Request, pick
from interlign.io.extract import Page, document_format, extract
from interlign.io.files import InputFile
from interlign.io.files.inputs import EXPANSION_ALLOWANCE, MAX_EXPANSION, MIB, compression
from interlign.io.files.pipes import PipeCopy
from interlign.io.files.signatures import other_format

MAX_RECORD_BYTES = 32 * MIB

_MAX_BODY_EXPANSION = 64
_MOST_CODINGS = 3
_BYTES_PER_TAG = 64  # A tag takes about as long to parse as so much text.
_MEDIA_TYPES = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/plain": None,
    "text/markdown": "markdown",
    "application/pdf": "pdf",
    "application/rtf": "rtf",
    "application/epub+zip": "epub",
    "application/vnd.oasis.opendocument.text": "odt",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
}
_TOO_LARGE = f"over the limit of {MAX_RECORD_BYTES // MIB} MiB, or a decompression bomb"
_NOT_PAGE = re.compile(r"^(?!https?:|ftp:|file:)\w+:|/robots\.txt$")  # as wget's metadata://


class _Budget:
    """The bytes that may still be unpacked, so that time stays in proportion to the file's size."""

    def __init__(self) -> None:
        self.earned, self._spent = 0, 0

    @property
    def left(self) -> int:
        return max(0, EXPANSION_ALLOWANCE + self.earned - self._spent)

    def spend(self, body: bytes, limit: int) -> None:
        """A body that is refused costs only its unpacking, which spares the pages after it."""
        cost = max(len(body), _BYTES_PER_TAG * body.count(b"<"))
        is_refused = len(body) > limit or cost > self.left
        self._spent += len(body) if is_refused else cost
        if is_refused:
            raise InputError(_TOO_LARGE)


def read_warc(file: InputFile, request: Request) -> Iterator[Record]:
    extras = request.extra_columns(["url", "date", "language"])
    request.id_name = "url"
    budget = _Budget()
    for number, record in enumerate(_records(file, request, budget), 1):
        headers = record.headers
        url = (headers.get("WARC-Target-URI") or "").strip("<> ")
        if not url or _NOT_PAGE.search(url) or not request.wants(url):
            continue
        try:
            body, http = _body(record, budget)
            page = _page(body, (http or headers).get("Content-Type") or "", file.encoding)
        except InputError as error:
            request.leave_out(url, str(error))
            continue
        language = page.language or (http and http.get("Content-Language"))
        yield number, url, page, pick([url, headers.get("WARC-Date"), language], extras)


def _records(file: InputFile, request: Request, budget: _Budget) -> Iterator[Any]:
    """After damage, reading goes on at the next that can be found."""
    from fastwarc.warc import ArchiveIterator, WarcRecordType

    kinds = WarcRecordType.response | WarcRecordType.resource | WarcRecordType.conversion
    with file.raw() as stored:
        packed = compression(stored.read(10))
        raw = stored if packed in (None, "gz") else PipeCopy(file.chunks()).open()
        size, mark = raw.seek(0, io.SEEK_END), b"\x1f\x8b\x08" if packed == "gz" else b"WARC/1."
        total = MAX_EXPANSION * stored.seek(0, io.SEEK_END)
        start = failures = 0
        while start < size:
            raw.seek(start)
            try:
                for record in ArchiveIterator(raw, kinds, parse_http=False, quirks_mode=True):
                    start, failures = max(start, record.stream_pos), 0
                    file.share_read = start / size
                    budget.earned = total * raw.tell() // size
                    yield record
                break
            except (OSError, ValueError):
                if not failures:
                    request.leave_out(f"{file.path.name}@{start}", "a damaged part of the file")
                failures += 1  # Growing steps keep a long stretch of junk from being slow.
                start = _find(raw, mark, start + 1 + failures**2 // 64)
    file.check_unchanged()
    file.share_read = 1


def _find(raw: IO[bytes], mark: bytes, start: int) -> int:
    raw.seek(start)
    while len(chunk := raw.read(1 << 14)) >= len(mark) and mark not in chunk:
        start = raw.seek(1 - len(mark), io.SEEK_CUR)
    return start + (chunk.index(mark) if mark in chunk else len(chunk))


def _body(record: Any, budget: _Budget) -> tuple[bytes, Any]:
    """The decoded body, and the HTTP headers if there are any."""
    from fastwarc.warc import WarcRecord

    if (length := record.content_length) > (limit := min(budget.left, MAX_RECORD_BYTES)):
        raise InputError(_TOO_LARGE)
    try:
        payload = record.reader.read()
    except OSError:
        payload = b""
    if len(payload) < length:
        raise InputError("the record is damaged or cut short")
    if not payload.startswith(b"HTTP/"):
        budget.spend(payload, limit)
        return payload, None
    response = WarcRecord()
    response.set_bytes_content(payload)
    response.is_http = True
    try:
        response.parse_http(auto_decode="none", quirks_mode=True)  # It would decode without limit.
    except OSError:
        raise InputError("the HTTP response is damaged") from None
    http, body = response.http_headers, response.reader.read()
    if http.status_code not in (200, 203):
        raise InputError(f"HTTP status {http.status_code}")
    limit = min(limit, max(_MAX_BODY_EXPANSION * length, MIB))
    codings = f"{http.get('Content-Encoding') or ''},{http.get('Transfer-Encoding') or ''}"
    for coding in re.findall(r"[\w-]+", codings.lower())[::-1][:_MOST_CODINGS]:
        if len(body) <= limit:
            # Some crawlers store the decoded body under the headers that it came with.
            body = _decoded(body, coding, limit + 1) or body
    budget.spend(body, limit)
    return body, http


def _decoded(body: bytes, coding: str, most: int) -> bytes | None:
    """None if the coding is unknown, or the body is not in it."""
    from fastwarc import stream_io

    readers: dict[str, Callable[[IO[bytes]], stream_io.WarcReader]] = {
        "chunked": stream_io.ChunkedReader,
        "gzip": stream_io.GzipReader,
        "x-gzip": stream_io.GzipReader,
        "deflate": partial(stream_io.GzipReader, zlib=True),
        "br": stream_io.BrotliReader,
        "zstd": stream_io.ZstdReader,
    }
    if coding not in readers:
        return None
    try:
        reader, decoded = readers[coding](io.BytesIO(body)), bytearray()
        while len(decoded) < most and (piece := reader.read(min(most - len(decoded), 1 << 18))):
            decoded += piece
    except OSError:
        return None
    return bytes(decoded)


def _page(body: bytes, content_type: str, encoding: str) -> Page:
    from w3lib.encoding import html_to_unicode, read_bom

    media_type = content_type.partition(";")[0].strip().lower()
    format = document_format("", body)
    if media_type not in _MEDIA_TYPES and (format is None or media_type.startswith("image/")):
        raise InputError(f"not a document ({media_type or 'no media type'})")
    format = format or _MEDIA_TYPES[media_type]
    if format in (None, "markdown", "subtitles", "html"):
        is_wide = read_bom(body)[0] or "utf-16" in content_type.lower()
        if (
            (0 in body[:1024] and not is_wide)
            or compression(body)
            or (format is None and other_format("", body))
        ):
            raise InputError(f"the body is not {media_type}")
        if format != "html":
            body, encoding = html_to_unicode(content_type, body)[1].encode(), "utf-8"
    return extract(body, format, encoding, content_type)

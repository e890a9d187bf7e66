"""The pages of a WARC or WET file (ISO 28500). No bad record stops a crawl."""

import io
import re
from collections.abc import Iterator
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


def read_warc(file: InputFile, request: Request) -> Iterator[Record]:
    extras = request.extra_columns(["url", "date", "language"])
    request.id_name = "url"
    expanded = 0
    for number, (record, position) in enumerate(_records(file, request), 1):
        headers = record.headers
        url = (headers.get("WARC-Target-URI") or "").strip("<> ")
        if not url or _NOT_PAGE.search(url) or not request.wants(url):
            continue
        try:
            # However well bombs shrink, the time stays in proportion to the file.
            left = EXPANSION_ALLOWANCE + MAX_EXPANSION * position - expanded
            body, http = _body(record, min(MAX_RECORD_BYTES, max(left, MIB)))
            expanded += len(body)
            page = _page(body, (http or headers).get("Content-Type") or "", file.encoding)
        except InputError as error:
            request.leave_out(url, str(error))
            continue
        language = page.language or (http and http.get("Content-Language"))
        yield number, url, page, pick([url, headers.get("WARC-Date"), language], extras)


def _records(file: InputFile, request: Request) -> Iterator[tuple[Any, int]]:
    """Each record with its offset. After damage, reading goes on at the next that can be found."""
    from fastwarc.warc import ArchiveIterator, WarcRecordType

    kinds = WarcRecordType.response | WarcRecordType.resource | WarcRecordType.conversion
    with file.raw() as stored:
        packed = compression(stored.read(10))
        raw = stored if packed in (None, "gz") else PipeCopy(file.chunks()).open()
        size, mark = raw.seek(0, io.SEEK_END), b"\x1f\x8b\x08" if packed == "gz" else b"WARC/1."
        start = failures = 0
        while start < size:
            raw.seek(start)
            try:
                for record in ArchiveIterator(raw, kinds, parse_http=False, quirks_mode=True):
                    start, failures = max(start, record.stream_pos), 0
                    file.share_read = start / size
                    yield record, start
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


def _body(record: Any, limit: int) -> tuple[bytes, Any]:
    """The decoded body, and the HTTP headers if there are any."""
    from fastwarc.warc import WarcRecord

    if (length := record.content_length) > limit:
        raise InputError(_TOO_LARGE)
    try:
        payload = record.reader.read()
    except OSError:
        payload = b""
    if len(payload) < length:
        raise InputError("the record is damaged or cut short")
    if not payload.startswith(b"HTTP/"):
        return payload, None
    limit = min(limit, max(_MAX_BODY_EXPANSION * length, MIB))
    # Some crawlers store the decoded body under the headers that it came with.
    for decode in ("all", "content", "transfer", "none"):
        response = WarcRecord()
        response.set_bytes_content(payload)
        response.is_http = True
        try:
            response.parse_http(auto_decode=decode, quirks_mode=True)
            if (status := response.http_headers.status_code) not in (200, 203):
                raise InputError(f"HTTP status {status}")
            body = response.reader.read(limit + 1)
        except OSError:
            continue
        if len(body) > limit:
            raise InputError(_TOO_LARGE)
        return body, response.http_headers
    raise InputError("the HTTP response is damaged")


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

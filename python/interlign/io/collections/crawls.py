"""Documents as crawling tools leave them: warc2text's folders and WMT16's `.lett`."""

import binascii
import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from interlign.errors import InputError
from interlign.io.collections.records import Record, Request, byte_lines, pick, text_lines
from interlign.io.extract import markup
from interlign.io.files import InputFile
from interlign.io.files.paths import COMPRESSED_SUFFIXES
from interlign.io.languages import language_code

_BASE64_LINE = re.compile(r"(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?")
_LETT_LINE = re.compile(r"[\w-]{2,12}\t[\w.+-]+/[^\t]*\t[^\t]*\t[^\t]+\t[A-Za-z0-9+/=]*+(\t|$)")


def is_lett(head: str) -> bool:
    return bool(_LETT_LINE.match(head.lstrip("\n")))


def is_base64(head: str) -> bool:
    lines = head.split("\n", 100)[:100]
    lines[-1] = lines[-1][: len(lines[-1]) // 4 * 4]
    if max(map(len, lines)) < 16 or not all(map(_BASE64_LINE.fullmatch, lines)):
        return False
    text = b"".join(map(binascii.a2b_base64, lines)).decode(errors="replace")
    return text.count("\ufffd") <= len(text) // 20


def _beside(folder: Path, stem: str) -> Path | None:
    paths = (folder / (stem + suffix) for suffix in (*COMPRESSED_SUFFIXES, ""))
    return next((path for path in paths if path.is_file()), None)


def warc2text_file(folder: Path) -> Path | None:
    """The texts' file, if this is a folder that warc2text or bitextor wrote."""
    return _beside(folder, "url") and (_beside(folder, "text") or _beside(folder, "plain_text"))


def read_warc2text(file: InputFile, request: Request) -> Iterator[Record]:
    extras = request.extra_columns(["url"])
    url_path = _beside(file.path.parent, "url") if file.path.is_file() else None
    urls = InputFile(url_path).lines() if url_path else iter(())
    for text_line, url_line in zip_longest(byte_lines(file, blank=True), urls):
        if url_path and not (text_line and url_line):
            if not (text_line or url_line)[1].strip():
                continue
            raise InputError(f"{file.name} and {url_path} differ in their number of lines")
        number, url = text_line[0], url_line and url_line[1].strip()
        if (text := _from_base64(text_line[1], number, request)) is not None:
            yield number, url if url_path else number, text, pick([url], extras)


def read_lett(file: InputFile, request: Request) -> Iterator[Record]:
    extras = request.extra_columns(["lang", "mime", "encoding", "url"])
    wanted = request.language and language_code(request.language)
    seen: set[str] = set()
    for number, line in text_lines(file, request):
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

"""Documents as other tools leave them: warc2text, wikiextractor and WMT16's `.lett`."""

import binascii
import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import orjson

from interlign.errors import InputError
from interlign.io.collections.records import Record, Request, byte_lines, pick, text_lines
from interlign.io.extract import extract
from interlign.io.files import InputFile
from interlign.io.files.paths import COMPRESSED_SUFFIXES
from interlign.io.languages import language_code

_PARAGRAPH_ID = re.compile(r"\t\d++(?::\d++)?$", re.MULTILINE)
_ATTRIBUTE = re.compile(r'\b(id|url|title)="([^"]*+)"')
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


def _beside(folder: Path, *stems: str) -> Path | None:
    paths = (folder / (stem + suffix) for stem in stems for suffix in (*COMPRESSED_SUFFIXES, ""))
    return next((path for path in paths if path.is_file()), None)


def warc2text_file(folder: Path) -> Path | None:
    """The texts' file, if this is a folder that warc2text or bitextor wrote."""
    return _beside(folder, "url", "metadata") and _beside(folder, "text", "plain_text")


def sidecar(file: InputFile) -> InputFile | None:
    """The file that has the URL for each line of warc2text's texts."""
    path = None if file.is_pipe else _beside(file.path.parent, "url", "metadata")
    return InputFile(path) if path else None


def read_warc2text(
    file: InputFile, request: Request, urls: InputFile | None = None
) -> Iterator[Record]:
    extras = request.extra_columns(["url", "language", "date"])
    request.id_name = urls and "url"
    for text_line, url_line in zip_longest(
        byte_lines(file, True), byte_lines(urls, True) if urls else ()
    ):
        if urls and not (text_line and url_line):
            if not (text_line or url_line)[1].strip():
                continue
            raise InputError(f"{file.name} and {urls.name} differ in their number of lines")
        number, line = text_line
        try:
            about = _fields(url_line[1], "u") if urls else {}
            url = about.get("u")
            if line.startswith((b"{", b'"')):
                about |= _fields(line, "p")
            text = about["p"] if "p" in about else _from_base64(line).decode()
        except UnicodeDecodeError:
            request.reject(number, "the base64 text is not UTF-8")
        except ValueError as error:
            request.reject(number, str(error))
        else:
            if isinstance(text, str) and "\t" in text:  # from --paragraph-identification
                bare, count = _PARAGRAPH_ID.subn("", text)
                text = bare if count == sum(map(bool, text.split("\n"))) else text
            values = pick([url, about.get("l"), about.get("ts")], extras)
            yield number, url if urls else number, text, values


def _fields(line: bytes, name: str) -> dict[str, Any]:
    """A JSON object, or just the field `name` as a JSON string or as it is."""
    value = (
        orjson.loads(line)
        if line.startswith((b"{", b'"'))
        else line.decode(errors="replace").strip()
    )
    return value if isinstance(value, dict) else {name: value}


def read_lett(file: InputFile, request: Request) -> Iterator[Record]:
    extras = request.extra_columns(["lang", "mime", "encoding", "url"])
    request.id_name, mixed = "url", request.language == "*"
    wanted = language_code(request.language) if request.language and not mixed else None
    seen: set[str] = set()
    for number, line in text_lines(file, request):
        cells = line.rstrip(" ").split("\t")
        if len(cells) < 6:
            if line.strip():
                request.reject(number, f"expected 6 fields, found {len(cells)}")
            continue
        seen.add(language := language_code(cells[0]))
        if not (wanted or mixed) and len(seen) > 1:
            both = " and ".join(sorted(seen))
            raise InputError(f"{file.name}: holds {both}; choose the sides with --languages")
        if wanted in (None, language) and request.wants(cells[3]):
            try:
                content = _from_base64(cells[5] or cells[4])
                text = content.decode() if cells[5] else extract(content, "html")
            except UnicodeDecodeError:
                request.reject(number, "the base64 text is not UTF-8")
            except ValueError as error:
                request.reject(number, str(error))
            else:
                yield number, cells[3], text, pick(cells, extras)
    if wanted and seen and wanted not in seen:
        raise InputError(f"{file.name}: nothing is in {wanted}, only in {', '.join(sorted(seen))}")


def _from_base64(cell: str | bytes) -> bytes:
    try:
        return binascii.a2b_base64(cell.strip(), strict_mode=True)
    except ValueError:
        raise ValueError("the text is not valid base64") from None


def read_wikiextractor(file: InputFile, request: Request) -> Iterator[Record]:
    """Blocks from `<doc id="" url="" title="">` to `</doc>`, with `&`, `<` and `>` escaped."""
    import html

    names = ["id", "text", "url", "title"]
    columns, start = request.columns(names), 0
    lines: list[str] = []
    for number, line in text_lines(file, request):
        if line.startswith("<doc "):
            if start:
                request.reject(start, "the <doc> is not closed")
            start, fields, lines = number, dict(_ATTRIBUTE.findall(line)), []
        elif line.rstrip() != "</doc>":
            lines.append(line)
        elif start:
            fields["text"] = "\n".join(lines).strip()
            values = [fields.get(name, "") for name in names]
            values[1::2] = map(html.unescape, values[1::2])
            yield start, values[columns.id or 0], values[columns.text], pick(values, columns.extras)
            start = 0
    if start:
        request.reject(start, "the <doc> is not closed")

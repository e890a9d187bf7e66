"""The formats of single documents, and how to tell them apart."""

import re
from importlib import import_module

from interlign.errors import InputError
from interlign.io.extract.page import Page
from interlign.io.files.inputs import belies_encoding, undecodable

SUFFIX_FORMATS = {
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "html"),
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    **dict.fromkeys((".srt", ".vtt", ".ass", ".ssa"), "subtitles"),
    **{f".{name}": name for name in ("pdf", "docx", "odt", "epub", "rtf")},
}
BINARY_FORMATS = ("pdf", "docx", "odt", "epub", "rtf")

_START = re.compile(
    rb"(?P<pdf>%PDF-)|(?P<rtf>\{\\rtf)"
    rb"|PK\x03\x04.{26}mimetype.{0,40}?application/(?:(?P<epub>epub)|(?P<odt>[\w.]+document.text))"
    rb"|(?:\xef\xbb\xbf)?\s*+(?:(?P<subtitles>WEBVTT|\d++\s++\d++:\d\d:\d\d[,.]\d++ *+-->)"
    rb"|(?P<html>(?:<\?xml[^>]*+>\s*+)?(?:<!--[^>]*+>\s*+)*+<(?i:!doctype html|html|head|body)\b))",
    re.DOTALL,
)
# Each is the function FORMAT_page of this module.
_MODULES = {"html": "html", "markdown": "markdown", "pdf": "pdf", "subtitles": "subtitles"}


def document_format(suffix: str, content: bytes) -> str | None:
    """None for plain text and for whatever is no single document."""
    match = _START.match(content, 0, 2048)
    found, named = match and match.lastgroup, SUFFIX_FORMATS.get(suffix)
    # Markdown may start with HTML, but an error page may be saved as `.pdf`.
    return named if named and (not found or named == "markdown") else found


def extract(
    content: bytes, format: str | None, encoding: str = "utf-8", content_type: str | None = None
) -> Page:
    """`content_type` is the HTTP header. Messages leave it to the caller to name the document."""
    if format is None:
        return Page(text := plain_text(content, encoding), text)
    module = import_module(f"interlign.io.extract.{_MODULES.get(format, 'office')}")
    source: str | bytes = content
    if format == "html":
        source = module.decode_html(content, encoding, content_type)
    elif format not in BINARY_FORMATS:
        source = plain_text(content, encoding)
    try:
        page: Page = getattr(module, f"{format}_page")(source)
    except (InputError, MemoryError):
        raise
    except ImportError:
        raise InputError(f"reading {format} needs pip install 'interlign[office]'") from None
    except Exception as error:  # Each library has exceptions of its own.
        raise InputError(f"damaged, encrypted or not {format} ({str(error)[:80]})") from None
    return page


def plain_text(content: bytes, encoding: str) -> str:
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
        if "\0" in text[:200] or belies_encoding(content, encoding):
            raise UnicodeError
    except UnicodeError:
        raise InputError(undecodable(encoding)) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

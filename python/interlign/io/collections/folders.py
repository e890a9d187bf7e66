"""Documents that are files of their own: text, Markdown or HTML."""

import logging
import os
import re
from collections.abc import Iterator

from interlign.errors import InputError
from interlign.io.collections.records import Record, Request, valid_unicode
from interlign.io.extract import markup
from interlign.io.files import InputFile, format_suffix
from interlign.io.files.inputs import belies_encoding, compression, undecodable
from interlign.io.files.paths import DATA_SUFFIXES

_KINDS = {
    **dict.fromkeys((".html", ".htm", ".xhtml", ".shtml"), "html"),
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
}
_TEXT_SUFFIXES = {".txt", ".text", *_KINDS}
# A list of what to leave out, as documents come under any name: `12.en`, `page.php?id=3`.
_NOT_DOCUMENTS = DATA_SUFFIXES | {
    "." + suffix
    for suffix in """js mjs cjs jsx ts tsx css scss sass less map py sh bat xml xsl rss atom yml
    yaml toml ini cfg conf lock log bak swp svg png jpg jpeg gif webp ico bmp tif tiff woff woff2
    ttf otf eot mp3 mp4 ogg ogv webm wav pdf doc docx xls xlsx ppt pptx odt ods odp rtf zip tar
    db""".split()  # noqa: SIM905
}
_HTML_START = re.compile(
    rb"(\xef\xbb\xbf)?\s*+(<\?xml[^>]*+>\s*+)?(<!--[^>]*+>\s*+)*+<(!doctype html|html|head|body)\b",
    re.IGNORECASE,
)
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_SMALL_BYTES = 1 << 16

_log = logging.getLogger("interlign")


def markup_kind(suffix: str, content: bytes) -> str | None:
    return _KINDS.get(suffix) or ("html" if _HTML_START.match(content, 0, 2048) else None)


def document_text(content: bytes, name: str, kind: str | None, encoding: str) -> str:
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
        if "\0" in text[:200] or belies_encoding(content, encoding):
            raise UnicodeError
    except UnicodeError:
        if kind != "html" or not markup.declares_encoding(content):
            raise InputError(f"{name}: {undecodable(encoding)}") from None
        return _without_markup(content, name, kind)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return _without_markup(text, name, kind) if kind else text


def _without_markup(content: str | bytes, name: str, kind: str) -> str:
    try:
        if kind == "markdown" and isinstance(content, str):
            return markup.markdown_text(content)
        return markup.html_text(content)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


class Folder:
    """The documents at any depth of a folder, in the order of their relative paths."""

    def __init__(self, root: str, encoding: str, input_format: str | None) -> None:
        self._root = os.path.join(root, "")  # noqa: PTH118 (Path is slow on 100,000 files)
        self._encoding = encoding
        self._kind = None if input_format == "folder" else input_format
        try:
            self._paths = sorted(self._walk())
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}") from None
        self._reported = False

    def records(self, request: Request) -> Iterator[Record]:
        extras, request.size = request.extra_columns([]), len(self._paths)
        left_out, position = [], 0
        for path in self._paths:
            try:
                text = self._text(path)
            except InputError as error:
                request.reject_error(error)
                continue
            if text is None:
                left_out.append(path)
            else:
                position += 1
                yield position, valid_unicode(path), text, extras
        if left_out and not self._reported:
            self._reported = True
            message = "%s: left out %d file(s) that are not text, such as %s"
            _log.info(message, request.name, len(left_out), valid_unicode(left_out[0]))

    def _walk(self) -> Iterator[str]:
        """Links to folders are followed after the real folders, and to each folder once."""
        waiting, visited = [""], set()
        links: list[str] = []
        while waiting or links:
            prefix = (waiting or links).pop()
            folder = self._root + prefix
            if (real := os.path.realpath(folder)) in visited:
                continue
            visited.add(real)
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.name.startswith((".", "~$", "__MACOSX")) or entry.name[-1] == "~":
                        continue
                    if entry.is_file():
                        yield prefix + entry.name
                    elif entry.is_dir():
                        (links if entry.is_symlink() else waiting).append(f"{prefix}{entry.name}/")
            links.sort(reverse=True)

    def _text(self, path: str) -> str | None:
        """None for a file that is not a document."""
        suffix = format_suffix(path)
        if suffix.partition("?")[0] in _NOT_DOCUMENTS:
            return None
        name = self._root + path
        try:
            descriptor = os.open(name, _READ_FLAGS)  # open() costs twice as much
            try:
                content, small = os.read(descriptor, _SMALL_BYTES), not os.read(descriptor, 1)
            finally:
                os.close(descriptor)
        except OSError as error:
            raise InputError(f"{name}: {error.strerror}") from None
        compressed = compression(content)
        start = next(InputFile(name).chunks(1024), b"") if compressed else content[:1024]
        if suffix not in _TEXT_SUFFIXES and 0 in start and "utf-16" not in self._encoding:
            return None
        if compressed or not small:
            content = InputFile(name).read_bytes()
        kind = self._kind or markup_kind(suffix, content)
        return document_text(content, name, kind, self._encoding)

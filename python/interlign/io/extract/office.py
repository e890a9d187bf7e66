"""Word, OpenDocument, EPUB and RTF documents, a paragraph a line."""

import posixpath
import re
from collections.abc import Iterator, Set
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from interlign.errors import InputError
from interlign.io.extract.html import decode_html, html_page
from interlign.io.extract.packages import Package
from interlign.io.extract.page import Page
from interlign.io.files.isolated import IsolatedReader

MAX_ELEMENTS = 10_000_000

_BREAKS = {"br": "\n", "cr": "\n", "line-break": "\n", "tab": " ", "s": " ", "noBreakHyphen": "-"}
# Deleted text, field codes, comments, reading aids, and the second copy of a text box.
_WORD_SKIPPED = {"del", "moveFrom", "Fallback", "rt", "pPr"}
_ODT_SKIPPED = {"tracked-changes", "annotation", "note-citation", "ruby-text", "title", "desc"}
_CONTENTS_STYLE = re.compile(r"(?i)(?:toc|verzeichnis|tdc|tm|contents)[ _0-9]*\d")
_CONTAINER = "META-INF/container.xml"

_rtf_text = IsolatedReader(Path(__file__).with_name("rtf_text.py"), "striprtf")


class _Paragraphs:
    """A target for the XML parser, which builds no tree. A note or a box follows its paragraph."""

    def __init__(self, text_tag: str | None, skipped: Set[str]) -> None:
        self.found: list[tuple[list[str], bool]] = []
        self._text_tag, self._skipped = text_tag, skipped
        self._open: list[int] = []
        self._tag = ""
        self._skipping = self._elements = self._depth = 0

    def doctype(self, *_: object) -> None:
        raise InputError("its XML declares a document type, as no office program does")

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._tag = tag = tag.rpartition("}")[2]
        self._elements += 1
        self._depth += 1
        if self._elements > MAX_ELEMENTS or self._depth > 1000:
            raise InputError(f"has over {MAX_ELEMENTS:,} elements, or nests them too deeply")
        if self._skipping or tag in self._skipped:
            self._skipping += 1
        elif tag in ("p", "h"):
            self._open.append(len(self.found))
            self.found.append(([], True))
        elif tag in _BREAKS and self._open:
            self.found[self._open[-1]][0].append(_BREAKS[tag])
        is_styled = tag in ("pStyle", "p") and self._open
        if is_styled and any(map(_CONTENTS_STYLE.fullmatch, attributes.values())):
            self.found[self._open[-1]] = self.found[self._open[-1]][0], False

    def end(self, tag: str) -> None:
        self._tag = ""
        self._depth -= 1
        if self._skipping:
            self._skipping -= 1
        elif tag.endswith(("}p", "}h")):
            self._open.pop()

    def data(self, text: str) -> None:
        if self._open and not self._skipping and self._text_tag in (None, self._tag):
            self.found[self._open[-1]][0].append(text.replace("\n", " "))


def _xml_page(package: Package, names: list[str], target: _Paragraphs) -> Page:
    for name in names:
        parser = ElementTree.XMLParser(target=target)
        content = package.read(name)
        for start in range(0, len(content), 1 << 16):  # The parser stops only between feeds.
            parser.feed(content[start : start + (1 << 16)])
        parser.close()

    def lines(only_prose: bool) -> Iterator[str]:
        for pieces, is_prose in target.found:
            if is_prose or not only_prose:
                yield from "".join(pieces).split("\n")

    return Page(Page.of(lines(False)).text, Page.of(lines(True)).text)


def docx_page(content: bytes) -> Page:
    """The body with its tables and text boxes, then the notes. Headers and footers lie apart."""
    package = Package(content)
    body = [name for name in package.names if re.fullmatch(r"word/document\d*\.xml", name)]
    notes = [name for name in ("word/footnotes.xml", "word/endnotes.xml") if name in package.names]
    return _xml_page(package, [body[0], *notes], _Paragraphs("t", _WORD_SKIPPED))


def odt_page(content: bytes) -> Page:
    return _xml_page(Package(content), ["content.xml"], _Paragraphs(None, _ODT_SKIPPED))


def epub_page(content: bytes) -> Page:
    """The chapters in reading order."""
    package = Package(content)
    # Some books are zipped with the folder around them.
    container = min(
        (n for n in package.names if n.endswith(_CONTAINER)), key=len, default=_CONTAINER
    )
    top = container.removesuffix(_CONTAINER)
    (root,) = ElementTree.XML(package.read(container)).findall(".//{*}rootfile")[:1]
    path = top + root.attrib["full-path"]
    folder, book = posixpath.dirname(path), ElementTree.XML(package.read(path))
    items = {item.get("id"): item.attrib for item in book.iterfind("{*}manifest/{*}item")}
    locked = (
        package.read(name) if (name := f"{top}META-INF/encryption.xml") in package.names else b""
    )
    pages = []
    for key in dict.fromkeys(item.get("idref") for item in book.iterfind("{*}spine/{*}itemref")):
        if "html" in items[key].get("media-type", "html"):
            if items[key]["href"].encode() in locked:
                raise InputError("the book is encrypted")
            chapter = posixpath.normpath(posixpath.join(folder, unquote(items[key]["href"])))
            pages.append(html_page(decode_html(package.read(chapter)), title=False))
    text, prose = ("\n".join(filter(None, (page[i] for page in pages))) for i in (0, 1))  # type: ignore[misc]
    return Page(text, prose, book.findtext("{*}metadata/{*}language"))


def rtf_page(content: bytes) -> Page:
    return Page.of(_rtf_text(content).split("\n"))

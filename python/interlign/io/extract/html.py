"""The text, the prose and the links to translations of an HTML page, from one parse."""

import re
from contextlib import suppress

from interlign._core import html as core
from interlign.errors import InputError
from interlign.io.extract.page import Page
from interlign.io.files.inputs import undecodable

MAX_NESTING = 5000
MAX_ATTRIBUTES = 15_000
MAX_TAGS = 2_000_000

_MOST_REOPENED = 50_000
# XHTML may close these with a slash. To an HTML parser, they would take in the rest of the page.
_EMPTY_ELEMENT = re.compile(rb"<(?:script|style|title|iframe|textarea)\b[^<>]*+(?<=/)>(?=\s*+<)")
_FORMATTING = re.compile(
    rb"(?i)(</?)(?=(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>])"
)


def decode_html(content: bytes, encoding: str = "utf-8", content_type: str | None = None) -> str:
    """By the byte order mark, the HTTP header or the page's own label, as the WHATWG says.

    `encoding` is for pages with none of them. `content_type` is None for a file: it has lost the
    header that overruled a stale label, so UTF-8 counts for more.
    """
    from w3lib import encoding as whatwg

    if content_type is not None and encoding == "utf-8":
        return whatwg.html_to_unicode(content_type, content)[1]
    if whatwg.read_bom(content)[0] or whatwg.http_content_type_encoding(content_type):
        return whatwg.html_to_unicode(content_type, content)[1]
    label = whatwg.html_body_declared_encoding(content)
    with suppress(UnicodeError):
        text = content.decode()
        # A few bytes of another encoding may be valid UTF-8 by chance, though hardly of cp1252.
        if len(content) - len(text) >= (1 if label in (None, "cp1252") else 16):
            return text
    if label:
        return whatwg.html_to_unicode(content_type, content)[1]
    try:
        return content.decode(encoding)
    except UnicodeError:
        raise InputError(undecodable(encoding)) from None


def html_page(content: str, title: bool = True) -> Page:
    """A page's title and body, without its scripts, styles and marked-up navigation."""
    from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

    page = _tamed(content.encode(errors="replace"))
    tree = LexborHTMLParser(page, options=LexborDocumentOptions.WO_EVENTS, scripting=True)
    text, prose, has_heading = core.text_of(tree.body.inner_html or "" if tree.body else "")
    node = tree.head.css_first("title") if title and tree.head else None
    heading = core.unwrapped(node.text()) if node else ""
    if heading and heading != text.partition("\n")[0]:
        text = f"{heading}\n{text}".rstrip()
        if not has_heading:  # Otherwise it repeats one, with the name of the site.
            prose = f"{heading}\n{prose}".rstrip()
    root = tree.root.attributes if tree.root else {}
    links = (link.attributes for link in (tree.css("[hreflang]") if b"hreflang" in page else ()))
    alternates = ((link["hreflang"], link.get("href")) for link in links)
    return Page(
        text,
        text if prose == text else prose,
        root.get("lang") or root.get("xml:lang"),
        tuple(dict.fromkeys((tag, href.strip()) for tag, href in alternates if tag and href)),
    )


def _tamed(page: bytes) -> bytes:
    """The page in a form that parses in linear time and memory, or an error."""
    page = _EMPTY_ELEMENT.sub(b"", page)
    tags, depth, unclosed_formatting, attribute_pairs = core.shape_of(page)
    if tags > MAX_TAGS:
        raise InputError(f"the HTML has more tags than the limit of {MAX_TAGS:,}")
    if attribute_pairs > MAX_ATTRIBUTES**2 // 2:
        raise InputError("the HTML has tags with thousands of attributes")
    if depth > MAX_NESTING:
        raise InputError(f"the HTML is nested deeper than the limit of {MAX_NESTING}")
    if tags * unclosed_formatting > tags + _MOST_REOPENED:
        return _FORMATTING.sub(rb"\1x-", page)  # Custom elements are not reopened.
    return page

"""The text, the prose and the links to translations of an HTML page, from one parse."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import Any

from interlign.errors import InputError
from interlign.io.extract.page import Page, unwrapped
from interlign.io.files.inputs import undecodable

MAX_NESTING = 5000
MAX_TAGS = 2_000_000

_TEXT, _BLOCK, _CHROME, _CONTENT, _HEADING, _PRE, _CODE, _LINK, _SKIP, _INLINE = range(10)
_KINDS = {
    tag: kind
    for kind, tags in {
        _TEXT: "-text",
        _BLOCK: """address blockquote br caption center dd details dialog dir div dl dt fieldset
            figcaption figure form hgroup hr legend li menu ol option p search summary table td
            textarea th tr ul""",
        _CHROME: "aside button footer header nav",
        _CONTENT: "article main section",
        _HEADING: "h1 h2 h3 h4 h5 h6",
        _PRE: "listing plaintext pre xmp",
        _CODE: "code kbd samp tt x-code x-tt",
        _LINK: "a",
        _SKIP: """-comment annotation datalist iframe noembed noframes noscript rp rt script select
            style svg template title""",
    }.items()
    for tag in tags.split()
}
_NAVIGATION_ROLES = ("navigation", "banner", "contentinfo", "search", "menu", "menubar")
_NAVIGATION_NAME = re.compile(
    r"(?<![a-z])(?:[a-z]*nav|nav(?:bar|header|igation|links?)|(?:main|top)?menu|breadcrumbs?|toc"
    r"|[a-z]*footer|masthead|pagination|pager|cookies?|(?:page|site)-header)(?![a-z])"
)
_MOST_NAVIGATION_CHARACTERS = 1000
_LETTER = re.compile(r"[^\W\d_]")
_SENTENCE_ENDS = tuple(".!?:。！？：؟।")

_TAG = re.compile(r"<(/?)([a-z][^\s/<>]*+)([^<>]*+)>")
# XHTML may close these with a slash. To an HTML parser, they would take in the rest of the page.
_EMPTY_ELEMENT = re.compile(r"<(?:script|style|title|iframe|textarea)\b[^<>]*+(?<=/)>(?=\s*+<)")
# A parser reopens every unclosed one of these in each later paragraph, which is quadratic.
_FORMATTING = r"(?=(?i:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>])"
_MOST_FORMATTED_TAGS = 1000
# These have no end tag or may leave it out.
_FLAT_TAGS = frozenset(
    """a area base br col colgroup dd dt embed hr img input li link meta option p param rp rt
    source tbody td tfoot th thead tr track wbr""".split()  # noqa: SIM905
)


def decode_html(content: bytes, encoding: str = "utf-8", content_type: str | None = None) -> str:
    """By the byte order mark, the HTTP header or the page's own label, as the WHATWG says.

    `encoding` is for pages with none of them. `content_type` is None for a file: it has lost the
    header that overruled a stale label, so UTF-8 counts for more.
    """
    from w3lib import encoding as whatwg

    if content_type is not None and encoding == "utf-8":
        return whatwg.html_to_unicode(content_type, content)[1]
    label = whatwg.read_bom(content)[0] or whatwg.http_content_type_encoding(content_type)
    if not label and not content.isascii():
        try:
            return content.decode()
        except UnicodeError:
            pass
    if label or whatwg.html_body_declared_encoding(content):
        return whatwg.html_to_unicode(content_type, content)[1]
    try:
        return content.decode(encoding)
    except UnicodeError:
        raise InputError(undecodable(encoding)) from None


def html_page(content: str, title: bool = True) -> Page:
    """A page's title and body, without its scripts, styles and marked-up navigation."""
    from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

    tree = LexborHTMLParser(
        _tamed(content), options=LexborDocumentOptions.WO_EVENTS, scripting=True
    )
    walk = _Walk()
    if tree.body is not None:
        walk.visit(tree.body)
    lines, prose = walk.text_and_prose()
    node = tree.head.css_first("title") if title and tree.head else None
    if node and (heading := unwrapped(node.text())) and [heading] != lines[:1]:
        lines.insert(0, heading)
        if not walk.headings:  # Otherwise it repeats one, with the name of the site.
            prose.insert(0, heading)
    root = tree.root.attributes if tree.root else {}
    links = (node.attributes for node in tree.css("[hreflang]"))
    alternates = ((link["hreflang"], link.get("href")) for link in links)
    text = "\n".join(lines)
    return Page(
        text,
        text if prose == lines else "\n".join(prose),
        root.get("lang") or root.get("xml:lang"),
        tuple(dict.fromkeys((tag, href.strip()) for tag, href in alternates if tag and href)),
    )


class _Walk:
    """One pass over the tree, which gathers the paragraphs and notes which are no prose."""

    def __init__(self) -> None:
        self.paragraphs: list[str] = []
        self.headings = 0
        self._not_prose: set[int] = set()
        self._navigation: set[int] = set()
        self._named_navigation: list[range] = []

    def text_and_prose(self) -> tuple[list[str], list[str]]:
        paragraphs = self.paragraphs
        # A name such as `has-nav` may also be that of the whole page's container.
        most = max(_MOST_NAVIGATION_CHARACTERS, sum(map(len, paragraphs)) // 2)
        for span in self._named_navigation:
            if (
                len(span) < len(paragraphs)
                and sum(map(len, paragraphs[span.start : span.stop])) < most
            ):
                self._not_prose.update(span)
        if len(self._navigation) == len(paragraphs):  # An element was never closed.
            self._navigation.clear()
        dropped = self._not_prose | self._navigation
        return (
            [text for i, text in enumerate(paragraphs) if i not in self._navigation],
            [text for i, text in enumerate(paragraphs) if i not in dropped],
        )

    def visit(self, body: Any) -> None:
        paragraphs, kind_of, has_letter = self.paragraphs, _KINDS.get, _LETTER.search
        pieces: list[str] = []
        links = linked = titles = 0  # Of this paragraph: links and their characters. Then h1s.
        has_words = False  # Outside links and code.
        depth = [0] * (_INLINE + 1)  # How many elements of each kind are open.
        stack: list[tuple[Any, int, Any]] = [(None, _BLOCK, None)]
        node = body.first_child
        while stack:
            if node is not None:
                tag = node.tag
                kind = kind_of(tag, _INLINE)
                if kind == _TEXT:
                    piece = node.text_content
                    if pieces or not piece.isspace():
                        pieces.append(piece)
                        if depth[_LINK] and not depth[_HEADING]:
                            linked += len(piece)
                        elif not (has_words or depth[_CODE]):
                            has_words = bool(has_letter(piece))
                    node = node.next
                    continue
                if kind == _SKIP:
                    node = node.next
                    continue
                attributes = node.attributes
                if kind == _LINK:
                    links += "href" in attributes
                    kind = _LINK if "href" in attributes else _INLINE
                if kind > _PRE and attributes.get("role") not in _NAVIGATION_ROLES:
                    if "hidden" in attributes:  # One of several alternatives that a script shows.
                        pieces.append(" ")
                    depth[kind] += 1
                    stack.append((node.next, kind, None))
                    node = node.first_child
                    continue
                opening = True
            else:
                node, kind, opened = stack.pop()
                if kind > _PRE:
                    depth[kind] -= 1
                    continue
                opening = False

            if pieces:  # A block starts or ends, and so does a paragraph.
                first, text = len(paragraphs), "".join(pieces)
                if depth[_PRE]:
                    paragraphs += filter(None, map(unwrapped, text.split("\n")))
                    self._not_prose.update(range(first, len(paragraphs)))
                elif text := unwrapped(text):
                    paragraphs.append(text)
                    is_menu = links > 2 and 2 * linked > len(text)
                    if (is_menu and not text.endswith(_SENTENCE_ENDS)) or (
                        not has_words and has_letter(text)
                    ):
                        self._not_prose.add(first)
                pieces, linked, has_words = [], 0, False
            links = 0

            if opening:
                role = attributes.get("role")
                kind = _CONTENT if role == "main" else _BLOCK if kind > _PRE else kind
                marked = tag == "nav" or role in _NAVIGATION_ROLES
                # Inside the content, headers and asides hold bylines, notes and warnings.
                outer = kind == _CHROME and tag != "button" and not depth[_CONTENT]
                named = tag == "button" or (
                    bool(attributes)
                    and _is_navigation(attributes.get("class"), attributes.get("id"))
                )
                opened = (marked or outer or named) and (
                    (len(paragraphs), marked, outer, titles, self.headings)
                )
                titles += tag == "h1"
                self.headings += kind == _HEADING
                depth[kind] += 1
                stack.append((node.next, kind, opened))
                node = node.first_child
            else:
                depth[kind] -= 1
                if opened:
                    start, marked, outer, titles_before, headings_before = opened
                    span = range(start, len(paragraphs))
                    if marked or (outer and titles == titles_before):
                        self._navigation.update(span)
                    elif self.headings == headings_before:
                        self._named_navigation.append(span)


@lru_cache(4096)
def _is_navigation(classes: str | None, key: str | None) -> bool:
    return bool(_NAVIGATION_NAME.search(f"{classes} {key}"[:200].lower()))


def _tamed(content: str) -> str:
    """The page in a form that parses in linear time and memory, or an error."""
    if "/>" in content:
        content = _EMPTY_ELEMENT.sub("", content)
    tags = content.count("<")
    if tags > MAX_TAGS:
        raise InputError(f"the HTML has more tags than the limit of {MAX_TAGS:,}")
    if tags > MAX_NESTING:
        _check_nesting(content)
    if tags > _MOST_FORMATTED_TAGS:
        content = re.sub(f"</{_FORMATTING}", "</x-", re.sub(f"<{_FORMATTING}", "<x-", content))
    return content


def _check_nesting(content: str) -> None:
    """Parsing takes time in proportion to the depth for every tag, so estimate it first."""
    stack: list[str] = []
    places: defaultdict[str, list[int]] = defaultdict(list)  # in the stack; "" for all blocks
    for closing, name, rest in _TAG.findall(content.lower()):
        if name in _FLAT_TAGS:
            continue
        is_block = _TEXT < _KINDS.get(name, _INLINE) <= _PRE
        if not closing:
            # SVG closes its tags with a slash, which means nothing on a block of HTML.
            if is_block or not rest.endswith("/"):
                for key in (name, "") if is_block else (name,):
                    places[key].append(len(stack))
                stack.append(name)
                if len(stack) > MAX_NESTING:
                    raise InputError(f"the HTML is nested deeper than the limit of {MAX_NESTING}")
        elif places[name] and (is_block or places[""][-1:] < places[name][-1:]):
            for _ in range(len(stack) - places[name][-1]):
                places[stack.pop()].pop()
                if places[""][-1:] == [len(stack)]:
                    places[""].pop()

"""The text of HTML and Markdown, a paragraph a line."""

import re
from collections import Counter
from typing import Any

from interlign.errors import InputError

MAX_NESTING = 5000

_BREAK = "\ufdd0"  # a noncharacter
_BLOCKS = (
    "address,article,aside,blockquote,br,button,caption,center,dd,details,div,dl,dt,fieldset,"
    "figcaption,figure,footer,form,h1,h2,h3,h4,h5,h6,header,hr,legend,li,main,nav,ol,p,pre,"
    "section,summary,table,td,th,tr,ul"
)
_NOT_TEXT = "script,style,noscript,template,svg,iframe,noembed,noframes,select,datalist,rt,rp"
_NAVIGATION = "nav,aside,header,footer,[role]"
_NAVIGATION_ROLES = ("navigation", "banner", "contentinfo", "search", "menu", "menubar")
_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*+)([^<>]*+)>")
# XHTML may close these with a slash. To an HTML parser, they would take in the rest of the page.
_EMPTY_ELEMENT = re.compile(r"<(?:script|style|title|iframe|textarea)\b[^<>]*+(?<=/)>(?=\s*+<)")
# These have no end tag or may leave it out.
_FLAT_TAGS = frozenset(
    """a area base br col colgroup dd dt embed hr img input li link meta nobr option p param rp rt
    source tbody td tfoot th thead tr track wbr""".split()  # noqa: SIM905
)


def declares_encoding(content: bytes) -> bool:
    """Whether a page names an encoding other than UTF-8."""
    return bool(re.search(rb"(?i)<meta[^>]*charset\s*+=\s*+[\"']?+(?!utf-?8)", content[:1024]))


def html_text(content: str | bytes) -> str:
    """A page's title and body, without its scripts, styles and marked-up navigation."""
    from selectolax.lexbor import LexborHTMLParser

    if isinstance(content, str):
        content = _EMPTY_ELEMENT.sub("", content)
    _check_nesting(content if isinstance(content, str) else content.decode("latin-1"))
    tree = LexborHTMLParser(content, encoding=True, scripting=True)
    title, body = tree.css_first("head > title"), tree.body
    lines = []
    if body is not None:
        _remove(body.css(_NOT_TEXT))
        for node in reversed(body.css("pre")):
            node.replace_with(_BREAK + node.text().replace("\n", _BREAK) + _BREAK)
        for node in body.css(_BLOCKS):
            node.insert_before(_BREAK)
            node.insert_after(_BREAK)
        # Scripts show one of several hidden alternatives, so nothing else separates them.
        for node in body.css("[hidden]"):
            node.insert_before(" ")
        everything = body.text()
        _remove([node for node in body.css(_NAVIGATION) if _is_navigation(node)])
        lines = _paragraphs(body.text()) or _paragraphs(everything)
    heading = _paragraphs(title.text()) if title else []
    return "\n".join(lines if heading == lines[:1] else heading + lines)


def _is_navigation(node: Any) -> bool:
    if node.tag == "nav" or node.attrs.get("role") in _NAVIGATION_ROLES:
        return True
    if node.tag not in ("aside", "header", "footer") or node.css_first("h1"):
        return False
    # Inside the content, these hold bylines, notes and warnings.
    while (node := node.parent) is not None:
        if node.tag in ("article", "main", "section"):
            return False
    return True


def _remove(nodes: list[Any]) -> None:
    for node in reversed(nodes):  # inner ones first
        if node.tag != "body":
            node.decompose()


def _paragraphs(text: str) -> list[str]:
    lines = map(str.strip, " ".join(text.replace("\xad", "").split()).split(_BREAK))
    return list(filter(None, lines))


def _check_nesting(content: str) -> None:
    """Parsing takes time in proportion to the depth for every tag, so estimate it first."""
    if content.count("<") <= MAX_NESTING:
        return
    stack: list[str] = []
    depths: Counter[str] = Counter()
    for closing, name, rest in _TAG.findall(content.lower()):
        # SVG closes its tags with a slash, which means nothing on a block of HTML.
        if name in _FLAT_TAGS or (rest.endswith("/") and f",{name}," not in _BLOCKS):
            continue
        if not closing:
            stack.append(name)
            depths[name] += 1
            if len(stack) > MAX_NESTING:
                raise InputError(f"the HTML is nested deeper than the limit of {MAX_NESTING}")
        elif depths[name]:
            while (innermost := stack.pop()) != name:
                depths[innermost] -= 1
            depths[name] -= 1


_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n(\w[\w-]*+ *+[:=].{0,20000}?\n)\1\n", re.DOTALL)
_TITLE = re.compile(r"""^title *+[:=] *+["']?(.*?)["']?$""", re.MULTILINE)
_HIDDEN_START = re.compile(r"<!--|<script\b|<style\b")
_HIDDEN_ENDS = {"<!--": "-->", "<script": "</script>", "<style": "</style>"}
_RULE = re.compile(r"[-=*_|: ]++|\[[^\]^]++\]: .*")  # also a link's definition
_BLOCK_MARK = re.compile(r"(?:#{1,6}|[-*+]|\d{1,9}[.)]) ++(?:\[[ x]\] )?|\|")
_INLINE_START = re.compile(r"[`\\&\]<*_~]")  # Far quicker to look for.
_INLINE = re.compile(
    r"(?<!`)`++([^`\n]++)`++"  # code
    r"|\\([!-/:-@\[-`{-~])"  # an escape
    r"|(&#?\w{1,32};)"  # a character reference
    r"|!?\[(?=[^\[\]\n]*+\][(\[])|\](?:\((?:[^()\n]++|\([^()\n]*+\))*+\)|\[[^\[\]\n]*+\])"
    r"|</?[a-zA-Z][a-zA-Z0-9-]*+(?: [^<>\n]*+)?/?>"
    r"|(?<![\w*])[*_]{1,3}+(?=[^\s*_])|(?<=[^\s*_])[*_]{1,3}+(?![\w*])|\*\*|~~"
)


def markdown_text(content: str) -> str:
    """Wrapped lines are joined; link targets, marks and front matter but its title are dropped."""
    paragraphs: list[list[str]] = [[]]
    if front := _FRONT_MATTER.match(content):
        paragraphs = [_TITLE.findall(front[2]), []]
        content = content[front.end() :]
    fence, quoted = "", False
    for line in _without_hidden(content).split("\n"):
        line = line.strip()
        if quoted != (quoted := line.startswith(">")):
            paragraphs.append([])
        if line.startswith(fence or ("```", "~~~")):
            fence = "" if fence else line[:3]
            paragraphs.append([])
        elif fence:
            paragraphs.append([line])
        elif not (line := line.lstrip("> ")) or _RULE.fullmatch(line):
            paragraphs.append([])
        else:
            if mark := _BLOCK_MARK.match(line):
                paragraphs.append([])
            text = line[mark.end() if mark else 0 :]
            if _INLINE_START.search(text):
                text = _INLINE.sub(_inline_text, text)
            if line[0] in "#|":
                paragraphs += [*([cell] for cell in text.split("|")), []]
            else:
                paragraphs[-1].append(text)
    return "\n".join(_paragraphs(_BREAK.join(map(" ".join, paragraphs))))


def _inline_text(match: re.Match[str]) -> str:
    if match[3]:
        import html

        return html.unescape(match[3])
    return match[1] or match[2] or (" " if match[0].startswith("<br") else "")


def _without_hidden(content: str) -> str:
    """Comments, scripts and styles count only where they start a line, as in CommonMark."""
    kept, position = [], 0
    for start in _HIDDEN_START.finditer(content):
        if start.start() >= position and content[start.start() - 1 : start.start()] in "\n":
            end = content.find(_HIDDEN_ENDS[start[0]], start.end())
            if end < 0:
                break
            kept.append(content[position : start.start()])
            position = end + len(_HIDDEN_ENDS[start[0]])
    return "".join(kept) + content[position:]

"""The paragraphs of a PDF file, put together from the places of its lines."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, compress, islice, pairwise
from operator import not_
from pathlib import Path
from typing import Any, NamedTuple

from interlign.errors import InputError
from interlign.io.extract.hyphens import dehyphenated
from interlign.io.extract.page import Page
from interlign.io.files.isolated import IsolatedReader

_PAGE_NUMBER = re.compile(
    r"(?i)\W*+(?:(?:\w++\.? )?\d{1,4}(?: ?(?:/|\w++) ?\d++)?|[ivxlc]{1,6})\W*+"
)
_NUMBER, _ROMAN_NUMBER = re.compile(r"\d{1,9}+"), re.compile(r"\b[ivxlc]++\b")
_BULLET = re.compile("[•◦▪■●○‣⁃∗\ue000-\uf8ff] *+")
_ITEM = re.compile(rf"{_BULLET.pattern}|[-–*] |\(?(?:\d\d?|[a-z])[.)] ")
_LABEL = re.compile(rf"{_BULLET.pattern}|[-–*]|\(?\w\w?[.)]|[\dA-Z]\d?(?:\.\d\d?)*+\.?")
_CAPTION = re.compile(r"\w++\.? ?[\dA-Z]++(?:[.-]\d++)*+ ?[:.：–—]")
_LEADER = re.compile(r"(?:[.·…] ?){6}")  # as in a table of contents
_ENDED = re.compile(r"""[.!?:。！？：؟।][\s"'»«”“’)）」]*+\d{0,2}$""")
_FIRST_WORD = re.compile("[^\\s\u2e80-\u9fff\uff00-\uffef]++|..?")
_LIGATURES = {c: unicodedata.normalize("NFKC", chr(c)) for c in range(0xFB00, 0xFB07)}
_HYPHENS = dict.fromkeys(map(ord, "\x02\ufffe"), "-")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufefc]")


class Line(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_code: bool
    page: int


Block = list[Line]


_lines = IsolatedReader(Path(__file__).with_name("pdf_lines.py"), "pypdfium2")


def pdf_page(content: bytes) -> Page:
    """Without running heads and page numbers. Code and tables of contents are no prose."""
    pages = [
        [_line(fields, number) for fields in page] for number, page in enumerate(_lines(content))
    ]
    lines = list(_without_running_heads(pages))
    if not lines:
        raise InputError("the PDF has no text; if it is a scan, run OCR on it first")
    if 2 * sum(line.is_code for line in lines) > len(lines):  # It is the body's typeface.
        lines = [line._replace(is_code=False) for line in lines]
    margin = Counter(round(line.right) for line in lines).most_common(1)[0][0]
    body, floats = _body_and_floats(list(_blocks(_with_labels(lines))))
    paragraphs = _paragraphs(body, margin) + _paragraphs(floats, margin)
    joined = "\0".join("\n".join(line.text for line in paragraph) for paragraph in paragraphs)
    texts = [
        _BULLET.sub("", text, count=1) if _BULLET.match(text) else text
        for text in dehyphenated(joined).split("\0")
    ]
    prose = (
        text
        for text, paragraph in zip(texts, paragraphs, strict=True)
        if not (all(line.is_code for line in paragraph) or _LEADER.search(text))
    )
    return Page(Page.of(texts).text, Page.of(prose).text)


def _line(fields: list[Any], page: int) -> Line:
    text, left, right, baseline, size, is_code = fields
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "")
    if 2 * len(_RIGHT_TO_LEFT.findall(text)) > len(text):  # Mirrored, a line starts on the left.
        left, right = -right, -left
    return Line(
        text.translate(_LIGATURES | _HYPHENS) or " ", left, right, baseline, size, is_code, page
    )


def _without_running_heads(pages: list[list[Line]]) -> Iterator[Line]:
    """A height holds running heads if, on most pages, the row there is in a margin and recurs."""
    spellings_at: defaultdict[int, list[set[str]]] = defaultdict(list)
    page_numbers = set()
    for number, lines in enumerate(pages):
        rows: defaultdict[int, list[Line]] = defaultdict(list)
        for line in lines:
            rows[round(line.baseline)].append(line)
        heights = sorted(rows)
        foot, head = _set_apart(heights, rows), _set_apart(heights[::-1], rows)
        for height, row in rows.items():
            # Word processors may set a head directly above the body.
            in_margin = row if height in (*foot, *head, heights[0], heights[-1]) else []
            spellings_at[height].append(set(chain.from_iterable(map(_spellings, in_margin))))
        for height in foot[:1] + head[:1]:
            text = " ".join(line.text for line in rows[height])
            # "Page 3" is a page number, but "Chapter 3" at the top is a heading.
            if _PAGE_NUMBER.fullmatch(text) and (height in foot[:1] or not text[0].isalpha()):
                page_numbers.add((number, height))
    heads = set()
    for height, found in spellings_at.items():
        counts = Counter(chain.from_iterable(found))
        recurring = sum(any(counts[text] > 1 for text in texts) for texts in found)
        if recurring > max(0.6 * len(found), len(pages) / 5):
            heads.add(height)
    for line in chain.from_iterable(pages):
        if (at := round(line.baseline)) not in heads and (line.page, at) not in page_numbers:
            yield line


def _set_apart(heights: list[int], rows: Mapping[int, list[Line]]) -> list[int]:
    """Up to three rows from the edge, if a gap parts them from the rest."""
    steps = enumerate(pairwise(heights[:4]), 1)
    gaps = [count for count, (a, b) in steps if abs(a - b) > 1.7 * rows[a][0].size]
    return heights[: max(gaps, default=0)]


def _spellings(line: Line) -> Iterator[str]:
    """Those that a running head shares with the next: a number in it may go up with the page."""
    yield (text := _ROMAN_NUMBER.sub("#", line.text))
    for number in islice(_NUMBER.finditer(text), 8):
        yield f"{text[: number.start()]}<{int(number[0]) - line.page}>{text[number.end() :]}"


def _with_labels(lines: list[Line]) -> list[Line]:
    """A bullet or a section's number is part of the text beside it, however wide the gap."""
    joined = lines[:1]
    for i, (label, line) in enumerate(pairwise(lines)):
        is_first = not (i and _is_beside([lines[i - 1]], [label]))
        if is_first and _LABEL.fullmatch(label.text) and _is_beside([label], [line]):
            line = line._replace(
                text=f"{joined.pop().text} {line.text}", left=min(label.left, line.left)
            )
        joined.append(line)
    return joined


def _body_and_floats(blocks: list[Block]) -> tuple[list[Block], list[Block]]:
    """Tables and footnotes go last, as a translation has them at other places in its text."""
    floating = [False] * len(blocks)
    for i, (a, b) in enumerate(pairwise(blocks)):
        if _is_beside(a, b) and not (a[0].is_code and b[0].is_code and not floating[i]):
            floating[i] = floating[i + 1] = True
    sizes: Counter[int] = Counter()
    for line in chain.from_iterable(blocks):
        sizes[round(line.size)] += len(line.text)
    small = 0.9 * sizes.most_common(1)[0][0]
    in_table, at_foot = [False, *floating, False], False
    for i, (first, *_) in reversed(list(enumerate(blocks))):
        is_last = i + 1 == len(blocks) or blocks[i + 1][0].page > first.page
        at_foot = (is_last or at_foot) and first.size < small and not first.is_code
        is_caption = (in_table[i] or in_table[i + 2]) and _CAPTION.match(first.text)
        floating[i] |= bool(at_foot or is_caption)
    return list(compress(blocks, map(not_, floating))), list(compress(blocks, floating))


def _is_beside(a: Block, b: Block) -> bool:
    """As the cells of a row are. Columns of text are too long for that."""
    half = a[0].size / 2
    overlap = b[0].baseline > a[-1].baseline - half and a[0].baseline > b[-1].baseline - half
    is_apart = b[0].left >= a[-1].right - half or a[-1].left >= b[0].right - half
    return (
        a[0].page == b[0].page
        and overlap
        and is_apart
        and b[0].baseline < a[-1].baseline + 20 * half
    )


def _paragraphs(blocks: list[Block], margin: float) -> list[Block]:
    paragraphs: list[Block] = []
    unfinished: Line | None = None
    for block in blocks:
        first, edge = block[0], max(line.right for line in block)
        if edge < margin + 12 * first.size:  # A long name may stick out.
            edge = min(edge, margin)
        if not (unfinished and _goes_on(unfinished, first)):
            paragraphs.append([])
        paragraphs[-1].append(first)
        for above, line in pairwise(block):
            if not _wraps(above, line, edge):
                paragraphs.append([])
            paragraphs[-1].append(line)
        last = block[-1]
        is_full = last.right > edge - 6 * last.size and last.right - last.left > 15 * last.size
        is_open = not (last.is_code or _ENDED.search(last.text) or _LEADER.search(last.text))
        unfinished = last if is_full and is_open else None
    return paragraphs


def _goes_on(last: Line, line: Line) -> bool:
    """Whether an unfinished paragraph goes on in the next column, or after an uneven step."""
    is_next_column = line.page > last.page or line.baseline > last.baseline + 10 * last.size
    is_next_line = 0 < last.baseline - line.baseline < 3 * last.size and line.text[0].islower()
    is_new = line.is_code or _ITEM.match(line.text) or not _same_size(last, line)
    return (is_next_column or is_next_line) and not is_new


def _blocks(lines: list[Line]) -> Iterator[Block]:
    """Runs of lines of one size, each just below the one before."""
    steps = Counter(
        round((a.baseline - b.baseline) / a.size, 1)
        for a, b in pairwise(lines)
        if a.baseline - b.baseline > a.size / 2
        and not _ENDED.search(a.text)
        and a.right - a.left > 15 * a.size
    )
    leading = max(steps.most_common(1)[0][0], 1.2) if steps else 1.2
    start = 0
    for end, (a, b) in enumerate(pairwise(lines), 1):
        is_below = a.page == b.page and 0.5 < (a.baseline - b.baseline) / max(
            a.size, b.size
        ) < 1.22 * min(leading, 2.5)
        if not (is_below and _same_size(a, b) and b.left < a.right and a.left < b.right):
            yield lines[start:end]
            start = end
    yield lines[start:]


def _wraps(above: Line, line: Line, edge: float) -> bool:
    """Whether a line ended just because the next word did not fit before the edge."""
    ended = _ENDED.search(above.text)
    if (above.is_code and line.is_code) or _LEADER.search(above.text) or _BULLET.match(line.text):
        return False
    if above.text.endswith("-") and above.text[-2:-1].isalpha():
        return True
    if ended and (
        _ITEM.match(line.text)
        or line.is_code
        or (line.left > above.left + line.size / 2 and not _ITEM.match(above.text))
    ):
        return False
    word = _FIRST_WORD.match(line.text)
    width = (line.right - line.left) * (len(word[0] if word else "") + 1) / len(line.text)
    slack = 1 if ended else 5 if line.text[0].islower() else 2  # in ems
    return above.right + width + slack * line.size > edge


def _same_size(a: Line, b: Line) -> bool:
    return abs(a.size - b.size) < 0.13 * max(a.size, b.size)

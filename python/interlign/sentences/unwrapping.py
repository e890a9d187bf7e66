"""Text that was wrapped at a fixed width, back as a paragraph a line."""

import re
from collections import defaultdict
from itertools import pairwise

import regex

from interlign.io.extract.hyphens import dehyphenated

_NARROWEST, _NARROW, _WIDEST = 12, 40, 250  # In columns.
_LONGEST_WORD = 30
_PROBE = 3000  # Characters that show most text to be unwrapped.
_FULL = 0.8  # Of the width: a line is full if the next word would have taken it past this.
_SHARP_EDGE = 0.75  # The share of long lines without a stop that are full.
_CHARACTERS_PER_STOP = 700  # Prose has stops more often; a list of like rows has none.

_STOPS = r"\p{Sentence_Terminal}|…།༎"
_STOP = regex.compile(rf"[{_STOPS}](?![\p{{Ll}}\d])|[\p{{Thai}}\p{{Lao}}] ")
_ENDED = regex.compile(rf"(?r)[{_STOPS}:：][\p{{Pe}}\p{{Pf}}\p{{Pi}}\"'\u1361 ]*$")
_WIDE = regex.compile("[\u1100-\u115f\u2e80-\ud7a3\uf900-\ufaff\uff01-\uff60]+")
_MARKS = regex.compile(r"\p{Mn}+")
# Scripts whose lines may break anywhere, and are joined without a space.
_UNSPACED = regex.compile("[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uff01-\uff9f]")
_LIST_ITEM = re.compile(r"[•·▪●*–-] |\(?(?:\d{1,2}(?:\.\d{1,2})*[.)]|[a-z]\)) ")
_SOFT_BREAK = re.compile(r"(?<!\n)\n(?!\n)")
_NUMBER = re.compile(r"\d+")


def unwrap(text: str) -> str:
    """Joins wrapped lines and broken words, and drops page numbers and running heads."""
    probe = [len(line) for line in text[:_PROBE].splitlines()]
    if len(probe) < 2 or 2 * sum(n for n in probe if n > _WIDEST) > sum(probe):
        return text
    raw = _paged_lines(text)
    lines = [line.strip() for line in raw]
    # Lines that go on with a sentence: the cheap part of the test.
    open_ends = sum(
        bool(line and following) and line[-1] not in ".:" and not following[0].isupper()
        for line, following in pairwise(lines)
    )
    long = max(map(len, lines)) / 2
    if 4 * open_ends < sum(len(line) > long for line in lines) or not open_ends:
        return text
    columns = [_columns(line.rstrip()) for line in raw]
    # A few overlong lines, such as addresses, stay whole in wrapped text too.
    used = sorted(filter(None, columns))
    width = used[len(used) * 19 // 20]
    if not _NARROWEST <= width <= _WIDEST:
        return text

    def is_full(k: int, following: str) -> bool:
        word = 1 if _UNSPACED.match(following) else _columns(following.split(maxsplit=1)[0])
        return columns[k] + 1 + min(word, _LONGEST_WORD) > _FULL * width

    full = [
        k for k in range(len(lines) - 1) if lines[k] and lines[k + 1] and is_full(k, lines[k + 1])
    ]
    broken = [k for k in full if not _ENDED.search(lines[k]) and not _LIST_ITEM.match(lines[k + 1])]
    mid_sentence = sum(not lines[k + 1][0].isupper() for k in broken)
    inner = sum(bool(line and following) for line, following in pairwise(lines))
    # Wrapping leaves a sharp edge; paragraphs without stops are of all lengths.
    unended = sum(
        columns[k] > width / 2 and bool(lines[k + 1]) and not _ENDED.search(lines[k])
        for k in range(len(lines) - 1)
    )
    if (
        len(broken) < _SHARP_EDGE * unended
        or 3 * mid_sentence < max(len(full), 1)
        or (3 * len(full) < inner and mid_sentence < 10)
        or (width < _NARROW and len(full) < _SHARP_EDGE * inner)  # The cells of a table
        or not _is_prose([line for k in broken[:200] for line in lines[k : k + 2]], len(broken))
    ):
        return text

    furniture = _page_furniture(lines, raw, [n > _FULL * width for n in columns])
    pieces: list[str] = []
    last, gap, page_break = -1, False, False
    for k, line in enumerate(lines):
        if k in furniture or not line:
            gap, page_break = True, page_break or k in furniture or raw[k] == "\f"
            continue
        if last >= 0:
            ended = bool(_ENDED.search(lines[last]))
            runs_on = not gap or page_break or (not ended and line[0].islower())
            wrapped = is_full(last, line) or (
                not ended and line[0].islower() and columns[last] > width / 2
            )
            item = _LIST_ITEM.match(line) and (ended or not line[0].isdigit())
            if runs_on and wrapped and not item:
                pieces.append(_joint(lines[last], line))
            else:
                pieces.append("\n\n")
        pieces.append(line)
        last, gap, page_break = k, False, False
    return _SOFT_BREAK.sub("", dehyphenated("".join(pieces)))


def _paged_lines(text: str) -> list[str]:
    """The lines, with each form feed on one of its own."""
    return [line for page in text.split("\f") for line in ["\f", *page.splitlines()]][1:]


def _columns(line: str) -> int:
    if line.isascii():
        return len(line)
    return len(_MARKS.sub("", line)) + sum(map(len, _WIDE.findall(line)))


def _is_prose(lines: list[str], breaks: int) -> bool:
    """Whether the lines around the breaks have stops, as a list of like rows has not."""
    stops = sum(len(_STOP.findall(line)) for line in lines)
    return stops * _CHARACTERS_PER_STOP >= sum(map(len, lines)) or (breaks < 8 and stops > 0)


def _joint(line: str, following: str) -> str:
    """What stands between two wrapped lines. After a hyphen, `dehyphenated` decides."""
    if line[-1] in "-\u2010\u00ad—" and line[-2:-1].strip():
        return "\n" if line[-1] != "—" else ""
    unspaced = _UNSPACED.match(line[-1]) and _UNSPACED.match(following) and line[-1] not in "།។။"
    return "" if unspaced else " "


def _page_furniture(lines: list[str], raw: list[str], full: list[bool]) -> set[int]:
    """Short lines that recur but for their numbers, and somewhere break a sentence or edge a page.

    Headings such as "Article 2" recur too, but they stand between sentences.
    """
    places = defaultdict(list)
    for k, line in enumerate(lines):
        near_blank = not all(lines[max(k - 2, 0) : k + 3]) or k in (0, len(lines) - 1)
        if line and (near_blank or line.isdigit()) and not _ENDED.search(line):
            places[" ".join(_NUMBER.sub("0", line).split())].append(k)
    recurring = {
        k: key
        for key, own in places.items()
        if len(own) > 1 or key.strip("-– ") == "0"
        for k in own
        if not full[k] or "0" in key
    }
    proven: set[str] = set()
    body, run, paged = -1, [], False
    for k, line in enumerate([*lines, "end"]):
        if k in recurring:
            run.append(k)
        elif not line:
            paged |= raw[k] == "\f"
        else:
            interrupts = body >= 0 and full[body] and not _ENDED.search(lines[body])
            numbered = len(run) > 1 and any(lines[j].strip("-– ").isdigit() for j in run)
            if interrupts and (not line[0].isupper() or len(run) > 1):
                proven.update(recurring[j] for j in run)
            elif paged or numbered:
                proven.update(
                    key for j in run if (key := recurring[j]) and (paged or len(places[key]) > 1)
                )
            body, run, paged = k, [], False
    return {k for k, key in recurring.items() if key in proven}

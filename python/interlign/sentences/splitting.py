"""Where sentences end, and the shape of each ending."""

from collections.abc import Callable
from operator import itemgetter

import numpy as np
import regex
from numpy.typing import NDArray

from interlign.text.words import code_points

# A shape is an ending, plus whether the next sentence starts in lower case, plus shortness.
OPEN, STOP, QUESTION, EXCLAMATION, COLON, PAUSE = range(6)
ENDINGS = 6
CONTINUED, SHORT = ENDINGS, 2 * ENDINGS
SHAPES = 4 * ENDINGS
BLANK = 255

_MARKS = {
    STOP: ".。．｡…।॥۔։።។။",
    QUESTION: "?？؟\u037e፧",
    EXCLAMATION: "!！",
    COLON: ":：",
    PAUSE: ";；؛,，،、",
}
_ENDING_OF = np.zeros(0x10000, np.uint8)
for _ending, _marks in _MARKS.items():
    _ENDING_OF[code_points(_marks)] = _ending
_CLOSERS = " \"'»«”“’›‹)]）」』"
_SHORT_BYTES = 30

_STOP = r"(?:(?<=\p{L}\p{Ll}{4} ?[.!?]|[।؟۔]) +(?=\p{Lu}|\p{Lo})|(?<=[。！？])(?=\p{L}))"
_PLAIN_STOP = regex.compile(_STOP)
_LONG_SENTENCE = 300
# The splitter's time can grow with the square of a paragraph, so it gets stretches of long ones.
_LONGEST_PARAGRAPH = 2000
_STRETCH = regex.compile(rf".{{1,2000}}(?:$|{_STOP})|.{{1,2000}}\s|.{{1,2000}}")

# The splitter's own rules for these compile a pattern for each sentence, a thousand times slower.
_RULES_OF = {"ca": "es", "da": "nb"}

_WRAP_WIDTHS = range(50, 133)
_BREAK_IN_SENTENCE = regex.compile(r"\n(?<=[\p{L},] ?\n) *\p{Ll}")
# Thai and Lao end a sentence with a space, and put none between words.
_SPACE_AS_STOP = regex.compile(r" (?<=[\p{Thai}\p{Lao}]{20} )(?=[\p{Thai}\p{Lao}]{10})")


def split_lines(text: str) -> list[str]:
    """A sentence a line. A blank line keeps its number."""
    return list(map(str.strip, text.removesuffix("\n").split("\n"))) if text else []


def split_sentences(text: str, language: str) -> list[str]:
    """A line break ends a sentence, unless the text is wrapped at a fixed width."""
    from sentencex import segment

    lines = _unwrapped(text.splitlines())
    if language in ("th", "lo"):
        lines = _SPACE_AS_STOP.sub("\n", "\n".join(lines)).split("\n")
    lines = _cut(lines, _LONGEST_PARAGRAPH, _STRETCH.findall)
    sentences = list(
        filter(None, map(str.strip, segment(_RULES_OF.get(language, language), "\n\n".join(lines))))
    )
    # The splitter keeps a quotation whole, even one that a stray mark seems to open.
    return _cut(sentences, _LONG_SENTENCE, _PLAIN_STOP.split)


def _cut(texts: list[str], limit: int, into_pieces: Callable[[str], list[str]]) -> list[str]:
    if max(map(len, texts), default=0) <= limit:
        return texts
    return [
        piece for text in texts for piece in (into_pieces(text) if len(text) > limit else [text])
    ]


def _unwrapped(lines: list[str]) -> list[str]:
    # A few overlong lines, such as addresses, stay whole in wrapped text too.
    width = sorted(map(len, lines))[len(lines) * 19 // 20] if lines else 0
    if width not in _WRAP_WIDTHS:
        return lines
    full = [len(line) > 0.7 * width for line in lines]
    if 3 * len(_BREAK_IN_SENTENCE.findall("\n".join(lines))) < sum(full):
        return lines
    # A line was wrapped if the next word would not have fitted on it.
    pieces = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        word = following.split(maxsplit=1)[:1]
        wrapped = word and line.strip() and len(line) + len(word[0]) >= 0.85 * width
        pieces.append(line.strip() + (" " if wrapped else "\n"))
    return "".join(pieces).split("\n")


def shapes_of(sentences: list[str], sizes: NDArray[np.int64]) -> NDArray[np.uint8]:
    """The shape of each sentence but for CONTINUED, which here marks its own lower-case start."""
    last = code_points("".join([s.rstrip(_CLOSERS)[-1:] or " " for s in sentences]))
    lower = np.fromiter(map(str.islower, map(itemgetter(slice(1)), sentences)), bool, len(sizes))
    shapes = (
        _ENDING_OF[np.minimum(last, 0xFFFF)] + CONTINUED * lower + SHORT * (sizes < _SHORT_BYTES)
    )
    return np.where(sizes > 0, shapes, BLANK).astype(np.uint8)


def with_continuations(
    shapes: NDArray[np.uint8], documents: NDArray[np.int64]
) -> NDArray[np.uint8]:
    """Move each mark of a lower-case start to the sentence before, in the same document."""
    lower = shapes // CONTINUED % 2
    following = np.append(lower, np.uint8(0))
    following[documents] = 0
    return (shapes - CONTINUED * lower + CONTINUED * following[1:]).astype(np.uint8)

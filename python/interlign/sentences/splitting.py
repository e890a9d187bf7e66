"""Where sentences end, and the shape of each. cpp/sentences/segment.cpp has the rules."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from interlign._core import sentences as core
from interlign._core.text import StringTable
from interlign.ragged import Ragged
from interlign.sentences import abbreviations as lists
from interlign.sentences.unwrapping import unwrap
from interlign.text.words import code_points, to_lines

# A shape is an ending plus flags; see Shape in cpp/sentences/segment.hpp.
OPEN, STOP, QUESTION, EXCLAMATION, COLON, PAUSE, PHRASE, DOUBTFUL = range(ENDINGS := 8)
BEFORE_LOWER_CASE, SHORT, ENDS_PARAGRAPH, CLOSES_QUOTE, BEFORE_QUOTE = 8, 16, 32, 64, 128
SHAPES, BLANK = 256, 255

# In the order of Glyph there, from 1. Later classes override earlier ones.
_GLYPHS = {
    "space": r"\s",
    "line_break": r"\n-\r\x1c-\x1e\x85\u2028\u2029",
    "mark": r"\p{M}\p{Cf}\u0f0b\u0f0c\u1361",
    "digit": r"\p{Nd}",
    "upper": r"\p{Lu}\p{Lt}",
    "lower": r"\p{Ll}--\p{Georgian}",
    "caseless": r"\p{Lo}\p{Lm}[\p{Georgian}&&\p{L}]",
    "ideograph": r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\u30fc]&&\p{L}",
    "phrasal": r"[\p{Thai}\p{Lao}]&&\p{L}",
    "period": r".",
    "ellipsis": "…",
    "stop": "。．｡।॥۔։።፨។៕။༎᠃᱾᙮꓿꯫",
    "question": r"?？؟\u037e፧⁇⁈",
    "exclamation": "!！‼⁉",
    "shad": "།༑༔",
    "colon": ":：፦៖",
    "pause": ";；؛,，،、፣፤၊",
    "quote": "\"'＂",
    "open_quote": "“‘„‚«‹「『",
    "close_quote": "”’»›」』",
    "open_bracket": r"(\[{（【《¿¡",
    "close_bracket": r")\]}）】》",
    "dash": r"\p{Pd}",
}
# The ASCII that is typed for a stop after the letters of these scripts.
_TYPED_STOPS = {
    (0x370, 0x400): ";",  # Greek
    (0x530, 0x590): ":",  # Armenian
    (0x900, 0xB80): "|",  # Devanagari to Odia
    (0x1200, 0x1380): ":",  # Ethiopic
}


class SegmentationRules(NamedTuple):
    glyphs: NDArray[np.uint8]
    typed_stops: NDArray[np.uint8]
    words: StringTable
    roles: NDArray[np.uint8]
    ordinal_periods: bool


class Segments(NamedTuple):
    text: bytes
    """A sentence a line."""
    text_offsets: NDArray[np.int64]
    """Where each document starts, then the end."""
    shapes: Ragged
    """By document."""


def segment(texts: Sequence[str], language: str, presplit: bool) -> Segments:
    """A line break ends a sentence, unless the text is wrapped. With `presplit` only it does."""
    encoded = [(text if presplit else unwrap(text)).encode() for text in texts]
    text, shapes, text_offsets, offsets = core.segment(encoded, _rules(language), presplit)
    return Segments(text, text_offsets, Ragged(shapes, offsets))


@cache
def _glyphs() -> NDArray[np.uint8]:
    plane = np.arange(0x10000, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    glyphs = np.zeros(len(plane) + 1, np.uint8)
    for glyph, members in enumerate(_GLYPHS.values(), 1):
        if "\\" not in members:
            glyphs[code_points(members)] = glyph
            continue
        for run in regex.finditer(f"(?V1)[{members}]+", plane):
            glyphs[run.start() : run.end()] = glyph
    return glyphs


@cache
def _rules(language: str) -> SegmentationRules:
    language = lists.SHARED_LISTS.get(language, language)
    roles: dict[str, int] = dict.fromkeys(lists.CONTINUERS.split(), 16)
    # In the order of the bits of WordRole.
    tables = lists.TITLES, lists.ABBREVIATIONS, lists.BEFORE_NUMBERS, lists.STARTERS
    for bit, table in enumerate(tables):
        for word in f"{table.get('', '')} {table.get(language, '')}".split():
            for form in {word, word[0].upper() + word[1:] if len(word) > 1 or bit == 2 else word}:
                roles[form] = roles.get(form, 0) | 1 << bit
    words = StringTable()
    words.add(to_lines(roles))
    typed_stops = np.zeros(0x2000 // 16, np.uint8)
    for (first, end), mark in _TYPED_STOPS.items():
        typed_stops[first // 16 : end // 16] = ord(mark)
    ordinals = language in lists.ORDINAL_PERIODS.split()
    bits = np.array(list(roles.values()), np.uint8)
    return SegmentationRules(_glyphs(), typed_stops, words, bits, ordinals)

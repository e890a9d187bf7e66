"""What a word is. The kernel cuts text by our table of characters; we spell each word once."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import regex
from numpy.typing import NDArray

from interlign._core import text as core
from interlign.ragged import Ragged

# Saved models record this. Raise it when words or terms come out differently.
# Version 1 had no symbols, and took each run of digits for a number.
TOKENISER_VERSION = 2

SEPARATOR, LETTER, DIGIT, MARK, UNSPACED, SYLLABLE = range(6)
SYMBOL, OPERATOR, MINUS, JOINER, POINT, SPACE = range(6, 12)

# Later classes override earlier ones.
_CLASSES = [
    (LETTER, r"\p{L}\p{Nl}"),
    (UNSPACED, r"[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]&&[\p{L}\p{Nl}]"),
    (SYLLABLE, r"[\p{Hangul}\p{Katakana}\u30fc\uff70]&&\p{L}"),
    (DIGIT, r"\p{Nd}"),
    # With joiners, soft hyphens, and the parts of decomposed Hangul and half-width kana.
    (MARK, r"\p{M}\u200c\u200d\u00ad\u2060\u1160-\u11ff\uff9e\uff9f"),
]
_SYMBOLS = regex.compile(
    r"(?V1)[[\p{Sc}\p{Sm}\p{So}\p{No}#%‰＃％]--[|¦\ufffc\ufffd\u2500-\u25ff]]+"
)
_PUNCTUATION = {
    OPERATOR: "/*",
    MINUS: "-−",
    JOINER: ":–",
    POINT: ".,\u066b\u066c",
    SPACE: " \u00a0\u2009\u202f'’",
}
_CODE_POINTS = 0x32400  # No letter lies beyond.
_FIRST_UNSPACED = 0xE00  # Thai

# Marks that writers add or omit at will: joiners, variation selectors, Arabic and Hebrew vowels,
# stress accents, and the dot that case folding leaves on a Turkish capital I.
_OPTIONAL = regex.compile(
    r"[ \u200c\u200d\u00ad\u2060\ufe00-\ufe0f\u0640\u064b-\u065f\u0591-\u05c7\u0301\u0307]"
)
_FOREIGN_DIGIT = regex.compile(r"(?V1)[\p{Nd}--[0-9]]")
_LEADING_ZEROS = re.compile(rb"\n0+(?=[0-9])")
_LONGEST_WORD = 64


@dataclass
class Split:
    """Texts as lists of strings, numbered for these texts alone."""

    strings: bytes  # A line each, as written.
    texts: Ragged
    hashes: NDArray[np.uint64]  # Equal for texts that differ only in spacing and punctuation.


def to_lines(strings: Iterable[str]) -> bytes:
    return "\n".join([*strings, ""]).encode()


def from_lines(lines: bytes) -> list[str]:
    return lines.decode().split("\n")[:-1]


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


@cache
def character_kinds(whole_runs: bool = True) -> NDArray[np.uint8]:
    """The kind of each code point; see cpp/text/split.hpp."""
    if not whole_runs:
        kinds = character_kinds()
        return np.where(kinds == SYLLABLE, UNSPACED, kinds).astype(np.uint8)
    everything = _everything(_CODE_POINTS)
    kinds = np.zeros(_CODE_POINTS + 1, np.uint8)
    for kind, members in _CLASSES:
        for run in regex.finditer(f"(?V1)[{members}]+", everything):
            kinds[run.start() : run.end()] = kind
    return kinds


def _everything(end: int) -> str:
    return np.arange(end, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")


@cache
def _kinds_with_symbols() -> NDArray[np.uint8]:
    kinds = character_kinds().copy()
    for run in _SYMBOLS.finditer(_everything(0x1FB00)):
        kinds[run.start() : run.end()] = SYMBOL
    for kind, characters in _PUNCTUATION.items():
        kinds[code_points(characters)] = kind
    return kinds


def split(
    texts: Sequence[str | bytes], *, whole_runs: bool = True, version: int = TOKENISER_VERSION
) -> Split:
    """Cut texts into strings. Scripts without spaces give their characters and pairs of them.

    A run of Hangul or Katakana is also given whole, for its sound. Dictionary entries go without,
    so that they are found inside longer runs, and without symbols. In texts, thousands are joined,
    and a number with a sign or several parts is given whole before its parts: -2,5 as -2.5, 2, 5.
    """
    kinds = _kinds_with_symbols() if whole_runs and version > 1 else character_kinds(whole_runs)
    strings, ids, offsets, hashes = core.split(texts, kinds)
    return Split(strings, Ragged(ids, offsets), hashes)


def normalise(strings: bytes) -> bytes:
    """The one spelling of each line's string, whatever its case, form or digits."""
    text = strings.decode()
    if (
        np.diff(np.flatnonzero(np.frombuffer(b"\n" + strings, np.uint8) == 10)).max(initial=0)
        > _LONGEST_WORD
    ):
        text = "\n".join(word[:_LONGEST_WORD] for word in text.split("\n"))
    if not text.isascii():
        # The check is quick, and normalising a long string is not.
        if not unicodedata.is_normalized("NFKC", text):
            text = "\n".join(map(partial(unicodedata.normalize, "NFKC"), text.split("\n")))
        text = text.casefold()
        present = "".join(map(chr, np.flatnonzero(np.bincount(code_points(text))).tolist()))
        changes = {
            digit: str(unicodedata.digit(digit, 0)) for digit in _FOREIGN_DIGIT.findall(present)
        }
        for old, new in (
            changes | dict.fromkeys(_OPTIONAL.findall(present), "") | {"⁄": "."}
        ).items():
            text = text.replace(old, new)
    return _LEADING_ZEROS.sub(b"\n", b"\n" + text.encode().lower())[1:]


class Vocabulary:
    """Numbers the words of many splits, so that each distinct string is normalised once."""

    def __init__(self) -> None:
        self.words = core.StringTable()
        self._strings = core.StringTable()
        self._word_of_string = np.empty(0, np.int32)

    def __len__(self) -> int:
        return len(self.words)

    def add(self, split: Split) -> Ragged:
        known = len(self._strings)
        strings = self._strings.add(split.strings)
        new = normalise(self._strings.select(np.arange(known, len(self._strings))))
        self._word_of_string = np.concatenate([self._word_of_string, self.words.add(new)])
        return Ragged(self._word_of_string[strings].take(split.texts.ids), split.texts.offsets)

    def lines(self) -> bytes:
        return self.words.select(np.arange(len(self)))


def line_lengths(lines: bytes) -> NDArray[np.int64]:
    """The number of characters in each line."""
    return np.diff(np.flatnonzero(code_points(lines.decode()) == 10), prepend=-1) - 1


def word_widths(words: bytes) -> NDArray[np.uint8]:
    """How much text each word stands for, in halves of a spaced word; overlaps and symbols none."""
    points = code_points(words.decode())
    ends, high = np.flatnonzero(points == 10), np.flatnonzero(points >= _FIRST_UNSPACED)
    unspaced = high[character_kinds().take(points[high], mode="clip") >= UNSPACED]
    units = np.bincount(np.searchsorted(ends, unspaced), minlength=len(ends))
    units[np.searchsorted(ends, np.flatnonzero(points == ord(".")))] = 2
    units[first_kinds(words) >= SYMBOL] = 2
    return np.array([2, 1, 0], np.uint8)[np.minimum(units, 2)]


def is_numeric(words: bytes) -> NDArray[np.bool_]:
    """Whether each line is a number or a symbol, which needs no translation."""
    firsts = first_kinds(words)
    return np.asarray((firsts == DIGIT) | (firsts >= SYMBOL))


def first_kinds(words: bytes) -> NDArray[np.uint8]:
    """The kind of each line's first character."""
    points = code_points("\n" + words.decode())
    return _kinds_with_symbols().take(points[np.flatnonzero(points == 10)[:-1] + 1], mode="clip")

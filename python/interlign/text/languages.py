"""Which language a text or a collection is in, by CLD2."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pycld2
from numpy.typing import NDArray

from interlign.io.languages import UNKNOWN

_CODE_OF = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "un": UNKNOWN, "zzp": UNKNOWN, "xxx": UNKNOWN}
# CLD2's own sets of close languages, with the languages that it takes for one of them.
_RELATIVES = [
    set(group.split())
    for group in (
        "id ms jv su", "bo dz", "cs sk", "zu xh ss nr", "bs hr sr cnr", "hi mr bh ne bho mai awa",
        "no nb nn da", "gl es ast an", "gl pt", "rw rn", "zh yue wuu lzh", "en sco", "af nl",
        "ar arz ary apc acm", "de gsw bar", "bg mk", "st tn nso", "tl ceb war", "tt ba",
    )
]  # fmt: skip
# CLD2 refuses controls and noncharacters. The rare planes hold no language that it knows.
_REFUSED = re.compile("[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe-\U0010ffff]")
_PIECE = 200  # Characters that cast one vote.
_VOTES = 300
_SURE_SHARE = 0.8
# CLD2 calls a quarter of the pieces of technical Russian unreliable, yet names them all rightly.
_UNANIMOUS, _SURE_SHARE_IF_UNANIMOUS = 0.93, 0.5
_SURE_BYTES = 40
_TELLING_PIECES, _LEAST_PLAIN, _RELATIVE_SHARE = 10, 0.18, 1 / 3


class Guess(NamedTuple):
    code: str
    sure: bool


@dataclass
class LanguageShares:
    """For each text, its three main languages and their shares of its letters, highest first."""

    codes: NDArray[np.str_]
    shares: NDArray[np.float32]
    reliable: NDArray[np.bool_]

    def share_of(self, language: str) -> NDArray[np.float32]:
        """The share of each text that is in this language or in a close relative."""
        close = [code for code in np.unique(self.codes) if confusable(code, language)]
        return np.asarray((self.shares * np.isin(self.codes, close)).sum(axis=1))


def confusable(first: str, second: str) -> bool:
    """Whether two codes are equal, or relatives that the detector takes for each other."""
    return first == second or any(first in group and second in group for group in _RELATIVES)


@cache
def detectable(language: str, *, exactly: bool = False) -> bool:
    """Whether the detector can name this language or, unless `exactly`, a close relative."""
    known = {_code(code) for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES}
    close = not exactly and any(confusable(code, language) for code in known)
    return language != UNKNOWN and (close or language in known)


def _code(code: str) -> str:
    return UNKNOWN if code.startswith("xx-") else _CODE_OF.get(code, code)


def _detect(text: str, best_effort: bool, hint: str | None = None) -> Any:
    text = text if text.isprintable() else _REFUSED.sub(" ", text)
    return pycld2.detect(text, isPlainText=True, bestEffort=best_effort, hintLanguage=hint)


def identify(
    texts: Iterable[str], *, best_effort: bool = False, hint: str | None = None
) -> LanguageShares:
    """The languages of each text. One too short to tell is `und`, unless `best_effort` is set.

    `hint` is a language to expect, which must be exactly `detectable`.
    """
    hint = hint and {"he": "iw", "jv": "jw"}.get(hint, hint)
    found = [_detect(text, best_effort, hint) for text in texts]
    languages = [language for result in found for language in result[2]]
    codes, index = np.unique([language[1] for language in languages], return_inverse=True)
    return LanguageShares(
        np.array(list(map(_code, codes)), "U3")[index].reshape(-1, 3),
        np.array([language[2] / 100 for language in languages], np.float32).reshape(-1, 3),
        np.array([result[0] for result in found], bool),
    )


def _votes(texts: Sequence[str]) -> tuple[Counter[str], Counter[str]]:
    """The bytes of an even sample under each language: all, and those that were plain to see.

    Short pieces vote apart, because a language that CLD2 lacks scatters among its neighbours.
    """
    chosen = texts[:: len(texts) // (4 * _VOTES) + 1]
    most = _VOTES * _PIECE // max(len(chosen), 1) + _PIECE
    middles = (text[(start := max(len(text) - most, 0) // 2) : start + most] for text in chosen)
    sample = " ".join(middles)
    pieces = max(len(sample) // _PIECE, 1)
    every: Counter[str] = Counter()
    plain: Counter[str] = Counter()
    for k in range(0, pieces, pieces // _VOTES + 1):
        piece = sample[k * len(sample) // pieces : (k + 1) * len(sample) // pieces]
        reliable, size, languages = _detect(piece, False)
        for _, code, percent, _ in languages if reliable else _detect(piece, True)[2]:
            every[_code(code)] += size * percent
            plain[_code(code)] += size * percent * reliable
    del every[UNKNOWN]
    # CLD2 falls back on English for what it lacks, while real English is plain to it.
    if pieces >= _TELLING_PIECES and plain["en"] < _LEAST_PLAIN * every["en"]:
        every["en"] = plain["en"]
        # A near relative lends its lexicon, but scattered votes name none.
        if max(every.values()) < _RELATIVE_SHARE * every.total():
            every.clear()
    return +every, plain


def _guess(every: Counter[str], plain: Counter[str]) -> Guess:
    code = max(every, key=every.__getitem__, default=UNKNOWN)
    # English turns up in the collections of every language.
    rivals = every.total() - (every["en"] if code != "en" else 0)
    share = _SURE_SHARE_IF_UNANIMOUS if every[code] >= _UNANIMOUS * rivals else _SURE_SHARE
    enough = max(share * rivals, 100 * _SURE_BYTES)
    return Guess(code, code != UNKNOWN and plain[code] >= enough)


def guess_language(texts: Sequence[str]) -> Guess:
    """The language of a collection. Only a sure guess may be written into an output."""
    return _guess(*_votes(texts))


def guess_languages(source: Sequence[str], target: Sequence[str]) -> tuple[Guess, Guess]:
    """The languages of two collections, which differ unless nothing speaks for that.

    Untranslated text can outweigh a side's own language.
    """
    votes = _votes(source), _votes(target)
    guesses = [_guess(*side) for side in votes]
    if (shared := guesses[0].code) == guesses[1].code != UNKNOWN:
        shares = [Counter({c: n / every.total() for c, n in every.items()}) for every, _ in votes]
        weaker = int(shares[1][shared] <= shares[0][shared])
        every, plain = votes[weaker]
        del every[shared]
        second = _guess(every, plain)
        own, other = shares[weaker][second.code], shares[1 - weaker][second.code]
        if own > 3 * max(other, 0.02) and not confusable(second.code, shared):
            guesses[weaker] = second
    return guesses[0], guesses[1]


def detect_languages(source: Iterable[str], target: Iterable[str]) -> tuple[str, str]:
    """The codes of guess_languages, sure or not."""
    first, second = guess_languages(list(source), list(target))
    return first.code, second.code

"""Which beads are worth keeping as sentence pairs."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from hashlib import blake2b
from os.path import commonprefix

import numpy as np
import regex
from numpy.typing import NDArray

from interlign.io.languages import UNKNOWN
from interlign.lexicon import builtin
from interlign.ragged import Ragged
from interlign.sentences.corpus import SentenceCorpus, first_bytes
from interlign.sentences.features import SentenceBatch
from interlign.sentences.model import Beads
from interlign.text.languages import confusable, detectable, identify
from interlign.text.words import split


class Verdict(IntEnum):
    """Why a bead is no sentence pair. Of several reasons, the first counts."""

    KEPT = 0
    LOW_SCORE = 1
    NO_WORDS = 2
    COPY = 3
    WRONG_LANGUAGE = 4
    REPEAT = 5


# Formulas, identifiers, paths and addresses, whose words are in no language.
_CODE = re.compile(r"(?<![!-~])(?=[!-~]*(?:[_=@\\]|://|/[!-.0-~]+/|www\.))[!-~]+")
_PLAIN_WORD = re.compile(r"(?:^| )[^\W\d_]{2,}[ ,]")
# Single Latin letters name cells, variables and items.
_WORD = regex.compile(r"(?V1)\p{L}[\p{L}\p{M}]|[\p{L}--[a-zA-Z]]")
# Longer than a name.
_PROSE = regex.compile(r"\b(?:[^\W\d_]{2,}\W+){4}[^\W\d_]{2}|[\u0e00-\u9fff]{10}")
_LOWER_CASE_WORD = regex.compile(r" \p{Ll}+(?=[ ,])")
_UNTRANSLATED_WORDS, _UNTRANSLATED_SHARE = 5, 0.75
_QUOTATION = re.compile(r"""["“”„«»「」][^"“”„«»「」]*+["“”„«»「」]|(?<!\w)['‘][^'‘’]*+['’]""")
# Not before a comma, as in a list of commands.
_RUNNING_WORD = regex.compile(r"(?<= )\p{Ll}+(?= )")
_NON_LATIN = regex.compile(r"(?V1)[\p{L}--\p{Latin}]")
_FIRST_NON_LATIN_BYTE = 0xCD
_TWO_SCRIPTS = ("sr", "bs", "cnr", "uz", "kk", "az", "tk", "ku", "tt", UNKNOWN)

_MARKER_RATIO, _ENOUGH_MARKERS = 8, 0.25
_LONG_BYTES = 80  # On less, the detector is believed only about the likely intruders.
_LEAST_OWN_SHARE = 0.15
_NATIVE_RATIO, _ENOUGH_NATIVE = 8, 0.09


@dataclass
class LanguageCheck:
    """Finds text in another language than its side's.

    The detector is slow, so it is spared the sentences with many of the side's marker words: those
    that a sample shows in this language, and far less in others or on the other side.
    """

    language: str
    intruders: tuple[str, ...]
    """The other side's language, and English."""
    is_certain: bool
    """Whether the language is given or sure, and the detector knows it."""
    non_latin: bool
    markers: NDArray[np.bool_]
    native: NDArray[np.bool_]
    """The words that the built-in lexicon ranks far higher in this language than in an intruder."""

    @classmethod
    def learn(
        cls, corpus: SentenceCorpus, other: SentenceCorpus, words: Ragged, texts: list[str]
    ) -> "LanguageCheck":
        """From a sample of sentences; without one there are no markers."""
        language, counts, lines = corpus.language, corpus.word_counts, corpus.tables.words
        intruders = tuple(c for c in (other.language, "en") if not confusable(c, language))
        foreign_letters = counts[first_bytes(lines) >= _FIRST_NON_LATIN_BYTE].sum()
        non_latin = foreign_letters > 0.3 * counts.sum() and language not in _TWO_SCRIPTS
        is_certain = corpus.tag != UNKNOWN and detectable(language)
        native = np.ones(len(counts), bool)
        for intruder in intruders:
            native &= _NATIVE_RATIO * _ranks(corpus, language) < _ranks(corpus, intruder)
        check = cls(language, intruders, is_certain, non_latin, np.zeros(len(counts), bool), native)
        if texts:
            wrong = check.is_wrong(texts, words.sums(native) / (words.lengths + 1))
            own, foreign = (
                words.select(np.flatnonzero(k)).counts(len(counts)) for k in (~wrong, wrong)
            )
            there = np.append(other.word_counts, 0)[other.vocabulary.words.find(lines)]
            rare_there = counts / counts.sum() > 2 * there / (other.word_counts.sum() + 1)
            check.markers = (own > 1) & (own > _MARKER_RATIO * foreign) & rare_there
        return check

    def is_wrong(self, texts: list[str], native_shares: NDArray[np.float64]) -> NDArray[np.bool_]:
        if self.language == UNKNOWN or not texts:
            return np.zeros(len(texts), bool)
        found = identify(texts)
        intrudes = np.isin(found.codes[:, 0], self.intruders)
        long = np.array([len(text.encode()) >= _LONG_BYTES for text in texts])
        # A sentence that quotes an English title or command still has words of its own language.
        believed = np.where(intrudes, native_shares < _ENOUGH_NATIVE, long & self.is_certain)
        named = found.reliable & (found.codes[:, 0] != UNKNOWN) & (found.shares[:, 0] > 0.5)
        wrong = named & believed & (found.share_of(self.language) < _LEAST_OWN_SHARE)
        if self.non_latin:
            own_script = np.array([bool(_NON_LATIN.search(text)) for text in texts])
            # Text that has both scripts quotes names or commands; the detector counts those.
            return np.asarray(~own_script | (wrong & (found.codes[:, 0] != "en")))
        return np.asarray(wrong)


def _ranks(corpus: SentenceCorpus, language: str) -> NDArray[np.float64]:
    """Each word's rank by frequency in a language; infinite if the built-in lexicon lacks it."""
    ranks = np.full(len(corpus.word_counts) + 1, np.inf)
    if builtin.covers(language):
        listed = builtin.word_list(language)
        ranks[corpus.vocabulary.words.find(listed.lines)] = listed.ranks
    return ranks[:-1]


def judge(
    beads: Beads,
    batches: Sequence[SentenceBatch],
    texts: Sequence[list[str]],
    checks: Sequence[LanguageCheck] | None,
) -> tuple[NDArray[np.uint8], NDArray[np.uint64]]:
    """Each bead's verdict, but for repeats, and a hash of its texts.

    `checks` is None where a language is aligned with itself, and so nothing is a copy.
    """
    keys = (
        blake2b(f"{a}\n{b}".encode(), digest_size=8).digest() for a, b in zip(*texts, strict=True)
    )
    hashes = np.frombuffer(b"".join(keys), "<u8")
    _, rows, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    texts = [[side[row] for row in rows.tolist()] for side in texts]
    verdicts = np.zeros(len(rows), np.uint8)
    if checks is not None:
        verdicts[_copies(texts)] = Verdict.COPY
        first, second = checks
        # Near relatives share whole clauses. English has none, and scripts set languages apart.
        if "en" in (first.language, second.language) or first.non_latin != second.non_latin:
            verdicts[np.fromiter(map(_is_mostly_untranslated, *texts), bool)] = Verdict.COPY
    for own in texts:
        verdicts[[k for k, text in enumerate(own) if not _has_words(text)]] = Verdict.NO_WORDS
    for side, check in enumerate(checks or ()):
        words = batches[side].words
        counts = words.sums(check.markers), words.sums(check.native), words.lengths
        markers, native, total = (beads.sums(side, count)[rows] for count in counts)
        doubtful = np.flatnonzero((markers < _ENOUGH_MARKERS * total) & (verdicts == 0))
        wrong = check.is_wrong(
            [texts[side][k] for k in doubtful.tolist()], (native / (total + 1))[doubtful]
        )
        verdicts[doubtful[wrong]] = Verdict.WRONG_LANGUAGE
    return verdicts[inverse], hashes


def _has_words(text: str) -> bool:
    return bool(_PLAIN_WORD.search(text) or _WORD.search(_CODE.sub(" ", text)))


def _copies(texts: Sequence[list[str]]) -> list[int]:
    """Sides that are equal but for spaces, case and punctuation; or prose within the other side."""
    rows, alike = [], []
    for row, (a, b) in enumerate(zip(*texts, strict=True)):
        within = (a in b and _PROSE.search(a)) or (b in a and _PROSE.search(b))
        if a == b or within or (a[:24] == b[:24] and _begins_untranslated(a, b)):
            rows.append(row)
        elif abs(len(a) - len(b)) <= 4 + len(a) // 8 and (
            len(a) < 40 or any(w in b for w in (a[8:16], a[-16:-8]))
        ):
            alike.append(row)
    source, target = (split([side[row].casefold() for row in alike]).hashes for side in texts)
    return rows + [alike[k] for k in np.flatnonzero(source == target).tolist()]


def _begins_untranslated(a: str, b: str) -> bool:
    """As where only a cross-reference was localised. A quotation may stay as it is."""
    shared = commonprefix([a, b])  # noqa: RUF071
    plain = _LOWER_CASE_WORD.findall(re.split('["“„«]', shared)[0])
    return len(plain) >= _UNTRANSLATED_WORDS and 3 * len(shared) > len(a)


def _is_mostly_untranslated(a: str, b: str) -> bool:
    """As where only a label, menu items and quotation marks were localised."""
    step = len(a) // 4
    if not any(a[k * step : k * step + 12] in b for k in (1, 2, 3)):
        return False
    source, target = (Counter(_RUNNING_WORD.findall(_QUOTATION.sub("", text))) for text in (a, b))
    most = max(source.total(), target.total())
    return (source & target).total() >= max(_UNTRANSLATED_WORDS, _UNTRANSLATED_SHARE * most)


class SeenHashes:
    """A set at 8 bytes a member: sorted runs, merged so that each is over twice the next."""

    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []

    def add(self, hashes: NDArray[np.uint64]) -> NDArray[np.bool_]:
        """Whether each stood before, here or in an earlier call."""
        new, firsts = np.unique(hashes, return_index=True)
        for run in self._runs:
            unseen = run.take(np.searchsorted(run, new), mode="clip") != new
            new, firsts = new[unseen], firsts[unseen]
        while self._runs and len(self._runs[-1]) <= 2 * len(new):
            new = np.sort(np.concatenate([self._runs.pop(), new]), kind="stable")
        if len(new):
            self._runs.append(new)
        repeats = np.ones(len(hashes), bool)
        repeats[firsts] = False
        return repeats

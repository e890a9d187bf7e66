"""The built-in lexicon: for each language, its words and their English translations.

training/lexicon builds the files from LaBSE; docs/languages.md has the method.
"""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from interlign._core import text as core
from interlign.io.languages import UNKNOWN
from interlign.ragged import Ragged
from interlign.text.terms import Terms
from interlign.text.words import Split, split

if TYPE_CHECKING:
    from scipy import sparse

Ranks = NDArray[np.float32]

FOLDER = Path(__file__).with_name("data")
PIVOT = "en"
WEIGHT_LEVELS = 15
RANK_STEPS = 2  # A word's rank by frequency is stored as round(RANK_STEPS * log2(rank)).
UNLISTED_RANK = 1e6
IRREGULAR = 255
_STEMS_CHECKED = 1000

# Languages that are written nearly as another is.
_STAND_INS = {"nb": "no", "nn": "no", "cnr": "sr", "yue": "zh", "arz": "ar", "rn": "rw"}


@dataclass(frozen=True)
class WordList:
    lines: bytes
    """The words, normalised, a line each."""
    ranks: Ranks
    """Each word's rough rank by frequency, from 1."""
    weights: NDArray[np.float32]
    lemmas: NDArray[np.int32]
    offsets: NDArray[np.int32]
    lemma_count: int
    cuts: NDArray[np.uint8]
    """For each string of the split lines, the bytes that its stem lacks, or IRREGULAR."""

    @cached_property
    def english(self) -> "sparse.csr_array[np.float32]":
        """Words by English lemmas, with weights up to 1. English words have their own lemma."""
        from scipy import sparse

        shape = len(self.ranks), self.lemma_count
        return sparse.csr_array((self.weights, self.lemmas, self.offsets), shape=shape)


@cache
def languages() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in FOLDER.glob("*.npz")))


def covers(language: str) -> bool:
    return _STAND_INS.get(language, language) in languages()


def lacking(pair: tuple[str, str]) -> list[str]:
    """Those of the two languages that the lexicon does not have, for a run's summary."""
    return [language for language in dict.fromkeys(pair) if not covers(language)]


def links_languages(pair: tuple[str, str]) -> bool:
    return pair[0] != pair[1] and UNKNOWN not in pair and not lacking(pair)


@lru_cache(maxsize=4)
def word_list(language: str) -> WordList:
    with np.load(FOLDER / f"{_STAND_INS.get(language, language)}.npz") as file:
        return WordList(
            file["words"].tobytes(),
            np.exp2(file["ranks"] / np.float32(RANK_STEPS)),
            file["weights"] / np.float32(WEIGHT_LEVELS),
            file["high"].astype(np.int32) << 8 | file["low"],
            np.concatenate([[0], np.cumsum(file["counts"])]).astype(np.int32),
            int(file["lemma_count"]),
            file["cuts"],
        )


def split_entries(lines: bytes) -> Split:
    return split(lines.split(b"\n")[:-1], whole_runs=False)


def _stems(strings: bytes, cuts: NDArray[np.uint8], terms: Terms) -> bytes:
    """The stems by the stored cuts, which is faster, if a sample fits the stemmer."""
    letters = np.frombuffer(strings, np.uint8)
    ends = np.flatnonzero(letters == ord("\n"))
    if len(ends) != len(cuts):
        return terms.stems(strings)
    kept, irregular = np.ones(len(letters), bool), cuts == IRREGULAR
    rows = np.flatnonzero(~irregular)
    for cut in range(1, cuts[rows].max(initial=0) + 1):
        rows = rows[cuts[rows] >= cut]
        kept[ends[rows] - cut] = False
    words, table = core.StringTable(), core.StringTable()
    words.add(strings)
    ids = table.add(letters[kept].tobytes())
    ids[irregular] = table.add(terms.stems(words.select(np.flatnonzero(irregular))))
    sample = np.arange(0, len(ids), len(ids) // _STEMS_CHECKED + 1)
    fits = terms.stems(words.select(sample)) == table.select(ids[sample])
    return table.select(ids) if fits else terms.stems(strings)


class Entries:
    """The words of one language as lists of stems. They become terms only when they are needed."""

    def __init__(self, language: str, stemmed: bool) -> None:
        listed = word_list(language)
        cut = split_entries(listed.lines)
        self.english, self.ranks, self.words = listed.english, listed.ranks, cut.strings
        self._stems = core.StringTable()
        stems = _stems(cut.strings, listed.cuts, Terms(language)) if stemmed else cut.strings
        self._parts = Ragged(self._stems.add(stems)[cut.texts.ids], cut.texts.offsets)

    def within(self, terms: Terms, known: int) -> NDArray[np.bool_]:
        """Whether all the stems of each entry are among the first `known` terms."""
        found = terms.table.find(self._stems.select(np.arange(len(self._stems))))
        return np.asarray(self._parts.sums((found < 0) | (found >= known)) == 0)

    def add_to(self, terms: Terms, entries: NDArray[np.integer]) -> NDArray[np.int32]:
        """The term of each of these entries, or -1."""
        needed = np.flatnonzero(np.bincount(entries))
        parts, ids = self._parts.select(needed), np.empty(len(self._parts), np.int32)
        stems = terms.table.add(self._stems.select(parts.ids))
        ids[needed] = terms.add_phrases(Ragged(stems, parts.offsets))
        return ids.take(entries)


@lru_cache(maxsize=4)
def entries(language: str, stemmed: bool = True) -> Entries:
    return Entries(language, stemmed)


def lowest_ranks(owners: NDArray[np.integer], ranks: Ranks, count: int) -> Ranks:
    lowest = np.full(count, UNLISTED_RANK, np.float32)
    np.minimum.at(lowest, owners[owners >= 0], ranks[owners >= 0])
    return lowest


def term_ranks(terms: Terms, used: bool = True) -> Ranks:
    """The rank by frequency of each term's commonest word, or UNLISTED_RANK."""
    if not (used and covers(terms.language)):
        return np.full(len(terms), UNLISTED_RANK, np.float32)
    listed, scratch = entries(terms.language, terms.stemmed), terms.copy()
    rows = np.flatnonzero(listed.within(terms, len(terms)))
    ids = listed.add_to(scratch, rows)
    return lowest_ranks(ids, listed.ranks[rows], len(scratch))[: len(terms)]


@cache
def lemma_vectors() -> NDArray[np.float32]:
    """For the commonest English lemmas, LaBSE's vectors on their leading principal components."""
    with np.load(FOLDER / f"{PIVOT}.npz") as file:
        return np.asarray(file["vectors"], np.float32)

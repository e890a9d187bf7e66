"""Terms are what two languages are compared by: stems, the dictionary's phrases, and sounds."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import Stemmer
from numpy.typing import NDArray

from interlign._core import text as core
from interlign.ragged import Ragged
from interlign.text.sounds import SOUND_TERMS
from interlign.text.stem_rules import StemRules
from interlign.text.words import from_lines, to_lines, word_widths

if TYPE_CHECKING:
    from scipy import sparse

_STEMMER_OF = {"hr": "serbian", "bs": "serbian", "nb": "no", "nn": "no"}
# Named, so that a newer PyStemmer with more languages changes no result.
_STEMMED = "ar ca da de el en es eu fi fr ga hi hu hy id it lt ne nl no pt ro ru sr sv tr yi"
_PREFIX = 6
_LONGEST_PHRASE = 15


@dataclass
class Bags:
    """The distinct terms of each text, in order of first position, laid out as a CSR matrix."""

    data: NDArray[np.uint32]  # Position in half words << 16 | count.
    indices: NDArray[np.int32]
    indptr: NDArray[np.int64]
    term_count: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.indptr) - 1, self.term_count

    @property
    def terms(self) -> Ragged:
        return Ragged(self.indices, self.indptr)

    def select(self, rows: NDArray[np.integer]) -> "Bags":
        terms, data = (
            self.terms.select(rows),
            Ragged(self.data.view(np.int32), self.indptr).select(rows),
        )
        return Bags(data.ids.view(np.uint32), terms.ids, terms.offsets, self.term_count)

    def counts(self) -> "sparse.csr_array[np.float32]":
        from scipy import sparse

        counts = (self.data & 0xFFFF).astype(np.float32)
        # SciPy would widen the indices to the type of the offsets.
        offsets = self.indptr.astype(np.int32) if len(counts) < 2**31 else self.indptr
        return sparse.csr_array((counts, self.indices.copy(), offsets), shape=self.shape)


class Terms:
    """Numbers the terms of one language. With `stemmed` off, a term is a whole word."""

    def __init__(self, language: str, *, stemmed: bool = True) -> None:
        self.language = language
        self.stemmed = stemmed
        self.table = core.StringTable()
        self.rules: StemRules | None = None
        """A model's stand-in for Snowball."""

    def __len__(self) -> int:
        return len(self.table)

    def lines(self) -> bytes:
        return self.table.select(np.arange(len(self)))

    def copy(self, ids: NDArray[np.integer] | None = None) -> "Terms":
        terms = Terms(self.language, stemmed=self.stemmed)
        terms.table.add(self.lines() if ids is None else self.table.select(ids))
        terms.rules = self.rules
        return terms

    @property
    def algorithm(self) -> str | None:
        """The Snowball stemmer, if there is one."""
        algorithm = _STEMMER_OF.get(self.language, self.language)
        known = self.language in _STEMMER_OF or self.language in _STEMMED.split()
        return algorithm if self.stemmed and known else None

    def stems(self, words: bytes) -> bytes:
        """The stem of each line's word; its first letters where the language has no stemmer."""
        if not self.stemmed:
            return words
        if self.rules:
            return self.rules(words)
        if self.algorithm:
            return to_lines(Stemmer.Stemmer(self.algorithm, 0).stemWords(from_lines(words)))
        return to_lines(w[:_PREFIX] if w[:1].isalpha() else w for w in from_lines(words))

    def add_words(self, words: bytes) -> NDArray[np.int32]:
        """The term of each line's word."""
        return self.table.add(self.stems(words))

    def find_words(self, words: bytes) -> NDArray[np.int32]:
        """The term of each line's word, or -1."""
        return self.table.find(self.stems(words))

    def add_phrases(self, phrases: Ragged) -> NDArray[np.int32]:
        """One term for each list of terms, or -1 where it is empty or too long to recur."""
        lengths = phrases.lengths
        terms = np.full(len(phrases), -1, np.int32)
        terms[lengths == 1] = phrases.ids[phrases.offsets[:-1][lengths == 1]]
        several = np.flatnonzero((lengths > 1) & (lengths <= _LONGEST_PHRASE))
        parts = phrases.select(several)
        terms[several] = self.table.add(self.table.join(parts.ids, parts.offsets))
        return terms

    def parts(self, terms: NDArray[np.integer]) -> Ragged:
        """The terms that each phrase is made of; none for a term that is no phrase."""
        lines = self.table.select(terms)
        letters = np.frombuffer(lines, np.uint8)
        gaps = letters[(letters == ord(" ")) | (letters == ord("\n"))]
        lengths = np.diff(np.flatnonzero(gaps == ord("\n")), prepend=-1)
        phrases = self.table.select(terms[lengths > 1]).replace(b" ", b"\n")
        return Ragged.of_lengths(self.table.find(phrases), np.where(lengths > 1, lengths, 0))


class Bagger:
    """Makes bags from texts over one vocabulary. Add the dictionary to `terms` first.

    `word_terms` is the term of each word, or -1. `sounds` gives further terms for each word,
    numbered from len(terms) on; only words before `sounds_end` (in half words) bring them.
    """

    def __init__(
        self,
        terms: Terms,
        words: bytes,
        word_terms: NDArray[np.int32],
        sounds: Ragged | None = None,
        sounds_end: int = 0xFFFF,
    ) -> None:
        self._phrases = core.Phrases(terms.table, word_terms)
        self._word_terms = word_terms
        self._widths = word_widths(words)
        self._sounds = sounds or Ragged(np.empty(0, np.int32), np.zeros(1, np.int64))
        self._sounds_end = sounds_end if sounds else 0
        self._term_count = len(terms) + (SOUND_TERMS if sounds is not None else 0)

    def __call__(self, texts: Ragged, threads: int = 1) -> Bags:
        arrays = core.make_bags(
            texts,
            self._word_terms,
            self._widths,
            self._sounds,
            self._sounds_end,
            self._phrases,
            self._term_count,
            threads,
        )
        return Bags(*arrays, self._term_count)

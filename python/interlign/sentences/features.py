"""Sentences as the kernel sees them: terms, a length, digits and a shape."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign.ragged import Ragged
from interlign.sentences.corpus import SentenceCorpus, first_bytes
from interlign.sentences.splitting import BLANK
from interlign.text.terms import Bagger


@dataclass
class SentenceBatch:
    """The sentences of some documents, without the blank ones."""

    words: Ragged
    terms: Ragged
    lengths: NDArray[np.float32]
    digits: NDArray[np.int64]
    shapes: NDArray[np.uint8]
    documents: NDArray[np.int64]
    """Each one's first sentence, then the end."""
    numbers: NDArray[np.int64]
    """Each sentence's index in its document, blank ones counted."""


class Featuriser:
    """One side of a language pair. Add the dictionaries to `terms` before the first call."""

    def __init__(self, corpus: SentenceCorpus) -> None:
        self.tables = corpus.tables
        self.terms = corpus.tables.terms.copy()

    def __call__(self, sentences: Ragged, words: Ragged) -> SentenceBatch:
        """From the columns of these names in a corpus."""
        columns: Any = sentences.ids
        kept = np.flatnonzero(columns["shape"] != BLANK)
        words = Ragged.of_lengths(words.ids, columns["words"][kept])
        starts = np.searchsorted(kept, sentences.offsets)
        return SentenceBatch(
            words,
            self._bagger(words).terms,
            words.sums(self.tables.lengths).astype(np.float32),
            np.fmod(words.sums(self.tables.digits), 2.0**62).astype(np.int64),
            columns["shape"][kept],
            starts,
            kept - np.repeat(sentences.offsets[:-1], np.diff(starts)),
        )

    def read(self, corpus: SentenceCorpus, documents: NDArray[np.int64]) -> SentenceBatch:
        return self(*(corpus.tokens.take(name, documents) for name in ("sentences", "words")))

    @cached_property
    def _bagger(self) -> Bagger:
        return Bagger(self.terms, self.tables.words, self.tables.word_terms)

    def __getstate__(self) -> dict[str, Any]:
        return {"tables": self.tables, "terms": self.terms}

    @cached_property
    def in_text(self) -> NDArray[np.bool_]:
        """Whether the text has each term; a phrase counts if it has all its words."""
        found = np.arange(len(self.terms)) < len(self.tables.terms)
        parts = self.terms.parts(np.flatnonzero(~found))
        found[len(self.tables.terms) :] = (parts.lengths > 0) & (parts.sums(~found) == 0)
        return found

    @cached_property
    def is_number(self) -> NDArray[np.bool_]:
        """For each term."""
        firsts = first_bytes(self.terms.lines())
        return (firsts >= ord("0")) & (firsts <= ord("9"))

"""Sentences as the kernel sees them: terms, a length and a shape."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from interlign.ragged import Ragged
from interlign.sentences.splitting import BLANK, with_continuations
from interlign.sentences.store import Store
from interlign.text.sounds import transliterate
from interlign.text.terms import Bagger, Terms
from interlign.text.words import word_widths

_FIRST_BYTE_OF_SYLLABLES = 0xE2  # In UTF-8, of Han, kana and Hangul.


@dataclass
class Texts:
    """The sentences of some documents, without the blank ones."""

    terms: Ragged
    lengths: NDArray[np.float32]
    shapes: NDArray[np.uint8]
    documents: NDArray[np.int64]  # Each one's first sentence, then the end.
    numbers: NDArray[np.int64]  # Each sentence's index in its document, blank ones counted.


class Side:
    """A store with the terms of its language. Add the dictionaries to `terms` before use."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.words = store.vocabulary.lines()
        self.terms = Terms(store.language)
        self.word_terms = self.terms.add_words(self.words)
        self._terms_in_text = len(self.terms)
        # In Latin letters, a translation is about as long as its original in any script.
        latin = np.frombuffer(transliterate(self.words), np.uint8)
        letters = np.diff(np.flatnonzero(latin == ord("\n")), prepend=-1)
        # That counts a space after each word, which a Thai or Khmer letter does not stand for.
        widths = word_widths(self.words)
        lone_letter = (widths == 1) & (_first_bytes(self.words) < _FIRST_BYTE_OF_SYLLABLES)
        self._word_lengths = np.where(widths > 0, letters - lone_letter, 0)
        self._bagger: Bagger | None = None

    def texts(self, documents: NDArray[np.int64]) -> Texts:
        self._bagger = self._bagger or Bagger(self.terms, self.words, self.word_terms)
        words, shapes = self.store.words(documents)
        firsts = np.append(0, np.cumsum(self.store.sentence_counts(documents)))
        kept = np.flatnonzero(shapes != BLANK)
        words = Ragged(words.ids, np.append(words.offsets[kept], len(words.ids)))
        starts = np.searchsorted(kept, firsts)
        return Texts(
            self._bagger(words).terms,
            words.sums(self._word_lengths).astype(np.float32),
            with_continuations(shapes[kept], starts),
            starts,
            kept - np.repeat(firsts[:-1], np.diff(starts)),
        )

    @cached_property
    def in_text(self) -> NDArray[np.bool_]:
        """Whether the text has each term; a phrase counts if it has all its words."""
        found = np.arange(len(self.terms)) < self._terms_in_text
        parts = self.terms.parts(np.flatnonzero(~found))
        found[self._terms_in_text :] = (parts.lengths > 0) & (parts.sums(~found) == 0)
        return found

    @cached_property
    def is_number(self) -> NDArray[np.bool_]:
        """For each term."""
        firsts = _first_bytes(self.terms.lines())
        return (firsts >= ord("0")) & (firsts <= ord("9"))


def _first_bytes(lines: bytes) -> NDArray[np.uint8]:
    utf8 = np.frombuffer(b"\n" + lines, np.uint8)
    return np.asarray(utf8[1:][utf8[:-1] == ord("\n")])

"""Sentences as the kernel sees them: terms, a length and a shape."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from interlign.sentences.splitting import BLANK, with_continuations
from interlign.sentences.store import Store
from interlign.text.sounds import transliterate
from interlign.text.terms import Bagger, Terms
from interlign.text.words import Lists, word_widths

_FIRST_BYTE_OF_SYLLABLES = 0xE2  # In UTF-8, of Han, kana and Hangul.


@dataclass
class Texts:
    """The sentences of some documents, without the blank ones."""

    terms: Lists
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
        self.terms_in_text = len(self.terms)
        # In Latin letters, a translation is about as long as its original in any script.
        latin = np.frombuffer(transliterate(self.words), np.uint8)
        letters = np.diff(np.flatnonzero(latin == ord("\n")), prepend=-1)
        # That counts a space after each word, which a Thai or Khmer letter does not stand for.
        widths, utf8 = word_widths(self.words), np.frombuffer(b"\n" + self.words, np.uint8)
        lone_letter = (widths == 1) & (utf8[1:][utf8[:-1] == ord("\n")] < _FIRST_BYTE_OF_SYLLABLES)
        self._word_lengths = np.where(widths > 0, letters - lone_letter, 0)
        self._bagger: Bagger | None = None

    def texts(self, documents: NDArray[np.int64]) -> Texts:
        self._bagger = self._bagger or Bagger(self.terms, self.words, self.word_terms)
        words, shapes = self.store.words(documents)
        firsts = np.append(0, np.cumsum(self.store.sentence_counts(documents)))
        kept = np.flatnonzero(shapes != BLANK)
        words = Lists(words.ids, np.append(words.offsets[kept], len(words.ids)))
        starts = np.searchsorted(kept, firsts)
        return Texts(
            self._bagger(words).terms,
            words.sums(self._word_lengths).astype(np.float32),
            with_continuations(shapes[kept], starts),
            starts,
            kept - np.repeat(firsts[:-1], np.diff(starts)),
        )

    def term_counts(self) -> NDArray[np.float64]:
        """How often each term occurs in all the text; phrases are not counted."""
        return np.bincount(self.word_terms, self.store.word_counts, len(self.terms)).astype(float)

"""One side's documents as sentences and words, kept in temporary files to be read in any order."""

from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign.io.spool import Records
from interlign.ragged import Ragged
from interlign.sentences.splitting import shapes_of, split_lines, split_sentences
from interlign.text.words import Split, Vocabulary, from_lines, split, to_lines

_SENTENCE = np.dtype([("words", np.int32), ("shape", np.uint8)])


@dataclass
class Prepared:
    """A batch of documents, ready for a store."""

    text: bytes  # A sentence a line.
    text_ends: NDArray[np.int64]
    sentence_ends: NDArray[np.int64]
    words: Split
    shapes: NDArray[np.uint8]


def prepare(texts: list[str], language: str, presplit: bool) -> Prepared:
    documents = [split_lines(t) if presplit else split_sentences(t, language) for t in texts]
    sentences = list(chain.from_iterable(documents))
    sentence_ends = np.cumsum(list(map(len, documents)))
    text = to_lines(sentences)
    starts = np.append(0, np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")) + 1)
    shapes = shapes_of(sentences, np.diff(starts) - 1)
    return Prepared(text, starts[sentence_ends], sentence_ends, split(sentences), shapes)


class Store:
    def __init__(self, language: str) -> None:
        self.language = language
        self.vocabulary = Vocabulary()
        self.word_counts = np.zeros(0, np.int64)
        self.ids: list[Any] = []
        self._sentence_count = 0
        self._texts, self._sentences, self._words = Records(), Records(), Records()

    def add(self, ids: list[Any], batch: Prepared) -> None:
        words = self.vocabulary.add(batch.words)
        counts = np.bincount(words.ids, minlength=len(self.vocabulary))
        counts[: len(self.word_counts)] += self.word_counts
        self.word_counts = counts
        sentences = np.empty(len(words), _SENTENCE)
        sentences["words"], sentences["shape"] = words.lengths, batch.shapes

        self.ids += ids
        self._sentence_count += len(words)
        self._texts.extend(batch.text, batch.text_ends)
        self._sentences.extend(sentences.tobytes(), batch.sentence_ends * _SENTENCE.itemsize)
        self._words.extend(words.ids.tobytes(), words.offsets[batch.sentence_ends] * 4)

    def word_rates(self, words: bytes) -> NDArray[np.float64]:
        """How often the word on each line occurs, for each sentence of the store."""
        numbers = self.vocabulary.words.find(words)
        return np.asarray(np.append(self.word_counts, 0)[numbers] / self._sentence_count)

    def sentence_counts(self, documents: NDArray[np.int64]) -> NDArray[np.int64]:
        return self._sentences.sizes(documents) // _SENTENCE.itemsize

    def text_sizes(self, documents: NDArray[np.int64]) -> NDArray[np.int64]:
        return self._texts.sizes(documents)

    def sentences(self, documents: NDArray[np.int64]) -> list[str]:
        return from_lines(self._texts.read(documents.tolist()))

    def words(self, documents: NDArray[np.int64]) -> tuple[Ragged, NDArray[np.uint8]]:
        """The words and the shape of each sentence of the documents."""
        numbers = documents.tolist()
        sentences = np.frombuffer(self._sentences.read(numbers), _SENTENCE)
        ids = np.frombuffer(self._words.read(numbers), np.int32)
        return Ragged.of_lengths(ids, sentences["words"]), sentences["shape"]

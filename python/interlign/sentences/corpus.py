"""The first stage: one language's documents as sentences and words, to be read in any order."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign._core.text import hash_lines
from interlign.corpus.store import Store
from interlign.execution.progress import stage
from interlign.execution.runner import Runner
from interlign.lexicon.priors import Matrix
from interlign.ragged import Ragged
from interlign.sentences.splitting import Segments, segment
from interlign.text.sounds import SOUND_TERMS, sound_terms, transliterate
from interlign.text.terms import Terms
from interlign.text.words import Split, Vocabulary, split, word_widths

SENTENCE = np.dtype([("words", np.int32), ("shape", np.uint8)])

_FIRST_BYTE_OF_SYLLABLES = 0xE2  # In UTF-8, of Han, kana and Hangul.
_SOUNDED_TERMS = 100_000
_BITS_PER_DIGIT = 5

Documents = tuple[list[Any], list[str]]
"""Ids and texts."""


class WordTables(NamedTuple):
    """What each word of a corpus adds to its sentence."""

    words: bytes
    terms: Terms
    word_terms: NDArray[np.int32]
    lengths: NDArray[np.float64]
    digits: NDArray[np.float64]
    """See SentenceBatch in cpp/sentences/model.hpp."""


class SentenceCorpus:
    """It does not depend on the other language, so one serves any number of language pairs.

    `tag` is the language as an output may name it: as the user gave it, or `und` for a weak guess.
    """

    def __init__(self, language: str, tag: str) -> None:
        self.language, self.tag = language, tag
        self.ids: list[Any] = []
        self.hashes: list[int] = []
        """Of each document's text."""
        self.vocabulary = Vocabulary()
        self.word_counts = np.zeros(0, np.int64)
        self.texts: Store[dict[str, Any]] = Store(dict)
        """The column `text`: each document's bytes, a sentence a line."""
        self.tokens: Store[dict[str, Any]] = Store(dict)
        """The columns `sentences` and `words`, by document."""

    def add(self, ids: list[Any], segments: Segments, tokens: Split) -> None:
        words = self.vocabulary.add(tokens)
        counts = words.counts(len(self.vocabulary))
        counts[: len(self.word_counts)] += self.word_counts
        self.word_counts = counts
        sentences = np.empty(len(words), SENTENCE)
        sentences["words"], sentences["shape"] = words.lengths, segments.shapes.ids
        firsts, text = segments.shapes.offsets, np.frombuffer(segments.text, np.uint8)
        self.ids += ids
        self.hashes += (crc32(text[i:j].data) for i, j in pairwise(segments.text_offsets.tolist()))
        self.texts.append({"text": Ragged(text, segments.text_offsets)})
        by_document = Ragged(words.ids, words.offsets[firsts])
        self.tokens.append({"sentences": Ragged(sentences, firsts), "words": by_document})

    def sentence_counts(self, documents: NDArray[np.int64]) -> NDArray[np.int64]:
        return self.tokens.lengths("sentences", documents)

    @cached_property
    def by_frequency(self) -> NDArray[np.intp]:
        """The words, commonest first: an order that the order of the documents does not change."""
        return np.lexsort((hash_lines(self.vocabulary.lines()), -self.word_counts))

    @cached_property
    def tables(self) -> WordTables:
        words, terms = self.vocabulary.lines(), Terms(self.language)
        # In Latin letters, a translation is about as long as its original in any script.
        latin = np.frombuffer(transliterate(words), np.uint8)
        letters = np.diff(np.flatnonzero(latin == ord("\n")), prepend=-1)
        # That counts a space after each word, which a Thai or Khmer letter does not stand for.
        widths = word_widths(words)
        lone_letter = (widths == 1) & (first_bytes(words) < _FIRST_BYTE_OF_SYLLABLES)
        lengths = np.where(widths > 0, letters - lone_letter, 0).astype(float)

        utf8 = np.frombuffer(words, np.uint8)
        places = np.flatnonzero((utf8 > ord("0")) & (utf8 <= ord("9")))
        owners = np.searchsorted(np.flatnonzero(utf8 == ord("\n")), places)
        units = 2.0 ** (_BITS_PER_DIGIT * (utf8[places] - ord("1")))
        digits = np.bincount(owners, units, len(widths)) * (widths > 0).astype(float)
        word_terms, order = np.empty(len(widths), np.int32), self.by_frequency
        word_terms[order] = terms.add_words(self.vocabulary.words.select(order))
        return WordTables(words, terms, word_terms, lengths, digits)

    @cached_property
    def phonetic_ngrams(self) -> Matrix:
        """A row for each of the first terms, which are the commonest: of its commonest word."""
        firsts = np.unique(self.tables.word_terms[self.by_frequency], return_index=True)[1]
        words = self.by_frequency[firsts[:_SOUNDED_TERMS]]
        grams = sound_terms(self.vocabulary.words.select(words))
        ones = np.ones(len(grams.ids), np.float32)
        matrix = sparse.csr_array((ones, grams.ids, grams.offsets), shape=(len(words), SOUND_TERMS))
        matrix.sum_duplicates()
        matrix.data[:] = 1
        return matrix

    def fingerprint(self) -> Iterator[Any]:
        """All that an alignment depends on, for `Runner.identify`."""
        yield f"{self.language} {self.tag}"
        for texts, tokens in zip(self.texts, self.tokens, strict=True):
            yield from (texts["text"].ids, texts["text"].offsets, tokens["sentences"].ids)


def split_corpus(
    batches: Iterable[Documents], language: str, tag: str, presplit: bool, runner: Runner
) -> SentenceCorpus:
    corpus = SentenceCorpus(language, tag)
    with stage("Splitting sentences") as advance:
        filled = (batch for batch in batches if batch[0])
        for ids, segments, tokens in runner.map(_split_batch, filled, (language, presplit)):
            corpus.add(ids, segments, tokens)
            advance(len(ids))
    return corpus


def _split_batch(
    batch: Documents, language: str, presplit: bool
) -> tuple[list[Any], Segments, Split]:
    segments = segment(batch[1], language, presplit)
    return batch[0], segments, split(segments.text.split(b"\n")[:-1])


def first_bytes(lines: bytes) -> NDArray[np.uint8]:
    utf8 = np.frombuffer(b"\n" + lines, np.uint8)
    return np.asarray(utf8[1:][utf8[:-1] == ord("\n")])

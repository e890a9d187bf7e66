"""Each language's documents as bags of terms, with the statistics that evidence rests on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign._core import text as core
from interlign.corpus.corpus import Corpus
from interlign.corpus.paging import Pile, is_paged, release
from interlign.lexicon.builtin import UNLISTED_RANK
from interlign.ragged import Ragged
from interlign.text.sounds import SOUND_TERMS, sound_terms
from interlign.text.terms import Bagger, Bags, Terms
from interlign.text.words import is_numeric, line_lengths, word_widths

WORD, NUMBER, SOUND = range(3)  # TermKind in cpp/lexicon/prediction.hpp


@dataclass(frozen=True)
class BagConfig:
    most_terms: int = 320
    """A document keeps so many, by IDF, count and position. This bounds its cost."""
    phonetic_words: int = 200
    """Only the first so many words of a document give phonetic n-grams..."""
    phonetic_word_rate: float = 0.04
    phonetic_word_count: int = 200
    """...if they are rarer than both these, for each document and in all: names are rare."""
    phonetic_ngram_rate: float = 0.1
    """An n-gram in a larger share of the documents is dropped."""


# With few documents, a term's length says more of its rate than its count does.
_RATE_BY_LENGTH = np.array([0.5, 0.5, 0.5, 0.25, 0.08, 0.04, 0.02])
_PRIOR_DOCUMENTS = 5

_WORDS_AT_ONCE = 2_000_000


@dataclass
class Frequencies:
    """In how many of so many documents each term stands. The last SOUND_TERMS are sounds."""

    counts: NDArray[np.int64]
    documents: int


def make_room(values: NDArray[Any], term_count: int) -> NDArray[Any]:
    """Values by term, with zeros for the terms that were numbered since: before the sounds."""
    gap = np.zeros(term_count - len(values), values.dtype)
    return np.concatenate([values[:-SOUND_TERMS], gap, values[-SOUND_TERMS:]])


class BagShards:
    """Bags in parts, so that no step needs room for two copies of them all. Read them once."""

    def __init__(self, shards: Iterable[Bags], *, large: bool = False) -> None:
        self._data, self._indices = Pile(np.uint32, large=large), Pile(np.int32, large=large)
        self._lengths: list[NDArray[np.int64]] = []
        counts: Any = 0
        for bags in shards:
            self._data.append(bags.data)
            self._indices.append(bags.indices)
            self._lengths.append(bags.terms.lengths)
            counts += bags.terms.counts(bags.term_count)
        self.frequencies = Frequencies(counts, sum(map(len, self._lengths)))

    def __iter__(self) -> Iterator[Bags]:
        return map(self._bags, self._data.parts(), self._indices.parts(), self._lengths)

    def joined(self) -> Bags:
        lengths = np.concatenate(self._lengths)
        return self._bags(self._data.joined(), self._indices.joined(), lengths)

    def _bags(self, data: NDArray[Any], indices: NDArray[Any], lengths: NDArray[Any]) -> Bags:
        offsets = Ragged.of_lengths(indices, lengths).offsets
        return Bags(data, indices, offsets, len(self.frequencies.counts))


@dataclass
class WordTerms:
    """How the words of a corpus turn into terms."""

    terms: Terms
    words: bytes
    word_terms: NDArray[np.int32]
    word_counts: NDArray[np.int64]

    def bags(
        self,
        corpus: Corpus,
        rows: NDArray[np.int32],
        config: BagConfig | None,
        threads: int,
        unsounded: NDArray[np.bool_] | None = None,
    ) -> BagShards:
        """The `unsounded` words give no phonetic n-grams."""
        ends = np.cumsum(corpus.texts.lengths[rows]) // _WORDS_AT_ONCE
        shards = np.split(rows, np.flatnonzero(np.diff(ends)) + 1)
        lengths, sounds = np.zeros(len(self.word_terms), np.int64), np.empty(0, np.int32)
        end = 2 * config.phonetic_words if config else 0  # In half words.
        if config:
            early = np.zeros(len(lengths), bool)
            for shard in shards:
                early[corpus.texts.select(shard, 2 * end).ids] = True
            if unsounded is not None:
                early &= ~unsounded
            most = min(config.phonetic_word_rate * len(rows) + 10, config.phonetic_word_count)
            rare = np.flatnonzero(early & (self.word_counts <= most))
            found = sound_terms(corpus.words.select(rare))
            lengths[rare], sounds = found.lengths, found.ids + np.int32(len(self.terms))
        extras = Ragged.of_lengths(sounds, lengths)
        bagger = Bagger(self.terms, self.words, self.word_terms, extras, end)
        parts = (bagger(corpus.texts.select(shard), threads) for shard in shards)
        bags = BagShards(parts, large=is_paged(corpus.texts.ids))
        release(corpus.texts.ids)
        return bags


@dataclass
class TermBags:
    """The core reads the first five; see TermBags in cpp/lexicon/prediction.hpp."""

    bags: Bags
    kinds: NDArray[np.uint8]
    rates: NDArray[np.float32]
    sizes: NDArray[np.float32]
    idf_sums: NDArray[np.float32]
    frequencies: Frequencies
    prior_rates: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def first_sound(self) -> int:
        return self.bags.term_count - SOUND_TERMS

    def select(self, rows: NDArray[np.integer]) -> "TermBags":
        """Some of the documents, with the statistics of all."""
        bags = self.bags.select(rows)
        self.release()
        return replace(self, bags=bags, sizes=self.sizes[rows], idf_sums=self.idf_sums[rows])

    def subset(self, rows: NDArray[np.integer]) -> "TermBags":
        """Some of the documents, as if the others had never been counted."""
        gone = np.setdiff1d(np.arange(len(self)), rows, assume_unique=True)
        counts = self.frequencies.counts - self.bags.terms.select(gone).counts(len(self.kinds))
        frequencies = Frequencies(counts, self.frequencies.documents - len(gone))
        shards = BagShards(map(self.bags.select, np.array_split(rows, len(rows) // 20_000 + 1)))
        self.release()
        return _term_bags(shards.joined(), self.kinds, frequencies, self.prior_rates)

    def release(self) -> None:
        release(self.bags.data, self.bags.indices)


def count_documents(shards: BagShards, earlier: Frequencies | None) -> Frequencies:
    counts, documents = shards.frequencies.counts, shards.frequencies.documents
    if earlier is None:
        return Frequencies(counts, documents)
    return Frequencies(
        counts + make_room(earlier.counts, len(counts)), documents + earlier.documents
    )


def prune(
    shards: BagShards, own: Frequencies, other: Frequencies, config: BagConfig, threads: int
) -> BagShards:
    """Drop the sounds that cannot tell anything, and the least telling words of long documents."""
    weights = np.log((own.documents + 1) / (own.counts + 0.5)).astype(np.float32)
    weights[-SOUND_TERMS:] *= (other.counts[-SOUND_TERMS:] > 0) & (
        own.counts[-SOUND_TERMS:] <= config.phonetic_ngram_rate * own.documents + 5
    )
    first_sound = len(weights) - SOUND_TERMS
    kept = (core.prune_bags(b, weights, first_sound, config.most_terms, threads) for b in shards)
    return BagShards(Bags(*arrays, len(weights)) for arrays in kept)


def with_statistics(
    shards: BagShards, terms: Terms, ranks: NDArray[np.float32], earlier: Frequencies | None
) -> TermBags:
    frequencies, bags = count_documents(shards, earlier), shards.joined()
    lines = terms.lines()
    numeric = is_numeric(lines)
    kinds = np.concatenate([numeric, np.full(SOUND_TERMS, SOUND)]).astype(np.uint8)

    lengths = line_lengths(lines) * np.where(word_widths(lines) == 2, 1, 2) + 2 * numeric
    guesses = np.full(bags.term_count, _RATE_BY_LENGTH[-1])
    guesses[: len(lengths)] = _RATE_BY_LENGTH[np.minimum(lengths, len(_RATE_BY_LENGTH) - 1)]
    # Zipf's law: a token is the word of rank r with a probability of about 0.1 / r.
    listed = np.flatnonzero(ranks < UNLISTED_RANK)
    tokens = 1.3 * frequencies.counts[: len(ranks)].sum() / max(frequencies.documents, 1)
    guesses[listed] = np.maximum(-np.expm1(-0.1 * tokens / ranks[listed]), _RATE_BY_LENGTH[-1])
    return _term_bags(bags, kinds, frequencies, guesses.astype(np.float32))


def _term_bags(
    bags: Bags, kinds: NDArray[np.uint8], frequencies: Frequencies, guesses: NDArray[np.float32]
) -> TermBags:
    counts, documents = frequencies.counts, max(frequencies.documents, 1)
    # The document in hand is among those counted, and says nothing about chance.
    others = np.maximum(counts - 1, 0) + 0.4 * documents / (documents + 20)
    rates = (others + _PRIOR_DOCUMENTS * guesses) / (documents - 1 + _PRIOR_DOCUMENTS)

    sizes = np.stack(
        [
            (bags.terms.sums(among) + 1) / (counts[among].sum() / documents + 1)
            for among in (kinds != SOUND, kinds == SOUND)
        ],
        axis=1,
    )
    idf_sums = bags.terms.sums(-np.log(np.minimum(rates, 1)) * (kinds != SOUND))
    release(bags.indices)
    single = np.float32
    return TermBags(
        bags,
        kinds,
        rates.astype(single),
        sizes.astype(single),
        idf_sums.astype(single),
        frequencies,
        guesses,
    )

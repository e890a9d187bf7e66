"""Interlingual vectors: TF-IDF over a text's translations and the spelling of its rare words."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign.execution.threads import parallel_map, thread_count
from interlign.io.collections import open_collection
from interlign.io.languages import checked_language
from interlign.lexicon import builtin
from interlign.lexicon.builtin import UNLISTED_RANK, lowest_ranks
from interlign.lexicon.compounds import compound_parts
from interlign.lexicon.priors import Matrix, TermLinks, link_matrix
from interlign.lexicon.table import scale_rows, unit_rows
from interlign.options.base import takes
from interlign.options.embed import EmbedOptions
from interlign.text.languages import identify
from interlign.text.sounds import sound_terms, transliterate
from interlign.text.terms import Bagger, Bags, Terms
from interlign.text.words import from_lines, normalise, split, word_widths

Dense = NDArray[np.float32]

DIMENSIONS, MOST_DIMENSIONS = 1024, 8192

# Saved models depend on the constants from here to _PART_WEIGHT.
_BUCKETS, _COPIES = 1 << 17, 8
_SHORT_WORDS = 50
"""Weights hold for a text of this length; each part's exponent says how it changes with length."""
_SPELLING = 0.85, -0.3
_TOPIC_WEIGHT = 0.6
# Translations say the same at the same place, which tells them from near-duplicates.
_WINDOWS, _WINDOW, _LONGEST_FOR_WINDOWS = 5, (0.28, 0.5), 4
_CONCEPT_POWER = 0.85
# A term counts 1 + boost / (1 + position / _LEAD_HALF_WORDS) times: titles come first.
_CONCEPT_BOOST, _SPELLING_BOOST, _LEAD_HALF_WORDS = 1.0, 4.0, 20
_RARITY_POWER = 3  # Spelling matters for names, which are the rarest words.
_UNSPACED_WEIGHT = 0.3
_PART_WEIGHT = 0.7

_LINK_POWER, _FORM_POWER = 3, 0.3
_CHARACTERS_TO_DETECT = 4000
_TEXTS_AT_ONCE = 500
_RANDOM_TEXTS = 100

_log = logging.getLogger("interlign")


class Encoded(NamedTuple):
    vectors: Dense
    """Not yet of unit length."""
    bags: Bags
    lengths: Dense
    """Over that of a short text."""


@dataclass
class ConceptTable:
    """One language's terms as weighted concepts, which other languages share."""

    terms: Terms
    idf: Dense
    """Of each term and, last, of an unknown word."""
    glosses: Matrix
    """Terms by concepts."""
    hashes: NDArray[np.integer]
    topic_rows: NDArray[np.integer]
    """For each concept, its row of `topics`, or -1."""
    topics: Dense

    def __call__(self, texts: Sequence[str], dimensions: int) -> Encoded:
        """A sketch of the concepts and the spelling, then the concepts' mean topic."""
        cut, plain = split(texts), Terms(self.terms.language, stemmed=False)
        word_of = plain.add_words(strings := normalise(cut.strings))
        stems = self.terms.stems(words := plain.lines())
        term_of, widths = self.terms.table.find(stems), word_widths(words)
        bags = Bagger(self.terms, strings, term_of[word_of])(cut.texts)
        word_bags = Bagger(plain, strings, word_of)(cut.texts)
        half_words = cut.texts.sums(widths[word_of]).clip(1, 0xFFFF).astype(np.float32)
        lengths: Dense = half_words / np.float32(2 * _SHORT_WORDS)

        parts = compound_parts(stems, term_of < 0, self.terms.table)
        shares = np.full(len(parts.ids), _PART_WEIGHT, np.float32)
        within = _rows(shares, parts.ids, parts.offsets, len(self.terms))
        counts = _by_window(bags, half_words) + _by_window(word_bags, half_words) @ within
        concepts = counts @ self.glosses
        concepts.data **= _CONCEPT_POWER
        concepts = unit_rows(concepts)

        idf = self.idf[term_of] * np.where(parts.lengths > 0, _PART_WEIGHT, 1)
        rarity = idf**_RARITY_POWER * np.where(widths < 2, _UNSPACED_WEIGHT, 1)
        counts = _weighted(word_bags, _SPELLING_BOOST)
        counts.data *= rarity[counts.indices]
        letters, sounds = (unit_rows(counts @ grams) for grams in _ngrams(words))
        spelling = scale_rows(unit_rows(letters + sounds), by_length(_SPELLING, lengths))

        features = self._hashed(concepts, lengths) + spelling
        sketch = unit(features @ _sketch_matrix(dimensions - self.topics.shape[1]))
        whole = concepts[:: _WINDOWS + 1]
        rows = self.topic_rows[whole.indices]
        topics = _rows(whole.data * (rows >= 0), rows.clip(0), whole.indptr, len(self.topics))
        vectors = np.hstack([sketch, _TOPIC_WEIGHT * unit(topics @ self.topics)])
        return Encoded(vectors, bags, lengths)

    def _hashed(self, concepts: Matrix, lengths: Dense) -> Matrix:
        """Each text's rows as one, in which a concept has another bucket for each window."""
        weights = np.ones((len(lengths), _WINDOWS + 1), np.float32)
        weights[:, 1:] = by_length(_WINDOW, lengths.clip(max=_LONGEST_FOR_WINDOWS))[:, None]
        scaled = scale_rows(concepts, unit(weights).ravel())
        shifts = np.arange(weights.size, dtype=np.int32) % (_WINDOWS + 1) * 7919
        buckets = (self.hashes % _BUCKETS).astype(np.int32)[scaled.indices]
        buckets = (buckets + np.repeat(shifts, np.diff(scaled.indptr))) % _BUCKETS
        return _rows(scaled.data, buckets, scaled.indptr[:: _WINDOWS + 1], _BUCKETS)


def by_length(weight: tuple[float, float], lengths: Dense) -> Dense:
    """weight * length ** exponent, where very short texts count as a fifth of a short one."""
    return np.asarray(weight[0] * lengths.clip(0.2) ** weight[1], np.float32)


def _rows(values: Dense, columns: Any, offsets: Any, width: int) -> Matrix:
    arrays = values, columns.astype(np.int32, copy=False), offsets.astype(np.int32)
    return sparse.csr_array(arrays, shape=(len(offsets) - 1, width))


def _weighted(bags: Bags, boost: float) -> Matrix:
    counts = bags.counts()
    lead = 1 + boost / (1 + (bags.data >> 16).astype(np.float32) / _LEAD_HALF_WORDS)
    counts.data = (1 + np.log(counts.data)) * lead
    return counts


def _by_window(bags: Bags, half_words: Dense) -> Matrix:
    """For each text a row of all its terms, then rows of those that first stand in each window.

    The windows are triangles, so a term is shared between the two nearest.
    """
    counts = _weighted(bags, _CONCEPT_BOOST).tocoo()
    places = (bags.data >> 16).astype(np.float32) / (half_words[counts.row] + 1) * (_WINDOWS - 1)
    later, window = np.modf(places)
    whole = counts.row * (_WINDOWS + 1)
    earlier = whole + 1 + window.astype(np.int32)
    values = np.concatenate([counts.data, counts.data * (1 - later), counts.data * later])
    rows = np.concatenate([whole, earlier, earlier + 1])
    shape = len(half_words) * (_WINDOWS + 1), bags.term_count
    return sparse.csr_array((values, (rows, np.tile(counts.col, 3))), shape=shape)


def _mixed(values: NDArray[np.integer]) -> NDArray[np.uint64]:
    """SplitMix64's finaliser."""
    x = (values.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x = (x ^ x >> np.uint64(shift)) * np.uint64(factor)
    return np.asarray(x ^ x >> np.uint64(31))


def _ngrams(words: bytes) -> list[Matrix]:
    """Words by buckets, at unit length: 4-grams of the transliteration, and phonetic n-grams."""
    padded = b"\n" + transliterate(words).replace(b"\n", b"  \n") + b"   "
    letters = np.frombuffer(padded, np.uint8)
    grams = np.ndarray(len(letters) - 3, "<u4", padded, strides=(1,))
    starts = np.flatnonzero(letters == ord("\n"))
    # A gram may end in the first of the two spaces, or in the second for a word of one letter.
    lengths = np.maximum(np.diff(starts) - 4, 1)
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    places = np.arange(offsets[-1]) + np.repeat(starts[:-1] - offsets[:-1], lengths)
    sounds = sound_terms(words)
    matrices = []
    for ids, ends in ((grams[places], offsets), (sounds.ids, sounds.offsets)):
        sizes = np.diff(ends)
        values = np.repeat(np.maximum(sizes, 1).astype(np.float32) ** -0.5, sizes)
        matrices.append(_rows(values, _mixed(ids) % _BUCKETS, ends, _BUCKETS))
    return matrices


@lru_cache(maxsize=2)
def _sketch_matrix(dimensions: int) -> Matrix:
    """A sparse Johnson-Lindenstrauss transform (Kane and Nelson 2014)."""
    bits = _mixed(np.arange(_BUCKETS * _COPIES // 4)).astype("<u8").view("<i2")
    columns = ((bits & 0x7FFF).astype(np.int32) * dimensions) >> 15
    offsets = np.arange(_BUCKETS + 1, dtype=np.int32) * _COPIES
    signs = np.copysign(np.float32(1), bits, dtype=np.float32)
    return _rows(signs, columns, offsets, dimensions)


def unit(vectors: "Dense | Matrix") -> Dense:
    dense = vectors if isinstance(vectors, np.ndarray) else vectors.toarray()
    norms = np.sqrt(np.square(dense).sum(axis=1, keepdims=True))
    return np.asarray(dense / np.maximum(norms, 1e-20), np.float32)


def zipf_idf(ranks: NDArray[np.floating]) -> Dense:
    """By Zipf's law, the share of documents that hold a word falls as 1 / rank."""
    return np.asarray(np.log1p(ranks), np.float32)


@cache
def _lemma_idf() -> Dense:
    listed = builtin.word_list(builtin.PIVOT)
    return zipf_idf(lowest_ranks(listed.english.indices, listed.ranks, listed.english.shape[1]))


@lru_cache(maxsize=16)
def builtin_glossary(language: str) -> ConceptTable:
    """Its concepts are the English lemmas."""
    terms, lemma_idf, topics = Terms(language), _lemma_idf(), builtin.lemma_vectors()
    ranks, links = np.array([UNLISTED_RANK], np.float32), []
    if builtin.covers(language):
        entries = builtin.entries(language, True)
        ids = entries.add_to(terms, np.arange(len(entries.ranks)))
        ranks, pairs = lowest_ranks(ids, entries.ranks, len(terms) + 1), entries.english.tocoo()
        term = ids[pairs.row]
        # Of the words that share a stem, the commonest says most about its meaning.
        weight = pairs.data**_LINK_POWER * (ranks[term] / entries.ranks[pairs.row]) ** _FORM_POWER
        weight *= np.sqrt(zipf_idf(ranks)[term] * lemma_idf[pairs.col])
        links.append(TermLinks(term[term >= 0], pairs.col[term >= 0], weight[term >= 0]))
    glosses, lemmas = link_matrix(links, (len(terms), len(lemma_idf))), np.arange(len(lemma_idf))
    rows = np.where(lemmas < len(topics), lemmas, -1)
    return ConceptTable(terms, zipf_idf(ranks), glosses, lemmas, rows, topics)


@lru_cache(maxsize=16)
def _language_axis(language: str) -> Dense:
    """The mean of texts whose words are drawn by Zipf's law. It tells the language and no topic."""
    if not builtin.covers(language):
        return np.zeros(DIMENSIONS, np.float32)
    listed = builtin.word_list(language)
    words, shares = from_lines(listed.lines), np.cumsum(1 / (listed.ranks + 2), dtype=float)
    draws = _mixed(np.arange(_RANDOM_TEXTS * _SHORT_WORDS)) / 2.0**64 * shares[-1]
    rows = np.searchsorted(shares, draws).reshape(_RANDOM_TEXTS, -1).tolist()
    texts = [" ".join(map(words.__getitem__, row)) for row in rows]
    vectors = unit(builtin_glossary(language)(texts, DIMENSIONS).vectors)
    return np.asarray(unit(vectors.mean(axis=0, keepdims=True))[0])


def _embed_as(language: str, texts: Sequence[str]) -> Dense:
    vectors, axis = builtin_glossary(language)(texts, DIMENSIONS).vectors, _language_axis(language)
    # Sums by row give the same bytes in any batch, where BLAS would not.
    return unit(vectors - (vectors * axis).sum(axis=1, keepdims=True) * axis)


def _languages(texts: Sequence[str]) -> list[str]:
    """For each text, its main language if the lexicon has that, else its next."""
    found = identify((text[:_CHARACTERS_TO_DETECT] for text in texts), best_effort=True)
    return [next(filter(builtin.covers, codes), builtin.PIVOT) for codes in found.codes.tolist()]


def by_kind(
    kinds: Sequence[Any], texts: Sequence[str], encode: Callable[[Any, list[str]], Dense]
) -> Dense:
    """Encode the texts of each kind together, and keep their order."""
    distinct, groups = np.unique(kinds, return_inverse=True)
    parts = [
        encode(kind, [texts[row] for row in np.flatnonzero(groups == number).tolist()])
        for number, kind in enumerate(distinct.tolist())
    ]
    return np.concatenate(parts)[np.argsort(np.argsort(groups, kind="stable"))]


def encode_collection(
    documents: Any,
    encode: Callable[[Sequence[str]], Dense],
    dimensions: int,
    language: str | None,
    threads: int | None,
    **reading: Any,
) -> Dense:
    """The rows that `encode` gives for each batch of a collection's texts."""
    parts, threads = [np.empty((0, dimensions), np.float32)], thread_count(threads)
    if isinstance(documents, str) or not isinstance(documents, Sequence) or documents:
        collection = open_collection(documents, name="documents", language=language, **reading)
        batches = (batch.texts for batch in collection.batches(need_ids=False))
        chunks = (
            b[k : k + _TEXTS_AT_ONCE] for b in batches for k in range(0, len(b), _TEXTS_AT_ONCE)
        )
        parts += parallel_map(encode, chunks, threads)
    return np.concatenate(parts)


@takes(EmbedOptions)
def embed(options: EmbedOptions) -> NDArray[np.float32]:
    """A row of 1,024 numbers for each document, in one space for all the lexicon's languages.

    `documents` is anything that align() takes as a collection, except that a string is a path.
    Without `language`, each document's is detected. Rows have unit length, so their products
    are cosines; a document without words gets zeros. No row depends on the other documents.
    """
    language = None if options.language is None else checked_language(options.language)

    def detected(texts: Sequence[str]) -> Dense:
        return by_kind(_languages(texts), texts, _embed_as)

    if language and not builtin.covers(language):
        _log.warning("the lexicon lacks %s, so its vectors hold only names and numbers", language)
    encode = partial(_embed_as, language) if language else detected
    return encode_collection(
        options.documents, encode, DIMENSIONS, language, options.threads, **options.reading
    )

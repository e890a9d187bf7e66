"""What is known of translations before any sentence is aligned."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign._core import search
from interlign.io.dictionaries import Dictionary
from interlign.sentences.features import Side
from interlign.text.sounds import SOUND_TERMS, sound_terms
from interlign.text.translations import (
    Links,
    Matrix,
    dictionary_links,
    link_matrix,
    same_word_links,
)

# The chance that a term's translation is one that each source of knowledge names.
_BY_DICTIONARY, _BY_SPELLING, _BY_SOUND = 0.5, 0.8, 0.8
_UNSEEN = 0.05  # The count of a translation that the text lacks.

_LEAST_LIKENESS = 0.2
_SOUNDED_TERMS = 100_000
_COGNATE_SEARCH = (4, 8, 500)  # Results, shortlist and postings for each term.


def prior_translations(
    sides: Sequence[Side], dictionaries: Sequence[Dictionary], threads: int
) -> list[Matrix]:
    """For each side, P(s translates t | t) with a row for each of its terms t."""
    source, target = sides
    vocabularies = (source.store.vocabulary.words, target.store.vocabulary.words)
    entries = [
        dictionary_links(d, (source.terms, target.terms), vocabularies) for d in dictionaries
    ]
    shape = (len(source.terms), len(target.terms))
    spelled = same_word_links((source.words, target.words), (source.word_terms, target.word_terms))
    kinds = [
        link_matrix(links, shape) for links in (entries, [spelled], [_cognates(sides, threads)])
    ]
    turned = [links.T.tocsr() for links in kinds]
    return [_combine(kinds, target.term_counts()), _combine(turned, source.term_counts())]


def _combine(kinds: list[Matrix], other_counts: NDArray[np.float64]) -> Matrix:
    """A term is missed if every kind of link misses. Commoner translations are likelier."""
    listed, spelled, likeness = (_row_maxima(links) for links in kinds)
    hits = [_BY_DICTIONARY * (listed > 0), _BY_SPELLING * spelled, _BY_SOUND * likeness**2]
    likelihood = (other_counts + _UNSEEN) ** 0.75
    parts = [
        _with_row_sums(links * likelihood, -np.log1p(-hit))
        for links, hit in zip(kinds, hits, strict=True)
    ]
    miss = np.prod(1 - np.array(hits), axis=0)
    return _with_row_sums(parts[0] + parts[1] + parts[2], 1 - miss)


def _row_maxima(matrix: Matrix) -> NDArray[np.float32]:
    maxima = np.zeros(matrix.shape[0], np.float32)
    np.maximum.at(maxima, matrix.tocoo().row, matrix.data)
    return maxima


def _with_row_sums(links: Any, sums: NDArray[np.float64]) -> Matrix:
    matrix = links.tocsr()
    scales = sums / np.maximum(matrix.sum(axis=1), 1e-30)
    matrix.data *= np.repeat(scales, np.diff(matrix.indptr))
    return sparse.csr_array(matrix, dtype=np.float32)


def _cognates(sides: Sequence[Side], threads: int) -> Links:
    """Pairs of terms that sound alike, weighted by the cosine of their n-grams."""
    terms, grams = zip(*map(_sounds, sides), strict=True)
    holders = sum(np.bincount(side.indices, minlength=SOUND_TERMS) for side in grams)
    weights = np.log((len(terms[0]) + len(terms[1]) + 1000) / (holders + 1)).astype(np.float32)
    scales = [1 / np.sqrt(side @ weights + 10) for side in grams]
    queries = grams[0].copy()
    queries.data = weights[queries.indices] * np.repeat(scales[0], np.diff(queries.indptr))
    begins, ends = (np.full(len(terms[0]), end, np.int32) for end in (0, len(terms[1])))
    index = search.Index(grams[1], scales[1], threads)
    likeness, found, offsets = index.search(queries, begins, ends, *_COGNATE_SEARCH, threads)
    alike = likeness >= _LEAST_LIKENESS
    source = np.repeat(terms[0], np.diff(offsets))
    return Links(source[alike], terms[1][found[alike]], np.minimum(likeness[alike], 1))


def _sounds(side: Side) -> tuple[NDArray[np.int32], Matrix]:
    """The commonest terms, and the n-grams of the commonest word of each."""
    order = np.argsort(-side.store.word_counts, kind="stable")
    firsts = np.sort(np.unique(side.word_terms[order], return_index=True)[1])
    words = order[firsts[:_SOUNDED_TERMS]]
    grams = sound_terms(side.store.vocabulary.words.select(words))
    ones = np.ones(len(grams.ids), np.float32)
    matrix = sparse.csr_array((ones, grams.ids, grams.offsets), shape=(len(words), SOUND_TERMS))
    matrix.sum_duplicates()
    matrix.data[:] = 1
    return side.word_terms[words], matrix

"""Each document's literals in order: the numbers, symbols and names that need no translation."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign._core import documents as core
from interlign.corpus.corpus import Corpus
from interlign.corpus.paging import release
from interlign.documents.prepare.dedup import DedupIndex
from interlign.lexicon.bags import WordTerms
from interlign.ragged import Ragged
from interlign.text.words import is_numeric, line_lengths

_SHORTEST_NAME = 3
_COMMON = 10
_UNEVEN_RATIO, _UNEVEN_DEVIATIONS = 1.5, 3


def find_literals(
    corpora: tuple[Corpus, Corpus],
    vocabularies: tuple[WordTerms, WordTerms],
    indexes: tuple[DedupIndex, DedupIndex],
    threads: int,
) -> tuple[Ragged, Ragged]:
    """Equal literals have one code on both sides; see cpp/documents/literals.hpp."""
    source, target = vocabularies
    count = len(source.word_counts)
    across = corpora[0].words.find(target.words)
    numbers = np.arange(count), np.where(across >= 0, across, count + np.arange(len(across)))
    here, there = (
        np.bincount(own, side.word_counts, count + len(across))
        for own, side in zip(numbers, vocabularies, strict=True)
    )
    even = ~_uneven(here, there, len(indexes[0]), len(indexes[1]))
    found = []
    for corpus, side, index, own in zip(corpora, vocabularies, indexes, numbers, strict=True):
        numeric = is_numeric(side.words)
        name = (np.minimum(here, there)[own] > 0) & (line_lengths(side.words) >= _SHORTEST_NAME)
        codes = np.where(even[own] & (numeric | name), 2 * own + ~numeric, -1)
        found.append(Ragged(*core.find_literals(corpus.texts, index.rows, codes, threads)))
        release(corpus.texts.ids)
    return found[0], found[1]


def _uneven(
    here: NDArray[Any], there: NDArray[Any], sources: int, targets: int
) -> NDArray[np.bool_]:
    """The words that are far commoner on one side: false friends, or part of its template."""
    total = here + there
    common = (total >= _COMMON) & (here > 0) & (there > 0)
    share = np.median(
        np.append(here[common] / total[common], (sources + 1) / (sources + targets + 2))
    )
    first, second = here * (1 - share), there * share
    significant = (first - second) ** 2 > _UNEVEN_DEVIATIONS**2 * total * share * (1 - share)
    large = np.maximum(first, second) > _UNEVEN_RATIO * np.minimum(first, second)
    return np.asarray(significant & large)

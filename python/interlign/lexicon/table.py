"""Translation tables, P(a term is in the partner | another is in the document), and priors."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign._core import text as text_core
from interlign.lexicon.bags import SOUND, TermBags, make_room
from interlign.lexicon.priors import Matrix, TermLinks, link_matrix
from interlign.text.sounds import SOUND_TERMS
from interlign.text.terms import Terms


@dataclass(frozen=True)
class TableConfig:
    word_probability: float = 0.5
    """The prior for a word with one translation; with n, each gets this over sqrt(n)."""
    sound_probability: float = 0.25
    """The prior for a phonetic n-gram and itself."""
    word_support: float = 3.0
    sound_support: float = 10.0
    """Each prior counts as so many pairs against what is learned."""
    phrase_part_share: float = 0.7
    related_form_share: float = 0.5
    """What a dictionary entry lends to the words of its phrase, and to other forms of its word."""
    least_link: float = 0.06
    few_documents: float = 30
    """A translation that none of n documents holds keeps exp(-n / few_documents) of its weight."""
    em_steps: int = 2
    discount: float = 0.5
    """Taken from the count of a translation that only the pairs suggest, against selection bias."""


_LEAST_PROBABILITY = 0.01


@dataclass
class ExpectedCounts:
    """For one direction: how often each translation was seen, of how many chances."""

    counts: Matrix
    totals: NDArray[np.float32]

    def widened(self, shape: tuple[int, int]) -> "ExpectedCounts":
        """The same after more terms were numbered, which moves the sounds up."""
        old = self.counts.tocoo()
        rows, cols = (
            ends + (ends >= before - SOUND_TERMS) * np.int32(after - before)
            for ends, before, after in zip(old.coords, old.shape, shape, strict=True)
        )
        counts = sparse.csr_array((old.data, (rows, cols)), shape=shape)
        return ExpectedCounts(counts, make_room(self.totals, shape[0]))


@dataclass
class Parameters:
    """A table without its documents, which a cluster's workers have already."""

    probabilities: Matrix
    support: NDArray[np.float32]
    partners: NDArray[np.int32]
    weights: NDArray[np.float32]

    def between(self, source: TermBags, target: TermBags) -> "TranslationTable":
        arrays = self.probabilities, self.support, self.partners, self.weights
        return TranslationTable(*arrays, source, target)


@dataclass
class TranslationTable(Parameters):
    """One direction. cpp/lexicon/prediction.hpp describes the fields."""

    source: TermBags
    target: TermBags

    @cached_property
    def parameters(self) -> Parameters:
        return Parameters(self.probabilities, self.support, self.partners, self.weights)

    def updated(self, learned: ExpectedCounts) -> "TranslationTable":
        """The maximum a posteriori estimate: (support * prior + counts) / (support + totals)."""
        support = self.support + learned.totals
        probabilities = scale_rows(self.probabilities, self.support) + learned.counts
        probabilities = scale_rows(probabilities, 1 / support)
        probabilities.data[probabilities.data < _LEAST_PROBABILITY] = 0
        probabilities.eliminate_zeros()
        return replace(self, probabilities=probabilities, support=support)

    def paired(
        self,
        documents: NDArray[np.int32],
        partners: NDArray[np.int32],
        weights: NDArray[np.float64],
    ) -> "TranslationTable":
        own = replace(self, partners=self.partners.copy(), weights=self.weights.copy())
        own.partners[documents], own.weights[documents] = partners, weights
        return own


def expand_entries(
    entries: TermLinks,
    terms: tuple[Terms, Terms],
    sides: tuple[TermBags, TermBags],
    config: TableConfig,
) -> list[TermLinks]:
    """Links from dictionary entries to the words of their phrases and to related forms."""
    widened = []
    for near, far in ((0, 1), (1, 0)):
        ends = entries.source, entries.target
        useful = sides[near].frequencies.counts[ends[near]] > 0
        if not useful.any():
            continue
        anchors, wanted, weights = ends[near][useful], ends[far][useful], entries.weight[useful]
        distinct = np.flatnonzero(np.bincount(wanted))
        related = _related(terms[far], sides[far], distinct, config)[
            np.searchsorted(distinct, wanted)
        ].tocoo()
        found = anchors[related.row], related.col.astype(np.int32)
        widened.append(
            TermLinks(found[near], found[far], np.minimum(weights[related.row], 1) * related.data)
        )
    return widened


def _related(terms: Terms, side: TermBags, wanted: NDArray[np.intp], config: TableConfig) -> Matrix:
    """For each wanted term, the terms of the documents that may stand for it."""
    shape, counts = (len(wanted), len(terms)), side.frequencies.counts
    relatives = sparse.csr_array(text_core.find_relatives(terms.table, wanted, counts), shape=shape)
    parts = terms.parts(wanted)
    # The rare words of a phrase carry its meaning.
    rarity = np.log((side.frequencies.documents + 2) / (counts[: len(terms)] + 1)) ** 2
    shares = rarity[parts.ids] / np.repeat(parts.sums(rarity), parts.lengths)
    within = sparse.csr_array((shares, parts.ids, parts.offsets), shape=shape)
    return sparse.csr_array(
        config.related_form_share * relatives + config.phrase_part_share * within, dtype=np.float32
    )


def prior_tables(
    links: list[TermLinks], sides: tuple[TermBags, TermBags], config: TableConfig
) -> tuple[TranslationTable, TranslationTable]:
    """Both tables before any learning, from word links and from each sound to itself."""
    shape = sides[0].bags.term_count, sides[1].bags.term_count
    present = [side.frequencies.counts > 0 for side in sides]
    absent = [np.exp(-side.frequencies.documents / config.few_documents) for side in sides]
    keep_absent = max(absent) > config.least_link
    kept = []
    for part in links:
        here, there = present[0][part.source], present[1][part.target]
        live = (here | there) if keep_absent else (here & there)
        kept.append(TermLinks(part.source[live], part.target[live], part.weight[live]))
    matrix = link_matrix(kept, shape)

    sounds = np.flatnonzero(present[0][-SOUND_TERMS:] & present[1][-SOUND_TERMS:])
    source, target = ((sounds + side.first_sound).astype(np.int32) for side in sides)
    alike = link_matrix(
        [TermLinks(source, target, np.full(len(sounds), config.sound_probability, np.float32))],
        shape,
    )

    def direction(near: int, words: Matrix, sounds: Matrix) -> TranslationTable:
        origin = sides[near]
        words.data *= np.where(present[1 - near], 1, absent[1 - near])[words.indices]
        words.data[words.data < config.least_link] = 0
        words.eliminate_zeros()
        scale = config.word_probability / np.sqrt(np.maximum(words.sum(axis=1), 1))
        support = np.where(origin.kinds == SOUND, config.sound_support, config.word_support).astype(
            np.float32
        )
        table = scale_rows(words, scale) + sounds
        # A term cannot bring another more often than that one occurs: p(f | e) <= df(f) / df(e).
        own, other = origin.frequencies, sides[1 - near].frequencies
        causes = own.counts * min(other.documents / max(own.documents, 1), 1)
        most = (other.counts[table.indices] + 1) / np.repeat(causes.clip(1), np.diff(table.indptr))
        table.data = np.minimum(table.data, most.astype(np.float32))
        table.data[table.data < _LEAST_PROBABILITY] = 0
        table.eliminate_zeros()
        nobody = np.full(len(origin), -1, np.int32), np.zeros(len(origin), np.float32)
        return TranslationTable(table, support, *nobody, origin, sides[1 - near])

    backward = direction(1, matrix.T.tocsr(), alike.T.tocsr())
    return direction(0, matrix, alike), backward


def scale_rows(matrix: Matrix, scales: NDArray[np.floating]) -> Matrix:
    data = matrix.data * np.repeat(scales.astype(np.float32), np.diff(matrix.indptr))
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def unit_rows(matrix: Matrix) -> Matrix:
    squares = sparse.csr_array((matrix.data**2, matrix.indices, matrix.indptr), shape=matrix.shape)
    norms = np.sqrt(squares @ np.ones(matrix.shape[1], np.float32))
    return scale_rows(matrix, 1 / np.maximum(norms, 1e-20))

"""How strongly each term calls for each term of the other language, before and after learning."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign._core import evidence as core
from interlign._core import text as text_core
from interlign.documents.sides import SOUND, Side, make_room
from interlign.documents.subspace import scale_rows
from interlign.lexicon.priors import Matrix, TermLinks, link_matrix
from interlign.text.sounds import SOUND_TERMS
from interlign.text.terms import Terms

# The chance that a word with one translation, or a sound, turns up in the partner...
_WORD_STRENGTH, _SOUND_STRENGTH = 0.5, 0.25
# ...is worth this many pairs against what is learned.
_WORD_SUPPORT, _SOUND_SUPPORT = 3.0, 10.0
# What an entry lends to the words of its phrase and to other forms of its word.
_PART_SHARE, _RELATIVE_SHARE = 0.7, 0.5
# A translation that only the pairs suggest was picked for its count, which flatters it.
_DISCOUNT = 0.5
_WEAKEST_LINK, _WEAKEST_STRENGTH = 0.06, 0.01
# Among about this many documents, a translation that none of them holds is still to be expected.
_FEW_DOCUMENTS = 30
_EM_STEPS = 2


@dataclass
class Learned:
    """For one direction: how often each translation was seen, of how many chances."""

    counts: Matrix
    totals: NDArray[np.float32]

    def widened(self, shape: tuple[int, int]) -> "Learned":
        """The same after more terms were numbered, which moves the sounds up."""
        old = self.counts.tocoo()
        rows, cols = (
            ends + (ends >= before - SOUND_TERMS) * np.int32(after - before)
            for ends, before, after in zip(old.coords, old.shape, shape, strict=True)
        )
        counts = sparse.csr_array((old.data, (rows, cols)), shape=shape)
        return Learned(counts, make_room(self.totals, shape[0]))


@dataclass
class Direction:
    """The core reads this; see Direction in cpp/evidence/prediction.hpp."""

    origin: Side
    goal: Side
    strengths: Matrix
    support: NDArray[np.float32]
    partners: NDArray[np.int32]
    weights: NDArray[np.float32]

    def knowing(self, learned: Learned) -> "Direction":
        support = self.support + learned.totals
        strengths = scale_rows(self.strengths, self.support) + learned.counts
        strengths = scale_rows(strengths, 1 / support)
        strengths.data[strengths.data < _WEAKEST_STRENGTH] = 0
        strengths.eliminate_zeros()
        return replace(self, strengths=strengths, support=support)

    def paired(
        self,
        documents: NDArray[np.int32],
        partners: NDArray[np.int32],
        weights: NDArray[np.float64],
    ) -> "Direction":
        own = replace(self, partners=self.partners.copy(), weights=self.weights.copy())
        own.partners[documents], own.weights[documents] = partners, weights
        return own


def widen_entries(
    entries: TermLinks, terms: tuple[Terms, Terms], sides: tuple[Side, Side]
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
        kin = _kin(terms[far], sides[far], distinct)[np.searchsorted(distinct, wanted)].tocoo()
        found = anchors[kin.row], kin.col.astype(np.int32)
        widened.append(
            TermLinks(found[near], found[far], np.minimum(weights[kin.row], 1) * kin.data)
        )
    return widened


def _kin(terms: Terms, side: Side, wanted: NDArray[np.intp]) -> Matrix:
    """For each wanted term, the terms of the documents that may stand for it."""
    shape, counts = (len(wanted), len(terms)), side.frequencies.counts
    relatives = sparse.csr_array(text_core.find_relatives(terms.table, wanted, counts), shape=shape)
    parts = terms.parts(wanted)
    # The rare words of a phrase carry its meaning.
    rarity = np.log((side.frequencies.documents + 2) / (counts[: len(terms)] + 1)) ** 2
    shares = rarity[parts.ids] / np.repeat(parts.sums(rarity), parts.lengths)
    within = sparse.csr_array((shares, parts.ids, parts.offsets), shape=shape)
    return sparse.csr_array(_RELATIVE_SHARE * relatives + _PART_SHARE * within, dtype=np.float32)


def prior_directions(
    links: list[TermLinks], sides: tuple[Side, Side]
) -> tuple[Direction, Direction]:
    """Both directions before any learning, from word links and from each sound to itself."""
    shape = sides[0].bags.term_count, sides[1].bags.term_count
    present = [side.frequencies.counts > 0 for side in sides]
    absent = [np.exp(-side.frequencies.documents / _FEW_DOCUMENTS) for side in sides]
    keep_absent = max(absent) > _WEAKEST_LINK
    kept = []
    for part in links:
        here, there = present[0][part.source], present[1][part.target]
        live = (here | there) if keep_absent else (here & there)
        kept.append(TermLinks(part.source[live], part.target[live], part.weight[live]))
    matrix = link_matrix(kept, shape)

    sounds = np.flatnonzero(present[0][-SOUND_TERMS:] & present[1][-SOUND_TERMS:])
    source, target = ((sounds + side.first_sound).astype(np.int32) for side in sides)
    alike = link_matrix(
        [TermLinks(source, target, np.full(len(sounds), _SOUND_STRENGTH, np.float32))], shape
    )

    def direction(near: int, words: Matrix, sounds: Matrix) -> Direction:
        origin, goal = sides[near], sides[1 - near]
        words.data *= np.where(present[1 - near], 1, absent[1 - near])[words.indices]
        words.data[words.data < _WEAKEST_LINK] = 0
        words.eliminate_zeros()
        scale = _WORD_STRENGTH / np.sqrt(np.maximum(words.sum(axis=1), 1))
        support = np.where(origin.kinds == SOUND, _SOUND_SUPPORT, _WORD_SUPPORT).astype(np.float32)
        nobody = np.full(len(origin), -1, np.int32), np.zeros(len(origin), np.float32)
        return Direction(origin, goal, scale_rows(words, scale) + sounds, support, *nobody)

    backward = direction(1, matrix.T.tocsr(), alike.T.tocsr())
    return direction(0, matrix, alike), backward


def learn(prior: Direction, threads: int) -> Learned:
    """Learn from the direction's pairs: propose translations, then let them compete by EM."""
    shape = prior.strengths.shape
    proposals = sparse.csr_array(core.propose_translations(prior, threads), shape=shape)
    # As one complex matrix, the two line up on the union of their entries.
    both: Any = prior.strengths + 1j * proposals.astype(np.complex64)
    given, rows = both.data.real, np.repeat(np.arange(shape[0]), np.diff(both.indptr))

    def on_edges(values: NDArray[np.floating]) -> Matrix:
        return sparse.csr_array((values.astype(np.float32), both.indices, both.indptr), shape=shape)

    strengths = np.maximum(given, both.data.imag / 2)
    for _ in range(_EM_STEPS):
        counts, totals = core.count_translations(
            replace(prior, strengths=on_edges(strengths)), threads
        )
        counts = np.where(given > 0, counts, np.maximum(counts - _DISCOUNT, 0))
        strengths = (counts + given * prior.support[rows]) / (prior.support + totals)[rows]
    seen = on_edges(counts)
    seen.eliminate_zeros()
    return Learned(seen, totals)

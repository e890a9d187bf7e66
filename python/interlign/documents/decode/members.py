"""From pairs of documents to pairs of documents, which differ where there are duplicates."""

import numpy as np
from numpy.typing import NDArray

from interlign.documents.edges import Edges
from interlign.documents.prepare.dedup import DedupIndex


def pair_members(pairs: Edges, indexes: tuple[DedupIndex, DedupIndex]) -> Edges:
    """Pair the duplicates of two documents one to one, best pair first."""
    source, target = (index.members for index in indexes)
    pairs = pairs[np.lexsort((pairs.rows, -pairs.scores))]
    edge, step = _count_off(np.minimum(source.lengths[pairs.rows], target.lengths[pairs.cols]))
    pairs = pairs[edge]
    pairs = Edges.of(
        source.offsets[pairs.rows] + step, target.offsets[pairs.cols] + step, pairs.scores
    )
    return Edges(source.ids[pairs.rows], target.ids[pairs.cols], pairs.scores)


def rank_members(
    candidates: Edges, indexes: tuple[DedupIndex, DedupIndex], top: int
) -> tuple[Edges, NDArray[np.int64]]:
    """The best candidates of each source document with their ranks, the surest document first."""
    source, target = (index.members for index in indexes)
    edge, step = _count_off(np.minimum(target.lengths[candidates.cols], top))
    edges = candidates[edge]
    edges.cols = target.ids[target.offsets[edges.cols] + step]
    ranks = edges.ranks()
    edges, ranks = edges[ranks <= top], ranks[ranks <= top]

    best = np.zeros(len(source))
    best[edges.rows[ranks == 1]] = edges.scores[ranks == 1]
    edge, step = _count_off(source.lengths[edges.rows])
    edges, ranks = edges[edge], ranks[edge]
    members = source.offsets[edges.rows] + step
    order = np.lexsort((ranks, members, -best[edges.rows]))
    return Edges(source.ids[members], edges.cols, edges.scores)[order], ranks[order]


def _count_off(counts: NDArray[np.integer]) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """Each index as often as its count, and beside it 0, 1, 2 and so on."""
    index = np.repeat(np.arange(len(counts)), counts)
    return index, np.arange(len(index)) - (np.cumsum(counts) - counts)[index]


def pair_leftovers(pairs: Edges, indexes: tuple[DedupIndex, DedupIndex]) -> Edges:
    """Give each free source document the first free target document within its candidate_range."""
    source, target = indexes
    rows = np.flatnonzero(~np.isin(source.members.ids, pairs.rows))
    cols = np.flatnonzero(~np.isin(target.members.ids, pairs.cols))
    documents = source.member_documents[rows]
    begins, ends = (
        np.searchsorted(target.member_documents[cols], bound[documents]).tolist()
        for bound in source.candidate_range(target)
    )
    takers, taken, free = [], [], 0
    for taker, (begin, end) in enumerate(zip(begins, ends, strict=True)):
        if max(free, begin) < end:
            takers.append(taker)
            taken.append(max(free, begin))
            free = taken[-1] + 1
    return Edges(
        source.members.ids[rows[takers]], target.members.ids[cols[taken]], np.zeros(len(taken))
    )

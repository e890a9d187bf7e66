"""Evidence from dates: partners always lie within the window, and other documents rarely do."""

import numpy as np

from interlign.documents.edges import Edges
from interlign.documents.prepare.blocking import SPAN, UNDATED
from interlign.documents.rounds import LogOdds, Round


def date_evidence(state: Round, edges: Edges) -> LogOdds:
    """-log P(two dated documents of a group lie within the window); 0 if one has no date."""
    indexes = state.prepared.indexes
    if indexes[0].window is None:
        return np.zeros(len(edges), np.float32)
    chances = []
    for own, other, (begins, ends) in zip(
        indexes, indexes[::-1], state.prepared.ranges, strict=True
    ):
        first = own.keys - own.keys % SPAN
        dated = np.searchsorted(other.keys, first + UNDATED) - np.searchsorted(other.keys, first)
        chances.append(np.where(own.keys - first == UNDATED, 1, (ends - begins) / dated.clip(1)))
    return np.asarray(
        -np.log(np.maximum(chances[0][edges.rows], chances[1][edges.cols])), np.float32
    )

"""Documents with equal literals. Among the pages of one template, a search cannot tell them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from interlign._core import documents as core
from interlign.documents.edges import DocIds
from interlign.documents.rounds import Round
from interlign.ragged import Ragged

_LEAST_LITERALS = 2


def literal_candidates(state: Round) -> Iterator[tuple[DocIds, DocIds]]:
    """A hash join on the group, the numbers in their order and the names in any."""
    (rows, row_keys), (cols, col_keys) = (_sorted_keys(state, side) for side in (0, 1))
    (begins, ends), (own_begins, own_ends) = (
        [np.searchsorted(keys, row_keys, end) for end in ("left", "right")]
        for keys in (col_keys, row_keys)
    )
    few = np.maximum(ends - begins, own_ends - own_begins) <= state.count
    counts = (ends - begins) * few
    rows, cols = rows.repeat(counts), Ragged.gathered(cols, begins, counts).ids
    allowed = np.zeros(len(rows), bool)
    for first, last in (state.prepared.ranges[0], state.prepared.undated_ranges[0]):
        allowed |= (first[rows] <= cols) & (cols < last[rows])
    yield rows[allowed], cols[allowed]


def _sorted_keys(state: Round, side: int) -> tuple[DocIds, NDArray[np.uint64]]:
    literals, pool = state.prepared.literals[side], state.pools[side]
    enough = literals.lengths[pool] >= _LEAST_LITERALS
    keys = core.hash_literals(literals, pool[enough]) + state.blocks[side][enough].astype(np.uint64)
    order = np.argsort(keys, kind="stable")
    return pool[enough][order], keys[order]

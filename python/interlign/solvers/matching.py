"""Assignment and capacitated flow."""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign import _core
from interlign.errors import InputError
from interlign.execution.threads import thread_count
from interlign.solvers.matrices import MatrixLike, as_matrix

MIN_CAPACITY = 1e-9


def linear_assignment(
    cost_matrix: MatrixLike,
    maximize: bool = False,
    *,
    unmatched_cost: float | None = None,
    threads: int | None = None,
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Pair rows with columns at the least total cost, as scipy.optimize.linear_sum_assignment.

    Gives the rows, ascending, and their columns. An infinite cost, or an entry that a sparse matrix
    does not store, is a forbidden edge. The whole of the smaller side is matched, or ValueError is
    raised, unless `unmatched_cost` is given: that counts as the entry of each row of the smaller
    side that stays unmatched, so no pair costs more (with `maximize`, scores less) than it.
    """
    # For a small matrix, the checks below would take a third as long as the solving.
    is_plain = unmatched_cost is None and (threads is None or thread_count(threads) > 0)
    if is_plain and (pairs := _core.matching.assign_small(cost_matrix, bool(maximize))):
        return pairs
    _, rows, cols, _ = _transport(cost_matrix, Fraction(1), bool(maximize), unmatched_cost, threads)
    order = rows.argsort(kind="stable")
    return rows[order], cols[order]


def capacitated_flow(
    cost_matrix: MatrixLike,
    capacity: float = 0.6,
    *,
    unmatched_cost: float | None = None,
    threads: int | None = None,
) -> "sparse.csr_array[np.float64]":
    """The cheapest plan with entries from 0 to `capacity`: a soft, many-to-many matching.

    The smaller side of the plan sums to 1 and the larger to at most 1. Forbidden edges are as in
    linear_assignment(). With `unmatched_cost`, the smaller side may fall short of 1 at that cost
    for each unit; without it, a problem that has no plan raises ValueError.
    """
    share = _as_fraction(capacity)
    units, rows, cols, shape = _transport(cost_matrix, share, False, unmatched_cost, threads)
    amounts: NDArray[np.float64] = np.minimum(units / share.denominator, float(capacity))
    return sparse.csr_array((amounts, (rows, cols)), shape=shape)


def _transport(
    cost_matrix: MatrixLike,
    capacity: Fraction,
    maximize: bool,
    unmatched_cost: float | None,
    threads: int | None,
) -> tuple[NDArray[np.int64], NDArray[np.intp], NDArray[np.intp], tuple[int, int]]:
    """The optimal plan's units, rows, columns and shape; a row has `capacity.denominator` units."""
    if unmatched_cost is not None and not math.isfinite(unmatched_cost):
        raise InputError(f"unmatched_cost must be finite, not {unmatched_cost}")
    costs = as_matrix(cost_matrix)
    height, width = costs.shape
    if height > width:  # The core sends from the smaller side.
        costs = costs.T
    if not isinstance(costs, np.ndarray):
        costs = costs.tocsr()
        if not costs.has_canonical_format:
            costs = costs.copy()
            costs.sum_duplicates()
    units, indices, offsets = _core.matching.transport(
        costs,
        supply=capacity.denominator,
        edge_capacity=capacity.numerator,
        maximize=maximize,
        unmatched_cost=unmatched_cost,
        threads=thread_count(threads),
    )
    ends = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets)), indices.astype(np.intp)
    rows, cols = ends[::-1] if height > width else ends
    return units, rows, cols, (height, width)


def _as_fraction(capacity: float) -> Fraction:
    """A simple fraction within rounding of the capacity, so that flow is counted in whole units."""
    if not capacity >= MIN_CAPACITY:
        raise InputError(f"capacity must be at least {MIN_CAPACITY}, not {capacity}")
    exact = Fraction(min(float(capacity), 1.0))
    for digits in range(3, 19, 3):
        share = exact.limit_denominator(10**digits)
        if math.isclose(share, exact, rel_tol=1e-15):
            break
    return share

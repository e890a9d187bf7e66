"""Assignment and capacitated flow."""

import math
from fractions import Fraction
from typing import Any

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
    is_plain = unmatched_cost is None and threads is None
    if is_plain and (pairs := _core.matching.assign_small(cost_matrix, bool(maximize))):
        return pairs
    costs, transposed = _wide_costs(cost_matrix)
    rows, cols = _core.matching.assign(
        costs, bool(maximize), _checked_price(unmatched_cost), thread_count(threads)
    )
    if transposed:
        order = cols.argsort()
        return cols[order], rows[order]
    return rows, cols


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
    costs, transposed = _wide_costs(cost_matrix)
    units, cols, offsets = _core.matching.flow(
        costs,
        share.denominator,
        share.numerator,
        _checked_price(unmatched_cost),
        thread_count(threads),
    )
    amounts: NDArray[np.float64] = np.minimum(units / share.denominator, float(capacity))
    plan = sparse.csr_array((amounts, cols, offsets), shape=costs.shape)
    plan.sort_indices()
    return plan.T.tocsr() if transposed else plan


def _wide_costs(cost_matrix: MatrixLike) -> tuple["NDArray[Any] | sparse.csr_array[Any]", bool]:
    """The costs with the smaller side as rows, and whether that transposed them."""
    matrix = as_matrix(cost_matrix)
    transposed = matrix.shape[0] > matrix.shape[1]
    if transposed:
        matrix = matrix.T
    if isinstance(matrix, np.ndarray):
        return matrix, transposed
    costs = matrix.tocsr()
    if not costs.has_canonical_format:
        costs = costs.copy()
        costs.sum_duplicates()
    return costs, transposed


def _checked_price(unmatched_cost: float | None) -> float | None:
    if unmatched_cost is not None and not math.isfinite(unmatched_cost):
        raise InputError(f"unmatched_cost must be finite, not {unmatched_cost}")
    return unmatched_cost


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

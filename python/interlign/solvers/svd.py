"""Randomized truncated singular value decomposition."""

from collections.abc import Sequence
from operator import index
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign import _core
from interlign.errors import InputError
from interlign.execution.threads import parallel_map, thread_count
from interlign.solvers.matrices import Matrix, MatrixLike
from interlign.solvers.products import as_factors


def randomized_svd(
    matrix: "MatrixLike | Sequence[MatrixLike]",
    rank: int = 300,
    *,
    seed: int = 0,
    oversampling: int = 20,
    power_iterations: int | None = None,
    threads: int | None = None,
) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """The largest singular values, descending, with their vectors: matrix ≈ (u * s) @ vt.

    `matrix` is dense or sparse, or a list or tuple of such factors, whose product is never formed.
    A rank above the smaller side gives way to it. More `oversampling` (extra vectors) or more
    `power_iterations` (by default 3, or 5 for a rank under a tenth of the smaller side) buy
    accuracy. The result is float32 if every factor is, else float64.
    """
    for name, value, least in [
        ("rank", rank, 1),
        ("oversampling", oversampling, 0),
        ("power_iterations", power_iterations or 0, 0),
    ]:
        if index(value) < least:
            raise InputError(f"{name} must be at least {least}, not {value}")
    threads = thread_count(threads)
    is_product = isinstance(matrix, list | tuple) and len(matrix) > 0 and np.ndim(matrix[0]) == 2
    factors = as_factors(matrix if is_product else [matrix])  # type: ignore[arg-type]
    height, width, dtype = factors[0].shape[0], factors[-1].shape[1], factors[0].dtype
    rank = min(rank, height, width)

    factors[0], rows = _without_empty_rows(factors[0], rank)
    last, cols = _without_empty_rows(factors[-1].T, rank)
    factors[-1] = last.T
    u, v = np.empty((len(rows), rank), dtype), np.empty((len(cols), rank), dtype)
    s = np.empty(rank, dtype)
    if power_iterations is None:
        # The smaller the share of the spectrum that is kept, the flatter it is at the cut.
        power_iterations = 5 if 10 * rank < min(len(rows), len(cols)) else 3
    if rank > 0:
        both_ways = list(parallel_map(_both_ways_by_rows, factors, threads))
        forward = [factor for factor, _ in both_ways]
        backward = [transpose for _, transpose in reversed(both_ways)]
        sides = (forward, backward, u, s, v) if len(u) <= len(v) else (backward, forward, v, s, u)
        _core.linalg.svd(
            *sides, oversampling, power_iterations, seed=index(seed) % 2**64, threads=threads
        )
    return _spread(u, rows, height), s, _spread(v, cols, width).T


def _both_ways_by_rows(matrix: Matrix) -> tuple[Matrix, Matrix]:
    if isinstance(matrix, np.ndarray):
        return matrix, matrix.T
    return matrix.tocsr(), matrix.T.tocsr()


def _without_empty_rows(matrix: Matrix, least: int) -> tuple[Matrix, NDArray[np.intp]]:
    """A matrix of the rows that store something, but no fewer than `least`, and their numbers."""
    if isinstance(matrix, np.ndarray):
        return matrix, np.arange(len(matrix))
    if isinstance(matrix, sparse.csr_array):
        kept = np.diff(matrix.indptr) > 0
    else:
        kept = np.zeros(matrix.shape[0], bool)
        kept[matrix.indices] = True
    kept[np.flatnonzero(~kept)[: max(0, least - np.count_nonzero(kept))]] = True
    rows = np.flatnonzero(kept)
    return (matrix if kept.all() else matrix[rows]), rows


def _spread(vectors: NDArray[Any], rows: NDArray[np.intp], size: int) -> NDArray[Any]:
    if len(rows) == size:
        return vectors
    spread = np.zeros((size, vectors.shape[1]), vectors.dtype)
    spread[rows] = vectors
    return spread

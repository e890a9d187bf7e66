"""Matrix products that give the same bytes at any thread count, whatever BLAS is set to."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign import _core
from interlign.errors import InputError
from interlign.execution.threads import thread_count
from interlign.solvers.matrices import Matrix, MatrixLike, as_matrix


def matmul(a: MatrixLike, b: MatrixLike, *, threads: int | None = None) -> NDArray[Any]:
    """The dense product of two matrices, at most one of them sparse; float32 if both are."""
    left, right = as_factors([a, b])
    if not isinstance(right, np.ndarray):
        if not isinstance(left, np.ndarray):
            raise InputError("one of the two factors must be dense")
        return matmul(right.T, left.T, threads=threads).T
    if not isinstance(left, np.ndarray):
        left, right = left.tocsr(), np.ascontiguousarray(right)
    product = np.empty((left.shape[0], right.shape[1]), left.dtype)
    _core.linalg.multiply([left, right], product, thread_count(threads))
    return product


def sampled_product(
    a: MatrixLike, b: MatrixLike, rows: NDArray[np.int32], cols: NDArray[np.int32], *, threads: int
) -> NDArray[np.float32]:
    """The entries (a @ b.T)[rows, cols] in float32, quickest if equal rows are adjacent."""
    left, right = (
        np.ascontiguousarray(m, np.float32) if isinstance(m, np.ndarray) else m.tocsr()
        for m in map(as_matrix, (a, b))
    )
    return _core.linalg.sampled_product([left, right], rows, cols, threads)


def as_factors(given: Sequence[Any]) -> list[Matrix]:
    """Matrices that can be multiplied in this order, all float32 or else all float64."""
    factors = [as_matrix(factor) for factor in given]
    for left, right in pairwise(factors):
        if left.shape[1] != right.shape[0]:
            raise InputError(f"cannot multiply matrices of shapes {left.shape} and {right.shape}")
    dtype = np.float32 if all(factor.dtype == np.float32 for factor in factors) else np.float64
    return [
        np.require(factor, dtype, "A")
        if isinstance(factor, np.ndarray)
        else factor.astype(dtype, copy=False)
        for factor in factors
    ]

"""The interlingual subspace: TF-IDF vectors, and the paper's Eqs. 6 to 8 over them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign.lexicon.priors import Matrix
from interlign.lexicon.table import unit_rows
from interlign.solvers import randomized_svd
from interlign.solvers.products import matmul

Dense = NDArray[np.float32]

RANK = 300


@dataclass
class Weighting:
    """Term counts to TF-IDF vectors of unit length over a chosen vocabulary."""

    terms: NDArray[np.int32]
    idf: Dense
    log_counts: bool

    @classmethod
    def fit(cls, counts: Matrix, terms: NDArray[np.integer], log_counts: bool) -> "Weighting":
        documents = np.bincount(counts.indices, minlength=counts.shape[1])[terms]
        idf = np.log((counts.shape[0] + 1) / np.maximum(documents, 1))
        return cls(terms.astype(np.int32), idf.astype(np.float32), log_counts)

    def __call__(self, counts: Matrix) -> Matrix:
        vectors = counts[:, self.terms]
        if self.log_counts:
            vectors.data = 1 + np.log(vectors.data)
        vectors.data *= self.idf[vectors.indices]
        return unit_rows(vectors)


@dataclass
class Projection:
    """One language's way into the subspace."""

    weighting: Weighting
    matrix: "Dense | Matrix"
    centre: Dense | None = None
    """Subtracted after the projection."""

    def __call__(self, counts: Matrix, threads: int) -> "Dense | Matrix":
        vectors = self.weighting(counts)
        if not isinstance(self.matrix, np.ndarray):
            return unit_rows(vectors @ self.matrix)
        projected = matmul(vectors, self.matrix, threads=threads)
        if self.centre is not None:
            projected[np.diff(vectors.indptr) > 0] -= self.centre
        norms = np.sqrt(np.square(projected).sum(axis=1, keepdims=True))
        return np.asarray(projected / np.maximum(norms, 1e-20), np.float32)


def shared_subspace(
    factors: list[Any], rank: int, *, refinements: int = 0, seed: int, threads: int, **accuracy: int
) -> tuple[Dense, Dense]:
    """U and V of Eq. 8 for the cross-covariance X Π Yᵀ, given as factors."""
    u, values, vt = randomized_svd(factors, rank, seed=seed, threads=threads, **accuracy)
    # Beyond the rank of the product, the two sides' directions have nothing to do with each other.
    real = values > 1e-5 * values.max(initial=0)
    u, v = u[:, real], vt[real].T
    for _ in range(refinements if real.any() else 0):
        u, v = refine(factors, v, threads)
    return u, v


def refine(factors: list[Any], v: Dense, threads: int) -> tuple[Dense, Dense]:
    """Eqs. 6 and 7. The eigenvectors of C V Vᵀ Cᵀ are the left singular vectors of C V."""

    def left_and_right(chain: list[Any], basis: Dense) -> tuple[Dense, Dense]:
        for factor in reversed(chain):
            basis = matmul(factor, basis, threads=threads)
        left, _, right = randomized_svd(basis, basis.shape[1], power_iterations=0, threads=threads)
        return left, right.T

    u, _ = left_and_right(factors, v)
    v, rotation = left_and_right([factor.T for factor in reversed(factors)], u)
    # The equations leave a rotation open; this one pairs each column of U with its column of V.
    return matmul(u, rotation, threads=threads), v

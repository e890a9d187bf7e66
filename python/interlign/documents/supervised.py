"""The paper's baselines that learn a subspace from known pairs: regularised CCA and OPCA."""

from collections.abc import Callable

import numpy as np
from threadpoolctl import threadpool_limits

from interlign.documents.settings import Settings
from interlign.documents.subspace import Dense, Projection, Weighting, shared_subspace
from interlign.errors import InputError
from interlign.lexicon.priors import Matrix
from interlign.solvers import randomized_svd
from interlign.solvers.products import matmul

REGULARISATION = {"cca": 0.5, "opca": 0.1}
MOST_CELLS = 200_000_000
MOST_RANK = 6000


def fit_supervised(
    weightings: tuple[Weighting, Weighting],
    counts: tuple[Matrix, Matrix],
    settings: Settings,
    threads: int,
) -> tuple[Projection, Projection]:
    """Row i of the two count matrices is a training pair."""
    vectors = [weighting(side) for weighting, side in zip(weightings, counts, strict=True)]
    seen = [np.flatnonzero(np.bincount(side.indices, minlength=1)) for side in vectors]
    pairs, words = counts[0].shape[0], sum(map(len, seen))
    if pairs * words > MOST_CELLS or min(pairs, words) > MOST_RANK:
        raise InputError(
            f"{pairs:,} training pairs over {words:,} words are past the limit of "
            f"{settings.method}; use fewer pairs or a smaller vocabulary"
        )
    if pairs < 2 or not all(map(len, seen)):
        raise InputError("training needs at least two pairs that share words with the collections")
    dense = [side[:, columns].toarray() for side, columns in zip(vectors, seen, strict=True)]
    means = [side.mean(axis=0) for side in dense]
    source, target = (side - mean for side, mean in zip(dense, means, strict=True))

    ridge = settings.regularisation or REGULARISATION[settings.method]
    fit = _cca if settings.method == "cca" else _opca
    projections = []
    for weighting, columns, mean, directions in zip(
        weightings, seen, means, fit(source, target, ridge, settings, threads), strict=True
    ):
        matrix = np.zeros((len(weighting.terms), directions.shape[1]), np.float32)
        matrix[columns] = directions
        projections.append(Projection(weighting, matrix, matmul(mean[None], directions)[0]))
    return projections[0], projections[1]


def _cca(
    source: Dense, target: Dense, ridge: float, settings: Settings, threads: int
) -> tuple[Dense, Dense]:
    """With each covariance regularised as (1 - λ) X Xᵀ + λ I."""
    scale = np.float32(np.sqrt(1 - ridge))
    left, right = (_whitener(side * scale, ridge, threads) for side in (source, target))
    factors = [left(source.T), right(target.T).T]
    u, v = shared_subspace(factors, settings.rank, seed=settings.seed, threads=threads)
    return left(u), right(v)


def _opca(
    source: Dense, target: Dense, ridge: float, settings: Settings, threads: int
) -> tuple[Dense, Dense]:
    """Most variance of documents for least between partners (Platt, Toutanova and Yih 2010)."""
    whiten = _whitener(np.hstack([source, -target]) / np.float32(np.sqrt(2)), ridge, threads)
    documents = np.block([[source.T, np.zeros_like(source.T)], [np.zeros_like(target.T), target.T]])
    u, _, _ = randomized_svd(whiten(documents), settings.rank, seed=settings.seed, threads=threads)
    directions = whiten(u)
    return directions[: source.shape[1]], directions[source.shape[1] :]


def _whitener(rows: Dense, ridge: float, threads: int) -> Callable[[Dense], Dense]:
    """Multiplies by (rowsᵀ rows + ridge I) to the power -1/2, through the smaller Gram matrix."""
    wide = rows.shape[0] < rows.shape[1]
    short = rows if wide else rows.T
    with threadpool_limits(1):  # LAPACK's rounding depends on its number of threads.
        values, vectors = np.linalg.eigh(matmul(short, short.T, threads=threads))
    real = values > 1e-6 * values[-1]
    values, basis = values[real], vectors[:, real]
    if wide:
        basis = matmul(rows.T, basis / np.sqrt(values), threads=threads)
    rest = np.float32(ridge**-0.5)
    change = ((values + ridge) ** -0.5 - rest)[:, None]

    def whiten(matrix: Dense) -> Dense:
        inside = change * matmul(basis.T, matrix, threads=threads)
        return np.asarray(rest * matrix + matmul(basis, inside, threads=threads))

    return whiten

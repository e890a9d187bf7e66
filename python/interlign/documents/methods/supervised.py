"""The paper's baselines that learn a subspace from known pairs: regularised CCA and OPCA."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
from threadpoolctl import threadpool_limits

from interlign.corpus.corpus import read_corpus
from interlign.documents.methods.vectors import CosineGraph, Projections, VectorMethod, Weightings
from interlign.documents.prepare import Prepared
from interlign.documents.subspace import RANK, Dense, Projection, shared_subspace
from interlign.errors import InputError
from interlign.execution.progress import stage
from interlign.execution.runner import Runner
from interlign.io.collections import open_collection
from interlign.io.tables.pairs import read_pairs
from interlign.lexicon.priors import Matrix
from interlign.options.align import MatchOptions
from interlign.solvers import randomized_svd
from interlign.solvers.products import matmul
from interlign.text.terms import Bagger

MOST_CELLS = 200_000_000
MOST_RANK = 6000


class _Supervised(VectorMethod):
    options = ("rank", "vocabulary", "regularisation", "train")
    ridge: ClassVar[float]
    directions: Callable[[Dense, Dense, float, MatchOptions, int], tuple[Dense, Dense]]

    def fit(self, graph: CosineGraph, weightings: Weightings) -> Projections:
        counts = _training_counts(graph.prepared, graph.options, graph.runner)
        with stage("Training"):
            return _fit(self, weightings, counts, graph.options, graph.runner.threads)


def _training_counts(prepared: Prepared, options: MatchOptions, runner: Runner) -> list[Matrix]:
    """The term counts of the known pairs, a row for each."""
    *sources, known = options.train or ()
    gold, counts = read_pairs(known), []
    for source, keys, terms in zip(
        sources, (gold.source, gold.target), prepared.terms, strict=True
    ):
        collection = open_collection(
            source, name="train", language=terms.language, **options.reading
        )
        corpus = read_corpus(collection, runner)
        row_of = {str(key): row for row, key in enumerate(corpus.ids)}
        if missing := [key for key in keys if key not in row_of]:
            raise InputError(
                f"{collection.name}: the training pairs name {missing[0]!r}, which is not here"
            )
        texts = corpus.texts.select(np.array([row_of[key] for key in keys], int))
        words = corpus.word_lines()
        counts.append(Bagger(terms, words, terms.table.find(words))(texts, runner.threads).counts())
    return counts


def _fit(
    method: _Supervised,
    weightings: Weightings,
    counts: list[Matrix],
    options: MatchOptions,
    threads: int,
) -> Projections:
    vectors = [weighting(side) for weighting, side in zip(weightings, counts, strict=True)]
    seen = [np.flatnonzero(np.bincount(side.indices, minlength=1)) for side in vectors]
    pairs, words = counts[0].shape[0], sum(map(len, seen))
    if pairs * words > MOST_CELLS or min(pairs, words) > MOST_RANK:
        raise InputError(
            f"{pairs:,} training pairs over {words:,} words are past the limit of "
            f"{method.name}; use fewer pairs or a smaller vocabulary"
        )
    if pairs < 2 or not all(map(len, seen)):
        raise InputError("training needs at least two pairs that share words with the collections")
    dense = [side[:, columns].toarray() for side, columns in zip(vectors, seen, strict=True)]
    means = [side.mean(axis=0) for side in dense]
    source, target = (side - mean for side, mean in zip(dense, means, strict=True))

    ridge = options.regularisation or method.ridge
    projections = []
    for weighting, columns, mean, directions in zip(
        weightings,
        seen,
        means,
        method.directions(source, target, ridge, options, threads),
        strict=True,
    ):
        matrix = np.zeros((len(weighting.terms), directions.shape[1]), np.float32)
        matrix[columns] = directions
        projections.append(Projection(weighting, matrix, matmul(mean[None], directions)[0]))
    return projections[0], projections[1]


def _cca(
    source: Dense, target: Dense, ridge: float, options: MatchOptions, threads: int
) -> tuple[Dense, Dense]:
    """With each covariance regularised as (1 - λ) X Xᵀ + λ I."""
    if ridge > 1:
        raise InputError(f"regularisation must be at most 1 for cca, not {ridge}")
    scale = np.float32(np.sqrt(1 - ridge))
    left, right = (_whitener(side * scale, ridge, threads) for side in (source, target))
    factors = [left(source.T), right(target.T).T]
    u, v = shared_subspace(factors, options.rank or RANK, seed=options.seed, threads=threads)
    return left(u), right(v)


def _opca(
    source: Dense, target: Dense, ridge: float, options: MatchOptions, threads: int
) -> tuple[Dense, Dense]:
    """Most variance of documents for least between partners (Platt, Toutanova and Yih 2010)."""
    whiten = _whitener(np.hstack([source, -target]) / np.float32(np.sqrt(2)), ridge, threads)
    documents = np.block([[source.T, np.zeros_like(source.T)], [np.zeros_like(target.T), target.T]])
    u, _, _ = randomized_svd(
        whiten(documents), options.rank or RANK, seed=options.seed, threads=threads
    )
    directions = whiten(u)
    return directions[: source.shape[1]], directions[source.shape[1] :]


class Cca(_Supervised):
    name, ridge, directions = "cca", 0.5, staticmethod(_cca)


class Opca(_Supervised):
    name, ridge, directions = "opca", 0.1, staticmethod(_opca)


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

"""The method of Jagarlamudi, Daumé and Udupa (2011), and its word-by-word baseline."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign.documents.candidates import Reach
from interlign.documents.edges import Edges
from interlign.documents.settings import Settings
from interlign.documents.subspace import Dense, Projection, Weighting, shared_subspace, unit_rows
from interlign.errors import InputError
from interlign.execution.progress import stage
from interlign.execution.threads import parallel_map
from interlign.lexicon.priors import Matrix
from interlign.solvers import capacitated_flow, linear_assignment
from interlign.solvers.products import matmul

MOST_CELLS = 400_000_000
VOCABULARY = 2000
_LEAST_DOCUMENTS = 5
_ROWS_AT_ONCE = 256
_WORST = 3.0  # Beyond any distance or negated cosine of unit vectors.


def check_size(method: str, source: int, target: int) -> None:
    if source * target > MOST_CELLS:
        raise InputError(
            f"the method {method} compares all {source:,} x {target:,} documents, past its limit "
            f"of {MOST_CELLS:,} pairs; the default method, auto, has no such limit"
        )


def choose_vocabulary(counts: Matrix, size: int | str | None) -> Weighting:
    """The commonest words among those that at least five documents repeat.

    Where fewer than 2,000 words pass that rule, the commonest of the others make up the number.
    """
    width = counts.shape[1]
    totals = np.bincount(counts.indices, counts.data, width)
    passing = np.bincount(counts.indices[counts.data > 1], minlength=width) >= _LEAST_DOCUMENTS
    present = np.flatnonzero(totals)
    ranked = present[np.lexsort((-totals[present], ~passing[present]))]
    ranked = ranked[: max(np.count_nonzero(passing), VOCABULARY)]
    chosen = ranked if size == "all" else ranked[: int(size or VOCABULARY)]
    return Weighting.fit(counts, np.sort(chosen), log_counts=False)


def word_by_word(
    weightings: tuple[Weighting, Weighting], dictionary: Matrix
) -> tuple[Projection, Projection]:
    """Each source word is replaced with its translations."""
    source, target = weightings
    identity = sparse.eye_array(len(target.terms), dtype=np.float32, format="csr")
    return Projection(source, dictionary), Projection(target, identity)


def dictionary_distances(vectors: tuple[Matrix, Matrix], dictionary: Matrix, threads: int) -> Dense:
    """Euclidean distances between the documents as bags of dictionary entries, of unit length."""
    entries = dictionary.tocoo()
    weights, numbers = np.sqrt(entries.data), np.arange(entries.nnz)
    source, target = (
        unit_rows(
            side @ sparse.csr_array((weights, (words, numbers)), (side.shape[1], entries.nnz))
        )
        for side, words in zip(vectors, (entries.row, entries.col), strict=True)
    )
    squares = dot_products(source, target, threads)
    squares *= -2
    squares += 2
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def interlingual(
    weightings: tuple[Weighting, Weighting],
    counts: tuple[Matrix, Matrix],
    dictionary: Matrix,
    reaches: tuple[Reach, Reach] | None,
    settings: Settings,
    threads: int,
) -> tuple[Projection, Projection]:
    """Noisy alignments by the dictionary (Eq. 1), then the subspace that respects them (Eq. 8)."""
    source, target = weightings[0](counts[0]), weightings[1](counts[1])
    with stage("Noisy alignments"):
        costs = dictionary_distances((source, target), dictionary, threads)
        _forbid(costs, reaches, np.inf)
        # A document must be able to send all that it has.
        capacity = max(settings.capacity, 1 / max(costs.shape))
        price = _WORST if reaches else None
        plan = capacitated_flow(costs, capacity, unmatched_cost=price, threads=threads)
    with stage("Subspace"):
        u, v = shared_subspace(
            [source.T, plan.astype(np.float32), target],
            settings.rank,
            refinements=settings.refine,
            seed=settings.seed,
            threads=threads,
        )
    return Projection(weightings[0], u), Projection(weightings[1], v)


def match_vectors(
    source: Any, target: Any, reaches: tuple[Reach, Reach] | None, top: int | None, threads: int
) -> Edges:
    """The matching of highest total cosine, or each source document's `top` nearest."""
    with stage("Matching"):
        cosines = dot_products(source, target, threads)
        np.clip(cosines, -1, 1, out=cosines)
        _forbid(cosines, reaches, -np.inf)
        if top is None:
            price = -_WORST if reaches else None
            rows, cols = linear_assignment(cosines, True, unmatched_cost=price, threads=threads)
        else:
            nearest = [np.argsort(-row, kind="stable")[:top].copy() for row in cosines]
            rows, cols = (
                np.repeat(np.arange(len(nearest)), len(nearest[0])),
                np.concatenate(nearest),
            )
    edges = Edges.of(rows, cols, cosines[rows, cols])
    return edges[np.isfinite(edges.scores)]


def dot_products(source: Any, target: Any, threads: int) -> Dense:
    """Of each row of one matrix with each row of the other; both dense or both sparse."""
    if isinstance(source, np.ndarray):
        return matmul(source, target.T, threads=threads)
    products = np.empty((source.shape[0], target.shape[0]), np.float32)

    def fill(start: int) -> None:
        block = source[start : start + _ROWS_AT_ONCE].T.toarray(order="C")
        products[start : start + _ROWS_AT_ONCE] = matmul(target, block, threads=1).T

    list(parallel_map(fill, range(0, len(products), _ROWS_AT_ONCE), threads))
    return products


def _forbid(matrix: NDArray[np.float32], reaches: tuple[Reach, Reach] | None, value: float) -> None:
    """Overwrite the pairs that lie in different groups or too many days apart."""
    if reaches is None:
        return
    (begins, ends), (back_begins, back_ends) = reaches
    for row, values in enumerate(matrix):
        allowed = (back_begins <= row) & (row < back_ends)
        allowed[begins[row] : ends[row]] = True
        values[~allowed] = value

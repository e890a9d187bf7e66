"""The method of Jagarlamudi, Daumé and Udupa (2011), and its word-by-word baseline."""

from abc import abstractmethod
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign.documents.edges import Edges
from interlign.documents.methods.base import Method, Outcome
from interlign.documents.model import DocumentModel
from interlign.documents.model_fitting import make_model
from interlign.documents.prepare import Prepared
from interlign.documents.prepare.dedup import CandidateRange
from interlign.documents.subspace import (
    RANK,
    Dense,
    Projection,
    Weighting,
    shared_subspace,
    unit_rows,
)
from interlign.errors import InputError
from interlign.execution.progress import stage
from interlign.execution.runner import Runner
from interlign.execution.threads import parallel_map
from interlign.lexicon.priors import Matrix, link_matrix
from interlign.options.align import MatchOptions
from interlign.solvers import capacitated_flow, linear_assignment
from interlign.solvers.products import matmul

MOST_CELLS = 400_000_000
VOCABULARY, CAPACITY = 2000, 0.6
_LEAST_DOCUMENTS = 5
_ROWS_AT_ONCE = 256
_WORST = 3.0  # Beyond any distance or negated cosine of unit vectors.


Weightings = tuple[Weighting, Weighting]
Projections = tuple[Projection, Projection]


class VectorMethod(Method):
    """Projects both sides into one space, and matches by cosine on the complete graph."""

    @abstractmethod
    def fit(
        self, prepared: Prepared, weightings: Weightings, options: MatchOptions, runner: Runner
    ) -> Projections: ...

    def run(
        self, prepared: Prepared, model: DocumentModel | None, options: MatchOptions, runner: Runner
    ) -> Outcome:
        rows, cols = map(len, prepared.bags)
        if not rows * cols:
            raise InputError(f"the method {self.name} found no document with words to compare")
        if rows * cols > MOST_CELLS:
            raise InputError(
                f"the method {self.name} compares all {rows:,} x {cols:,} documents, past its "
                f"limit of {MOST_CELLS:,} pairs; the default method, auto, has no such limit"
            )
        counts = [side.bags.counts() for side in prepared.bags]
        if model is None:
            source, target = (choose_vocabulary(side, options.vocabulary) for side in counts)
            projections = self.fit(prepared, (source, target), options, runner)
        else:
            projections = model.projections
        first, second = (
            p(side, runner.threads) for p, side in zip(projections, counts, strict=True)
        )
        ranges = prepared.ranges if options.fields else None
        edges = match_vectors(first, second, ranges, options.top, runner.threads)
        return Outcome(edges, None, partial(_model, model, self.name, prepared, projections))


def _model(given: DocumentModel | None, *parts: Any) -> DocumentModel:
    return given or make_model(*parts)


class WordByWord(VectorMethod):
    """Each source word is replaced with its translations."""

    name, options, needs_dictionary = "word-by-word", ("vocabulary",), True

    def fit(
        self, prepared: Prepared, weightings: Weightings, options: MatchOptions, runner: Runner
    ) -> Projections:
        source, target = weightings
        identity = sparse.eye_array(len(target.terms), dtype=np.float32, format="csr")
        dictionary = _dictionary(self.name, prepared, weightings)
        return Projection(source, dictionary), Projection(target, identity)


class PaperMethod(VectorMethod):
    """Noisy alignments by the dictionary (Eq. 1), then the subspace that respects them (Eq. 8)."""

    name, options, needs_dictionary = "paper", ("capacity", "rank", "refine", "vocabulary"), True

    def fit(
        self, prepared: Prepared, weightings: Weightings, options: MatchOptions, runner: Runner
    ) -> Projections:
        dictionary, threads = _dictionary(self.name, prepared, weightings), runner.threads
        source, target = (
            w(side.bags.counts()) for w, side in zip(weightings, prepared.bags, strict=True)
        )
        ranges = prepared.ranges if options.fields else None
        with stage("Noisy alignments"):
            costs = dictionary_distances((source, target), dictionary, threads)
            _forbid(costs, ranges, np.inf)
            # A document must be able to send all that it has.
            capacity = max(options.capacity or CAPACITY, 1 / max(costs.shape))
            price = _WORST if ranges else None
            plan = capacitated_flow(costs, capacity, unmatched_cost=price, threads=threads)
        with stage("Subspace"):
            u, v = shared_subspace(
                [source.T, plan.astype(np.float32), target],
                options.rank or RANK,
                refinements=options.refine or 0,
                seed=options.seed,
                threads=threads,
            )
        return Projection(weightings[0], u), Projection(weightings[1], v)


def _dictionary(method: str, prepared: Prepared, weightings: Weightings) -> Matrix:
    shape = prepared.bags[0].bags.term_count, prepared.bags[1].bags.term_count
    dictionary = link_matrix([prepared.entries], shape)[weightings[0].terms][:, weightings[1].terms]
    if not dictionary.nnz:
        raise InputError(
            f"the method {method} needs a dictionary that fits these languages, and no entry "
            "joins a word of the source to a word of the target"
        )
    return dictionary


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


def match_vectors(
    source: Any,
    target: Any,
    ranges: tuple[CandidateRange, CandidateRange] | None,
    top: int | None,
    threads: int,
) -> Edges:
    """The matching of highest total cosine, or each source document's `top` nearest."""
    with stage("Matching"):
        cosines = dot_products(source, target, threads)
        np.clip(cosines, -1, 1, out=cosines)
        _forbid(cosines, ranges, -np.inf)
        if top is None:
            price = -_WORST if ranges else None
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


def _forbid(
    matrix: NDArray[np.float32], ranges: tuple[CandidateRange, CandidateRange] | None, value: float
) -> None:
    """Overwrite the pairs that lie in different groups or too many days apart."""
    if ranges is None:
        return
    (begins, ends), (back_begins, back_ends) = ranges
    for row, values in enumerate(matrix):
        allowed = (back_begins <= row) & (row < back_ends)
        allowed[begins[row] : ends[row]] = True
        values[~allowed] = value

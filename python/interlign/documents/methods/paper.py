"""The method of Jagarlamudi, Daumé and Udupa (2011), and its word-by-word baseline."""

import numpy as np
from scipy import sparse

from interlign.documents.methods.vectors import (
    WORST,
    CosineGraph,
    Projections,
    VectorMethod,
    Weightings,
)
from interlign.documents.prepare import Prepared
from interlign.documents.subspace import RANK, Dense, Projection, shared_subspace
from interlign.errors import InputError
from interlign.execution.progress import stage
from interlign.lexicon.priors import Matrix, link_matrix
from interlign.lexicon.table import unit_rows
from interlign.solvers import capacitated_flow

CAPACITY = 0.6


class WordByWord(VectorMethod):
    """Each source word is replaced with its translations."""

    name, options, needs_dictionary = "word-by-word", ("vocabulary",), True

    def fit(self, graph: CosineGraph, weightings: Weightings) -> Projections:
        source, target = weightings
        identity = sparse.eye_array(len(target.terms), dtype=np.float32, format="csr")
        dictionary = _dictionary(self.name, graph.prepared, weightings)
        return Projection(source, dictionary), Projection(target, identity)


class PaperMethod(VectorMethod):
    """Noisy alignments by the dictionary (Eq. 1), then the subspace that respects them (Eq. 8)."""

    name, options, needs_dictionary = "paper", ("capacity", "rank", "refine", "vocabulary"), True

    def fit(self, graph: CosineGraph, weightings: Weightings) -> Projections:
        prepared, options = graph.prepared, graph.options
        dictionary = _dictionary(self.name, prepared, weightings)
        source, target = (
            w(side.bags.counts()) for w, side in zip(weightings, prepared.bags, strict=True)
        )
        with stage("Noisy alignments"):
            plan = _noisy_alignments(graph, *entry_bags((source, target), dictionary))
        with stage("Subspace"):
            u, v = shared_subspace(
                [source.T, plan, target],
                options.rank or RANK,
                refinements=options.refine or 0,
                seed=options.seed,
                threads=graph.runner.threads,
            )
        return Projection(weightings[0], u), Projection(weightings[1], v)


def _noisy_alignments(graph: CosineGraph, source: Matrix, target: Matrix) -> Matrix:
    shape = source.shape[0], target.shape[0]
    costs: Dense | sparse.csr_array[np.float64]
    if graph.is_complete:
        costs = _to_distances(graph.all_cosines(source, target))
        price = WORST if graph.options.fields else None
    else:
        edges = graph.candidate_cosines(source, target)
        edges.scores = distances = _to_distances(edges.scores)
        # Flow that no candidate takes would go to a document about as far as the worse of them.
        costs, price = edges.matrix(shape), float(np.quantile(distances, 0.75)) if len(edges) else 0
    # A document must be able to send all that it has.
    capacity = max(graph.options.capacity or CAPACITY, 1 / max(shape))
    plan = capacitated_flow(costs, capacity, unmatched_cost=price, threads=graph.runner.threads)
    return plan.astype(np.float32)


def _to_distances(cosines: Dense) -> Dense:
    """In place: |x - y| = sqrt(2 - 2 cos) for unit vectors."""
    cosines *= -2
    cosines += 2
    return np.sqrt(cosines, out=cosines)


def entry_bags(vectors: tuple[Matrix, Matrix], dictionary: Matrix) -> tuple[Matrix, Matrix]:
    """The documents as bags of dictionary entries, of unit length."""
    entries = dictionary.tocoo()
    weights, numbers = np.sqrt(entries.data), np.arange(entries.nnz)
    source, target = (
        unit_rows(
            side @ sparse.csr_array((weights, (words, numbers)), (side.shape[1], entries.nnz))
        )
        for side, words in zip(vectors, (entries.row, entries.col), strict=True)
    )
    return source, target


def _dictionary(method: str, prepared: Prepared, weightings: Weightings) -> Matrix:
    shape = prepared.bags[0].bags.term_count, prepared.bags[1].bags.term_count
    dictionary = link_matrix([prepared.entries], shape)[weightings[0].terms][:, weightings[1].terms]
    if not dictionary.nnz:
        raise InputError(
            f"the method {method} needs a dictionary that fits these languages, and no entry "
            "joins a word of the source to a word of the target"
        )
    return dictionary

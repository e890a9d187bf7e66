"""Methods that project both sides into one space, and match by cosine."""

from abc import abstractmethod
from functools import cached_property, partial
from typing import Any

import numpy as np

from interlign.documents.config import AutoConfig
from interlign.documents.edges import DocIds, Edges
from interlign.documents.methods.base import Method, Outcome
from interlign.documents.model import DocumentModel
from interlign.documents.model_fitting import extended, make_model
from interlign.documents.prepare import Prepared
from interlign.documents.retrieve import retrieve
from interlign.documents.retrieve.lexical import lexical_candidates
from interlign.documents.rounds import Round
from interlign.documents.subspace import Dense, Projection, Weighting
from interlign.errors import InputError
from interlign.execution.progress import stage
from interlign.execution.runner import Runner
from interlign.execution.threads import parallel_map
from interlign.lexicon.priors import Matrix, TermLinks
from interlign.lexicon.table import TranslationTable, prior_tables
from interlign.options.align import MatchOptions
from interlign.solvers import linear_assignment
from interlign.solvers.products import matmul, sampled_product

# Up to this many pairs, the complete graph is solved as published, in a few seconds and 1 GB.
COMPLETE_PAIRS = 100_000_000
VOCABULARY = 2000
WORST = 3.0  # Beyond any distance or negated cosine of unit vectors.
_CANDIDATES, _PASSES, _NEIGHBOUR_WORDS = 12, 4, 4
_LEAST_DOCUMENTS = 5
_ROWS_AT_ONCE = 256

Weightings = tuple[Weighting, Weighting]
Projections = tuple[Projection, Projection]
Pools = tuple[DocIds, DocIds]


class CosineGraph:
    """The pairs to compare among two pools: all that may pair, or else retrieved candidates."""

    def __init__(
        self, prepared: Prepared, pools: Pools, options: MatchOptions, runner: Runner
    ) -> None:
        self.prepared, self.pools, self.options, self.runner = prepared, pools, options, runner
        self.is_complete = len(pools[0]) * len(pools[1]) <= COMPLETE_PAIRS
        self.tables: tuple[TranslationTable, TranslationTable] | None = None
        """What translates the queries, if not the dictionaries."""

    @cached_property
    def candidates(self) -> Edges:
        count = max(_CANDIDATES, self.options.top or 0)
        tables = self.tables or self.prepared.priors
        with stage("Candidates", sum(map(len, self.pools))) as advance:
            state = Round(
                f"Candidates {len(self.pools[0])}", self.prepared, tables, self.pools, count,
                AutoConfig(), self.runner, advance, {}, 0,
            )  # fmt: skip
            return retrieve(state, [lexical_candidates])

    def candidate_cosines(self, source: Any, target: Any) -> Edges:
        rows, cols = self.candidates.rows, self.candidates.cols
        cosines = sampled_product(source, target, rows, cols, threads=self.runner.threads)
        return Edges(rows, cols, cosines.clip(-1, 1))

    def all_cosines(self, source: Any, target: Any) -> Dense:
        """By position in the pools; minus infinity for pairs of different groups or dates."""
        rows, cols = self.pools
        if len(rows) < source.shape[0]:
            source, target = source[rows], target[cols]
        cosines = dot_products(source, target, self.runner.threads)
        np.clip(cosines, -1, 1, out=cosines)
        if self.options.fields:
            (begins, ends), back = self.prepared.ranges
            back_begins, back_ends = (bound[cols] for bound in back)
            for row, values in zip(rows, cosines, strict=True):
                allowed = (back_begins <= row) & (row < back_ends)
                allowed[slice(*np.searchsorted(cols, [begins[row], ends[row]]))] = True
                values[~allowed] = -np.inf
        return cosines

    def match(self, source: Any, target: Any) -> Edges:
        """The matching of highest total cosine; with `top`, at least that many of the nearest."""
        top, threads = self.options.top, self.runner.threads
        if not self.is_complete:
            edges = self.candidate_cosines(source, target)
            return edges if top else edges[edges.matching(0, threads)]
        cosines = self.all_cosines(source, target)
        if top is None:
            price = -WORST if self.options.fields else None
            rows, cols = linear_assignment(cosines, True, unmatched_cost=price, threads=threads)
        else:
            nearest = np.array([np.argsort(-row, kind="stable")[:top].copy() for row in cosines])
            rows, cols = np.repeat(np.arange(len(nearest)), nearest.shape[1]), nearest.ravel()
        edges = Edges.of(self.pools[0][rows], self.pools[1][cols], cosines[rows, cols])
        return edges[np.isfinite(edges.scores)]


class VectorMethod(Method):
    @abstractmethod
    def fit(self, graph: CosineGraph, weightings: Weightings) -> Projections: ...

    def run(
        self, prepared: Prepared, model: DocumentModel | None, options: MatchOptions, runner: Runner
    ) -> Outcome:
        sizes = len(prepared.bags[0]), len(prepared.bags[1])
        if not all(sizes):
            raise InputError(f"the method {self.name} found no document with words to compare")
        graph = CosineGraph(prepared, Edges.none().others(*sizes), options, runner)
        if model is None:
            source, target = (
                choose_vocabulary(side.bags.counts(), options.vocabulary) for side in prepared.bags
            )
            projections = self.fit(graph, (source, target))
        else:
            projections = model.projections
        if not (self.needs_dictionary or graph.is_complete):
            links = _neighbour_words(projections, runner.threads)
            graph.tables = prior_tables([links], prepared.bags, AutoConfig().table)

        with stage("Matching"):
            vectors = [
                project(side.bags.counts(), runner.threads)
                for project, side in zip(projections, prepared.bags, strict=True)
            ]
            edges = graph.match(*vectors)
            # Documents whose candidates were all taken look again, among those that are left.
            for _ in range(_PASSES - 1):
                pools = edges.others(*sizes)
                if options.top or graph.is_complete or not all(map(len, pools)):
                    break
                tables, graph = graph.tables, CosineGraph(prepared, pools, options, runner)
                graph.tables = tables
                edges += graph.match(*vectors)
        return Outcome(edges, None, partial(_model, model, self.name, prepared, projections))


def _model(
    given: DocumentModel | None, method: str, prepared: Prepared, projections: Projections
) -> DocumentModel:
    return extended(given, prepared) if given else make_model(method, prepared, projections)


def _neighbour_words(projections: Projections, threads: int) -> TermLinks:
    """A dictionary for retrieval: each source word's nearest target words in the subspace."""
    source, target = (
        p.matrix / np.linalg.norm(np.asarray(p.matrix), axis=1, keepdims=True).clip(1e-20)
        for p in projections
    )
    count, nearest, weights = min(_NEIGHBOUR_WORDS, len(target)), [], []
    for start in range(0, len(source), _ROWS_AT_ONCE):
        cosines = matmul(source[start : start + _ROWS_AT_ONCE], target.T, threads=threads)
        nearest.append(np.argpartition(-cosines, count - 1)[:, :count].copy())
        weights.append(np.take_along_axis(cosines, nearest[-1], 1).clip(0) ** 2)
    terms = projections[0].weighting.terms, projections[1].weighting.terms
    return TermLinks(
        terms[0].repeat(count), terms[1][np.vstack(nearest).ravel()], np.vstack(weights).ravel()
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

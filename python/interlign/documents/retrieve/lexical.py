"""Cross-language retrieval: each document's translated terms are a query to the other side."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign._core import documents as core
from interlign._core import search
from interlign.documents.config import AutoConfig
from interlign.documents.edges import DocIds, Edges
from interlign.documents.prepare.dedup import CandidateRange
from interlign.documents.rounds import Round, split_shards
from interlign.lexicon.bags import TermBags
from interlign.lexicon.table import Parameters

Floats = NDArray[np.float32]

INDEX_DOCUMENTS = 600_000
"""A larger pool is indexed in parts, of which a process holds one at a time."""


@dataclass
class Hits:
    """What the queries of one side found."""

    side: int
    queries: DocIds
    found: DocIds
    """Query by query, best first."""
    counts: NDArray[np.intp]
    scores: Floats
    """By query and rank, over what a partner of the query's size is expected to score; or 0."""

    @property
    def coverage(self) -> Floats:
        return self.scores[:, 0]

    @property
    def margins(self) -> Floats:
        """The best score over the last; 0 where the hits are too few to tell."""
        last = self.scores[:, -1]
        return np.where(last > 0, self.coverage / (last + 1e-9), 0)

    @property
    def gaps(self) -> Floats:
        return self.scores[:, 0] - self.scores[:, 1]

    @property
    def decoy_gaps(self) -> Floats:
        return self.scores[:, 1] - self.scores[:, 2]

    def ends(self, chosen: NDArray[np.bool_] | None = None) -> tuple[DocIds, DocIds]:
        """The rows and columns of all hits, or of those that are chosen."""
        kept = slice(None) if chosen is None else chosen
        ends = self.queries.repeat(self.counts)[kept], self.found[kept]
        return ends[self.side], ends[1 - self.side]

    def best(self, queries: NDArray[np.bool_]) -> Edges:
        """The first hit of each chosen query, scored 1."""
        firsts, queries = np.zeros(len(self.found), bool), queries & (self.counts > 0)
        firsts[(np.cumsum(self.counts) - self.counts)[queries]] = True
        return Edges(*self.ends(firsts), np.ones(np.count_nonzero(queries)))


class _Search:
    """One direction's search in one part of the pool. Each process builds the index once."""

    def __init__(self, pool: DocIds, ranges: CandidateRange) -> None:
        self.pool, self.ranges = pool, ranges
        self._index: search.Index | None = None
        self._building = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Search, (self.pool, self.ranges)

    def index(self, target: TermBags, threads: int) -> search.Index:
        with self._building:
            if self._index is None:
                scales = np.zeros(len(target), np.float32)
                scales[self.pool] = _length_norm(target, self.pool)
                self._index = search.Index(target.bags, scales, threads)
            return self._index


def _length_norm(bags: TermBags, documents: DocIds) -> Floats:
    """Pivoted length normalisation: what a document holds by chance grows with its size."""
    return np.asarray((bags.sizes[documents, 0] + 0.25) ** -0.8)


def lexical_candidates(state: Round) -> Iterator[tuple[DocIds, DocIds]]:
    sizes, ratio = state.pool_sizes, state.config.lopsided_ratio
    sides = [side for side in (0, 1) if sizes[side] <= ratio * sizes[1 - side]]
    # Most of a far larger pool has no partner, so only the smaller one searches, for twice as many.
    state = replace(state, count=2 * state.count // len(sides))
    for side in sides:
        yield search_from(state, side, state.pools[side]).ends()


def search_from(state: Round, side: int, queries: DocIds) -> Hits:
    """The best `state.count` of the other side's pool for each query."""
    pool, count, table = state.pools[1 - side], state.count, state.tables[side].parameters
    parts, shards = len(pool) // INDEX_DOCUMENTS + 1, split_shards(queries)
    shortlist, postings = search_effort(count, len(pool), state.config)
    effort = count, count + (shortlist - count) // parts, int(state.search_share * postings / parts)
    found: NDArray[Any] = np.empty((len(queries), 0), np.int32)
    scores: NDArray[Any] = np.empty((len(queries), 0), np.float32)
    for number, part in enumerate(np.array_split(pool, parts)):
        items = ((shard, effort, state.runner.threads) for shard in shards)
        where = _Search(part, state.prepared.ranges[side])
        results = state.map(find, side, items, table, where, part=(number, parts), shards=shards)
        more, their_scores, expected = map(np.concatenate, zip(*results, strict=True))
        del where, results
        found, scores = np.hstack([found, more]), np.hstack([scores, their_scores])
        if number:
            best = np.argsort(-scores, kind="stable")[:, :count]
            found, scores = (np.take_along_axis(a, best, 1) for a in (found, scores))
    counts = np.count_nonzero(found >= 0, axis=1)
    return Hits(
        side, queries, found[found >= 0], counts, scores.clip(0) / (expected[:, None] + 1e-6)
    )


def search_effort(count: int, documents: int, config: AutoConfig = AutoConfig()) -> tuple[int, int]:
    """The shortlist and the postings of a search for the best `count` of so many documents."""
    return 2 * count, int(config.search_postings + config.search_postings_growth * documents**0.5)


def find(
    item: tuple[DocIds, tuple[int, int, int], int],
    source: TermBags,
    target: TermBags,
    table: Parameters,
    where: _Search,
) -> tuple[DocIds, Floats, Floats]:
    """For each query of a shard: its hits and their scores, padded with -1; a partner's score."""
    documents, effort, threads = item
    data, terms, starts = core.make_queries(table.between(source, target), documents)
    queries = SimpleNamespace(data=data, indices=terms, indptr=starts, shape=target.bags.shape)
    begins, ends = (bound[documents] for bound in where.ranges)
    index = where.index(target, threads)
    scores, found, offsets = index.search(queries, begins, ends, *effort, threads=1)

    filled = np.arange(effort[0]) < np.diff(offsets)[:, None]
    all_found, all_scores = (
        np.full(filled.shape, -1, np.int32),
        np.full(filled.shape, -1, np.float32),
    )
    all_found[filled], all_scores[filled] = found, scores
    gains = np.append(data["weight"] * data["probability"], np.float32(0))
    expected = np.add.reduceat(gains, starts[:-1]) * _length_norm(source, documents)
    return all_found, all_scores, expected

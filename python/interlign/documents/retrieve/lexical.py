"""Cross-language retrieval: each document's translated terms are a query to the other side."""

import threading
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from interlign._core import documents as core
from interlign._core import search
from interlign.documents.config import AutoConfig
from interlign.documents.edges import DocIds, Edges
from interlign.documents.prepare.dedup import CandidateRange
from interlign.documents.rounds import Round
from interlign.execution.runner import Arrays
from interlign.lexicon.bags import TermBags
from interlign.lexicon.table import Parameters

INDEX_DOCUMENTS = 600_000
"""A larger pool is indexed in parts, of which a process holds one at a time."""


class _Search:
    """One direction's search in one part of the pool. Each process builds the index once."""

    def __init__(
        self, pool: DocIds, ranges: CandidateRange, count: int, effort: tuple[int, int]
    ) -> None:
        self.pool, self.ranges, self.count, self.effort = pool, ranges, count, effort
        self._index: search.Index | None = None
        self._building = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Search, (self.pool, self.ranges, self.count, self.effort)

    def index(self, target: TermBags, threads: int) -> search.Index:
        with self._building:
            if self._index is None:
                scales = np.zeros(len(target), np.float32)
                scales[self.pool] = (target.sizes[self.pool, 0] + 0.5) ** -0.5
                self._index = search.Index(target.bags, scales, threads)
            return self._index


def lexical_candidates(state: Round) -> Iterator[tuple[DocIds, DocIds]]:
    for side in (0, 1):
        pool, count, table = state.pools[1 - side], state.count, state.tables[side].parameters
        parts = len(pool) // INDEX_DOCUMENTS + 1
        shortlist, postings = search_effort(count, len(pool), state.config)
        effort = count + (shortlist - count) // parts, postings // parts
        best: list[Edges] = []
        for number, part in enumerate(np.array_split(pool, parts)):
            where = _Search(part, state.prepared.ranges[side], count, effort)
            items = ((shard, state.runner.threads) for shard in state.shards[side])
            results = state.map(find, side, items, table, where, part=(number, parts))
            found = (Edges(*arrays) for arrays in results)
            best = (
                [_top(a + b, count) for b, a in zip(found, best, strict=True)] if best else [*found]
            )
        del where
        yield from ((edges.rows, edges.cols)[:: -1 if side else 1] for edges in best)


def _top(edges: Edges, count: int) -> Edges:
    return edges[edges.ranks() <= count]


def search_effort(count: int, documents: int, config: AutoConfig = AutoConfig()) -> tuple[int, int]:
    """The shortlist and the postings of a search for the best `count` of so many documents."""
    return 2 * count, int(config.search_postings + config.search_postings_growth * documents**0.5)


def find(
    item: tuple[DocIds, int], source: TermBags, target: TermBags, table: Parameters, where: _Search
) -> Arrays:
    """The two ends and the scores of the edges from a shard of documents to their candidates."""
    documents, threads = item
    data, terms, offsets = core.make_queries(table.between(source, target), documents)
    queries = SimpleNamespace(data=data, indices=terms, indptr=offsets, shape=target.bags.shape)
    begins, ends = (bound[documents] for bound in where.ranges)
    index = where.index(target, threads)
    scores, found, offsets = index.search(queries, begins, ends, where.count, *where.effort, 1)
    return np.repeat(documents, np.diff(offsets)), found, scores

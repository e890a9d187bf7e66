"""Cross-language retrieval: each document's translated terms are a query to the other side."""

import threading
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from interlign._core import documents as core
from interlign._core import search
from interlign.documents.config import AutoConfig
from interlign.documents.edges import DocIds
from interlign.documents.prepare.dedup import CandidateRange
from interlign.documents.rounds import Round
from interlign.lexicon.bags import TermBags
from interlign.lexicon.table import Parameters


class _Search:
    """One direction's search. Each process builds the index once."""

    def __init__(
        self, pool: DocIds, ranges: CandidateRange, count: int, config: AutoConfig
    ) -> None:
        self.pool, self.ranges, self.count, self.config = pool, ranges, count, config
        self._index: search.Index | None = None
        self._building = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Search, (self.pool, self.ranges, self.count, self.config)

    def index(self, target: TermBags, threads: int) -> search.Index:
        with self._building:
            if self._index is None:
                scales = np.zeros(len(target), np.float32)
                scales[self.pool] = (target.sizes[self.pool, 0] + 0.5) ** -0.5
                self._index = search.Index(target.bags, scales, threads)
            return self._index


def lexical_candidates(state: Round) -> Iterator[tuple[DocIds, DocIds]]:
    for side in (0, 1):
        where = _Search(
            state.pools[1 - side], state.prepared.ranges[side], state.count, state.config
        )
        items = ((shard, state.runner.threads) for shard in state.shards[side])
        for ends in state.map(find, side, items, state.tables[side].parameters, where):
            yield ends[side], ends[1 - side]


def search_effort(count: int, documents: int, config: AutoConfig = AutoConfig()) -> tuple[int, int]:
    """The shortlist and the postings of a search for the best `count` of so many documents."""
    return 2 * count, int(config.search_postings + config.search_postings_growth * documents**0.5)


def find(
    item: tuple[DocIds, int], source: TermBags, target: TermBags, table: Parameters, where: _Search
) -> tuple[DocIds, DocIds]:
    """The two ends of the edges from a shard of documents to their candidates."""
    documents, threads = item
    data, terms, offsets = core.make_queries(table.between(source, target), documents)
    queries = SimpleNamespace(data=data, indices=terms, indptr=offsets, shape=target.bags.shape)
    begins, ends = (bound[documents] for bound in where.ranges)
    effort = search_effort(where.count, len(where.pool), where.config)
    index = where.index(target, threads)
    _, found, offsets = index.search(queries, begins, ends, where.count, *effort, 1)
    return np.repeat(documents, np.diff(offsets)), found

"""The sparse graph of pairs worth a close look, with what that look finds."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign._core import evidence as core
from interlign._core import search
from interlign.documents.lexicon import Direction
from interlign.documents.sides import Side
from interlign.execution.progress import stage
from interlign.execution.runner import Arrays, Runner, Task
from interlign.lexicon.priors import Matrix
from interlign.ragged import Ragged

Entrants = NDArray[np.int32]
Reach = tuple[NDArray[np.int32], NDArray[np.int32]]

# See Feature in cpp/evidence/compare.hpp. From the lead on, the two directions differ in kind.
OVERALL, LEAD, FEATURES = 17, 18, 27

_SHORTLIST_FACTOR = 2
# How many postings a query may read, and how many more for the root of the pool's size.
_BUDGET, _BUDGET_GROWTH = 22_000, 14


@dataclass
class Graph:
    """Edges in order of row, then column."""

    rows: Entrants
    cols: Entrants
    features: NDArray[np.int16]
    """The sum of both directions', then the one-sided ones of the row less those of the column."""


@dataclass
class _Lexicon:
    """A direction without its documents, which a cluster's workers have already."""

    strengths: Matrix
    support: NDArray[np.float32]
    partners: NDArray[np.int32]
    weights: NDArray[np.float32]

    def between(self, origin: Side, goal: Side) -> Direction:
        return Direction(origin, goal, self.strengths, self.support, self.partners, self.weights)


class _Search:
    """Where one direction looks for candidates. Each process builds the index once."""

    def __init__(self, pool: Entrants, reach: Reach, count: int) -> None:
        self.pool, self.reach, self.count = pool, reach, count
        self._index: search.Index | None = None
        self._building = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Search, (self.pool, self.reach, self.count)

    def index(self, goal: Side, threads: int) -> search.Index:
        with self._building:
            if self._index is None:
                scales = np.zeros(len(goal), np.float32)
                scales[self.pool] = (goal.sizes[self.pool, 0] + 0.5) ** -0.5
                self._index = search.Index(goal.bags, scales, threads)
            return self._index


def find_candidates(
    directions: tuple[Direction, Direction],
    pools: tuple[Entrants, Entrants],
    reaches: tuple[Reach, Reach],
    count: int,
    runner: Runner,
    name: str,
) -> Graph:
    """Join each document of the pools to its `count` likeliest partners, and compare them."""
    shards = _shards(pools[0]), _shards(pools[1])
    shared = [
        (d.origin, d.goal, _Lexicon(d.strengths, d.support, d.partners, d.weights))
        for d in directions
    ]
    with stage(name, 2 * sum(map(len, pools))) as advance:

        def run(task: Task, side: int, items: Iterable[Any], *more: Any) -> Iterator[Arrays]:
            step = f"{name} {count} {task.__name__} {side}"
            results = runner.map(task, items, (*shared[side], *more), step)
            for shard, result in zip(shards[side], results, strict=True):
                yield result
                advance(len(shard))

        found: tuple[list[Entrants], list[Entrants]] = [], []
        for side in (0, 1):
            where = _Search(pools[1 - side], reaches[side], count)
            for ends in run(find, side, ((shard, runner.threads) for shard in shards[side]), where):
                found[side].append(ends[0])
                found[1 - side].append(ends[1])
        del where
        edges = _numbered(found, (len(directions[0].origin), len(directions[1].origin)))

        features = np.zeros((edges.nnz, 2 * FEATURES - LEAD), np.int16)
        for side in (0, 1):
            lines = edges.tocsc() if side else edges
            candidates = Ragged(lines.indices, lines.indptr.astype(np.int64))
            items = ((shard, candidates.select(shard), side) for shard in shards[side])
            start = 0
            for (share,) in run(compare, side, items):
                features[lines.data[start : start + len(share)]] += share
                start += len(share)
    return Graph(edges.tocoo(copy=False).row, edges.indices, features)


def search_effort(count: int, documents: int) -> tuple[int, int]:
    """The shortlist and the budget of a search for the best `count` of so many documents."""
    return _SHORTLIST_FACTOR * count, int(_BUDGET + _BUDGET_GROWTH * documents**0.5)


def find(
    item: tuple[Entrants, int], origin: Side, goal: Side, lexicon: _Lexicon, where: _Search
) -> Arrays:
    """The two ends of the edges from a shard of documents to their candidates."""
    documents, threads = item
    data, terms, offsets = core.make_queries(lexicon.between(origin, goal), documents)
    queries = SimpleNamespace(data=data, indices=terms, indptr=offsets, shape=goal.bags.shape)
    begins, ends = (bound[documents] for bound in where.reach)
    _, found, offsets = where.index(goal, threads).search(
        queries, begins, ends, where.count, *search_effort(where.count, len(where.pool)), 1
    )
    return np.repeat(documents, np.diff(offsets)), found


def compare(
    item: tuple[Entrants, Ragged, int], origin: Side, goal: Side, lexicon: _Lexicon
) -> Arrays:
    """One direction's share of the features of a shard's edges."""
    documents, candidates, side = item
    direction = lexicon.between(origin, goal)
    found = core.compare(direction, documents, candidates.ids, candidates.offsets)
    return (np.hstack([found, (-1 if side else 1) * found[:, LEAD:]]),)


def _numbered(
    ends: tuple[list[Entrants], list[Entrants]], shape: tuple[int, int]
) -> "sparse.csr_array[np.int32]":
    """A matrix that holds each distinct edge's number. Uses up the lists."""
    rows, cols = map(np.concatenate, ends)
    for parts in ends:
        parts.clear()
    edges = sparse.csr_array((np.ones(len(rows), np.int32), (rows, cols)), shape=shape)
    edges.data = np.arange(edges.nnz, dtype=np.int32)
    return edges


def _shards(pool: Entrants) -> list[Entrants]:
    size = int(np.clip(len(pool) // 64, 320, 4096))
    return [pool[start : start + size] for start in range(0, len(pool), size)]

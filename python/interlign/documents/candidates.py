"""The sparse graph of pairs worth a close look, with what that look finds."""

import threading
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign._core import evidence as core
from interlign._core import search
from interlign.documents.lexicon import Direction
from interlign.documents.runner import Arrays, Runner
from interlign.runtime import Advance, stage
from interlign.text.terms import Bags
from interlign.text.words import Lists

Entrants = NDArray[np.int32]
Reach = tuple[NDArray[np.int32], NDArray[np.int32]]

# The features from this one on differ between the two directions; see cpp/evidence/compare.hpp.
FIRST_ONE_SIDED = 18

_SHORTLIST_FACTOR = 3
# A query reads this many index entries for each document that it could find, within limits.
_POSTINGS_PER_DOCUMENT, _FEWEST_POSTINGS, _MOST_POSTINGS = 0.1, 4000, 40000


@dataclass
class Graph:
    """Edges in order of row, then column."""

    rows: Entrants
    cols: Entrants
    features: NDArray[np.int16]
    """The sum of both directions', then the one-sided ones of the row less those of the column."""


class _Search:
    """Finds candidates for a shard of documents. Each process builds the index once."""

    def __init__(self, direction: Direction, pool: Entrants, reach: Reach, count: int) -> None:
        self._direction, self._pool, self._reach, self._count = direction, pool, reach, count
        self._index: search.Index | None = None
        self._building = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Search, (self._direction, self._pool, self._reach, self._count)

    def __call__(self, documents: Entrants) -> Arrays:
        goal = self._direction.goal
        data, terms, offsets = core.make_queries(self._direction, documents)
        queries = Bags(data, terms, offsets, goal.bags.term_count)  # type: ignore[arg-type]
        with self._building:
            if self._index is None:
                scales = np.zeros(len(goal), np.float32)
                scales[self._pool] = (goal.sizes[self._pool, 0] + 0.5) ** -0.5
                self._index = search.Index(goal.bags, scales, 1)
        budget = np.clip(_POSTINGS_PER_DOCUMENT * len(self._pool), _FEWEST_POSTINGS, _MOST_POSTINGS)
        begins, ends = (bound[documents] for bound in self._reach)
        shortlist = _SHORTLIST_FACTOR * self._count
        _, found, offsets = self._index.search(
            queries, begins, ends, self._count, shortlist, int(budget), 1
        )
        return np.repeat(documents, np.diff(offsets)), found


@dataclass
class _Compare:
    direction: Direction

    def __call__(self, shard: tuple[Entrants, Lists]) -> Arrays:
        documents, candidates = shard
        return (core.compare(self.direction, documents, candidates.ids, candidates.offsets),)


def find_candidates(
    directions: tuple[Direction, Direction],
    pools: tuple[Entrants, Entrants],
    reaches: tuple[Reach, Reach],
    count: int,
    runner: Runner,
    name: str,
) -> Graph:
    """Join each document of the pools to its `count` likeliest partners, and compare them."""
    width = len(directions[0].goal)
    with stage(name, 2 * sum(map(len, pools))) as advance:
        keys = []
        for side in (0, 1):
            task = _Search(directions[side], pools[1 - side], reaches[side], count)
            shards = _shards(pools[side])
            for shard, ends in zip(
                shards, runner.map(task, shards, f"{name} search {side}"), strict=True
            ):
                keys.append(ends[side].astype(np.int64) * width + ends[1 - side])
                advance(len(shard))
        edges = np.sort(np.concatenate(keys))
        rows, cols = np.divmod(edges[np.diff(edges, prepend=-1) > 0], width)
        graph = Graph(rows.astype(np.int32), cols.astype(np.int32), np.empty((0, 0), np.int16))
        del keys, edges, rows, cols
        for side in (0, 1):
            _compare(graph, side, directions[side], pools[side], runner, name, advance)
    return graph


def _compare(
    graph: Graph,
    side: int,
    direction: Direction,
    pool: Entrants,
    runner: Runner,
    name: str,
    advance: Advance,
) -> None:
    """Add one direction's features to the graph."""
    own, theirs = (graph.cols, graph.rows) if side else (graph.rows, graph.cols)
    order = np.argsort(own, kind="stable")
    candidates = Lists.of_lengths(theirs[order], np.bincount(own, minlength=len(direction.origin)))
    shards = _shards(pool)
    items = ((shard, candidates.select(shard)) for shard in shards)
    start = 0
    for shard, (found,) in zip(
        shards, runner.map(_Compare(direction), items, f"{name} compare {side}"), strict=True
    ):
        found = np.hstack([found, (-1 if side else 1) * found[:, FIRST_ONE_SIDED:]])
        if not graph.features.size:
            graph.features = np.zeros((len(own), found.shape[1]), np.int16)
        graph.features[order[start : start + len(found)]] += found
        start += len(found)
        advance(len(shard))


def _shards(pool: Entrants) -> list[Entrants]:
    size = int(np.clip(len(pool) // 64, 320, 4096))
    return [pool[start : start + size] for start in range(0, len(pool), size)]

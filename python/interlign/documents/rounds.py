"""What the stages of one round share, and the signatures of a retriever and of evidence."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign.corpus.paging import is_paged, trim_heap
from interlign.documents.config import AutoConfig
from interlign.documents.edges import DocIds, Edges
from interlign.documents.prepare import Prepared
from interlign.documents.prepare.blocking import SPAN
from interlign.execution.progress import Advance
from interlign.execution.runner import Runner, fingerprint
from interlign.lexicon.bags import TermBags
from interlign.lexicon.table import TranslationTable
from interlign.ragged import Ragged
from interlign.text.terms import Bags

LogOdds = NDArray[np.float32]


@dataclass
class Round:
    name: str
    prepared: Prepared
    tables: tuple[TranslationTable, TranslationTable]
    pools: tuple[DocIds, DocIds]
    """The documents that are still to be paired, in rising order."""
    count: int
    """The candidates that each of them is to get."""
    config: AutoConfig
    runner: Runner
    advance: Advance
    memory: dict[str, Any]
    """What a stage keeps for later rounds, under its own key."""
    learned_pairs: float
    search_share: float = 1.0
    """Of the postings that a query may usually read."""

    @property
    def pool_sizes(self) -> tuple[int, int]:
        return len(self.pools[0]), len(self.pools[1])

    @cached_property
    def shards(self) -> list[list[DocIds]]:
        return list(map(split_shards, self.pools))

    def map(
        self,
        task: Callable[..., Any],
        side: int,
        items: Iterable[Any],
        *more: Any,
        part: tuple[int, int] = (0, 1),
        shards: list[DocIds] | None = None,
    ) -> Iterator[Any]:
        """task(item, source bags, target bags, *more) from one side; an item a shard.

        A task may read only its shard's source bags. `part` numbers one pass of several.
        """
        source, target = self.prepared.bags[side], self.prepared.bags[1 - side]
        shards = shards or self.shards[side]
        name = f"{self.name} {self.count} {task.__name__} {side} {part[0]}"
        if self.runner.folder:
            # Any evidence may have shaped this round, so its state is part of what is kept.
            items, table = list(items), self.tables[side]
            state = self.pools, items, table.probabilities.data, table.partners
            name += f" {fingerprint(_arrays(state))[:12]}"
        if self.runner.cluster and is_paged(source.bags.indices):
            # Workers hold one side's bags, and get the other's a shard at a time.
            parts = ((shard, source.bags.select(shard)) for shard in shards)
            task, items = partial(_with_shard, task), zip(items, parts, strict=True)
            shared = replace(source, bags=source.bags.select(self.pools[side][:0])), target, *more
        else:
            shared = source, target, *more
        if is_paged(target.bags.indices):
            trim_heap()
        results = self.runner.map(task, items, shared, name)
        for shard, result in zip(shards, results, strict=True):
            yield result
            self.advance(len(shard) / part[1])
            source.release()
        target.release()

    @cached_property
    def blocks(self) -> tuple[DocIds, DocIds]:
        """The group of each document of the pools, numbered from 0."""
        keys = [
            index.keys[pool] for index, pool in zip(self.prepared.indexes, self.pools, strict=True)
        ]
        groups = np.unique(np.concatenate(keys) // SPAN, return_inverse=True)[1].astype(np.int32)
        return groups[: len(keys[0])], groups[len(keys[0]) :]

    def choices(self, side: int) -> NDArray[np.float32]:
        """How many documents of the other pool each of this one could pair with; at least 1."""
        own, other = self.pools[side], self.pools[1 - side]
        counts = np.zeros(len(own), np.float32)
        for begins, ends in (self.prepared.ranges[side], self.prepared.undated_ranges[side]):
            counts += np.searchsorted(other, ends[own]) - np.searchsorted(other, begins[own])
        return counts.clip(1)

    def positions(self, edges: Edges) -> tuple[DocIds, DocIds]:
        """The ends of the edges, as positions in the pools."""
        positions = [np.empty(len(bags), np.int32) for bags in self.prepared.bags]
        for position, pool in zip(positions, self.pools, strict=True):
            position[pool] = np.arange(len(pool))
        return positions[0][edges.rows], positions[1][edges.cols]


def split_shards(documents: DocIds) -> list[DocIds]:
    size = int(np.clip(len(documents) // 64, 320, 4096))
    return np.split(documents, range(size, len(documents), size))


def _arrays(value: Any) -> Iterator[NDArray[Any]]:
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, Ragged):
        yield from (value.ids, value.offsets)
    elif isinstance(value, tuple | list):
        for part in value:
            yield from _arrays(part)


def _with_shard(
    task: Callable[..., Any], job: tuple[Any, tuple[DocIds, Bags]], source: TermBags, *more: Any
) -> Any:
    item, (shard, bags) = job
    lengths = np.zeros(len(source), np.int64)
    lengths[shard] = bags.terms.lengths
    offsets = Ragged.of_lengths(bags.indices, lengths).offsets
    return task(item, replace(source, bags=replace(bags, indptr=offsets)), *more)


Retriever = Callable[[Round], Iterable[tuple[DocIds, DocIds]]]
"""Yields rows and columns of candidate pairs among the pools; repeats are dropped."""

Evidence = Callable[[Round, Edges], LogOdds]
"""Log odds to add for each candidate. The edges' scores are the sum of the evidence so far."""

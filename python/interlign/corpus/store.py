"""The sharded store: a list of shards, whose ragged columns can be read by row."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.lib.format import descr_to_dtype
from numpy.typing import NDArray

from interlign.execution.folder import Location
from interlign.execution.shards import OFFSETS, Shard, Spill, write_columns
from interlign.ragged import Ragged

Block = TypeVar("Block")


@dataclass
class Selection:
    """Rows of a ragged column that are yet to be read, by whoever can reach their files."""

    reads: list[tuple[Spill | Location, list[tuple[int, int]]]]
    kind: np.dtype[Any]
    lengths: NDArray[np.int64]

    def load(self) -> Ragged:
        parts = [source.read(ranges) for source, ranges in self.reads]
        content = parts[0] if len(parts) == 1 else bytearray().join(parts)
        return Ragged.of_lengths(np.frombuffer(content, self.kind), self.lengths)

    def detached(self) -> "Selection":
        """The same with its content, for a worker that cannot reach the store."""
        content = self.load().ids.view(np.uint8).data
        return Selection([(Spill(content), [(0, len(content))])], self.kind, self.lengths)


class Store(Generic[Block]):
    """Shard k reads back as `make(**columns)`. A store pickles, and is readable after a fork.

    Shards that are appended stay in memory while they are small, then move to a temporary file.
    Those that `Runner.store` made stay where they are.
    """

    def __init__(self, make: Callable[..., Block], shards: Iterable[Shard] = ()) -> None:
        self.shards, self._make, self._spill = list(shards), make, Spill()
        self._indices: dict[str, tuple[NDArray[np.int64], ...]] = {}

    def append(self, block: Any) -> None:
        """Add a named tuple or a dictionary, of arrays and Ragged columns."""
        columns = block if isinstance(block, dict) else block._asdict()
        self.shards.append(Shard(self._spill, write_columns(columns, self._spill.write)))
        self._indices = {}

    def __len__(self) -> int:
        return len(self.shards)

    def __getitem__(self, number: int) -> Block:
        return self._make(**self.shards[number].columns())

    def __iter__(self) -> Iterator[Block]:
        return map(self.__getitem__, range(len(self)))

    def offsets(self, name: str) -> NDArray[np.int64]:
        """The offsets of a ragged column, with its rows numbered through all shards."""
        return self._index(name)[0]

    def lengths(self, name: str, rows: NDArray[np.integer]) -> NDArray[np.int64]:
        return np.asarray(self.offsets(name)[rows + 1] - self.offsets(name)[rows])

    def take(self, name: str, rows: NDArray[np.integer]) -> Ragged:
        """These rows of a ragged column, in any order."""
        return self.select(name, rows).load()

    def select(self, name: str, rows: NDArray[np.integer]) -> Selection:
        """Where `take` would read. Rows that lie side by side are read at once."""
        offsets, firsts, bases = self._index(name)
        kind = descr_to_dtype(self.shards[0].layout[name][0]) if self.shards else np.dtype("B")
        numbers, lengths = np.searchsorted(firsts, rows, "right") - 1, self.lengths(name, rows)
        starts = bases[numbers] + (offsets[rows] - offsets[firsts[numbers]]) * kind.itemsize
        stops = starts + lengths * kind.itemsize
        apart = np.ones(len(rows) + 1, bool)
        apart[1:-1] = (starts[1:] != stops[:-1]) | (numbers[1:] != numbers[:-1])
        ranges = zip(starts[apart[:-1]].tolist(), stops[apart[1:]].tolist(), strict=True)
        runs = groupby(self.shards[number].source for number in numbers[apart[:-1]].tolist())
        reads = [(source, list(islice(ranges, len(list(run))))) for source, run in runs]
        return Selection(reads, kind, lengths)

    def _index(self, name: str) -> tuple[NDArray[np.int64], ...]:
        """A column's offsets, and each shard's first row and first byte."""
        if name not in self._indices:
            lengths = [np.diff(shard[name + OFFSETS]) for shard in self.shards]
            self._indices[name] = (
                np.concatenate([[0], *lengths]).cumsum(),
                np.cumsum([0, *map(len, lengths)]),
                np.array([shard.layout[name][2] for shard in self.shards], np.int64),
            )
        return self._indices[name]

"""The sharded store: a list of shards, whose ragged columns can be read by row."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.lib.format import descr_to_dtype
from numpy.typing import NDArray

from interlign.execution.shards import OFFSETS, Shard, Spill, write_columns
from interlign.ragged import Ragged

Block = TypeVar("Block")


class Store(Generic[Block]):
    """Shard k reads back as `make(**columns)`. A store pickles, and is readable after a fork.

    Shards that are appended stay in memory while they are small, then move to a temporary file.
    Those that `Runner.store` made stay where they are.
    """

    def __init__(self, make: Callable[..., Block], shards: Iterable[Shard] = ()) -> None:
        self.shards, self._make, self._spill = list(shards), make, Spill()
        self._indices: dict[str, tuple[NDArray[np.int64], NDArray[np.int64]]] = {}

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
        return self.offsets(name)[rows + 1] - self.offsets(name)[rows]

    def take(self, name: str, rows: NDArray[np.integer]) -> Ragged:
        """These rows of a ragged column, in any order."""
        offsets, firsts = self._index(name)
        kind = descr_to_dtype(self.shards[0].layout[name][0]) if self.shards else np.dtype("B")
        numbers, lengths = np.searchsorted(firsts, rows, "right") - 1, self.lengths(name, rows)
        starts = np.array([shard.layout[name][2] for shard in self.shards], np.int64)[numbers]
        starts += (offsets[rows] - offsets[firsts[numbers]]) * kind.itemsize
        ranges = zip(starts.tolist(), (starts + lengths * kind.itemsize).tolist(), strict=True)
        runs = groupby(self.shards[number].source for number in numbers.tolist())
        content = bytearray().join(s.read(islice(ranges, len(list(run)))) for s, run in runs)
        return Ragged.of_lengths(np.frombuffer(content, kind), lengths)

    def _index(self, name: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """A column's offsets, and each shard's first row."""
        if name not in self._indices:
            lengths = [np.diff(shard[name + OFFSETS]) for shard in self.shards]
            firsts = np.cumsum([0, *map(len, lengths)])
            self._indices[name] = np.concatenate([[0], *lengths]).cumsum(), firsts
        return self._indices[name]

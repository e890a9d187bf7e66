"""Ragged arrays of ids."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign._core import text as core


@dataclass
class Ragged:
    """Lists of ids, end to end: list i is ids[offsets[i]:offsets[i + 1]].

    A store takes values of any type. The methods that compute need int32.
    """

    ids: NDArray[Any]
    offsets: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @classmethod
    def of_lengths(cls, ids: NDArray[Any], lengths: NDArray[np.integer]) -> "Ragged":
        return cls(ids, np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]))

    @classmethod
    def of_bytes(cls, strings: list[bytes]) -> "Ragged":
        lengths = np.fromiter(map(len, strings), np.int64, len(strings))
        return cls.of_lengths(np.frombuffer(b"".join(strings), np.uint8), lengths)

    @classmethod
    def gathered(
        cls, ids: NDArray[np.int32], starts: NDArray[Any], lengths: NDArray[Any]
    ) -> "Ragged":
        """The lists ids[start:start + length]."""
        return cls.of_lengths(core.gather(ids, starts, lengths), lengths)

    def sums(self, values: NDArray[np.generic]) -> NDArray[np.float64]:
        """For each list, the sum of values[id] over its ids."""
        return core.sum_lists(self.ids, self.offsets, values)

    def counts(self, size: int) -> NDArray[np.int64]:
        """How often each id below `size` stands in all the lists."""
        return core.count_ids(self.ids, size)

    def select(self, rows: NDArray[np.integer], most: int | None = None) -> "Ragged":
        """These lists, or the first `most` ids of each."""
        starts = self.offsets[:-1][rows]
        return Ragged.gathered(self.ids, starts, (self.offsets[1:][rows] - starts).clip(0, most))

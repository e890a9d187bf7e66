"""Lists of bytes or of arrays that move to a temporary file once they are large."""

import threading
import weakref
from array import array
from collections.abc import Callable, Iterator, Sequence
from tempfile import SpooledTemporaryFile
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Block = TypeVar("Block", bound=tuple[Any, ...])

MEMORY_BYTES = 64 << 20


class Records:
    """Runs of bytes, numbered in the order of writing."""

    def __init__(self, memory_bytes: int = 4 << 20) -> None:
        self._file = SpooledTemporaryFile(memory_bytes)  # noqa: SIM115
        self._offsets = array("q", [0])
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def extend(self, content: bytes, ends: Sequence[int] | NDArray[np.int64]) -> None:
        start = self._file.seek(self._offsets[-1])
        self._file.write(content)
        self._offsets.extend((np.asarray(ends) + start).tolist())

    def sizes(self, numbers: NDArray[np.int64]) -> NDArray[np.int64]:
        offsets = np.frombuffer(self._offsets, np.int64)
        return offsets[numbers + 1] - offsets[numbers]

    def read(self, numbers: Sequence[int]) -> bytes:
        parts = []
        with self._lock:
            for number in numbers:
                start = self._file.seek(self._offsets[number])
                parts.append(self._file.read(self._offsets[number + 1] - start))
        return b"".join(parts)


class Spool(Generic[Block]):
    """Blocks are named tuples of one-dimensional arrays, which `make` builds."""

    def __init__(self, make: Callable[..., Block]) -> None:
        self._make = make
        self._records = Records(MEMORY_BYTES)
        self._layouts: list[list[tuple[int, np.dtype[Any]]]] = []

    def append(self, block: Block) -> None:
        self._layouts.append([(len(self._records) + k, part.dtype) for k, part in enumerate(block)])
        for part in block:
            self._records.extend(part.tobytes(), [part.nbytes])

    def __len__(self) -> int:
        return len(self._layouts)

    def __getitem__(self, index: int) -> Block:
        layout = self._layouts[index]
        return self._make(*(np.frombuffer(self._records.read([k]), kind) for k, kind in layout))

    def __iter__(self) -> Iterator[Block]:
        return map(self.__getitem__, range(len(self)))

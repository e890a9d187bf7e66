"""A list of blocks of arrays that moves to a temporary file once it is large."""

import threading
import weakref
from collections.abc import Callable, Iterator
from typing import IO, Any, Generic, TypeVar

import numpy as np

Block = TypeVar("Block", bound=tuple[Any, ...])

MEMORY_BYTES = 64 << 20


class Spool(Generic[Block]):
    """Blocks are named tuples of one-dimensional arrays, which `make` builds."""

    def __init__(self, make: Callable[..., Block]) -> None:
        self._make = make
        self._held: list[Block] = []
        self._spilled: list[tuple[int, list[tuple[np.dtype[Any], int]]]] = []
        self._bytes = 0
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def append(self, block: Block) -> None:
        self._bytes += sum(array.nbytes for array in block)
        if self._bytes <= MEMORY_BYTES:
            self._held.append(block)
            return
        if self._file is None:
            import tempfile

            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        start = self._file.seek(0, 2)
        self._file.writelines(array.tobytes() for array in block)
        self._spilled.append((start, [(array.dtype, array.nbytes) for array in block]))

    def __len__(self) -> int:
        return len(self._held) + len(self._spilled)

    def __getitem__(self, index: int) -> Block:
        if self._file is None or index < len(self._held):
            return self._held[index]
        start, arrays = self._spilled[index - len(self._held)]
        with self._lock:
            self._file.seek(start)
            return self._make(*(np.frombuffer(self._file.read(n), kind) for kind, n in arrays))

    def __iter__(self) -> Iterator[Block]:
        return map(self.__getitem__, range(len(self)))

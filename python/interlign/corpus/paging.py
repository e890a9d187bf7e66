"""Arrays that are built in parts and, once large, mapped from a temporary file.

The core reads such an array like any other. A stage releases it when it is done, so that only the
arrays of the stage at hand take memory.
"""

import mmap
import sys
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from interlign.execution.shards import Spill

PAGED_BYTES = 128 << 20


class Pile:
    """The parts of a one-dimensional array. Reading it in either way uses it up."""

    def __init__(self, kind: DTypeLike, *, large: bool = False) -> None:
        """One that is known to be large goes to its file from the start."""
        self._limit = 0 if large else PAGED_BYTES
        self._kind, self._size, self._spill = np.dtype(kind), 0, Spill(memory_bytes=0)
        self._parts: deque[NDArray[Any]] = deque()
        self._ranges: list[tuple[int, int]] = []

    def append(self, part: NDArray[Any]) -> None:
        self._parts.append(np.ascontiguousarray(part, self._kind).reshape(-1))
        self._size += part.size
        while self._parts and self._size * self._kind.itemsize > self._limit:
            content = self._parts.popleft().view(np.uint8).data
            start = self._spill.write(content)
            self._ranges.append((start, start + len(content)))

    def parts(self) -> Iterator[NDArray[Any]]:
        spill, self._spill = self._spill, Spill()
        for bounds in self._ranges:
            yield np.frombuffer(spill.read([bounds]), self._kind)
        while self._parts:
            yield self._parts.popleft()

    def joined(self) -> NDArray[Any]:
        if self._ranges:
            trim_heap()
            return np.frombuffer(self._spill.mapped(), self._kind)
        whole, start = np.empty(self._size, self._kind), 0
        for part in self.parts():
            whole[start : start + len(part)] = part
            start += len(part)
        return whole


def is_paged(array: NDArray[Any]) -> bool:
    return isinstance(getattr(array.base, "obj", None), mmap.mmap)


def release(*arrays: Any) -> None:
    """Give back the pages of mapped arrays. They are read again when they are next touched."""
    for array in filter(is_paged, arrays if hasattr(mmap, "MADV_DONTNEED") else ()):
        array.base.obj.madvise(mmap.MADV_DONTNEED)


def trim_heap() -> None:
    """glibc keeps freed parts of under 32 MB for later use; this gives them back."""
    import ctypes

    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "malloc_trim"):
        library.malloc_trim(0)

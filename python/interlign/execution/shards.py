"""Shards: named arrays that lie in memory, in a temporary file or in the work folder.

A file of the work folder holds one task's shards: the arrays end to end, their layouts as JSON,
the JSON's length in 8 bytes, and a CRC-32 of all that. The CRC marks the task as finished.
"""

import math
import mmap
import os
import threading
import weakref
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from tempfile import TemporaryFile, gettempdir
from typing import IO, Any

import numpy as np
import orjson
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from numpy.typing import NDArray

from interlign.execution.folder import Location
from interlign.io.files.outputs import naming_full_disk
from interlign.ragged import Ragged

Columns = Mapping[str, NDArray[Any] | Ragged]
Layout = dict[str, tuple[Any, tuple[int, ...], int]]
"""Each array's type, shape and first byte. A ragged column has a second array, of offsets."""

MEMORY_BYTES = 32 << 20
OFFSETS = "/offsets"
_BLOCK = 16 << 20


class Spill:
    """Bytes that move to a nameless temporary file once they are many. Pickles its content."""

    def __init__(self, content: Any = b"", memory_bytes: int | None = None) -> None:
        self._limit = MEMORY_BYTES if memory_bytes is None else memory_bytes
        self._memory, self._size, self._lock = bytearray(), 0, threading.Lock()
        self._file: IO[bytes] | None = None
        self.write(content)

    def __reduce__(self) -> tuple[Any, ...]:
        return Spill, (self.read([(0, self._size)]),)

    def write(self, content: Any) -> int:
        """Append bytes, and give their position."""
        with self._lock, naming_full_disk(gettempdir()):
            if self._file is None and self._size + len(content) > self._limit:
                file = TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, file.close)
                file.write(self._memory)
                file.flush()
                self._file, self._memory = file, bytearray()
            if self._file is None:
                self._memory += content
            else:
                self._file.seek(self._size)
                self._file.write(content)
                self._file.flush()
            self._size += len(content)
            return self._size - len(content)

    def mapped(self) -> mmap.mmap:
        assert self._file
        return mmap.mmap(self._file.fileno(), self._size, access=mmap.ACCESS_READ)

    def read(self, ranges: Iterable[tuple[int, int]]) -> bytearray:
        memory, file, found = self._memory, self._file, bytearray()
        for start, stop in ranges:
            if file is None:
                found += memory[start:stop]
            elif hasattr(os, "pread"):  # A forked process shares the file's position.
                for at in range(start, stop, _BLOCK):
                    found += os.pread(file.fileno(), min(stop - at, _BLOCK), at)
            else:
                with self._lock:
                    file.seek(start)
                    found += file.read(stop - start)
        return found


@dataclass
class Shard:
    source: Spill | Location
    layout: Layout

    def __getitem__(self, name: str) -> Any:
        values = self.read(name)
        return (
            Ragged(values, self.read(name + OFFSETS)) if name + OFFSETS in self.layout else values
        )

    def columns(self) -> dict[str, Any]:
        return {name: self[name] for name in self.layout if not name.endswith(OFFSETS)}

    def read(self, name: str, start: int = 0, stop: int | None = None) -> NDArray[Any]:
        """A slice of an array. Nothing else is read."""
        descr, shape, first = self.layout[name]
        kind, stop = descr_to_dtype(descr), shape[0] if stop is None else stop
        width = kind.itemsize * math.prod(shape[1:])
        content = self.source.read([(first + width * start, first + width * stop)])
        return np.frombuffer(content, kind).reshape(stop - start, *shape[1:])


def write_columns(columns: Columns, write: Callable[[Any], int]) -> Layout:
    layout: Layout = {}
    for name, column in columns.items():
        arrays = (column.ids, column.offsets) if isinstance(column, Ragged) else (column,)
        for key, array in zip((name, name + OFFSETS), arrays, strict=False):
            content = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
            layout[key] = dtype_to_descr(array.dtype), array.shape, write(content)
    return layout


def save_shards(shards: Iterable[Columns], place: Spill | Location) -> list[Shard]:
    if isinstance(place, Spill):
        return [Shard(place, write_columns(columns, place.write)) for columns in shards]
    checksum = size = 0
    with place.writing() as stream:

        def write(content: Any) -> int:
            nonlocal checksum, size
            stream.write(content)
            checksum, size = zlib.crc32(content, checksum), size + len(content)
            return size - len(content)

        layouts = [write_columns(columns, write) for columns in shards]
        index = orjson.dumps(layouts)
        write(index + len(index).to_bytes(8, "little"))
        write(checksum.to_bytes(4, "little"))
    return [Shard(place, layout) for layout in layouts]


def load_shards(file: Location) -> list[Shard] | None:
    """None if the file is missing, unfinished or damaged."""
    end, checksum = file.size() - 12, 0
    if end < 0:
        return None
    for at in range(0, end + 8, _BLOCK):
        checksum = zlib.crc32(file.read([(at, min(at + _BLOCK, end + 8))]), checksum)
    tail = file.read([(end, end + 12)])
    if checksum != int.from_bytes(tail[8:], "little"):
        return None
    index = file.read([(end - int.from_bytes(tail[:8], "little"), end)])
    return [Shard(file, layout) for layout in orjson.loads(index)]

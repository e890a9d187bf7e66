"""A pipe's content, kept so that it can be read more than once."""

import io
import os
import tempfile
import threading
import weakref
from collections.abc import Iterable
from typing import IO, Any

from interlign.io.files.outputs import naming_full_disk


class PipeCopy:
    """In a temporary file that has no name and so cannot be left behind."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        self.lock = threading.Lock()
        weakref.finalize(self, self.file.close)
        with naming_full_disk(tempfile.gettempdir()):
            self.file.writelines(chunks)
            self.file.flush()
        self.size = self.file.tell()

    def __reduce__(self) -> tuple[Any, ...]:
        return PipeCopy, ([self.open().read()],)

    def open(self) -> IO[bytes]:
        """A reader with a position of its own."""
        return io.BufferedReader(_Reader(self))


class _Reader(io.RawIOBase):
    def __init__(self, copy: PipeCopy) -> None:
        self._copy, self._position = copy, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._copy.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        with self._copy.lock:
            self._copy.file.seek(self._position)
            count = self._copy.file.readinto(buffer)
        self._position += count
        return count

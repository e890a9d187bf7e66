"""Places in the work folder, which is a local path or any URL that fsspec knows."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from interlign.errors import InputError
from interlign.io.files import StrPath, atomic_output


@dataclass(frozen=True)
class Location:
    """A file or a folder. It holds only its address, so workers and forks can use it."""

    address: str

    def __truediv__(self, name: str) -> "Location":
        return type(self)(f"{self.address.rstrip('/')}/{name}")

    def make_folder(self) -> list[str]:
        """Gives the names in it."""
        Path(self.address).mkdir(parents=True, exist_ok=True)
        return [path.name for path in Path(self.address).iterdir()]

    def size(self) -> int:
        """0 if there is no such file."""
        return Path(self.address).stat().st_size if Path(self.address).is_file() else 0

    def read(self, ranges: Iterable[tuple[int, int]]) -> bytearray:
        found = bytearray()
        with Path(self.address).open("rb") as stream:
            for start, stop in ranges:
                stream.seek(start)
                found += stream.read(stop - start)
        return found

    def writing(self) -> AbstractContextManager[IO[bytes]]:
        return atomic_output(self.address, binary=True)

    def remove(self) -> None:
        Path(self.address).unlink()


class _Url(Location):
    def _open(self) -> tuple[Any, str]:
        from fsspec import url_to_fs

        return url_to_fs(self.address, use_listings_cache=False)  # type: ignore[no-any-return]

    def make_folder(self) -> list[str]:
        system, path = self._open()
        system.makedirs(path, exist_ok=True)
        found = system.ls(path, detail=False) if system.exists(path) else []
        return [name.rstrip("/").rpartition("/")[2] for name in found]

    def size(self) -> int:
        system, path = self._open()
        return int(system.size(path)) if system.isfile(path) else 0

    def read(self, ranges: Iterable[tuple[int, int]]) -> bytearray:
        system, path = self._open()
        return bytearray().join(system.cat_file(path, start=i, end=j) for i, j in ranges if i < j)

    def writing(self) -> AbstractContextManager[IO[bytes]]:
        system, path = self._open()
        return system.open(path, "wb")  # type: ignore[no-any-return]

    def remove(self) -> None:
        system, path = self._open()
        system.rm_file(path)


def work_folder(address: StrPath) -> Location:
    name = os.fspath(address)
    folder = _Url(name) if "://" in name else Location(str(Path(name).absolute()))
    try:
        folder.make_folder()
    except (ImportError, ValueError, NotImplementedError, OSError) as error:
        cause = "a URL needs the package fsspec" if getattr(error, "name", 0) == "fsspec" else error
        raise InputError(f"{name}: cannot use this as the work folder: {cause}") from None
    return folder

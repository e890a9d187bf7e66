"""Where the shards of a stage run."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol, TypeVar

from numpy.typing import NDArray

from interlign.runtime import parallel_map

Item = TypeVar("Item")
Arrays = tuple[NDArray[Any], ...]


class Runner(Protocol):
    threads: int

    def map(
        self, task: Callable[[Item], Arrays], items: Iterable[Item], name: str | None = None
    ) -> Iterator[Arrays]:
        """task(item) for each item, in order. A stage with a name is worth keeping on disk."""


class LocalRunner:
    def __init__(self, threads: int) -> None:
        self.threads = threads

    def map(
        self, task: Callable[[Item], Arrays], items: Iterable[Item], name: str | None = None
    ) -> Iterator[Arrays]:
        return parallel_map(task, items, self.threads)

"""Where the shards of a stage run."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from numpy.typing import NDArray

from interlign.execution.threads import parallel_map

Arrays = tuple[NDArray[Any], ...]
Task = Callable[..., Arrays]


class Runner:
    """Runs shards on this process's threads."""

    def __init__(self, threads: int) -> None:
        self.threads = threads

    def identify(self, inputs: Iterable[NDArray[Any]]) -> None:
        """Be told all that the named stages depend on, before the first of them."""

    def map(
        self, task: Task, items: Iterable[Any], shared: tuple[Any, ...] = (), name: str = ""
    ) -> Iterator[Arrays]:
        """task(item, *shared) for each item, in order. A stage with a name is worth keeping."""
        return parallel_map(lambda item: task(item, *shared), items, self.threads)

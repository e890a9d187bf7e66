"""Where the tasks of a stage run, and where their results are kept."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import partial
from itertools import chain, count, tee
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from interlign import __version__, _core
from interlign.execution.folder import Location, work_folder
from interlign.execution.shards import Columns, Shard, Spill, load_shards, save_shards
from interlign.execution.threads import parallel_map, thread_count
from interlign.io.files import StrPath

if TYPE_CHECKING:
    from interlign.execution.cluster import Cluster

Arrays = tuple[NDArray[Any], ...]
Task = Callable[..., Arrays]
Result = TypeVar("Result")

_log = logging.getLogger("interlign")


@contextmanager
def open_runner(
    threads: int | None = None, work_dir: StrPath | None = None, scheduler: Any = None
) -> Iterator["Runner"]:
    """`scheduler` is a Dask scheduler's address, or a distributed.Client, which stays open."""
    threads, folder = thread_count(threads), None if work_dir is None else work_folder(work_dir)
    with ExitStack() as stack:
        cluster = None
        if scheduler is not None:
            from interlign.execution.cluster import open_cluster

            cluster = stack.enter_context(open_cluster(scheduler, folder))
        yield Runner(threads, folder, cluster)


class Runner:
    """Runs tasks on threads or on a cluster. For a cluster, tasks and their arguments must pickle.

    With a work folder, each task of a stage that has a name runs only once for a job.
    """

    def __init__(
        self, threads: int, folder: Location | None = None, cluster: "Cluster | None" = None
    ) -> None:
        self.threads, self.folder, self.cluster = threads, folder, cluster
        self._job: Location | None = None
        self._earlier = [n for n in folder.make_folder() if n.startswith("job-")] if folder else []

    def can_read(self, sources: Iterable[Spill | Location]) -> bool:
        """Whether tasks can read shards from these sources without being sent their content."""
        return self.cluster is None or (
            self.cluster.shares_folder and all(isinstance(s, Location) for s in sources)
        )

    def reaches(self, files: list[str]) -> bool:
        """Whether tasks can write to the work folder, and see these files as this process does."""
        if self.cluster is None:
            return True
        sample = files[:: len(files) // 100 + 1]
        same = partial(_have_stamps, sample, _stamps(sample))
        return self.cluster.shares_folder and self.cluster.all_workers(same)

    def local(self) -> "Runner":
        """A runner for the same job that keeps its tasks in this process."""
        runner = copy(self)
        runner.cluster = None
        return runner

    def with_threads(self, threads: int) -> "Runner":
        runner = copy(self)
        runner.threads = threads
        return runner

    def identify(self, inputs: Iterable[NDArray[Any] | bytes | str]) -> None:
        """Begin a job: give all that its named stages depend on. Only a work folder reads it."""
        if self.folder is None:
            return
        program = f"{__version__} {np.__version__} {_core.runtime.best_isa()}"
        name = f"job-{fingerprint(chain([program], inputs))}"
        self._job = self.folder / name
        self._job.make_folder()
        if name in self._earlier:
            _log.info("resuming from %s", self._job.address)
        elif self._earlier:
            message = "the inputs or settings have changed since %s was used; starting afresh"
            _log.warning(message, self.folder.address)
        self._earlier.clear()  # A run may have several jobs; the first speaks for them.

    def map(
        self,
        task: Callable[..., Result],
        items: Iterable[Any],
        shared: tuple[Any, ...] = (),
        name: str = "",
    ) -> Iterator[Result]:
        """task(item, *shared) for each item, in order. With a name, it gives a tuple of arrays."""
        if name and self._job:
            kept = self.store(partial(_as_shard, task), items, shared, name)
            return (tuple(shard.columns().values()) for (shard,) in kept)  # type: ignore[misc]
        if self.cluster:
            return self.cluster.map(task, items, shared)
        return parallel_map(lambda item: task(item, *shared), items, self.threads)

    def store(
        self,
        task: Callable[..., Iterable[Columns]],
        items: Iterable[Any],
        shared: tuple[Any, ...] = (),
        name: str = "",
    ) -> Iterator[list[Shard]]:
        """Like `map` for a task that yields shards, which are written as they come."""
        job, spill, stem = self._job if name else None, Spill(), name.lower().replace(" ", "-")
        places = (job / f"{stem}-{number}" if job else spill for number in count())
        if self.cluster is None or (job and self.cluster.shares_folder):
            return self.map(partial(_run_once, task), zip(items, places, strict=False), shared)
        # The workers cannot reach the places, so what they make comes back through this process.
        ahead, behind = tee((place, _finished(place)) for place in places)
        sent = ((item, found) for item, (_, found) in zip(items, ahead, strict=False))
        made = self.map(partial(_collect, task), (None if f else (i,) for i, f in sent), shared)
        return (
            found or save_shards(shards, place)
            for shards, (place, found) in zip(made, behind, strict=False)
        )


def fingerprint(inputs: Iterable[NDArray[Any] | bytes | str]) -> str:
    digest = hashlib.sha256()
    for value in inputs:
        array = np.asarray(value.encode("unicode_escape") if isinstance(value, str) else value)
        digest.update(repr((array.dtype.str, array.shape)).encode())
        digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()[:24]


def _stamps(files: list[str]) -> list[tuple[int, int]]:
    return [(found.st_size, int(found.st_mtime)) for found in map(os.stat, files)]


def _have_stamps(files: list[str], stamps: list[tuple[int, int]]) -> bool:
    return _stamps(files) == stamps


def _finished(place: Spill | Location) -> list[Shard] | None:
    return load_shards(place) if isinstance(place, Location) else None


def _run_once(
    task: Callable[..., Iterable[Columns]], job: tuple[Any, Spill | Location], *shared: Any
) -> list[Shard]:
    item, place = job
    return _finished(place) or save_shards(task(item, *shared), place)


def _collect(
    task: Callable[..., Iterable[Columns]], item: tuple[Any] | None, *shared: Any
) -> list[Columns]:
    return list(task(*item, *shared)) if item else []


def _as_shard(task: Callable[..., Any], item: Any, *shared: Any) -> Iterator[Columns]:
    yield {str(k): array for k, array in enumerate(task(item, *shared))}

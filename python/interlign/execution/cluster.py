"""Runs tasks on a Dask cluster, whose workers may come and go."""

import logging
import math
import os
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from interlign import __version__
from interlign.errors import InputError
from interlign.execution.folder import Location

ATTEMPTS = 8
_BACKLOG = 8
CONNECT_SECONDS, ANSWER_SECONDS, PATIENCE_SECONDS = 10, 60, 5

_log = logging.getLogger("interlign")


@contextmanager
def open_cluster(scheduler: Any, folder: Location | None) -> Iterator["Cluster"]:
    try:
        from distributed import Client
        from distributed.comm.addressing import get_address_host_port
    except ImportError:
        raise InputError(
            "a scheduler needs Dask: install interlign with its extra, [cluster]"
        ) from None
    with ExitStack() as stack:
        client = scheduler
        if not isinstance(scheduler, Client):
            try:
                if isinstance(scheduler, str):
                    get_address_host_port(scheduler)  # A Client that fails on this hangs at exit.
                client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
            except (OSError, ValueError, TypeError) as error:
                raise InputError(f"cannot reach the scheduler at {scheduler}: {error}") from None
            stack.enter_context(client)
        cluster = Cluster(client, folder)
        stack.callback(cluster.release)
        yield cluster


@dataclass
class _Call:
    """Hides an item from Dask, which would search a list of texts for futures."""

    task: Callable[..., Any]
    item: Any
    version: str

    def __call__(self, *shared: Any) -> tuple[Any, Exception | None]:
        """The task's own error is returned, so that all that Dask raises is the cluster's."""
        if self.version != __version__:
            return None, InputError(f"a worker has interlign {__version__}, not {self.version}")
        try:
            return self.task(self.item, *shared), None
        except Exception as error:
            return None, error


class Cluster:
    def __init__(self, client: Any, folder: Location | None) -> None:
        self._client, self._folder = client, folder
        self._address = getattr(client.scheduler, "address", "its address")
        self._threads, self._counted = 0, -math.inf
        self._sent: dict[int, tuple[Any, Any]] = {}  # By id: the object, and its future.

    def release(self) -> None:
        self._sent = {}

    @cached_property
    def shares_folder(self) -> bool:
        if self._folder is None:
            return False
        probe = self._folder / f"probe-{os.urandom(8).hex()}"
        with probe.writing() as stream:
            stream.write(b"\n")
        try:
            return self.all_workers(probe.size)
        finally:
            probe.remove()

    def all_workers(self, test: Callable[[], object]) -> bool:
        """Whether a test holds on each worker that is there now."""
        answers = self._persist(lambda: self._client.run(_Call(_holds, test, __version__)))
        return bool(answers) and all(answer for answer, _ in answers.values())

    def workers(self) -> dict[str, int]:
        """The threads of each worker, once there is one, which a batch queue may delay."""
        start, patience = time.monotonic(), PATIENCE_SECONDS
        while True:
            try:
                if self._client.status != "running":
                    raise OSError
                ask = self._client.scheduler.ncores
                if threads := self._client.sync(ask, callback_timeout=ANSWER_SECONDS):
                    self._threads, self._counted = sum(threads.values()), time.monotonic()
                    return dict(threads)
            except (OSError, RuntimeError, AttributeError):
                advice = (
                    "run again to resume" if self._folder else "a work folder lets a run resume"
                )
                raise InputError(f"lost the scheduler at {self._address}; {advice}") from None
            if time.monotonic() - start > patience:
                _log.warning("the scheduler at %s has no worker; waiting for one", self._address)
                patience += 60
            time.sleep(0.1)

    def map(
        self, task: Callable[..., Any], items: Iterable[Any], shared: tuple[Any, ...]
    ) -> Iterator[Any]:
        # What the last stage shared too, such as the documents, is not sent again.
        self._sent = {id(v): self._sent[id(v)] for v in shared if id(v) in self._sent}
        pending: deque[tuple[_Call, Any]] = deque()
        for item in items:
            call = _Call(task, item, __version__)
            pending.append((call, self._persist(lambda: self._submit(call, shared))))  # noqa: B023
            # Tasks are taken in order, but one that runs long must not keep the others waiting.
            while len(pending) > (window := self._window()):
                if pending[0][1].done() or len(pending) > _BACKLOG * window:
                    yield self._result(*pending.popleft(), shared)
                elif sum(not future.done() for _, future in pending) > window:
                    time.sleep(0.01)
                else:
                    break
        while pending:
            yield self._result(*pending.popleft(), shared)

    def _window(self) -> int:
        """How many tasks may be under way. The scheduler is asked at most once a second."""
        if time.monotonic() > self._counted + 1:
            self.workers()
        return 2 * self._threads + 1

    def _persist(self, action: Callable[[], Any]) -> Any:
        """A worker's death surfaces in Dask as errors of many types, so each is tried again."""
        for attempt in range(ATTEMPTS):
            self.workers()
            try:
                return action()
            except InputError:
                raise
            except Exception as error:
                cause = error
                time.sleep(0.1 * attempt)
        raise InputError(f"the cluster failed at one task {ATTEMPTS} times: {cause!r}") from cause

    def _submit(self, call: _Call, shared: tuple[Any, ...]) -> Any:
        for value in shared:
            if id(value) not in self._sent or self._sent[id(value)][1].status != "finished":
                self._sent[id(value)] = value, self._client.scatter([value], hash=False)[0]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(call, *(self._sent[id(v)][1] for v in shared), pure=False)

    def _result(self, call: _Call, first: Any, shared: tuple[Any, ...]) -> Any:
        """Dask reruns a dead worker's tasks, unless the only copy of shared data died with it."""
        futures = [first]

        def wait() -> Any:
            future = futures.pop() if futures else self._submit(call, shared)
            while True:
                try:
                    return future.result(timeout=1)
                except TimeoutError:
                    self.workers()

        result, error = self._persist(wait)
        if error:
            raise error
        return result


def _holds(test: Callable[[], object]) -> bool:
    return bool(test())

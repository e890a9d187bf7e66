"""Runs shards on a Dask cluster."""

import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from interlign import __version__
from interlign.errors import InputError
from interlign.execution.runner import Arrays, Runner, Task

_ATTEMPTS = 4
_CONNECT_SECONDS = 10


@contextmanager
def cluster_runner(scheduler: Any, threads: int) -> Iterator[Runner]:
    """From a scheduler's address, or from a distributed.Client, which stays open."""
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
                client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
            except (OSError, ValueError, TypeError) as error:
                raise InputError(f"cannot reach the scheduler at {scheduler}: {error}") from None
            stack.enter_context(client)
        runner = _ClusterRunner(client, threads)
        stack.callback(runner.release)
        yield runner


@dataclass
class _Call:
    """Hides an item from Dask, which would search a list of texts for futures."""

    task: Task
    item: Any
    version: str = __version__

    def __call__(self, *shared: Any) -> Arrays:
        if self.version != __version__:
            raise InputError(f"a worker has interlign {__version__}, not {self.version}")
        return self.task(self.item, *shared)


class _ClusterRunner(Runner):
    def __init__(self, client: Any, threads: int) -> None:
        super().__init__(threads)
        self._client = client
        self._sent: dict[int, tuple[Any, Any]] = {}  # By id: the object, and its future.

    def release(self) -> None:
        self._sent = {}

    def map(
        self, task: Task, items: Iterable[Any], shared: tuple[Any, ...] = (), name: str = ""
    ) -> Iterator[Arrays]:
        self._client.wait_for_workers(1)
        # What the last stage shared too, such as the documents, is not sent again.
        self._sent = {
            id(value): self._sent[id(value)] for value in shared if id(value) in self._sent
        }
        window = 2 * sum(self._client.nthreads().values()) + 2
        pending: deque[tuple[_Call, Any]] = deque()
        for item in items:
            call = _Call(task, item, __version__)
            pending.append((call, self._submit(call, shared)))
            if len(pending) > window:
                yield self._result(*pending.popleft(), shared)
        while pending:
            yield self._result(*pending.popleft(), shared)

    def _submit(self, call: _Call, shared: tuple[Any, ...]) -> Any:
        for value in shared:
            if id(value) not in self._sent or self._sent[id(value)][1].status != "finished":
                self._client.wait_for_workers(1)
                self._sent[id(value)] = value, self._client.scatter([value], hash=False)[0]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(call, *(self._sent[id(v)][1] for v in shared), pure=False)

    def _result(self, call: _Call, future: Any, shared: tuple[Any, ...]) -> Arrays:
        """Dask reruns a dead worker's tasks, unless the only copy of shared data died with it."""
        from distributed import KilledWorker

        for attempt in range(_ATTEMPTS):
            try:
                return tuple((self._submit(call, shared) if attempt else future).result())
            except (CancelledError, KilledWorker, OSError) as error:
                cause = error
        raise InputError(f"the cluster failed at a shard {_ATTEMPTS} times: {cause}")

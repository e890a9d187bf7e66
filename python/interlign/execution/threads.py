"""Thread counts and an ordered parallel map."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from numbers import Integral
from typing import TypeVar

from interlign.errors import InputError
from interlign.options.common import MAX_THREADS

Item = TypeVar("Item")
Result = TypeVar("Result")

_thread = threading.local()


def thread_count(threads: int | None) -> int:
    """The number of threads to use: as asked, or every core that this process may run on."""
    if threads is None:
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if not (isinstance(threads, Integral) and 1 <= threads <= MAX_THREADS):
        raise InputError(f"threads must be a whole number from 1 to {MAX_THREADS}, not {threads!r}")
    return int(threads)


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like map(), on threads, reading only a few items ahead.

    Ctrl-C waits for the calls under way, so each must be short or call `check_abandoned`.
    """
    if threads == 1:
        for item in items:
            check_abandoned()
            yield function(item)
        return
    ended = threading.Event()
    pool = ThreadPoolExecutor(threads, initializer=setattr, initargs=(_thread, "ended", ended))
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            check_abandoned()
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        ended.set()
        pool.shutdown(cancel_futures=True)


def check_abandoned() -> None:
    """End a call of `parallel_map` whose result nobody waits for any more."""
    if hasattr(_thread, "ended") and _thread.ended.is_set():
        raise CancelledError

"""Native readers that a small file can keep busy, or crash, run in a process of their own."""

import atexit
import json
import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from interlign.errors import InputError


class IsolatedReader:
    """Calls `read(content)` of a script. A call that finds no idle process starts one."""

    def __init__(self, script: Path, library: str) -> None:
        self._script, self._library = script, library
        self._idle: list[Any] = []
        atexit.register(self._stop_idle)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._idle.clear)

    def __call__(self, content: bytes) -> Any:
        """Raises ImportError without the library, and ValueError for whatever it raises."""
        if find_spec(self._library) is None:
            raise ImportError(self._library)
        if not content:
            raise ValueError("it is empty")
        process = self._take()
        try:
            process.stdin.writelines([len(content).to_bytes(8), content])
            process.stdin.flush()
            cause, result = json.loads(process.stdout.readline())
        except BaseException as error:
            _stop(process)
            if isinstance(error, OSError | ValueError):
                raise InputError("past the limits of time and memory for its size") from None
            raise
        self._idle.append(process)
        if cause:
            raise ValueError(cause)
        return result

    def _take(self) -> Any:
        import subprocess

        with suppress(IndexError):
            while (process := self._idle.pop()).poll() is not None:
                _stop(process)
            return process
        return subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("worker.py"), self._script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )

    def _stop_idle(self) -> None:
        while self._idle:
            _stop(self._idle.pop())


def _stop(process: Any) -> None:
    with suppress(OSError), process:
        process.kill()

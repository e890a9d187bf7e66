"""Native readers that a small file can keep busy, or crash, run in a process of their own."""

import atexit
import json
import os
import sys
import threading
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from interlign.errors import InputError


class IsolatedReader:
    """Calls `read(content)` of a script. The process starts on demand, and again after a crash."""

    _process: Any

    def __init__(self, script: Path, library: str) -> None:
        self._script, self._library = script, library
        self._forget()
        atexit.register(self._stop)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forget)

    def __call__(self, content: bytes) -> Any:
        """Raises ImportError without the library, and ValueError for whatever it raises."""
        if find_spec(self._library) is None:
            raise ImportError(self._library)
        if not content:
            raise ValueError("it is empty")
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._start()
            try:
                self._process.stdin.writelines([len(content).to_bytes(8), content])
                self._process.stdin.flush()
                cause, result = json.loads(self._process.stdout.readline())
            except BaseException as error:
                self._stop()
                if isinstance(error, OSError | ValueError):
                    raise InputError("past the limits of time and memory for its size") from None
                raise
        if cause:
            raise ValueError(cause)
        return result

    def _start(self) -> None:
        import subprocess

        self._stop()
        self._process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("worker.py"), self._script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()

    def _forget(self) -> None:
        self._lock = threading.Lock()
        self._process = None

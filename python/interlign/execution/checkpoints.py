"""A work folder that keeps each finished shard, so that a killed run can go on."""

import hashlib
import logging
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign import __version__, _core
from interlign.errors import InputError
from interlign.execution.runner import Arrays, Runner, Task
from interlign.io.archive import read_archive, write_archive
from interlign.io.files import StrPath

_KIND, _VERSION = "shard", 1

_log = logging.getLogger("interlign")


class CheckpointRunner(Runner):
    """Each job has a subfolder named by a hash of its inputs, so two jobs never mix."""

    def __init__(self, inner: Runner, folder: StrPath) -> None:
        super().__init__(inner.threads)
        self._inner, self._root = inner, Path(folder)
        self._root.mkdir(parents=True, exist_ok=True)
        self._folder = self._root

    def identify(self, inputs: Iterable[NDArray[Any]]) -> None:
        program = __version__, np.__version__, _core.runtime.best_isa()
        digest = hashlib.sha256(repr(program).encode())
        for array in inputs:
            digest.update(repr((array.dtype.str, array.shape)).encode())
            digest.update(np.ascontiguousarray(array).data)
        self._folder = self._root / f"job-{digest.hexdigest()[:24]}"
        if self._folder.is_dir():
            _log.info("resuming from %s", self._folder)
        elif any(self._root.glob("job-*")):
            _log.warning(
                "the inputs or settings have changed since %s was used; starting afresh", self._root
            )
        self._folder.mkdir(exist_ok=True)

    def map(
        self, task: Task, items: Iterable[Any], shared: tuple[Any, ...] = (), name: str = ""
    ) -> Iterator[Arrays]:
        if not name:
            yield from self._inner.map(task, items, shared)
            return
        items = iter(items)
        for first, item in enumerate(items):
            try:
                arrays = read_archive(self._path(name, first), _KIND, _VERSION).arrays
            except (InputError, FileNotFoundError):  # Missing or damaged: work on from here.
                results = self._inner.map(task, chain([item], items), shared)
                for number, result in enumerate(results, first):
                    named = {str(k): array for k, array in enumerate(result)}
                    write_archive(self._path(name, number), _KIND, _VERSION, {}, named)
                    yield result
                return
            yield tuple(arrays[str(k)] for k in range(len(arrays)))

    def _path(self, name: str, number: int) -> Path:
        return self._folder / f"{name.lower().replace(' ', '-')}-{number}"

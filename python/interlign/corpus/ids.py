"""Documents' ids, made into Python objects only a block at a time."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign.ragged import Ragged

_BLOCK = 1 << 16


class Ids(Sequence[Any]):
    """Some rows of a sequence of ids, or of a Ragged that holds each as JSON and a comma."""

    def __init__(
        self, ids: Sequence[Any] | Ragged, rows: NDArray[np.integer] | None = None
    ) -> None:
        self._ids: Sequence[Any] | Ragged = ids
        self._rows = np.arange(len(ids), dtype=np.int32) if rows is None else rows
        if isinstance(ids, Ids):
            self._ids, self._rows = ids._ids, ids._rows[self._rows]

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Any]:
        for start in range(0, len(self), _BLOCK):
            yield from self[start : start + _BLOCK]

    def __getitem__(self, key: Any) -> Any:
        rows = np.atleast_1d(self._rows[key])
        if isinstance(self._ids, Ragged):
            content, offsets = self._ids.ids.data, self._ids.offsets
            parts = map(slice, offsets[rows].tolist(), offsets[rows + 1].tolist())
            found = json.loads(b"[" + b"".join(map(content.__getitem__, parts))[:-1] + b"]")
        else:
            found = list(map(self._ids.__getitem__, rows.tolist()))
        return found if isinstance(key, slice) else found[0]

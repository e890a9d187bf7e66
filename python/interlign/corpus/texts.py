"""Texts read again from their collection, in any order, without holding them all."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from interlign.corpus.store import Store
from interlign.errors import InputError
from interlign.io.collections import Collection
from interlign.ragged import Ragged

_TEXTS_AT_ONCE = 1000


def texts_in_order(collection: Collection, ids: Sequence[Any]) -> Iterator[str]:
    store: Store[Any] = Store(dict)
    row_of, count = dict.fromkeys(map(str, ids), -1), 0
    for batch in collection.select(row_of):
        texts = [text.encode("utf-8", "surrogatepass") for text in batch.texts]
        store.append({"text": Ragged.of_bytes(texts)})
        row_of.update((str(key), row) for row, key in enumerate(batch.ids, count))
        count += len(texts)
    rows = np.fromiter((row_of[str(key)] for key in ids), np.int64, len(ids))
    del row_of
    if (rows < 0).any():
        key = ids[int(rows.argmin())]
        raise InputError(f"{collection.name}: {key!r} has gone since it was read")
    for start in range(0, len(rows), _TEXTS_AT_ONCE):
        found = store.take("text", rows[start : start + _TEXTS_AT_ONCE])
        for i, j in pairwise(found.offsets.tolist()):
            yield str(found.ids.data[i:j], "utf-8", "surrogatepass")

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

class StringTable:
    def __len__(self) -> int: ...
    def add(self, lines: bytes, /) -> NDArray[np.int32]: ...
    def find(self, lines: bytes, /) -> NDArray[np.int32]: ...
    def select(self, ids: NDArray[np.integer], /) -> bytes: ...
    def join(self, ids: NDArray[np.int32], offsets: NDArray[np.int64], /) -> bytes: ...

class Phrases:
    def __init__(self, terms: StringTable, word_terms: NDArray[np.int32], /) -> None: ...

_Bags = tuple[NDArray[np.uint32], NDArray[np.int32], NDArray[np.int64]]

def make_bags(
    texts: object,
    terms: NDArray[np.int32],
    widths: NDArray[np.uint8],
    extras: object,
    extras_end: int,
    phrases: Phrases,
    term_count: int,
    threads: int,
    /,
) -> _Bags: ...
def prune_bags(
    bags: object, weights: NDArray[np.float32], limited_terms: int, limit: int, threads: int, /
) -> _Bags: ...
def hash_lines(lines: bytes, /) -> NDArray[np.uint64]: ...
def split(
    texts: Sequence[str | bytes], kinds: NDArray[np.uint8], /
) -> tuple[bytes, NDArray[np.int32], NDArray[np.int64], NDArray[np.uint64]]: ...
def gather(
    ids: NDArray[np.int32], starts: NDArray[np.int64], lengths: NDArray[np.int64], /
) -> NDArray[np.int32]: ...
def sum_lists(
    ids: NDArray[np.int32], offsets: NDArray[np.int64], values: NDArray[np.generic], /
) -> NDArray[np.float64]: ...
def count_ids(ids: NDArray[np.int32], size: int, /) -> NDArray[np.int64]: ...
def find_relatives(
    terms: StringTable, wanted: NDArray[np.integer], counts: NDArray[np.number], /
) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int64]]: ...
def common_ends(
    texts: object, firsts: NDArray[np.integer], seconds: NDArray[np.integer], from_end: bool, /
) -> NDArray[np.int64]: ...
def shared_ends(
    ids: NDArray[np.int32],
    offsets: NDArray[np.int64],
    rows: NDArray[np.intp],
    from_end: bool,
    company: int,
    shortest: int,
    /,
) -> NDArray[np.int64]: ...

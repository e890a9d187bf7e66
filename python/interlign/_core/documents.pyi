import numpy as np
from numpy.typing import NDArray

_Csr = tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int64]]

FEATURES: tuple[str, ...]
FIRST_DIRECTED: int
FEATURE_UNIT: float

def make_queries(
    table: object, documents: NDArray[np.int32], /
) -> tuple[NDArray[np.void], NDArray[np.int32], NDArray[np.int64]]: ...
def compare(
    table: object,
    documents: NDArray[np.int32],
    candidates: NDArray[np.int32],
    offsets: NDArray[np.int64],
    /,
) -> NDArray[np.int16]: ...
def find_support(
    table: object, document: int, candidate: int, /
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]: ...
def propose_translations(table: object, threads: int, /) -> _Csr: ...
def count_translations(
    table: object, threads: int, /
) -> tuple[NDArray[np.float32], NDArray[np.float32]]: ...
def pair_odds(
    rows: NDArray[np.integer],
    cols: NDArray[np.integer],
    evidence: NDArray[np.floating],
    row_blocks: NDArray[np.integer],
    col_blocks: NDArray[np.integer],
    threads: int,
    shares: tuple[float, float, float],
    /,
) -> NDArray[np.float64]: ...
def find_literals(
    texts: object, rows: NDArray[np.int32], codes: NDArray[np.integer], threads: int, /
) -> tuple[NDArray[np.int32], NDArray[np.int64]]: ...
def hash_literals(literals: object, rows: NDArray[np.int32], /) -> NDArray[np.uint64]: ...
def compare_literals(
    source: object,
    target: object,
    rows: NDArray[np.int32],
    cols: NDArray[np.int32],
    threads: int,
    /,
) -> NDArray[np.uint8]: ...
def similar_pairs(
    texts: object,
    word_count: int,
    rows: NDArray[np.integer],
    blocks: NDArray[np.int64],
    least_jaccard: float,
    threads: int,
    /,
) -> tuple[NDArray[np.int32], NDArray[np.int32]]: ...
def components(
    count: int, firsts: NDArray[np.int32], seconds: NDArray[np.int32], /
) -> NDArray[np.int32]: ...
def leading_scores(
    nodes: NDArray[np.integer],
    scores: NDArray[np.float32],
    floor: float,
    node_count: int,
    count: int,
    /,
) -> NDArray[np.float32]: ...

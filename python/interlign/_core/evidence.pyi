import numpy as np
from numpy.typing import NDArray

_Csr = tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int64]]

def make_queries(
    direction: object, documents: NDArray[np.int32], sound_weight: float, threads: int, /
) -> _Csr: ...
def compare(
    direction: object,
    penalties: NDArray[np.float32],
    documents: NDArray[np.int32],
    candidates: NDArray[np.int32],
    offsets: NDArray[np.int64],
    threads: int,
    /,
) -> NDArray[np.float32]: ...
def find_support(
    direction: object, document: int, candidate: int, /
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]: ...
def propose_translations(
    direction: object, per_term: int, least_count: int, least_surprise: float, threads: int, /
) -> _Csr: ...
def count_translations(
    direction: object, threads: int, /
) -> tuple[NDArray[np.float32], NDArray[np.float32]]: ...

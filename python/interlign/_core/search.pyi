import numpy as np
from numpy.typing import NDArray

QUERY_TERM: np.dtype[np.void]

class Index:
    def __init__(self, documents: object, scales: NDArray[np.float32], threads: int) -> None: ...
    def search(
        self,
        queries: object,
        begins: NDArray[np.int32],
        ends: NDArray[np.int32],
        results: int,
        shortlist: int,
        budget: int,
        threads: int,
    ) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int64]]: ...

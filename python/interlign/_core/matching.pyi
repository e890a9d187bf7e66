from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

def assign(
    costs: NDArray[Any] | csr_array[Any], maximize: bool, unmatched_cost: float | None, threads: int
) -> tuple[NDArray[np.intp], NDArray[np.intp]]: ...
def assign_small(
    costs: object, maximize: bool
) -> tuple[NDArray[np.intp], NDArray[np.intp]] | None: ...
def flow(
    costs: NDArray[Any] | csr_array[Any],
    supply: int,
    edge_capacity: int,
    unmatched_cost: float | None,
    threads: int,
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int64]]: ...
def match_fertile(
    edges: list[tuple[int, int, float]],
    row_prices: NDArray[np.float64],
    col_prices: NDArray[np.float64],
) -> list[int]: ...

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

def assign_small(
    costs: object, maximize: bool
) -> tuple[NDArray[np.intp], NDArray[np.intp]] | None: ...
def transport(
    costs: NDArray[Any] | csr_array[Any],
    supply: int = 1,
    edge_capacity: int = 1,
    maximize: bool = False,
    unmatched_cost: float | None = None,
    threads: int = 1,
) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.int64]]: ...
def match_with_fertility(
    edges: list[tuple[int, int, float]],
    row_costs: NDArray[np.float64],
    col_costs: NDArray[np.float64],
) -> list[int]: ...

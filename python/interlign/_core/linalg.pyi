from typing import Any

import numpy as np
from numpy.typing import NDArray

def multiply(pair: list[Any], out: NDArray[Any], threads: int) -> None: ...
def sampled_product(
    pair: list[Any], rows: NDArray[np.int32], cols: NDArray[np.int32], threads: int
) -> NDArray[np.float32]: ...
def svd(
    matrix: list[Any],
    transpose: list[Any],
    left: NDArray[Any],
    values: NDArray[Any],
    right: NDArray[Any],
    oversampling: int,
    power_iterations: int,
    seed: int,
    threads: int,
) -> None: ...

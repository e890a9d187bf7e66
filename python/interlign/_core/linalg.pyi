from typing import Any

from numpy.typing import NDArray

def multiply(pair: list[Any], out: NDArray[Any], threads: int) -> None: ...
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

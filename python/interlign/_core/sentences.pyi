from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

FEATURES: tuple[str, ...]

def align(
    sides: Sequence[object], model: object, mode: int, threads: int
) -> tuple[NDArray[np.int32], NDArray[np.float32], NDArray[np.uint8], float]: ...
def features(
    sides: Sequence[object], model: object, candidates: NDArray[np.int32] | None, threads: int
) -> tuple[NDArray[np.int32], NDArray[np.float32]]: ...
def segment(
    texts: list[bytes], rules: object, presplit: bool
) -> tuple[bytes, NDArray[np.uint8], NDArray[np.int64], NDArray[np.int64]]: ...

import numpy as np
from numpy.typing import NDArray

def align(
    source: object, target: object, model: object, threads: int, /
) -> tuple[NDArray[np.int32], NDArray[np.float32], NDArray[np.uint8]]: ...
def describe(
    source: object, target: object, model: object, /
) -> tuple[NDArray[np.int32], NDArray[np.float32]]: ...
def learn_translations(
    holders: object,
    other: object,
    prior: object,
    other_frequency: NDArray[np.float32],
    prior_weight: float,
    threads: int,
    /,
) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int64]]: ...

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]

def forward(
    network: object, features: _Floats, shift: _Floats | None, record: bool, threads: int
) -> tuple[_Floats, list[_Floats]]: ...

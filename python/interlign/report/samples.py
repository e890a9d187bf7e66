"""Which of many things a page shows."""

import numpy as np
from numpy.typing import NDArray


def spread(total: int, most: int) -> NDArray[np.intp]:
    """At most `most` positions, evenly spaced from the first to the last."""
    return np.linspace(0, total - 1, min(most, total)).round().astype(np.intp)


def first_then_spread(total: int, most: int) -> NDArray[np.intp]:
    """Half from the start, where the least certain pairs are, and half spread over the rest."""
    first = min(most // 2, total)
    return np.append(np.arange(first), first + spread(total - first, most - first))

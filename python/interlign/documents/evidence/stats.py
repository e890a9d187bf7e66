"""What the true pairs of one run are like."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from interlign._core import documents as core

# The statistics are shrunk as if this many ordinary pairs had been seen too.
_PRIOR_PAIRS = 5.0


@dataclass
class CorpusStats:
    """Sums over clear pairs: 1, each feature, the log of their length ratio, and its square."""

    sums: NDArray[np.float64]

    @classmethod
    def none(cls) -> "CorpusStats":
        return cls(np.zeros(len(core.FEATURES) + 3))

    @property
    def pairs(self) -> float:
        return float(self.sums[0])

    def turned(self) -> "CorpusStats":
        return CorpusStats(np.append(self.sums[:-2], [-self.sums[-2], self.sums[-1]]))

    def lengths(self) -> tuple[float, float]:
        """The usual log length ratio, beyond that of the collections, and its deviation."""
        weight = self.pairs + _PRIOR_PAIRS
        mean = self.sums[-2] / weight
        return mean, np.sqrt((self.sums[-1] + _PRIOR_PAIRS / 4) / weight - mean**2 + 0.002)

    def vector(self, typical: NDArray[np.float32]) -> NDArray[np.float64]:
        weight = self.pairs + _PRIOR_PAIRS
        departures = (self.sums[1:-2] - self.pairs * typical) / weight
        return np.append(departures, [np.log(2 * self.lengths()[1]), self.pairs / weight - 1])

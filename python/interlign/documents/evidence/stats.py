"""What the true pairs of one run are like."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from interlign.documents.evidence.names import FEATURES

MEASURES = (*FEATURES, "length_ratio")
_MOMENTS = ("count", "sum", "squares")
_FORMAT_1 = """
words words_all sounds sounds_all sounds_only numbers diagonal adjacent nearby repeats
uneven_repeats exclusive local_idf first title opening squares overall lead missed missed_numbers
found found_opening covered title_kept missed_title missed_repeats length_ratio
"""
_FORMAT_1_VARIANCE = 0.1  # It kept the squares of the length ratio alone.


@dataclass
class CorpusStats:
    """For each of MEASURES, its weighted count, sum and sum of squares over likely pairs."""

    sums: NDArray[np.float64]
    names: ClassVar = tuple(f"{name}.{moment}" for moment in _MOMENTS for name in MEASURES)

    @classmethod
    def none(cls) -> "CorpusStats":
        return cls.named({})

    @classmethod
    def named(cls, sums: Mapping[str, float]) -> "CorpusStats":
        """A measure that is not among these has not been seen."""
        return cls(np.array([sums.get(name, 0) for name in cls.names], float))

    @classmethod
    def from_format_1(cls, stored: NDArray[np.float64]) -> "CorpusStats":
        count, *totals, length_squares = stored.tolist()
        sums: dict[str, float] = {}
        for name, total in zip(_FORMAT_1.split(), totals, strict=True):
            squares = total**2 / max(count, 1) + count * _FORMAT_1_VARIANCE
            sums |= {f"{name}.count": count, f"{name}.sum": total, f"{name}.squares": squares}
        return cls.named(sums | {"length_ratio.squares": length_squares})

    @classmethod
    def of(cls, measures: NDArray[np.float32], weights: NDArray[np.floating]) -> "CorpusStats":
        weighted = measures * weights[:, None].astype(np.float32)
        counts = np.full(len(MEASURES), weights.sum(dtype=float))
        sums = (values.sum(axis=0, dtype=float) for values in (weighted, weighted * measures))
        return cls(np.concatenate([counts, *sums]))

    @property
    def counts(self) -> NDArray[np.float64]:
        return self.sums[: len(MEASURES)]

    @property
    def pairs(self) -> float:
        return float(self.counts.max())

    def __add__(self, other: "CorpusStats") -> "CorpusStats":
        return CorpusStats(self.sums + other.sums)

    def at_most(self, pairs: float) -> "CorpusStats":
        return CorpusStats(self.sums * (pairs / max(self.pairs, pairs)))

    def turned(self) -> "CorpusStats":
        return CorpusStats(np.where(np.array(self.names) == "length_ratio.sum", -1, 1) * self.sums)

    def estimate(self, prior: NDArray[np.float32], prior_pairs: float) -> NDArray[np.float32]:
        """Means and standard deviations, shrunk towards the prior's."""
        count, total, squares = self.sums.reshape(len(_MOMENTS), -1)
        scatter = np.maximum(squares - total**2 / np.maximum(count, 1e-9), 0)
        mean = (total + prior_pairs * prior[0]) / (count + prior_pairs)
        variance = (scatter + prior_pairs * prior[1] ** 2) / (count + prior_pairs)
        return np.array([mean, np.sqrt(variance + 0.002)], np.float32)

"""Scores and their bootstrap intervals."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from interlign.io.files import is_path
from interlign.io.writers import display

RESAMPLES = 1000

Values = NDArray[np.float64]


class Scores(dict[str, Any]):
    """Each score as a fraction, its 95% interval under `NAME_interval`, and the counts behind them.

    Keys are also attributes: `scores.f1` is `scores["f1"]`.
    """

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def __str__(self) -> str:
        width = max(map(len, self._names()))
        return "\n".join(f"{name:<{width}}  {self._shown(name)}" for name in self._names())

    def _repr_html_(self) -> str:
        return display.table(["score", "value"], [(n, self._shown(n)) for n in self._names()])

    def _names(self) -> list[str]:
        return [name for name in self if not name.endswith("_interval")]

    def _shown(self, name: str) -> str:
        if f"{name}_interval" not in self:
            return str(self[name])
        low, high = self[f"{name}_interval"]
        return f"{self[name]:.4f}  (95% interval {low:.4f} to {high:.4f})"


def bootstrap(counts: ArrayLike, metrics: Callable[..., dict[str, Values]], seed: int) -> Scores:
    """Apply `metrics` to the column sums of `counts`, and to those of its rows resampled."""
    table = np.asarray(counts, np.int64)
    # Few rows are distinct, so a draw of how often each kind comes up stands for a resample.
    kinds, frequency = _distinct_rows(table)
    random = np.random.default_rng(seed)
    draws = random.multinomial(len(table), frequency / len(table), RESAMPLES)
    totals = np.vstack([frequency, draws]).astype(np.float64) @ kinds
    scores = Scores()
    for name, values in metrics(*totals.T).items():
        scores[name] = float(values[0])
        scores[f"{name}_interval"] = np.percentile(values[1:], [2.5, 97.5]).tolist()
    return scores


def _distinct_rows(table: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    ordered = table[np.lexsort(table.T)]
    starts = np.flatnonzero(np.r_[True, (ordered[1:] != ordered[:-1]).any(axis=1)])
    return ordered[starts], np.diff(starts, append=len(table))


def ratio(part: Values, whole: Values) -> Values:
    """0 where there is nothing to divide by."""
    return part / np.where(whole > 0, whole, 1)


def with_f1(precision: Values, recall: Values, prefix: str = "") -> dict[str, Values]:
    f1 = ratio(2 * precision * recall, precision + recall)
    return {f"{prefix}precision": precision, f"{prefix}recall": recall, f"{prefix}f1": f1}


def name_of(source: object, role: str) -> str:
    return str(source) if is_path(source) else role

"""Scored pairs of row numbers: candidates, or a matching."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign.solvers import linear_assignment

DocIds = NDArray[np.int32]


def is_in(keys: NDArray[np.integer], others: NDArray[np.integer]) -> NDArray[np.bool_]:
    """np.isin, which is ten times slower on many distinct keys."""
    if not len(others):
        return np.zeros(len(keys), bool)
    others = np.sort(others)
    return np.asarray(others.take(np.searchsorted(others, keys), mode="clip") == keys)


@dataclass
class Edges:
    rows: DocIds
    cols: DocIds
    scores: NDArray[Any]

    @classmethod
    def of(cls, rows: Any, cols: Any, scores: Any) -> "Edges":
        return cls(
            np.asarray(rows, np.int32), np.asarray(cols, np.int32), np.asarray(scores, float)
        )

    @classmethod
    def none(cls) -> "Edges":
        return cls.of([], [], [])

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: slice | NDArray[np.integer] | NDArray[np.bool_]) -> "Edges":
        return Edges(self.rows[chosen], self.cols[chosen], self.scores[chosen])

    def __add__(self, other: "Edges") -> "Edges":
        return Edges(
            np.concatenate([self.rows, other.rows]),
            np.concatenate([self.cols, other.cols]),
            np.concatenate([self.scores, other.scores]),
        )

    @property
    def ends(self) -> tuple[DocIds, DocIds]:
        return self.rows, self.cols

    def among(self, others: "Edges") -> NDArray[np.bool_]:
        return is_in(*(edges.rows.astype(np.int64) << 32 | edges.cols for edges in (self, others)))

    def within(self, pools: tuple[DocIds, DocIds]) -> "Edges":
        return self[np.isin(self.rows, pools[0]) & np.isin(self.cols, pools[1])]

    def others(self, row_count: int, col_count: int) -> tuple[DocIds, DocIds]:
        """The rows and the columns that no edge touches."""
        rows, cols = (
            np.flatnonzero(np.bincount(ends, minlength=count) == 0).astype(np.int32)
            for ends, count in ((self.rows, row_count), (self.cols, col_count))
        )
        return rows, cols

    def matrix(self, shape: tuple[int, int]) -> "sparse.csr_array[np.float64]":
        return sparse.csr_array((self.scores, (self.rows, self.cols)), shape=shape)

    def matching(self, floor: float, threads: int) -> NDArray[np.intp]:
        """Which edges form the matching of highest total; staying single scores `floor`."""
        if not len(self):
            return np.empty(0, np.intp)
        shape = int(self.rows.max()) + 1, int(self.cols.max()) + 1
        rows, cols = linear_assignment(
            self.matrix(shape), True, unmatched_cost=floor, threads=threads
        )
        partners = np.full(shape[0], -1)
        partners[rows] = cols
        return np.flatnonzero(partners[self.rows] == self.cols)

    def ranks(self) -> NDArray[np.int64]:
        """Each edge's place among its row's, from 1; the earlier edge wins a tie."""
        order = np.lexsort((-self.scores, self.rows))
        ranks = np.empty(len(self), np.int64)
        ranks[order] = (
            np.arange(len(self)) - np.searchsorted(self.rows[order], self.rows[order]) + 1
        )
        return ranks

"""What the kernel aligns by. cpp/sentences/model.hpp explains each field."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from interlign._core import sentences as core
from interlign.lexicon.priors import Matrix
from interlign.nn import Network
from interlign.sentences.config import SentenceConfig
from interlign.sentences.features import SentenceBatch

MODES = ("auto", "monotone", "comparable", "path_or_comparable")  # Mode in cpp/sentences/align.hpp
WHOLE, PARTIAL, COMPARABLE = range(3)  # The kinds of document pair; the first two are monotone.
LONGEST_MERGE = 128


class Beads(NamedTuple):
    """Aligned runs of sentences, in order of document and source sentence."""

    document: NDArray[np.int32]
    starts: NDArray[np.int64]
    """[side, bead]: the first sentence, counted through all documents."""
    sizes: NDArray[np.int32]
    scores: NDArray[np.float32]
    kinds: NDArray[np.uint8]
    """For each document pair."""
    log_ratio: float = 0.0
    """The likelihood of the batch against that of unrelated documents."""

    @classmethod
    def none(cls) -> "Beads":
        empty = np.zeros((2, 0), np.int32)
        scores, kinds = np.zeros(0, np.float32), np.zeros(0, np.uint8)
        return cls(empty[0], empty.astype(np.int64), empty, scores, kinds)

    @property
    def in_order(self) -> NDArray[np.bool_]:
        return np.asarray(self.kinds[self.document] != COMPARABLE)

    def select(self, kept: NDArray[np.bool_]) -> "Beads":
        starts, sizes = self.starts[:, kept], self.sizes[:, kept]
        return Beads(self.document[kept], starts, sizes, self.scores[kept], *self[4:])

    def sums(self, side: int, values: NDArray[np.number]) -> NDArray[np.float64]:
        """For each bead, the sum of the values of its sentences on one side."""
        running = np.append(0, np.cumsum(values, dtype=np.float64))
        return np.asarray(
            running[self.starts[side] + self.sizes[side]] - running[self.starts[side]]
        )


class SideModel(NamedTuple):
    links: Matrix
    miss: NDArray[np.float32]
    frequency: NDArray[np.float32]
    is_number: NDArray[np.bool_]
    join: NDArray[np.float32]
    skip: NDArray[np.float32]


class GapModel(NamedTuple):
    skip: Sequence[float]
    open: Sequence[float]
    extend: Sequence[float]
    bead: float
    paired: float


@dataclass(frozen=True)
class SentenceModel:
    sides: list[SideModel]
    sizes: NDArray[np.float32]
    endings: NDArray[np.float32]
    boundaries: NDArray[np.float32]
    gaps: list[GapModel]
    log_length_ratio: float
    length_spread: float
    network: Network
    config: SentenceConfig

    def align(self, batches: Sequence[SentenceBatch], mode: str, threads: int) -> Beads:
        numbers, scores, kinds, log_ratio = core.align(batches, self, MODES.index(mode), threads)
        columns = numbers.reshape(-1, 5).T
        starts = np.array([side.documents[columns[0]] for side in batches]) + columns[1:3]
        return Beads(columns[0], starts, columns[3:], scores, kinds, log_ratio)

    def features(
        self, batches: Sequence[SentenceBatch], candidates: NDArray[np.int32] | None, threads: int
    ) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """The candidates that have a chance, as [side, candidate], and their core.FEATURES.

        Without `candidates`, rows of a source and a target sentence, they are searched for.
        """
        places, features = core.features(batches, self, candidates, threads)
        columns = places.reshape(-1, 3).T
        ends = np.array([side.documents[columns[0]] for side in batches]) + columns[1:]
        return ends, features.reshape(-1, len(core.FEATURES))

"""Which documents take part, in which order, and which may pair with which."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from interlign.corpus.corpus import Corpus
from interlign.documents.prepare.blocking import NOWHERE, SPAN, UNDATED, BlockingKeys
from interlign.ragged import Ragged

CandidateRange = tuple[NDArray[np.int32], NDArray[np.int32]]
"""For each document, where its candidates begin and end on the other side."""


@dataclass
class DedupIndex:
    """One side's distinct documents. Empty ones and those that were set aside are left out.

    They are ordered by group, day and content, so no result depends on the input's order.
    """

    members: Ragged
    """The corpus rows of each document's duplicates."""
    keys: BlockingKeys
    window: float | None

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def rows(self) -> NDArray[np.int32]:
        return self.members.ids[self.members.offsets[:-1]]

    @property
    def member_documents(self) -> NDArray[np.intp]:
        """The document of each of members.ids."""
        return np.repeat(np.arange(len(self)), self.members.lengths)

    def candidate_range(self, other: "DedupIndex") -> CandidateRange:
        """The run of the other side's documents that each of ours searches.

        An undated document searches its whole group.
        """
        first = self.keys - self.keys % SPAN
        last = first + UNDATED
        if self.window is not None:
            dated = self.keys != last
            first = np.where(dated, self.keys - int(self.window), first)
            last = np.where(dated, self.keys + int(self.window), last)
        begins = np.searchsorted(other.keys, first).astype(np.int32)
        return begins, np.searchsorted(other.keys, last, "right").astype(np.int32)

    def undated_range(self, other: "DedupIndex") -> CandidateRange:
        """For each of our dated documents, the other side's undated ones of its group."""
        last = self.keys - self.keys % SPAN + UNDATED
        begins, ends = (
            np.searchsorted(other.keys, last, end).astype(np.int32) for end in ("left", "right")
        )
        return np.where(self.keys == last, ends, begins), ends


def dedup_indexes(
    corpora: tuple[Corpus, Corpus],
    copies: tuple[NDArray[np.bool_], NDArray[np.bool_]],
    keys: tuple[BlockingKeys, BlockingKeys],
    window: float | None,
) -> tuple[DedupIndex, DedupIndex]:
    source, target = (
        _index(
            corpus,
            np.flatnonzero((corpus.texts.lengths > 0) & ~copied & (side != NOWHERE)),
            side,
            window,
        )
        for corpus, copied, side in zip(corpora, copies, keys, strict=True)
    )
    return source, target


def _index(
    corpus: Corpus, rows: NDArray[np.intp], keys: BlockingKeys, window: float | None
) -> DedupIndex:
    rows = rows[np.lexsort((corpus.hashes[rows], keys[rows]))]
    new = np.ones(len(rows), bool)
    new[1:] = (np.diff(keys[rows]) != 0) | (np.diff(corpus.hashes[rows]) != 0)
    # Which duplicate comes first is left to a hash of the id.
    tied = np.flatnonzero(~new | np.append(~new[1:], False)[: len(rows)])
    rows[tied] = rows[tied][np.lexsort((corpus.id_hashes(rows[tied]), np.cumsum(new)[tied]))]
    members = Ragged(rows.astype(np.int32), np.append(np.flatnonzero(new), len(rows)))
    return DedupIndex(members, keys[rows[new]], window)

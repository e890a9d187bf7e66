"""Which documents take part, in which order, and which may pair with which."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from interlign.corpus.corpus import Corpus
from interlign.documents.places import NOWHERE, SPAN, UNDATED, Places
from interlign.ragged import Ragged


@dataclass
class Roster:
    """One side's entrants. Exact duplicates are one entrant; empty documents and copies are none.

    They are ordered by group, day and content, so no result depends on the input's order.
    """

    members: Ragged
    """The rows of each entrant's documents in the corpus."""
    places: Places
    window: int | None

    def __len__(self) -> int:
        return len(self.places)

    @property
    def rows(self) -> NDArray[np.int32]:
        return self.members.ids[self.members.offsets[:-1]]

    @property
    def member_entrants(self) -> NDArray[np.intp]:
        """The entrant of each of members.ids."""
        return np.repeat(np.arange(len(self)), self.members.lengths)

    def reach(self, other: "Roster") -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The run of the other side's entrants that each of ours searches.

        An undated document searches its whole group, and is found by no dated one.
        """
        first = self.places - self.places % SPAN
        last = first + UNDATED
        if self.window is not None:
            dated = self.places != last
            first = np.where(dated, self.places - self.window, first)
            last = np.where(dated, self.places + self.window, last)
        begins = np.searchsorted(other.places, first).astype(np.int32)
        return begins, np.searchsorted(other.places, last, "right").astype(np.int32)


def make_rosters(
    corpora: tuple[Corpus, Corpus],
    copies: tuple[NDArray[np.bool_], NDArray[np.bool_]],
    places: tuple[Places, Places],
    window: int | None,
) -> tuple[Roster, Roster]:
    source, target = (
        _roster(
            corpus,
            np.flatnonzero((corpus.texts.lengths > 0) & ~copied & (side != NOWHERE)),
            side,
            window,
        )
        for corpus, copied, side in zip(corpora, copies, places, strict=True)
    )
    return source, target


def _roster(corpus: Corpus, rows: NDArray[np.intp], places: Places, window: int | None) -> Roster:
    rows = rows[np.lexsort((corpus.hashes[rows], places[rows]))]
    new = np.ones(len(rows), bool)
    new[1:] = (np.diff(places[rows]) != 0) | (np.diff(corpus.hashes[rows]) != 0)
    # Which duplicate comes first is left to a hash of the id.
    tied = np.flatnonzero(~new | np.append(~new[1:], False)[: len(rows)])
    rows[tied] = rows[tied][np.lexsort((corpus.id_hashes(rows[tied]), np.cumsum(new)[tied]))]
    members = Ragged(rows.astype(np.int32), np.append(np.flatnonzero(new), len(rows)))
    return Roster(members, places[rows[new]], window)

"""Which documents take part, in which order, and which may pair with which."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign.documents.corpus import Corpus
from interlign.documents.settings import Settings
from interlign.errors import InputError
from interlign.text.words import Lists

# A place is group * _SPAN + day, with room on both sides of every day for the widest window.
_SPAN, _FIRST_DAY = 1 << 24, 1 << 21
_UNDATED = _SPAN - 1


@dataclass
class Roster:
    """One side's entrants. Exact duplicates are one entrant; empty documents and copies are none.

    They are ordered by group, day and content, so no result depends on the input's order.
    """

    members: Lists
    """The rows of each entrant's documents in the corpus."""
    places: NDArray[np.int64]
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
        first = self.places - self.places % _SPAN
        last = first + _UNDATED
        if self.window is not None:
            dated = self.places != last
            first = np.where(dated, self.places - self.window, first)
            last = np.where(dated, self.places + self.window, last)
        begins = np.searchsorted(other.places, first).astype(np.int32)
        return begins, np.searchsorted(other.places, last, "right").astype(np.int32)


def make_rosters(
    corpora: tuple[Corpus, Corpus],
    copies: tuple[NDArray[np.bool_], NDArray[np.bool_]],
    settings: Settings,
) -> tuple[Roster, Roster]:
    places = [np.full(len(corpus), _UNDATED) for corpus in corpora]
    if field := settings.fields.get("date"):
        places = [_days(corpus, field) for corpus in corpora]
    if field := settings.fields.get("group"):
        keys = [list(map(_group_key, _values(corpus, field))) for corpus in corpora]
        numbers = {key: number for number, key in enumerate(sorted({*keys[0], *keys[1]}))}
        for side, side_keys in zip(places, keys, strict=True):
            side += _SPAN * np.fromiter(map(numbers.__getitem__, side_keys), np.int64)

    window = None if settings.window is None else int(settings.window)
    source, target = (
        _roster(corpus, np.flatnonzero((corpus.texts.lengths > 0) & ~copied), side, window)
        for corpus, copied, side in zip(corpora, copies, places, strict=True)
    )
    return source, target


def _roster(
    corpus: Corpus, rows: NDArray[np.intp], places: NDArray[np.int64], window: int | None
) -> Roster:
    rows = rows[np.lexsort((corpus.hashes[rows], places[rows]))]
    new = np.ones(len(rows), bool)
    new[1:] = (np.diff(places[rows]) != 0) | (np.diff(corpus.hashes[rows]) != 0)
    # Which duplicate comes first is left to a hash of the id.
    tied = np.flatnonzero(~new | np.append(~new[1:], False)[: len(rows)])
    rows[tied] = rows[tied][np.lexsort((corpus.id_hashes(rows[tied]), np.cumsum(new)[tied]))]
    members = Lists(rows.astype(np.int32), np.append(np.flatnonzero(new), len(rows)))
    return Roster(members, places[rows[new]], window)


def _values(corpus: Corpus, field: str) -> list[Any]:
    values = corpus.fields[field]
    if all(map(_is_blank, values)):
        raise InputError(f"{corpus.collection.name}: no document has a value for {field!r}")
    return values


def _is_blank(value: Any) -> bool:
    return value is None or str(value).strip() in ("", "nan", "NaT", "<NA>")


def _group_key(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if _is_blank(value) else str(value).strip()


def _days(corpus: Corpus, field: str) -> NDArray[np.int64]:
    days = np.full(len(corpus), _UNDATED)
    for row, value in enumerate(_values(corpus, field)):
        try:
            if not _is_blank(value):
                days[row] = _FIRST_DAY + _day(value).toordinal()
        except (ValueError, OverflowError, OSError):
            cause = f"{field} is {str(value)[:40]!r}, which is no clear date; write YYYY-MM-DD"
            raise InputError.at(corpus.collection.name, corpus.lines[row], cause) from None
    return days


def _day(value: Any) -> date:
    """From a date, ISO 8601 or RFC 5322 text, or Unix seconds or milliseconds."""
    if isinstance(value, date):
        return value
    text = str(value).strip()
    digits = len(text.partition(".")[0])
    if text.replace(".", "", 1).isdigit() and digits in (9, 10, 12, 13):
        return datetime.fromtimestamp(float(text) / (1000 if digits > 10 else 1), UTC)
    if text[:4].isdigit():
        return date.fromisoformat(text[:8] if digits >= 8 and text[:8].isdigit() else _iso(text))
    from email.utils import parsedate_to_datetime

    return parsedate_to_datetime(text)


def _iso(text: str) -> str:
    return text[:10].replace("/", "-").replace(".", "-")

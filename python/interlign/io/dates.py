"""A column of dates, however they are spelled, as numbers of days."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

BLANK, UNREADABLE = 0, -1

_BLANKS = ("", "None", "nan", "NaT", "<NA>")
_NUMBER = re.compile(r"(\d+)(?:\.\d*)?", re.ASCII)
_COMPACT = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d(?:[0-2]\d(?:[0-5]\d){0,2})?")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_UNIX_TICKS = {9: 1, 10: 1, 12: 1e3, 13: 1e3, 16: 1e6, 19: 1e9}  # a second, by number of digits


class Days(NamedTuple):
    ordinals: NDArray[np.int64]
    """As date.toordinal() gives them; else BLANK or UNREADABLE."""
    errors: dict[int, str]
    """The cause for each unreadable row, to follow the field's name in a message."""


def parse_days(values: Sequence[Any]) -> Days:
    """The column as a whole settles the order in `3/10/2020`; if it does not, that is an error."""
    texts = [str(value).strip() for value in values]
    days = dict.fromkeys(texts, UNREADABLE)
    day_first = _day_comes_first(days)
    # One Unix time may look like YYYYMMDDhh by chance, but not a whole column of them.
    numbers = (number[1] for number in map(_NUMBER.fullmatch, days) if number)
    unix_lengths = {len(digits) for digits in numbers if not _COMPACT.fullmatch(digits)}
    for text in days:
        with suppress(ValueError, ArithmeticError, OSError):
            days[text] = (
                BLANK if text in _BLANKS else _day(text, day_first, unix_lengths).toordinal()
            )
    ordinals = np.fromiter(map(days.__getitem__, texts), np.int64, len(texts))
    cause = "is {!r}, which is no clear date; write YYYY-MM-DD"
    bad = np.flatnonzero(ordinals == UNREADABLE).tolist()
    return Days(ordinals, {row: cause.format(texts[row][:40]) for row in bad})


def _day_comes_first(texts: Iterable[str]) -> bool | None:
    """As the numbers above 12 show; None if they leave it open."""
    pairs = ((int(parts[1]), int(parts[3])) for parts in map(_YEAR_LAST.match, texts) if parts)
    orders = {pair[0] > 12 for pair in pairs if min(pair) <= 12 < max(pair)}
    return orders.pop() if len(orders) == 1 else None


def _day(text: str, day_first: bool | None, unix_lengths: set[int]) -> date:
    if number := _NUMBER.fullmatch(text):
        digits = len(number[1])
        if digits in unix_lengths and digits in _UNIX_TICKS:
            return datetime.fromtimestamp(float(text) / _UNIX_TICKS[digits], UTC)
        return date.fromisoformat(text[:8])
    if parts := _YEAR_FIRST.match(text):
        return date(*map(int, parts.groups()))
    if parts := _YEAR_LAST.match(text):
        if len(parts[4]) == 2 and parts[2] == "-":
            raise ValueError("the year may stand first or last")
        if day_first is None and parts[2] != ".":
            raise ValueError("day and month may stand in either order")
        first, second, year = int(parts[1]), int(parts[3]), int(parts[4])
        year += 0 if year > 99 else 1900 if year > 68 else 2000  # as POSIX's strptime
        return date(year, first, second) if day_first is False else date(year, second, first)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    from dateutil.parser import parse

    # Two readings differ if a part is missing or the order is open.
    one = parse(text[:100], default=datetime(2000, 1, 1), ignoretz=True)
    other = parse(text[:100], default=datetime(2004, 3, 2), ignoretz=True, dayfirst=True)
    if one.date() != other.date():
        raise ValueError("not a whole date")
    return one

"""Where each document stands by its group and its date."""

import logging
import re
from collections import Counter
from datetime import UTC, date, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign.corpus.corpus import Corpus
from interlign.documents.settings import Settings
from interlign.errors import InputError

Places = NDArray[np.int64]

# A place is group * SPAN + day, with room on both sides of every day for the widest window.
SPAN, _FIRST_DAY = 1 << 24, 1 << 21
UNDATED = SPAN - 1
NOWHERE = -1  # A document that is skipped for its date.

_YEAR_LAST = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4})(?!\d)")

_log = logging.getLogger("interlign")


def find_places(corpora: tuple[Corpus, Corpus], settings: Settings) -> tuple[Places, Places]:
    places = [np.full(len(corpus), UNDATED) for corpus in corpora]
    if field := settings.fields.get("date"):
        places = [_days(corpus, field, settings.skip_bad_records) for corpus in corpora]
    if field := settings.fields.get("group"):
        keys = [list(map(_group_key, _values(corpus, field))) for corpus in corpora]
        _tell_of_lone_groups(corpora, keys, field)
        numbers = {key: number for number, key in enumerate(sorted({*keys[0], *keys[1]}))}
        for side, side_keys in zip(places, keys, strict=True):
            groups = np.fromiter(map(numbers.__getitem__, side_keys), np.int64)
            side += SPAN * groups * (side != NOWHERE)
    return places[0], places[1]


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


def _tell_of_lone_groups(corpora: tuple[Corpus, Corpus], keys: list[list[str]], field: str) -> None:
    sizes = list(map(Counter, keys))
    for corpus, own, other in zip(corpora, sizes, sizes[::-1], strict=True):
        if lone := Counter({key: size for key, size in own.items() if key not in other}):
            _log.warning(
                "%s: %s document(s) have a %s that the other side lacks, most often %r",
                corpus.collection.name,
                f"{lone.total():,}",
                field,
                lone.most_common(1)[0][0],
            )


def _days(corpus: Corpus, field: str, skip: bool) -> Places:
    values, days = _values(corpus, field), np.full(len(corpus), UNDATED)
    day_first, errors = _day_comes_first(values), []
    for row, value in enumerate(values):
        try:
            if not _is_blank(value):
                days[row] = _FIRST_DAY + _day(value, day_first).toordinal()
        except (ValueError, OverflowError, OSError):
            cause = f"{field} is {str(value)[:40]!r}, which is no clear date; write YYYY-MM-DD"
            errors.append(InputError.at(corpus.collection.name, corpus.lines[row], cause))
            if not skip:
                raise errors[0] from None
            days[row] = NOWHERE
    if errors:
        _log.warning("left %d document(s) unmatched; the first was %s", len(errors), errors[0])
    return days


def _day_comes_first(values: list[Any]) -> bool | None:
    """In dates such as 3/10/2020, as the numbers above 12 show; None if they leave it open."""
    dates = filter(None, (_YEAR_LAST.match(str(value).strip()) for value in values))
    orders = {
        int(d[1]) > 12 for d in dates if min(int(d[1]), int(d[3])) <= 12 < max(int(d[1]), int(d[3]))
    }
    return orders.pop() if len(orders) == 1 else None


def _day(value: Any, day_first: bool | None) -> date:
    """From a date, Unix seconds or milliseconds, ISO 8601, RFC 5322, or a spreadsheet's text."""
    if isinstance(value, date):
        return value
    text = str(value).strip()
    digits = len(text.partition(".")[0])
    if text.replace(".", "", 1).isdigit() and digits in (9, 10, 12, 13):
        return datetime.fromtimestamp(float(text) / (1000 if digits > 10 else 1), UTC)
    if text[:4].isdigit():
        iso = text[:10].replace("/", "-").replace(".", "-")
        return date.fromisoformat(text[:8] if digits >= 8 and text[:8].isdigit() else iso)
    if parts := _YEAR_LAST.match(text):
        first, second, year = int(parts[1]), int(parts[3]), int(parts[4])
        if day_first is None and parts[2] != ".":
            raise ValueError("day and month may stand in either order")
        return date(year, first, second) if day_first is False else date(year, second, first)
    from email.utils import parsedate_to_datetime

    return parsedate_to_datetime(text)

"""The one guesser of headers: which row names the columns, and which column is which."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice

MAX_TITLE_ROWS = 20


def find_header(
    rows: Iterable[Sequence[str]], *wanted: Iterable[str], proof: Iterable[str] = ()
) -> int | None:
    """The position of the first row with one of each set of `wanted` names. Titles may precede it.

    Below rows as wide as itself, a cell that says "text" or "word" may be just data. Such a row
    needs a column of `proof` too.
    """
    widest_title = 0
    for position, cells in enumerate(islice(rows, MAX_TITLE_ROWS)):
        width = sum(map(bool, cells))
        stands_out = widest_title < max(width, 2) or find_column(cells, proof) is not None
        if stands_out and all(find_column(cells, names) is not None for names in wanted):
            return position
        widest_title = max(widest_title, width)
    return None


def find_column(names: Sequence[object], wanted: Iterable[str]) -> int | None:
    """The position of the first of the wanted columns that is there."""
    keys = [column_key(name) for name in names]
    for name in wanted:
        if name in names:
            return names.index(name)
        if (key := column_key(name)) and key in keys:
            return keys.index(key)
    return None


@lru_cache(1024, typed=True)
def column_key(name: object) -> str:
    """A column's name without the case, spacing and punctuation that people vary."""
    return re.sub(r"[\W_]+", "", str(name).casefold())

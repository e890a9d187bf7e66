"""The one guesser of headers: which row names the columns, and which column is which."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice

import pycld2

from interlign.io.languages import is_language, language_code

MAX_TITLE_ROWS = 20

# What stands beside a language in a column's name, as in `English term` or `URL_de`.
_ROLE = re.compile(
    r"(?i)(?<![^\W_])(?:terms?|words?|text|source|target|url|doc|document|file)(?![^\W_])|\(.*\)"
)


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


def language_columns(names: Sequence[str]) -> dict[str, int]:
    """The first column that is named after each language."""
    found: dict[str, int] = {}
    for position, name in enumerate(names):
        inner = re.fullmatch(r"[^()]*+\((.*)\)", name[:40])
        for label in (_ROLE.sub("", name[:40]).strip(" _-:"), inner[1] if inner else ""):
            if _may_name_language(label) and is_language(label):
                found.setdefault(language_code(label), position)
                break
    return found


def _may_name_language(label: str) -> bool:
    """Spares loading the names of all languages for the first words of a plain word list."""
    if len(label) > 3 and label.isalpha() and label.islower() and label.isascii():
        return label.upper() in dict(pycld2.LANGUAGES) or label.endswith(("ese", "ish", "sch"))
    return label not in ("the", "and")


@lru_cache(1024, typed=True)
def column_key(name: object) -> str:
    """A column's name without the case, spacing and punctuation that people vary."""
    return re.sub(r"[\W_]+", "", str(name).casefold())

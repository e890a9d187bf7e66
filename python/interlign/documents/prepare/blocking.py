"""Blocking: a key from each document's group and date limits which others it may pair with."""

import logging
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign.corpus.corpus import Corpus
from interlign.errors import InputError
from interlign.io.dates import BLANK, UNREADABLE, parse_days
from interlign.options.align import MatchOptions

BlockingKeys = NDArray[np.int64]

# A key is group * SPAN + day, with room on both sides of every day for the widest window.
SPAN, _FIRST_DAY = 1 << 24, 1 << 21
UNDATED = SPAN - 1
NOWHERE = -1  # A document that is skipped for its date.

_log = logging.getLogger("interlign")


def blocking_keys(
    corpora: tuple[Corpus, Corpus], options: MatchOptions
) -> tuple[BlockingKeys, BlockingKeys]:
    if corpora[0].keys is not None and corpora[1].keys is not None:
        return corpora[0].keys, corpora[1].keys
    blocks = [np.full(len(corpus.lines), UNDATED) for corpus in corpora]
    if field := options.fields.get("date"):
        blocks = [_days(corpus, field, options.on_error == "skip") for corpus in corpora]
    if field := options.fields.get("group"):
        keys = [list(map(group_key, _values(corpus, field))) for corpus in corpora]
        _tell_of_lone_groups(corpora, keys, field)
        numbers = {key: number for number, key in enumerate(sorted({*keys[0], *keys[1]}))}
        for side, side_keys in zip(blocks, keys, strict=True):
            groups = np.fromiter(map(numbers.__getitem__, side_keys), np.int64)
            side += SPAN * groups * (side != NOWHERE)
    return blocks[0], blocks[1]


def _values(corpus: Corpus, field: str) -> list[Any]:
    values = corpus.fields[field]
    if all(map(_is_blank, values)):
        raise InputError(f"{corpus.collection.name}: no document has a value for {field!r}")
    return values


def _is_blank(value: Any) -> bool:
    return value is None or str(value).strip() in ("", "nan", "NaT", "<NA>")


def group_key(value: Any) -> str:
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


def _days(corpus: Corpus, field: str, skip: bool) -> BlockingKeys:
    days, causes = parse_days(_values(corpus, field))
    if causes:
        row = min(causes)
        error = InputError.at(corpus.collection.name, corpus.lines[row], f"{field} {causes[row]}")
        if not skip:
            raise error
        _log.warning("left %d document(s) unmatched; the first was %s", len(causes), error)
    return np.select([days == BLANK, days == UNREADABLE], [UNDATED, NOWHERE], _FIRST_DAY + days)

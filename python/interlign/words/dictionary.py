"""A weighted dictionary from a bitext."""

import logging
from typing import Any

import numpy as np

from interlign import _core
from interlign.errors import InputError
from interlign.execution.progress import stage
from interlign.execution.threads import thread_count
from interlign.io.collections.bitext import Bitext
from interlign.io.dictionaries import Dictionary
from interlign.io.files import StrPath, check_outputs
from interlign.words.arrays import Integers, Table
from interlign.words.statistics import learn_statistics
from interlign.words.unsupervised import SCHEDULE
from interlign.words.vocabulary import Vocabulary

log = logging.getLogger("interlign")


def learn_dictionary(
    bitext: Any,
    target: Any = None,
    *,
    min_count: float = 0.5,
    min_weight: float = 0.05,
    output: StrPath | None = None,
    encoding: str | None = None,
    threads: int | None = None,
) -> Dictionary:
    """The translations in a bitext, which is given as to align_words.

    An entry's count is the number of links expected between its two words. Its weight is that over
    the geometric mean of the two words' links, each plus one, so rare evidence weighs less. Entries
    come in lower case, the commonest source word first and its best translation first.
    """
    threads = thread_count(threads)
    if not (min_count >= 0 and 0 <= min_weight <= 1):
        raise InputError("min count must not be negative, and min weight must be from 0 to 1")
    check_outputs([output], [bitext, target])
    with stage("Reading"):
        text = Bitext(bitext, target, encoding=encoding)
    statistics, _ = learn_statistics(text, None, SCHEDULE, threads)
    words, groups = zip(*map(_bare_words, statistics.vocabularies), strict=True)
    links = Table(*_core.words.regroup(statistics.counts.links, groups, list(map(len, words))))
    rows, columns, counts = links.rows(), links.columns, links.values
    totals = (np.bincount(rows, counts)[rows] + 1) * (np.bincount(columns, counts)[columns] + 1)
    weights = (counts / np.sqrt(totals)).round(4).astype(np.float32)
    kept = np.flatnonzero(
        (counts >= min_count) & (weights >= max(min_weight, 1e-4)) & (rows > 0) & (columns > 0)
    )
    if not len(kept):
        raise InputError(
            f"{text.name}: no entry is strong enough; is the text parallel and tokenised?"
        )
    kept = kept[np.lexsort((columns[kept], -weights[kept], rows[kept]))]
    dictionary = Dictionary(
        [words[0][row] for row in rows[kept].tolist()],
        [words[1][column] for column in columns[kept].tolist()],
        weights[kept],
    )
    log.info(f"Learned {len(dictionary):,} entries from {text.size:,} sentence pairs")
    if output is not None:
        dictionary.write(output)
    return dictionary


def _bare_words(vocabulary: Vocabulary) -> tuple[list[str], Integers]:
    """The words without outer punctuation, the empty one first, and each word's place there."""
    import regex

    core = regex.compile(r"[\p{L}\p{N}](?:.*[\p{L}\p{N}\p{M}])?")
    places = {"": 0}
    bare = (match[0] if (match := core.search(word)) else "" for word in vocabulary.words)
    groups = [places.setdefault(word, len(places)) for word in bare]
    return list(places), np.array([*groups, 0], np.int32)

"""A weighted dictionary from a bitext."""

import logging

import numpy as np

from interlign import _core
from interlign.errors import InputError
from interlign.execution.progress import stage
from interlign.execution.threads import thread_count
from interlign.io.dictionaries import Dictionary
from interlign.io.files import check_outputs
from interlign.options.base import takes
from interlign.options.words import DictionaryOptions
from interlign.words.arrays import Integers, SparseTable
from interlign.words.bitext import Bitext
from interlign.words.statistics import learn_statistics
from interlign.words.unsupervised import SCHEDULE
from interlign.words.vocabulary import WordVocabulary

log = logging.getLogger("interlign")


@takes(DictionaryOptions)
def learn_dictionary(options: DictionaryOptions) -> Dictionary:
    """The translations in a bitext, which is given as to align_words.

    An entry's count is the number of links expected between its two words. Its weight is that over
    the geometric mean of the two words' links, each plus one, so rare evidence weighs less. Entries
    come in lower case, the commonest source word first and its best translation first.
    """
    threads = thread_count(options.threads)
    check_outputs([options.output], [options.bitext, options.target])
    with stage("Reading"):
        text = Bitext(options.bitext, options.target, encoding=options.encoding)
    statistics, _ = learn_statistics(text, None, SCHEDULE, threads)
    words, groups = zip(*map(_bare_words, statistics.vocabularies), strict=True)
    links = SparseTable(
        *_core.words.regroup(statistics.counts.links, groups, list(map(len, words)))
    )
    rows, columns, counts = links.rows(), links.columns, links.values
    totals = (np.bincount(rows, counts)[rows] + 1) * (np.bincount(columns, counts)[columns] + 1)
    weights = (counts / np.sqrt(totals)).round(4).astype(np.float32)
    kept = np.flatnonzero(
        (counts >= options.min_count)
        & (weights >= max(options.min_weight, 1e-4))
        & (rows > 0)
        & (columns > 0)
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
    if options.output is not None:
        dictionary.write(options.output)
    return dictionary


def _bare_words(vocabulary: WordVocabulary) -> tuple[list[str], Integers]:
    """The words without outer punctuation, the empty one first, and each word's place there."""
    import regex

    core = regex.compile(r"[\p{L}\p{N}](?:.*[\p{L}\p{N}\p{M}])?")
    places = {"": 0}
    bare = (match[0] if (match := core.search(word)) else "" for word in vocabulary.words)
    groups = [places.setdefault(word, len(places)) for word in bare]
    return list(places), np.array([*groups, 0], np.int32)

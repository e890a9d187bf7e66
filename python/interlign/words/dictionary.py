"""A weighted dictionary from a bitext."""

import logging
from typing import Any

import numpy as np

from interlign import _core
from interlign.errors import InputError
from interlign.execution.threads import thread_count
from interlign.io.dictionaries import Dictionary, dictionary_format, dictionary_sources
from interlign.io.files import check_outputs
from interlign.options.base import takes
from interlign.options.words import DictionaryOptions
from interlign.words.aligner import DEFAULT_VARIANT, align_bitext, glossaries_for, read_bitext
from interlign.words.arrays import Integers, SparseTable
from interlign.words.lexical_tables import table_paths, write_lexical_tables
from interlign.words.model import WordModel
from interlign.words.scorer import default_scorer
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
    outputs: list[Any] = [options.output]
    if options.format == "moses":
        if options.output in (None, "-"):
            raise InputError("the format moses writes PATH.f2e and PATH.e2f; give -o PATH")
        outputs = table_paths(outputs[0])
    elif options.output is not None:
        dictionary_format(options.output)  # A bad name is refused before the work.
    dictionaries = dictionary_sources(options.dictionary)
    check_outputs(outputs, [options.bitext, options.target, *dictionaries])
    text = read_bitext(options)
    glossaries = glossaries_for(text, options, dictionaries, None, options.no_lexicon)
    statistics, forms = learn_statistics(text, None, SCHEDULE, threads, glossaries)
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
        raise InputError(f"{text.name}: no entry is strong enough; is the text parallel?")
    kept = kept[np.lexsort((columns[kept], -weights[kept], rows[kept]))]
    dictionary = Dictionary(
        [words[0][row] for row in rows[kept].tolist()],
        [words[1][column] for column in columns[kept].tolist()],
        weights[kept],
    )
    log.info(f"Learned {len(dictionary):,} entries from {text.size:,} sentence pairs")
    if options.format == "moses" and options.output:
        model = WordModel(statistics, default_scorer(), DEFAULT_VARIANT)
        write_lexical_tables(align_bitext(text, forms, model, "search", threads), options.output)
    elif options.output is not None:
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

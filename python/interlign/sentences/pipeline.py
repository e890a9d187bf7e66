"""Sentence alignment from end to end: read and split, learn on a sample, align in batches."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign.errors import InputError
from interlign.execution.progress import stage
from interlign.execution.threads import parallel_map, thread_count
from interlign.io.collections import open_collection
from interlign.io.dictionaries import Dictionary, dictionary_sources, read_dictionaries
from interlign.io.files import StrPath, check_outputs
from interlign.io.writers.formats import output_format
from interlign.sentences.copies import find_copies
from interlign.sentences.features import Side, Texts
from interlign.sentences.lexicon import find_links, translation_choices
from interlign.sentences.model import Model, train
from interlign.sentences.reading import one_document, read_paired, read_stores
from interlign.sentences.result import FORMATS, SPAN, Block, SentenceAlignment
from interlign.sentences.store import Store
from interlign.sentences.weights import default_weights

_MIN_SCORE = 0.5
# In bytes of text, both sides together.
_SAMPLE_SIZE = 4_000_000
_BATCH_SIZE = 2_000_000

_log = logging.getLogger("interlign")


def align_sentences(
    source: Any,
    target: Any,
    dictionary: Any = None,
    *,
    pairs: Any = None,
    presplit: bool = False,
    languages: Sequence[str] | None = None,
    min_score: float | None = None,
    output: StrPath | None = None,
    format: str | None = None,
    input_format: str | None = None,
    id_field: str | None = None,
    text_field: str | Sequence[str] | None = None,
    encoding: str | None = None,
    on_error: str = "stop",
    threads: int | None = None,
    seed: int = 0,
) -> SentenceAlignment:
    """Find the sentences that translate each other in paired documents.

    Without `pairs`, `source` and `target` are one document each: a path or a list of lines. With
    `pairs` (a path, a result of `align`, or rows of two ids) they are collections, as for `align`.
    `presplit` takes each line as a sentence. Pairs score at least `min_score`, by default 0.5;
    unless it is given, the beads of a monotone alignment keep the lower ones too. Untranslated
    copies are beads but no pairs, unless `languages` names one language twice. `output` is written
    as by the result's `write`.
    """
    threads = thread_count(threads)
    format = output_format(output, format, FORMATS)
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError(f"min_score must be from 0 to 1, not {min_score}")
    if seed < 0:
        raise InputError(f"seed must be at least 0, not {seed}")
    if languages is not None and (isinstance(languages, str) or len(languages) != 2):
        raise InputError(f"languages must be two codes, such as ('de', 'fr'), not {languages!r}")
    sources = dictionary_sources(dictionary)
    check_outputs([output], [source, target, pairs, *sources])
    dictionaries = read_dictionaries(sources, languages=languages, encoding=encoding)

    named = [(source, "source"), (target, "target")]
    if pairs is None:
        streams = [iter([one_document(*side, input_format, encoding)]) for side in named]
        stores = read_stores(streams, languages, presplit, threads)
        documents = np.zeros((2, 1), np.int64)
    else:
        collections = [
            open_collection(
                collection,
                name=name,
                input_format=input_format,
                id_field=id_field,
                text_field=text_field,
                encoding=encoding,
                on_error=on_error,
                language=language,
            )
            for (collection, name), language in zip(named, languages or (None, None), strict=True)
        ]
        skip = on_error == "skip"
        stores, documents = read_paired(collections, pairs, languages, presplit, skip, threads)

    result = _align(stores, documents, dictionaries, languages, min_score, threads, seed)
    _summarise(result, stores, documents, bool(dictionaries))
    if output is not None:
        result.write(output, format=format)
    return result


def _align(
    stores: Sequence[Store],
    documents: NDArray[np.int64],
    dictionaries: Sequence[Dictionary],
    languages: Sequence[str] | None,
    min_score: float | None,
    threads: int,
    seed: int,
) -> SentenceAlignment:
    result = SentenceAlignment(stores, languages)
    sizes = stores[0].text_sizes(documents[0]) + stores[1].text_sizes(documents[1])
    if not len(sizes):
        return result
    with stage("Learning translations"):
        sides = [Side(store) for store in stores]
        links = find_links(sides, dictionaries, threads)
        order = np.random.default_rng(seed).permutation(len(sizes))
        chosen = np.sort(order[_running_starts(sizes[order]) < _SAMPLE_SIZE])
        sample = _texts(sides, documents[:, chosen])
        model = train(
            sides, translation_choices(sides, links, sample), sample, default_weights(), threads
        )
        del sample, links

    cuts = np.flatnonzero(np.diff(_running_starts(sizes) // _BATCH_SIZE)) + 1
    batches = np.split(documents, cuts, axis=1)
    # Only the reading goes to other threads, where Ctrl-C would not reach a long document.
    prepared = parallel_map(partial(_texts, sides), batches, min(threads, len(batches)))
    with stage("Aligning sentences", len(sizes)) as advance:
        for batch, texts in zip(batches, prepared, strict=True):
            spans, monotone = _align_batch(model, texts, min_score, threads)
            if not languages or stores[0].language != stores[1].language:
                block = Block(stores, batch, spans)
                copies = find_copies(stores, [block.texts(0), block.texts(1)])
                result.copies += int(copies.sum())
                spans["aside"] |= copies
            result._append(batch, spans, monotone)
            advance(batch.shape[1])
    return result


def _running_starts(sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.cumsum(sizes) - sizes


def _texts(sides: Sequence[Side], documents: NDArray[np.int64]) -> list[Texts]:
    return [side.texts(own) for side, own in zip(sides, documents, strict=True)]


def _align_batch(
    model: Model, texts: Sequence[Texts], min_score: float | None, threads: int
) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    beads = model.align(texts, threads)
    by_default = np.where(beads.monotone[beads.document], 0, _MIN_SCORE)
    beads = beads.select(beads.scores >= (by_default if min_score is None else min_score))
    spans = np.empty(len(beads.scores), SPAN)
    spans["pair"], spans["score"] = beads.document, beads.scores
    spans["aside"] = beads.scores < (_MIN_SCORE if min_score is None else min_score)
    for side, (starts, sizes) in enumerate(zip(beads.starts, beads.sizes, strict=True)):
        spans["first"][:, side] = texts[side].numbers[starts]
        spans["last"][:, side] = texts[side].numbers[starts + sizes - 1]
    return spans, beads.monotone


def _summarise(
    result: SentenceAlignment,
    stores: Sequence[Store],
    documents: NDArray[np.int64],
    has_dictionary: bool,
) -> None:
    counts = [
        store.sentence_counts(own).sum() for store, own in zip(stores, documents, strict=True)
    ]
    monotone = result.modes.count("monotone")
    _log.info(
        f"{len(result):,} sentence pairs from {counts[0]:,} ({result.languages[0]}) and "
        f"{counts[1]:,} ({result.languages[1]}) sentences; document pairs: {monotone:,} monotone, "
        f"{len(result.modes) - monotone:,} comparable"
    )
    doubtful = result._aside - result.copies
    if result._aside:
        _log.info(
            f"set aside: {result.copies:,} untranslated copies, "
            f"{doubtful:,} pairs that score below {_MIN_SCORE}"
        )
    if len(result):
        return
    if not result.modes:
        cause = "the list of document pairs is empty"
    elif not all(counts):
        cause = f"the {'target' if counts[0] else 'source'} has no sentences"
    elif result.copies > doubtful:
        cause = "all is untranslated; to align a language with itself, name it twice in --languages"
    else:
        remedy = "a lower --min-score" if has_dictionary else "a dictionary (-d)"
        cause = f"the documents do not look like translations of each other; try {remedy}"
    _log.warning("no sentence pair was found: %s", cause)

"""From the user's sources to two corpora and the pairs of their documents."""

import logging
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign.errors import InputError
from interlign.execution.runner import Runner
from interlign.io.collections import Collection, open_collection, read_document
from interlign.io.collections.formats import COLLECTION_FORMATS
from interlign.io.collections.records import valid_unicode
from interlign.io.files import format_suffix, is_path
from interlign.io.languages import UNKNOWN, language_pair
from interlign.io.tables.pairs import read_pairs
from interlign.options.sentences import SentenceOptions
from interlign.sentences.corpus import Documents, SentenceCorpus, split_corpus
from interlign.text.languages import guess_languages

_COLLECTION_SUFFIXES = (".jsonl", ".ndjson", ".parquet", ".lett")

_log = logging.getLogger("interlign")


def read_corpora(
    options: SentenceOptions, runner: Runner
) -> tuple[list[SentenceCorpus], NDArray[np.int64]]:
    """The corpora, and for each side and pair the number of its document in the corpus."""
    named = [(options.source, "source"), (options.target, "target")]
    if options.pairs is None:
        sides = [_one_document(*side, options.input_format, options.encoding) for side in named]
        streams = [iter([side]) for side in sides]
        return _split(streams, options, runner), np.zeros((2, 1), np.int64)

    codes = language_pair(options.languages) or (None, None)
    source, target = (
        open_collection(side, name=name, language=code, **options.reading)
        for (side, name), code in zip(named, codes, strict=True)
    )
    listed = read_pairs(options.pairs, collections=(source, target))
    rows = zip(listed.source, listed.target, listed.rank or [1] * len(listed.source), strict=True)
    wanted = dict.fromkeys((source, target) for source, target, rank in rows if rank <= 1)
    ids = [[pair[side] for pair in wanted] for side in (0, 1)]
    # Each side also looks for the other's ids. If it has them all, the sides are swapped.
    unseen = [set(ids[1]), set(ids[0])]
    corpora = _split(list(map(_among, (source, target), map(set, ids), unseen)), options, runner)

    numbers = document_numbers(corpora, ids)
    found = (numbers >= 0).all(axis=0)
    if not found.all():
        side, pair = np.argwhere(numbers < 0)[0]
        cause = (
            f"{options.pairs if is_path(options.pairs) else 'pairs'}: {np.sum(~found):,} of "
            f"{len(wanted):,} pairs name a missing document; {(source, target)[side].name} has no "
            f"id {ids[side][pair]!r}"
        )
        if not any(unseen):
            cause += "; the pairs fit the other way round, so swap the source and the target"
        if not (options.on_error == "skip" and found.any()):
            raise InputError(cause)
        _log.warning("%s", cause)
    return corpora, numbers[:, found]


def document_numbers(
    corpora: Sequence[SentenceCorpus], ids: Sequence[Sequence[Any]]
) -> NDArray[np.int64]:
    """For each side and pair, the number of the document with that id, or -1."""
    numbers = np.empty((2, len(ids[0])), np.int64)
    for side, corpus in enumerate(corpora):
        number_of = {str(key): number for number, key in enumerate(corpus.ids)}
        numbers[side] = [number_of.get(str(key), -1) for key in ids[side]]
    return numbers


def _one_document(
    source: Any, name: str, input_format: str | None, encoding: str | None
) -> Documents:
    """A file, whose id is its path, or a list of lines, whose id is `name`."""
    if not is_path(source):
        in_order = isinstance(source, Iterable) and not isinstance(source, Set)
        lines: list[Any] = list(source) if in_order and not hasattr(source, "keys") else [None]
        if not all(isinstance(line, str) for line in lines):
            raise InputError(
                f"{name}: expected a path or a list of lines; a collection needs pairs"
            )
        return [name], [valid_unicode("".join(" ".join(s.splitlines()) + "\n" for s in lines))]
    is_folder = str(source) not in ("", "-") and Path(source).is_dir()
    is_table = format_suffix(source) in _COLLECTION_SUFFIXES and not input_format
    if is_folder or is_table or input_format in {*COLLECTION_FORMATS, "folder"} - {"lines"}:
        raise InputError(
            f"{source}: this is a collection; give --pairs from `interlign align`, or use "
            "`interlign mine`, which finds the pairs itself"
        )
    name = "standard input" if source == "-" else str(source)
    return [name], [read_document(source, input_format, encoding).prose]


def _among(collection: Collection, wanted: set[str], unseen: set[str]) -> Iterator[Documents]:
    for batch in collection.select(wanted | unseen):
        unseen.difference_update(map(str, batch.ids))
        rows = [row for row, key in enumerate(batch.ids) if str(key) in wanted]
        if rows:
            yield [batch.ids[row] for row in rows], [batch.prose[row] for row in rows]


def _split(
    streams: Sequence[Iterator[Documents]], options: SentenceOptions, runner: Runner
) -> list[SentenceCorpus]:
    firsts = [next(stream, ([], [])) for stream in streams]
    if options.languages is not None:
        languages = list(
            zip(language_pair(options.languages) or (), options.languages, strict=True)
        )
    else:
        # Long texts go in pieces, so that the guess samples all of their length.
        pieces = (
            [t[k : k + 2000] for t in texts for k in range(0, len(t), 2000)] for _, texts in firsts
        )
        languages = [(code, code if sure else UNKNOWN) for code, sure in guess_languages(*pieces)]
    return [
        split_corpus(chain([first], stream), *language, options.presplit, runner)
        for first, stream, language in zip(firsts, streams, languages, strict=True)
    ]

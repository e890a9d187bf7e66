"""From the user's sources to two stores and the pairs of their documents."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign.errors import InputError
from interlign.execution.progress import stage
from interlign.execution.threads import parallel_map
from interlign.io.collections import Collection, read_document
from interlign.io.collections.formats import COLLECTION_FORMATS
from interlign.io.collections.records import valid_unicode
from interlign.io.files import format_suffix, is_path
from interlign.io.languages import language_code
from interlign.io.tables.pairs import read_pairs
from interlign.sentences.store import Prepared, Store, prepare
from interlign.text.languages import detect_languages
from interlign.text.words import from_lines, normalise, split

Documents = tuple[list[Any], list[str]]
"""Ids and texts."""

_CHARACTERS_TO_DETECT = 200_000
_COLLECTION_SUFFIXES = (".jsonl", ".ndjson", ".parquet", ".lett")

_log = logging.getLogger("interlign")


def one_document(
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
        raise InputError(f"{source}: this is a collection; pair its documents with --pairs")
    name = "standard input" if source == "-" else str(source)
    return [name], [read_document(source, input_format, encoding).prose]


def read_paired(
    collections: Sequence[Collection],
    pairs: Any,
    languages: Sequence[str] | None,
    presplit: bool,
    skip_missing: bool,
    threads: int,
) -> tuple[list[Store], NDArray[np.int64]]:
    """The stores, and for each side and pair the number of its document in the store."""
    listed = read_pairs(pairs, collections=collections)
    rows = zip(listed.source, listed.target, listed.rank or [1] * len(listed.source), strict=True)
    wanted = dict.fromkeys((source, target) for source, target, rank in rows if rank <= 1)
    ids = [[pair[side] for pair in wanted] for side in (0, 1)]
    # Each side crosses off the other's ids. If none is left, the sides are swapped.
    unseen = [set(ids[1]), set(ids[0])]
    streams = list(map(_among, collections, map(set, ids), unseen))
    stores = read_stores(streams, languages, presplit, threads)

    numbers = np.empty((2, len(wanted)), np.int64)
    for side, store in enumerate(stores):
        number_of = {str(key): number for number, key in enumerate(store.ids)}
        numbers[side] = [number_of.get(key, -1) for key in ids[side]]
    found = (numbers >= 0).all(axis=0)
    if not found.all():
        side, pair = np.argwhere(numbers < 0)[0]
        cause = (
            f"{pairs if is_path(pairs) else 'pairs'}: {np.sum(~found):,} of {len(wanted):,} pairs "
            f"name a missing document; {collections[side].name} has no id {ids[side][pair]!r}"
        )
        if not any(unseen):
            cause += "; the pairs fit the other way round, so swap the source and the target"
        if not (skip_missing and found.any()):
            raise InputError(cause)
        _log.warning("%s", cause)
    return stores, numbers[:, found]


def _among(collection: Collection, wanted: set[str], unseen: set[str]) -> Iterator[Documents]:
    for batch in collection.batches():
        unseen.difference_update(map(str, batch.ids))
        rows = [row for row, key in enumerate(batch.ids) if str(key) in wanted]
        if rows:
            yield [batch.ids[row] for row in rows], [batch.prose[row] for row in rows]


def read_stores(
    streams: Sequence[Iterator[Documents]],
    languages: Sequence[str] | None,
    presplit: bool,
    threads: int,
) -> list[Store]:
    firsts = [next(stream, ([], [])) for stream in streams]
    languages = languages or detect_languages(*(_word_counts(texts) for _, texts in firsts))
    stores = [Store(language_code(language)) for language in languages]

    def prepared(job: tuple[Store, Documents]) -> tuple[Store, list[Any], Prepared]:
        store, (ids, texts) = job
        return store, ids, prepare(texts, store.language, presplit)

    jobs = (
        (store, documents)
        for store, first, stream in zip(stores, firsts, streams, strict=True)
        for documents in chain([first], stream)
        if documents[0]
    )
    with stage("Splitting sentences") as advance:
        for store, ids, batch in parallel_map(prepared, jobs, threads):
            store.add(ids, batch)
            advance(len(ids))
    return stores


def _word_counts(texts: list[str]) -> Counter[str]:
    share = _CHARACTERS_TO_DETECT // max(len(texts), 1) + 100
    cut = split([text[:share] for text in texts])
    counts: Counter[str] = Counter()
    occurrences = np.bincount(cut.texts.ids).tolist()
    for word, count in zip(from_lines(normalise(cut.strings)), occurrences, strict=True):
        counts[word] += count
    return counts

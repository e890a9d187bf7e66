"""A collection read into numbered words. Its text is not kept."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign._core import text as core
from interlign.corpus.store import Store
from interlign.execution.progress import Advance, stage
from interlign.execution.runner import Runner
from interlign.io.collections import Collection
from interlign.ragged import Ragged
from interlign.text.words import Split, Vocabulary, from_lines, split, to_lines

_TELLING_WORDS = 500


@dataclass
class Corpus:
    collection: Collection
    ids: list[Any]
    lines: NDArray[np.int64]
    fields: dict[str, list[Any]]
    words: core.StringTable
    """Commonest first, so that numbers do not depend on the order of the documents."""
    texts: Ragged
    hashes: NDArray[np.uint64]

    def __len__(self) -> int:
        return len(self.ids)

    def word_lines(self) -> bytes:
        return self.words.select(np.arange(len(self.words)))

    def word_counts(self, rows: NDArray[np.integer]) -> NDArray[np.int64]:
        """How often each word stands in these documents."""
        others = np.ones(len(self), bool)
        others[rows] = False
        rest = self.texts.select(np.flatnonzero(others))
        return self.texts.counts(len(self.words)) - rest.counts(len(self.words))

    def commonest(self, counts: NDArray[np.int64], most: int = _TELLING_WORDS) -> dict[str, int]:
        present = np.flatnonzero(counts)[: 20 * most]
        chosen = present[np.argsort(-counts[present], kind="stable")[:most]]
        words = from_lines(self.words.select(chosen))
        return dict(zip(words, counts[chosen].tolist(), strict=True))

    def id_hashes(self, rows: NDArray[np.integer]) -> NDArray[np.uint64]:
        return core.hash_lines(to_lines(ascii(str(self.ids[row])) for row in rows.tolist()))


def read_corpus(collection: Collection, runner: Runner) -> Corpus:
    ids: list[Any] = []
    lines: list[int] = []
    fields: dict[str, list[Any]] = {}

    def batches(advance: Advance) -> Iterator[list[str]]:
        done = 0.0
        for batch in collection.batches():
            advance(batch.progress - done)
            done = batch.progress
            ids.extend(batch.ids)
            lines.extend(batch.lines)
            for name, values in batch.fields.items():
                fields.setdefault(name, []).extend(values)
            yield batch.texts

    with stage(f"Reading {collection.name}", 1) as advance:
        words, texts, hashes = number_words(runner.map(split, batches(advance)))
    return Corpus(collection, ids, np.array(lines), fields, words, texts, hashes)


def number_words(splits: Iterable[Split]) -> tuple[core.StringTable, Ragged, NDArray[np.uint64]]:
    """One vocabulary for all the splits, commonest first; their texts in it; and their hashes."""
    vocabulary, store, hashes = Vocabulary(), Store(dict), [np.empty(0, np.uint64)]
    counts = np.zeros(0, np.int64)
    for cut in splits:
        texts = vocabulary.add(cut)
        counts, earlier = texts.counts(len(vocabulary)), counts
        counts[: len(earlier)] += earlier
        store.append({"words": texts})
        hashes.append(cut.hashes)
    order = np.lexsort((core.hash_lines(vocabulary.lines()), -counts))
    words, numbers = core.StringTable(), np.empty(len(order), np.int32)
    numbers[order] = words.add(vocabulary.words.select(order))
    texts, start = Ragged(np.empty(counts.sum(), np.int32), store.offsets("words")), 0
    for shard in store:
        ids = shard["words"].ids
        texts.ids[start : start + len(ids)] = numbers.take(ids)
        start += len(ids)
    return words, texts, np.concatenate(hashes)


def drain(parts: deque[NDArray[Any]]) -> NDArray[Any]:
    """Concatenate arrays, letting go of each as soon as it is copied."""
    whole, start = np.empty(sum(map(len, parts)), parts[0].dtype), 0
    while parts:
        part = parts.popleft()
        whole[start : start + len(part)] = part
        start += len(part)
    return whole

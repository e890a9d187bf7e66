"""A collection read into numbered words. Its text is not kept."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign._core import text as core
from interlign.execution.progress import Advance, stage
from interlign.execution.runner import Arrays, Runner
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

    vocabulary, shards, hashes = Vocabulary(), deque[Ragged](), []
    with stage(f"Reading {collection.name}", 1) as advance:
        for strings, pieces, offsets, shard_hashes in runner.map(_split, batches(advance)):
            cut = Split(strings.tobytes(), Ragged(pieces, offsets), shard_hashes)
            shards.append(vocabulary.add(cut))
            hashes.append(shard_hashes)
    words, texts = _commonest_first(vocabulary, shards)
    return Corpus(collection, ids, np.array(lines), fields, words, texts, np.concatenate(hashes))


def drain(parts: deque[NDArray[Any]]) -> NDArray[Any]:
    """Concatenate arrays, letting go of each as soon as it is copied."""
    whole, start = np.empty(sum(map(len, parts)), parts[0].dtype), 0
    while parts:
        part = parts.popleft()
        whole[start : start + len(part)] = part
        start += len(part)
    return whole


def _split(texts: list[str]) -> Arrays:
    cut = split(texts)
    return np.frombuffer(cut.strings, np.uint8), cut.texts.ids, cut.texts.offsets, cut.hashes


def _commonest_first(
    vocabulary: Vocabulary, shards: deque[Ragged]
) -> tuple[core.StringTable, Ragged]:
    """Renumber the words, and join the shards while freeing them."""
    lengths = np.concatenate([shard.lengths for shard in shards])
    parts = deque(shard.ids for shard in shards)
    shards.clear()
    texts = Ragged.of_lengths(drain(parts), lengths)

    order = np.argsort(core.hash_lines(vocabulary.lines()))
    order = order[np.argsort(-texts.counts(len(vocabulary))[order], kind="stable")]
    words, numbers = core.StringTable(), np.empty(len(order), np.int32)
    numbers[order] = words.add(vocabulary.words.select(order))
    for start in range(0, len(texts.ids), 1 << 20):
        part = texts.ids[start : start + (1 << 20)]
        part[:] = numbers.take(part)
    return words, texts

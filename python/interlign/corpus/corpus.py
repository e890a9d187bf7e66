"""A collection read into numbered words. Of its text only excerpts are kept."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign._core import text as core
from interlign.corpus.paging import Pile
from interlign.corpus.shuffle import Subset
from interlign.corpus.store import Store
from interlign.execution.progress import Advance, stage
from interlign.execution.runner import Runner
from interlign.io.collections import Collection
from interlign.ragged import Ragged
from interlign.text.languages import LanguageShares, identify
from interlign.text.words import Split, Vocabulary, from_lines, split, to_lines

_TELLING_WORDS = 500
_EXCERPT_PIECE, _SAMPLE_TEXTS = 200, 1000


@dataclass
class Corpus:
    collection: Any
    """A Collection or, within a partition, a Subset."""
    ids: list[Any]
    lines: NDArray[np.int64]
    fields: dict[str, list[Any]]
    words: core.StringTable
    """Commonest first, so that numbers do not depend on the order of the documents."""
    texts: Ragged
    hashes: NDArray[np.uint64]
    urls: list[str | None]
    declared_languages: list[str | None]
    alternates: list[tuple[tuple[str, str], ...]]
    excerpt_store: Store[Any]
    keys: NDArray[np.int64] | None = None
    """Blocking keys, if this is a part of a collection for which they were made."""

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

    def excerpts(self, rows: NDArray[np.integer]) -> list[str]:
        """Up to 600 characters of each text, on one line."""
        return from_lines(self.excerpt_store.take("text", rows).ids.tobytes())

    def sample(self) -> list[str]:
        """Excerpts of distinct documents, chosen by their content, to tell the language by."""
        return self.excerpts(np.unique(self.hashes, return_index=True)[1][:_SAMPLE_TEXTS])

    def languages(self, rows: NDArray[np.integer]) -> LanguageShares:
        """Those of these documents. Each takes 25 microseconds, a quarter of its whole run."""
        blocks = np.split(rows, range(10_000, len(rows), 10_000))
        return identify(text for block in blocks for text in self.excerpts(block))

    def id_hashes(self, rows: NDArray[np.integer]) -> NDArray[np.uint64]:
        return core.hash_lines(to_lines(ascii(str(self.ids[row])) for row in rows.tolist()))


def read_corpus(collection: Collection | Subset, runner: Runner) -> Corpus:
    columns: dict[str, list[Any]] = {n: [] for n in ("ids", "urls", "languages", "alternates")}
    lines: list[NDArray[np.int64]] = []
    fields: dict[str, list[Any]] = {}
    excerpts: Store[Any] = Store(dict)

    def batches(advance: Advance) -> Iterator[list[str]]:
        done = 0.0
        for batch in collection.batches():
            advance(batch.progress - done)
            done = batch.progress
            for name, values in columns.items():
                values += getattr(batch, name)
            for name, values in batch.fields.items():
                fields.setdefault(name, []).extend(values)
            lines.append(np.array(batch.lines))
            excerpts.append({"text": _excerpts(batch.texts)})
            yield batch.texts

    with stage(f"Reading {collection.name}", 1) as advance:
        words, texts, hashes = number_words(runner.map(split, batches(advance)))
    ids, urls, declared, alternates = columns.values()
    return Corpus(
        collection, ids, np.concatenate(lines), fields, words, texts, hashes, urls, declared,
        alternates, excerpts,
    )  # fmt: skip


def _excerpts(texts: list[str]) -> Ragged:
    """Three pieces of each long text, clear of its header and footer."""
    size = _EXCERPT_PIECE

    def excerpt(text: str) -> str:
        if (step := (len(text) - size) // 4) <= size:
            return text[max(step - size // 2, 0) * 2 :][: 3 * size]
        return " ".join([text[start : start + size] for start in (step, 2 * step, 3 * step)])

    pieces = [(text if len(text) <= 3 * size else excerpt(text)) for text in texts]
    return Ragged.of_bytes(
        [(piece.replace("\n", " ") + "\n").encode(errors="replace") for piece in pieces]
    )


def number_words(splits: Iterable[Split]) -> tuple[core.StringTable, Ragged, NDArray[np.uint64]]:
    """One vocabulary for all the splits, commonest first; their texts in it; and their hashes."""
    vocabulary, counts = Vocabulary(), np.zeros(0, np.int64)
    as_met, ids, lengths, hashes = Pile(np.int32), Pile(np.int32), Pile(np.int64), Pile(np.uint64)
    for cut in splits:
        texts = vocabulary.add(cut)
        counts, earlier = texts.counts(len(vocabulary)), counts
        counts[: len(earlier)] += earlier
        as_met.append(texts.ids)
        lengths.append(texts.lengths)
        hashes.append(cut.hashes)
    order = np.lexsort((core.hash_lines(vocabulary.lines()), -counts))
    words, numbers = core.StringTable(), np.empty(len(order), np.int32)
    numbers[order] = words.add(vocabulary.words.select(order))
    for part in as_met.parts():
        ids.append(numbers.take(part))
    return words, Ragged.of_lengths(ids.joined(), lengths.joined()), hashes.joined()

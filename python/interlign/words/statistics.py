"""All that is learned from a bitext without labels."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from interlign import _core
from interlign.errors import InputError
from interlign.execution.progress import stage
from interlign.io.collections.bitext import Bitext, Block
from interlign.words import unsupervised
from interlign.words.arrays import Edges, Forms, Table, Text, texts_of
from interlign.words.assignment import WordFeatures, word_features
from interlign.words.network import Network, sigmoid
from interlign.words.unsupervised import Counts, Schedule
from interlign.words.vocabulary import Vocabulary

# A link counts as its probability to this power, so that a doubtful one does not confirm itself.
SURENESS = 6


class Statistics:
    def __init__(self, vocabularies: list[Vocabulary], counts: Counts, dice: Table) -> None:
        self.vocabularies, self.counts, self.dice = vocabularies, counts, dice
        sides = list(zip(counts.sides, vocabularies, strict=True))
        rates = [unsupervised.habit_rates(*side) for side in sides]
        self._profiles = list(map(unsupervised.profiles, rates, vocabularies))
        self.word_features: list[WordFeatures] = [
            word_features(side, rates[side], self._profiles[side][:, 0]) for side in (0, 1)
        ]

    @cached_property
    def _features(self) -> "_core.words.Statistics":
        lexicon = unsupervised.lexicon(self.counts, self.vocabularies, 1)
        return _core.words.Statistics(lexicon, self.dice, self._profiles)

    def forms(self, bitext: Bitext) -> list[Forms]:
        return [self.vocabularies[side].forms(bitext.strings(side)) for side in (0, 1)]

    def score(self, texts: list[Text], stages: list[Network], floor: float, threads: int) -> Edges:
        """The candidate links whose log-odds are above `floor`. A linear scorer sees every link."""
        every_link = not stages[0].layers
        return Edges(*self._features.score(texts, stages, every_link, floor, threads))

    def describe(
        self, texts: list[Text], stages: list[Network], threads: int, every_link: bool = False
    ) -> Edges:
        """The candidate links with the features that a stage after `stages` sees."""
        edges = Edges(*self._features.describe(texts, stages, every_link, threads))
        return edges._replace(values=edges.values.reshape(-1, _core.words.FEATURES))

    def recounted(
        self, blocks: Iterable[Block], forms: list[Forms], stages: list[Network], threads: int
    ) -> "Statistics":
        """With the links that `stages` are sure of in place of those that the HMMs expect."""
        counter = _core.words.PairCounter()
        with stage("Recounting"):
            for block in blocks:
                texts = texts_of(block, forms)
                edges = self.score(texts, stages, 0, threads)
                counter.add(*edges.words(texts), sigmoid(edges.values) ** SURENESS)
        links = Table(*counter.table(*(vocabulary.sizes[0] for vocabulary in self.vocabularies)))
        return Statistics(self.vocabularies, self.counts._replace(links=links), self.dice)


def learn_statistics(
    bitext: Bitext,
    extra: Bitext | None,
    schedule: Schedule,
    threads: int,
    teacher: list[Network] | None = None,
) -> tuple[Statistics, list[Forms]]:
    """Train on `bitext`, and on the pairs that only `extra` has. The two share their strings.

    A `teacher` then aligns it all, and its links are counted instead. That takes half as long
    again, and pays only for weights that are fitted afterwards.
    """
    if not any(block.has_both_sides().any() for block in bitext.blocks):
        raise InputError(f"{bitext.name}: there is no pair of sentences to learn from")
    extras = list(_absent_from(bitext, extra)) if extra else []

    def blocks() -> Iterator[Block]:
        return chain(bitext.blocks, extras)

    vocabularies, forms = [], []
    for side in (0, 1):
        strings = bitext.strings(side)
        frequency = np.zeros(len(strings), np.int64)
        for block in blocks():
            found = np.bincount(block.select(block.has_both_sides()).side(side)[1])
            frequency[: len(found)] += found
        vocabularies.append(Vocabulary.of(strings, frequency))
        forms.append(vocabularies[side].forms(strings))
    counts, dice = unsupervised.train(blocks, vocabularies, forms, schedule, threads)
    statistics = Statistics(vocabularies, counts, dice)
    if teacher:
        statistics = statistics.recounted(blocks(), forms, teacher, threads)
    return statistics, forms


def _absent_from(bitext: Bitext, extra: Bitext) -> Iterator[Block]:
    """Counted twice, labelled pairs would look surer to the scorer than the others do."""
    keys = np.concatenate([_fingerprints(block) for block in extra.blocks])
    present = np.zeros(len(keys), bool)
    for block in bitext.blocks:
        own = np.sort(_fingerprints(block))
        present |= own[np.searchsorted(own, keys) % len(own)] == keys
    for start, block in zip(extra.starts, extra.blocks, strict=False):
        yield block.select(~present[start : start + block.size])


def _fingerprints(block: Block) -> Any:
    """A hash of each pair's two bags of tokens."""
    total = np.zeros(block.size, np.uint64)
    for side in (0, 1):
        offsets, tokens = block.side(side)
        mixed = (2 * tokens.astype(np.uint64) + np.uint64(side + 1)) * np.uint64(0x9E3779B97F4A7C15)
        sums = np.append(np.uint64(0), np.cumsum(mixed ^ (mixed >> np.uint64(29))))
        total += np.diff(sums[offsets])
    return total

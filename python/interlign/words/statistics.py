"""All that is learned from a bitext without labels."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from interlign import _core
from interlign.execution.progress import stage
from interlign.nn import sigmoid
from interlign.words import unsupervised
from interlign.words.arrays import BlockSide, Forms, SparseTable, WordLinks, texts_of
from interlign.words.assignment import WordFeatures, word_features
from interlign.words.bitext import Bitext, PairBlock
from interlign.words.glossary import NO_GLOSSARIES, Glossaries
from interlign.words.scorer import FEATURES, Stage
from interlign.words.unsupervised import AlignmentCounts, Schedule
from interlign.words.vocabulary import WordVocabulary

# A link counts as its probability to this power, so that a doubtful one does not confirm itself.
SHARPENING = 6


class BitextStatistics:
    def __init__(
        self,
        vocabularies: list[WordVocabulary],
        counts: AlignmentCounts,
        dice: SparseTable,
        glossaries: Glossaries,
    ) -> None:
        self.glossaries = glossaries
        self.vocabularies, self.counts, self.dice = vocabularies, counts, dice
        sides = list(zip(counts.sides, vocabularies, strict=True))
        rates = [unsupervised.statistic_rates(*side) for side in sides]
        self._profiles = list(map(unsupervised.profiles, rates, vocabularies))
        self.word_features: list[WordFeatures] = [
            word_features(side, rates[side], self._profiles[side][:, 0]) for side in (0, 1)
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.vocabularies, self.counts, self.dice, self.glossaries)

    @cached_property
    def _features(self) -> "_core.words.BitextStatistics":
        parameters = unsupervised.maximisation(self.counts, self.vocabularies, 1)
        return _core.words.BitextStatistics(parameters, self.dice, self._profiles)

    def forms(self, bitext: Bitext) -> list[Forms]:
        return [
            self.vocabularies[side].forms(bitext.strings(side), self.glossaries[side])
            for side in (0, 1)
        ]

    def score(
        self, texts: list[BlockSide], stages: list[Stage], floor: float, threads: int
    ) -> WordLinks:
        """The candidate links whose log-odds are above `floor`. A linear scorer sees every link."""
        every_link = stages[0].is_linear
        return WordLinks(*self._features.score(texts, stages, every_link, floor, threads))

    def describe(
        self, texts: list[BlockSide], stages: list[Stage], threads: int, every_link: bool = False
    ) -> WordLinks:
        """The candidate links with the features that a stage after `stages` sees."""
        edges = WordLinks(*self._features.describe(texts, stages, every_link, threads))
        return edges._replace(values=edges.values.reshape(-1, len(FEATURES)))

    def recounted(
        self, blocks: Iterable[PairBlock], forms: list[Forms], stages: list[Stage], threads: int
    ) -> "BitextStatistics":
        """With the links that `stages` are sure of in place of those that the HMMs expect."""
        counter = _core.words.PairCounter()
        with stage("Recounting"):
            for block in blocks:
                texts = texts_of(block, forms)
                edges = self.score(texts, stages, 0, threads)
                counter.add(*edges.words(texts), sigmoid(edges.values) ** SHARPENING)
        links = SparseTable(
            *counter.table(*(vocabulary.sizes[0] for vocabulary in self.vocabularies))
        )
        return BitextStatistics(
            self.vocabularies, self.counts._replace(links=links), self.dice, self.glossaries
        )


def untrained_statistics(glossaries: Glossaries) -> BitextStatistics:
    """For too little text to learn from: links then rest on the glossaries and the spellings."""
    vocabulary = WordVocabulary([], [], np.zeros(1, np.float32))
    return BitextStatistics([vocabulary] * 2, *unsupervised.untrained(), glossaries)


def learn_statistics(
    bitext: Bitext,
    extra: Bitext | None,
    schedule: Schedule,
    threads: int,
    glossaries: Glossaries = NO_GLOSSARIES,
    teacher: list[Stage] | None = None,
) -> tuple[BitextStatistics, list[Forms]]:
    """Train on `bitext`, and on the pairs that only `extra` has. The two share their strings.

    A `teacher` then aligns it all, and its links are counted instead. That takes half as long
    again, and pays only for weights that are fitted afterwards.
    """
    extras = list(_absent_from(bitext, extra)) if extra else []

    def blocks() -> Iterator[PairBlock]:
        return chain(bitext.blocks, extras)

    vocabularies, forms = [], []
    for side in (0, 1):
        strings = bitext.strings(side)
        frequency = np.zeros(len(strings), np.int64)
        for block in blocks():
            found = np.bincount(block.select(block.has_both_sides()).side(side)[1])
            frequency[: len(found)] += found
        vocabularies.append(WordVocabulary.of(strings, frequency))
        forms.append(vocabularies[side].forms(strings, glossaries[side]))
    counts, dice = unsupervised.train(blocks, vocabularies, forms, schedule, threads)
    statistics = BitextStatistics(vocabularies, counts, dice, glossaries)
    if teacher:
        statistics = statistics.recounted(blocks(), forms, teacher, threads)
    return statistics, forms


def _absent_from(bitext: Bitext, extra: Bitext) -> Iterator[PairBlock]:
    """Counted twice, labelled pairs would look surer to the scorer than the others do."""
    keys = np.concatenate([block.fingerprints() for block in extra.blocks])
    present = np.zeros(len(keys), bool)
    for block in bitext.blocks:
        own = np.sort(block.fingerprints())
        present |= own[np.searchsorted(own, keys) % len(own)] == keys
    for start, block in zip(extra.starts, extra.blocks, strict=False):
        yield block.select(~present[start : start + block.size])

"""IBM Model 1, IBM Model 2 and an HMM, trained in both directions by agreement.

The core does each E-step (cpp/words/expectation.hpp); the M-step is here.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from interlign import _core
from interlign.execution.progress import stage
from interlign.words.arrays import BlockSide, Flags, Floats, Forms, SparseTable, texts_of, words_of
from interlign.words.bitext import PairBlock, join_blocks
from interlign.words.pieces import (
    LONGEST_SAMPLED,
    LONGEST_WHOLE,
    best_translations,
    in_pieces,
    long_pairs,
)
from interlign.words.vocabulary import WordVocabulary

core = _core.words


class Schedule(NamedTuple):
    """The passes of training. Co-occurrence and the first passes need only a sample."""

    sample_tokens: int
    sampled: tuple[str, ...]
    whole: tuple[str, ...]
    # The last passes subsample the pairs of a large text whose every word is commoner than this.
    enough: float = np.inf


SCHEDULE = Schedule(1_500_000, ("ibm1", "ibm2", "hmm"), ("hmm",))
SUBSAMPLED = SCHEDULE._replace(sample_tokens=1_000_000, enough=12)
# The paper's scorers start without a lexicon, and its own features have no HMM behind them.
WITH_HMM = Schedule(1_500_000, ("ibm1", "ibm1", "ibm2", "hmm"), ("hmm",))
WITHOUT_HMM = Schedule(16_000_000, ("ibm1", "ibm1", "ibm2"), ("ibm2", "ibm2"))

# Below these, a pair of terms is left out of the tables.
LEAST_DICE = 0.02
LEAST_LINKS, LEAST_SHARE = 0.01, 2e-4  # Expected links, and more for each time the rarer is seen.

# Pseudo-counts that draw each estimate towards a more general one.
LINK_PRIOR = 3
NULL_PRIOR = 3
JUMP_PRIOR = 100
STATISTIC_PRIOR = 2

# The columns of SideCounts.word_statistics, as in cpp/words/expectation.hpp.
WORD_STATISTICS = 9
SEEN, LINKED, EMITTED, FERTILITY, MULTI_LINK, MONOTONE, INVERTED, JOINS_NEXT, JOINS_PREVIOUS = (
    range(WORD_STATISTICS)
)


class SideCounts(NamedTuple):
    word_statistics: Floats
    jumps_from: Floats
    jumps_into: Floats


class AlignmentCounts(NamedTuple):
    """What an E-step expects; all parameters follow from it."""

    links: SparseTable
    diagonals: Floats
    sides: list[SideCounts]


class SideParameters(NamedTuple):
    terms: list[Floats]  # For each view, rows of Term (cpp/words/parameters.hpp).
    null: Floats
    jumps_from: Floats
    jumps_into: Floats


def train(
    blocks: Callable[[], Iterable[PairBlock]],
    vocabularies: list[WordVocabulary],
    forms: list[Forms],
    schedule: Schedule,
    threads: int,
) -> tuple[AlignmentCounts, SparseTable]:
    """The counts of the last pass, and the words' Dice coefficients."""
    tokens = sum(float(vocabulary.frequency.sum(dtype=float)) for vocabulary in vocabularies)
    share = min(1, schedule.sample_tokens / tokens)
    sample = join_blocks([block.select(_spread(block.size, share)) for block in blocks()])
    with stage(
        "Training", tokens * (share * len(schedule.sampled) + len(schedule.whole))
    ) as advance:
        texts = texts_of(sample, forms)
        texts, _ = in_pieces(texts, long_pairs(texts, LONGEST_SAMPLED))
        sample = PairBlock(*texts[0][:2], *texts[1][:2])
        seen = [np.bincount(words_of(texts[s]), minlength=vocabularies[s].sizes[0]) for s in (0, 1)]
        dice, links = _cooccurrences(texts, seen, vocabularies, threads)
        counts = _nothing_counted(links[0], seen)
        for index, model in enumerate(schedule.sampled + schedule.whole):
            parameters = maximisation(counts, vocabularies, threads, None if index else links)
            links.clear()
            sums = core.Expectation(parameters, getattr(core.AlignmentModel, model))
            for block in [sample] if index < len(schedule.sampled) else blocks():
                size = len(block.source_tokens) + len(block.target_tokens)
                if block is not sample and share < 1:
                    rarest = _least_frequency(texts_of(block, forms), vocabularies)
                    block = block.select(
                        _spread(block.size, np.maximum(schedule.enough / rarest, share))
                    )
                texts = texts_of(block, forms)
                if long := long_pairs(texts, LONGEST_WHOLE):
                    texts, _ = in_pieces(texts, long, best_translations(counts.links))
                sums.add(texts, threads)
                advance(size)
            sides = [_side_counts(*sums.side(side)) for side in (0, 1)]
            counts = AlignmentCounts(SparseTable(*sums.links()), sums.diagonals(), sides)
            del sums, parameters
    return counts, dice


def _least_frequency(texts: list[BlockSide], vocabularies: list[WordVocabulary]) -> Floats:
    """Of any word in each pair."""
    sides = [
        np.minimum.reduceat(np.append(own.frequency[words_of(text)], np.inf), text.offsets[:-1])
        for text, own in zip(texts, vocabularies, strict=True)
    ]
    return _floats(np.minimum(*sides).clip(1, 1e9))


def _spread(size: int, share: Any) -> Flags:
    """A share of the places, evenly but with no period that the text could have too."""
    return np.asarray(np.arange(size) * 0.6180339887498949 % 1 < share)


def _side_counts(word_statistics: Floats, jumps_from: Floats, jumps_into: Floats) -> SideCounts:
    jumps = jumps_from.reshape(-1, core.JUMPS), jumps_into.reshape(-1, core.JUMPS)
    return SideCounts(word_statistics.reshape(-1, WORD_STATISTICS), *jumps)


def _nothing_counted(links: SparseTable, frequencies: list[Any]) -> AlignmentCounts:
    sides = []
    for frequency in frequencies:
        word_statistics = np.outer(frequency, np.where(np.arange(WORD_STATISTICS) == SEEN, 1, 0.9))
        jumps = np.zeros(core.JUMP_CLASSES * core.JUMPS, np.float32)
        sides.append(_side_counts(_floats(word_statistics), jumps, jumps))
    return AlignmentCounts(links, np.zeros(core.DIAGONALS, np.float32), sides)


def untrained() -> tuple[AlignmentCounts, SparseTable]:
    """What `train` would give for no text, in which every word is unknown."""
    empty = SparseTable(np.zeros(0, np.float32), np.zeros(0, np.int32), np.zeros(2, np.int64), 1)
    return _nothing_counted(empty, [np.zeros(1)] * 2), empty


def _cooccurrences(
    texts: list[BlockSide], seen: list[Any], vocabularies: list[WordVocabulary], threads: int
) -> tuple[SparseTable, list[SparseTable]]:
    """The words' Dice coefficients, and a first guess of the links in each view."""
    guesses = []
    for view, sizes in enumerate(zip(*(v.sizes for v in vocabularies), strict=True)):
        dice = SparseTable(*core.dice(texts, view, sizes, LEAST_DICE, threads))
        source, target = (np.bincount(vocabularies[s].groups[view], seen[s]) for s in (0, 1))
        rows = dice.rows()
        # Each term shares out its occurrences among its partners, favouring the strong ones.
        weight = dice.values**1.3
        source = source / (np.bincount(rows, weight, sizes[0]) + 1e-9)
        target = target / (np.bincount(dice.columns, weight, sizes[1]) + 1e-9)
        links = (weight * np.sqrt(source[rows] * target[dice.columns])).astype(np.float32)
        guesses.append(dice._replace(values=links).select(links > 0.01))
        if view == 0:
            of_words = dice
    return of_words, guesses


def maximisation(
    counts: AlignmentCounts,
    vocabularies: list[WordVocabulary],
    threads: int,
    links: list[SparseTable] | None = None,
) -> "_core.words.Parameters":
    """The M-step."""
    source, target = vocabularies
    if links is None:
        links = [counts.links]
        for view in range(1, len(source.sizes)):
            groups = source.groups[view], target.groups[view]
            sizes = source.sizes[view], target.sizes[view]
            links.append(SparseTable(*core.regroup(counts.links, groups, sizes)))
    seen = [
        [np.bincount(groups, own.word_statistics[:, SEEN]) for groups in vocabulary.groups]
        for vocabulary, own in zip(vocabularies, counts.sides, strict=True)
    ]
    links = list(map(_pruned, links, *seen))
    sides = []
    for side, vocabulary in enumerate(vocabularies):
        terms = []
        for view, table in enumerate(links):
            own_terms = table.columns if side else table.rows()
            linked = np.bincount(own_terms, table.values, vocabulary.sizes[view])
            interpolation = linked / (linked + LINK_PRIOR)
            scale = np.sqrt(linked.sum()) / (linked + LINK_PRIOR)
            terms.append(
                _floats(np.column_stack([interpolation, scale, 1 / (seen[side][view] + 1)]))
            )
        own = counts.sides[side]
        jumps_from, _ = _jumps(own.jumps_from)
        jumps_into, usual = _jumps(own.jumps_into)
        null = _null_odds(own.word_statistics)
        sides.append(SideParameters(terms, null, jumps_from, _floats(jumps_into / usual)))
    return core.Parameters(links, sides, _diagonals(counts.diagonals), threads)


def _pruned(links: SparseTable, source_frequency: Any, target_frequency: Any) -> SparseTable:
    """Pairs that matter to neither term would only lengthen the core's lists."""
    rarer = np.minimum(source_frequency[links.rows()], target_frequency[links.columns])
    return links.select(links.values > LEAST_LINKS + LEAST_SHARE * rarer)


def _floats(values: Any) -> Floats:
    return np.ascontiguousarray(values, np.float32)


def _null_odds(word_statistics: Floats) -> Floats:
    """Halved, because agreement already leaves doubtful words without a link."""
    linked = (word_statistics[:, LINKED] + word_statistics[:, EMITTED]) / 2
    rate = (linked + NULL_PRIOR * 0.8) / (word_statistics[:, SEEN] + NULL_PRIOR)
    return _floats(0.5 * np.clip((1 - rate) / rate, 0.01, 10))


def _jumps(counts: Floats) -> tuple[Floats, Floats]:
    """The distribution of jumps for each class of words, and that for all."""
    start = np.exp(-0.7 * np.abs(np.arange(core.JUMPS) - core.JUMPS // 2))
    start[-1] = 0.4  # The jump to anywhere.
    usual = counts.sum(axis=0, dtype=np.float64) + JUMP_PRIOR * start / start.sum()
    usual = usual / usual.sum() + 1e-4
    own = (counts + JUMP_PRIOR * usual) / (counts.sum(axis=1, keepdims=True) + JUMP_PRIOR)
    return _floats(own), _floats(usual)


def _diagonals(counts: Floats) -> Floats:
    """How much likelier than chance a link is at each distance from the diagonal."""
    distance = (np.arange(core.DIAGONALS) + 0.5) / core.DIAGONALS
    chance = (1 - distance) / (1 - distance).sum()
    smoothed = counts + JUMP_PRIOR * chance * np.exp(-4 * distance)
    return _floats(smoothed / smoothed.sum() / chance)


def statistic_rates(counts: SideCounts, vocabulary: WordVocabulary) -> Floats:
    """How often each word shows each statistic, drawn towards the mean of words with its prefix."""
    frequency, groups = counts.word_statistics[:, SEEN, None], vocabulary.groups[1]
    usual = counts.word_statistics.sum(axis=0, dtype=np.float64) / max(frequency.sum(), 1)
    by_prefix = np.stack(
        [np.bincount(groups, statistic) for statistic in counts.word_statistics.T], axis=1
    )
    seen = by_prefix[:, SEEN, None]
    prior = ((by_prefix + STATISTIC_PRIOR * usual) / (seen + STATISTIC_PRIOR))[groups]
    return _floats(
        (counts.word_statistics + STATISTIC_PRIOR * prior) / (frequency + STATISTIC_PRIOR)
    )


def profiles(rates: Floats, vocabulary: WordVocabulary) -> Floats:
    """Each word's features: how common it is, its word_statistics, and how well it is known."""
    frequency = vocabulary.frequency
    commonness = np.log1p(2000 * frequency / (frequency.sum() + 2000)) / 4
    return _floats(np.column_stack([commonness, rates[:, LINKED:], 1 / np.sqrt(frequency + 1)]))

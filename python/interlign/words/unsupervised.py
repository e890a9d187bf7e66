"""IBM Model 1, IBM Model 2 and an HMM, trained in both directions by agreement.

The core does each E-step (cpp/words/expectation.hpp); the M-step is here.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from interlign import _core
from interlign.io.bitext import Block, join_blocks
from interlign.runtime import stage
from interlign.words.arrays import Floats, Forms, Table, texts_of
from interlign.words.vocabulary import Vocabulary

core = _core.words
SCHEDULE = ("ibm1", "ibm1", "ibm2", "hmm", "hmm")

# Co-occurrence, which only starts training and gives a feature, is counted on a sample this large.
DICE_TOKENS = 16_000_000
LEAST_DICE = 0.02

# Pseudo-counts that draw each estimate towards a more general one.
LINK_PRIOR = 3
NULL_PRIOR = 3
JUMP_PRIOR = 100
HABIT_PRIOR = 2

# The columns of SideCounts.habits, as in cpp/words/expectation.hpp.
HABITS = 8
LINKED, EMITTED, FERTILITY, MULTI_LINK, MONOTONE, INVERTED, JOINS_NEXT, JOINS_PREVIOUS = range(8)


class SideCounts(NamedTuple):
    habits: Floats
    jumps_from: Floats
    jumps_into: Floats


class Counts(NamedTuple):
    """What an E-step expects; all parameters follow from it."""

    links: Table
    diagonals: Floats
    sides: list[SideCounts]


class _SideParameters(NamedTuple):
    trust: list[Floats]
    scale: list[Floats]
    share: list[Floats]
    null: Floats
    jumps_from: Floats
    jumps_into: Floats


def train(
    blocks: Callable[[], Iterable[Block]],
    vocabularies: list[Vocabulary],
    forms: list[Forms],
    schedule: Sequence[str],
    threads: int,
) -> tuple[Counts, Table]:
    """The counts of the last pass, and the words' Dice coefficients."""
    tokens = sum(float(vocabulary.frequency.sum()) for vocabulary in vocabularies)
    with stage("Training", tokens * len(schedule)) as advance:
        dice, links = _cooccurrences(blocks(), tokens, vocabularies, forms, threads)
        counts = _nothing_counted(links[0], vocabularies)
        for index, model in enumerate(schedule):
            parameters = lexicon(counts, vocabularies, threads, None if index else links)
            links.clear()
            sums = core.Expectation(parameters, getattr(core.Model, model))
            for block in blocks():
                sums.add(texts_of(block, forms), threads)
                advance(len(block.source_tokens) + len(block.target_tokens))
            sides = [_side_counts(*sums.side(side)) for side in (0, 1)]
            counts = Counts(Table(*sums.links()), sums.diagonals(), sides)
            del sums, parameters
    return counts, dice


def _side_counts(habits: Floats, jumps_from: Floats, jumps_into: Floats) -> SideCounts:
    jumps = jumps_from.reshape(-1, core.JUMPS), jumps_into.reshape(-1, core.JUMPS)
    return SideCounts(habits.reshape(-1, HABITS), *jumps)


def _nothing_counted(links: Table, vocabularies: list[Vocabulary]) -> Counts:
    sides = []
    for vocabulary in vocabularies:
        habits = np.repeat(vocabulary.frequency * np.float32(0.9), HABITS)
        jumps = np.zeros(core.JUMP_CLASSES * core.JUMPS, np.float32)
        sides.append(_side_counts(habits, jumps, jumps))
    return Counts(links, np.zeros(core.DIAGONALS, np.float32), sides)


def _cooccurrences(
    blocks: Iterable[Block],
    tokens: float,
    vocabularies: list[Vocabulary],
    forms: list[Forms],
    threads: int,
) -> tuple[Table, list[Table]]:
    """The words' Dice coefficients, and a first guess of the links in each view."""
    step = int(tokens // DICE_TOKENS) + 1
    sample = join_blocks([block.select(np.arange(block.size) % step == 0) for block in blocks])
    guesses = []
    for view, sizes in enumerate(zip(*(v.sizes for v in vocabularies), strict=True)):
        dice = Table(*core.dice(texts_of(sample, forms), view, sizes, LEAST_DICE, threads))
        source, target = (np.bincount(v.groups[view], v.frequency) for v in vocabularies)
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


def lexicon(
    counts: Counts, vocabularies: list[Vocabulary], threads: int, links: list[Table] | None = None
) -> "_core.words.Lexicon":
    """The M-step."""
    source, target = vocabularies
    if links is None:
        links = [counts.links]
        for view in range(1, len(source.sizes)):
            groups = source.groups[view], target.groups[view]
            sizes = source.sizes[view], target.sizes[view]
            links.append(Table(*core.regroup(counts.links, groups, sizes)))
    sides = []
    for side, vocabulary in enumerate(vocabularies):
        trust, scale, share = [], [], []
        for view, table in enumerate(links):
            terms = table.columns if side else table.rows()
            linked = np.bincount(terms, table.values, vocabulary.sizes[view])
            seen = np.bincount(vocabulary.groups[view], vocabulary.frequency)
            trust.append(_floats(linked / (linked + LINK_PRIOR)))
            scale.append(_floats(np.sqrt(linked.sum()) / (linked + LINK_PRIOR)))
            share.append(_floats(1 / (seen + 1)))
        own = counts.sides[side]
        jumps_from, _ = _jumps(own.jumps_from)
        jumps_into, usual = _jumps(own.jumps_into)
        null = _null_odds(own.habits, vocabulary.frequency)
        sides.append(
            _SideParameters(trust, scale, share, null, jumps_from, _floats(jumps_into / usual))
        )
    return core.Lexicon(links, sides, _diagonals(counts.diagonals), threads)


def _floats(values: Any) -> Floats:
    return np.ascontiguousarray(values, np.float32)


def _null_odds(habits: Floats, frequency: Floats) -> Floats:
    linked = (habits[:, LINKED] + habits[:, EMITTED]) / 2
    rate = (linked + NULL_PRIOR * 0.8) / (frequency + NULL_PRIOR)
    return _floats(0.5 * np.clip((1 - rate) / rate, 0.01, 10))


def _jumps(counts: Floats) -> tuple[Floats, Floats]:
    """The distribution of jumps for each class of words, and that for all."""
    start = np.exp(-0.7 * np.abs(np.arange(core.JUMPS) - core.JUMPS // 2))
    start[-1] = 0.4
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


def habit_rates(counts: SideCounts, vocabulary: Vocabulary) -> Floats:
    """How often each word shows each habit, drawn towards the mean of words with its prefix."""
    frequency, groups = vocabulary.frequency[:, None], vocabulary.groups[1]
    usual = counts.habits.sum(axis=0, dtype=np.float64) / max(frequency.sum(), 1)
    by_prefix = np.stack([np.bincount(groups, habit) for habit in counts.habits.T], axis=1)
    seen = np.bincount(groups, vocabulary.frequency)[:, None]
    prior = ((by_prefix + HABIT_PRIOR * usual) / (seen + HABIT_PRIOR))[groups]
    return _floats((counts.habits + HABIT_PRIOR * prior) / (frequency + HABIT_PRIOR))


def profiles(rates: Floats, vocabulary: Vocabulary) -> Floats:
    """Each word's features: how common it is, its habits, and how well it is known."""
    frequency = vocabulary.frequency
    commonness = np.log1p(2000 * frequency / (frequency.sum() + 2000)) / 4
    return _floats(np.column_stack([commonness, rates, 1 / np.sqrt(frequency + 1)]))

"""Estimates of lengths, merges, gaps and punctuation from aligned beads, each with a prior."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from interlign.sentences import splitting as shape
from interlign.sentences.config import SentenceConfig
from interlign.sentences.features import SentenceBatch
from interlign.sentences.model import LONGEST_MERGE, PARTIAL, WHOLE, Beads, GapModel

Floats = NDArray[np.float32]

_SHAPES = np.arange(shape.SHAPES)
_ENDING = _SHAPES % shape.ENDINGS
# The prior log odds ratio of a merge after each ending, and after each flag.
_ENDING_JOINS = {shape.COLON: 1.0, shape.PAUSE: 1.0, shape.PHRASE: 2.0, shape.DOUBTFUL: 3.0}
_FLAG_JOINS = {
    shape.BEFORE_LOWER_CASE: 1.0,
    shape.SHORT: 0.0,
    shape.ENDS_PARAGRAPH: -2.5,
    shape.CLOSES_QUOTE: -0.5,
    shape.BEFORE_QUOTE: -0.5,
}
# For each shape: its ending, its flags, and a constant.
_DESIGN = np.column_stack(
    [
        np.eye(shape.ENDINGS)[_ENDING],
        *(_SHAPES & flag > 0 for flag in _FLAG_JOINS),
        np.ones(shape.SHAPES),
    ]
)
_AGREEING_FLAGS = (shape.ENDS_PARAGRAPH, shape.CLOSES_QUOTE, shape.BEFORE_QUOTE)
_BOTH_DOUBTFUL = -3.0
_WIDEST_RATIO, _DISTINCT_RATIO = 1.2, 0.15  # Log ratios of lengths.
_LONGEST_SKIP = 2  # A longer run of sentences without a partner is a long gap.


def first_ratios(sample: Sequence[SentenceBatch]) -> list[float]:
    """Log ratios of lengths to start from: a whole translation's, and that of equal lengths."""
    source, target = (float(batch.lengths.sum(dtype=float)) + 1 for batch in sample)
    fewer = min(len(batch.lengths) for batch in sample)
    whole = float(np.log(target / source)) * fewer / (fewer + 3)
    if abs(whole) > _WIDEST_RATIO:
        return [0.0]
    return [whole, 0.0] if abs(whole) > _DISTINCT_RATIO else [whole]


def length_model(
    sample: Sequence[SentenceBatch], beads: Beads, first_ratio: float, config: SentenceConfig
) -> tuple[float, float]:
    """The usual log ratio of lengths, and the spread at which the mean scaled deviation is 1."""
    if not len(beads.scores):
        return first_ratio, config.first_spread
    source, target = (beads.sums(side, sample[side].lengths) + 1 for side in (0, 1))
    ratios = np.log(target / source)
    trust = len(ratios) / (len(ratios) + config.length_prior_beads)
    ratio = trust * float(np.median(ratios)) + (1 - trust) * first_ratio
    spreads, step = np.geomspace(0.06, 0.5, 24), len(ratios) // 2000 + 1
    scales = np.sqrt(spreads[:, None] ** 2 + config.length_noise / target[::step])
    deviations = (np.abs(ratios[::step] - ratio) / scales).mean(axis=1)
    spread = float(np.interp(-1, -deviations, spreads))
    return ratio, trust * spread + (1 - trust) * config.first_spread


def size_weights(
    sample: Sequence[SentenceBatch], beads: Beads, ratio: float, config: SentenceConfig
) -> Floats:
    """log P(a, b): the beads' counts, smoothed by geometric distributions of the same means."""
    source, target = ((b.lengths.sum(dtype=float) + 100) / (len(b.lengths) + 1) for b in sample)
    targets_per_source = source * np.exp(ratio) / target
    first = np.maximum([1 / targets_per_source, targets_per_source], 1) / (1 - config.merge_rate)
    prior_beads, extra = config.size_prior_beads, np.arange(LONGEST_MERGE)
    means = (beads.sizes.sum(axis=1) + prior_beads * first) / (len(beads.scores) + prior_beads)
    going_on = np.maximum(1 - 1 / means, config.merge_rate / 2)
    logs = np.log(1 - going_on)[:, None] + np.log(going_on)[:, None] * extra
    counts = np.zeros((LONGEST_MERGE, LONGEST_MERGE))
    np.add.at(counts, tuple(beads.sizes - 1), 1)
    smoothed = np.log(counts + prior_beads * np.exp(np.add.outer(*logs)) + 1e-300)
    weights = smoothed - np.log(len(beads.scores) + prior_beads)
    weights[1:, 1:] += config.many_to_many
    return np.asarray(weights, np.float32)


def gap_models(
    sample: Sequence[SentenceBatch], beads: Beads, optimism: float, config: SentenceConfig
) -> list[GapModel]:
    """For whole and for partial translations, each from the document pairs that it fits better."""
    firsts = {
        WHOLE: (config.whole_skip, config.whole_open),
        PARTIAL: (config.partial_skip, config.partial_open),
    }
    models = []
    for kind, first in firsts.items():
        own = beads.select(beads.kinds[beads.document] == kind)
        counts = np.zeros((2, 2))  # [skip or open, side]
        for side, batch in enumerate(sample):
            gaps = _gaps_before(batch, own, side)
            counts[:, side] = gaps[gaps <= _LONGEST_SKIP].sum(), np.sum(gaps > _LONGEST_SKIP)
        total = len(own.scores) + counts.sum() + config.gap_prior_beads
        chances = (counts + config.gap_prior_beads * np.exp(first)[:, None]) / total
        skip, opening = np.log(chances).tolist()
        bead = float(np.log(max(1 - chances.sum(), 0.1)))
        paired = optimism * (kind == WHOLE)
        models.append(GapModel(skip, opening, [config.gap_extend] * 2, bead, paired))
    return models


def shape_weights(
    batch: SentenceBatch, beads: Beads, side: int, config: SentenceConfig
) -> tuple[Floats, Floats]:
    """For each shape, the log odds ratios of a merge with the next sentence, and of a lone gap."""

    def count(sentences: NDArray[np.integer]) -> NDArray[np.intp]:
        return np.bincount(batch.shapes[sentences], minlength=shape.SHAPES)

    starts, sizes = beads.starts[side], beads.sizes[side]
    gaps = _gaps_before(batch, beads, side)
    paired, skipped = (
        count(_runs(starts, sizes)),
        count(_runs(starts - gaps, gaps * (gaps <= _LONGEST_SKIP))),
    )
    everywhere = count(np.arange(len(batch.shapes)))
    joins, skips = np.zeros((2, _DESIGN.shape[1]))
    joins[list(_ENDING_JOINS)], joins[shape.ENDINGS : -1] = (
        [*_ENDING_JOINS.values()],
        [*_FLAG_JOINS.values()],
    )
    skips[[shape.OPEN, shape.ENDINGS + list(_FLAG_JOINS).index(shape.SHORT)]] = config.fragment_skip
    joined, precision = paired - count(starts + sizes - 1), config.shape_precision
    return (
        config.join_weight * _log_odds_ratios(joined, paired, everywhere, joins, precision),
        _log_odds_ratios(skipped, skipped + paired, everywhere, skips, precision),
    )


def _log_odds_ratios(
    hits: NDArray[np.intp],
    trials: NDArray[np.intp],
    everywhere: NDArray[np.intp],
    prior: NDArray[np.float64],
    precision: float,
) -> Floats:
    """By shape, against the overall odds: logistic regression with a Gaussian prior, by Newton."""
    overall = np.log((hits.sum() + 1) / (trials.sum() - hits.sum() + 6))
    prior[-1] = overall - np.log(np.average(np.exp(_DESIGN @ prior), weights=everywhere + 1e-9))
    precisions, weights = np.append(np.full(len(prior) - 1, precision), 0.3), prior.copy()
    design, hits, trials = (array[trials > 0] for array in (_DESIGN, hits, trials))
    for _ in range(8 if len(trials) else 0):
        chances = 1 / (1 + np.exp(-design @ weights))
        slope = design.T @ (hits - trials * chances) - precisions * (weights - prior)
        curvature = design.T * (trials * chances * (1 - chances)) @ design + np.diag(precisions)
        step = np.linalg.solve(curvature, slope)
        weights += step / max(np.abs(step).max(), 1)
    return np.asarray(_DESIGN @ weights - overall, np.float32)


def _gaps_before(batch: SentenceBatch, beads: Beads, side: int) -> NDArray[np.int64]:
    """How many sentences without a partner precede each bead."""
    ends = np.append(0, beads.starts[side] + beads.sizes[side])[:-1]
    return np.asarray(beads.starts[side] - np.maximum(ends, batch.documents[beads.document]))


def _runs(starts: NDArray[np.int64], sizes: NDArray[np.integer]) -> NDArray[np.int64]:
    return np.asarray(np.repeat(starts + sizes - np.cumsum(sizes), sizes) + np.arange(sizes.sum()))


def boundary_weights(
    sample: Sequence[SentenceBatch], beads: Beads, config: SentenceConfig
) -> tuple[Floats, Floats]:
    """The pointwise mutual information of two beads' last endings; and of their whole shapes."""
    lasts = [
        batch.shapes[last]
        for batch, last in zip(sample, beads.starts + beads.sizes - 1, strict=True)
    ]

    def information(
        classes: NDArray[np.integer], prior: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        counts = np.zeros_like(prior)
        np.add.at(counts, (classes[lasts[0]], classes[lasts[1]]), 1)
        by_chance = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
        return np.asarray(np.log((counts + prior) / (by_chance + 1)))

    prior = np.where(np.eye(shape.ENDINGS), 1.5, 0.5)
    prior[shape.PHRASE] = prior[:, shape.PHRASE] = 1
    endings = information(_ENDING, prior)
    endings[shape.DOUBTFUL, shape.DOUBTFUL] = 0
    shapes = endings[_ENDING][:, _ENDING]
    for flag in _AGREEING_FLAGS:
        has = (_SHAPES & flag > 0).astype(int)
        shapes = shapes + information(has, np.ones((2, 2)))[has][:, has]
    shapes *= config.boundary_weight
    shapes[np.ix_(_ENDING == shape.DOUBTFUL, _ENDING == shape.DOUBTFUL)] = _BOTH_DOUBTFUL
    return endings.astype(np.float32), shapes.astype(np.float32)

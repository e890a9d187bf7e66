"""Fits the stages by cross-entropy, one after the other, then the assignment by max-margin."""

from collections.abc import Sequence

import numpy as np

from interlign.nn import fit_logistic
from interlign.words.aligner import DEFAULT_VARIANT
from interlign.words.assignment import Structure
from interlign.words.scorer import FEATURES, LinkScorer, Stage
from interlign.words.supervised import POSSIBLE, SURE, GoldLinks, fit_assignment

# The assignment learns from labels rounded to sure, possible and false.
LEAST_SURE, LEAST_POSSIBLE = 0.55, 0.35
MARGIN_PAIRS = range(60, 250)  # The sizes of the scenarios that it learns from.
# The labels are softer than gold links, so the log odds are steepened (Platt scaling).
SLOPE, BIAS = 1.55, -0.15


def fit_stages(
    sets: Sequence[GoldLinks], shapes: Sequence[Sequence[int]], steps: int, seed: int = 0
) -> list[Stage]:
    stages: list[Stage] = []
    for hidden in shapes:
        parts = (
            (e.features.astype(np.float16), e.truth)
            for e in (s.examples(stages, 1)[0] for s in sets)
        )
        features, truth = map(np.concatenate, zip(*parts, strict=True))
        random = np.random.default_rng([seed, len(stages)])
        stages.append(Stage(fit_logistic(FEATURES, hidden, features, truth, random, steps=steps)))
    return stages


def fit_structure(sets: Sequence[GoldLinks], stages: list[Stage]) -> LinkScorer:
    scored = []
    for own in [own for own in sets if len(own.links.offsets) in MARGIN_PAIRS][::3] or sets[:1]:
        rounded = np.where(own.links.values > LEAST_SURE, SURE, POSSIBLE).astype(np.float32)
        links = own.links._replace(values=rounded).select(own.links.values > LEAST_POSSIBLE)
        scored.append((own._replace(links=links), own.statistics.score(own.texts, stages, -4, 1)))
    start = np.array([1, 0], np.float32), Structure.zeros()
    return LinkScorer(stages, *fit_assignment(scored, start, DEFAULT_VARIANT, "search", 1))


def calibrated(scorer: LinkScorer, link_cost: float) -> LinkScorer:
    """With probabilities that suit gold links, and each edge's score lower by `link_cost`."""
    *earlier, last = scorer.stages
    *hidden, weights, bias = last.network.parameters
    network = last.network.with_parameters([*hidden, SLOPE * weights, SLOPE * bias + BIAS])
    slope = scorer.edge[0] / SLOPE
    edge = np.array([slope, scorer.edge[1] - slope * BIAS - link_cost], np.float32)
    return LinkScorer([*earlier, Stage(network)], edge, scorer.structure)

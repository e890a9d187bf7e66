"""Builds the word aligner's weights from model-labelled links; docs/words.md gives the sources."""

import os
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from interlign.words.scorer import DEFAULT_WEIGHTS, UNTRAINED_WEIGHTS
from training.words import scenarios
from training.words.corpora import corpora
from training.words.encoder import ENCODER, LAYER
from training.words.fit import calibrated, fit_stages, fit_structure
from training.words.labels import model_labels
from training.words.toy import toy_corpus

# The hidden layers of each stage, and the cost of a link. A lone pair has time for larger networks.
SCORERS = [
    (DEFAULT_WEIGHTS.name, scenarios.trained, [[32], [64]], 0.3),
    (UNTRAINED_WEIGHTS.name, scenarios.untrained, [[64], [64], [64, 32]], 0.1),
]
STEPS, TOY_STEPS = 8000, 150


def build(output: Path, *, toy: bool) -> None:
    if toy:
        labelled = [toy_corpus()]
    else:
        cache = Path(os.environ.get("INTERLIGN_CACHE", "build/cache"), "words")
        labelled = [
            (own, model_labels(own, cache)) for own in corpora(Path(os.environ["INTERLIGN_DATA"]))
        ]
    steps = TOY_STEPS if toy else STEPS
    (output / "words").mkdir(parents=True, exist_ok=True)
    for name, vary, shapes, link_cost in SCORERS:
        random = np.random.default_rng(0)
        with threadpool_limits(1):
            sets = [gold for corpus, labels in labelled for gold in vary(corpus, labels, random)]
            scorer = fit_structure(sets, fit_stages(sets, shapes, steps))
        calibrated(scorer, link_cost).weights(
            labels="toy" if toy else f"model-labelled by {ENCODER}, layer {LAYER}",
            pairs={corpus.name: corpus.labelled for corpus, _ in labelled},
            hidden=shapes,
            steps=steps,
            link_cost=link_cost,
        ).save(output / "words" / name)

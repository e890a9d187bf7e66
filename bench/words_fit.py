"""Refit the default weights of `interlign words`.

    python bench/words_label.py FOLDER
    python bench/words_fit.py FOLDER

The labels are LaBSE's, in FOLDER, and those of Hansards' trial and first 100 test pairs.
"""

import re
import sys
from pathlib import Path

import numpy as np
import words_data
from threadpoolctl import threadpool_limits

from interlign import _core
from interlign.io.collections.bitext import Bitext, offsets_of
from interlign.words import supervised
from interlign.words.aligner import DEFAULT_VARIANT
from interlign.words.arrays import Edges
from interlign.words.assignment import Structure
from interlign.words.network import Descent, Examples, descend, random_network
from interlign.words.scorer import DEFAULT_WEIGHTS, Scorer
from interlign.words.statistics import learn_statistics
from interlign.words.unsupervised import SCHEDULE

STAGES = [(_core.words.FEATURES, 32), (_core.words.FEATURES, 64)]
DESCENT = Descent(steps=8000, rate=0.004, decay=0.05)
HANSARDS_WEIGHT = 4


def gold(unlabelled, lines, links):
    statistics, _ = learn_statistics(Bitext(unlabelled), None, SCHEDULE, 1)
    text = Bitext(lines)
    return supervised.make_gold(statistics, text, statistics.forms(text), links)


def model_labelled(folder):
    """Each corpus small and large, and with pairs that are new, as to a saved model."""
    for path in sorted(folder.glob("*.links")):
        lines = path.with_suffix(".txt").read_text("utf-8").split("\n")[:-1]
        labels = [re.findall(r"(\d+)-(\d+):(\S+)", line) for line in path.read_text().splitlines()]
        for unlabelled, part in [
            (lines[:100], slice(100)),
            (lines[:1000], slice(100, 700)),
            (lines[:1100] + lines[1300:], slice(700, 1300)),
        ]:
            sources, targets, truth = np.array(
                [x for pair in labels[part] for x in pair], np.float32
            ).T
            links = Edges(
                offsets_of(list(map(len, labels[part]))),
                sources.astype(np.int32),
                targets.astype(np.int32),
                truth,
            )
            yield gold(unlabelled, lines[part], links)


def hansards():
    """With three amounts of unlabelled text, none of them the test pairs."""
    for name, size in [("hansards", 2000), ("hansards", None), ("hansards-large", None)]:
        data = words_data.load(name)
        lines, sentences = data.labelled
        links = supervised.gold_links(Bitext(lines), sentences, name)
        yield gold(data.text[len(data.test_gold) :][:size], lines, links)


def fit(model_sets, human_sets):
    random = np.random.default_rng(0)
    weighted = [(own, 1) for own in model_sets] + [(own, HANSARDS_WEIGHT) for own in human_sets]
    stages = []
    for widths in STAGES:
        parts = [(own.examples(stages, 1)[0], weight) for own, weight in weighted]
        parts = [part._replace(weight=part.weight * weight) for part, weight in parts]
        examples = Examples(*map(np.concatenate, zip(*parts, strict=True)))
        stages.append(descend(random_network(widths, random), examples, DESCENT, random))

    scored = []
    for own, _ in weighted:
        sure = own.links.values > supervised.POSSIBLE
        rounded = own.links._replace(values=np.where(sure, supervised.SURE, supervised.POSSIBLE))
        links = rounded.select(own.links.values > 0.4)
        scored.append((own._replace(links=links), own.statistics.score(own.texts, stages, -8, 1)))
    start = np.array([1, 0], np.float32), Structure.zeros()
    return Scorer(stages, *supervised.fit_assignment(scored, start, DEFAULT_VARIANT, "search", 1))


if __name__ == "__main__":
    with threadpool_limits(1):
        fit(list(model_labelled(Path(sys.argv[1]))), list(hansards())).save(DEFAULT_WEIGHTS)

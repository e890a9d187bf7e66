"""Alignment error rate (Och and Ney 2003). The bootstrap resamples sentence pairs."""

from typing import Any

import numpy as np

from interlign.errors import InputError
from interlign.evaluation.scores import Scores, Values, bootstrap, name_of, ratio, with_f1
from interlign.io.links import links_of


def evaluate_words(predicted: Any, gold: Any, seed: int, encoding: str | None) -> Scores:
    found, true = links_of(predicted, encoding), links_of(gold, encoding)
    if not any(links.possible for links in true):
        raise InputError(f"{name_of(gold, 'gold')}: there are no links")
    shared = min(len(found), len(true))
    if any(links.possible for links in found[shared:] + true[shared:]):
        raise InputError(
            f"{name_of(predicted, 'the prediction')} has {len(found):,} sentence pairs but "
            f"{name_of(gold, 'the gold')} has {len(true):,}"
        )
    counts = [
        (len(links), len(sure), len(links & sure), len(links & possible))
        for (_, links), (sure, possible) in zip(found, true, strict=False)
    ]
    scores = bootstrap(counts, _metrics, seed)
    given, sure_links, _, _ = np.sum(counts, axis=0).tolist()
    scores.update(sentences=shared, predicted=given, gold=sure_links)
    return scores


def _metrics(
    given: Values, sure: Values, in_sure: Values, in_possible: Values
) -> dict[str, Values]:
    aer = ratio(given + sure - in_sure - in_possible, given + sure)
    return {"aer": aer, **with_f1(ratio(in_possible, given), ratio(in_sure, sure))}

"""Alignment error rate (Och and Ney 2003). The bootstrap resamples sentence pairs."""

from typing import Any

import numpy as np

from interlign.errors import InputError
from interlign.evaluation.scores import Scores, Values, bootstrap, name_of, ratio, with_f1
from interlign.io.tables.links import link_table


def evaluate_words(
    predicted: Any, gold: Any, seed: int, encoding: str | None, one_based: bool = False
) -> Scores:
    found, true = link_table(predicted, encoding), link_table(gold, encoding, one_based)
    if not len(true.keys):
        raise InputError(f"{name_of(gold, 'gold')}: there are no links")
    shared = min(found.size, true.size)
    if any(side.sentences.max(initial=-1) >= shared for side in (found, true)):
        raise InputError(
            f"{name_of(predicted, 'the prediction')} has {found.size:,} sentence pairs but "
            f"{name_of(gold, 'the gold')} has {true.size:,}"
        )
    for own, other, name, advice in (
        (true, found, name_of(gold, "the gold"), "add --one-based"),
        (found, true, name_of(predicted, "the prediction"), "it must count from 0"),
    ):
        if not own.has_position_0():
            plain, lowered = (np.isin(t.keys, other.keys).sum() for t in (own, own.lowered()))
            if lowered > max(plain, 2):
                raise InputError(f"{name}: the positions seem to count from 1; {advice}")
    places = np.searchsorted(true.keys, found.keys).clip(max=len(true.keys) - 1)
    in_possible = true.keys[places] == found.keys
    in_sure = in_possible & true.is_sure[places]
    given = found.sentences
    selections = given, true.sentences[true.is_sure], given[in_sure], given[in_possible]
    counts = [np.bincount(selected, minlength=shared) for selected in selections]
    scores = bootstrap(np.column_stack(counts), _metrics, seed)
    scores.update(sentences=shared, predicted=len(given), gold=int(true.is_sure.sum()))
    return scores


def _metrics(
    given: Values, sure: Values, in_sure: Values, in_possible: Values
) -> dict[str, Values]:
    aer = ratio(given + sure - in_sure - in_possible, given + sure)
    return {"aer": aer, **with_f1(ratio(in_possible, given), ratio(in_sure, sure))}

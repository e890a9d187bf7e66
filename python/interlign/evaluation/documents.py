"""Precision, recall and F1 of document pairs. The bootstrap resamples source documents."""

import logging
from typing import Any

import numpy as np

from interlign.errors import InputError
from interlign.evaluation.scores import Scores, Values, bootstrap, name_of, ratio, with_f1
from interlign.io.pairs import PairList, read_pairs

_USUAL_RANKS = (1, 5, 10, 20, 50, 100)


def evaluate_documents(predicted: Any, gold: Any, seed: int, encoding: str | None) -> Scores:
    found, true = read_pairs(predicted, encoding=encoding), read_pairs(gold, encoding=encoding)
    if not true.source:
        raise InputError(f"{name_of(gold, 'gold')}: there are no pairs")
    _check_ids(found, true, name_of(gold, "gold"))
    units = {key: i for i, key in enumerate(dict.fromkeys(true.source + found.source))}
    gold_pairs = set(zip(true.source, true.target, strict=True))
    pairs = zip(found.source, found.target, strict=True)
    # In falling order of rank, so that a pair given twice keeps its best.
    ranked = sorted(zip(pairs, found.rank, strict=True), key=lambda p: -p[1]) if found.rank else []
    ranks = dict(ranked) if found.rank else dict.fromkeys(pairs, 1)
    unit = np.array([units[source] for source, _ in ranks], np.int64)
    correct = np.array([pair in gold_pairs for pair in ranks], bool)
    rank = np.array(list(ranks.values()), np.float64)
    if len(rank) and rank.min() == 0:
        rank += 1
    deepest = int(rank.max(initial=1))
    depths = [*(k for k in _USUAL_RANKS if k < deepest), deepest] if found.rank else []

    def per_unit(selected: Any) -> Any:
        return np.bincount(np.asarray(selected, np.int64), minlength=len(units))

    counts = [per_unit(unit[rank == 1]), per_unit([units[source] for source, _ in gold_pairs])]
    counts += [per_unit(unit[correct & (rank <= depth)]) for depth in (1, *depths)]

    def metrics(given: Values, wanted: Values, right: Values, *within: Values) -> dict[str, Values]:
        recalls = {f"recall_at_{k}": ratio(n, wanted) for k, n in zip(depths, within, strict=True)}
        return with_f1(ratio(right, given), ratio(right, wanted)) | recalls

    scores = bootstrap(np.column_stack(counts), metrics, seed)
    for name, column in zip(("predicted", "gold", "correct"), counts, strict=False):
        scores[name] = int(column.sum())
    return scores


def _check_ids(found: PairList, true: PairList, gold_name: str) -> None:
    sources, targets = set(found.source), set(found.target)
    if not sources or not (sources.isdisjoint(true.source) or targets.isdisjoint(true.target)):
        return
    swapped = not sources.isdisjoint(true.target) and not targets.isdisjoint(true.source)
    cause = "its columns seem to be in the other order" if swapped else "check that the ids agree"
    log = logging.getLogger("interlign")
    log.warning("%s shares no source id or no target id with the prediction: %s", gold_name, cause)

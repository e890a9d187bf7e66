"""Precision, recall and F1 of document pairs. The bootstrap resamples source documents."""

import logging
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign.errors import InputError
from interlign.evaluation.scores import Scores, Values, bootstrap, name_of, ratio, with_f1
from interlign.io.tables.pairs import PairList, read_pairs

_USUAL_RANKS = (1, 5, 10, 20, 50, 100)


def evaluate_documents(predicted: Any, gold: Any, seed: int, encoding: str | None) -> Scores:
    found, true = read_pairs(predicted, encoding=encoding), read_pairs(gold, encoding=encoding)
    if not true.source:
        raise InputError(f"{name_of(gold, 'gold')}: there are no pairs")
    if true.rank:
        raise InputError(
            f"{name_of(gold, 'gold')}: ranked candidates cannot be the gold; are the arguments "
            "swapped? The prediction comes first"
        )
    sources, targets = _numbered(true.source, found.source), _numbered(true.target, found.target)
    units, stride = sources.max() + 1, targets.max() + 1
    gold_pairs, pairs = np.split(sources * stride + targets, [len(true.source)])
    gold_pairs = np.unique(gold_pairs, return_index=True)[0]
    rank = np.array(found.rank, np.float64) if found.rank else np.ones(len(pairs))
    order = np.argsort(rank, kind="stable")  # A pair given twice keeps its best rank.
    pairs, kept = np.unique(pairs[order], return_index=True)
    rank, correct = rank[order][kept], np.isin(pairs, gold_pairs, assume_unique=True)
    if not correct.any():
        _check_ids(found, true, name_of(gold, "gold"))
    if len(rank) and rank.min() == 0:
        rank += 1
    deepest = int(rank.max(initial=1))
    depths = [*(k for k in _USUAL_RANKS if k < deepest), deepest] if found.rank else []

    selections = [pairs[rank == 1], gold_pairs]
    selections += [pairs[correct & (rank <= depth)] for depth in (1, *depths)]
    counts = [np.bincount(selected // stride, minlength=units) for selected in selections]

    def metrics(given: Values, wanted: Values, right: Values, *within: Values) -> dict[str, Values]:
        recalls = {f"recall_at_{k}": ratio(n, wanted) for k, n in zip(depths, within, strict=True)}
        return with_f1(ratio(right, given), ratio(right, wanted)) | recalls

    scores = bootstrap(np.column_stack(counts), metrics, seed)
    for name, column in zip(("predicted", "gold", "correct"), counts, strict=False):
        scores[name] = int(column.sum())
    return scores


def _numbered(first: list[str], second: list[str]) -> NDArray[np.int64]:
    """A number for each id of both lists, counting from 0 in the order of first appearance."""
    firsts: dict[str, int] = {}
    places = np.fromiter(map(firsts.setdefault, first + second, count()), np.int64)
    return np.cumsum(places == np.arange(len(places)), dtype=np.int64)[places] - 1


def _check_ids(found: PairList, true: PairList, gold_name: str) -> None:
    sources, targets = set(found.source), set(found.target)
    if not sources or not (sources.isdisjoint(true.source) or targets.isdisjoint(true.target)):
        return
    swapped = not sources.isdisjoint(true.target) and not targets.isdisjoint(true.source)
    cause = "its columns seem to be in the other order" if swapped else "check that the ids agree"
    log = logging.getLogger("interlign")
    log.warning("%s shares no source id or no target id with the prediction: %s", gold_name, cause)

"""Strict and lax F1 of sentence beads, counted as Vecalign does (Thompson and Koehn 2019).

A bead is strictly right if the other alignment has it, and laxly right if it shares a source and a
target sentence with one bead there. Beads with an empty side count for precision, not for recall.
The bootstrap resamples the beads that start at the same sentence together.
"""

import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any

import numpy as np

from interlign.errors import InputError
from interlign.evaluation.scores import Scores, Values, bootstrap, name_of, ratio, with_f1
from interlign.io.files import is_path
from interlign.io.tables.beads import Bead, read_bead_documents


def evaluate_sentences(predicted: Any, gold: Any, seed: int, encoding: str | None) -> Scores:
    if is_path(predicted) and is_path(gold):
        given, wanted = (read_bead_documents(p, encoding=encoding) for p in (predicted, gold))
        if "" not in given and "" not in wanted:  # Both name their documents.
            if given.keys().isdisjoint(wanted):
                raise InputError(f"{gold}: names none of the document pairs in {predicted}")
            given = {heading: given.get(heading, []) for heading in wanted}
        found, true = (list(map(_bead_set, side.values())) for side in (given, wanted))
    else:
        try:
            found, true = (_documents(side, encoding) for side in (predicted, gold))
        except (TypeError, LookupError):
            raise InputError("expected beads as (source indices, target indices)") from None
    if not any(true):
        raise InputError(f"{name_of(gold, 'gold')}: there are no beads")
    if len(found) != len(true):
        raise InputError(f"the prediction has {len(found)} documents but the gold has {len(true)}")
    counts = [row for pair in zip(found, true, strict=True) for row in _count(*pair)] or [[0] * 6]
    scores = bootstrap(counts, _metrics, seed)
    totals = np.sum(counts, axis=0).tolist()
    scores.update(documents=len(true), predicted=totals[0], gold=totals[3])
    return scores


def _count(found: set[Bead], true: set[Bead]) -> list[list[int]]:
    """For each unit: beads, strictly right and laxly right; for precision, then for recall."""
    units: defaultdict[Bead, list[int]] = defaultdict(lambda: [0] * 6)
    for offset, beads, reference in ((0, found, true), (3, set(filter(all, true)), found)):
        for (source, target), strict, lax in _judge(beads, reference):
            unit = units[source[:1], () if source else target[:1]]
            unit[offset] += 1
            unit[offset + 1] += strict
            unit[offset + 2] += lax
    return list(units.values())


def _judge(beads: set[Bead], reference: set[Bead]) -> Iterator[tuple[Bead, bool, bool]]:
    others = beads - reference
    partners: dict[int, list[set[int]]] = {i: [] for source, _ in others for i in source}
    for source, target in reference:
        if not partners.keys().isdisjoint(source):
            targets = set(target)
            for sentence in partners.keys() & source:
                partners[sentence].append(targets)
    for bead in beads & reference:
        yield bead, True, True
    for bead in others:
        yield bead, False, any(not t.isdisjoint(bead[1]) for i in bead[0] for t in partners[i])


def _metrics(
    given: Values, right: Values, near: Values, wanted: Values, found: Values, touched: Values
) -> dict[str, Values]:
    strict = with_f1(ratio(right, given), ratio(found, wanted))
    return strict | with_f1(ratio(near, given), ratio(touched, wanted), "lax_")


def _documents(source: Any, encoding: str | None) -> list[set[Bead]]:
    if is_path(source):
        return list(map(_bead_set, read_bead_documents(source, encoding=encoding).values()))
    items = list(getattr(source, "beads", source))
    if items and not _is_bead(items[0]):
        return [document for item in items for document in _documents(item, encoding)]
    return [_bead_set((_indices(item[0]), _indices(item[1])) for item in items)]


def _bead_set(beads: Iterable[Bead]) -> set[Bead]:
    return set(filter(any, beads))


def _is_bead(item: Any) -> bool:
    if not isinstance(item, tuple | list) or len(item) < 2:
        return False
    return all(isinstance(index, Integral) for side in item[:2] for index in side)


def _indices(side: Any) -> tuple[int, ...]:
    return tuple(sorted(map(operator.index, side)))

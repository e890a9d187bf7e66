"""Max-margin training of the assignment's weights (Taskar, Lacoste-Julien and Klein 2005)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from interlign import _core
from interlign.words.arrays import BlockSide, Floats, WordLinks
from interlign.words.assignment import AlignmentGraph, Structure, Variant, WordFeatures, word_terms


class Labelled(NamedTuple):
    """Sentence pairs of one bitext. The edges' values are their features."""

    texts: list[BlockSide]
    edges: WordLinks
    truth: Floats
    word_features: list[WordFeatures]


class Margin(NamedTuple):
    steps: int
    rate: float
    miss_cost: float  # Of a sure link, in false links.
    regularisation: float
    # Whether the gold alignment may add possible links where they score well, or has only the sure.
    takes_possible: bool = False


def fit_margin(
    sets: Sequence[Labelled],
    start: tuple[Floats, Structure],
    variant: Variant,
    margin: Margin,
    decoder: str,
    threads: int,
) -> tuple[Floats, Structure]:
    """The edge weights and the structure that minimise the structured hinge loss.

    Projected AdaGrad on the subgradient, averaged over the second half of the steps. The loss
    counts false links and missed sure ones; a possible link costs nothing either way.
    """
    graphs = [AlignmentGraph(labelled.texts, labelled.edges) for labelled in sets]
    links = max(1, sum(int((labelled.truth == 1).sum()) for labelled in sets))
    weights = [array.copy() for array in (start[0], *start[1])]
    squares, means = ([np.zeros_like(array) for array in weights] for _ in range(2))
    for step in range(margin.steps):
        gradient = [margin.regularisation * array for array in weights]
        for labelled, graph in zip(sets, graphs, strict=True):
            parts = _subgradient(labelled, graph, weights, variant, margin, decoder, threads)
            gradient = [total + part / links for total, part in zip(gradient, parts, strict=True)]
        for index, (array, slope) in enumerate(zip(weights, gradient, strict=True)):
            squares[index] += slope * slope
            array -= margin.rate * slope / (np.sqrt(squares[index]) + 1e-3)
            if index > 0:
                np.maximum(array, 0, out=array)
            means[index] += (array - means[index]) / max(1, step - margin.steps // 2)
    return means[0], Structure(means[1], means[2])


def _subgradient(
    labelled: Labelled,
    graph: AlignmentGraph,
    weights: list[Floats],
    variant: Variant,
    margin: Margin,
    decoder: str,
    threads: int,
) -> list[Floats]:
    texts, edges, truth, features = labelled
    terms = word_terms(Structure(*weights[1:]), features, variant)
    scores = edges.values @ weights[0]
    sure, false = (truth == 1).astype(np.float32), (truth == 0).astype(np.float32)
    barred = false if margin.takes_possible else 1 - sure
    gold = _core.words.decode(texts, edges, scores + 1000 * (sure - barred), terms, threads)
    graph.edges = edges._replace(values=scores + false - margin.miss_cost * sure)
    if decoder == "lp":
        from interlign.words.relaxation import relax

        shares: Any = relax(graph, terms)
    else:
        shares = _core.words.decode(texts, edges, graph.edges.values, terms, threads)
    violator = shares.astype(np.float32)
    ours, theirs = graph.gradient(gold, features), graph.gradient(violator, features)
    by_pairs = (theirs.bonuses - ours.bonuses) * variant.has_pairs
    return [
        (violator - gold) @ edges.values,
        theirs.fertility_costs - ours.fertility_costs,
        by_pairs,
    ]

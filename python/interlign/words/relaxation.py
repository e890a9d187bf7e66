"""The paper's linear program, solved by HiGHS, and the rounding of its solution."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from interlign import _core
from interlign.words.arrays import Flags, owners
from interlign.words.assignment import AlignmentGraph, WordPotentials

# Sentences are independent; relaxing a few together shares SciPy's overhead.
EDGES_AT_ONCE = 500


class LinearProgram(NamedTuple):
    """Maximise objective @ z subject to matrix @ z <= limits and 0 <= z <= 1."""

    objective: NDArray[np.float64]
    matrix: "sparse.csr_array[np.float64]"
    limits: NDArray[np.float64]


def program(
    graph: AlignmentGraph, terms: list[WordPotentials]
) -> tuple[LinearProgram, NDArray[Any], NDArray[Any]]:
    """The variables are the edges, the pairs, and each token's links after its first.

    Also gives the sentence of each variable and of each constraint.
    """
    bonuses = graph.bonuses(terms)
    pairs = np.flatnonzero(bonuses > 0)
    edge_sentences = owners(graph.edges.offsets)
    pair_sentences = edge_sentences[graph.first[pairs]]
    token_sentences = np.concatenate([owners(text.offsets) for text in graph.texts])
    fertility_costs = np.concatenate(
        [terms[side].fertility_costs[graph.words[side]] for side in (0, 1)]
    )
    edges, tokens, extra = len(edge_sentences), *fertility_costs.shape

    edge, pair, link = np.arange(edges), np.arange(len(pairs)), np.arange(fertility_costs.size)
    entries: list[tuple[Any, Any, int]] = [
        (graph.tokens[0], edge, 1),
        (graph.tokens[1] + len(graph.words[0]), edge, 1),
        (np.repeat(np.arange(tokens), extra), edges + len(pairs) + link, -1),
    ]
    for start, member in ((tokens, graph.first), (tokens + len(pairs), graph.second)):
        entries += [(start + pair, edges + pair, 1), (start + pair, member[pairs], -1)]
    rows, columns = (np.concatenate([entry[k] for entry in entries]) for k in (0, 1))
    values = np.concatenate([np.full(len(row), float(sign)) for row, _, sign in entries])

    objective = np.concatenate(
        [graph.edges.values, bonuses[pairs], -fertility_costs.ravel()], dtype=float
    )
    limits = np.concatenate([np.ones(tokens), np.zeros(2 * len(pairs))])
    matrix = sparse.csr_array((values, (rows, columns)), shape=(len(limits), len(objective)))
    return (
        LinearProgram(objective, matrix, limits),
        np.concatenate([edge_sentences, pair_sentences, np.repeat(token_sentences, extra)]),
        np.concatenate([token_sentences, pair_sentences, pair_sentences]),
    )


def relax(
    graph: AlignmentGraph, terms: list[WordPotentials], integral: bool = False
) -> NDArray[np.float64]:
    """Each edge's share in the optimum. `integral` solves the integer program instead."""
    whole, variable_sentences, constraint_sentences = program(graph, terms)
    offsets = graph.edges.offsets
    groups = offsets[:-1] // (1 if integral else EDGES_AT_ONCE)
    variable_groups, constraint_groups = groups[variable_sentences], groups[constraint_sentences]
    solution = np.zeros(len(whole.objective))
    for group in np.unique(variable_groups[: offsets[-1]]):
        columns = np.flatnonzero(variable_groups == group)
        rows = np.flatnonzero(constraint_groups == group)
        result = milp(
            -whole.objective[columns],
            constraints=LinearConstraint(whole.matrix[rows][:, columns], ub=whole.limits[rows]),
            integrality=(columns < offsets[-1]) & integral,
            bounds=Bounds(0, 1),
            options={"mip_rel_gap": 0},
        )
        solution[columns] = result.x
    return solution[: offsets[-1]]


def round_links(
    graph: AlignmentGraph, shares: NDArray[np.float64], terms: list[WordPotentials]
) -> Flags:
    """The edges with a share of a half or more; where they exceed the greatest fertility, those
    with the largest shares."""
    free = [
        WordPotentials(np.zeros_like(side.fertility_costs), np.zeros_like(side.bonuses))
        for side in terms
    ]
    scores = (shares - 0.499).astype(np.float32)
    return _core.words.decode(graph.texts, graph.edges, scores, free, 1).view(bool)

"""Marginal probabilities over all matchings, and the matching with the highest sum of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign._core import documents as core
from interlign.documents.edges import Edges
from interlign.documents.rounds import Round

_NEGLIGIBLE = 1e-7
_HOPELESS_TRADE = 8  # In nats.


def decode(state: Round, evidence: Edges) -> tuple[Edges, Edges]:
    """All edges with their probabilities, and the matching among them."""
    threads, config = state.runner.threads, state.config
    prior = config.doubted_share, config.assumed_share, config.assumed_past
    odds = core.pair_odds(
        *state.positions(evidence),
        evidence.scores,
        *state.blocks,
        threads,
        prior,
    )
    edges = Edges(evidence.rows, evidence.cols, odds / (1 + odds))
    likely = np.flatnonzero(odds > _NEGLIGIBLE)
    chosen = likely[edges[likely].matching(0, threads)]
    doubt, competitors, shares = _swaps(evidence, chosen, edges.scores[chosen])
    # Belief propagation is too sure of the better of two nearly equal ways to pair four documents.
    edges.scores[chosen] = np.minimum(edges.scores[chosen], 1 / (1 + doubt))
    edges.scores[competitors] = np.maximum(edges.scores[competitors], shares)
    return edges, edges[chosen]


def _swaps(
    evidence: Edges, chosen: NDArray[np.intp], beliefs: NDArray[np.float64]
) -> tuple[NDArray[Any], NDArray[np.intp], NDArray[np.float64]]:
    """The odds that each chosen pair should trade partners with another.

    Also gives the edges that such trades would use, and their probabilities.
    """
    rows, cols, scores = evidence.rows, evidence.cols, evidence.scores
    pair_of_row, pair_of_col = np.full(rows.max() + 1, -1), np.full(cols.max() + 1, -1)
    pair_of_row[rows[chosen]] = pair_of_col[cols[chosen]] = np.arange(len(chosen))
    # Single documents have nothing to trade, and a far worse edge makes no tempting trade.
    level = np.append(scores[chosen] - _HOPELESS_TRADE, np.inf)
    least = np.minimum(level[pair_of_row][rows], level[pair_of_col][cols])
    competitors = np.flatnonzero(scores > least)
    one, other = pair_of_row[rows[competitors]], pair_of_col[cols[competitors]]
    trading = (one >= 0) & (other >= 0) & (one != other)
    competitors, one, other = competitors[trading], one[trading], other[trading]
    # An edge and its mirror join the same two pairs, and so are neighbours once sorted.
    keys = np.minimum(one, other) << 32 | np.maximum(one, other)
    order = np.argsort(keys)
    firsts = np.flatnonzero(np.diff(keys[order]) == 0)
    these, mirrors = order[np.append(firsts, firsts + 1)], order[np.append(firsts + 1, firsts)]
    competitors, mirrors, one, other = (
        competitors[these],
        competitors[mirrors],
        one[these],
        other[these],
    )
    gain = scores[competitors] + scores[mirrors] - scores[chosen[one]] - scores[chosen[other]]
    odds = np.exp(np.minimum(gain, 0), dtype=np.float64)
    doubt = np.bincount(one, odds, len(chosen))
    return doubt, competitors, np.minimum(beliefs[one], beliefs[other]) * odds / (1 + doubt[one])

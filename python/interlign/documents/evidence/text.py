"""Evidence from the text: a log likelihood ratio for each candidate, by two networks.

What marks a true pair differs from run to run: titles in an encyclopaedia, exact numbers in a
catalogue. So both networks also read the statistics of the run's likely pairs. The second rescores
the contenders, knowing the first one's scores of their competitors. training/documents fits them.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np

from interlign._core import documents as core
from interlign.documents.edges import Edges
from interlign.documents.evidence import inputs
from interlign.documents.evidence.features import pair_features
from interlign.documents.evidence.inputs import Floats, MarginFeatures, PairGraph
from interlign.documents.evidence.stats import MEASURES, CorpusStats
from interlign.documents.rounds import LogOdds, Round
from interlign.execution.threads import parallel_map
from interlign.nn import Network, Weights

WEIGHTS_FILE = Path(__file__).with_name("text.weights")
INPUTS = {
    "first": inputs.PAIR_INPUTS + inputs.RUN_INPUTS,
    "second": inputs.PAIR_INPUTS + inputs.MARGIN_INPUTS + inputs.RUN_INPUTS + inputs.TAIL_INPUTS,
}
STATS, MODEL_STATS = "stats", "model stats"

_EDGES_AT_ONCE = 4096


@cache
def shipped_weights() -> Weights:
    return Weights.load(WEIGHTS_FILE, INPUTS)


@dataclass(frozen=True)
class TextEvidence:
    weights: Weights | None = field(default=None, repr=False)
    """By default, those that ship."""

    def __call__(self, state: Round, edges: Edges) -> LogOdds:
        graph = pair_graph(state, edges)
        scores, stats = self.score(graph, state.runner.threads)
        state.memory.setdefault(STATS, stats)
        return scores + graph.size_correction(slice(None))

    def score(self, graph: PairGraph, threads: int) -> tuple[LogOdds, CorpusStats]:
        weights = self.weights or shipped_weights()
        prior, scores = prior_stats(weights), first_scores(weights, graph, threads)
        best = graph.best_edges(scores)
        margins = MarginFeatures(graph.select(best), scores[best], threads)
        stats, chosen = margins.stats(), best[margins.contenders]
        if "second" not in weights.networks:
            return scores, stats
        usual = stats.estimate(prior, inputs.PRIOR_PAIRS)
        run = np.append(graph.run_inputs(stats, prior), margins.tail_inputs())

        def columns(part: slice) -> Floats:
            return np.hstack([graph.pair_inputs(usual, chosen[part]), margins.inputs(usual, part)])

        changes = _evaluate(_given(weights, "second", run), columns, len(chosen), threads)
        changes -= scores[chosen]
        # The other edges move with the contenders of their ends, and so stay behind them.
        falls = [
            core.leading_scores(ends[chosen], -changes, -np.inf, size, 1)[ends, 0]
            for ends, size in zip(graph.ends, graph.sizes, strict=True)
        ]
        moves = -np.maximum(*falls)
        moves[chosen] = changes
        return scores + moves, stats


def prior_stats(weights: Weights) -> Floats:
    """The mean of each measure over true pairs, and its usual deviation within a run."""
    return np.array([weights.arrays[f"usual.{name}"] for name in MEASURES], np.float32).T


def first_scores(weights: Weights, graph: PairGraph, threads: int) -> LogOdds:
    prior, stats = prior_stats(weights), graph.first_stats()
    usual = stats.estimate(prior, inputs.PRIOR_PAIRS)
    network = _given(weights, "first", graph.run_inputs(stats, prior))
    return _evaluate(network, lambda part: graph.pair_inputs(usual, part), len(graph), threads)


def _given(weights: Weights, name: str, run: Floats) -> Network:
    """A run unlike any that was fitted is taken for the nearest that was."""
    names = INPUTS[name][-len(run) :]
    limits = np.array([weights.arrays[f"{name}.range.{key}"] for key in names]).T
    return weights.networks[name].given(dict(zip(names, run.clip(*limits), strict=True)))


def _evaluate(
    network: Network, columns: Callable[[slice], Floats], count: int, threads: int
) -> Floats:
    parts = (slice(k, k + _EDGES_AT_ONCE) for k in range(0, count, _EDGES_AT_ONCE))
    return np.concatenate(list(parallel_map(lambda part: network(columns(part)), parts, threads)))


def pair_graph(state: Round, edges: Edges) -> PairGraph:
    bags, pools = state.prepared.bags, state.pools
    (source, target), (rows, cols) = bags, pools
    return PairGraph(
        ends=state.positions(edges),
        features=pair_features(state, edges),
        other_evidence=edges.scores.copy(),
        blocks=state.blocks,
        log_sizes=(np.log(source.sizes[rows, 0]), np.log(target.sizes[cols, 0])),
        idf_sums=(source.idf_sums[rows], target.idf_sums[cols]),
        choices=(state.choices(0), state.choices(1)),
        counted=(source.frequencies.documents, target.frequencies.documents),
        learned_pairs=state.learned_pairs,
        share_left=min(len(rows) / len(source), len(cols) / len(target)),
        earlier=state.memory.get(STATS) or state.memory.get(MODEL_STATS) or CorpusStats.none(),
        first_round=STATS not in state.memory,
    )

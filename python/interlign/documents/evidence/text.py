"""How likely each candidate pair is, by a small network whose weights ship with the package.

What marks a true pair differs from run to run: titles in an encyclopaedia, word order in
translations. So the network also reads the run's stats, the mean features of its clearest pairs.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from interlign._core import documents as core
from interlign.documents.edges import DocIds, Edges
from interlign.documents.evidence.features import pair_features
from interlign.documents.evidence.stats import CorpusStats
from interlign.documents.rounds import LogOdds, Round
from interlign.execution.threads import parallel_map
from interlign.io.archive import read_archive
from interlign.lexicon.bags import TermBags
from interlign.solvers.products import matmul

Floats = NDArray[np.float32]

WEIGHTS_FILE = Path(__file__).with_name("text.weights")
WEIGHTS_KIND, WEIGHTS_VERSION = "document scorer", 1

STATS, MODEL_STATS = "stats", "model stats"
OVERALL, LEAD, FEATURES = *map(core.FEATURES.index, ("overall", "lead")), len(core.FEATURES)

_CLEAR_LEAD = 1.6
_EDGES_AT_ONCE = 8192
# The weights were fitted on collections up to this size, and take any larger for this size.
_LARGE = 3000
_RIVALS, _HOPELESS = 4, -10


@dataclass
class _Graph:
    """A candidate graph, and all else that the network is told about it."""

    graph: Edges
    matrix: NDArray[np.int16]
    ends: tuple[DocIds, DocIds]
    sides: tuple[TermBags, TermBags]
    pools: tuple[DocIds, DocIds]
    choices: tuple[NDArray[np.int64], NDArray[np.int64]]
    """How many documents of the other pool each document could pair with."""
    learned_pairs: float

    @property
    def pool_sizes(self) -> tuple[int, int]:
        return len(self.pools[0]), len(self.pools[1])

    def length_ratios(self, edges: slice | NDArray[np.intp]) -> Floats:
        source, target = (side.sizes[:, 0] for side in self.sides)
        return np.asarray(np.log(source[self.graph.rows[edges]] / target[self.graph.cols[edges]]))

    def features(self, edges: slice | NDArray[np.intp]) -> Floats:
        return self.matrix[edges] * np.float32(core.FEATURE_UNIT / 2)

    @cached_property
    def clear_edges(self) -> NDArray[np.intp]:
        """Edges that are the best of both their ends, and well ahead of the rest."""
        overall = self.matrix[:, OVERALL]
        clear = self.matrix[:, LEAD] * (core.FEATURE_UNIT / 2) > _CLEAR_LEAD
        for ends, side in zip((self.graph.rows, self.graph.cols), self.sides, strict=True):
            best = np.full(len(side), np.iinfo(np.int16).min, np.int16)
            np.maximum.at(best, ends, overall)
            clear &= overall == best[ends]
        return np.flatnonzero(clear)

    def stats(self) -> CorpusStats:
        edges = self.clear_edges
        ratios = self.length_ratios(edges).astype(np.float64)
        features = self.features(edges)[:, :FEATURES].sum(axis=0, dtype=np.float64)
        return CorpusStats(
            np.concatenate([[len(edges)], features, [ratios.sum(), (ratios**2).sum()]])
        )

    def context_features(self) -> NDArray[np.float64]:
        documents = min(side.frequencies.documents for side in self.sides)
        left = [len(pool) / len(side) for pool, side in zip(self.pools, self.sides, strict=True)]
        clear = len(self.clear_edges) / (min(self.pool_sizes) + 1)
        return np.array(
            [
                np.log(min(documents, _LARGE)) / 4,
                np.log1p(min(self.learned_pairs, _LARGE)) / 4,
                min(left),
                clear,
            ]
        )

    def inputs(self, stats: CorpusStats, edges: slice) -> tuple[Floats, Floats]:
        """The first network's inputs, and the log of each edge's share of the prior."""
        mean, deviation = stats.lengths()
        ends = self.graph.rows[edges], self.graph.cols[edges]
        idf_sums = [
            np.log(side.idf_sums[end] + 10) for side, end in zip(self.sides, ends, strict=True)
        ]
        choices = [
            counts[end].clip(1).astype(np.float32)
            for counts, end in zip(self.choices, ends, strict=True)
        ]
        ratios = self.length_ratios(edges) - np.float32(mean)
        features = self.features(edges)
        # One-sided features run from the shorter document, so the sides can be swapped.
        features[:, FEATURES:] *= np.tanh(-2 * ratios)[:, None]
        extras = [
            np.log1p((ratios / np.float32(deviation)) ** 2 / 3),
            np.abs(ratios),
            np.minimum(*idf_sums) / 2 - 2.5,
            np.maximum(*idf_sums) / 2 - 2.5,
            np.log(np.minimum(*choices).clip(max=_LARGE)) / 4,
            1 / np.minimum(*choices),
        ]
        # Among more than the weights have seen, a lead over the same rivals means as much as there.
        shares = np.log(max(self.pool_sizes) / np.maximum(*choices).clip(max=_LARGE))
        return np.column_stack([features, *extras]), shares


class MarginFeatures:
    """Where the first network's scores place each edge among its rivals.

    The second network reads this. How far the best stand out shows how many have partners.
    """

    def __init__(
        self,
        ends: tuple[DocIds, DocIds],
        pool_sizes: tuple[int, int],
        scores: Floats,
        threads: int = 1,
    ) -> None:
        self._ends = ends
        self._scores = np.clip(scores - np.float32(np.log(max(pool_sizes))), _HOPELESS, 20)

        def leaders(side: int) -> Floats:
            return core.leading_scores(
                ends[side], self._scores, _HOPELESS, pool_sizes[side], _RIVALS
            )

        self._leaders = list(parallel_map(leaders, (0, 1), threads))
        self._tails = [leaders[:, 1:].mean(axis=1) for leaders in self._leaders]

    def context_features(self) -> NDArray[np.float64]:
        sizes = np.array([len(leaders) for leaders in self._leaders])
        best = [
            self._scores == leaders[nodes, 0]
            for leaders, nodes in zip(self._leaders, self._ends, strict=True)
        ]
        mutual = np.count_nonzero(best[0] & best[1] & (self._scores > _HOPELESS))
        gaps = sum(
            np.tanh(-np.diff(leaders[:, :3]) / 3).sum(axis=0, dtype=float)
            for leaders in self._leaders
        )
        level = sum(tails.sum(dtype=float) - _HOPELESS * len(tails) for tails in self._tails)
        return np.append(
            2 * mutual / (sizes.min() + 10), np.append(4 * gaps, level / 4) / (sizes.sum() + 20)
        )

    def inputs(self, edges: slice) -> Floats:
        scores, leads, margins = self._scores[edges], [], []
        for leaders, tails, nodes in zip(self._leaders, self._tails, self._ends, strict=True):
            first, second = leaders[nodes[edges], 0], leaders[nodes[edges], 1]
            leads.append(scores - tails[nodes[edges]])
            margins.append(np.clip(scores - np.where(scores == first, second, first), -6, 6))
        both = [pick(*pair) for pair in (leads, margins) for pick in (np.minimum, np.maximum)]
        return np.asarray(np.column_stack([scores, *both]) / 4, np.float32)


class Network:
    """One hidden layer beside a direct path; the run's description shifts both.

    A run unlike any that the weights were fitted on is taken for the nearest that was.
    """

    def __init__(self, weights: Mapping[str, Floats], run: NDArray[np.float64]) -> None:
        run = run.clip(*weights["run_range"])

        def shifted(name: str) -> Floats:
            shift = (run[:, None] * weights[f"run_to_{name}"]).sum(axis=0)
            return np.asarray(weights[name] + shift, np.float32)

        self._centre, self._output = weights["centre"], weights["output"][:, None]
        self._bias, self._first = (
            shifted("bias"),
            np.column_stack([weights["hidden"], shifted("direct")]),
        )

    def layer(self, inputs: Floats) -> Floats:
        layer: Floats = matmul(inputs - self._centre, self._first, threads=1) + self._bias
        np.maximum(layer[:, :-1], 0, out=layer[:, :-1])
        return layer

    def __call__(self, inputs: Floats) -> Floats:
        return matmul(self.layer(inputs), self._output, threads=1)[:, 0]


@cache
def shipped_weights() -> list[dict[str, Floats]]:
    """Those of the first network and of the second."""
    arrays = read_archive(WEIGHTS_FILE, WEIGHTS_KIND, WEIGHTS_VERSION).arrays
    return [{key[2:]: value for key, value in arrays.items() if key[0] == n} for n in "12"]


def text_evidence(state: Round, edges: Edges) -> LogOdds:
    source, target = (
        np.searchsorted(pool, ends) - np.searchsorted(pool, begins)
        for pool, (begins, ends) in zip(state.pools[::-1], state.prepared.ranges, strict=True)
    )
    bags, threads, features = state.prepared.bags, state.runner.threads, pair_features(state, edges)
    found = _Graph(
        edges,
        features,
        state.positions(edges),
        bags,
        state.pools,
        (source, target),
        state.learned_pairs,
    )
    if STATS not in state.memory:
        earlier = state.memory[MODEL_STATS] or CorpusStats.none()
        state.memory[STATS] = CorpusStats(found.stats().sums + earlier.sums)
    stats = state.memory[STATS]
    first, second = shipped_weights()
    starts = range(0, len(found.graph.rows), _EDGES_AT_ONCE)

    def evaluate(network: Network, margins: MarginFeatures | None) -> Floats:
        def part(start: int) -> Floats:
            edges = slice(start, start + _EDGES_AT_ONCE)
            inputs, shares = found.inputs(stats, edges)
            if margins is not None:
                inputs = np.hstack([inputs, margins.inputs(edges)])
            return network(inputs) + shares

        return np.concatenate(list(parallel_map(part, starts, threads)))

    run = np.append(stats.vector(first["typical"]), found.context_features())
    margins = MarginFeatures(
        found.ends, found.pool_sizes, evaluate(Network(first, run), None), threads
    )
    scores = evaluate(Network(second, np.append(run, margins.context_features())), margins)
    return scores + np.float32(state.config.small_corpus_log_prior / len(bags[0]) / len(bags[1]))

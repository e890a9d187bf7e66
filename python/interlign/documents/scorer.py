"""How likely each candidate pair is, by a small network whose weights ship with the package.

What marks a true pair differs from run to run: titles in an encyclopaedia, word order in
translations. So the network also reads the run's style, the mean features of its clearest pairs.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from interlign._core import evidence as core
from interlign.documents.candidates import FEATURES, LEAD, OVERALL, Entrants, Graph
from interlign.documents.sides import Side
from interlign.execution.threads import parallel_map
from interlign.io.archive import read_archive
from interlign.solvers.products import matmul

Floats = NDArray[np.float32]

WEIGHTS_FILE = Path(__file__).with_name("scorer.weights")
WEIGHTS_KIND, WEIGHTS_VERSION = "document scorer", 1

_CLEAR_LEAD = 1.6
# A style is trusted as if this many pairs of no particular style had been seen too.
_PRIOR_PAIRS = 5.0
_EDGES_AT_ONCE = 8192
# The weights were fitted on collections up to this size, and take any larger for this size.
_LARGE = 3000
_RIVALS, _HOPELESS = 4, -10


@dataclass
class Style:
    """Sums over clear pairs: 1, each feature, the log of their length ratio, and its square."""

    sums: NDArray[np.float64]

    @classmethod
    def none(cls) -> "Style":
        return cls(np.zeros(FEATURES + 3))

    @property
    def pairs(self) -> float:
        return float(self.sums[0])

    def turned(self) -> "Style":
        return Style(np.append(self.sums[:-2], [-self.sums[-2], self.sums[-1]]))

    def lengths(self) -> tuple[float, float]:
        """The usual log length ratio, beyond that of the collections, and its deviation."""
        weight = self.pairs + _PRIOR_PAIRS
        mean = self.sums[-2] / weight
        return mean, np.sqrt((self.sums[-1] + _PRIOR_PAIRS / 4) / weight - mean**2 + 0.002)

    def vector(self, typical: Floats) -> NDArray[np.float64]:
        weight = self.pairs + _PRIOR_PAIRS
        departures = (self.sums[1:-2] - self.pairs * typical) / weight
        return np.append(departures, [np.log(2 * self.lengths()[1]), self.pairs / weight - 1])


@dataclass
class Round:
    """A candidate graph, and all else that the network is told about it."""

    graph: Graph
    sides: tuple[Side, Side]
    pools: tuple[Entrants, Entrants]
    choices: tuple[NDArray[np.int64], NDArray[np.int64]]
    """How many documents of the other pool each entrant could pair with."""
    learned_pairs: float

    @property
    def pool_sizes(self) -> tuple[int, int]:
        return len(self.pools[0]), len(self.pools[1])

    @cached_property
    def ends(self) -> tuple[Entrants, Entrants]:
        """Those of the edges, as places in the pools."""
        places = [np.empty(len(side), np.int32) for side in self.sides]
        for place, pool in zip(places, self.pools, strict=True):
            place[pool] = np.arange(len(pool))
        return places[0][self.graph.rows], places[1][self.graph.cols]

    def length_ratios(self, edges: slice | NDArray[np.intp]) -> Floats:
        source, target = (side.sizes[:, 0] for side in self.sides)
        return np.asarray(np.log(source[self.graph.rows[edges]] / target[self.graph.cols[edges]]))

    def features(self, edges: slice | NDArray[np.intp]) -> Floats:
        return self.graph.features[edges] * np.float32(core.FEATURE_UNIT / 2)

    @cached_property
    def clear_edges(self) -> NDArray[np.intp]:
        """Edges that are the best of both their ends, and well ahead of the rest."""
        overall = self.graph.features[:, OVERALL]
        clear = self.graph.features[:, LEAD] * (core.FEATURE_UNIT / 2) > _CLEAR_LEAD
        for ends, side in zip((self.graph.rows, self.graph.cols), self.sides, strict=True):
            best = np.full(len(side), np.iinfo(np.int16).min, np.int16)
            np.maximum.at(best, ends, overall)
            clear &= overall == best[ends]
        return np.flatnonzero(clear)

    def style(self) -> Style:
        edges = self.clear_edges
        ratios = self.length_ratios(edges).astype(np.float64)
        features = self.features(edges)[:, :FEATURES].sum(axis=0, dtype=np.float64)
        return Style(np.concatenate([[len(edges)], features, [ratios.sum(), (ratios**2).sum()]]))

    def circumstances(self) -> NDArray[np.float64]:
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

    def inputs(self, style: Style, edges: slice) -> tuple[Floats, Floats]:
        """The first network's inputs, and the log of each edge's share of the prior."""
        mean, deviation = style.lengths()
        ends = self.graph.rows[edges], self.graph.cols[edges]
        masses = [np.log(side.masses[end] + 10) for side, end in zip(self.sides, ends, strict=True)]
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
            np.minimum(*masses) / 2 - 2.5,
            np.maximum(*masses) / 2 - 2.5,
            np.log(np.minimum(*choices).clip(max=_LARGE)) / 4,
            1 / np.minimum(*choices),
        ]
        # Among more than the weights have seen, a lead over the same rivals means as much as there.
        shares = np.log(max(self.pool_sizes) / np.maximum(*choices).clip(max=_LARGE))
        return np.column_stack([features, *extras]), shares


class Standings:
    """Where the first network's scores place each edge among its rivals.

    The second network reads this. How far the best stand out shows how many have partners.
    """

    def __init__(
        self,
        ends: tuple[Entrants, Entrants],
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

    def circumstances(self) -> NDArray[np.float64]:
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


def weigh(found: Round, style: Style, threads: int) -> Floats:
    """The log likelihood ratio of each edge. bench/fit_scorer.py fits the weights."""
    first, second = shipped_weights()
    starts = range(0, len(found.graph.rows), _EDGES_AT_ONCE)

    def evaluate(network: Network, standings: Standings | None) -> Floats:
        def part(start: int) -> Floats:
            edges = slice(start, start + _EDGES_AT_ONCE)
            inputs, shares = found.inputs(style, edges)
            if standings is not None:
                inputs = np.hstack([inputs, standings.inputs(edges)])
            return network(inputs) + shares

        return np.concatenate(list(parallel_map(part, starts, threads)))

    run = np.append(style.vector(first["typical"]), found.circumstances())
    standings = Standings(
        found.ends, found.pool_sizes, evaluate(Network(first, run), None), threads
    )
    return evaluate(Network(second, np.append(run, standings.circumstances())), standings)

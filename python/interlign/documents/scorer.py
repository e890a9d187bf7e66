"""How likely each candidate pair is, by a small network whose weights ship with the package.

What marks a true pair differs from run to run: titles in an encyclopaedia, word order in
translations. So the network also reads the run's style, the mean features of its clearest pairs.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from interlign._core import evidence as core
from interlign.documents.candidates import FEATURES, LEAD, OVERALL, Entrants, Graph
from interlign.documents.sides import Side
from interlign.io.archive import read_archive
from interlign.runtime import parallel_map
from interlign.solvers.products import matmul

Floats = NDArray[np.float32]

WEIGHTS_FILE = Path(__file__).with_name("scorer.weights")
WEIGHTS_KIND, WEIGHTS_VERSION = "document scorer", 1

_CLEAR_LEAD = 1.6
# A style is trusted as if this many pairs of no particular style had been seen too.
_PRIOR_PAIRS = 5.0
_EDGES_AT_ONCE = 8192


@dataclass
class Style:
    """Sums over clear pairs: 1, each feature, the log of their length ratio, and its square."""

    sums: NDArray[np.float64]

    @property
    def pairs(self) -> float:
        return float(self.sums[0])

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

    def length_ratios(self, edges: slice | NDArray[np.intp]) -> Floats:
        source, target = (side.sizes[:, 0] for side in self.sides)
        return np.asarray(np.log(source[self.graph.rows[edges]] / target[self.graph.cols[edges]]))

    def features(self, edges: slice | NDArray[np.intp]) -> Floats:
        return self.graph.features[edges] * np.float32(core.FEATURE_UNIT / 2)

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
        edges = self.clear_edges()
        ratios = self.length_ratios(edges).astype(np.float64)
        features = self.features(edges)[:, :FEATURES].sum(axis=0, dtype=np.float64)
        return Style(np.concatenate([[len(edges)], features, [ratios.sum(), (ratios**2).sum()]]))

    def circumstances(self) -> NDArray[np.float64]:
        documents = min(side.frequencies.documents for side in self.sides)
        left = [len(pool) / len(side) for pool, side in zip(self.pools, self.sides, strict=True)]
        clear = len(self.clear_edges()) / (min(map(len, self.pools)) + 1)
        return np.array(
            [
                np.log(min(documents, 3000)) / 4,
                np.log1p(min(self.learned_pairs, 3000)) / 4,
                min(left),
                clear,
            ]
        )

    def inputs(self, style: Style) -> Iterator[tuple[Floats, Floats]]:
        """For runs of edges: the network's inputs, and each edge's log share of the prior."""
        mean, deviation = style.lengths()
        everyone = np.log(max(map(len, self.pools)))
        for start in range(0, len(self.graph.rows), _EDGES_AT_ONCE):
            edges = slice(start, start + _EDGES_AT_ONCE)
            ends = self.graph.rows[edges], self.graph.cols[edges]
            first, second = (
                np.log(side.masses[end] + 10) for side, end in zip(self.sides, ends, strict=True)
            )
            choices = [
                np.maximum(counts[end], 1) for counts, end in zip(self.choices, ends, strict=True)
            ]
            ratios = self.length_ratios(edges) - mean
            features = self.features(edges)
            # One-sided features run from the shorter document, so the sides can be swapped.
            features[:, FEATURES:] *= np.tanh(-2 * ratios)[:, None]
            extras = [
                np.log1p((ratios / deviation) ** 2 / 3),
                np.abs(ratios),
                np.minimum(first, second) / 2 - 2.5,
                np.maximum(first, second) / 2 - 2.5,
                np.log(np.minimum(np.minimum(*choices), 3000)) / 4,
                1 / np.minimum(*choices),
            ]
            shares = everyone - np.log(np.maximum(*choices))
            yield np.hstack([features, np.array(extras, np.float32).T]), shares.astype(np.float32)


@cache
def shipped_weights() -> dict[str, Floats]:
    return read_archive(WEIGHTS_FILE, WEIGHTS_KIND, WEIGHTS_VERSION).arrays


def weigh(found: Round, style: Style, threads: int) -> Floats:
    """The log likelihood ratio of each edge. bench/fit_scorer.py fits the same network."""
    weights = shipped_weights()
    run = np.append(style.vector(weights["typical"]), found.circumstances())[:, None]
    bias = (weights["bias"] + (run * weights["run_to_hidden"]).sum(axis=0)).astype(np.float32)
    direct = (weights["direct"] + (run * weights["run_to_direct"]).sum(axis=0)).astype(np.float32)
    first_layer = np.column_stack([weights["hidden"], direct])

    def evaluate(part: tuple[Floats, Floats]) -> Floats:
        inputs, shares = part
        layer = matmul(inputs - weights["centre"], first_layer, threads=1) + bias
        np.maximum(layer[:, :-1], 0, out=layer[:, :-1])
        return np.asarray(matmul(layer, weights["output"][:, None], threads=1)[:, 0] + shares)

    return np.concatenate(
        [np.empty(0, np.float32), *parallel_map(evaluate, found.inputs(style), threads)]
    )

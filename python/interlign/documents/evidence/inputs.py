"""What the text networks read: of each candidate pair, of its competitors, and of the whole run."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign._core import documents as core
from interlign.documents.edges import DocIds
from interlign.documents.evidence.names import DIRECTED, FEATURES
from interlign.documents.evidence.stats import MEASURES, CorpusStats

Floats = NDArray[np.float32]
Chosen = slice | NDArray[np.intp]

LARGEST_FITTED = 60_000
"""The networks take any larger pool for one of this size."""
PRIOR_PAIRS = 3.0
"""A run's statistics are shrunk as if so many ordinary pairs had been seen too."""

_COUNT = len(FEATURES)
_CONTRASTED = ("lead", "gain", "loss", "contested", "missed", "missed_numbers", "found")
_STANDARDISED = (
    "overall", "diagonal", "inverted", "contested", "missed", "missed_numbers", "missed_rarest",
    "found", "covered", "missed_title", "numbers_replaced", "numbers_reordered", "names_reordered",
    "length_ratio",
)  # fmt: skip
_CONTRASTED_AT = [_COUNT + DIRECTED.index(name) for name in _CONTRASTED]
_STANDARDISED_AT = [MEASURES.index(name) for name in _STANDARDISED]
_RANKED = {"found": 3, "missed": -3, "contested": -1, "diagonal": 3}
_LITERAL_ERRORS = [f"{k}_{n}" for k in ("numbers", "names") for n in ("reordered", "unmatched")]
_COMPETITORS, _FLOOR = 4, -14
_BEST_EDGES, _LOPSIDED = 5, 0.6
_HOPS, _BEST_SHARE = 2, 0.03

PAIR_INPUTS = (
    *FEATURES,
    *(f"{name}_of_shorter" for name in DIRECTED),
    *(f"{name}_of_more_choices" for name in _CONTRASTED),
    "length_surprise", "length_difference", "least_idf_sum", "most_idf_sum",
    "least_choices", "most_choices", "inverse_choices",
)  # fmt: skip
MARGIN_INPUTS = (
    *(f"{name}_z" for name in _STANDARDISED),
    "score", "score_among_choices",
    *(f"{name}_of_{end}" for name in ("lead", "margin")
      for end in ("weaker", "stronger", "chooser")),
    *(f"{name}_{way}" for name in ("score", *_RANKED, "literals")
      for way in ("below_neighbours", "below_best")),
    "best_literals",
)  # fmt: skip
RUN_INPUTS = (
    *(f"usual_{name}" for name in FEATURES),
    *(f"spread_{name}" for name in _STANDARDISED),
    "stats_weight", "smaller_pool", "larger_pool", "fewer_counted", "more_counted",
    "learned_pairs", "share_left", "share_clear",
)  # fmt: skip
TAIL_INPUTS = (
    "share_mutual", "share_likely", "first_gap", "second_gap", "tail_level",
    "gaps_over_3", "gaps_over_6", "excess_over_3", "excess_over_6",
)  # fmt: skip


@dataclass
class PairGraph:
    """One round's candidates, with all that the networks may know. Documents are pool positions."""

    ends: tuple[DocIds, DocIds]
    features: NDArray[np.int16]
    other_evidence: Floats
    blocks: tuple[DocIds, DocIds]
    log_sizes: tuple[Floats, Floats]
    idf_sums: tuple[Floats, Floats]
    choices: tuple[Floats, Floats]
    """How many documents of the other pool each could pair with."""
    counted: tuple[int, int]
    """The documents behind each side's term frequencies."""
    learned_pairs: float
    share_left: float
    earlier: CorpusStats
    """From a model, or from the first round."""
    first_round: bool

    def __len__(self) -> int:
        return len(self.features)

    @property
    def sizes(self) -> tuple[int, int]:
        return len(self.blocks[0]), len(self.blocks[1])

    def column(self, name: str, edges: Chosen = slice(None)) -> Floats:
        return self.features[edges, FEATURES.index(name)] * np.float32(core.FEATURE_UNIT / 2)

    def best_edges(self, scores: Floats) -> NDArray[np.intp]:
        """The best few of each document that searched. Only these are fitted on, and rescored."""
        kept, chooser = np.zeros(len(self), bool), self.chooser(slice(None))
        for ends, size, sign in zip(self.ends, self.sizes, (1, -1), strict=True):
            last = core.leading_scores(ends, scores, -np.inf, size, _BEST_EDGES)[:, -1]
            kept |= (scores >= last[ends]) & (sign * chooser > -_LOPSIDED)
        return np.flatnonzero(kept)

    def select(self, edges: NDArray[np.intp]) -> "PairGraph":
        ends = self.ends[0][edges], self.ends[1][edges]
        return replace(
            self,
            ends=ends,
            features=self.features[edges],
            other_evidence=self.other_evidence[edges],
        )

    def literal_errors(self, edges: Chosen = slice(None)) -> Floats:
        return np.asarray(sum(self.column(name, edges) for name in _LITERAL_ERRORS))

    def at(self, values: tuple[Floats, Floats], edges: Chosen) -> tuple[Floats, Floats]:
        return values[0][self.ends[0][edges]], values[1][self.ends[1][edges]]

    def measures(self, edges: Chosen) -> Floats:
        features = self.features[edges, :_COUNT] * np.float32(core.FEATURE_UNIT / 2)
        return np.column_stack([features, np.subtract(*self.at(self.log_sizes, edges))])

    def probabilities(self, evidence: Floats, edges: Chosen, threads: int = 1) -> NDArray[Any]:
        rows, cols = (end[edges] for end in self.ends)
        total = evidence + self.other_evidence[edges]
        odds = core.pair_odds(rows, cols, total, *self.blocks, threads, (0, 0, 0))
        return odds / (1 + odds)

    @cached_property
    def clear_edges(self) -> NDArray[np.intp]:
        """The best of both their ends, and well ahead of the rest: pairs, before any network."""
        overall = self.column("overall") - self.column("literal_loss") / np.float32(8)
        clear = (self.column("lead") > 1.6) | (self.column("gain") > 0.3 + 4 * self.column("loss"))
        in_order = self.column("numbers_in_order") + self.column("names_in_order")
        clear |= (self.literal_errors() == 0) & (in_order > 1) & (self.column("literal_gain") > 1)
        for ends, size in zip(self.ends, self.sizes, strict=True):
            clear &= overall == core.leading_scores(ends, overall, -np.inf, size, 1)[ends, 0]
        return np.flatnonzero(clear)

    def first_stats(self) -> CorpusStats:
        clear = self.clear_edges if self.first_round else self.clear_edges[:0]
        return self.earlier + CorpusStats.of(self.measures(clear), np.ones(len(clear)))

    def run_inputs(self, stats: CorpusStats, prior: Floats) -> Floats:
        mean, deviation = stats.estimate(prior, PRIOR_PAIRS)
        counts = [*sorted(self.sizes), *sorted(self.counted), self.learned_pairs + 1]
        parts = [
            (mean - prior[0])[:_COUNT],
            np.log(deviation / prior[1])[_STANDARDISED_AT] / 2,
            [stats.pairs / (stats.pairs + 10)],
            np.log(np.minimum(counts, LARGEST_FITTED)) / 4,
            [self.share_left, len(self.clear_edges) / (min(self.sizes) + 1)],
        ]
        return np.concatenate(parts, dtype=np.float32)

    def pair_inputs(self, usual: Floats, edges: Chosen) -> Floats:
        """Directed features are turned by length and by choices, so the sides can be swapped."""
        features = self.features[edges] * np.float32(core.FEATURE_UNIT / 2)
        ratios = np.subtract(*self.at(self.log_sizes, edges)) - usual[0, -1]
        choices, idf_sums = self.at(self.choices, edges), self.at(self.idf_sums, edges)
        least, most = np.minimum(*choices), np.maximum(*choices)
        contrasts = features[:, _CONTRASTED_AT] * self.chooser(edges)[:, None]
        features[:, _COUNT:] *= np.tanh(-2 * ratios)[:, None]
        extras = [
            np.log1p((ratios / usual[1, -1]) ** 2 / 3),
            np.abs(ratios),
            np.log(np.minimum(*idf_sums) + 10) / 2 - 2.5,
            np.log(np.maximum(*idf_sums) + 10) / 2 - 2.5,
            np.log(np.minimum(least, LARGEST_FITTED)) / 4,
            np.log(np.minimum(most, LARGEST_FITTED)) / 4,
            1 / least,
        ]
        return np.hstack([features, contrasts, np.array(extras).T])

    def chooser(self, edges: Chosen) -> Floats:
        """From 1, if the row has far more choices than the column, to -1."""
        rows, cols = self.at(self.choices, edges)
        return (rows - cols) / (rows + cols)

    def size_correction(self, edges: Chosen) -> Floats:
        """Past the fitted size, a lead over the same competitors means as much as there."""
        most = np.maximum(*self.at(self.choices, edges))
        return np.log(np.maximum(most / np.float32(LARGEST_FITTED), 1))


class MarginFeatures:
    """Where the first network's scores place each edge among its competitors."""

    def __init__(self, graph: PairGraph, scores: Floats, threads: int = 1) -> None:
        self._graph = graph
        self._scores = np.clip(scores - np.float32(np.log(max(graph.sizes))), _FLOOR, 20)
        self._leaders = [
            core.leading_scores(ends, self._scores, _FLOOR, size, _COMPETITORS)
            for ends, size in zip(graph.ends, graph.sizes, strict=True)
        ]
        self._tails = [leaders[:, 1:].mean(axis=1) for leaders in self._leaders]
        contending = np.zeros(len(graph), bool)
        for leaders, ends in zip(self._leaders, graph.ends, strict=True):
            contending |= self._scores >= np.maximum(leaders[:, 2], leaders[:, 0] - 9)[ends]
        self.contenders = np.flatnonzero(contending)
        """The three best edges of each document, unless they are far behind the first."""
        self._shortfalls = self._find_shortfalls()
        self._beliefs = graph.probabilities(scores[self.contenders], self.contenders, threads)

    def stats(self) -> CorpusStats:
        likely = self._beliefs > 0.1
        found = CorpusStats.of(
            self._graph.measures(self.contenders[likely]), self._beliefs[likely] ** 2
        )
        return found + self._graph.earlier.at_most(50)

    def tail_inputs(self) -> Floats:
        """How far the best stand out. Without partners, the k-th gap has a mean of about 1/k."""
        graph, smaller = self._graph, min(self._graph.sizes)
        scores = self._scores[self.contenders]
        best = graph.at((self._leaders[0][:, 0], self._leaders[1][:, 0]), self.contenders)
        mutual = np.count_nonzero((scores == best[0]) & (scores == best[1]) & (scores > _FLOOR))
        # Only documents with several choices have gaps to show.
        leaders = np.vstack(
            [own[choices > 3] for own, choices in zip(self._leaders, graph.choices, strict=True)]
        )
        leaders = leaders[leaders[:, 1] > _FLOOR] if max(graph.sizes) > 3 * smaller else leaders
        gaps, count = -np.diff(leaders), len(leaders) + 10
        first, second = (
            np.array([np.count_nonzero(gap > size) for size in (3, 6)])
            for gap in (gaps[:, 0], 2 * gaps[:, 1])
        )
        parts = [
            [2 * mutual / (smaller + 10), np.log((self._beliefs.sum() + 0.5) / (smaller + 1)) / 3],
            4 * np.tanh(gaps[:, :2] / 3).sum(axis=0, dtype=float) / count,
            [(leaders[:, 1:] - _FLOOR).sum(dtype=float) / 12 / count],
            np.log((first + 1) / count) / 3,
            np.log((first + 3) / (second + 3)) / 2,
        ]
        return np.concatenate(parts, dtype=np.float32)

    def _find_shortfalls(self) -> Floats:
        """How far each contender is from the best of its neighbourhood, and of the run.

        Among the pages of one template, a true pair is as good as any, and others are not.
        """
        graph, edges = self._graph, self.contenders
        ends, scores = [end[edges] for end in graph.ends], self._scores[edges]
        side = int(graph.sizes[1] < graph.sizes[0])
        is_first = scores == self._leaders[side][ends[side], 0]
        qualities = [scores / 4, *(graph.column(k, edges) * sign for k, sign in _RANKED.items())]
        qualities.append(-graph.literal_errors(edges))
        columns = []
        for quality in qualities:
            near = np.where(is_first, quality, -np.inf).astype(np.float32)
            for own, size in [*zip(ends, graph.sizes, strict=True)] * _HOPS:
                near = core.leading_scores(own, near, -np.inf, size, 1)[own, 0]
            best = np.quantile(quality[is_first], 1 - _BEST_SHARE)
            columns += [np.maximum(near, quality) - quality, best - quality]
        columns.append(np.full(len(edges), best))
        return np.asarray(np.arcsinh(2 * np.array(columns, np.float32).T) / 2, np.float32)

    def inputs(self, usual: Floats, part: slice) -> Floats:
        """For this part of the contenders."""
        edges = self.contenders[part]
        graph, scores, leads, margins = self._graph, self._scores[edges], [], []
        for leaders, tails, nodes in zip(self._leaders, self._tails, graph.ends, strict=True):
            first, second = leaders[nodes[edges], 0], leaders[nodes[edges], 1]
            leads.append(scores - tails[nodes[edges]])
            margins.append(np.clip(scores - np.where(scores == first, second, first), -8, 8))
        share, most = (1 + graph.chooser(edges)) / 2, np.maximum(*graph.at(graph.choices, edges))
        columns = [scores, scores + np.log(max(graph.sizes) / most)]
        for row, col in (leads, margins):
            columns += [np.minimum(row, col), np.maximum(row, col), share * row + (1 - share) * col]
        z = ((graph.measures(edges) - usual[0]) / usual[1])[:, _STANDARDISED_AT]
        z[:, -1] = np.abs(z[:, -1])
        return np.hstack(
            [np.arcsinh(z) / 2, np.array(columns, np.float32).T / 4, self._shortfalls[part]]
        )

"""The default method: search, compare, settle the sure pairs, learn from them, and go again."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from interlign._core import evidence as core
from interlign.documents import scorer
from interlign.documents.candidates import Entrants, Reach, find_candidates
from interlign.documents.edges import Edges
from interlign.documents.lexicon import Direction, Learned, learn
from interlign.documents.scorer import Round, Style
from interlign.execution.progress import stage
from interlign.execution.runner import Runner
from interlign.execution.threads import parallel_map

ROUNDS = 4
CANDIDATES = 10
# Large pools make do with fewer: what they miss, a later round finds among the documents left.
_LARGE_POOL, _FEWER_CANDIDATES = 20_000, 7
# They are searched a third time only if this share of the pairs is in doubt.
_DOUBT_WORTH_A_ROUND = 0.002
# A pair this likely takes no part in later rounds, which leaves them few and hard documents.
_SETTLED = 0.998
_WORTH_LEARNING = 0.3
# Where few pairs are likely, the next best stand in: documents on one topic teach translations too.
_STAND_IN_SHARE, _MOST_STAND_INS, _STAND_IN_WEIGHT = 0.8, 2500, 0.35
# Bounds on the pairs that one round learns from: their number, and the products of their sizes.
_MOST_PAIRS, _MOST_WORK = 100_000, 4e8
# Unrelated collections have look-alikes too, so a small share of pairs is doubted in part.
_DOUBTED_SHARE = 0.2
# Whoever compares just a few documents has reason to expect a pair. In nats, shared among them.
_HUNCH = 1.0
_NEGLIGIBLE = 1e-7
_HOPELESS_TRADE = 8  # In nats.
# Another round follows if the sure pairs have grown by this share, or the pools shrunk by twice it.
_SURE, _PROGRESS = 0.8, 0.1


@dataclass
class Knowledge:
    """What the default method keeps of a run."""

    learned: tuple[Learned, Learned]
    style: Style
    pairs: float


class Aligner:
    def __init__(
        self,
        priors: tuple[Direction, Direction],
        reaches: tuple[Reach, Reach],
        runner: Runner,
        knowledge: Knowledge | None = None,
    ) -> None:
        self._priors, self._reaches, self._runner = priors, reaches, runner
        self._sides = priors[0].origin, priors[1].origin
        self._learns = knowledge is None
        self._style: Style | None = None
        self.directions, self._knowledge = priors, knowledge
        if knowledge is not None:
            forward, backward = (
                prior.knowing(learned.widened(prior.strengths.shape))
                for prior, learned in zip(priors, knowledge.learned, strict=True)
            )
            self.directions = forward, backward

    def match(self) -> Edges:
        """The matching with the most right pairs to expect; scores are probabilities."""
        self._runner.identify(self._inputs())
        settled = pairs = Edges.none()
        learned_from, searched = 0, math.inf
        for number in range(1, ROUNDS + 1):
            pools = settled.others(*map(len, self._sides))
            # Any first pairs are worth learning from, however few are sure.
            sure = int(np.count_nonzero(pairs.scores > _SURE)) + (len(pairs) > 0)
            worth_learning = self._learns and sure > (1 + _PROGRESS) * learned_from
            narrowed = sum(map(len, pools)) < (1 - 2 * _PROGRESS) * searched
            if not all(map(len, pools)) or not (worth_learning or narrowed):
                break
            large = min(map(len, pools)) > _LARGE_POOL
            doubt = np.minimum(pairs.scores, 1 - pairs.scores).sum()
            if large and number > 2 and doubt < _DOUBT_WORTH_A_ROUND * pairs.scores.sum():
                break
            if worth_learning:
                self._knowledge, self.directions = self.learn(self._with_stand_ins(pairs))
                learned_from = sure
            count = _FEWER_CANDIDATES if large else CANDIDATES
            fresh = self._round(pools, count, f"Round {number}")[1]
            pairs = settled + fresh
            settled += fresh[fresh.scores >= _SETTLED]
            searched = sum(map(len, pools))
        return pairs

    def rank(self, count: int) -> Edges:
        """At least `count` candidates for each source document, with their probabilities."""
        pools = Edges.none().others(*map(len, self._sides))
        return self._round(pools, max(count, CANDIDATES), "Ranking")[0]

    def learn(self, pairs: Edges) -> tuple[Knowledge, tuple[Direction, Direction]]:
        pairs = pairs[pairs.scores > _WORTH_LEARNING]
        sizes = [np.minimum(side.masses / 4, 128) for side in self._sides]
        work = float((sizes[0][pairs.rows] * sizes[1][pairs.cols]).sum())
        pairs = pairs[:: int(max(len(pairs) / _MOST_PAIRS, work / _MOST_WORK)) + 1]
        priors = (
            self._priors[0].paired(pairs.rows, pairs.cols, pairs.scores),
            self._priors[1].paired(pairs.cols, pairs.rows, pairs.scores),
        )
        threads = self._runner.threads

        def one_way(prior: Direction) -> tuple[Learned, Direction]:
            learned = learn(prior, max(threads // 2, 1))
            return learned, prior.knowing(learned)

        with stage("Learning translations"):
            forward, backward = parallel_map(one_way, priors, threads)
        style = self._style or Style.none()
        knowledge = Knowledge((forward[0], backward[0]), style, float(pairs.scores.sum()))
        return knowledge, (forward[1], backward[1])

    def _with_stand_ins(self, pairs: Edges) -> Edges:
        count = int(min(_STAND_IN_SHARE * min(map(len, self._sides)), _MOST_STAND_INS))
        best, weights = np.argsort(-pairs.scores, kind="stable")[:count], pairs.scores.copy()
        weights[best] = np.maximum(weights[best], _STAND_IN_WEIGHT)
        return Edges(pairs.rows, pairs.cols, weights)

    def _inputs(self) -> Iterator[NDArray[Any]]:
        """All that decides the result."""
        yield np.frombuffer(scorer.WEIGHTS_FILE.read_bytes(), np.uint8)
        for direction, reach in zip(self.directions, self._reaches, strict=True):
            side = direction.origin
            for matrix in (side.bags, direction.strengths):
                yield from (matrix.data, matrix.indices, matrix.indptr)
            yield from (side.kinds, side.rates, side.sizes, direction.support, *reach)
        if self._knowledge is not None:
            yield np.append(self._knowledge.style.sums, self._knowledge.pairs)

    def _round(
        self, pools: tuple[Entrants, Entrants], count: int, name: str
    ) -> tuple[Edges, Edges]:
        """All candidates among the pools, and the matching of them."""
        graph = find_candidates(self.directions, pools, self._reaches, count, self._runner, name)
        if not len(graph.rows):
            return Edges.none(), Edges.none()
        source, target = (
            np.searchsorted(pool, ends) - np.searchsorted(pool, begins)
            for pool, (begins, ends) in zip(pools[::-1], self._reaches, strict=True)
        )
        learned_pairs = self._knowledge.pairs if self._knowledge else 0
        found = Round(graph, self._sides, pools, (source, target), learned_pairs)
        if self._style is None:
            earlier = self._knowledge.style.sums if self._knowledge else 0
            self._style = Style(found.style().sums + earlier)
        threads = self._runner.threads
        evidence = scorer.weigh(found, self._style, threads)
        evidence += np.float32(_HUNCH / math.prod(map(len, self._sides)))
        odds = core.pair_odds(*found.ends, evidence, *found.pool_sizes, -1, _DOUBTED_SHARE, threads)
        return _decide(Edges(graph.rows, graph.cols, evidence), odds, threads)


def _decide(evidence: Edges, odds: NDArray[np.float64], threads: int) -> tuple[Edges, Edges]:
    """All edges with their probabilities, and the matching among them."""
    edges = Edges(evidence.rows, evidence.cols, odds / (1 + odds))
    likely = np.flatnonzero(odds > _NEGLIGIBLE)
    chosen = likely[edges[likely].matching(0, threads)]
    doubt, rivals, shares = _swaps(evidence, chosen, edges.scores[chosen])
    # Belief propagation is too sure of the better of two nearly equal ways to pair four documents.
    edges.scores[chosen] = np.minimum(edges.scores[chosen], 1 / (1 + doubt))
    edges.scores[rivals] = np.maximum(edges.scores[rivals], shares)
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
    rivals = np.flatnonzero(scores > least)
    one, other = pair_of_row[rows[rivals]], pair_of_col[cols[rivals]]
    trading = (one >= 0) & (other >= 0) & (one != other)
    rivals, one, other = rivals[trading], one[trading], other[trading]
    # An edge and its mirror join the same two pairs, and so are neighbours once sorted.
    keys = np.minimum(one, other) << 32 | np.maximum(one, other)
    order = np.argsort(keys)
    firsts = np.flatnonzero(np.diff(keys[order]) == 0)
    these, mirrors = order[np.append(firsts, firsts + 1)], order[np.append(firsts + 1, firsts)]
    rivals, mirrors, one, other = rivals[these], rivals[mirrors], one[these], other[these]
    gain = scores[rivals] + scores[mirrors] - scores[chosen[one]] - scores[chosen[other]]
    odds = np.exp(np.minimum(gain, 0), dtype=np.float64)
    doubt = np.bincount(one, odds, len(chosen))
    return doubt, rivals, np.minimum(beliefs[one], beliefs[other]) * odds / (1 + doubt[one])

"""Screening for large pools, where a full round would be wasted on most documents.

Cheap searches from one side freeze the pairs that stand out, with an error rate estimated from
decoys (Elias and Gygi 2007). A full round follows for the doubtful documents, and for samples of
the frozen pairs and of the rest, which show whether the screening can be trusted.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from interlign._core import documents as core
from interlign.documents.config import AutoConfig, CascadeConfig
from interlign.documents.edges import DocIds, Edges
from interlign.documents.retrieve.lexical import Floats, Hits, lexical_candidates, search_from
from interlign.documents.retrieve.literals import literal_candidates
from interlign.documents.rounds import Round


@dataclass
class Screening:
    frozen: Edges
    audited: Edges
    """Pairs that could be frozen, but go through the full round."""
    hits: Edges
    """The best hit of each doubtful query or, if no document is skipped, all first hits."""
    pools: tuple[DocIds, DocIds]
    """Of the full round."""
    side: int
    sampled: DocIds
    """Documents of that side in the full round, which stand for..."""
    skipped: int
    """...so many that seem to have no partner."""

    def candidates(self, state: Round) -> Iterator[tuple[DocIds, DocIds]]:
        yield self.hits.ends
        yield from literal_candidates(state)
        if self.skipped:
            yield from lexical_candidates(state)
        else:
            cheap = replace(state, search_share=state.config.cascade.search_shares[0])
            yield search_from(cheap, 1 - self.side, state.pools[1 - self.side]).ends()

    def confirmed(self, pairs: Edges, config: AutoConfig) -> Edges | None:
        """The frozen pairs with those of the full round, unless that refuses the audited ones."""
        is_kept = self.audited.among(pairs[pairs.scores >= config.cascade.refused_score])
        if np.count_nonzero(~is_kept) > config.cascade.most_refused * len(self.audited):
            return None
        kept = self.audited[is_kept]
        return self.frozen + kept + pairs[~pairs.among(kept)]

    def is_complete(self, pairs: Edges, config: AutoConfig) -> bool:
        """Whether documents were skipped, and the sample shows that to cost next to no pairs."""
        found = pairs[pairs.scores >= 0.5].ends[self.side]
        lost = np.isin(found, self.sampled).sum() * self.skipped / max(len(self.sampled), 1)
        affordable = config.cascade.least_yield * (len(self.frozen) + len(found))
        return bool(self.skipped and lost < affordable)


def pilot_labels(state: Round) -> Edges:
    """Pairs to learn from: the best hits that stand out, for a sample of queries."""
    hits = _search_sample(state, _smaller_side(state), state.config.cascade.pilot)
    return hits.best(hits.margins >= state.config.cascade.label_margin)


def screen(state: Round) -> Screening:
    config, side, sizes = state.config.cascade, _smaller_side(state), state.pool_sizes
    state = replace(state, search_share=config.search_shares[0])
    first = search_from(state, side, state.pools[side])
    is_clear = first.margins >= config.clear_margin
    if not is_clear.any():
        return _complete(state, first, Edges.none())
    decoys = np.sort(first.decoy_gaps[is_clear])
    # Near-duplicates have no gap, so a best hit that holds much of its query is doubtful too.
    least_gap, least_coverage = (
        np.quantile(values, 1 - config.doubted_singles)
        for values in (decoys, first.scores[is_clear, 1])
    )

    def doubts(hits: Hits) -> Edges:
        return hits.best((hits.gaps > least_gap) | (hits.coverage > least_coverage))

    frozen, doubtful = _clear_pairs(first, decoys, 0, state.config), doubts(first)
    if len(doubtful) - len(frozen) > config.most_doubtful * (sizes[side] - len(frozen)):
        return _complete(state, first, frozen)

    # Those that are left search further, from the other side, as long as a sample says it pays.
    usual_gap, own = np.quantile(first.gaps[is_clear], 0.25), side
    for share in config.search_shares[1:]:
        pools, own = frozen.others(*sizes), 1 - own
        state = replace(state, name=f"Screening {share}", pools=pools, search_share=share)
        if not all(state.pool_sizes):
            break
        sample = _search_sample(state, own, config.sampled)
        fresh = (sample.gaps > usual_gap) & ~np.isin(sample.queries, doubtful.ends[own])
        if 2 * fresh.mean() * len(pools[own]) < config.least_yield * is_clear.sum():
            break
        hits = search_from(state, own, pools[own])
        frozen += _clear_pairs(hits, decoys, len(frozen), state.config)
        doubtful += doubts(hits)
    return _skipping(state, frozen, doubtful, side, sizes)


def _clear_pairs(hits: Hits, decoys: Floats, earlier: int, config: AutoConfig) -> Edges:
    """The best hits whose gap to the second gives a local false discovery rate fit to freeze.

    Where the best hit is the partner, the others are what a document without one would find. So
    the gap from the second to the third is a decoy. `earlier` pairs are frozen already.
    """
    pairs, gaps = hits.best(hits.counts > 0), hits.gaps[hits.counts > 0]
    # Of two queries with one best hit, neither is clear, unless the second finds far less there.
    found, coverage = pairs.ends[1 - hits.side], hits.coverage[hits.counts > 0]
    first, second = core.leading_scores(found, coverage, 0, found.max(initial=0) + 1, 2)[found].T
    gaps = np.minimum(gaps, np.where(coverage == first, first - second, 0))
    order = np.argsort(-gaps, kind="stable")

    unclear = float(np.mean(hits.margins < config.cascade.clear_margin))
    singles = max(unclear, config.cascade.least_singles)
    singles_per_decoy = singles * len(hits.queries) / len(decoys)
    # One more decoy than was seen guards a small sample; the first pairs pay for it.
    seen = len(decoys) - np.searchsorted(decoys, gaps[order])
    wrong, rate = singles_per_decoy * (seen + (not earlier)), 1 - config.frozen_score
    profit = np.where(gaps[order] > 0, rate * np.arange(1, len(order) + 1) - wrong, 0)
    count = int(np.argmax(np.append(0, profit)))
    errors = singles_per_decoy * (seen[:count] + 1) / max(earlier + count, 1)
    return replace(pairs[order[:count]], scores=1 - np.minimum(errors, rate))


def _with_audit(clear: Edges, config: CascadeConfig) -> tuple[Edges, Edges]:
    is_audited = np.arange(len(clear)) % (len(clear) // config.audited + 1) == 0
    return clear[~is_audited], clear[is_audited]


def _complete(state: Round, hits: Hits, clear: Edges) -> Screening:
    """The full round gets all documents but the frozen ones."""
    frozen, audited = _with_audit(clear, state.config.cascade)
    pools = frozen.others(*state.pool_sizes)
    found = Edges(*hits.ends(), np.zeros(len(hits.found))).within(pools)
    return Screening(frozen, audited, found, pools, hits.side, pools[hits.side], 0)


def _skipping(
    state: Round, clear: Edges, doubtful: Edges, side: int, sizes: tuple[int, int]
) -> Screening:
    """The full round gets all that is left of the other side, and of this side only a few."""
    config = state.config
    frozen, audited = _with_audit(clear, config.cascade)
    pools = frozen.others(*sizes)
    doubtful = doubtful.within(pools)
    # In a small group or window a weak resemblance is enough, so all there count as doubtful.
    begins, ends = state.prepared.ranges[side]
    wanted = ends - begins <= config.large_pool
    wanted[doubtful.ends[side]] = wanted[audited.ends[side]] = True
    rest = pools[side][~wanted[pools[side]]]
    sampled = rest[:: len(rest) // config.cascade.sampled + 1]
    wanted[sampled] = True
    few = pools[side][wanted[pools[side]]]
    pools = (pools[0], few) if side else (few, pools[1])
    return Screening(frozen, audited, doubtful, pools, side, sampled, len(rest) - len(sampled))


def _smaller_side(state: Round) -> int:
    return int(state.pool_sizes[1] < state.pool_sizes[0])


def _search_sample(state: Round, side: int, size: int) -> Hits:
    pool = state.pools[side]
    queries = pool[:: len(pool) // size + 1]
    return search_from(replace(state, name=f"{state.name} sample"), side, queries)

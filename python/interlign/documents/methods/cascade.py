"""The first candidates of large pools, where most of a search from both sides would be wasted.

One side searches. If the margins of its queries fall into two clusters, with a partner and without,
only the first is compared, and only the documents in between search from both sides.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from interlign.documents.decode.posterior import decode
from interlign.documents.edges import DocIds, Edges, is_in
from interlign.documents.retrieve import as_candidates
from interlign.documents.retrieve.lexical import Hits, search_from
from interlign.documents.rounds import Round


def pilot_labels(state: Round) -> Edges:
    """Pairs to learn from: the best hits that stand out, for a sample of queries."""
    hits = _sample(state, _smaller_side(state))
    labels = hits.best(hits.margins >= state.config.cascade.label_margin)
    return replace(labels, scores=np.ones(len(labels)))


def cascade_candidates(state: Round) -> tuple[Edges, Edges | None]:
    """The candidates and, if all other documents plainly have no partner, the pairs to consider.

    Those are scored by their margin if it is clear, else 0.
    """
    config, side, sizes = state.config.cascade, _smaller_side(state), state.pool_sizes
    state = replace(state, search_share=config.search_shares[0])
    hits = search_from(state, side, state.pools[side])
    is_clear = hits.margins >= config.clear_margin
    between = np.count_nonzero(hits.margins[~is_clear] >= config.label_margin)
    if not between + config.least_pairs < config.most_between * np.count_nonzero(is_clear):
        state = replace(state, search_share=config.search_shares[0] / 2)
        other = search_from(state, 1 - side, state.pools[1 - side])
        return as_candidates(state, [hits.ends(), other.ends()]), None

    quartile = np.quantile(hits.margins[is_clear], 0.25)
    # Near duplicates have no margin, but hold as much of the query as a partner does.
    least_coverage = np.quantile(hits.coverage[is_clear], 0.01)
    ends, clear, doubtful = [], Edges.none(), Edges.none()
    for number, share in enumerate([*config.search_shares[1:], None]):
        is_clear = hits.margins >= config.clear_margin
        ends.append(hits.ends(is_clear.repeat(hits.counts)))
        clear += hits.best(is_clear)
        doubtful += hits.best(
            (hits.margins >= config.doubtful_margin) | (hits.coverage >= least_coverage)
        )
        state = replace(state, name=f"{state.name} {number}", pools=clear.others(*sizes))
        if share is None or not all(state.pool_sizes):
            break
        # Those that are left search further, from the other side, if a sample says that it pays.
        state, side = replace(state, search_share=share), 1 - side
        expected = 2 * np.mean(_sample(state, side).margins > quartile) * state.pool_sizes[side]
        if expected < config.least_yield * len(clear):
            break
        hits = search_from(state, side, state.pools[side])

    # In a small group or window a weak resemblance is enough, so all there count as doubtful.
    queries: list[DocIds] = []
    for side, (begins, stops) in enumerate(state.prepared.ranges):
        left = np.zeros(sizes[side], bool)
        left[state.pools[side]] = True
        wanted = stops - begins <= state.config.large_pool
        wanted[(doubtful.rows, doubtful.cols)[side]] = True
        queries.append(np.flatnonzero(left & wanted).astype(np.int32))
    state = replace(state, name=f"{state.name} doubtful", search_share=1)
    ends += [search_from(state, side, queries[side]).ends() for side in (0, 1)]
    edges = as_candidates(state, ends)
    return edges, clear + edges[np.isin(edges.rows, queries[0]) & np.isin(edges.cols, queries[1])]


def calibrated(state: Round, evidence: Edges, trusted: Edges) -> Edges:
    """The matching among trusted pairs, with the log odds anchored on the clearest of them.

    The weights were fitted on graphs searched from both sides. They rank the pairs of this one
    well, but may be off by a constant.
    """
    config, edges = state.config.cascade, decode(state, evidence)[0]
    anchors = trusted[trusted.scores >= np.median(trusted.scores[trusted.scores > 0])]
    found = edges[_among(edges, anchors)]
    # Only one of several near duplicates can have the partner, so a document's edges are summed.
    beliefs = np.maximum(
        np.bincount(edges.rows, edges.scores)[found.rows],
        np.bincount(edges.cols, edges.scores)[found.cols],
    )
    low = np.quantile(beliefs, 0.01).clip(1e-9, 1 - 1e-9)
    evidence.scores += np.clip(
        config.anchor_log_odds - np.log(low / (1 - low)), *config.shift_limits
    )
    pairs = decode(state, evidence)[1]
    return pairs[_among(pairs, trusted)]


def _among(edges: Edges, others: Edges) -> NDArray[np.bool_]:
    return is_in(*(e.rows.astype(np.int64) << 32 | e.cols for e in (edges, others)))


def _smaller_side(state: Round) -> int:
    return int(state.pool_sizes[1] < state.pool_sizes[0])


def _sample(state: Round, side: int) -> Hits:
    pool = state.pools[side]
    queries = pool[:: len(pool) // state.config.cascade.sample + 1]
    return search_from(replace(state, name=f"{state.name} sample"), side, queries)

"""Mining in two large piles of unordered sentences, by the document aligner's search."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from interlign._core import sentences as core
from interlign.documents.edges import Edges
from interlign.execution.runner import Runner
from interlign.io.collections import open_collection
from interlign.io.dictionaries import Dictionary
from interlign.lexicon.priors import join_links
from interlign.nn import sigmoid
from interlign.options.align import MatchOptions
from interlign.sentences.features import Featuriser, SentenceBatch
from interlign.sentences.model import COMPARABLE, Beads, SentenceModel
from interlign.sentences.priors import LinkKinds

_RAREST = 3  # A term in more sentences marks no place.
_FEWEST_POINTS, _MOST_POINTS = 30, 20_000
_PLAINLY_ORDERED = 0.25  # The share of the points that is on one chain.
_LARGE, _TOO_LARGE_TO_TRY = 20_000, 200_000  # In sentences a side.
_LEAST_SCORE = 1e-4
_LARGEST_FITTED = 2000  # The network of comparable mode knows no longer document.


def is_ordered(
    sides: Sequence[Featuriser], links: LinkKinds, batches: Sequence[SentenceBatch]
) -> bool | None:
    """Whether rare terms and their translations come in the same order; None if in doubt.

    The longest rising chain through n random points is under 2 n^(1/2) + 2 n^(1/6) in nearly all
    draws (Baik, Deift and Johansson 1999).
    """
    joined = join_links(links[:3])
    places, counts = [], []
    for side, batch, terms in zip(sides, batches, (joined.source, joined.target), strict=True):
        place = np.zeros(len(side.terms), np.int64)
        place[batch.terms.ids] = np.repeat(np.arange(len(batch.terms)), batch.terms.lengths)
        places.append(place[terms])
        counts.append(batch.terms.counts(len(side.terms))[terms])
    rare = (counts[0] == counts[1]) & (counts[0] > 0) & (counts[0] <= _RAREST)
    # By source, then by falling target, so that a chain has one point of each sentence.
    keys = np.unique((places[0][rare] << 32) - places[1][rare])
    points = (-keys[:: len(keys) // _MOST_POINTS + 1] & 0xFFFFFFFF).tolist()
    tails: list[int] = []
    for point in points:
        tails[(k := bisect_left(tails, point)) : k + 1] = [point]
    count, size = len(points), min(len(batch.terms) for batch in batches)
    by_chance = len(tails) < 2 * count ** (1 / 2) + 2 * count ** (1 / 6)
    if count >= _FEWEST_POINTS and not by_chance and len(tails) > _PLAINLY_ORDERED * count:
        return True
    # A free translation has few true points, and in a small pair they may not show.
    sure = count >= _FEWEST_POINTS and by_chance and size > _LARGE
    return False if sure or size > _TOO_LARGE_TO_TRY else None


def match_sentences(
    texts: Sequence[list[str]],
    dictionaries: Sequence[Dictionary],
    options: MatchOptions,
    runner: Runner,
) -> Edges:
    """The matching that the document aligner finds when each sentence is a document."""
    from interlign.corpus.corpus import read_corpus
    from interlign.documents.methods import METHODS
    from interlign.documents.pipeline import match

    source, target = (
        read_corpus(open_collection(lines, name=name), runner)
        for lines, name in zip(texts, ("source", "target"), strict=True)
    )
    matches, _ = match((source, target), list(dictionaries), options, runner, None, METHODS["auto"])
    return matches.edges[matches.edges.scores >= _LEAST_SCORE]


def rescore(
    edges: Edges, model: SentenceModel, batches: Sequence[SentenceBatch], threads: int
) -> Beads:
    """Pools two opinions' log odds: the matching knows the competitors, the network word order."""
    order = np.argsort(edges.rows)
    rows, cols, scores = edges.rows[order], edges.cols[order], edges.scores[order]
    ends, features = model.features(
        batches, np.column_stack([rows, cols]).astype(np.int32), threads
    )
    size = core.FEATURES.index("log_sentences")
    features[:, size] = np.minimum(features[:, size], np.log(_LARGEST_FITTED))
    chances = scores[np.searchsorted(rows, ends[0])].clip(None, 1 - 1e-6)
    log_odds = np.log(chances / (1 - chances)) + model.network(features, threads)
    pooled = sigmoid(model.config.pile_weight * log_odds + model.config.pile_bias)
    kinds = np.array([COMPARABLE], np.uint8)
    return Beads(
        np.zeros(len(pooled), np.int32), ends, np.ones(ends.shape, np.int32), pooled, kinds
    )

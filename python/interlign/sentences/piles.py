"""Mining in two large piles of unordered sentences, by the document aligner's search."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from interlign.corpus.corpus import read_corpus
from interlign.documents.methods import METHODS
from interlign.documents.pipeline import match
from interlign.execution.runner import Runner
from interlign.io.collections import open_collection
from interlign.io.dictionaries import Dictionary
from interlign.lexicon.priors import join_links
from interlign.options.align import MatchOptions
from interlign.sentences.features import Featuriser, SentenceBatch
from interlign.sentences.model import COMPARABLE, Beads
from interlign.sentences.priors import LinkKinds

_RAREST = 3  # A term in more sentences marks no place.
_FEWEST_POINTS, _MOST_POINTS = 30, 20_000
_LEAST_SCORE = 1e-4


def is_unordered(
    sides: Sequence[Featuriser], links: LinkKinds, batches: Sequence[SentenceBatch]
) -> bool:
    """Whether rare terms and their translations stand in unrelated places.

    The longest rising chain through n random points has about 2 sqrt(n) (Ulam's problem).
    """
    joined = join_links(links[:3])
    ends, places, counts = (joined.source, joined.target), [], []
    for side, batch, terms in zip(sides, batches, ends, strict=True):
        place = np.zeros(len(side.terms), np.int64)
        place[batch.terms.ids] = np.repeat(np.arange(len(batch.terms)), batch.terms.lengths)
        places.append(place[terms])
        counts.append(batch.terms.counts(len(side.terms))[terms])
    rare = (counts[0] == counts[1]) & (counts[0] > 0) & (counts[0] <= _RAREST)
    width = len(batches[1].terms)
    source, target = np.divmod(
        np.unique(places[0][rare] * width + (width - 1 - places[1][rare])), width
    )
    if len(source) < _FEWEST_POINTS:
        return False
    tails: list[int] = []
    points = (-target[:: len(source) // _MOST_POINTS + 1]).tolist()
    for point in points:
        tails[(k := bisect_left(tails, point)) : k + 1] = [point]
    return bool(len(tails) < 2.5 * np.sqrt(len(points)))


def match_sentences(
    texts: Sequence[list[str]],
    dictionaries: Sequence[Dictionary],
    options: MatchOptions,
    runner: Runner,
) -> Beads:
    """The matching that the document aligner finds when each sentence is a document."""
    source, target = (
        read_corpus(open_collection(lines, name=name), runner)
        for lines, name in zip(texts, ("source", "target"), strict=True)
    )
    edges = match((source, target), list(dictionaries), options, runner, None, METHODS["auto"])[
        0
    ].edges
    edges = edges[edges.scores >= _LEAST_SCORE]
    edges = edges[np.argsort(edges.rows)]
    starts = np.array([edges.rows, edges.cols], np.int64)
    kinds, sizes = np.array([COMPARABLE], np.uint8), np.ones(starts.shape, np.int32)
    return Beads(
        np.zeros(len(edges), np.int32), starts, sizes, edges.scores.astype(np.float32), kinds
    )

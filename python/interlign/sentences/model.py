"""The weights that the kernel aligns by, and how they are learned from a run's own sentences.

All weights are logarithms of probabilities or of their ratios. cpp/sentences/pair.hpp has the
formula for terms.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from interlign._core import sentences as core
from interlign.lexicon.priors import Matrix
from interlign.ragged import Ragged
from interlign.sentences.features import Side, Texts
from interlign.sentences.lexicon import Choices
from interlign.sentences.splitting import CONTINUED, ENDINGS, SHAPES
from interlign.sentences.weights import Weights

_ROUNDS = 3
# Until the priors are checked against the text, a missing translation must not cost much.
_FIRST_TRUST = 0.5
# Learning from a bead favours it. With no order to check it by, a doubtful one would become sure.
_CONFIDENT, _CONFIDENT_OUT_OF_ORDER = 0.6, 0.85
# With nearly all of a sample aligned, or most of a large one, another round has little to find.
_NEARLY_ALL, _MOST, _MANY_BEADS = 0.95, 0.85, 1000
# How many beads each prior counts as, beside those of the run.
_TERM_PRIOR, _SIZE_PRIOR, _SHAPE_PRIOR, _LENGTH_PRIOR = 4.0, 50, 20, 10
_LONGEST_MERGE = 5  # As in the kernel.
_MERGE_ODDS = 0.15  # For each further sentence of a bead, until the run shows its own.
_BEAD_WEIGHT = -0.5
# How far the log ratio of long sentences' lengths strays from the usual one.
_SPREAD_KNOWN, _SPREAD_UNKNOWN = 0.1, 0.25

_SHAPE = np.arange(SHAPES)
_ENDING = _SHAPE % ENDINGS


class Beads(NamedTuple):
    """Aligned runs of sentences, in order of document and source sentence."""

    document: NDArray[np.int32]
    starts: NDArray[np.int64]  # [side, bead]: the first sentence, counted through all documents.
    sizes: NDArray[np.int32]
    scores: NDArray[np.float32]
    monotone: NDArray[np.bool_]  # For each document.

    def select(self, kept: NDArray[np.bool_]) -> "Beads":
        starts, sizes = self.starts[:, kept], self.sizes[:, kept]
        return Beads(self.document[kept], starts, sizes, self.scores[kept], self.monotone)

    def confident(self) -> NDArray[np.bool_]:
        least = np.where(self.monotone, _CONFIDENT, _CONFIDENT_OUT_OF_ORDER)
        return self.scores >= least[self.document]


@dataclass
class Language:
    links: Matrix  # Row s, column t of the other language: P(s translates t | t).
    miss: NDArray[np.float32]  # For each term, the chance that nothing translates it.
    frequency: NDArray[np.float32]
    join: NDArray[np.float64]  # For each shape: merging with the next sentence.
    is_number: NDArray[np.bool_]


@dataclass
class Model:
    sides: list[Language]
    sizes: NDArray[np.float64]  # [a - 1, b - 1]: a bead of a source and b target sentences.
    endings: NDArray[np.float64]  # For the shapes of a bead's last sentences.
    log_length_ratio: float  # Of target to source.
    length_spread: float
    network: Weights

    def align(self, texts: Sequence[Texts], threads: int) -> Beads:
        numbers, scores, monotone = core.align(texts[0], texts[1], self, threads)
        columns = numbers.reshape(-1, 5).T
        starts = np.array([side.documents[columns[0]] for side in texts]) + columns[1::2]
        return Beads(columns[0], starts, columns[2::2], scores, monotone.astype(bool))


def train(
    sides: Sequence[Side],
    choices: Sequence[Choices],
    sample: Sequence[Texts],
    weights: Weights,
    threads: int,
) -> Model:
    """Align the sample by the priors, learn from its confident beads, and repeat."""
    priors = [own.probabilities(weights.links) for own in choices]
    frequencies = [_frequencies(side, texts) for side, texts in zip(sides, sample, strict=True)]

    def estimate(beads: Beads, priors: Sequence[Matrix]) -> Model:
        sure = beads.select(beads.confident())
        in_order = beads.select(beads.monotone[beads.document])
        translations = _translations(sample, sure, priors, frequencies, threads)
        languages = [
            Language(
                translations[1 - side].T.tocsr(),
                1 - translations[side].sum(axis=1),
                frequencies[side],
                _join_weights(sample[side], in_order.starts[side], in_order.sizes[side]),
                sides[side].is_number,
            )
            for side in (0, 1)
        ]
        sizes, endings = _size_weights(in_order), _ending_weights(sample, sure)
        return Model(languages, sizes, endings, *_length_model(sample, sure), weights)

    nothing = np.zeros((2, 0), np.int32)
    beads = Beads(
        nothing[0], nothing.astype(np.int64), nothing, np.zeros(0, np.float32), np.zeros(0, bool)
    )
    model = estimate(beads, [prior * np.float32(_FIRST_TRUST) for prior in priors])
    most = np.minimum(*(np.diff(texts.documents) for texts in sample)).sum()
    for _ in range(_ROUNDS):
        beads = model.align(sample, threads)
        model = estimate(beads, priors)
        found = beads.confident().sum()
        if found == 0 or found >= min(_NEARLY_ALL * most, max(_MOST * most, _MANY_BEADS)):
            break
    return model


def _frequencies(side: Side, sample: Texts) -> NDArray[np.float32]:
    counts = np.bincount(sample.terms.ids, minlength=len(side.terms))
    return np.asarray(np.maximum(counts, 1) / (counts.sum() + 1000), np.float32)


def _translations(
    sample: Sequence[Texts],
    beads: Beads,
    priors: Sequence[Matrix],
    frequencies: Sequence[NDArray[np.float32]],
    threads: int,
) -> list[Matrix]:
    if not len(beads.scores):
        return list(priors)
    bags = []
    for texts, starts, sizes, prior in zip(sample, beads.starts, beads.sizes, priors, strict=True):
        spans = np.column_stack([texts.terms.offsets[starts], texts.terms.offsets[starts + sizes]])
        terms = Ragged(texts.terms.ids, spans.ravel()).select(2 * np.arange(len(starts)))
        ones = np.ones(len(terms.ids), bool)
        bag = sparse.csr_array((ones, terms.ids, terms.offsets), shape=(len(terms), prior.shape[0]))
        bag.sum_duplicates()
        bags.append(bag)
    # A sentence pair that recurs, such as a footer, would prove that all its words go together.
    keys = sum(bag @ np.sqrt(np.arange(bag.shape[1]) + np.pi * k) for k, bag in enumerate(bags, 1))
    distinct = np.sort(np.unique(keys, return_index=True)[1])
    bags = [bag[distinct] for bag in bags]

    learned = []
    for side, prior in enumerate(priors):
        own, other = bags[side].tocsc(), bags[1 - side]
        holders, terms = (Ragged(m.indices, m.indptr.astype(np.int64)) for m in (own, other))
        rows = core.learn_translations(
            holders, terms, prior, frequencies[1 - side], _TERM_PRIOR, threads
        )
        learned.append(sparse.csr_array(rows, shape=prior.shape))
    return learned


def _size_weights(beads: Beads) -> NDArray[np.float64]:
    extra = np.arange(_LONGEST_MERGE)
    prior = _MERGE_ODDS ** np.add.outer(extra, extra)
    prior[np.add.outer(extra, extra) >= _LONGEST_MERGE] = 0
    counts = _SIZE_PRIOR * prior / prior.sum()
    np.add.at(counts, tuple(beads.sizes - 1), 1)
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(counts / counts.sum()) + _BEAD_WEIGHT)


def _join_weights(
    texts: Texts, starts: NDArray[np.int64], sizes: NDArray[np.int32]
) -> NDArray[np.float64]:
    """How much more often than others a sentence of each shape is merged with the next."""
    members = np.repeat(starts + sizes - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
    seen = np.bincount(texts.shapes[members], minlength=SHAPES)
    joined = seen - np.bincount(texts.shapes[starts + sizes - 1], minlength=SHAPES)
    overall = (joined.sum() + 1) / (seen.sum() + 10)
    odds = overall / (1 - overall)
    prior = odds * np.where(_SHAPE // CONTINUED % 2, 3, 1)
    rate = (joined + _SHAPE_PRIOR * prior / (1 + prior)) / (seen + _SHAPE_PRIOR)
    return np.asarray(np.log(rate / (1 - rate) / odds))


def _ending_weights(sample: Sequence[Texts], beads: Beads) -> NDArray[np.float64]:
    """How much more often than by chance two endings close a bead together."""
    lasts = beads.starts + beads.sizes - 1
    endings = tuple(_ENDING[texts.shapes[last]] for texts, last in zip(sample, lasts, strict=True))
    counts = np.zeros((ENDINGS, ENDINGS))
    np.add.at(counts, endings, 1)
    by_chance = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
    prior = np.where(np.eye(ENDINGS), 1.5, 0.5)
    return np.asarray(np.log((counts + prior) / (by_chance + 1))[np.ix_(_ENDING, _ENDING)])


def _length_model(sample: Sequence[Texts], beads: Beads) -> tuple[float, float]:
    lengths = []
    for texts, starts, sizes in zip(sample, beads.starts, beads.sizes, strict=True):
        running = np.append(0, np.cumsum(texts.lengths, dtype=np.float64))
        lengths.append(running[starts + sizes] - running[starts] + 1)
    ratios = np.log(lengths[1] / lengths[0])
    trust = len(ratios) / (len(ratios) + _LENGTH_PRIOR)
    ratio = trust * float(np.median(ratios)) if len(ratios) else 0.0
    fewer, more = sorted(len(texts.lengths) for texts in sample)
    if fewer > 0.85 * more:  # Then the two sides' sentences are about as long, whatever the script.
        source, target = (np.log(texts.lengths + 1).mean() for texts in sample)
        if abs(target - source) > _SPREAD_UNKNOWN:
            ratio += (1 - trust) * fewer / (fewer + _LENGTH_PRIOR) * float(target - source)
    return ratio, trust * _SPREAD_KNOWN + (1 - trust) * _SPREAD_UNKNOWN

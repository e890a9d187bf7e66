"""Fitting a scorer to labelled sentence pairs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from interlign.errors import InputError
from interlign.io.tables.links import Links
from interlign.nn import Adam, Layer, Network, sigmoid
from interlign.words.arrays import BlockSide, Floats, Forms, Integers, WordLinks, owners, texts_of
from interlign.words.assignment import Structure, Variant
from interlign.words.bitext import Bitext, join_blocks
from interlign.words.margin import Labelled, Margin, fit_margin
from interlign.words.scorer import FEATURES, LinkScorer, Stage
from interlign.words.statistics import BitextStatistics

SURE, POSSIBLE = 1.0, 0.5
# The error rate hardly minds whether a merely possible link is given, so neither does training.
POSSIBLE_WEIGHT = 0.05

FOLDS = 8
OWN_WORDS, OWN_PAIRS = 50, 128  # The commonest words that get an embedding, and weights for pairs.
NETWORK_RATE, WORD_RATE, DECAY, DROPOUT, BATCH = 0.012, 0.1, 0.5, 0.4, 256
NETWORK_MARGIN = Margin(
    steps=60, rate=0.15, miss_cost=1.2, regularisation=1e-4, takes_possible=True
)

COMMONEST = 5
COMPETITORS = 5  # Links for each token.
MATCHING_MARGIN = Margin(steps=150, rate=1.0, miss_cost=3, regularisation=1e-4)
PAPER_MARGIN = MATCHING_MARGIN._replace(steps=80, rate=0.2)


class Examples(NamedTuple):
    """Candidate links."""

    features: Floats
    source_words: Integers
    target_words: Integers
    truth: Floats
    weight: Floats

    def select(self, rows: Any) -> "Examples":
        return Examples(*(column[rows] for column in self))


class GoldLinks(NamedTuple):
    """Labelled pairs. `links` has SURE or POSSIBLE for each link, or a value between."""

    statistics: BitextStatistics
    texts: list[BlockSide]
    links: WordLinks

    def truth(self, edges: WordLinks) -> Floats:
        keys, wanted = _keys(self.links), _keys(edges)
        places = np.searchsorted(keys, wanted) % len(keys)
        return np.where(keys[places] == wanted, self.links.values[places], np.float32(0))

    def examples(self, stages: list[Stage], threads: int) -> tuple[Examples, WordLinks]:
        """For the stage after `stages`."""
        edges = self.statistics.describe(self.texts, stages, threads)
        truth = self.truth(edges)
        is_possible = truth == POSSIBLE
        weight = np.where(is_possible, np.float32(POSSIBLE_WEIGHT), np.float32(1))
        truth[is_possible] = SURE
        return Examples(edges.values, *edges.words(self.texts), truth, weight), edges

    def labelled(self, edges: WordLinks, features: Floats) -> Labelled:
        described = edges._replace(values=np.ascontiguousarray(features, np.float32))
        return Labelled(self.texts, described, self.truth(edges), self.statistics.word_features)


def _keys(edges: WordLinks) -> Any:
    return (owners(edges.offsets).astype(np.int64) << 32) + (edges.sources << 16) + edges.targets


def gold_links(text: Bitext, sentences: list[Links], name: str) -> WordLinks:
    """The gold as edges, once it is seen to belong to `text`."""
    # NAACL files cannot show that the last pairs have no links, and editors add blank lines.
    last = max((number for number, links in enumerate(sentences, 1) if links.possible), default=0)
    if not any(links.sure for links in sentences):
        raise InputError(f"{name}: there are no sure links to learn from")
    block = join_blocks(list(text.blocks)) if text.size else None
    if block is None or last > text.size or block.has_both_sides()[len(sentences) :].any():
        raise InputError(
            f"{name} has links for {len(sentences):,} sentence pairs, "
            f"but {text.name} has {text.size:,}"
        )
    rows = []
    lengths = zip(block.lengths(0).tolist(), block.lengths(1).tolist(), strict=True)
    for number, (links, (n, m)) in enumerate(zip(sentences, lengths, strict=False)):
        for i, j in sorted(links.possible):
            if not (0 <= i < n and 0 <= j < m):
                raise InputError(
                    f"{name}, sentence pair {number + 1}: the link {i}-{j} is outside its {n} and "
                    f"{m} tokens; links count from 0, with the source first"
                )
            rows.append((number, i, j, (i, j) in links.sure))
    numbers, sources, targets, sure = np.array(rows, np.int32).T.copy()
    offsets = np.searchsorted(numbers, np.arange(text.size + 1))
    return WordLinks(offsets, sources, targets, np.where(sure, SURE, POSSIBLE).astype(np.float32))


def make_gold(
    statistics: BitextStatistics, text: Bitext, forms: list[Forms], links: WordLinks
) -> GoldLinks:
    return GoldLinks(statistics, texts_of(join_blocks(list(text.blocks)), forms), links)


def fit_network(
    gold: GoldLinks, start: LinkScorer, variant: Variant, decoder: str, seed: int, threads: int
) -> LinkScorer:
    """Adapt the last stage of `start`, then the assignment's weights.

    The stage is the mean of several fits, each without a part of the pairs, and the assignment
    learns from the scores that each fit gives to its unseen part.
    """
    *earlier, last = start.stages
    examples, edges = gold.examples(earlier, threads)
    pairs = len(edges.offsets) - 1
    if not len(examples.truth):
        return start
    steps = min(100 + 2 * pairs, 4000)
    random = np.random.default_rng(seed)
    folds = owners(edges.offsets) % FOLDS
    scores, fits = np.zeros(len(folds), np.float32), []
    for fold in range(FOLDS):
        unseen = folds == fold
        fit = _adapt(
            last.network, examples if unseen.all() else examples.select(~unseen), steps, random
        )
        scores[unseen] = _forward(fit, examples.select(unseen), 0)[0]
        fits.append([*fit[1:], *fit.network.parameters])
    means = [np.mean(arrays, axis=0) for arrays in zip(*fits, strict=True)]
    # Each table's last row stood for all other words.
    mean = Stage(
        last.network.with_parameters(means[3:]),
        means[0][:-1],
        means[1][:-1],
        means[2][:-1, :-1].copy(),
    )
    weights = fit_assignment(
        [(gold, edges._replace(values=scores))], start[1:], variant, decoder, threads
    )
    return LinkScorer([*earlier, mean], *weights)


def _forward(stage: Stage, examples: Examples, shift: Any) -> tuple[Floats, Any, Any, Any]:
    """The scores, the network's trace, and the rows of the tables of words and of pairs."""
    rows, cells = (
        tuple(np.minimum(words, size) for words in examples[1:3]) for size in (OWN_WORDS, OWN_PAIRS)
    )
    shift = shift + stage.source_words[rows[0]] + stage.target_words[rows[1]]
    trace = stage.network.forward(examples.features, shift)
    return trace.scores + stage.word_pairs[cells], trace, rows, cells


def _adapt(start: Network, examples: Examples, steps: int, random: np.random.Generator) -> Stage:
    """Cross-entropy with dropout in the first layer, and decay towards `start`."""
    network, units = start.with_parameters(start.parameters), len(start.layers[0].bias)
    network.layers[1].weights[:] /= 1 - DROPOUT
    embeddings = np.zeros((2, OWN_WORDS + 1, units), np.float32)
    word_pairs = np.zeros((OWN_PAIRS + 1, OWN_PAIRS + 1), np.float32)
    stage = Stage(network, embeddings[0], embeddings[1], word_pairs)
    of_network = Adam(network.parameters, steps, NETWORK_RATE, DECAY, anchored=True, epsilon=1e-4)
    of_words = Adam([embeddings, word_pairs], steps, WORD_RATE, DECAY, epsilon=1e-4)
    dropped = (random.random((4 * BATCH, units)) < DROPOUT) * np.float32(-1e9)
    chances, one_hot = examples.weight.astype(float), np.eye(OWN_WORDS + 1, dtype=np.float32)
    one_hot[-1] = 0
    for drawn in random.choice(len(chances), (steps, BATCH), p=chances / chances.sum()):
        batch = examples.select(drawn)
        scores, trace, rows, cells = _forward(
            stage, batch, dropped[random.integers(3 * BATCH) :][:BATCH]
        )
        errors = (sigmoid(scores) - batch.truth) / BATCH
        gradient, by_cell = network.backward(trace, errors), np.zeros_like(word_pairs)
        np.add.at(by_cell, cells, errors * (np.maximum(*cells) < OWN_PAIRS))
        of_network.step(gradient.parameters)
        of_words.step([np.stack([one_hot[own].T @ gradient.shift for own in rows]), by_cell])
    network.layers[1].weights[:] *= 1 - DROPOUT
    return stage


def fit_assignment(
    scored: Sequence[tuple[GoldLinks, WordLinks]],
    start: tuple[Floats, Structure],
    variant: Variant,
    decoder: str,
    threads: int,
) -> tuple[Floats, Structure]:
    """The assignment's weights for edges whose values are log-odds."""
    sets = [
        gold.labelled(edges, np.column_stack([edges.values, np.ones_like(edges.values)]))
        for gold, edges in scored
    ]
    return fit_margin(sets, start, variant, NETWORK_MARGIN, decoder, threads)


def fit_paper(
    gold: GoldLinks, columns: Sequence[int], variant: Variant, decoder: str, threads: int
) -> LinkScorer:
    """The paper's linear model, on these features and the pairs of the commonest words."""
    edges = gold.statistics.describe(gold.texts, [], threads, every_link=True)
    source, target = edges.words(gold.texts)
    cells = np.where(np.maximum(source, target) < COMMONEST, source * COMMONEST + target, -1)
    features = np.column_stack(
        [edges.values[:, columns], cells[:, None] == np.arange(COMMONEST**2)]
    )
    labelled = gold.labelled(edges, features)
    # Plain matching first: it is quick, and shows which links the other terms could bring in.
    start = np.zeros(features.shape[1], np.float32), Structure.zeros()
    start = fit_margin([labelled], start, Variant(1, False), MATCHING_MARGIN, "search", threads)
    scores = labelled.edges.values @ start[0]
    least = np.sort(scores)[::-1][: COMPETITORS * len(gold.texts[0].tokens)][-1]
    kept = (scores >= least) | (labelled.truth == SURE)
    competitors = gold.labelled(edges.select(kept), features[kept])
    weights, structure = fit_margin([competitors], start, variant, PAPER_MARGIN, decoder, threads)

    counted = labelled.truth != POSSIBLE
    slope, bias = _platt((labelled.edges.values @ weights)[counted], labelled.truth[counted])
    layer = Layer(slope * weights[: len(columns), None], np.array([bias], np.float32))
    network = Network(tuple(FEATURES[k] for k in columns), (layer,)).arranged(
        FEATURES, allow_new=True
    )
    word_pairs = slope * weights[len(columns) :].reshape(COMMONEST, COMMONEST)
    edge = np.array([1 / slope, -bias / slope], np.float32)
    return LinkScorer([Stage(network, word_pairs=word_pairs)], edge, structure)


def _platt(scores: Floats, truth: Floats) -> tuple[float, float]:
    """The slope and bias that turn scores into log-odds, by Newton's method."""
    inputs, line = np.column_stack([scores, np.ones_like(scores)]), np.zeros(2)
    for _ in range(25):
        p = sigmoid((inputs @ line).astype(np.float32))
        curvature = (inputs.T * (p * (1 - p))) @ inputs + np.eye(2)
        line -= np.linalg.solve(curvature, (p - truth) @ inputs + line)
    return max(float(line[0]), 1e-3), float(line[1])

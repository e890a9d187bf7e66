"""The paper's quadratic assignment: its objective, the objective's weights and their gradient."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from interlign import _core
from interlign.words import unsupervised
from interlign.words.arrays import BlockSide, Floats, WordLinks, words_of

# Costs are learned for the second to the fourth link; further links cost what the fourth does.
COSTED_LINKS = 3
COST_FEATURES = 3
PATTERNS = 4  # Monotone, inverted, one to two, two to one.
BONUS_FEATURES = 2


class Structure(NamedTuple):
    """The weights of the fertility (F) and pair (Q) terms. They and their features are never
    negative, so costs are convex and the pairs' bonuses need no third constraint."""

    # [side, link, feature]: each link costs this much more than the one before.
    fertility_costs: Floats
    bonuses: Floats  # [side, pattern, feature]

    @classmethod
    def zeros(cls) -> "Structure":
        fertility_costs = np.zeros((2, COSTED_LINKS, COST_FEATURES), np.float32)
        return cls(fertility_costs, np.zeros((2, PATTERNS, BONUS_FEATURES), np.float32))


class Variant(NamedTuple):
    fertility: int
    has_pairs: bool


class WordFeatures(NamedTuple):
    fertility_costs: Floats  # [word, feature]
    bonuses: Floats  # [word, pattern, feature]


class WordPotentials(NamedTuple):
    fertility_costs: Floats  # [word, link]: from the second link on.
    bonuses: Floats  # [word, pattern]


def word_features(side: int, rates: Floats, commonness: Floats) -> WordFeatures:
    """A constant and the word's own rate for each term, and its frequency for the costs."""
    multi_link, joins = unsupervised.MULTI_LINK, unsupervised.JOINS_NEXT
    word_statistics = [unsupervised.MONOTONE, unsupervised.INVERTED]
    word_statistics += [multi_link, joins] if side == 0 else [joins, multi_link]
    patterns = np.minimum(rates[:, word_statistics], 1)
    single = 1 - np.minimum(rates[:, multi_link], 1)
    return WordFeatures(
        np.column_stack([np.ones_like(single), single, commonness]),
        np.stack([np.ones_like(patterns), patterns], axis=2),
    )


def word_terms(
    structure: Structure, features: list[WordFeatures], variant: Variant
) -> list[WordPotentials]:
    links = np.minimum(np.arange(variant.fertility - 1), COSTED_LINKS - 1)
    terms = []
    for side, own in enumerate(features):
        weights = structure.fertility_costs[side].cumsum(axis=0)[links]
        fertility_costs = np.einsum("wf,lf->wl", own.fertility_costs, weights, order="C")
        bonuses = np.einsum("wpf,pf->wp", own.bonuses, structure.bonuses[side], order="C")
        terms.append(WordPotentials(fertility_costs, bonuses * variant.has_pairs))
    return terms


def lowest_useful_score(terms: list[WordPotentials]) -> float:
    """An edge that scores no more loses even with every bonus."""
    return -2 * float(sum(side.bonuses.max(axis=0).sum() for side in terms))


class AlignmentGraph:
    """Scored edges between the tokens of a block, which are numbered through each side."""

    def __init__(self, texts: list[BlockSide], edges: WordLinks) -> None:
        self.texts, self.edges = texts, edges
        self.tokens = edges.tokens(texts)
        self.words = [words_of(text) for text in texts]
        pairs = _core.words.neighbouring_edges(edges).reshape(-1, 3)
        self.first, self.second, self.pattern = pairs.T

    def pair_words(self, side: int) -> NDArray[np.int32]:
        return self.words[side][self.tokens[side][self.first]]

    def bonuses(self, terms: list[WordPotentials]) -> Floats:
        source, target = (terms[s].bonuses[self.pair_words(s), self.pattern] for s in (0, 1))
        return source + target

    def degrees(self, side: int, choice: NDArray[Any]) -> NDArray[Any]:
        return np.bincount(self.tokens[side], choice, len(self.words[side]))

    def gradient(self, choice: NDArray[Any], features: list[WordFeatures]) -> Structure:
        """Of the objective of `choice`, which may be fractional, in the structure's weights."""
        gradient = Structure.zeros()
        both = np.minimum(choice[self.first], choice[self.second])
        by_pattern = (self.pattern == np.arange(PATTERNS)[:, None]) * both
        for side, own in enumerate(features):
            excess = self.degrees(side, choice) - np.arange(1, COSTED_LINKS + 1)[:, None]
            gradient.fertility_costs[side] = (
                -np.maximum(excess, 0) @ own.fertility_costs[self.words[side]]
            )
            gradient.bonuses[side] = by_pattern @ own.bonuses[self.pair_words(side), self.pattern]
        return gradient

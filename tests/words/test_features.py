"""The definition of each feature of a link, in NumPy, against the core's column of that name."""

import numpy as np
import pytest

from interlign.io.dictionaries import read_dictionary
from interlign.words import unsupervised
from interlign.words.arrays import SparseTable, texts_of
from interlign.words.bitext import Bitext
from interlign.words.glossary import NO_GLOSSARIES, Glossary, with_dictionaries
from interlign.words.scorer import FEATURES
from interlign.words.statistics import learn_statistics

SOURCE = ["The", "museum", "of", "Marta", ",", "bank", "is", "new", "12", "."]
TARGET = ["el", "nuevo", "museo", "de", "marta", "es", "banko", "12", "."]
CLASSES = [
    "article",
    "preposition",
    "of_or_to",
    "auxiliary",
    "pronoun",
    "determiner",
    "conjunction",
]
# A word's rank, its gloss, and that gloss's weight. Gloss k is of class k, if there is one.
LISTED = [
    {
        "the": (1, 0, 1),
        "museum": (256, 7, 1),
        "of": (2, 2, 1),
        "is": (4, 3, 1),
        "new": (64, 4, 1),
        "bank": (16, 5, 0.6),
        "marta": (8, 1, 0.2),
    },
    {
        "el": (2, 0, 0.8),
        "nuevo": (16, 4, 0.6),
        "museo": (1024, 7, 0.4),
        "de": (1, 2, 1),
        "es": (8, 6, 0.2),
        "marta": (4, 1, 0.4),
    },
]


def rough_log(x):
    return np.asarray(x, np.float32).view(np.int32) / 2**23 - 127


def log_probability(p):
    return rough_log(p + 1e-4) / 13 + 1


def shifted(grid, down, right, marks=0):
    padded = np.pad(grid, 2)
    padded[1, 1] = padded[-2, -2] = marks
    return padded[2 + down :, 2 + right :][: grid.shape[0], : grid.shape[1]]


def each(function):
    return np.array([[function(a, b) for b in TARGET] for a in SOURCE], float)


def subsequence(a, b):
    if not a or not b:
        return 0
    if a[0] == b[0]:
        return 1 + subsequence(a[1:], b[1:])
    return max(subsequence(a[1:], b), subsequence(a, b[1:]))


def glossary(words):
    ranks, ids, weights = np.array(list(words.values()), np.float32).T.copy()
    table = SparseTable(weights, ids.astype(np.int32), np.arange(len(ids) + 1), 8)
    return Glossary("\n".join([*words, ""]).encode(), table, ranks, np.arange(1, 8, dtype=np.uint8))


def described(lines, pair, glossaries):
    statistics, _ = learn_statistics(Bitext(lines), None, unsupervised.SCHEDULE, 1, glossaries)
    text = Bitext([pair])
    edges = statistics.describe(texts_of(text.blocks[0], statistics.forms(text)), [], 1, True)
    grids = edges.values.T.reshape(-1, *map(len, pair))
    return statistics, dict(zip(FEATURES, grids, strict=True))


def token_features(side, statistics, linked, gloss):
    tokens, vocabulary = (SOURCE, TARGET)[side], statistics.vocabularies[side]
    words = [vocabulary.words.index(token.lower()) for token in tokens]
    rates = unsupervised.statistic_rates(statistics.counts.sides[side], vocabulary)[words]
    frequency = vocabulary.frequency[words]
    rank, kind, weight = np.array([LISTED[side].get(t.lower(), (2**16, -1, 0)) for t in tokens]).T
    own = {
        "log_frequency": np.log1p(2000 * frequency / (vocabulary.frequency.sum() + 2000)) / 4,
        "fertility": rates[:, unsupervised.FERTILITY],
        "rarity": (frequency + 1) ** -0.5,
        "length": [len(token) / 8 for token in tokens],
        "is_punctuation": [not token.isalnum() for token in tokens],
        "has_digit": [token.isdigit() for token in tokens],
        "is_capitalised": [token == "Marta" for token in tokens],
        "linked": linked.sum(axis=1 - side),
        "commonness": 1 - np.log2(rank) / 16,
        "gloss_weight": weight,
        "best_gloss_match": gloss.max(axis=1 - side),
    }
    for name in (
        "linked",
        "emitted",
        "multi_link",
        "monotone",
        "inverted",
        "joins_next",
        "joins_previous",
    ):
        own[f"{name}_rate"] = rates[:, getattr(unsupervised, name.upper())]
    own |= {f"is_{name}": weight * (kind == k) for k, name in enumerate(CLASSES)}
    own["is_boundary"] = np.zeros(len(tokens))
    for name in ("is_boundary", "log_frequency", "linked_rate", "commonness"):
        padded = np.pad(np.where(own["is_punctuation"], 1, own[name]), 1, constant_values=1)
        own |= {f"previous.{name}": padded[:-2], f"next.{name}": padded[2:]}
    return {name: np.expand_dims(values, 1 - side) for name, values in own.items()}


def row_features(p):
    n, m = p.shape
    best, at = np.pad(p.max(axis=1), 1, constant_values=1), np.r_[-1, p.argmax(axis=1), m]
    firm, rows, j = np.flatnonzero(best > 0.5), np.arange(1, n + 1)[:, None], np.arange(m)
    before, after = (
        firm[np.searchsorted(firm, rows) - 1],
        firm[np.searchsorted(firm, rows, "right")],
    )
    places = {
        "near_best": at[rows],
        "after_anchor": at[before] + 1,
        "before_anchor": at[after] - 1,
        "left_diagonal": at[before] + rows - before,
        "right_diagonal": at[after] + rows - after,
    }
    return {name: 1 / (1 + abs(j - place)) for name, place in places.items()} | {
        "sum_of_others": p.sum(axis=1, keepdims=True) - p,
        "best_other": np.where(j == at[rows], np.sort(p)[:, -2:-1], best[rows]),
        "previous_best": best[rows - 1],
        "next_best": best[rows + 1],
        "at_previous_anchor": j == at[before],
        "at_next_anchor": j == at[after],
        "near_previous_anchor": 1 / (rows - before),
        "near_next_anchor": 1 / (after - rows),
    }


def count_features(statistics, base):
    """Also the association, which backs off through the views to `base`, the spellings'."""
    expected, association, table = {}, base[0], statistics.counts.links
    sides = statistics.vocabularies
    words = [
        [v.words.index(t.lower()) for t in own]
        for v, own in zip(sides, (SOURCE, TARGET), strict=True)
    ]
    for view, name in [(2, "prefix3"), (1, "prefix5"), (0, "word")]:
        groups = [vocabulary.groups[view] for vocabulary in sides]
        links = np.zeros([vocabulary.sizes[view] for vocabulary in sides])
        np.add.at(links, (groups[0][table.rows()], groups[1][table.columns]), table.values)
        seen = [np.bincount(g, v.frequency) for g, v in zip(groups, sides, strict=True)]
        links *= links > unsupervised.LEAST_LINKS + unsupervised.LEAST_SHARE * np.minimum.outer(
            *seen
        )
        i, j = np.ix_(groups[0][words[0]], groups[1][words[1]])
        count, source, target = links[i, j], links.sum(axis=1)[i], links.sum(axis=0)[j]
        given = count / (seen[0][i] + 1), count / (seen[1][j] + 1)
        expected |= {
            f"{name}.given_source": given[0] ** 0.5,
            f"{name}.given_target": given[1] ** 0.5,
            f"{name}.count": count / (count + 2),
            f"{name}.log_product": log_probability(given[0] * given[1]),
        }
        totals = (source + 3) * (target + 3)
        backoff = (1 - source * target / totals) * (association + base[1] * (view == 0))
        association = count**2 / (count + 0.15) * links.sum() / totals + backoff
    return expected, association + 0.02


@pytest.fixture(scope="module")
def features(example):
    pair = SOURCE, TARGET
    lines = [*example.read_text("utf-8").splitlines(), pair]
    statistics, found = described(lines, pair, tuple((glossary(own),) for own in LISTED))
    n, m = len(SOURCE), len(TARGET)
    sentences = [[side.lower().split() for side in line.split("|||")] for line in lines[:-1]]
    sentences.append([[token.lower() for token in side] for side in pair])

    def dice(a, b):
        has = np.array([(a.lower() in source, b.lower() in target) for source, target in sentences])
        return 2 * has.all(axis=1).sum() / has.sum()

    def shared_gloss(a, b):
        a, b = LISTED[0].get(a.lower(), (0, -1, 0)), LISTED[1].get(b, (0, -2, 0))
        return a[2] * b[2] * (a[1] == b[1])

    def consonants(token):
        return [letter for letter in token.lower() if letter not in "aeiouy"]

    ranks = [
        [v.words.index(t.lower()) + 1 for t in own]
        for v, own in zip(statistics.vocabularies, pair, strict=True)
    ]
    distance = abs((np.arange(n)[:, None] + 0.5) / n - (np.arange(m) + 0.5) / m)
    gloss = each(shared_gloss)
    expected = {
        "dice": each(dice),
        "next_dice": shifted(each(dice), 1, 1),
        "distance": distance,
        "distance_squared": distance**2,
        "distance_root": distance**0.5,
        "dice_by_proximity": each(dice) * (1 - distance),
        "same_token": each(lambda a, b: a == b),
        "same_spelling": each(lambda a, b: a.lower() == b),
        "same_consonants": each(lambda a, b: consonants(a) == consonants(b)),
        "common_subsequence": each(lambda a, b: subsequence(a.lower(), b) / max(len(a), len(b))),
        "common_prefix": each(
            lambda a, b: sum(a.lower()[:k] == b[:k] for k in range(1, min(len(a), len(b)) + 1)) / 6
        ),
        "both_short": each(lambda a, b: max(len(a), len(b)) < 4),
        "log_rank_difference": abs(np.subtract.outer(*map(rough_log, ranks))) / 8,
        "bias": 1,
        "log_length_ratio": rough_log((n + 2) / (m + 2)),
        "gloss.weight": gloss,
        "gloss.diagonal": shifted(gloss, -1, -1) + shifted(gloss, 1, 1),
    }
    # Bigrams are hashed, so few are sure: mu us se eu um and mu us se eo, with the ends.
    expected["bigram_dice"] = np.where(expected["same_spelling"], 1, found["bigram_dice"])
    expected["bigram_dice"][1, 2] = 2 * 4 / 13
    tokens = [token_features(s, statistics, found["hmm.mean"] ** 2, gloss) for s in (0, 1)]
    rarity = 1 - np.maximum(found["source.commonness"], found["target.commonness"])
    spelling = 1 + 1500 * np.maximum(found["bigram_dice"] - 0.3, 0) ** 2
    counts, association = count_features(statistics, (spelling, 50 * gloss * 2 ** (7 * rarity)))
    expected |= counts | {"association": rough_log(association + 0.01) / 8}

    weights = (
        association
        * unsupervised._diagonals(statistics.counts.diagonals)[
            (np.float32(distance) * 32 + 1e-5).astype(int)
        ]
    )
    for side, name in enumerate(("source", "target")):
        null = unsupervised._null_odds(statistics.counts.sides[side].word_statistics)[
            np.array(ranks[side]) - 1
        ]
        total = weights.sum(axis=1 - side) + null * (m, n)[side]
        expected[f"ibm2.{name}"] = weights / np.expand_dims(total, 1 - side)
        # test_hmm.py has the posteriors themselves.
        expected[f"hmm.{name}"] = found[f"hmm.{name}"] / found[f"hmm.{name}"].sum(
            1 - side, keepdims=True
        ).clip(1)
        expected |= {f"{name}.{key}": values for key, values in tokens[side].items()}
        for way, step in (("previous", -1), ("next", 1)):
            move = (step, 0)[:: 1 - 2 * side]
            expected[f"hmm.{way}_{name}"] = shifted(found[f"hmm.{name}"], *move)
            expected[f"gloss.{way}_{name}"] = shifted(gloss, *move)
            expected[f"association.{way}_{name}"] = (
                rough_log(shifted(association, *move) + 0.01) / 8
            )
    for model in ("hmm", "ibm2"):
        source, target = found[f"{model}.source"], found[f"{model}.target"]
        expected[f"{model}.mean"] = (source * target) ** 0.5
        expected[f"{model}.log_source"], expected[f"{model}.log_target"] = map(
            log_probability, (source, target)
        )
    p = (found["hmm.source"] + found["hmm.target"]) / 2
    expected |= {f"window.{a}.{b}": shifted(p, a, b, 1) for a in range(-2, 3) for b in range(-2, 3)}
    expected |= {f"row.{name}": values for name, values in row_features(p).items()}
    expected |= {f"column.{name}": values.T for name, values in row_features(p.T).items()}
    return found, expected


@pytest.mark.parametrize("name", FEATURES)
def test_feature(features, name):
    found, expected = (own[name] for own in features)
    np.testing.assert_allclose(found, np.broadcast_to(expected, found.shape), atol=4e-3)


@pytest.mark.parametrize(
    ("entry", "token", "least", "most"),
    [
        ("Haus", "HAUS", 1, 1),
        ("Katze", "Katzen", 0.7, 0.9),  # An inflection.
        ("Katze", "Hauskatze", 0.5, 0.7),  # A compound.
        ("Katze", "Kater", 0, 0),
        ("软件", "软件包", 0.5, 0.9),
        ("系统", "操作系统", 0.5, 0.7),
        ("読む", "読", 0.5, 0.7),
        ("집", "집에서", 0.4, 0.6),  # A particle.
        ("nach Hause", "Hause", 0.7, 0.72),  # A phrase.
    ],
)
def test_a_token_takes_the_glosses_of_related_words(entry, token, least, most):
    pair = ["word"], [token]
    dictionaries = [read_dictionary([("word", entry)])]
    glossaries = with_dictionaries(NO_GLOSSARIES, dictionaries, pair, ("en", "und"))
    assert least - 1e-6 <= described([pair], pair, glossaries)[1]["gloss.weight"] <= most + 1e-6

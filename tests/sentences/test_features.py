"""Each input of the two networks, by name, on a case that is worked out here."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from interlign._core import sentences as core
from interlign.execution.runner import Runner
from interlign.lexicon.priors import TermLinks
from interlign.sentences.config import SentenceConfig
from interlign.sentences.corpus import split_corpus
from interlign.sentences.features import Featuriser
from interlign.sentences.learning import Learner
from interlign.sentences.model import Beads
from interlign.sentences.priors import LINK_FEATURES, LinkKinds, link_tables
from interlign.sentences.weights import default_weights

SOURCE = ["aa bb cc dd 12 ee hh?", "aa bb gg cc mm hh nn?", "bb cc", "bb ee", "ee aa"]
TARGET = ["pp qq ss rr tt uu vv ww zz 34 56 ii yy?", "pp tt", "qq rr tt", "qq tt", "tt pp"]
LINKS = [
    ("aa", "pp", 0.8),
    ("bb", "qq", 0.7),
    ("cc", "rr", 0.6),
    ("dd", "ss", 0.5),
    ("hh", "ii", 0.3),
    ("hh", "yy", 0.25),
]
MISS = {"ee": 0.8, "tt": 0.85, "uu": 0.7, "12": 0.6, "34": 0.65}


def featurise(texts):
    corpora = [split_corpus([([0], ["\n".join(t)])], "und", "und", True, Runner(1)) for t in texts]
    featurisers = list(map(Featuriser, corpora))
    batches = [f.read(c, np.zeros(1, int)) for f, c in zip(featurisers, corpora, strict=True)]
    return featurisers, batches, [f.terms.lines().decode().split() for f in featurisers]


def term_links(words, rows):
    ends = (np.array([words[k].index(row[k]) for row in rows], np.int32) for k in (0, 1))
    return TermLinks(*ends, np.array([row[2] for row in rows], np.float32))


@pytest.fixture(scope="module")
def link_features():
    texts = ["aa bb cc dd", "aa bb gg", "bb cc", "bb"], ["pp qq rr ss vv", "pp qq", "qq rr", "qq"]
    featurisers, batches, words = featurise(texts)
    kinds = [
        [("bb", "pp", 0.5), ("bb", "qq", 1), ("aa", "pp", 0.25)],
        [("bb", "pp", 0.4), ("cc", "rr", 0.3)],
        [("dd", "ss", 1)],
        [("gg", "vv", 0.6)],
    ]
    table = link_tables(featurisers, LinkKinds(*(term_links(words, k) for k in kinds)), batches)[0]
    ends = table.links.tocoo()
    names = [words[0][i] + words[1][j] for i, j in zip(ends.row, ends.col, strict=True)]
    return {
        name: dict(zip(names, table.features[:, k], strict=True))
        for k, name in enumerate(LINK_FEATURES)
    }


@pytest.mark.parametrize("name", LINK_FEATURES)
def test_link_feature(link_features, name):
    log = math.log
    expected = {
        "listed": {"bbpp": 1, "bbqq": 1, "aapp": 1},
        "log_listed_weight": {"bbpp": log(0.5), "aapp": log(0.25)},
        "built_in": {"bbpp": 1, "ccrr": 1},
        "log_built_in_weight": {"ccrr": log(0.3)},
        "listed_and_built_in": {"bbpp": 1},
        "same_spelling": {"ddss": 1},
        "cognate": {"ggvv": 1},
        "cognate_cosine": {"ggvv": 0.6},
        "log_frequency_ratio": {"bbpp": log(1.5 / 3.5)},
        "log_alternatives": {
            link: log(1 + total)
            for link, total in [
                ("bbpp", 1.5),
                ("bbqq", 1.5),
                ("aapp", 0.25),
                ("ccrr", 0.3),
                ("ddss", 1),
                ("ggvv", 0.36),
            ]
        },
        "log_claim_share": {
            "bbpp": log(0.55 / (0.55 + 0.25 * 1.5 / 3.5)),
            "aapp": log(0.3 / (0.3 + 0.5 * 3.5 / 1.5)),
        },
    }[name]
    assert link_features[name] == pytest.approx(
        dict.fromkeys(link_features[name], 0) | expected, abs=1e-5
    )


def miss(word):
    return MISS.get(word, 1 - sum(p for *pair, p in LINKS if word in pair))


def explain(side, i, j):
    """The sums over sentence j's terms given sentence i of `side`, after cpp/sentences/pair.hpp."""
    own, other = (
        [line.strip("?").split() for line in text] for text in (SOURCE, TARGET)[:: 1 - 2 * side]
    )
    everything, given, terms = [w for line in own for w in line], own[i], other[j]
    scale = 0.06 * len(given) + 0.5
    sums, shortfall, last = {}, 0, -1
    for q, term in enumerate(terms):
        plain = placed = strongest = 0
        for *pair, chance in LINKS:
            if pair[1 - side] == term and pair[side] in given:
                frequency = (everything.count(pair[side]) + 1) / (len(everything) + 1000)
                gain, place = chance / frequency / (len(given) + 0.5), given.index(pair[side])
                away = abs(place + 0.5 - (q + 0.5) * len(given) / len(terms))
                peak = max(1, len(given) * math.tanh(0.5 / scale))
                near = gain * (0.1 + 0.9 * peak * math.exp(-away / scale))
                plain, placed = plain + gain, placed + near / (1 + gain / 20)
                if near > strongest:
                    strongest, p = near, place
        evidence, found = math.log(miss(term) + placed), strongest > 0.5
        rare = sum(term in line for line in other) <= 2
        shortfall = max(shortfall + 0.5 - evidence, 0)
        sums["shortfall"] = max(sums.get("shortfall", 0), shortfall)
        for name, value in {
            "plain": math.log(miss(term) + plain),
            "positional": evidence,
            "negative": min(evidence, 0),
            "translated": found,
            "rare_translated": found and rare,
            "in_order": found and last < p <= last + 3,
            "missed": (not found) * (1 - miss(term)),
            "rare_missed": (not found and rare) * (1 - miss(term)),
            "unknown_missed": not found and miss(term) > 0.9,
            "numbers_missed": not found and term.isdigit(),
        }.items():
            sums[name] = sums.get(name, 0) + value
        last = p if found else last
    return sums


def expected_features(model):
    def lengths(i, j):
        sizes = [len(line.strip("?")) + 2 for line in (SOURCE[i], TARGET[j])]
        sharp = [
            (model.length_spread**2 + model.config.length_noise / size) ** -0.5 for size in sizes
        ]
        return (math.log(sharp[0] * sharp[1]) - abs(math.log(sizes[0] / sizes[1])) * sum(sharp)) / 2

    def endings(i, j):
        return math.log(1.5 if ("?" in SOURCE[i]) == ("?" in TARGET[j]) else 0.5)

    def evidence(i, j):
        return (
            (explain(0, i, j)["plain"] + explain(1, j, i)["plain"]) / 2
            + lengths(i, j)
            + endings(i, j)
        )

    for i, j in ((0, 0), (1, 0)):
        sums, own = (explain(0, i, j), explain(1, j, i)), evidence(i, j)
        terms = (len(SOURCE[i].split()) + len(TARGET[j].split())) / 2
        competitors = [max(e, -3) for e in (evidence(i, 1), evidence(1 - i, 0))]
        positional = (sums[0]["positional"] + sums[1]["positional"]) / 2
        yield {
            f"{name}_{pick.__name__}": pick(side[name] for side in sums) / terms**0.5
            for name in sums[0]
            for pick in (min, max)
        } | {
            "evidence": own,
            "evidence_by_root_terms": own / terms**0.5,
            "evidence_by_terms": own / terms,
            "positional_by_terms": positional / terms,
            "positional": positional,
            "lengths": lengths(i, j),
            "endings": endings(i, j),
            "competitor_min": min(*competitors, 15),
            "competitor_max": min(max(competitors), 15),
            "margin": max(own - max(competitors), 0),
            "deficit": max(max(competitors) - own, 0),
            "root_terms": terms**0.5,
            "inverse_root_terms": terms**-0.5,
            "log_sentences": math.log(30),
        }


@pytest.fixture(scope="module")
def pair_features():
    featurisers, batches, words = featurise((SOURCE, TARGET))
    links = term_links(words, LINKS)
    tables = link_tables(featurisers, LinkKinds(links, links, links, links), batches)
    learner = Learner(featurisers, tables, batches, default_weights(), SentenceConfig(), 1)
    model = learner.estimate(Beads.none(), 0, SentenceConfig())
    matrix = sparse.csr_array((links.weight, (links.source, links.target)), tuple(map(len, words)))
    for side, own in enumerate((matrix, matrix.T.tocsr())):
        misses, frequency = [*map(miss, words[side])], [0.001] * len(words[side])
        model.sides[side] = model.sides[side]._replace(links=own, miss=misses, frequency=frequency)
    model = replace(model, length_spread=0.8)
    ends, found = model.features(batches, np.array([[0, 0], [1, 0], [0, 1], [1, 1]]), 1)
    assert ends.T[:2].tolist() == [[0, 0], [1, 0]]
    return found[:2], list(expected_features(model))


@pytest.mark.parametrize("name", core.FEATURES)
def test_pair_feature(pair_features, name):
    found, expected = pair_features
    values = [own[name] for own in expected]
    assert found[:, core.FEATURES.index(name)].tolist() == pytest.approx(values, abs=2e-3)
    # No other feature has these values, so none can take its place unseen.
    twins = [other for other in core.FEATURES if [own[other] for own in expected] == values]
    assert twins == [name]

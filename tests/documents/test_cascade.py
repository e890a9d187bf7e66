"""The first round of large pools, on pools that are only called large."""

from dataclasses import replace

import numpy as np
import pytest

import interlign
from interlign.documents.config import AutoConfig, CascadeConfig
from interlign.documents.methods import auto, cascade
from interlign.documents.retrieve.lexical import Hits

CONFIG = AutoConfig(large_pool=100, cascade=CascadeConfig(pilot=200, audited=50, sampled=100))


def collections(pairs, singles, shared, twins=0, words=600):
    """Partners share so many of their 40 words; `twins` pairs differ from the first in a few."""
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("bcdfgklmnprst"), (words, 7))]
    drafts = rng.integers(0, len(words), (2, pairs + singles, 40))
    drafts[0, 1:twins, 5:] = drafts[0, 0, 5:]
    drafts[1, :pairs, :shared] = drafts[0, :pairs, :shared]
    foreign = [word.translate(str.maketrans("bcdfgklmnprst", "aeiouyhjqvwxz")) for word in words]
    source, target = (
        {int(n): " ".join(vocabulary[k] for k in side[n]) for n in rng.permutation(len(side))}
        for side, vocabulary in zip(drafts, (words, foreign), strict=True)
    )
    return source, target, list(zip(words, foreign, strict=True))


@pytest.fixture
def rounds(monkeypatch):
    """How many candidates each round compared."""
    sizes, decode = [], auto.decode
    monkeypatch.setattr(auto, "decode", lambda *a: sizes.append(len(a[1])) or decode(*a))
    return sizes


def right_and_wrong(inputs, pairs, config=CONFIG, **options):
    found = interlign.align(*inputs, no_lexicon=True, config=config, **options).pairs
    right = sum(a == b and int(a) < pairs for a, b in zip(found.source, found.target, strict=True))
    return right, len(found) - right


@pytest.mark.parametrize("twins", [0, 12])
def test_documents_that_plainly_have_no_partner_are_not_compared(rounds, twins):
    assert right_and_wrong(collections(2000, 2000, 36, twins), 2000) == (2000, 0)
    assert len(rounds) == 1
    assert rounds[0] < 3000


def test_weak_pairs_among_clear_ones_are_not_skipped(rounds):
    source, target, words = collections(2000, 2000, 36, words=6000)
    for key in range(200):
        target[key] = " ".join(target[key].split()[:5] + target[2000 + key].split()[20:])
    usual = right_and_wrong((source, target, words), 2000, AutoConfig())
    right, wrong = right_and_wrong((source, target, words), 2000)
    assert right - wrong >= usual[0] - usual[1] - 6


def test_a_twin_of_the_partner_keeps_a_pair_from_being_frozen():
    """Every query has two strong hits, and so a clear margin over its fourth."""
    scores = np.float32([1, 0.97, 0.2, 0.2]) + np.random.default_rng(0).random((5000, 4)) / 100
    hits = Hits(0, np.arange(5000), np.arange(20_000, dtype=np.int32), np.full(5000, 4), scores)
    assert not len(cascade._clear_pairs(hits, np.sort(hits.decoy_gaps), 0, CONFIG))


def test_pairs_that_the_full_round_refuses_do_not_stay_frozen(monkeypatch):
    def wrongly(hits, *_):
        pairs = hits.best(hits.counts > 0)
        return replace(pairs, cols=np.roll(pairs.cols, 1))[::2]

    monkeypatch.setattr(cascade, "_clear_pairs", wrongly)
    assert right_and_wrong(collections(400, 400, 36), 400) == (400, 0)


def test_weak_pairs_get_the_ordinary_rounds(rounds):
    inputs = collections(400, 100, 3, words=6000)
    right, wrong = right_and_wrong(inputs, 400)
    assert len(rounds) > 1
    usual = right_and_wrong(inputs, 400, AutoConfig())
    assert right - wrong >= usual[0] - usual[1] - 20 > 100


def test_the_cascade_does_not_depend_on_the_threads():
    inputs = collections(1500, 500, 30)
    one, three = (
        interlign.align(*inputs, no_lexicon=True, config=CONFIG, threads=n).pairs for n in (1, 3)
    )
    assert list(one) == list(three)

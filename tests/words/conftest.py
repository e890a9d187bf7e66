from pathlib import Path

import numpy as np
import pytest

import interlign

EXAMPLES = Path(__file__).parents[2] / "examples" / "words"


@pytest.fixture(scope="session")
def example():
    return EXAMPLES / "bitext.txt"


@pytest.fixture(scope="session")
def example_gold():
    return EXAMPLES / "gold.txt"


@pytest.fixture(scope="session")
def aligned(example):
    return interlign.align_words(example)


@pytest.fixture(scope="session")
def invented():
    """Two invented languages with unrelated spellings, as (pairs, gold links).

    Neighbouring words change places at random, and every seventh word takes two to translate.
    """
    random = np.random.default_rng(0)
    source_words, target_words = (
        ["".join(random.choice(list(letters), 6)) for _ in range(600)]
        for letters in ("abdefghklm", "nopqrstuvx")
    )
    chances = 1 / np.arange(3, 303)
    pairs, gold = [], []
    for _ in range(900):
        words = random.choice(300, random.integers(3, 24), p=chances / chances.sum())
        target, links = [], set()
        for i in np.argsort(np.arange(len(words)) + random.uniform(0, 2, len(words))).tolist():
            for part in range(1 + (words[i] % 7 == 6)):
                links.add((i, len(target)))
                target.append(target_words[words[i] + 300 * part])
        pairs.append(([source_words[word] for word in words], target))
        gold.append(links)
    return pairs, gold

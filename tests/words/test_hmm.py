"""The vector code against plain NumPy."""

import numpy as np
import pytest

from interlign import _core
from interlign.words import supervised, unsupervised
from interlign.words.arrays import SparseTable, texts_of
from interlign.words.bitext import Bitext
from interlign.words.scorer import Stage, default_scorer
from interlign.words.statistics import learn_statistics

core = _core.words
REACH = 7


@pytest.fixture(scope="module")
def trained(invented):
    pairs = invented[0][:200]
    bitext = Bitext(pairs)
    statistics, forms = learn_statistics(bitext, None, unsupervised.SCHEDULE, 1)
    return pairs, statistics, texts_of(bitext.blocks[0], forms)


def dense(table):
    matrix = np.zeros((len(table.offsets) - 1, table.width))
    matrix[table.rows(), table.columns] = table.values
    return matrix


def plain_hmm(association, null, jumps_from, jumps_into):
    """Posteriors [emitted, given]. The arguments have the start and end marks."""
    steps, states = association.shape
    jump = np.arange(states) - np.arange(states)[:, None]
    linking, staying = [], []
    for step in range(1, steps):
        weights = jumps_from * jumps_into[step]
        near = np.take_along_axis(weights, np.clip(jump + REACH, 0, 2 * REACH), axis=1)
        linking.append((near * (abs(jump) <= REACH) + weights[:, -1:] / states) * association[step])
        staying.append(null[step] * np.eye(states))
    forward, backward = [np.eye(states)[0]], [np.ones(states)]
    for step in range(steps - 1):
        forward.append(forward[-1] @ (linking[step] + staying[step]))
        backward.insert(0, (linking[-1 - step] + staying[-1 - step]) @ backward[0])
    rows = [forward[step] @ linking[step] * backward[step + 1] for step in range(steps - 2)]
    return np.array(rows)[:, 1:-1] / forward[-1].sum()


@pytest.mark.parametrize(("n", "m"), [(1, 1), (1, 20), (14, 15), (33, 9)])
def test_hmm_posteriors(each_isa, n, m):
    random = np.random.default_rng(n)
    size, floats = 12, np.float32
    links = (random.random((size, size)) < 0.4) * random.uniform(1, 9, (size, size))
    rows, columns = links.nonzero()
    offsets = np.searchsorted(rows, np.arange(size + 1))
    table = SparseTable(
        links[rows, columns].astype(floats), columns.astype(np.int32), offsets, size
    )
    # With full interpolation in the words' own counts, prefixes and spellings play no part.
    sides = [
        unsupervised.SideParameters(
            [np.ones((size, 3), floats)] * 3,
            random.uniform(0.05, 1, size).astype(floats),
            *random.uniform(0.02, 0.2, (2, core.JUMP_CLASSES, core.JUMPS)).astype(floats),
        )
        for _ in range(2)
    ]
    parameters = core.Parameters([table] * 3, sides, np.ones(core.DIAGONALS, floats), 1)
    statistics = core.BitextStatistics(parameters, table, [np.zeros((size, 10), floats)] * 2)
    words = [random.integers(size, size=length, dtype=np.int32) for length in (n, m)]
    forms = core.forms(["a"] * size, ["a"] * size, np.tile(np.arange(size), (3, 1)), [False] * size)
    block = Bitext([("a " * n, "a " * m)]).blocks[0]
    texts = texts_of(block._replace(source_tokens=words[0], target_tokens=words[1]), [forms] * 2)
    features = statistics.describe(texts, [], True, 1)[3].reshape(n, m, -1)

    counts = links[np.ix_(*words)]
    np.testing.assert_allclose(features[:, :, 0], counts, rtol=1e-6)
    association = np.pad(counts**2 / (counts + 0.15) + 0.02, 1)
    association[0, 0] = association[-1, -1] = 1
    marked = [np.pad(own, 1, constant_values=-1) for own in words]
    for side in (0, 1):
        expected = plain_hmm(
            association.T if side else association,
            np.pad(sides[side].null[words[side]], 1),
            sides[1 - side].jumps_from[marked[1 - side]].astype(float),
            sides[side].jumps_into[marked[side]],
        )
        found = features[:, :, core.PAPER_FEATURES + side]
        np.testing.assert_allclose(found.T if side else found, expected, atol=1e-4)


def test_dice_coefficients(trained):
    pairs, statistics, _ = trained
    present = [
        np.array([[word in pair[side] for pair in pairs] for word in vocabulary.words], float)
        for side, vocabulary in enumerate(statistics.vocabularies)
    ]
    dice = 2 * present[0] @ present[1].T / np.add.outer(*(own.sum(axis=1) for own in present))
    clear = abs(dice - unsupervised.LEAST_DICE) > 1e-6
    expected = dice * (dice > unsupervised.LEAST_DICE)
    np.testing.assert_allclose(dense(statistics.dice)[:-1, :-1][clear], expected[clear], atol=1e-6)


def test_the_core_runs_the_network_that_python_fits(each_isa, trained):
    _, statistics, texts = trained
    *earlier, last = default_scorer().stages
    random = np.random.default_rng(0)
    shape = supervised.OWN_WORDS + 1, len(last.network.layers[0].bias)
    tables = [
        random.standard_normal(s, np.float32)
        for s in (shape, shape, (supervised.OWN_PAIRS + 1,) * 2)
    ]
    for table in (*tables, tables[2].T):
        table[-1] = 0
    last = Stage(last.network, *tables)
    scored = statistics.score(texts, [*earlier, last], -np.inf, 2)
    examples, _ = supervised.GoldLinks(statistics, texts, scored).examples(earlier, 1)
    np.testing.assert_allclose(scored.values, supervised._forward(last, examples, 0)[0], atol=1e-3)

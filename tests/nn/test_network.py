import pickle

import numpy as np
import pytest

from interlign.errors import InputError
from interlign.nn import Adam, Network, Weights, average, fit_logistic

NAMES = tuple("abcdefghijklmnopqrs")
SHAPES = [(), (1,), (32,), (70,), (100, 9)]


def network(hidden, seed=0):
    random = np.random.default_rng(seed)
    start = Network.random(NAMES, hidden, random)
    return start.with_parameters([p + random.normal(0, 0.1, p.shape) for p in start.parameters])


def features(rows):
    return np.random.default_rng(1).standard_normal((rows, len(NAMES)), np.float32)


def reference(parameters, values, shift=0):
    values = values.astype(float) @ parameters[0] + parameters[1] + shift
    for weights, bias in zip(parameters[2::2], parameters[3::2], strict=True):
        values = np.maximum(values, 0) @ weights + bias
    return values[:, 0]


@pytest.mark.parametrize("hidden", SHAPES)
def test_scores_match_numpy_whatever_the_rows_and_threads(hidden, each_isa):
    net, x = network(hidden), features(7001)
    scores = net(x)
    np.testing.assert_allclose(scores, reference(net.parameters, x), atol=1e-4)
    assert np.array_equal(scores, net(x, threads=3))
    assert np.array_equal(scores[5:12], net(x[5:12]))
    assert net(x[:0]).shape == (0,)
    with pytest.raises(ValueError, match="column"):
        net(x[:, 1:])


@pytest.mark.parametrize("hidden", SHAPES)
def test_backward_matches_finite_differences(hidden):
    net, x, random = network(hidden), features(50), np.random.default_rng(2)
    shift = random.standard_normal((50, len(net.layers[0].bias)), np.float32) * bool(hidden)
    slopes = random.normal(size=50)
    gradient = net.backward(net.forward(x, shift), slopes)
    arrays = [*net.parameters, shift]
    for k, found in enumerate([*gradient.parameters, gradient.shift]):
        step = random.normal(size=found.shape) * 1e-7
        *moved, moved_shift = (a + step if n == k else a for n, a in enumerate(arrays))
        change = reference(moved, x, moved_shift) - reference(net.parameters, x, shift)
        assert slopes @ change == pytest.approx((found * step).sum(), rel=1e-3)


@pytest.mark.parametrize("hidden", SHAPES)
def test_rewritten_networks_keep_their_scores(hidden):
    nets, x = [network(hidden, seed) for seed in range(3)], features(20)
    net = nets[0]
    assert average(nets)(x) == pytest.approx(np.mean([n(x) for n in nets], axis=0), abs=1e-4)
    assert np.array_equal(pickle.loads(pickle.dumps(net))(x), net(x))
    mean, deviation = x.mean(axis=0), x.std(axis=0)
    expected = net((x - mean) / deviation)
    assert net.unstandardised(mean, deviation)(x) == pytest.approx(expected, abs=1e-4)
    x[:, 0] = 3
    assert net.given({"a": 3})(x[:, 1:]) == pytest.approx(net(x), abs=1e-4)


def test_fit_learns_exclusive_or():
    x = features(2000)[:, :2] * 50 + 100
    labels = ((x[:, 0] > 100) ^ (x[:, 1] > 100)).astype(np.float32)
    net = fit_logistic("xy", [16], x, labels, np.random.default_rng(0), steps=300, rate=0.03)
    assert ((net(x) > 0) == labels).mean() > 0.97


@pytest.mark.parametrize(("anchored", "expected"), [(False, 0), (True, 1)])
def test_decay_pulls_to_zero_or_to_the_start(anchored, expected):
    values = np.ones(1, np.float32)
    optimiser = Adam([values], 200, 0.1, 2, anchored=anchored)
    for _ in range(200):
        optimiser.step([np.zeros(1, np.float32)])
    assert values[0] == pytest.approx(expected, abs=1e-3)


def test_a_file_is_arranged_by_name_and_refuses_other_inputs(tmp_path):
    net, x, path = network((8,)), features(9), tmp_path / "test.weights"
    Weights({"first": net}, {"range": np.arange(3)}, {"data": ["toy"]}).save(path)
    loaded = Weights.load(path, {"first": NAMES[::-1]})
    assert loaded.networks["first"](x[:, ::-1]) == pytest.approx(net(x), abs=1e-5)
    assert (loaded.arrays["range"].tolist(), loaded.provenance) == ([0, 1, 2], {"data": ["toy"]})
    for inputs, message in [
        ({"first": NAMES[1:]}, "not computed: a"),
        ({"first": (*NAMES, "new")}, "no weights for the inputs new"),
        ({"second": NAMES}, "no network 'second'"),
    ]:
        with pytest.raises(InputError, match=message):
            Weights.load(path, inputs)
    net.parameters[0][0, 0] = np.nan
    Weights({"first": net}).save(path)
    with pytest.raises(InputError, match="damaged"):
        Weights.load(path, {"first": NAMES})

"""Gradient descent."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from interlign.nn.network import Floats, Network


def sigmoid(scores: ArrayLike) -> Floats:
    return np.asarray((1 + np.tanh(np.asarray(scores) / 2)) / 2, np.float32)


class Adam:
    """Kingma and Ba (2015), with decoupled weight decay and a rate that falls to 0 over `steps`.

    It changes `parameters` in place. Decay pulls them towards 0, or with `anchored` towards their
    first values.
    """

    def __init__(
        self,
        parameters: Sequence[Floats],
        steps: int,
        rate: float,
        decay: float = 0.0,
        *,
        anchored: bool = False,
        epsilon: float = 1e-6,
    ) -> None:
        self._steps, self._rate, self._decay, self._epsilon = steps, rate, decay, epsilon
        self._state = [(p, p * anchored, np.zeros_like(p), np.zeros_like(p)) for p in parameters]
        self._step = 0

    def step(self, gradients: Sequence[Floats]) -> None:
        rate = self._rate * max(0, 1 - self._step / self._steps)
        self._step += 1
        first, second = 1 - 0.9**self._step, 1 - 0.99**self._step
        for (values, anchor, mean, square), slope in zip(self._state, gradients, strict=True):
            mean += 0.1 * (slope - mean) + 1e-20  # The constant keeps off slow denormal numbers.
            square += 0.01 * (slope * slope - square) + 1e-20
            direction = mean / first / (np.sqrt(square / second) + self._epsilon)
            values -= rate * (direction + self._decay * (values - anchor))


def fit_logistic(
    inputs: Sequence[str],
    hidden: Sequence[int],
    features: Floats,
    labels: Floats,
    random: np.random.Generator,
    *,
    weights: ArrayLike | None = None,
    steps: int = 8000,
    rate: float = 0.004,
    decay: float = 0.05,
    batch: int = 512,
) -> Network:
    """A new network that minimises the cross-entropy of its log odds with labels from 0 to 1.

    Rows are drawn in proportion to `weights`. Features are standardised for the fit alone.
    """
    sample = features[:: len(features) // 50_000 + 1].astype(np.float32)
    mean, deviation = sample.mean(axis=0), sample.std(axis=0) + np.float32(0.02)
    network = Network.random(inputs, hidden, random)
    optimiser = Adam(network.parameters, steps, rate, decay)
    chances = np.ones(len(labels)) if weights is None else np.asarray(weights, float)
    for rows in random.choice(len(labels), (steps, batch), p=chances / chances.sum()):
        trace = network.forward((features[rows] - mean) / deviation)
        errors = (sigmoid(trace.scores) - labels[rows]) / batch
        optimiser.step(network.backward(trace, errors).parameters)
    return network.unstandardised(mean, deviation)

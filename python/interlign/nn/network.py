"""A multilayer perceptron with rectified hidden layers, named inputs and one output."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from interlign import _core

Floats = NDArray[np.float32]


class Layer(NamedTuple):
    weights: Floats  # [input, unit]
    bias: Floats


class Trace(NamedTuple):
    """A forward pass: its scores, and the input of each layer."""

    scores: Floats
    activations: list[Floats]


class Gradient(NamedTuple):
    parameters: list[Floats]  # In the order of Network.parameters.
    shift: Floats  # [row, unit]: with respect to the first layer's sums.


@dataclass(frozen=True, eq=False)
class Network:
    """The last layer has one unit and is not rectified, so a single layer is a linear model.

    Features are a matrix with a column for each of `inputs`. cpp/nn computes the scores.
    """

    inputs: tuple[str, ...]
    layers: tuple[Layer, ...]

    def __post_init__(self) -> None:
        widths = [len(self.inputs), *(len(layer.bias) for layer in self.layers)]
        shapes = [(layer.weights.shape, layer.bias.ndim) for layer in self.layers]
        if not shapes or shapes != [(s, 1) for s in pairwise(widths)] or widths[-1] != 1:
            raise ValueError("the network's layers do not fit together")
        if 0 in widths[1:] or len(set(self.inputs)) < len(self.inputs):
            raise ValueError("a layer of the network is empty, or two inputs have one name")

    @classmethod
    def random(
        cls, inputs: Sequence[str], hidden: Sequence[int], random: np.random.Generator
    ) -> "Network":
        """LeCun's initialisation; the last layer is smaller, so that scores start near zero."""
        layers: list[Layer] = []
        for depth, width in pairwise([len(inputs), *hidden, 1]):
            scale = depth ** (-0.5 if len(layers) < len(hidden) else -1.0)
            weights = random.standard_normal((depth, width), np.float32) * np.float32(scale)
            layers.append(Layer(weights, np.zeros(width, np.float32)))
        return cls(tuple(inputs), tuple(layers))

    @property
    def parameters(self) -> list[Floats]:
        """Each layer's weights and bias: the arrays themselves, for an optimiser to change."""
        return [array for layer in self.layers for array in layer]

    def with_parameters(self, parameters: Sequence[ArrayLike]) -> "Network":
        """A network of the same inputs, with copies of these arrays."""
        arrays = [np.array(array, np.float32, order="C") for array in parameters]
        return Network(self.inputs, tuple(map(Layer, arrays[::2], arrays[1::2])))

    def __call__(self, features: Floats, threads: int = 1) -> Floats:
        """The score of each row, which depends on neither the other rows nor `threads`."""
        return _core.nn.forward(self, features, None, False, threads)[0]

    def forward(self, features: Floats, shift: Floats | None = None) -> Trace:
        """For `backward`. `shift`, [row, unit], is added to the first hidden layer's sums."""
        scores, hidden = _core.nn.forward(self, features, shift, True, 1)
        return Trace(scores, [np.asarray(features, np.float32), *hidden])

    def backward(self, trace: Trace, score_gradient: ArrayLike) -> Gradient:
        """The gradient of a loss, given its derivative with respect to each score."""
        delta = np.asarray(score_gradient, np.float32)[:, None]
        parameters: list[Floats] = []
        for index, values in reversed(list(enumerate(trace.activations))):
            parameters[:0] = [values.T @ delta, delta.sum(axis=0)]
            if index:
                weights = self.layers[index].weights.T
                delta = delta * weights if len(weights) == 1 else delta @ weights
                delta *= values > 0
        return Gradient(parameters, delta)

    def arranged(self, inputs: Sequence[str], *, allow_new: bool = False) -> "Network":
        """The same function of columns in this order. With `allow_new`, others weigh nothing."""
        unknown = [name for name in self.inputs if name not in inputs]
        new = [name for name in inputs if name not in self.inputs]
        if unknown:
            raise ValueError(f"it needs inputs that are not computed: {', '.join(unknown)}")
        if new and not allow_new:
            raise ValueError(f"it has no weights for the inputs {', '.join(new)}")
        weights, bias = self.layers[0]
        rows = np.zeros((len(inputs), len(bias)), np.float32)
        rows[[inputs.index(name) for name in self.inputs]] = weights
        return self._with_first(inputs, rows, bias)

    def given(self, constants: Mapping[str, float]) -> "Network":
        """The network of the other inputs, when these are the same in every row."""
        weights, bias = self.layers[0]
        shift = sum(value * weights[self.inputs.index(name)] for name, value in constants.items())
        free = [k for k, name in enumerate(self.inputs) if name not in constants]
        return self._with_first([self.inputs[k] for k in free], weights[free], bias + shift)

    def unstandardised(self, mean: ArrayLike, deviation: ArrayLike) -> "Network":
        """The network of x, if this one was fitted to (x - mean) / deviation."""
        weights = self.layers[0].weights / np.asarray(deviation, float)[:, None]
        shift = (np.asarray(mean)[:, None] * weights).sum(axis=0)
        return self._with_first(self.inputs, weights, self.layers[0].bias - shift)

    def _with_first(self, inputs: Sequence[str], *arrays: NDArray[Any]) -> "Network":
        first = Layer(*(np.ascontiguousarray(array, np.float32) for array in arrays))
        return Network(tuple(inputs), (first, *self.layers[1:]))


def average(networks: Sequence[Network]) -> Network:
    """One wider network whose score is the mean of theirs. They have equally many layers."""
    from scipy.linalg import block_diag

    first = networks[0]
    arranged = [network.arranged(first.inputs).layers for network in networks]
    *hidden, last = (list(zip(*layers, strict=True)) for layers in zip(*arranged, strict=True))
    parameters: list[Any] = []
    for weights, biases in hidden:
        joined = block_diag(*weights) if parameters else np.hstack(weights)
        parameters += [joined, np.concatenate(biases)]
    output = np.vstack(last[0]) if hidden else np.sum(last[0], axis=0)
    return first.with_parameters([*parameters, output / len(networks), np.mean(last[1], axis=0)])

"""The networks that score links, and their fitting by gradient descent.

The core runs them when it aligns (cpp/words/scorer.hpp).
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from interlign.words.arrays import Floats, Integers

_NONE: Floats = np.zeros((0, 0), np.float32)


class Layer(NamedTuple):
    weights: Floats
    bias: Floats


class Network(NamedTuple):
    """Rectified layers, then a weighted sum whose last weight is its bias.

    The tables belong to one bitext's commonest words: a word's row is added to the first layer,
    and a pair's cell to the score.
    """

    layers: list[Layer]
    output: Floats
    source_words: Floats = _NONE
    target_words: Floats = _NONE
    word_pairs: Floats = _NONE

    def arrays(self) -> list[Floats]:
        return [*self[1:], *(array for layer in self.layers for array in layer)]

    @classmethod
    def of(cls, arrays: list[Floats]) -> "Network":
        return cls(list(map(Layer, arrays[4::2], arrays[5::2])), *arrays[:4])


class Examples(NamedTuple):
    """Candidate links."""

    features: Floats
    source_words: Integers
    target_words: Integers
    truth: Floats
    weight: Floats

    def select(self, rows: Any) -> "Examples":
        return Examples(*(column[rows] for column in self))


class Descent(NamedTuple):
    steps: int
    rate: float
    decay: float  # How strongly each step pulls the weights back to where they started.
    word_rate: float = 0.0
    word_decay: float = 0.0
    dropout: float = 0.0
    batch: int = 256


def sigmoid(scores: Floats) -> Floats:
    return np.asarray((1 + np.tanh(scores / 2)) / 2, np.float32)


def random_network(widths: tuple[int, ...], random: np.random.Generator) -> Network:
    """`widths` are those of the input and of each layer."""
    layers = []
    for inputs, outputs in pairwise(widths):
        weights = random.standard_normal((inputs, outputs), np.float32) / inputs**0.5
        layers.append(Layer(weights, np.zeros(outputs, np.float32)))
    return Network(
        layers, random.standard_normal(widths[-1] + 1, np.float32) / np.float32(widths[-1])
    )


def with_word_tables(network: Network, words: int, pairs: int) -> Network:
    rows = np.zeros((words, len(network.layers[0].bias)), np.float32)
    cells = np.zeros((pairs, pairs), np.float32)
    return network._replace(source_words=rows, target_words=rows, word_pairs=cells)


def predict(network: Network, examples: Examples) -> Floats:
    return _forward(network, examples, 1.0)[0]


def _forward(network: Network, examples: Examples, kept: Any) -> tuple[Floats, list[Floats]]:
    """The scores, and each layer's input. `kept` multiplies the first layer's output."""
    inputs = [examples.features]
    for layer in network.layers:
        hidden = inputs[-1] @ layer.weights + layer.bias
        if len(inputs) == 1:
            for table, words in _word_tables(network, examples):
                known = words < len(table)
                hidden[known] += table[words[known]]
            hidden *= kept
        inputs.append(np.maximum(hidden, 0))
    scores = inputs[-1] @ network.output[:-1] + network.output[-1]
    known, cells = _cells(network, examples)
    scores[known] += network.word_pairs[cells]
    return scores, inputs


def _word_tables(network: Network, examples: Examples) -> list[tuple[Floats, Integers]]:
    tables = (network.source_words, network.target_words)
    words = (examples.source_words, examples.target_words)
    return [(table, word) for table, word in zip(tables, words, strict=True) if len(table)]


def _cells(network: Network, examples: Examples) -> tuple[Any, tuple[Integers, Integers]]:
    known = np.maximum(examples.source_words, examples.target_words) < len(network.word_pairs)
    return known, (examples.source_words[known], examples.target_words[known])


def _gradient(network: Network, examples: Examples, kept: Any) -> Network:
    """Of the mean cross-entropy."""
    scores, inputs = _forward(network, examples, kept)
    error = (sigmoid(scores) - examples.truth) / np.float32(len(scores))
    output = np.append(error @ inputs[-1], error.sum())
    layers: list[Layer] = []
    back = np.outer(error, network.output[:-1]) * (inputs[-1] > 0)
    for index in range(len(network.layers) - 1, 0, -1):
        layers.insert(0, Layer(inputs[index].T @ back, back.sum(axis=0)))
        back = (back @ network.layers[index].weights.T) * (inputs[index] > 0)
    back *= kept
    layers.insert(0, Layer(inputs[0].T @ back, back.sum(axis=0)))
    gradient = Network(layers, output, *map(np.zeros_like, network[2:]))
    for table, words in _word_tables(gradient, examples):
        table += (np.arange(len(table))[:, None] == words).astype(np.float32) @ back
    known, cells = _cells(network, examples)
    np.add.at(gradient.word_pairs, cells, error[known])
    return gradient


def descend(
    start: Network, examples: Examples, descent: Descent, random: np.random.Generator
) -> Network:
    """Adam with a rate that falls to zero, and decay towards `start`."""
    sizes = [array.size for array in start.arrays()]
    origin = np.concatenate([array.ravel() for array in start.arrays()])
    weights, mean, square = origin.copy(), np.zeros_like(origin), np.zeros_like(origin)
    parts = zip(np.split(weights, np.cumsum(sizes)[:-1]), start.arrays(), strict=True)
    network = Network.of([part.reshape(array.shape) for part, array in parts])
    lexical = np.repeat([1 <= index <= 3 for index in range(len(sizes))], sizes)
    rate = np.where(lexical, descent.word_rate, descent.rate).astype(np.float32)
    decay = np.where(lexical, descent.word_decay, descent.decay).astype(np.float32)
    masks = random.random((4 * descent.batch, len(start.layers[0].bias))) >= descent.dropout
    kept = (masks / (1 - descent.dropout)).astype(np.float32)
    chances = examples.weight.astype(np.float64)
    draws = random.choice(len(chances), (descent.steps, descent.batch), p=chances / chances.sum())
    for step in range(1, descent.steps + 1):
        batch = examples.select(draws[step - 1])
        arrays = _gradient(
            network, batch, kept[random.integers(3 * descent.batch) :][: descent.batch]
        ).arrays()
        gradient = np.concatenate([array.ravel() for array in arrays])
        mean += 0.1 * (gradient - mean) + 1e-20  # The constant keeps off slow denormal numbers.
        square += 0.01 * (gradient * gradient - square) + 1e-20
        direction = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-4)
        weights -= (1 - step / descent.steps) * rate * (direction + decay * (weights - origin))
    return network

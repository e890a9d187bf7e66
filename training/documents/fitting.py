"""Fits the two text networks, so that the probabilities of the matching agree with the labels.

The loss is -log P(the true matching). Its derivative by an edge's score is the edge's marginal
probability less its label.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from interlign.documents.evidence import inputs
from interlign.documents.evidence.inputs import PRIOR_PAIRS, MarginFeatures, PairGraph
from interlign.documents.evidence.stats import MEASURES
from interlign.documents.evidence.text import INPUTS, first_scores, prior_stats
from interlign.execution.threads import parallel_map, thread_count
from interlign.nn import Adam, Layer, Network, Weights, average


@dataclass(frozen=True)
class FitConfig:
    first_hidden: tuple = (40, 16)
    second_hidden: tuple = (32, 16)
    second_members: int = 4
    epochs: int = 10
    batch: int = 12
    rate: float = 0.006
    decay: float = 0.08
    feature_jitter: float = 0.1
    """Each input is stretched at random for a whole job, so that none is leaned on too exactly."""
    run_noise: float = 0.4
    """In standard deviations. There are few runs, and the networks must not know them by heart."""


@dataclass
class Rows:
    """A network's inputs for one example."""

    graph: PairGraph
    edges: slice | np.ndarray
    inputs: np.ndarray
    run: np.ndarray
    labels: np.ndarray


def starting_weights():
    """A linear score of the overlap, which needs no fit."""
    slopes = {
        "overall": 3,
        "lead": 2,
        "gain": 1,
        "loss": -1,
        "literal_loss": -1,
        "least_choices": 2,
    }
    layer = Layer(np.float32([[slopes.get(name, 0)] for name in INPUTS["first"]]), np.float32([1]))
    arrays = {f"usual.{name}": np.float32([0, 1]) for name in MEASURES}
    arrays |= {f"first.range.{name}": np.float32([-9, 9]) for name in inputs.RUN_INPUTS}
    return Weights({"first": Network(INPUTS["first"], (layer,))}, arrays)


def fit(examples, config, seed=0):
    generator = np.random.default_rng(seed)
    true = [e.graph.measures(np.flatnonzero(e.labels)) for e in examples if e.graph.first_round]
    true = [measures for measures in true if len(measures) > 4]
    usual = np.mean([[m.mean(axis=0), m.std(axis=0) + 0.02] for m in true], axis=0)
    usual[0, -1] = 0  # The sides can be swapped.
    weights = Weights({}, {f"usual.{name}": usual[:, k].copy() for k, name in enumerate(MEASURES)})
    stages = [
        ("first", _first_rows, config.first_hidden, 1),
        ("second", _second_rows, config.second_hidden, config.second_members),
    ]
    for name, make_rows, hidden, members in stages:
        rows = [make_rows(example, weights) for example in examples]
        runs = np.array([r.run for r in rows])
        limits = np.quantile(runs, [0.001, 0.999], axis=0).astype(np.float32).T
        for key, bounds in zip(INPUTS[name][-len(limits) :], limits, strict=True):
            weights.arrays[f"{name}.range.{key}"] = bounds.copy()
        descend = partial(_descend, INPUTS[name], hidden, rows, config)
        fitted = parallel_map(descend, generator.spawn(members), thread_count(None))
        weights.networks[name] = average(list(fitted))
        del rows, descend
    return weights


def _first_rows(example, weights):
    graph, prior, edges = example.graph, prior_stats(weights), slice(None)
    stats = graph.first_stats()
    columns = graph.pair_inputs(stats.estimate(prior, PRIOR_PAIRS), edges)
    return Rows(graph, edges, columns, graph.run_inputs(stats, prior), example.labels)


def _second_rows(example, weights):
    graph, prior = example.graph, prior_stats(weights)
    margins = MarginFeatures(graph, first_scores(weights, graph, 1))
    stats, edges = margins.stats(), margins.contenders
    usual = stats.estimate(prior, PRIOR_PAIRS)
    columns = np.hstack([graph.pair_inputs(usual, edges), margins.inputs(usual, slice(None))])
    run = np.append(graph.run_inputs(stats, prior), margins.tail_inputs())
    return Rows(graph, edges, columns, run, example.labels[edges])


def _descend(names, hidden, rows, config, generator):
    """The run's inputs are the same for all its edges, and so only shift the first layer's bias."""
    sample = np.vstack([r.inputs[:: len(r.inputs) // 30 + 1] for r in rows])
    runs, count = np.array([r.run for r in rows]), sample.shape[1]
    mean = np.append(sample.mean(axis=0), runs.mean(axis=0))
    deviation = np.append(sample.std(axis=0), runs.std(axis=0)) + np.float32(0.05)
    noise = config.run_noise * np.where(
        [n.startswith(("usual", "spread")) for n in names[count:]], 1, 0.3
    )
    network = Network.random(names, hidden, generator)
    network.layers[0].weights[count:] *= 0.3
    optimiser = Adam(
        network.parameters,
        config.epochs * (len(rows) // config.batch + 1),
        config.rate,
        config.decay,
    )
    scale = np.float32(4)  # Log ratios are large; this keeps the weights small.

    def gradient(r):
        first, bias = network.layers[0]
        run = (
            (r.run - mean[count:]) / deviation[count:] + noise * generator.normal(size=len(noise))
        ).astype(np.float32)
        # Stretching and standardising the weights spares a pass over the inputs.
        stretch = (generator.normal(1, config.feature_jitter, count) / deviation[:count]).astype(
            np.float32
        )
        centre = r.inputs[:: len(r.inputs) // 30 + 1].mean(axis=0)
        offset = (centre - mean[:count]) / deviation[:count] - centre * stretch
        folded = Layer(
            first[:count] * stretch[:, None], bias + run @ first[count:] + offset @ first[:count]
        )
        local = Network(names[:count], (folded, *network.layers[1:]))
        trace = local.forward(r.inputs)
        errors = r.graph.probabilities(scale * trace.scores, r.edges) - r.labels
        # Small jobs count for more than their size.
        scaled = errors / np.sqrt(min(r.graph.sizes) + 1)
        slopes = local.backward(trace, scaled).parameters
        own = slopes[0] * stretch[:, None] + np.outer(offset, slopes[1])
        return float(errors @ scaled), [np.vstack([own, np.outer(run, slopes[1])]), *slopes[1:]]

    for epoch in range(config.epochs):
        loss, order = 0.0, generator.permutation(len(rows))
        for batch in np.split(order, range(config.batch, len(order), config.batch)):
            losses, parts = zip(*(gradient(rows[k]) for k in batch), strict=True)
            loss += sum(losses)
            slopes = [np.mean(each, axis=0) for each in zip(*parts, strict=True)]
            norm = np.sqrt(sum(np.square(slope).sum() for slope in slopes))
            optimiser.step([slope / max(norm / 2, 1) for slope in slopes])
        print(f"epoch {epoch + 1}: squared error {loss / len(rows):.4f}", flush=True)
    for array in network.layers[-1]:
        array *= scale
    return network.unstandardised(mean, deviation)

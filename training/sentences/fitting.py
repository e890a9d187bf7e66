"""The fits: first the links' weights, then the network of comparable mode."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from scipy.optimize import minimize

from interlign.nn import Network, Weights, fit_logistic
from interlign.ragged import Ragged
from interlign.sentences.config import SentenceConfig
from interlign.sentences.learning import Learner
from interlign.sentences.weights import INPUTS
from training.sentences.data import TrainingJob, linear, unfitted_weights

UNITS = 32
OVERSAMPLING = 10  # Of true pairs; the bias then takes it back.


def fit(jobs: Sequence[TrainingJob], steps: int) -> Weights:
    """A run learns from the pairs that the network finds, so it is fitted twice: first without."""
    config = SentenceConfig()
    networks = unfitted_weights().networks | {"links": fit_links(jobs)}
    for own, share in ((replace(config, rounds=0, first_trust=1), 4), (config, 1)):
        parts = zip(*(examples(job, Weights(networks), own) for job in jobs), strict=True)
        features, truth = map(np.concatenate, parts)
        networks["comparable"] = fit_network("comparable", features, truth, steps // share)
    settings = {"steps": steps, "units": UNITS, "jobs": len(jobs), "examples": len(truth)}
    return Weights(networks, provenance={"settings": settings, "config": asdict(config)})


def fit_links(jobs: Sequence[TrainingJob]) -> Network:
    """The weights under which the terms of true pairs are likeliest (cpp/sentences/pair.hpp)."""
    parts = []
    for job in jobs:
        for near, (links, features) in enumerate(job.tables):
            own, other = job.batches[near].terms, job.batches[1 - near].terms
            rarity = (len(other.ids) + 1000) / np.maximum(other.counts(links.shape[1]), 1)
            of_term = Ragged(np.arange(links.nnz, dtype=np.int32), links.indptr.astype(np.int64))
            for pair in sorted(job.gold):
                found = of_term.select(own.select(np.array([pair[near]])).ids)
                present = other.select(np.array([pair[1 - near]])).ids
                wanted = links.indices[found.ids]
                gains = np.isin(wanted, present) * rarity[wanted] / (len(present) + 0.5)
                parts.append((features[found.ids], gains, found.lengths))
    features, gains, lengths = map(np.concatenate, zip(*parts, strict=True))
    features = np.column_stack([features, np.ones(len(features))])
    term = np.repeat(np.arange(len(lengths)), lengths)

    def loss(weights: Any) -> tuple[float, Any]:
        odds = np.exp(features @ weights)
        total, explained = 1 + np.bincount(term, odds), 1 + np.bincount(term, odds * gains)
        slopes = odds * (1 / total[term] - gains / explained[term])
        return np.log(total / explained).sum() / len(lengths), slopes @ features / len(lengths)

    # These dictionaries have no weights, so this one stays at 1: a weight scales its link's odds.
    start = np.array([name == "log_listed_weight" for name in (*INPUTS["links"], "bias")], float)
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B").x
    return linear("links", fitted[:-1], fitted[-1])


def examples(job: TrainingJob, weights: Weights, config: SentenceConfig) -> tuple[Any, Any]:
    model = Learner(job.sides, job.tables, job.batches, weights, config, 1).learn("comparable")
    ends, features = model.features(job.batches, None, 1)
    return features, np.array([tuple(pair) in job.gold for pair in ends.T.tolist()], np.float32)


def fit_network(name: str, features: Any, truth: Any, steps: int) -> Network:
    chances, rng = 1 + (OVERSAMPLING - 1) * truth, np.random.default_rng(0)
    network = fit_logistic(
        INPUTS[name], [UNITS], features, truth, rng, weights=chances, steps=steps, decay=0.2
    )
    network.layers[-1].bias[:] -= np.log(OVERSAMPLING)
    return network

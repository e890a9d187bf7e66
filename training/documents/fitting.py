"""Refit the weights of the document scorer: python bench/fit_scorer.py

It runs the default method on varied jobs, records each round's candidates, and fits the network so
that the probabilities of the matching that follows from it agree with the known pairs. The rounds
depend on the weights in place, so run it twice after a change to the features.
"""

import argparse
import logging
import multiprocessing
import random
from dataclasses import dataclass, replace
from unittest import mock

import common  # noqa: F401
import numpy as np
from scorer_scenarios import scenario

import interlign
from interlign._core import evidence
from interlign.documents import scorer
from interlign.documents.edges import Edges
from interlign.execution.threads import thread_count
from interlign.io.archive import write_archive

MEMBERS, HIDDEN = 4, 16
RIVALS = 6
JITTER = 0.25
PENALTIES = {
    "hidden": 3e-4,
    "output": 3e-4,
    "direct": 1e-4,
    "run_to_bias": 1e-3,
    "run_to_direct": 3e-3,
}


@dataclass
class Example:
    inputs: np.ndarray
    shares: np.ndarray
    ends: tuple
    pool_sizes: tuple
    labels: np.ndarray
    style: scorer.Style
    circumstances: np.ndarray


_work = None


def _call(item):
    return _work(item)


def in_processes(work, items):
    """Like map(). Forking spares each process a copy of what the work refers to."""
    global _work
    _work = work
    with multiprocessing.get_context("fork").Pool(thread_count(None)) as pool:
        return pool.map(_call, items, chunksize=1)


def record(seed):
    """An example for each round of one job."""
    task, dictionary, options = scenario(random.Random(seed))
    rounds, weigh = [], scorer.weigh

    def listen(found, style, threads):
        rounds.append((found, style))
        return weigh(found, style, threads)

    with mock.patch.object(scorer, "weigh", listen):
        features = interlign.align(
            task.source, task.target, dictionary, threads=1, **options
        )._features
    source, target = (
        {
            corpus.ids[row]: entrant
            for row, entrant in zip(roster.members.ids, roster.member_entrants, strict=True)
        }
        for corpus, roster in zip(features.corpora, features.rosters, strict=True)
    )
    gold = [source[s] << 32 | target[t] for s, t in task.gold if s in source and t in target]
    for found, style in rounds:
        rows, cols = found.graph.rows, found.graph.cols
        inputs, shares = found.inputs(style, slice(None))
        overall = inputs[:, scorer.OVERALL]
        # Hopeless candidates would only cost time.
        kept = (
            np.minimum(Edges(rows, cols, overall).ranks(), Edges(cols, rows, overall).ranks())
            <= RIVALS
        )
        ends = tuple(end[kept] for end in found.ends)
        labels = np.isin(rows.astype(np.int64) << 32 | cols, gold)[kept]
        sizes = tuple(map(len, found.pools))
        yield Example(inputs[kept], shares[kept], ends, sizes, labels, style, found.circumstances())


def describe(example, weights):
    return np.append(example.style.vector(weights["typical"]), example.circumstances)


def second_stage(example, weights):
    """The example as the second network sees it, after the first with these weights."""
    scores = scorer.Network(weights, describe(example, weights))(example.inputs) + example.shares
    standings = scorer.Standings(example.ends, example.pool_sizes, scores)
    return replace(
        example,
        inputs=np.hstack([example.inputs, standings.inputs(slice(None))]),
        circumstances=np.append(example.circumstances, standings.circumstances()),
    )


def gradient(weights, example, warming_up):
    """The squared error of the probabilities, and the slope of the true matching's -log odds."""
    run = describe(example, weights)
    inputs, layer = (
        example.inputs - weights["centre"],
        scorer.Network(weights, run).layer(example.inputs),
    )
    known = example.labels.sum() if warming_up else -1
    odds = evidence.pair_odds(
        *example.ends, layer @ weights["output"] + example.shares, *example.pool_sizes, known, 0, 1
    )
    errors = (odds / (1 + odds) - example.labels).astype(np.float32)
    # Small jobs count for more than their size.
    scaled = errors / np.sqrt(min(example.pool_sizes) + 5, dtype=np.float32)
    back = np.outer(scaled, weights["output"])
    back[:, :-1] *= layer[:, :-1] > 0
    first, bias = inputs.T @ back, back.sum(axis=0)
    return float(errors @ scaled), {
        "hidden": first[:, :-1],
        "direct": first[:, -1],
        "run_to_direct": np.outer(run, first[:, -1]),
        "bias": bias,
        "run_to_bias": np.outer(run, bias),
        "output": np.append(scaled @ layer[:, :-1], 0),
    }


def jittered(example, generator):
    """With each feature stretched at random, so that the weights lean on none too exactly."""
    stretch, count = np.ones(example.inputs.shape[1], np.float32), 2 * scorer.FEATURES - scorer.LEAD
    stretch[:count] = generator.normal(1, JITTER, count)
    centre = example.inputs.mean(axis=0)
    return replace(example, inputs=(example.inputs - centre) * stretch + centre)


def first_weights(examples, generator):
    styles = sum(e.style.sums / (e.style.pairs + 50) for e in examples)
    centre = np.mean([e.inputs[e.labels].mean(axis=0) for e in examples if e.labels.any()], axis=0)
    width, run = len(centre), scorer.FEATURES + 2 + len(examples[0].circumstances)
    weights = {
        "typical": styles[1:-2] / styles[0],
        "centre": centre,
        "hidden": generator.normal(0, 0.25, (width, HIDDEN)),
        "direct": np.eye(width)[[scorer.OVERALL, scorer.LEAD]].sum(axis=0) * 2,
        "run_to_direct": np.zeros((run, width)),
        "bias": np.append(np.zeros(HIDDEN), 8),
        "run_to_bias": np.zeros((run, HIDDEN + 1)),
        "output": np.append(generator.normal(0, 0.2, HIDDEN), 1),
    }
    runs = [describe(example, weights) for example in examples]
    weights["run_range"] = np.quantile(runs, [0.002, 0.998], axis=0)
    return {name: value.astype(np.float32) for name, value in weights.items()}


def fit_member(seed, examples, epochs, batch=12):
    """Adam, with a falling rate."""
    generator = np.random.default_rng(seed)
    weights = first_weights(examples, generator)
    momentum, scale, step = {}, {}, 0
    for epoch in range(epochs):
        loss, order = 0.0, generator.permutation(len(examples))
        for start in range(0, len(order), batch):
            chosen = (jittered(examples[k], generator) for k in order[start : start + batch])
            losses, parts = zip(*(gradient(weights, e, epoch == 0) for e in chosen), strict=True)
            loss, step = loss + sum(losses), step + 1
            rate = 0.02 * (1 - (epoch + start / len(order)) / epochs)
            for name in parts[0]:
                slope = np.mean([part[name] for part in parts], axis=0)
                slope += PENALTIES.get(name, 0) * weights[name] * (slope != 0)
                momentum[name] = 0.9 * momentum.get(name, 0) + 0.1 * slope
                scale[name] = 0.99 * scale.get(name, 0) + 0.01 * slope**2
                spread = np.sqrt(scale[name] / (1 - 0.99**step)) + 1e-6
                weights[name] -= rate * momentum[name] / (1 - 0.9**step) / spread
        print(f"epoch {epoch + 1}: error {loss / len(examples):.4f}", flush=True)
    return weights


def fit(examples, epochs):
    """The mean of several networks, which is one wider network and steadier than any of them."""
    members = in_processes(lambda seed: fit_member(seed, examples, epochs), range(MEMBERS))
    weights = {name: np.mean([m[name] for m in members], axis=0) for name in members[0]}
    weights["hidden"] = np.hstack([member["hidden"] for member in members])
    for name in ("bias", "run_to_bias", "output"):
        # The last unit is the direct path, which the members share.
        units = [m[name][..., :-1] / (MEMBERS if name == "output" else 1) for m in members]
        weights[name] = np.concatenate([*units, weights[name][..., -1:]], axis=-1)
    return weights


def fit_both(examples, epochs):
    first = fit(examples, epochs)
    second = fit([second_stage(example, first) for example in examples], epochs)
    return {
        f"{n}.{name}": value
        for n, part in ((1, first), (2, second))
        for name, value in part.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1600)
    parser.add_argument("--epochs", type=int, default=12)
    args = parser.parse_args()
    logging.getLogger("interlign").setLevel(logging.ERROR)
    jobs = in_processes(lambda seed: list(record(seed)), range(args.jobs))
    examples = [example for job in jobs for example in job]
    write_archive(
        scorer.WEIGHTS_FILE,
        scorer.WEIGHTS_KIND,
        scorer.WEIGHTS_VERSION,
        {},
        fit_both(examples, args.epochs),
    )


if __name__ == "__main__":
    main()

"""Refit the default weights of `interlign sentences`: python bench/sentences_fit.py

Translations are hidden among other sentences of Europarl, Hansards and LibreOffice's help. The
dictionaries are CC-CEDICT and Debian's dict-freedict-eng-{spa,deu,fra,rus}. The present weights
take part, since a run learns from the pairs that they find.
"""

import logging
import random
from typing import NamedTuple

from common import DATA

# isort: split
import numpy as np
from scipy.optimize import minimize
from sentences import bitext, collection, gold_pairs, hide
from threadpoolctl import threadpool_limits

import interlign
from interlign import _core
from interlign.io.archive import write_archive
from interlign.io.dictionaries import read_dictionary
from interlign.ragged import Ragged
from interlign.sentences import lexicon, model, weights
from interlign.sentences.features import Side
from interlign.sentences.reading import read_stores
from interlign.words.network import Descent, Examples, descend, random_network

# Document pairs x sentences a side.
SHAPES = [(1, 2000), (1, 2000), (1, 1000), (1, 500), (1, 500), (10, 200), (40, 40), *[(1, 100)] * 4]
UNITS = 32
DESCENT = Descent(steps=12_000, rate=0.004, decay=0.2, batch=512)
LARGEST_DICTIONARY = 60_000


class Job(NamedTuple):
    sides: list
    choices: list
    texts: list
    gold: set  # Of (source, target), counted through all documents.


def office(language):
    name = f"office-en-{language}"
    sides = collection(name, "en"), collection(name, language)
    found = interlign.align_sentences(*sides, pairs=gold_pairs(name), min_score=0.95, threads=1)
    return [(row.source_text, row.target_text) for row in found if len(row.source_text) > 30]


def corpora():
    """Each one's language, distinct pairs, dictionary, and how many times to draw from it."""
    freedict = "/usr/share/dictd/freedict-eng-{}.index".format
    for language, rows, path, draws in [
        ("es", bitext("europarl-en-es"), freedict("spa"), 3),
        ("de", bitext("europarl-en-de"), freedict("deu"), 3),
        ("fr", bitext("hansards"), freedict("fra"), 1),
        ("ru", office("ru"), freedict("rus"), 1),
        ("zh", office("zh"), DATA / "dictionaries/cc-cedict.zh-en.txt.gz", 1),
    ]:
        rows = list({target: (source, target) for source, target in dict(rows).items()}.values())
        dictionary = read_dictionary(path)
        if len(dictionary) > LARGEST_DICTIONARY:  # Only to save time.
            known = {word for source, _ in rows for word in source.lower().split()}
            entries = zip(dictionary.source, dictionary.target, strict=True)
            dictionary = read_dictionary([e for e in entries if known & {w.lower() for w in e}])
        yield language, rows, dictionary, draws


def jobs():
    rng = random.Random(0)
    for language, rows, dictionary, draws in corpora():
        for documents, size in SHAPES * draws:
            # Half of the documents are drawn from one stretch of text, and so share a topic.
            drawn = rows if rng.random() < 0.5 else rng.sample(rows, len(rows))
            start = rng.randrange(len(rows) - 2 * documents * size)
            parts = (drawn[start + 2 * size * k :][: 2 * size] for k in range(documents))
            *lines, hidden = zip(
                *(hide(rng.sample(p, len(p)), size, rng) for p in parts), strict=True
            )
            streams = [iter([([*range(documents)], [*map("\n".join, own)])]) for own in lines]
            sides = [Side(store) for store in read_stores(streams, ("en", language), True, 1)]
            links = lexicon.find_links(sides, [dictionary] if rng.random() < 0.8 else [], 1)
            texts = [side.texts(np.arange(documents)) for side in sides]
            gold = {
                tuple(k * size + lines[side][k].index(pair[side]) for side in (0, 1))
                for k in range(documents)
                for pair in hidden[k]
            }
            yield Job(sides, lexicon.translation_choices(sides, links, texts), texts, gold)


def fit_links(jobs):
    """The weights under which the terms of true pairs are likeliest (cpp/sentences/pair.hpp)."""
    parts = []
    for job in jobs:
        for near, (links, features) in enumerate(job.choices):
            own, other = job.texts[near].terms, job.texts[1 - near].terms
            rarity = (len(other.ids) + 1000) / np.maximum(other.counts(links.shape[1]), 1)
            of_term = Ragged(np.arange(links.nnz, dtype=np.int32), links.indptr.astype(np.int64))
            for pair in job.gold:
                found = of_term.select(own.select([pair[near]]).ids)
                present, wanted = other.select([pair[1 - near]]).ids, links.indices[found.ids]
                gains = np.isin(wanted, present) * rarity[wanted] / (len(present) + 0.5)
                parts.append((features.T[found.ids], links.data[found.ids], gains, found.lengths))
    features, scales, gains, lengths = map(np.concatenate, zip(*parts, strict=True))
    term = np.repeat(np.arange(len(lengths)), lengths)

    def loss(weights):
        odds = scales * np.exp(features @ weights)
        total, explained = 1 + np.bincount(term, odds), 1 + np.bincount(term, odds * gains)
        slopes = odds * (1 / total[term] - gains / explained[term])
        return np.log(total / explained).sum() / len(lengths), slopes @ features / len(lengths)

    start = np.zeros(features.shape[1])
    return minimize(loss, start, jac=True, method="L-BFGS-B").x.astype(np.float32)


def examples(job, present):
    trained = model.train(job.sides, job.choices, job.texts, present, 1)
    places, features = _core.sentences.describe(*job.texts, trained)
    document, *ends = places.reshape(-1, 3).T
    ends = (end + side.documents[document] for end, side in zip(ends, job.texts, strict=True))
    truth = np.array([pair in job.gold for pair in zip(*ends, strict=True)], np.float32)
    return features.reshape(len(truth), -1), truth


def fit_network(features, truth):
    rng = np.random.default_rng(0)
    mean, deviation = features.mean(axis=0), features.std(axis=0)
    # True pairs are drawn ten times as often as they occur, which the bias then takes back.
    no_words = np.zeros((2, len(truth)), np.int32)
    drawn = Examples((features - mean) / deviation, *no_words, truth, 1 + 9 * truth)
    network = descend(random_network((len(mean), UNITS), rng), drawn, DESCENT, rng)
    network.output[-1] -= np.log(10)
    layer = network.layers[0].weights / deviation[:, None]
    return layer, network.layers[0].bias - mean @ layer, network.output


def fit(jobs, present):
    present = present._replace(links=fit_links(jobs))
    described = zip(*(examples(job, present) for job in jobs), strict=True)
    return weights.Weights(present.links, *fit_network(*map(np.concatenate, described)))


if __name__ == "__main__":
    logging.disable()
    with threadpool_limits(1):
        fitted = fit(list(jobs()), weights.default_weights())
    write_archive(weights.PATH, weights.KIND, weights.VERSION, {}, fitted._asdict())

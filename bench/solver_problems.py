"""The matrices that bench/solvers.py solves, built with scikit-learn from real text."""

import json
import lzma
import os
from functools import cache

import common
import numpy as np
from joblib import Memory
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import normalize

PAPER_VOCABULARY = 2000
# Counting the words takes half a minute; INTERLIGN_BENCH_CACHE names a folder that keeps them.
on_disk = Memory(os.environ.get("INTERLIGN_BENCH_CACHE"), verbose=0).cache


def wikipedia():
    for language in ("en", "es"):
        with lzma.open(common.DATA / f"documents/wiki-en-es/{language}.jsonl.xz") as lines:
            yield [json.loads(line)["text"] for line in lines]


def hansards(count=10_000):
    """Runs of consecutive lines as documents, with the targets shuffled."""
    with lzma.open(common.DATA / "words/hansards-large/train.txt.xz", "rt") as lines:
        pairs = [line.split("|||") for line in lines]
    run = len(pairs) // count
    for side, order in enumerate([range(count), np.random.default_rng(0).permutation(count)]):
        yield [" ".join(pair[side] for pair in pairs[k * run : (k + 1) * run]) for k in order]


CORPORA = {2500: (wikipedia, "freedict.en-es.tsv"), 10_000: (hansards, "muse.en-fr.txt")}


@cache
@on_disk
def word_counts(side):
    """For each language, the counts of the words that occur twice in five documents, and them."""
    languages = []
    for texts in CORPORA[side][0]():
        counter = CountVectorizer()
        counts = counter.fit_transform(texts)
        kept = np.flatnonzero((counts > 1).sum(axis=0).A1 >= 5)
        kept = kept[np.argsort(-counts.sum(axis=0).A1[kept], kind="stable")]
        languages.append((counts[:, kept], list(counter.get_feature_names_out()[kept])))
    return languages


def term_matrices(side, vocabulary=PAPER_VOCABULARY):
    """Each language's TF-IDF matrix, a row for each document."""
    return [
        sparse.csr_array(TfidfTransformer().fit_transform(counts[:, :vocabulary]))
        for counts, _ in word_counts(side)
    ]


@cache
@on_disk
def document_distances(side):
    """The paper's costs: Euclidean distances between bags of dictionary entries."""
    numbers = [
        {word: k for k, word in enumerate(words[:PAPER_VOCABULARY])}
        for _, words in word_counts(side)
    ]
    lines = (common.DATA / "dictionaries" / CORPORA[side][1]).read_text("utf-8").splitlines()
    entries = [
        (numbers[0][source], numbers[1][target])
        for source, target, *_ in map(str.split, lines)
        if source in numbers[0] and target in numbers[1]
    ]
    bags = zip(term_matrices(side), np.transpose(entries), strict=True)
    return euclidean_distances(*(normalize(terms[:, words].toarray()) for terms, words in bags))


def shuffled_documents(side, seed):
    rng = np.random.default_rng(seed)
    return document_distances(side)[np.ix_(rng.permutation(side), rng.permutation(side))]


def uniform(side, seed):
    return np.random.default_rng(seed).random((side, side))


def euclidean(side, seed):
    return cdist(*np.random.default_rng(seed).random((2, side, 2)))


def rounded_euclidean(side, seed):
    return np.floor(30 * euclidean(side, seed))


def empty_documents(side, seed):
    """A tenth of the documents are empty, at distance 1 from the others and 0 from their like."""
    costs = shuffled_documents(2500, seed)[:side, :side].copy()
    rows, cols = np.random.default_rng(seed).random((2, side)) < 0.1
    costs[rows] = costs[:, cols] = 1
    costs[np.ix_(rows, cols)] = 0
    return costs


def repeated_rows(side, seed):
    return uniform(side, seed)[np.random.default_rng(seed).integers(0, 1 + side // 20, side)]


def rounded_documents(side, seed):
    return shuffled_documents(2500, seed)[:side, :side].round(2)


def rank_one(side, seed):
    return np.outer(*np.random.default_rng(seed).random((2, side)))


def on_a_line(side, seed):
    return cdist(*np.random.default_rng(seed).random((2, side, 1)))


def heavy_tailed(side, seed):
    return np.random.default_rng(seed).lognormal(0, 4, (side, side))


def as_graph(cols, costs):
    """A square sparse matrix from each row's columns and costs."""
    side, degree = cols.shape
    offsets = np.arange(0, cols.size + 1, degree, dtype=np.int32)
    graph = sparse.csr_array((costs.flatten(), cols.flatten(), offsets), shape=(side, side))
    graph.sum_duplicates()
    return graph


def graph_shapes(side, seed, degree=24):
    """Graphs by name, with costs mostly from 0 to 1."""
    rng = np.random.default_rng(seed)
    cols, costs = rng.integers(0, side, (side, degree)), rng.random((side, degree))
    yield "Uniform", as_graph(cols, costs)
    yield "Ten values", as_graph(cols, np.floor(10 * costs) / 10)
    yield "Hubs", as_graph(cols, rng.random(side)[cols] + 0.01 * costs)
    yield "Rank one", as_graph(cols, rng.random((side, 1)) * rng.random(side)[cols])
    yield "Heavy-tailed", as_graph(cols, rng.lognormal(0, 4, cols.shape))
    distances, nearest = KDTree(rng.random((side, 2))).query(rng.random((side, 2)), degree)
    yield "Nearest in a plane", as_graph(nearest, distances / distances.max())


def candidate_graph(side, seed, degree=24):
    """Random candidates that favour some columns; half the rows have one clear partner."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(side).astype(np.int32)
    cols = order[(side * rng.random((side, degree)) ** 2).astype(np.int32)]
    costs = 1 - 0.3 * rng.random((side, degree), np.float32) ** 3
    lucky = np.flatnonzero(rng.random(side) < 0.5)
    cols[lucky, 0] = rng.permutation(side)[lucky]
    costs[lucky, 0] = 0.2 + 0.6 * rng.random(len(lucky))
    return as_graph(cols, costs)

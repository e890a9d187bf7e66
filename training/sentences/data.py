"""Comparable documents with known pairs, made from parallel text."""

import lzma
import os
import random
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from interlign.execution.runner import Runner
from interlign.io.collections import open_collection
from interlign.io.dictionaries import Dictionary, read_dictionary
from interlign.nn import Layer, Network, Weights
from interlign.sentences.config import SentenceConfig
from interlign.sentences.corpus import SentenceCorpus, split_corpus
from interlign.sentences.features import Featuriser, SentenceBatch
from interlign.sentences.pipeline import SentenceJob, align_corpora
from interlign.sentences.priors import TermLinkTable, find_links, link_tables
from interlign.sentences.splitting import segment
from interlign.sentences.weights import INPUTS

SOURCES = [
    "Europarl (en-es, en-de)",
    "Canadian Hansards (en-fr)",
    "LibreOffice help (en-ru, en-zh; model-labelled by monotone mode)",
    "dictionaries: the built-in lexicon, FreeDict, CC-CEDICT",
]
# Document pairs x sentences a side.
SHAPES = [(1, 2000), (1, 2000), (1, 1000), (1, 500), (1, 500), (10, 200), (40, 40), *[(1, 100)] * 3]
# With the built-in lexicon and with a dictionary.
KNOWLEDGE = [(True, False)] * 3 + [(True, True)] * 2 + [(False, True), (False, False)]

Rows = list[tuple[str, str]]


class TrainingJob(NamedTuple):
    sides: list[Featuriser]
    tables: list[TermLinkTable]
    batches: list[SentenceBatch]
    gold: set[tuple[int, ...]]
    """Source and target sentence, counted through all documents."""


def data_folder() -> Path:
    return Path(os.environ["INTERLIGN_DATA"])


@cache
def bitext(name: str) -> Rows:
    """The distinct sentence pairs of a set, in order."""
    path = next((data_folder() / "words" / name).glob("train.txt*"))
    content = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    return list(dict(line.split(" ||| ") for line in content.decode().split("\n") if line).items())


def collection(name: str, language: str) -> dict[str, str]:
    path = data_folder() / "documents" / name / f"{language}.jsonl.xz"
    batches = open_collection(path, name=language).batches()
    return {k: v for b in batches for k, v in zip(b.ids, b.texts, strict=True)}


def gold_pairs(name: str) -> list[tuple[str, ...]]:
    lines = (data_folder() / "documents" / name / "gold.tsv").read_text().splitlines()
    return [tuple(line.split("\t")) for line in lines]


def hide(rows: Rows, size: int, rng: random.Random) -> tuple[list[str], list[str], Rows]:
    """Use up rows for two documents in which 5% are translations; gives both, and those."""
    hidden, left, right = ([rows.pop() for _ in range(size * n // 20)] for n in (1, 19, 19))
    source = rng.sample([row[0] for row in hidden + left], size)
    return source, rng.sample([row[1] for row in hidden + right], size), hidden


def linear(name: str, weights: Sequence[float] | np.ndarray, bias: float) -> Network:
    column = np.broadcast_to(np.asarray(weights, np.float32), len(INPUTS[name]))[:, None]
    return Network(tuple(INPUTS[name]), (Layer(column.copy(), np.array([bias], np.float32)),))


def unfitted_weights() -> Weights:
    """Every link has the same low odds, and comparable mode finds nothing."""
    return Weights(
        {"links": linear("links", [0], -2), "comparable": linear("comparable", [0], -20)}
    )


def _corpora(texts: Sequence[list[str]], language: str, presplit: bool) -> list[SentenceCorpus]:
    return [
        split_corpus([([*range(len(own))], own)], code, code, presplit, Runner(1))
        for own, code in zip(texts, ("en", language), strict=True)
    ]


def _office(language: str) -> Rows:
    name = f"office-en-{language}"
    sides, pairs = (collection(name, "en"), collection(name, language)), gold_pairs(name)
    corpora = _corpora([[sides[k][pair[k]] for pair in pairs] for k in (0, 1)], language, False)
    job = SentenceJob("monotone", 0.95, weights=unfitted_weights())
    found = align_corpora(corpora, np.tile(np.arange(len(pairs)), (2, 1)), [], job, Runner(1))
    return [(row.source_text, row.target_text) for row in found if len(row.source_text) > 30]


def parallel_texts() -> Iterator[tuple[str, Rows, Dictionary, int]]:
    """Each one's language, distinct pairs, dictionary, and how many times to draw from it."""
    freedict = "/usr/share/dictd/freedict-eng-{}.index".format
    for language, rows, path, draws in [
        ("es", bitext("europarl-en-es"), freedict("spa"), 2),
        ("de", bitext("europarl-en-de"), freedict("deu"), 2),
        ("fr", bitext("hansards"), freedict("fra"), 1),
        ("ru", _office("ru"), freedict("rus"), 1),
        ("zh", _office("zh"), data_folder() / "dictionaries/cc-cedict.zh-en.txt.gz", 1),
    ]:
        rows = list({target: (source, target) for source, target in dict(rows).items()}.values())
        dictionary = read_dictionary(path)
        if len(dictionary) > 60_000:  # Only to save time.
            known = {word for source, _ in rows for word in source.lower().split()}
            entries = zip(dictionary.source, dictionary.target, strict=True)
            dictionary = read_dictionary([e for e in entries if known & {w.lower() for w in e}])
        yield language, rows, dictionary, draws


def make_job(
    rows: Rows,
    shape: tuple[int, int],
    language: str,
    dictionaries: list[Dictionary],
    lexicon: bool,
    rng: random.Random,
) -> TrainingJob:
    documents, size = shape
    # Half of the documents are drawn from one stretch of text, and so share a topic.
    drawn = rows if rng.random() < 0.5 else rng.sample(rows, len(rows))
    start = rng.randrange(len(rows) - 2 * documents * size)
    parts = (drawn[start + 2 * size * k :][: 2 * size] for k in range(documents))
    *lines, hidden = zip(*(hide(rng.sample(p, len(p)), size, rng) for p in parts), strict=True)
    corpora = _corpora([[*map("\n".join, own)] for own in lines], language, True)
    sides = list(map(Featuriser, corpora))
    links = find_links(corpora, sides, dictionaries, lexicon, SentenceConfig().least_cognate, 1)
    batches = [sides[k].read(corpora[k], np.arange(documents)) for k in (0, 1)]
    gold = {
        tuple(k * size + lines[side][k].index(pair[side]) for side in (0, 1))
        for k in range(documents)
        for pair in hidden[k]
    }
    return TrainingJob(sides, link_tables(sides, links, batches), batches, gold)


def jobs() -> Iterator[TrainingJob]:
    rng, number = random.Random(0), 0
    for language, rows, dictionary, draws in parallel_texts():
        for shape in SHAPES * draws:
            lexicon, listed = KNOWLEDGE[(number := number + 1) % len(KNOWLEDGE)]
            yield make_job(rows, shape, language, [dictionary] * listed, lexicon, rng)


def toy_jobs() -> Iterator[TrainingJob]:
    """Two made-up languages that translate word by word."""
    rng = random.Random(0)
    words = [
        ["".join(rng.choices(letters, k=6)) for letters in ("abdeiklmnorstu", "αβδεικλμνορστυ")]
        for _ in range(500)
    ]
    sentences = (rng.choices(words, k=rng.randint(5, 20)) for _ in range(2000))
    rows = [
        (" ".join(w[0] for w in s), " ".join(w[1] for w in s if rng.random() < 0.9))
        for s in sentences
    ]
    dictionary = read_dictionary([tuple(entry) for entry in words[::2]])
    for shape in ((1, 400), (4, 100)):
        yield make_job(rows, shape, "el", [dictionary], False, rng)


@cache
def wikipedia_sentences(language: str, count: int) -> list[list[str]]:
    """So many a side, from different articles, so that none has its translation among them."""
    name, sides = f"wiki-en-{language}", []
    for side, code in enumerate(("en", language)):
        articles = collection(name, code)
        texts = [articles[pair[side]] for pair in gold_pairs(name)[side::2]]
        lines = segment(texts, code, False).text.decode().split("\n")
        prose = list(dict.fromkeys(line for line in lines if 30 < len(line) < 400))
        sides.append(random.Random(0).sample(prose, min(count, len(prose))))
    return sides


def piles(language: str, hidden: int, others: int, seed: int) -> tuple[list[list[str]], Rows]:
    """Europarl's pairs among its other sentences and Wikipedia's; gives both sides, and those."""
    rng, rows = random.Random(seed), bitext(f"europarl-en-{language}")
    rows = rng.sample(rows, len(rows))
    sides = []
    for side, filler in enumerate(wikipedia_sentences(language, 56_000)):
        unpaired = [row[side] for row in rows[hidden + side :: 2]][: others // 8]
        lines = [row[side] for row in rows[:hidden]] + (unpaired + filler)[:others]
        sides.append(rng.sample(lines, len(lines)))
    return sides, rows[:hidden]

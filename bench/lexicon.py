"""The built-in lexicon and the vectors: python bench/lexicon.py [PART]...

The parts are tatoeba, pivot, leads, vectors, speed and, if named, catalogues and labse_speed.
"""

import gettext
import json
import logging
import lzma
import random
import re
import sys
import time
from pathlib import Path

import common  # noqa: F401
import numpy as np
from common import DATA, print_table

import interlign
from interlign.io.languages import language_code
from interlign.lexicon import builtin
from interlign.text.languages import guess_language
from interlign.text.words import character_kinds
from training.documents.corpora import DICTIONARIES, Task, load

UNSEEN = 500


def mining_task(name, first, second):
    def read(language):
        with lzma.open(DATA / "mining" / name / f"{language}.jsonl.xz") as lines:
            return {record["id"]: record["text"] for record in map(json.loads, lines)}

    source, target = read(first), read(second)
    gold = [
        line.split("\t") for line in (DATA / "mining" / name / "gold.tsv").read_text().splitlines()
    ]
    return Task(source, target, [(a, b) if a in source else (b, a) for a, b in gold])


def right_pairs(task, dictionary=None, **options):
    pairs = interlign.align(task.source, task.target, dictionary, threads=1, **options).pairs
    return len({pair[:2] for pair in pairs} & set(task.gold)), len(pairs)


def recall(task, dictionary=None, **options):
    return right_pairs(task, dictionary, min_score=0, **options)[0] / len(task.gold)


def tatoeba():
    rows = []
    for folder in sorted((DATA / "mining").glob("tatoeba-*")):
        task = mining_task(folder.name, "eng", folder.name[-3:])
        rows.append((language_code(folder.name[-3:]), recall(task, no_lexicon=True), recall(task)))
    rows.append(("mean", *np.mean([row[1:] for row in rows], axis=0)))
    print_table("Tatoeba, recall with --min-score 0", ["", "No lexicon", "Lexicon"], rows)


def pivot():
    whole = mining_task("ntrex-rus-jpn", "rus", "jpn")
    cuts = [whole.cut(50, 50, 50, random.Random(seed)) for seed in range(10)]

    def rows():
        for label, options in (("No lexicon", {"no_lexicon": True}), ("Lexicon", {})):
            found = [right_pairs(cut, **options) for cut in cuts]
            scores = [2 * right / (written + 50) for right, written in found]
            yield label, np.mean(scores), min(scores)

    print_table("NTREX ru-ja, 100 a side, half partnered: F1", ["", "Mean of 10", "Worst"], rows())


def leads():
    def rows():
        for language in ("es", "de", "ko"):
            task, muse = load(f"lead-en-{language}"), DICTIONARIES / f"muse.en-{language}.txt"
            alone = recall(task, no_lexicon=True), recall(task)
            yield (
                f"lead-en-{language}",
                *alone,
                recall(task, muse, no_lexicon=True),
                recall(task, muse),
            )

    print_table("Recall with --min-score 0", ["Set", "Nothing", "Lexicon", "MUSE", "Both"], rows())


def catalogues(folder=Path("/usr/share/locale"), size=500):
    """The messages of the installed programs, for every language that has enough."""
    rows = []
    for language in builtin.languages():
        locale, pairs = {"zh": "zh_CN", "no": "nb"}.get(language, language), {}
        for path in sorted((folder / locale).glob("LC_MESSAGES/*.mo")):
            with path.open("rb") as file:
                try:
                    messages = gettext.GNUTranslations(file)._catalog
                except (UnicodeDecodeError, ValueError, IndexError):
                    continue
            for english, text in messages.items():
                plain = isinstance(english, str) and re.fullmatch(r"[A-Za-z ,.']+", english)
                if plain and english.count(" ") >= 3 and english != text and "iso" not in path.name:
                    pairs[english] = text
        distinct = sorted({text: english for english, text in pairs.items()}.items())
        if len(distinct) >= size // 2:
            chosen = random.Random(0).sample(distinct, min(size, len(distinct)))
            source, target = ({k: pair[side] for k, pair in enumerate(chosen)} for side in (1, 0))
            task = Task(source, target, [(k, k) for k in source])
            task = task.cut(len(source), 0, 0, random.Random(0))
            guess = guess_language(list(target.values()))
            found = recall(task, languages=("en", language))
            rows.append((language, len(source), found, guess.code + "?" * (not guess.sure)))
    rows.append(("mean", len(rows), np.mean([row[2] for row in rows]), ""))
    print_table("Program messages", ["", "Pairs", "Recall", "Detected"], rows)


def paired_texts(name):
    """Shuffled; the first UNSEEN are kept from the models."""
    task = load(name)
    gold = random.Random(0).sample(task.gold, len(task.gold))
    return [task.source[a] for a, _ in gold], [task.target[b] for _, b in gold]


def nearest(source, target):
    """The share of documents whose nearest vector is their partner's, in both directions."""
    cosines = source @ target.T
    return np.mean([cosines.argmax(axis=axis) == np.arange(len(source)) for axis in (0, 1)])


def transfer(texts, vectors):
    """A classifier's accuracy in its own language and in the other, over both directions.

    The classes are eight clusters of the pairs' joint TF-IDF.
    """
    from scipy import sparse
    from sklearn import cluster, decomposition, feature_extraction, linear_model, preprocessing

    tfidf = feature_extraction.text.TfidfVectorizer(max_df=0.1, min_df=3)
    joint = sparse.hstack([tfidf.fit_transform(side) for side in texts])
    topics = decomposition.TruncatedSVD(30, random_state=0).fit_transform(joint)
    labels = cluster.KMeans(8, random_state=0).fit_predict(preprocessing.normalize(topics))
    scores = np.empty((2, 2))
    for side in (0, 1):
        classifier = linear_model.LogisticRegression(C=10, max_iter=300)
        classifier.fit(vectors[side][UNSEEN:], labels[UNSEEN:])
        for other in (0, 1):
            scores[side, other] = classifier.score(vectors[other][:UNSEEN], labels[:UNSEEN])
    return scores.diagonal().mean(), scores[::-1].diagonal().mean()


def vectors():
    def rows():
        for language in ("es", "de", "ko"):
            texts = paired_texts(name := f"lead-en-{language}")
            rest = random.Random(1).sample(texts[1][UNSEEN:], len(texts[1]) - UNSEEN)
            model = interlign.align(texts[0][UNSEEN:], rest, threads=1).model
            for tested in [name, f"office-en-{language}"][: 1 + (language != "ko")]:
                texts = paired_texts(tested)
                for label, encode in (
                    (f"transform, {name}", model.transform),
                    ("embed", interlign.embed),
                ):
                    size = None if tested == name else UNSEEN
                    found = [encode(side[:size], threads=1) for side in texts]
                    accuracies = ("", "") if size else transfer(texts, found)
                    yield tested, label, nearest(*(side[:UNSEEN] for side in found)), *accuracies

    print_table("Vectors", ["Set", "By", "Nearest", "Same language", "Other language"], rows())


def seconds(call):
    start = time.process_time()
    call()
    return time.process_time() - start


def speed():
    def loading(pair):
        builtin.word_list.cache_clear()
        builtin.entries.cache_clear()
        return seconds(lambda: [builtin.entries(language) for language in pair])

    def rows():
        character_kinds(False)  # Every run needs it, with or without the lexicon.
        for pair in (("en", "es"), ("en", "ko"), ("ru", "ja"), ("en", "zh")):
            yield f"Load {'-'.join(pair)}", 1000 * min(loading(pair) for _ in range(5))
        english, spanish = paired_texts("lead-en-es")
        texts = english + spanish
        for label in ("first call", "again"):
            taken = seconds(lambda: interlign.embed(texts, threads=1))
            yield f"embed, each of {len(texts):,} leads, {label}", 1000 * taken / len(texts)

    print_table("One thread", ["", "CPU milliseconds"], rows())


def labse_speed():
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)
    name, (english, spanish) = "sentence-transformers/LaBSE", paired_texts("lead-en-es")
    tokenise, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    texts = sorted(english[:16] + spanish[:16], key=len)
    batches = [
        tokenise(texts[k : k + 8], padding=True, return_tensors="pt") for k in (0, 8, 16, 24)
    ]
    with torch.inference_mode():
        start = time.process_time()
        for batch in batches:
            model(**batch)
        taken = time.process_time() - start
    print_table(
        "One thread", ["", "CPU milliseconds"], [("LaBSE, each lead", 1000 * taken / len(texts))]
    )


if __name__ == "__main__":
    logging.getLogger("interlign").setLevel(logging.ERROR)
    for part in sys.argv[1:] or ["tatoeba", "pivot", "leads", "vectors", "speed"]:
        globals()[part]()

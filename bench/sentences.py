"""Accuracy and speed of `interlign sentences`: python bench/sentences.py [PART]...

The parts are berg, comparable, modes, loop, speed and scale. Text+Berg needs Debian's
dict-freedict-deu-fra and dict-freedict-fra-deu; the peers are `galechurch` and `nltk` from PyPI.
"""

import json
import logging
import lzma
import random
import sys
import tempfile
from contextlib import nullcontext
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

from common import DATA, INTERLIGN, best_time, print_table, run_process

# isort: split
import numpy as np

import interlign
from interlign.io.collections import open_collection
from interlign.io.dictionaries import read_dictionary
from interlign.io.tables.beads import read_beads
from interlign.sentences import lexicon, model

BERG = DATA / "sentences" / "text-berg"
BERG_TESTS = [f"test{number}" for number in range(7)]
FREEDICT = [f"/usr/share/dictd/freedict-{pair}.index" for pair in ("deu-fra", "fra-deu")]
SMALL_DICTIONARY = DATA / "dictionaries" / "freedict.en-es.tsv"


def berg_lines(name):
    return [(BERG / f"{name}.{side}").read_text("utf-8").splitlines() for side in ("de", "fr")]


def berg_scores(align, names):
    gold = [read_beads(BERG / f"{name}.defr") for name in names]
    return interlign.evaluate("sentences", [align(*berg_lines(name)) for name in names], gold)


def gale_church(source, target):
    import galechurch

    lines = galechurch.align(source, target).to_pharaoh_lines()
    return [tuple(map(json.loads, line.split(":"))) for line in lines]


def berg():
    dictionaries = [read_dictionary(path) for path in FREEDICT]

    def ours(dictionary):
        return lambda *sides: interlign.align_sentences(*sides, dictionary, presplit=True).beads

    def zeros(*shape):
        return lambda *_: np.zeros(shape)

    one_to_one = np.full((5, 5), -np.inf)
    one_to_one[0, 0] = -0.5
    changes = {
        "interlign": nullcontext(),
        "- learning": patch.object(model, "_ROUNDS", 0),
        "- cognates": patch.object(lexicon, "_LEAST_LIKENESS", 2),
        "- agreement of endings": patch.object(model, "_ending_weights", zeros(24, 24)),
        "- punctuation in merges": patch.object(model, "_join_weights", zeros(24)),
        "- lengths": patch.object(model, "_length_model", lambda *_: (0, 2)),
        "- merges": patch.object(model, "_size_weights", lambda _: one_to_one),
    }
    systems = [(name, change, ours(dictionaries)) for name, change in changes.items()]
    systems += [
        ("- dictionary", nullcontext(), ours(None)),
        ("- dictionary and learning", changes["- learning"], ours(None)),
        ("galechurch", nullcontext(), gale_church),
    ]

    def rows():
        for name, change, align in systems:
            with change:
                dev, test = berg_scores(align, ["dev"]), berg_scores(align, BERG_TESTS)
            yield name, dev["f1"], test["f1"], test["lax_f1"]

    print_table("Text+Berg, each article alone", ["System", "dev", "test", "test, lax"], rows())
    print(berg_scores(ours(dictionaries), BERG_TESTS))

    judged = []
    for name in BERG_TESTS:
        gold = set(read_beads(BERG / f"{name}.defr"))
        sides = berg_lines(name)
        for row in interlign.align_sentences(*sides, dictionaries, presplit=True, min_score=0.1):
            judged.append((row.score, (row.source_sentences, row.target_sentences) in gold))
    print_calibration("Text+Berg test", judged)


def print_calibration(title, judged):
    scores, right = np.array(judged).T
    bins = [(0.1, 0.5), (0.5, 0.8), (0.8, 0.95), (0.95, 1)]
    parts = ((low, high, (scores > low) & (scores <= high)) for low, high in bins)
    rows = ((f"{a} to {b}", p.sum(), scores[p].mean(), right[p].mean()) for a, b, p in parts)
    print_table(f"Scores: {title}", ["Score", "Pairs", "Mean score", "Exactly right"], rows)


@cache
def bitext(name):
    """The distinct sentence pairs of a set, in order."""
    path = next((DATA / "words" / name).glob("train.txt*"))
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        return list(dict(line.rstrip("\n").split(" ||| ") for line in lines).items())


def hide(rows, size, rng):
    """Use up rows for two documents in which 5% are translations; gives both, and those."""
    hidden, left, right = ([rows.pop() for _ in range(size * n // 20)] for n in (1, 19, 19))
    source = rng.sample([row[0] for row in hidden + left], size)
    return source, rng.sample([row[1] for row in hidden + right], size), hidden


def hidden_pairs(corpus, size, documents, dictionary, seed):
    """Gives (score, right) for each pair found."""
    rng = random.Random(seed)
    rows = rng.sample(bitext(corpus), len(bitext(corpus)))
    *sides, hidden = zip(*(hide(rows, size, rng) for _ in range(documents)), strict=True)
    sources, targets = (list(map("\n".join, side)) for side in sides)
    gold = {pair for own in hidden for pair in own}
    pairs = [(number, number) for number in range(documents)]
    result = interlign.align_sentences(
        sources, targets, dictionary, pairs=pairs, presplit=True, min_score=0.1
    )
    return [(row.score, (row.source_text, row.target_text) in gold) for row in result]


def comparable():
    settings = [
        ("europarl-en-es", "freedict.en-es.tsv"),
        ("europarl-en-es", "muse.en-es.txt"),
        ("europarl-en-de", "muse.en-de.txt"),
        ("europarl-en-es", None),
        ("xlwa-en-ru", "muse.en-ru.txt"),
        ("xlwa-en-it", None),
    ]
    shapes = [(100, 1), (100, 30), (500, 1), (1000, 1), (2000, 1), (2000, 3)]
    seeds, everything = 5, []

    def cells(corpus, name):
        dictionary = name and read_dictionary(DATA / "dictionaries" / name)
        for size, documents in shapes:
            if 1.95 * size * documents > len(bitext(corpus)):
                yield ""
                continue
            runs = range(100, 100 + max(seeds, 5000 // (size * documents)))
            judged = [p for s in runs for p in hidden_pairs(corpus, size, documents, dictionary, s)]
            everything.extend(judged)
            kept = [right for score, right in judged if score >= 0.5]
            yield f"{np.mean(kept):.2f} / {sum(kept) / (len(runs) * documents * size / 20):.2f}"

    header = ["Text", "Dictionary", *(f"{documents} x {size:,}" for size, documents in shapes)]
    rows = ([corpus, name or "none", *cells(corpus, name)] for corpus, name in settings)
    print_table("Precision / recall, by document pairs x sentences a side", header, rows)
    print_calibration("hidden pairs", everything)


def collection(name, language):
    documents = open_collection(DATA / "documents" / name / f"{language}.jsonl.xz", name=language)
    return {k: v for b in documents.batches() for k, v in zip(b.ids, b.texts, strict=True)}


def gold_pairs(name):
    lines = (DATA / "documents" / name / "gold.tsv").read_text().splitlines()
    return [tuple(line.split("\t")) for line in lines]


def modes():
    def rows():
        for name in (
            "europarl-en-es",
            "office-en-es",
            "office-en-ru",
            "office-en-zh",
            "wiki-en-es",
        ):
            sides = collection(name, "en"), collection(name, name[-2:])
            dictionary = DATA / "dictionaries" / f"muse.en-{name[-2:]}.txt"
            result = interlign.align_sentences(*sides, dictionary, pairs=gold_pairs(name))
            counts = (
                (len(d.source_sentences), len(d.target_sentences)) for d in result.documents()
            )
            monotone = result.modes.count("monotone") / len(result.modes)
            yield name, monotone, f"{len(result):,}", len(result) / sum(map(min, counts))

    header = ["Set", "Monotone", "Sentence pairs", "For each sentence of the shorter side"]
    print_table("Modes, with MUSE's dictionaries", header, rows())


def loop():
    def rows():
        for name, start in (("office-en-es", SMALL_DICTIONARY), ("office-en-zh", None)):
            source, target = collection(name, "en"), collection(name, name[-2:])
            gold = random.Random(0).sample(gold_pairs(name), len(gold_pairs(name)))
            seen, aside = gold[: len(gold) // 2], gold[len(gold) // 2 :]

            def sides(pairs, source=source, target=target):
                return {a: source[a] for a, _ in pairs}, {
                    b: target[b] for _, b in sorted(pairs, key=lambda pair: pair[1])
                }

            with tempfile.TemporaryDirectory() as folder:
                bitext = Path(folder, "office.bitext")
                pairs = interlign.align(*sides(seen), start)
                interlign.align_sentences(*sides(seen), start, pairs=pairs, output=bitext)
                learned = interlign.learn_dictionary(bitext)
            before = [start] if start else [[("LibreOffice", "LibreOffice")]]
            results = (
                interlign.align(*sides(aside), dictionaries, method="word-by-word")
                for dictionaries in (before, [*before, learned])
            )
            recalls = (interlign.evaluate("documents", r, aside)["recall"] for r in results)
            yield name, start.name if start else "none", f"{len(learned):,}", *recalls

    header = ["Set", "Starting dictionary", "Entries learned", "Recall before", "Recall after"]
    print_table("Word by word on the half kept aside", header, rows())


def long_document(size, gap=0):
    """Europarl, repeated to `size` sentences, without `gap` of them from the target."""
    rows = list(islice(cycle(bitext("europarl-en-es")), size))
    kept = rows[: size // 3] + rows[size // 3 + gap :]
    return [row[0] for row in rows], [row[1] for row in kept]


def speed():
    import galechurch
    from nltk.translate.gale_church import align_blocks

    dictionary, known = read_dictionary(SMALL_DICTIONARY), set(bitext("europarl-en-es"))

    def rows():
        for size, gap in ((300, 30), (3000, 300), (7000, 700), (50_000, 5000)):
            sides = long_document(size, gap)
            seconds, result = best_time(
                lambda sides=sides: interlign.align_sentences(*sides, dictionary, presplit=True)
            )
            right = sum((row.source_text, row.target_text) in known for row in result)
            row = [f"{size:,}", seconds, right / (size - gap), "", "", ""]
            if size <= 7000:
                row[3], beads = best_time(lambda sides=sides: gale_church(*sides), 1)
                texts = (
                    tuple(" ".join(s[i] for i in part) for s, part in zip(sides, b, strict=True))
                    for b in beads
                )
                row[4] = sum(pair in known for pair in texts) / (size - gap)
            if size <= 300:
                lengths = [list(map(len, side)) for side in sides]
                row[5] = best_time(lambda lengths=lengths: align_blocks(*lengths), 1)[0]
            yield row

    peer = f"galechurch {galechurch.__version__}, s"
    header = ["Sentences", "interlign, s", "Recall", peer, "Recall", "NLTK, s"]
    print_table("One document, a tenth missing from the target", header, rows())


def scale():
    name = "office-en-es"
    source, target, gold = collection(name, "en"), collection(name, "es"), gold_pairs(name)

    def rows(folder):
        for count in (len(gold), 20_000, 100_000):
            pairs = [gold[number % len(gold)] for number in range(count)]
            order = random.Random(0).sample(range(count), count)
            files = [folder / file for file in ("en.jsonl", "es.jsonl", "pairs.tsv")]
            for side, (texts, numbers) in enumerate(((source, range(count)), (target, order))):
                with files[side].open("w") as stream:
                    for n in numbers:
                        print(json.dumps({"id": n, "text": texts[pairs[n][side]]}), file=stream)
            files[2].write_text("".join(f"{n}\t{n}\n" for n in range(count)))
            line = ["sentences", *files[:2], "--pairs", files[2], "-d", SMALL_DICTIONARY]
            usage = run_process(*INTERLIGN, *line)
            size = sum(file.stat().st_size for file in files) / 1e6
            yield f"{count:,}", f"{size:.0f}", f"{usage.seconds:.1f}", f"{usage.peak_mb:.0f}"

    header = ["Document pairs", "Input, MB", "Seconds", "Peak memory, MB"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(f"The command on {name}, repeated", header, rows(Path(folder)))


if __name__ == "__main__":
    logging.disable()
    parts = {part.__name__: part for part in (berg, comparable, modes, loop, speed, scale)}
    for name in sys.argv[1:] or parts:
        parts[name]()

"""Accuracy and speed of `interlign sentences`: python bench/sentences.py [PART]...

The parts are translations, excerpts, berg, udhr, templates, comparable, piles, modes, cleaning,
loop, speed and scale. Text+Berg needs Debian's dict-freedict-deu-fra and dict-freedict-fra-deu; the
peer is `galechurch` from PyPI.
"""

import json
import logging
import lzma
import os
import random
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from common import DATA, INTERLIGN, best_time, print_table, run_process

# isort: split
import numpy as np

import interlign
from interlign.execution.runner import Runner
from interlign.io.dictionaries import read_dictionary
from interlign.io.tables.beads import read_beads
from interlign.sentences.config import SentenceConfig
from interlign.sentences.corpus import split_corpus
from interlign.sentences.pipeline import SentenceJob, align_corpora
from training.sentences import data
from training.sentences.data import bitext, collection, gold_pairs, hide

os.environ["INTERLIGN_DATA"] = str(DATA)
SETS = DATA / "sentences"
BERG_TESTS = [f"text-berg/test{number}" for number in range(7)]
BOOKS = ["de-it", "es-fr", "es-it", "de-hu", "en-nl", "fr-it"]
DICTD = Path(os.environ.get("INTERLIGN_DEBIAN", "/"), "usr/share/dictd")
FREEDICT = [DICTD / f"freedict-{pair}.index" for pair in ("deu-fra", "fra-deu")]
SMALL_DICTIONARY = DATA / "dictionaries" / "freedict.en-es.tsv"


def load(names):
    """Each side's texts, and the gold beads."""
    suffixes = ("de", "fr", "defr") if "berg" in names[0] else ("src", "tgt", "gold")
    sides = ([(SETS / f"{name}.{s}").read_text("utf-8") for name in names] for s in suffixes[:2])
    return *sides, [read_beads(SETS / f"{name}.{suffixes[2]}") for name in names]


def beads_of(source, target, **options):
    pairs = [(number, number) for number in range(len(source))]
    result = interlign.align_sentences(source, target, pairs=pairs, presplit=True, **options)
    return [pair.beads for pair in result.documents()]


def f1(found, gold, gaps=True):
    if not gaps:
        found, gold = ([list(filter(all, beads)) for beads in side] for side in (found, gold))
    return interlign.evaluate("sentences", found, gold)["f1"]


def translations():
    def rows():
        for name, names, tuned in [
            ("mac", [f"mac/{number}" for number in range(1, 7)], 3),
            ("alignar", ["alignar/1", "alignar/2"], 1),
            ("text-berg", BERG_TESTS, 0),
        ]:
            *sides, gold = load(names)
            found = beads_of(*sides)
            alone = [beads_of([source], [target])[0] for source, target in zip(*sides, strict=True)]
            yield name, f1(found, gold), f1(found[tuned:], gold[tuned:]), f1(alone, gold)
        scores = []
        for book in BOOKS:
            *sides, gold = load([f"books/{book}"])
            scores.append(f1(beads_of(*sides), gold, gaps=False))
            yield f"books/{book}", scores[-1], "", ""
        yield "books, mean", float(np.mean(scores)), float(np.mean(scores[3:])), ""

    header = ["Set", "All", "The part not tuned on", "A document to a run"]
    print_table("Strict F1 with the built-in lexicon alone", header, rows())


def excerpts():
    def recall(names, size):
        right = total = 0
        for source, target, gold in zip(*load(names), strict=True):
            sides, beads = (source.split("\n"), target.split("\n")), list(filter(all, gold))
            for start in range(0, min(len(beads), 240) - size + 1, size):
                own = beads[start : start + size]
                i, j = (own[0][side][0] for side in (0, 1))
                lines = sides[0][i : own[-1][0][-1] + 1], sides[1][j : own[-1][1][-1] + 1]
                for row in interlign.align_sentences(*lines, presplit=True):
                    right += (tuple(i + k for k in row[5]), tuple(j + k for k in row[6])) in own
                total += size
        return right / total

    sets = {"mac, 4 to 6": ["mac/4", "mac/5", "mac/6"], "alignar, 2": ["alignar/2"]}
    rows = ([name, *(recall(own, size) for size in (10, 30, 80))] for name, own in sets.items())
    print_table("Recall, an excerpt to a run", ["Set", "10 beads", "30", "80"], rows)


def gale_church(source, target):
    import galechurch

    lines = galechurch.align(source, target).to_pharaoh_lines()
    return [tuple(map(json.loads, line.split(":"))) for line in lines]


def berg():
    def ours(dictionaries=(), no_lexicon=False, **changes):
        def align(*texts):
            corpora = [
                split_corpus([([0], [text])], code, code, True, Runner(1))
                for text, code in zip(texts, ("de", "fr"), strict=True)
            ]
            job = SentenceJob(no_lexicon=no_lexicon, config=SentenceConfig(**changes))
            return align_corpora(corpora, np.zeros((2, 1), int), dictionaries, job, Runner(1)).beads

        return align

    systems = {
        "interlign": ours(),
        "+ FreeDict": ours([read_dictionary(path) for path in FREEDICT]),
        "- lexicon": ours(no_lexicon=True),
        "- learning": ours(rounds=0),
        "- places of terms": ours(diagonal_share=0),
        "- punctuation": ours(boundary_weight=0, join_weight=0),
        "- lengths": ours(length_weight=0),
        "galechurch": lambda *texts: gale_church(*(text.splitlines() for text in texts)),
    }
    parts = load(["text-berg/dev"]), load(BERG_TESTS)
    rows = (
        (name, *(f1(list(map(align, source, target)), gold) for source, target, gold in parts))
        for name, align in systems.items()
    )
    print_table("Text+Berg, each article alone", ["System", "dev", "test"], rows)

    judged = []
    for source, target, gold in zip(*parts[1], strict=True):
        lines = source.splitlines(), target.splitlines()
        for row in interlign.align_sentences(*lines, presplit=True, min_score=0.1):
            judged.append((row.score, (row.source_sentences, row.target_sentences) in gold))
    print_calibration("Text+Berg test", judged)


def udhr():
    def articles(code, sentences):
        """The article of each sentence, found by its place among the text's characters."""
        lines = (SETS / f"udhr/{code}.txt").read_text("utf-8").splitlines()
        numbers = (SETS / f"udhr/{code}.articles").read_text().split()
        ends, own = (
            np.cumsum([len("".join(t.split())) for t in side]) for side in (lines, sentences)
        )
        return np.array(numbers)[np.searchsorted(ends, own)]

    def share(path):
        result = interlign.align_sentences(path.with_stem("eng"), path)
        pair = next(result.documents())
        english, other = (
            articles("eng", pair.source_sentences),
            articles(path.stem, pair.target_sentences),
        )
        right = [
            i
            for row in result
            for i in row.source_sentences
            if {english[i]} == set(other[list(row.target_sentences)])
        ]
        counted = (english != "0") | (path.stem != "amh")  # That one has no preamble.
        sizes = np.array(list(map(len, pair.source_sentences))) * counted
        return path.stem, counted[right].sum() / counted.sum(), sizes[right].sum() / sizes.sum()

    rows = (share(path) for path in sorted(SETS.glob("udhr/*.txt")) if path.stem != "eng")
    print_table("English paired within the right article", ["Language", "Sentences", "Text"], rows)


def templates():
    def row(seed):
        rng = random.Random(seed)
        items = [(number, rng.randint(2, 999)) for number in range(1, 501)]
        source = [f"Part {number} must be replaced after {hours} hours." for number, hours in items]
        target = [
            f"La pieza {number} debe cambiarse tras {hours} horas." for number, hours in items
        ]
        sides = [[line for line in side if rng.random() < 0.8] for side in (source, target)]
        gold = {
            (a, b) for a, b in zip(source, target, strict=True) if a in sides[0] and b in sides[1]
        }
        found = {row[3:5] for row in interlign.align_sentences(*sides, presplit=True)}
        return seed, len(gold), len(found & gold), len(found - gold)

    header = ["Seed", "True pairs", "Found", "Wrong"]
    print_table("A templated list, a fifth missing from each side", header, map(row, range(5)))


def print_calibration(title, judged):
    scores, right = np.array(judged).T
    bins = [(0.1, 0.5), (0.5, 0.8), (0.8, 0.95), (0.95, 1)]
    parts = ((low, high, (scores > low) & (scores <= high)) for low, high in bins)
    rows = ((f"{a} to {b}", p.sum(), scores[p].mean(), right[p].mean()) for a, b, p in parts)
    print_table(f"Scores: {title}", ["Score", "Pairs", "Mean score", "Exactly right"], rows)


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
    settings = ["europarl-en-es", "europarl-en-de", "xlwa-en-ru", "xlwa-en-it"]
    shapes, everything = [(100, 1), (100, 30), (500, 1), (2000, 1)], []

    def cells(corpus):
        for size, documents in shapes:
            if 1.95 * size * documents > len(bitext(corpus)):
                yield ""
                continue
            runs = range(100, 100 + max(2, 3000 // (size * documents)))
            judged = [p for s in runs for p in hidden_pairs(corpus, size, documents, None, s)]
            everything.extend(judged)
            kept = [right for score, right in judged if score >= 0.5]
            yield f"{np.mean(kept):.2f} / {sum(kept) / (len(runs) * documents * size / 20):.2f}"

    header = ["Text", *(f"{documents} x {size:,}" for size, documents in shapes)]
    rows = ([corpus, *cells(corpus)] for corpus in settings)
    print_table("Precision / recall, by document pairs x sentences a side", header, rows)
    print_calibration("hidden pairs", everything)


def piles():
    def row(language, count):
        sides, hidden = data.piles(language, count, 56_000, seed=100)
        start = time.perf_counter()
        result = interlign.align_sentences(*sides, presplit=True, min_score=0.02)
        seconds, gold = time.perf_counter() - start, set(hidden)
        scores, right = np.array(sorted((-r.score, r[3:5] in gold) for r in result)).T
        curve = 2 * np.cumsum(right) / (np.arange(1, len(right) + 1) + count)
        return language, count, curve[np.sum(scores <= -0.5) - 1], curve.max(), f"{seconds:.1f}"

    rows = (row(language, count) for language in ("es", "de") for count in (1400, 300))
    header = ["Language", "Hidden", "F1", "At the best threshold", "Seconds"]
    print_table("Europarl's pairs among 56,000 other sentences a side", header, rows)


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
            result = interlign.align_sentences(*sides, pairs=gold_pairs(name))
            monotone = result.modes.count("monotone") / len(result.modes)
            yield name, monotone, *(f"{n:,}" for n in (len(result), *result.left_out.values()))

    reasons = ["Low score", "No words", "Copies", "Wrong language", "Repeats"]
    print_table("Modes, and beads left out", ["Set", "Monotone", "Pairs", *reasons], rows())


def cleaning():
    def row(name):
        rows = list({target: (source, target) for source, target in bitext(name)[:3000]}.values())
        prose = [pair for pair in rows if len(pair[0].split()) > 3 and pair[0] != pair[1]]
        result = interlign.align_sentences(*zip(*prose, strict=True), presplit=True, min_score=0)
        return name, len(prose), sum(result.left_out.values()) / len(prose)

    names = [
        "europarl-en-de",
        "hansards",
        *(f"xlwa-en-{code}" for code in ("es", "hu", "ru", "nl", "bg")),
    ]
    print_table("True pairs that cleaning loses", ["Set", "Pairs", "Share lost"], map(row, names))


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
    known = set(bitext("europarl-en-es"))

    def rows():
        for size, gap in ((300, 30), (3000, 300), (50_000, 5000)):
            sides = long_document(size, gap)
            seconds, result = best_time(
                lambda sides=sides: interlign.align_sentences(*sides, presplit=True, keep_all=True),
                2,
            )
            row = [
                f"{size:,}",
                seconds,
                sum(row[3:5] in known for row in result) / (size - gap),
                "",
                "",
            ]
            if size <= 3000:
                row[3], beads = best_time(lambda sides=sides: gale_church(*sides), 1)
                texts = (
                    tuple(" ".join(s[i] for i in part) for s, part in zip(sides, b, strict=True))
                    for b in beads
                )
                row[4] = sum(pair in known for pair in texts) / (size - gap)
            yield row

    header = ["Sentences", "interlign, s", "Recall", "galechurch, s", "Recall"]
    print_table("One document, a tenth missing from the target", header, rows())

    def command(name, folder):
        files = [Path(folder, f"{code}.jsonl") for code in ("en", "es")]
        for file in files:
            file.write_bytes(
                lzma.decompress((DATA / "documents" / name / f"{file.name}.xz").read_bytes())
            )
        line = ["sentences", *files, "--pairs", DATA / "documents" / name / "gold.tsv"]
        usage = run_process(*INTERLIGN, *line)
        size = sum(file.stat().st_size for file in files) / 1e6
        return name, f"{size:.0f}", f"{usage.seconds:.1f}", f"{usage.peak_mb:.0f}"

    header = ["Set", "Input, MB", "Seconds", "Peak memory, MB"]
    with tempfile.TemporaryDirectory() as folder:
        rows = (command(name, folder) for name in ("office-en-es", "wiki-en-es"))
        print_table("The command, from raw text to TSV", header, rows)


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
    everything = (
        translations,
        excerpts,
        berg,
        udhr,
        templates,
        comparable,
        piles,
        modes,
        cleaning,
        loop,
        speed,
        scale,
    )
    parts = {part.__name__: part for part in everything}
    for name in sys.argv[1:] or parts:
        parts[name]()

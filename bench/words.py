"""Word alignment: error rates, speed, the decoders, and the paper's ablation.

python bench/words.py [accuracy] [alone] [spans] [speed] [speed-large] [long] [decoders] [ablation]
    [--no-peer]

The peer is eflomal (pip install eflomal).
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import words_data
import words_peers
import words_spans
from common import INTERLIGN, best_time, print_table, run_process

import interlign
from interlign.words import supervised
from interlign.words.aligner import PAPER_SCORERS, PAPER_VARIANT
from interlign.words.arrays import owners, texts_of
from interlign.words.assignment import AlignmentGraph, Variant
from interlign.words.bitext import Bitext
from interlign.words.decoding import decode
from interlign.words.model import WordModel
from interlign.words.relaxation import relax
from interlign.words.statistics import learn_statistics
from interlign.words.unsupervised import WITH_HMM, WITHOUT_HMM

WITH_PEER = "--no-peer" not in sys.argv


def written(lines, folder):
    path = Path(folder, "bitext.txt")
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


def calibration_error(pairs, gold):
    """The mean gap between probability and precision, in tenths; merely possible links left out."""
    rows = [
        (p, link in links.sure)
        for pair, links in zip(pairs, gold, strict=True)
        for link, p in zip(pair.links, pair.probabilities, strict=True)
        if link in links.sure or link not in links.possible
    ]
    stated, right = np.array(rows).T
    return abs(np.bincount((stated * 9.999).astype(int), stated - right)).sum() / len(rows)


def accuracy():
    def rows():
        for name in [
            "hansards",
            "hansards-large",
            "rwth-de-en",
            "tsinghua-zh-en",
            *words_data.XL_WA,
        ]:
            data, peer = words_data.load(name), "-"
            if WITH_PEER:
                with tempfile.TemporaryDirectory() as folder:
                    path = written(data.text, folder)
                    run_process(*words_peers.eflomal_line(path, *words_peers.PREFIXES))
                    peer = f"{words_peers.best_error_rate(path, data):.1f}"
            tested = [
                interlign.align_words(data.text, labelled=labelled)[: len(data.test_gold)]
                for labelled in (None, data.labelled)
            ]
            rates = [f"{data.error_rate([pair.links for pair in own]):.2f}" for own in tested]
            yield name, peer, *rates, *(calibration_error(own, data.test_gold) for own in tested)

    header = ["set", "eflomal", "default", "labels", "calibration error", "with labels"]
    print_table("AER, %", header, rows())


def speed(name="hansards"):
    data = words_data.load(name)
    with tempfile.TemporaryDirectory() as folder:
        path = written(data.text, folder)
        lines = {"interlign": [*INTERLIGN, "words", path]}
        if WITH_PEER:
            lines["eflomal"] = words_peers.eflomal_line(path)
        usages = ((system, run_process(*line)) for system, line in lines.items())
        rows = (
            (system, used.seconds, used.cpu_seconds, round(used.peak_mb)) for system, used in usages
        )
        print_table(name, ["whole process", "seconds", "CPU seconds", "peak MB"], rows)


def alone():
    def row(name, languages):
        data = words_data.load(name)
        lines = data.text[: len(data.test_gold)]

        def links(codes):
            return [interlign.align_words([line], languages=codes).links[0] for line in lines]

        seconds, found = best_time(lambda: links(languages))
        return (
            name,
            f"{data.error_rate(found):.1f}",
            f"{data.error_rate(links(None)):.1f}",
            1000 * seconds / len(lines),
        )

    sets = {code: ("en", code) for code in words_data.XL_WA}
    sets |= {"hansards": ("en", "fr"), "rwth-de-en": ("de", "en"), "tsinghua-zh-en": ("zh", "en")}
    header = ["set", "AER", "with languages detected", "ms a pair"]
    print_table("Each pair alone", header, map(row, sets, sets.values()))


def spans():
    header = ["language", "spans", "all paragraphs together", "each alone"]
    print_table(
        "Spans projected exactly", header, map(words_spans.row, ["de", "zh-cn", "ja", "fr"])
    )


def long():
    sides = zip(
        *(line.split("|||") for line in words_data.load("hansards").text[:9000]), strict=True
    )
    joined = [[" ".join(side[k : k + 90]) for k in range(0, 9000, 90)] for side in sides]
    distinct = [
        [" ".join(f"{side}{k}x{n}" for n in range(2400)) for k in range(50)] for side in "st"
    ]

    def row(name, sides):
        lines = [
            " ||| ".join(" ".join(s.split()[:2500]) for s in pair)
            for pair in zip(*sides, strict=True)
        ]
        with tempfile.TemporaryDirectory() as folder:
            used = run_process(*INTERLIGN, "words", written(lines, folder))
        return name, used.seconds, used.cpu_seconds, round(used.peak_mb)

    inputs = {"100 pairs of about 2,000 tokens": joined, "50 of 2,400 distinct tokens": distinct}
    print_table(
        "Long pairs",
        ["input", "seconds", "CPU seconds", "peak MB"],
        map(row, inputs, inputs.values()),
    )


def decoders():
    data = words_data.load("hansards")
    model = interlign.align_words(data.text).model
    bitext = Bitext(data.text[: len(data.test_gold)])
    texts = texts_of(bitext.blocks[0], model.statistics.forms(bitext))
    edges, _ = model.candidates(texts, 1)
    optimum = relax(AlignmentGraph(texts, edges), model.terms, integral=True) > 0.5

    def row(decoder):
        start = time.process_time()
        chosen = decode(texts, edges, model.terms, decoder, 1)
        milliseconds = 1000 * (time.process_time() - start) / bitext.size
        missed = len(set(owners(edges.offsets)[chosen != optimum]))
        return decoder, milliseconds, f"{bitext.size - missed} of {bitext.size}"

    print_table("Decoders", ["decoder", "ms a pair", "integer optimum"], map(row, ["search", "lp"]))


def ablation(name="hansards-large"):
    data = words_data.load(name)
    text, known, test = (
        Bitext(data.text),
        Bitext(data.labelled[0]),
        data.text[: len(data.test_gold)],
    )
    links = supervised.gold_links(known, data.labelled[1], name)
    most = PAPER_VARIANT.fertility
    variants = [Variant(1, False), Variant(most, False), Variant(1, True), Variant(most, True)]

    def rates(statistics, columns):
        gold = supervised.make_gold(statistics, known, statistics.forms(known), links)
        for variant in variants:
            model = WordModel(
                statistics, supervised.fit_paper(gold, columns, variant, "search", 2), variant
            )
            yield f"{data.error_rate(interlign.align_words(test, model=model).links):.1f}"

    def rows():
        paper = list(range(PAPER_SCORERS["paper"]))
        statistics, _ = learn_statistics(text, None, WITHOUT_HMM, 2)
        yield "published", "8.5", "8.1", "6.7", "6.2"
        yield "the paper's features", *rates(statistics, paper)
        statistics, _ = learn_statistics(text, None, WITH_HMM, 2)
        yield "published, with HMM posteriors", "", "", "", "3.8"
        yield "with HMM posteriors", *rates(statistics, list(range(PAPER_SCORERS["paper-hmm"])))

    print_table(f"AER on {name}, %", ["features", "M", "M+F", "M+Q", "M+F+Q"], rows())


PARTS = {
    "accuracy": accuracy,
    "alone": alone,
    "spans": spans,
    "long": long,
    "speed": speed,
    "speed-large": lambda: speed("hansards-large"),
    "decoders": decoders,
    "ablation": ablation,
}

if __name__ == "__main__":
    for part in [word for word in sys.argv[1:] if word != "--no-peer"] or PARTS:
        PARTS[part]()

"""Every command on a tiny, a usual and a ten-times input: python bench/timing.py [PART]...

The parts are commands, functions and extremes. formats.py times each file format, and solvers.py
the solvers.
"""

import itertools
import logging
import sys
import tempfile
from pathlib import Path

import crawl
from common import INTERLIGN, best_time, print_table, run_process

import interlign

SIZES = 10, 1_000, 10_000
LINES_PER_DOCUMENT = 10
DICTD = Path("/usr/share/dictd")


def cell(*line):
    usage = run_process(*line)
    return f"{usage.seconds:.2f} s, {usage.peak_mb:.0f} MB"


def prepare(folder, size):
    """Documents of about 200 words, `size` a side, and a bitext of ten times as many lines."""
    folder /= str(size)
    source, target, gold = crawl.write(crawl.composed(size, seed=1), folder)
    pairs = crawl.sentence_pairs()[-LINES_PER_DOCUMENT * size :]
    (folder / "bitext").write_text("".join(f"{left} ||| {right}\n" for left, right in pairs))
    return folder, source, target, gold


def command_lines(folder, source, target, gold):
    sides = source, target, "-d", crawl.DICTIONARY
    pairs, model, bitext, links = (
        folder / name for name in ("pairs.tsv", "model", "bitext", "links")
    )
    yield "align", ("align", *sides, "-o", pairs)
    yield (
        "align --save-model --report",
        ("align", *sides, "--save-model", model, "--report", folder / "r.html"),
    )
    yield "align --model", ("align", source, target, "--model", model)
    for method in ("paper", "word-by-word"):
        yield f"align --method {method}", ("align", *sides, "--method", method)
    training = "--train", *prepare(folder.parent, SIZES[1])[1:]
    for method in ("cca", "opca"):
        yield f"align --method {method}", ("align", source, target, "--method", method, *training)
    yield "sentences", ("sentences", *sides, "--pairs", gold)
    yield "words", ("words", bitext, "-o", links)
    yield "dictionary", ("dictionary", bitext)
    yield "evaluate documents", ("evaluate", "documents", pairs, gold)
    yield "evaluate words", ("evaluate", "words", links, links)


def commands(folder):
    columns = [command_lines(*prepare(folder, size)) for size in SIZES]
    rows = (
        [f"`{row[0][0]}`", *(cell(*INTERLIGN, *line) for _, line in row)]
        for row in zip(*columns, strict=True)
    )
    print_table(
        "Commands, whole process", ["Documents a side", *(f"{size:,}" for size in SIZES)], rows
    )


def function_times(folder, source, target, gold):
    seconds, result = best_time(lambda: interlign.align(source, target, crawl.DICTIONARY), 1)
    yield "align", seconds
    pair = result.pairs[0]
    for name, call in {
        "result.explain": lambda: result.explain(pair.source, pair.target),
        "result.model": lambda: result.model,
        "model.save": lambda: result.model.save(folder / "model"),
        "load": lambda: interlign.load(folder / "model"),
        "model.transform": lambda: result.model.transform(source),
        "align_sentences": lambda: list(
            interlign.align_sentences(source, target, crawl.DICTIONARY, pairs=gold)
        ),
        "align_words": lambda: list(interlign.align_words(folder / "bitext")),
        "learn_dictionary": lambda: interlign.learn_dictionary(folder / "bitext"),
        "evaluate": lambda: interlign.evaluate("documents", result, gold),
    }.items():
        yield name, best_time(call, 1)[0]


def functions(folder):
    columns = [function_times(*prepare(folder, size)) for size in SIZES]
    rows = (
        [f"`{row[0][0]}`", *(seconds for _, seconds in row)] for row in zip(*columns, strict=True)
    )
    print_table("Functions, seconds", ["Documents a side", *(f"{size:,}" for size in SIZES)], rows)


def extremes(folder):
    def rows():
        for label, line in [
            ("`interlign --help`", (*INTERLIGN, "--help")),
            ("`import interlign`", (sys.executable, "-c", "import interlign")),
        ]:
            yield label, f"{run_process(*line, repeats=5).seconds:.3f} s"
        _, source, target, _ = prepare(folder, SIZES[0])
        if largest := max(
            DICTD.glob("*.dict.dz"), key=lambda path: path.stat().st_size, default=None
        ):
            yield (
                f"`align` with {largest.name}",
                cell(*INTERLIGN, "align", source, target, "-d", largest),
            )

        huge, many = ([folder / f"{kind}-{side}" for side in (0, 1)] for kind in ("huge", "many"))
        for side, texts in enumerate(zip(*crawl.sentence_pairs(), strict=True)):
            huge[side].mkdir()
            (huge[side] / "document.txt").write_text((" ".join(texts) * 3)[:50_000_000])
            for number, start in zip(range(50_000), itertools.count(0, 3)):
                path = many[side] / str(number % 100) / f"{number}.txt"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(" ".join(texts[start : start + 3]))
        yield (
            "`align`, a 50 MB document a side",
            cell(*INTERLIGN, "align", *huge, "-d", crawl.DICTIONARY),
        )
        yield (
            "`align`, 100,000 small files",
            cell(*INTERLIGN, "align", *many, "-d", crawl.DICTIONARY),
        )

    print_table("Extremes, whole process", ["Job", "Time and peak memory"], rows())


if __name__ == "__main__":
    logging.getLogger("interlign").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as name:
        for part in sys.argv[1:] or ["commands", "functions", "extremes"]:
            globals()[part](Path(name))

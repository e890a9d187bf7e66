"""Everything on a tiny, a usual and a ten-times input: python bench/timing.py [PART]...

The parts are commands, functions, formats and extremes; by default all of them. Peak memory is
read from Linux's /proc.
"""

import argparse
import compileall
import logging
import multiprocessing
import re
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import chain
from pathlib import Path

from common import INTERLIGN, best_time, print_table, run_process  # isort: skip
import crawl
import numpy as np

import interlign
from interlign.io.collections import open_collection
from interlign.io.dictionaries import read_dictionary
from interlign.io.tables.pairs import read_pairs
from interlign.words.bitext import Bitext

LINES_PER_DOCUMENT = 10
TRAINING_DOCUMENTS = 1_000
SITES = 10
DICTD = Path("/usr/share/dictd")


def shown(seconds, peak_mb):
    return f"{seconds:.{2 if seconds >= 0.1 else 3}f} s, {peak_mb:.0f} MB"


def process_cell(*line, repeats=1):
    usage = run_process(*line, repeats=repeats)
    return shown(usage.seconds, usage.peak_mb)


def call_cell(call):
    """The call's time, and the most memory that the process held during it."""
    Path("/proc/self/clear_refs").write_text("5")
    seconds, _ = best_time(call, 1)
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    return shown(seconds, int(peak) / 1024)


def _call_cells(calls, *arguments):
    logging.getLogger("interlign").setLevel(logging.ERROR)
    return [(label, call_cell(call)) for label, call in calls(*arguments)]


def in_new_process(calls, *arguments):
    """Measure each (label, call) that calls(*arguments) yields, clear of our own memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_call_cells, calls, *arguments).result()


def print_sizes(title, sizes, column):
    """column(size) gives (label, cell) for each row."""
    rows = zip(*map(column, sizes), strict=True)
    header = ["Documents a side", *(f"{size:,}" for size in sizes)]
    print_table(title, header, ([row[0][0], *(cell for _, cell in row)] for row in rows))


def bitext_of(size):
    return crawl.sentence_pairs()[-LINES_PER_DOCUMENT * size :]


@cache
def prepare(root, size):
    """Documents of about 200 words, `size` a side, their crawl, and ten times as many lines."""
    from format_samples import write_warc  # Its pandas would count in each new process's memory.

    folder, documents = root / str(size), list(crawl.composed(size, seed=1))
    source, target, gold = crawl.write(documents, folder, groups=SITES)
    write_warc(filter(None, chain.from_iterable(documents)), folder / "crawl.warc.gz")
    (folder / "bitext").write_text("".join(f"{a} ||| {b}\n" for a, b in bitext_of(size)))
    return folder, source, target, gold


def command_lines(folder, source, target, gold):
    sides = source, target, "-d", crawl.DICTIONARY
    names = "pairs.tsv", "model", "r.html", "beads", "bitext", "links", "words.model"
    pairs, model, report, beads, bitext, links, word_model = (folder / name for name in names)
    mining = folder / "crawl.warc.gz", "--languages", "en", "fr", "-o", folder / "corpus"
    yield "mine", mining
    yield "mine --format tmx --work-dir", (*mining, "--format=tmx", "--work-dir", folder / "work")
    yield "align", (*sides, "-o", pairs)
    yield "align (lexicon only)", (source, target)
    yield "align --no-lexicon", (*sides, "--no-lexicon")
    yield "align --group-by", (*sides, "--group-by", "site")
    yield "align --save-model --report", (*sides, "--save-model", model, "--report", report)
    yield "align --model", (source, target, "--model", model)
    for method in ("paper", "word-by-word"):
        yield f"align --method {method}", (*sides, "--method", method)
    training = "--train", *prepare(folder.parent, TRAINING_DOCUMENTS)[1:]
    for method in ("cca", "opca"):
        yield f"align --method {method}", (source, target, "--method", method, *training)
    yield "sentences", (*sides, "--pairs", gold, "--format", "beads", "-o", beads)
    paired = *sides, "--pairs", gold, "-o", folder / "sentences"
    yield "sentences --mode comparable", (*paired, "--mode", "comparable")
    yield "sentences --keep-all --report", (*paired, "--keep-all", "--report", report)
    for format in ("tmx", "moses", "jsonl", "parquet"):
        yield f"sentences --format {format}", (*paired, "--format", format)
    yield "words", (bitext, "-o", links, "--save-model", word_model)
    yield "words --model", (bitext, "--model", word_model)
    yield "words -d", (bitext, "-d", crawl.DICTIONARY)
    yield "words --raw --format jsonl", (bitext, "--raw", "--format", "jsonl")
    yield "dictionary", (bitext,)
    yield "dictionary --format moses", (bitext, "--format", "moses", "-o", folder / "lex")
    yield "evaluate documents", ("documents", pairs, gold)
    yield "evaluate sentences", ("sentences", beads, beads)
    yield "evaluate words", ("words", links, links)


def commands(root, sizes):
    def column(size):
        for label, line in command_lines(*prepare(root, size)):
            yield f"`{label}`", process_cell(*INTERLIGN, label.split()[0], *line)

    print_sizes("Commands, whole process", sizes, column)


def document_calls(folder, source, target, gold):
    align, evaluate, made = interlign.align, interlign.evaluate, []
    yield "`align`", lambda: made.append(align(source, target, crawl.DICTIONARY, min_score=0))
    result = made[0]
    yield "`result.explain`", lambda: result.explain(*result.pairs[0][:2])
    yield "`result.explain_all`", lambda: result.explain_all(p[:2] for p in result.pairs)
    yield "`result.write`", lambda: result.write(folder / "pairs.tsv", with_text=True)
    yield "`evaluate`", lambda: evaluate("documents", result, gold)
    yield "`result.model`", lambda: result.model
    yield "`model.save`", lambda: result.model.save(folder / "model")


def model_calls(folder, source, *_):
    load, made = interlign.load, []
    yield "`load`", lambda: made.append(load(folder / "model"))
    yield "`model.transform`", lambda: made[0].transform(source)


def embed_calls(_, source, *__):
    embed = interlign.embed
    yield "`embed`", lambda: embed(source)


def mining_calls(folder, *_):
    mine = interlign.mine
    yield "`mine`", lambda: mine(folder / "crawl.warc.gz", languages=["en", "fr"])


def sentence_calls(_, source, target, gold):
    align = interlign.align_sentences
    yield "`align_sentences`", lambda: list(align(source, target, crawl.DICTIONARY, pairs=gold))


def word_calls(folder, *_):
    learn, align = interlign.learn_dictionary, interlign.align_words
    yield "`learn_dictionary`", lambda: learn(folder / "bitext")
    yield "`align_words`", lambda: align(folder / "bitext").links
    result = align(folder / "bitext")
    yield "`project`, on every pair", lambda: [pair.project(0, 1) for pair in result]


def solver_calls(size):
    from scipy import sparse

    from interlign.solvers import capacitated_flow, linear_assignment, randomized_svd

    random = np.random.default_rng(0)
    costs = random.random((size, size), np.float32)
    yield "`linear_assignment`", partial(linear_assignment, costs)
    yield "`capacitated_flow`", partial(capacitated_flow, costs, capacity=0.6)
    del costs
    counts = sparse.random_array(
        (size, 20_000), density=0.005, format="csr", dtype=np.float32, random_state=random
    )
    yield "`randomized_svd`", partial(randomized_svd, counts, rank=min(size, 300))


def functions(root, sizes):
    def column(size):
        for calls in (
            mining_calls,
            document_calls,
            model_calls,
            embed_calls,
            sentence_calls,
            word_calls,
        ):
            yield from in_new_process(calls, *prepare(root, size))
        yield from in_new_process(solver_calls, size)

    print_sizes("Functions, after import", sizes, column)


def read_documents(path):
    return sum(len(batch.ids) for batch in open_collection(path, name="source").batches())


def score(kind, path):
    return interlign.evaluate(kind, path, path)


def one_call(label, function, path):
    yield label, partial(function, path)


def formats(root, sizes):
    import format_samples

    readers = {
        "bitext": Bitext,
        "pairs": read_pairs,
        "beads": partial(score, "sentences"),
        "Pharaoh": partial(score, "words"),
        "NAACL": partial(score, "words"),
    }

    def column(size):
        (folder := root / f"formats-{size}").mkdir()
        texts = [source for source, _ in crawl.composed(size, seed=1) if source is not None]
        for name, write in format_samples.document_writers(texts, folder).items():
            yield from in_new_process(one_call, f"Documents: {name}", read_documents, write())
        entries = [entry[:2] for entry in read_dictionary(crawl.DICTIONARY)]
        entries = entries[: LINES_PER_DOCUMENT * size]
        for name, write in format_samples.dictionary_writers(entries, folder).items():
            yield from in_new_process(one_call, f"Dictionary: {name}", read_dictionary, write())
        for name, write in format_samples.alignment_writers(bitext_of(size), folder).items():
            read = readers[re.match(r"\w+", name)[0]]
            yield from in_new_process(one_call, name[0].upper() + name[1:], read, write())

    print_sizes("Reading each format, after import", sizes, column)


def extremes(root, sizes):
    def align(source, target, dictionary=crawl.DICTIONARY):
        return process_cell(*INTERLIGN, "align", source, target, "-d", dictionary)

    def rows():
        yield "`interlign --help`", process_cell(*INTERLIGN, "--help", repeats=5)
        yield (
            "`import interlign`",
            process_cell(sys.executable, "-c", "import interlign", repeats=5),
        )
        if found := sorted(DICTD.glob("*.dict.dz"), key=lambda path: path.stat().st_size):
            yield f"`align` with {found[-1].name}", align(*prepare(root, sizes[0])[1:3], found[-1])

        huge, many = ([root / f"{kind}-{side}" for side in (0, 1)] for kind in ("huge", "many"))
        for side, texts in enumerate(zip(*crawl.sentence_pairs(), strict=True)):
            huge[side].mkdir()
            (huge[side] / "document.txt").write_text((" ".join(texts) * 3)[:50_000_000])
            for number in range(50_000):
                path = many[side] / str(number % 100) / f"{number}.txt"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(" ".join(texts[3 * number : 3 * number + 3]))
        yield "`align`, a 50 MB document a side", align(*huge)
        yield "`align`, 100,000 small files", align(*many)

    print_table("Extremes, whole process", ["Job", "Time and peak memory"], rows())


PARTS = {part.__name__: part for part in (commands, functions, formats, extremes)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--sizes", nargs="+", type=int, default=[10, 1_000, 10_000], metavar="N")
    options = parser.parse_args()
    # As pip does: otherwise each process that may not write bytecode compiles a checkout again.
    compileall.compile_dir(Path(interlign.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as name:
        for part in options.parts or PARTS:
            PARTS[part](Path(name), options.sizes)


if __name__ == "__main__":
    main()

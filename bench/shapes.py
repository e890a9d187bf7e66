"""Is the score true for any shape of job? python bench/shapes.py [PART]...

The parts are targets and grid. Both use sets, languages, templates and stamps that the fit did not
see, except where a row names another. `grid` writes docs/reliability.svg if matplotlib is there.
"""

import itertools
import logging
import sys
from functools import cache
from random import Random

import numpy as np
from common import DATA, ROOT, print_table

import interlign
from interlign.io.collections import open_collection
from training.documents.corpora import Task, load, sentences
from training.documents.jobs import Job, Shape, make_job, model_pairs, page


@cache
def model_of(name):
    known = model_pairs(name)
    return interlign.align(known.source, known.target).model


class Outcome:
    """The scores of all pairs, and which are right. With copies, a page is found once."""

    def __init__(self, jobs):
        scores, right, self.gold, self.documents = [], [], 0, 0
        for job in filter(lambda job: job.task.source and job.task.target, jobs):
            options = job.options | ({"model": model_of(job.model_of)} if job.model_of else {})
            pairs = interlign.align(*job.sides(), job.dictionary, min_score=1e-6, **options).pairs
            gold, seen = set(job.task.gold), set()
            for source, target, score in pairs:
                pair = page(source), page(target)
                if pair not in seen:
                    seen.add(pair)
                    scores.append(score)
                    right.append(pair in gold)
            self.gold += len(gold)
            self.documents += min(len(job.task.source), len(job.task.target))
        order = np.argsort(scores)[::-1]
        self.scores, self.right = np.array(scores)[order], np.array(right, bool)[order]
        self.written = int((self.scores >= 0.5).sum())
        f1 = np.append(0, 2 * self.right.cumsum() / (np.arange(len(order)) + 1 + self.gold))
        self.f1, self.best_f1 = f1[self.written], f1.max()
        self.recall = self.right[: self.written].sum() / max(self.gold, 1)
        self.paired = self.written / self.documents
        self.sure = self.right[self.scores > 0.9].mean() if (self.scores > 0.9).any() else 1.0


def drawn(shape, draws=1):
    return Outcome(make_job(shape, Random(seed)) for seed in range(draws))


def from_folder(folder, languages, **options):
    sides = [
        {
            key: text
            for batch in open_collection(next(folder.glob(f"{code}.jsonl*")), name=code).batches()
            for key, text in zip(batch.ids, batch.texts, strict=True)
        }
        for code in languages
    ]
    gold = [tuple(line.split("\t")) for line in (folder / "gold.tsv").read_text().splitlines()]
    return Outcome([Job(Task(*sides, gold), options)])


def long_documents(random):
    whole = sentences("es")
    shared, own = whole.gold[:200], random.sample(whole.gold[200:], 400)
    texts = []
    for n in range(80):
        rows = list(shared)
        for pair in own[5 * n : 5 * n + 5]:
            rows.insert(random.randrange(len(rows)), pair)
        texts.append(
            [
                " ".join(side[row[k]] for row in rows)
                for k, side in enumerate((whole.source, whole.target))
            ]
        )
    sides = [{f"{k}.{n}": text[k] for n, text in enumerate(texts)} for k in (0, 1)]
    return Job(Task(*sides, list(zip(*sides, strict=True))).partnered(1, random), {})


def third_language():
    """A third of the Spanish side is German, with partners on the English side."""
    spanish, german = (
        load("lead-en-es").cut(800, 0, 0, Random(0)),
        load("lead-en-de").cut(400, 0, 0, Random(0)),
    )
    target = spanish.target | {f"de {key}": text for key, text in german.target.items()}
    pairs = interlign.align(
        spanish.source | {f"de {k}": t for k, t in german.source.items()}, target
    ).pairs
    return sum(key.startswith("de ") for key in pairs.target) / len(pairs)


def targets():
    def rows():
        for name, count in itertools.product(("lead-en-es", "office-en-es"), (1, 5, 30)):
            draws = {1: 20, 5: 6, 30: 2}[count]
            found, none = (drawn(Shape(name, count, 2000, share), draws) for share in (1, 0))
            yield (
                f"{count} against 2,000, {name}",
                "found; paired with no partner",
                f"{found.recall:.2f}; {none.paired:.2f}",
            )
        yield (
            "100 against 50,000, lead-en-es",
            "found",
            drawn(Shape("lead-en-es", 100, 50_000, 1)).recall,
        )
        for name, copies in itertools.product(
            ("lead-en-es", "office-en-es"), [(3, 1), (2, 2), (3, 3)]
        ):
            yield (
                f"{copies[0]} x {copies[1]} copies of 52 pages, {name}",
                "recall",
                drawn(Shape(name, 52, 52, 1, copies), 2).recall,
            )
        for undated in (None, (0, 0.5), (0, 0.9)):
            label = f"{undated[1]:.0%} of one side undated" if undated else "no window"
            yield (
                f"lead-en-es, {label}",
                "recall",
                drawn(Shape("lead-en-es", 2500, 2500, 1, undated=undated)).recall,
            )
        for folder in sorted(DATA.parent.glob("cases/documents/*")):
            yield f"templates: {folder.name}", "F1", from_folder(folder, ("en", "es")).f1
        yield (
            "80 long documents with 5 sentences of their own",
            "F1",
            Outcome([long_documents(Random(0))]).f1,
        )
        for size in (1, 3):
            found, none = (
                drawn(Shape("lead-en-es", size, size, s, model=True), 90 // size) for s in (1, 0)
            )
            yield (
                f"{size} x {size} with a model",
                "recall; paired with no partner",
                f"{found.recall:.2f}; {none.paired:.2f}",
            )
        yield "A third language on one side", "its share of the pairs", third_language()
        found = from_folder(DATA / "mining" / "belopsem-hsb-de", ("hsb", "de"))
        yield "belopsem-hsb-de", "F1; at the best threshold", f"{found.f1:.2f}; {found.best_f1:.2f}"

    print_table("Default settings, no dictionary", ["Job", "Measure", "Result"], rows())


def cells():
    sizes = [(1, 1), (3, 3), (10, 10), (100, 100), (1000, 1000), (10, 1000), (100, 2000)]
    for name, (smaller, larger), share in itertools.product(
        ("lead-en-es", "office-en-es", "sentences-en-es", "templates-en-es", "templates-grid-es"),
        sizes,
        (0.1, 0.5, 1),
    ):
        if smaller * share >= 3 or (share == 1 and larger < 1000):
            yield Shape(name, smaller, larger, share)
    for name, share in itertools.product(("lead-en-es", "office-en-es"), (0.2, 1)):
        yield Shape(name, 300, 300, share, copies=(2, 3))
        yield Shape(name, 600, 900, share, groups=40)
        yield Shape(name, 600, 600, share, undated=(0.2, 0.6))
        yield Shape(name, 30, 30, share, model=True)
        yield Shape(name, 300, 500, share, copies=(2, 1), groups=10, undated=(0, 0.5), model=True)
    yield Shape("sentences-en-es", 10_000, 10_000, 0.05)
    yield Shape("sentences-en-es", 100_000, 100_000, 0.02)


def grid():
    """Each cell is drawn until it holds about 60 true pairs, and at least twice if it is small."""
    results = []
    for shape in cells():
        draws = max(round(60 / shape.smaller / shape.share), 1 + (shape.larger < 1000))
        results.append((shape, drawn(shape, draws)))
    results.sort(key=lambda r: -max(r[1].best_f1 - r[1].f1 - 0.05, 0.9 - r[1].sure))
    passed = sum(o.best_f1 - o.f1 <= 0.05 and o.sure >= 0.9 for _, o in results)

    def row(shape, outcome):
        usual = vars(Shape("", 0, 0, 0))
        extras = ", ".join(f"{k} {v}" for k, v in list(vars(shape).items())[4:] if v != usual[k])
        size = f"{shape.smaller:,} x {shape.larger:,}"
        return (
            shape.name,
            size,
            f"{shape.share:.0%}",
            extras,
            outcome.f1,
            outcome.best_f1,
            outcome.sure,
        )

    header = ["Set", "Size", "Partnered", "Also", "F1", "Best F1", "Right over 0.9"]
    print_table(
        f"{passed} of {len(results)} cells pass; worst first",
        header,
        itertools.starmap(row, results),
    )
    plot(*(np.concatenate([getattr(o, name) for _, o in results]) for name in ("scores", "right")))


def plot(scores, right):
    from matplotlib import pyplot

    bins = np.minimum(scores * 10, 9).astype(int)
    means, shares = (np.bincount(bins, values) / np.bincount(bins) for values in (scores, right))
    pyplot.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "interlign"}
    figure, axes = pyplot.subplots(figsize=(4, 4), layout="constrained")
    axes.plot([0, 1], [0, 1], color="0.7", linestyle="--")
    axes.plot(means, shares, marker="o")
    axes.set(
        xlabel="Score", ylabel="Share of the pairs that are right", title=f"{len(scores):,} pairs"
    )
    figure.savefig(ROOT / "docs" / "reliability.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    logging.getLogger("interlign").setLevel(logging.ERROR)
    for part in sys.argv[1:] or ["targets", "grid"]:
        globals()[part]()

"""Large batches: python bench/scale.py [search] [whole] [groups] [growth] [long] [million]

`million` is not run unless named. Generated inputs are kept in the temporary folder.
"""

import json
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import common  # noqa: F401
import crawl
import numpy as np
from common import INTERLIGN, best_time, print_table, run_process
from scipy import sparse

import interlign
from interlign._core import search as core
from interlign.documents.candidates import search_effort
from interlign.execution.threads import thread_count

FOLDER = Path(tempfile.gettempdir()) / "interlign-scale"
HEADER = ["Job", "Documents a side", "Seconds", "Peak MB", "Recall", "Precision at 0.5"]
THREADS = thread_count(None)
TOP = 16


def real():
    return crawl.write(crawl.runs_of_three(), FOLDER / "real", groups=10_000)


def composed(size, lines=crawl.LINES_PER_DOCUMENT):
    return crawl.write(crawl.composed(size, lines), FOLDER / f"composed-{size}-{lines}")


def align(label, paths, *options):
    source, target, gold = paths
    output = FOLDER / "pairs.tsv"
    line = ["align", source, target, "-d", crawl.DICTIONARY, "--min-score", 0, "-o", output]
    usage = run_process(*INTERLIGN, *line, *options)
    rows = [row.split("\t") for row in output.read_text().splitlines()[1:]]
    likely = [row[:2] for row in rows if float(row[2]) >= 0.5]
    recall = interlign.evaluate("documents", output, gold)["recall"]
    precision = interlign.evaluate("documents", likely, gold)["precision"]
    with source.open() as lines:
        size = sum(1 for _ in lines)
    return label, f"{size:,}", f"{usage.seconds:.1f}", round(usage.peak_mb), recall, precision


def search_problem():
    """Word-by-word translated queries against documents, weighted by IDF, and their partners."""
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.preprocessing import normalize

    source, target, gold = real()
    records = [[json.loads(line) for line in path.open()] for path in (source, target)]
    english, french = (CountVectorizer(binary=True, dtype=np.float32) for _ in range(2))
    queries, documents = (
        words.fit_transform(r["text"] for r in side)
        for words, side in zip((english, french), records, strict=True)
    )
    entries = [line.split() for line in crawl.DICTIONARY.open()] + [
        [w, w] for w in english.vocabulary_
    ]
    known = [(english.vocabulary_.get(a), french.vocabulary_.get(b)) for a, b in entries]
    ends = np.array([pair for pair in known if None not in pair]).T
    table = sparse.csr_matrix(
        (np.ones(ends.shape[1]), ends), (queries.shape[1], documents.shape[1])
    )
    idf = sparse.diags(np.log(documents.shape[0] / documents.getnnz(axis=0)))
    queries = normalize((queries @ table > 0) @ idf @ idf).astype(np.float32)
    scales = ((documents @ idf).power(2).sum(axis=1).A1 + 1) ** -0.5
    row_of = {record["id"]: row for row, record in enumerate(records[1])}
    partners = np.array([row_of[line.split()[1]] for line in gold.open()])
    return queries, documents, scales.astype(np.float32), partners


def search():
    from sparse_dot_topn import sp_matmul_topn

    queries, documents, scales, partners = search_problem()
    count, weighted = queries.shape[0], (sparse.diags(scales) @ documents).T.tocsr()

    def ours():
        everything = np.zeros(count, np.int32), np.full(count, len(scales), np.int32)
        index = core.Index(documents, scales, THREADS)
        data = np.ones(queries.nnz, core.QUERY_TERM)
        data["weight"] = queries.data
        query_terms = SimpleNamespace(
            data=data, indices=queries.indices, indptr=queries.indptr, shape=queries.shape
        )
        found = index.search(
            query_terms, *everything, TOP, *search_effort(TOP, len(scales)), THREADS
        )
        return sparse.csr_matrix(found, (count, len(scales)))

    def peer(share):
        common_terms = documents.getnnz(axis=0) > share * len(scales)
        pruned = queries @ sparse.diags((~common_terms).astype(np.float32))
        pruned.eliminate_zeros()
        return sp_matmul_topn(pruned, weighted, top_n=TOP, n_threads=THREADS)

    def row(label, call, repeats):
        seconds, found = best_time(call, repeats)
        return label, seconds, float(np.mean(found[np.arange(count), partners] > 0))

    rows = [
        row("interlign", ours, 2),
        row("sparse_dot_topn, without terms in over 2% of documents", lambda: peer(0.02), 1),
        row("sparse_dot_topn, without terms in over 5% of documents", lambda: peer(0.05), 1),
        row("sparse_dot_topn, exact", lambda: peer(1), 1),
    ]
    print_table(
        f"Top-{TOP} search, {count:,} documents a side, {THREADS} threads",
        ["System", "Seconds", "Partner found", "Time over ours"],
        [(*row, f"{row[1] / rows[0][1]:.1f}x") for row in rows],
    )


def whole():
    """The best of three for each number of threads, taken in turns."""
    runs = [align(f"{n} thread(s)", real(), "--threads", n) for n in (THREADS, 1) * 3]
    rows = [min(runs[k::2], key=lambda row: float(row[2])) for k in (0, 1)]
    print_table("Whole run on real text", HEADER, rows)


def groups():
    print_table("Groups", HEADER, [align("10,000 groups", real(), "--group-by", "site")])


def growth():
    rows = (align("composed", composed(size)) for size in (10_000, 100_000))
    print_table("Ten times the documents", HEADER, rows)


def long():
    print_table("Long documents", HEADER, [align("2,000 words each", composed(10_000, 220))])


def million():
    print_table("A million a side", HEADER, [align("composed", composed(1_000_000))])


if __name__ == "__main__":
    for part in sys.argv[1:] or ["search", "whole", "groups", "growth", "long"]:
        globals()[part]()

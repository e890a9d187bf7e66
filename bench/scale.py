"""Large batches: python bench/scale.py JOB[=SIZE]... [--old PATH] [--workers N] [--threads N]

real, groups      123,489 real documents a side, as one pool or in 10,000 equal groups
pool, plain       composed documents in one pool, with and without generated names and numbers
sites             composed documents in shards, in 10,000 sites of very unequal size
long              composed documents of 2,000 words
search            the search alone, against sparse_dot_topn

SIZE is the number of documents a side. Generated inputs are kept in the temporary folder.
"""

import argparse
import json
import logging
import resource
import tempfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import common  # noqa: F401
import crawl
import numpy as np
from common import INTERLIGN, best_time, print_table, run_process
from scipy import sparse

from interlign._core import search as core
from interlign.documents.retrieve.lexical import search_effort
from interlign.execution.threads import thread_count

FOLDER = Path(tempfile.gettempdir()) / "interlign-scale"
HEADER = ["Job", "Documents a side", "Seconds", "CPU seconds", "Peak MB", "Recall", "F1 at 0.5"]
SIZES = {"real": 123_489, "groups": 123_489, "plain": 200_000, "sites": 3_000_000, "long": 10_000}
SIZES["pool"] = 1_000_000
THREADS = thread_count(None)
TOP = 16


def real():
    return crawl.write(crawl.runs_of_three(), FOLDER / "real", groups=10_000)


def inputs(job, size):
    """The source, the target and the gold pairs."""
    if job in ("real", "groups"):
        return real()
    if job == "sites":
        folder, shards = FOLDER / f"sites-{size}", size // 25_000 + 1
        return crawl.write_sites(crawl.composed(size), folder, 10_000, shards)
    lines = 220 if job == "long" else crawl.LINES_PER_DOCUMENT
    folder = FOLDER / f"{'plain' if job == 'plain' else 'composed'}-{size}-{lines}"
    return crawl.write(crawl.composed(size, lines, names=job != "plain"), folder)


def worker_usage():
    used = resource.getrusage(resource.RUSAGE_SELF)
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def align(job, size, program, threads, workers=0):
    """With workers, CPU time and memory are the client's, then each worker's."""
    source, target, gold = inputs(job, size)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=FOLDER)))
        output = folder / "pairs.tsv"
        line = ["align", source, target, "-d", crawl.DICTIONARY, "--min-score", 0, "-o", output]
        line += ["--threads", threads, *["--group-by", "site"] * (job in ("groups", "sites"))]
        if workers:
            from distributed import Client, LocalCluster

            options = {
                "host": "127.0.0.1",
                "dashboard_address": None,
                "silence_logs": logging.ERROR,
            }
            cluster = LocalCluster(
                n_workers=workers, threads_per_worker=1, memory_limit="2GB", **options
            )
            client = stack.enter_context(Client(stack.enter_context(cluster)))
            line += ["--scheduler", cluster.scheduler_address, "--work-dir", folder / "work"]
        usage = run_process(*program, *line)
        used = [(usage.cpu_seconds, usage.peak_mb)]
        used += client.run(worker_usage).values() if workers else []
        rows = [row.split("\t") for row in output.read_text().splitlines()[1:]]
    right = set(gold.read_text().splitlines())
    found = np.array([f"{row[0]}\t{row[1]}" in right for row in rows])
    likely = np.array([float(row[2]) >= 0.5 for row in rows])
    f1 = 2 * found[likely].sum() / (likely.sum() + len(right))
    cpu, peak = (
        " + ".join(f"{value:.0f}" for value in column) for column in zip(*used, strict=True)
    )
    return (
        f"{size:,}",
        f"{usage.seconds:.1f}",
        cpu,
        peak,
        f"{found.sum() / len(right):.4f}",
        f"{f1:.4f}",
    )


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


def runs(options):
    programs = {"": (INTERLIGN, options.workers)}
    if options.old:
        is_folder = Path(options.old).is_dir()
        old = ["env", f"PYTHONPATH={options.old}", *INTERLIGN] if is_folder else [options.old]
        programs[", the old build"] = old, 0
    for job, _, size in (word.partition("=") for word in options.jobs if word != "search"):
        for label, (program, workers) in programs.items():
            if not (label and job == "sites"):  # Release 0.1 reads no folder of shards.
                yield (
                    job + label,
                    *align(job, int(size or SIZES[job]), program, options.threads, workers),
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("jobs", nargs="*", default=["real", "groups", "pool=100000"])
    parser.add_argument("--old", help="another build's command, or the folder of its package")
    parser.add_argument("--workers", type=int, default=0, help="Dask workers of 2 GB each")
    parser.add_argument("--threads", type=int, default=THREADS)
    arguments = parser.parse_args()
    if "search" in arguments.jobs:
        search()
    if set(arguments.jobs) != {"search"}:
        print_table(f"Whole runs, {arguments.threads} threads", HEADER, runs(arguments))

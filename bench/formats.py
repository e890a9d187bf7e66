"""Time the readers and writers beside what users would otherwise call.

    python bench/formats.py [documents] [dictionaries] [pairs] [crawl] [html] [pdf]

Debian's packages add rows: dict-freedict-eng-deu under --dictd, and libreoffice-help-* under
--help-pages, where `html` compares recall on the raw pages with the cleaned office sets.
`crawl` reads the pages under --pages, such as debian-handbook's, from a WARC. `pdf` needs
debian-reference-* under --reference.
"""

import argparse
import csv
import gzip
import json
import lzma
import random
import re
import tempfile
from pathlib import Path

from common import DATA, best_time, print_table  # isort: skip
import numpy as np
import pandas as pd
from format_samples import document_writers
from timing import read_documents

import interlign
from interlign.io.collections import open_collection, read_document
from interlign.io.dictionaries import read_dictionary
from interlign.io.writers.pairs import write_pairs

DOCUMENTS = 100_000
PAIRS = 1_000_000
HEADER = ["Job", "MB", "Seconds", "MB/s", "Peer", "Peer's seconds", "Ratio"]


def row(job, size, ours, peer_name=None, peer=None, repeats=3):
    seconds, _ = best_time(ours, repeats)
    cells = [job, f"{size / 1e6:.1f}", seconds, round(size / 1e6 / seconds)]
    if peer is None:
        return [*cells, "", "", ""]
    peer_seconds, _ = best_time(peer, repeats)
    return [*cells, peer_name, peer_seconds, f"{peer_seconds / seconds:.1f}x"]


def sample_texts():
    """Pieces of Spanish Wikipedia of about 1 kB."""
    with lzma.open(DATA / "documents/wiki-en-es/es.jsonl.xz") as lines:
        text = "\n".join(json.loads(line)["text"] for line in lines)
    starts = random.Random(0).sample(range(len(text) - 1000), DOCUMENTS)
    return [text[start : start + 1000] for start in starts]


def document_rows(folder, _):
    texts = sample_texts()
    writers = document_writers(texts, folder)

    def json_loop(path):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as lines:
            return sum(bool(json.loads(line)["text"]) for line in lines)

    def csv_loop(path):
        with path.open(newline="") as lines:
            return sum(1 for _ in csv.reader(lines))

    def file_loop(path):
        return sum(bool(file.read_text()) for file in path.rglob("*.txt"))

    size = sum(len(text.encode()) for text in texts)
    for job, peer_name, peer in [
        ("JSON Lines", "json", json_loop),
        ("JSON Lines, gzip", "gzip, json", json_loop),
        ("CSV", "csv", csv_loop),
        ("Parquet", "pandas", lambda path: pd.read_parquet(path)["text"].tolist()),
        ("A document a line", None, None),
        ("warc2text", None, None),
        ("Folder", "pathlib", file_loop),
    ]:
        path = writers[job]()
        theirs = peer and (lambda peer=peer, path=path: peer(path))
        yield row(job, size, lambda path=path: read_documents(path), peer_name, theirs, repeats=2)


def dictionary_rows(_, options):
    muse = DATA / "dictionaries/muse.en-es.txt"

    def pandas_columns():
        table = pd.read_csv(muse, sep=" ", header=None, na_filter=False, quoting=csv.QUOTE_NONE)
        return table[0].tolist(), table[1].tolist()

    size = muse.stat().st_size
    yield row("MUSE en-es", size, lambda: read_dictionary(muse), "pandas", pandas_columns, 7)
    for job, path in [
        ("CEDICT", DATA / "dictionaries/cc-cedict.zh-en.txt.gz"),
        ("FreeDict eng-deu", options.dictd / "freedict-eng-deu.dict.dz"),
    ]:
        if path.exists():
            size = len(gzip.decompress(path.read_bytes()))
            yield row(job, size, lambda path=path: read_dictionary(path), repeats=2)


def pair_rows(folder, _):
    columns = {
        "source": [f"en-{i}" for i in range(PAIRS)],
        "target": [f"es-{i}" for i in np.random.default_rng(0).permutation(PAIRS)],
        "score": np.linspace(1, 0, PAIRS, dtype=np.float32),
    }
    peers = {
        "tsv": lambda path: pd.DataFrame(columns).to_csv(path, sep="\t", index=False),
        "jsonl": lambda path: pd.DataFrame(columns).to_json(path, orient="records", lines=True),
        "parquet": lambda path: pd.DataFrame(columns).to_parquet(path),
    }
    for name, peer in peers.items():
        path = folder / f"pairs.{name}"
        write_pairs(columns, path)
        yield row(
            f"Write {name}",
            path.stat().st_size,
            lambda path=path: write_pairs(columns, path),
            "pandas",
            lambda peer=peer: peer(folder / "peer"),
            repeats=2,
        )
    path = folder / "pairs.tsv"
    size = 2 * path.stat().st_size
    yield row("Evaluate", size, lambda: interlign.evaluate("documents", path, path), repeats=1)


def html_rows(_, options):
    """The pages are renamed and shuffled, so that neither names nor order give the pairs away."""

    def pages(code):
        batches = open_collection(options.help_pages / code, name=code).batches()
        texts = [pair for batch in batches for pair in zip(batch.ids, batch.texts, strict=True)]
        random.Random(code).shuffle(texts)
        return [path for path, _ in texts], [text for _, text in texts]

    def is_translated(text, original):
        copied = set(original.split("\n"))
        return sum(len(line) for line in text.split("\n") if line not in copied) > len(text) / 10

    def recall(result, gold):
        return interlign.evaluate("documents", result, gold).recall

    english_paths, english = pages("en-US")
    for code, name in [("es", "es"), ("de", "de"), ("ru", "ru"), ("zh", "zh-CN")]:
        if (options.help_pages / name).is_dir():
            paths, texts = pages(name)
            places = {path: place for place, path in enumerate(paths)}
            gold = [(i, places[path]) for i, path in enumerate(english_paths) if path in places]
            translated = [(i, j) for i, j in gold if is_translated(texts[j], english[i])]
            office = DATA / f"documents/office-en-{code}"
            sides = office / "en.jsonl.xz", office / f"{code}.jsonl.xz"
            muse = DATA / f"dictionaries/muse.en-{code}.txt"
            raw = interlign.align(english, texts, muse, min_score=0)
            cleaned = recall(interlign.align(*sides, muse, min_score=0), office / "gold.tsv")
            yield [f"en-{code}", recall(raw, gold), recall(raw, translated), cleaned]


def crawl_rows(folder, options):
    pages = sorted(page for page in options.pages.rglob("*.html") if not page.is_symlink())[:4000]
    with (path := folder / "crawl.warc.gz").open("wb") as crawl:
        for number, page in enumerate(pages):
            block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + page.read_bytes()
            head = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://a.org/{number}\r\n"
            head += f"Content-Length: {len(block)}\r\n\r\n"
            crawl.write(gzip.compress(head.encode() + block + b"\r\n\r\n", 1))
    if pages:
        size = sum(page.stat().st_size for page in pages)
        yield row(f"WARC of {len(pages):,} pages", size, lambda: read_documents(path), repeats=2)
    if (book := options.reference / "debian-reference.en.pdf").exists():
        yield row("PDF", book.stat().st_size, lambda: read_document(book), repeats=1)


def pdf_rows(_, options):
    """Prose is a pair whose English has six words or more and a final stop. Only letters and
    digits are compared, as the two editions print quotation marks differently."""

    def prose_pairs(source, target, code, **pairs):
        found = interlign.align_sentences(
            source, target, languages=("en", code), threads=1, **pairs
        )
        texts = (pair[3:5] for pair in found)
        prose = (pair for pair in texts if len(pair[0].split()) > 5 and pair[0][-1] in ".?!")
        return {tuple(re.sub(r"\W+", "", text) for text in pair) for pair in prose}

    def chapters(code):
        paths = options.reference.glob(f"[acp]*.{code}.html")
        return {path.name.partition(".")[0]: read_document(path).prose for path in paths}

    english = chapters("en")
    for code in options.languages:
        books = [options.reference / f"debian-reference.{side}.pdf" for side in ("en", code)]
        if books[1].exists():
            html = prose_pairs(english, chapters(code), code, pairs=[(k, k) for k in english])
            pdf = prose_pairs(*books, code)
            yield [f"en-{code}", len(html), len(html & pdf), len(html & pdf) / len(html)]


TABLES = {
    "crawl": ("Reading pages", HEADER, crawl_rows),
    "pdf": ("The Debian Reference", ["Pair", "From HTML", "Also from PDF", "Share"], pdf_rows),
    "documents": (f"Reading {DOCUMENTS:,} documents", HEADER, document_rows),
    "dictionaries": ("Reading dictionaries", HEADER, dictionary_rows),
    "pairs": (f"{PAIRS:,} pairs", HEADER, pair_rows),
    "html": (
        "Recall on LibreOffice's help",
        ["Pair", "Raw HTML, all pages", "Raw HTML, pages over a tenth translated", "Cleaned"],
        html_rows,
    ),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE")
    parser.add_argument("--dictd", type=Path, default="/usr/share/dictd")
    parser.add_argument("--help-pages", type=Path, default="/usr/share/libreoffice/help")
    parser.add_argument("--pages", type=Path, default="/usr/share/doc/debian-handbook")
    parser.add_argument("--reference", type=Path, default="/usr/share/debian-reference")
    parser.add_argument("--languages", nargs="+", default=["de", "es", "fr", "ja"])
    options = parser.parse_args()
    for name in options.tables or TABLES:
        title, header, rows = TABLES[name]
        if name != "html" or (options.help_pages / "en-US").is_dir():
            with tempfile.TemporaryDirectory() as folder:
                print_table(title, header, rows(Path(folder), options))


if __name__ == "__main__":
    main()

"""`interlign mine` on crawls made of Debian's translated manuals. docs/mining.md has the results.

    python bench/mining.py ROOT [--sites test|other] [--urls real opaque misleading] [--mirror]

ROOT is where the packages of SITES are installed (/) or unpacked (dpkg -x).
"""

import argparse
import csv
import gzip
import hashlib
import json
import random
import re
import tempfile
from pathlib import Path

from common import INTERLIGN, print_table, run_process

from interlign.io.extract import extract

FOLDER = Path(tempfile.gettempdir()) / "interlign-mining"
CRAWLED = ["en", "de", "ja", "ru", "ko", "fa", "fr", "es", "zh", "tr", "da", "it", "pt"]
ASKED = CRAWLED[:6]
LEAST_TRANSLATED = 0.3
REPEATED = 0.1

# For each host, a folder and the pattern of its pages. No language stands for English.
_FOLDERS = r"(?P<language>\w\w)(?:[-_](?!TW)\w\w)?/(?P<page>.*)\.html"
_SUFFIXES = r"(?:[^/]*/)*(?P<page>[^/]*)\.(?P<language>\w\w)\.html"
SITES = {
    "test": {
        "handbook.example": ("doc/debian-handbook/html", _FOLDERS),
        "install.example": ("doc/installation-guide-amd64", _FOLDERS),
        "httpd.example": ("doc/apache2-doc/manual", _FOLDERS),
    },
    "other": {
        "gnome.example": ("help", r"(?:C|(?P<language>\w\w))/(?P<page>.*)\.page"),
        "maint.example": ("doc", rf"maint-guide[^/]*/{_SUFFIXES}"),
        "faq.example": ("doc/debian/FAQ", _SUFFIXES),
        "devref.example": (
            "developers-reference",
            r"(?:(?P<language>\w\w)/)?(?P<page>(?!search|genindex)[^/]*)\.html",
        ),
    },
}


def pages(root, sites):
    """For each URL, its file, its language and its page."""
    found = {}
    for host, (folder, pattern) in SITES[sites].items():
        base = root / "usr/share" / folder
        for path in sorted(base.rglob("*.*")):
            match = re.fullmatch(pattern, name := path.relative_to(base).as_posix())
            if match and not path.is_symlink() and (match["language"] or "en") in CRAWLED:
                url = f"https://{host}/{name.replace('.page', '.html')}"
                language = match["language"] or "en"
                # A few files of apache2-doc's English folder are Portuguese, and say so.
                if language == "en" and b'<html lang="pt' in path.read_bytes()[:500]:
                    language = "pt"
                found[url] = path, language, f"{host}/{match['page']}"
    return found


def content(path):
    """Mallard, GNOME's format, is close enough to HTML once its credits are cut."""
    if path.suffix != ".page":
        return path.read_bytes()
    page = re.sub(rb"(?s)<(info|comment)\b.*?</\1>", b"", path.read_bytes())
    return b"<html><body>" + re.sub(rb"(</?)title", rb"\1h1", page) + b"</body></html>"


def disguised(found, urls):
    """The URL that each page gets: its own, a hash, or that of another page of its language."""
    if urls == "opaque":
        return {
            url: f"https://{url.split('/')[2]}/{hashlib.sha1(url.encode()).hexdigest()[:16]}.html"
            for url in found
        }
    editions, names = {}, {}
    for url, (_, language, _) in found.items():
        editions.setdefault((url.split("/")[2], language), []).append(url)
    generator = random.Random(0)
    for own in editions.values():
        others = generator.sample(own, len(own)) if urls == "misleading" else own
        names.update(zip(own, others, strict=True))
    return names


def write_crawl(found, names, path):
    """A WARC in random order, with repeated fetches and error pages; or a mirror folder."""
    generator = random.Random(0)
    fetches = [*found, *generator.sample(list(found), int(REPEATED * len(found)))]
    generator.shuffle(fetches)
    records = []
    for number, url in enumerate(fetches):
        body = content(found[url][0])
        if path.suffix != ".gz":
            file = path / names[url].removeprefix("https://")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(body)
            continue
        records.append(_record(names[url], "200 OK", body))
        if number % 100 == 0:
            records.append(_record(names[url] + "x", "404 Not Found", b"<h1>Not Found</h1>"))
    if records:
        path.write_bytes(b"".join(records))


def _record(url, status, body):
    response = f"HTTP/1.1 {status}\r\nContent-Type: text/html\r\n\r\n".encode() + body
    header = (
        f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\n"
        f"Content-Type: application/http; msgtype=response\r\n"
        f"Content-Length: {len(response)}\r\n\r\n"
    )
    return gzip.compress(header.encode() + response + b"\r\n\r\n", 6, mtime=0)


def translated_shares(found, cache):
    """For each URL, the share of the English page's word trigrams that it lacks, and its hash."""
    if not cache.exists():
        trigrams, hashes = {}, {}
        for url, (path, _, _) in found.items():
            page = extract(content(path), "html")
            words = re.findall(r"[^\W\d]+", page.prose)
            trigrams[url] = set(map(hash, zip(words, words[1:], words[2:], strict=False)))
            hashes[url] = hashlib.sha1(page.text.encode()).hexdigest()
        english = {page: trigrams[url] for url, (_, code, page) in found.items() if code == "en"}
        shares = {
            url: (len(own - trigrams[url]) / len(own) if (own := english.get(page)) else 0)
            for url, (_, _, page) in found.items()
        }
        cache.write_text(json.dumps([shares, hashes]))
    return json.loads(cache.read_text())


def score(found, names, shares, hashes, output, language, verbose):
    """Recall counts pages that are translated enough; precision counts every pair written."""
    real = {name.removeprefix("https://"): url for url, name in names.items()}
    english = {page: url for url, (_, code, page) in found.items() if code == "en"}
    wanted = {u for u in found if found[u][1] == language and shares[u] > LEAST_TRANSLATED}
    pairs = [
        [real[key.removeprefix("https://")] for key in row[:2]]
        for row in _rows(output / f"en-{language}.documents.tsv")
    ]
    # Behind opaque URLs, nothing tells an English page from a copy with the very same text.
    same = hashes.get if all(url != name for url, name in names.items()) else lambda url: url
    right = {
        target
        for source, target in pairs
        if found[target][1] == language and same(english.get(found[target][2])) == same(source)
    }
    if verbose:
        print(*(f"wrong {s} {t} {shares[t]:.2f}" for s, t in pairs if t not in right), sep="\n")
        print(*(f"missed {url} {shares[url]:.2f}" for url in sorted(wanted - right)), sep="\n")
    sentences = [row[3:5] for row in _rows(output / f"en-{language}.tsv")]
    junk = (
        sum(is_junk(*pair) for pair in sentences) + len(sentences) - len({*map(tuple, sentences)})
    )
    return (
        len(wanted),
        len(wanted & right) / max(len(wanted), 1),
        len(right) / max(len(pairs), 1),
        len(sentences),
        junk / max(len(sentences), 1),
    )


def is_junk(source, target):
    """A side without letters, or a target that is mostly the source's words."""
    first, second = (re.findall(r"[^\W\d_]+", text.lower()) for text in (source, target))
    copied = sum(len(word) for word in second if word in first)
    return not first or not second or copied > 0.8 * sum(map(len, second))


def _rows(path):
    with path.open(encoding="utf-8", newline="") as lines:
        return list(csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("--sites", choices=SITES, default="test")
    parser.add_argument("--urls", nargs="+", default=["real", "opaque"])
    parser.add_argument("--mirror", action="store_true", help="a folder in place of a WARC")
    parser.add_argument("--threads", default=2)
    parser.add_argument("--verbose", action="store_true", help="list the errors")
    args = parser.parse_args()
    FOLDER.mkdir(exist_ok=True)
    found = pages(args.root, args.sites)
    shares, hashes = translated_shares(found, FOLDER / f"{args.sites}.json")
    for urls in args.urls:
        names, output = disguised(found, urls), FOLDER / f"{args.sites}-{urls}.out"
        crawl = FOLDER / f"{args.sites}-{urls}{'' if args.mirror else '.warc.gz'}"
        if not crawl.exists():
            write_crawl(found, names, crawl)
        line = ["mine", crawl, "--languages", *ASKED, "-o", output, "--threads", args.threads]
        used = run_process(*INTERLIGN, *line)
        print_table(
            f"{len(found):,} pages, {urls} URLs: {used.seconds:.1f} s, "
            f"{used.cpu_seconds:.1f} s of CPU, {used.peak_mb:.0f} MB",
            ["Language", "Pages", "Recall", "Precision", "Sentence pairs", "Junk"],
            [
                [code, *score(found, names, shares, hashes, output, code, args.verbose)]
                for code in ASKED[1:]
            ],
        )


if __name__ == "__main__":
    main()

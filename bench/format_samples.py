"""The same documents, dictionary, pairs or bitext in each format that interlign reads."""

import base64
import bz2
import gzip
import html
import json
import lzma
import math
import re
import string
import textwrap

import pandas as pd
import pyarrow as pa

from tests.io import file_makers as make

_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"


def _saved(path, lines):
    path.write_text("".join(line + "\n" for line in lines), "utf-8")
    return path


def _base64(text):
    return base64.b64encode(text.encode()).decode()


def _compressed(path, suffix, compress):
    (packed := path.with_name(path.name + suffix)).write_bytes(compress(path.read_bytes()))
    return packed


def _stored(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def _folder(root, suffix, contents):
    for number, content in enumerate(contents):
        if number < 100:
            (root / str(number)).mkdir(parents=True)
        _stored(root / f"{number % 100}/{number}{suffix}", content)
    return root


def _each_sentence(layout, text):
    return "".join(layout.format(html.escape(part)) for part in text.split(" . "))


def _page(text):
    body = html.escape(text).replace(" . ", ".</p><p>").replace(" , ", ", <b>and</b> ")
    return f'<!DOCTYPE html><title>Page</title><nav><a href="/">Home</a></nav><p>{body}</p>'


def _docx(text):
    return make.docx(_each_sentence("<w:p><w:r><w:t>{}</w:t></w:r></w:p>", text))


def _odt(text):
    return make.package(
        {"content.xml": f'<d xmlns="urn:t">{_each_sentence("<p>{}</p>", text)}</d>'}
    )


def _epub(text):
    book = '<p><manifest><item id="a" href="a"/></manifest><spine><itemref idref="a"/></spine></p>'
    container = '<c><rootfile full-path="b"/></c>'
    return make.package({"META-INF/container.xml": container, "b": book, "a": _page(text)})


def _pdf(text):
    lines = textwrap.wrap(re.sub(r"[^\w .,]", "", text, flags=re.ASCII), 90)
    return make.pdf([(50, 750 - 12 * row, line) for row, line in enumerate(lines)])


def _rtf(text):
    return "{\\rtf1 " + _each_sentence("{}.\\par\n", re.sub(r"[{}\\]", "", text)) + "}"


def _srt(text):
    return _each_sentence("1\n00:00:01,000 --> 00:00:02,000\n{}.\n\n", text)


def _tmx(path, pairs):
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="fr"><seg>{}</seg></tuv></tu>'
    units = (unit.format(*map(html.escape, pair)) for pair in pairs)
    return _saved(path, ['<tmx version="1.4"><body>', *units, "</body></tmx>"])


def _xlsx(path, rows):
    return _stored(path, make.xlsx([[*map(html.escape, row)] for row in rows]))


def write_warc(texts, path):
    """One site, whose URLs tell nothing."""
    pages = (_page(text).encode() for text in texts)
    records = (make.warc_record(f"https://a.example/{n}", page) for n, page in enumerate(pages))
    return _stored(path, b"".join(gzip.compress(record, 1) for record in records))


def document_writers(texts, folder):
    """For each format, a function that writes the texts and gives the path."""
    frame = pd.DataFrame({"id": [f"doc-{i}" for i in range(len(texts))], "text": texts})

    def table(name, write, **options):
        write(folder / name, index=False, **options)
        return folder / name

    def json_lines():
        return table("d.jsonl", frame.to_json, orient="records", lines=True, force_ascii=False)

    def arrow():
        frame.to_feather(folder / "d.arrow")
        return folder / "d.arrow"

    def shards():
        lines = json_lines().read_bytes().splitlines(keepends=True)
        return _folder(folder / "shards", ".jsonl", (b"".join(lines[k::10]) for k in range(10)))

    def files(suffix, content):
        return lambda: _folder(folder / suffix, f".{suffix}", map(content, texts))

    def lett_line(number, text):
        cells = "en", "text/html", "utf-8", f"example.org/{number}", _base64(_page(text))
        return "\t".join([*cells, _base64(text)])

    return {
        "JSON Lines": json_lines,
        "JSON Lines, gzip": lambda: _compressed(json_lines(), ".gz", lambda b: gzip.compress(b, 1)),
        "JSON Lines, xz": lambda: _compressed(
            json_lines(), ".xz", lambda b: lzma.compress(b, preset=0)
        ),
        "JSON Lines, bzip2": lambda: _compressed(json_lines(), ".bz2", bz2.compress),
        "JSON Lines, Zstandard": lambda: _compressed(
            json_lines(), ".zst", lambda b: pa.compress(b, "zstd", asbytes=True)
        ),
        "JSON Lines of HTML": lambda: _saved(
            folder / "h.jsonl", (json.dumps({"html": _page(text)}) for text in texts)
        ),
        "JSON": lambda: table("d.json", frame.to_json, orient="records", force_ascii=False),
        "CSV": lambda: table("d.csv", frame.to_csv),
        "TSV": lambda: table("d.tsv", frame.to_csv, sep="\t"),
        "Parquet": lambda: table("d.parquet", frame.to_parquet),
        "Arrow": arrow,
        "XLSX": lambda: _xlsx(folder / "d.xlsx", [frame.columns, *frame.to_numpy()]),
        "WARC, gzip": lambda: write_warc(texts, folder / "d.warc.gz"),
        "wikiextractor": lambda: _saved(
            folder / "wiki_00",
            (f'<doc id="{n}" url="" title="">\n{text}\n</doc>' for n, text in enumerate(texts)),
        ),
        "A document a line": lambda: _saved(folder / "d.txt", (" ".join(t.split()) for t in texts)),
        "warc2text": lambda: _saved(folder / "text", map(_base64, texts)),
        "lett": lambda: _saved(folder / "d.lett", map(lett_line, range(len(texts)), texts)),
        "Folder": lambda: _folder(folder / "plain", ".txt", texts),
        "Folder of HTML": files("html", _page),
        "Folder of Markdown": files("md", lambda t: "# Page\n\n" + t.replace(" . ", ".\n* ")),
        "Folder of DOCX": files("docx", _docx),
        "Folder of ODT": files("odt", _odt),
        "Folder of EPUB": files("epub", _epub),
        "Folder of PDF": files("pdf", _pdf),
        "Folder of RTF": files("rtf", _rtf),
        "Folder of SRT": files("srt", _srt),
        "Folder of ten shards": shards,
    }


def dictionary_writers(entries, folder):
    """The same for pairs of words."""

    def lines(name, layout):
        return lambda: _saved(folder / name, (layout.format(*entry) for entry in entries))

    def number(value):
        return (number(value // 64) if value >= 64 else "") + _DIGITS[value % 64]

    def dictd():
        index, offset = [], 0
        bodies = [f"{a} /{a}/\n{b} <n>\n see: {{{a}}}\n" for a, b in entries]
        for (word, _), body in zip(entries, bodies, strict=True):
            index.append(f"{word}\t{number(offset)}\t{number(size := len(body.encode()) + 1)}")
            offset += size
        _saved(folder / "d.dict", bodies)
        return _saved(folder / "d.index", index)

    def tei():
        layout = (
            '<entry><form><orth>{}</orth></form><cit type="trans"><quote>{}</quote></cit></entry>'
        )
        body = (layout.format(*map(html.escape, entry)) for entry in entries)
        return _saved(folder / "d.tei", ["<TEI>", *body, "</TEI>"])

    return {
        "MUSE": lines("muse.txt", "{} {}"),
        "CSV, quoted": lines("words.csv", '"{}","{}"'),
        "hunalign": lines("words.dic", "{1} @ {0}"),
        "Moses": lines("lex.f2e", "{1} {0} 0.5"),
        "fast_align": lines("table", f"{{}}\t{{}}\t{math.log(0.5)}"),
        "CEDICT": lines("cedict.txt", "{1} {1} [pin1] /{0} (note)/"),
        "dictd": dictd,
        "TEI": tei,
        "TMX": lambda: _tmx(folder / "d.tmx", entries),
        "Glossary, XLSX": lambda: _xlsx(folder / "g.xlsx", [("English", "French"), *entries]),
    }


def alignment_writers(bitext, folder):
    """The same for sentence pairs, and for as many document pairs, beads and lines of links."""
    rows = range(len(bitext))
    diagonals = [range(min(len(side.split()) for side in pair)) for pair in bitext]

    def lines(name, content):
        return lambda: _saved(folder / name, content)

    return {
        "bitext": lines("joined", map(" ||| ".join, bitext)),
        "bitext with tabs": lines("tabs", map("\t".join, bitext)),
        "bitext, TMX": lambda: _tmx(folder / "b.tmx", bitext),
        "bitext, JSON Lines": lines(
            "b.jsonl", (json.dumps({"source_text": a, "target_text": b}) for a, b in bitext)
        ),
        "pairs, TSV": lines("pairs.tsv", (f"s{k}\tt{k}" for k in rows)),
        "pairs, JSON Lines": lines(
            "p.jsonl", (json.dumps({"source": k, "target": k}) for k in rows)
        ),
        "beads": lines("beads", (f"[{k}]:[{k}]" for k in rows)),
        "Pharaoh links": lines("pharaoh", (" ".join(f"{i}-{i}" for i in d) for d in diagonals)),
        "NAACL links": lines(
            "naacl", (f"{k + 1} {i + 1} {i + 1}" for k in rows for i in diagonals[k])
        ),
    }

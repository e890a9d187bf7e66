"""The same documents, dictionary, pairs or bitext in each format that interlign reads."""

import base64
import bz2
import gzip
import html
import json
import lzma
import math
import string

import pandas as pd

_DIGITS = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"


def _saved(path, lines):
    path.write_text("".join(line + "\n" for line in lines), "utf-8")
    return path


def _base64(text):
    return base64.b64encode(text.encode()).decode()


def _compressed(path, suffix, compress):
    (packed := path.with_name(path.name + suffix)).write_bytes(compress(path.read_bytes()))
    return packed


def _folder(root, suffix, texts):
    for number, text in enumerate(texts):
        if number < 100:
            (root / str(number)).mkdir(parents=True)
        (root / f"{number % 100}/{number}{suffix}").write_text(text, "utf-8")
    return root


def document_writers(texts, folder):
    """For each format, a function that writes the texts and gives the path."""
    frame = pd.DataFrame({"id": [f"doc-{i}" for i in range(len(texts))], "text": texts})

    def table(name, write, **options):
        write(folder / name, index=False, **options)
        return folder / name

    def json_lines():
        return table("d.jsonl", frame.to_json, orient="records", lines=True, force_ascii=False)

    def page(text):
        body = html.escape(text).replace(" . ", ".</p><p>").replace(" , ", ", <b>and</b> ")
        return f'<!DOCTYPE html><title>Page</title><nav><a href="/">Home</a></nav><p>{body}</p>'

    def lett_line(number, text):
        cells = "en", "text/html", "utf-8", f"example.org/{number}", _base64(page(text))
        return "\t".join([*cells, _base64(text)])

    return {
        "JSON Lines": json_lines,
        "JSON Lines, gzip": lambda: _compressed(json_lines(), ".gz", lambda b: gzip.compress(b, 1)),
        "JSON Lines, xz": lambda: _compressed(
            json_lines(), ".xz", lambda b: lzma.compress(b, preset=0)
        ),
        "JSON Lines, bzip2": lambda: _compressed(json_lines(), ".bz2", bz2.compress),
        "JSON": lambda: table("d.json", frame.to_json, orient="records", force_ascii=False),
        "CSV": lambda: table("d.csv", frame.to_csv),
        "TSV": lambda: table("d.tsv", frame.to_csv, sep="\t"),
        "Parquet": lambda: table("d.parquet", frame.to_parquet),
        "A document a line": lambda: _saved(folder / "d.txt", (" ".join(t.split()) for t in texts)),
        "warc2text": lambda: _saved(folder / "text", map(_base64, texts)),
        "lett": lambda: _saved(folder / "d.lett", map(lett_line, range(len(texts)), texts)),
        "Folder": lambda: _folder(folder / "plain", ".txt", texts),
        "Folder of HTML": lambda: _folder(folder / "html", ".html", map(page, texts)),
        "Folder of Markdown": lambda: _folder(
            folder / "markdown", ".md", ("# Page\n\n" + t.replace(" . ", ".\n* ") for t in texts)
        ),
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

"""Whatever happens to a file, its reader gives a result or an InputError."""

import gzip
import os
import random

import pytest

from interlign import InputError
from interlign.io.collections import open_collection
from interlign.io.dictionaries import read_dictionary
from interlign.io.tables.beads import read_beads
from interlign.io.tables.links import read_links
from interlign.io.tables.pairs import read_pairs

ROUNDS = int(os.environ.get("INTERLIGN_FUZZ_ROUNDS", "150"))
PIECES = [bytes([byte]) for byte in b'\0\t\n\r "#,-./0:;<=>?@[\\]{|}()*`\xff\xc3']
PIECES += [b"\\ud800", b"null", b"1e999", b"nan", b"9" * 30, b"\xef\xbb\xbf", b"\xc2\xa0", b"text"]


def documents(path):
    skip = "skip" if path.stat().st_size % 2 else "stop"
    collection = open_collection(path, name="", on_error=skip, fields=["host"], language="en")
    for batch in collection.batches():
        assert len(batch.ids) == len(set(map(str, batch.ids))) == len(batch.fields["host"])
        "".join([*batch.texts, *map(str, batch.ids)]).encode()


def dictionary(path):
    assert all(
        source and target and weight >= 0 for source, target, weight in read_dictionary(path)
    )


SAMPLES = {
    "a.jsonl": (documents, '{"id": 1, "text": "añ\\no", "url": "//a/"}\n{"id": "b", "text": ""}\n'),
    "a.json": (documents, '[{"id": 1, "text": ["a"]},\n{"id": 2, "text": "b"}]'),
    "a.csv": (documents, 'Title\nid,text,url\n1,"a ""b""\nc",http://a/\n2,d,\n'),
    "a.tsv": (documents, 'a\t"one two three\nb\t"c"\n'),
    "text": (documents, "b25lIHR3byB0aHJlZSBmb3Vy\n\nYcOxbw==\n"),
    "a.lett": (documents, "en\ttext/html\tutf-8\tu\tPHA+YQ==\t\nfr\ta/b\tc\tv\tYQ==\tYQ==\n"),
    "a.html": (documents, "<meta charset=koi8-r><title>t</title><nav role=menu><pre>a<pre>b</p>"),
    "a.md": (documents, "---\ntitle: a\n---\n# *b* [c](d)\n```\ne\n```\n<!-- f -->\n|g|&#1;"),
    "b.html": (
        documents,
        "<a href='//[' hreflang=a>¶</a><h1><xmp>&lt;<svg><a x=\"'\"><!--b--><br/>",
    ),
    "wiki_00": (documents, '<doc id="1" url="http://a/" title="t">\na &amp;\n</doc>\n'),
    "nested.jsonl": (documents, '{"html": "<p>a", "meta": {"url": "//a", "b": {}}, "lang": "a"}\n'),
    "a.srt": (documents, "1\n00:00:01,000 --> 00:00:02,000\n- a...\n<i>b</i>\n\n"),
    "a.rtf": (documents, "{\\rtf1\\ansicpg1251 \\'c4\\u-10179?\\par{\\b a}}"),
    "a.warc": (
        documents,
        "WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: http://a/\r\nContent-Length: 48\r\n"
        "\r\nHTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>a\r\n\r\n" * 2,
    ),
    "a.tmx": (
        dictionary,
        '<tmx><header srclang="de"/><tu><tuv xml:lang="en"><seg>a<ph>b</ph></seg></tuv>'
        '<tuv lang="de"><seg>c</seg></tuv></tu></tmx>',
    ),
    "glossary.csv": (dictionary, "Title;\nID;English;de;count\n1;a;b;1,500\n2;'=c;d;2\n"),
    "muse.txt": (dictionary, "a b\nc d\ne f\n"),
    "weights.csv": (dictionary, ',source,target,weight\n0,a,b,0.5\n1,"c",d,1\n'),
    "table.dic": (dictionary, "en\tfr\na\tb\t-1\n<eps>\tc\t-2\n"),
    "hunalign.dic": (dictionary, "a b @ c\nd @ e\n"),
    "cedict.u8": (dictionary, "# c\n書 书 [shu1] /a (b)/c/\n人 人 [r] /d/\n"),
    "a.tei": (
        dictionary,
        '<?xml version="1.0" encoding="utf-8"?><TEI><entry><form><orth>a</orth></form><sense>'
        '<cit type="trans"><quote>b</quote></cit></sense></entry></TEI>',
    ),
    "d.index": (dictionary, "a\tA\tM\nb\tM\tK\tB\n"),
    "d.dict": (dictionary, "a /a/ <n>\nb\nc\n1. d\n2. e (f)\n"),
    "pairs.tsv": (read_pairs, 'source\ttarget\tscore\trank\n"a"\tb\t0.5\t1\nc\td\t1\t2\n'),
    "gold.csv": (read_pairs, "a,b\nc,d\n"),
    "pairs.jsonl": (read_pairs, '{"source": 1, "target": "b", "score": 0.5, "rank": 1}\n'),
    "links": (read_links, "0-0 1?2\n\n3p4:0.5\n"),
    "links.wa": (read_links, "1 1 1 S\n2 0 3 P\n"),
    "beads": (read_beads, "[0]:[0, 1]\n[]:[2]:0.5\n"),
}


def mutated(content, generator):
    if generator.random() < 0.05:
        content = gzip.compress(content, mtime=0)
    for _ in range(generator.randint(1, 4)):
        start, other = (generator.randrange(len(content) + 1) for _ in range(2))
        piece = generator.choice([b"", generator.choice(PIECES), content[other : other + 9]])
        content = content[:start] + piece + content[start + generator.choice([0, 0, 1, 3, 20]) :]
    return content


@pytest.mark.parametrize("name", SAMPLES)
def test_mutated_files(tmp_path, name):
    reader, sample = SAMPLES[name]
    for written in {name, "d.index", "d.dict"}:
        (tmp_path / written).write_bytes(SAMPLES[written][1].encode())
    reader(tmp_path / name)
    generator = random.Random(name)
    for _ in range(ROUNDS):
        (tmp_path / name).write_bytes(mutated(sample.encode(), generator))
        try:
            reader(tmp_path / name)
        except InputError as error:
            assert str(tmp_path) in str(error)


@pytest.mark.parametrize("format", ["docx", "xlsx", "pdf"])
def test_mutated_packages(tmp_path, make, format):
    """The mutations go inside the package, where a checksum does not catch them."""
    generator, path = random.Random(format), tmp_path / f"a.{format}"

    def some(text):
        return mutated(text.encode(), generator).decode("latin-1")

    build = {
        "docx": lambda: make.docx(some("<w:p><w:t>a</w:t><w:br/><w:p><w:del/></w:p></w:p>")),
        "xlsx": lambda: make.xlsx([["id", "text"], [1, some("a b")]]),
        "pdf": lambda: mutated(make.pdf([(9, 90, "1."), (40, 90, "a-"), (9, 78, "b")]), generator),
    }[format]
    for _ in range(ROUNDS // 3):
        path.write_bytes(build())
        try:
            documents(path)
        except InputError as error:
            assert str(tmp_path) in str(error)

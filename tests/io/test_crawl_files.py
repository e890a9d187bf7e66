import base64
import copy
import gzip
import json
import lzma
import os
import pickle
from functools import partial

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fastwarc import stream_io

from interlign import InputError
from interlign.io.collections import DistinctIds, Document, open_collection, warc
from interlign.io.collections.urls import url_key
from interlign.io.files import check_outputs


def contents(source, **options):
    return {document.id: document.text for document in open_collection(source, name="", **options)}


def json_lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress])
def test_warc(saved, make, pack, monkeypatch):
    monkeypatch.setattr(warc, "MAX_RECORD_BYTES", 2000)
    zipped, encoded = gzip.compress(b"<p>packed"), "Content-Encoding: gzip"
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(zipped), zipped)
    russian = "<meta charset=utf-8><p>Привет".encode("koi8-r")
    records = [
        make.record("<http://a.org/1>", b"<html lang=de><link hreflang=en href=../en/><p>eins"),
        make.record("http://a.org/1", b"GET /", kind="request"),
        make.record("http://a.org/2", chunked, "Transfer-Encoding: chunked", encoded),
        make.record("http://a.org/3", b"<p>stored", "Transfer-Encoding: chunked", encoded),
        make.record("http://a.org/4", russian, media_type="text/html; charset=KOI8-R"),
        make.record("http://a.org/5", b"wet", kind="conversion", media_type="text/plain"),
        make.record("http://a.org/1", b"<p>eins"),
        make.record("http://a.org/1", b"<p>anders"),
        make.record("http://a.org/moved", b"<p>Moved", status=301),
        make.record("http://a.org/i", b"\x89PNG", media_type="image/png"),
        make.record("http://a.org/bomb", gzip.compress(b" " * 9000), encoded),
        make.record("http://a.org/cut", b"<p>" + os.urandom(300).hex().encode()),
    ]
    content = (
        b"".join(map(pack, records))[:-99] if pack != lzma.compress else b"".join(records)[:-99]
    )
    collection = open_collection(
        saved("a.warc", pack(content) if pack == lzma.compress else content), name=""
    )
    (batch,) = collection.batches()
    assert batch.texts == ["eins", "packed", "stored", "Привет", "wet", "anders"]
    assert (batch.ids[-1], batch.urls[-1]) == ("http://a.org/1#2", "http://a.org/1")
    assert next(iter(batch)) == (
        "http://a.org/1",
        "eins",
        "de",
        batch.ids[0],
        "2024-02-01T10:00:00Z",
    )
    assert batch.alternates[0] == (("en", "http://a.org/en/"),)
    assert [key[13:] for key, _ in collection.left_out] == ["moved", "i", "bomb", "cut"]
    assert collection.texts(["http://a.org/1#2"]) == {"http://a.org/1#2": "anders"}


def test_a_warc_is_read_on_after_damage(saved, make):
    first, second, third = (gzip.compress(make.record(f"http://a/{n}", b"<p>x")) for n in "123")
    collection = open_collection(
        saved("a.warc", first + second[:30] + b"junk" + second[34:] + third), name=""
    )
    assert [document.id for document in collection] == ["http://a/1", "http://a/3"]
    assert "damaged" in collection.left_out[0].cause


def test_a_mirror_has_urls_and_domains(saved, tmp_path):
    saved("m/de.shop.co.uk/a/index.html", '<a hreflang="en" href="//www.shop.co.uk/a/">en</a>')
    saved("m/v1.2/b.html", "x")
    (batch,) = open_collection(tmp_path / "m", name="", fields=["domain"]).batches()
    assert batch.urls == ["https://de.shop.co.uk/a/index.html", "v1.2/b.html"]
    assert batch.fields["domain"][0] == "shop.co.uk"
    assert url_key(batch.alternates[0][0][1]) == url_key("http://shop.co.uk/a/index.html")


def test_warc2text_with_its_options(saved):
    marked = base64.b64encode(b"One.\t1:2\nTwo.\t2:2\n").decode()
    saved("a/url.gz", "u\nu\n")
    assert contents(saved("a/text.gz", f"{marked}\nYQ==\n")) == {"u": "One.\nTwo.\n", "u#2": "a"}
    saved("b/metadata.gz", json_lines({"u": "http://x/", "l": "en"}))
    (document,) = open_collection(saved("b/text.gz", json_lines({"p": "a"})).parent, name="")
    assert document == Document("http://x/", "a", "en", "http://x/")


def test_wikiextractor(saved, tmp_path):
    saved("AA/wiki_00", '<doc id="1" url="http://w/1" title="A">\nA\n\nB &amp; C\n</doc>\n')
    saved("AB/wiki_00", json_lines({"id": "2", "title": "D", "text": "E"}))
    assert contents(tmp_path) == {"1": "A\n\nB & C", "2": "E"}


def test_nested_fields_and_html_in_a_field(saved, tmp_path):
    rows = [
        {
            "doc": {"body": "<p>a</p><pre>b</pre>"},
            "warc_headers": {"warc-target-uri": "http://x/1"},
        },
        {"doc": {"body": "Use </p> or <b>."}, "warc_headers": {"warc-target-uri": "http://x/2"}},
    ]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "d.parquet")
    tables = pd.DataFrame(rows), pl.DataFrame(rows), pa.Table.from_pylist(rows)
    for source in (rows, saved("d.jsonl", json_lines(*rows)), tmp_path / "d.parquet", *tables):
        (batch,) = open_collection(source, name="", text_field="doc.body").batches()
        assert batch.ids == batch.urls == ["http://x/1", "http://x/2"]
        assert (batch.texts, batch.prose[0]) == (["a\nb", "Use </p> or <b>."], "a")


def test_columns_from_python():
    columns = {"id": [7, 8, 9], "text": ["x", "y", "z"]}
    for source in (columns, pl.DataFrame(columns), pl.LazyFrame(columns)):
        assert contents(source) == {7: "x", 8: "y", 9: "z"}
    assert contents({"a": ["one", "two"], "b": ["three"]}) == {"a": "one\ntwo", "b": "three"}
    assert contents([Document("k", "x", "en")]) == {"k": "x"}


@pytest.mark.parametrize("on_error", ["stop", "skip"])
def test_shards(saved, tmp_path, on_error):
    first = saved("s/0.jsonl", json_lines({"id": 1, "text": "a"}, {"id": 2, "text": "b"}))
    second = saved("s/1.jsonl.gz", json_lines({"id": 1, "text": "c"}))
    expected = {1: "a", 2: "b", "1#2": "c"}
    for source in ([first, second], [str(first), str(second)], f"{tmp_path}/s/*.jsonl*"):
        assert contents(source) == expected
        with pytest.raises(InputError, match="also an input"):
            check_outputs([first], [source])
    pq.write_table(pa.table({"text": ["d"]}), tmp_path / "s/2.parquet")
    saved("s/README.md", "# About" * 999)
    saved("s/info.json", '{"splits": {"train": 4}}')
    earlier = saved("s/pairs.jsonl", json_lines({"source": 1, "target": 2}))
    whole = open_collection(tmp_path / "s", name="", on_error=on_error)
    assert contents(whole) == expected | {"2.parquet:1": "d"}
    assert sorted(key for key, _ in whole.left_out) == ["README.md", "info.json", "pairs.jsonl"]
    check_outputs([earlier], [tmp_path / "s"])
    with pytest.raises(InputError, match="inside the input folder"):
        check_outputs([first], [tmp_path / "s"])

    parts, distinct = pickle.loads(pickle.dumps(whole.parts())), DistinctIds()
    ids = [key for part in parts for batch in part.batches() for key in distinct(batch.ids)]
    assert ids == list(contents(whole))
    assert [path for part in parts for path in part.files] == whole.files


def test_every_file_that_is_left_out_is_listed(saved, tmp_path, command):
    for side in "ab":
        saved(f"{side}/1.txt", "Lisbon 47 whales")
    others = {"<b>.pdf": "%PDF-1.5 cut", "m.tex": r"\section{x}", "t.csv": "a,b", "z": b"PK\3\4"}
    for name, content in others.items():
        saved(f"a/{name}", content)
    command("align", "a", "b", "--unmatched", "u.csv", "--report", "r.html")
    listed = pd.read_csv(tmp_path / "u.csv").dropna()
    assert sorted(listed["id"]) == sorted(others)
    assert "&#60;b&#62;.pdf" in (tmp_path / "r.html").read_text()
    with pytest.raises(InputError, match=r"m\.tex: .* does not read"):
        contents(tmp_path / "a/m.tex")


@pytest.mark.parametrize("name", ["f/a.txt", "f/a.jsonl"])
def test_an_edited_document_is_never_read_again(saved, name):
    path = saved(name, '{"id": "a.txt", "text": "old"}')
    collection = open_collection(path.parent, name="", on_error="skip")
    before = path.stat()
    assert "old" in collection.texts(["a.txt"])["a.txt"]
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_text('{"id": "a.txt", "text": "new"}')
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(InputError, match="changed while"):
        collection.texts(["a.txt"])


def test_python_values_are_read_as_they_were_given():
    texts, rows, frame = ["old"], [{"text": "old"}], pd.DataFrame({"text": ["old"]})
    collections = [open_collection(source, name="") for source in (texts, rows, frame)]
    texts[0] = rows[0]["text"] = frame.loc[0, "text"] = "new"
    for collection in pickle.loads(pickle.dumps(copy.deepcopy(collections))):
        assert (collection.texts([0]), collection.parts()) == ({0: "old"}, [])


def test_inline_tags_in_a_text_are_markup_unless_it_is_about_them():
    texts = ["<b>One</b>&nbsp;x\nTwo", "a<br>b", "If a<b, write <b>so</b>."]
    assert list(contents(texts).values()) == ["One x\nTwo", "a\nb", texts[2]]


@pytest.mark.parametrize("coding", ["gzip", "deflate", "br", "zstd"])
def test_a_body_is_unpacked_only_up_to_the_limit(saved, make, coding):
    def packed(content):
        writer = {
            "gzip": stream_io.GzipWriter,
            "deflate": partial(stream_io.GzipWriter, zlib=True),
            "br": stream_io.BrotliWriter,
            "zstd": stream_io.ZstdWriter,
        }[coding](str(path := saved("body", b"")))
        with writer:
            writer.write(content)
        return path.read_bytes()

    bomb, header = packed(b" " * 5_000_000), f"Content-Encoding: {coding}"
    assert warc._decoded(bomb, coding, 1000) == b" " * 1000
    records = [
        make.record("http://a/bomb", bomb, header),
        make.record("http://a/packed", packed(b"<p>packed"), header),
        make.record("http://a/stored", b"<p>stored", header),
    ]
    found = contents(saved("a.warc", b"".join(records)))
    assert found == {"http://a/packed": "packed", "http://a/stored": "stored"}


def test_many_small_bombs_share_one_allowance(saved, make, monkeypatch):
    monkeypatch.setattr(warc, "EXPANSION_ALLOWANCE", 1 << 20)
    bombs = [make.record(f"http://a/{n}", b"<p>a" * 10_000) for n in range(100)]
    page = make.record("http://a/page", b"<p>page")
    found = contents(saved("a.warc", b"".join(map(gzip.compress, [*bombs, page]))))
    assert len(found) < 20 and found["http://a/page"] == "page"

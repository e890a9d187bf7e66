import base64
import csv
import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from interlign import InputError
from interlign.io.collections import jsonl, open_collection
from interlign.io.files import atomic_output

TEXTS = {"a": 'El "niño", dijo;\u2028sí.\n\nOtro\tpárrafo', "b": '"Dos" textos', "c": ""}
ROWS = [{"id": key, "text": text} for key, text in TEXTS.items()]


def contents(source, **options):
    batches = open_collection(source, name="source", **options).batches()
    return {key: text for b in batches for key, text in zip(b.ids, b.texts, strict=True)}


def json_lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def table(delimiter, header=("id", "text"), texts=TEXTS, **options):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, **options).writerows([header, *texts.items()])
    return stream.getvalue()


def encoded(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.jsonl", json_lines(ROWS)),
        ("d.JSONL.gz", "\ufeff\n" + json_lines(ROWS).replace("\n", "\r\n \r\n")),
        ("d", json_lines(ROWS)),
        ("d.json", json_lines(ROWS)),
        ("d.json", json.dumps(ROWS, indent=1)),
        ("d.jsonl", json.dumps(ROWS)),
        ("d.json", json.dumps(TEXTS)),
        ("d.jsonl", json_lines({"u": key, "p": text} for key, text in TEXTS.items())),
        ("d.csv", table(",")),
        ("d.csv", "My export;\n;\n" + table(";", (" ID", "Text ")) + ";\n"),
        ("d.csv", "sep=|\n" + table("|", quoting=csv.QUOTE_ALL)),
        ("d.tsv", table("\t")),
        ("d", table(",")),
        ("d.txt", table("\t")),
    ],
)
def test_files(saved, name, content):
    assert contents(saved(name, content)) == TEXTS


def test_parquet(tmp_path, saved):
    pq.write_table(pa.Table.from_pylist(ROWS), tmp_path / "d")
    assert contents(tmp_path / "d") == TEXTS
    assert contents(saved("d.parquet.gz", (tmp_path / "d").read_bytes())) == TEXTS
    with pytest.raises(InputError, match="not a whole Parquet"):
        contents(saved("cut.parquet", (tmp_path / "d").read_bytes()[:-20]))
    pq.write_table(pa.table({"text": ["x", None]}), tmp_path / "d")
    assert contents(tmp_path / "d") == {1: "x", 2: ""}


def test_python_values():
    frame = pd.DataFrame(ROWS)
    sources = [TEXTS, ROWS, frame, frame.set_index("id"), pd.Series(TEXTS), pa.table(frame)]
    assert all(contents(source) == TEXTS for source in sources)
    for make in (list, iter, np.array, pa.array, pd.Series):
        assert contents(make(["x", "y"])) == {0: "x", 1: "y"}
    assert contents(pd.DataFrame({"id": [7.0, 8.0], "text": ["x", None]})) == {7: "x", 8: ""}
    assert contents(["a\ud800"]) == {0: "a\ufffd"}
    assert list(contents(pd.DataFrame({"text": ["x"] * 1200}))) == list(range(1200))
    for wrong in (3, {"a", "b"}, [b"bytes"], [], {}):
        with pytest.raises(InputError, match="source"):
            contents(wrong)


@pytest.mark.parametrize("block_bytes", [8, 1 << 16])
def test_json_ids_and_what_python_writes(saved, monkeypatch, block_bytes):
    monkeypatch.setattr(jsonl, "_BLOCK_BYTES", block_bytes)
    rows = [
        {"id": 7, "text": "x", "other": float("nan")},
        {"id": 2**70 + 1, "text": "\ud83d"},
        {"id": 2**70 + 3, "text": "y"},
        {"id": "a\tb\n", "text": None},
    ]
    path = saved("d.jsonl", "\n".join(map(json.dumps, rows)))
    assert contents(path) == {7: "x", 2**70 + 1: "\ufffd", 2**70 + 3: "y", "a\tb\n": ""}
    assert contents(saved("d.jsonl", '{"text": "x"}\n\n{"text": "y"}')) == {1: "x", 2: "y"}
    path = saved("d.jsonl", '{"id": 1, "k": 2, "text": "x", "t": "y"}')
    assert contents(path, id_field="k", text_field="t") == {2: "y"}


def test_plain_lines_keep_their_numbers(saved):
    text = "one, text, three\n\nthird line\tof text\n"
    assert contents(saved("d.txt", text)) == {1: "one, text, three", 3: "third line\tof text"}
    assert contents(saved("d.csv", "id,text\n"), input_format="lines") == {1: "id,text"}


def test_tsv_that_never_quotes(saved):
    texts = {"1": '"Open', "2": "plain", "3": 'closed"', "4": '"Yes," she said', "5": '"last'}
    rows = "".join(f"{key}\t{text}\n" for key, text in texts.items())
    assert contents(saved("d.tsv", "id\ttext\n" + rows)) == texts


def test_tables_without_a_header(saved):
    texts = {"a": "the first text", "b": "text"}
    assert contents(saved("d.tsv", "a\tthe first text\nb\ttext\n")) == texts
    path = saved("d.tsv", "the first text\tx\ta\ntext\tx\tb\n")
    assert contents(path, id_field="3", text_field="1") == texts


def test_a_long_csv_field(saved):
    texts = {"a": "word,\n" * 100_000}
    assert contents(saved("d.csv", table(",", texts=texts))) == texts


@given(st.lists(st.text('a ,;"\n\té'), min_size=1, max_size=5), st.sampled_from(",;|"))
def test_whatever_csv_writes_is_read_back(tmp_path_factory, texts, delimiter):
    texts = {str(key): text for key, text in enumerate(texts)}
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(table(delimiter, texts=texts).encode())
    assert contents(path) == texts


def test_warc2text(saved):
    urls = [f"https://www.example.org/{key}" for key in TEXTS]
    path = saved("en/text.gz", "".join(encoded(text) + "\n" for text in TEXTS.values()))
    assert contents(path) == dict(enumerate(TEXTS.values(), 1))
    saved("en/url.gz", "\n".join(urls))
    assert contents(path) == contents(path.parent) == dict(zip(urls, TEXTS.values(), strict=True))
    (batch,) = open_collection(path, name="", fields=["host"]).batches()
    assert (batch.lines, batch.fields) == ([1, 2, 3], {"host": ["example.org"] * 3})
    saved("en/url.gz", urls[0])
    with pytest.raises(InputError, match="number of lines"):
        contents(path)


def test_lett(saved):
    pages = [("en", "u1", "one"), ("fr", "u2", "deux"), ("en", "u3", "")]
    html = encoded("<p>from <b>HTML</b>")
    lines = [f"{a}\ttext/html\tcharset=utf-8\t{b}\t{html}\t{encoded(c)}\n" for a, b, c in pages]
    path = saved("site.gz", "".join(lines))
    assert contents(path, language="en") == {"u1": "one", "u3": "from HTML"}
    assert contents(path, language="fra") == {"u2": "deux"}
    with pytest.raises(InputError, match="en and fr; choose the sides with --languages"):
        contents(path)
    with pytest.raises(InputError, match="nothing is in de"):
        contents(path, language="de")


def test_folder(saved, tmp_path):
    for name, content in {
        "b/deep/1.txt": "\ufeffone\r\ntwo",
        "a.md": "# Title",
        "c.HTML.gz": "<p>page</p><script>code()</script>",
        "old.html": '<meta charset="windows-1251"><p>Привет'.encode("cp1251"),
        "page.php@id=3": "<!DOCTYPE html><p>sniffed",
        "12.en": "any name",
        **dict.fromkeys([".hidden.txt", ".git/config", "s.js", "s.css", "a.txt~"], "no"),
        "picture": b"\x89PNG\0\0",
    }.items():
        saved(name, content)
    (tmp_path / "b/loop").symlink_to(tmp_path, target_is_directory=True)
    assert list(contents(tmp_path).items()) == [
        ("12.en", "any name"),
        ("a.md", "Title"),
        ("b/deep/1.txt", "one\ntwo"),
        ("c.HTML.gz", "page"),
        ("old.html", "Привет"),
        ("page.php@id=3", "sniffed"),
    ]
    saved("latin.txt", b"a\xf1o")
    with pytest.raises(InputError, match=r"latin\.txt: .*--encoding"):
        contents(tmp_path)
    assert len(contents(tmp_path, on_error="skip")) == 6


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (b'{"id": "1", "text": "x"}', "duplicate id '1', first used on line 1"),
        (b'{"id": 5, "text": ', "not valid JSON"),
        (b'{"id": 5, "text": "\xff"}', "the bytes are not UTF-8"),
        (b'{"id": 5}', "there is no 'text'"),
        (b'{"text": "x"}', "the id is empty"),
        (b'{"id": [5], "text": "x"}', "the id is a list"),
        (b'{"id": 5, "text": 5}', "the text is of type int"),
        (b"[1]", "expected an object"),
        pytest.param(b"[" * 100_000, "the JSON is nested too deeply", id="deep"),
    ],
)
@pytest.mark.parametrize("block_bytes", [24, 1 << 16])
def test_bad_records_stop_or_are_skipped(saved, caplog, monkeypatch, block_bytes, record, cause):
    monkeypatch.setattr(jsonl, "_BLOCK_BYTES", block_bytes)
    path = saved("d.jsonl", b'{"id": 1, "text": "x"}\n%s\n{"id": 3, "text": "y"}' % record)
    with pytest.raises(InputError, match=f"d.jsonl, line 2: {cause}"):
        contents(path)
    collection = open_collection(path, name="", on_error="skip")
    assert contents(collection) == contents(collection) == {1: "x", 3: "y"}
    assert collection.skipped == len(caplog.records) == 1


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("d.jsonl", "\n", "no documents"),
        ("d.csv", "id,text\n", "no documents"),
        ("d.csv", "key,story\n1,x\n", "no field 'text', only 'key', 'story'.*--text-field"),
        ("d.jsonl", '{"story": "x"}', "no field 'text', only 'story'.*--text-field"),
        ("d.csv", "id,text\n1,a,b\n", "line 2: expected 2 fields, found 3"),
        ("d.csv", 'id,text\n1,"a\n2,b\n', "line 2: a quoted field is not closed"),
        ("d.jsonl", '{"text": ""}\n{"id": 1, "text": ""}', "line 2: .* the first has none"),
        ("d.json", '{"a": "x", "b": "y", "a": "z"}', "duplicate id 'a'"),
        ("d.json", '[\n{"text": "x"}\n{"text": "y"}\n]', "line 3: not valid JSON"),
        ("d.pptx", b"PK\3\4", "Office file"),
    ],
)
def test_refusals_name_the_cause(saved, name, content, cause):
    with pytest.raises(InputError, match=cause):
        contents(saved(name, content))


def test_extra_fields(saved):
    rows = [
        {"id": 1, "text": "", "Date": "2020-01-01", "url": "http://A.org:80/x"},
        {"id": "b.org/y", "text": ""},
        {"id": 3, "text": "", "Date": 5, "host": "c.org"},
    ]
    for source in (rows, saved("d.jsonl", json_lines(rows))):
        (batch,) = open_collection(source, name="", fields=["date", "host"]).batches()
        assert batch.fields == {
            "date": ["2020-01-01", None, 5],
            "host": ["a.org", "b.org", "c.org"],
        }
        with pytest.raises(InputError, match="no field 'site'"):
            contents(source, fields=["site"])


def test_batches_depend_on_content_only(saved, monkeypatch):
    monkeypatch.setattr("interlign.io.collections.batches.BATCH_CHARACTERS", 1000)
    monkeypatch.setattr(jsonl, "_BLOCK_BYTES", 300)
    rows = [{"id": i, "text": "x" * i, "site": i % 3} for i in range(100)]
    sources = rows, saved("d.jsonl.gz", json_lines(rows))
    first, second = (open_collection(source, name="", fields=["site"]) for source in sources)
    assert list(first.batches()) == list(second.batches())
    assert len(list(first.batches())) > 5
    assert second.texts([2, "3", "absent"]) == {2: "xx", "3": "xxx"}


def test_batches_tell_how_far_the_source_is_read(saved, tmp_path, monkeypatch):
    monkeypatch.setattr("interlign.io.collections.batches.BATCH_CHARACTERS", 400_000)
    random = np.random.default_rng(0)
    rows = [{"text": random.bytes(50_000).hex()} for _ in range(100)]
    for number, row in enumerate(rows):
        saved(f"folder/{number}.txt", row["text"])
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "d.parquet")
    files = saved("d.jsonl", json_lines(rows)), saved("d.gz", json_lines(rows))
    for source in (rows, pd.DataFrame(rows), tmp_path / "folder", tmp_path / "d.parquet", *files):
        progress = [batch.progress for batch in open_collection(source, name="").batches()]
        assert progress == sorted(progress)
        assert progress == pytest.approx(np.linspace(0.04, 1, 25), abs=0.15)
        assert progress[-1] == 1


def test_an_id_may_have_the_name_of_a_field(saved):
    pages = {"intro": "one", "contents": "two"}
    assert contents(saved("d.json", json.dumps(pages))) == pages
    pages = dict.fromkeys(["Text", "URL", *map(str, range(30))], "x")
    assert contents(saved("d.json", json.dumps(pages))) == pages
    assert contents(saved("d.json", '{"id": 4, "body": "x"}')) == {4: "x"}


@pytest.mark.parametrize("field", ["Article ID", "page_id", "articleId", "ArticleID", "ID-Nr"])
def test_a_field_that_is_plainly_the_id(saved, caplog, field):
    rows = [{"video": "v", field: key, "text": text} for key, text in TEXTS.items()]
    files = saved("d.csv", table(",", (field, "Body"))), saved("d.jsonl", json_lines(rows))
    for source in (*files, rows, pd.DataFrame(rows), pa.Table.from_pylist(rows)):
        assert contents(source) == TEXTS
    assert list(contents(pd.DataFrame(rows, index=list("xyz")))) == list("xyz")
    assert "--id-field" not in caplog.text


@pytest.mark.parametrize("on_error", ["stop", "skip"])
@pytest.mark.parametrize("last", [100, "100", None, ""])
def test_a_late_repeat_or_gap_means_row_numbers(saved, caplog, monkeypatch, last, on_error):
    monkeypatch.setattr("interlign.io.collections.batches.BATCH_CHARACTERS", 200)
    rows = [{"site_id": key, "text": "x"} for key in (*range(100, 149), last)]
    collection = open_collection(saved("d.jsonl", json_lines(rows)), name="", on_error=on_error)
    assert list(contents(collection)) == list(contents(collection)) == list(range(1, 51))
    (warning,) = caplog.messages
    assert all(part in warning for part in ("row numbers", "'site_id'", "line 50", "--id-field"))


@pytest.mark.parametrize(
    ("content", "warnings"),
    [("a_id,b_id,text\n7,8,x", 1), ("Paid,text\n7,x", 1), ("text\nx", 0), ("text,\nx,", 0)],
)
def test_row_numbers_beside_other_fields_are_pointed_out(saved, caplog, content, warnings):
    assert contents(saved("d.csv", content)) == {1: "x"}
    assert caplog.text.count("--id-field") == warnings


def test_several_text_fields(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(jsonl, "_BLOCK_BYTES", 8)
    parts = [("a", "T", "one"), ("b", None, "two"), ("c", "U", None), ("d", "V", "four")]
    rows = [{"Body": body, "id": key, "site": "s", "Title": title} for key, title, body in parts]
    frame, options = pd.DataFrame(rows), {"text_field": ["title", "Body"], "fields": ["site"]}
    frame.to_parquet(tmp_path / "d.parquet")
    files = saved("d.csv", frame.to_csv(index=False)), saved("d.jsonl", json_lines(rows))
    for source in (*files, tmp_path / "d.parquet", rows, frame):
        (batch,) = open_collection(source, name="", **options).batches()
        assert batch.texts == ["T\n\none", "two", "U", "V\n\nfour"]
        assert batch.fields == {"site": ["s"] * 4}
        with pytest.raises(InputError, match="no field 'Lead'"):
            contents(source, text_field=["Lead", "Body"])
    assert contents(["x"], text_field=["Title", "Body"]) == {0: "x"}


@pytest.mark.parametrize("site", ["Site", "தளம்" * 10])
def test_excel_unicode_text(saved, site):
    long = "A paragraph.\n" * 300  # Goes on past the rows that tell the format.
    path = saved("d.txt", f'{site}\tArticle ID\tBody\r\ns\ta\t"{long}"\r\n'.encode("utf-16"))
    with pytest.raises(InputError, match=r"not UTF-8.*--encoding.*utf-16"):
        contents(path, fields=[site])
    assert contents(path, fields=[site], encoding="utf-16") == {"a": long}


def test_a_wrong_encoding_is_not_answered_with_name_the_encoding(saved):
    marked, unmarked = saved("a.csv", "\ufeffid,text\n1,año"), saved("b.csv", "id,text\n1,தமிழ்")
    wide, folder = saved("c.txt", "one".encode("utf-16")), saved("f/a.txt", "\ufeffaño").parent
    for source in (marked, unmarked, wide, folder):
        with pytest.raises(InputError, match=r"not CP1252.*both sides.*save both as UTF-8"):
            contents(source, encoding="cp1252")


def test_a_cell_of_too_many_lines_is_refused(saved, monkeypatch):
    monkeypatch.setattr("interlign.io.tables.delimited.MAX_ROW_LINES", 1000)
    with pytest.raises(InputError, match=r"line 2: .* within the limit"):
        contents(saved("d.csv", 'id,text\n1,"' + "x\n" * 2000 + '"\n'))


def test_zstandard_that_starts_with_a_skippable_frame(saved, tmp_path):
    with atomic_output(tmp_path / "d.zst") as stream:
        stream.write(json_lines(ROWS))
    assert contents(saved("p", b"P*M\x18\4\0\0\0size" + (tmp_path / "d.zst").read_bytes())) == TEXTS


def test_a_named_format_serves_every_file_of_a_folder(tmp_path):
    for name in ("a.page", "b.xml"):
        (tmp_path / name).write_text('<?xml version="1.0"?>\n<page><p>Un texto.</p></page>')
    (batch,) = open_collection(tmp_path, name="pages", input_format="html").batches()
    assert (batch.ids, batch.texts) == (["a.page", "b.xml"], ["Un texto."] * 2)

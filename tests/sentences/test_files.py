import csv
import html
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import interlign
from interlign.sentences.writers import bitext_lines

EXAMPLES = Path(__file__).parents[2] / "examples" / "sentences"
DICTIONARY = EXAMPLES / "en-es.tsv"
FILES = EXAMPLES / "en" / "lighthouse.txt", EXAMPLES / "es" / "faro.txt"
BEADS = "[0]:[0] [1, 2]:[1] [3]:[2] [4]:[3] [5]:[] [6]:[4] [7]:[5] [8]:[6]"
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def test_two_files(command):
    done = command("sentences", *FILES, "-d", DICTIONARY, "--format", "beads")
    assert " ".join(done.stdout.splitlines()) == BEADS
    assert "7 sentence pairs" in done.stderr


def test_pairs_from_align(command):
    folders = EXAMPLES / "en", EXAMPLES / "es"
    command("align", *folders, "-d", DICTIONARY, "--min-score", 0, "-o", "pairs.tsv")
    done = command("sentences", *folders, "-d", DICTIONARY, "--pairs", "pairs.tsv")
    rows = list(csv.DictReader(done.stdout.splitlines(), delimiter="\t"))
    assert len(rows) == 19
    row = next(row for row in rows if row["source_text"] == "Dogs must stay outside.")
    assert (row["source"], row["target"]) == ("market.txt", "mercado.txt")
    assert row["target_text"] == "Los perros deben quedarse fuera."


@pytest.fixture
def awkward(made_up):
    """A result whose ids and texts hold what the formats treat specially."""
    source, target = made_up.sentences(8)
    source[2] = '"<b>&amp;\t|||\x01\u2028 ' + source[2]
    sides = {"a\t<&>\n": "\n".join(source)}, {7: "\n".join(target)}
    options = {"pairs": [("a\t<&>\n", 7)], "presplit": True, "languages": ("en", "el")}
    result = interlign.align_sentences(*sides, made_up.dictionary, **options)
    assert [row.source_text for row in result] == source
    return result


def test_tsv(awkward, tmp_path):
    awkward.write(tmp_path / "out.txt")
    with (tmp_path / "out.txt").open(encoding="utf-8", newline="") as stream:
        header, *rows = csv.reader(stream, delimiter="\t")
    assert header == ["source", "target", "score", "source_text", "target_text"]
    assert [row[:2] for row in rows] == [["a\t<&>\n", "7"]] * 8
    assert [row[3].split() for row in rows] == [row.source_text.split() for row in awkward]


def test_csv(awkward, tmp_path):
    awkward.write(tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as stream:
        rows = [(row["source"], row["source_text"]) for row in csv.DictReader(stream)]
    assert rows == [(row.source, row.source_text) for row in awkward]


def test_jsonl_and_parquet(awkward, tmp_path):
    awkward.write(tmp_path / "out.jsonl")
    rows = list(map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines()))
    expected = [(*row[:2], *row[3:5]) for row in awkward]
    names = "source", "target", "source_text", "target_text"
    assert [tuple(map(row.get, names)) for row in rows] == expected
    parquet = pytest.importorskip("pyarrow.parquet")
    awkward.write(tmp_path / "out.parquet")
    rows = parquet.read_table(tmp_path / "out.parquet").to_pylist()
    assert [tuple(map(row.get, names)) for row in rows] == expected


def test_moses_has_a_line_for_each_pair(awkward, tmp_path):
    awkward.write(tmp_path / "corpus", format="moses")
    source, target = ((tmp_path / f"corpus.{code}").read_text("utf-8") for code in ("en", "el"))
    assert [line.split() for line in source.splitlines()] == [
        r.source_text.split() for r in awkward
    ]
    assert target.splitlines() == [row.target_text for row in awkward]
    with pytest.raises(interlign.InputError, match="two files"):
        awkward.write(format="moses")


def test_moses_does_not_overwrite_its_inputs(tmp_path):
    inputs = [tmp_path / "a.en", tmp_path / "a.es"]
    for path, example in zip(inputs, FILES, strict=True):
        path.write_bytes(example.read_bytes())
    with pytest.raises(interlign.InputError, match="also an input"):
        interlign.align_sentences(*inputs, output=tmp_path / "a", format="moses")


def test_a_weak_guess_of_the_language_stays_out_of_tmx(made_up, tmp_path):
    sides = made_up.sentences(8)
    interlign.align_sentences(*sides, made_up.dictionary, presplit=True, output=tmp_path / "o.tmx")
    assert ElementTree.parse(tmp_path / "o.tmx").find("body/tu/tuv").get(XML_LANG) == "und"
    interlign.align_sentences(*FILES, output=tmp_path / "o.tmx")
    variants = ElementTree.parse(tmp_path / "o.tmx").find("body/tu")[3:]
    assert [variant.get(XML_LANG) for variant in variants] == ["en", "es"]


def test_the_report_starts_with_the_least_certain_pair_in_context(made_up, tmp_path):
    source, target = made_up.sentences(12)
    source[4] = f"<script>{source[4]}"
    source[8] = target[8] = "Nobody has translated this."
    path = tmp_path / "report.html"
    result = interlign.align_sentences(
        source, target, made_up.dictionary, presplit=True, report=path
    )
    pairs, left_out = html.unescape(page := path.read_text("utf-8")).split('<h2 id="copy">')
    assert page.count("<script>") == 1
    marked = re.findall("<mark>(.*?)</mark>", pairs)[::2]
    scores = {row.source_text: row.score for row in result}
    assert [scores[text] for text in marked] == sorted(scores.values())
    assert f'{source[7]}</span> <mark>{source[8]}</mark> <span class="note">{source[9]}' in left_out


@pytest.mark.parametrize("format", ["tsv", "csv", "jsonl", "bitextor", "wmt16"])
def test_pairs_in_every_format_of_align(made_up, tmp_path, format):
    documents = [made_up.sentences(6) for _ in range(4)]
    paths = tmp_path / "a.jsonl", tmp_path / "b.jsonl"
    for side, order in enumerate(([0, 1, 2, 3], [2, 0, 3, 1])):
        records = (
            {"id": 100 - n, "text": "\n".join(documents[k][side])} for n, k in enumerate(order)
        )
        paths[side].write_text("".join(json.dumps(record) + "\n" for record in records))
    pairs = tmp_path / "pairs"
    interlign.align(*paths, made_up.entries, min_score=0, output=pairs, format=format)
    result = interlign.align_sentences(*paths, made_up.entries, pairs=pairs, presplit=True)
    assert {row[3:5] for row in result} == {row for d in documents for row in zip(*d, strict=True)}


@pytest.mark.parametrize(
    ("given", "tags"),
    [(("en-US", "es_419"), ["en-US", "es-419"]), (("English", 'spa-"'), ["en", "es"])],
)
def test_tmx_keeps_regions(given, tags, tmp_path):
    interlign.align_sentences(*FILES, DICTIONARY, languages=given, output=tmp_path / "o.tmx")
    root = ElementTree.parse(tmp_path / "o.tmx")
    assert root.find("header").get("srclang") == tags[0]
    assert [variant.get(XML_LANG) for variant in root.find("body/tu")[3:]] == tags


def test_tmx(awkward, tmp_path):
    awkward.write(tmp_path / "out.TMX")
    root = ElementTree.parse(tmp_path / "out.TMX").getroot()
    assert (root.tag, root.get("version")) == ("tmx", "1.4")
    required = "creationtool creationtoolversion segtype o-tmf adminlang srclang datatype"
    assert set(root.find("header").attrib) == set(required.split())
    for unit, row in zip(root.findall("body/tu"), awkward, strict=True):
        assert [child.tag for child in unit] == ["prop"] * 3 + ["tuv"] * 2
        assert unit[0].text == row.source
        assert [variant.get(XML_LANG) for variant in unit[3:]] == ["en", "el"]
        texts = [segment.text for segment in unit.findall("tuv/seg")]
        assert texts == [row.source_text.replace("\x01", " "), row.target_text]


def test_the_bitext_leaves_out_what_the_word_aligner_would_refuse(caplog):
    assert "".join(bitext_lines([("a " * 2501, "x"), ("b.", "y")])) == "b . ||| y\n"
    assert "leaves out 1 pair" in caplog.text


def test_bitext_and_beads(awkward, tmp_path):
    awkward.write(tmp_path / "out.bitext.gz")
    assert len(interlign.align_words(tmp_path / "out.bitext.gz")) == 8
    awkward.write(tmp_path / "out", format="beads")
    assert interlign.evaluate("sentences", tmp_path / "out", awkward.beads)["f1"] == 1


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("utf-8", "\r")]
)
def test_files_as_people_save_them(made_up, tmp_path, encoding, newline):
    paths = tmp_path / "a.txt", tmp_path / "b.txt"
    for path, lines in zip(paths, made_up.sentences(10), strict=True):
        path.write_text("\n".join(lines), encoding, newline=newline)
    result = interlign.align_sentences(*paths, made_up.dictionary, presplit=True, encoding=encoding)
    assert result.beads == [((i,), (i,)) for i in range(10)]


def test_blank_lines_keep_their_numbers(made_up):
    source, target = made_up.sentences(6)
    target[2:4] = [" ".join(target[2:4])]
    spaced = [line for sentence in source for line in (sentence, " ")]
    result = interlign.align_sentences(spaced, target, made_up.dictionary, presplit=True)
    assert [row.source_sentences for row in result] == [(0,), (2,), (4, 6), (8,), (10,)]
    assert result.pairs[2].source_text == " ".join(source[2:4])
    assert sorted(index for bead in result.beads for index in bead[0]) == list(range(12))


def test_fields_missing_documents_and_ranked_pairs(made_up, command, tmp_path):
    for name, lines in zip("ab", made_up.sentences(10), strict=True):
        (tmp_path / f"{name}.jsonl").write_text(json.dumps({"key": 1, "body": "\n".join(lines)}))
    (tmp_path / "p.tsv").write_text("source\ttarget\trank\n1\t1\t1\n1\t5\t2\n1\t1\t1\n2\t1\t1\n")
    (tmp_path / "d.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in made_up.entries), "utf-8")
    line = "sentences a.jsonl b.jsonl --pairs p.tsv -d d.tsv --id-field key --text-field body"
    error = command(*line.split(), "-o", "out.tsv", status=2).stderr
    assert "1 of 2 pairs name a missing document; a.jsonl has no id '2'" in error
    assert not (tmp_path / "out.tsv").exists()
    assert len(command(*line.split(), "--on-error", "skip").stdout.splitlines()) == 11


def test_swapped_sides_are_named():
    sides = {"a": "One."}, {"b": "Uno."}
    with pytest.raises(interlign.InputError, match="swap the source and the target"):
        interlign.align_sentences(*sides, pairs=[("b", "a")])
    with pytest.raises(interlign.InputError, match=r"has no id 'b'$"):
        interlign.align_sentences(*sides, pairs=[("b", "c")])


def test_an_iterator_may_be_empty():
    assert interlign.align_sentences(iter([]), iter(["Uno."])).beads == [((), (0,))]


def test_no_document_pairs(caplog):
    assert not interlign.align_sentences(["One."], ["Uno."], pairs=[])
    assert "the list of document pairs is empty" in caplog.text


@pytest.mark.parametrize(
    ("sides", "options", "message"),
    [
        ((EXAMPLES / "en", FILES[1]), {}, "this is a collection.*interlign mine"),
        (({"a": "One."}, ["Uno."]), {}, "a collection needs pairs"),
        (({"One.", "Two."}, ["Uno."]), {}, "a list of lines"),
        (FILES, {"seed": -1}, "seed must be"),
        (("nowhere.txt", FILES[1]), {}, "nowhere.txt"),
        (FILES, {"output": FILES[0]}, "also an input"),
        (FILES, {"format": "xliff"}, "format must be one of"),
        (FILES, {"output": "out.xlsx"}, "cannot write .xlsx"),
        (FILES, {"min_score": float("nan")}, "from 0 to 1"),
        (FILES, {"languages": "en"}, "2 values"),
        (FILES, {"mode": "ordered"}, "one of auto"),
    ],
)
def test_bad_input(sides, options, message):
    with pytest.raises(interlign.InputError, match=message):
        interlign.align_sentences(*sides, **options)

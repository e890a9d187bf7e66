import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

import interlign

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


def test_tmx_has_each_unit_once(made_up, tmp_path, monkeypatch):
    monkeypatch.setattr("interlign.sentences.pipeline._BATCH_SIZE", 1)
    source, target = made_up.sentences(8)
    reworded = [target[0].split(" ", 1)[1], *target[1:]]
    sides = ["\n".join(source)] * 3, list(map("\n".join, (target, target, reworded)))
    options = {"pairs": [(0, 0), (1, 1), (2, 2)], "presplit": True, "output": tmp_path / "o.tmx"}
    assert len(interlign.align_sentences(*sides, made_up.dictionary, **options)) == 24
    units = ElementTree.parse(tmp_path / "o.tmx").findall("body/tu")
    assert [unit[4][0].text for unit in units] == [*target, reworded[0]]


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
        ((EXAMPLES / "en", FILES[1]), {}, "this is a collection"),
        (({"a": "One."}, ["Uno."]), {}, "a collection needs pairs"),
        (({"One.", "Two."}, ["Uno."]), {}, "a list of lines"),
        (FILES, {"seed": -1}, "seed must be"),
        (("nowhere.txt", FILES[1]), {}, "nowhere.txt"),
        (FILES, {"output": FILES[0]}, "also an input"),
        (FILES, {"format": "xliff"}, "format must be one of"),
        (FILES, {"output": "out.jsonl"}, "cannot write .jsonl"),
        (FILES, {"min_score": float("nan")}, "from 0 to 1"),
        (FILES, {"languages": "en"}, "two codes"),
    ],
)
def test_bad_input(sides, options, message):
    with pytest.raises(interlign.InputError, match=message):
        interlign.align_sentences(*sides, **options)

import gzip
import math
import string

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from interlign import InputError
from interlign.io.dictionaries import read_dictionaries, read_dictionary

PLAIN = [("dog", "perro", 1), ("year", "año", 1)]
WEIGHTED = [("dog", "perro", 0.5), ("year", "año", 0.25)]


@pytest.fixture
def read(tmp_path):
    def read(content, name="words.txt", **options):
        (tmp_path / name).write_bytes(content.encode())
        return read_dictionary(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "dog perro\nyear año\n",
        "dog\tperro\nyear\taño",
        "dog\tperro\nyear año\n",
        "\ufeffdog,perro\r\n\r\nyear, año\r\n,\r\n",
        '"dog";"perro";\n"year";"año";\n',
        "# a comment\n dog   perro \nyear año\n",
        "My list of words\n\ndog perro\nyear año\n",
        "Word list\t\nSource\tTarget\ndog\tperro\nyear\taño\nuntranslated\t\n",
        "Glossary, second draft\ntarget,source\nperro,dog\naño,year\n",
        "target,source\nperro,dog\naño,year\n",
        ",source,target\n0,dog,perro\n1,year,año\n",
        "English;Spanish\ndog;perro\nyear;año\n",
        "dog\tperro\tnoun\nyear\taño\tnoun\n",
        "perro @ dog\naño @ year\n",
    ],
)
def test_plain_layouts(read, content):
    assert list(read(content)) == PLAIN


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.tsv", "dog\tperro\t0.5\nyear\taño\t.25\n"),
        ("d.txt", "dog perro 0.5\nyear año 2.5e-1\n"),
        ("d.csv", "dog;perro;0,5\nyear;año;25%\n"),
        ("d.csv", "weight,source,target\n0.5,dog,perro\n0.25,year,año\n"),
        ("lex.f2e", "perro dog 0.5\naño year 0.25\n"),
        ("lex", "perro dog 0.5\nel NULL 0.1\nNULL the 0.1\naño year 0.25\n"),
        ("p", f"<eps>\tel\t-1\ndog\tperro\t{math.log(0.5)}\nyear\taño\t{math.log(0.25)}\n"),
    ],
)
def test_weighted_layouts(read, name, content):
    assert list(read(content, name)) == WEIGHTED


def test_phrases_and_punctuation(read):
    rows = [("#tag", "#tag"), ("ice cream", "helado, nieve"), ('"', '"'), ("NULL", "nan")]
    assert [row[:2] for row in read("".join(f"{a}\t{b}\n" for a, b in rows))] == rows
    assert read(", , 0.5\n; ; 0.5\na b 0.5\nc d 1\ne f 1\n").source == [",", ";", "a", "c", "e"]


def test_a_header_of_languages_sets_the_direction(read):
    content = "es\ten\nperro\tdog\naño\tyear\n"
    assert read(content, "d.dic").languages == ("es", "en")
    turned = read(content, "d.dic", languages=["en", "es"])
    assert (list(turned), turned.languages) == (PLAIN, ("en", "es"))
    assert read("it\tes\ndog\tHund\n").source == ["it", "dog"]


def test_cedict(read):
    dictionary = read(
        "# CC-CEDICT\n"
        "書 书 [shu1] /book (printed)/CL:本[ben3]/to write; letter/\n"
        "人 人 [ren2] /person/variant of 亻[ren2]/\n"
    )
    glosses = [(word, gloss) for gloss in ("book", "write", "letter") for word in "书書"]
    assert [row[:2] for row in dictionary] == [*glosses, ("人", "person")]
    assert dictionary.languages == ("zh", "en")


def write_dictd(stem, bodies):
    digits = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"

    def number(value):
        return (number(value // 64) if value >= 64 else "") + digits[value % 64]

    index, content = [], b""
    for body in ["00databaseinfo\n" + "about\n" * 900, *bodies]:
        index += [f"{body.split()[0]}\t{number(len(content))}\t{number(len(body.encode()))}\n"] * 2
        content += body.encode()
    stem.with_suffix(".index").write_bytes("".join(sorted(index)).encode())
    stem.with_suffix(".dict.dz").write_bytes(gzip.compress(content))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("cat /kat/\nKatze, Kater\n", "cat=Katze cat=Kater"),
        ("cat /kat/ <n>\n\n1. Katze\n2. Kater; Mieze\n", "cat=Katze cat=Kater cat=Mieze"),
        ("cat //kat// <n>\nKatze 2.\na small animal\n 3.\na lion\n", "cat=Katze"),
        ("cat <n>\n1. Katze 2.\nan animal\n 3.\na lion\n2. Typ\na person\n", "cat=Katze cat=Typ"),
        (
            'cat /kat/\n [Am.] Katze <fem, n> [zool.], Mieze (small, tame)\n      "a cat"  - eine'
            " Katze\n         Note: a pet\n   Synonyms: {puss}, {kitty}\n\n see: {cats}\n\n",
            "cat=Katze cat=Mieze",
        ),
        ("feed sb./sth. /fi:d/\njdn./etw. füttern <v>\n", "feed=füttern"),
        ("to feed\n(verb (regular))\nfüttern\n", "feed=füttern"),
        ("grey, gray /grei/ /grei/ <adj>\ngrau\n", "grey=grau gray=grau"),
        (
            "cat\nI.  <N> 1.  Katze\n 2.  fat cat (:fat)\n - Bonze\nII.  <V> lichten\n",
            "cat=Katze cat=lichten",
        ),
        ("cat /kat/\n see: {cats}\n", ""),
    ],
)
def test_dictd_bodies(tmp_path, body, expected):
    write_dictd(tmp_path / "freedict-eng-deu", [body, "dog\nHund\n"])
    for suffix in (".index", ".dict.dz"):
        dictionary = read_dictionary(tmp_path / f"freedict-eng-deu{suffix}")
        assert [f"{a}={b}" for a, b, _ in dictionary] == [*expected.split(), "dog=Hund"]
        assert dictionary.languages == ("en", "de")


def test_damaged_dictd(tmp_path):
    write_dictd(tmp_path / "d", ["dog\nHund\n"])
    (tmp_path / "d.dict.dz").write_bytes(gzip.compress(b"short"))
    with pytest.raises(InputError, match="shorter than its index"):
        read_dictionary(tmp_path / "d.index")
    (tmp_path / "d.index").write_text("a\tA\tB\nb\tA!\tB\n")
    with pytest.raises(InputError, match="line 2: expected a headword"):
        read_dictionary(tmp_path / "d.index")


def test_tei(read):
    content = """<?xml version="1.0"?><TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>
    <entry><form><orth>grey</orth><orth>gray</orth><pron>grei</pron></form>
      <sense><sense><cit type="trans"><quote>gris</quote></cit></sense>
        <cit type="example"><quote>grey sky</quote>
          <cit type="trans"><quote>cielo gris</quote></cit></cit>
    </sense></entry></body></text></TEI>"""
    dictionary = read(content, "eng-spa.tei")
    assert list(dictionary) == [("grey", "gris", 1), ("gray", "gris", 1)]
    assert dictionary.languages == ("en", "es")
    with pytest.raises(InputError, match="not valid XML"):
        read(content[:-9])
    entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(10))
    with pytest.raises(InputError, match="not valid XML"):
        read(f'<!DOCTYPE TEI [<!ENTITY e0 "{"x" * 99}">{entities}]><TEI>&e10;</TEI>')


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no entries"),
        ("dog\nyear\n", "line 1: expected two columns"),
        ("dog perro\nice cream helado\n", "line 2: more than two words"),
        ("dog\tperro\t1\nyear\taño\tnan\n", "line 2: .* weight"),
        ("dog\tperro\t1\nyear\taño\t-1\n", "line 2: .* weight"),
        ("the 90\nof 80\nand 70\nto 60\n", "numbers, not translations"),
    ],
)
def test_refusals_name_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_python_values():
    pairs = [row[:2] for row in PLAIN]
    frame = pd.DataFrame(pairs, columns=["en", "es"])
    mapping = {"dog": ["perro"], "year": "año"}
    for value in (pairs, iter(pairs), set(pairs), mapping, frame, pa.table(frame), np.array(pairs)):
        assert [list(dictionary) for dictionary in read_dictionaries(value)] == [PLAIN]
    both = read_dictionaries([WEIGHTED, {"dog": {"perro": 0.5}, "year": {"año": 0.25}}])
    assert list(map(list, both)) == [WEIGHTED, WEIGHTED]
    assert read_dictionaries(None) == read_dictionaries([]) == []
    for wrong in (3, ["ab"], [("a", 1)], [("a", "b", -1)], [("a", "b", math.nan)]):
        with pytest.raises(InputError, match="dictionary"):
            read_dictionary(wrong)


@pytest.mark.parametrize("first", [("en", "es", 1), ("source", "target", 1), ("a b", '"c', 0.5)])
def test_what_is_written_is_read_back(tmp_path, first):
    rows = [first, ("x\ty", ",", 0), *WEIGHTED]
    read_dictionary(rows).write(tmp_path / "d.tsv")
    assert list(read_dictionary(tmp_path / "d.tsv")) == rows


def test_public_dictionaries(data):
    for name, size, entry in [
        ("muse.en-es.txt", 112_580, ("the", "el", 1)),
        ("moratuwa.en-ta.tsv", 36_740, ("#aa", "#aa", 1)),
        ("apertium-hunalign.en-es.dic", 28_323, ("abject", "abyecto", 1)),
    ]:
        dictionary = read_dictionary(data / "dictionaries" / name)
        assert (len(dictionary), next(iter(dictionary))) == (size, entry)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_the_encoding_of_the_documents_does_not_garble_a_utf8_dictionary(tmp_path, encoding):
    for actual in (encoding, "utf-8"):
        (tmp_path / "d").write_text("dog perro\nyear año\n", actual)
        assert list(read_dictionary(tmp_path / "d", encoding=encoding)) == PLAIN


def test_a_glossary_of_several_languages(read):
    content = "ID,English,Notes,Spanish (Mexico),fr-FR\n1,dog,a pet,perro,chien\n"
    assert list(read(content, languages=["fr", "en"])) == [("chien", "dog", 1)]
    for languages in (None, ["en", "de"]):
        with pytest.raises(InputError, match="holds en, es, fr; choose two with --languages"):
            read(content, languages=languages)
    assert list(read("English,Spanish,Page\ndog,perro,7\nyear,año,9\n")) == PLAIN


def test_separators_of_thousands(read):
    for counts, weights in [
        (("12,500", "40"), [12500, 40]),
        (("1.234.567", "1.125"), [1234567, 1125]),
        (("1,125", "0,5"), [1.125, 0.5]),
        (("1.125", "2"), [1.125, 2]),
    ]:
        assert read("a\tb\t{}\nc\td\t{}\n".format(*counts)).weight.tolist() == weights
    with pytest.raises(InputError, match="ambiguous"):
        read("a\tb\t1,125\nc\td\t2\n")


def test_tables_of_other_tools(read):
    assert read("y , 0.5\nel , 0.5\n, , 1\nperro dog 1\n", "lex.f2e").source == [*",,,", "dog"]
    with pytest.raises(InputError, match="both columns hold numbers"):
        read("2 3 0.9\n3 4 0.5\n4 5 0.2\n")


def test_freedict_with_references_and_definitions(read, tmp_path):
    bodies = ["犬 /i<sup>n</sup>u/\n(noun)\n{猫}\n  Note: archaismdog\n", "年\n{月}(a) year\n"]
    write_dictd(tmp_path / "d", bodies)
    assert read_dictionary(tmp_path / "d.index").source == ["犬", "年"]
    assert read_dictionary(tmp_path / "d.index").target == ["dog", "year"]
    entry = "<entry><form><orth>mbwa</orth></form><sense><def>dog, hound</def></sense></entry>"
    assert read(f"<TEI>{entry}</TEI>").target == ["dog", "hound"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_tmx(saved, encoding):
    unit = '<tu><tuv xml:lang="ES-mx"><seg>{}</seg></tuv><tuv lang="en"><seg>{}</seg></tuv></tu>'
    units = unit.format("<bpt>&lt;b></bpt>per<hi>ro</hi>", "dog") + 2 * unit.format("año", "year")
    content = f'<?xml version="1.0"?><tmx><header srclang="en-US"/><body>{units}</body></tmx>'
    path = saved("memory", content.encode(encoding))
    assert list(read_dictionary(path)) == PLAIN
    assert read_dictionary(path, languages=["es", "en"]).source == ["perro", "año"]
    with pytest.raises(InputError, match="no unit has en and de"):
        read_dictionary(path, languages=["en", "de"])


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_table_is_read_by_the_names_of_its_columns(table):
    assert list(read_dictionary(table({"en": ["dog"], "es": ["perro"]}))) == [("dog", "perro", 1)]
    named = table({"target": ["perro"], "note": ["noun"], "source": ["dog"], "count": [3]})
    assert list(read_dictionary(named)) == [("dog", "perro", 3)]


@pytest.mark.parametrize("name", ["words.tmx", "words.xlsx", "words.parquet"])
def test_tsv_is_not_written_under_the_name_of_another_format(tmp_path, name):
    with pytest.raises(InputError, match="the formats here are tsv, csv"):
        read_dictionary([("dog", "perro")]).write(tmp_path / name)
    assert not any(tmp_path.iterdir())

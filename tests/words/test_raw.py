"""Raw text, the lexicon, spans, and what other tools read and write."""

import json
from collections import Counter

import pytest

import interlign
from interlign import InputError
from interlign.text.tokens import token_spans, tokenise

ENGLISH = "Yesterday  my sister bought a red car, and 2 books."
TRANSLATIONS = {
    "de": (
        "Meine Schwester hat gestern ein rotes Auto und 2 Bücher gekauft.",
        "Schwester",
        "rotes Auto",
    ),
    "ru": ("Вчера моя сестра купила красную машину и 2 книги.", "сестра", "красную машину"),
    "zh": ("昨天我的姐姐买了一辆红色汽车和2本书。", "姐姐", "红色汽车"),
    "ja": ("昨日、私の姉は赤い車と2冊の本を買った。", "姉", "赤い車"),
}


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("It's 1,250.5 km (l'homme)...", "It 's 1,250.5 km ( l' homme ) ..."),
        ("美国总统𠀀用Debian系统。", "美国 总统 𠀀 用 Debian 系统 。"),
        ("これはパッケージです", "これ は パッケージ です"),
        ("ภาษาไทยง่าย", "ภาษา ไทย ง่าย"),
        ("\u200eहिन्दी है। 👩\u200d👧\tcafe\u0301\0", "हिन्दी है । 👩\u200d👧 cafe\u0301"),
        (" \n", ""),
    ],
)
def test_tokens_and_their_places(text, tokens):
    assert tokenise(text) == tokens.split()
    assert [text[a:b] for a, b in token_spans(text, tokenise(text))] == tokens.split()


@pytest.mark.parametrize("language", TRANSLATIONS)
def test_a_lone_pair_projects_spans(language):
    text, *translations = TRANSLATIONS[language]
    pair = interlign.align_words([(ENGLISH, text)], raw=True)[0]
    for phrase, translation in zip(("sister", "red car"), translations, strict=True):
        span = ENGLISH.index(phrase), ENGLISH.index(phrase) + len(phrase)
        start, end = pair.project(*span)
        assert text[start:end] == translation
        assert ENGLISH[slice(*pair.project(start, end, "target"))].removeprefix("a ") == phrase
    assert pair.project(9, 11) is None
    with pytest.raises(InputError, match="outside"):
        pair.project(0, 99)


@pytest.mark.parametrize(
    ("source", "target", "links", "expected"),
    [
        ("x [ a b ] y", "X A of B Y", "0-0 1-1 2-3 3-4", "A of B"),
        ("x [ a ] y z", "A X Y A Z", "0-1 1-0 1-3 2-2 3-4", "A"),
        ("x [ a ( b ) ] y", "X A ( B C ) Y", "0-0 1-1 2-2 3-3 5-6", "A ( B C )"),
        ("x [ unknown a ] y", "X UNKNOWN A Y", "0-0 2-2 3-3", "UNKNOWN A"),
        ("x [ the a ] y", "X Z A Y", "0-0 2-2 3-3", "A"),
        ("see [ chapter 3 ]", "见 第 3 章", "0-0 1-3 2-2", "第 3 章"),
    ],
)
def test_the_edges_of_a_projected_span(source, target, links, expected):
    before, inside, after = source.replace("]", "[").split("[")
    links = [tuple(map(int, link.split("-"))) for link in links.split()]
    tokens = (before + inside + after).split()
    pair = interlign.AlignedPair(tokens, target.split(), links, [0.9] * len(links))
    assert target[slice(*pair.project(len(before), len(before + inside.strip())))] == expected


def test_a_dictionary_guides_the_links_either_way_round_and_stays_in_the_model(aligned, tmp_path):
    pair, entries = ("qqa wwb eec", "rrx tty uuz"), [("qqa", "uuz"), ("wwb", "rrx"), ("eec", "tty")]
    expected = [(0, 2), (1, 0), (2, 1)]
    assert interlign.align_words([pair]).links != [expected]
    for given in (entries, (entry[::-1] for entry in entries)):
        assert interlign.align_words([pair], dictionary=given).links == [expected]
    interlign.align_words(
        [pair], model=aligned.model, dictionary=entries, save_model=tmp_path / "m"
    )
    assert interlign.load(tmp_path / "m").align(*pair).links == expected


def test_a_dictionary_of_other_languages_gets_a_warning(example, caplog):
    interlign.align_words(example, dictionary=[("map", "mapa"), ("new", "nuevo")])
    assert "does not fit" not in caplog.text
    interlign.align_words(example, dictionary=[("Hund", "собака"), ("Brot", "хлеб")])
    assert "does not fit these languages (en and es)" in caplog.text


def test_a_model_refuses_a_text_whose_sides_are_swapped(aligned):
    swapped = [(pair.target, pair.source) for pair in aligned]
    with pytest.raises(InputError, match="swap the source and the target"):
        interlign.align_words(swapped, model=aligned.model)
    with pytest.raises(InputError, match="swap the source and the target"):
        aligned.model.align(*max(swapped, key=lambda pair: len(pair[0])))


def test_the_lexicon_can_be_left_out():
    pair = "dog water bread", "хлеб собака вода"
    options = {"languages": ("English", "rus")}
    assert interlign.align_words([pair], **options).links == [[(0, 1), (1, 2), (2, 0)]]
    assert interlign.align_words([pair], no_lexicon=True, **options).links != [
        [(0, 1), (1, 2), (2, 0)]
    ]


@pytest.mark.parametrize("text", ["țară și mână", "ţară şi mână", "tara si mana"])
def test_the_lexicon_knows_words_without_their_accents(text):
    links = interlign.align_words([("hand and country", text)], languages=("en", "ro")).links
    assert links == [[(0, 2), (1, 1), (2, 0)]]


@pytest.mark.parametrize(
    "text",
    [
        "我爱你。",
        "请使用 apt 或 dpkg 命令来安装新的软件包。",
        TRANSLATIONS["ja"][0],
        "ฉันชอบกินข้าวผัดมาก ขอบคุณครับ",
    ],
)
def test_unsegmented_text_needs_raw(text, aligned, tmp_path):
    (tmp_path / "text").write_text(f"{ENGLISH} ||| {text}\n", "utf-8")
    for given in ([(ENGLISH, text)], tmp_path / "text"):
        with pytest.raises(InputError, match=r"the target is not split into words.*--raw"):
            interlign.align_words(given)
    with pytest.raises(InputError, match="--raw"):
        aligned.model.align(text, ENGLISH)
    tokens = aligned.model.align(ENGLISH, text, raw=True).target
    assert interlign.align_words([(ENGLISH, " ".join(tokens))])[0].target == tokens


def test_a_long_name_is_not_taken_for_unsegmented_text():
    pair = interlign.align_words(
        [("Gabriel Garcia Marquez spoke", "加夫列尔·加西亚·马尔克斯 发言")]
    )[0]
    assert (3, 1) in pair.links


def test_jsonl_gives_places_in_the_original_text(command, tmp_path):
    text = TRANSLATIONS["zh"][0] + " 🙂"
    (tmp_path / "text").write_text(f"{ENGLISH}\t{text}\n\n", "utf-8")
    printed = command("words", "text", "--raw", "--format", "jsonl", "--languages", "en", "zh")
    row, empty = map(json.loads, printed.stdout.splitlines())
    assert list(row) == ["source", "target", "source_spans", "target_spans", "links", "scores"]
    assert (row["source"], row["target"], empty["links"]) == (ENGLISH, text, [])
    source, target = ([row[s][a:b] for a, b in row[f"{s}_spans"]] for s in ("source", "target"))
    assert row["scores"][row["links"].index([source.index("sister"), target.index("姐姐")])] > 0.5
    assert target[-1] == "🙂"


@pytest.mark.parametrize(
    "form",
    [
        "tsv",
        "csv",
        "tmx",
        "jsonl",
        "parquet",
        "moses",
        "bitext",
        "result",
        "pandas",
        "polars",
        "pyarrow",
    ],
)
def test_every_output_of_sentences_is_taken(tmp_path, form):
    source = '-5 degrees, "cold" & windy. Marta opens the museum at 9. Luis has 3 maps.'
    target = '-5 grados, "frío" & ventoso. Marta abre el museo a las 9. Luis tiene 3 mapas.'
    result = interlign.align_sentences([source], [target], languages=("en", "es"))
    rows = [{"source_text": row.source_text, "target_text": row.target_text} for row in result]
    expected = list(interlign.align_words([tuple(row.values()) for row in rows], raw=True))
    given, options = [result], {}
    if form in ("pandas", "polars", "pyarrow"):
        module = pytest.importorskip(form)
        given = [module.Table.from_pylist(rows) if form == "pyarrow" else module.DataFrame(rows)]
    elif form != "result":
        result.write(tmp_path / "out", format=form)
        given, options = sorted(tmp_path.iterdir()), {"raw": form == "moses"}
    assert len(expected) == 3
    assert list(interlign.align_words(*given, **options)) == expected
    assert ("museum", "museo") in [e[:2] for e in interlign.learn_dictionary(*given, **options)]


@pytest.mark.parametrize(
    "bad", [b"no separator", b"a ||| b ||| c", b"\xff ||| a", b"a " * 2501 + b"||| b"], ids=range(4)
)
def test_a_skipped_line_has_no_links(example, aligned, tmp_path, caplog, bad):
    first, rest = example.read_bytes().split(b"\n", 1)
    (tmp_path / "text").write_bytes(b"\n".join([first, bad, rest]))
    links = interlign.align_words(tmp_path / "text", on_error="skip").links
    assert links == [aligned.links[0], [], *aligned.links[1:]]
    assert "line 2" in caplog.text


def test_moses_tables_are_the_relative_frequencies_of_the_links(example, aligned, tmp_path):
    interlign.learn_dictionary(example, format="moses", output=tmp_path / "lex")
    counts = Counter()
    for source, target, links, _ in aligned:
        counts.update((source[i], target[j]) for i, j in links)
        counts.update((word, "NULL") for k, word in enumerate(source) if k not in dict(links))
        counts.update(("NULL", w) for k, w in enumerate(target) if all(k != j for _, j in links))
    for side, name in enumerate(("lex.f2e", "lex.e2f")):
        rows = map(str.split, (tmp_path / name).read_text("utf-8").splitlines())
        expected = {
            (pair[1 - side], pair[side]): n
            / sum(m for p, m in counts.items() if p[side] == pair[side])
            for pair, n in counts.items()
        }
        assert {(a, b): float(p) for a, b, p in rows} == pytest.approx(expected, abs=1e-6)
    with pytest.raises(InputError, match="give -o"):
        interlign.learn_dictionary(example, format="moses")


def test_gold_that_counts_from_one():
    predicted, gold = ["0-0 1-2 2-1", "0-1 1-0 3-3"], ["1-1 2-3 3-2", "1-2 2-1 4p4"]
    assert interlign.evaluate("words", predicted, gold, one_based=True).aer == 0
    with pytest.raises(InputError, match="add --one-based"):
        interlign.evaluate("words", predicted, gold)
    with pytest.raises(InputError, match="must count from 0"):
        interlign.evaluate("words", gold, predicted)
    with pytest.raises(InputError, match="drop --one-based"):
        interlign.evaluate("words", predicted, predicted, one_based=True)
    assert interlign.evaluate("words", gold, gold).aer == 0

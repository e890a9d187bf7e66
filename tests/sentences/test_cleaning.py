"""Beads that are no sentence pairs."""

import logging
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import interlign
from interlign.sentences.cleaning import SeenHashes

JUNK = {
    "no_words": [("10.3.", "10.3."), ("1,250.75", "1.250,75"), ("=SUM(A1;B2)", "=SUMME(A1;B2)")],
    "copy": [("Ada Lovelace", "Ada Lovelace"), ('Run "make all".', "Run «make all».")],
}
ENGLISH = [
    "The ferry leaves the harbour every morning at seven.",
    "Dogs must stay outside the market.",
    "The old lighthouse was built on the northern cape.",
    "Children under ten years travel for free.",
    "The museum is closed on Mondays and during the winter.",
    "We sell bread, cheese and fresh fish.",
]
GERMAN = [
    "Die Fähre verlässt den Hafen jeden Morgen um sieben.",
    "Hunde müssen außerhalb des Marktes bleiben.",
    "Der alte Leuchtturm wurde am nördlichen Kap gebaut.",
    "Kinder unter zehn Jahren reisen kostenlos.",
    "Das Museum ist montags und während des Winters geschlossen.",
    "Wir verkaufen Brot, Käse und frischen Fisch.",
]
RUSSIAN = [
    "Паром выходит из гавани каждое утро в семь.",
    "Собаки должны оставаться за пределами рынка.",
    "Старый маяк Nordkapp Fyr был построен на северном мысе.",
    "Дети до десяти лет путешествуют бесплатно.",
    "Музей закрыт по понедельникам и зимой.",
    "Мы продаём хлеб, сыр и свежую рыбу.",
]


def align(*sides, **options):
    return interlign.align_sentences(*sides, presplit=True, **options)


@pytest.mark.parametrize("format", ["tsv", "jsonl", "tmx", "bitext"])
def test_junk_and_repeats_are_beads_but_no_pairs(made_up, format, tmp_path, caplog):
    caplog.set_level(logging.INFO, "interlign")
    prose = list(zip(*made_up.sentences(30), strict=True))
    rows = [*prose[:10], *JUNK["no_words"], *prose[10:20], *JUNK["copy"], *prose[20:], prose[3]]
    sides, path = list(zip(*rows, strict=True)), tmp_path / f"out.{format}"
    result = align(*sides, made_up.dictionary, output=path)
    assert result.beads == [((i,), (i,)) for i in range(len(rows))]
    assert [row[3:5] for row in result] == prose
    assert (len(result), result.copies) == (30, 2)
    assert "3 without words, 2 untranslated copies, 1 repeats" in caplog.text
    assert "Lovelace" not in path.read_text("utf-8")
    everything = align(*sides, made_up.dictionary, keep_all=True)
    assert [row[3:5] for row in everything] == rows


def test_a_copy_joined_to_a_heading(made_up):
    source, target = made_up.sentences(20)
    target[5] = f"{made_up.entries[9][1]} {source[5]}"
    result = align(source, target, made_up.dictionary)
    assert [row.source_text for row in result] == source[:5] + source[6:]


@pytest.mark.parametrize(("language", "own"), [("de", GERMAN), ("ru", RUSSIAN)])
def test_a_side_in_the_wrong_language(language, own):
    other = ("ru", RUSSIAN) if language == "de" else ("de", GERMAN)
    mixed = [*own[:4], ENGLISH[4], own[5]]
    result = align(mixed, other[1], languages=(language, other[0]), mode="monotone", min_score=0)
    assert [row.source_text for row in result] == own[:4] + own[5:]
    assert result.left_out["wrong_language"] == 1


def test_a_quoted_english_title_is_no_wrong_language():
    title = '"The user and administrator guide to the harbour and all of its boats"'
    sides = [*ENGLISH, f"You will find more in {title}."], [*GERMAN, f"Mehr finden Sie in {title}."]
    assert len(align(*sides, languages=("en", "de"))) == 7


def test_a_copy_with_a_localised_reference():
    start = "We will show how the lamp is cleaned in "
    sides = [*ENGLISH, start + "Section 4, “Care”."], [*RUSSIAN, start + "Раздел 4, «Уход»."]
    result = align(*sides, languages=("en", "ru"))
    assert (len(result), result.copies) == (6, 1)


@pytest.mark.parametrize(
    ("source", "target", "copies"),
    [
        (
            "Description: If this is “true”, the lamp will be cleaned at the end of each day.",
            "Описание: If this is «true», the lamp will be cleaned at the end of each day.",
            1,
        ),
        (
            "Actions → Clean will wipe all the lamps that were lit during the night.",
            "Действия → Очистить will wipe all the lamps that were lit during the night.",
            1,
        ),
        (
            "Message: “the lamp could not be lit because there is no oil in it”.",
            "Сообщение: «the lamp could not be lit because there is no oil in it».",
            0,
        ),
        (
            "Commands: grep, sed, awk, find, sort, uniq, head, tail, cut.",
            "Команды: grep, sed, awk, find, sort, uniq, head, tail, cut.",
            0,
        ),
    ],
)
def test_a_copy_behind_a_translated_label(source, target, copies):
    sides = [*ENGLISH, source], [*RUSSIAN, target]
    for order in (1, -1):
        result = align(*sides[::order], languages=("en", "ru")[::order], min_score=0)
        assert (len(result), result.copies) == (7 - copies, copies)


def test_a_language_with_itself(made_up, caplog):
    lines, _ = made_up.sentences(10)
    assert not align(lines, lines)
    assert "--languages" in caplog.text
    assert len(align(lines, lines, languages=("en-US", "en-GB"))) == 10


def test_low_scores_are_beads_but_no_pairs(made_up):
    source, target = made_up.sentences(60)
    target[5::10] = made_up.sentences(6)[1]
    default, everything = (
        align(source, target, made_up.dictionary, min_score=p) for p in (None, 0)
    )
    assert default.beads == everything.beads
    assert default.pairs == [row for row in everything if row.score >= 0.5] != everything.pairs


@given(st.lists(st.lists(st.integers(0, 40), max_size=12), max_size=10))
def test_seen_hashes_agree_with_a_set(batches):
    seen, known = SeenHashes(), set()
    for batch in batches:
        expected = [key in known or bool(known.add(key)) for key in batch]
        assert seen.add(np.array(batch, np.uint64)).tolist() == expected


def test_a_copied_run_of_letters_takes_linear_time():
    lines, start = ["ACGT" * 25_000], time.process_time()
    result = interlign.align_sentences(lines, lines, languages=("en", "de"), min_score=0)
    assert result.copies == 1
    assert time.process_time() - start < 20

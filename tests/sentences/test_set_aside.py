"""Beads that are no sentence pairs: untranslated copies and low scores."""

import logging

import pytest

import interlign

SAME_IN_ANY_LANGUAGE = ["Ada Lovelace", "1,250.75", "=IF(ISBLANK(A1);MIN(B:B);MAX(SUM(C:C);PI()))"]


@pytest.mark.parametrize("format", ["tsv", "csv", "tmx", "bitext"])
def test_copies_are_beads_but_no_pairs(made_up, format, tmp_path, caplog):
    caplog.set_level(logging.INFO, "interlign")
    source, target = made_up.sentences(40)
    source[5] = target[5] = "Nobody has translated this unusual sentence."
    source[10] = target[10] = f"{made_up.entries[0][0]} heading"
    source[20:23] = target[20:23] = SAME_IN_ANY_LANGUAGE
    path = tmp_path / f"out.{format}"
    result = interlign.align_sentences(
        source, target, made_up.dictionary, presplit=True, output=path
    )
    assert result.beads == [((i,), (i,)) for i in range(40)]
    assert [row.source_text for row in result] == source[:5] + source[6:10] + source[11:]
    assert (len(result), result.copies) == (38, 2)
    assert "2 untranslated copies" in caplog.text
    written = path.read_text("utf-8")
    assert [word in written for word in ("Nobody", "heading", "Lovelace")] == [False, False, True]


def test_a_copy_joined_to_a_heading(made_up):
    source, target = made_up.sentences(20)
    target[5] = f"{made_up.entries[9][1]} {source[5]}"
    source[9], target[9] = made_up.entries[0][0], made_up.entries[0][0] + "o"
    result = interlign.align_sentences(source, target, made_up.dictionary, presplit=True)
    assert [row.source_text for row in result] == source[:5] + source[6:]


def test_a_language_with_itself(made_up, caplog):
    lines, _ = made_up.sentences(10)
    assert not interlign.align_sentences(lines, lines, presplit=True)
    assert "--languages" in caplog.text
    result = interlign.align_sentences(lines, lines, presplit=True, languages=("en-US", "en-GB"))
    assert len(result) == 10


def test_low_scores_are_beads_but_no_pairs(made_up):
    source, target = made_up.sentences(60)
    target[5::10] = made_up.sentences(6)[1]
    default, everything = (
        interlign.align_sentences(source, target, made_up.dictionary, presplit=True, min_score=p)
        for p in (None, 0)
    )
    assert default.beads == everything.beads
    assert default.pairs == [row for row in everything if row.score >= 0.5] != everything.pairs

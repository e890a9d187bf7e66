import json
import math

import numpy as np
import pandas as pd
import pytest

from interlign import InputError, evaluate

GOLD = [("a", 1), ("b", 2), ("c", 3), ("d", 4)]


def test_documents():
    predicted = [("a", "1", 0.9), ("a", "1", 0.9), ("b", "2", 0.8), ("x", "3", 0.7)]
    for gold in (GOLD, dict(GOLD), pd.DataFrame(GOLD)):
        scores = evaluate("documents", predicted, gold)
        assert (scores.precision, scores.recall, scores.f1) == pytest.approx((2 / 3, 1 / 2, 4 / 7))
        assert (scores.predicted, scores.gold, scores.correct) == (3, 4, 2)
    assert evaluate("documents", [], GOLD).f1_interval == [0, 0]


def test_ranked_candidates():
    columns = {"source": list("aabbcc"), "target": [1, 2, 1, 2, 1, 2], "rank": [1, 2] * 3}
    scores = evaluate("documents", columns, GOLD)
    assert (scores.precision, scores.recall_at_1, scores.recall_at_2) == (1 / 3, 0.25, 0.5)
    with pytest.raises(InputError, match="swapped"):
        evaluate("documents", GOLD, columns)


def test_swapped_gold_is_pointed_out(caplog):
    assert evaluate("documents", GOLD, [pair[::-1] for pair in GOLD]).f1 == 0
    assert "other order" in caplog.text


def test_intervals_match_the_binomial_and_follow_the_seed():
    gold = [(i, i) for i in range(2000)]
    scores = evaluate("documents", gold[:1400], gold)
    margin = 1.96 * math.sqrt(0.7 * 0.3 / 2000)
    assert scores.recall_interval == pytest.approx([0.7 - margin, 0.7 + margin], abs=0.003)
    assert scores == evaluate("documents", gold[1399::-1], gold)
    assert scores != evaluate("documents", gold[:1400], gold, seed=1)


def test_words():
    gold = ["0-0 1-1 2?2", "0-1", ""]
    for predicted in (["0-0 2-2 3-3", "0-1"], [np.array([[0, 0], [2, 2], [3, 3]]), {(0, 1)}, []]):
        scores = evaluate("words", predicted, gold)
        assert (scores.aer, scores.precision, scores.recall) == pytest.approx((2 / 7, 3 / 4, 2 / 3))
    with pytest.raises(InputError, match="has 1 sentence pairs but the gold has 3"):
        evaluate("words", ["0-0"], gold)


def test_word_links_count_once_and_as_sure_if_ever_so(tmp_path):
    (tmp_path / "predicted").write_text("1-1:0.5 0-0:1e-3 1-1\n" * 100_000)
    scores = evaluate("words", tmp_path / "predicted", ["0?0 0-0 2-2"] * 100_000)
    assert (scores.aer, scores.predicted, scores.gold) == (0.5, 200_000, 200_000)
    assert evaluate("words", [""], ["0-0"]).aer == 1
    for wrong in ([(-1, 0)], [(0.5, 1)], "0-0:high", "0-100000"):
        with pytest.raises(InputError, match="line 9001: expected a link"):
            evaluate("words", ["0-0"] * 9000 + [wrong], ["0-0"] * 9001)


def test_sentences():
    gold = [([0], [0]), ([1, 2], [1]), ([], [2]), ([3], [3]), ([4], [4])]
    predicted = [([0], [0]), ([1], [1]), ([2], []), ([], [2]), ([3], [4]), ([], [])]
    scores = evaluate("sentences", predicted, gold)
    assert (scores.precision, scores.recall) == (2 / 5, 1 / 4)
    assert (scores.lax_precision, scores.lax_recall) == (3 / 5, 2 / 4)
    pooled = evaluate("sentences", [predicted, gold], [gold, gold])
    assert (pooled.precision, pooled.recall, pooled.documents) == (7 / 10, 5 / 8, 2)
    assert evaluate("sentences", [[], gold], [gold, gold]).recall == 0.5


@pytest.mark.parametrize("kind", ["documents", "sentences", "words", "letters"])
def test_bad_arguments(kind):
    for predicted, gold in ([[], []], [3, 3]):
        with pytest.raises(InputError):
            evaluate(kind, predicted, gold)


def test_command(command, tmp_path):
    (tmp_path / "gold").write_text("a\t1\nb\t2\n")
    pairs = "source\ttarget\tscore\na\t1\t0.9\n"
    scores = json.loads(command("evaluate", "documents", "-", "gold", "--json", input=pairs).stdout)
    assert (scores["precision"], scores["recall"], scores["recall_interval"]) == (1, 0.5, [0, 1])
    assert "also an input" in (
        command("evaluate", "documents", "gold", "gold", "-o", "gold", status=2).stderr
    )
    (tmp_path / "one").write_text("[0]:[0]\n")
    (tmp_path / "two").write_text("[0]:[1]\n")
    shown = command("evaluate", "sentences", "one", "one", "one", "two").stdout
    assert shown.split("\n")[2].split()[:2] == ["f1", "0.5000"]


def test_both_forms_of_the_hansards_gold_agree(data):
    folder = data / "words/hansards"
    scores = evaluate("words", folder / "test.gold", folder / "original/test.wa")
    assert (scores.aer, scores.sentences, scores.gold) == (0, 447, 4038)


def test_named_documents_of_a_bead_file_are_matched_by_name(tmp_path):
    (tmp_path / "predicted").write_text("# b\t2\n[0]:[1]\n# a\t1\n[0]:[0]\n")
    (tmp_path / "gold").write_text("# a\t1\n[0]:[0]\n# b\t2\n[0]:[1]\n# c\t3\n[0]:[0]\n")
    scores = evaluate("sentences", tmp_path / "predicted", tmp_path / "gold")
    assert (scores.precision, scores.recall, scores.documents) == (1, 2 / 3, 3)
    (tmp_path / "gold").write_text("# 1\ta\n[0]:[0]\n")
    with pytest.raises(InputError, match="names none of the document pairs"):
        evaluate("sentences", tmp_path / "predicted", tmp_path / "gold")


def test_no_beads_against_a_gold_of_gaps_score_zero():
    assert evaluate("sentences", [], [((0,), ())]).f1 == 0

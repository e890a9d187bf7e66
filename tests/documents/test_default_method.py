import logging
import random

import numpy as np
import pytest

import interlign


def align(world, **options):
    return interlign.align(world.source, world.target, world.dictionary, **options)


@pytest.mark.parametrize("size", [1, 2, 10, 100])
def test_collections_of_any_size(make_world, size):
    world = make_world(size, known=0.8)
    result = align(world)
    assert world.right(result.pairs) == len(result.pairs) == size
    assert list(result.pairs.score) == sorted(result.pairs.score, reverse=True)


def test_documents_without_a_partner_stay_unmatched(make_world):
    world = make_world(150, singles=150)
    result = align(world)
    assert world.right(result.pairs) >= max(0.97 * len(result.pairs), 145)
    assert sorted(result.pairs.source + result.unmatched_source) == sorted(world.source)
    assert sorted(result.pairs.target + result.unmatched_target) == sorted(world.target)
    assert len(align(world, min_score=0).pairs) == 300


@pytest.mark.parametrize("pairs", [0, 30])
def test_the_last_two_documents_do_not_pair_for_want_of_others(make_world, pairs):
    world = make_world(pairs, singles=1)
    assert len(align(world).pairs) == pairs


def test_no_true_pairs_gives_a_message(make_world, caplog):
    result = align(make_world(0, singles=300))
    assert len(result.pairs) < 9
    assert "has a candidate that stands out" in caplog.text


def test_learning_makes_up_for_a_small_dictionary(make_world):
    world = make_world(600, known=0.15)
    result = align(world, min_score=0)
    assert world.right(result.pairs) == 600 > world.right(align(world, method="word-by-word").pairs)
    learned = [row[:2] for row in result.model.dictionary if row[:2] not in set(world.dictionary)]
    assert len(learned) > 300
    assert np.mean([world.translations[source] == target for source, target in learned]) > 0.9


def test_neither_threads_nor_order_change_the_result(make_world):
    world = make_world(500, singles=200, known=0.3)
    expected = align(world, threads=1).pairs
    for side in ("source", "target"):
        items = list(getattr(world, side).items())
        random.Random(0).shuffle(items)
        setattr(world, side, dict(items))
    assert align(world, threads=3).pairs == expected


def test_duplicates_cost_no_partner(make_world):
    world = make_world(40)
    world.source |= {"s1 again": world.source["s1"], "s2 again": world.source["s2"]}
    world.target |= {"t2 again": world.target["t2"], "t3 again": world.target["t3"] + " !"}
    result = align(world)
    assert len(result.pairs) == 41
    assert all(s.split()[0][1:] == t.split()[0][1:] and p > 0.9 for s, t, p in result.pairs)
    assert (result.summary.source.duplicates, result.summary.target.duplicates) == (2, 2)


@pytest.mark.parametrize("menu", ["", "главная поиск помощь "])
@pytest.mark.parametrize("swapped", [False, True])
def test_untranslated_copies_stay_unpaired(make_world, menu, swapped):
    world = make_world(100, singles=20)
    copies = {f"copy {key}": world.source[key] for key in list(world.source)[-30:]}
    mixed = {key: menu + text for key, text in (world.target | copies).items()}
    sides = (mixed, world.source) if swapped else (world.source, mixed)
    result = interlign.align(*sides, world.dictionary)
    pairs = [pair[1::-1] if swapped else pair for pair in result.pairs]
    assert world.right(pairs) == 100
    assert not copies.keys() & {pair[1] for pair in pairs}
    counts = result.summary.source.copies, result.summary.target.copies
    assert counts == ((30, 0) if swapped else (0, 30))


def test_a_minimum_of_zero_pairs_hardly_translated_pages_last(make_world):
    world = make_world(100)
    world.target = {key: "меню " + text for key, text in world.target.items()}
    world.target |= {f"t{n}": "меню " + world.source[f"s{n}"] for n in range(5)}
    world.target["t5"] = world.source["s5"]
    result = align(world, min_score=0)
    assert world.right(result.pairs) == len(result.pairs) == 99
    assert sorted(result.pairs[-5:]) == [(f"s{n}", f"t{n}", 0) for n in range(5)]


def test_boilerplate_changes_nothing(make_world):
    world, footers = make_world(60, singles=60), make_world(3, words=80, seed=1)
    expected = {pair[:2] for pair in align(world).pairs}
    for side, footer in ((world.source, footers.source), (world.target, footers.target)):
        for key in side:
            side[key] += "\n" + footer[f"{key[0]}{int(key[1:]) % 3}"]
    assert {pair[:2] for pair in align(world).pairs} == expected >= world.gold


@pytest.mark.parametrize("method", ["auto", "paper", "word-by-word"])
def test_empty_documents_stay_unmatched(make_world, method):
    world = make_world(20)
    world.source["blank"], world.target["dots"] = "", "..."
    result = align(world, method=method, min_score=0)
    assert (result.unmatched_source, result.unmatched_target) == (["blank"], ["dots"])


def test_a_side_without_words_is_named(caplog):
    assert not interlign.align(["", " "], ["uno dos"]).pairs
    assert "no words" in caplog.text


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_top_gives_ranked_candidates(make_world, method):
    world = make_world(50)
    pairs = align(world, top=3, method=method).pairs
    assert pairs.rank.tolist() == [1, 2, 3] * 50
    assert (np.diff(pairs.score.reshape(50, 3)) <= 0).all()
    assert world.right(pair for pair in pairs if pair.rank == 1) >= 45
    assert len(align(make_world(2), top=9, method=method).pairs) == 4


def test_equally_poor_candidates_are_unlikely():
    assert interlign.align(["dog a", "cat b"], ["casa", "mesa"], top=2).pairs.score.max() < 0.1


def test_a_dictionary_the_wrong_way_round_is_turned(make_world, caplog):
    caplog.set_level(logging.INFO)
    world = make_world(30)
    expected = align(world).pairs
    world.dictionary = [entry[::-1] for entry in world.dictionary]
    assert align(world).pairs == expected
    assert "turned round" in caplog.text
    assert "does not fit" not in caplog.text


def test_a_dictionary_of_other_languages_is_named(make_world, caplog):
    world = make_world(30)
    world.dictionary = [
        (word, f"λέξη{'αβγδε'[k % 5] * k}") for k, (word, _) in enumerate(world.dictionary)
    ]
    align(world)
    assert "does not fit" in caplog.text


def test_dictionaries_add_up(make_world):
    world = make_world(30)
    halves = [world.dictionary[::2], world.dictionary[1::2]]
    pairs = interlign.align(world.source, world.target, halves).pairs
    assert pairs.score == pytest.approx(align(world).pairs.score, abs=1e-4)


@pytest.mark.parametrize("weights", [(1, 0.1), (500, 50), (1e-4, 1e-5)])
@pytest.mark.parametrize("favoured", [0, 1])
def test_weights_decide(weights, favoured):
    targets = ["orilla", "cajero"]
    entries = [("bank", targets[favoured], weights[0]), ("bank", targets[1 - favoured], weights[1])]
    assert interlign.align(["bank"], targets, entries, min_score=0).pairs.target == [favoured]


@pytest.mark.parametrize(
    ("targets", "translations", "language"),
    [
        (["今天的火车站人很多", "他在图书馆看书"], ["图书馆", "火车站"], "zh"),
        (["今日は駅が混んでいます", "彼は図書館で本を読みます"], ["図書館", "駅"], "ja"),
        (
            ["오늘 기차역에는 사람이 많다", "그는 도서관에서 책을 읽는다"],
            ["도서관", "기차역"],
            "ko",
        ),
        (["วันนี้สถานีรถไฟคนเยอะมาก", "เขาอ่านหนังสือที่ห้องสมุด"], ["ห้องสมุด", "สถานีรถไฟ"], "th"),
    ],
)
def test_scripts_without_spaces_and_phrase_entries(targets, translations, language):
    sources = ["He reads in the library.", "The railway station is crowded today."]
    entries = list(zip(["library", "railway station"], translations, strict=True))
    result = interlign.align(sources, targets, entries, min_score=0)
    assert sorted(pair[:2] for pair in result.pairs) == [(0, 1), (1, 0)]
    assert result.summary.target.language == language
    assert entries[1] in [support[:2] for support in result.explain(1, 0)]


def test_names_are_found_across_scripts_without_a_dictionary():
    sources = ["Flights to Barcelona resume", "Stockholm gets a harbour", "Snow in Montreal"]
    targets = ["Снег в Монреале", "Рейсы в Барселону возобновятся", "Стокгольм получит порт"]
    result = interlign.align(sources, targets, min_score=0)
    assert sorted(pair[:2] for pair in result.pairs) == [(0, 1), (1, 2), (2, 0)]
    assert result.explain(0, 1)[0][:2] == ("barcelona", "барселону")
    with pytest.raises(interlign.InputError, match="no target document"):
        result.explain(0, 3)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "best"},
        {"min_score": 2},
        {"min_score": float("nan")},
        {"top": 0},
        {"rank": 1.5},
        {"capacity": 0},
        {"vocabulary": "some"},
        {"languages": "en"},
        {"method": "cca"},
        {"regularisation": 0.5},
        {"date_field": "day"},
        {"group_by": "site"},
        {"threads": 0},
    ],
    ids=str,
)
def test_bad_options_are_refused(options):
    with pytest.raises(interlign.InputError):
        interlign.align(["one"], ["uno"], [("one", "uno")], **options)


@pytest.mark.parametrize(
    ("name", "dictionary", "least"),
    [("lead-en-es", "muse.en-es.txt", 0.975), ("office-en-zh", "cc-cedict.zh-en.txt.gz", 0.99)],
)
def test_recall_on_real_text(data, caplog, name, dictionary, least):
    folder = data / "documents" / name
    sides = folder / "en.jsonl.xz", folder / f"{name[-2:]}.jsonl.xz"
    result = interlign.align(*sides, data / "dictionaries" / dictionary, min_score=0)
    assert interlign.evaluate("documents", result, folder / "gold.tsv")["recall"] >= least
    assert "does not fit" not in caplog.text

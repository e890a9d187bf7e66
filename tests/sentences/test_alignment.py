import lzma
import random
from pathlib import Path
from unittest.mock import Mock

import pytest

import interlign
from interlign.io.collections import open_collection
from interlign.sentences import pipeline
from interlign.sentences.config import SentenceConfig


def align(source, target, dictionary=None, **options):
    return interlign.align_sentences(source, target, dictionary, presplit=True, **options)


def share_right(result, source, target):
    """Precision and recall, given lists that are parallel."""
    gold = set(zip(source, target, strict=True))
    right = sum((row.source_text, row.target_text) in gold for row in result)
    return right / len(result), right / len(gold)


def test_merges_and_gaps(made_up):
    source, target = made_up.sentences(40)
    source[5:7] = [" ".join(source[5:7])]
    target[20:23] = [" ".join(target[20:23])]
    del target[30]
    result = align(source, target, made_up.dictionary)
    assert result.modes == ["monotone"]
    uneven = [bead for bead in result.beads if tuple(map(len, bead)) != (1, 1)]
    assert uneven == [((5,), (5, 6)), ((19, 20, 21), (20,)), ((31,), ())]
    assert result.pairs[5].target_text == f"{target[5]} {target[6]}"
    assert all(0.5 < row.score <= 1 for row in result)


@pytest.mark.parametrize("seed", range(12))
def test_a_monotone_alignment_holds_each_sentence_once_in_order(made_up, seed):
    rng = random.Random(seed)
    sides = made_up.sentences(rng.choice([8, 20, 60]))
    sides = [[s for s in side if rng.random() < 0.9] + ["*"] * rng.randint(0, 2) for side in sides]
    result = align(*sides, made_up.dictionary)
    for number, side in enumerate(sides):
        assert [index for bead in result.beads for index in bead[number]] == list(range(len(side)))


@pytest.mark.parametrize("sizes", [(20, 0), (0, 20), (0, 0)])
def test_sentences_against_none_are_gaps(made_up, caplog, sizes):
    source, target = made_up.sentences(20)
    result = align(source[: sizes[0]], target[: sizes[1]], made_up.dictionary)
    gaps = [((i,), ()) for i in range(sizes[0])] + [((), (j,)) for j in range(sizes[1])]
    assert (result.beads, len(result)) == (gaps, 0)
    assert "has no sentences" in caplog.text


@pytest.mark.parametrize(("start", "place"), [(10, 50), (50, 10)])
def test_a_passage_that_was_moved_is_paired_unless_order_is_asked_for(made_up, start, place):
    source, target = made_up.sentences(80)
    order = [k for k in range(80) if k not in (*range(start, start + 5), 30)]
    order[place:place] = range(start, start + 5)
    extra = made_up.sentences(1)[1]
    sides = source, [target[k] for k in order[:70]] + extra + [target[k] for k in order[70:]]
    order.insert(70, -1)
    result = align(*sides, made_up.dictionary)
    assert result.modes == ["monotone"]
    expected = [((k,), (order.index(k),) if k != 30 else ()) for k in range(80)]
    assert sorted(result.beads) == [((), (70,)), *expected]
    assert len(align(*sides, made_up.dictionary, mode="monotone")) == 74


def test_five_times_as_many_sentences_by_omission(made_up):
    source, target = made_up.sentences(100)
    for kept in (slice(40, 60), slice(0, 100, 5)):
        result = align(source, target[kept], made_up.dictionary)
        assert min(share_right(result, source[kept], target[kept])) >= 0.95


def test_five_times_as_many_sentences_by_merging(made_up):
    source, target = made_up.sentences(100)
    merged = [" ".join(target[i : i + 5]) for i in range(0, 100, 5)]
    beads = align(source, merged, made_up.dictionary).beads
    assert beads == [(tuple(range(5 * j, 5 * j + 5)), (j,)) for j in range(20)]


def test_a_sentence_of_1100_tokens(made_up):
    sides = [[*s[:5], " ".join(s[5:80]), *s[80:]] for s in made_up.sentences(85)]
    assert len(sides[0][5].split()) > 1100
    assert align(*sides, made_up.dictionary).beads == [((i,), (i,)) for i in range(11)]


def test_a_long_document_with_large_gaps_on_both_sides(made_up):
    source, target = made_up.sentences(50_000)
    sides = source[:30_000] + source[33_000:], target[:5000] + target[15_000:]
    result = align(*sides, made_up.dictionary)
    both = ([*side[:5000], *side[15_000:30_000], *side[33_000:]] for side in (source, target))
    assert result.modes == ["monotone"]
    assert min(share_right(result, *both)) > 0.995


def test_repeated_text_follows_the_diagonal(made_up):
    source, target = made_up.sentences(10)
    beads = align(source * 200, target * 200, made_up.dictionary).beads
    assert beads == [((i,), (i,)) for i in range(2000)]


@pytest.mark.parametrize("script", ["greek", "arabic", "tamil", "han", "thai"])
def test_any_script_without_a_dictionary_and_on_to_a_dictionary(make_languages, tmp_path, script):
    made_up = make_languages(script, size=300)
    source, target = made_up.sentences(600)
    result = align(source, target[:200] + target[220:], output=tmp_path / "out.bitext")
    assert min(share_right(result, source, target)) > 0.95

    learned = interlign.learn_dictionary(tmp_path / "out.bitext")
    fresh = [[" ".join(side[i : i + 2]) for i in range(0, 60, 2)] for side in made_up.sentences(60)]
    targets = {number: fresh[1][number] for number in random.Random(0).sample(range(30), 30)}
    found = interlign.align(fresh[0], targets, learned, method="word-by-word")
    assert sum(pair.source == pair.target for pair in found.pairs) >= 29


def test_the_mode_is_chosen_for_each_pair(made_up):
    translated, hidden, left, right = (made_up.sentences(n) for n in (50, 5, 145, 145))
    rng = random.Random(0)
    sources = [translated[0], rng.sample(hidden[0] + left[0][:95], 100), left[0][95:]]
    targets = [right[1][95:], translated[1], rng.sample(hidden[1] + right[1][:95], 100)]
    texts = (["\n".join(lines) for lines in side] for side in (sources, targets))
    result = align(*texts, made_up.dictionary, pairs=[(0, 1), (1, 2), (2, 0)], min_score=0.9)
    assert result.modes == ["monotone", "comparable", "comparable"]
    assert [len(beads) for beads in result.beads] == [50, 5, 0]
    assert share_right(result, translated[0] + hidden[0], translated[1] + hidden[1]) == (1, 1)


def test_a_shuffled_translation_is_found_out_of_order(made_up):
    source, target = made_up.sentences(200)
    result = align(source, random.Random(0).sample(target, 200), made_up.dictionary)
    assert result.modes == ["comparable"]
    assert min(share_right(result, source, target)) > 0.97


@pytest.mark.parametrize(("size", "literal"), [(150, 0.5), (30, 0.1), (15, 0.1)])
def test_a_free_translation_stays_in_order(made_up, size, literal):
    source, target = made_up.sentences(size)
    rng, other = random.Random(0), [word for _, word in made_up.entries]
    free = [[w if rng.random() < literal else rng.choice(other) for w in s.split()] for s in target]
    free = list(map(" ".join, free))
    result = align(source, free, made_up.entries)
    assert result.modes == ["monotone"]
    assert min(share_right(result, source, free)) > 0.9


def test_another_number_tells_against_a_pair(made_up):
    source, target = made_up.sentences(200)

    def score(number):
        sides = [f"1984 {source[0]}", *source[1:100]], [*target[100:], f"{number} {target[0]}"]
        rows = align(*sides, made_up.entries[::5], min_score=0)
        return next(row.score for row in rows if row.source_sentences == (0,))

    assert score(1984) > score(2001)


def test_unrelated_documents_give_a_warning_and_no_sure_pair(made_up, caplog):
    source, target = made_up.sentences(120)
    assert not align(source[:60], target[60:], made_up.dictionary, min_score=0.9)
    assert "do not look like translations" in caplog.text


def test_min_score(made_up):
    source, target = made_up.sentences(200)
    sides = source[:110], random.Random(0).sample(target[100:], 100), made_up.dictionary
    everything = align(*sides, min_score=0).pairs
    assert align(*sides).pairs == [row for row in everything if row.score >= 0.5] != everything


def test_the_mode_can_be_forced(made_up):
    source, target = made_up.sentences(60)
    assert align(source, target, made_up.dictionary, mode="comparable").modes == ["comparable"]
    assert align(source[:30], target[30:], made_up.dictionary, mode="monotone").modes == [
        "monotone"
    ]


@pytest.mark.parametrize("size", [8, 20, 50])
def test_a_merge_is_as_large_as_the_text_needs(made_up, size):
    source, target = made_up.sentences(size + 20)
    target[10 : 10 + size] = [" ".join(target[10 : 10 + size])]
    bead = tuple(range(10, 10 + size)), (10,)
    assert bead in align(source, target, made_up.dictionary).beads
    assert bead[::-1] in align(target, source, made_up.dictionary).beads


def test_paragraph_breaks_place_a_sentence_that_could_go_either_way(made_up):
    source, target = made_up.sentences(120)
    doubtful, rng = [], random.Random(0)
    for k in range(0, 120, 4):  # Paragraphs of four; an aside stands before or after the break.
        doubtful.append(k + 3 if rng.random() < 0.5 and k < 116 else k)
    sides = [], []
    for k in range(120):
        aside = ["Oh."] * (k in doubtful)
        sides[0].extend([*aside, source[k]] if k % 4 == 0 else [source[k], *aside])
        sides[1].append(target[k])
        for side in sides:
            side.extend([""] * (k % 4 == 3))
    for row in align(*sides, made_up.dictionary, min_score=0):
        assert row.source_sentences[-1] - row.source_sentences[0] < len(row.source_sentences)


@pytest.mark.parametrize("seed", range(3))
def test_rows_of_a_template_are_told_apart_by_their_numbers(seed):
    rng = random.Random(seed)
    rows = [(k, rng.randint(1000, 99999)) for k in range(1, 300)]
    source = [f"Order {k} weighs {n:,} grams and is ready." for k, n in rows]
    target = [f"El pedido {k} pesa {n} gramos y está listo." for k, n in rows]
    result = align(*([row for row in side if rng.random() < 0.8] for side in (source, target)))
    precision, recall = share_right(result, source, target)
    assert precision > 0.99
    assert recall > 0.55


@pytest.mark.parametrize("shuffled", [True, False])
def test_large_unordered_piles_go_to_the_document_aligner(make_languages, monkeypatch, shuffled):
    job = pipeline.SentenceJob(config=SentenceConfig(pile_sentences=500))
    monkeypatch.setattr(pipeline.SentenceJob, "of", lambda _: job)
    watched = Mock(wraps=pipeline.match_sentences)
    monkeypatch.setattr(pipeline, "match_sentences", watched)
    made_up = make_languages(size=5000)
    (source, target), small = made_up.sentences(1300), made_up.sentences(10)
    pile = random.Random(0).sample(target[600:], 700) if shuffled else target[600:]
    sides = [small[0], ["", *source[:700]]], [small[1], pile]
    result = align(*([*map("\n".join, s)] for s in sides), made_up.entries, pairs=[(0, 0), (1, 1)])
    assert (watched.called, result.modes[1]) == (shuffled, "comparable" if shuffled else "monotone")
    assert min(share_right(result, small[0] + source[600:700], small[1] + target[600:700])) > 0.95


def test_a_long_free_translation_is_no_pile(made_up, monkeypatch):
    job = pipeline.SentenceJob(config=SentenceConfig(pile_sentences=300))
    monkeypatch.setattr(pipeline.SentenceJob, "of", lambda _: job)
    (source, target), rng = made_up.sentences(500), random.Random(0)
    other = [word for _, word in made_up.entries]
    free = [
        " ".join(w if rng.random() < 0.3 else rng.choice(other) for w in s.split()) for s in target
    ]
    result = align(source, free, made_up.dictionary)
    assert result.modes == ["monotone"]
    assert min(share_right(result, source, free)) > 0.9


def test_the_built_in_lexicon_can_be_left_out():
    source = ["The dog drinks water.", "My mother reads a book.", "The night is cold."]
    target = ["Ночь холодная.", "Собака пьёт воду.", "Моя мать читает книгу."]
    options = {"mode": "comparable", "min_score": 0, "languages": ("en", "ru")}
    assert [row.target_sentences for row in align(source, target, **options)] == [(1,), (2,), (0,)]
    assert len(align(source, target, no_lexicon=True, **options)) < 3


def test_text_berg(data):
    paths = [Path(f"/usr/share/dictd/freedict-{pair}.index") for pair in ("deu-fra", "fra-deu")]
    if not all(path.exists() for path in paths):
        pytest.skip("FreeDict's German and French dictionaries are not installed")
    articles = [data / "sentences" / "text-berg" / f"test{number}" for number in range(7)]
    sides = ([a.with_suffix(s).read_text("utf-8") for a in articles] for s in (".de", ".fr"))
    result = align(*sides, paths, pairs=[(number, number) for number in range(7)])
    gold = [article.with_suffix(".defr") for article in articles]
    assert interlign.evaluate("sentences", result.beads, gold)["f1"] >= 0.90


def test_europarl_pairs_hidden_among_unrelated_sentences(data):
    with lzma.open(data / "words/europarl-en-es/train.txt.xz", "rt", encoding="utf-8") as lines:
        rows = list(dict(line.strip().split(" ||| ") for line in lines).items())
    rng = random.Random(0)
    rng.shuffle(rows)
    hidden, sources, targets = [], [], []
    for start in range(0, 11_700, 975):
        part = rows[start : start + 975]
        hidden += part[:25]
        sources.append("\n".join(rng.sample([row[0] for row in part[:500]], 500)))
        targets.append("\n".join(rng.sample([row[1] for row in part[:25] + part[500:]], 500)))
    dictionary = data / "dictionaries" / "muse.en-es.txt"
    result = align(sources, targets, dictionary, pairs=[(n, n) for n in range(12)])
    precision, recall = share_right(result, *zip(*hidden, strict=True))
    assert precision >= 0.90
    assert recall >= 0.70


def test_a_few_shuffled_sentences_of_one_style_are_no_partial_translation(data):
    lines = (data / "words/xlwa-en-it/train.txt").read_text("utf-8").splitlines()
    for seed in range(20):
        rows = [line.split(" ||| ") for line in random.Random(seed).sample(lines, 195)]
        result = align(sorted(row[0] for row in rows[:100]), [row[1] for row in rows[95:]])
        assert result.modes == ["comparable"]


def test_the_loop_pays_off(data, tmp_path):
    folder, start = data / "documents/office-en-es", data / "dictionaries/freedict.en-es.tsv"
    gold = [line.split("\t") for line in (folder / "gold.tsv").read_text().splitlines()]
    random.Random(0).shuffle(gold)

    def sides(pairs):
        return [
            open_collection(folder / f"{language}.jsonl.xz", name=language).texts(ids)
            for language, ids in zip(("en", "es"), zip(*pairs, strict=True), strict=True)
        ]

    def recall(dictionaries):
        found = interlign.align(*aside, dictionaries, method="word-by-word")
        return interlign.evaluate("documents", found, gold[400:900])["recall"]

    seen, aside, bitext = sides(gold[:400]), sides(gold[400:900]), tmp_path / "office.bitext"
    interlign.align_sentences(*seen, start, pairs=interlign.align(*seen, start), output=bitext)
    assert recall([start, interlign.learn_dictionary(bitext)]) >= recall([start]) + 0.05

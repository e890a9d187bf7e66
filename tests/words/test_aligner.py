import logging
from collections import Counter

import numpy as np
import pytest

import interlign
from interlign import InputError
from interlign.io.archive import read_archive, write_archive
from interlign.io.dictionaries import read_dictionary
from interlign.io.tables.links import read_links
from interlign.words import load_model
from interlign.words.arrays import texts_of
from interlign.words.pieces import best_translations, in_pieces


def error_rate(links, gold):
    return interlign.evaluate("words", links, gold)["aer"]


def greatest_fertility(result):
    return max(
        max(Counter(link[side] for link in links).values(), default=0)
        for links in result.links
        for side in (0, 1)
    )


def test_the_example(aligned, example_gold):
    assert error_rate(aligned, example_gold) < 0.06
    pair = aligned[3]
    assert (pair.source[1], pair.target[2]) == ("new", "nueva")
    assert (1, 2) in pair.links
    assert len(pair.probabilities) == len(pair.links)
    assert aligned[2:4] == [aligned[2], pair]
    with pytest.raises(IndexError):
        aligned[len(aligned)]


def test_languages_with_nothing_in_common(invented):
    pairs, gold = invented
    assert error_rate(interlign.align_words(pairs), gold) < 0.06


def test_labels_teach_a_convention(invented):
    """Here the second of two target words is never linked, which no default could know."""
    pairs, gold = invented
    gold = [{(i, j) for i, j in links if (i, j - 1) not in links} for links in gold]
    plain = interlign.align_words(pairs)
    taught = interlign.align_words(pairs, labelled=(pairs[:60], gold[:60]))
    assert error_rate(taught.links[60:], gold[60:]) < error_rate(plain.links[60:], gold[60:]) / 2


@pytest.mark.parametrize("scorer", ["paper", "paper-hmm"])
def test_the_papers_terms_help_its_linear_model(invented, scorer):
    pairs, gold = (part[:400] for part in invented)
    rates = {
        variant: error_rate(
            interlign.align_words(
                pairs, labelled=(pairs[:30], gold[:30]), scorer=scorer, variant=variant
            ).links[30:],
            gold[30:],
        )
        for variant in ("m", "mfq")
    }
    assert rates["mfq"] < 0.75 * rates["m"] < 0.15


def test_training_through_the_linear_program(invented, monkeypatch):
    from interlign.words import supervised

    monkeypatch.setattr(supervised, "PAPER_MARGIN", supervised.PAPER_MARGIN._replace(steps=40))
    pairs, gold = (part[:300] for part in invented)
    model = interlign.align_words(pairs).model
    result = interlign.align_words(
        pairs[5:40], model=model, labelled=(pairs[:5], gold[:5]), scorer="paper-hmm", decoder="lp"
    )
    assert error_rate(result, gold[5:40]) < 0.15


@pytest.mark.parametrize(
    ("options", "fertility"),
    [
        ({"variant": "m"}, 1),
        ({"variant": "mq"}, 1),
        ({"max_fertility": 1}, 1),
        ({"variant": "mf", "max_fertility": 2}, 2),
    ],
)
def test_variants_limit_fertility(invented, options, fertility):
    assert greatest_fertility(interlign.align_words(invented[0][:400], **options)) == fertility


def test_the_linear_program_agrees_with_the_search(example, aligned):
    assert error_rate(interlign.align_words(example, decoder="lp"), aligned.links) < 0.01


def test_repeated_pairs_get_the_links_that_each_gets_alone(aligned):
    pairs = [("a new map", "un mapa nuevo"), ("map new a", "un mapa nuevo"), ("", "")]
    pairs = [pairs[k] for k in (1, 0, 1, 2, 0, 2, 1)]
    result = interlign.align_words(pairs, model=aligned.model)
    assert list(result) == [aligned.model.align(*pair) for pair in pairs]
    assert result.links[0] != result.links[1]


def test_one_empty_side_empties_that_line_alone(example, aligned, caplog):
    lines = example.read_text("utf-8").splitlines()
    with caplog.at_level(logging.WARNING, "interlign"):
        result = interlign.align_words([lines[0], "The museum |||", "", "||| El", *lines[1:]])
    assert result.links[1:4] == [[], [], []]
    assert [result.links[0], *result.links[4:]] == aligned.links
    assert "2 of the sentence pairs have an empty side" in caplog.text


@pytest.mark.parametrize("change", ["none", "insertion", "reordering"])
def test_a_sentence_of_1100_tokens(invented, change):
    pairs, gold = invented
    source, target, links = [], [], set()
    for k, ((own_source, own_target), own) in enumerate(zip(pairs, gold, strict=True)):
        if change == "insertion" and 30 <= k < 50:
            target += own_target
        elif len(source) < 1100:
            links |= {(i + len(source), j + len(target)) for i, j in own}
            source, target = source + own_source, target + own_target
    if change == "reordering":
        target, links = (
            target[600:] + target[:600],
            {(i, (j - 600) % len(target)) for i, j in links},
        )
    result = interlign.align_words([pairs[0], (source, target), *pairs[120:]])
    assert error_rate(result.links[1:3], [links, gold[120]]) < 0.1
    texts = texts_of(result.bitext.blocks[0], result.model.statistics.forms(result.bitext))
    _, firsts = in_pieces(texts, [1], best_translations(result.model.statistics.counts.links))
    assert firsts[2] == 2 if change == "reordering" else firsts[2] > 6


@pytest.mark.parametrize(
    "pair", [("a", "b"), ("a " * 300, "a " * 300), ("a", "b " * 900), ("🙂 \u200b ́", "\0 中 ǅ")]
)
def test_odd_pairs_give_valid_probabilities(pair, aligned):
    for result in (interlign.align_words([pair])[0], aligned.model.align(*pair)):
        assert all(0 <= p <= 1 for p in result.probabilities)
        assert all(i < len(result.source) and j < len(result.target) for i, j in result.links)


@pytest.mark.parametrize("labelled", [False, True])
def test_the_same_bytes_at_any_thread_count(invented, tmp_path, labelled):
    pairs, gold = invented
    for threads in (1, 3):
        interlign.align_words(
            pairs,
            labelled=(pairs[:10], gold[:10]) if labelled else None,
            threads=threads,
            link_scores=True,
            output=tmp_path / f"links{threads}",
            save_model=tmp_path / f"model{threads}",
        )
    for name in ("links", "model"):
        assert (tmp_path / f"{name}1").read_bytes() == (tmp_path / f"{name}3").read_bytes()


def test_every_instruction_set_gives_the_same_links(each_isa, example, aligned):
    assert interlign.align_words(example).links == aligned.links


@pytest.mark.parametrize("scorer", [None, "network", "paper"])
def test_a_saved_model_gives_the_same_links(example, example_gold, tmp_path, scorer):
    options = {"labelled": (example, example_gold), "scorer": scorer} if scorer else {}
    result = interlign.align_words(example, save_model=tmp_path / "model", variant="mf", **options)
    assert list(interlign.align_words(example, model=tmp_path / "model")) == list(result)
    model = load_model(tmp_path / "model")
    assert [model.align(pair.source, pair.target) for pair in result] == list(result)


def test_a_model_aligns_new_words(aligned):
    pair = aligned.model.align(
        "Irene buys a modern dictionary .", "Irene compra un diccionario moderno ."
    )
    assert str(pair) == "0-0 1-1 2-2 3-4 4-3 5-5"


@pytest.mark.parametrize(
    "part", ["links.columns", "dice.offsets", "source.word_statistics", "networks/stage0/bias0"]
)
def test_a_model_whose_parts_do_not_fit_is_refused(aligned, tmp_path, part):
    path = tmp_path / "model"
    aligned.model.save(path)
    version, meta, arrays = read_archive(path, "words", 2)
    arrays[part] = arrays[part] + 1000 if part == "links.columns" else arrays[part][:-1]
    write_archive(path, "words", version, meta, arrays)
    with pytest.raises(InputError, match="do not fit"):
        load_model(path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variant": "q"}, "variant must be one of"),
        ({"variant": "m", "max_fertility": 2}, "one link at most"),
        ({"max_fertility": 0}, "from 1 to"),
        ({"seed": -1}, "seed must be"),
        ({"model": object()}, "a word model or its path"),
        ({"scorer": "paper"}, "--labelled"),
        ({"labelled": "gold"}, "2 values"),
        ({"labelled": (["a ||| b"], ["0-1"])}, "outside its 1 and 1 tokens"),
        ({"labelled": (["a ||| b"], ["0-0", "0-0"])}, "links for 2 sentence pairs"),
        ({"labelled": (["a ||| b", "c ||| d"], ["0-0"])}, "links for 1 sentence pairs"),
        ({"labelled": (["a ||| b"], ["0?0"])}, "no sure links"),
    ],
)
def test_bad_options(example, options, message):
    with pytest.raises(InputError, match=message):
        interlign.align_words(example, **options)


def test_nothing_to_learn_from(aligned):
    with pytest.raises(InputError, match="no pair of sentences"):
        interlign.align_words(["a |||", ""])
    assert len(interlign.align_words([], model=aligned.model)) == 0


def test_a_dictionary(invented):
    pairs, gold = invented
    true = {(s[i], t[j]) for (s, t), links in zip(pairs, gold, strict=True) for i, j in links}
    best = {}
    for source, target, weight in interlign.learn_dictionary(pairs):
        assert 0 < weight <= 1
        best.setdefault(source, target)
    assert len(best) > 290
    assert np.mean([entry in true for entry in best.items()]) > 0.99


def test_a_dictionary_drops_case_and_punctuation():
    lines = ['"House," ||| «Casa»,', "house . ||| casa ."] * 3
    assert [entry[:2] for entry in interlign.learn_dictionary(lines)] == [("house", "casa")]


def test_the_commands(command, tmp_path, example, example_gold, aligned):
    text = example.read_text("utf-8")
    expected = "".join(f"{pair}\n" for pair in aligned)
    assert command("words", "-", "--save-model", "model", input=text).stdout == expected

    for side, name in enumerate(("en", "es")):
        lines = (line.split(" ||| ")[side] + "\n" for line in text.splitlines())
        (tmp_path / name).write_text("".join(lines), "utf-8")
    command("words", "en", "es", "--model", "model", "--link-scores", "-o", "links")
    scores = [float(link.split(":")[1]) for link in (tmp_path / "links").read_text().split()]
    assert scores == pytest.approx([p for pair in aligned for p in pair.probabilities], abs=6e-4)
    assert [sorted(links.sure) for links in read_links(tmp_path / "links")] == aligned.links

    taught = command("words", example, "--labelled", example, example_gold).stdout
    assert error_rate(taught.splitlines(), example_gold) < error_rate(aligned, example_gold)

    command("dictionary", example, "-o", "dictionary.tsv")
    assert ("museum", "museo") in [
        entry[:2] for entry in read_dictionary(tmp_path / "dictionary.tsv")
    ]

    assert "also an input" in command("words", "en", "es", "-o", "es", status=2).stderr
    assert "line 1" in command("words", "en", "-o", "links", status=2).stderr
    assert read_links(tmp_path / "links")


def test_hansards(data):
    folder = data / "words" / "hansards"
    result = interlign.align_words(
        folder / "test.txt", model=interlign.align_words(folder / "train.txt.xz").model
    )
    assert error_rate(result.links[100:], read_links(folder / "test.gold")[100:]) < 0.06


def test_probabilities_are_calibrated(data):
    folder = data / "words" / "xlwa-en-nl"
    lines = [
        line
        for part in ("test", "train")
        for line in (folder / f"{part}.txt").read_text("utf-8").splitlines()
    ]
    rows = [
        (p, link in gold.sure)
        for pair, gold in zip(
            interlign.align_words(lines), read_links(folder / "test.gold"), strict=False
        )
        for link, p in zip(pair.links, pair.probabilities, strict=True)
    ]
    stated, right = np.array(rows).T
    for band in (stated < 0.8, stated >= 0.8):
        assert stated[band].mean() == pytest.approx(right[band].mean(), abs=0.08)

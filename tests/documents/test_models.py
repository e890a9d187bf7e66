import pickle
from pathlib import Path

import numpy as np
import pytest

import interlign
from interlign.io.archive import read_archive, write_archive
from interlign.lexicon import builtin

NEWS = Path(__file__).parents[2] / "examples" / "news"
SAVED = Path(__file__).parent / "saved"


@pytest.fixture(scope="module", params=["auto", "paper", "word-by-word", "cca"])
def model(request, make_world):
    world = make_world(700, known=0.15 if request.param == "auto" else 0.8)
    train = (world.source, world.target, sorted(world.gold)) if request.param == "cca" else None
    sides = world.source, world.target
    return interlign.align(*sides, world.dictionary, method=request.param, train=train).model


def test_a_saved_model_embeds_and_aligns_new_documents(model, make_world, tmp_path):
    model.save(tmp_path / "first")
    loaded, new = interlign.load(tmp_path / "first"), make_world(60, seed=1)
    targets = [new.target["t" + key[1:]] for key in new.source][::-1]
    left, right = loaded.transform(new.source), loaded.transform(targets, side="target")
    assert np.array_equal(left, model.transform(new.source))
    assert np.linalg.norm(left, axis=1) == pytest.approx(1, abs=1e-4)
    assert np.mean((left @ right.T).argmax(axis=1) == np.arange(60)[::-1]) > 0.8

    pairs = interlign.align(new.source, new.target, model=tmp_path / "first").pairs
    assert new.right(pairs) >= 57
    assert pairs == interlign.align(new.source, new.target, model=model).pairs
    model.save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_unknown_words_give_a_zero_vector(model):
    assert not model.transform(["", "xyzzy"]).any()
    assert len(model.transform([])) == 0


def test_a_model_keeps_its_method_and_languages(model):
    with pytest.raises(interlign.InputError, match="the model is of the method"):
        interlign.align(["one"], ["uno"], model=model, method="opca")


def test_a_model_is_turned_to_fit_the_sides(model, make_world):
    new = make_world(60, seed=1)
    straight = interlign.align(new.source, new.target, model=model).pairs
    for options in ({}, {"languages": model.languages[::-1]}):
        turned = interlign.align(new.target, new.source, model=model, **options).pairs
        assert {(pair.target, pair.source) for pair in turned} == {pair[:2] for pair in straight}


def test_a_model_refuses_another_language(model, make_world):
    new = make_world(60, seed=1)
    greek = [text.translate(str.maketrans("аеиоу", "αειου")) for text in new.target.values()]
    with pytest.raises(interlign.InputError, match="target: the model is for another language"):
        interlign.align(new.source, greek, model=model)


def test_newer_and_damaged_models_are_named(model, tmp_path):
    model.save(tmp_path / "model")
    version, meta, arrays = read_archive(tmp_path / "model", "document", 2)
    outside = arrays | {"entries.source": arrays["entries.source"] + 10**6}
    for changed, cause in [
        ((version + 1, meta, arrays), "newer"),
        ((version, meta | {"tokeniser": 99}, arrays), "newer"),
        ((version, meta, {}), "damaged"),
        ((version, meta, outside), "damaged"),
    ]:
        write_archive(tmp_path / "other", "document", *changed)
        with pytest.raises(interlign.InputError, match=cause):
            interlign.load(tmp_path / "other")


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_models_of_format_1_still_open(method):
    model = interlign.load(SAVED / f"{method}-1.model")
    result = interlign.align(NEWS / "en.jsonl", NEWS / "es.jsonl", model=model)
    assert interlign.evaluate("documents", result, NEWS / "gold.tsv")["recall"] == 1
    nearness = model.transform(["a comet"]) @ model.transform(["un tren", "un cometa"], "target").T
    assert nearness.argmax() == 1


def test_the_side_is_told_from_the_text(model, make_world):
    new = make_world(20, seed=1)
    source, target = list(new.source.values()), list(new.target.values())
    expected = np.vstack([model.transform(target, "target"), model.transform(source, "source")])
    assert np.array_equal(model.transform(target + source), expected)
    assert pickle.loads(pickle.dumps(model)).transform(source) == pytest.approx(expected[20:])
    assert model.turned().transform(source, "target") == pytest.approx(expected[20:], abs=1e-5)


@pytest.fixture(scope="module")
def news_model():
    return interlign.align(NEWS / "en.jsonl", NEWS / "es.jsonl", [("zorbling", "fluxando")]).model


def test_rank_is_the_size_of_the_vectors(make_world, news_model):
    world = make_world(80)
    for rank in (10, 400):
        model = interlign.align(world.source, world.target, world.dictionary, rank=rank).model
        assert model.transform(world.source).shape == (80, rank)
    assert news_model.transform(["a comet"]).shape == (1, 1024)


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_a_model_keeps_nothing_of_rare_words(method, make_world, tmp_path):
    world = make_world(120, known=0.8)
    for number in range(5):
        planted = " qwixjy 4929123456781234" * (number < 4)
        world.source[f"s{number}"] += planted + " xyvwq"
        world.target[f"t{number}"] += planted.replace("qwixjy", "щыцхя") + " фэющ"
    sides = world.source, world.target, world.dictionary
    result = interlign.align(*sides, method=method, save_model=tmp_path / "model")
    for content in ((tmp_path / "model").read_bytes(), pickle.dumps(result.model)):
        assert b"xyvwq" in content
        assert not any(word.encode() in content for word in ("qwix", "щыцх", "492912"))
    for seen, terms in zip(result.model.frequencies, result.model.terms, strict=True):
        assert seen.counts[seen.counts > 0].min() == 5
        assert (lines := terms.lines().decode().split("\n")[:-1]) == sorted(lines)
    if result.model.adapted:
        rows, columns = result.model.adapted.learned[0].counts.nonzero()
        assert result.model.frequencies[0].counts[rows].all()
        assert result.model.frequencies[1].counts[columns].all()


def test_a_model_does_not_show_which_listed_words_it_saw(news_model):
    other = interlign.align(
        ["A tumour."], ["Un tumor."], [("zorbling", "fluxando")], languages=("en", "es")
    )
    assert other.model.terms[0].lines() == news_model.terms[0].lines()


def test_no_stemmer_or_lexicon_shifts_a_saved_model(news_model, tmp_path, monkeypatch):
    def results(model):
        sides = ["Zorbling comets flew", "Bridges"], ["Puentes", "Volaron cometas fluxando"]
        result = interlign.align(*sides, model=model, min_score=0)
        assert ("zorbling", "fluxando") in [row[:2] for row in result.explain(0, 1)]
        return list(result.pairs), model.transform(sides[0] + sides[1]).tolist()

    news_model.save(tmp_path / "model")
    before = results(news_model)
    monkeypatch.setattr("Stemmer.Stemmer", None)
    for name in ("word_list", "entries", "lemma_vectors"):
        monkeypatch.setattr(builtin, name, None)
    assert results(interlign.load(tmp_path / "model")) == before


@pytest.mark.parametrize("name", ["auto-1", "paper-1", "auto-2"])
def test_a_further_dictionary_is_saved_with_the_model(name, tmp_path):
    sides = ["The qwix of the blerg", "a comet secretname"], ["un cometa", "El vux del trom"]
    extra, path = [("qwix", "vux"), ("blerg", "trom"), ("snarf", "glub")], tmp_path / "model"
    first = interlign.align(*sides, extra, model=SAVED / f"{name}.model", save_model=path)
    second = interlign.align(*sides, model=path)
    assert second.pairs.score == pytest.approx(first.pairs.score, abs=1e-4)
    assert ("qwix", "vux") in [row[:2] for row in second.explain(0, 1)]
    assert b"snarf" in path.read_bytes() and b"secretn" not in path.read_bytes()


def test_models_of_format_2_give_the_same_vectors():
    model = interlign.load(SAVED / "auto-2.model")
    vectors = model.transform(["The comet is passing Chile", "El cometa pasará por Chile"])
    assert vectors == pytest.approx(np.load(SAVED / "auto-2.vectors.npy"), abs=1e-5)
    result = interlign.align(NEWS / "en.jsonl", NEWS / "es.jsonl", model=model)
    assert interlign.evaluate("documents", result, NEWS / "gold.tsv")["recall"] == 1


@pytest.mark.parametrize("name", ["auto-1", "paper-1", "auto-2"])
def test_any_damaged_member_is_refused_or_harmless(name, tmp_path):
    version, meta, arrays = read_archive(SAVED / f"{name}.model", "document", 2)
    changes = [(meta | {key: value}, arrays) for key in meta for value in (None, -1, "x", [1, 2])]
    for key, array in arrays.items():
        values = [["x"], np.asarray(array)[1:].tolist() if isinstance(array, list) else array[1:]]
        if isinstance(array, np.ndarray):
            values += [array * np.nan, array[None], array.astype(int) - 10**9]
        changes += [(meta, arrays | {key: value}) for value in values]
    refused = 0
    for changed in changes:
        write_archive(tmp_path / "model", "document", version, *changed)
        try:
            vectors = interlign.load(tmp_path / "model").transform(["the comets", "el cometa"])
            assert np.isfinite(vectors).all()
        except interlign.InputError:
            refused += 1
    assert refused > 0.7 * len(changes)

from pathlib import Path

import numpy as np
import pytest

import interlign
from interlign.io.archive import read_archive, write_archive

NEWS = Path(__file__).parents[2] / "examples" / "news"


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
    model = interlign.load(Path(__file__).parent / "saved" / f"{method}-1.model")
    result = interlign.align(NEWS / "en.jsonl", NEWS / "es.jsonl", model=model)
    assert interlign.evaluate("documents", result, NEWS / "gold.tsv")["recall"] == 1
    nearness = model.transform(["a comet"]) @ model.transform(["un tren", "un cometa"], "target").T
    assert nearness.argmax() == 1

import copy
import multiprocessing
import pickle
from pathlib import Path

import numpy as np
import pytest

import interlign
from interlign import InputError
from interlign.execution import shards
from interlign.io.archive import read_archive, write_archive
from interlign.nn import Weights
from interlign.words.scorer import FEATURES, LinkScorer

SAVED = Path(__file__).parent / "saved"


@pytest.mark.parametrize("name", ["words-1", "words-1-labelled", "words-1-paper", "words-2"])
def test_a_saved_model_gives_the_links_that_it_gave(example, name):
    result = interlign.align_words(example, model=interlign.load(SAVED / f"{name}.model"))
    assert list(map(str, result)) == (SAVED / f"{name}.links").read_text().splitlines()


@pytest.mark.parametrize("name", ["words-1", "words-2"])
def test_damage_to_any_member_is_refused_or_harmless(tmp_path, name):
    version, meta, members = read_archive(SAVED / f"{name}.model", "words", 2)
    damages = [
        lambda a: a[:-1],
        lambda a: -np.ones(len(a)),
        lambda a: ["x"] * len(a),
        lambda a: np.array(3),
    ]
    refused = 0
    for number, key in enumerate(sorted(members)):
        for damage in damages[number % 2 :: 2]:
            write_archive(
                tmp_path / "m", "words", version, meta, members | {key: damage(members[key])}
            )
            try:
                pair = interlign.load(tmp_path / "m").align("the new map", "el mapa nuevo")
                assert all(0 <= p <= 1 for p in pair.probabilities)
            except InputError:
                refused += 1
    assert refused > 1.5 * len(members)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_results_and_models_pickle_and_survive_a_fork(example, monkeypatch):
    monkeypatch.setattr(shards, "MEMORY_BYTES", 100)
    result = interlign.align_words(example, raw=True)
    pairs = list(result)
    for clone in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result)):
        assert list(clone) == pairs
        assert clone.model.align(*pairs[0][:2]) == pairs[0]
    lone = result.model.align("a  map.", "un mapa.", raw=True)
    assert pickle.loads(pickle.dumps(lone)).source_spans == [(0, 1), (3, 6), (6, 7)]

    def check():
        assert list(result) == pairs

    if "fork" in multiprocessing.get_all_start_methods():
        children = [multiprocessing.get_context("fork").Process(target=check) for _ in range(2)]
        for step in ("start", "join"):
            for child in children:
                getattr(child, step)()
        assert [child.exitcode for child in children] == [0, 0]


def test_weights_are_built_from_none(tmp_path, monkeypatch, aligned):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    from training.words import build
    from training.words.toy import toy_corpus

    monkeypatch.setattr(Weights, "load", None)
    build(tmp_path, toy=True)
    monkeypatch.undo()
    weights = Weights.load(
        tmp_path / "words" / "default.weights", dict.fromkeys(("stage0", "stage1"), FEATURES)
    )
    assert weights.provenance["pairs"] == {"toy": 150}
    lines = toy_corpus()[0].lines
    statistics = interlign.align_words(lines).model.statistics
    model = interlign.WordModel(statistics, LinkScorer.of(weights), aligned.model.variant)
    pair = interlign.align_words(lines[:1], model=model)[0]
    assert [(word, word + "a") for word in pair.source] == [
        (pair.source[i], pair.target[j]) for i, j in pair.links
    ]

import copy
import multiprocessing
import pickle

import numpy as np
import pytest

import interlign
from interlign.corpus.corpus import read_corpus
from interlign.corpus.store import Store
from interlign.execution import shards
from interlign.execution.runner import Runner, open_runner
from interlign.io.collections import open_collection
from interlign.ragged import Ragged

SPAN = np.dtype([("ends", "i4", 2), ("kept", "?")])


def columns(seed):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(0, 6, seed % 5 * 10)
    words = Ragged.of_lengths(rng.integers(0, 99, lengths.sum(), np.int32), lengths)
    return {"words": words, "spans": np.ones(seed, SPAN), "grid": rng.random((seed % 3, 4))}


def two_shards(seed):
    return columns(2 * seed), columns(2 * seed + 1)


def lists(ragged):
    return [part.tolist() for part in np.split(ragged.ids, ragged.offsets[1:])[:-1]]


def check(store):
    for seed, shard in enumerate(store):
        for name in ("spans", "grid"):
            np.testing.assert_array_equal(shard[name], columns(seed)[name], strict=True)
    expected = [row for seed in range(12) for row in lists(columns(seed)["words"])]
    for count in (0, 1, 500):
        rows = np.random.default_rng(count).integers(0, len(expected), count)
        assert lists(store.take("words", rows)) == [expected[row] for row in rows]


@pytest.fixture(params=["memory", "spilled", "tasks", "folder", "url"])
def store(request, tmp_path, monkeypatch):
    if request.param == "spilled":
        monkeypatch.setattr(shards, "MEMORY_BYTES", 1000)
    if request.param in ("memory", "spilled"):
        store = Store(dict)
        for seed in range(12):
            store.append(columns(seed))
        return store
    if request.param == "url":
        pytest.importorskip("fsspec")
    folder = {"folder": tmp_path, "url": f"memory://{tmp_path.name}"}.get(request.param)
    with open_runner(2, folder) as runner:
        runner.identify(["job"])
        made = runner.store(two_shards, range(6), name="Two shards")
        return Store(dict, [shard for two in made for shard in two])


def test_a_store_reads_back_wherever_it_lies(store):
    for own in (store, pickle.loads(pickle.dumps(store)), copy.deepcopy(store)):
        check(own)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_forked_processes_read_at_once(store):
    fork = multiprocessing.get_context("fork")
    children = [fork.Process(target=check, args=(store,)) for _ in range(2)]
    for child in children:
        child.start()
    check(store)
    for child in children:
        child.join()
        assert child.exitcode == 0


def test_only_unfinished_and_damaged_tasks_run_again(tmp_path):
    def run():
        ran = []
        with open_runner(1, tmp_path) as runner:
            runner.identify([np.arange(3), b"bytes", "text"])
            results = runner.map(lambda k: ran.append(k) or (np.arange(k),), range(5), name="count")
            assert [len(found) for (found,) in results] == [0, 1, 2, 3, 4]
        return ran

    assert run() == [0, 1, 2, 3, 4]
    files = sorted(tmp_path.glob("job-*/count-*"))
    files[1].unlink()
    files[2].write_bytes(files[2].read_bytes()[:-1])
    files[3].write_bytes(b"\7" + files[3].read_bytes()[1:])
    assert run() == [1, 2, 3]
    assert run() == []


@pytest.mark.parametrize("address", ["nosuchprotocol://work", __file__])
def test_an_unusable_work_folder_is_named(address):
    with pytest.raises(interlign.InputError, match="cannot use this as the work folder"):
        interlign.align(["a"], ["b"], work_dir=address)


def test_the_words_of_a_corpus_pickle():
    corpus = read_corpus(open_collection(["b a b", "Ä"], name="source"), Runner(1))
    words = pickle.loads(pickle.dumps(corpus.words))
    assert words.join(corpus.texts.ids, corpus.texts.offsets).decode() == "b a b\nä\n"
    assert words.find(b"b\nc\n").tolist() == [0, -1]


def test_a_corpus_tells_the_languages_of_its_documents():
    english = "The committee will meet again next week to discuss the budget.\n"
    german = "Der Ausschuss trifft sich nächste Woche, um über den Haushalt zu sprechen. "
    texts = [english, "", english * 4 + german * 30 + english * 4, german * 9]
    corpus = read_corpus(open_collection(texts, name="source"), Runner(1))
    assert corpus.languages(np.array([3, 2, 1, 0])).codes[:, 0].tolist() == [
        "de",
        "de",
        "und",
        "en",
    ]
    turned = read_corpus(open_collection(texts[::-1], name="source"), Runner(1))
    assert corpus.sample() == pickle.loads(pickle.dumps(turned)).sample()
    assert max(map(len, corpus.sample())) < 610

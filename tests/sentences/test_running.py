"""The same result however a run is carried out, and results as ordinary Python objects."""

import copy
import multiprocessing
import pickle
import random
import threading
from functools import partial

import pytest

import interlign
from interlign.execution import shards
from interlign.sentences import pipeline
from interlign.sentences.config import SentenceConfig
from interlign.sentences.model import SentenceModel


@pytest.fixture
def run(made_up):
    documents = [made_up.sentences(12) for _ in range(20)]
    documents.append(documents[0])
    texts = [["\n".join(document[side]) for document in documents] for side in (0, 1)]
    pairs = [(number, number) for number in range(len(documents))]
    return partial(
        interlign.align_sentences, *texts, made_up.dictionary, pairs=pairs, presplit=True
    )


@pytest.fixture
def small_batches(monkeypatch):
    job = pipeline.SentenceJob(config=SentenceConfig(batch_bytes=10_000))
    return lambda: monkeypatch.setattr(pipeline.SentenceJob, "of", lambda _: job)


def test_the_same_rows_at_any_thread_count_and_batch_size(run, small_batches):
    expected = run(threads=1)
    assert expected.left_out["repeat"] == 12
    small_batches()
    assert run(threads=3).pairs == expected.pairs


def test_a_long_document_is_aligned_on_all_threads_where_ctrl_c_reaches_it(made_up, monkeypatch):
    callers, real = set(), SentenceModel.align

    def watched(model, batches, mode, threads):
        callers.add((threading.current_thread(), threads))
        return real(model, batches, mode, threads)

    sides = *made_up.sentences(2500), made_up.dictionary
    expected = interlign.align_sentences(*sides, presplit=True, threads=1).pairs
    monkeypatch.setattr(SentenceModel, "align", watched)
    assert interlign.align_sentences(*sides, presplit=True, threads=3).pairs == expected
    assert callers == {(threading.main_thread(), 3)}


def test_a_run_resumes_from_its_work_folder(run, small_batches, tmp_path, monkeypatch):
    small_batches()
    expected = run(work_dir=tmp_path).pairs
    assert expected == run().pairs
    monkeypatch.setattr(pipeline, "_align_batch", None)
    assert run(work_dir=tmp_path).pairs == expected


def test_the_same_rows_on_dask(run, small_batches):
    distributed = pytest.importorskip("distributed")
    small_batches()
    options = {"processes": False, "n_workers": 2, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.Client(protocol="tcp://", **options) as client:
        assert run(scheduler=client).pairs == run().pairs


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_spilled_result_pickles_copies_and_survives_a_fork(run, monkeypatch):
    monkeypatch.setattr(shards, "MEMORY_BYTES", 100)
    result = run()
    expected = result.pairs
    assert pickle.loads(pickle.dumps(result)).pairs == copy.deepcopy(result).pairs == expected
    if "fork" in multiprocessing.get_all_start_methods():

        def check():
            assert all(result.pairs == expected for _ in range(20))

        children = [multiprocessing.get_context("fork").Process(target=check) for _ in range(2)]
        for child in children:
            child.start()
        check()
        assert [child.join() or child.exitcode for child in children] == [0, 0]


def test_the_order_of_the_documents_and_of_the_pairs_changes_no_score(make_languages, monkeypatch):
    job = pipeline.SentenceJob(config=SentenceConfig(sample_bytes=30_000))
    monkeypatch.setattr(pipeline.SentenceJob, "of", lambda _: job)
    made_up, rng = make_languages(), random.Random(0)
    documents = [made_up.sentences(12) for _ in range(40)]
    for _, target in documents[::2]:
        rng.shuffle(target)

    def rows():
        sides = ({k: "\n".join(documents[k][s]) for k in rng.sample(range(40), 40)} for s in (0, 1))
        pairs = [(k, k) for k in rng.sample(range(40), 40)]
        return sorted(
            interlign.align_sentences(*sides, made_up.dictionary, pairs=pairs, min_score=0)
        )

    assert rows() == rows() != []

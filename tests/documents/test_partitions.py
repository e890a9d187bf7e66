import json
import logging
import pickle
import random
from datetime import date

import pytest

import interlign
from interlign.corpus import paging, shuffle
from interlign.documents import partitions
from interlign.documents.retrieve import lexical
from interlign.report import write_report

FIELDS = {"group_by": "site", "no_lexicon": True}


def site(key):
    """One site holds two fifths of the documents, and one stands on the source side only."""
    number = int(key[1:])
    return "lone" if key == "s7" else "large" if number % 5 < 2 else f"site {number % 23}"


@pytest.fixture(scope="module")
def job(make_world, tmp_path_factory):
    """The world; its sides in three shards each; and the result in partitions, with its bytes."""
    world, folder = make_world(400, singles=100), tmp_path_factory.mktemp("sites")
    for name, side in (("source", world.source), ("target", world.target)):
        rows = [json.dumps({"id": k, "text": text, "site": site(k)}) for k, text in side.items()]
        (folder / name).mkdir()
        for k in range(3):
            (folder / name / f"{k}.jsonl").write_text("\n".join(rows[k::3]))
    inputs = folder / "source", folder / "target", world.dictionary
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(partitions, "PARTITION_SIZE", 220_000)
        patch.setattr(shuffle, "SHARD_BYTES", 50_000)
        result = interlign.align(*inputs, **FIELDS, threads=2, output=folder / "pairs.tsv")
        yield world, inputs, result, (folder / "pairs.tsv").read_bytes()


def records(side):
    return [{"id": key, "text": text, "site": site(key)} for key, text in side.items()]


def test_partitions_find_the_pairs_of_each_group(job):
    world, _, result, _ = job
    assert isinstance(result._run, partitions.PartitionedRun)
    assert world.right(result.pairs) >= 395 and len(result.pairs) <= 402
    assert all(site(source) == site(target) for source, target, _ in result.pairs)
    assert result.pairs.score.tolist() == sorted(result.pairs.score, reverse=True)
    assert sorted(result.pairs.source + result.unmatched_source) == sorted(world.source)
    assert "s7" in result.unmatched_source
    side = result.summary.target
    assert (side.documents, side.unmatched) == (500, 500 - len(result.pairs))
    assert 0.4 < side.coverage < 0.8


def test_the_result_of_partitions_offers_everything(job, tmp_path):
    world, _, result, _ = job
    result = pickle.loads(pickle.dumps(result))
    support = result.explain("s3", "t3")
    assert len(support) > 10 and sum(world.translations[a] == b for a, b, _ in support[:8]) >= 6
    assert sum(s.weight for s in result.explain("s3", "t4")) < sum(s.weight for s in support) / 2
    source, target = (
        result.model.transform([side[f"{name[0]}{k}"] for k in range(20)], name)
        for name, side in (("source", world.source), ("target", world.target))
    )
    assert ((source @ target.T).argmax(axis=1) == range(20)).mean() > 0.8
    result.write(tmp_path / "pairs.jsonl", with_text=True)
    rows = list(map(json.loads, (tmp_path / "pairs.jsonl").read_text().splitlines()))
    assert [row["target_text"] for row in rows] == [world.target[k] for k in result.pairs.target]
    write_report(result, tmp_path / "report.html")
    assert "↔" in (tmp_path / "report.html").read_text()


def test_the_order_and_the_files_of_the_input_do_not_matter(job):
    world, _, result, _ = job
    sides = [random.Random(0).sample(records(side), 500) for side in (world.source, world.target)]
    assert interlign.align(*sides, world.dictionary, **FIELDS, threads=1).pairs == result.pairs


def test_ranked_candidates_stay_together(job):
    world, inputs, result, _ = job
    pairs = interlign.align(*inputs[:2], **FIELDS, model=result.model, top=2).pairs
    best = [pair for pair in pairs if pair.rank == 1]
    assert world.right(best) >= 395
    assert [pair.score for pair in best] == sorted((pair.score for pair in best), reverse=True)
    assert all(pairs[k - 1].source == pair.source for k, pair in enumerate(pairs) if pair.rank == 2)


def test_dates_are_read_for_the_whole_input_and_ids_keep_their_type(job):
    """Only one document shows that the day comes first."""
    world = job[0]
    source, target = records(world.source), records(world.target)
    for record in source:
        record["date"] = "25/02/2024" if record["id"] == "s1" else "01/02/2024"
        record["id"] = (record["id"],)
    for record in target:
        record["date"] = date(2024, 2, 1)
    result = interlign.align(source, target, world.dictionary, **FIELDS, window=1)
    assert ("s1",) in result.unmatched_source
    assert world.right((source[0], target) for source, target, _ in result.pairs) >= 390


def test_partitions_resume_from_a_url(job, tmp_path, monkeypatch):
    fsspec = pytest.importorskip("fsspec")
    options = {**FIELDS, "work_dir": f"memory://{tmp_path.name}"}
    assert interlign.align(*job[1], **options).pairs == job[2].pairs
    files = fsspec.filesystem("memory")
    files.rm(files.glob(f"{tmp_path.name}/*/partition-1"))
    calls, align = [], partitions._align
    monkeypatch.setattr(partitions, "_align", lambda *given: calls.append(1) or align(*given))
    monkeypatch.setattr(shuffle, "_shard", lambda *_: pytest.fail("the input was read again"))
    assert interlign.align(*job[1], **options).pairs == job[2].pairs
    assert len(calls) == 1


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, processes=False, protocol="tcp", **options
        ) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.parametrize("shared", [True, False])
def test_a_cluster_gives_the_same_bytes(job, client, tmp_path, shared):
    where = {"scheduler": client, "work_dir": tmp_path / "work" if shared else None}
    result = interlign.align(*job[1], **FIELDS, **where, output=tmp_path / "pairs.tsv")
    assert (tmp_path / "pairs.tsv").read_bytes() == job[3]
    assert pickle.loads(pickle.dumps(result)).pairs == job[2].pairs


def test_an_index_in_parts_finds_the_pairs_here_and_on_a_cluster(job, client, monkeypatch):
    world, sizes, build = job[0], [], lexical.search.Index
    monkeypatch.setattr(paging, "PAGED_BYTES", 1000)
    monkeypatch.setattr(lexical, "INDEX_DOCUMENTS", 300)
    monkeypatch.setattr(
        lexical.search, "Index", lambda *a: sizes.append((a[1] > 0).sum()) or build(*a)
    )
    sides = world.source, world.target, world.dictionary
    pairs = interlign.align(*sides, no_lexicon=True).pairs
    assert world.right(pairs) >= 395 and len(pairs) <= 402
    assert interlign.align(*sides, no_lexicon=True, scheduler=client).pairs == pairs
    assert max(sizes) == 250


def test_a_pool_on_disk_aligns_as_one_in_memory(job, monkeypatch):
    sides = job[0].source, job[0].target, job[0].dictionary
    expected = interlign.align(*sides, no_lexicon=True)
    monkeypatch.setattr(paging, "PAGED_BYTES", 1000)
    result = pickle.loads(pickle.dumps(found := interlign.align(*sides, no_lexicon=True)))
    assert paging.is_paged(found._run.prepared.bags[0].bags.indices)
    assert result.pairs == expected.pairs
    assert result.explain("s3", "t3") == expected.explain("s3", "t3")

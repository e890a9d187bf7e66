"""Groups, date windows, work folders and clusters."""

import errno
import logging
import os
import signal
import subprocess
import sys
import time
from datetime import UTC, date, datetime, timedelta

import pytest

import interlign
from interlign.documents.retrieve import lexical
from interlign.execution import folder as folders


@pytest.mark.parametrize("method", ["auto", "paper"])
@pytest.mark.parametrize("sites", [3, 100])
def test_pairs_stay_within_their_host(make_world, tmp_path, method, sites):
    def host(key):
        return f"site{(int(key[1:]) + (key in ('t0', 't3'))) % sites}.example"

    world = make_world(300, known=0.8)
    paths = world.write(tmp_path, url=lambda key: f"https://{host(key)}/{key}")
    pairs = interlign.align(*paths, group_by="host", method=method, min_score=0).pairs
    assert all(host(pair.source) == host(pair.target) for pair in pairs)
    assert world.right(pairs) >= 290
    assert len(pairs) == 298


@pytest.mark.parametrize(
    "spell",
    [
        date.isoformat,
        lambda day: day.strftime("%Y%m%d"),
        lambda day: day.strftime("%Y/%m/%d 10:30"),
        lambda day: day.strftime("%a, %d %b %Y 10:30:00 GMT"),
        lambda day: f"{day.month}/{day.day}/{day.year} 9:30",
        lambda day: day.strftime("%d/%m/%Y"),
        lambda day: day.strftime("%d.%m.%Y"),
        lambda day: int(datetime(*day.timetuple()[:3], tzinfo=UTC).timestamp()),
    ],
)
def test_a_window_narrows_the_candidates(make_world, tmp_path, spell):
    def day(key):
        late = {"t1": 2, "t2": 3}.get(key, 0)
        return (
            None
            if key in ("s3", "t4")
            else spell(date(2020, 1, 1) + timedelta(int(key[1:]) + late))
        )

    world = make_world(40)
    result = interlign.align(*world.write(tmp_path, day=day), date_field="day", window=2)
    assert (result.unmatched_source, result.unmatched_target) == (["s2"], ["t2"])
    assert world.right(result.pairs) == 39


def test_an_ambiguous_date_names_its_line(make_world, tmp_path):
    paths = make_world(3).write(
        tmp_path, date=lambda key: "01/02/2024" if key == "s1" else "2024-01-02"
    )
    with pytest.raises(interlign.InputError, match=r"source.jsonl, line 2: .*01/02/2024"):
        interlign.align(*paths, window=1)
    assert "s1" in interlign.align(*paths, window=1, on_error="skip", min_score=0).unmatched_source


def test_a_group_of_one_side_only_is_named(make_world, tmp_path, caplog):
    paths = make_world(5).write(tmp_path, site=lambda key: "A.org" if key == "t1" else "a.org")
    assert interlign.align(*paths, group_by="site").unmatched_target == ["t1"]
    assert "1 document(s) have a site that the other side lacks, most often 'A.org'" in caplog.text


@pytest.fixture(scope="module")
def job(make_world, tmp_path_factory):
    paths = make_world(1200, singles=600, known=0.3).write(tmp_path_factory.mktemp("job"))
    output = paths[0].with_name("expected.tsv")
    interlign.align(*paths, output=output)
    return paths, output.read_bytes()


def start(job, folder, *options):
    source, target, dictionary = job[0]
    line = [sys.executable, "-m", "interlign", "align", source, target, "-d", dictionary]
    return subprocess.Popen(
        [*line, "-o", "pairs.tsv", *options], cwd=folder, stderr=subprocess.PIPE
    )


def wait_for_shards(process, folder, count):
    while process.poll() is None and len(list(folder.glob("work/*/round*"))) < count:
        time.sleep(0.002)


def test_a_killed_run_resumes_to_the_same_bytes(job, tmp_path):
    for shards in (1, 15):
        with start(job, tmp_path, "--work-dir", "work") as process:
            wait_for_shards(process, tmp_path, shards)
            process.kill()
    min(tmp_path.glob("work/*/round*find*")).write_bytes(b"cut short")
    with start(job, tmp_path, "--work-dir", "work") as process:
        assert b"resuming" in process.communicate()[1]
    assert (tmp_path / "pairs.tsv").read_bytes() == job[1]


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_leaves_no_output(job, tmp_path):
    with start(job, tmp_path, "--work-dir", "work") as process:
        wait_for_shards(process, tmp_path, 1)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert not (tmp_path / "pairs.tsv").exists()


def test_kept_work_is_used_only_for_the_same_job(make_world, tmp_path, monkeypatch, caplog):
    world = make_world(50, singles=10)
    sides = world.source, world.target
    expected = interlign.align(*sides, world.dictionary, work_dir=tmp_path).pairs
    with monkeypatch.context() as patch:
        patch.setattr(lexical, "core", None)
        assert interlign.align(*sides, world.dictionary, work_dir=tmp_path).pairs == expected

    changed = interlign.align(*sides, world.dictionary[::2], work_dir=tmp_path).pairs
    assert changed == interlign.align(*sides, world.dictionary[::2]).pairs != expected
    assert "starting afresh" in caplog.text


def test_a_full_disk_leaves_earlier_output_whole(job, tmp_path, monkeypatch):
    def full(path, **_):
        raise OSError(errno.ENOSPC, "No space left on device", str(path))

    (tmp_path / "pairs.tsv").write_text("earlier")
    monkeypatch.setattr(folders, "atomic_output", full)
    with pytest.raises(OSError, match="No space"):
        interlign.align(*job[0], work_dir=tmp_path / "work", output=tmp_path / "pairs.tsv")
    assert (tmp_path / "pairs.tsv").read_text() == "earlier"


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


def test_a_cluster_gives_the_same_bytes(job, cluster, tmp_path):
    from distributed import get_task_stream

    with get_task_stream(cluster) as done:
        interlign.align(*job[0], scheduler=cluster, output=tmp_path / "pairs.tsv")
    assert (tmp_path / "pairs.tsv").read_bytes() == job[1]
    assert len({task["worker"] for task in done.data}) == 2


def test_a_cluster_outlives_a_worker(job, cluster, tmp_path):
    workers = cluster.run(os.getpid)
    address = cluster.scheduler.address
    with start(job, tmp_path, "--scheduler", address, "--work-dir", "work") as process:
        wait_for_shards(process, tmp_path, 2)
        assert process.poll() is None
        os.kill(next(iter(workers.values())), getattr(signal, "SIGKILL", signal.SIGTERM))
        errors = process.communicate(timeout=120)[1]
    assert process.returncode == 0, errors
    assert (tmp_path / "pairs.tsv").read_bytes() == job[1]

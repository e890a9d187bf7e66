import logging
import os
import random
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress

import numpy as np
import pytest

import interlign
from interlign.execution import cluster as clusters
from interlign.execution.runner import open_runner

distributed = pytest.importorskip("distributed")

LOOPBACK = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}


@contextmanager
def local_cluster(workers, processes=False):
    options = {"threads_per_worker": 1, "silence_logs": logging.CRITICAL, **LOOPBACK}
    with (
        distributed.LocalCluster(n_workers=workers, processes=processes, **options) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield local, client


@pytest.mark.parametrize("seed", range(int(os.environ.get("INTERLIGN_KILL_SEEDS", 1))))
def test_workers_killed_at_random_moments_cost_no_result(seed, tmp_path):
    def task(item, values):
        time.sleep(0.01)
        return (values[item : item + 2],)

    def kill():
        chance = random.Random(seed)
        for _ in range(3):
            time.sleep(chance.uniform(0.1, 1))
            with suppress(TypeError, OSError):  # Its nanny is still replacing it.
                os.kill(local.workers[chance.randrange(2)].pid, getattr(signal, "SIGKILL", 15))
        time.sleep(0.2)

    with local_cluster(2, processes=True) as (local, client):
        killer = threading.Thread(target=kill)
        killer.start()
        with open_runner(1, tmp_path, client) as runner:
            runner.identify([])
            stage = 0
            while killer.is_alive():
                stage += 1
                values = np.arange(2_000_000) + stage  # So large that sending takes half the time.
                found = runner.map(task, range(4), (values,), f"stage {stage}" * (stage % 2))
                assert [r.tolist() for (r,) in found] == [
                    [k + stage, k + stage + 1] for k in range(4)
                ]
        killer.join()


def test_a_scatter_that_fails_is_sent_again(monkeypatch):
    with local_cluster(1) as (_, client), open_runner(1, None, client) as runner:
        scatter, errors = client.scatter, [distributed.comm.CommClosedError(), KeyError("worker")]

        def failing(*arguments, **options):
            if errors:
                raise errors.pop()
            return scatter(*arguments, **options)

        monkeypatch.setattr(client, "scatter", failing)
        assert list(runner.map(pow, [2, 3], (2,))) == [4, 9]
        with pytest.raises(ZeroDivisionError):
            list(runner.map(pow, [0], (-1,)))


def test_a_cluster_without_workers_says_so_and_waits(monkeypatch, caplog):
    def add_worker_once_warned():
        while "has no worker" not in caplog.text:
            time.sleep(0.01)
        local.scale(1)

    monkeypatch.setattr(clusters, "PATIENCE_SECONDS", 0.1)
    with local_cluster(0) as (local, client), open_runner(1, None, client) as runner:
        threading.Thread(target=add_worker_once_warned, daemon=True).start()
        assert list(runner.map(abs, [-1])) == [1]


def test_workers_without_the_work_folder_still_resume(tmp_path, monkeypatch):
    monkeypatch.setattr(clusters.Cluster, "shares_folder", False)
    with local_cluster(1) as (_, client):
        for factor, size in ((1, 2), (10, 3)):
            with open_runner(1, tmp_path, client) as runner:
                runner.identify([])
                found = runner.map(lambda k, f: (np.array([k * f]),), range(size), (factor,), "a")
                values = [int(value[0]) for (value,) in found]
    assert values == [0, 1, 20]


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_a_lost_scheduler_is_named():
    program = (
        "import distributed, time\n"
        f"with distributed.LocalCluster(n_workers=1, processes=False, **{LOOPBACK}) as local:\n"
        "    print(local.scheduler_address, flush=True)\n"
        "    time.sleep(60)\n"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as process:
        address = process.stdout.readline().decode().strip()
        with (
            pytest.raises(interlign.InputError, match=f"lost the scheduler at {address}"),
            open_runner(1, None, address) as runner,
        ):
            list(runner.map(os.kill, [process.pid], (signal.SIGKILL,)))

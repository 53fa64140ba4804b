"""A real scheduler and two worker processes, all on loopback."""

import socket
import subprocess
import sys
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, nullcontext
from pathlib import Path

import pytest

from genbound import __version__
from genbound.errors import InputError
from genbound.studies.sweep.cluster import cluster
from tests.studies.sweep.support import hanging_worker, has_ended, write_unruly

distributed = pytest.importorskip("distributed")

_LOOPBACK = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
_WORKER = f"""
import asyncio, sys, distributed

async def work():
    async with distributed.Worker(sys.argv[1], nthreads=1, **{_LOOPBACK}) as worker:
        await worker.finished()

asyncio.run(work())
"""


def local_scheduler():
    return distributed.LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


def test_a_cluster_that_loses_a_worker_gives_the_local_output(cli, tmp_path):
    flags = "sweep", *write_unruly(tmp_path), "--over", "delta=0.1,0.02", "--over", "n=2..7"
    local = cli(*flags, "--workers", 1, "--output", "local.jsonl")
    (tmp_path / "hang-4").touch()

    def kill_the_hanging_worker():
        worker = hanging_worker(tmp_path)
        (tmp_path / "hang-4").unlink()
        worker.kill()
        return worker

    with ExitStack() as stack:
        address = stack.enter_context(local_scheduler()).scheduler_address
        for _ in range(2):
            # Elsewhere than the spec, whose files must travel with it.
            command = [sys.executable, "-c", _WORKER, address]
            worker = subprocess.Popen(command, cwd=tmp_path.parent, stdout=subprocess.DEVNULL)
            stack.callback(worker.wait)
            stack.callback(worker.kill)
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        killing = stack.enter_context(ThreadPoolExecutor()).submit(kill_the_hanging_worker)
        remote = cli(*flags, "--output", "remote.jsonl", "--scheduler", address)
        assert has_ended(killing.result())
    assert (remote.status, remote.out) == (0, local.out)
    assert Path("remote.jsonl").read_bytes() == Path("local.jsonl").read_bytes()


def test_a_cluster_of_another_release_is_refused():
    with (
        local_scheduler() as scheduler,
        pytest.raises(InputError, match=r"this is genbound 0\.0\.0, but part of the cluster has"),
        cluster(scheduler.scheduler_address, "0.0.0"),
    ):
        pass


def test_an_unreachable_scheduler_exits_2_and_spares_the_file(sweep, monkeypatch):
    monkeypatch.setattr("genbound.studies.sweep.cluster.CONNECT_SECONDS", 0.2)
    Path("run.jsonl").write_text("earlier results\n")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        done = sweep("--over", "n=2", "--scheduler", address, "--output", "run.jsonl", "--force")
    assert (done.status, Path("run.jsonl").read_text()) == (2, "earlier results\n")
    assert f"no scheduler answers at {address}" in done.err


def test_a_malformed_address_exits_2(sweep):
    done = sweep("--over", "n=2", "--scheduler", "127.0.0.1")
    assert done.status == 2 and "missing port" in done.err


def test_losing_the_scheduler_exits_2_and_keeps_the_file(sweep, monkeypatch):
    with local_scheduler() as scheduler:
        # Progress is first shown once the points have been handed over.
        monkeypatch.setattr(
            "genbound.cli.commands.sweep.progress_bar", lambda _: nullcontext(lambda _: scheduler.close())
        )
        done = sweep("--over", "n=2", "--scheduler", scheduler.scheduler_address, "--output", "run.jsonl")
    assert done.status == 2 and "no workers yet" in done.err and "was lost" in done.err
    assert sweep("--over", "n=2", "--output", "run.jsonl", "--resume").status == 0


def test_a_missing_dask_names_the_cure(sweep, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    done = sweep("--over", "n=2", "--scheduler", "nowhere")
    assert done.status == 2 and 'pip install ".[cluster]"' in done.err


def test_a_scheduler_of_another_dask_is_not_called_lost(monkeypatch):
    versions = {
        side: {"packages": {"distributed": release, "python": "3.11.7"}}
        for side, release in (("client", "2025.1.0"), ("scheduler", "2026.1.0"))
    }
    monkeypatch.setattr(distributed.Client, "get_versions", lambda _: versions)
    with (
        local_scheduler() as scheduler,
        pytest.raises(InputError, match=r"versions differ: distributed is 2025.1.0 here and 2026.1.0 on the"),
        cluster(scheduler.scheduler_address, __version__),
    ):
        raise CancelledError

import json
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

import jostle
from jostle._apps.batch import cluster, remote
from tests.apps.batch.support import (
    JOSTLE,
    SAME_RELEASE,
    batch,
    command,
    results_in,
    wait_for,
    with_side_file,
    write_motion,
)
from tests.support.bodies import builtin

distributed = pytest.importorskip("distributed")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def dask(tmp_path):
    """Starts a `dask` command in an empty folder, where the client's paths lead nowhere."""
    (tmp_path / "elsewhere").mkdir()
    with ExitStack() as stack:

        def start(*words):
            line = [sys.executable, "-m", "dask", *words, *LOOPBACK]
            process = stack.enter_context(subprocess.Popen(line, cwd=tmp_path / "elsewhere"))
            stack.callback(process.kill)
            return process

        yield start


def address_in(path):
    try:
        return json.loads(path.read_text())["address"]
    except (OSError, ValueError):
        return None


def test_a_cluster_that_loses_a_worker_gives_the_same_files_as_this_machine(dask):
    dask("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
    for number in range(9):
        write_motion(f"in/{number}.bvh", number / 10)
    with_side_file(write_motion("in/deep/side.gltf", names=("one", "two")))
    with_side_file(write_motion("in/lost.gltf")).unlink()
    jostle.save(builtin("heavy"), "hero.gltf")
    with_side_file(Path("hero.gltf"))
    address = wait_for(lambda: address_in(Path("elsewhere/scheduler.json")))
    alone = ("--no-nanny", "--nthreads", "1", "--memory-limit", "0", "--local-directory", ".")
    alone += ("--preload", SAME_RELEASE)
    workers = [dask("worker", address, "--name", name, *alone) for name in ("doomed", "spared")]
    line = ["batch", "in", "--onto", "hero.gltf", "-o", "far", "--scheduler", address, "--json"]

    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        (doomed,) = (
            k for k, v in client.scheduler_info()["workers"].items() if v["name"] == "doomed"
        )
        with subprocess.Popen([*JOSTLE, *line], stdout=subprocess.PIPE) as run:
            flying = []

            def is_midway():
                assert run.poll() is None
                tasks = client.processing()
                flying.append(sum(map(len, tasks.values())))
                return len(results_in("far")) >= 3 and tasks[doomed]

            wait_for(is_midway)
            workers[0].kill()
            assert len(results_in("far")) < 10
            far = json.loads(run.communicate(timeout=300)[0])
        assert len(client.nthreads()) == 1

    status, near = batch("in --onto hero.gltf -o near")
    assert len(results_in("far")) == 10
    assert results_in("far") == results_in("near")
    assert (run.returncode, far["results"]) == (status, near["results"])
    assert "'lost.bin' is missing" in far["results"][0]["error"]
    assert max(flying) <= 2 * 2 + 2  # two a thread, and the two that hold the setup


def test_a_scheduler_that_is_not_there_is_one_line(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        status, _, err = command(
            f"batch builtin:clap --onto builtin:thin -o o --scheduler {address}"
        )
    assert (status, err.count("\n")) == (2, 1)
    assert "cannot be reached" in err
    assert not Path("o").exists()


def test_without_the_extra_it_gives_the_install_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, err = command("batch builtin:clap --onto builtin:thin -o o --scheduler unused")
    assert status == 2
    assert "--scheduler needs the cluster extra; run pip install" in err


def test_a_worker_of_another_version_refuses():
    with pytest.raises(jostle.JostleError, match="install the same version"):
        remote.perform("0.0.0", "run", b"", b"")

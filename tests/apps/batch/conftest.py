import os

import pytest

from jostle._apps.batch import worker
from jostle._apps.batch.work import Bench
from jostle._core.workers.worker import Answer
from tests.apps.batch.support import write_motion

# Runs as each new interpreter starts. Opening one of these files crashes it, or hangs it.
_TRAP = """
import os, sys, time
def trap(event, values):
    if event == "open" and str(values[0]).endswith("poison.bvh"):
        os._exit(77)
    if event == "open" and str(values[0]).endswith("endless.bvh"):
        time.sleep(600)
sys.addaudithook(trap)
"""


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class _WorkerHere:
    def __init__(self, setup):
        worker._bench = Bench(setup)

    def ask(self, work, hear):
        return Answer(work())

    def stop(self):
        pass

    close = stop


@pytest.fixture
def no_processes(monkeypatch):
    """Jobs run in this process, which saves a second a run. Use it with one job at a time."""
    monkeypatch.setattr(worker, "worker_for", _WorkerHere)


@pytest.fixture
def poison(tmp_path, monkeypatch):
    """A sound file in `in/` that kills whichever process started from now on reads it."""
    (tmp_path / "trap").mkdir()
    (tmp_path / "trap" / "sitecustomize.py").write_text(_TRAP)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "trap"), prepend=os.pathsep)
    return write_motion("in/poison.bvh")

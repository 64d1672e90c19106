"""A batch replaces only what a batch wrote."""

import shutil
from pathlib import Path

import pytest

from jostle._io.seals import RECORD_VARIABLE
from tests.apps.batch.support import batch, command, write_motion

pytestmark = pytest.mark.usefixtures("no_processes")
LINE = "in --onto builtin:thin --method direct --jobs 1 -o out"


def test_edited_and_foreign_results_fail_alone_and_force_does_not_replace_them():
    for name in ("plain", "edited"):
        write_motion(f"in/{name}.bvh")
    batch(LINE)
    write_motion("in/tuned.bvh")
    assert (
        command("retarget in/tuned.bvh builtin:child --method direct -o out/thin/tuned.glb")[0] == 0
    )
    edited = Path("out/thin/edited.glb")
    edited.write_bytes(edited.read_bytes().replace(b"edited", b"my own"))
    kept = {path: path.read_bytes() for path in (edited, Path("out/thin/tuned.glb"))}
    status, report = batch(f"{LINE} --force")
    failed = {Path(row["motion"]).stem for row in report["results"] if row["status"] == "failed"}
    assert (status, failed, report["counts"]["clean"]) == (2, {"edited", "tuned"}, 1)
    assert {path: path.read_bytes() for path in kept} == kept
    assert batch(f"{LINE} --overwrite")[0] == 0
    assert all(path.read_bytes() != data for path, data in kept.items())


@pytest.mark.parametrize("lost", ["state", "record"])
def test_either_its_state_or_the_users_record_knows_its_results(monkeypatch, lost):
    write_motion("in/a.bvh")
    batch(f"{LINE} --format bvh")
    if lost == "state":
        shutil.rmtree("out/.jostle-batch")
    else:
        monkeypatch.setenv(RECORD_VARIABLE, str(Path("another machine").absolute()))
    assert batch(f"{LINE} --format bvh --fps 10")[0] == 0
    assert sorted(path.name for path in Path("out").glob("*.*")) == [
        ".jostle-batch",
        "summary.csv",
        "summary.html",
    ]

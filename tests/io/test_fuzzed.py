"""What once broke a reader under `benchmarks/fuzz.py`, and a short run of it."""

import re

import numpy as np
import pytest

import jostle
from benchmarks.fuzzing.inputs import damaged
from benchmarks.fuzzing.trial import OUTCOMES, outcome
from jostle._io.save import save
from tests.io.figures import stick_bvh, stick_vrma
from tests.io.files import HIPS


@pytest.mark.parametrize("reader", ["bvh", "gltf"])
def test_a_short_run_reaches_every_outcome(tmp_path, reader):
    found = set()
    for index in range(200):
        name, data = damaged(reader, 0, index)
        (tmp_path / name).write_bytes(data)
        found.add(outcome(tmp_path / name, None if index % 10 else tmp_path / "out.glb"))
    assert found >= set(OUTCOMES[1:])


def test_the_trial_notices_a_foreign_exception(tmp_path, monkeypatch):
    (path := tmp_path / "a.bvh").write_text(stick_bvh())
    monkeypatch.setattr("jostle._io.bvh.reader.from_euler", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        outcome(path, None)


def test_an_arm_of_no_length(tmp_path):
    text = re.sub(r"OFFSET (18 32|28 0|26 0) 0", "OFFSET 1e-30 1e-30 1e-30", stick_bvh())
    (path := tmp_path / "a.bvh").write_text(text)
    assert outcome(path, None) == "loaded"
    with pytest.raises(jostle.JostleError, match="not a humanoid"):
        jostle.retarget(jostle.load(path), jostle.load(path))


def test_a_bvh_that_could_not_be_read_back_is_not_written(gltf, reread, tmp_path):
    gltf.nodes[HIPS]["translation"] = [0, 9e11, 0]
    with pytest.raises(jostle.JostleError, match="too long to write as BVH"):
        save(reread(gltf), tmp_path / "out.bvh")
    assert not (tmp_path / "out.bvh").exists()


def test_a_matrix_whose_scale_could_not_be_written_is_refused(gltf, reread):
    gltf.nodes[0]["matrix"] = np.diag([1e-7, 1e-7, 1e-7, 1]).ravel().tolist()
    gltf.nodes[HIPS]["matrix"] = [9e11] * 16
    with pytest.raises(jostle.JostleError, match="/nodes/1: its matrix scales it beyond"):
        reread(gltf)


def test_a_key_from_the_file_cannot_drive_a_terminal(reread):
    gltf = stick_vrma()
    gltf.root["extensions"]["VRMC_vrm_animation"]["humanoid"]["humanBones"]["\x1b\n"] = 1
    with pytest.raises(jostle.JostleError, match="instead of an object") as caught:
        reread(gltf)
    assert str(caught.value).isprintable()

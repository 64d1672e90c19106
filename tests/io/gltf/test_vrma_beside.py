"""The VRMA that comes with a written VRM."""

from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._core.transform import with_clips
from jostle._io.gltf.vrma_beside import write_vrma_beside
from tests.io.figures import stick_vrm, stick_vrma
from tests.support.bodies import clip_of


@pytest.fixture
def result(tmp_path):
    """Of wave.vrma on avatar.vrm."""
    avatar = jostle.load(stick_vrm(1).write(tmp_path / "avatar.vrm"))
    motion = jostle.load(stick_vrma().write(tmp_path / "wave.vrma"))
    return jostle.retarget(motion, avatar, method="direct").character


def beside(character, path):
    write_vrma_beside(character, character._origin, path)


def vrmas(folder):
    return sorted(path.name for path in folder.glob("*.vrma"))


def test_it_holds_what_a_vrma_would_and_a_second_run_replaces_it(result, tmp_path):
    for _ in range(2):
        with pytest.warns(jostle.JostleWarning, match="ignore the clips .* also in out.vrma;"):
            beside(result, tmp_path / "out.vrm")
    assert vrmas(tmp_path) == ["out.vrma", "wave.vrma"]
    came = clip_of(jostle.load(tmp_path / "out.vrma"))
    jostle.save(result, tmp_path / "out.vrma")
    assert np.array_equal(came.rotations, clip_of(jostle.load(tmp_path / "out.vrma")).rotations)


@pytest.mark.parametrize("kind", ["input", "result", "edited", "folder"])
def test_no_other_file_is_replaced(result, tmp_path, kind):
    path = tmp_path / ("wave.vrma" if kind == "input" else "out.vrma")
    if kind == "result":
        jostle.save(result, path)
    elif kind == "edited":
        with pytest.warns(jostle.JostleWarning):
            beside(result, path.with_suffix(".vrm"))
        path.write_bytes(path.read_bytes().replace(b'"wave"', b'"mine"'))
    elif kind == "folder":
        path.mkdir()
    before = path.is_dir() or path.read_bytes()
    with pytest.warns(jostle.JostleWarning, match=f"also in {path.stem}_2.vrma"):
        beside(result, path.with_suffix(".vrm"))
    assert before == (path.is_dir() or path.read_bytes())


def test_several_clips_get_a_file_each_and_none_gets_none(result, tmp_path):
    beside(jostle.load(tmp_path / "avatar.vrm"), tmp_path / "plain.vrm")
    library = with_clips(result, dict.fromkeys(["../Run|fast", "Wave"], clip_of(result)))
    with pytest.warns(jostle.JostleWarning, match="out.wave.vrma and 2 more"):
        beside(library, tmp_path / "out.vrm")
    names = ["out._run_fast.vrma", "out.wave.vrma", "out.wave_2.vrma", "wave.vrma"]
    assert vrmas(tmp_path) == names
    assert list(jostle.load(tmp_path / "out.wave_2.vrma").clips) == ["Wave"]


def test_an_avatar_that_cannot_have_one_is_told_why(result, tmp_path):
    with pytest.warns(jostle.JostleWarning, match="could not be written beside it"):
        beside(replace(result, humanoid=None), tmp_path / "out.vrm")

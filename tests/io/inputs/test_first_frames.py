"""A reference pose before a clip, in a file that has a mesh."""

import numpy as np
import pytest

import jostle
from jostle._io.detection import detect_humanoid
from jostle._io.read import read
from tests.body.mapping.rigs import stacked
from tests.io.inputs import untidy
from tests.io.inputs.untidy import body, glb

A_POSE, AT_EASE = {"UpperArm": (0, 0, -45)}, {"UpperArm": (0, 0, -80)}


def starting_with(first, rest=None):
    """The body with a pose, and then five frames of a slow crouch."""
    crouch = [AT_EASE | {"LowerArm": (0, -90, 0), "LowerLeg": (40 + n, 0, 0)} for n in range(5)]
    frames = stacked([untidy.turned_pose(body(), turns) for turns in (first, *crouch)])
    resting = untidy.resting_in(body(), untidy.turned_pose(body(), rest or {}))
    return untidy.playing(resting, frames)


@pytest.mark.parametrize(
    ("first", "rest", "skipped"),
    [({}, {}, True), (A_POSE, {}, True), (AT_EASE, AT_EASE, True), (AT_EASE, {}, False)],
    ids=["T", "A", "arms down at rest", "a keyed snap"],
)
def test_a_reference_pose_is_skipped_and_stays_in_the_file(tmp_path, first, rest, skipped):
    character, found = detect_humanoid(read(glb(starting_with(first, rest), tmp_path / "in.glb")))
    assert found.skip_first_frame.value == skipped
    assert character.clips["take"].frames == 6 - skipped
    jostle.save(character, tmp_path / "out.glb")
    (again,) = read(tmp_path / "out.glb").clips.values()
    assert np.array_equal(again.rotations, read(tmp_path / "in.glb").clips["take"].rotations)


def test_our_own_clips_and_those_that_a_map_keeps_play_whole(tmp_path):
    jostle.save(starting_with({}), tmp_path / "ours.glb")
    assert jostle.load(tmp_path / "ours.glb").clips["take"].frames == 6
    (tmp_path / "map.yaml").write_text("version: 1\nfirst_frame: keep")
    kept = jostle.load(glb(starting_with({}), tmp_path / "in.glb"), map=tmp_path / "map.yaml")
    assert kept.clips["take"].frames == 6

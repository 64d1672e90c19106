import json

import numpy as np
import pytest

import jostle
from jostle._core.joint_tracks import world_track
from tests.contact.clips.takes import made, marching, part, rooted
from tests.support.bodies import builtin, clip_of


def three_ways(motion, **options):
    ways = ("keep", "in-place", "root-bone")
    return [jostle.retarget(motion, rooted(), root_motion=way, **options) for way in ways]


@pytest.mark.parametrize("frames", [31, 30])
def test_a_loop_in_place_sways_and_travels_at_one_speed(frames):
    kept, still, _ = three_ways(marching(frames=frames, metres=1.2), method="direct")
    hips = made(still)[:, 0]
    assert np.ptp(hips[:, 2]) < 0.002
    assert np.ptp(hips[:, 0]) == pytest.approx(np.ptp(made(kept)[:, 0, 0]), abs=0.001)
    assert np.abs(np.diff(still.clip.travel_m, 2, axis=0)).max() < 1e-9


def test_a_loop_that_sets_off_and_stops_stays_in_place_and_passes_check():
    still = jostle.retarget(builtin("walk"), builtin("thin"), root_motion="in-place")
    assert still.loops
    hips = made(still)[:, 0]
    assert np.abs(hips[:, ::2]).max() < 0.1 * still.character.humanoid.height_m
    assert np.abs(hips[-1] - hips[0]).max() < 1e-3
    assert jostle.check(still).passed


def test_the_travel_in_the_file_puts_the_motion_back(tmp_path):
    kept, still, _ = three_ways(part("walk", 0, 3.5))
    assert not still.loops
    assert np.ptp(made(kept)[:, 0, 2]) > 1.0
    assert np.abs(made(still)[:, 0, ::2]).max() < 0.12
    jostle.save(still, tmp_path / "out.gltf", animation_only=True)
    (animation,) = json.loads((tmp_path / "out.gltf").read_text())["animations"]
    back = made(still)
    back[..., ::2] += np.array(animation["extras"]["jostle"]["travel_m"])[:, None]
    assert np.abs(back - made(kept)).max() < 2e-5


def test_the_travel_is_read_back_and_is_not_passed_on(tmp_path):
    still = three_ways(marching(metres=1.2), method="direct")[1]
    jostle.save(still, tmp_path / "out.gltf", animation_only=True)
    back = jostle.load(tmp_path / "out.gltf")
    assert clip_of(back).travel_m == pytest.approx(still.clip.travel_m, abs=1e-5)
    assert jostle.retarget(back, back, method="direct").clip.travel_m is None


@pytest.mark.parametrize("mangled", [[[0, 0]], [[0, None]] * 31, [[0], [0, 0]], "far", {}])
def test_travel_that_another_tool_has_mangled_is_passed_over(tmp_path, mangled):
    path = tmp_path / "out.gltf"
    jostle.save(marching(), path, animation_only=True)
    root = json.loads(path.read_text())
    root["animations"][0]["extras"]["jostle"]["travel_m"] = mangled
    path.write_text(json.dumps(root))
    assert clip_of(jostle.load(path)).travel_m is None


def test_the_root_bone_takes_the_travel_and_nothing_moves():
    kept, still, carried = three_ways(part("walk", 0, 3.5), method="direct")
    assert np.abs(made(carried) - made(kept)).max() < 1e-5
    root = world_track(rooted().skeleton, carried.clip, 0).translations
    assert root[:, ::2] == pytest.approx(still.clip.travel_m, abs=1e-5)
    assert np.abs(root[:, 1]).max() < 1e-6


def test_a_body_that_goes_nowhere_is_left_alone():
    kept, still, _ = three_ways(part("clap", 0, 1.5), method="direct")
    assert np.abs(made(still) - made(kept)).max() < 1e-6


@pytest.mark.parametrize("frames", [1, 2, 3])
def test_the_shortest_clips_are_taken(frames):
    results = three_ways(marching(frames=frames), loop=True)
    assert all(np.abs(made(each) - made(results[0])).max() < 1e-5 for each in results)

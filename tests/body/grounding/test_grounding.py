from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._body.grounding import grounded
from jostle._core.clip import sample
from tests.body.grounding import takes
from tests.body.grounding.takes import lowest_m, pinned, shifted
from tests.support.bodies import builtin, clip_of, joints, with_only

SOUND = {
    "walk": lambda: takes.stairs(0.0),
    "stairs": lambda: takes.stairs(0.17),
    "low steps": lambda: takes.stairs(0.09),
    "stairs down": lambda: takes.stairs(-0.15),
    "jump": takes.jump,
    "box jump": lambda: takes.jump(0.4),
    "chair": lambda: takes.sits(0.45, 0.0),
    "stool with a low rung": lambda: takes.sits(0.7, 0.06),
    "stool with dangling feet": lambda: takes.sits(0.75, 0.3),
    "bed": lambda: takes.lies_down(0.45, by_sitting=True),
    "squat": takes.squat,
}


def bare(body):
    return replace(body, meshes=())


def hips_once_grounded(body):
    clip, floor_m = grounded(body, clip_of(body))
    return joints(with_only(body, clip), "hips")[:, 0] - [0, floor_m, 0]


def copied(motion, **options):
    return jostle.retarget(motion, builtin("thin"), method="direct", **options).character


@pytest.mark.parametrize("dress", [bare, lambda body: body], ids=["bare", "skinned"])
@pytest.mark.parametrize("name", SOUND)
def test_jumps_stairs_and_seats_keep_their_height(name, dress):
    body = dress(SOUND[name]())
    assert grounded(body, clip_of(body))[0] is clip_of(body)


@pytest.mark.parametrize("name", ["walk", "stairs", "jump", "chair", "squat"])
@pytest.mark.parametrize("rate_m_s", [0.05, -0.05])
def test_drift_is_taken_out_and_the_rest_kept(name, rate_m_s):
    body = SOUND[name]()
    true = joints(body, "hips")[:, 0]
    found = hips_once_grounded(shifted(bare(body), rate_m_s * np.arange(len(true)) / takes.FPS))
    assert np.abs(found - true).max() < 0.03 * body.humanoid.height_m  # less is left to the solver


def test_a_body_that_is_lifted_on_the_spot_is_put_back():
    body = takes.posed(takes.keyed({0: (0, takes.STANDING), 4: (0, takes.STANDING)}), np.zeros(2))
    lift_m = takes.keyed({0: (0, 0), 1.5: (0, 0), 1.7: (0, 0.3), 4: (0, 0.3)})[:, 1]
    assert np.ptp(hips_once_grounded(shifted(body, lift_m))[60:, 1]) < 0.01
    assert lowest_m(copied(shifted(body, lift_m)))[60:].max() < 0.02


@pytest.mark.parametrize("fps", [24, 120])
def test_a_squat_with_no_root_motion_keeps_its_feet_planted(fps):
    motion = bare(pinned(takes.squat()))
    motion = with_only(motion, sample(clip_of(motion), np.arange(2.5 * fps) / fps, fps))
    result = jostle.retarget(motion, builtin("thin")).character
    assert np.ptp(joints(result, "leftFoot")[:, 0], axis=0).max() < 0.02
    assert np.ptp(joints(result, "hips")[:, 0, 1]) > 0.4
    assert np.abs(lowest_m(result)).max() < 0.015


def test_a_walk_with_no_root_motion_stays_in_place():
    found = hips_once_grounded(bare(pinned(takes.stairs(0.0))))
    assert np.ptp(found[:, 2]) < 0.01


def test_a_jump_with_no_root_motion_leaves_the_floor():
    assert lowest_m(copied(bare(pinned(takes.jump())))).max() > 0.1


@pytest.mark.parametrize("method", ["contact", "direct"])
def test_a_fall_on_a_mat_ends_on_the_floor(method):
    motion = bare(takes.lies_down(0.3, by_sitting=False))
    result = jostle.retarget(motion, builtin("thin"), method=method).character
    assert np.abs(lowest_m(result, "TORSO")[-60:]).max() < 0.04
    assert np.abs(lowest_m(result)[:25]).max() < 0.02


def test_legs_that_hang_below_a_lying_body_come_up_onto_the_floor():
    hips = takes.keyed({0: (0, 0.8), 1.5: (0, 0.8), 3: (0.3, 0.3), 4: (0.4, 0.85), 5: (0.4, 0.85)})
    soles = takes.keyed({0: (0.4, 0.25), 1.5: (0.4, 0.25), 3: (0.5, 0.0), 5: (0.5, 0.0)})
    lean = takes.keyed({0: (0, -90), 1.5: (0, -90), 3: (0, 20), 5: (0, 0)})[:, 1]
    motion = takes.posed(hips, soles, lean_deg=lean)
    result = with_only(motion, grounded(motion, clip_of(motion))[0])
    assert np.abs(lowest_m(result, "TORSO")[:40]).max() < 0.03
    assert np.abs(lowest_m(result)).max() < 0.03


def test_a_body_that_lies_on_one_heel_throughout_is_put_down():
    hips = takes.keyed({0: (0, 0.6), 1.5: (0, 0.6)})
    motion = takes.posed(hips, np.array([0.6, 0.0]), np.array([0.7, 0.3]), lean_deg=-90)
    foot = motion.humanoid.roles["leftFoot"]
    clip = clip_of(motion)
    clip.rotations[:, clip.rotated == foot] = [0, 0, 0, 1]
    assert abs(lowest_m(copied(bare(motion)), "TORSO")[0]) < 0.04


@pytest.mark.parametrize("pinned_axes", [[0, 1, 0], [1, 1, 1]])
def test_a_fall_with_no_root_height_is_not_turned_on_its_side(tmp_path, pinned_axes):
    fall = takes.lies_down(0.0, by_sitting=False)
    hips = joints(fall, "hips")[:, 0]
    jostle.save(shifted(fall, (hips[0] - hips) * pinned_axes), tmp_path / "fall.bvh")
    result = copied(jostle.load(tmp_path / "fall.bvh"))
    assert joints(result, "head")[[0, -1], 0, 1].round(0).tolist() == [2.0, 0.0]


def test_the_height_is_kept_on_request():
    assert lowest_m(copied(bare(pinned(takes.squat())), keep_height=True)).max() > 0.4


def test_a_body_stays_on_a_platform_over_a_floor_that_is_stated():
    motion = shifted(takes.squat(), np.full(76, 0.3))
    stated = replace(motion, humanoid=replace(motion.humanoid, floor_m=0.0))
    assert lowest_m(copied(stated)).min() > 0.27


@pytest.mark.parametrize(
    ("apart_m", "height_m"), [(3.0, 0.0), (0.0, 0.6)], ids=["alone", "carried"]
)
def test_in_a_duet_only_one_who_is_carried_lies_in_the_air(apart_m, height_m):
    stands = takes.posed(takes.keyed({0: (0, 0.85), 5: (0, 0.85)}), np.zeros(2))
    cast = {
        "a": takes.lies_down(0.6, by_sitting=False),
        "b": shifted(stands, np.tile([0.3 + apart_m, 0, -0.4], (151, 1))),
    }
    made = jostle.duet(jostle.Scene("two", cast), [takes.AVERAGE] * 2, method="direct")
    assert lowest_m(next(iter(made.cast.values())))[-1] == pytest.approx(height_m, abs=0.06)


def test_a_keyed_clip_that_never_meets_the_floor_is_left_there():
    swimmer = shifted(takes.lies_down(0.0, by_sitting=False), np.full(151, 0.8))
    assert grounded(swimmer, clip_of(swimmer))[0] is clip_of(swimmer)


def test_real_takes_with_furniture_keep_their_height(data):
    for name in ("143_19_stool.fbx", "143_37_ladder.fbx", "03_01_uneven.glb", "83_34_stairs.glb"):
        motion = jostle.load(data / "world" / f"cmu_{name}")
        assert grounded(motion, clip_of(motion))[0] is clip_of(motion), name


def test_she_gets_up_from_the_floor(data):
    motion = jostle.load(data / "motions" / "cmu_140_08_get_up_from_back.bvh")
    result = jostle.retarget(motion, builtin("average")).character
    assert np.abs(lowest_m(result, "TORSO")[:48]).max() < 0.02
    assert np.abs(lowest_m(result)).max() < 0.04

from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._core import quat
from jostle._core.clip import poses
from jostle._core.transform import transformed
from tests.support.bodies import acted, bone_errors_deg, builtin, clip_of, joints, shaped, world


def copied(motion, character, **options):
    return jostle.retarget(motion, character, method="direct", **options).character


@pytest.mark.parametrize("body", ["child", "giant", "cartoon"])
def test_limb_bones_point_as_the_sources_do(body):
    assert bone_errors_deg(builtin("kneel"), copied(builtin("kneel"), builtin(body))).max() < 0.1


def test_a_rig_onto_itself_is_unchanged():
    source = builtin("facepalm")
    result = copied(source, builtin("average"))
    assert np.array_equal(clip_of(result).rotations, clip_of(source).rotations)
    assert np.array_equal(clip_of(result).translations, clip_of(source).translations)


@pytest.mark.parametrize("motion", ["walk", "steeple"])
def test_the_same_body_under_other_names_and_at_twice_the_size_moves_alike(motion):
    source, twin = builtin(motion), transformed(builtin("average"), scale=2.0)
    names = tuple(f"bone {index}" for index in range(len(twin.skeleton)))
    twin = replace(twin, skeleton=replace(twin.skeleton, names=names))
    roles = ("head", "leftHand", "rightIndexDistal", "leftThumbDistal", "rightFoot", "leftToes")
    assert np.abs(joints(copied(source, twin), *roles) - 2 * joints(source, *roles)).max() < 1e-3


def test_travel_scales_with_the_legs():
    def travel(character):
        hips = joints(character, "leftUpperLeg", "rightUpperLeg").mean(axis=1)
        leg = np.diff(joints(character, "leftUpperLeg", "leftLowerLeg", "leftFoot")[0], axis=0)
        return (hips[-1, 2] - hips[0, 2]) / np.linalg.norm(leg, axis=1).sum()

    source = builtin("walk")
    assert travel(source) > 1
    assert travel(copied(source, builtin("child"))) == pytest.approx(travel(source), rel=1e-3)


def test_forearm_roll_is_shared_out_and_passes_a_half_turn_without_a_flip():
    roll = np.linspace(0, 240, 49)
    source = acted(builtin("average"), 49, leftHand=np.outer(roll, [1, 0, 0]))
    result = copied(source, shaped(arms=1.1))
    twists = [
        j for j, name in enumerate(result.skeleton.names) if "Twist" in name and "left" in name
    ]
    turns = world(result).rotations[:, twists]
    steps = np.degrees(quat.angle_between(turns[1:], turns[:-1]))
    assert len(twists) == 2
    assert np.ptp(steps, axis=0).max() < 0.01
    assert 1 < steps[0, 0] < steps[0, 1] < 5


@pytest.mark.parametrize("method", ["direct", "contact"])
@pytest.mark.parametrize(
    ("role", "axis"),
    [("leftHand", [1, 0, 0]), ("rightLowerArm", [-1, 0, 0]), ("leftUpperLeg", [0, 1, 0])],
)
def test_a_limb_that_twists_round_and_round_never_flips(method, role, axis):
    roll = np.concatenate([np.arange(0, 800, 5), np.arange(800, -400, -5)])
    source = acted(builtin("average"), len(roll), **{role: np.outer(roll, axis)})
    turns = world(jostle.retarget(source, builtin("thin"), method=method).character).rotations
    assert np.degrees(quat.angle_between(turns[1:], turns[:-1])).max() < 15


def test_uncaptured_fingers_relax_and_a_held_fist_stays():
    def curl(**turns):
        bare = replace(acted(builtin("average"), 3, **turns), meshes=())
        result = copied(bare, shaped(hands=1.1))
        index = [result.humanoid.roles[role] for role in ("leftHand", "leftIndexProximal")]
        return np.degrees(quat.angle_between(*world(result).rotations[0, index]))

    assert 5 < curl() < 15
    assert curl(leftIndexProximal=[0, 0, -80]) == pytest.approx(80, abs=0.1)


def test_the_eyes_and_brows_follow_the_sources():
    def turns(character):
        own = [character.skeleton.names.index(name) for name in ("leftEye", "rightBrow")]
        return poses(character.skeleton, clip_of(character)).rotations[:, own]

    source = builtin("facepalm")
    assert np.ptp(turns(source), axis=0).max(axis=1).min() > 0.02
    assert np.abs(turns(copied(source, builtin("cartoon"))) - turns(source)).max() < 1e-5


def test_the_result_starts_at_zero_and_keeps_the_rate_unless_told():
    source = builtin("walk")
    whole, part = copied(source, builtin("thin")), copied(source, builtin("thin"), start=1, end=2)
    assert (clip_of(part).fps, clip_of(part).frames) == (60, 61)
    assert np.allclose(joints(part, "leftHand"), joints(whole, "leftHand")[60:121], atol=1e-5)
    slower = copied(source, builtin("thin"), start=1, end=2, fps=20)
    assert np.allclose(joints(slower, "leftHand"), joints(part, "leftHand")[::3], atol=1e-4)

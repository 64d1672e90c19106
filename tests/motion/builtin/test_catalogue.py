from functools import cache

import igl
import numpy as np
import pytest

from jostle._body.mannequin import PRESETS, Shape
from jostle._body.parts import Part, skin_of
from jostle._body.roles import FINGERS, SIDES, finger
from jostle._core import quat
from jostle._core.clip import poses
from jostle._core.errors import JostleError
from jostle._core.skeleton import forward_kinematics
from jostle._motion.builtin import MOTIONS, builtin_motion
from tests.support.fingers import finger_gap

SHAPES = {**PRESETS, "odd fingers": Shape(thumb=0.8, index=1.2)}
motions = pytest.mark.parametrize("name", ["clap", "pinch", "steeple"])
shapes = pytest.mark.parametrize("shape", SHAPES)


@cache
def played(name, shape):
    character = builtin_motion(name, SHAPES[shape])
    local = poses(character.skeleton, character.clips[name])
    return character, local, forward_kinematics(character.skeleton, local)


def frame(character, time_s):
    return round(time_s * character.clips[character.name].fps)


@shapes
@motions
def test_skins_meet_during_a_hold_and_part_between_holds(name, shape):
    character, _, world = played(name, shape)
    (start, _), (_, end) = MOTIONS[name].holds_s[0], MOTIONS[name].holds_s[-1]
    between = 0.5 * (MOTIONS[name].holds_s[0][1] + MOTIONS[name].holds_s[1][0])
    for pair in MOTIONS[name].touches:
        first, last, apart = (
            finger_gap(character, world[frame(character, time)], *pair)
            for time in (start, end, between)
        )
        assert abs(first) < 5e-4
        assert abs(last) < 5e-4
        assert apart > 0.01


@motions
def test_nothing_overlaps_on_the_way_in(name):
    character, _, world = played(name, "average")
    contact = frame(character, MOTIONS[name].holds_s[0][0])
    for pair in MOTIONS[name].touches:
        assert min(finger_gap(character, world[contact - i], *pair) for i in (1, 2, 4)) > -1e-4


def test_a_clap_closes_along_the_whole_hand_without_overlap():
    character, _, world = played("clap", "average")
    held = world[frame(character, MOTIONS["clap"].holds_s[0][0])]
    for name in FINGERS:
        for i, pair in enumerate(zip(*(finger(side, name) for side in SIDES), strict=True)):
            gap = finger_gap(character, held, *pair)
            assert gap > -1e-4
            assert gap < 0.002 or i < 2 or name == "Thumb"


def test_the_gap_is_negative_for_fingers_that_overlap():
    character, _, world = played("steeple", "average")
    held = world[np.array([frame(character, MOTIONS["steeple"].holds_s[0][0])])][0]
    left, right = (character.humanoid.roles[f"{side}MiddleDistal"] for side in SIDES)
    held.translations[left] += 0.002 * quat.unit(held.translations[right] - held.translations[left])
    gap = finger_gap(character, held, "leftMiddleDistal", "rightMiddleDistal")
    assert gap == pytest.approx(-0.002, abs=3e-4)


@pytest.mark.parametrize("shape", ["average", "heavy", "cartoon"])
@motions
def test_forearms_and_hands_stay_out_of_the_body(name, shape):
    character, _, world = played(name, shape)
    surface = skin_of(character)
    trunk = surface.triangles[(surface.parts[surface.triangles] < Part.LEFT_UPPER_ARM).all(axis=1)]
    limb = np.flatnonzero(np.isin(surface.parts, [Part.LEFT_FOREARM, Part.LEFT_HAND]))[::3]
    for index in range(0, 96, 12):
        points = surface.posed(world[index])
        assert igl.fast_winding_number(points, trunk, points[limb]).max() < 0.5


@shapes
@motions
def test_joints_move_as_joints_can(name, shape):
    character, local, _ = played(name, shape)

    def degrees(role):
        return np.degrees(quat.to_rotvec(local.rotations[:, character.humanoid.roles[role]]))

    for side, sign in zip(SIDES, (1, -1), strict=True):
        elbow, knee = degrees(f"{side}LowerArm"), degrees(f"{side}LowerLeg")
        assert np.abs(elbow[:, [0, 2]]).max() < 0.01
        assert np.abs(-sign * elbow[:, 1] - 75).max() < 70
        assert np.abs(knee[:, 1:]).max() < 0.01
        assert np.abs(knee[:, 0] - 15).max() < 12
        assert (np.abs(degrees(f"{side}Hand")).max(axis=0) < [60, 30, 60]).all()
        for digit in FINGERS[1:]:
            for role in finger(side, digit)[1:]:
                assert np.abs(degrees(role)[:, 1]).max() < 0.01
                assert np.abs(-sign * degrees(role)[:, 2] - 47.5).max() <= 47.51


@motions
def test_feet_are_planted_and_the_clip_loops_smoothly(name):
    character, _, world = played(name, "average")
    roles = character.humanoid.roles
    feet = [roles[side + bone] for side in SIDES for bone in ("Foot", "Toes")]
    assert np.ptp(world.translations[:, feet], axis=0).max() < 1e-5
    assert skin_of(character).posed(world[50])[:, 1].min() == pytest.approx(0, abs=1e-3)
    assert world.translations[0] == pytest.approx(world.translations[-1], abs=1e-4)
    assert np.linalg.norm(np.diff(world.translations, axis=0), axis=-1).max() < 0.04
    assert np.ptp(world.translations[:, roles["head"]], axis=0).max() > 0.01


def test_what_cannot_be_made_is_refused():
    with pytest.raises(JostleError, match="clap, pinch, steeple"):
        builtin_motion("wave")
    with pytest.raises(JostleError, match="lengthen its arms"):
        builtin_motion("clap", Shape(arms=0.7, belly=2.2, girth=1.6, shoulders=1.4))

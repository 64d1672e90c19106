"""The built-in motions on the real skin, held to far tighter limits than `check` asks."""

from functools import cache

import igl
import numpy as np
import pytest

from jostle._body.mannequin import PRESETS, Shape
from jostle._body.parts import PART_ROLES, Part
from jostle._core import quat
from jostle._core.clip import poses
from jostle._core.easing import FPS, frame_at
from jostle._core.errors import JostleError
from jostle._core.skeleton import forward_kinematics
from jostle._core.skinning import skin
from jostle._judge.measures.surface import surface_of
from jostle._motion.builtin import MOTIONS, builtin_motion

TOUCHING = ["hands_on_hips", "arms_crossed", "belly_pat", "facepalm", "head_scratch", "kneel"]
TOUCHING += ["chin_rest"]
FEET = (Part.LEFT_FOOT, Part.RIGHT_FOOT)


class Played:
    def __init__(self, name, preset):
        self.character = builtin_motion(name, PRESETS[preset])
        self.roles = self.character.humanoid.roles
        self.local = poses(self.character.skeleton, self.character.clips[name])
        self.world = forward_kinematics(self.character.skeleton, self.local)
        self.surface = surface_of(self.character)
        self.frames = range(len(self.local.rotations))

    def points(self, frame):
        return skin(self.surface.mesh, self.world[frame])

    def triangles(self, parts):
        triangles = self.surface.mesh.triangles
        return triangles[np.isin(self.surface.parts, parts)[triangles].all(axis=1)]

    def gap_m(self, time_s, roles):
        points, (hand, other) = self.points(frame_at(time_s)), map(PART_ROLES.index, roles)
        own = points[self.surface.parts == hand]
        return igl.point_mesh_squared_distance(own, points, self.triangles(other))[0].min() ** 0.5


played = cache(lambda name, preset="average": Played(name, preset))


@pytest.mark.parametrize(
    ("name", "preset"),
    [
        *((name, "average") for name in [*TOUCHING, "sit_chair"]),
        ("belly_pat", "heavy"),
        ("kneel", "child"),
    ],
)
def test_hands_lie_on_the_skin_throughout_each_hold(name, preset):
    take = played(name, preset)
    for roles in MOTIONS[name].touches:
        for hold in MOTIONS[name].holds_s:
            assert max(take.gap_m(time, roles) for time in np.linspace(*hold, 4)) < 0.003
        assert take.gap_m(0.0, roles) > 0.01


def test_a_pat_lifts_one_hand_and_leaves_the_other():
    left, right = (played("belly_pat").gap_m(1.68, pair) for pair in MOTIONS["belly_pat"].touches)
    assert left < 0.003
    assert right > 0.01


def test_one_who_sits_on_the_floor_has_seat_and_soles_on_it_and_hands_on_its_knees():
    take = played("floor_sit")
    for time in (0.0, 2.2):
        heights = take.points(frame_at(time))[:, 1]
        for parts in (FEET, (Part.TORSO, Part.LEFT_THIGH, Part.RIGHT_THIGH)):
            assert heights[np.isin(take.surface.parts, parts)].min() == pytest.approx(0, abs=1e-3)
        assert max(take.gap_m(time, roles) for roles in MOTIONS["floor_sit"].touches) < 0.003


@pytest.mark.parametrize("name", [*TOUCHING, "walk"])
def test_no_arm_sinks_into_the_body_or_the_other_arm(name):
    take = played(name)
    for upper in (Part.LEFT_UPPER_ARM, Part.RIGHT_UPPER_ARM):
        rest = take.triangles([part for part in Part if not upper <= part <= upper + 2])
        limb = np.flatnonzero(np.isin(take.surface.parts, [upper + 1, upper + 2]))[::3]
        for frame in take.frames[::36]:
            points = take.points(frame)
            inside = points[limb][igl.fast_winding_number(points, rest, points[limb]) > 0.5]
            if len(inside):
                assert igl.point_mesh_squared_distance(inside, points, rest)[0].max() < 0.005**2


@pytest.mark.parametrize("name", ["hands_on_hips", "kneel", "walk"])
def test_a_sole_is_always_on_the_floor_and_what_is_on_it_stays_put(name):
    take = played(name)
    feet = np.isin(take.surface.parts, FEET)
    before = take.points(0)
    for frame in take.frames:
        points = take.points(frame)
        assert points[:, 1].min() > -5e-4
        assert points[feet, 1].min() < 5e-4
        down = (points[:, 1] < 3e-4) & (before[:, 1] < 3e-4)
        assert np.linalg.norm(points[down] - before[down], axis=1).max(initial=0) < 1.5e-3
        before = points


@pytest.mark.parametrize("name", [*TOUCHING, "walk", "sit_chair", "climb_stairs", "lift_box"])
def test_it_moves_smoothly_and_ends_as_it_began(name):
    take = played(name)
    assert quat.angle_between(*take.local.rotations[[0, -1]]).max() < np.radians(0.5)
    assert np.linalg.norm(np.diff(take.world.translations, 2, axis=0), axis=-1).max() * FPS**2 < 80
    for side, sign in (("left", -1), ("right", 1)):
        elbow, knee = (
            np.degrees(quat.to_rotvec(take.local.rotations[:, take.roles[side + bone]]))
            for bone in ("LowerArm", "LowerLeg")
        )
        for hinge, flexion in ((elbow, sign * elbow[:, 1]), (knee, knee[:, 0])):
            assert np.linalg.norm(hinge, axis=1) == pytest.approx(flexion, abs=0.01)
            assert 0 < flexion.min() <= flexion.max() < 145


def test_the_knee_rests_on_the_floor():
    take = played("kneel")
    knee = np.isin(take.surface.parts, [Part.RIGHT_THIGH, Part.RIGHT_SHIN])
    for time in MOTIONS["kneel"].holds_s[0]:
        assert take.points(frame_at(time))[knee, 1].min() == pytest.approx(0, abs=5e-4)


def test_the_walk_travels_heel_to_toe_with_opposed_arms():
    take = played("walk")
    z = {role: take.world.translations[:, joint, 2] for role, joint in take.roles.items()}
    assert 3.0 < z["hips"][-1] - z["hips"][0] < 3.6
    assert np.corrcoef(z["leftHand"] - z["hips"], z["rightFoot"] - z["hips"])[0, 1] > 0.7
    own = take.surface.parts == Part.LEFT_FOOT
    soles = np.array([take.points(frame)[own, 1] for frame in take.frames])
    lowest_z = take.surface.tposed[own, 2][soles.argmin(axis=1)]
    change = np.diff((soles.min(axis=1) < 5e-4).astype(int))
    assert list(lowest_z[1:][change > 0] < 0.0) == [True] * 4
    assert list(lowest_z[:-1][change < 0] > 0.1) == [True] * 4


def test_a_hand_that_cannot_arrive_is_refused():
    with pytest.raises(JostleError, match="hand cannot reach its place; lengthen its arms"):
        builtin_motion("arms_crossed", Shape(arms=0.7, belly=2.2, girth=1.6, shoulders=1.4))

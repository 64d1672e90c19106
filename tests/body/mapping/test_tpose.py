"""Whatever a rig's rest, its T-pose must be the same anatomical pose."""

from dataclasses import replace

import numpy as np
import pytest

from jostle._body.mannequin import PRESETS, mannequin
from jostle._body.mapping.detect import detect_capture, detect_character
from jostle._body.mapping.findings import Overrides
from jostle._body.parts import skin_of
from jostle._core import quat
from jostle._core.skeleton import forward_kinematics
from jostle._core.transform import transformed
from tests.body.mapping import rigs
from tests.body.mapping.disguise import disguised, rolled_axes, tpose_gaps_deg

CURL = {
    f"{name}{joint}": (0, 0, -35)
    for name in ("Index", "Middle", "Ring", "Little")
    for joint in ("Proximal", "Intermediate", "Distal")
}
RESTS = {
    "T": {},
    "A": {"UpperArm": (0, 0, -45)},
    "arms down": {"UpperArm": (0, 0, -88)},
    "splayed legs": {"UpperLeg": (0, 0, 20)},
    "bent and rolled elbows": {"UpperArm": (40, 0, -45), "LowerArm": (0, -45, 0)},
    "bent knees": {"UpperLeg": (-20, 0, 0), "LowerLeg": (40, 0, 0), "Foot": (-20, 0, 0)},
    "palms forward": {"Hand": (-90, 0, 0)},
    "curled fingers": CURL,
    "toes out": {"Foot": (0, 25, 0)},
    "Z up": {"hips": (90, 0, 0)},
    "facing aside": {"hips": (0, 127, 0)},
}


def worst_gap_deg(rest_turns, moving):
    """Builds a BVH-like rig at that rest, and compares its T-pose with the one it was made in."""
    character, ends, index = rigs.build(rigs.parts())
    base = character.skeleton
    zero = rigs.posed(base, index, rest_turns)
    skeleton, ends, poses = rigs.rezeroed(base, ends, rigs.exercise(base, index), zero)
    take = rigs.take(skeleton, poses) if moving else None
    found = detect_capture(replace(character, skeleton=skeleton), take, ends, Overrides())
    world = forward_kinematics(skeleton, found.humanoid.tpose)
    expected = quat.inverse(forward_kinematics(base, zero).rotations)
    return np.degrees(quat.angle_between(world.rotations, expected)).max()


@pytest.mark.parametrize("moving", [False, True], ids=["still", "moving"])
@pytest.mark.parametrize("rest", RESTS)
def test_any_rest_gives_the_same_tpose(rest, moving):
    assert worst_gap_deg(RESTS[rest], moving) < 0.5


def test_the_motion_settles_the_roll_of_a_straight_arm():
    rolled = {"UpperArm": (30, 0, 0), "Hand": (-30, 0, 0)}
    assert worst_gap_deg(rolled, moving=False) == pytest.approx(30, abs=0.5)
    assert worst_gap_deg(rolled, moving=True) < 0.5


def test_a_zero_pose_with_every_bone_along_x_is_rebuilt_from_the_motion():
    heap = {
        "spine": (0, 0, -90),
        "UpperLeg": (0, 0, 90),
        "Shoulder": (0, 0, 90),
        "Foot": (0, 90, 0),
    }
    assert worst_gap_deg(heap, moving=True) < 2


def test_the_tpose_stands_on_the_floor_over_the_origin_with_its_tips():
    character, ends, index = rigs.build(rigs.parts())
    moved = transformed(character, shift=(3.0, -2.0, 1.0))
    humanoid = detect_capture(moved, None, ends, Overrides()).humanoid
    world = forward_kinematics(moved.skeleton, humanoid.tpose)
    assert world.translations[index["hips"]] == pytest.approx([0, 0.96, 0], abs=0.005)
    assert humanoid.height_m == pytest.approx(1.75, abs=0.005)
    for role in ("head", "leftToes", "rightIndexDistal", "leftThumbDistal"):
        assert humanoid.tips[role] == pytest.approx(ends[index[role]], abs=1e-6)
    assert humanoid.tips["rightHand"] == pytest.approx([-0.182, 0, 0], abs=1e-6)


@pytest.fixture(scope="module")
def body():
    return replace(mannequin(PRESETS["average"]), humanoid=None)


def test_a_skin_sets_the_soles_and_the_height(body):
    humanoid = detect_character(body, {}, Overrides()).humanoid
    world = forward_kinematics(body.skeleton, humanoid.tpose)
    heights = skin_of(replace(body, humanoid=humanoid)).posed(world)[:, 1]
    assert (heights.min(), heights.max()) == pytest.approx((0, humanoid.height_m), abs=0.002)


def test_a_square_toe_ends_in_its_middle_however_it_is_rounded(body):
    front = 0.9 * max(m.positions[m.positions[:, 1] < 0.1, 2].max(initial=0) for m in body.meshes)

    def toe_tip(seed):
        meshes = []
        for mesh in body.meshes:
            points = mesh.positions.copy()
            noise = np.random.default_rng(seed).uniform(0, 1e-6, len(points))
            points[:, 2] = np.minimum(points[:, 2], front + noise)
            meshes.append(replace(mesh, positions=points))
        found = detect_character(replace(body, meshes=tuple(meshes)), {}, Overrides())
        return found.humanoid.tips["leftToes"]

    assert toe_tip(0) == pytest.approx(toe_tip(1), abs=1e-4)


def test_curled_fingers_with_no_end_markers_are_the_same_under_any_bone_roll():
    character, _, index = rigs.build(rigs.parts())
    for joint in (index[role] for role in index if role.endswith(("Intermediate", "Distal"))):
        offset = character.skeleton.rest.translations[joint]
        offset[:] = np.sign(offset[0]) * np.linalg.norm(offset), 0, 0
    rest = rigs.posed(character.skeleton, index, CURL)
    curled = replace(character, skeleton=replace(character.skeleton, rest=rest))
    rolled, _, moved, axes = disguised(curled, {}, 0, axes=rolled_axes(curled.skeleton, 0))
    ours, theirs = (detect_character(c, {}, Overrides()).humanoid for c in (curled, rolled))
    assert max(tpose_gaps_deg(curled, ours, rolled, theirs, moved, axes).values()) < 0.01


def test_a_scene_saved_in_a_pose_uses_its_bind_pose(body):
    humanoid = detect_character(body, {}, Overrides()).humanoid
    turns = {"hips": (20, 30, 0), "chest": (15, 0, 10), "head": (0, 40, 0), "Foot": (30, 0, 0)}
    rest = rigs.posed(body.skeleton, humanoid.roles, turns)
    slouched = replace(body, skeleton=replace(body.skeleton, rest=rest))
    slouched, _, index, axes = disguised(slouched, {}, 1)
    found = detect_character(slouched, {}, Overrides())
    assert found.rest_pose.basis == "the bind pose"
    assert max(tpose_gaps_deg(body, humanoid, slouched, found.humanoid, index, axes).values()) < 3

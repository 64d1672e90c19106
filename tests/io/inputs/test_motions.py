"""What real takes do. Each must give the result that the clean one does."""

from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._core import quat
from jostle._core.clip import cut
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._core.skinning import inverse_binds
from jostle._core.transform import transformed
from tests.body.mapping import rigs
from tests.body.mapping.disguise import disguised
from tests.io.inputs import untidy
from tests.io.inputs.untidy import MM, bvh, glb, joint, played, playing, take
from tests.support.bodies import clip_of, degrees_between, joints, world

FORMATS = pytest.mark.parametrize(("write", "name"), [(bvh, "take.bvh"), (glb, "take.glb")])
ON_HANDLES = {f"{side}{end}": "handle.IK" for side in ("left", "right") for end in ("Foot", "Hand")}


@pytest.mark.parametrize(
    "name_of",
    [
        lambda name: f"Take 1:rig.{name} bone",
        lambda name: name + "End" * name.endswith(("Hand", "Foot", "head")),
        lambda name: "bone",
    ],
    ids=["spaces, colons and dots", "real joints that end in End", "one name for all"],
)
def test_awkward_names(clean, tmp_path, name_of):
    assert clean.gap_m(bvh(untidy.renamed(take(), name_of), tmp_path / "take.bvh")) < MM


@FORMATS
def test_travel_and_turn_on_a_node_above_the_hips(clean, tmp_path, write, name):
    rig = untidy.with_joint(take(), "Reference")
    frames = played(rig)
    frames.translations[:, -1] = np.outer(np.arange(16), [0.1, 0, 0.05])
    frames.rotations[:, -1] = quat.from_rotvec(np.outer(np.arange(16), [0, 0.2, 0]))
    rig = untidy.rehung(playing(rig, frames), {"hips": "Reference"})
    assert clean.gap_m(write(rig, tmp_path / name)) < MM


@pytest.mark.parametrize(
    "turns",
    [
        {"UpperArm": (0, 0, -45)},
        {"UpperArm": (0, 0, -88)},
        {f"{f}{n}": (0, 0, -35) for f in rigs.FINGERS[1:] for n in ("Proximal", "Intermediate")},
    ],
    ids=["A", "arms down", "curled fingers"],
)
def test_other_zero_poses(clean, tmp_path, turns):
    rig = untidy.zeroed_in(take(), untidy.turned_pose(take(), turns))
    assert clean.gap_m(bvh(rig, tmp_path / "take.bvh")) < MM


def test_a_zero_pose_that_is_no_human_shape(clean, tmp_path):
    """Every limb lies along X. The collarbones' neutral is then the take's mean, so only near."""
    turns = {"UpperLeg": (0, 0, 90), "spine": (0, 0, -90), "Shoulder": (0, 0, 90)}
    rig = untidy.zeroed_in(take(), untidy.turned_pose(take(), turns))
    assert clean.gap_m(bvh(rig, tmp_path / "take.bvh")) < 30 * MM


def test_finger_channels_that_never_move_give_hands_at_ease(clean, tmp_path):
    frames = played(take())
    fingers = [j for j, n in enumerate(take().skeleton.names) if any(f in n for f in rigs.FINGERS)]
    frames.rotations[:, fingers] = quat.from_rotvec([0, 0, 0.05])
    motion = jostle.load(bvh(playing(take(), frames), tmp_path / "take.bvh"))
    result = jostle.retarget(motion, clean.character, end=0.1).character
    for side in ("left", "right"):
        bones = np.diff(joints(result, *rigs.finger(side, "Ring"))[0], axis=0)
        assert 10 < degrees_between(*bones) < 30


@FORMATS
def test_an_inserted_tpose(clean, tmp_path, write, name):
    frames = played(take())
    rig = playing(take(), rigs.stacked([take().skeleton.rest, *(frames[f] for f in range(16))]))
    assert clean.gap_m(write(rig, tmp_path / name)) < MM


@FORMATS
@pytest.mark.parametrize("floor_m", [-0.9, 0.4])
def test_a_floor_that_is_not_at_zero(clean, tmp_path, write, name, floor_m):
    assert clean.gap_m(write(transformed(take(), shift=(0, floor_m, 0)), tmp_path / name)) < MM


def test_a_y_up_rest_with_a_z_up_motion(clean, tmp_path):
    lying = transformed(take(), turn=quat.from_rotvec([np.pi / 2, 0, 0]))
    assert clean.gap_m(bvh(playing(take(), played(lying)), tmp_path / "take.bvh")) < MM


@FORMATS
@pytest.mark.parametrize("flat", [False, True])
def test_hands_and_feet_on_handles_or_no_hierarchy_at_all(clean, tmp_path, write, name, flat):
    rig = untidy.with_joint(take(), "handle.IK")
    loose = {n: "handle.IK" for n in rig.skeleton.names if n in rigs.parts()}
    rig = untidy.rehung(rig, loose if flat else ON_HANDLES | {"hips": "handle.IK"})
    assert clean.gap_m(write(rig, tmp_path / name)) < MM


def test_a_map_joins_a_loose_rig_without_names(clean, tmp_path):
    rig = untidy.with_joint(take(), "handle.IK")
    rig = untidy.rehung(rig, ON_HANDLES | {"hips": "handle.IK"})
    names = {name: f"j{number}" for number, name in enumerate(rig.skeleton.names)}
    roles = "".join(f"  {role}: {names[role]}\n" for role in clean.motion.humanoid.roles)
    (tmp_path / "map.yaml").write_text(f"version: 1\nroles:\n{roles}")
    path = bvh(untidy.renamed(rig, names.get), tmp_path / "take.bvh")
    motion = jostle.load(path, map=tmp_path / "map.yaml")
    assert untidy.gap_m(untidy.skinned(motion, clean.character, clean.out), clean.skin) < MM


def test_spare_bones(clean, tmp_path):
    rig = take()
    for name, parent, offset in (
        ("leftLowerArm_twist", "leftLowerArm", (0.12, 0, 0)),
        ("ik_hand_l", "hips", (0.7, 0.4, 0)),
        ("ponytail1", "head", (0, 0.1, -0.12)),
        ("ponytail2", "ponytail1", (0, -0.2, -0.05)),
        ("Sword", "rightHand", (-0.08, -0.03, 0)),
        ("Sword_end", "Sword", (0, 0, 0.9)),
        ("Hat", "head", (0, 0.4, 0)),
    ):
        rig = untidy.with_joint(rig, name, parent, offset)
    assert clean.gap_m(bvh(rig, tmp_path / "take.bvh")) < MM


def in_mid_stride():
    pose = played(take())[15]
    pose.rotations[joint(take(), "leftUpperLeg")] = quat.from_rotvec([-0.5, 0, 0])
    pose.rotations[joint(take(), "chest")] = quat.from_rotvec([0.3, 0.2, 0])
    return untidy.resting_in(take(), Pose(take().skeleton.rest.translations, pose.rotations))


def test_a_rest_that_is_some_frame_gives_way_to_the_zero_pose(clean, tmp_path):
    assert clean.gap_m(glb(in_mid_stride(), tmp_path / "take.glb")) < MM


@pytest.mark.parametrize(("clue", "most_mm"), [("skin", 1), ("clip", 1), (None, 60)])
def test_a_rest_that_is_some_frame_on_rolled_bones(clean, tmp_path, clue, most_mm):
    """With no clue the trunk's neutral is the take's mean, so the result is only near."""
    rig, tidy = (disguised(r, {}, 3, rename=False)[0] for r in (in_mid_stride(), take()))
    if clue == "clip":
        still = playing(rig, rigs.stacked([tidy.skeleton.rest] * 2)).clips["take"]
        rig = replace(rig, clips={"T": still, **rig.clips})
    path = glb(rig, tmp_path / "take.glb")
    if clue == "skin":
        binds = [
            inverse_binds(forward_kinematics(r.skeleton, r.skeleton.rest))
            .swapaxes(1, 2)
            .astype("<f4")
            .tobytes()
            for r in (rig, tidy)
        ]
        path.write_bytes(path.read_bytes().replace(*binds))
    assert clean.gap_m(path) < most_mm * MM


@pytest.mark.parametrize("fps", [30, 120, 240])
def test_any_frame_rate(clean, tmp_path, fps):
    quick = replace(take(), clips={"take": cut(clip_of(take()), fps=fps)})
    result = jostle.retarget(jostle.load(bvh(quick, tmp_path / "take.bvh")), clean.character)
    usual = jostle.retarget(clean.motion, clean.character)
    assert result.clip.fps == fps
    ours, theirs = (joints(r.character, "leftHand", "head", "leftFoot") for r in (result, usual))
    assert untidy.gap_m(ours[fps // 2], theirs[12]) < 10 * MM


def test_a_walk_in_place_stays_in_place_and_keeps_its_stride(clean):
    walker = jostle.load("builtin:walk")
    walk = cut(clip_of(walker), 1.5, 3.5, 24)
    frames = played(replace(walker, clips={"walk": walk}))
    frames.translations[:, 0, 2] -= np.linspace(*frames.translations[[0, -1], 0, 2], walk.frames)
    results = [
        joints(jostle.retarget(m, clean.character).character, "hips", "leftFoot", "rightFoot")
        for m in (playing(walker, frames), replace(walker, clips={"walk": walk}))
    ]
    assert np.ptp(results[0][:, 0, 2]) < 0.1 < np.ptp(results[1][:, 0, 2])
    assert untidy.gap_m(*(r - r[:, :1] for r in results)) < 20 * MM


@FORMATS
def test_a_mittens_fist_closes_every_finger(clean, tmp_path, write, name):
    rig, _, index = rigs.build(rigs.parts(fingers=("Thumb", "Index")))
    fist = rigs.posed(
        rig.skeleton, index, dict.fromkeys(("IndexProximal", "IndexIntermediate"), (0, 0, -80))
    )
    rig = playing(rig, rigs.stacked([fist] * 4))
    path = write(rig if write is bvh else untidy.resting_in(rig, fist), tmp_path / name)
    result = jostle.retarget(jostle.load(path), clean.character).character
    for digit in rigs.FINGERS[1:]:
        points = joints(result, "leftLowerArm", "leftHand", *rigs.finger("left", digit))[-1]
        bones = np.diff(points, axis=0)
        assert degrees_between(bones[0], bones[3]) == pytest.approx(160, abs=10)


def test_a_forearm_that_rolls_through_a_half_turn_does_not_flip(clean, tmp_path):
    frames = rigs.stacked([take().skeleton.rest] * 24)
    rolls = np.outer(np.linspace(120, 240, 24), [np.pi / 180, 0, 0])
    frames.rotations[:, joint(take(), "leftLowerArm")] = quat.from_rotvec(rolls)
    result = jostle.retarget(
        jostle.load(bvh(playing(take(), frames), tmp_path / "take.bvh")), clean.character
    )
    turns = world(result.character).rotations
    chain = ("leftLowerArmTwist1", "leftLowerArmTwist2", "leftHand")
    swept = [
        np.degrees(quat.angle_between(*turns[[0, -1], joint(clean.character, n)])) for n in chain
    ]
    assert 10 < swept[0] < swept[1] < swept[2] == pytest.approx(120, abs=3)
    assert np.degrees(quat.angle_between(turns[1:], turns[:-1])).max() < 7

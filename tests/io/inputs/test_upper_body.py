"""An upper body alone, as the motion and as the character."""

import json
from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._apps.live.replay import Replay
from jostle._body.mannequin.rig import whole_skin
from jostle._body.roles import LEGS
from jostle._core import quat
from jostle._core.clip import clip_from_poses, cut
from jostle._core.errors import FormatError, NotHumanoidError
from jostle._io.read import read
from tests.apps.live.avatars import bones
from tests.apps.live.wire import bridged
from tests.body.mapping import rigs
from tests.support.bodies import (
    bone_errors_deg,
    builtin,
    clip_of,
    degrees_between,
    joints,
    with_only,
    world,
)
from tests.support.halves import cut_off
from tests.support.streams import frames_of, gathered

X = np.eye(3)[0]
FEET, ARM_BONES = ("leftFoot", "rightFoot"), [0, 1, 4, 5]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("halves")


@pytest.fixture(scope="module")
def whole_take():
    """Hands on hips, while it is carried two metres and sways about all three axes."""
    take = builtin("hands_on_hips")
    take = with_only(replace(take, meshes=()), cut(clip_of(take), 1.0, 2.0, 15.0))
    poses, hips = frames_of(take), take.humanoid.roles["hips"]
    phase = np.linspace(0, 1, len(poses.rotations))
    sway = quat.from_rotvec(np.outer(np.sin(6.0 * phase), np.radians([8.0, 14.0, 5.0])))
    poses.rotations[:, hips] = quat.multiply(sway, poses.rotations[:, hips])
    poses.translations[:, hips, 2] += 2.0 * phase
    return with_only(take, clip_from_poses(take.skeleton, poses, 15.0))


@pytest.fixture(scope="module")
def upper_take(whole_take, folder):
    return cut_off(whole_take, folder / "upper.bvh")


@pytest.fixture(scope="module")
def half_body(folder):
    skin = replace(whole_skin(builtin("thin")), morphs={})
    return cut_off(replace(builtin("thin"), meshes=(skin,)), folder / "half.glb")


@pytest.fixture(scope="module")
def on_half_body(whole_take, half_body):
    return jostle.retarget(whole_take, half_body)


def travel_m(places):
    return np.ptp(places, axis=0).max()


def test_the_upper_body_moves_over_still_legs_with_its_touches(whole_take, upper_take):
    copied = jostle.retarget(upper_take, builtin("average"), method="direct").character
    assert bone_errors_deg(whole_take, copied)[:, ARM_BONES].max() < 1.0
    result = jostle.retarget(upper_take, builtin("heavy"))
    assert travel_m(joints(result.character, *FEET)) < 0.002
    assert travel_m(joints(result.character, "leftLowerLeg", "hips")) < 0.06
    kept = {touch.limb for touch in result.touches if touch.outcome == "kept"}
    assert kept == {"left hand", "right hand"}
    assert not any("thigh" in touch.surface for touch in result.touches)
    assert jostle.check(result, source=upper_take).passed


def test_a_whole_turn_and_a_fall_neither_wring_it_nor_jolt_it(upper_take):
    poses, hips = frames_of(upper_take)[np.zeros(361, int)], upper_take.humanoid.roles["hips"]
    for axis in np.eye(3):
        poses.rotations[:, hips] = quat.about(axis, np.arange(361.0))
        spun = with_only(upper_take, clip_from_poses(upper_take.skeleton, poses, 30.0))
        result = jostle.retarget(spun, builtin("average"), method="direct", loop=False).character
        turns = world(result).rotations
        assert np.degrees(quat.angle_between(turns[1:], turns[:-1])).max() < 6.0
        assert travel_m(joints(result, *FEET)) < 0.03


def test_a_stream_takes_the_files_own_joints_and_a_lost_pelvis(upper_take):
    given, body = frames_of(upper_take), builtin("heavy")
    given = jostle.Pose(given.translations[:, :-6], given.rotations[:, :-6])
    given.rotations[5:8, upper_take.humanoid.roles["hips"]] = np.nan
    stream = jostle.Stream(upper_take, body)
    result = with_only(body, clip_from_poses(body.skeleton, gathered(stream, given, 1 / 15), 15.0))
    assert travel_m(joints(result, *FEET)[1:]) < 0.005
    assert {limb for limb, _ in stream.touching} == {"left hand", "right hand"}
    assert stream.feet_down == ("left foot", "right foot")


def test_a_half_body_keeps_travel_and_touches(on_half_body, upper_take, half_body):
    assert half_body.humanoid.height_m == pytest.approx(builtin("thin").humanoid.height_m, abs=0.01)
    assert {t.limb for t in on_half_body.touches if t.outcome == "kept"} == {
        "left hand",
        "right hand",
    }
    for result in (on_half_body, jostle.retarget(upper_take, half_body, method="direct")):
        assert travel_m(joints(result.character, "hips")) > 1.8


@pytest.mark.parametrize("suffix", ["glb", "fbx", "bvh"])
def test_no_added_leg_is_saved(on_half_body, half_body, whole_take, tmp_path, suffix):
    options = {} if suffix == "bvh" else {"key_error_mm": 0.5}
    jostle.save(on_half_body, path := tmp_path / f"out.{suffix}", **options)
    assert not any("(" in name for name in read(path).skeleton.names)
    back = jostle.load(path)
    hands = (joints(each, "leftHand", "rightHand") for each in (back, on_half_body.character))
    assert np.abs(np.subtract(*hands)).max() < 0.002
    if suffix == "glb":
        assert jostle.check(back, source=whole_take).passed


def test_a_vrma_has_the_leg_nodes_that_it_must_and_no_keys_for_them(on_half_body, tmp_path):
    jostle.save(on_half_body, path := tmp_path / "out.vrma")
    data = path.read_bytes()
    root = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
    listed = root["extensions"]["VRMC_vrm_animation"]["humanoid"]["humanBones"]
    keyed = {channel["target"]["node"] for channel in root["animations"][0]["channels"]}
    assert listed["leftHand"]["node"] in keyed
    assert keyed.isdisjoint(listed[role]["node"] for role in LEGS if "Toes" not in role)


def test_live_sends_no_added_leg_and_replays_an_upper_body_standing(half_body, upper_take):
    with bridged(half_body) as wire:
        back = wire.perform(bones(0), [0, 0, 0, 0, 0, 0, 1])
    assert "LeftHand" in back
    assert not any(name.endswith(("Leg", "Foot")) for name in back)
    assert travel_m(np.array([table[0, :3] for table in Replay(upper_take).tables()])) < 0.03


@pytest.mark.parametrize("plaits", [False, True], ids=["nameless", "with plaits"])
def test_it_is_found_by_its_shape_and_plaits_are_no_legs(tmp_path, plaits):
    rig = {key: part for key, part in rigs.parts().items() if not key.startswith(LEGS)}
    for side, x in (("a", 0.08), ("b", -0.08)) * plaits:
        rigs.add_chain(rig, side, "head", (x, 0.1, -0.1), (0, -0.35, 0), 3)
    named, ends, index = rigs.build(rig)
    turns = {"UpperArm": (0, 0, -70)}
    take = [rigs.posed(named.skeleton, index, turns | {"LowerArm": (0, -a, 0)}) for a in range(90)]
    nameless = replace(named.skeleton, names=tuple(f"n{j}" for j in range(len(named.skeleton))))
    skeleton = named.skeleton if plaits else nameless
    path = rigs.write_bvh(tmp_path / "take.bvh", skeleton, ends, rigs.stacked(take), 100.0)
    report = jostle.inspect(path)
    assert (report.legless, report.metres_per_unit.value) == (True, 0.01)
    assert report.roles.leftHand.joint == skeleton.names[index["leftHand"]]


def test_a_zero_pose_that_is_no_human_shape_is_not_taken_for_its_tpose(tmp_path):
    rig = {key: part for key, part in rigs.parts(()).items() if not key.startswith(LEGS)}
    body, ends, index = rigs.build(rig)
    skeleton, hanging = body.skeleton, {"UpperArm": (0, 0, -70)}
    take = [rigs.posed(skeleton, index, hanging | {"LowerArm": (0, -a, 0)}) for a in range(90)]
    zero = rigs.posed(skeleton, index, {"Shoulder": (0, -90, 0)})
    rigs.write_bvh(tmp_path / "take.bvh", *rigs.rezeroed(skeleton, ends, rigs.stacked(take), zero))
    motion = jostle.load(tmp_path / "take.bvh")
    result = jostle.retarget(motion, builtin("average"), method="direct").character
    assert (
        degrees_between(*np.diff(joints(result, "leftShoulder", "leftUpperArm")[0], axis=0), X) < 15
    )


@pytest.mark.parametrize(
    ("roles", "options", "cause"),
    [
        (("leftUpperLeg",), {"nameless": True}, "may be part of a leg"),
        (FEET, {}, "may be part of a leg"),
        (("leftUpperLeg", "rightUpperLeg"), {"keeping_skin": True}, "skin goes on below the hips"),
    ],
)
def test_legs_that_were_missed_make_no_upper_body_unless_a_map_says(
    tmp_path, roles, options, cause
):
    maimed = cut_off(builtin("average"), tmp_path / "body.glb", roles, **options)
    with pytest.raises(NotHumanoidError, match=f"{cause}.*legs: none"):
        jostle.retarget(builtin("hands_on_hips"), maimed)
    (tmp_path / "map.yaml").write_text("version: 1\nlegs: none\n")
    humanoid = jostle.load(tmp_path / "body.glb", map=tmp_path / "map.yaml").humanoid
    assert (humanoid.legless, humanoid.unskinned) == (True, "")


def test_a_written_map_reads_back_and_cannot_say_both(folder, upper_take, tmp_path):
    jostle.inspect(folder / "upper.bvh", write_map=(path := tmp_path / "map.yaml"))
    assert jostle.load(folder / "upper.bvh", map=path).humanoid.roles == upper_take.humanoid.roles
    path.write_text("version: 1\nlegs: none\nroles:\n  leftFoot: head\n")
    with pytest.raises(FormatError, match=r"line 4.*also says"):
        jostle.load(folder / "upper.bvh", map=path)

"""Tails, sockets and props' bones carry over by name, and a clip on its own rig is unchanged."""

from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._core import quat
from jostle._core.clip import clip_from_poses, poses
from jostle._core.joint_tracks import composed, relative
from jostle._core.skeleton import Pose, forward_kinematics
from tests.contact.whole_rig.rigs import apart, track, with_bones
from tests.io.figures import stick
from tests.io.files import turn, unpack
from tests.support.bodies import acted, builtin, clip_of, wearing, with_only
from tests.support.streams import streamed

SWING = quat.from_rotvec(np.outer(np.radians(np.linspace(0, 50, 10)), [0, 1, 0]))


def equipped(body, space="", roll=quat.IDENTITY):
    return with_bones(
        builtin(body),
        (f"{space}Tail", "hips", (0, 0, -0.15), roll),
        (f"{space}Socket", "rightHand", (-0.08, 0, 0), roll),
        (f"{space}Badge", "chest", (0, 0, 0.1)),
        (f"{space}Prop", None, (0, 0, 0)),
        (f"{space}Crate", None, (0, 0, 0)),
    )


@pytest.fixture(scope="module")
def motion():
    rig = equipped("average", "take:")
    pose = poses(rig.skeleton, clip_of(builtin("walk")), slice(0, 10))
    tail, socket, _, prop, crate = range(len(rig.skeleton) - 5, len(rig.skeleton))
    pose.rotations[:, tail], pose.rotations[:, socket] = SWING, turn(96, 0, 0)
    pose.translations[:, socket, 1] += 0.02
    world, hand = forward_kinematics(rig.skeleton, pose), rig.humanoid.roles["leftHand"]
    grip = Pose(np.array([0.08, 0, 0]), quat.IDENTITY)
    held = composed(Pose(world.translations[:, hand], world.rotations[:, hand]), grip)
    pose.translations[:, prop], pose.rotations[:, prop] = held.translations, held.rotations
    pose.translations[:, crate] = (1.0, 0.0, 2.0)
    return with_only(rig, clip_from_poses(rig.skeleton, pose, 30.0))


@pytest.mark.parametrize("way", ["direct", "contact", "stream"])
def test_they_move_as_the_performers_do_whatever_their_axes(motion, way):
    roll = np.array(turn(20, 70, 10))
    rig, size = (
        equipped("child", roll=roll),
        builtin("child").humanoid.height_m / motion.humanoid.height_m,
    )
    if way == "stream":
        made = streamed(motion, rig)
    else:
        made = jostle.retarget(motion, rig, method=way, loop=False).character
    tail = relative(track(made, "hips"), track(made, "Tail"))
    assert np.degrees(quat.angle_between(tail.rotations, quat.multiply(SWING, roll))).max() < 0.1
    socket = relative(track(made, "rightHand"), track(made, "Socket"))
    expected = Pose(
        np.array([-0.08, 0.02 * size, 0]), quat.multiply(np.array(turn(96, 0, 0)), roll)
    )
    gap_m, degrees = apart(socket, expected)
    assert gap_m < 1e-4
    assert degrees < 0.1
    assert rig.skeleton.names.index("Badge") not in clip_of(made).rotated
    assert track(made, "Crate").translations[0] == pytest.approx(
        size * np.array([1, 0, 2]), rel=0.15
    )
    assert np.ptp(track(made, "Crate").translations, axis=0).max() < 1e-6
    if way != "stream":
        prop = relative(track(made, "leftHand"), track(made, "Prop"))
        assert np.abs(prop.translations - [0.08 * size, 0, 0]).max() < 1e-4


def test_a_name_on_another_part_of_the_body_is_another_bone(motion):
    rig = with_bones(builtin("child"), ("Tail", "head", (0, 0, -0.1)))
    made = jostle.retarget(motion, rig, method="direct", springs=False)
    assert len(rig.skeleton) - 1 not in made.clip.rotated


@pytest.mark.parametrize("method", ["direct", "contact"])
def test_a_clip_on_its_own_rig_is_unchanged(motion, tmp_path, method):
    jostle.save(motion, tmp_path / "own.glb")
    own, rig = (jostle.load(tmp_path / "own.glb") for _ in range(2))
    made = jostle.retarget(own, rig, method=method).clip
    assert np.array_equal(made.rotations, clip_of(own).rotations)
    assert np.array_equal(made.translations, clip_of(own).translations)


def test_its_own_rig_lists_its_touches_and_another_skin_on_it_is_solved():
    pat = builtin("belly_pat")
    own = jostle.retarget(pat, pat, end=1.5)
    assert own.touches
    assert {touch.outcome for touch in own.touches} == {"kept"}
    stout = tuple(replace(mesh, positions=mesh.positions * [1, 1, 1.5]) for mesh in pat.meshes)
    solved = jostle.retarget(pat, replace(pat, meshes=stout), end=1.5).character
    assert apart(track(solved, "rightHand"), track(own.character, "rightHand"))[0] > 0.02


def test_kaykits_weapon_stays_as_it_was_animated(data):
    knight = jostle.load(data / "characters/kaykit_barbarian_chibi.glb")
    made = jostle.retarget(knight, knight, clip="2H_Melee_Attack_Chop").character
    own = replace(knight, default_clip="2H_Melee_Attack_Chop")
    assert apart(track(made, "handslot.r"), track(own, "handslot.r"))[1] < 0.1


def test_a_sword_on_a_socket_is_no_bone_of_a_new_gltf(tmp_path):
    rig = with_bones(builtin("average"), ("worn", "rightHand", (-0.1, 0, 0)))
    jostle.save(wearing(rig, "worn", (0, 0, 0), 0.05, rigid=True), tmp_path / "out.glb")
    root = unpack(tmp_path / "out.glb")[0]
    (sword,) = (index for index, node in enumerate(root["nodes"]) if node["name"] == "worn")
    assert "mesh" in root["nodes"][sword]
    assert all(sword not in skin["joints"] for skin in root["skins"])


def test_an_armature_called_root_carries_the_root_motion(tmp_path):
    gltf = stick()
    gltf.root["scenes"][0]["nodes"][0] = gltf.add("nodes", {"name": "root", "children": [0]})
    gltf.write(tmp_path / "rig.glb")
    rig, walk = jostle.load(tmp_path / "rig.glb"), acted(builtin("average"), 2)
    jostle.save(
        jostle.retarget(walk, rig, method="direct", root_motion="root-bone"), tmp_path / "out.glb"
    )
    root = unpack(tmp_path / "out.glb")[0]
    assert len(root["nodes"]) == len(gltf.nodes)
    assert len(gltf.nodes) - 1 in root["skins"][0]["joints"]

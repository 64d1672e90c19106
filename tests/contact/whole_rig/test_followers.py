"""Second armatures, IK targets and VRM constraints go with the body, in files and streams."""

import numpy as np
import pytest

import jostle
from jostle._api.world import clip_placed
from jostle._body.parts import Part, joint_parts
from jostle._contact.world.storey import raising
from jostle._core import quat
from jostle._core.clip import sliced
from jostle._core.skeleton import forward_kinematics
from jostle._core.skinning import skin
from tests.contact.whole_rig.rigs import apart, on_a_copy, reread, together, track, with_bones
from tests.io.figures import NODES, stick_vrm
from tests.io.files import stored_tracks, turn
from tests.support.bodies import acted, builtin, clip_of, with_only, world
from tests.support.streams import streamed


@pytest.fixture(scope="module")
def walk():
    return with_only(builtin("walk"), sliced(clip_of(builtin("walk")), slice(8, 20)))


def skinned(character, name):
    (mesh,) = (mesh for mesh in character.meshes if mesh.name == name)
    return skin(mesh, world(character, slice(-1, None))[0])


@pytest.mark.parametrize(
    ("mesh", "bones", "called"),
    [
        ("top", None, "{}.001"),
        ("top", None, "outfit:{}"),
        ("hair", ["neck", "head"], "{}_2"),
        ("hair", ["neck", "head"], "Wig {} bone"),
    ],
)
def test_a_second_armature_moves_its_mesh_as_the_first_would(walk, tmp_path, mesh, bones, called):
    plain = builtin("heavy")
    rig = reread(on_a_copy(plain, [mesh], bones, called), tmp_path / "rig.glb")
    made = reread(jostle.retarget(walk, rig, method="direct"), tmp_path / "out.glb")
    expected = jostle.retarget(walk, reread(plain, tmp_path / "plain.glb"), method="direct")
    assert np.abs(skinned(made, mesh) - skinned(expected.character, mesh)).max() < 1e-4
    assert joint_parts(rig)[rig.skeleton.names.index(called.format("head"))] == Part.HEAD


def test_shoes_on_a_second_armature_are_its_soles_and_a_stream_moves_them(walk, tmp_path):
    plain = reread(builtin("average"), tmp_path / "plain.glb")
    rig = reread(on_a_copy(builtin("average"), ["shoes", "soles"]), tmp_path / "rig.glb")
    assert rig.humanoid.height_m == pytest.approx(plain.humanoid.height_m, abs=1e-5)
    ours, expected = (skinned(streamed(walk, each), "soles") for each in (rig, plain))
    assert np.abs(ours - expected).max() < 1e-3


def test_a_copy_that_was_left_in_another_pose_takes_the_bodys(walk, tmp_path):
    rig = on_a_copy(builtin("average"), ["top"])
    rig.skeleton.rest.rotations[rig.skeleton.names.index("leftUpperArm.001")] = turn(0, 0, -40)
    made = jostle.retarget(walk, reread(rig, tmp_path / "rig.glb"), method="direct").character
    assert together(track(made, "leftHand.001"), track(made, "leftHand"))


def test_check_still_finds_a_shirt_that_a_clip_leaves_behind(tmp_path):
    bow = acted(builtin("average"), 4, spine=(70, 0, 0))
    left = reread(on_a_copy(bow, ["top"]), tmp_path / "left.glb")
    assert "skin_left" in {finding.rule for finding in jostle.check(left).findings}


@pytest.mark.parametrize("root_motion", ["keep", "in-place", "root-bone"])
def test_unreals_ik_bones_are_on_the_feet_and_hands(walk, tmp_path, root_motion):
    rig = builtin("average")
    at = forward_kinematics(rig.skeleton, rig.skeleton.rest).translations
    foot, hand = (at[rig.humanoid.roles[role]] for role in ("leftFoot", "rightHand"))
    rig = with_bones(
        rig,
        ("ik_foot_root", None, (0, 0, 0)),
        ("ik_foot_l", "ik_foot_root", foot),
        ("ik_foot_r", "ik_foot_root", (0, 0, 0)),
        ("ik_hand_gun", "ik_foot_root", hand),
        ("ik_hand_l", "ik_hand_gun", (0, 0, 0)),
    )
    rig = reread(rig, tmp_path / "rig.glb")
    made = jostle.retarget(walk, rig, method="direct", root_motion=root_motion)
    made = reread(made, tmp_path / "out.glb")
    assert made.skeleton.names.index("ik_foot_root") not in clip_of(made).moved
    ends = {"foot_l": "leftFoot", "foot_r": "rightFoot", "hand_gun": "rightHand"}
    for bone, end in (ends | {"hand_l": "leftHand"}).items():
        gap_m, degrees = apart(track(made, f"ik_{bone}"), track(made, end))
        assert gap_m < 1e-5
        assert degrees < 0.1


def constrained(tmp_path, **nodes):
    """A VRM with further nodes, each as its parent, its place and its constraint."""
    gltf = stick_vrm(1)
    for name, (parent, place, constraint) in nodes.items():
        extension = {"VRMC_node_constraint": {"specVersion": "1.0", "constraint": constraint}}
        node = gltf.add("nodes", {"name": name, "translation": place, "extensions": extension})
        gltf.nodes[NODES[parent]].setdefault("children", []).append(node)
    gltf.animate(
        "own", (NODES["leftLowerArm"], "rotation", [0, 0.1], [turn(0, 0, 0), turn(0, -80, 0)])
    )
    gltf.write(tmp_path / "avatar.vrm")
    return jostle.load(tmp_path / "avatar.vrm"), gltf


def test_vrm_constraints_follow_the_specification(tmp_path):
    elbow, hand = NODES["leftLowerArm"], NODES["leftHand"]
    at_elbow, at_shoulder = (stick_vrm(1).nodes[n]["translation"] for n in (elbow, elbow - 1))
    avatar, gltf = constrained(
        tmp_path,
        sleeve=("leftUpperArm", at_elbow, {"rotation": {"source": elbow}}),
        half=("leftUpperArm", at_elbow, {"rotation": {"source": elbow, "weight": 0.5}}),
        cuff=(
            "leftLowerArm",
            [0.1, 0, 0],
            {"roll": {"source": hand, "rollAxis": "X", "weight": 0.5}},
        ),
        puff=("spine", at_shoulder, {"aim": {"source": elbow, "aimAxis": "PositiveX"}}),
    )
    assert together(track(avatar, "sleeve"), track(avatar, "leftLowerArm"))
    assert apart(track(avatar, "half"), track(avatar, "sleeve"))[1] == pytest.approx(40, abs=0.1)
    assert joint_parts(avatar)[avatar.skeleton.names.index("sleeve")] == Part.LEFT_FOREARM

    motion = acted(builtin("average"), 2, leftUpperArm=(0, 0, -50), leftHand=(60, 0, 0))
    jostle.save(made := jostle.retarget(motion, avatar, method="direct"), tmp_path / "out.glb")
    for each in (made.character, streamed(motion, avatar)):
        puff, forearm = track(each, "puff"), track(each, "leftLowerArm")
        way = quat.unit(forearm.translations - puff.translations)
        assert np.abs(quat.rotate(puff.rotations, [1.0, 0, 0]) - way).max() < 1e-4
        rolled, twisted = (apart(track(each, n), forearm)[1] for n in ("cuff", "leftHand"))
        assert twisted > 25
        assert rolled == pytest.approx(twisted / 2, abs=1)
    assert (len(gltf.nodes) - 1, "rotation") in stored_tracks(tmp_path / "out.glb")


def test_a_constraint_on_a_skinned_twin_is_not_applied_twice(tmp_path):
    gltf, elbow = stick_vrm(1), NODES["leftLowerArm"]
    extension = {"VRMC_node_constraint": {"constraint": {"rotation": {"source": elbow}}}}
    twin = {"name": "sleeve", "translation": gltf.nodes[elbow]["translation"]}
    gltf.nodes[elbow - 1]["children"].append(
        node := gltf.add("nodes", twin | {"extensions": extension})
    )
    gltf.root["skins"][0]["joints"][elbow] = node
    gltf.attributes["JOINTS_0"] = gltf.accessor(np.outer([elbow] * 4, [1, 0, 0, 0]), "u1")
    gltf.write(tmp_path / "avatar.vrm")
    avatar = jostle.load(tmp_path / "avatar.vrm")
    names = avatar.skeleton.names
    assert names[avatar.skeleton.parents[names.index("sleeve")]] == "leftUpperArm"


def test_constraints_that_cannot_run(tmp_path):
    itself = len(stick_vrm(1).nodes)
    with pytest.warns(jostle.JostleWarning, match="constraint of 'loop' depends on that node"):
        avatar, _ = constrained(
            tmp_path, loop=("head", [0, 0, 0], {"rotation": {"source": itself}})
        )
    assert not avatar.humanoid.followers
    with pytest.raises(jostle.FormatError, match="its rollAxis is 'W'; give one of X, Y, Z"):
        constrained(tmp_path, cuff=("head", [0, 0, 0], {"roll": {"source": 0, "rollAxis": "W"}}))


def test_a_second_armature_goes_along_to_an_upper_storey(walk, tmp_path):
    rig = reread(on_a_copy(builtin("average"), ["top"]), tmp_path / "rig.glb")
    clip = jostle.retarget(walk, rig, method="direct").clip
    upstairs = with_only(rig, clip_placed(rig, clip, raising(3.0)))
    assert track(upstairs, "hips").translations[:, 1].min() > 3.0
    assert together(track(upstairs, "chest.001"), track(upstairs, "chest"))

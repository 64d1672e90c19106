"""VRM Animation in and out, with expressions and gaze."""

from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._body.roles import REQUIRED
from jostle._core import quat
from jostle._core.clip import morph_weights
from jostle._core.transform import with_clip
from jostle._io.gltf.expressions import EXPRESSION, YAW
from jostle._io.origin import format_name
from tests.io.figures import NODES, stick, stick_vrm, stick_vrma
from tests.io.files import played, stored_tracks, turn, unpack, wiggle


@pytest.fixture
def motion(tmp_path):
    return jostle.load(stick_vrma().write(tmp_path / "wave.vrma"))


def places(character, roles=REQUIRED):
    return played(character).translations[:, [character.humanoid.roles[role] for role in roles]]


def extension(path):
    return unpack(path)[0]["extensions"]["VRMC_vrm_animation"]


def test_it_is_read_by_its_own_map(motion):
    assert (format_name(motion), list(motion.clips)) == ("VRMA", ["wave"])
    assert motion.skeleton.names[motion.humanoid.roles["leftHand"]] == f"node_{NODES['leftHand']}"
    reach = 0.54 * np.array([np.cos(np.pi / 3), -np.sin(np.pi / 3), 0])
    assert np.allclose(places(motion, ["leftHand"])[-1], reach + np.array([0.18, 1.42, 0.1]))
    weights = morph_weights(motion.clips["wave"], -1)
    assert (weights[EXPRESSION, "happy"], weights[YAW]) == pytest.approx((1, 45))  # 1.5 is clamped


def test_the_first_animation_is_the_default(tmp_path):
    gltf = stick_vrma()
    gltf.animate("other", (0, "translation", [0], [[0, 1, 0]]))
    assert jostle.load(gltf.write(tmp_path / "wave.vrma")).default_clip == "wave"


@pytest.mark.parametrize("version", [0, 1])
def test_an_avatar_plays_expressions_and_gaze_as_it_binds_them(motion, tmp_path, version):
    avatar = jostle.load(stick_vrm(version).write(tmp_path / "avatar.vrm"))
    jostle.save(jostle.retarget(motion, avatar, method="direct"), tmp_path / "out.vrm")
    result = jostle.load(tmp_path / "out.vrm")
    assert morph_weights(result.clips["wave"], -1) == {("Body", "grin"): pytest.approx(0.5)}
    turns = played(result).rotations
    for role, degrees in (("leftEye", 10), ("rightEye", 5)):
        first, last = turns[[0, -1], result.humanoid.roles[role]]
        assert np.allclose(
            quat.to_rotvec(quat.multiply(last, quat.inverse(first))),
            [0, np.radians(degrees), 0],
            atol=1e-4,
        )

    # The avatar's file holds only morph weights and eye turns, which show both again.
    jostle.save(result, tmp_path / "again.vrma")
    weights = morph_weights(jostle.load(tmp_path / "again.vrma").clips["wave"], -1)
    assert (weights[EXPRESSION, "happy"], weights[YAW]) == pytest.approx((1, 45), abs=0.01)


def test_a_mood_blocks_a_blink_and_a_gaze_may_be_an_expression(motion, tmp_path):
    gltf = stick_vrm(1)
    vrm = gltf.root["extensions"]["VRMC_vrm"]
    presets = vrm["expressions"]["preset"]
    presets["happy"]["overrideBlink"] = "block"
    presets["lookLeft"] = presets.pop("blinkLeft")
    vrm["lookAt"] = {"type": "expression"}
    clip = motion.clips["wave"]
    weights = np.c_[clip.weights, np.ones(clip.frames, "f4")]
    clip = replace(clip, morphed=(*clip.morphed, (EXPRESSION, "blink")), weights=weights)
    avatar = jostle.load(gltf.write(tmp_path / "avatar.vrm"))
    result = jostle.retarget(with_clip(motion, "blinking", clip), avatar, method="direct").clip
    lids = [[morph_weights(result, f)["Body", lid] for lid in ("lidL", "lidR")] for f in (0, -1)]
    assert np.allclose(lids, [[1, 1], [0.5, 0]])


def test_any_rig_is_written_as_the_specification_asks(tmp_path):
    gltf = stick()
    for side, sign in (("left", -1), ("right", 1)):
        gltf.nodes[NODES[f"{side}UpperArm"]]["rotation"] = turn(0, 0, 45 * sign)  # an A-pose
    del gltf.root["skins"][0]["inverseBindMatrices"], gltf.nodes[-1]["mesh"]
    character = jostle.load(gltf.write(tmp_path / "a.glb"))
    clip = wiggle(character.skeleton)
    clip = replace(clip, moved=clip.moved[:1], translations=clip.translations[:, :1])
    character = with_clip(character, "dance", clip)
    jostle.save(character, path := tmp_path / "out.vrma")

    root, bones = unpack(path)[0], extension(path)["humanoid"]["humanBones"]
    assert extension(path)["specVersion"] == "1.0"
    assert {*REQUIRED, "spine"} <= set(bones) <= set(NODES) - {"leftEye", "rightEye"}
    assert not any({"rotation", "scale", "matrix"} & set(node) for node in root["nodes"])
    forearm = root["nodes"][bones["leftHand"]["node"]]["translation"]
    assert np.allclose(forearm, [0.26, 0, 0], atol=1e-5)
    unturned = {target for target in stored_tracks(path) if target[1] != "rotation"}
    assert unturned == {(bones["hips"]["node"], "translation")}
    assert np.allclose(places(jostle.load(path)), places(character), atol=1e-5)


def test_a_missing_spine_is_supplied_and_lost_motion_is_reported(tmp_path):
    character = jostle.load(stick().write(tmp_path / "a.glb"))
    roles = {role: joint for role, joint in character.humanoid.roles.items() if role != "spine"}
    character = replace(character, humanoid=replace(character.humanoid, roles=roles))
    clip = wiggle(character.skeleton, joints=[NODES["spine"]])
    with pytest.warns(jostle.JostleWarning, match="only the turns of humanoid bones"):
        jostle.save(with_clip(character, "bend", clip), tmp_path / "out.vrma")
    assert "spine" in extension(tmp_path / "out.vrma")["humanoid"]["humanBones"]


def test_what_cannot_be_a_vrma(gltf, motion, tmp_path):
    shape = jostle.load(gltf.write(tmp_path / "shape.glb"))
    with pytest.raises(jostle.JostleError, match="not a humanoid"):
        jostle.save(with_clip(shape, "a", wiggle(shape.skeleton)), tmp_path / "out.vrma")
    with pytest.raises(jostle.JostleError, match="no animation"):
        jostle.save(jostle.load(stick().write(tmp_path / "a.glb")), tmp_path / "out.vrma")
    with pytest.raises(jostle.JostleError, match="not a VRM avatar"):
        jostle.save(motion, tmp_path / "out.vrm")
    assert not list(tmp_path.glob("out*"))


def test_a_real_file_with_turned_bones_comes_back(data, tmp_path):
    motion = jostle.load(data / "formats/three_vrm_test.vrma")
    jostle.save(motion, tmp_path / "out.vrma")
    again, roles = jostle.load(tmp_path / "out.vrma"), list(motion.humanoid.roles)
    assert np.allclose(places(again, roles), places(motion, roles), atol=1e-5)
    (before,), (after,) = motion.clips.values(), again.clips.values()
    assert np.allclose(after.weights, before.weights, atol=1e-3)
    assert before.weights.max(axis=0) == pytest.approx([1, 90, 0], abs=0.01)

"""Morph weights carry over by name, and between the usual face standards."""

from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._body.face_shapes import ARKIT, from_arkit, in_arkit, shape_of
from jostle._core import quat
from tests.contact.whole_rig.rigs import reread, with_bones, with_morphs
from tests.io.figures import stick_vrm
from tests.support.bodies import acted, builtin, clip_of, with_only

VISEMES = [f"vrc.v_{name}" for name in ("aa", "e", "ih", "oh", "ou", "pp", "ch")]
PERFECT_SYNC = ["jawOpen", "mouthPucker", "mouthFunnel", "eyeBlinkLeft", "eyeBlinkRight"]


def showing(weights):
    performer = acted(with_morphs(*weights), 2)
    morphed = tuple(("soles", name) for name in weights)
    curves = np.array([[0.0] * len(weights), list(weights.values())], np.float32)
    return with_only(performer, replace(clip_of(performer), morphed=morphed, weights=curves))


def shown(weights, character):
    clip = jostle.retarget(showing(weights), character, method="direct").clip
    last = zip(clip.morphed, clip.weights[-1].tolist() if clip.morphed else (), strict=True)
    return {name: round(weight, 2) for (group, name), weight in last if weight and " " not in group}


@pytest.mark.parametrize(
    ("shape", "names"),
    {
        "eyeblinkleft": "eyeBlinkLeft eyeBlink_L blendShape1.EyeBlinkL AK_09_EyeBlinkLeft "
        "vrc.blink_left Blink_L Fcl_EYE_Close_L h_expressions.LeyeClose_h",
        "aa": "aa A vrc.v_aa blendShape1.vrc_v_aa viseme_aa AA_VI_10_aa Fcl_MTH_A あ",
        "ee": "ee vrc.v_e viseme_E Face.M_F00_000_00_Fcl_MTH_E",
        "happy": "Joy happy Fcl_ALL_Joy",
        "bigears": "BigEars big_ears body:Big-Ears",
        "": "target_3 Key_1 12",
    }.items(),
)
def test_what_a_name_means(shape, names):
    assert {shape_of(name) for name in names.split()} == {shape}


@pytest.mark.parametrize("vowel", ["aa", "ih", "ou", "ee", "oh"])
def test_a_vowel_is_itself_again_after_arkit(vowel):
    reading = from_arkit(["aa", "ih", "ou", "ee", "oh"])
    back = {
        name: sum(share * in_arkit(vowel).get(shape, 0.0) for shape, share in shares.items())
        for name, shares in reading.items()
    }
    assert len(set(ARKIT)) == 52
    assert back.pop(vowel) == pytest.approx(1.0, abs=0.15)
    assert max(back.values()) < 0.3


@pytest.mark.parametrize(
    ("weights", "names", "expected"),
    [
        ({"BigEars": 1.5, "Other": 1}, ["big_ears", "Fat"], {"big_ears": 1.5}),
        ({"target_0": 1}, ["target_0"], {}),
        ({"vrc.v_aa": 1}, PERFECT_SYNC, {"jawOpen": 0.7}),
        ({"viseme_O": 0.5}, ["あ", "お", "vrc.v_oh"], {"vrc.v_oh": 0.5}),
        ({"jawOpen": 0.35}, VISEMES, {"vrc.v_aa": 0.5}),
        ({"mouthPucker": 0.5}, VISEMES, {"vrc.v_ou": 0.7}),
        ({"jawOpen": 0.5}, [*PERFECT_SYNC, *VISEMES, "mouthOpen"], {"jawOpen": 0.5}),
        ({"eyeBlink_L": 1}, ["vrc.blink", "vrc.blink_left"], {"vrc.blink_left": 1}),
        ({"eyeBlinkLeft": 1, "eyeBlinkRight": 1}, ["vrc.blink"], {"vrc.blink": 1}),
        ({"Blink": 1}, PERFECT_SYNC, {"eyeBlinkLeft": 1, "eyeBlinkRight": 1}),
    ],
)
def test_each_standard_plays_on_the_others_and_nothing_shows_twice(weights, names, expected):
    character = with_bones(with_morphs(*names, body="child"), ("other", "head", (0, 0, 0)))
    assert shown(weights, character) == expected


def test_arkit_plays_a_vrms_expressions_and_eyes_and_reaches_a_vrma(tmp_path):
    stick_vrm(1).write(tmp_path / "avatar.vrm")
    avatar = jostle.load(tmp_path / "avatar.vrm")
    weights = {"eyeBlinkLeft": 1, "mouthSmileLeft": 1, "mouthSmileRight": 1}
    assert shown(weights, avatar) == {"lidL": 1, "grin": 0.5}
    looking = showing(weights | {"eyeLookOutLeft": 1, "eyeLookInRight": 1})
    made = jostle.retarget(looking, avatar, method="direct")
    eye = made.clip.rotations[
        -1, made.clip.rotated.tolist().index(avatar.humanoid.roles["leftEye"])
    ]
    assert quat.rotate(eye, [0, 0, 1.0])[0] == pytest.approx(np.sin(np.radians(20 / 3)), abs=1e-3)
    back = jostle.retarget(
        reread(made, tmp_path / "out.vrma"), with_morphs(*PERFECT_SYNC), method="direct"
    )
    assert back.clip.weights[-1, back.clip.morphed.index(("soles", "eyeBlinkLeft"))] == 1


def test_a_shape_that_the_performer_never_moves_is_left_to_the_character():
    made = jostle.retarget(
        showing({"Fat": 0, "jawOpen": 1}),
        with_morphs("Fat", "jawOpen", body="child"),
        method="direct",
    )
    assert made.clip.morphed == (("soles", "jawOpen"),)


def test_a_jaw_bone_opens_where_there_is_no_target_for_it():
    rig = with_bones(builtin("child"), ("jaw", "head", (0, 0, 0.02)))
    roles = {**rig.humanoid.roles, "jaw": len(rig.skeleton) - 1}
    made = jostle.retarget(
        showing({"vrc.v_aa": 1}),
        replace(rig, humanoid=replace(rig.humanoid, roles=roles)),
        method="direct",
    ).clip
    chin = quat.rotate(made.rotations[-1, made.rotated.tolist().index(roles["jaw"])], [0, 0, 1.0])
    assert -0.35 < chin[1] < -0.2


def test_a_stream_carries_weights_and_holds_those_that_stop_coming():
    performer = showing({"jawOpen": 0.35})
    stream = jostle.Stream(performer, with_morphs(*VISEMES, "Blink", body="child"))
    pose = jostle.pose_at(performer, 1.0)
    assert stream.step(pose, 0.02).morphs["soles", "vrc.v_aa"] == pytest.approx(0.5)
    tracked = replace(pose, morphs={"eyeBlinkLeft": 1.0, "eyeBlinkRight": 0.5, "tongueOut": np.nan})
    morphs = stream.step(tracked, 0.02).morphs
    assert (morphs["soles", "Blink"], morphs["soles", "vrc.v_aa"]) == pytest.approx((0.75, 0.5))
    with pytest.raises(jostle.JostleError, match="morphs are not weights by name; give a dict"):
        stream.step(replace(pose, morphs={"jawOpen": "wide"}), 0.02)


@pytest.mark.parametrize("names", [PERFECT_SYNC, []])
def test_a_vrma_has_the_face_whatever_the_character_can_show(tmp_path, names):
    motion = showing({"jawOpen": 0.35, "eyeBlinkLeft": 1})
    made = jostle.retarget(motion, with_morphs(*names, body="child"), method="direct")
    clip = clip_of(reread(made, tmp_path / "out.vrma"))
    last = {name: w for (_, name), w in zip(clip.morphed, clip.weights[-1], strict=True) if w}
    assert last == pytest.approx({"aa": 0.5, "blinkLeft": 1.0})

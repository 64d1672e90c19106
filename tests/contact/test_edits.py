from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree

import jostle
from jostle._body.parts import Part, face_parts, skin_of
from jostle._core.clip import poses
from jostle._core.skeleton import forward_kinematics
from jostle._judge.measures.measure import measure
from jostle._motion.builtin import MOTIONS
from tests.support.bodies import builtin, clip_of, joints, shaped, with_only


@pytest.fixture
def edited(tmp_path):
    def retarget(motion, character, text):
        path = tmp_path / "edits.yaml"
        path.write_text(f"version: 1\n{text}\n")
        return jostle.retarget(motion, character, edits=path).character

    return retarget


def skin(character, part, time_s, to_the_rim=False):
    """A part's vertices, or all the corners of its triangles."""
    clip, surface = clip_of(character), skin_of(character)
    pose = poses(character.skeleton, clip, [round(time_s * clip.fps)])
    corners = surface.triangles[face_parts(surface.parts, surface.triangles) == part].ravel()
    posed = surface.posed(forward_kinematics(character.skeleton, pose)[0])
    return posed[corners if to_the_rim else surface.parts == part]


def apart_m(points, others):
    return KDTree(others).query(points)[0].min()


def gap_h(result, source, part, time_s):
    """From the result's nearer hand to a part that the source touches then."""
    measures = measure(result, source, rate_hz=10)
    return measures.arms.contacts.gap_h[np.argmin(abs(measures.times_s - time_s)), :, part].min()


def test_a_touch_can_be_weakened_or_ignored_for_a_time(edited):
    source, wide = builtin("clap"), shaped(shoulders=1.4, arms=0.85)
    first, last = (np.mean(MOTIONS["clap"].holds_s[k]) for k in (0, -1))

    def apart(action, time_s):
        edit = f"touches:\n- {{limb: right hand, end: {first + 0.05}, {action}}}"
        hands = joints(edited(source, wide, edit if action else ""), "leftHand", "rightHand")
        return np.linalg.norm(np.subtract(*hands[round(time_s * 60)]))

    kept, ignored = apart("", first), apart("action: ignore", first)
    assert ignored > kept + 0.05
    share = (ignored - apart("action: weaken, strength: 0.3", first)) / (ignored - kept)
    assert 0.15 < share < 0.85
    assert apart("action: ignore", last) == pytest.approx(apart("", last), abs=0.003)


def test_an_ignored_touch_still_stays_out_of_the_body(edited):
    text = "touches:\n- {limb: left hand, action: ignore}\n- {limb: right hand, action: ignore}"
    result = edited(builtin("belly_pat"), builtin("heavy"), text)
    assert measure(result, rate_hz=5).figures.penetrating.mean == 0


def test_a_pin_closes_a_near_miss(edited):
    clean = builtin("belly_pat")
    # The heavy body's motion on the thin body's skin: its hands hover in front of the belly.
    heavy = jostle.retarget(clean, builtin("heavy")).character
    hovering = with_only(
        builtin("thin"), jostle.retarget(heavy, builtin("thin"), method="direct").clip
    )
    middle = np.mean(MOTIONS["belly_pat"].holds_s[0])
    pins = "".join(
        f"\n- {{limb: {s} hand, surface: torso, action: pin}}" for s in ("left", "right")
    )
    assert gap_h(edited(hovering, builtin("thin"), ""), clean, Part.TORSO, middle) > 0.02
    assert (
        gap_h(edited(hovering, builtin("thin"), f"touches:{pins}"), clean, Part.TORSO, middle)
        < 0.01
    )


def test_a_pin_far_from_the_motion_is_reached_for_and_its_miss_reported(edited):
    text = "touches:\n- {limb: left hand, surface: right foot, start: 1, end: 2, action: pin}"
    result = edited(builtin("clap"), builtin("thin"), text)
    (pin,) = [touch for touch in clip_of(result).touches if touch.surface == "right foot"]
    hand = skin(result, Part.LEFT_HAND, pin.worst_s)
    foot = skin(result, Part.RIGHT_FOOT, pin.worst_s, to_the_rim=True)
    assert not pin.kept
    assert pin.miss_m == pytest.approx(apart_m(hand, foot), abs=0.002)


def test_shoes_that_are_not_body_still_stand_on_the_floor(edited):
    plain, barefoot = (
        joints(edited(builtin("clap"), builtin("thin"), text), "leftFoot")
        for text in ("", "not_body: [shoes]")
    )
    assert np.abs(barefoot - plain)[..., 1].max() < 0.005


def test_a_mesh_that_is_not_body_is_passed_through_and_still_saved(edited):
    plain = builtin("average")
    cloaks = tuple(
        replace(mesh, name="Cloak", positions=mesh.positions * [1, 1, 2]) for mesh in plain.meshes
    )
    cloaked = replace(plain, meshes=(*plain.meshes, *cloaks))
    source = builtin("belly_pat")
    wanted = clip_of(edited(source, plain, "")).rotations
    assert np.abs(clip_of(edited(source, cloaked, "")).rotations - wanted).max() > 0.05
    result = edited(source, cloaked, "not_body: [Clo*]")
    assert np.abs(clip_of(result).rotations - wanted).max() < 0.01
    assert result.meshes == cloaked.meshes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "touches:\n- {limb: left paw, action: pin}",
            "line 3: touches.0..limb.*not a limb; nearest",
        ),
        ("touches:\n- {limb: left hand, surface: haed, action: pin}", "nearest: 'head'"),
        ("touches:\n- {limb: left hand, action: pin}", "a pin needs one"),
        ("touches:\n- {limb: left hand, action: hold}", "pin, weaken or ignore"),
        ("touches:\n- {limb: left hand, action: ignore, start: 2, end: 1}", "before the start"),
        ("touches:\n- {limb: left hand, action: ignore, start: 99}", "after the result's end"),
        ("touches:\n- {limb: left hand, action: ignore, strength: 1}", "only weaken"),
        ("touches:\n- {limb: left hand, surface: left forearm, action: pin}", "its own arm"),
        ("not_body: [Cape]", "line 2: not_body.0.: no mesh or material is called 'Cape'"),
        ("not_body: ['*']", "it has no body"),
        ("tuches: []", "nearest: 'touches'"),
    ],
)
def test_a_wrong_edit_is_named_with_its_remedy(edited, text, message):
    with pytest.raises(jostle.JostleError, match=message):
        edited(builtin("clap"), builtin("thin"), text)

"""Edits that say where a limb goes, which way it points, and what shape a hand has."""

from functools import cache

import numpy as np
import pytest

import jostle
from jostle._body.parts import Part
from jostle._judge.measures.measure import measure
from jostle._motion.builtin.handshake import handshake
from tests.contact.duet.test_duet import facing, standing
from tests.contact.test_edits import apart_m, skin
from tests.support.bodies import acted, builtin, clip_of, degrees_between, joints
from tests.support.fingers import curls_deg

MIDDLE = 45
SPAN = "start: 1, end: 2"


@cache
def idle():
    bends = {"UpperArm": (0, 0, -72), "LowerArm": (0, -25, 0)}
    turns = {"left" + bone: turn for bone, turn in bends.items()}
    turns |= {"right" + bone: np.multiply(turn, (1, -1, -1)) for bone, turn in bends.items()}
    return acted(builtin("average"), 90, **turns)


@pytest.fixture
def edits(tmp_path):
    def written(*lines):
        path = tmp_path / "edits.yaml"
        path.write_text("version: 1\ntouches:\n" + "".join(f"- {{{line}}}\n" for line in lines))
        return path

    return written


@pytest.fixture
def directed(edits):
    def retarget(*lines, body="thin", motion=None):
        path = edits(*lines) if lines else None
        return jostle.retarget(motion or idle(), builtin(body), edits=path).character

    return retarget


@pytest.mark.parametrize("body", ["thin", "heavy", "cartoon"])
@pytest.mark.parametrize(
    ("place", "part", "heights"),
    [
        ("chin", Part.HEAD, (0.0, 0.3)),
        ("forehead", Part.HEAD, (0.5, 0.9)),
        ("left hip", Part.TORSO, (0.0, 0.5)),
    ],
)
def test_a_hand_goes_to_a_named_place_and_comes_back(directed, body, place, part, heights):
    result = directed(f"limb: left hand, place: {place}, {SPAN}", body=body)
    hand, there = skin(result, Part.LEFT_HAND, 1.5), skin(result, part, 1.5)
    assert apart_m(hand, there) < 0.02
    palm = joints(result, "leftHand", "leftMiddleProximal")[MIDDLE].mean(axis=0)
    under = there[np.linalg.norm(there - palm, axis=1).argmin()]
    assert heights[0] <= (under[1] - there[:, 1].min()) / np.ptp(there[:, 1]) <= heights[1]
    assert measure(result, rate_hz=10).figures.penetrating.mean == 0
    assert all(touch.kept for touch in clip_of(result).touches)
    away = joints(result, "leftHand") - joints(directed(body=body), "leftHand")
    assert np.abs(away[np.r_[:15, 76:90]]).max() < 0.002, "nothing changes outside its ease"


def test_a_place_can_be_given_by_its_share_along_and_its_angle_round(directed):
    low, high, side = (
        joints(
            directed(f"limb: right hand, surface: torso, along: {along}, around: {around}, {SPAN}"),
            "rightMiddleProximal",
        )[MIDDLE, 0]
        for along, around in ((0.3, 0), (0.7, 0), (0.3, -90))
    )
    assert 0.12 < high[1] - low[1] < 0.35
    assert abs(side[1] - low[1]) < 0.1
    assert abs(side[0]) > abs(low[0]) + 0.05


def test_an_offset_moves_a_hand_by_its_centimetres(directed):
    moved = directed(f"limb: left hand, offset: {{up: 12, forward: 8}}, {SPAN}")
    roles = ("leftHand", "rightHand")
    left, right = (joints(moved, *roles) - joints(directed(), *roles))[MIDDLE]
    assert left == pytest.approx([0.0, 0.12, 0.08], abs=0.02)
    assert np.abs(right).max() < 0.01


@pytest.mark.parametrize("motion", ["hands_on_hips", "walk"])
def test_a_hand_reaches_the_far_shoulder_and_leaves_the_other_alone(directed, motion):
    given = {"body": "average", "motion": builtin(motion)}
    result = directed("limb: right hand, place: left shoulder, start: 2, end: 3", **given)
    knuckle, shoulder, other = joints(result, "rightMiddleProximal", "leftUpperArm", "leftHand")[
        150
    ]
    assert np.linalg.norm(knuckle - shoulder) < 0.13
    assert knuckle[1] > shoulder[1] + 0.03
    solved = jostle.retarget(builtin(motion), builtin("average"), source_body=builtin("average"))
    assert np.linalg.norm(other - joints(solved.character, "leftHand")[150, 0]) < 0.03


def test_an_elbow_that_cannot_go_the_whole_way_leaves_its_hand_in_place(directed):
    plain, turned = (
        joints(directed(*lines, motion=builtin("hands_on_hips")), "leftLowerArm", "leftHand")[150]
        for lines in ((), ("limb: left elbow, elbow: forward, start: 2, end: 3",))
    )
    assert turned[0, 2] > plain[0, 2] + 0.1
    assert np.linalg.norm(turned[1] - plain[1]) < 0.04


def test_a_way_that_the_fingers_cannot_point_is_warned_of(directed):
    with pytest.warns(jostle.JostleWarning, match=r"line 3.*points \d+° from `fingers`"):
        directed(f"limb: left hand, offset: {{down: 1}}, fingers: up, {SPAN}")


@pytest.mark.parametrize(
    ("what", "up_m"), [("offset: {up: 6}", 0.06), ("partner: 2, place: right palm", 0.0)]
)
def test_a_grip_that_is_edited_stays_a_grip(edits, what, up_m):
    cast = [builtin("average"), builtin("heavy")]
    path = edits(f"who: 1, limb: right hand, {what}, start: 1.5, end: 2.5")
    plain, edited = (jostle.duet(handshake(), cast, edits=each).cast for each in (None, path))
    for name in plain:
        moved = (joints(edited[name], "rightHand") - joints(plain[name], "rightHand"))[120, 0]
        assert moved == pytest.approx([0.0, up_m, 0.0], abs=0.03)
        assert curls_deg(edited[name], "right")[120].mean() > 45


def test_a_foot_is_lifted_and_the_other_stays_planted(directed):
    moved = directed(f"limb: left foot, offset: {{up: 15, forward: 10}}, {SPAN}")
    roles = ("leftFoot", "rightFoot")
    away = joints(moved, *roles) - joints(directed(), *roles)
    assert away[MIDDLE, 0] == pytest.approx([0.0, 0.15, 0.1], abs=0.025)
    assert np.abs(away[:, 1]).max() < 0.005


def test_an_elbow_turns_while_its_hand_keeps_its_touch(directed):
    elbows = {}
    for way in ("down", "out"):
        result = directed(f"limb: right hand, elbow: {way}", motion=builtin("facepalm"))
        assert apart_m(skin(result, Part.RIGHT_HAND, 2.5), skin(result, Part.HEAD, 2.5)) < 0.02
        elbows[way] = joints(result, "rightLowerArm")[150, 0]
    assert elbows["out"][0] < elbows["down"][0] - 0.1
    assert elbows["out"][1] > elbows["down"][1] + 0.05


def test_a_knee_turns_out_over_a_planted_foot(directed):
    bends = {"UpperLeg": -50, "LowerLeg": 100, "Foot": -50}
    turns = {side + bone: (bends[bone], 0, 0) for side in ("left", "right") for bone in bends}
    squat = acted(builtin("average"), 30, **turns)
    plain, turned = (
        joints(directed(*lines, motion=squat), "leftLowerLeg", "leftFoot")[15]
        for lines in ((), ("limb: left leg, knee: out",))
    )
    assert turned[0, 0] > plain[0, 0] + 0.08
    assert np.abs(turned[1] - plain[1]).max() < 0.01


def test_a_hand_takes_the_shape_and_the_way_that_it_is_given(directed):
    flat, fist, point = (
        curls_deg(directed(f"limb: left hand, shape: {shape}, {SPAN}"), "left")[MIDDLE]
        for shape in ("flat", "fist", "point")
    )
    assert flat.max() < 20
    assert fist.min() > 130
    assert point[0] < 30 < 130 < point[1:].min()
    raised = directed(f"limb: left hand, offset: {{up: 55, forward: 30}}, fingers: up, {SPAN}")
    wrist, knuckle = joints(raised, "leftHand", "leftMiddleProximal")[MIDDLE]
    assert degrees_between(knuckle - wrist, np.array([0.0, 1.0, 0.0])) < 25


def test_a_hand_is_put_on_a_partner(edits):
    take, cast = facing(standing(90), standing(90), 0.55), [builtin("thin"), builtin("heavy")]
    path = edits(f"who: 1, limb: right hand, partner: 2, place: left shoulder, {SPAN}")
    thin, heavy = jostle.duet(take, cast, edits=path).cast.values()
    hand = skin(thin, Part.RIGHT_HAND, 1.5)
    assert apart_m(hand, skin(heavy, Part.TORSO, 1.5)) < 0.02
    assert np.linalg.norm(hand.mean(axis=0) - joints(heavy, "leftUpperArm")[MIDDLE, 0]) < 0.18
    assert apart_m(skin(thin, Part.RIGHT_HAND, 0.0), skin(heavy, Part.TORSO, 0.0)) > 0.1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("limb: left hand, place: chinn", "nearest: 'chin'"),
        ("limb: left hand, offset: {off: 5}", "which skin it leaves"),
        ("limb: left hand, shape: fsit", "fist"),
        ("limb: left foot, shape: fist", "name an arm"),
        ("limb: left hand, knee: out", "leg"),
        ("limb: left hand, place: left palm", "pinned to itself"),
        ("limb: left hand, partner: 2, place: chin", "duet"),
    ],
)
def test_a_direction_that_cannot_be_followed_is_named(directed, line, message):
    with pytest.raises(jostle.JostleError, match=rf"line 3.*{message}"):
        directed(line)

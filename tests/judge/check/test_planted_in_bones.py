"""Planted pops, shakes and broken joints, and the quick or deep movements that are none."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from jostle._judge.check.apply_rules import judge_bones
from jostle._judge.check.bones import bones_of
from jostle._judge.check.limits import Rules
from jostle._judge.measures.playback import take_of
from tests.judge.faults import (
    X,
    Y,
    Z,
    builtin,
    during,
    moved,
    resampled,
    rise,
    span,
    standing,
    times_of,
    turned,
)


def findings(character):
    verdicts = judge_bones(bones_of(take_of(character, None)), Rules())
    return [finding for verdict in verdicts for finding in verdict.findings]


@pytest.mark.parametrize("fps", [24.0, 30.0, 120.0])
@pytest.mark.parametrize("returns", [False, True])
def test_a_pop_that_stays_or_comes_back(fps, returns):
    walk = resampled(builtin("walk"), fps, 1.0, 3.0)
    frames = np.arange(len(times_of(walk))) - round(fps)
    popped = turned(walk, "rightLowerArm", Y, 30 * (frames == 0 if returns else frames >= 0))
    (finding,) = findings(popped)
    assert (finding.rule, finding.part, finding.unit) == ("pop", "right forearm", "deg")
    assert span(finding) == approx((1.0 - 1 / fps, 1.0 + returns / fps))
    assert finding.size == approx(30, abs=2)


def test_a_pop_that_resampling_has_spread_over_four_frames():
    body = standing()
    popped = resampled(turned(body, "head", Y, 30 * (times_of(body) > 1.49)), 120.0)
    (finding,) = findings(popped)
    assert (finding.rule, finding.part) == ("pop", "head")
    assert span(finding) == approx((1.467, 1.5), abs=0.02)


def test_a_body_that_teleports():
    body = standing()
    (finding,) = findings(moved(body, X, 0.2 * (times_of(body) > 1.49)))
    assert (finding.part, finding.unit, finding.worst_s) == ("torso", "cm", approx(1.5))
    assert finding.size == approx(20, abs=0.1)


def test_a_cut_between_poses_is_one_finding():
    body = standing()
    for role in ("head", "leftUpperArm", "rightUpperArm", "leftLowerArm", "rightHand"):
        body = turned(body, role, Z, (40 if role == "head" else 25) * (times_of(body) > 1.49))
    (finding,) = findings(body)
    assert (finding.rule, finding.part) == ("pop", "head")
    assert "4 other joints" in finding.message


@pytest.mark.parametrize("fps", [24.0, 30.0, 120.0])
@pytest.mark.parametrize("start_s", [1.0, 1.0125, 1.02])
def test_a_fast_punch_is_not_a_pop(fps, start_s):
    body = standing(fps)
    out = rise(body, start_s, start_s + 0.1) - rise(body, 1.3, 1.6)
    body = turned(body, "leftUpperArm", Y, -80 * out)
    assert findings(turned(body, "leftLowerArm", Y, -120 * (1 - out))) == []


@pytest.mark.parametrize("fps", [24.0, 60.0, 120.0])
@pytest.mark.parametrize(
    ("role", "part", "degrees"),
    [("leftUpperArm", "left upper arm", 2.5), ("rightHand", "right hand", 6), ("head", "head", 6)],
)
def test_jitter_is_blamed_on_the_part_that_starts_it(fps, role, part, degrees):
    body = standing(fps)
    noise = np.random.default_rng(1).normal(0.0, degrees, (2, len(times_of(body))))
    for axis, angles in zip((Y, Z), noise * during(body, 1.0, 2.0, 0.01), strict=True):
        body = turned(body, role, axis, angles)
    (finding,) = findings(body)
    assert (finding.rule, finding.part) == ("jitter", part)
    assert span(finding) == approx((1.0, 2.0), abs=0.2)


def test_a_tremor_shows_on_a_walking_arm():
    walk = builtin("walk")
    tremor = 5 * np.sin(2 * np.pi * 12 * times_of(walk)) * during(walk, 2.0, 3.0, 0.01)
    (finding,) = findings(turned(walk, "leftLowerArm", Y, tremor))
    assert (finding.rule, finding.part) == ("jitter", "left forearm")
    assert span(finding) == approx((2.0, 3.0), abs=0.15)


@pytest.mark.parametrize("fps", [24.0, 120.0])
def test_a_brisk_wave_is_not_jitter(fps):
    body = standing(fps)
    waved = turned(body, "leftLowerArm", Y, -40 + 25 * np.sin(2 * np.pi * 5 * times_of(body)))
    assert findings(waved) == []


@pytest.mark.parametrize(
    ("role", "axis", "degrees", "part", "message"),
    [
        ("leftLowerArm", Y, 45, "left forearm", "elbow bends backwards"),
        ("rightLowerArm", -Y, 45, "right forearm", "elbow bends backwards"),
        ("leftLowerLeg", -X, 40, "left shin", "knee bends backwards"),
        ("rightLowerLeg", -Z, 60, "right shin", "knee side bend"),
        ("leftHand", Z, 125, "left hand", "wrist extension"),
        ("rightHand", Z, 135, "right hand", "wrist flexion"),
        ("rightHand", Y, 80, "right hand", "wrist radial deviation"),
        ("leftLowerArm", X, 165, "left hand", "forearm pronation"),
        ("rightHand", -X, 165, "right hand", "forearm supination"),
        ("head", Y, 130, "head", "neck rotation"),
        ("head", -X, 110, "head", "neck extension"),
        ("spine", -X, 85, "torso", "spine extension"),
        ("leftUpperLeg", X, 85, "left thigh", "hip extension"),
        ("rightFoot", X, 105, "right foot", "ankle plantar flexion"),
    ],
)
def test_a_joint_past_its_limit(role, axis, degrees, part, message):
    body = standing(24.0, 1.5)
    bent = turned(body, role, axis, degrees * during(body, 0.5, 1.0))
    (finding,) = findings(bent)
    assert (finding.part, finding.message, finding.unit) == (part, message, "deg")
    assert finding.size == approx(degrees, abs=0.5)
    assert span(finding) == approx((0.42, 1.08), abs=0.085)


def test_deep_but_possible_bends_pass():
    body = standing(duration_s=0.5)
    for role, axis, degrees in (
        ("leftLowerArm", Y, -145),
        ("rightUpperArm", Z, -85),
        ("rightHand", Z, -85),
        ("leftUpperLeg", X, -130),
        ("leftLowerLeg", X, 155),
        ("head", Y, 80),
    ):
        body = turned(body, role, axis, degrees)
    assert findings(body) == []

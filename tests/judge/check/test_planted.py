"""Each rule finds a planted fault at its time and place, and leaves its innocent twin alone."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from jostle._judge.check.clips import check
from jostle._motion.builtin import MOTIONS
from tests.judge.faults import (
    X,
    Y,
    Z,
    builtin,
    during,
    found,
    moved,
    places,
    resampled,
    rise,
    span,
    standing,
    times_of,
    turned,
    walk_in_place,
)

FEET = ["left foot", "right foot"]


def both_feet(rule):
    return [(rule, foot) for foot in FEET]


@pytest.mark.parametrize("name", MOTIONS)
def test_the_built_in_motions_are_clean(name):
    report = check(builtin(name))
    assert report.findings == ()
    assert report.passed
    assert report.measures["penetrating"] == 0
    assert report.measures["touches_kept"] is None


@pytest.mark.parametrize("fps", [24.0, 120.0])
def test_a_walk_is_clean_at_any_rate(fps):
    assert check(resampled(builtin("walk"), fps)).findings == ()


@pytest.mark.parametrize("frames", [1, 2, 3, 8])
def test_a_pose_of_a_few_frames_is_checked(frames):
    pose = standing(duration_s=(frames - 1) / 30)
    assert check(pose, pose).findings == ()
    assert places(check(moved(pose, Y, -0.05))) == both_feet("foot_sunken")


def test_an_arm_in_the_body():
    body = standing()
    report = check(turned(body, "leftUpperArm", Z, -105 * during(body, 1.0, 2.0)))
    (finding,) = report.findings
    assert (finding.rule, finding.unit) == ("arm_in_body", "cm")
    assert finding.part in ("left forearm", "left hand")
    assert span(finding) == approx((0.95, 2.05), abs=0.07)
    assert finding.size > finding.limit == approx(1.5 * body.humanoid.height_m)
    assert report.measures["penetrating"] == approx(0.5 * 1.1 / 3, abs=0.02)
    assert not report.passed


def test_a_leg_through_the_other():
    body = standing()
    swung = turned(body, "leftUpperLeg", Z, -13 * during(body, 1.0, 2.0))
    (finding,) = found(check(swung), "leg_in_leg")
    assert span(finding) == approx((0.9, 2.1), abs=0.1)
    assert finding.part.split()[1] in ("shin", "foot")
    crossed_in_front = turned(swung, "leftUpperLeg", X, -30)
    assert found(check(crossed_in_front), "leg_in_leg") == []


def test_a_forearm_through_the_other():
    body = standing()
    for side, sign in (("left", -1), ("right", 1)):
        body = turned(body, f"{side}UpperArm", Y, sign * 90)
        body = turned(body, f"{side}LowerArm", Y, sign * 60 * during(body, 1.0, 2.0))
    (finding,) = check(body).findings
    assert finding.rule == "arm_in_arm"
    assert span(finding) == approx((0.9, 2.1), abs=0.1)


@pytest.mark.parametrize("fps", [24.0, 120.0])
def test_a_body_that_drifts_slides_both_feet(fps):
    body = standing(fps)
    report = check(moved(body, X, 0.15 * rise(body, 1.0, 2.0)))
    assert places(report) == both_feet("foot_slide")
    assert report.travel_m_s is None
    for finding in report.findings:
        assert span(finding) == approx((1.0, 2.0), abs=0.07)
        assert finding.size == approx(15, abs=0.5)


def test_a_drift_through_the_whole_clip_is_not_taken_for_a_walk_in_place():
    body = standing()
    assert places(check(moved(body, Z, 0.1 * times_of(body)))) == both_feet("foot_slide")


def test_one_foot_slides_while_the_other_rests():
    body = standing()
    out = 7 * rise(body, 1.0, 1.5)
    (finding,) = check(turned(turned(body, "leftUpperLeg", Z, out), "leftFoot", Z, -out)).findings
    assert (finding.rule, finding.part) == ("foot_slide", "left foot")
    assert span(finding) == approx((1.0, 1.5), abs=0.07)


def test_a_pivot_is_not_a_slide():
    body = standing()
    assert check(turned(body, "leftUpperLeg", Y, 45 * rise(body, 1.0, 1.5))).findings == ()


def test_a_walk_that_outruns_its_steps_skates():
    walk = builtin("walk")
    report = check(moved(walk, Z, 0.3 * times_of(walk)))
    assert set(places(report)) == set(both_feet("foot_slide"))


def test_a_walk_in_place_is_judged_against_its_own_speed():
    walk, speed_m_s = walk_in_place()
    report = check(walk)
    assert report.findings == ()
    assert report.travel_m_s == approx(speed_m_s, rel=0.03)
    assert report.measures["foot_slide_cm_s"] < 3 * speed_m_s  # 3% of the travel
    slips = check(moved(walk, X, 0.2 * rise(walk, 0.8, 1.2))).findings
    assert {finding.rule for finding in slips} == {"foot_slide"}
    assert all(0.75 <= finding.start_s < finding.end_s <= 1.25 for finding in slips)


@pytest.mark.parametrize(
    ("rule", "metres"),
    [("foot_floating", 0.05), ("foot_floating", 0.25), ("foot_sunken", -0.05)],
)
def test_feet_off_the_floor_for_a_while(rule, metres):
    body = standing()
    report = check(moved(body, Y, metres * during(body, 1.0, 2.0)))
    assert places(report) == both_feet(rule)
    for finding in report.findings:
        assert span(finding) == approx((1.0, 2.0), abs=0.16)
        assert finding.size == approx(100 * abs(metres), abs=0.3)


@pytest.mark.parametrize(
    ("rule", "metres"),
    [
        ("foot_floating", 0.05),
        ("foot_floating", 0.4),
        ("foot_sunken", -0.05),
        ("foot_sunken", -1.0),
    ],
)
def test_a_whole_walk_off_the_floor_is_one_finding_a_foot(rule, metres):
    for walk in (resampled(builtin("walk"), 30.0), walk_in_place()[0]):
        report = check(moved(walk, Y, metres))
        assert places(report) == both_feet(rule)
        assert report.findings[0].size == approx(100 * abs(metres), abs=0.6)


def test_one_foot_that_hovers():
    body = standing()
    lift = 18 * during(body, 1.0, 2.0)
    for role, share in (("UpperLeg", -1), ("LowerLeg", 2), ("Foot", -1)):
        body = turned(body, f"right{role}", X, share * lift)
    (finding,) = check(body).findings
    assert (finding.rule, finding.part) == ("foot_floating", "right foot")
    assert span(finding) == approx((1.0, 2.0), abs=0.1)


@pytest.mark.parametrize("flight_s", [0.3, 0.9])
def test_a_jump_is_not_a_fault(flight_s):
    body = standing()
    flown = np.clip(times_of(body) - 1.0, 0.0, flight_s)
    assert check(moved(body, Y, 4.9 * flown * (flight_s - flown))).findings == ()


def test_a_leap_onto_a_box_is_not_a_fault():
    body = standing()
    flown = np.clip((times_of(body) - 1.0) / 0.6, 0.0, 1.0)
    body = moved(body, Y, 0.4 * flown + 1.5 * flown * (1 - flown))
    assert check(moved(body, Z, 0.6 * flown)).findings == ()


def test_sitting_with_dangling_feet_is_not_a_fault():
    body = standing()
    for side in ("left", "right"):
        body = turned(turned(body, f"{side}UpperLeg", X, -90), f"{side}LowerLeg", X, 90)
    assert check(moved(body, Y, -0.35)).findings == ()


@pytest.mark.parametrize("metres", [0.0, -1.05])
def test_a_swim_is_not_a_fault_above_or_under_zero(metres):
    body = turned(standing(), "hips", X, 85)
    body = turned(body, "leftUpperLeg", X, 15 * np.sin(6 * times_of(body)))
    report = check(moved(body, Y, metres))
    assert report.findings == ()
    assert bool(report.notes) == (metres < 0)


def test_a_lying_body_half_in_the_floor():
    body = turned(standing(), "hips", X, -90)
    hips_m = body.skeleton.rest.translations[body.humanoid.roles["hips"], 1]
    (finding,) = check(moved(body, Y, 0.15 - hips_m - 0.12 * during(body, 1.0, 2.0))).findings[:1]
    assert finding.rule == "body_sunken"
    assert span(finding) == approx((1.0, 2.0), abs=0.15)


def test_a_bare_skeleton_wears_the_mannequin():
    body = standing()
    body = turned(body, "leftUpperArm", Z, -112 * during(body, 1.0, 2.0))
    report = check(replace(moved(body, Y, 0.7), meshes=()))
    assert [finding.rule for finding in report.findings] == ["arm_in_body"]
    assert report.findings[0].limit == approx(3 * body.humanoid.height_m)
    assert "mannequin" in report.notes[0]

"""Buried limbs, wandering hands and touches of the face, planted in the figure of boxes."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from jostle._core.touch import Touch
from jostle._judge.check.clips import check
from jostle._judge.check.limits import Limits
from tests.judge.blocks import figure
from tests.judge.faults import builtin, clip_of, found, resampled, with_only


def _shin_in_belly(depth_m):
    """From 0.2 s to 0.5 s. The shin's mean radius is about 6 cm."""
    path = np.tile((0.12, 0.5, 0.0), (24, 1))
    path[6:16] = (0.0, 1.5, 0.21 - depth_m)
    return figure(frames=24, leftLowerLeg=path)


@pytest.mark.parametrize(
    ("depth_m", "source_m", "level"),
    [
        (0.029, 0.0, None),
        (0.04, 0.0, "warning"),
        (0.08, 0.0, "error"),
        (0.08, 0.04, None),
        (0.08, None, None),
        (0.11, None, "error"),
        (0.11, 0.04, "error"),
    ],
)
def test_a_buried_limb_by_its_depth_and_the_sources(depth_m, source_m, level):
    source = None if source_m is None else _shin_in_belly(source_m)
    findings = found(check(_shin_in_belly(depth_m), source), "limb_buried")
    assert [each.level for each in findings] == [level] * bool(level)
    for each in findings:
        assert (each.part, each.message) == ("left shin", "buried in the torso")
        assert (each.start_s, each.end_s, each.size) == approx((0.2, 0.5, 100 * depth_m), abs=1e-3)
        assert each.in_source == bool(source_m)


def test_crossed_legs_are_one_finding_of_the_rule_on_legs():
    report = check(figure(frames=6, leftFoot=(-0.12, 0.8, 0.1)), figure(frames=6))
    assert (len(found(report, "leg_in_leg")), found(report, "limb_buried")) == (1, [])


def test_a_hand_in_the_other_upper_arm_is_buried():
    report = check(figure(frames=6, leftHand=(-0.4, 1.59, 0.04)), figure(frames=6))
    (finding,) = found(report, "limb_buried")
    assert (finding.part, finding.message) == ("left hand", "buried in the right upper arm")


def test_upper_arms_that_press_on_the_chest_in_a_clap_pass():
    clap = resampled(builtin("clap"), 20.0, 2.4, 3.2)
    report = check(clap, clap)
    assert report.measures["buried"] > 0
    assert report.findings == ()


def _creeping(metres):
    """On the chest for three seconds, and down it by so much around the middle."""
    down = np.interp(np.arange(46), (20, 25), (0.0, metres))
    return figure(frames=46, fps=15.0, leftHand=(0.0, 1.5, 0.19) - np.outer(down, (0, 1, 0)))


def test_a_resting_hand_that_wanders():
    (finding,) = found(check(_creeping(0.1), _creeping(0.0)), "hand_wanders")
    assert (finding.part, finding.size) == ("left hand", approx(10, abs=0.01))
    assert finding.start_s < 20 / 15 < 25 / 15 < finding.end_s <= 25 / 15 + 1
    assert found(check(_creeping(0.05), _creeping(0.0)), "hand_wanders") == []
    assert found(check(_creeping(0.2), _creeping(0.1), source_start=0), "hand_wanders") == []


def test_a_hand_that_an_edit_moves_does_not_wander():
    result, pin = _creeping(0.1), Touch("left hand", "torso", 1.6, 3.0, 0.0, True, "pinned")
    result = with_only(result, replace(clip_of(result), touches=(pin,)))
    assert found(check(result, _creeping(0.0)), "hand_wanders") == []


@pytest.mark.parametrize(
    ("way", "x", "moved"), [(1, 0.04, False), (1, 0.07, True), (-1, 0.07, False)]
)
def test_the_face_is_held_closer_than_the_right_place(way, x, moved):
    result, source = (figure(frames=8, leftHand=(at, 1.85, way * 0.14)) for at in (x, 0.0))
    report = check(result, source)
    assert report.measures["right_place"] == 1
    assert ["face" in each.message for each in found(report, "touch_moved")] == [True] * moved
    lax = Limits.model_validate({"rules": {"touch_moved": {"face_deg": 45}}})
    assert found(check(result, source, limits=lax), "touch_moved") == []

"""What a source adds to a check."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from jostle._api.loading import load
from jostle._api.retargeting import retarget
from jostle._core.errors import JostleError, JostleWarning
from jostle._judge.check.clips import check
from jostle._judge.measures.measure import measure
from tests.judge.blocks import figure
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
    standing,
    times_of,
    turned,
)

ON_CHEST = (0.0, 1.5, 0.19)


def reaching(place, start=15, end=45):
    """The figure of boxes with its left hand on the chest, and at `place` in some frames."""
    path = np.tile(ON_CHEST, (60, 1))
    path[start:end] = place
    return figure(frames=60, leftHand=path)


def test_a_lost_touch():
    source, result = reaching(ON_CHEST), reaching((0.0, 1.5, 0.29))
    report = check(result, source)
    (finding,) = found(report, "touch_lost")
    assert (finding.part, finding.size) == ("left hand", approx(10, abs=0.01))
    assert (finding.start_s, finding.end_s) == approx((15 / 30, 44 / 30))
    assert "torso" in finding.message
    assert report.measures["touches_kept"] == 0.5


def test_a_buried_hand_is_one_finding_and_not_two():
    report = check(reaching((0.0, 1.4, 0.05)), reaching(ON_CHEST))
    assert places(report) == [("arm_in_body", "left hand")]
    assert (report.measures["penetrating"], report.measures["touches_kept"]) == (0.25, 0.5)


def test_a_touch_in_the_wrong_place():
    (finding,) = check(reaching((0.0, 1.15, 0.19), 0, 60), reaching(ON_CHEST)).findings
    assert (finding.rule, finding.part) == ("touch_moved", "left hand")
    assert finding.size == approx(35, abs=1)
    assert check(reaching((0.0, 1.42, 0.19), 0, 60), reaching(ON_CHEST)).findings == ()


def test_the_measures_are_those_of_the_benchmark():
    source = resampled(builtin("belly_pat"), 24.0)
    result = retarget(source, builtin("heavy"), method="direct").character
    report = check(result, source)
    assert report.measures == approx(
        measure(result, source, direct=result).figures.means(), abs=1e-4
    )
    assert report.measures["penetrating"] > 0.1
    assert found(report, "arm_in_body")


@pytest.mark.parametrize("fps", [24.0, None])
@pytest.mark.parametrize("bare", [False, True])
def test_a_cut_of_a_longer_source_is_found_at_any_rate(fps, bare):
    source = builtin("hands_on_hips")
    result = resampled(source, fps, 0.7, 2.7)
    report = check(result, replace(source, meshes=()) if bare else source)
    assert report.source_start_s == approx(0.7, abs=1e-6)
    assert report.findings == ()
    assert report.measures["touches_kept"] == 1


def test_a_start_that_is_given_is_used():
    source = builtin("hands_on_hips")
    report = check(resampled(source, 24.0, 0.0, 0.5), source, source_start=2.0)
    assert report.source_start_s == 2.0
    assert [each.part for each in found(report, "touch_lost")] == ["left hand", "right hand"]


def test_a_source_that_cannot_be_one_is_refused_or_doubted():
    long, short = standing(duration_s=1.0), standing(duration_s=0.5)
    with pytest.raises(JostleError, match=r"lasts 0\.50 s, less than the 1\.00 s"):
        check(long, short)
    for start_s in (-1.0, 0.8, float("nan")):
        with pytest.raises(JostleError, match=r"source_start=.* from 0 to 0\.50 s"):
            check(short, long, source_start=start_s)
    for role in ("leftUpperLeg", "rightUpperLeg", "spine"):
        long = turned(long, role, X, -100)
    with pytest.warns(JostleWarning, match="no span of it moves like"):
        check(short, long)


def test_a_slide_or_a_hover_that_was_performed_is_no_fault():
    body = standing()
    glide = moved(moved(body, Z, 0.3 * rise(body, 0.2, 0.8)), Y, 0.05 * during(body, 1.7, 2.3))
    assert {finding.rule for finding in check(glide).findings} == {"foot_slide", "foot_floating"}
    assert check(glide, glide).findings == ()
    assert places(check(glide, body)) == places(check(glide))


def test_a_fault_of_the_source_is_marked():
    body = standing()
    source = turned(body, "head", Y, 30 * (times_of(body) > 1))
    result = turned(source, "leftUpperArm", Z, 30 * (times_of(body) > 2))
    marks = [(finding.part, finding.in_source) for finding in check(result, source).findings]
    assert marks == [("head", True), ("left upper arm", False)]


def test_a_real_cut_is_found_in_its_bvh(data):
    take = load(data / "motions/cmu_12_01_walk.bvh")
    body = load(data / "characters/m2m_male.glb")
    result = retarget(take, body, method="direct", start=1.5, end=2.5, fps=30).character
    report = check(result, take)
    assert report.source_start_s == approx(1.5, abs=1e-3)
    assert report.measures["jerk"] == approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("clip", "expected"),
    [
        *((clip, []) for clip in ("Jump_Loop", "Jump_Start", "Punch_Jab", "Pistol_Shoot")),
        *((clip, []) for clip in ("Sprint_Loop", "Swim_Fwd_Loop", "Walk_Loop", "Jump_Land")),
        ("Pistol_Aim_Down", [("arm_in_body", "left forearm")]),
    ],
)
def test_hand_keyed_clips(hand_keyed, clip, expected):
    assert places(check(hand_keyed, clip=clip)) == expected


@pytest.fixture(scope="module")
def hand_keyed(data):
    return load(data / "characters/quaternius_mannequin_anims.glb")

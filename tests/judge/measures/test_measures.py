"""Each measure on faults planted in a figure of boxes."""

from dataclasses import replace

import numpy as np
import pytest

from jostle._body.parts import Part
from jostle._core.errors import JostleError
from jostle._judge.measures.figures import Figures, Tally, pooled
from jostle._judge.measures.measure import measure
from jostle._judge.measures.source import analyse_source
from tests.judge.blocks import FPS, figure


def _on_belly(gap_m, x=0.0, y=1.15, **options):
    return figure(leftHand=(x, y, 0.19 + gap_m), **options)


def _drifting(start, velocity_m_s, frames=4):
    return np.add(start, np.arange(frames)[:, None] / FPS * np.array(velocity_m_s))


@pytest.mark.parametrize(("gap_m", "touches"), [(0.019, 4), (0.021, 0)])
def test_a_touch_is_within_one_percent_of_height(gap_m, touches):
    assert measure(_on_belly(0), _on_belly(gap_m)).figures.touches_kept.count == touches


@pytest.mark.parametrize("scale", [1.0, 0.4])
@pytest.mark.parametrize(
    ("gap_m", "kept", "penetrating"),
    [(0.029, 1, 0), (0.031, 0, 0), (-0.029, 1, 0), (-0.031, 0, 0.5), (-0.15, 0, 0.5)],
)
def test_a_touch_is_lost_by_a_gap_or_by_sinking_in(gap_m, kept, penetrating, scale):
    figures = measure(_on_belly(gap_m, scale=scale), _on_belly(0)).figures
    assert figures.touches_kept.mean == kept
    assert figures.penetrating.mean == penetrating


def test_the_samples_say_what_went_wrong_and_where():
    arms = measure(figure(rightLowerArm=(0.6, 1.85, 0.0)), _on_belly(0)).arms
    assert np.flatnonzero(arms.touched[0, 0]).tolist() == [Part.TORSO]
    assert arms.gap_h[0].tolist() == [pytest.approx(0.66 / 2), np.inf]
    assert not arms.contacts.penetrating.any()

    contacts = measure(figure(rightLowerArm=(0.19, 1.85, 0.0)), _on_belly(0)).arms.contacts
    assert contacts.depth_h[0] == pytest.approx([0.0, 0.1 / 2], abs=1e-6)
    assert contacts.depth_in[0].tolist() == [-1, Part.HEAD]
    assert contacts.depth_by[0].tolist() == [-1, Part.RIGHT_FOREARM]


def test_a_buried_forearm_loses_the_touch_but_a_buried_upper_arm_does_not():
    source = _on_belly(0)
    assert measure(_on_belly(0, leftLowerArm=(0, 1.3, 0)), source).figures.touches_kept.mean == 0
    assert measure(_on_belly(0, leftUpperArm=(0, 1.3, 0)), source).figures.touches_kept.mean == 1


def test_touching_another_part_keeps_nothing():
    on_head = figure(leftHand=(0, 1.85, 0.14))
    assert measure(on_head, _on_belly(0)).figures.touches_kept == Tally(0, 4)


def test_a_clap_is_a_touch_of_both_hands_and_a_foot_is_no_touch():
    clap = figure(leftHand=(0.04, 1.3, 0.5), rightHand=(-0.04, 1.3, 0.5))
    assert measure(clap, clap).figures.right_place == Tally(8, 8)
    on_toes = figure(leftHand=(0.12, 0.05, 0.21))
    assert measure(on_toes, on_toes).figures.touches_kept.mean is None


@pytest.mark.parametrize(("rise_m", "right"), [(0.16, 1), (0.19, 0)])
def test_right_place_along_a_part(rise_m, right):
    measures = measure(_on_belly(0.01, y=1.15 + rise_m), _on_belly(0.01))
    assert measures.arms.along_error[0, 0, Part.TORSO] == pytest.approx(rise_m / 0.7, abs=0.01)
    assert measures.figures.right_place == Tally(4 * right, 4)


@pytest.mark.parametrize(("x", "right"), [(0.05, 1), (0.075, 0)])
def test_right_place_around_a_part(x, right):
    measures = measure(_on_belly(0.01, x=x), _on_belly(0.01, x=-x))
    expected = 2 * np.degrees(np.arctan2(x, 0.15))
    assert measures.arms.around_error_deg[0, 0, Part.TORSO] == pytest.approx(expected, abs=2)
    assert measures.figures.right_place.mean == right


def test_the_angle_wraps_round_the_back():
    left, right = (figure(leftHand=(x, 1.2, -0.2)) for x in (0.02, -0.02))
    assert measure(left, right).figures.right_place.mean == 1


def test_slide_is_the_speed_above_a_still_source_at_standard_size():
    source = figure(leftFoot=_drifting((0.12, 0.1, 0), (0, 0, 0.04)))
    result = figure(scale=0.5, leftFoot=_drifting((0.12, 0.1, 0), (0.1, 0, 0)))
    slide = measure(result, source).slide_cm_s
    assert slide[0] == pytest.approx([(0.1 - 0.04) / 2 * 175, 0.0], abs=1e-2)
    assert measure(figure(), source).figures.foot_slide_cm_s == Tally(0.0, 8)


def test_a_moving_foot_cannot_slide():
    source = figure(leftFoot=_drifting((0.12, 0.1, 0), (0, 0, 0.07)))
    result = figure(leftFoot=_drifting((0.12, 0.1, 0), (0, 0, 1.0)))
    assert measure(result, source).figures.foot_slide_cm_s == Tally(0.0, 4)


def test_floating_and_sinking_both_count():
    result = figure(leftFoot=(0.12, 0.14, 0), rightFoot=(-0.12, 0.08, 0))
    measures = measure(result, figure())
    assert measures.floor_h[0, :2] == pytest.approx([0.02, -0.01], abs=1e-6)
    assert measures.figures.floor_h == Tally(pytest.approx(8 * 0.015, abs=1e-5), 8)


def test_knees_and_hands_on_the_floor_count():
    source = figure(leftLowerLeg=(0.12, 0.01, -0.5), rightHand=(-0.4, 0.04, 0.4))
    result = figure(leftLowerLeg=(0.12, 0.11, -0.5), rightHand=(-0.4, 0.1, 0.4))
    expected = [0, 0, 0.05, np.nan, np.nan, 0.03]
    assert measure(result, source).floor_h[0] == pytest.approx(expected, abs=1e-5, nan_ok=True)


def test_a_hand_sunk_in_the_source_must_come_up_to_the_floor():
    sunk = figure(rightHand=(-0.4, -0.12, 0.4))
    assert measure(sunk, sunk).floor_h[0, 5] == pytest.approx(-0.08, abs=1e-5)


def test_a_raised_foot_is_held_to_its_scaled_height():
    source = figure(leftFoot=(0.12, 0.3, 0))
    kept = measure(figure(scale=0.5, leftFoot=(0.12, 0.3, 0)), source).figures
    assert (kept.raised_feet_h.mean, kept.floor_h.count) == (pytest.approx(0, abs=1e-3), 4)
    assert measure(figure(), source).figures.raised_feet_h.mean == pytest.approx(0.1, abs=1e-3)


def test_jerk_is_a_ratio_to_the_rotation_copy():
    def shaking(size_m):
        return figure(frames=9, leftHand=np.outer(size_m * (-1) ** np.arange(9), (1, 0, 0)) + 1)

    figures = measure(shaking(0.03), shaking(0.0), direct=shaking(0.01)).figures
    assert figures.jerk == pytest.approx(3.0, rel=1e-3)
    assert measure(shaking(0.03), shaking(0.0)).figures.jerk is None


def test_bone_error_is_the_mean_over_eight_bones():
    bent = figure(leftHand=(0.55, 1.55, 0.35))
    assert measure(bent, figure()).figures.bone_error_deg.mean == pytest.approx(90 / 8, abs=1e-3)


def test_an_analysis_is_reused_at_its_own_rate_and_results_may_have_another():
    source = analyse_source(_on_belly(0, frames=31), rate_hz=3)
    measures = measure(_on_belly(0, frames=61, fps=60.0), source)
    assert measures.times_s == pytest.approx([0, 1 / 3, 2 / 3, 1])
    assert measures.figures.touches_kept == Tally(4, 4)
    assert measure(_on_belly(0.1, frames=31), source).figures.touches_kept == Tally(0, 4)


def test_a_single_frame_and_a_body_with_no_hands_can_be_measured():
    whole = _on_belly(0, frames=1)
    handless = replace(whole, meshes=tuple(m for m in whole.meshes if "Hand" not in m.name))
    assert measure(handless, whole, direct=whole).figures.touches_kept == Tally()


def test_clips_of_unlike_length_are_refused():
    with pytest.raises(JostleError, match=r"lasts 1\.00 s but .* 0\.10 s"):
        measure(figure(frames=31), figure())


def test_pooling_weighs_by_samples():
    both = pooled([Figures(touches_kept=Tally(1, 1)), Figures(touches_kept=Tally(0, 3)), Figures()])
    assert both.means()["touches_kept"] == 0.25
    assert both.means()["floor_h"] is None

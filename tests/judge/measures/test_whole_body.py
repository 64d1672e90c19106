"""Buried limbs, wandering hands and repeatability, planted in the figure of boxes."""

from dataclasses import replace

import numpy as np
import pytest

from jostle._body.parts import Part
from jostle._core.clip import cut, poses
from jostle._judge.measures.burial import WAYS
from jostle._judge.measures.figures import Figures, Worst, pooled, worst
from jostle._judge.measures.measure import measure
from jostle._judge.measures.playback import take_of
from jostle._judge.measures.steadiness import change_h
from tests.judge.blocks import FPS, figure


@pytest.mark.parametrize(
    ("places", "way", "by", "inside", "depth_m"),
    [
        ({"leftUpperArm": (-0.1, 1.3, 0.15)}, 0, Part.LEFT_UPPER_ARM, Part.TORSO, 0.04),
        ({"leftHand": (-0.4, 1.59, 0.04)}, 1, Part.LEFT_HAND, Part.RIGHT_UPPER_ARM, 0.04),
        ({"leftLowerLeg": (0, 1.5, 0.16)}, 2, Part.LEFT_SHIN, Part.TORSO, 0.05),
        ({"leftFoot": (-0.12, 0.8, 0.1)}, 3, Part.LEFT_FOOT, Part.RIGHT_THIGH, 0.05),
    ],
)
def test_each_way_of_being_buried(places, way, by, inside, depth_m):
    measures = measure(figure(**places))
    burials = measures.burials
    assert measures.figures.buried.mean == 1
    assert burials.depth_h[0, 0, way] == pytest.approx(depth_m / 2, abs=1e-6), WAYS[way]
    assert (burials.depth_by[0, 0, way], burials.depth_in[0, 0, way]) == (by, inside)


@pytest.mark.parametrize(("depth_m", "buried"), [(0.029, 0), (0.031, 1)])
def test_buried_is_over_one_and_a_half_percent_of_height(depth_m, buried):
    assert measure(figure(leftLowerLeg=(0, 1.5, 0.21 - depth_m))).figures.buried.mean == buried


def test_the_shoulder_half_of_an_arm_and_the_hip_half_of_a_thigh_may_sink_in():
    sunk = figure(leftUpperArm=(0.06, 1.3, 0), rightUpperLeg=(-0.1, 1.24, 0))
    assert measure(sunk).figures.buried.mean == 0


@pytest.mark.parametrize(("depth_m", "buried"), [(0.079, 0), (0.081, 1)])
def test_only_the_depth_beyond_that_at_rest_counts(depth_m, buried):
    modelled = figure(leftLowerLeg=(0, 1.5, 0.16))
    rest = poses(modelled.skeleton, modelled.clips["take"], np.arange(1))[0]
    moved = figure(leftLowerLeg=(0, 1.5, 0.21 - depth_m))
    moved = replace(moved, skeleton=replace(moved.skeleton, rest=rest))
    assert measure(moved).figures.buried.mean == buried


def _straying(metres, role="leftHand", place=(0.9, 1.55, 0.0), **others):
    """Three seconds, with a step at 1.5 s."""
    path = np.add(place, np.outer(np.arange(91) >= 45, (0, 0, metres)))
    return figure(frames=91, **{role: path}, **others)


def test_wander_is_how_much_further_a_resting_wrist_strays():
    measures = measure(_straying(0.1), direct=_straying(0.04), rate_hz=1)
    assert measures.figures.wander_h.most == pytest.approx(0.03, abs=1e-6)
    starts, sides = np.nonzero(measures.wander_h > 0.01)
    assert (starts.min() / FPS, starts.max(), set(sides)) == (0.5, 44, {0})


@pytest.mark.parametrize(
    "copy",
    [_straying(0.06), _straying(0.06, "head", (0, 1.7, 0)), _straying(0.06, "hips", (0, 1, 0))],
)
def test_a_wrist_may_stray_while_the_copy_moves(copy):
    assert measure(_straying(0.3), direct=copy, rate_hz=1).figures.wander_h.most == 0


def test_the_worst_is_pooled_as_the_worst():
    each = [Figures(wander_h=Worst(0.03, 2)), Figures(), Figures(wander_h=Worst(0.01, 9))]
    assert pooled(each).means()["wander_h"] == 0.03
    assert Figures().means()["wander_h"] is None


def test_two_runs_are_compared_at_the_same_moments_away_from_the_ends():
    first = take_of(_straying(0.1), None)
    again = replace(first, clip=cut(first.clip, 1.0, fps=2 * FPS))
    assert worst(change_h(first, again, 1.0)).most == pytest.approx(0, abs=1e-5)
    change = change_h(first, take_of(_straying(0.16), None))
    assert np.nanmax(change, axis=0) == pytest.approx([0.03, 0], abs=1e-6)
    assert np.isnan(change[[7, 83]]).all()
    assert not np.isnan(change[8:83]).any()

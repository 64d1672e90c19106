"""The sit-ups and the kick boxing. That `jostle check` passes them is tested with the gestures."""

import numpy as np
import pytest

from jostle._body.parts import Part
from jostle._core.easing import FPS, frame_at
from tests.motion.builtin.test_self_touches import FEET, played


def place(take, role):
    return take.world.translations[:, take.roles[role]]


@pytest.mark.parametrize("name", ["sit_up", "kick"])
def test_it_loops_and_always_rests_on_the_floor(name):
    take = played(name)
    assert np.abs(take.points(0) - take.points(-1)).max() < 0.002
    lowest = [take.points(frame)[:, 1].min() for frame in take.frames[::12]]
    assert np.abs(lowest).max() < 0.003


@pytest.mark.parametrize("preset", ["average", "child"])
def test_a_sit_up_rises_from_the_floor_over_still_feet(preset):
    take = played("sit_up", preset)
    height = take.character.humanoid.height_m
    head = place(take, "head")[:, 1] / height
    assert head[0] < 0.12
    assert head[frame_at(1.2)] > 0.33
    assert np.ptp(place(take, "leftFoot"), axis=0).max() < 1e-4
    seat = ~np.isin(take.surface.parts, [*FEET, Part.HEAD])
    for frame in take.frames[:160:20]:
        assert abs(take.points(frame)[seat, 1].min()) < 0.003


def test_each_kick_is_high_and_fast_over_the_other_foot():
    take = played("kick")
    for time_s, side, other in ((1.53, "right", "left"), (2.68, "left", "right")):
        frame, foot = frame_at(time_s), place(take, side + "Foot")
        assert foot[frame, 1] > 0.8
        assert np.linalg.norm(foot[frame - 5] - foot[frame - 6]) * FPS > 4.0
        assert np.hypot(*(place(take, "hips") - place(take, other + "Foot"))[frame, ::2]) < 0.12

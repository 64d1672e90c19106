"""The built-in motions that use furniture, on the real skin."""

import numpy as np
import pytest

from jostle._body.mannequin import PRESETS
from jostle._body.parts import Part
from jostle._contact.world.room import Room
from jostle._core import quat
from jostle._core.easing import FPS, frame_at
from jostle._core.errors import JostleError
from jostle._core.solid_queries import gaps_to
from jostle._motion.builtin import MOTIONS, builtin_motion
from tests.motion.builtin.test_self_touches import FEET, played


def gaps_m(name, prop, frames, parts=tuple(Part)):
    """(frames, vertices): from some parts' skin to one prop."""
    take = played(name)
    room, own = Room({prop: take.character.props[prop]}), np.isin(take.surface.parts, parts)
    points = [take.points(frame)[own] for frame in frames]
    return gaps_to(room.solids, room.placements(np.divide(frames, FPS))[:, 0], points, 0.02)[0]


@pytest.mark.parametrize("name", ["sit_chair", "climb_stairs", "lift_box"])
def test_nothing_goes_through_the_furniture(name):
    for prop in played(name).character.props:
        assert gaps_m(name, prop, played(name).frames[::10]).min() > -0.003


def test_the_seat_and_the_back_rest_on_the_chair():
    for part, span_s in ((Part.LEFT_THIGH, (3.1, 6.8)), (Part.TORSO, (4.4, 5.7))):
        frames = [frame_at(time) for time in np.linspace(*span_s, 6)]
        assert gaps_m("sit_chair", "chair", frames, [part]).min(axis=1).max() < 0.003


def test_the_feet_take_each_tread_in_turn_and_stay_put_on_it():
    take, frames = played("climb_stairs"), range(frame_at(2.0), frame_at(5.6), 2)
    down = []
    for foot, heights in zip(FEET, ([0.17, 0.51, 0.68], [0.34, 0.68]), strict=True):
        points = np.array([take.points(frame)[take.surface.parts == foot] for frame in frames])
        on = gaps_m("climb_stairs", "stairs", frames, [foot]) < 3e-4
        assert np.unique(points[on][:, 1].round(2)) == pytest.approx(heights)
        assert np.linalg.norm(np.diff(points, axis=0)[on[1:] & on[:-1]], axis=1).max() < 2e-3
        down.append(on.any(axis=1) | (points[..., 1].min(axis=1) < 3e-4))
    assert np.any(down, axis=0).all()


def test_the_box_goes_from_the_floor_to_the_table_between_both_palms():
    box, (hold,) = played("lift_box").character.props["box"], MOTIONS["lift_box"].holds_s
    assert box.translations[[0, -1], 1] == pytest.approx([0.0, 0.72], abs=1e-4)
    assert quat.angle_between(*box.rotations[[0, -1]]) < 1e-3
    frames = [frame_at(time) for time in np.linspace(*hold, 12)]
    for hand in (Part.LEFT_HAND, Part.RIGHT_HAND):
        assert np.abs(gaps_m("lift_box", "box", frames, [hand]).min(axis=1)).max() < 0.001


def test_another_body_is_sent_to_retarget():
    with pytest.raises(JostleError, match="made for the average body; retarget it"):
        builtin_motion("sit_chair", PRESETS["child"])

"""Supports found from the motion alone."""

from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._apps.showing.found_supports import with_supports
from jostle._body.parts import skin_of
from jostle._cli.inspect import _support_lines
from jostle._contact.supports.finding import supports_in
from jostle._core.prop import corners_at
from jostle._show.viewer.values import Panel
from tests.body.grounding.takes import STANDING, jump, keyed, lowest_m, posed, shifted, squat
from tests.contact.supports.takes import found, ladder, played, sits, stairs, stoops, there_and_back
from tests.support.bodies import clip_of, world


def deepest_m(body, support):
    skin, poses = skin_of(body), world(body)
    points = np.vstack([skin.posed(poses[i]) for i in range(0, clip_of(body).frames, 6)])
    points = support.frame.into(points)
    return max(np.minimum(points - b.low, b.high - points).min(axis=1).max() for b in support.boxes)


@pytest.mark.parametrize("is_bare", [False, True])
def test_a_seat_is_under_the_sitter_and_faces_their_way(is_bare):
    body = sits(0.45, 0.0)
    (seat,) = found(replace(body, meshes=()) if is_bare else body)
    assert seat.name == "seat 1"
    assert seat.height_m == pytest.approx(0.45, abs=0.03)
    assert seat.frame.origin == pytest.approx([0.0, 0.0, -0.4], abs=0.02)
    assert seat.frame.heading == pytest.approx(0.0, abs=0.02)
    assert seat.spans_s == (pytest.approx((1.7, 5.0), abs=0.15),)
    assert deepest_m(body, seat) < 0.025


def test_sitting_down_again_is_the_same_seat_and_feet_drawn_up_are_on_no_step():
    body = there_and_back(sits(0.6, 0.2))
    (seat,) = found(played(body, np.tile(np.arange(clip_of(body).frames), 2)))
    assert len(seat.spans_s) == 2


def test_a_clip_that_ends_as_the_body_lands_has_its_seat():
    assert [each.name for each in found(played(sits(0.45, 0.0), np.arange(56)))] == ["seat 1"]


def test_up_and_down_again_are_the_same_treads():
    body = there_and_back(stairs(0.17, 3))
    (flight,) = found(body)
    assert flight.labels == [f"stairs 1 tread {k}" for k in (1, 2, 3)]
    assert [box.top_m for box in flight.tops] == pytest.approx([0.17, 0.34, 0.51], abs=0.01)
    assert flight.going_m == pytest.approx(0.3, abs=0.04)
    assert flight.frame.heading == pytest.approx(0.0, abs=0.02)


def test_stairs_that_are_only_descended_point_up_them():
    (flight,) = found(shifted(stairs(-0.17, 3), np.full(clip_of(stairs(-0.17, 3)).frames, 0.51)))
    assert (flight.kind, len(flight.tops)) == ("stairs", 3)
    assert np.cos(flight.frame.heading) == pytest.approx(-1.0, abs=0.01)


def test_a_steep_flight_is_a_ladder():
    (flight,) = found(ladder())
    assert flight.name == "ladder 1"
    assert [box.top_m for box in flight.tops] == pytest.approx([0.3, 0.6, 0.9], abs=0.01)


@pytest.mark.parametrize(("height_m", "name"), [(0.3, "step 1"), (0.6, "ledge 1")])
def test_what_is_jumped_onto(height_m, name):
    (box,) = found(jump(height_m))
    assert (box.name, box.height_m) == (name, pytest.approx(height_m, abs=0.01))


def test_arms_that_prop_the_body_are_on_a_table():
    body = stoops(15.0)
    (table,) = found(body)
    assert table.name == "table 1"
    assert table.height_m == pytest.approx(lowest_m(body, "LEFT_HAND")[0], abs=0.015)
    assert deepest_m(body, table) < 0.025


def test_takes_on_the_floor_have_none():
    held_squat = played(squat(), np.minimum(np.arange(120), 45))
    up = keyed({0: (0, 0), 0.5: (0.2, 0.3), 3: (0.2, 0.3)})
    on_one_leg = posed(0 * up + (0, STANDING), np.zeros(2), up)
    for body in (held_squat, on_one_leg, jump(), stairs(0.0, 3), stoops(75.0)):
        assert found(body) == []


def test_inspect_lists_them_with_the_lines_to_copy():
    report = jostle.inspect(stairs(0.17, 3)).as_json()
    (flight,) = report["supports"]
    assert (flight["steps"], flight["rise_m"]) == (3, pytest.approx(0.17, abs=0.005))
    lines = _support_lines(report)
    assert "stairs 1  3 steps, rise 17 cm" in lines[2]
    assert lines[-2:] == ["furniture:", "  - {for: stairs 1, use: stairs.glb}"]


def test_the_viewer_shows_them_on_its_floor_unless_there_is_a_set():
    body = shifted(sits(0.45, 0.0), np.full(151, 2.0))
    (seat,) = supports_in(body, clip_of(body), 2.0)
    scene = with_supports(Panel(body, "sits")).character
    top_m = corners_at(scene.props["found seat 1"], np.zeros(1))[..., 1].max()
    assert top_m == pytest.approx(seat.height_m, abs=0.005)
    assert lowest_m(*scene.cast.values())[0] == pytest.approx(0.0, abs=0.005)
    assert [event.label for event in scene.timelines["found seat 1"].events] == ["seat 1"]
    panel = Panel(replace(body, props=scene.props), "furnished")
    assert with_supports(panel) is panel

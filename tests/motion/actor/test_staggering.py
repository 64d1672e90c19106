"""Pushes that an actor takes on its feet, and the set that stops it."""

import numpy as np
import pytest

import jostle
from benchmarks.actor_pushes import REAL, Push, outcome, recovery
from jostle import Activity, Actor
from jostle._body.props.furniture import stairs, table
from jostle._body.props.shapes import block, prop_of
from jostle._core import quat
from jostle._core.prop import placed
from jostle._judge.push.levels import direction_vector, impulse_of_level
from tests.motion.actor.test_gait import body, joints, run_for
from tests.support.actors import recorded

STANDING = Activity()


def impulse(level, direction_deg=0.0):
    return impulse_of_level(level) * direction_vector(direction_deg)


def wall(at, size):
    return prop_of("wall", [block(at, size, "#999999")])


@pytest.mark.parametrize(
    "push",
    [
        Push("walk", 1, 90, 0.1),
        Push("walk", 2, 180, 0.4),
        Push("walk", 4, -135, 0.7),
        Push("run", 1, -45, 0.3),
        Push("run", 3, 90, 0.8),
    ],
    ids=str,
)
def test_a_push_adds_its_momentum_and_the_gait_resumes(push):
    got = outcome(body(), push)
    assert got.error < 0.1
    assert got.faults == []
    assert got.dip_m < 0.1
    assert got.resumed
    assert not got.fell


@pytest.mark.parametrize("name", ["heavy", "cartoon"])
def test_other_proportions_gain_the_same_velocity(name):
    got = outcome(jostle.load(f"builtin:{name}"), Push("run", 1, 90, 0.1))
    assert got.error < 0.05
    assert got.faults == []


@pytest.mark.parametrize("direction_deg", [0, 90, 180])
@pytest.mark.parametrize("change_m_s", [1.17, 2.76])
def test_a_stagger_is_no_squat(change_m_s, direction_deg):
    assert recovery(body(), change_m_s, direction_deg).dip_m < 0.045


@pytest.mark.parametrize("change_m_s", [0.19, 0.3, 0.55, 1.17, 2.19])
def test_steps_and_travel_are_those_of_real_people(change_m_s):
    got = recovery(body(), change_m_s)
    steps, start, end, length, travel = next(r for k, r in REAL.items() if got.peak_m_s <= k[1])
    assert steps[0] <= got.steps <= steps[1]
    assert travel[0] <= got.travel_m <= travel[1]
    assert length is None or length[0] <= got.length_m <= length[1]
    if 0.2 < change_m_s < 0.6:  # harder pushes of real people took longer to give
        assert 0.25 < change_m_s / got.peak_m_s < 0.5
        assert start[0] <= got.start_s <= start[1]
        assert end[0] <= got.end_s <= end[1]
        assert got.dip_m < 0.035


def test_a_second_push_adds_to_the_first():
    actor = Actor(body())
    actor.push(impulse(2))
    run_for(actor, 0.6, STANDING)
    before = actor.velocity
    actor.push(impulse(2, 90))
    run_for(actor, 8 / 60, STANDING)
    assert before[2] > 1.0
    assert actor.velocity - before == pytest.approx(impulse(2, 90) / 75, abs=0.1)


@pytest.mark.parametrize(
    ("speed", "levels", "direction_deg", "falls"),
    [
        *((0.0, [level], way, level > 5) for level in (5, 7) for way in (0, 90, 180)),
        (4.0, [5], 0, True),
        (0.0, [4, 4], 180, True),
    ],
)
def test_steps_catch_only_so_much(speed, levels, direction_deg, falls):
    actor, activity = Actor(body()), Activity(velocity=(0, 0, speed))
    run_for(actor, 1.5, activity, fps=20)
    for level in levels:
        actor.push(impulse(level, direction_deg))
        run_for(actor, 0.3, activity, fps=20)
    assert actor.state == ("falling" if falls else "staggering")


@pytest.mark.parametrize("direction_deg", [180, 90])
def test_one_who_braces_is_moved_less(direction_deg):
    travels = []
    for activity in (STANDING, Activity(brace_for=-direction_vector(direction_deg) * 3)):
        actor = Actor(body())
        run_for(actor, 1.2, activity, fps=30)
        actor.push(impulse(2, direction_deg))
        travels.append(np.linalg.norm(run_for(actor, 2.0, activity, fps=30), axis=1).max())
    assert 0.1 < travels[1] < 0.5 * travels[0]


def test_where_a_push_lands_bends_and_turns_the_trunk():
    def chest_after(at):
        actor = Actor(body())
        actor.push(impulse(2), at=at)
        return joints(recorded(actor, 0.2))["upperChest"].rotations[-1]

    high, low = (quat.rotate(chest_after((0, y, -0.1)), [0, 1, 0])[2] for y in (1.4, 0.6))
    assert low < -0.1 < 0.1 < high
    left, right = (quat.rotate(chest_after((x, 1.4, 0)), [0, 0, 1])[0] for x in (0.2, -0.2))
    assert left < -0.15 < 0.15 < right


@pytest.mark.parametrize(
    ("prop", "axis", "surface_m"),
    [(wall((0, 1.2, 1.3), (4, 2.4, 0.1)), 2, 1.25), (placed(table(), (0, 0, 1.5)), 1, 0.75)],
    ids=["wall", "table"],
)
def test_a_stagger_ends_with_its_hands_on_what_is_in_the_way(prop, axis, surface_m):
    actor = Actor(body(), world=prop)
    actor.push(impulse(3))
    take = recorded(actor, 2.5)
    assert 0.7 < actor.place[2] < 1.0
    for hand in ("leftHand", "rightHand"):
        wrist = joints(take)[hand].translations
        assert wrist[50, axis] == pytest.approx(surface_m, abs=0.07)
        assert wrist[50, 2] > 1.1
        assert wrist[-1, 2] < 1.1
    assert not jostle.check(jostle.Scene("set", {"actor": take}, props={"prop": prop})).findings


def test_a_run_stops_in_a_corner():
    walls = [wall((0, 1.2, 3), (9, 2.4, 0.1)), wall((2, 1.2, 0), (0.1, 2.4, 9))]
    places = run_for(Actor(body(), world=walls), 4.0, Activity(velocity=(3, 0, 3)), fps=20)
    assert places.max(axis=0) == pytest.approx([1.62, 0, 2.62], abs=0.06)


def test_a_door_and_a_stair_are_no_obstacles():
    world = [wall((x, 1.2, -1), (2, 2.4, 0.1)) for x in (-1.4, 1.4)]
    actor = Actor(body(), heading_deg=180, world=[*world, placed(stairs(), (0, 0, -1.5))])
    assert run_for(actor, 4.0, Activity(velocity=(0, 0, -0.7)), fps=20)[-1, 2] < -2.5


@pytest.mark.parametrize("far_m", [2.0, 2.4])
def test_a_long_frame_does_not_carry_a_falling_head_into_a_wall(far_m):
    actor = Actor(body(), world=wall((0, 1.2, far_m + 0.05), (4, 2.4, 0.1)))
    actor.push((0, 0, 350))
    head = joints(recorded(actor, 1.6, fps=10))["head"].translations
    assert head[:, 2].max() < far_m - 0.1

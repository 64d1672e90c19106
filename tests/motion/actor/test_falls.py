"""An actor falls, gets up, sits down and stands up."""

import math
from functools import cache

import numpy as np
import pytest

import jostle
from jostle import Activity, Actor, Playing
from jostle._body.mass import centre_of_mass, mass_model
from jostle._body.parts import Part
from jostle._core.clip import sample
from jostle._core.scene import played
from jostle._core.skeleton import forward_kinematics
from tests.support.bodies import joints, with_only
from tests.support.falls import FALL_RULES, fallen, impulse, seat_gap_h, skin_points

DOWN_AND_UP = ["steady", "falling", "lying", "rising", "steady"]
CHAIR = Activity(sit_on=(0.0, 0.45, 0.0), face=(0.0, 0.0, 9.0))


@cache
def body(name="average"):
    return jostle.load(f"builtin:{name}")


def run(actor, seconds, activity=None, fps=20):
    for _ in range(round(seconds * fps)):
        actor.step(1 / fps, activity or Activity())


def until(actor, state, activity=None, fps=20):
    for _ in range(12 * fps):
        if actor.state == state:
            return
        run(actor, 1 / fps, activity, fps)
    raise AssertionError(f"it is still {actor.state}")


def at(actor, role):
    return jostle.world_pose(actor.character, actor.pose, role).translations.copy()


@pytest.mark.parametrize(
    ("name", "direction", "speed"), [("average", 45, 1.3), ("heavy", 180, 0.0), ("child", 270, 0.0)]
)
def test_a_fall_ends_on_the_floor_and_then_standing(name, direction, speed):
    fall = fallen(body(name), 7, direction, speed, at_s=0.1 + speed)
    assert fall.states == DOWN_AND_UP
    assert abs(fall.lying_gap_h) < 0.015
    assert fall.stands
    assert [f for f in jostle.check(fall.take).findings if f.rule in FALL_RULES] == []


@pytest.mark.parametrize("direction", [0, 90, 180])
def test_its_place_and_velocity_stay_true_and_it_lies_the_way_that_it_was_pushed(direction):
    actor, mass = Actor(body()), mass_model(body())
    run(actor, 0.1)
    actor.push(push := impulse(body(), 7, direction))
    way, gone = push / np.linalg.norm(push), np.zeros(3)
    for _ in range(8 * 30):
        pose = actor.step(1 / 30)
        gone += actor.velocity / 30
        centre = centre_of_mass(mass, forward_kinematics(body().skeleton, pose))
        assert np.linalg.norm((centre - actor.place)[::2]) < 0.1
        if actor.state == "lying":
            assert (at(actor, "head") - at(actor, "hips")) @ way > 0.5
    assert actor.place @ way > 1.2
    assert np.linalg.norm(gone - actor.place) < 0.15


def test_it_falls_alike_at_any_frame_rate():
    ends = []
    for fps in (20, 240):
        actor = Actor(body())
        actor.push(impulse(body(), 7, 180))
        until(actor, "lying", fps=fps)
        ends.append(at(actor, "head"))
    assert np.linalg.norm(ends[0] - ends[1]) < 0.25


def test_hands_that_bear_it_stay_where_they_are():
    actor = Actor(body())
    actor.push(impulse(body(), 7, 0))
    until(actor, "rising")
    before, chest = at(actor, "leftHand"), at(actor, "chest")
    run(actor, 0.85)
    assert np.linalg.norm(at(actor, "leftHand") - before) < 0.02
    assert at(actor, "chest")[1] > chest[1] + 0.2


def test_pushes_at_any_instant_are_taken_and_it_goes_back_to_its_errand():
    random, actor = np.random.default_rng(3), Actor(body())
    errand = Activity(go_to=(0.0, 0.0, 0.0))
    for wait_s in (0.4, 1.6, 3.4, 4.8, 5.2):
        actor.push(push := impulse(body(), 7, random.uniform(0, 360)))
        before = actor.velocity
        run(actor, 0.15, errand)
        assert (actor.velocity - before) @ push > 0.0
        assert actor.state in ("falling", "lying")
        run(actor, wait_s, errand)
        assert skin_points(body(), actor.pose, list(Part))[:, 1].min() > -0.05
    run(actor, 16.0, errand)
    assert actor.state == "steady"
    assert np.linalg.norm(actor.place) < 0.1


def test_clips_are_chosen_by_how_it_falls_and_lies():
    take = fallen(body(), 7, 0).take

    def seconds_to_rise(direction, *clips):
        actor, steps = Actor(body(), fall_clips=clips), 0
        actor.push(impulse(body(), 7, direction))
        until(actor, "rising")
        while actor.state == "rising" and steps < 200:
            run(actor, 0.05)
            steps += 1
        run(actor, 0.7)
        assert at(actor, "head")[1] > 1.5
        return steps / 20

    quick = Playing(take, rate=2.0)
    assert seconds_to_rise(20, quick) < 0.7 * seconds_to_rise(20)
    assert seconds_to_rise(180, quick) == seconds_to_rise(180)


def test_a_clip_that_reels_before_it_drops_is_joined_at_the_drop():
    take = fallen(body(), 7, 180).take
    hips = joints(take, "hips")[:, 0, 1]
    sagged_s, times_s = (hips < 0.72).argmax() / played(take).fps, np.arange(150) / 30
    held_s = np.minimum(times_s, sagged_s) + np.maximum(times_s - sagged_s - 1.0, 0.0)
    reeling = with_only(take, sample(played(take), held_s, 30.0))
    actor = Actor(body(), fall_clips=[Playing(reeling)])
    actor.push(impulse(body(), 7, 180))
    run(actor, 0.9)
    assert at(actor, "hips")[1] < 0.4


def test_a_clip_with_no_fall_in_it_is_refused():
    with pytest.raises(jostle.JostleError, match="neither falls"):
        Actor(body(), fall_clips=[Playing(fallen(body(), 1, 0).take)])


@pytest.mark.parametrize(("name", "share"), [("average", 0.3), ("heavy", 0.5), ("child", 0.85)])
def test_the_character_s_own_flesh_meets_the_seat(name, share):
    assert abs(seat_gap_h(body(name), share)) < 0.012


def test_it_walks_round_a_seat_and_sits_with_its_feet_planted_until_it_is_told_to_go():
    actor = Actor(body(), at=(0.1, 0.0, -1.5))
    for _ in range(200):
        if actor.state == "steady":
            run(actor, 0.05, CHAIR)
            assert np.linalg.norm(actor.place) > 0.3
    foot = at(actor, "leftFoot")
    run(actor, 2.5, CHAIR)
    assert actor.state == "sitting"
    assert np.linalg.norm(actor.place) < 0.15
    assert abs(math.remainder(actor.heading_deg, 360)) < 12
    actor.push(impulse(body(), 3, 90))
    run(actor, 0.5, CHAIR)
    assert np.linalg.norm(at(actor, "leftFoot") - foot) < 0.01
    run(actor, 5.0, Activity(sit_on=CHAIR.sit_on, go_to=(0.0, 0.0, 2.0)))
    assert actor.state == "steady"
    assert actor.place == pytest.approx((0, 0, 2), abs=0.06)


def test_half_way_down_it_stands_again_without_reaching_the_seat():
    actor, heights = Actor(body(), at=(0.0, 0.0, 0.4)), []
    until(actor, "sitting", CHAIR)
    run(actor, 0.7, CHAIR)
    for _ in range(30):
        run(actor, 0.05)
        heights.append(at(actor, "hips")[1])
    assert 0.65 < min(heights) < 0.9
    assert heights[-1] > 0.94
    assert actor.state == "steady"
    assert np.abs(np.diff(heights)).max() < 0.05


def test_a_seat_over_its_head_is_refused():
    with pytest.raises(jostle.JostleError, match="over its head"):
        Actor(body()).step(0.1, Activity(sit_on=(0.0, 45.0, 1.0)))

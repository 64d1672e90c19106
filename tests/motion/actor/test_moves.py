"""Jumps, stamps, stances and football, on the character's real skin."""

from functools import cache

import numpy as np
import pytest

import jostle
from jostle import Activity, Gesture
from jostle._body.parts import Part, skin_of
from jostle._core.skeleton import forward_kinematics
from tests.support.actors import recorded

RADIUS_M = 0.11
NEAR, GOAL = (0.1, RADIUS_M, 0.6), (2, 0, 9)


@cache
def body(name="average"):
    return jostle.load(f"builtin:{name}")


class Take:
    """An actor that is asked for a gesture over a span, which resolves at 2 s."""

    def __init__(self, name, span_s=(0.2, 9.0), *, on="average", speed=0.0, fps=60, **given):
        push = given.pop("push", (None, None))
        self.fps, self.worlds, self.actor = fps, [], jostle.Actor(body(on))

        def script(actor, t):
            if t > 0.0:
                self.worlds.append(forward_kinematics(body(on).skeleton, actor.pose))
            if t == push[0]:
                actor.push(push[1])
            gestures = [Gesture(name, resolves_in_s=2.0 - t, **given)]
            velocity = (0, 0, speed) if speed and t < 2.7 else None
            return Activity(gestures=gestures * (span_s[0] <= t < span_s[1]), velocity=velocity)

        self.character = recorded(self.actor, 4.0, script, fps)

    def track(self, role):
        joint = self.character.humanoid.roles[role]
        return np.array([world.translations[joint] for world in self.worlds])

    def apart(self):
        return self.track("leftFoot") - self.track("rightFoot")

    def feet(self, time_s):
        skin = skin_of(self.character)
        points = skin.posed(self.worlds[round(time_s * self.fps)])
        return points[np.isin(skin.parts, (Part.LEFT_FOOT, Part.RIGHT_FOOT))]

    def gap_m(self, time_s, centre):
        return np.linalg.norm(self.feet(time_s) - centre, axis=1).min() - RADIUS_M

    def faults(self):
        return [(f.rule, f.part, f.worst_s) for f in jostle.check(self.character).findings]


@pytest.mark.parametrize(
    ("name", "at", "given"),
    [
        ("shoot", NEAR, {"side": "right"}),
        ("pass", NEAR, {"side": "left", "on": "child"}),
        ("shoot", (0.5, RADIUS_M, 2.2), {"side": "left", "on": "child"}),
        ("shoot", (0.0, RADIUS_M, 4.4), {"side": "right", "speed": 3.2, "span_s": (0.9, 9)}),
        ("pass", NEAR, {"side": "right", "on": "heavy", "fps": 20}),
        ("trap", NEAR, {"side": "right"}),
    ],
)
def test_the_foot_meets_the_ball_where_and_when_it_is_told(name, at, given):
    take = Take(name, aim=GOAL, at=at, **given)
    assert abs(take.gap_m(2.0, at)) < 0.025
    assert min(take.gap_m(time_s, at) for time_s in np.arange(1.0, 1.85, 0.1)) > 0.0
    if name != "trap":
        foot, met = take.track(f"{given['side']}Foot"), 2 * take.fps
        assert (foot[met + 1] - foot[met - 1])[2] * take.fps / 2 > 1.8
        assert foot[round(1.89 * take.fps), 1] > foot[0, 1] + 0.06


def test_a_ball_that_is_too_far_to_meet_on_time_is_kicked_late():
    at = (0.0, RADIUS_M, 3.5)
    take = Take("shoot", (1.5, 9.0), aim=GOAL, at=at)
    assert take.gap_m(2.0, at) > 1.0
    assert min(take.gap_m(time_s, at) for time_s in np.arange(2.5, 3.0, 1 / 60)) < 0.0


def test_a_kick_that_is_called_off_winds_up_and_leaves_the_ball():
    take = Take("shoot", (0.2, 1.4), aim=(0, 0, 9))
    foot = take.track("rightFoot")
    assert foot[80, 2] < -0.15
    assert foot[:, 2].max() < 0.05
    assert foot[-1] == pytest.approx(foot[0], abs=0.07)


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("shoot", {"at": NEAR, "span_s": (0.2, 1.9)}),
        ("shoot", {"at": NEAR, "push": (1.9, (90, 0, 0))}),
        ("jump", {"push": (2.0, (0, 0, -90))}),
        ("jump", {"speed": 3.0, "span_s": (1.0, 1.9)}),
        ("stamp", {"speed": 1.3, "span_s": (1.0, 1.85)}),
    ],
)
def test_a_move_that_is_cut_short_neither_pops_nor_slides(name, given):
    take = Take(name, **given)
    assert take.faults() == []
    assert take.feet(3.9)[:, 1].min() < 0.005


def test_a_jump_crouches_and_then_falls_freely_about_its_resolution():
    take = Take("jump")
    height = take.track("hips")[:, 1]
    assert height[90:105].min() < height[0] - 0.12
    assert height.argmax() == pytest.approx(120, abs=1)
    assert 2 * np.polyfit(np.arange(-8, 9) / 60, height[112:129], 2)[0] == pytest.approx(-9.8, 0.1)
    assert take.feet(2.0)[:, 1].min() > 0.2


def test_a_runner_leaps_and_runs_on():
    take = Take("jump", (1.0, 9.0), speed=3.0)
    assert take.feet(2.0)[:, 1].min() > 0.2
    assert take.apart()[120, 2] < -0.4
    assert np.diff(take.track("hips")[100:160, 2]).min() * 60 > 2.4


def test_a_stamp_lands_at_its_resolution():
    height = Take("stamp", side="left").track("leftFoot")[:, 1]
    assert height[112] > height[0] + 0.15
    assert height[120] < height[0] + 0.01


def test_it_squares_up_to_its_aim_and_steps_back_from_it():
    take = Take("square_up", aim=(5, 1, 0))
    assert take.actor.heading_deg == pytest.approx(90.0, abs=12.0)
    assert abs(take.apart()[-1, 0]) > 0.15
    assert Take("back_off", aim=(5, 1, 0)).actor.place[0] < -0.3


def test_a_lunge_steps_in_with_its_blow_and_is_left_afterwards():
    take = Take("throw", (0.2, 2.1), aim=(0, 1, 9))
    apart = take.apart()[:, 2]
    assert apart[125] > 0.4
    assert abs(apart[-1]) < 0.1


def test_a_gesture_leaves_its_steps_out_on_the_way_somewhere():
    height = Take("joy", speed=1.3).track("hips")[:, 1]
    assert height.max() < height[0] + 0.01 < Take("joy").track("hips")[:, 1].max() - 0.2


@pytest.mark.parametrize("name", ["heavy", "cartoon"])
def test_a_turn_a_dribble_a_shot_and_joy_pass_the_check_one_after_another(name):
    def script(_, t):
        if t < 1.2:
            return Activity(face=(-5, 0, -5))
        if t < 3.2:
            return Activity(go_to=(-2, 0, -2), gestures=[Gesture("dribble")])
        shot = Gesture("shoot", aim=(-9, 0, -6), resolves_in_s=4.4 - t)
        return Activity(gestures=[shot] * (t < 5.2) + [Gesture("joy")] * (5.7 < t < 7.2))

    assert jostle.check(recorded(body(name), 7.6, script)).findings == ()


def test_a_dribbler_takes_shorter_steps():
    def strides(name):
        return np.ptp(Take(name, speed=2.6).apart()[100:160, 2])

    assert strides("dribble") < 0.95 * strides("nod")

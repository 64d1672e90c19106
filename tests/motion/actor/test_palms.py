from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle import Activity, Actor, Gesture, Reach
from jostle._core import quat
from tests.support.actors import recorded
from tests.support.bodies import builtin, joints


def palm(take, time_s, side):
    pose = jostle.world_pose(take, jostle.pose_at(take, time_s), f"{side} palm")
    return pose.translations, quat.rotate(pose.rotations, [0, -1, 0])


@pytest.mark.parametrize("body", ["heavy", "child", "cartoon"])
@pytest.mark.parametrize(
    ("at", "way"),
    [
        ((-0.08, 0.62, 0.26), (0, 0, 1)),
        ((-0.12, 0.1, 0.24), (0, -1, 0)),
        ((-0.36, 0.6, 0.05), (-1, 0, 0)),
    ],
)
def test_a_palm_goes_to_its_point_and_faces_its_way(body, at, way):
    actor, at = Actor(builtin(body)), np.multiply(at, builtin(body).humanoid.height_m)
    reaching = Activity(right_hand=Reach(at, way, "flat"))
    take = recorded(actor, 2.6, lambda _, time_s: reaching if 0 < time_s <= 1.5 else None, fps=30)
    place, facing = palm(take, 1.5, "right")
    assert place == pytest.approx(at, abs=1e-3)
    assert facing == pytest.approx(way, abs=1e-2)
    feet, hand = joints(take, "leftFoot", "rightFoot"), joints(take, "rightHand")[:, 0]
    assert np.abs(feet - feet[0]).max() < 0.015
    assert np.abs(np.diff(hand, 2, axis=0)).max() * 900 < 50
    assert hand[-1] == pytest.approx(hand[0], abs=0.08)


def test_a_walker_keeps_its_hands_on_what_it_carries():
    actor, box = Actor(builtin("thin")), np.zeros(3)
    for frame in range(100):
        box[:] = actor.place + np.array([0, 1.05, 0.35])
        left, right = (Reach(box + np.array([0.2 * k, 0, 0]), (-k, 0, 0)) for k in (1, -1))
        pose = actor.step(1 / 60, Activity(velocity=(0, 0, 1), left_hand=left, right_hand=right))
        assert frame < 40 or max(actor.missed_m) < 1e-3
    place = jostle.world_pose(actor.character, pose, "left palm").translations
    assert place == pytest.approx(left.at, abs=1e-3)
    assert actor.place[2] > 1.0


def test_a_palm_finds_its_point_from_a_raised_floor():
    stage, at = replace(jostle.load_prop("builtin:box"), scales=[20, 0.5, 20]), (0.2, 1.35, 0.4)
    actor = Actor(builtin("average"), world=stage)
    take = recorded(actor, 0.8, Activity(left_hand=Reach(at)), fps=30)
    assert actor.place[1] == pytest.approx(0.2, abs=0.01)
    assert palm(take, 0.8, "left")[0] == pytest.approx(at, abs=1e-3)


def test_it_says_how_far_short_it_falls():
    actor, at = Actor(builtin("average")), (0.2, 1.3, 3.0)
    take = recorded(actor, 1.5, Activity(left_hand=Reach(at)), fps=30)
    miss_m = np.linalg.norm(palm(take, 1.5, "left")[0] - at)
    assert actor.missed_m == pytest.approx((miss_m, 0), abs=1e-3)
    assert 2.0 < miss_m < 2.6


def test_it_is_there_on_time_and_goes_smoothly_to_another_point():
    first, second = (Reach((x, 1.25, 0.4), ease_s=0.3) for x in (0.35, -0.05))

    def script(_, time_s):
        return Activity(left_hand=second if time_s > 0.5 else first if time_s > 0 else None)

    take = recorded(builtin("average"), 1.4, script)
    assert palm(take, 0.3, "left")[0] == pytest.approx(first.at, abs=2e-3)
    assert palm(take, 1.4, "left")[0] == pytest.approx(second.at, abs=2e-3)
    assert np.abs(np.diff(joints(take, "leftHand")[25:], axis=0)).max() < 0.045


def test_a_ball_is_picked_up_with_the_arm_clear_of_the_knee():
    top = (0.0, 0.1, 0.38)

    def script(_, t):
        return Activity(gestures=[Gesture("pick_up", at=top, resolves_in_s=1.0 - t)] * (t > 0.1))

    take = recorded(builtin("heavy"), 2.0, script)
    assert palm(take, 1.0, "right")[0] == pytest.approx(top, abs=0.04)
    assert jostle.check(take).findings == ()


def test_a_hand_that_has_let_go_is_on_time_for_its_next_reach():
    def script(_, t):
        at, due_s = ((-0.1, 1.6, 0.4), 0.6) if t < 2.0 else ((-0.4, 1.0, 0.3), 2.6)
        gesture = Gesture("take", at=at, resolves_in_s=due_s - t)
        return Activity(gestures=[gesture] * (t < due_s + 0.1 and not 0.7 < t < 2.0))

    take = recorded(builtin("average"), 2.6, script)
    assert palm(take, 2.6, "right")[0] == pytest.approx((-0.4, 1.0, 0.3), abs=0.005)

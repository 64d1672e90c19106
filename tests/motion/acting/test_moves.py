"""Football, whole-body moves, and hands that meet."""

import numpy as np
import pytest

from jostle._core import quat
from jostle._core.easing import FPS, frame_at
from jostle._motion.acting.cues import Gesture, Go, Look, Move, Script, Stages
from jostle._motion.acting.engine import act, act_together, rehearse
from jostle._motion.acting.reaching import palm_of
from tests.motion.acting.support import body, facing_at, faults, feet_skin

STAGES = Stages(0.2, 1.6, 2.0, 2.8)
RADIUS_M = 0.11


def gap_m(done, time_s, centre):
    (feet,) = feet_skin(done, [frame_at(time_s)])
    return np.linalg.norm(np.vstack(feet) - centre, axis=1).min() - RADIUS_M


@pytest.mark.parametrize(
    ("name", "kind", "side", "at"),
    [
        ("average", "shoot", "right", (0.1, RADIUS_M, 0.6)),
        ("child", "pass", "left", (0.1, RADIUS_M, 0.6)),
        ("child", "shoot", "left", (0.5, RADIUS_M, 2.2)),
        ("average", "trap", "right", (0.1, RADIUS_M, 0.6)),
    ],
)
def test_the_foot_meets_the_ball_where_and_when_it_is_told(name, kind, side, at):
    move = Move(kind, STAGES, aim=(2, 0, 9), side=side, at=at)
    done = rehearse(Script(body(name), cues=[move]), 3.0)
    (touch,) = done.ball
    assert (touch.kind, touch.time_s, touch.side) == (kind, 2.0, side)
    assert touch.centre == pytest.approx(at)
    assert abs(gap_m(done, 2.0, at)) < 0.035
    assert min(gap_m(done, time_s, at) for time_s in np.arange(1.0, 1.85, 0.1)) > 0.0
    if kind != "trap":
        foot = done.frames[f"{side}Foot"].translations
        assert (foot[121] - foot[119])[2] * FPS / 2 > 1.8
        assert foot[113, 1] > foot[0, 1] + 0.06


def test_a_kick_that_is_called_off_winds_up_and_leaves_the_ball():
    move = Move("shoot", Stages(0.2, 1.6, 2.0, 2.8, 1.4), aim=(0, 0, 9))
    done = rehearse(Script(body(), cues=[move]), 3.0)
    foot = done.frames["rightFoot"].translations
    assert done.ball == ()
    assert foot[frame_at(1.3), 2] < -0.2
    assert foot[:, 2].max() < 0.05
    assert foot[-1] == pytest.approx(foot[0], abs=0.03)


def test_a_dribbled_ball_is_touched_each_stride_and_then_kicked_from_where_it_stops():
    cues = [Go(0, 4, (1, 0, 6), ball_radius_m=RADIUS_M), Move("pass", Stages(5, 6, 6.4, 7))]
    done = rehearse(Script(body(), cues=cues), 7.0)
    *touches, rest, kick = done.ball
    assert len(touches) >= 4
    assert max(abs(gap_m(done, each.time_s, each.centre)) for each in touches) < 0.05
    assert (rest.kind, kick.kind) == ("rest", "pass")
    assert kick.centre == pytest.approx(rest.centre)


def test_a_jump_crouches_and_then_falls_freely_about_its_resolution():
    done = rehearse(Script(body(), cues=[Move("jump", STAGES)]), 3.0)
    height = done.frames["hips"].translations[:, 1]
    assert height[90:105].min() < height[0] - 0.12
    assert height.argmax() == pytest.approx(120, abs=1)
    assert 2 * np.polyfit(np.arange(-8, 9) / FPS, height[112:129], 2)[0] == pytest.approx(-9.8, 0.1)
    assert min(foot[:, 1].min() for foot in feet_skin(done, [120])[0]) > 0.2


def test_a_stamp_lands_at_its_resolution():
    done = rehearse(Script(body(), cues=[Move("stamp", STAGES, side="left")]), 3.0)
    lift = done.frames["leftFoot"].translations[:, 1] - done.frames["leftFoot"].translations[0, 1]
    assert lift[112] > 0.15
    assert lift[120] < 0.01


def test_it_squares_up_to_its_aim_and_steps_back_from_it():
    cues = [
        Move("square_up", STAGES, aim=(5, 0, 0)),
        Move("step_back", Stages(4, 4, 4, 5), aim=(5, 0, 0)),
    ]
    done = rehearse(Script(body(), cues=cues), 6.0)
    assert facing_at(done, 2.0) == pytest.approx(90.0, abs=12.0)
    assert done.place.points[-1, 0] < -0.3
    assert faults(done) == []


def test_a_stance_that_a_jump_interrupts_is_left_afterwards():
    cues = [Move("lunge", STAGES, aim=(0, 0, 9)), Move("jump", Stages(2.3, 2.6, 3.0, 3.6))]
    done = rehearse(Script(body(), cues=cues), 6.0)
    apart = done.frames["leftFoot"].translations - done.frames["rightFoot"].translations
    assert np.linalg.norm(apart[frame_at(2.2)]) > 0.45
    assert np.linalg.norm(apart[-1]) == pytest.approx(np.linalg.norm(apart[0]), abs=0.04)


@pytest.mark.parametrize("name", ["child", "giant"])
def test_the_head_turns_to_a_point_from_the_bodys_own_height(name):
    point = np.array([1.0, 1.75, 3.0])
    done = act(Script(body(name), cues=[Look(0.0, point)]), 1.5)
    head = done.frames["head"][-1]
    sight = quat.unit(point - head.translations)
    assert np.degrees(np.arccos(quat.rotate(head.rotations, [0, 0, 1]) @ sight)) < 9.0


@pytest.mark.parametrize(
    ("a", "b", "apart_m"), [("giant", "child", 1.0), ("heavy", "average", 1.7)]
)
def test_a_high_five_lands_between_unlike_or_distant_partners(a, b, apart_m):
    def script(name, z, heading_deg, partner):
        five = Gesture("high_five", STAGES, partner=partner)
        return Script(body(name), (0, 0, z), heading_deg, [five])

    cast = act_together({a: script(a, 0.0, 0.0, b), b: script(b, apart_m, 180.0, a)}, 3.5)
    palms = []
    for done in cast.values():
        hand = done.frames["rightHand"][120]
        palm = palm_of(done.character, "right")
        palms.append(hand.translations + quat.rotate(hand.rotations, palm))
        assert faults(done) == []
    assert np.linalg.norm(palms[0] - palms[1]) < 0.01


def test_a_ball_is_picked_up_with_the_arm_clear_of_the_knee():
    top, heavy = np.array([0.0, 0.1, 0.38]), body("heavy")
    cue = Gesture("pick_up", Stages(0.1, 0.7, 1.0, 1.9), at=top)
    done = act(Script(heavy, cues=[cue]), 2.0)
    hand = done.frames["rightHand"][frame_at(1.0)]
    palm = hand.translations + quat.rotate(hand.rotations, palm_of(heavy, "right"))
    assert palm == pytest.approx(top, abs=0.04)
    assert faults(done) == []

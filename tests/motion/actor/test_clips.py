from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import jostle
from jostle import Activity, Actor, Gesture, Playing
from jostle._api.push_react import react
from jostle._body.mass import centre_of_mass, mass_model
from jostle._core import quat
from jostle._core.clip import cut, poses
from jostle._core.scene import played
from jostle._judge.push.levels import assumed_mass_kg
from tests.support.actors import recorded
from tests.support.bodies import acted, builtin, joints, with_only, world

FEET = ("leftFoot", "rightFoot")


@cache
def clap():
    return with_only(builtin("clap"), cut(played(builtin("clap")), 0.0, 1.6, fps=30.0))


@cache
def stride(root_motion="keep", speed=1.1):
    """Two steps of an actor's own walk, as a loop."""
    take = recorded(builtin("average"), 5.0, Activity(velocity=(0, 0, speed)))
    apart = np.diff(joints(take, *FEET)[..., 2], axis=1)[:, 0]
    first, last = np.flatnonzero((apart[:-1] < 0) & (apart[1:] >= 0))[-2:] / 60
    options = {"start": first, "end": last, "loop": True, "root_motion": root_motion}
    return jostle.retarget(take, take, **options).character


def assert_smooth(take, most_m_s2=130.0):
    assert np.abs(np.diff(joints(take, "hips", "head", *FEET), 2, axis=0)).max() * 3600 < most_m_s2
    assert not {finding.rule for finding in jostle.check(take).findings} & {"foot_slide", "pop"}


def test_with_nothing_else_asked_it_is_the_clip_as_retargeted():
    body, playing = builtin("heavy"), Playing(clap(), loop=False)
    take = recorded(body, 1.6, Activity(playing=playing), fps=30)
    made = jostle.retarget(clap(), body, loop=False).character
    assert np.abs(world(take).translations - world(made).translations).max() < 1e-5


def test_a_clip_plays_from_where_the_actor_stands_and_loops_carry_it_on():
    actor = Actor(builtin("average"), at=(2, 0, 1), heading_deg=90)
    take = recorded(actor, 3.0, Activity(playing=Playing(stride())))
    assert actor.place == pytest.approx([2 + 3.0 * 1.1, 0, 1], abs=0.15)
    assert actor.heading_deg == pytest.approx(90, abs=3)
    assert 0 <= actor.clip_s < played(stride()).duration_s
    assert_smooth(take)


def test_a_cycle_on_the_spot_is_carried_at_the_rate_of_its_feet():
    actor, playing = Actor(builtin("average")), Playing(stride("in-place"))
    take = recorded(actor, 4.5, Activity(playing=playing, go_to=(0, 0, 2.5), speed=0.8))
    assert actor.place == pytest.approx([0, 0, 2.5], abs=0.06)
    knees = quat.angle_between(*(world(take).rotations[80:175, j] for j in (6, 7)))
    own = quat.angle_between(*(world(stride()).rotations[:, j] for j in (6, 7)))
    assert knees.max() == pytest.approx(own.max(), abs=0.01)
    assert_smooth(take)


@pytest.mark.parametrize(("at_s", "impulse_ns"), [(0.5, (0, 0, 90)), (0.8, (70, 0, 0))])
def test_a_push_adds_to_a_clips_momentum_and_the_clip_goes_on(at_s, impulse_ns):
    actor, activity, log = Actor(builtin("average")), Activity(playing=Playing(stride())), []

    def script(actor, time_s):
        if len(log) == round(60 * at_s):
            actor.push(impulse_ns)
        log.append((*actor.velocity, actor.clip_s or 0.0))
        return activity

    take, frame = recorded(actor, 4.0, script), round(60 * at_s)
    log = np.array(log)
    change = np.divide(impulse_ns, assumed_mass_kg(actor.character))
    assert log[frame + 8, :3] - log[frame, :3] == pytest.approx(change, abs=0.2)
    assert np.ptp(log[frame + 1 : frame + 20, 3]) == 0 < np.ptp(log[-20:, 3])
    assert actor.heading_deg == pytest.approx(0, abs=3)
    assert_smooth(take)


def test_a_gesture_takes_one_arm_and_leaves_the_rest_of_the_clip():
    playing, roles = Playing(stride()), builtin("average").humanoid.roles
    plain, greeting = (
        recorded(builtin("average"), 1.0, Activity(playing=playing, gestures=gestures))
        for gestures in ([], [Gesture("greet", side="right")])
    )
    assert joints(greeting, "rightHand")[-1, 0, 1] > 1.3
    assert np.abs(joints(greeting, *FEET) - joints(plain, *FEET)).max() < 2e-3
    arm = [roles[f"left{bone}"] for bone in ("UpperArm", "LowerArm", "Hand")]
    ours, theirs = (jostle.pose_at(take, 1.0).rotations[arm] for take in (greeting, plain))
    assert quat.angle_between(ours, theirs).max() < 1e-3


def test_upper_only_claps_over_the_gait():
    activity = Activity(playing=Playing(clap(), upper_only=True), velocity=(0, 0, 1))
    take = recorded(clap(), 1.5, activity, fps=30)
    ours, theirs = (
        np.linalg.norm(np.diff(joints(each, "leftHand", "rightHand"), axis=1), axis=-1)[:46]
        for each in (take, clap())
    )
    assert np.abs(ours - theirs).max() < 2e-3
    assert joints(take, *FEET)[-1, :, 2].min() > 0.5


def test_a_pose_from_the_games_player_comes_through_with_its_morphs_and_other_bones():
    actor = Actor(builtin("average"))
    tip, smile = actor.character.skeleton.names.index("headTip"), next(iter(actor.step(0).morphs))
    for frame in range(20):
        given = jostle.pose_at(clap(), frame / 30)
        given.rotations[tip] = quat.about([0, 0, 1], 20.0)
        pose = actor.step(1 / 30, Activity(playing=replace(given, morphs={smile: 0.7})))
    assert quat.angle_between(pose.rotations, given.rotations)[[*range(51), tip]].max() < 1e-3
    assert pose.translations[0] == pytest.approx(given.translations[0], abs=1e-5)
    assert pose.morphs[smile] == pytest.approx(0.7, abs=0.01)
    for _ in range(30):
        pose = actor.step(1 / 30)
    assert pose.rotations[tip] == pytest.approx(quat.IDENTITY)
    assert pose.morphs[smile] == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("fps", [20, 60, 240])
def test_clips_and_the_gait_interrupt_each_other_without_a_jump(fps):
    walk, clapping = Activity(playing=Playing(stride())), Activity(playing=Playing(clap()))
    order = [Activity(velocity=(0.5, 0, 1)), walk, clapping, walk, Activity(), clapping]
    take = recorded(builtin("average"), 3.5, lambda _, time_s: order[int(time_s / 0.6)], fps)
    speeds = np.linalg.norm(np.diff(world(take).translations, axis=0), axis=-1) * fps
    assert speeds.max() < 6.0
    assert speeds[:, 0].max() < 1.8


@pytest.mark.parametrize(("at", "change"), [(60, (0.0, 0.0, 0.6)), (75, (1.2, 0.0, 0.0))])
def test_a_push_in_a_clip_keeps_its_momentum_through_the_hand_over(at, change):
    body, walk = builtin("average"), Activity(playing=Playing(stride()))

    def script(actor, time_s):
        if round(time_s * 60) == at:
            actor.push(assumed_mass_kg(body) * np.array(change))
        return walk

    centre = centre_of_mass(mass_model(body), world(recorded(body, 1.7, script)))
    velocity = 60 * np.diff(centre[at - 2 :, ::2], axis=0)
    assert velocity[9] - velocity[0] == pytest.approx(change[::2], abs=0.05)
    assert 60 * np.abs(np.diff(velocity[9:], axis=0)).max() < 10.0


def test_a_clip_that_ends_on_the_move_comes_to_a_stand():
    actor = Actor(builtin("average"))
    take = recorded(actor, 3.5, Activity(playing=Playing(stride(), loop=False)))
    assert np.linalg.norm(actor.velocity) < 0.02
    assert np.abs(np.diff(joints(take, *FEET)[-1], axis=0))[0, 1:].max() < 0.15
    assert_smooth(take)


def keyed(count, role, axis, frames, degrees):
    turns_deg = np.outer(np.interp(np.arange(count), frames, degrees), axis)
    return acted(builtin("average"), count, **{role: turns_deg})


def after_standing(playing, **orders):
    return lambda _, time_s: Activity(playing=playing if time_s > 0.09 else None, **orders)


def test_a_stick_at_rest_leaves_a_clip_its_travel():
    actor, playing = Actor(builtin("average")), Playing(stride(), loop=False)
    recorded(actor, 1.0, Activity(playing=playing, velocity=(0, 0, 0)), fps=30)
    assert actor.place[2] == pytest.approx(1.1, abs=0.15)


def test_a_flip_keeps_its_own_legs_and_is_carried_along():
    flip = keyed(30, "hips", (1, 0, 0), (8, 26), (0, 360))
    actor = Actor(builtin("average"))
    take = recorded(actor, 1.0, after_standing(Playing(flip), velocity=(0, 0, 1)), fps=30)
    head, foot = joints(take, "head", "leftFoot")[..., 1].T
    assert (foot - head).max() > 1.2
    assert actor.place[2] > 0.4


def test_a_knee_that_is_twisted_in_a_clip_gets_there_gradually():
    splayed = acted(builtin("average"), 20, leftLowerLeg=(0, 40, 0))
    take = recorded(splayed, 0.8, after_standing(Playing(splayed)))
    turns = poses(take.skeleton, played(take)).rotations[:, take.humanoid.roles["leftLowerLeg"]]
    twists_deg = np.degrees(quat.to_rotvec(turns)[:, 1])
    assert np.abs(np.diff(twists_deg)).max() < 4
    assert twists_deg[-1] == pytest.approx(40, abs=3)


def test_a_quick_clip_is_not_lost_in_its_blend():
    jab = keyed(20, "rightLowerArm", (0, 1, 0), (5, 8, 15), (130, 10, 130))
    take = recorded(jab, 0.4, after_standing(Playing(jab, loop=False)), fps=30)
    ours, theirs = (np.diff(joints(each, "hips", "rightHand"), axis=1) for each in (take, jab))
    assert ours[3 + 8] == pytest.approx(theirs[8], abs=0.05)


def test_a_planted_foot_stays_while_a_cycle_is_steered_round_a_bend():
    playing = Playing(stride("in-place"))

    def script(_, time_s):
        angle = 2.5 * max(time_s - 1.5, 0.0)
        return Activity(playing=playing, velocity=(1.1 * np.sin(angle), 0, 1.1 * np.cos(angle)))

    feet = joints(recorded(builtin("average"), 3.5, script), *FEET)[120:]
    speeds = np.linalg.norm(np.diff(feet[..., ::2], axis=0), axis=-1) * 60
    assert np.median(speeds.min(axis=1)) < 0.1


def test_a_run_that_is_sent_slowly_shortens_its_stride_and_keeps_its_beat():
    actor, playing = Actor(builtin("average")), Playing(stride("in-place", 4.0))
    activity = Activity(playing=playing, velocity=(0, 0, 2.4))
    recorded(actor, 2.5, activity, fps=20)
    before_s = actor.clip_s
    actor.step(0.1, activity)
    lasts_s = played(playing.source).duration_s
    assert (actor.clip_s - before_s) % lasts_s == pytest.approx(0.085, abs=0.005)
    take = recorded(actor, 1.0, activity)
    ours, theirs = (np.diff(joints(each, *FEET), axis=1) for each in (take, playing.source))
    assert ours[..., 2].max() / theirs[..., 2].max() == pytest.approx(0.6 / 0.85, abs=0.06)


def test_a_loop_can_be_pushed_after_its_first_round():
    hips = joints(react(stride(), level=2, direction_deg=90, at=2.0), "hips")[:, 0]
    assert hips[120] - hips[0] == pytest.approx([0, 0, 2.2], abs=0.15)
    assert hips[-1, 0] > 0.4

import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle import Activity, Actor, Gesture, Playing, Reach
from jostle._core import quat
from tests.support.actors import recorded
from tests.support.bodies import builtin, joints

DT = 1 / 60


def busy(other=(2.0, 1.5, 2.0)):
    return Activity(
        go_to=(1, 0, 6),
        look_at=other,
        gestures=[Gesture("greet")],
        left_hand=Reach((0.3, 1.1, 0.5)),
        playing=Playing(builtin("clap"), upper_only=True),
    )


def test_a_step_allocates_nothing():
    actor, activity = Actor(builtin("clap")), busy(Actor(builtin("average"), at=(2, 0, 2)))
    first = actor.step(DT, activity)
    tracemalloc.start()
    for frame in range(200):
        if frame == 50:
            actor.push((60, 0, 0))
        assert actor.step(DT, activity) is first
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < first.rotations.nbytes


@pytest.mark.parametrize("plays", [False, True])
def test_a_push_shows_in_the_next_frame(plays):
    twins = [Actor(builtin("clap")), Actor(builtin("clap"))]
    activities = [Activity(playing=Playing(builtin("clap")) if plays else None)] * 2
    for _ in range(10):
        jostle.step_all(twins, activities, DT)
    twins[0].push((80, 0, 0))
    pushed, left = jostle.step_all(twins, activities, DT)
    ours, theirs = (jostle.world_pose(builtin("clap"), p, "head") for p in (pushed, left))
    assert ours.translations[0] - theirs.translations[0] > 1e-3


def test_step_all_gives_what_each_step_would():
    body, activity = builtin("clap"), busy()
    together, alone = ([Actor(body, seed=k) for k in range(3)] for _ in range(2))
    for _ in range(20):
        poses = jostle.step_all(together, [activity] * 3, DT, threads=2)
        for actor, pose in zip(alone, poses, strict=True):
            assert np.array_equal(actor.step(DT, activity).rotations, pose.rotations)


def test_a_recording_is_saved_with_its_morphs(tmp_path):
    take = recorded(builtin("average"), 0.8, Activity(gestures=[Gesture("joy", quiet=True)]), 30)
    jostle.save(take, tmp_path / "take.glb")
    ours, read = (jostle.pose_at(each, 0.8) for each in (take, jostle.load(tmp_path / "take.glb")))
    assert max(ours.morphs.values()) > 0.3
    assert {key: read.morphs[key] for key in ours.morphs} == pytest.approx(ours.morphs, abs=0.02)


def test_uneven_steps_are_recorded_at_the_clips_rate():
    body = builtin("average")
    recorder, time_s = jostle.Recorder(body, fps=20), 0.0
    for dt_s in (0.0, 0.013, 0.2, 0.07, 0.0, 0.217):
        pose, time_s = jostle.pose_at(body, 0), time_s + dt_s
        pose.translations[0, 2] = 2 * time_s
        recorder.add(pose, dt_s)
    assert joints(recorder.character(), "hips")[:, 0, 2] == pytest.approx(np.arange(11) / 10)


def test_poses_blend_and_are_read_in_the_world():
    body = builtin("average")
    rest, roles = jostle.pose_at(body, 0), body.humanoid.roles
    raised = replace(jostle.pose_at(body, 0), morphs={("face", "smile"): 0.8})
    raised.rotations[roles["leftUpperArm"]] = quat.about([0, 0, 1], 80.0)
    half = jostle.blend_poses(rest, raised, 0.5)
    assert half.morphs == {("face", "smile"): 0.4}
    shoulder, hand = (jostle.world_pose(body, half, part) for part in ("leftUpperArm", "leftHand"))
    way = [math.cos(math.radians(40)), math.sin(math.radians(40)), 0]
    assert quat.unit(hand.translations - shoulder.translations) == pytest.approx(way, abs=1e-6)
    assert jostle.world_pose(body, half).translations[roles["leftHand"]] == pytest.approx(
        hand.translations
    )
    x, y, _ = (
        jostle.world_pose(body, rest, "left palm").translations
        - jostle.world_pose(body, rest, "leftHand").translations
    )
    assert 0.03 < x < 0.1
    assert -0.03 < y < -0.005


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda a, b: a.step(-1.0), "dt_s=-1 is out of range"),
        (lambda a, b: a.step(math.nan), "dt_s=nan is out of range"),
        (lambda a, b: a.step(DT, {"go_to": (0, 0, 1)}), "give an Activity"),
        (lambda a, b: a.step(DT, Activity(go_to=(1, 2))), "is not a point; give x, y and z"),
        (lambda a, b: a.push((math.inf, 0, 0)), "is not a point"),
        (lambda a, b: a.step(DT, Activity(left_hand=Reach((0, 1, 0), (0, 0, 0)))), "no direction"),
        (lambda a, b: a.step(DT, Activity(playing=jostle.pose_at(b, 0)[1:])), "a row a joint"),
        (lambda a, b: Actor(b, heading_deg=math.nan), "is no angle"),
        (lambda a, b: Activity(gestures="wave"), "give a list"),
        (lambda a, b: Activity(go_to=(0, 0, 1), velocity=(0, 0, 1)), "give one of them"),
        (lambda a, b: Activity(left_hand=(0, 1, 0)), "give a Reach"),
        (lambda a, b: Activity(playing=builtin("clap")), "give a Playing"),
        (lambda a, b: Gesture("wave", 2), "from 0.0 to 1.0"),
        (lambda a, b: Reach((0, 1, 0), shape="claw"), "use relaxed, flat"),
        (lambda a, b: Playing(b), "holds no animation"),
        (lambda a, b: Playing(builtin("clap"), start_s=99), "start_s=99 is out of range"),
        (lambda a, b: jostle.Recorder(b).clip(), "add a pose first"),
        (lambda a, b: jostle.world_pose(b, a.step(DT), "left pam"), "such as left palm"),
        (lambda a, b: jostle.blend_poses(a.step(DT), a.step(DT)[1:], 0.5), "of one character"),
        (lambda a, b: jostle.step_all([a], [jostle.pose_at(b, 0)], DT), "give an Activity"),
    ],
)
def test_a_mistake_is_explained(mistake, message):
    with pytest.raises(jostle.JostleError, match=message):
        mistake(Actor(builtin("average")), builtin("average"))

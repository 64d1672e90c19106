import tracemalloc
from functools import cache

import numpy as np
import pytest

import jostle
from jostle._core import quat
from jostle._core.clip import cut, poses, sample
from jostle._core.skeleton import forward_kinematics, subtree
from jostle._judge.measures.measure import measure
from jostle._judge.measures.source import analyse_source
from jostle._motion.builtin import MOTIONS
from tests.support.bodies import acted, builtin, clip_of, with_only
from tests.support.streams import frames_of, gathered, shaken, streamed

DT = 1 / 90


@cache
def at_90(name):
    return with_only(builtin(name), cut(clip_of(builtin(name)), fps=90.0))


def places(character, pose, *roles):
    joints = [character.humanoid.roles[role] for role in roles]
    return forward_kinematics(character.skeleton, pose).translations[..., joints, :]


def wrists(pose):
    return places(builtin("heavy"), pose, "leftHand", "rightHand")


def run(name, given=None, steps_s=DT, **options):
    stream = jostle.Stream(at_90(name), builtin("heavy"), **options)
    return gathered(stream, frames_of(at_90(name)) if given is None else given, steps_s)


@cache
def clean(name):
    return run(name)


@pytest.mark.parametrize("quality", ["full", "wrists"])
def test_touches_are_kept_and_arms_stay_out(quality):
    result = streamed(at_90("belly_pat"), builtin("heavy"), quality=quality)
    figures = measure(result, at_90("belly_pat"), rate_hz=10).figures
    assert figures.touches_kept.mean >= 0.9
    assert figures.penetrating.mean == 0.0


def test_feet_stay_planted_and_a_seated_performer_keeps_the_copied_legs():
    walk, child = at_90("walk"), builtin("child")
    assert measure(streamed(walk, child), walk, rate_hz=1).figures.foot_slide_cm_s.mean < 0.2
    given = frames_of(walk)[:60]
    given.translations[:, walk.humanoid.roles["hips"], 1] -= 0.4
    low = {legs: gathered(jostle.Stream(walk, child, legs=legs), given, DT) for legs in (0, 1)}
    assert places(child, low[1], "leftFoot")[..., 1].min() > 0.0
    assert places(child, low[0], "leftFoot")[..., 1].max() < -0.05


@pytest.mark.parametrize("drift_s", [0.0, 0.2])
@pytest.mark.parametrize("name", ["clap", "facepalm"])
def test_with_two_centimetres_of_noise_touches_meet_and_do_not_flicker(name, drift_s):
    motion, given = at_90(name), shaken(at_90(name), 0.02, seed=5, drift_s=drift_s)
    error = places(motion, given, "leftHand") - places(motion, frames_of(motion), "leftHand")
    assert 0.015 < error.std() < 0.025
    result = streamed(motion, builtin("heavy"), given, close_gaps_m=0.04)
    arms = measure(result, analyse_source(motion)).arms
    for start_s, end_s in MOTIONS[name].holds_s:
        held = slice(round(start_s / DT), round(end_s / DT) + 1)
        assert arms.kept[held][arms.touching[held]].all()


def test_uneven_steps_and_dropped_frames_change_little():
    motion, random = at_90("hands_on_hips"), np.random.default_rng(0)
    frames = np.cumsum(random.choice([1, 1, 1, 2, 3, 8], 150))
    frames = frames[frames < clip_of(motion).frames]
    result = run("hands_on_hips", frames_of(motion)[frames], np.diff(frames, prepend=0) * DT)
    assert np.abs(wrists(result) - wrists(clean("hands_on_hips")[frames])).max() < 0.02


def test_a_clean_pose_is_not_filtered():
    body = builtin("average")
    swing = 40 * np.sin(np.arange(90) * DT * 9)[:, None] * [0, 1, 0]
    motion = acted(body, 90, 90.0, leftUpperArm=swing)
    result = gathered(jostle.Stream(motion, body, legs=False), frames_of(motion), DT)
    miss = places(body, result, "leftHand") - places(body, frames_of(motion), "leftHand")
    assert np.abs(miss).max() < 1e-4


@pytest.mark.parametrize("junk", [np.nan, np.inf, 0.0, 1e300])
def test_junk_is_held_through_and_forgotten(junk):
    given = frames_of(at_90("belly_pat"))
    given.rotations[:2] = given.rotations[120:130] = junk
    given.translations[120:130] = junk
    steps_s = np.full(len(given.rotations), DT)
    steps_s[[140, 141, 142]] = np.nan, 0.0, -1.0
    result = run("belly_pat", given, steps_s)
    assert np.isfinite(result.translations).all()
    assert np.allclose(np.linalg.norm(result.rotations, axis=-1), 1.0)
    assert np.abs(wrists(result) - wrists(clean("belly_pat")))[240:].max() < 0.01


def test_lost_fingers_relax_and_come_back_without_a_pop():
    motion, heavy = at_90("pinch"), builtin("heavy")
    hand = motion.humanoid.roles["leftHand"]
    fingers = np.setdiff1d(np.flatnonzero(subtree(motion.skeleton, hand)), hand)
    given = frames_of(motion)
    given.rotations[130:240, fingers] = np.nan
    result, knuckle = run("pinch", given), heavy.humanoid.roles["leftIndexIntermediate"]
    bend = np.degrees(quat.angle_between(result.rotations[:, knuckle], quat.IDENTITY))
    assert bend[140] == pytest.approx(bend[129], abs=3)
    assert bend[235] < bend[129] - 10
    assert np.abs(np.diff(bend)).max() < 5
    assert np.abs(result.rotations - clean("pinch").rotations)[275, knuckle].max() < 0.02


def test_after_a_teleport_or_a_cut_the_next_pose_is_right():
    motion, stream = at_90("hands_on_hips"), jostle.Stream(at_90("hands_on_hips"), builtin("heavy"))
    gathered(stream, frames_of(at_90("arms_crossed"))[:250], DT)
    given = frames_of(motion)[200:201]
    given.translations[:, motion.humanoid.roles["hips"], 0] += 50.0
    result, wanted = gathered(stream, given, DT), clean("hands_on_hips")[200:201]
    roles = "leftHand", "rightHand", "leftFoot", "rightFoot"
    miss = places(builtin("heavy"), result, *roles) - places(builtin("heavy"), wanted, *roles)
    assert np.abs(miss - miss.mean(axis=1)).max() < 0.02
    assert set(stream.touching) >= {("left hand", "torso"), ("right hand", "torso")}
    stream.reset()
    assert stream.touching == ()


def test_a_source_body_gives_a_bare_skeleton_its_shape():
    made = jostle.retarget(at_90("belly_pat"), builtin("heavy"), fps=30).character
    bare = with_only(type(made)(made.name, made.skeleton, humanoid=made.humanoid), clip_of(made))
    kept = [
        measure(streamed(bare, builtin("thin"), source_body=body), made, rate_hz=5).figures
        for body in (None, builtin("heavy"))
    ]
    assert kept[0].touches_kept.mean < 0.5 < 0.9 < kept[1].touches_kept.mean


def test_the_eyes_turn_as_the_performers_do():
    motion = acted(builtin("average"), 1, leftEye=[0, 20, 0])
    pose = jostle.Stream(motion, builtin("cartoon")).step(jostle.pose_at(motion, 0.0), DT)
    eye = pose.rotations[builtin("cartoon").humanoid.roles["leftEye"]]
    assert np.allclose(eye, quat.from_rotvec(np.radians([0, 20, 0])), atol=1e-5)


def test_many_on_threads_equal_each_alone():
    names = "belly_pat", "clap", "facepalm", "pinch", "belly_pat"
    streams = [jostle.Stream(at_90(name), builtin("heavy")) for name in names]
    given = [frames_of(at_90(name)) for name in names]
    for frame in range(150):
        results = jostle.step_all(streams, [each[frame] for each in given], DT, threads=3)
    for name, result in zip(names, results, strict=True):
        assert np.array_equal(result.rotations, clean(name).rotations[149])


def test_a_step_holds_no_memory_and_reuses_its_arrays():
    stream, given = jostle.Stream(at_90("clap"), builtin("heavy")), frames_of(at_90("clap"))
    given = [given[frame] for frame in range(200)]
    first = stream.step(given[0], DT)
    tracemalloc.start()
    for pose in given:
        assert stream.step(pose, DT) is first
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < first.rotations.nbytes


def test_pose_at_interpolates_and_holds_the_ends():
    motion = builtin("clap")
    clip = clip_of(motion)
    between = poses(motion.skeleton, sample(clip, np.array([1.004]), clip.fps))[0]
    assert np.array_equal(jostle.pose_at(motion, 1.004).rotations, between.rotations)
    assert np.allclose(jostle.pose_at(motion, 99).rotations, frames_of(motion).rotations[-1])
    assert len(jostle.pose_at(builtin("thin"), 0).rotations) == len(builtin("thin").skeleton)


def test_mistakes_are_named():
    stream, pose = jostle.Stream(builtin("clap"), builtin("heavy")), frames_of(builtin("clap"))[0]
    for call, message in (
        (lambda: stream.step(jostle.Pose(pose.translations[1:], pose.rotations[1:]), DT), "a row"),
        (lambda: stream.step(jostle.Pose(pose.rotations, pose.translations), DT), "a row"),
        (lambda: jostle.step_all([stream, stream], [pose, pose], DT), "twice"),
        (lambda: jostle.step_all([stream], [], DT), "0 poses"),
        (lambda: jostle.Stream(builtin("clap"), builtin("thin"), quality="best"), "full or wrists"),
        (lambda: jostle.Stream(builtin("clap"), builtin("thin"), close_gaps_m=4), "no near miss"),
    ):
        with pytest.raises(jostle.JostleError, match=message):
            call()


def test_it_says_which_feet_are_down():
    walk = builtin("walk")
    stream, given = jostle.Stream(walk, builtin("heavy")), frames_of(walk)
    assert stream.feet_down == ()
    seen = set()
    for frame in range(len(given.rotations)):
        stream.step(given[frame], 1 / clip_of(walk).fps)
        seen.add(stream.feet_down)
    assert {("left foot",), ("right foot",)} <= seen

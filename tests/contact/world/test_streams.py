import numpy as np
import pytest

import jostle
from jostle import JostleError
from jostle._body.props.shapes import block, prop_of
from jostle._core import quat
from jostle._core.clip import clip_from_poses, poses
from jostle._core.prop import placed
from jostle._core.skeleton import Pose
from tests.contact.world.gaps import FEET, gaps_m
from tests.support.bodies import builtin, clip_of, joints, with_only

FPS = 60
WALK = builtin("walk")


def slab(centre, size):
    return prop_of("slab", [block(centre, size, "#888888")])


def walked(world, each_frame=lambda stream, frame: None, motion=WALK, frames=None):
    stream, given = (
        jostle.Stream(motion, builtin("heavy"), world=world),
        poses(motion.skeleton, clip_of(motion)),
    )
    results = []
    for frame in range(frames or clip_of(motion).frames):
        each_frame(stream, frame)
        pose = stream.step(given[frame], 1 / FPS)
        results.append((pose.translations.copy(), pose.rotations.copy()))
    pose = Pose(*map(np.array, zip(*results, strict=True)))
    return with_only(builtin("heavy"), clip_from_poses(builtin("heavy").skeleton, pose, FPS))


def assert_walks_on(character, ground):
    theirs, ours = (joints(each, "leftFoot", "rightFoot") for each in (WALK, character))
    rests = np.linalg.norm(np.diff(theirs, axis=0), axis=-1) * FPS < 0.02
    assert np.linalg.norm(np.diff(ours, axis=0), axis=-1)[rests].mean() * FPS < 0.01
    frames = np.arange(0, len(rests), 4)
    gaps = gaps_m(character, ground, frames, FEET)
    assert np.abs(gaps[rests[frames]]).max() < 0.015
    assert np.mean(gaps < -0.026) < 0.02
    assert np.abs(np.diff(joints(character, "hips"), 2, axis=0)).max() * FPS**2 < 20


@pytest.mark.parametrize("rise_m", [0.18, -0.18])
def test_a_flat_walk_takes_a_step(rise_m):
    ground = {
        "near": slab((0, -0.5, -1.3), (4, 1, 6)),
        "far": slab((0, rise_m - 0.5, 4.7), (4, 1, 6)),
    }
    character = walked(jostle.Scene("set", {}, ground))
    assert_walks_on(character, ground)
    assert np.diff(joints(character, "hips")[[0, -1], 0, 1]) == pytest.approx([rise_m], abs=0.01)


@pytest.mark.parametrize("degrees", [-15, 15])
def test_the_ground_may_slope_either_way(degrees):
    turn = quat.about([1, 0, 0], degrees)
    character = walked(None, lambda stream, _: stream.place("ground", (0, 0, 0), turn))
    assert_walks_on(character, {"slope": placed(slab((0, -0.5, 0), (4, 1, 20)), rotations=turn)})


def test_a_platform_carries_and_turns_whoever_stands_on_it():
    shifts, turns = (
        np.outer(np.arange(90), (0.01, 0.004, 0)),
        quat.about([0, 1, 0], np.arange(90) / 2),
    )
    lift = jostle.Scene("set", {}, {"lift": slab((0, 0, 0), (3, 0.2, 3))})

    def move(stream, frame):
        stream.place("lift", shifts[frame], turns[frame])

    feet = joints(walked(lift, move, builtin("clap"), 90), "leftFoot", "rightFoot")
    on_lift = quat.rotate(quat.inverse(turns)[:, None], feet - shifts[:, None])
    assert np.ptp(on_lift, axis=0).max() < 0.003


def test_a_prop_that_is_taken_away_bears_nothing():
    def remove(stream, frame):
        if frame == 20:
            stream.place("prop", None)

    heights = joints(walked(slab((0, 0, 0), (3, 0.4, 3)), remove, builtin("clap"), 90), "leftFoot")
    assert heights[10, 0, 1] - heights[-1, 0, 1] == pytest.approx(0.2, abs=0.005)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("lift", (0, 0, 0)), "no prop 'lift'; choose from ground, prop"),
        (("prop", (0, np.nan, 0)), "is not a translation"),
        (("prop", (0, 0, 0), (0, 0, 0, 0)), "is not a rotation"),
    ],
)
def test_a_wrong_place_is_explained(arguments, message):
    with pytest.raises(JostleError, match=message):
        jostle.Stream(WALK, builtin("heavy"), world=slab((0, 0, 0), 1)).place(*arguments)


def test_wrists_alone_cannot_walk_over_a_set():
    with pytest.raises(JostleError, match='quality="full"'):
        jostle.Stream(WALK, builtin("heavy"), quality="wrists", world=slab((0, 0, 0), 1))


def test_it_starts_on_top_of_what_it_would_be_inside_or_on_the_storey_asked():
    ledge, upstairs = slab((0, 0.4, 0), (3, 0.8, 3)), slab((0, 3.9, 0), (3, 0.2, 3))

    def cut(stream, frame):
        if frame == 1:
            stream.reset(4.0)

    ankles = joints(walked([ledge, upstairs], cut, builtin("clap"), 2), "leftFoot")[:, 0, 1]
    assert ankles - 0.08 == pytest.approx([0.8, 4.0], abs=0.02)

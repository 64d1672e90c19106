"""How chains with our own settings move."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks.outfits import with_braid, with_skirt, with_tail
from benchmarks.springs import depths_m
from jostle._cloth.springs.swinging import swinger_for, with_springs
from jostle._contact.loop_detection import find_cycle
from jostle._core import quat
from jostle._core.clip import poses, sample, world_poses
from jostle._core.joint_tracks import with_world_track, world_track
from jostle._core.skeleton import Pose
from jostle._core.solid_queries import placements_of
from jostle._core.solids import solids_of
from jostle._core.touch import Making
from jostle._io.swinging import without_swing
from tests.support.bodies import acted, builtin, clip_of


@cache
def braided():
    return with_braid(builtin("average"))


@cache
def skirted():
    return with_skirt(builtin("average"), length=0.45, bones=2, rings=5)


def own(body):
    return np.arange(len(builtin("average").skeleton), len(body.skeleton))


def about_x(degrees):
    return np.multiply.outer(degrees, [1.0, 0.0, 0.0])


def tip(body, clip):
    return world_poses(body.skeleton, clip).translations[:, -1]


def swaying(body, frames=31, speed=0.0, turn_rad=0.0):
    """A loop of a second."""
    share = np.linspace(0, 1, frames)
    nod = np.outer(np.sin(2 * np.pi * share), [15.0, 0.0, 15.0])
    clip, hips = clip_of(acted(body, frames, frames - 1.0, spine=nod)), body.humanoid.roles["hips"]
    track, yaw = (
        world_track(body.skeleton, clip, hips),
        quat.from_rotvec(np.outer(share, [0, turn_rad, 0])),
    )
    places = quat.rotate(yaw, track.translations + np.array([1.0, 0, 0])) + np.outer(
        share, [0, 0, speed]
    )
    return with_world_track(
        body.skeleton, clip, hips, Pose(places, quat.multiply(yaw, track.rotations))
    )


@pytest.mark.parametrize("dress", [with_tail, with_skirt])
def test_upright_and_still_it_keeps_its_shape(dress):
    body = dress(builtin("average"))
    clip = clip_of(acted(body, 3))
    swung = with_springs(body, clip, None)
    assert set(own(body)) <= set(swung.rotated)
    assert np.abs(tip(body, swung) - tip(body, clip)).max() < 0.03
    assert np.ptp(tip(body, swung), axis=0).max() < 1e-3


def test_a_braid_hangs_straight_down_from_the_first_frame():
    body = braided()
    clip = with_springs(body, clip_of(acted(body, 2, spine=about_x(-50.0))), None)
    second, last = world_poses(body.skeleton, clip).translations[0, own(body)[[1, -1]]]
    assert quat.unit(last - second)[1] < -0.98


def test_a_braid_stays_out_of_the_back_when_the_head_tips_back():
    body = braided()
    clip = clip_of(acted(body, 8, 10.0, head=about_x(np.linspace(0, -25, 8))))
    assert depths_m(body, clip, own(body), 0.03)[:, 0].max() > 0.03
    assert not depths_m(body, with_springs(body, clip, None), own(body), 0.03).any()


def test_a_knee_between_two_chains_lifts_a_skirt():
    body, lift = skirted(), np.sin(np.linspace(0, np.pi, 9)) ** 2
    bends = {"leftUpperLeg": about_x(-60 * lift), "leftLowerLeg": about_x(50 * lift)}
    clip = clip_of(acted(body, 9, 10.0, **bends))
    swung = with_springs(body, clip, None)
    assert depths_m(body, clip, own(body), 0.04)[:, 0].max() > 0.03
    assert not depths_m(body, swung, own(body), 0.04).any()


def test_only_a_retargeted_clip_is_judged_without_its_swing():
    body = braided()
    clip = swaying(body)
    swung = with_springs(body, clip, None)
    assert without_swing(body, swung) is swung
    judged = without_swing(body, replace(swung, making=Making("direct", 0.0)))
    assert np.array_equal(tip(body, judged), tip(body, clip))


def test_a_tail_lies_on_the_floor():
    body, hips = with_tail(builtin("average")), builtin("average").humanoid.roles["hips"]
    legs = dict.fromkeys(("leftUpperLeg", "rightUpperLeg"), about_x(-90.0))
    clip = clip_of(acted(body, 2, **legs))
    track = world_track(body.skeleton, clip, hips)
    track.translations[:, 1] = 0.15
    clip = with_world_track(body.skeleton, clip, hips, track)
    assert tip(body, clip)[0, 1] < -0.05
    assert 0.0 < tip(body, with_springs(body, clip, None))[0, 1] < 0.1


def test_the_frame_rate_hardly_matters():
    body = braided()
    slow = swaying(body)
    fast = sample(slow, np.arange(145) / 144, 144.0)
    one, other = (tip(body, with_springs(body, each, None)) for each in (slow, fast))
    assert np.abs(one - tip(body, slow)).max() > 0.1
    assert np.abs(one[::5] - other[::24]).max() < 0.01


@pytest.mark.parametrize(("speed", "turn_rad"), [(0.0, 0.0), (2.0, 0.0), (0.0, 1.0)])
def test_a_loop_still_loops(speed, turn_rad):
    body = braided()
    clip = swaying(body, speed=speed, turn_rad=turn_rad)
    cycle = find_cycle(body, clip)
    # The performer's stride is not the character's.
    swung = with_springs(body, clip, replace(cycle, shift_m=3 * cycle.shift_m))
    assert np.allclose(swung.rotations, with_springs(body, clip, cycle).rotations)
    turns = poses(body.skeleton, swung).rotations[:, own(body)]
    assert np.array_equal(turns[0], turns[-1])
    kinks = np.abs(np.diff(np.concatenate([turns[-2:-1], turns]), 2, axis=0)).max(axis=(1, 2))
    assert 0 < kinks[0] < kinks[1:].max()


def test_a_chain_that_the_clip_animates_is_left_alone():
    body = with_tail(braided())
    clip, wag = swaying(body), quat.from_rotvec(about_x(np.linspace(0, 0.5, 31)))[:, None]
    clip = replace(
        clip,
        rotated=np.append(clip.rotated, len(body.skeleton) - 2),
        rotations=np.concatenate([clip.rotations, wag], axis=1, dtype=np.float32),
    )
    swung = with_springs(body, clip, None)
    assert set(swung.rotated) - set(clip.rotated) == set(own(braided()))
    assert np.array_equal(tip(body, swung), tip(body, clip))
    bare = clip_of(acted(builtin("average"), 2))
    assert with_springs(builtin("average"), bare, None) is bare


def test_a_stream_comes_through_jumps_pauses_and_lost_frames():
    body, dt_s = braided(), np.array([1 / 60])
    given = poses(body.skeleton, swaying(body))
    pose, swinger = Pose(given.translations[5].copy(), given.rotations[5].copy()), swinger_for(body)
    step, hips = swinger.step_for(pose, dt_s), body.humanoid.roles["hips"]
    step()
    settled = pose.rotations[own(body)]
    for seconds, move in ((1 / 60, 30.0), (5.0, 0.0), (0.0, 0.0), (np.nan, 0.0), (1 / 60, np.nan)):
        dt_s[0], place = seconds, pose.translations[hips].copy()
        pose.translations[hips, 0] += move
        step()
        pose.translations[hips] = place if np.isnan(move) else pose.translations[hips]
        dt_s[0] = 1 / 60
        step()
        assert quat.angle_between(pose.rotations[own(body)], settled).max() < 0.03


def test_a_tail_rests_on_a_solid():
    body = with_tail(builtin("average"))
    clip = clip_of(acted(body, 1))
    top = tip(body, clip)[0, 1] + 0.05
    corners = np.array([[-1, top, -0.2], [1, top, -0.2], [1, top, -2], [-1, top, -2]])
    corners = np.vstack([corners, corners * [1, 0, 1]])
    quads = np.array(
        [[0, 1, 2, 3], [7, 6, 5, 4], *([k, k + 4, (k + 1) % 4 + 4, (k + 1) % 4] for k in range(4))]
    )
    box = solids_of([(corners, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))])
    pose, swinger = poses(body.skeleton, clip)[0], swinger_for(body)
    swinger.step_for(pose, np.array([0.1]), (box, placements_of(1)))()
    assert top < swinger.springs.links["tail"][-1, 0, 1] < top + 0.06

"""Clips in the midst of acting."""

from functools import cache

import numpy as np
import pytest

import jostle
from jostle import push
from jostle._core.clip import poses
from jostle._core.easing import FPS, frame_at
from jostle._core.scene import played
from jostle._core.skeleton import forward_kinematics
from jostle._motion.acting.cues import Gesture, Go, Move, Script, Splice, Stages
from jostle._motion.acting.engine import act, rehearse
from jostle._motion.puppet import puppet_of
from tests.motion.acting.support import body, facing_at, faults, place_at


@cache
def own_clip():
    """It walks 1.5 m along -X, and is at the top of a jump at 4 s."""
    cues = [Go(0, 2.5, (3.5, 0, 5)), Move("jump", Stages(3, 3.6, 4, 4.5))]
    return rehearse(Script(body("thin"), (5, 0, 5), -90.0, cues), 5.0).character


def test_a_clip_starts_where_the_body_is_and_travel_goes_on_from_its_end():
    cues = [Splice(0.5, own_clip()), Go(7, 9, (0, 0, 3))]
    done = act(Script(body(), (1, 0, 1), 0.0, cues), 9.5)
    assert place_at(done, 6.8) == pytest.approx([1, 0, 2.4], abs=0.15)
    assert facing_at(done, 6.8) == pytest.approx(0.0, abs=8.0)
    assert place_at(done, 9.5) == pytest.approx([0, 0, 3], abs=0.08)
    assert faults(done) == []


@pytest.mark.parametrize("resolve_s", [1.5, 6.0])
def test_the_key_instant_lands_on_the_resolution(resolve_s):
    cue = Splice(0.3, own_clip(), key_s=4.0, resolve_s=resolve_s)
    height = rehearse(Script(body("child"), cues=[cue]), 7.0).frames["hips"].translations[:, 1]
    assert height.argmax() / FPS == pytest.approx(resolve_s, abs=0.04)


def test_an_upper_body_clip_leaves_the_legs_alone():
    walk = Go(0, 4, (0, 0, 3))
    wave = act(Script(body(), cues=[Gesture("wave", Stages(0, 1, 2, 3), side="right")]), 3.0)
    plain = rehearse(Script(body(), cues=[walk]), 4.0)
    done = rehearse(Script(body(), cues=[walk, Splice(0.2, wave.character, upper_only=True)]), 4.0)
    feet = [each.frames["leftFoot"].translations for each in (plain, done)]
    assert np.abs(feet[0] - feet[1]).max() < 1e-6
    assert done.frames["rightHand"].translations[frame_at(2.0), 1] > 1.5


def test_a_placed_clip_is_played_exactly():
    stagger = push.react(body("heavy"), level=4, direction_deg=180)
    cues = [Go(0, 1.8, (0, 0, 0), facing=(0, 0, 9)), Splice(2.0, stagger, placed=True)]
    done, clip = act(Script(body("heavy"), (0, 0, -1), 0.0, cues), 7.5), played(stagger)
    skeleton, roles = stagger.skeleton, list(puppet_of(stagger).roles.values())
    ours = forward_kinematics(skeleton, poses(skeleton, done.clip, slice(120, 120 + clip.frames)))
    theirs = forward_kinematics(skeleton, poses(skeleton, clip))
    assert np.abs(ours.translations - theirs.translations)[:, roles].max() < 1e-4
    assert place_at(done, 7.5)[2] == pytest.approx(theirs.translations[-1, 0, 2], abs=0.15)
    assert faults(done) == []


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("motions/cmu_02_03_run.bvh", {}),
        ("motions/fair_wave_zup.bvh", {"span_s": (3.0, 6.0), "upper_only": True}),
        ("characters/quaternius_mannequin_anims.glb", {"clip": "Punch_Cross"}),
    ],
)
def test_real_clips_go_in_and_out_cleanly(data, path, options):
    cues = [Splice(1.0, jostle.load(data / path), **options), Go(4, 7, (3, 0, 0))]
    assert faults(act(Script(body(), heading_deg=30.0, cues=cues), 7.5)) == []


def test_a_clip_that_ends_on_the_floor_stays_down_until_the_feet_are_wanted(data):
    fall = Splice(0.5, jostle.load(data / "motions/cmu_90_18_rug_pull_fall.bvh"))
    with pytest.warns(jostle.JostleWarning, match="ends off its feet"):
        done = rehearse(Script(body(), cues=[fall, Go(8, 10, (0, 0, 2))]), 8.5)
    assert done.frames["hips"].translations[frame_at(6.5), 1] < 0.4
    assert done.frames["hips"].translations[-1, 1] > 0.7


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"key_s": 9.0, "resolve_s": 2.0}, "key instant 9 s is not in the part"),
        ({"span_s": (7.0, None)}, "cannot be played from 7 s"),
        ({"placed": True}, "retarget it first"),
        ({"clip": "nope"}, "has no clip 'nope'"),
    ],
)
def test_a_clip_that_does_not_fit_its_cue_is_refused(options, words):
    with pytest.raises(jostle.JostleError, match=words):
        rehearse(Script(body(), cues=[Splice(0.0, own_clip(), **options)]), 3.0)


def test_a_clip_that_follows_at_once_waits_for_the_feet():
    clips = [Splice(0.2, own_clip(), span_s=(0.0, 1.3)), Splice(1.8, own_clip(), span_s=(3.0, 5.0))]
    alone, after = (rehearse(Script(body(), cues=cues), 5.5) for cues in (clips[1:], clips))
    top_s = [each.frames["hips"].translations[:, 1].argmax() / FPS for each in (alone, after)]
    assert 0.1 < top_s[1] - top_s[0] < 1.0
    assert [fault for fault in faults(after) if fault[0] == "foot_slide"] == []

"""One actor's shove of another, and where a push lands."""

import numpy as np
import pytest

import jostle
from jostle import push
from jostle._judge.measures.gaps import KEPT_H
from jostle._judge.measures.partner import meeting_of
from jostle._judge.measures.playback import take_of
from jostle._judge.measures.surface import surface_of
from tests.motion.push.test_making import body, place
from tests.motion.push.test_pairing import hand_gaps_m, reaction


def shoved(level, hand, heading_deg, further_m=0.0):
    """The shove, its scene, and the two poses as the hand lands."""
    target = jostle.Actor(body(), heading_deg=heading_deg)
    near = jostle.Actor(body(), at=(0, 0, -1))
    away_m = push.Shove(near, target, level=level, hand=hand).distance_m + further_m
    pusher = jostle.Actor(body(), at=(0, 0, -away_m))
    shove = push.Shove(pusher, target, level=level, hand=hand)
    ours, theirs = (jostle.Recorder(each.character) for each in (pusher, target))
    target.step(0.0)
    for frame in range(180):
        ours.add(pusher.step(1 / 60, shove.activity(1.2 - frame / 60)))
        theirs.add(target.step(1 / 60))
    return shove, jostle.Scene("s", {"a": ours.character(), "b": theirs.character()})


@pytest.mark.parametrize(("level", "hand", "heading_deg"), [(4, "right", 180), (1, "both", 0)])
def test_a_shove_lands_on_time_in_line_and_with_its_force(level, hand, heading_deg):
    _, scene = shoved(level, hand, heading_deg)
    found = push.judge(scene, level=level)
    assert abs(found.timing_ms) < 40
    assert abs(found.angle_deg) < 8
    assert abs(found.level_mismatch) < 0.25
    for side in ("left", "right") if hand == "both" else [hand]:
        assert abs(hand_gaps_m(scene, side, 1.25).min()) < 0.015


@pytest.mark.parametrize(
    ("pusher", "target", "level", "hand", "speed"),
    [
        ("giant", "cartoon", 3, "right", 0),
        ("child", "heavy", 5, "both", 0),
        ("thin", "heavy", 2, "left", 1.2),
    ],
)
def test_hands_meet_an_unlike_or_a_walking_body_and_nothing_goes_inside(
    pusher, target, level, hand, speed
):
    """The walker goes by, and the others stand face to face."""
    target = jostle.Actor(body(target), at=(-2 * speed, 0, 0), heading_deg=90 if speed else 180)
    pusher = jostle.Actor(body(pusher), at=(0, 0, -1.2))
    shove = push.Shove(pusher, target, level=level, hand=hand)
    takes = [jostle.Recorder(each.character, fps=30) for each in (pusher, target)]
    target.step(0.0)
    for frame in range(70):
        under = jostle.Activity(go_to=shove.spot if frame < 60 else None, face=target)
        takes[0].add(pusher.step(1 / 30, shove.activity(2.0 - frame / 30, under)))
        takes[1].add(target.step(1 / 30, jostle.Activity(velocity=(speed, 0, 0))))
    cast = [each.character() for each in takes]
    met = meeting_of(tuple((take_of(e, None), surface_of(e)) for e in cast), np.arange(58, 68) / 30)
    assert not met.penetrating.any()
    touched = (met.gap_h[2:5, 0] < KEPT_H).any(axis=(0, 2))
    assert touched.tolist() == [hand != "right", hand != "left"]


def test_a_target_out_of_reach_is_not_pushed():
    shove, scene = shoved(3, "left", 180, further_m=1.0)
    assert shove.missed
    assert np.ptp(place(scene.cast["b"], "hips"), axis=0).max() < 0.05


@pytest.mark.parametrize(
    ("direction", "aim", "low_m", "high_m"),
    [(180, None, 1.36, 1.5), (115, None, 1.27, 1.5), (180, "belly", 1.0, 1.15)],
)
def test_a_paired_push_lands_on_the_shoulder_or_where_it_is_aimed(direction, aim, low_m, high_m):
    scene = push.pair(push.act(body(), level=2), reaction("average", 2, direction), aim=aim)
    pusher, frame = scene.cast["pusher"], round(60 * push.judge(scene).reaction.start_s) + 2
    knuckles = place(pusher, "rightMiddleProximal")[frame] + place(pusher, "rightHand")[frame]
    assert low_m < 0.5 * knuckles[1] < high_m


def test_two_hands_are_found_and_both_laid_on_the_skin():
    scene = push.pair(push.act(body(), level=3, hand="both"), reaction("average", 3, 180))
    found = push.judge(scene)
    assert abs(found.timing_ms) < 25
    for side in ("left", "right"):
        assert abs(hand_gaps_m(scene, side, found.reaction.start_s + 0.04).min()) < 0.008


def test_what_cannot_be_done_is_refused():
    action, stumble = push.act(body(), level=2), reaction("average", 2, 180)
    with pytest.raises(jostle.JostleError, match="only its right hand"):
        push.pair(action, stumble, hand="both")
    with pytest.raises(jostle.JostleError, match="faces away"):
        push.pair(action, stumble, aim="upper back")

"""Walks that keep time, a user's clips in the midst of acting, and what bodies can reach."""

from functools import cache

import numpy as np
import pytest

import jostle
from jostle import Activity, Gesture
from jostle._judge.check.scene import check_scene
from jostle.stage import stage
from tests.apps.stage.test_animation import apart, event, joint, palm, prop
from tests.support.actors import recorded
from tests.support.bodies import builtin, shaped


def alone(*script, body="builtin:average", **scene):
    cast = {"Ann": {"at": [0, 0], "facing": [0, 9], "script": list(script)}}
    return stage({"cast": cast, "camera": {"angle": 0}, **scene}, bodies={"Ann": body}).scene


def faults(scene):
    return [(f.rule, f.part, round(f.worst_s, 2)) for f in check_scene(scene).findings]


def place(scene, time_s):
    return joint(scene, "Ann", "hips", time_s)[0, ::2]


@pytest.mark.parametrize("body", ["child", "giant"])
def test_it_arrives_on_time_by_way_of_its_places_and_facing_as_told(body):
    steps = [{"to": [0, 4], "seconds": 3.4}, {"to": [3, 4], "seconds": 3, "facing": [3, 40]}]
    scene = alone(*({"do": "walk", **each} for each in steps), body=builtin(body))
    end_s = event(scene, "Ann", "move", "walk", last=True).end_s
    track = joint(scene, "Ann", "hips", np.arange(0, end_s, 0.05))[:, ::2]
    assert apart(track, [0, 4]).min() < 0.15 * builtin(body).humanoid.height_m
    assert apart(place(scene, end_s - 2.0), [3, 4]) > 0.3
    assert place(scene, end_s) == pytest.approx([3, 4], abs=0.15)
    left, right = (joint(scene, "Ann", f"{s}UpperLeg", end_s + 1)[0] for s in ("left", "right"))
    assert np.degrees(np.arctan2(*(left - right)[[2, 0]])) == pytest.approx(0.0, abs=6.0)


def test_an_impossible_journey_is_late_and_says_so():
    with pytest.warns(jostle.JostleWarning, match=r"Ann is still \d+\.\d m short .*`seconds`"):
        scene = alone({"do": "run", "to": [0, 20], "seconds": 1}, {"do": "wait", "seconds": 7})
    assert place(scene, scene.duration_s) == pytest.approx([0, 20], abs=0.1)


@cache
def own_clip():
    """It walks 1.5 m along -X, and is at the top of a jump at 4 s."""

    def script(_, t):
        jump = [Gesture("jump", resolves_in_s=4.0 - t)] * (t > 3.0)
        return Activity(go_to=(3.5, 0, 5), gestures=jump)

    return recorded(jostle.Actor(builtin("thin"), at=(5, 0, 5), heading_deg=-90), 5.0, script)


@pytest.fixture(scope="module")
def leap(tmp_path_factory):
    path = tmp_path_factory.mktemp("clips") / "leap.glb"
    jostle.save(own_clip(), path)
    return str(path)


def leaping(clip, wind_up_s, *then, body="builtin:average"):
    actions = {"leap": {"worth": 0, "follow_through": 1.5}}
    step = {"do": "leap", "wind_up": wind_up_s}
    return alone(step, *then, body=body, actions=actions, clips={"leap": clip})


def test_a_clip_starts_where_the_body_is_and_travel_goes_on_from_its_end(leap):
    scene = leaping({"file": leap, "key": 4.0}, 3.6, {"do": "walk", "to": [-1, 2]})
    assert place(scene, event(scene, "Ann", "move", "walk").start_s) == pytest.approx(
        [0, 1.4], abs=0.15
    )
    assert place(scene, scene.duration_s) == pytest.approx([-1, 2], abs=0.08)
    assert faults(scene) == []


@pytest.mark.parametrize("wind_up_s", [1.0, 5.2])
def test_the_key_instant_lands_on_the_resolution(leap, wind_up_s):
    scene = leaping({"file": leap, "key": 4.0}, wind_up_s, body=builtin("child"))
    times_s = np.arange(0, scene.duration_s, 1 / 60)
    top_s = times_s[joint(scene, "Ann", "hips", times_s)[:, 1].argmax()]
    assert top_s == pytest.approx(event(scene, "Ann", "resolution", "leap").start_s, abs=0.04)


@pytest.mark.parametrize(
    ("options", "words"),
    [({"key": 9.0}, "ends at 5.00 s"), ({"start": 7.0}, "ends at 5.00 s"), ({"clip": "x"}, "'x'")],
)
def test_a_clip_that_does_not_fit_its_step_is_refused(leap, options, words):
    with pytest.raises(jostle.JostleError, match=words):
        leaping({"file": leap, **options}, 1.0)


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("motions/fair_wave_zup.bvh", {"start": 3.0, "end": 6.0, "upper_body": True}),
    ],
)
def test_real_clips_go_in_and_out_cleanly(data, path, options):
    clip = {"file": str(data / path), **options}
    assert faults(leaping(clip, 1.0, {"do": "walk", "to": [2, 0]})) == []


def taking(body, height_m):
    counter = {"kind": "counter", "at": [0, 1.5], "size": [1.0, height_m, 0.4]}
    props = {"counter": counter, "vase": {"kind": "vase", "on": "counter", "at": [0, 1.42]}}
    return alone({"do": "pick_up", "what": "vase"}, body=body, props=props)


def test_a_big_head_on_short_arms_finds_where_it_can_reach_from():
    scene = taking(shaped(height_m=1.5, head=2.2, arms=0.8, legs=0.7), 0.75)
    taken_s = event(scene, "Ann", "move", "pick up").end_s - 0.9
    (base,) = prop(scene, "vase", taken_s)
    assert base == pytest.approx([0, 0.75, 1.42], abs=0.005)
    assert apart(base + np.array([0, 0.14, 0]), palm(scene, "Ann", "right", taken_s)) < 0.15
    assert faults(scene) == []


def test_what_is_out_of_reach_is_refused_with_the_cause():
    with pytest.raises(jostle.JostleError, match=r"Ann cannot reach vase by \d+ cm.* too high"):
        taking(builtin("child"), 1.5)

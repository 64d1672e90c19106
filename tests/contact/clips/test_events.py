import json
from dataclasses import replace

import numpy as np
import pytest

import jostle
from jostle._contact.contact_events import contacts_of
from jostle._core.clip import cut
from jostle._core.joint_tracks import world_track
from jostle._core.touch import Hold, Touch
from tests.support.bodies import acted, builtin, clip_of, with_only

HOP_S = 0.4


def hopping(start_s=0.0, fps=30, frames=31, onto_m=0.0):
    """Each second it jumps half a metre ahead, from 0.3 s to 0.7 s, by the laws of falling."""
    body, times_s = acted(builtin("average"), frames), start_s + np.arange(frames) / fps
    hips, air_s = body.humanoid.roles["hips"], np.clip(times_s % 1 - 0.3, 0, HOP_S)
    hops = times_s // 1 + air_s / HOP_S
    way = np.column_stack([0 * hops, 4.905 * air_s * (HOP_S - air_s) + onto_m * hops, 0.5 * hops])
    moves = (body.humanoid.tpose.translations[hips] + way)[:, None].astype(np.float32)
    clip = replace(clip_of(body), fps=fps, moved=np.array([hips]), translations=moves)
    return with_only(body, clip)


def playing(motion, **changes):
    return with_only(motion, replace(clip_of(motion), **changes))


def of(value, kind, limb="left foot"):
    return [e for e in jostle.contact_events(value) if (e.kind, e.limb) == (kind, limb)]


@pytest.mark.parametrize("fps", [24, 120])
def test_a_jump_leaves_and_lands_when_where_and_as_fast_as_it_must(fps):
    motion = hopping(fps=fps, frames=fps + 1)
    (up,), (down,) = of(motion, "foot_up"), of(motion, "foot_down")
    assert (up.time_s, down.time_s) == pytest.approx((0.3, 0.7), abs=0.012)
    assert np.subtract(down.place_m, up.place_m) == pytest.approx([0, 0, 0.5], abs=0.03)
    assert down.speed_m_s == pytest.approx(9.81 * HOP_S / 2, abs=1.5 * 9.81 / fps)
    assert down.surface == "floor"
    flags = contacts_of(motion, clip_of(motion)).curves["contact_foot_r"]
    assert flags[[0, fps // 2, -1]].tolist() == [1, 0, 1]


@pytest.mark.parametrize("frames", [30, 31])
@pytest.mark.parametrize("start_s", [0.0, 0.3, 0.5, 0.69, 0.7, 0.71])
def test_a_loop_has_each_step_once_wherever_its_seam_is(start_s, frames):
    motion = playing(hopping(start_s, frames=frames), labels={"loop": 1.0})
    for kind, time_s in (("foot_up", 0.3), ("foot_down", 0.7)):
        (event,) = of(motion, kind)
        assert abs((start_s + event.time_s - time_s + 0.5) % 1 - 0.5) < 0.02 + (31 - frames) / 30
        assert 0 <= event.time_s <= clip_of(motion).duration_s


def test_a_step_a_round_later_is_not_counted_where_the_look_ahead_ends():
    for fps in (15, 16, 17, 18):
        slow = playing(hopping(0.2), fps=fps, labels={"loop": 1.0})
        assert len(of(slow, "foot_down")) == len(of(slow, "foot_up")) == 1


def test_a_walk_has_its_steps_in_place_and_on_the_root_too():
    walk = builtin("walk")
    results = [
        jostle.retarget(walk, builtin("child"), method="direct", root_motion=way)
        for way in ("keep", "in-place", "root-bone")
    ]
    kept, still, carried = (of(each, "foot_down") for each in results)
    # A step ends wherever the ankle stops going forward.
    foot = world_track(walk.skeleton, clip_of(walk), walk.humanoid.roles["leftFoot"]).translations
    swings = np.linalg.norm(np.diff(foot, axis=0), axis=1) * clip_of(walk).fps > 0.6
    ends_s = (np.flatnonzero(swings[:-1] & ~swings[1:]) + 1) / clip_of(walk).fps
    assert len(ends_s) >= 2
    for steps in (kept, still, carried):
        assert [step.time_s for step in steps] == pytest.approx(ends_s, abs=0.1)
    assert max(abs(step.place_m[2]) for step in still) < 0.4 < kept[-1].place_m[2]


def test_a_foot_that_is_held_up_does_not_step():
    lift = np.outer(np.interp(np.arange(90), [10, 25], [0, 1]), [1, 0, 0])
    motion = acted(builtin("average"), 90, leftUpperLeg=-60 * lift, leftLowerLeg=60 * lift)
    assert [(e.kind, e.limb) for e in jostle.contact_events(motion)] == [("foot_up", "left foot")]


def test_raised_ground_is_named_by_the_set():
    motion = hopping(frames=36, onto_m=0.3)
    assert of(motion, "foot_down")[0].surface is None
    touch = Touch("left foot", "crate", 0.7, 1.15, 0.0, True, on_set=True)
    (down,) = of(playing(motion, touches=(touch,)), "foot_down")
    assert (down.surface, down.place_m[1]) == ("crate", pytest.approx(0.3, abs=0.015))
    against = playing(motion, touches=(replace(touch, start_s=0.0, end_s=0.3), touch))
    assert of(against, "foot_up")[0].surface == "floor"


def test_grabs_and_touches_begin_and_end_but_not_at_a_seam():
    touches = (
        Touch("left hand", "head", 0.0, 0.2, 0.0, True),
        Touch("left hand", "head", 0.8, 1.0, 0.0, True),
        Touch("right hand", "box", 0.4, 0.6, 0.0, True, on_set=True, held=True),
        Touch("right hand", "torso", 0.1, 0.2, 0.0, False, edit="ignored"),
    )
    motion = playing(hopping(), touches=touches, labels={"loop": 1.0})
    hands = [e for e in jostle.contact_events(motion) if e.limb.endswith("hand")]
    assert [(e.time_s, e.kind, e.surface) for e in hands] == [
        (0.2, "touch_end", "head"),
        (0.4, "grab", "box"),
        (0.6, "release", "box"),
        (0.8, "touch", "head"),
    ]


def test_the_file_and_its_json_have_the_same_events(tmp_path):
    motion = playing(hopping(), holds=(Hold("right hand", "ball", 0.1, 0.5, grips=True),))
    jostle.save(motion, tmp_path / "out.gltf", animation_only=True)
    jostle.save_events(motion, tmp_path / "out.json")
    (animation,) = json.loads((tmp_path / "out.gltf").read_text())["animations"]
    listed = json.loads((tmp_path / "out.json").read_text())
    assert (listed["format"], listed["version"]) == ("jostle-events", 1)
    rows = animation["extras"]["jostle"]["events"]
    assert listed["clips"][0]["events"] == rows
    assert [row["kind"] for row in rows[::5]] == ["grab", "foot_down"]
    assert of(jostle.load(tmp_path / "out.gltf"), "release", "right hand")[0].time_s == 0.5
    with pytest.raises(jostle.JostleError, match=r"end the name with \.json"):
        jostle.save_events(motion, tmp_path / "out.txt")


def test_a_single_pose_has_no_events():
    assert jostle.contact_events(with_only(hopping(), cut(clip_of(hopping()), 0, 0))) == ()

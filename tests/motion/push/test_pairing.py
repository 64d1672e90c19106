"""Joining an action and a reaction, and mending the join."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import jostle
from jostle._api.push_react import react
from jostle._api.scenes import load_scene
from jostle._apps.demo.shove import Shove
from jostle._body.parts import Part, skin_of
from jostle._core import quat
from jostle._core.clip import cut
from jostle._core.scene import played
from jostle._judge.check.scene import check_scene
from jostle._judge.measures.partner import meeting_of
from jostle._judge.measures.playback import take_of
from jostle._judge.measures.surface import surface_of
from jostle._judge.push.judge import judge_push
from jostle._motion.push.act import act
from jostle._motion.push.fix import fix
from jostle._motion.push.pair import pair
from tests.motion.push.test_making import body, place, world_of
from tests.show.viewer.test_view_command import run


@cache
def action(name="average", level=3, hand="right"):
    return act(body(name), level=level, hand=hand)


@cache
def reaction(name="thin", level=3, direction=0):
    return react(body(name), level=level, direction_deg=direction)


def hand_gaps_m(scene, side, time_s):
    """From each vertex of the hand to the target's skin; negative inside."""
    (pusher, ours), (target, theirs) = (
        (skin_of(each), world_of(each)[round(60 * time_s)]) for each in scene.cast.values()
    )
    hand = pusher.posed(ours)[pusher.parts == Part[f"{side.upper()}_HAND"]][::4]
    corners = target.posed(theirs)[target.triangles]
    corners = corners[np.linalg.norm(corners[:, 0] - hand.mean(axis=0), axis=1) < 0.3]
    nearest = corners[np.linalg.norm(hand[:, None] - corners.mean(axis=1), axis=2).argmin(axis=1)]
    normals = quat.unit(np.cross(nearest[:, 1] - nearest[:, 0], nearest[:, 2] - nearest[:, 0]))
    return np.sum((hand - nearest[:, 0]) * normals, axis=1)


@pytest.mark.parametrize(
    ("pusher", "hand", "target", "direction", "delay_ms"),
    [("average", "right", "child", 0, 0), ("child", "left", "heavy", 180, 200)],
)
def test_the_palm_stays_flat_on_the_skin_of_an_unlike_body(
    pusher, hand, target, direction, delay_ms
):
    scene = pair(action(pusher, 3, hand), reaction(target, 3, direction), delay_ms=delay_ms)
    found = judge_push(scene)
    assert found.timing_ms == pytest.approx(delay_ms, abs=25)
    for time_s in (found.thrust.start_s + 0.05, found.reaction.start_s + 0.07):
        gaps = hand_gaps_m(scene, hand, time_s)
        assert -0.008 < gaps.min() < 0.008
        assert np.median(gaps) < 0.035


@pytest.mark.parametrize(("delay_ms", "angle_deg"), [(-250, 0), (-100, 22), (300, -67)])
def test_errors_are_recovered_when_a_light_push_meets_a_hard_reaction(delay_ms, angle_deg):
    made = pair(action(level=1), reaction("heavy", 3, 180), delay_ms=delay_ms, angle_deg=angle_deg)
    found = judge_push(made)
    assert found.timing_ms == pytest.approx(delay_ms, abs=25)
    assert found.angle_deg == pytest.approx(angle_deg, abs=4)
    assert found.level_mismatch == pytest.approx(2, abs=0.2)


def test_the_control_edits_no_joint_and_leaves_a_metre():
    scene = pair(action(), reaction("child"), contact=False)
    pusher, found = scene.cast["pusher"], judge_push(scene)
    hand = place(pusher, "rightHand")[round(60 * found.thrust.start_s)]
    assert place(scene.cast["target"], "hips")[0, 2] - hand[2] == pytest.approx(1.1, abs=0.1)
    spans = [
        np.linalg.norm(place(each, "rightHand") - place(each, "leftFoot"), axis=1)[:150]
        for each in (pusher, action())
    ]
    assert spans[0] == pytest.approx(spans[1], abs=0.03)
    assert not found.contact


def test_fix_mends_all_three_errors_of_a_saved_scene(tmp_path, capsys):
    bad = pair(action(level=1), reaction("child"), delay_ms=200, angle_deg=45)
    jostle.save(
        replace(bad, cast={"bo": bad.cast["target"], "al": bad.cast["pusher"]}), tmp_path / "a.glb"
    )
    assert run("push", "pair", tmp_path / "a.glb", "--fix", "-o", tmp_path / "b.glb") == 0
    assert "replaced" in capsys.readouterr().err
    mended = load_scene(tmp_path / "b.glb")
    assert list(mended.cast["al"].clips) == ["push"]
    found = judge_push(mended)
    assert (found.pusher, found.target) == ("al", "bo")
    assert abs(found.timing_ms) < 25
    assert abs(found.angle_deg) < 4
    assert abs(found.level_mismatch) < 0.2
    assert run("push", "pair", tmp_path / "a.glb", "--fix", "-o", tmp_path / "a.glb") == 2


def test_fix_keeps_a_reaction_of_the_right_force():
    bad = pair(action(), reaction("child"), delay_ms=-150, contact=False)
    fixed = fix(bad)
    assert not fixed.replaced
    assert fixed.before.timing_ms == pytest.approx(-150, abs=10)
    ends = [place(each.cast["target"], "hips")[-1] for each in (bad, fixed.scene)]
    assert ends[0] == pytest.approx(ends[1], abs=1e-3)


def test_a_game_hit_that_opens_on_its_recoil_is_pushed_from_the_front(data):
    game = jostle.load(data / "characters" / "quaternius_mannequin_anims.glb")
    with pytest.raises(jostle.JostleError, match="choose with `action_clip`"):
        pair(game, game)
    scene = pair(game, game, action_clip="Punch_Jab", reaction_clip="Hit_Chest", delay_ms=150)
    found = judge_push(scene)
    assert found.thrust.side == "left"
    assert abs(found.reaction.direction_deg) > 150
    assert found.timing_ms == pytest.approx(150, abs=25)
    clips = {"action_clip": "Punch_Cross", "reaction_clip": "Hit_Chest"}
    found = judge_push(pair(game, game, **clips, delay_ms=450, angle_deg=-67))
    assert found.timing_ms == pytest.approx(450, abs=25)


def test_a_hand_that_has_let_go_keeps_out_of_a_target_that_hardly_moves():
    scene = pair(action(level=5), reaction("heavy", 1, 180))
    members = tuple((take_of(each, None), surface_of(each)) for each in scene.cast.values())
    times_s = judge_push(scene).thrust.start_s + np.arange(0.5, 1.1, 0.07)
    assert not meeting_of(members, times_s).penetrating.any()


def test_a_walking_target_does_not_fling_the_hand_aside(data):
    stumble = jostle.load(data / "motions" / "cmu_104_13_stumble_walk.bvh")
    scene = pair(action(), stumble, delay_ms=450, angle_deg=67)
    steps_m = np.linalg.norm(np.diff(place(scene.cast["pusher"], "rightHand"), axis=0), axis=1)
    assert 60 * steps_m.max() < 4.0
    assert judge_push(scene).timing_ms == pytest.approx(450, abs=25)


def test_clips_that_hold_no_push_are_refused():
    still = replace(played(action()), rotations=played(action()).rotations[:1].repeat(60, axis=0))
    still = replace(still, translations=still.translations[:1].repeat(60, axis=0))
    still = replace(still, weights=still.weights[:1].repeat(60, axis=0))
    standing = replace(body(), clips={"stand": still})
    with pytest.raises(jostle.JostleError, match="no raised hand is thrust out"):
        pair(standing, reaction("child"))
    with pytest.raises(jostle.JostleError, match="the body is not moved"):
        pair(action(), standing)
    with pytest.raises(jostle.JostleError, match="delay_ms=nan"):
        pair(action(), reaction("child"), delay_ms=float("nan"))


def test_each_faulty_push_of_the_demo_loses_viewers_on_its_own_count(tmp_path):
    panels = Shove().make(tmp_path).panels
    assert [[figure.tone for figure in panel.figures] for panel in panels] == [
        ["good", "good", "good"],
        ["bad", "good", "good"],
        ["good", "bad", "good"],
        ["good", "good", "bad"],
    ]
    assert {path.name for path in tmp_path.iterdir()} == set(Shove().files)


@pytest.mark.parametrize(
    ("pusher", "target", "hand", "direction_deg"),
    [("giant", "average", "left", 160), ("heavy", "thin", "right", 180)],
)
def test_no_free_hand_goes_into_a_knee_or_a_belly(pusher, target, hand, direction_deg):
    action = act(body(pusher), level=4, hand=hand)
    scene = pair(action, react(body(target), level=4, direction_deg=direction_deg))
    cast = {
        name: replace(each, clips={"push": cut(played(each), 1.2, 1.6)})
        for name, each in scene.cast.items()
    }
    findings = check_scene(replace(scene, cast=cast)).findings
    assert {"arm_in_body", "in_partner"}.isdisjoint(each.rule for each in findings)


def test_a_hard_reaction_is_found_after_a_lighter_jolt(data):
    stumble = jostle.load(data / "motions/cmu_104_13_stumble_walk.bvh")
    found = judge_push(pair(action(level=3), stumble, contact=False))
    assert found.timing_ms == pytest.approx(0, abs=25)
    assert found.reaction.level == pytest.approx(3.4, abs=0.5)

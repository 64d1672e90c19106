"""Generated pushes and reactions."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import jostle
from jostle._api.push_react import react
from jostle._body.mass import centre_of_mass, mass_model
from jostle._body.sizes import leg_length_m
from jostle._core import quat
from jostle._core.clip import poses
from jostle._core.scene import played
from jostle._core.skeleton import Pose, forward_kinematics, lineage, local_pose
from jostle._judge.check.clips import check
from jostle._judge.push import levels
from jostle._judge.push.analyse import analyse
from jostle._judge.push.reaction import find_reaction
from jostle._judge.push.thrust import thrust_of
from jostle._judge.push.track import track_of
from jostle._motion.push.act import act
from jostle._motion.push.react import START_S
from tests.show.viewer.test_view_command import run
from tests.support.actors import recorded


@cache
def body(name="average"):
    return jostle.load(f"builtin:{name}")


def world_of(character):
    return forward_kinematics(character.skeleton, poses(character.skeleton, played(character)))


def place(character, role):
    return world_of(character).translations[:, character.humanoid.roles[role]]


@pytest.mark.parametrize(
    ("name", "level", "direction"), [("average", 1, 0), ("child", 3, 90), ("heavy", 5, -135)]
)
def test_the_centre_of_mass_gains_the_asked_velocity_and_comes_to_rest(name, level, direction):
    made = react(body(name), level=level, direction_deg=direction)
    clip, asked = played(made), levels.speed_of_level(level, leg_length_m(made))
    velocity = np.diff(centre_of_mass(mass_model(made), world_of(made)), axis=0)[:, ::2] * clip.fps
    speeds, pushed = np.linalg.norm(velocity, axis=1), round((START_S + 0.15) * clip.fps)
    wanted = asked * levels.direction_vector(direction)[::2]
    assert velocity[pushed] == pytest.approx(wanted, abs=0.03 * asked)
    assert speeds[: round(START_S * clip.fps) - 1].max() < 0.03 * asked
    assert speeds[-5:].max() < 0.02
    found = find_reaction(track_of(made, clip))
    assert found.speed_m_s == pytest.approx(asked, rel=0.05)
    assert found.start_s == pytest.approx(START_S, abs=0.025)


def test_a_hard_push_from_the_side_crosses_thick_legs_with_no_finding():
    report = check(react(body("cartoon"), level=4, direction_deg=-90))
    assert not report.findings
    assert report.measures["foot_slide_cm_s"] < 0.5


@pytest.mark.parametrize(
    ("level", "travel_m"),
    [(0.5, (0.17, 0.61)), (1, (0.36, 0.94)), (2, (0.76, 1.78)), (4, (1.64, 2.69))],
)
def test_it_travels_like_real_people_of_the_same_peak_speed(level, travel_m):
    """The ranges are the least and the most that were measured."""
    hips = place(react(body(), level=level), "hips")
    assert travel_m[0] <= hips[-1, 2] - hips[0, 2] <= travel_m[1]


def test_past_what_steps_can_catch_it_falls_and_gets_up():
    heights = place(react(body(), level=7, direction_deg=180), "head")[:, 1]
    assert heights.min() < 0.5
    assert heights[-1] == pytest.approx(heights[0], abs=0.03)


def test_bracing_shortens_a_stagger_and_a_shoulder_turns_it():
    plain, braced = (react(body(), level=2, direction_deg=180, braced=b) for b in (False, True))
    assert place(braced, "hips")[-1, 2] > 0.7 * place(plain, "hips")[-1, 2]
    turned = react(body(), level=2, direction_deg=180, place="left collarbone")
    back_m = [
        (place(m, "rightUpperArm") - place(m, "leftUpperArm"))[42, 2] for m in (plain, turned)
    ]
    assert back_m[1] > back_m[0] + 0.03


@cache
def walker():
    return recorded(body(), 5.0, jostle.Activity(velocity=(0, 0, 1.3)))


def test_a_push_in_a_clip_adds_to_its_walk_which_goes_on():
    made = react(walker(), level=2, direction_deg=90, at=3.0)
    hips, own = place(made, "hips"), place(walker(), "hips")
    assert hips[:181] == pytest.approx(own[:181], abs=1e-3)
    assert hips[-1, 0] > 0.4
    assert (hips[-1] - hips[-61])[::2] == pytest.approx([0.0, 1.3], abs=0.3)
    found = analyse(made)
    assert (found.level, found.start_s) == (pytest.approx(2, abs=0.3), pytest.approx(3, abs=0.04))
    assert found.direction_deg == pytest.approx(90, abs=10)


def test_the_command_pushes_twice(tmp_path, monkeypatch):
    take, saved = walker(), []
    monkeypatch.setattr("jostle._api.loading.load", lambda *_, **__: take)
    words = ["--at", "2", "--at", "2.6", "--level", "2", "--direction", "90", "--direction", "-90"]
    monkeypatch.setattr("jostle._api.saving.save", lambda made, _: saved.append(made))
    assert run("push", "react", "x", *words, "-o", tmp_path / "out.glb") == 0
    speeds = np.diff(track_of(saved[0], played(saved[0])).centre_m[:, 0]) * 60
    assert speeds[129] - speeds[119] == pytest.approx(1.17, abs=0.25)
    assert speeds[165] - speeds[155] < -0.9


def test_the_chest_goes_first_and_the_head_and_hands_lag():
    made = react(body(), level=4)
    start, soon = (round(60 * (START_S + each)) for each in (0.0, 0.13))
    moved = {
        role: (place(made, role)[soon] - place(made, role)[start])[2]
        for role in ("hips", "upperChest", "leftHand")
    }
    assert moved["upperChest"] > moved["hips"] + 0.03
    assert moved["upperChest"] > moved["leftHand"] + 0.08
    head = played(made).rotations[
        soon, list(played(made).rotated).index(made.humanoid.roles["head"])
    ]
    assert np.degrees(quat.to_rotvec(head)[0]) < -5


def test_a_bare_rig_with_other_joint_axes_moves_alike():
    plain = replace(body(), meshes=())
    skeleton, turns = plain.skeleton, np.random.default_rng(0).normal(size=(len(plain.skeleton), 4))
    world = Pose(forward_kinematics(skeleton, skeleton.rest).translations, quat.unit(turns))
    rest, roles = local_pose(skeleton, world), plain.humanoid.roles
    tips = {
        role: quat.rotate(quat.inverse(world.rotations[roles[role]]), tip)
        for role, tip in plain.humanoid.tips.items()
    }
    names = tuple(f"joint{index}" for index in range(len(skeleton)))
    other = replace(
        plain,
        skeleton=replace(skeleton, names=names, rest=rest),
        humanoid=replace(plain.humanoid, tpose=rest, tips=tips),
    )
    one, two = (react(each, level=2, direction_deg=45) for each in (plain, other))
    assert two.meshes == ()
    for role in ("head", "leftHand", "rightFoot"):
        assert place(two, role) == pytest.approx(place(one, role), abs=0.01)


def test_a_root_bone_keeps_its_rest(data):
    plain = jostle.load(data / "characters" / "kaykit_barbarian_chibi.glb")
    skeleton, hips = plain.skeleton, plain.humanoid.roles["hips"]
    pose = poses(skeleton, played(react(plain, level=4)))
    above = lineage(skeleton, hips)[1:]
    assert len(above)
    assert np.abs(pose.translations[:, above] - skeleton.rest.translations[above]).max() < 1e-6


def test_an_impulse_moves_a_lighter_body_further():
    made = react(body(), impulse_ns=88.0, mass_kg=37.5 * 88 / 82)
    assert played(made).labels["level"] == pytest.approx(4.0)


def test_a_push_ends_extended_and_shows_its_level():
    speeds, lunges = [], []
    for level, hand in ((1, "right"), (3, "left"), (5, "right")):
        made = act(body(), level=level, hand=hand, direction_deg=30)
        thrust = thrust_of(made, played(made))
        assert (thrust.side, played(made).labels) == (hand, {"level": level})
        assert thrust.heading_deg == pytest.approx(30, abs=3)
        shoulder, elbow, wrist = (place(made, hand + b) for b in ("UpperArm", "LowerArm", "Hand"))
        arm_m = np.linalg.norm(elbow[0] - shoulder[0]) + np.linalg.norm(wrist[0] - elbow[0])
        reach = np.linalg.norm(wrist - shoulder, axis=1)[round(60 * thrust.start_s) :][:25] / arm_m
        assert reach[0] < 0.85 < 0.97 < reach.max()
        speeds.append(thrust.speed_m_s)
        lunges.append(np.linalg.norm(np.ptp(place(made, "hips")[:, ::2], axis=0)))
    assert np.diff(speeds).min() > 0.4
    assert np.diff(lunges).min() > 0.1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["react"], "one of --level and --impulse"),
        (["react", "--level", "2", "--impulse", "80"], "one of --level and --impulse"),
        (["react", "--level", "nan"], "out of range"),
        (["react", "--impulse", "5000"], "N·s"),
        (["react", "--level", "2", "--mass", "60"], "give it with --impulse"),
        (["react", "--level", "2", "--direction", "inf"], "no direction"),
        (["react", "--level", "2", "--place", "tail"], "no place on a body"),
        (["react", "--level", "2", "--at", "-1"], "outside the clip"),
        (["react", "--level", "2", "--clip", "walk"], "needs --at"),
        (["react", "--level", "2", "--level", "3"], "one for each --at"),
        (["act", "--level", "2", "--hand", "foot"], "left, right or both"),
        (["act", "--level", "2", "--aim", "left knee"], "too low"),
    ],
)
def test_bad_numbers_get_one_line(arguments, words, tmp_path, capsys, monkeypatch):
    loaded = body()
    monkeypatch.setattr("jostle._api.loading.load", lambda *_, **__: loaded)
    assert run("push", arguments[0], "x", *arguments[1:], "-o", tmp_path / "out.glb") == 2
    assert words in capsys.readouterr().err
    assert not list(tmp_path.iterdir())

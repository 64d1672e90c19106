"""Generated pushes and reactions."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from jostle._motion.push.recovery import Legs, steps_of, travel_of

import jostle
from jostle._api.push_react import react
from jostle._body.mass import centre_of_mass, mass_model
from jostle._body.sizes import leg_length_m
from jostle._core import quat
from jostle._core.clip import poses
from jostle._core.scene import played
from jostle._core.skeleton import Pose, forward_kinematics, local_pose
from jostle._judge.check.clips import check
from jostle._judge.push import levels
from jostle._judge.push.reaction import find_reaction
from jostle._judge.push.thrust import thrust_of
from jostle._judge.push.track import track_of
from jostle._motion.push.act import act
from jostle._motion.push.react import START_S
from tests.show.viewer.test_view_command import run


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
    speeds = np.linalg.norm(velocity, axis=1)
    wanted = asked * levels.direction_vector(direction)[::2]
    assert velocity[speeds.argmax()] == pytest.approx(wanted, abs=0.03 * asked)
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
    ("level", "count", "leaves_s", "lands_s", "length_m", "travel_m"),
    [
        (1, (1, 2), (0.28, 0.93), (0.65, 1.18), (0.19, 0.61), (0.17, 0.61)),
        (2, (1, 2), (0.22, 0.5), (0.6, 0.87), (0.5, 0.78), (0.36, 0.94)),
        (3, (2, 3), (0.27, 0.37), (0.58, 0.73), (0.69, 0.86), (0.76, 1.78)),
        (4, (3, 4), (0.25, 0.37), (0.55, 0.68), (0.66, 0.97), (1.64, 2.69)),
        (5, (3, 4), (0.25, 0.37), (0.55, 0.68), (0.66, 0.97), (1.64, 2.69)),
    ],
)
def test_forward_steps_are_like_those_of_real_people(
    level, count, leaves_s, lands_s, length_m, travel_m
):
    """The ranges are the least and the most that were measured."""
    travel = travel_of(levels.speed_of_level(level))
    steps = steps_of(travel, 0.0, Legs(0.13))
    assert count[0] <= len(steps) <= count[1]
    assert leaves_s[0] <= steps[0].off_s <= leaves_s[1]
    assert lands_s[0] <= steps[0].on_s <= lands_s[1]
    assert length_m[0] <= steps[0].place[2] <= length_m[1]
    assert travel_m[0] <= travel.distance_m <= travel_m[1]


def test_every_plan_of_steps_keeps_its_order_and_its_feet_apart():
    for level in (0.2, 0.6, 1, 1.6, 2.3, 2.6, 3, 4, 5, 7):
        for direction in range(-180, 180, 15):
            steps = steps_of(travel_of(levels.speed_of_level(level)), direction, Legs(0.13))
            feet = {"left": np.array([0.13, 0, 0]), "right": np.array([-0.13, 0, 0])}
            now, landed_s = dict(feet), dict.fromkeys(feet, 0.0)
            for step in steps:
                assert landed_s[step.side] + 0.05 < step.off_s < step.on_s - 0.2
                landed_s[step.side], now[step.side] = step.on_s, feet[step.side] + step.place
                assert np.linalg.norm(now["left"] - now["right"]) > 0.2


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
        (["act", "--level", "2", "--hand", "both"], "left or right"),
    ],
)
def test_bad_numbers_get_one_line(arguments, words, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("jostle._api.loading.load", lambda *_, **__: body())
    assert run("push", arguments[0], "x", *arguments[1:], "-o", tmp_path / "out.glb") == 2
    assert words in capsys.readouterr().err
    assert not list(tmp_path.iterdir())

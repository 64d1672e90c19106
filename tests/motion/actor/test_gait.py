"""Standing, turning, walking and running."""

from functools import cache

import numpy as np
import pytest

import jostle
from jostle import Activity, Actor
from jostle._core import quat
from jostle._core.clip import poses
from jostle._core.skeleton import forward_kinematics
from tests.support.actors import recorded


@cache
def body(name="average"):
    return jostle.load(f"builtin:{name}")


def faults(take):
    return [(f.rule, f.part, round(f.worst_s, 2)) for f in jostle.check(take).findings]


def joints(take):
    """Each role's (frames,) poses in the world."""
    world = forward_kinematics(take.skeleton, poses(take.skeleton, take.clips[take.default_clip]))
    return {role: world[:, joint] for role, joint in take.humanoid.roles.items()}


def run_for(actor, seconds, activity, fps=60):
    """(frames, 3): its places."""
    places = []
    for _ in range(round(seconds * fps)):
        pose = actor.step(1 / fps, activity)
        places.append(actor.place)
    assert np.isfinite(pose.rotations).all()
    assert np.isfinite(pose.translations).all()
    return np.array(places)


def tour(actor, time_s):
    if time_s < 2.0:
        return Activity(go_to=(1, 0, 1.5), face=(-5, 0, -5))
    if time_s < 4.0:
        return Activity(go_to=(-3, 0, -3), speed=3.0)
    if time_s < 5.5:
        return Activity(velocity=(0.6, 0, -0.2), face=(0, 0, 50))
    return Activity(go_to=(0, 0, 0), speed=0.6, crouch=1.0) if time_s < 6.5 else None


@pytest.mark.parametrize("name", ["heavy", "cartoon", "giant"])
def test_a_tour_passes_the_check_on_built_in_bodies(name):
    assert faults(recorded(body(name), 7.0, tour)) == []


@pytest.mark.filterwarnings("ignore:.*textures")
@pytest.mark.parametrize(
    "path", ["characters/rocketbox_male_biped.fbx", "formats/valid_avatar_meshopt.glb"]
)
def test_a_tour_passes_the_check_on_real_characters(data, path):
    assert faults(recorded(jostle.load(data / path), 7.0, tour)) == []


@pytest.mark.parametrize(("name", "fps"), [("child", 20), ("giant", 240)])
def test_it_arrives_and_faces_as_told(name, fps):
    actor = Actor(body(name), at=(1, 0, -1), heading_deg=20.0)
    places = run_for(actor, 6.0, Activity(go_to=(3, 0, 1), face=(3, 0, 30)), fps)
    assert places[-1] == pytest.approx([3, 0, 1], abs=0.02)
    assert places[:, 0].max() < 3.05
    assert actor.heading_deg == pytest.approx(0.0, abs=2.0)


@pytest.mark.parametrize(
    ("speed", "flies", "steps_a_second", "bob_m", "knee_deg"),
    [(1.3, False, 1.9, (0.02, 0.05), (55, 75)), (2.6, True, 2.65, (0.05, 0.1), (90, 120))],
)
def test_a_walk_and_a_run_have_a_persons_figures(speed, flies, steps_a_second, bob_m, knee_deg):
    take = recorded(body(), 4.5, Activity(velocity=(0, 0, speed)))
    at = {role: pose.translations[90:] for role, pose in joints(take).items()}
    assert 20 * (at["hips"][-1, 2] - at["hips"][0, 2]) / 60 == pytest.approx(speed, rel=0.02)
    assert bob_m[0] < np.ptp(at["hips"][:, 1]) < bob_m[1]
    ahead = at["leftFoot"][:, 2] - at["rightFoot"][:, 2]
    passes = np.flatnonzero(np.diff(np.sign(ahead)))
    assert 60 / np.diff(passes).mean() == pytest.approx(steps_a_second, rel=0.05)
    thigh, shin = at["leftLowerLeg"] - at["leftUpperLeg"], at["leftFoot"] - at["leftLowerLeg"]
    knee = np.degrees(np.arccos(np.sum(quat.unit(thigh) * quat.unit(shin), axis=1)))
    assert knee.min() < 25
    assert knee_deg[0] < knee.max() < knee_deg[1]
    assert np.corrcoef(ahead, at["rightHand"][:, 2] - at["leftHand"][:, 2])[0, 1] > 0.7
    slower = np.minimum(*(np.diff(at[toes][:, 2]) for toes in ("leftToes", "rightToes")))
    assert (60 * slower.max() > 0.6) == flies


def test_a_new_goal_turns_it_without_a_stop():
    actor = Actor(body())
    run_for(actor, 2.0, Activity(go_to=(0, 0, 9)))
    places = run_for(actor, 4.5, Activity(go_to=(3, 0, 3)))
    assert 60 * np.linalg.norm(np.diff(places[:90], axis=0), axis=1).min() > 0.5
    assert places[-1] == pytest.approx([3, 0, 3], abs=0.03)


@pytest.mark.parametrize("fps", [20, 144])
def test_it_keeps_up_with_a_moving_target(fps):
    actor, target = Actor(body()), np.array([0.0, 0.0, 1.0])
    activity = Activity(go_to=target, speed=4.0)
    for _ in range(4 * fps):
        target[2] += 2.5 / fps
        actor.step(1 / fps, activity)
    assert actor.place == pytest.approx(target, abs=0.25)


def test_it_stops_short_of_another_actor_and_faces_it():
    actor, other = Actor(body()), Actor(body("heavy"), at=(2, 0, 0))
    assert run_for(actor, 4.0, Activity(go_to=other))[-1] == pytest.approx([1.15, 0, 0], abs=0.05)
    assert actor.heading_deg == pytest.approx(90.0, abs=3.0)


@pytest.mark.parametrize("velocity", [(0.6, 0, 0), (0, 0, -1.2), (-2.5, 0, 0)])
def test_it_keeps_its_velocity_while_it_faces_another_way(velocity):
    actor = Actor(body())
    take = recorded(actor, 2.5, Activity(velocity=velocity, face=(0, 0, 500)))
    assert actor.velocity == pytest.approx(velocity, abs=0.05)
    assert quat.rotate(joints(take)["head"].rotations[-1], [0, 0, 1])[2] > 0.7


def test_a_half_turn_is_stepped_on_the_spot_and_the_head_leads():
    actor = Actor(body())
    take = recorded(actor, 2.5, Activity(face=(0.1, 0, -9)))
    at = joints(take)
    assert actor.heading_deg == pytest.approx(180.0, abs=5.0)
    head, hips = (quat.rotate(at[role].rotations[15], [0, 0, 1])[0] for role in ("head", "hips"))
    assert head > hips + 0.15
    assert np.abs(at["hips"].translations[:, ::2]).max() < 0.1
    assert faults(take) == []


def test_a_small_step_back_does_not_turn_the_body_round():
    actor = Actor(body())
    places = run_for(actor, 2.5, Activity(go_to=(0.1, 0, -0.4)))
    assert places[-1] == pytest.approx([0.1, 0, -0.4], abs=0.02)
    assert abs(actor.heading_deg) < 5.0


def test_standing_shifts_the_weight_over_still_feet_and_differs_by_seed():
    a, again, b = (joints(recorded(Actor(body(), seed=seed), 6.0, fps=20)) for seed in (1, 1, 2))
    assert 0.02 < np.ptp(a["hips"].translations[:, 0]) < 0.1
    assert np.ptp(a["leftFoot"].translations, axis=0).max() < 0.003
    assert np.array_equal(a["head"].rotations, again["head"].rotations)
    assert np.abs(a["hips"].translations - b["hips"].translations).max() > 0.01


def test_awkward_orders_and_steps_still_give_a_body_on_its_feet():
    actor, random = Actor(body()), np.random.default_rng(0)
    for turn in range(40):
        point = random.normal(size=3) * random.choice([0.0, 0.2, 3.0, 1e4])
        activity = [
            Activity(go_to=point, speed=random.choice([0.0, 1.0, 50.0]), face=actor),
            Activity(velocity=point, face=-point, crouch=random.random()),
            Activity(go_to=actor, brace_for=point),
        ][turn % 3]
        for dt_s in (0.0, *random.choice([0.0, 1e-6, 0.004, 0.05, 0.25], 6)):
            pose = actor.step(float(dt_s), activity)
            assert np.isfinite(pose.rotations).all()
            assert 0.65 < jostle.world_pose(body(), pose, "hips").translations[1] < 1.05

"""A whole avatar from a headset. Every device here is simulated."""

import numpy as np
import pytest

import jostle
from benchmarks.worn.baseline import two_bone
from jostle._body.roles import FINGERS, finger
from jostle._core import quat
from jostle._core.clip import poses
from jostle._core.skeleton import Pose, forward_kinematics
from tests.motion.headset.wearers import (
    ALL,
    arms_out,
    at_ease,
    eased,
    moved,
    of_clip,
    played_on,
    worn_by,
)
from tests.support.bodies import builtin, clip_of

BODY = [s + b for s in ("left", "right") for b in ("UpperLeg", "LowerLeg", "Foot", "LowerArm")]


def steps_m(places):
    return np.linalg.norm(np.diff(places, axis=0), axis=-1)


def error_m(ours, true, roles=BODY):
    return np.mean([np.linalg.norm(ours[role] - true[role], axis=-1) for role in roles])


@pytest.mark.parametrize(
    ("motion", "surface"), [("facepalm", "head"), ("belly_pat", "torso"), ("clap", "right hand")]
)
def test_a_touch_lands_on_an_unlike_avatar_whose_eyes_stay_at_the_headset(motion, surface):
    headset, avatar, touched = worn_by("heavy"), builtin("heavy"), set()
    for frame, devices in enumerate(of_clip(motion, 20)[0]):
        pose = headset.step(devices, 1 / 20)
        touched |= {part for _, part in headset.touching}
        if frame % 10 == 0:
            eyes, head = jostle.simulated_devices(avatar, pose)["head"], devices["head"]
            assert eyes.translations == pytest.approx(headset.scale * head.translations, abs=1e-3)
            assert eyes.translations == pytest.approx(headset.eyes.translations, abs=1e-3)
            assert quat.angle_between(eyes.rotations, head.rotations) < 0.01
    assert surface in touched


@pytest.mark.parametrize("fps", [20, 144])
def test_a_walker_takes_steps_and_no_planted_foot_moves(fps):
    headset, down, times_s = worn_by(), [], np.arange(0, 4, 1 / fps)
    frames = [moved(at_ease(), (0, 0, 2 * eased(t, 0.2, 2.8))) for t in times_s]
    at = played_on(headset, frames, fps, lambda: down.append(headset.feet_down))
    for side in ("left", "right"):
        is_down, toes = np.array([f"{side} foot" in each for each in down]), at[f"{side}Toes"]
        assert 2 <= np.sum(is_down[:-1] & ~is_down[1:]) <= 5
        is_flat = is_down & (np.abs(toes[:, 1] - toes[0, 1]) < 0.001)
        assert np.median(steps_m(toes)[is_flat[1:] & is_flat[:-1]]) * fps < 0.002
        assert toes[-1, 2] - toes[0, 2] == pytest.approx(2.0, abs=0.2)


def test_a_glance_leaves_the_feet_and_a_turn_brings_them_round():
    times_s, still = np.arange(0, 3, 1 / 30), at_ease()
    head = still["head"]
    turns = quat.multiply(quat.about((0, 1, 0), 50 * np.sin(2 * times_s)), head.rotations)
    at = played_on(worn_by(), [still | {"head": Pose(head.translations, q)} for q in turns], 30)
    assert np.ptp(at["leftToes"], axis=0).max() < 0.005
    at = played_on(worn_by(), [moved(still, turn_deg=180 * eased(t, 0, 1.5)) for t in times_s], 30)
    for side in ("left", "right"):
        assert quat.unit((at[f"{side}Toes"] - at[f"{side}Foot"])[-1] * [1, 0, 1])[2] < -0.8


@pytest.mark.parametrize("deg_s", [180, -360])
def test_a_spin_does_not_wind_up_the_legs(deg_s):
    turns_deg = deg_s * np.clip(np.arange(0, 2.5, 1 / 30) - 0.2, 0, 2)
    at = played_on(worn_by(), [moved(at_ease(), turn_deg=each) for each in turns_deg], 30)
    ahead = quat.unit(np.cross(at["leftUpperLeg"] - at["rightUpperLeg"], [0, 1, 0]))
    for side in ("left", "right"):
        pointing = quat.unit((at[f"{side}Toes"] - at[f"{side}Foot"]) * [1, 0, 1])
        assert np.sum(pointing * ahead, axis=1).min() > 0.1


@pytest.mark.parametrize("tilt_deg", [-60, -35, 35])
def test_arms_held_out_with_tilted_controllers_keep_their_elbows_back_and_the_feet_still(tilt_deg):
    out, tilt = arms_out(), quat.about((1, 0, 0), tilt_deg)
    for name in ("left_hand", "right_hand"):
        at = out[name].translations * [0.9, 1, 1]
        out[name] = Pose(at, quat.multiply(out[name].rotations, tilt))
    at = played_on(worn_by(), [out] * 45, 30)
    elbow = at["leftLowerArm"] - 0.5 * (at["leftUpperArm"] + at["leftHand"])
    assert quat.unit(elbow[-1]) @ [0, -0.7, -0.7] > 0.3
    assert np.linalg.norm(at["leftFoot"] - at["rightFoot"], axis=1).max() < 0.35


def test_a_chibi_walks_with_its_feet_apart_and_over_the_floor():
    headset, times_s = worn_by("cartoon"), np.arange(0, 2.5, 1 / 30)
    frames = [moved(at_ease(), (0, 0, 1.8 * eased(t, 0.1, 2.4))) for t in times_s]
    recorder = jostle.Recorder(builtin("cartoon"), fps=30)
    for devices in frames:
        recorder.add(headset.step(devices, 1 / 30), 1 / 30)
    rules = {each.rule for each in jostle.check(recorder.character()).findings}
    assert not rules & {"leg_in_leg", "foot_sunken", "foot_slide", "pop"}


def test_a_tracked_foot_that_shuffles_is_lifted_and_arrives():
    start, times_s = at_ease(ALL), np.arange(0, 1.5, 1 / 60)
    steps = (moved(start, (0, 0, 0.25 * eased(t, 0.2, 0.8)))["left_foot"] for t in times_s)
    frames = [start | {"left_foot": each} for each in steps]
    foot = played_on(worn_by(trackers=ALL), frames, 60)["leftFoot"]
    is_down = foot[1:, 1] < foot[0, 1] + 0.01
    assert steps_m(foot[:, ::2])[is_down].sum() < 0.01
    assert foot[-1] - foot[0] == pytest.approx([0, 0, 0.25], abs=0.03)


@pytest.mark.parametrize(("seated", "posture"), [(True, "sitting"), (False, "crouching")])
def test_a_low_head_sits_or_crouches_as_told(seated, posture):
    headset = jostle.Headset(builtin("average"), wearer=worn_by().wearer, seated=seated)
    at = played_on(headset, [moved(at_ease(), (0, -0.42, 0))] * 30, 30)
    assert headset.posture == posture
    assert headset.feet_down == ("left foot", "right foot")
    assert at["leftToes"][-1, 1] < 0.04 < at["leftLowerLeg"][-1, 1]


def test_one_who_sits_down_backwards_leaves_their_feet_in_front():
    headset, times_s = worn_by(), np.arange(0, 3, 1 / 30)
    frames = [moved(at_ease(), eased(t, 0.5, 1.8) * np.array([0, -0.42, -0.38])) for t in times_s]
    at = played_on(headset, frames, 30)
    assert headset.posture == "sitting"
    assert at["leftFoot"][-1, 2] - at["hips"][-1, 2] > 0.25


def test_a_kneel_is_nearer_than_two_bone_ik_and_trackers_bring_it_nearer_still():
    kneel = builtin("kneel")
    (frames, true), fps = of_clip("kneel", 20, ALL), clip_of(kneel).fps
    three = [{name: each[name] for name in at_ease()} for each in frames]
    inferred, tracked = (
        played_on(worn_by(), three, 20),
        played_on(worn_by(trackers=ALL), frames, 20),
    )
    whole = forward_kinematics(
        kneel.skeleton, poses(kneel.skeleton, clip_of(kneel), slice(0, None, 3))
    )
    plain = forward_kinematics(kneel.skeleton, two_bone(kneel, whole, fps / 3))
    joints = [kneel.humanoid.roles[role] for role in BODY]
    plain_m = np.linalg.norm(plain.translations - whole.translations, axis=-1)[:, joints].mean()
    assert error_m(tracked, true) < 0.03 < error_m(inferred, true) < plain_m


def test_noise_comes_out_as_no_jitter_and_no_slide():
    random = np.random.default_rng(0)

    def shaken(d):
        turn = quat.multiply(quat.from_rotvec(0.01 * random.normal(size=3)), d.rotations)
        return Pose(d.translations + 0.003 * random.normal(size=3), turn)

    for trackers in ((), ALL):
        frames = [{n: shaken(d) for n, d in at_ease(trackers).items()} for _ in range(180)]
        at = played_on(worn_by(trackers=trackers), frames, 90)
        given = steps_m(np.array([each["left_hand"].translations for each in frames])).mean()
        for role in ("leftHand", "leftLowerArm", "head", "hips", "leftLowerLeg"):
            assert steps_m(at[role][90:]).mean() < 0.15 * given, role
        assert np.ptp(at["leftToes"][90:], axis=0).max() < 0.001


@pytest.mark.parametrize("name", ["head", "left_hand", "hips", "left_foot", "left_elbow"])
def test_a_device_that_is_lost_and_found_elsewhere_makes_no_pop(name):
    start = at_ease(ALL)
    gone = start | {name: Pose(np.full(3, np.nan), np.full(4, np.nan))}
    found = start | {name: moved(start, (0.08, 0, 0.08))[name]}
    at = played_on(worn_by(trackers=ALL), [start] * 10 + [gone] * 50 + [found] * 50, 60)
    assert max(steps_m(places).max() for places in at.values()) < 0.03
    role = {"head": "head", "left_hand": "leftHand", "left_foot": "leftFoot"}.get(name)
    if role:
        assert (at[role][-1] - at[role][9])[::2] == pytest.approx([0.08, 0.08], abs=0.03)


def test_a_hand_that_stays_lost_hangs_and_a_glitch_is_passed_over():
    out, wild = arms_out(), moved(arms_out(), (0, 3, 0))["right_hand"]
    frames = [out] * 5 + [out | {"right_hand": wild}] + [out | {"left_hand": None}] * 80
    at = played_on(worn_by(), frames, 30)
    assert at["leftHand"][20, 1] > 1.3 > 0.95 > at["leftHand"][-1, 1]
    assert np.ptp(at["rightHand"][:, 1]) < 0.05


def test_a_teleport_starts_afresh():
    at = played_on(worn_by(), [at_ease()] * 3 + [moved(at_ease(), (30, 0, 0))], 60)
    assert at["leftFoot"][-1] - at["leftFoot"][0] == pytest.approx(
        [30 * worn_by().scale, 0, 0], abs=0.01
    )


@pytest.mark.parametrize("count", [21, 25, 26])
def test_a_tracked_hand_gives_its_wrist_and_its_fingers(count):
    body = builtin("average")
    roles, tpose = body.humanoid.roles, body.humanoid.tpose
    turns = tpose.rotations.copy()
    turns[roles["leftIndexIntermediate"]] = quat.about((0, 0, 1), -70.0)
    at = forward_kinematics(body.skeleton, Pose(tpose.translations, turns)).translations
    wrist, joints = at[roles["leftHand"]], []
    for name in FINGERS:
        bones = [roles[role] for role in finger("left", name)]
        joints += [wrist] * (count > 21 and name != "Thumb") + [*at[bones]]
        joints.append(at[body.skeleton.names.index(finger("left", name)[2] + "Tip")])
    devices = arms_out() | {"left_hand": np.array([wrist] * (1 + (count == 26)) + joints)}
    ours = played_on(worn_by(), [devices] * 3, 60)
    for role in ("leftHand", "leftIndexDistal", "leftThumbDistal", "leftLittleDistal"):
        assert ours[role][-1] == pytest.approx(at[roles[role]], abs=0.012)


def test_calibration_finds_the_wearer_wherever_they_stand_and_however_their_palms_face():
    body = jostle.body(height=1.5, arms=1.1)
    devices, headset = moved(arms_out(ALL, body), (2, 0, -1), 130), jostle.Headset(builtin("heavy"))
    wearer = headset.calibrate(devices)
    assert (wearer.height_m, wearer.arms) == pytest.approx((1.5, 1.1), abs=0.03)
    assert headset.scale == pytest.approx(1.75 / 1.5, rel=0.02)
    level, forward = arms_out(), quat.about((1, 0, 0), -90.0)
    hand = Pose(
        level["left_hand"].translations, quat.multiply(forward, level["left_hand"].rotations)
    )
    mounts = headset.calibrate(level | {"left_hand": hand}).mounts, worn_by().wearer.mounts
    assert quat.angle_between(*(each["left_hand"].rotations for each in mounts)) < 0.02
    seated = headset.calibrate(moved(level, (0, -0.45, 0)))
    assert (seated.seated, seated.height_m) == (True, pytest.approx(1.75, abs=0.02))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda h, d: h.calibrate(at_ease()), "the hands are only 0.[0-9]+ m apart; stand"),
        (lambda h, d: h.calibrate(d | {"head": None}), "needs `head`"),
        (lambda h, d: h.calibrate(moved(d, (0, -1.6, 0))), "0.03 m over the floor"),
        (
            lambda h, d: h.calibrate(
                d | {"left_hand": d["right_hand"], "right_hand": d["left_hand"]}
            ),
            "the left hand is on the right",
        ),
        (lambda h, d: h.step({"hmd": d["head"]}, 0.1), "no device 'hmd'; use head, left_hand"),
        (
            lambda h, d: h.step({"head": Pose(np.zeros(4), np.zeros(4))}, 0.1),
            r"translations \(4,\)",
        ),
        (lambda h, d: h.step({"head": np.zeros((21, 3))}, 0.1), "as only a hand may be"),
        (lambda h, d: h.step({"left_hand": np.zeros((20, 3))}, 0.1), r"shape \(20, 3\)"),
        (lambda h, d: h.step(arms_out(ALL), 0.1), "'hips' has no calibration"),
        (lambda h, d: arms_out(("knees",)), "use hips, feet, elbows"),
    ],
)
def test_a_mistake_is_explained(mistake, message):
    with pytest.raises(jostle.JostleError, match=message):
        mistake(worn_by(), arms_out())


def test_any_numbers_give_a_finite_pose_and_it_recovers():
    headset, random = worn_by(trackers=ALL), np.random.default_rng(1)
    for _ in range(150):
        size = random.choice([0.0, 0.01, 1.0, 1e4, np.inf])
        wild = {n: Pose(*(size * random.normal(size=k) for k in (3, 4))) for n in at_ease(ALL)}
        pose = headset.step(wild, random.choice([0.0, -1.0, np.nan, 0.01, 0.3]))
        assert np.isfinite(pose.rotations).all()
    after = played_on(headset, [at_ease(ALL)] * 60, 30)
    fresh = played_on(worn_by(trackers=ALL), [at_ease(ALL)] * 60, 30)
    assert max(np.abs(after[role][-1] - fresh[role][-1]).max() for role in BODY) < 0.05

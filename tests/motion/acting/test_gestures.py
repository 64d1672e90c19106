"""Gaze, signals, actions and emotions on the mannequin that acts them."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree

import jostle
from jostle._body.mannequin import PRESETS, mannequin
from jostle._body.parts import Part
from jostle._core import quat
from jostle._core.clip import clip_from_poses
from jostle._core.easing import FPS, frame_at
from jostle._judge.check.clips import check
from jostle._motion.acting.cues import Gesture, Look, Stages, Track
from jostle._motion.acting.gestures import GESTURES, footing, moves_of, perform, with_features
from jostle._motion.acting.gestures.arm_angles import PALM, elbow_of, joints_of, model, reaching
from jostle._motion.actor.gestures.emotions import EMOTIONS
from jostle._motion.builtin.idle import stand
from jostle._motion.feet import sole_of
from jostle._motion.posture import posture
from jostle._motion.puppet import moved_whole

AHEAD = (0.0, 1.4, 5.0)


def cue(name, start_s=0.2, end_s=2.2, *, cancelled_s=None, **more):
    return Gesture(name, Stages(start_s, end_s - 0.9, end_s - 0.5, end_s, cancelled_s), **more)


class Take:
    def __init__(self, *gestures, looks=(), duration_s=2.0, heading_deg=0.0, seed=0):
        body, t = model().body, np.arange(frame_at(duration_s) + 1) / FPS
        base = stand(body, sole_of(body), t, footing(gestures, t))
        base = moved_whole(body, base, heading_deg, np.zeros(3))
        arms = dict.fromkeys(("left", "right"), np.tile(posture(spread=10), (len(t), 1)))
        self.acted = perform(body, base, arms, looks, gestures, seed)
        self.world = model().world(self.acted.pose)
        self.clip = clip_from_poses(body.skeleton, self.acted.pose, FPS)
        self.character = replace(body, clips={"take": self.clip})

    def at(self, role, time_s=None):
        places = self.world.translations[:, model().roles[role]]
        return places if time_s is None else places[frame_at(time_s)]

    def axis(self, role, time_s, axis):
        return quat.rotate(self.world.rotations[frame_at(time_s), model().roles[role]], axis)

    def off_deg(self, role, time_s, axis, point):
        line = quat.unit(np.subtract(point, self.at(role, time_s)))
        return np.degrees(np.arccos(self.axis(role, time_s, axis) @ line))

    def gap_m(self, time_s, one, other):
        points, parts = model().skin.posed(self.world[frame_at(time_s)]), model().skin.parts
        return KDTree(points[parts == other]).query(points[parts == one])[0].min()


def test_reaching_undoes_the_angles_of_an_arm():
    angles = posture(
        shrug=9, hunch=5, swing=120, spread=40, twist=-20, elbow=70, pronate=50, flex=-30
    )
    joints = joints_of(angles)
    start = posture(shrug=9, hunch=5)
    found = reaching(start, joints.translations[3], elbow_of(joints), joints.rotations[3])
    np.testing.assert_allclose(found, angles, atol=1e-6)


@pytest.mark.parametrize(
    ("heading_deg", "aim", "side"),
    [(0, (4, 0.2, 3), "left"), (0, (-5, 3, 1), "right"), (140, (5, 1, -3), "right")],
)
def test_the_nearer_index_finger_points_at_the_aim(heading_deg, aim, side):
    take = Take(cue("point", aim=aim), heading_deg=heading_deg)
    assert take.acted.hands == (side,)
    along = (1, 0, 0) if side == "left" else (-1, 0, 0)
    assert take.off_deg(f"{side}IndexDistal", 1.25, along, aim) < 6.0
    assert take.off_deg(f"{side}MiddleDistal", 1.25, along, aim) > 120.0


def test_the_eyes_lead_the_head_and_the_trunk_helps_only_with_a_wide_look():
    near, wide = (1.5, 1.2, 4.0), (-4.0, 1.6, -0.5)
    take = Take(looks=[Look(0.3, near), Look(1.5, wide)], duration_s=3.0)
    ahead = (0, 0, 1)
    assert (
        take.off_deg("leftEye", 0.42, ahead, near) < 7.0 < take.off_deg("head", 0.42, ahead, near)
    )
    assert take.off_deg("leftEye", 1.3, ahead, near) < 3.5
    assert abs(take.axis("upperChest", 1.3, ahead)[0]) < 0.05
    assert take.axis("upperChest", 2.9, ahead)[0] < -0.45
    assert take.off_deg("leftEye", 2.9, ahead, wide) < 5.0
    assert take.acted.face["lids"][frame_at(1.6)] > 0.95


def test_a_look_follows_a_point_that_goes_round_behind_without_a_jump():
    t = np.linspace(0.0, 4.0, 81)
    circling = Track(t, np.column_stack([3 * np.sin(1.7 * t), 1.6 + 0 * t, 3 * np.cos(1.7 * t)]))
    take = Take(looks=[Look(0.0, circling)], duration_s=4.0)
    head = take.world.rotations[:, model().roles["head"]]
    assert np.degrees(quat.angle_between(head[1:], head[:-1])).max() * FPS < 600.0
    assert take.off_deg("head", 3.7, (0, 0, 1), circling.points[74]) < 10.0


@pytest.mark.parametrize(
    ("name", "intensity", "time_s", "part"),
    [
        ("frustration", 1.0, 1.5, Part.HEAD),
        ("fear", 1.0, 1.2, Part.HEAD),
        ("relief", 1.0, 0.95, Part.HEAD),
        ("confidence", 1.0, 1.5, Part.TORSO),
        ("sorry_for", 0.5, 1.5, Part.TORSO),
        ("hope", 0.5, 1.5, Part.LEFT_HAND),
        ("happy_for", 1.0, 0.77, Part.LEFT_HAND),
    ],
)
def test_self_touches_touch(name, intensity, time_s, part):
    take = Take(cue(name, intensity=intensity), looks=[Look(0.0, (3.0, 1.0, 3.0))])
    assert take.gap_m(time_s, Part.RIGHT_HAND, part) < 0.008


def test_a_throw_is_quickest_at_its_release_and_goes_towards_the_aim():
    take = Take(cue("throw", 0.2, 2.5, aim=AHEAD), duration_s=2.6)
    velocity = np.gradient(take.at("rightHand"), axis=0) * FPS
    assert np.linalg.norm(velocity, axis=1).argmax() / FPS == pytest.approx(2.0, abs=0.09)
    assert velocity[frame_at(2.0), 2] > 2.5
    assert take.at("rightHand", 1.3)[2] < take.at("head", 1.3)[2] - 0.15


def test_a_throw_that_is_called_off_goes_back_to_the_hold():
    hold = cue("hold", 0.0, 9.0)
    take = Take(hold, cue("throw", 0.6, 3.0, cancelled_s=1.6, aim=AHEAD), duration_s=3.0)
    assert take.at("rightHand", 1.5)[1] > 1.55
    assert (
        np.linalg.norm(np.diff(take.at("rightHand")[frame_at(1.6) :], axis=0), axis=1).max() * FPS
        < 4.0
    )
    np.testing.assert_allclose(
        take.at("rightHand", 3), Take(hold, duration_s=3).at("rightHand", 3), atol=0.005
    )


@pytest.mark.parametrize("start_s", [0.2, 1.45])
def test_a_high_five_is_at_its_place_on_time_however_late_its_cue(start_s):
    at = (0.1, 1.7, 0.42)
    take = Take(
        Gesture("high_five", Stages(start_s, 1.45, 1.5, 2.0), aim=AHEAD, at=at, side="left")
    )
    palm = take.at("leftHand", 1.5) + take.axis("leftHand", 1.5, PALM)
    assert np.linalg.norm(palm - at) < 0.015
    assert take.axis("leftHand", 1.5, (0, -1, 0))[2] > 0.9


def test_nothing_takes_the_hand_that_holds():
    alone, hold = Take(cue("hold")), cue("hold")
    arm = [model().roles[f"right{bone}"] for bone in ("UpperArm", "LowerArm", "Hand")]
    for name, raised in (("thumbs_up", True), ("wave", True), ("happy_for", False)):
        take = Take(hold, cue(name, 0.3))
        np.testing.assert_allclose(
            take.acted.pose.rotations[:, arm], alone.acted.pose.rotations[:, arm], atol=0.02
        )
        assert (take.at("leftHand", 1.5)[1] > 1.3) == raised


def test_an_arm_does_not_drop_between_two_signals():
    take = Take(cue("point", 0.0, 1.2, aim=AHEAD), cue("thumbs_up", 1.5, 3.0), duration_s=3.0)
    assert take.at("rightHand")[frame_at(0.6) :, 1].min() > 1.15


def test_a_quiet_emotion_shows_in_the_face_and_leaves_the_arms_and_feet():
    cues = [cue(name, 1.5 * i, 1.5 * i + 1.3, quiet=True) for i, name in enumerate(EMOTIONS)]
    take = Take(*cues, duration_s=1.5 * len(cues))
    assert take.at("rightHand")[:, 1].max() < 1.0
    assert not [move for each in cues for move in moves_of(each)]
    glad = {c.name for c in cues if take.acted.face["smile"][frame_at(c.stages.end_s)] > 0.2}
    assert glad == {"joy", "hope", "confidence", "excitement", "relief", "happy_for"}


def test_intensity_chooses_the_form_and_joy_jumps_as_the_fist_goes_up():
    slump, facepalm = (Take(cue("frustration", intensity=each)) for each in (0.5, 0.9))
    assert slump.at("rightHand", 1.8)[1] < 1.0 < 1.3 < facepalm.at("rightHand", 1.8)[1]
    (jump,) = moves_of(cue("joy"))
    assert jump.name == "jump"
    assert Take(cue("joy")).at("rightHand", jump.stages.resolve_s)[1] > 1.85


def test_the_whole_repertoire_passes_the_check_when_each_cuts_the_last_short():
    random = np.random.default_rng(4)
    starts_s = np.cumsum(random.uniform(0.7, 1.6, len(GESTURES)))
    cues = [
        cue(name, at, at + 2.0, aim=None if name in EMOTIONS else random.normal(AHEAD, (3, 0.5, 1)))
        for name, at in zip(random.permutation(GESTURES), starts_s, strict=True)
    ]
    assert check(Take(*cues, duration_s=starts_s[-1] + 3.0).character).findings == ()


def test_cues_outside_the_take_or_without_an_end_do_no_harm():
    endless = Gesture("excitement", Stages(0.0, 0.0, 0.0, np.inf), quiet=True)
    odd = [
        cue("wave", -9, -5),
        cue("throw", 7, 9),
        cue("anger", 1, 1),
        cue("point", aim=(0.19, 1.4, 0)),
    ]
    assert np.isfinite(Take(endless, *odd).acted.pose.rotations).all()
    with pytest.raises(jostle.JostleError, match="no gesture 'shrug'; choose point, wave"):
        Take(cue("shrug"))


def test_only_the_seed_changes_the_blinks():
    one, again, other = (Take(duration_s=8.0, seed=seed).acted.face["lids"] for seed in (1, 1, 2))
    assert np.array_equal(one, again)
    assert np.abs(one - other).max() > 0.9


def faced(character, name):
    take = Take(cue(name), duration_s=1.2)
    clip = jostle.retarget(take.character, character, method="direct").clip
    return clip, *with_features(character, clip, take.acted.face)


def test_a_mannequin_opens_its_mouth_in_the_saved_file(tmp_path):
    _, character, clip = faced(mannequin(PRESETS["child"]), "surprise")
    jostle.save(replace(character, clips={"take": clip}), tmp_path / "out.glb")
    loaded = jostle.load(tmp_path / "out.glb")
    key = ("mouthMesh", "jawOpen")
    assert loaded.clips["take"].weights[-1, loaded.clips["take"].morphed.index(key)] > 0.4
    (mouth,) = (mesh for mesh in loaded.meshes if key in mesh.morphs)
    assert np.ptp(mouth.morphs[key].positions[:, 1]) > 0.02


@pytest.mark.filterwarnings("ignore::jostle.JostleWarning")
def test_real_faces_smile_with_their_own_targets_and_bones(data):
    _, _, clip = faced(jostle.load(data / "formats/valid_avatar_meshopt.glb"), "joy")
    weights = {name: w for (_, name), w in zip(clip.morphed, clip.weights[-1], strict=True)}
    assert weights["h_expressions.LsmileOpen_h"] > 0.6 > 0.01 > weights["h_expressions.LmouthSad_h"]

    plain, man, clip = faced(jostle.load(data / "characters/rocketbox_male_biped.fbx"), "joy")
    corner = man.skeleton.names.index("Bip01 LMouthCorner")
    assert corner not in plain.moved
    track = clip.translations[:, clip.moved.tolist().index(corner)]
    assert np.linalg.norm(track[-1] - track[0]) == pytest.approx(0.011, abs=0.003)


def test_a_vrm_scowls_with_its_own_expression(data):
    _, _, clip = faced(jostle.load(data / "characters/vrm0_godette.vrm"), "anger")
    weights = dict(zip(clip.morphed, clip.weights[-1], strict=True))
    assert weights["Face", "angled_eyebrows"] > 0.9


def test_a_wrist_that_is_asked_to_bend_past_a_right_angle_does_not_flip():
    angles = posture(swing=90, spread=0, elbow=5, pronate=80, flex=0, deviate=0)
    joints, back = joints_of(angles), np.radians(np.arange(60.0, 120.0))
    hands = quat.multiply(joints.rotations[3], quat.from_rotvec(np.outer(back, [0, 0, 1])))
    wrists = np.tile(joints.translations[3], (len(back), 1))
    found = reaching(angles, wrists, elbow_of(joints), hands)
    assert np.abs(np.diff(found, axis=0)).max() < 2.0


def test_a_rejection_aimed_behind_keeps_the_shoulder_in_its_range():
    take = Take(cue("reject", 0.1, 1.4, aim=(3.0, 1.5, -1.1)), duration_s=1.5)
    assert {"joint_limit", "pop"}.isdisjoint(each.rule for each in check(take.character).findings)

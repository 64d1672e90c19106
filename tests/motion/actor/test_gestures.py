"""An actor's gaze, signals, actions and emotions, mostly on the figure that acts them."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree

import jostle
from jostle import Activity, Gesture
from jostle._body.parts import Part
from jostle._core import quat
from jostle._core.clip import clip_from_poses
from jostle._core.skeleton import Pose
from jostle._motion.actor.actor import Actor
from jostle._motion.actor.gestures.arm_angles import elbow_of, joints_of, model, reaching
from jostle._motion.actor.gestures.emotions import EMOTIONS
from jostle._motion.actor.gestures.keys import CHANNELS
from jostle._motion.actor.gestures.mouth import with_mouth_shapes
from jostle._motion.actor.gestures.repertoire import GESTURES, ROUTINES
from jostle._motion.posture import posture
from tests.support.actors import recorded

AHEAD = (0.0, 1.4, 5.0)


def cue(name, start_s=0.2, end_s=2.2, *, resolve_s=None, told_s=0.0, **more):
    """A gesture for a span, as a function of the time."""

    def at(t):
        in_s = None if resolve_s is None or t < told_s else resolve_s - t
        return Gesture(name, resolves_in_s=in_s, **more) if start_s < t <= end_s else None

    return at


class Take:
    def __init__(self, *cues, rest=lambda actor, t: {}, duration_s=2.0, fps=60, **setting):
        body, self.fps = model().body, fps
        actor, frames, figures = Actor(body, **setting), [], []
        for t in np.arange(round(duration_s * fps) + 1) / fps:
            gestures = [each(t) for each in cues if each(t)]
            self.last = actor.step(1 / fps, Activity(gestures=gestures, **rest(actor, t)))
            given = actor._rig.core.given
            frames.append((given.translations.copy(), given.rotations.copy()))
            figures.append(actor._cast.figure.copy())
        self.pose, self.figures = (
            Pose(*map(np.array, zip(*frames, strict=True))),
            np.hstack(figures),
        )
        self.world = model().world(self.pose)
        self.character = replace(body, clips={"t": clip_from_poses(body.skeleton, self.pose, fps)})

    def frame(self, time_s):
        return round(time_s * self.fps)

    def at(self, role, time_s=None):
        places = self.world.translations[:, model().roles[role]]
        return places if time_s is None else places[self.frame(time_s)]

    def axis(self, role, time_s, axis):
        return quat.rotate(self.world.rotations[self.frame(time_s), model().roles[role]], axis)

    def off_deg(self, role, time_s, axis, point):
        line = quat.unit(np.subtract(point, self.at(role, time_s)))
        return np.degrees(np.arccos(self.axis(role, time_s, axis) @ line))

    def gap_m(self, time_s, one, other):
        points, parts = model().skin.posed(self.world[self.frame(time_s)]), model().skin.parts
        return KDTree(points[parts == other]).query(points[parts == one])[0].min()

    def palm(self, side):
        """The character's own, at the end."""
        return jostle.world_pose(model().body, self.last, f"{side} palm").translations

    @property
    def lids_deg(self):
        lid = self.pose.rotations[:, model().body.skeleton.names.index("leftLid")]
        return np.degrees(quat.to_rotvec(lid)[:, 0])


def looking(point):
    return lambda actor, t: {"look_at": point(t) if callable(point) else point}


def test_reaching_undoes_the_angles_of_an_arm():
    angles = posture(
        shrug=9, hunch=5, swing=120, spread=40, twist=-20, elbow=70, pronate=50, flex=-30
    )
    joints = joints_of(angles)
    start = posture(shrug=9, hunch=5)
    found = reaching(start, joints.translations[3], elbow_of(joints), joints.rotations[3])
    np.testing.assert_allclose(found, angles, atol=1e-6)


def test_a_wrist_that_is_asked_to_bend_past_a_right_angle_does_not_flip():
    angles = posture(swing=90, spread=0, elbow=5, pronate=80, flex=0, deviate=0)
    joints, back = joints_of(angles), np.radians(np.arange(60.0, 120.0))
    hands = quat.multiply(joints.rotations[3], quat.from_rotvec(np.outer(back, [0, 0, 1])))
    found = [reaching(angles, joints.translations[3], elbow_of(joints), hand) for hand in hands]
    assert np.abs(np.diff(found, axis=0)).max() < 2.0


@pytest.mark.parametrize(
    ("heading_deg", "aim", "side"),
    [(0, (4, 0.2, 3), "left"), (0, (-5, 3, 1), "right"), (140, (5, 1, -3), "right")],
)
def test_the_nearer_index_finger_points_at_the_aim(heading_deg, aim, side):
    take = Take(cue("point", aim=aim), heading_deg=heading_deg, duration_s=1.3)
    along = (1, 0, 0) if side == "left" else (-1, 0, 0)
    assert take.off_deg(f"{side}IndexDistal", 1.25, along, aim) < 6.0
    assert take.off_deg(f"{side}MiddleDistal", 1.25, along, aim) > 120.0


def test_the_eyes_lead_the_head_and_the_trunk_helps_only_with_a_wide_look():
    near, wide, ahead = (1.5, 1.2, 4.0), (-4.0, 1.6, -0.5), (0, 0, 1)
    take = Take(
        rest=looking(lambda t: None if t < 0.3 else near if t < 1.5 else wide), duration_s=3, seed=1
    )
    assert (
        take.off_deg("leftEye", 0.42, ahead, near) < 7.0 < take.off_deg("head", 0.42, ahead, near)
    )
    assert take.off_deg("leftEye", 1.3, ahead, near) < 3.5
    assert abs(take.axis("upperChest", 1.3, ahead)[0]) < 0.05
    assert take.axis("upperChest", 2.9, ahead)[0] < -0.45
    assert take.off_deg("leftEye", 2.9, ahead, wide) < 5.0
    assert take.lids_deg[take.frame(1.6)] > 0.95 * 68.0 > 5.0 * take.lids_deg[take.frame(1.45)]


@pytest.mark.parametrize("name", ["child", "giant"])
def test_the_head_turns_to_a_point_from_the_bodys_own_height(name):
    actor, point = Actor(jostle.load(f"builtin:{name}")), np.array([1.0, 1.75, 3.0])
    for _ in range(30):
        pose = actor.step(1 / 20, Activity(look_at=point))
    head = jostle.world_pose(actor.character, pose, "head")
    sight = quat.unit(point - head.translations)
    assert np.degrees(np.arccos(quat.rotate(head.rotations, [0, 0, 1]) @ sight)) < 9.0


def test_a_look_follows_a_point_that_goes_round_behind_without_a_jump():
    def circling(t):
        return 3 * np.sin(1.7 * t), 1.6, 3 * np.cos(1.7 * t)

    take = Take(rest=looking(circling), duration_s=4.0)
    head = take.world.rotations[:, model().roles["head"]]
    assert np.degrees(quat.angle_between(head[1:], head[:-1])).max() * 60 < 600.0
    assert take.off_deg("head", 3.7, (0, 0, 1), circling(3.7)) < 10.0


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
    take = Take(cue(name, intensity=intensity), rest=looking((3.0, 1.0, 3.0)), duration_s=time_s)
    assert take.gap_m(time_s, Part.RIGHT_HAND, part) < 0.008


def test_a_throw_holds_its_wind_up_and_is_quickest_at_its_release():
    take = Take(cue("throw", 0.2, 2.5, resolve_s=2.0, told_s=1.6, aim=AHEAD), duration_s=2.6)
    velocity = np.gradient(take.at("rightHand"), axis=0) * 60
    assert np.linalg.norm(velocity, axis=1).argmax() / 60 == pytest.approx(2.0, abs=0.09)
    assert velocity[take.frame(2.0), 2] > 2.5
    assert take.at("rightHand", 1.3)[2] < take.at("head", 1.3)[2] - 0.15


def test_a_throw_that_is_called_off_goes_back_to_the_hold():
    hold = cue("hold", 0.0, 9.0)
    take = Take(hold, cue("throw", 0.6, 1.6, aim=AHEAD), duration_s=3.0)
    assert take.at("rightHand", 1.5)[1] > 1.55
    assert np.linalg.norm(np.diff(take.at("rightHand")[96:], axis=0), axis=1).max() * 60 < 4.0
    assert take.at("rightHand")[40:, 1].min() > 1.1
    alone = Take(hold, duration_s=3)
    np.testing.assert_allclose(take.figures["arms"][-1, 1], alone.figures["arms"][-1, 1], atol=0.5)


@pytest.mark.parametrize(
    ("start_s", "told_s", "fps"), [(0.2, 0, 60), (0.2, 1.3, 240), (1.15, 0, 60), (0.8, 0, 20)]
)
def test_a_high_five_is_at_its_place_on_time_however_late_it_is_told(start_s, told_s, fps):
    at = (0.1, 1.7, 0.42)
    slap = cue("high_five", start_s, resolve_s=1.5, told_s=told_s, aim=AHEAD, at=at, side="left")
    take = Take(slap, fps=fps, duration_s=1.5)
    assert np.linalg.norm(take.palm("left") - at) < 0.015
    assert take.axis("leftHand", 1.5, (0, -1, 0))[2] > 0.9


def test_nothing_takes_the_hand_that_holds():
    alone, hold = Take(cue("hold")), cue("hold")
    for name, raised in (("thumbs_up", True), ("wave", True), ("happy_for", False)):
        take = Take(hold, cue(name, 0.8))
        np.testing.assert_allclose(take.figures["arms"][:, 1], alone.figures["arms"][:, 1], atol=2)
        assert (take.at("leftHand", 1.5)[1] > 1.3) == raised


def test_an_arm_does_not_drop_between_two_signals():
    take = Take(cue("point", 0.0, 1.2, aim=AHEAD), cue("thumbs_up", 1.35, 3.0), duration_s=3.0)
    assert take.at("rightHand")[36:, 1].min() > 1.15


def test_a_quiet_emotion_shows_in_the_face_and_leaves_the_arms_and_feet():
    cues = [cue(name, 1.5 * i, 1.5 * i + 1.3, quiet=True) for i, name in enumerate(EMOTIONS)]
    take = Take(*cues, duration_s=1.5 * len(cues), fps=20)
    assert take.at("rightHand")[:, 1].max() < 1.0
    assert not take.figures["footwork"]["take"].any()
    smiles = take.figures["channels"][26::30, CHANNELS.index("smile")]
    glad = {name for name, smile in zip(EMOTIONS, smiles, strict=True) if smile > 0.2}
    assert glad == {"joy", "hope", "confidence", "excitement", "relief", "happy_for"}


def test_intensity_chooses_the_form_and_joy_jumps_as_the_fist_goes_up():
    slump, facepalm = (Take(cue("frustration", intensity=each)) for each in (0.5, 0.9))
    assert slump.at("rightHand", 1.8)[1] < 1.0 < 1.3 < facepalm.at("rightHand", 1.8)[1]
    joy = Take(cue("joy"), duration_s=1.0)
    told = joy.figures["footwork"][-1]
    (jump,) = ROUTINES[told["routine"]].steps
    assert (jump.name, told["clock_s"]) == ("jump", pytest.approx(0.8, abs=0.02))
    assert joy.at("rightHand", 0.2 + jump.times_s[2])[1] > 1.85


def test_the_whole_repertoire_passes_the_check_when_each_cuts_the_last_short():
    random = np.random.default_rng(4)
    starts_s = np.cumsum(random.uniform(0.7, 1.6, len(GESTURES) + 1))
    cues = []
    for k, name in enumerate(random.permutation([*GESTURES]).tolist()):
        aim = None if name in EMOTIONS else random.normal(AHEAD, (3, 0.5, 1))
        cues.append(cue(name, *starts_s[k : k + 2], resolve_s=starts_s[k] + 1.0, aim=aim))
    assert jostle.check(Take(*cues, duration_s=starts_s[-1] + 1.5).character).findings == ()


def test_a_rejection_aimed_behind_keeps_the_shoulder_in_its_range():
    take = Take(cue("reject", 0.1, 1.4, aim=(3.0, 1.5, -1.1)), duration_s=1.5)
    rules = {each.rule for each in jostle.check(take.character).findings}
    assert {"joint_limit", "pop"}.isdisjoint(rules)


def test_a_second_throw_follows_the_first_under_the_same_name():
    def throws(t):
        return Gesture("throw", aim=AHEAD, resolves_in_s=1.2 - t if t < 1.6 else 2.9 - t)

    take = Take(throws, duration_s=3.0)
    ahead = np.gradient(take.at("rightHand")[:, 2]) * 60
    assert min(ahead[take.frame(1.2)], ahead[take.frame(2.9)]) > 2.5


def test_a_time_that_is_not_counted_down_counts_itself():
    slap = Gesture("high_five", aim=AHEAD, at=(-0.1, 1.7, 0.42), resolves_in_s=1.0)
    take = Take(lambda t: slap, duration_s=1.0)
    assert np.linalg.norm(take.palm("right") - slap.at) < 0.015


@pytest.mark.parametrize(
    ("name", "body"), [("take", "average"), ("put_down", "child"), ("give", "heavy")]
)
def test_a_thing_is_reached_at_any_height(name, body):
    body = jostle.load(f"builtin:{body}")
    shoulder_m = jostle.world_pose(body, body.humanoid.tpose, "rightUpperArm").translations[1]
    for spot in [(-0.15, 0.1, 0.45), (0.1, 0.8, 0.65), (-0.3, 1.75, 0.3)]:
        actor, at = Actor(body), np.multiply(spot, shoulder_m / 1.42)
        for frame in range(33, -1, -1):
            pose = actor.step(
                1 / 30, Activity(gestures=[Gesture(name, at=at, resolves_in_s=frame / 30)])
            )
        palm = jostle.world_pose(body, pose, "right palm").translations
        assert np.linalg.norm(palm - at) < 0.01


def test_a_hard_push_takes_the_arms_but_not_what_they_hold_and_they_go_back():
    def pushed(actor, t):
        if t == 1.0:
            actor.push((0.0, 0.0, -110.0))
        return {}

    take = Take(cue("hold", 0, 9), cue("greet", 0, 9), rest=pushed, duration_s=5.0)
    left, right = take.figures["gestured_arms"].T
    assert left[60:120].min() < 0.2 < 0.99 < min(left[59], left[-1], right[40:].min())


def test_orders_that_change_at_every_step_never_make_a_hand_jump():
    random, names = np.random.default_rng(2), [*GESTURES]

    def any_gesture(t):
        aim, at = random.normal((0, 1.3, 1), 1.5, (2, 3))
        return Gesture(names[random.integers(len(names))], random.random(), aim, at=at)

    take = Take(any_gesture, any_gesture, duration_s=3.0)
    for hand in ("leftHand", "rightHand"):
        assert np.linalg.norm(np.diff(take.at(hand), axis=0), axis=1).max() * 60 < 5.0


@pytest.mark.parametrize(
    ("gestures", "words"),
    [
        ([Gesture("salute")], "no gesture 'salute'; choose point, wave"),
        (["wave"], "gesture"),
        ([Gesture("nod")] * 7, "up to 6"),
        ([Gesture("point", aim=(1.0, np.nan, 0.0))], "not a point"),
    ],
)
def test_what_is_no_gesture_is_refused(gestures, words):
    with pytest.raises(jostle.JostleError, match=words):
        Actor(model().body).step(0.1, Activity(gestures=gestures))


def test_speech_moves_the_mouth_and_quiet_speech_nothing_else():
    body = with_mouth_shapes(model().body)
    for quiet in (False, True):
        actor, speech = Actor(body), Activity(gestures=[Gesture("speak", quiet=quiet)])
        jaw = np.array(
            [actor.step(1 / 60, speech).morphs["mouthMesh", "jawOpen"] for _ in range(120)]
        )
        assert 5 <= np.count_nonzero(np.diff(1.0 * (jaw > 0.12)) > 0) <= 11
        assert actor._cast.figure["gestured_arms"].any() != quiet


def test_a_gesture_loads_as_a_clip_that_starts_and_ends_at_ease():
    greeting = jostle.load("builtin:greet")
    clip = greeting.clips["greet"]
    times_s = (0.0, 1.5, clip.duration_s)
    first, middle, last = (
        jostle.world_pose(greeting, jostle.pose_at(greeting, t), "rightHand").translations[1]
        for t in times_s
    )
    assert max(first, last) < 1.0 < 1.5 < middle


def test_only_the_seed_changes_the_blinks():
    one, again, other = (Take(duration_s=6.0, fps=20, seed=seed).lids_deg for seed in (1, 1, 2))
    assert np.array_equal(one, again)
    assert np.abs(one - other).max() > 50.0


def faced(character, name):
    return recorded(character, 1.2, Activity(gestures=[Gesture(name)]), fps=20)


def test_a_mannequin_opens_its_mouth_in_the_saved_file(tmp_path):
    child = with_mouth_shapes(jostle.load("builtin:child"))
    jostle.save(faced(child, "surprise"), tmp_path / "out.glb")
    loaded = jostle.load(tmp_path / "out.glb")
    key = ("mouthMesh", "jawOpen")
    assert loaded.clips["take"].weights[-1, loaded.clips["take"].morphed.index(key)] > 0.4
    (mouth,) = (mesh for mesh in loaded.meshes if key in mesh.morphs)
    assert np.ptp(mouth.morphs[key].positions[:, 1]) > 0.02


@pytest.mark.filterwarnings("ignore::jostle.JostleWarning")
def test_real_faces_smile_with_their_own_targets_and_bones(data):
    clip = faced(jostle.load(data / "formats/valid_avatar_meshopt.glb"), "joy").clips["take"]
    weights = {name: w for (_, name), w in zip(clip.morphed, clip.weights[-1], strict=True)}
    assert weights["h_expressions.LsmileOpen_h"] > 0.6
    assert weights.get("h_expressions.LmouthSad_h", 0.0) < 0.01

    man = faced(jostle.load(data / "characters/rocketbox_male_biped.fbx"), "joy")
    corner, clip = man.skeleton.names.index("Bip01 LMouthCorner"), man.clips["take"]
    track = clip.translations[:, clip.moved.tolist().index(corner)]
    assert np.linalg.norm(track[-1] - track[0]) == pytest.approx(0.011, abs=0.003)


def test_a_vrm_scowls_with_its_own_expression(data):
    clip = faced(jostle.load(data / "characters/vrm0_godette.vrm"), "anger").clips["take"]
    weights = dict(zip(clip.morphed, clip.weights[-1], strict=True))
    assert weights["Face", "angled_eyebrows"] > 0.9

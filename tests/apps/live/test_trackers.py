"""Simulated SlimeVR and XR Animator senders through the bridge, with no options."""

from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from pythonosc.osc_message_builder import build_msg

import jostle
from jostle._apps.live import calibration_take as taking
from jostle._apps.live.frames import Framer
from jostle._apps.live.guided_calibration import cues, record
from jostle._apps.live.performer import Casting, footing_of
from jostle._apps.live.recording import Recorder
from jostle._apps.live.replay import Replay
from jostle._apps.live.status import state
from jostle._body.roles import LIMB_BONES, PARENT
from jostle._core import quat
from jostle._core.clip import clip_from_poses, poses
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._io.vmc.reading import Reader
from tests.apps.live.avatars import UNTURNED, bones
from tests.apps.live.trackers import (
    Avatar,
    SlimeVR,
    XRAnimator,
    above,
    moments,
    unity_name,
    write_avatar,
)
from tests.apps.live.wire import BONE, bridged, bundle_of, pose_messages, posed
from tests.support.bodies import acted, builtin, clip_of, degrees_between, joints, with_only

GESTURE = {
    "hips": (0, 30, 0),
    "upperChest": (10, 0, 5),
    "neck": (0, 20, 0),
    "head": (10, 20, 0),
    "leftUpperArm": (0, 0, -35),
    "leftLowerArm": (0, -70, 0),
    "rightUpperArm": (0, 20, -50),
    "leftUpperLeg": (-50, 0, 10),
    "leftLowerLeg": (70, 0, 0),
    "leftThumbMetacarpal": (0, 15, 0),
    "leftThumbProximal": (0, 40, 0),
    "leftIndexProximal": (0, 0, -60),
}
AVATARS = {"0.x": (0, False), "1.0": (1, False), "1.0 with rest turns": (1, True)}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("avatars")
    return {
        name: write_avatar(folder / f"{name}.vrm", builtin("child"), version, rest_turns=turns)
        for name, (version, turns) in AVATARS.items()
    }


@cache
def gesture():
    return acted(builtin("average"), 1, **GESTURE)


def squat(jump_m=0.0):
    """Down and up in a second with flat feet, then off the floor for as long as a jump lasts."""
    body, times_s = builtin("average"), np.arange(100) / 60
    bend = 60 * np.sin(np.pi * np.minimum(times_s, 1.0) ** 3)[:, None] ** 0.5 * [1.0, 0, 0]
    leg = {"UpperLeg": -bend, "LowerLeg": 2 * bend, "Foot": -bend}
    take = acted(body, 100, 60.0, **{s + b: leg[b] for s in ("left", "right") for b in leg})
    pose, ankles = poses(body.skeleton, clip_of(take)), joints(take, "leftFoot")[:, 0, 1]
    after_s = np.maximum(times_s - 1.0, 0.0)
    flight_m = np.maximum(np.sqrt(2 * 9.81 * jump_m) * after_s - 9.81 / 2 * after_s**2, 0.0)
    places = pose.translations.copy()
    places[:, body.humanoid.roles["hips"], 1] += ankles[0] - ankles + flight_m
    return with_only(body, clip_from_poses(body.skeleton, Pose(places, pose.rotations), 60.0))


def drawn(back):
    """Each role's place and turn in glTF's axes, as a renderer of normalised bones has them."""
    rows = {name: np.array(row) * [-1, 1, 1, 1, -1, -1, 1] for name, row in back.items()}
    at, turns = {None: rows["root"][:3]}, {None: rows["root"][3:]}
    for role in PARENT:
        if (row := rows.get(unity_name(role))) is not None:
            parent = above(role, at)
            at[role] = at[parent] + quat.rotate(turns[parent], row[:3])
            turns[role] = quat.multiply(turns[parent], row[3:])
    return at, turns


def assert_gesture(back, fingers):
    (at, turns), (moment,) = drawn(back), moments(gesture())
    for start, end in (bone for bone in LIMB_BONES if bone[1] in at):
        wanted = np.diff(joints(gesture(), start, end)[0], axis=0)[0]
        assert degrees_between(at[end] - at[start], wanted) < 5, end
    for role in ("head", *fingers * ("leftThumbMetacarpal", "leftThumbProximal")):
        assert np.degrees(quat.angle_between(turns[role], moment.turns[role])) < 5, role
    assert at["rightFoot"][1] - at[None][1] == pytest.approx(0.08, abs=0.025)
    assert at["hips"][::2] == pytest.approx(at[None][::2], abs=0.1)


def heard(datagrams, fps=60.0):
    """The performer, and the world positions of its joints in each frame, without the solver."""
    reader, framer, casting, footing, places = Reader(), Framer(), Casting(), None, []
    for k, parts in enumerate(datagrams):
        frames = [f for each in parts for f in framer.feed(reader.read(each.dgram), k / fps)]
        (frame,) = frames + framer.flush()
        performer = casting.performer(frame)
        footing, pose = footing or footing_of(performer), performer.pose(frame)
        footing.stand(pose, frame)
        places.append(forward_kinematics(performer.character.skeleton, pose).translations)
    roles = performer.character.humanoid.roles
    return performer, {role: np.array(places)[:, joint] for role, joint in roles.items()}


def sent(tracker, take):
    return [tracker.datagrams(each, k / clip_of(take).fps) for k, each in enumerate(moments(take))]


@pytest.fixture(scope="module")
def wire():
    with bridged(builtin("thin")) as wire:
        wire.time_s = 0.0
        yield wire


def settled(wire, tracker):
    """The gesture as it comes back, once the bridge has let go of the tracker before."""
    for _ in range(20):
        wire.time_s += 0.2
        back = posed(wire.play(tracker.datagrams(moments(gesture())[0], wire.time_s)))
    return back


@pytest.mark.parametrize("fingers", [(), ("left",)], ids=["no fingers", "left fingers"])
@pytest.mark.parametrize("avatar", [None, *AVATARS])
def test_slimevr_gives_its_wearers_pose_and_only_its_bones(wire, files, avatar, fingers):
    tracker = SlimeVR(avatar and Avatar(files[avatar]), fingers=fingers)
    back = settled(wire, tracker)
    assert set(back) == {"root", *map(unity_name, tracker.roles)}
    assert_gesture(back, bool(fingers))
    assert wire.bridge.skeletons == 1


def test_an_arm_that_slimevr_gives_up_to_a_controller_is_left_to_the_renderer(wire, files):
    settled(wire, SlimeVR(Avatar(files["0.x"])))
    back = settled(wire, SlimeVR(Avatar(files["0.x"]), controllers=("left",)))
    assert not {"LeftShoulder", "LeftUpperArm", "LeftHand"} & set(back)
    assert "RightHand" in back
    assert_gesture(back, False)


def test_fingers_that_stop_coming_relax_and_are_then_left_to_the_renderer(wire):
    curled = settled(wire, SlimeVR(fingers=("left",)))["LeftIndexProximal"]
    knuckles = []
    for _ in range(25):
        wire.time_s += 0.1
        back = posed(wire.play(SlimeVR().datagrams(moments(gesture())[0], wire.time_s)))
        knuckles.append(back.get("LeftIndexProximal"))
    bends = [quat.angle_between(np.array(k[3:]), quat.IDENTITY) for k in (curled, knuckles[18])]
    assert np.degrees(bends) == pytest.approx([60, 9], abs=5)
    assert knuckles[-1] is None


@pytest.mark.parametrize("given", ["character", "source_body"])
def test_slimevr_may_have_loaded_one_of_our_own_files(tmp_path, given):
    lacking = ("upperChest", "neck")
    path = write_avatar(tmp_path / "a.vrm", builtin("thin"), 1, rest_turns=True, without=lacking)
    bodies = {"character": builtin("thin"), given: jostle.load(path)}
    with bridged(**bodies, raw=False) as wire:
        back = wire.play(sent(SlimeVR(Avatar(path)), gesture())[0])
    assert_gesture(posed(back), False)


@pytest.mark.parametrize("avatar", ["1.0", "1.0 with rest turns"])
def test_positions_in_other_axes_are_seen_through_whoever_sends_them(files, avatar):
    ((bundle,),) = sent(SlimeVR(Avatar(files[avatar])), gesture())
    _, at = heard([[each for each in bundle if each.address == BONE]])
    for role in ("leftHand", "rightHand", "leftFoot"):
        assert at[role][0] == pytest.approx(joints(gesture(), role)[0, 0], abs=0.07)


@pytest.mark.parametrize("anchored", [True, False])
@pytest.mark.parametrize("avatar", [None, *AVATARS])
def test_slimevr_squats_on_the_floor(files, avatar, anchored):
    _, at = heard(
        sent(SlimeVR(avatar and Avatar(files[avatar]), anchored=anchored), squat())[:60:3], 20
    )
    wanted = joints(squat(), "hips")[:60:3, 0, 1]
    assert np.ptp(wanted) > 0.3
    assert at["hips"][:, 1] == pytest.approx(wanted, abs=0.015)


def test_slimevr_jumps_when_its_hips_are_free():
    take = squat(jump_m=0.25)
    _, at = heard(sent(SlimeVR(anchored=False), take))
    assert at["leftFoot"][:, 1] == pytest.approx(joints(take, "leftFoot")[:, 0, 1], abs=0.02)
    assert np.ptp(at["leftFoot"][:, 1]) > 0.2


def test_an_arm_that_is_not_sent_props_nothing_up():
    lying = acted(builtin("average"), 1, hips=(0, 0, -90))
    _, at = heard(sent(SlimeVR(controllers=("left",)), lying))
    assert at["hips"][0, 1] < 0.3


def test_any_avatar_whose_hips_are_pinned_squats_on_the_floor(files):
    standing, *rest = moments(squat())[:60:3]
    tracker = XRAnimator(Avatar(files["0.x"]), builtin("average"))
    frames = [tracker.datagrams(replace(each, hips=standing.hips), 0) for each in (standing, *rest)]
    performer, at = heard(frames, 20)
    assert performer.basis == "positions"
    assert np.ptp(at["leftFoot"][:, 1]) < 0.01 < 0.15 < np.ptp(at["hips"][:, 1])


@pytest.mark.parametrize(
    ("avatar", "options"),
    [
        ("0.x", {}),
        ("1.0 with rest turns", {}),
        ("1.0", {"early": True}),
        ("1.0", {"root": (0.0, 0.5, -6.0)}),
    ],
)
def test_xr_animator_gives_the_pose_with_its_thumbs(files, tmp_path, avatar, options):
    tracker = XRAnimator(Avatar(files[avatar]), builtin("average"), **options)
    with Recorder(builtin("thin"), tmp_path / "take.bvh", 30.0) as recorder:
        with bridged(builtin("thin"), recorder) as wire:
            back = posed(wire.play(sent(tracker, gesture())[0]))
        recorder.save()
    assert set(back) == {"root", *map(unity_name, tracker.roles)}
    assert_gesture(back, True)
    assert (back["root"][1] > 0.5) == ("root" in options)
    assert joints(jostle.load(tmp_path / "take.bvh"), "rightFoot")[0, 0, 1] < 0.11


def test_a_replay_with_no_root_height_is_grounded():
    take = replace(squat(), meshes=())
    pose = poses(take.skeleton, clip_of(take))
    pinned = Pose(np.broadcast_to(pose.translations[0], pose.translations.shape), pose.rotations)
    replay = Replay(with_only(take, clip_from_poses(take.skeleton, pinned, 60.0)))
    heights_m = [table[0, 1] for table in replay.tables()]
    down = slice(50)  # the thrust after it is that of a jump
    assert heights_m[down] == pytest.approx(joints(take, "hips")[down, 0, 1], abs=0.03)


def test_thumb_names_are_followed_in_any_order_and_back():
    def rows(*names):
        thumb = [build_msg(BONE, [f"LeftThumb{name}", 0.0, 0.0, 0.0, *UNTURNED]) for name in names]
        return [list(PARENT)[row][9:] for row, _ in reader.read(bundle_of(*thumb).dgram).bones]

    reader = Reader()
    for _ in range(2):
        assert rows("Proximal", "Intermediate") == ["Metacarpal", "Proximal"]
        assert rows("Proximal", "Metacarpal") == ["Proximal", "Metacarpal"]
        assert rows("Proximal") == ["Proximal"]


def test_a_root_that_comes_early_is_not_waited_for_again(files):
    tracker, reader, framer = XRAnimator(Avatar(files["0.x"]), gesture()), Reader(), Framer()
    root, skeleton = (reader.read(each.dgram) for each in sent(tracker, gesture())[0][:2])
    for time_s in (0.0, 0.1):
        assert framer.feed(root, time_s) + framer.flush() == []
        at_once = framer.feed(skeleton, time_s + 0.04)
        framer.flush()
    assert (len(at_once), framer.partial) == (1, 0)


def test_a_lost_performer_stays_hidden_spoils_nothing_and_comes_back(files, tmp_path):
    tracker = XRAnimator(Avatar(files["1.0"]), builtin("average"))
    (moment,), idle = moments(gesture()), moments(squat())[50]
    with Recorder(builtin("thin"), tmp_path / "take.bvh", 240.0) as recorder:
        with bridged(builtin("thin"), recorder) as wire:
            seen = []
            for _ in range(2):
                hidden = posed(wire.play(tracker.datagrams(idle, 0.0, lost=True)))
                assert hidden == {"root": [0, -999, 0, *UNTURNED]}
                assert state(wire.bridge) == "the tracker has lost the performer"
                seen.append(posed(wire.play(tracker.datagrams(moment, 0.0))))
        recorder.save()
    assert_gesture(seen[0], True)
    assert np.array([*seen[1].values()]) == pytest.approx(np.array([*seen[0].values()]), abs=1e-4)
    assert (wire.bridge.skeletons, wire.bridge.hidden, wire.bridge.frames) == (1, 2, 2)
    ankles = joints(jostle.load(tmp_path / "take.bvh"), "rightFoot")[:, 0, 1]
    assert ankles == pytest.approx(0.08, abs=0.025)


def test_a_tracker_of_the_head_alone_leaves_the_rest_to_the_renderer():
    turn = bones()["Head"][3:]
    with bridged(builtin("thin")) as wire:
        back = posed(wire.play(pose_messages({"Head": [0.0, 0.0, 0.0, *turn]})[1:]))
    assert list(back) == ["Head"]
    assert back["Head"][3:] == pytest.approx(turn, abs=0.01)


@pytest.mark.parametrize(("avatar", "twins"), [("0.x", ["A"]), ("1.0", [])])
def test_a_vrm_0_is_also_sent_its_own_names_for_expressions(files, avatar, twins):
    names = ["aa", "sad", "Sorrow"]
    shapes = [build_msg("/VMC/Ext/Blend/Val", [name, 0.25]) for name in names]
    with bridged(jostle.load(files[avatar])) as wire:
        wire.client.send(bundle_of(*shapes))
        back = [each.params for each in wire.received()]
    assert back == [[name, 0.25] for name in ("aa", *twins, "sad", "Sorrow")]


def calibration_take(monkeypatch, frames):
    """What `calibrate --listen` keeps and says, by a clock that gives each frame 0.25 s."""
    clock, said = SimpleNamespace(now_s=0.0), []

    def datagrams():
        for parts in frames:
            clock.now_s += 0.25
            yield from (each.dgram for each in parts)
            yield from [None] * 2
        clock.now_s += 1000

    waiting = datagrams()
    inlet = SimpleNamespace(take=lambda: next(waiting, None), wait=lambda _: False)
    monkeypatch.setattr(taking, "time", SimpleNamespace(monotonic=lambda: clock.now_s))
    arrivals = taking._arrivals(inlet, None, said.append)
    return record(arrivals, cues(0.0, 2.0), said.append, "port"), said


def test_calibration_waits_for_a_lost_performer_and_repeats_the_step(files, monkeypatch):
    tracker, (moment,) = XRAnimator(Avatar(files["1.0"]), builtin("average")), moments(gesture())
    seen, lost = (tracker.datagrams(moment, 0.0, lost=each) for each in (False, True))
    take, said = calibration_take(monkeypatch, [lost] * 4 + [seen] * 11 + [lost] * 60 + [seen] * 99)
    steps = [text.split("/")[0] for text in said if "/13" in text]
    assert steps == ["1", "2", *map(str, range(2, 14))]
    assert (sum("lost you" in text for text in said), said[-1]) == (1, "Done.")
    assert joints(take, "rightFoot")[:, 0, 1] == pytest.approx(0.05, abs=0.02)


def test_calibration_through_slimevr_waits_for_arms_and_says_what_is_assumed(files, monkeypatch):
    avatar, (moment,) = Avatar(files["1.0 with rest turns"]), moments(gesture())
    trackers = [SlimeVR(avatar, controllers=("left",))] * 12 + [SlimeVR(avatar)] * 3
    frames = [each.datagrams(moment, k / 4) for k, each in enumerate(trackers)]
    take, said = calibration_take(monkeypatch, frames)
    assert ("controller" in said[0], "the height as `tape`" in said[1]) == (True, True)
    for role in ("leftHand", "rightHand", "leftFoot"):
        assert np.abs(joints(take, role) - joints(gesture(), role)).max() < 0.04

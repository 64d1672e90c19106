"""Real UDP through the bridge, from and to plain python-osc."""

from types import SimpleNamespace

import numpy as np
import pytest
from pythonosc.osc_message_builder import build_msg

import jostle
from jostle._apps.live.recording import Recorder
from jostle._core import quat
from tests.apps.live.avatars import NORMALISED_TURNS, SKELETON, UNTURNED, S, bones, write_vrm
from tests.apps.live.wire import BONE, bridged, bundle_of, pose_messages, until
from tests.support.bodies import builtin, joints

ARMS = [side + bone for side in ("Left", "Right") for bone in ("UpperArm", "LowerArm", "Hand")]
THUMB = ["LeftThumbProximal", "LeftThumbIntermediate", "LeftThumbDistal"]
LEGS = [name for name in SKELETON if name.endswith(("Leg", "Foot", "Toes"))]


@pytest.fixture(scope="module")
def vrms(tmp_path_factory):
    """By version and size."""
    folder = tmp_path_factory.mktemp("vrms")
    return {
        (version, size): jostle.load(write_vrm(folder / f"{version}-{size}.vrm", version, size))
        for version in (0, 1)
        for size in (0.8, 1.0)
    }


def degrees(a, b):
    return np.degrees(quat.angle_between(np.array(a), np.array(b)))


def assert_posed(back, expected, names=(*ARMS, "Head")):
    for name in names:
        assert degrees(back[name][3:], expected[name][3:]) < 3, name
        assert back[name][:3] == pytest.approx(expected[name][:3], abs=1e-3), name


@pytest.mark.parametrize("theirs", [0, 1], ids=["from 0.x", "from 1.0"])
@pytest.mark.parametrize("ours", [0, 1], ids=["to 0.x", "to 1.0"])
def test_an_asymmetric_pose_keeps_its_side_and_handedness(vrms, tmp_path, theirs, ours):
    character, body = vrms[ours, 0.8], vrms[1, 1.0] if theirs else None
    # Half a metre to the avatar's right and a quarter ahead, then turned to face its right.
    root = [0.5, 0.0, 0.25, 0.0, S, 0.0, S]
    with Recorder(character, tmp_path / "take.vrm", 30.0) as recorder:
        with bridged(character, recorder, source_body=body) as wire:
            back = wire.perform(bones(theirs), root, bundled=theirs == ours)
        recorder.save()
    assert set(back) == {"root", *SKELETON}
    assert_posed(back, bones(ours, 0.8))
    assert back["root"] == pytest.approx([0.4, 0.0, 0.2, 0.0, S, 0.0, S], abs=1e-3)
    assert back["Hips"] == pytest.approx([0.0, 0.8, 0.0, *UNTURNED], abs=0.015)

    # Two mirrorings would cancel, so look between them too. At full size in Unity the right wrist
    # is at (0.5, 1.98, 0.25 - 0.18) and the left at (0.5 + 0.25, 1.45, 0.25 + 0.46); glTF has -X.
    wrists = joints(jostle.load(tmp_path / "take.vrm"), "rightHand", "leftHand")[-1]
    assert wrists / 0.8 == pytest.approx(
        np.array([[-0.5, 1.98, 0.07], [-0.75, 1.45, 0.71]]), abs=0.03
    )


def test_raw_bones_with_no_file_are_followed_and_warned_of(vrms):
    ahead = bones(1) | {"Head": [0.0, 0.1, 0.0, *UNTURNED]}
    level = ahead | {
        "RightUpperArm": [0.18, 0.2, 0.0, 0.0, 0.0, -S, S],
        "LeftLowerArm": [0.0, 0.28, 0.0, *UNTURNED],
    }
    with bridged(vrms[0, 0.8]) as wire:
        wire.perform(level, frames=1)
        assert_posed(wire.perform(bones(1), frames=10), bones(0, 0.8))
    assert "`source_body`" in wire.bridge.news[0]


def test_the_character_itself_is_recognised_in_the_tracker(vrms):
    with bridged(vrms[1, 0.8], raw=False) as wire:
        assert_posed(wire.perform(bones(1, 0.8)), bones(0, 0.8))
    assert wire.bridge.performer.basis == "file"


def test_raw_positions_are_in_the_units_of_a_scaled_node(tmp_path):
    character = jostle.load(write_vrm(tmp_path / "cm.vrm", 1, node_scale=0.01))
    with bridged(character) as wire:
        back = wire.perform(bones(0))
    assert back["LeftHand"][:3] == pytest.approx([0, 25, 0], abs=0.01)
    assert back["Hips"][1] == pytest.approx(100, abs=2)


def test_rotations_alone_drive_any_humanoid():
    turns = {name: [0.0, 0.0, 0.0, *numbers[3:]] for name, numbers in bones().items()}
    with bridged(builtin("heavy")) as wire:
        back = wire.perform(turns)
    assert wire.bridge.performer.basis == "stand-in"
    assert 0.85 < back["Hips"][1] < 1.05
    for name, turn in NORMALISED_TURNS.items():
        assert degrees(back[name][3:], turn) < 8, name


def test_thumbs_have_unitys_names():
    bent = [0.0, 0.0, 0.0, 0.0, -0.26, 0.0, 0.966]
    turns = {name: [0.0, 0.0, 0.0, *UNTURNED] for name in (*SKELETON, *THUMB)}
    with bridged(builtin("average")) as wire:
        back = wire.perform(turns | {"LeftThumbIntermediate": bent})
    assert {name for name in back if "Thumb" in name} == set(THUMB)
    assert degrees(back["LeftThumbIntermediate"][3:], bent[3:]) < 3
    # The second of Unity's three bones starts where VRM 1.0's proximal one does.
    body = builtin("average")
    x, y, z = body.humanoid.tpose.translations[body.humanoid.roles["leftThumbProximal"]]
    assert back["LeftThumbIntermediate"][:3] == pytest.approx([-x, y, z], abs=1e-3)
    assert degrees(back["LeftThumbProximal"][3:], UNTURNED) < 3


def test_the_rooms_scale_and_offset_keep_the_avatar_life_size(vrms):
    """A receiver draws the avatar at 1 / scale, at (position - offset) / scale."""
    root = [1.0, 0.0, 0.0, *UNTURNED, 2.0, 2.0, 2.0, 0.0, 0.5, 0.0]
    with bridged(vrms[0, 0.8]) as wire:
        back = wire.perform(bones(), root)["root"]
    assert back == pytest.approx([0.8, 0, 0, *UNTURNED, 1.6, 1.6, 1.6, 0, 0.4, 0], abs=1e-3)


def test_another_avatar_is_followed_but_a_glitch_is_not(vrms):
    with bridged(vrms[1, 0.8]) as wire:
        wire.perform(bones())
        wire.perform(bones(size=0.6), frames=2)
        wire.perform(bones(), frames=15)
        assert wire.bridge.skeletons == 1
        back = wire.perform(bones(size=0.6), frames=15)
    assert wire.bridge.skeletons == 2
    assert back["Hips"][1] == pytest.approx(0.8, abs=0.015)


def test_legs_that_are_not_sent_are_left_to_the_renderer(vrms):
    with bridged(vrms[1, 0.8]) as wire:
        back = wire.perform({name: row for name, row in bones().items() if name not in LEGS})
    assert wire.bridge.seated
    assert not set(back) & set(LEGS)
    assert_posed(back, bones(1, 0.8))


def test_frozen_legs_are_seated_until_they_move(vrms):
    with bridged(vrms[0, 0.8]) as wire:
        wire.perform(bones(), frames=10)
        assert not wire.bridge.seated
        wire.perform(bones(), frames=55)
        assert wire.bridge.seated
        wire.perform(bones() | {"LeftLowerLeg": [0.0, -0.44, 0.0, 0.01, 0.0, 0.0, 1.0]}, frames=1)
        assert not wire.bridge.seated


def test_other_messages_pass_unchanged_and_malformed_ones_are_counted(vrms):
    sound = [
        build_msg("/VMC/Ext/Blend/Val", ["Joy", 0.25]),
        build_msg("/VMC/Ext/Blend/Val", ["笑い", 1.0]),
        build_msg("/VMC/Ext/Blend/Apply"),
        build_msg("/VMC/Ext/OK", [1, 3, 0]),
        build_msg("/VMC/Thru/maker/thing", ["x", 7, b"\1\2", True]),
        build_msg(BONE, ["Tail", 0.0, 0.0, 0.0, *UNTURNED]),
    ]
    malformed = [
        build_msg(BONE, ["Head", 0.0, 0.1]),
        build_msg(BONE, ["Head", float("nan"), 0.1, 0.0, *UNTURNED]),
        build_msg(BONE, ["Head", *[0.0] * 7]),
        build_msg("/VMC/Ext/Blend/Val", ["Joy", "much"]),
    ]
    with bridged(vrms[0, 0.8]) as wire:
        wire.client.send(bundle_of(sound[0], malformed[0], bundle_of(*sound[1:3]), *sound[3:]))
        for each in [*malformed[1:], SimpleNamespace(dgram=b"\xff\xfe junk"), *sound]:
            wire.client.send(each)
        assert [each.dgram for each in wire.received()] == [each.dgram for each in sound * 2]
    assert (wire.bridge.receiver.malformed, wire.bridge.frames) == (5, 0)


def test_the_renderer_is_told_of_the_character_and_not_the_trackers_avatar(vrms):
    for character, names in ((vrms[1, 0.8], ["1-0.8.vrm"]), (builtin("average"), [])):
        with bridged(character) as wire:
            wire.client.send_message("/VMC/Ext/VRM", ["C:\\other.vrm", "Other"])
            assert [each.params[0][-9:] for each in wire.received()] == names


def test_status_and_time_are_added_for_a_tracker_that_sends_none(vrms):
    with bridged(vrms[0, 0.8]) as wire:
        wire.client.send(bundle_of(*pose_messages(bones())))
        until(lambda: wire.bridge.frames)
        assert [each.address for each in wire.received()[-2:]] == ["/VMC/Ext/OK", "/VMC/Ext/T"]


@pytest.mark.parametrize("name", ["vrm0_godette", "vrm1_human_male"])
def test_real_avatars_point_their_limbs_as_the_performer_does(data, name):
    with bridged(jostle.load(data / "characters" / f"{name}.vrm")) as wire:
        back = wire.perform(bones())

    def towards(side, bone, end):
        turn = np.array(UNTURNED)
        trunk = ["Hips", "Spine", "Chest", "UpperChest", f"{side}Shoulder", f"{side}UpperArm"]
        for each in dict.fromkeys([*trunk, side + bone]):
            turn = quat.multiply(turn, np.array(back[each][3:] if each in back else UNTURNED))
        return quat.unit(quat.rotate(turn, back[side + end][:3]))

    assert towards("Right", "UpperArm", "LowerArm")[1] > 0.85
    assert towards("Left", "UpperArm", "LowerArm")[0] < -0.95
    assert towards("Left", "LowerArm", "Hand")[2] > 0.95

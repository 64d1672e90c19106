"""`jostle live` from device messages, which a plain python-osc sender makes up."""

import json

import numpy as np
import pytest
from pythonosc.osc_message_builder import build_msg

import jostle
from jostle._cli.main import main
from jostle._core import quat
from jostle._core.clip import cut
from tests.apps.live.avatars import bones
from tests.apps.live.wire import BONE, bridged, bundle_of, pose_messages, posed, renderer
from tests.support.bodies import builtin, clip_of, joints, with_only

# In Unity's axes, where one who faces +Z has their right hand at +X.
AHEAD, SIDEWAYS = [0.0, 0.0, 0.0, 1.0], [0.0, 0.7071, 0.0, 0.7071]
ARMS_OUT = {
    ("Hmd", "LHR-1"): [0.0, 1.5, 0.0, *AHEAD],
    ("Con", "LHR-2"): [0.73, 1.3, -0.09, *SIDEWAYS],
    ("Con", "LHR-3"): [-0.73, 1.3, -0.09, 0.0, -0.7071, 0.0, 0.7071],
    ("Tra", "LHR-4"): [0.09, 0.08, 0.0, *AHEAD],
    ("Tra", "LHR-5"): [0.0, 0.9, 0.05, *SIDEWAYS],
    ("Tra", "camera"): [1.5, 1.4, 2.0, *AHEAD],
}


class Sender:
    def __init__(self, wire):
        self.wire, self.frames = wire, 0

    def send(self, devices, count=1, also=(), suffix=""):
        for _ in range(count):
            self.frames += 1
            messages = [
                build_msg(f"/VMC/Ext/{kind}/Pos{suffix}", [serial, *numbers])
                for (kind, serial), numbers in devices.items()
            ]
            stamp = build_msg("/VMC/Ext/T", self.frames / 10)
            back = self.wire.play([bundle_of(*also, *messages, stamp)])
        return back


def test_devices_alone_move_the_avatar_and_arms_out_calibrates():
    with bridged(builtin("average")) as wire:
        sender, bridge = Sender(wire), wire.bridge
        back = sender.send(ARMS_OUT)
        assert {"Hips", "LeftFoot", "RightHand"} <= posed(back).keys()
        assert sum(each.address == "/VMC/Ext/Tra/Pos" for each in back) == 3
        assert "arms out" in bridge.news.popleft()

        sender.send(ARMS_OUT, 12)
        assert (
            "1.61 m tall, with trackers on: hips, right foot; not used: 'camera'" in bridge.news[0]
        )
        serials = {name: each.serial[-1] for name, each in bridge.wearing.roles.items()}
        assert serials == {
            "head": "1",
            "left_hand": "3",
            "right_hand": "2",
            "hips": "5",
            "right_foot": "4",
        }

        # The raw scale comes before the sender's avatar's, and fingers come as bones.
        there = {key: [x + 1.0, *rest] for key, (x, *rest) in ARMS_OUT.items()}
        halved = [
            build_msg(f"/VMC/Ext/{kind}/Pos", [serial, x / 2, y / 2, z / 2, *turn])
            for (kind, serial), (x, y, z, *turn) in there.items()
        ]
        curl = quat.about((0, 0, 1), 60.0).tolist()
        index = build_msg(BONE, ["LeftIndexProximal", 0.0, 0.0, 0.0, *curl])
        pose = posed(sender.send(there, 15, [index, *halved], "/Local"))
        assert pose["Hips"][0] == pytest.approx(bridge.wearing.headset.scale, abs=0.02)
        assert pose["Hips"][1] == pytest.approx(0.95, abs=0.04)
        assert quat.angle_between(np.array(pose["LeftIndexProximal"][3:]), np.array(curl)) < 0.1


@pytest.mark.parametrize("headset", [False, True])
def test_a_body_that_is_sent_comes_before_its_devices_unless_told(headset):
    with bridged(builtin("average"), headset=headset) as wire:
        Sender(wire).send(ARMS_OUT, 3, pose_messages(bones()))
        assert (wire.bridge.is_worn, wire.bridge.performer is None) == (headset, headset)


def test_a_replay_is_played_as_devices(tmp_path, capsys):
    clap, out = builtin("clap"), tmp_path / "out.glb"
    take = with_only(clap, cut(clip_of(clap), 0.9, 1.1))
    jostle.save(take, tmp_path / "clap.bvh")
    with renderer() as listener:
        words = ["--send", listener.getsockname()[1], "--replay", tmp_path / "clap.bvh"]
        words += ["--trackers", "hips,feet", "--record", out, "--json"]
        with pytest.raises(SystemExit) as end:
            main(["live", "builtin:average", *map(str, words)])
    printed, said = capsys.readouterr()
    report = json.loads(printed)
    assert (end.value.code, report["performer"], report["malformed"]) == (0, None, 0)
    assert list(report["headset"]["devices"])[3:] == ["hips", "left_foot", "right_foot"]
    assert "simulated" in said
    ours, true = (
        joints(each, "leftHand", "hips", "rightFoot") for each in (jostle.load(out), take)
    )
    assert ours[-1] == pytest.approx(true[-1], abs=0.05)


def test_trackers_need_a_replay():
    with renderer() as listener, pytest.raises(jostle.JostleError, match="is for a replay; real"):
        jostle.live("builtin:average", listen=0, send=listener.getsockname()[1], trackers=["hips"])

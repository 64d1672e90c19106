"""Reading, writing and framing, with no sockets."""

import random

import numpy as np
import pytest
from pythonosc.osc_message_builder import build_msg
from pythonosc.osc_packet import OscPacket

from jostle._apps.live.frames import Framer
from jostle._apps.live.performer import Casting, footing_of
from jostle._core import quat
from jostle._core.reparenting import grafted, tree_with
from jostle._core.skeleton import forward_kinematics
from jostle._io.vmc import writing
from jostle._io.vmc.axes import axes_of, pose_of, table_of
from jostle._io.vmc.bones import NAMES, ROOT, ROW, ROWS
from jostle._io.vmc.reading import Packet, Reader
from tests.apps.live.avatars import UNTURNED, S, bones
from tests.apps.live.wire import BONE, bundle_of, pose_messages
from tests.support.bodies import builtin


def random_table(seed):
    rng = np.random.default_rng(seed)
    return np.hstack([rng.normal(size=(ROWS, 3)), quat.unit(rng.normal(size=(ROWS, 4)))])


def test_the_quick_reader_and_writer_agree_with_python_osc():
    reader = Reader()
    for seed in range(3):  # from the second on, heads are remembered
        table = random_table(seed)
        theirs = pose_messages(dict(zip(NAMES, table.tolist(), strict=False)), table[ROOT].tolist())
        ours = writing.pose_messages(table, range(ROOT))
        assert ours == [each.dgram for each in theirs]
        datagrams = writing.bundled(ours)
        assert max(map(len, datagrams)) <= 1400
        parsed = [each.message.params for d in datagrams for each in OscPacket(d).messages]
        read = [bone for datagram in datagrams for bone in reader.read(datagram).bones]
        assert [[(*NAMES, "root")[row], *numbers] for row, numbers in read] == parsed


def test_extra_arguments_are_ignored_and_a_missing_last_float_is_no_zero():
    numbers = [0.0, 0.5, 0.0, 1.0, 0.0, 0.0, 0.0]
    reader, whole = Reader(), build_msg(BONE, ["Head", *numbers]).dgram
    extra = build_msg(BONE, ["Head", *numbers, 5]).dgram
    assert reader.read(extra).bones == reader.read(whole).bones == [(ROW["head"], tuple(numbers))]
    assert all(reader.read(whole[:end]).faults for end in range(len(whole)))


def test_any_bytes_are_read_without_raising_or_logging(caplog):
    rng, reader = random.Random(1), Reader()
    odd = build_msg("/odd", ["é", 1, b"abc", True, None, [1.0, 2]])
    good = bundle_of(
        odd, bundle_of(*pose_messages(bones())[:3]), build_msg("/VMC/Ext/T", 1.0)
    ).dgram
    faults = 0
    for _ in range(5000):
        data = bytearray(good[: rng.choice([len(good), rng.randrange(1, len(good))])])
        for _ in range(rng.randrange(4)):
            data[rng.randrange(len(data))] = rng.choice([0, 255, *b"sifbt[],/", rng.randrange(256)])
        packet = reader.read(bytes(data))
        assert all(np.isfinite(numbers).all() for _, numbers in packet.bones)
        faults += bool(packet.faults)
    assert faults > 2500
    assert not caplog.records
    deep = good
    for _ in range(2000):
        deep = writing.AT_ONCE + len(deep).to_bytes(4, "big") + deep
    assert reader.read(deep).faults


def test_new_names_do_not_fill_the_memory():
    reader = Reader()
    for number in range(3000):
        reader.read(build_msg("/VMC/Ext/Blend/Val", [f"shape{number}", 0.0]).dgram)
    assert len(reader._sound) <= 1024


def part(rows, x, time_s=None):
    return Packet([(row, (x, 0.0, 0.0, *UNTURNED)) for row in rows], time_s=time_s)


@pytest.fixture
def framer():
    """It has had one frame of rows 0 to 5, at time 0."""
    framer = Framer()
    assert framer.feed(part(range(6), 0.0, 10.0), 0.0) == []
    assert len(framer.flush()) == 1
    return framer


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1]])
def test_a_frame_is_given_with_its_last_bone_in_any_order(framer, order):
    given = [framer.feed(part([2 * k, 2 * k + 1], 1.0), 0.01) for k in order]
    assert list(map(len, given)) == [0, 0, 1]
    assert (given[2][0].table[:6, 0] == 1).all()
    assert framer.due_s is None


def test_a_frame_that_lost_a_datagram_waits_only_a_moment_and_holds_the_rest(framer):
    assert framer.feed(part(range(4), 1.0), 0.010) == []
    assert framer.due_s == pytest.approx(0.012)
    assert framer.flush()[0].table[:6, 0].tolist() == [1, 1, 1, 1, 0, 0]
    assert framer.partial == 1


def test_a_repeated_bone_ends_a_frame(framer):
    framer.feed(part(range(4), 1.0), 0.01)
    frames = framer.feed(part(range(6), 2.0), 0.011)
    assert [frame.table[0, 0] for frame in frames] == [1, 2]


def test_an_overtaken_frame_is_dropped_but_a_restarted_clock_is_believed(framer):
    (frame,) = framer.feed(part(range(6), 2.0, 10.04), 0.05)
    assert frame.time_s == pytest.approx(0.04)
    assert framer.feed(part(range(6), 1.0, 10.02), 0.06) == []
    assert framer.late == 1
    (frame,) = framer.feed(part(range(6), 3.0, 0.0), 0.08)
    assert frame.time_s == pytest.approx(0.07)


def test_bones_that_stop_are_no_longer_waited_for(framer):
    for k in range(1, 30):
        frames = framer.feed(part(range(4), 1.0), k / 60)
        framer.flush()
    assert np.flatnonzero(frames[0].fresh).tolist() == [0, 1, 2, 3]


def test_fingers_that_stop_are_lost_and_make_no_new_performer():
    reader, framer, casting = Reader(), Framer(), Casting()
    names = ("Proximal", "Intermediate", "Distal")
    finger = {f"LeftIndex{name}": [-0.04, 0.0, 0.0, *UNTURNED] for name in names}
    performers, lost = set(), []
    for k in range(60):
        datagram = bundle_of(*pose_messages(bones() | ({} if 5 < k < 50 else finger))).dgram
        (frame,) = framer.feed(reader.read(datagram), k / 60) + framer.flush()
        performers.add(performer := casting.performer(frame))
        lost.append(int(np.isnan(performer.pose(frame).rotations).any(axis=1).sum()))
    assert (len(performers), lost[0], lost[10], lost[45], lost[55]) == (1, 0, 0, 3, 0)


def first_pose(sent):
    """The performer that one frame makes, and where its joints then are, by role."""
    framer = Framer()
    framer.feed(Reader().read(bundle_of(*pose_messages(sent)).dgram), 0.0)
    (frame,) = framer.flush()
    performer = Casting().performer(frame)
    body, pose = performer.character, performer.pose(frame)
    footing_of(performer).stand(pose, frame)
    at = forward_kinematics(body.skeleton, pose).translations
    return performer, {role: at[joint] for role, joint in body.humanoid.roles.items()}


def test_raw_hips_under_a_turned_node_are_stood_up():
    # The node takes Z to Y, so in it the hips are at +Z and are turned from Y to Z.
    _, at = first_pose(bones(1) | {"Hips": [0.0, 0.0, 1.0, S, 0.0, 0.0, S]})
    assert at["leftHand"] - at["hips"] == pytest.approx([0.46, 0.45, 0.25], abs=1e-3)
    assert at["hips"] == pytest.approx([0.0, 1.0, 0.0], abs=0.005)


def test_thick_soles_stand_on_the_floor():
    performer, at = first_pose(bones() | {"Hips": [0.0, 1.07, 0.0, *UNTURNED]})
    body = performer.character
    standing = forward_kinematics(body.skeleton, body.humanoid.tpose).translations
    assert at["leftFoot"][1] == pytest.approx(standing[body.humanoid.roles["leftFoot"], 1])


def test_legs_that_hang_from_the_spine_are_sent_from_the_hips():
    body = builtin("average")
    roles = body.humanoid.roles
    biped = grafted(body, tree_with(body.skeleton, {roles["leftUpperLeg"]: roles["spine"]}))
    axes = axes_of(biped, raw=False)
    table = axes.at_ease.copy()
    table[ROW["spine"], 3:] = (S, 0.0, 0.0, S)
    pose = pose_of(axes, table, axes.present)
    thigh = forward_kinematics(biped.skeleton, pose).rotations[biped.humanoid.roles["leftUpperLeg"]]
    assert thigh == pytest.approx(UNTURNED)
    assert table_of(axes, pose)[:, 3:] == pytest.approx(table[:, 3:])

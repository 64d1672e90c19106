"""A datagram to the bones in it, and the other messages as they came.

python-osc parses a kind of message the first time that it is seen. Its head (address, types
and name) is then remembered, so that the next is one look-up and one unpacking of its numbers.
"""

import math
import re
import struct
from dataclasses import dataclass, field
from typing import Any

from pythonosc.osc_message import OscMessage, ParseError

from jostle._io.vmc.bones import NAMES, ROLES, ROOT
from jostle._io.vmc.devices import KINDS, Device

BONE, ROOT_POSE = "/VMC/Ext/Bone/Pos", "/VMC/Ext/Root/Pos"
STATUS, TIME, BLEND = "/VMC/Ext/OK", "/VMC/Ext/T", "/VMC/Ext/Blend/Val"
AVATAR_FILE, AVATAR_SERVICE = "/VMC/Ext/VRM", "/VMC/Ext/Remote"
BUNDLE = b"#bundle\0"
BUNDLE_HEAD_BYTES = 16

_TYPES = {
    BONE: "sfffffff",
    ROOT_POSE: "sfffffff",
    STATUS: "i",
    TIME: "f",
    BLEND: "sf",
}
"""What a message must begin with. The specification has any further arguments ignored."""
_ROW_BY_NAME = {name.lower(): row for row, name in enumerate(NAMES)}
_ROW_BY_VRM_1_NAME = {role.lower(): row for row, role in enumerate(ROLES)}
"""XR Animator names a VRM 1.0's thumb as the file does, where Proximal is the second bone."""
_HEAD = re.compile(rb"(/[^\0]*)\0{1,4}(?:,([^\0]*)\0|\Z)")
_PARSED_TYPES = re.compile(r"[ihfdsbrmtTFN\[\]]*")
_POSE, _SIZE = struct.Struct(">7f"), struct.Struct(">i")
_MOST_HEADS, _MOST_HEAD_BYTES = 1024, 256
_MOST_DEPTH = 8
_FARTHEST_M = 1e4

Numbers = tuple[float, ...]


@dataclass
class Packet:
    """What one datagram held."""

    bones: list[tuple[int, Numbers]] = field(default_factory=list)
    """Rows of a table, with their seven numbers."""
    others: list[bytes] = field(default_factory=list)
    """The remaining sound messages, in order."""
    bundle_head: bytes = b""
    """With its time tag. It is empty for a lone message."""
    time_s: float | None = None
    status: tuple[int, ...] | None = None
    """Loaded, then as many as were sent of calibration state, its mode, and tracking."""
    room: Numbers | None = None
    """With a root: the scale and offset that version 2.1 adds to it, or no numbers."""
    faults: list[str] = field(default_factory=list)
    """Why each dropped message was dropped."""
    devices: list[tuple[Device, Numbers]] = field(default_factory=list)
    """Those with a pose. Their messages are among the `others` too."""


class Reader:
    """Reads any bytes without raising, in bounded memory."""

    def __init__(self) -> None:
        self._rows: dict[bytes, int] = {}
        self._devices: dict[bytes, Device] = {}
        self._sound: set[tuple[int, bytes]] = set()
        self._names = _ROW_BY_NAME

    def read(self, datagram: bytes) -> Packet:
        names, packet = self._names, self._packet(datagram)
        return packet if names is self._names else self._packet(datagram)

    def _packet(self, datagram: bytes) -> Packet:
        packet = Packet()
        if datagram.startswith(BUNDLE):
            packet.bundle_head = datagram[:BUNDLE_HEAD_BYTES]
        self._element(datagram, packet, 0)
        return packet

    def _element(self, data: bytes, packet: Packet, depth: int) -> None:
        if (row := self._rows.get(data[:-28])) is not None:
            _add_bone(packet, row, _POSE.unpack(data[-28:]))
        elif (device := self._devices.get(data[:-28])) is not None:
            packet.others.append(data)
            _add_device(packet, device, _POSE.unpack(data[-28:]))
        elif (4, data[:-4]) in self._sound or (28, data[:-28]) in self._sound:
            packet.others.append(data)
        elif data.startswith(BUNDLE):
            self._bundle(data, packet, depth)
        else:
            self._message(data, packet)

    def _bundle(self, data: bytes, packet: Packet, depth: int) -> None:
        """What comes before any damage is kept."""
        at, end = BUNDLE_HEAD_BYTES, len(data)
        while at + 4 < end and depth < _MOST_DEPTH:
            (size,) = _SIZE.unpack_from(data, at)
            if not 0 < size <= end - at - 4:
                break
            self._element(data[at + 4 : at + 4 + size], packet, depth + 1)
            at += 4 + size
        if at != end:
            packet.faults.append("a damaged bundle")

    def _message(self, data: bytes, packet: Packet) -> None:
        head = _HEAD.match(data)
        if head is None or len(data) % 4:
            packet.faults.append("bytes that are not OSC")
            return
        address, types = (text.decode("utf-8", "replace") for text in head.groups(b""))
        needed = _TYPES.get(address, "")
        if not types.startswith(needed):
            packet.faults.append(f"{address} with types {types[:16]!r}, not {needed!r}")
            return
        if not needed and not _PARSED_TYPES.fullmatch(types):
            packet.others.append(data)  # of a type that the renderer may know
            return
        values = _values(data, types)
        if values is None:
            packet.faults.append(f"{address[:40]} with damaged arguments")
        elif address == ROOT_POSE:
            _add_root(packet, types, values)
        elif address == BONE and (row := self._row_of(values[0].lower())) is not None:
            _add_bone(packet, row, tuple(values[1:8]))
            if types == needed and self._has_room(data):
                self._rows[data[:-28]] = row
        else:
            packet.others.append(data)
            if address == TIME and math.isfinite(values[0]):
                packet.time_s = values[0]
            elif address == STATUS:
                packet.status = tuple(values[: len(types) - len(types.lstrip("i"))])
            elif address in KINDS and types.startswith(_TYPES[BONE]):
                kind, is_raw = KINDS[address]
                device = Device(kind, values[0], is_raw)
                _add_device(packet, device, tuple(values[1:8]))
                if types == _TYPES[BONE] and self._has_room(data):
                    self._devices[data[:-28]] = device
            elif types in ("sf", "sfffffff") and self._has_room(data):
                tail = 4 * (len(types) - 1)
                self._sound.add((tail, data[:-tail]))

    def _row_of(self, name: str) -> int | None:
        """A name that only one way of naming has settles how the others are read."""
        other = _ROW_BY_VRM_1_NAME if self._names is _ROW_BY_NAME else _ROW_BY_NAME
        if name in other and name not in self._names:
            self._names = other
            self._rows.clear()
        return self._names.get(name)

    def _has_room(self, data: bytes) -> bool:
        if len(self._rows) + len(self._sound) + len(self._devices) >= _MOST_HEADS:
            self._devices.clear()
            self._rows.clear()
            self._sound.clear()
        return len(data) <= _MOST_HEAD_BYTES


def _values(data: bytes, types: str) -> list[Any] | None:
    """A message's arguments, or None if it is not just what its types say."""
    if not _PARSED_TYPES.fullmatch(types):
        return None
    try:
        message = OscMessage(data)
    except (ParseError, ValueError, OverflowError, IndexError, RecursionError):
        return None
    values = message.params
    if not types or types.strip("sif"):
        return values
    # python-osc takes a missing float for zero.
    texts = [message.address, f",{types}", *(value for value in values if isinstance(value, str))]
    size = sum(len(text.encode()) // 4 * 4 + 4 for text in texts)
    return values if size + 4 * (len(types) - types.count("s")) == len(data) else None


def _is_pose(numbers: Numbers) -> bool:
    x, y, z, qx, qy, qz, qw = numbers
    # NaN fails both comparisons.
    return math.hypot(x, y, z) < _FARTHEST_M and 0.5 < math.hypot(qx, qy, qz, qw) < 2.0


def _add_device(packet: Packet, device: Device, numbers: Numbers) -> None:
    """One that is not tracked is often sent at the origin."""
    if _is_pose(numbers) and any(numbers[:3]):
        packet.devices.append((device, numbers))


def _add_bone(packet: Packet, row: int, numbers: Numbers) -> bool:
    if is_sound := _is_pose(numbers):
        packet.bones.append((row, numbers))
    else:
        packet.faults.append(f"{(*NAMES, 'a root')[row]} with numbers that are no pose")
    return is_sound


def _add_root(packet: Packet, types: str, values: list[Any]) -> None:
    if _add_bone(packet, ROOT, tuple(values[1:8])):
        room = tuple(values[8:14]) if types[8:14] == "ffffff" else ()
        packet.room = room if all(abs(number) < _FARTHEST_M for number in room) else ()

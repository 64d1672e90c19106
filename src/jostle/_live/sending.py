"""What goes on to the renderer: the character's pose, and the tracker's other messages."""

import math

import numpy as np

from jostle._body.roles import SIDES, leg
from jostle._formats.read import source_path
from jostle._formats.vmc.axes import axes_of, is_vrm, table_of
from jostle._formats.vmc.bones import ARMS, FACE, LEGS, ROOT
from jostle._formats.vmc.reading import AVATAR_FILE, AVATAR_SERVICE, STATUS, TIME, Packet
from jostle._formats.vmc.writing import bundled, message, pose_messages
from jostle._live.frames import Frame
from jostle._live.udp import Outlet
from jostle._rig.arrays import Bools
from jostle._rig.character import Character, humanoid_of
from jostle._rig.skeleton import Pose, forward_kinematics

_FILE, _SERVICE = (f"{address}\0".encode() for address in (AVATAR_FILE, AVATAR_SERVICE))
_SILENT_S = 1.0


class Sender:
    """`raw` None sends a VRM's own bones, and any other character's normalised."""

    def __init__(
        self, outlet: Outlet, character: Character, *, raw: bool | None, bundles: bool
    ) -> None:
        self.outlet, self.passed = outlet, 0
        self._bundles, self._leg_m = bundles, _leg_m(character)
        self._axes = axes_of(character, raw=is_vrm(character) if raw is None else raw)
        self._stride = 1.0
        self._known, self._rows = b"", list[int]()
        self._status_s = self._time_s = -math.inf
        path = source_path(character)
        self._avatar: list[bytes] = []
        if path is not None and is_vrm(character):
            name = str(path.resolve()).encode("utf-8", "replace").decode()
            self._avatar = [message(AVATAR_FILE, name, "")]

    def follow(self, performer: Character) -> None:
        self._stride = self._leg_m / _leg_m(performer)

    def note(self, packet: Packet, now_s: float) -> None:
        """Learn whether the tracker sends its own status and time."""
        if packet.status is not None:
            self._status_s = now_s
        if packet.time_s is not None:
            self._time_s = now_s

    def send_pose(self, pose: Pose, frame: Frame) -> None:
        """The root stays the tracker's, at the character's scale, and the hips take the rest."""
        root = frame.table[ROOT].copy()
        root[:3] *= self._stride
        if (known := frame.known.tobytes()) != self._known:
            self._known, self._rows = known, self._rows_for(frame.known)
        room = [number * self._stride for number in frame.room]
        messages = pose_messages(table_of(self._axes, pose, root), self._rows, room)
        if frame.arrived_s - self._status_s > _SILENT_S:
            messages.append(message(STATUS, 1))
        if frame.arrived_s - self._time_s > _SILENT_S:
            messages.append(message(TIME, float(frame.time_s)))
        self.outlet.send(bundled(messages) if self._bundles else messages)

    def pass_on(self, packet: Packet) -> None:
        """Each as it came, except that a renderer is not told to load the tracker's avatar."""
        messages = []
        for each in packet.others:
            if each.startswith(_FILE):
                messages += self._avatar
            elif not each.startswith(_SERVICE):
                messages.append(each)
        self.passed += len(messages)
        is_bundle = self._bundles and packet.bundle_head
        self.outlet.send(bundled(messages, packet.bundle_head) if is_bundle else messages)

    def _rows_for(self, known: Bools) -> list[int]:
        """A limb or an eye that the tracker never sends is left to the renderer."""
        rows = self._axes.present & (known | ~FACE)
        for part in (LEGS, *ARMS):
            if not known[part].any():
                rows &= ~part
        return list(map(int, np.flatnonzero(rows)))


def _leg_m(character: Character) -> float:
    humanoid = humanoid_of(character)
    at = forward_kinematics(character.skeleton, humanoid.tpose).translations
    joints = [[humanoid.roles[role] for role in leg(side)[:3]] for side in SIDES]
    return float(np.linalg.norm(np.diff(at[joints], axis=1), axis=-1).sum() / 2)

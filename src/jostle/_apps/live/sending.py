"""What goes on to the renderer: the character's pose, and the tracker's other messages."""

import math

import numpy as np

from jostle._apps.live.frames import Frame
from jostle._apps.live.udp import Outlet
from jostle._body.roles import PARENT, SIDES, leg
from jostle._core.arrays import Bools
from jostle._core.character import Character, humanoid_of
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._io.gltf.vrm import VRM_0
from jostle._io.origin import format_name, source_path
from jostle._io.vmc.axes import axes_of, is_vrm, table_of
from jostle._io.vmc.bones import FINGER_BONES, HIPS, LEGS, ROLES, ROOT, ROW, ROWS
from jostle._io.vmc.expressions import Presets
from jostle._io.vmc.reading import AVATAR_FILE, AVATAR_SERVICE, STATUS, TIME, Packet
from jostle._io.vmc.writing import bundled, message, pose_messages

_FILE, _SERVICE = (f"{address}\0".encode() for address in (AVATAR_FILE, AVATAR_SERVICE))
_SILENT_S = 1.0
_RELAXING_S = np.where(FINGER_BONES, 1.5, 0.0)
"""How long each bone is still sent on after it has stopped coming."""


class Sender:
    """`raw` None sends a VRM's own bones, and any other character's normalised."""

    def __init__(
        self, outlet: Outlet, character: Character, *, raw: bool | None, bundles: bool
    ) -> None:
        self.outlet, self.passed = outlet, 0
        self._bundles, self._leg_m = bundles, _leg_m(character)
        self._axes = axes_of(character, raw=is_vrm(character) if raw is None else raw)
        self._present = self._axes.present & ~(LEGS & humanoid_of(character).legless)
        self._stride = 1.0
        self._driven, self._rows = b"", list[int]()
        self._until_s = np.full(ROWS, -np.inf)
        self._status_s = self._time_s = -math.inf
        self._presets = Presets() if format_name(character) == VRM_0 else None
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

    def send_pose(self, pose: Pose, frame: Frame, stage_m: float) -> None:
        """The root stays the tracker's, at the character's scale, and the hips take the rest.

        The pose's floor is sent at `stage_m`, in the tracker's scale.
        """
        root = frame.table[ROOT].copy()
        root[1] -= stage_m
        root[:3] *= self._stride
        table = table_of(self._axes, pose, root)
        table[ROOT, 1] += stage_m * self._stride
        np.copyto(self._until_s, frame.time_s + _RELAXING_S, where=frame.fresh)
        driven = self._until_s >= frame.time_s
        if driven.tobytes() != self._driven:
            self._driven, self._rows = driven.tobytes(), self._rows_for(driven)
        messages = pose_messages(table, self._rows, [each * self._stride for each in frame.room])
        self._send(messages if frame.known[ROOT] else messages[1:], frame)

    def send_hidden(self, frame: Frame) -> None:
        """The tracker's root alone, so that the avatar is hidden in the renderer too."""
        self._send(pose_messages(frame.table, [], frame.room), frame)

    def _send(self, messages: list[bytes], frame: Frame) -> None:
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
        if self._presets is not None:
            messages = self._presets.with_vrm_0_names(messages)
        is_bundle = self._bundles and packet.bundle_head
        self.outlet.send(bundled(messages, packet.bundle_head) if is_bundle else messages)

    def _rows_for(self, driven: Bools) -> list[int]:
        """What the tracker does not drive is left to the renderer.

        A bone between two driven ones is ours, since a touch depends on it, as legs do on hips.
        """
        under, over = driven.copy(), driven.copy()
        under[HIPS] |= driven[LEGS].any()
        links = [(ROW[role], ROW[above]) for role in ROLES if (above := PARENT[role])]
        for row, parent in links:
            under[row] |= under[parent]
        for row, parent in reversed(links):
            over[parent] |= over[row]
        return list(map(int, np.flatnonzero(self._present & under & over)))


def _leg_m(character: Character) -> float:
    humanoid = humanoid_of(character)
    at = forward_kinematics(character.skeleton, humanoid.tpose).translations
    joints = [[humanoid.roles[role] for role in leg(side)[:3]] for side in SIDES]
    return float(np.linalg.norm(np.diff(at[joints], axis=1), axis=-1).sum() / 2)

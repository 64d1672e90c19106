"""Gathering a headset's and its companions' messages into frames, by the rules for bones."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from jostle._apps.live.frames import Frame, Framer
from jostle._core.skeleton import Pose
from jostle._io.vmc.bones import FACE, FINGER_BONES, ROOT, blank_table
from jostle._io.vmc.devices import HEADSET, Device, pose_from
from jostle._io.vmc.reading import Packet

_LOST_S, _SILENT_S = 0.07, 1.0
_BODY = frozenset(np.flatnonzero(~(FACE | FINGER_BONES)).tolist()) - {ROOT}
_ROOT_ALONE, _SENT_ON = blank_table(), ~FACE


@dataclass(frozen=True, eq=False)
class DeviceFrame(Frame):
    """As a frame of bones, it asks for the whole body under a root that stays at the origin."""

    devices: Mapping[Device, Pose]
    """Those that are being tracked, as OpenXR would give them."""
    fingers: Frame | None
    """The latest bones, while any are coming."""


class DeviceFramer:
    """Takes the frames of bones too, and gives whichever kind is to be solved.

    Devices count while a headset is heard, and no body is, unless they are `preferred`.
    """

    def __init__(self, *, preferred: bool) -> None:
        self.framer, self._preferred = Framer(), preferred
        self._rows: dict[Device, int] = {}
        self._bones: Frame | None = None
        self._body_s = self._headset_s = -math.inf

    def feed(self, packet: Packet, bones: list[Frame], now_s: float) -> list[Frame]:
        if not (packet.devices or self._rows or self._preferred):
            return bones
        if not self._preferred and any(row in _BODY for row, _ in packet.bones):
            self._body_s = now_s
        if now_s - self._body_s < _SILENT_S:
            return bones
        rows = []
        for device, numbers in packet.devices:
            if device not in self._rows and len(self._rows) == ROOT:
                continue  # more than anyone wears
            rows.append((self._rows.setdefault(device, len(self._rows)), numbers))
            self._headset_s = now_s if device.kind == HEADSET else self._headset_s
        own = self.framer.feed(Packet(rows, time_s=packet.time_s), now_s)
        return self._chosen(own, bones, now_s)

    def flush(self, bones: list[Frame], now_s: float) -> list[Frame]:
        return self._chosen(self.framer.flush(), bones, now_s)

    def _chosen(self, own: list[Frame], bones: list[Frame], now_s: float) -> list[Frame]:
        is_worn = now_s - self._headset_s < _SILENT_S <= now_s - self._body_s
        if not (is_worn or self._preferred):
            return bones
        self._bones = bones[-1] if bones else self._bones
        return [self._worn(frame) for frame in own]

    def _worn(self, frame: Frame) -> DeviceFrame:
        poses, is_there = pose_from(frame.table), (frame.missing_s < _LOST_S).tolist()
        is_raw = any(device.is_raw and frame.fresh[row] for device, row in self._rows.items())
        devices = {
            device._replace(is_raw=False): poses[row]
            for device, row in self._rows.items()
            if is_there[row] and device.is_raw == is_raw
        }
        is_recent = self._bones is not None and frame.arrived_s - self._bones.arrived_s < 0.3
        bones: dict[str, Any] = vars(frame) | {
            "table": _ROOT_ALONE,
            "known": _SENT_ON,
            "fresh": _SENT_ON,
        }
        return DeviceFrame(**bones, devices=devices, fingers=self._bones if is_recent else None)

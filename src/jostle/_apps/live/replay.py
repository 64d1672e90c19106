"""Any clip played as a tracker would, or a headset: in bundles, in real time."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from jostle._apps.live.udp import Address, Outlet
from jostle._body.grounding import grounded
from jostle._body.still_legs import on_still_legs
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.clip import poses
from jostle._core.series import blocks
from jostle._core.skeleton import Pose
from jostle._io.performer import as_performer
from jostle._io.vmc.axes import axes_of, table_of
from jostle._io.vmc.bones import FINGER_BONES, HANDS, HIPS
from jostle._io.vmc.devices import CONTROLLER, HEADSET, TRACKER, Device, numbers_of
from jostle._io.vmc.reading import STATUS, TIME
from jostle._io.vmc.writing import bundled, message, pose_messages
from jostle._motion.headset.points import NAMES
from jostle._motion.headset.simulated import Outfit

_BLOCK_FRAMES = 8


class Replay:
    """A clip of a humanoid, ready to be sent."""

    def __init__(self, motion: Character, clip: str | None = None) -> None:
        name = clip_name(motion, clip)
        is_legless = humanoid_of(motion).legless
        self.performer = as_performer(motion, name)
        if is_legless:
            self.performer = on_still_legs(self.performer, name)
        self.clip, self._floor_m = grounded(self.performer, self.performer.clips[name])
        self._axes = axes_of(self.performer, raw=False)
        self.rows = np.flatnonzero(self._axes.present & ~self._idle_fingers()).tolist()

    def tables(self) -> Iterator[Floats]:
        """Each frame. As from a tracker, only the hips change their position."""
        for frames in blocks(self.clip.frames, _BLOCK_FRAMES):
            block = poses(self.performer.skeleton, self.clip, frames)
            for frame in range(len(block.rotations)):
                table = table_of(self._axes, block[frame])
                table[HIPS, 1] -= self._floor_m
                table[HIPS + 1 :, :3] = self._axes.at_ease[HIPS + 1 :, :3]
                yield table

    def datagrams(self, table: Floats, time_s: float) -> list[bytes]:
        return bundled(pose_messages(table, self.rows) + _ending(time_s))

    def messages(self) -> Iterator[list[bytes]]:
        """Those of each frame's pose."""
        return (pose_messages(table, self.rows) for table in self.tables())

    def play(
        self,
        to: Address,
        stop: threading.Event,
        *,
        loop: bool = False,
        is_ready: Callable[[], bool] = lambda: True,
    ) -> None:
        """Send it until it ends or `stop` is set.

        After the first frame it waits for `is_ready`, so that none is lost to fitting a body.
        """
        rounds = itertools.count() if loop else range(1)
        frames = (messages for _ in rounds for messages in self.messages())
        with Outlet(to) as outlet:
            start_s = time.perf_counter()
            for frame, messages in enumerate(frames):
                time_s = frame / self.clip.fps
                datagrams = bundled(messages + _ending(time_s))
                while (wait_s := start_s + time_s - time.perf_counter()) > 0 and not stop.is_set():
                    time.sleep(min(wait_s, 0.1))  # finer on Windows than an event's wait
                if stop.is_set():
                    return
                outlet.send(datagrams)
                while frame == 0 and not is_ready() and not stop.wait(0.005):
                    start_s = time.perf_counter()

    def _idle_fingers(self) -> Bools:
        """Those of a bare skeleton's hand that never moves: nothing captured them."""
        idle = np.zeros_like(self._axes.present)
        for hand in () if self.performer.meshes else HANDS:
            tracks = np.isin(self.clip.rotated, self._axes.joints[hand])
            keys = self.clip.rotations[:: max(1, self.clip.frames // 500), tracks]
            idle |= hand & bool(np.ptp(keys, axis=0).max(initial=0.0) < 0.01)
        return idle


class WornReplay(Replay):
    """As simulated devices, with any of "hips", "feet" and "elbows". Of its bones, only fingers."""

    def __init__(self, motion: Character, clip: str | None, trackers: Sequence[str]) -> None:
        super().__init__(motion, clip)
        self._outfit, self._trackers = Outfit(self.performer), trackers
        self.rows = [row for row in self.rows if FINGER_BONES[row]]

    def arms_out(self) -> dict[Device, Pose]:
        worn = self._outfit.worn(humanoid_of(self.performer).tpose, self._trackers)
        return {_simulated(name): pose for name, pose in worn.items()}

    def messages(self) -> Iterator[list[bytes]]:
        tables = self.tables() if self.rows else None
        for frames in blocks(self.clip.frames, _BLOCK_FRAMES):
            block = poses(self.performer.skeleton, self.clip, frames)
            worn = self._outfit.worn(block, self._trackers)
            numbers = np.stack([numbers_of(each) for each in worn.values()], axis=1)
            numbers[..., 1] -= self._floor_m
            for rows in numbers.tolist():
                fingers = [] if tables is None else pose_messages(next(tables), self.rows)[1:]
                sent = zip(map(_simulated, worn), rows, strict=True)
                yield fingers + [message(each.address, each.serial, *row) for each, row in sent]


def _simulated(name: str) -> Device:
    kind = (HEADSET, CONTROLLER, CONTROLLER, TRACKER)[min(NAMES.index(name), 3)]
    return Device(kind, f"simulated-{NAMES.index(name)}")


def _ending(time_s: float) -> list[bytes]:
    return [message(STATUS, 1), message(TIME, float(time_s))]

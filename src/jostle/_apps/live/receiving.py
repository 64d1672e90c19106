"""A tracker's datagrams as frames, read as soon as they come and never left to pile up."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from jostle._apps.live.device_frames import DeviceFramer
from jostle._apps.live.dialects import is_hidden
from jostle._apps.live.frames import Frame, Framer
from jostle._apps.live.performer import Casting, Performer, footing_of
from jostle._apps.live.udp import Inlet
from jostle._core.skeleton import Pose
from jostle._io.vmc.reading import Packet, Reader

_IDLE_S = 0.05
_BEHIND_S = 0.025


class Receiver:
    """Reads an inlet, and counts what it finds."""

    def __init__(self, inlet: Inlet, devices: DeviceFramer | None = None) -> None:
        self.framer, self._devices = Framer(), devices
        self.framers = [self.framer] if devices is None else [self.framer, devices.framer]
        self.datagrams = self.malformed = self.skipped = 0
        self.last_fault = ""
        self.status: tuple[int, ...] = ()
        """The tracker's last /VMC/Ext/OK."""
        self._inlet, self._reader = inlet, Reader()
        self._held: Frame | None = None
        self._level_s = time.perf_counter()
        """When there was last nothing to catch up on."""
        self._behind_s: float | None = None

    @property
    def has_lost_track(self) -> bool:
        return self.status[3:4] == (0,)

    def next(self) -> tuple[Frame | None, Packet | None]:
        """A frame that is ready and the packet just read. Both are None after a short wait.

        After a stall only the newest of the waiting frames is given, but every packet is.
        """
        packet, frames = None, []
        if (datagram := self._take()) is not None:
            now_s = time.perf_counter()
            packet = self._reader.read(datagram)
            self.datagrams += 1
            self.status = packet.status or self.status
            if packet.faults:
                self.malformed += len(packet.faults)
                self.last_fault = packet.faults[-1]
            frames = self.framer.feed(packet, now_s)
            if self._devices is not None:
                frames = self._devices.feed(packet, frames, now_s)
        elif self._held is None:
            frames = self.framer.flush()
            if self._devices is not None:
                frames = self._devices.flush(frames, time.perf_counter())
        for frame in frames:
            self.skipped += self._held is not None
            self._held = frame
        if self._held is None or self._is_catching_up():
            return None, packet
        ready, self._held = self._held, None
        return ready, packet

    def _take(self) -> bytes | None:
        datagram = self._inlet.take()
        if datagram is None and self._held is None:
            due_s = min(filter(None, (each.due_s for each in self.framers)), default=None)
            if self._inlet.wait(_IDLE_S if due_s is None else due_s - time.perf_counter()):
                datagram = self._inlet.take()
            self._level_s = time.perf_counter()
        return datagram

    def _is_catching_up(self) -> bool:
        """Under a flood that never lets up, a frame is still let through now and then."""
        now_s = time.perf_counter()
        if now_s - self._level_s < _BEHIND_S or not self._inlet.wait(0.0):
            self._behind_s = None
            return False
        if self._behind_s is None:
            self._behind_s = now_s
        if now_s - self._behind_s < _IDLE_S:
            return True
        self._behind_s = None
        return False


@dataclass(frozen=True, eq=False)
class Sample:
    performer: Performer
    """The same object until the sender loads another avatar."""
    pose: Pose
    """Of every joint, with the floor at y = 0. Fingers that are not being sent are NaN."""
    frame: Frame


def samples(inlet: Inlet) -> Iterator[Sample | Literal["lost"] | None]:
    """The performer's poses for ever, and None between them, at least twenty times a second.

    "lost" stands for a frame from a tracker that says that it cannot see the performer.
    """
    receiver, casting = Receiver(inlet), Casting()
    performer = footing = None
    while True:
        if (frame := receiver.next()[0]) is None:
            yield None
        elif is_hidden(frame) or receiver.has_lost_track:
            yield "lost"
        else:
            if (cast := casting.performer(frame)) is not performer or footing is None:
                performer, footing = cast, footing_of(cast)
            pose = cast.pose(frame)
            footing.stand(pose, frame)
            yield Sample(cast, pose, frame)

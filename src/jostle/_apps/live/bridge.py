"""The packet path: a frame comes in, is solved, and goes out."""

import math
import threading
import time
from collections import deque
from dataclasses import dataclass, replace
from typing import Literal

from jostle._api.headset import Headset
from jostle._api.streaming import Stream
from jostle._apps.live.device_frames import DeviceFrame, DeviceFramer
from jostle._apps.live.dialects import is_hidden, is_slimevr
from jostle._apps.live.floor_tracking import Footing
from jostle._apps.live.frames import Frame
from jostle._apps.live.performer import Casting, Performer, footing_of
from jostle._apps.live.receiving import Receiver
from jostle._apps.live.recording import Recorder
from jostle._apps.live.seated import LegWatch
from jostle._apps.live.sending import Sender
from jostle._apps.live.timing import Timing
from jostle._apps.live.udp import Inlet, Outlet
from jostle._apps.live.wearing import Wearing
from jostle._core.character import Character, humanoid_of
from jostle._core.errors import JostleError, arg
from jostle._core.skeleton import Pose
from jostle._io.vmc.axes import axes_of, pose_of, table_of
from jostle._motion.headset.wearer import GRIP_M

_SWITCH_S = 1.0  # long enough that each kind starts afresh
_TO_CALIBRATE = (
    "a headset is heard; to calibrate, stand and look ahead with your arms out for a second"
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Settings:
    source_body: Character | None = None
    quality: Literal["full", "wrists"] = "full"
    seated: bool | None = None
    """None leaves it to be detected."""
    close_gaps_m: float = 0.0
    raw: bool | None = None
    """The axes of the bones that are sent on. By default only a VRM's are raw."""
    bundles: bool = True
    headset: bool = False
    """Solve from the devices even if the bones of a body come too."""
    grip_m: float = GRIP_M


@dataclass(frozen=True, eq=False)
class Moment:
    """The latest frame, in arrays that nothing changes, for another thread to show."""

    performer: Character
    performed: Pose
    result: Pose
    touching: tuple[tuple[str, str], ...]


class Bridge:
    """One thread runs it. Others may read its counts and `moment`, and take its `news`."""

    def __init__(
        self,
        character: Character,
        inlet: Inlet,
        outlet: Outlet,
        settings: Settings,
        recorder: Recorder | None = None,
    ) -> None:
        self.character, self.settings, self.recorder = character, settings, recorder
        self.receiver = Receiver(inlet, DeviceFramer(preferred=settings.headset))
        self.timing = Timing()
        self.sender = Sender(outlet, character, raw=settings.raw, bundles=settings.bundles)
        self.frames = self.skeletons = self.hidden = 0
        self.hidden_s = -math.inf
        """Our clock when the tracker last hid a performer whom it had lost."""
        self.performer: Performer | None = None
        self.wearing: Wearing | None = None
        """From when a headset is first heard."""
        self.is_worn = False
        """Whether the last frame was of devices."""
        self.seated = bool(settings.seated)
        self.news: deque[str] = deque(maxlen=16)
        self.moment: Moment | None = None
        self.wants_moment = False
        """Set it to have `moment` renewed at the next frame."""
        # A tracker that has loaded the character itself shows its axes, but not who is wearing it.
        body, bare = settings.source_body, replace(character, meshes=(), clips={})
        self._casting = Casting([bare] if body is None else [body, bare], stand_in=body is not None)
        self._legs, self._time_s, self._shift_s = LegWatch(), 0.0, 0.0
        self._stream, self._footing = self._warmed()

    def worn(self) -> Wearing:
        """The wearer of a headset, made ready if this is the first that is heard of one."""
        if self.wearing is None:
            settings = self.settings
            headset = Headset(
                self.character,
                source_body=settings.source_body,
                seated=settings.seated,
                close_gaps_m=settings.close_gaps_m,
                grip_m=settings.grip_m,
                quality=settings.quality,
                springs=False,
            )
            self.wearing = Wearing(headset, self.news.append)
        return self.wearing

    def run(self, stop: threading.Event) -> None:
        """Serve until `stop` is set. What has already come in is then served, for a moment."""
        while not stop.is_set():
            self._serve()
        last_s = time.perf_counter() + 0.5
        while self._serve() and time.perf_counter() < last_s:
            pass

    def _serve(self) -> bool:
        frame, packet = self.receiver.next()
        if packet is not None:
            self.sender.note(packet, time.perf_counter())
        solved = None
        if frame is not None:
            frame = self._on_one_clock(frame)
            solved = self._wear(frame) if isinstance(frame, DeviceFrame) else self._solve(frame)
        if packet is not None and packet.others:
            self.sender.pass_on(packet)
        if frame is not None and solved is not None:
            self._keep(frame, *solved)
        return frame is not None or packet is not None

    def _on_one_clock(self, frame: Frame) -> Frame:
        """Bones and devices each count their own time."""
        if isinstance(frame, DeviceFrame) != self.is_worn:
            self.is_worn = not self.is_worn
            self._shift_s = self._time_s + _SWITCH_S * bool(self.frames) - frame.time_s
        return replace(frame, time_s=frame.time_s + self._shift_s) if self._shift_s else frame

    def _wear(self, frame: DeviceFrame) -> tuple[Character, Pose, Pose]:
        is_new, wearing = self.wearing is None or not self.frames, self.worn()
        wearer = wearing.headset.wearer
        if is_new and wearer is None:
            self.news.append(_TO_CALIBRATE)
        result = wearing.step(frame, frame.time_s - self._time_s)
        self.sender.send_pose(result, frame, 0.0)
        if not is_new and wearing.headset.wearer is wearer:
            self.timing.add(frame.arrived_s, time.perf_counter())
        self._time_s, self.seated = frame.time_s, wearing.headset.posture == "sitting"
        self.frames += 1
        rig = wearing.headset._rig
        return rig.performer, rig.live.core.given, result

    def _solve(self, frame: Frame) -> tuple[Character, Pose, Pose] | None:
        if is_hidden(frame):
            self.sender.send_hidden(frame)
            self._stream.reset()
            self.hidden, self.hidden_s = self.hidden + 1, frame.arrived_s
            return None
        performer = self._casting.performer(frame)
        is_new = performer is not self.performer
        if is_new:
            performer = self._follow(performer, frame)
        if self.settings.seated is None:
            self.seated = self._legs.is_seated(frame)
        self._stream.legs = not self.seated
        performed = performer.pose(frame)
        self._footing.stand(performed, frame, legs=not self.settings.seated)
        result = self._stream.step(performed, frame.time_s - self._time_s)
        self.sender.send_pose(result, frame, self._footing.stage_m)
        if not is_new:
            self.timing.add(frame.arrived_s, time.perf_counter())
        self._time_s = frame.time_s
        self.frames += 1
        return performer.character, performed, result

    def _keep(self, frame: Frame, performer: Character, performed: Pose, result: Pose) -> None:
        if self.recorder is not None:
            self.recorder.add(result, frame.time_s)
        if self.wants_moment:
            self.wants_moment = False
            given, kept = (
                Pose(p.translations.copy(), p.rotations.copy()) for p in (performed, result)
            )
            solver = self.worn().headset if self.is_worn else self._stream
            self.moment = Moment(performer, given, kept, solver.touching)

    def _follow(self, performer: Performer, frame: Frame) -> Performer:
        try:
            self._stream = self._stream_for(performer.character)
        except JostleError as error:
            self.news.append(f"warning: the tracker's skeleton cannot be used ({error})")
            performer = self._casting.refuse(frame)
            self._stream = self._stream_for(performer.character)
        self.performer, self._footing = performer, footing_of(performer)
        self.skeletons += 1
        self.sender.follow(performer.character)
        self.news.append(_introduction(performer, frame))
        return performer

    def _stream_for(self, performer: Character) -> Stream:
        body = self.settings.source_body
        return Stream(
            performer,
            self.character,
            quality=self.settings.quality,
            source_body=None if body is performer else body,
            close_gaps_m=self.settings.close_gaps_m,
            springs=False,  # VMC has no such bones
        )

    def _warmed(self) -> tuple[Stream, Footing]:
        """Fit the character and load the compiled code, so that the first frame need not."""
        performer = self.settings.source_body or self.character
        stream, axes = self._stream_for(performer), axes_of(performer, raw=False)
        table = table_of(axes, humanoid_of(performer).tpose)
        frame = Frame(table, axes.present, axes.present, (), 0.0, 0.0, is_timed=False)
        pose = pose_of(axes, table, axes.present)
        footing = footing_of(Performer(performer, "file", axes))
        footing.stand(pose, frame)
        stream.step(pose, 0.0)
        return stream, footing


def _introduction(performer: Performer, frame: Frame) -> str:
    name = performer.character.name
    if performer.basis == "file":
        return f"the tracker's skeleton is that of {name}"
    if is_slimevr(frame):
        return f"SlimeVR does not send its wearer's skeleton, so that of {name} is assumed"
    if performer.basis == "stand-in":
        return f"the tracker's bone positions give no skeleton, so that of {name} is assumed"
    if performer.axes.is_raw:
        return (
            "warning: the tracker's bones are not normalised, so its present pose is taken as "
            f"neutral; give its VRM as {arg('source_body')} for an exact result"
        )
    return f"the tracker's skeleton is {performer.height_m:.2f} m tall"

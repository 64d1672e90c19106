"""A clip's footsteps, grabs and touches, as the instants that a game acts on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from jostle._body.roles import SIDES
from jostle._contact.footfalls import STEP, Stance, lower_body, stances_of
from jostle._contact.loop_detection import Cycle, find_cycle
from jostle._contact.loops import unrolled
from jostle._contact.root_motion import with_travel
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.joint_tracks import world_track
from jostle._core.series import interpolated
from jostle._core.touch import FLOOR, Hold

Kind: TypeAlias = Literal["foot_down", "foot_up", "grab", "release", "touch", "touch_end"]

_AROUND_S = 1.0  # of the rounds before and after a loop
_APPROACH_S = 0.1
_SEAM_S = 0.07  # touches are sampled, so one that goes on over the seam may stop this short
_DOWN_AND_UP: tuple[tuple[Kind, int], ...] = ("foot_down", -1), ("foot_up", 1)
_JOINTS = {"hand": "Hand", "foot": "Foot", "knee": "LowerLeg", "elbow": "LowerArm"}


@dataclass(frozen=True)
class ContactEvent:
    """An instant at which a part of the body meets something, or leaves it."""

    time_s: float
    """On the clip's clock. A footstep may fall between frames."""
    kind: Kind
    """"foot_down", "foot_up", "grab", "release", "touch" or "touch_end"."""
    limb: str
    """"left foot", "right hand" and so on, as in a `Touch`."""
    surface: str | None
    """"floor", a prop or a body part. None for raised ground that no set names."""
    place_m: tuple[float, float, float]
    """Where the sole, or else the limb's joint, is as the clip plays."""
    speed_m_s: float
    """The most in the 0.1 s before it meets or after it leaves. A footstep's is vertical."""
    partner: str | None = None
    """Whose surface it is, where there are several partners."""


class Contacts(NamedTuple):
    events: tuple[ContactEvent, ...]
    """In order of time. A loop has each once."""
    curves: dict[str, Floats]
    """(frames,) of 1 while a foot is down, a hand touches anything or a hand holds a thing."""


def contacts_of(character: Character, clip: Clip) -> Contacts:
    """Only a humanoid has any, and an upper body alone has no footsteps."""
    if character.humanoid is None:
        return Contacts((), {})
    if character.humanoid.legless:
        touches = sorted(_touches(character, clip), key=lambda event: event.time_s)
        return Contacts(tuple(touches), _curves(clip, [[], []]))
    gait = _Gait(character, clip)
    events = [*_footsteps(character, clip, gait), *_touches(character, clip)]
    events.sort(key=lambda event: event.time_s)
    return Contacts(tuple(events), _curves(clip, gait.stances))


def _curves(clip: Clip, feet: list[list[Stance]]) -> dict[str, Floats]:
    frames, flags = np.arange(clip.frames), {}

    def during(spans: list[tuple[float, float]]) -> Floats:
        flag = np.zeros(clip.frames)
        for start, end in spans:
            flag[np.searchsorted(frames, start - 0.5) : np.searchsorted(frames, end + 0.5)] = 1.0
        return flag

    holds = _holds(clip)
    for side, stances in zip(SIDES, feet, strict=True):
        flags[f"contact_foot_{side[0]}"] = during([(s.down, s.up) for s in stances])
        own = [hold for hold in holds if hold.limb == f"{side} hand"]
        for name, some in (("contact_hand", own), ("grab", [hold for hold in own if hold.grips])):
            spans = [(hold.start_s * clip.fps, hold.end_s * clip.fps) for hold in some]
            flags[f"{name}_{side[0]}"] = during(spans)
    return flags


class _Gait:
    """The feet of a clip that travels as it would in a game, and goes on if it is a loop."""

    def __init__(self, character: Character, clip: Clip) -> None:
        played = clip if clip.travel_m is None else with_travel(character, clip)
        self.cycle: Cycle | None = find_cycle(character, played, force=True) if clip.loops else None
        self.frames = np.arange(clip.frames)
        if self.cycle is not None:
            more = round(_AROUND_S * clip.fps)
            self.frames = np.arange(-more, clip.frames + more)
            played = unrolled(character, played, self.cycle, self.frames)
        body = lower_body(character, played)
        self.soles_m, first = body.soles_m, int(self.frames[0])
        self.stances = [
            [replace(each, down=each.down + first, up=each.up + first) for each in own]
            for own in stances_of(body)
        ]


def _footsteps(character: Character, clip: Clip, gait: _Gait) -> Iterator[ContactEvent]:
    grounds = _grounds(character, clip, gait)
    period = gait.cycle.period(clip) if gait.cycle else np.inf
    soles_m = gait.soles_m[:, -gait.frames[0] :][:, : clip.frames]
    for side, stances, soles, endless in zip(
        SIDES, gait.stances, soles_m, gait.soles_m, strict=True
    ):
        limb, places = f"{side} foot", soles[:, :2].mean(axis=1)
        if clip.travel_m is not None:
            places[:, ::2] -= clip.travel_m
        places[:, 1] = soles[..., 1].min(axis=1)
        rises = np.diff(endless[..., 1].min(axis=1)) * clip.fps
        for kind, way in _DOWN_AND_UP:
            timed = [(each.down if way < 0 else each.up, each) for each in stances]
            timed = [(frame, each) for frame, each in timed if -0.5 <= frame < period + 0.5]
            # A round is counted from its first step, so rounding cannot drop or repeat one.
            for frame, stance in (each for each in timed if each[0] < timed[0][0] + period - 0.5):
                speed = _fastest(way * rises, frame - gait.frames[0], way, clip.fps)
                within = round(frame, 2) % period if gait.cycle else frame
                yield _event(clip, within, kind, limb, grounds[limb, stance], places, speed)


def _grounds(character: Character, clip: Clip, gait: _Gait) -> dict[tuple[str, Stance], str | None]:
    """What each foot's stances are on: the part of the set that it touches for longest.

    A foot on the floor that touches what is stood on higher up has only met a riser or a leg.
    """
    step_m = STEP * humanoid_of(character).height_m
    touched: dict[tuple[str, Stance], str | None] = {}
    for side, stances in zip(SIDES, gait.stances, strict=True):
        limb = f"{side} foot"
        own = [t for t in clip.touches if t.limb == limb and t.on_set and not t.stray]
        for stance in stances:
            start_s, end_s = stance.down / clip.fps, stance.up / clip.fps
            shares = [(min(t.end_s, end_s) - max(t.start_s, start_s), t.surface) for t in own]
            touched[limb, stance] = max(shares)[1] if shares and max(shares)[0] >= 0 else None
    raised = {key: name for key, name in touched.items() if abs(key[1].level_m) > step_m}
    built = {None, *raised.values()}
    return {key: FLOOR if name in built else name for key, name in touched.items()} | raised


def _holds(clip: Clip) -> list[Hold]:
    """A foot on the set is a footstep, and a touch that was let go does not happen."""
    found = (
        Hold(t.limb, t.surface, t.start_s, t.end_s, t.held and t.on_set, t.partner)
        for t in clip.touches
        if not (t.stray or t.edit == "ignored" or t.limb.endswith("foot"))
    )
    return [*found, *clip.holds]


def _touches(character: Character, clip: Clip) -> Iterator[ContactEvent]:
    holds, roles, last_s = _holds(clip), humanoid_of(character).roles, clip.duration_s - _SEAM_S
    for limb in dict.fromkeys(hold.limb for hold in holds):
        side, _, part = limb.partition(" ")
        role = side + _JOINTS.get(part, "") if limb != "back" else "spine"
        places = world_track(character.skeleton, clip, roles.get(role, roles["hips"])).translations
        speeds = np.linalg.norm(np.diff(places, axis=0), axis=1) * clip.fps
        own = [hold for hold in holds if hold.limb == limb]
        opening = {hold.surface for hold in own if hold.start_s < _SEAM_S}
        over_seam = {h.surface for h in own if clip.loops and h.end_s > last_s} & opening
        for hold in own:
            kinds: tuple[Kind, Kind] = ("grab", "release") if hold.grips else ("touch", "touch_end")
            ends = [(hold.start_s, kinds[0], -1), (hold.end_s, kinds[1], 1)]
            if hold.end_s > last_s and (hold.surface in over_seam or not clip.loops):
                del ends[1]
            if hold.start_s < _SEAM_S and hold.surface in over_seam:
                del ends[0]
            for time_s, kind, way in ends:
                frame = time_s * clip.fps
                speed = _fastest(speeds, frame, way, clip.fps)
                event = _event(clip, frame, kind, limb, hold.surface, places, speed)
                yield replace(event, partner=hold.partner)


def _fastest(speeds: Floats, frame: float, way: int, fps: float) -> float:
    """Of the steps between frames, just before this frame or just after it."""
    low, high = sorted((frame, frame + way * _APPROACH_S * fps))
    return float(speeds[max(int(low), 0) : max(int(np.ceil(high)), 0)].max(initial=0.0))


def _event(
    clip: Clip,
    frame: float,
    kind: Kind,
    limb: str,
    surface: str | None,
    places: Floats,
    speed: float,
) -> ContactEvent:
    frame = float(np.clip(frame, 0, clip.frames - 1))
    near = places[int(frame) : int(frame) + 2]
    x, y, z = (interpolated(frame % 1, np.arange(len(near)), near).round(3) + 0.0).tolist()
    return ContactEvent(round(frame / clip.fps, 4), kind, limb, surface, (x, y, z), round(speed, 2))

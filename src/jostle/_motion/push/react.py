"""A reaction: an actor is pushed, as it stands or as it plays a clip, and is recorded."""

import math
from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

from jostle._core.arrays import Floats
from jostle._core.clip import Clip
from jostle._core.easing import FPS, frame_at
from jostle._core.skeleton import forward_kinematics
from jostle._judge.push.levels import direction_vector, facing_of
from jostle._motion.actor.activity import Activity, Playing
from jostle._motion.actor.actor import Actor
from jostle._motion.actor.recorder import Recorder
from jostle._motion.push.aim import atlas_of, posed_now
from jostle._motion.push.common import impulse_on, settle, size_of
from jostle._motion.reaction_library.match import Match
from jostle._motion.reaction_library.reactor import Reactor

START_S = 0.5
"""When the push lands on one who stands."""
# For an adult.
_SETTLING_S, _STILL_M_S = 0.7, 0.03
_LONGEST_RECOVERY_S = 20.0
_SEEN_S, _GUARDED_S = 0.8, 0.5  # it braces for so long before a push, and after


class Blow(NamedTuple):
    at_s: float
    level: float
    direction_deg: float


def reaction(
    actor: Actor,
    blows: Sequence[Blow],
    *,
    playing: Playing | None = None,
    place: str | None = None,
    braced: bool = False,
    reactor: Reactor | None = None,
    on_match: Callable[[Match], object] | None = None,
) -> Clip:
    """The actor's take, until it has got over the last of these and its clip has played once."""
    character, due = actor.character, sorted(blows)
    recorder, pace = Recorder(character, fps=FPS), math.sqrt(size_of(character))
    step, last_s = (reactor or actor).step, due[-1].at_s
    lasts_s = 0.0 if playing is None else playing.source.clips[playing.clip or ""].duration_s
    if playing is None:
        settle(actor)
    activity, calm_s, played_s = Activity(playing=playing), 0.0, 0.0
    threat, threat_s = actor.place, -math.inf
    for frame in count():
        now_s = frame / FPS
        while due and frame > frame_at(due[0].at_s):
            blow = due.pop(0)
            impulse = impulse_on(character, blow.level) * _way(actor, blow, playing)
            at = None if place is None else _skin_at(actor, place)
            match = (reactor or actor).push(impulse, at=at)
            if match is not None and on_match is not None:
                on_match(match)
            calm_s = 0.0
        if braced:
            if frame and due and due[0].at_s - now_s < _SEEN_S * pace:
                threat, threat_s = -10.0 * _way(actor, due[0], playing), now_s
            is_on = now_s < threat_s + _GUARDED_S * pace
            activity = Activity(playing=playing, brace_for=actor.place + threat if is_on else None)
        recorder.add(step(1.0 / FPS, activity))

        is_busy = actor.state != "steady" or (reactor is not None and reactor.is_playing)
        if playing is None:
            is_busy |= math.hypot(*actor.velocity) > _STILL_M_S * pace
        elif not is_busy and actor.clip_s is not None and frame:
            played_s = _played_s(played_s, actor.clip_s, lasts_s)
        calm_s = 0.0 if is_busy else calm_s + 1.0 / FPS
        is_over = calm_s > _SETTLING_S * pace and played_s > lasts_s - 0.5 / FPS
        is_stuck = now_s > max(last_s, lasts_s) + _LONGEST_RECOVERY_S * pace * len(blows)
        if not due and (is_over or is_stuck):
            break
    return recorder.clip()


def _played_s(played_s: float, clip_s: float, lasts_s: float) -> float:
    """How far a clip has got. One that loops has ended when it comes round."""
    has_wrapped = clip_s < played_s - 0.5 * lasts_s
    return lasts_s if has_wrapped else max(played_s, clip_s)


def _way(actor: Actor, blow: Blow, playing: Playing | None) -> Floats:
    facing_deg = actor.heading_deg
    if playing is not None:
        world = forward_kinematics(actor.character.skeleton, actor.pose)
        facing_deg = facing_of(actor.character, world)
    return direction_vector(blow.direction_deg, facing_deg)


def _skin_at(actor: Actor, place: str) -> Floats:
    atlas = atlas_of(actor.character)
    return atlas.named(place).posed(posed_now(atlas, actor))[0] * atlas.armature.height_m

"""From cues to a clip: first the legs, then the upper body over them, and clips last."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.roles import SIDES
from jostle._core.arrays import Floats
from jostle._core.clip import clip_from_poses
from jostle._core.easing import FPS, frame_at
from jostle._core.following import followed
from jostle._core.skeleton import Pose
from jostle._core.transform import with_clip
from jostle._motion.acting.body_pose import LowerBodyMotion, lower_body, posed
from jostle._motion.acting.cues import Gesture, Look, Script, Splice, Track
from jostle._motion.acting.foot_tracks import tracks_of
from jostle._motion.acting.gestures import footing, moves_of, with_features
from jostle._motion.acting.performance import Performance
from jostle._motion.acting.plan import BallTouch, build_of
from jostle._motion.acting.reaching import Meeting, meeting_of, with_palm_at
from jostle._motion.acting.retargeted_gestures import gestured
from jostle._motion.acting.schedule import planned
from jostle._motion.acting.splicing import SplicedClip, played, spliced, untangled
from jostle._motion.puppet import Puppet, puppet_of
from jostle._motion.trunk_over_feet import with_arms

_FOLLOWED = ("hips", "head", "leftHand", "rightHand", "leftFoot", "rightFoot")
_SAME_MOMENT_S = 0.1


@dataclass(frozen=True, eq=False)
class _Blocking:
    """A script as far as the legs take it."""

    script: Script
    puppet: Puppet
    body: LowerBodyMotion
    pose: Pose
    """With the arms still out."""
    clips: list[SplicedClip]
    ball: tuple[BallTouch, ...]
    gestures: list[Gesture]


def act(script: Script, duration_s: float, name: str = "acted") -> Performance:
    """The character with a new clip of this length and name, in which it follows its cues.

    Raises:
        JostleError: It is no humanoid, a gesture is unknown, or a clip does not fit its cue.
    """
    return act_together({"": script}, duration_s, name)[""]


def act_together(
    scripts: Mapping[str, Script], duration_s: float, name: str = "acted"
) -> dict[str, Performance]:
    """Like `act` for a cast, whose hands meet where they name each other as partners."""
    cast = {who: _blocked(script, duration_s) for who, script in scripts.items()}
    for who, meetings in {who: _meetings(who, cast) for who in cast}.items():
        if more := [cue for each in meetings.values() for cue in each.approach()]:
            cast[who] = _blocked(
                replace(scripts[who], cues=[*scripts[who].cues, *more]), duration_s
            )
    return {who: _acted(each, _meetings(who, cast), name) for who, each in cast.items()}


def rehearse(script: Script, duration_s: float) -> Performance:
    """A quick `act` with the same legs and ball, but no gestures, gaze or solver."""
    blocking = _blocked(script, duration_s)
    pose = with_arms(blocking.puppet, blocking.pose, blocking.body.arms)
    return _performance(blocking, pose, "rehearsed", {}, ())


def _blocked(script: Script, duration_s: float) -> _Blocking:
    puppet, t = puppet_of(script.character), np.arange(max(frame_at(duration_s), 2) + 1) / FPS
    gestures = [cue for cue in script.cues if isinstance(cue, Gesture)]
    splices = sorted((c for c in script.cues if isinstance(c, Splice)), key=lambda c: c.start_s)
    clips = []
    for i, cue in enumerate(splices):
        later = (each.start_s + 0.2 for each in splices[i + 1 :] if not each.upper_only)
        clips.append(played(script.character, puppet, cue, min(later, default=math.inf)))
    moves = [move for gesture in gestures for move in moves_of(gesture)]
    whole = [clip for clip in clips if not clip.cue.upper_only]
    plan, whole = planned(build_of(puppet), t, script, moves, whole)
    asked = footing(gestures, t)
    for layer in ("weight", "forward", "sink", "tip"):
        plan.layers[layer] += getattr(asked, layer)
    body = lower_body(plan, tracks_of(plan), script.seed)
    clips = sorted([*whole, *(c for c in clips if c.cue.upper_only)], key=lambda c: c.span_s[0])
    pose = posed(puppet, plan.build.sole, body)
    return _Blocking(script, puppet, body, pose, clips, tuple(plan.touches), gestures)


def _meetings(who: str, cast: Mapping[str, _Blocking]) -> dict[Gesture, Meeting]:
    """A character's gestures that a partner answers at the same moment."""
    return {
        cue: meeting_of([(each.puppet, each.pose) for each in (cast[who], other)], (cue, answer))
        for cue in cast[who].gestures
        if (other := cast.get(str(cue.partner))) is not None
        for answer in other.gestures
        if answer.partner == who
        and abs(answer.stages.resolve_s - cue.stages.resolve_s) < _SAME_MOMENT_S
    }


def _acted(blocking: _Blocking, meetings: Mapping[Gesture, Meeting], name: str) -> Performance:
    gestures = [meetings[cue].met() if cue in meetings else cue for cue in blocking.gestures]
    script, puppet = blocking.script, blocking.puppet
    looks = [cue for cue in script.cues if isinstance(cue, Look)]
    pose, acted = gestured(
        script.character, puppet, blocking.pose, blocking.body, looks, gestures, script.seed
    )
    for cue, side in zip(gestures, acted.hands, strict=True):
        if cue.at is not None and cue.stages.cancelled_s is None:
            at = np.asarray(cue.at)
            pose = with_palm_at(script.character, pose, side, at, cue.stages.resolve_s)
    return _performance(blocking, pose, name, acted.face, acted.hands)


def _performance(
    blocking: _Blocking,
    pose: Pose,
    name: str,
    face: Mapping[str, Floats],
    hands: tuple[str, ...],
) -> Performance:
    character, puppet = blocking.script.character, blocking.puppet
    for each in blocking.clips:
        pose = untangled(character, spliced(pose, each), each)
    clip, world = clip_from_poses(character.skeleton, pose, FPS), puppet.world(pose)
    if face:
        character, clip = with_features(character, clip, face)
    clip = followed(character, clip)
    frames = {
        role: Pose(world.translations[:, puppet.roles[role]], puppet.turn_of(world, role))
        for role in _FOLLOWED
    }
    sockets = world.translations[:, [puppet.roles[f"{side}UpperLeg"] for side in SIDES]]
    place = Track(np.arange(clip.frames) / FPS, sockets.mean(axis=1) * [1.0, 0.0, 1.0])
    heading_deg = blocking.body.heading_deg
    return Performance(
        with_clip(character, name, clip), clip, frames, place, heading_deg, blocking.ball, hands
    )

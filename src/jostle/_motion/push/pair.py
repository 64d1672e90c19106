"""An action and a reaction joined into one push, as in section 3.2 of Hoyet et al."""

import math
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.floor import floor_height
from jostle._body.roles import SIDES
from jostle._core.arguments import checked
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.clip import Clip, clip_from_poses, cut, poses, sample
from jostle._core.easing import FPS, frame_at, least_jerk
from jostle._core.errors import JostleError, arg
from jostle._core.following import followed
from jostle._core.scene import Scene
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._core.transform import with_clip
from jostle._io.provenance import traced
from jostle._judge.push.judge import check_level
from jostle._judge.push.levels import direction_vector, wrapped_deg
from jostle._judge.push.reaction import (
    Reaction,
    find_reaction,
    find_reactions,
    reaction_over,
    strongest_change,
)
from jostle._judge.push.thrust import SETTLING_S, Thrust, thrust_of
from jostle._judge.push.track import track_of
from jostle._motion.puppet import moved_whole, puppet_of
from jostle._motion.push.aim import check_place
from jostle._motion.push.common import check_angle, size_of
from jostle._motion.push.contact import Meeting, apart, in_contact
from jostle._motion.push.shove import check_hand

PUSHER, TARGET = "pusher", "target"
CLIP = "push"
_MOST_DELAY_MS = 500.0
# For an adult: how much of a long take is kept, and the least that the edit needs to ease.
_MOST_BEFORE_S, _MOST_AFTER_S = 1.5, 5.0
_LEAST_BEFORE_S, _LEAST_AFTER_S = 0.7, 1.2
_USUAL_CONTACT_S = 0.3
_TOGETHER_S, _TOGETHER_DEG = 0.08, 45.0
_ROUNDING_S = 0.006  # the solver rounds a hand's stop, which then starts this much sooner
_LONGEST_HIT_S, _FADE_FRAMES = 2.0, 9


@dataclass(frozen=True, eq=False)
class ChosenClip:
    character: Character
    name: str

    @property
    def clip(self) -> Clip:
        return self.character.clips[self.name]


@checked
@traced
def pair(
    action: Character,
    reaction: Character,
    *,
    action_clip: str | None = None,
    reaction_clip: str | None = None,
    action_at: float | None = None,
    reaction_at: float | None = None,
    hand: str | None = None,
    aim: str | None = None,
    level: float | None = None,
    delay_ms: float = 0.0,
    angle_deg: float = 0.0,
    contact: bool = True,
) -> Scene:
    """A scene whose "pusher" pushes its "target". The target stays where its clip puts it.

    Args:
        action: A humanoid with a clip in which a hand is thrust out: a push or a punch.
        reaction: A humanoid with a clip in which it is pushed or hit.
        action_clip: Which clip, in a character with several; likewise `reaction_clip`.
        action_at: About when, in seconds, in a take with several; likewise `reaction_at`.
        hand: "left", "right" or "both". By default both if they thrust as one, or else the faster.
        aim: A place on the target, such as "belly". By default the shoulder, or from behind the
            upper back.
        level: The push's level, to label its clip with. It changes no motion.
        delay_ms: How late the reaction is. Negative is early.
        angle_deg: How far the reaction veers from the push, anticlockwise from above.
        contact: False edits neither clip, and leaves a metre between the hand and the target.

    Raises:
        JostleError: A clip holds no push or no reaction, or the hand cannot reach the trunk.
    """
    check_level(level)
    check_angle("angle_deg", angle_deg)
    if not abs(delay_ms) <= _MOST_DELAY_MS:
        raise JostleError(
            f"{arg('delay_ms', delay_ms)} is out of range; give up to {_MOST_DELAY_MS:g} ms either "
            "way"
        )
    check_hand(hand)
    check_place("aim", aim)
    if aim is not None and not contact:
        raise JostleError(f"{arg('aim', aim)} needs contact; leave out {arg('contact', False)}")
    pushing, pushed = take(action, action_clip, "action"), take(reaction, reaction_clip, "reaction")
    at_s = action_at, reaction_at
    return joined(pushing, pushed, at_s, hand, level, delay_ms, angle_deg, contact, aim)[0]


def joined(
    pushing: ChosenClip,
    pushed: ChosenClip,
    at_s: tuple[float | None, float | None],
    hand: str | None,
    level: float | None,
    delay_ms: float,
    angle_deg: float,
    contact: bool,
    aim: str | None = None,
) -> tuple[Scene, Meeting]:
    """What `pair` makes of arguments that it has checked, and when and how the two meet in it."""
    action, reaction, pushed = pushing.character, pushed.character, _led_in(pushed)
    thrust = thrust_in(pushing, None if hand == "both" else hand, at_s[0])
    jolt, both = reaction_in(pushed, at_s[1]), hand not in SIDES and is_joined(pushing, thrust)
    if hand == "both" and not both:
        raise JostleError(
            f"{action.name}: only its {thrust.side} hand is thrust out in clip {pushing.name!r}; "
            f"leave out {arg('hand')}, or make a push with both in jostle push act"
        )

    delay_s, pace = delay_ms / 1000.0, math.sqrt(max(size_of(action), size_of(reaction)))
    before_s = np.clip(
        max(thrust.start_s, jolt.start_s), _LEAST_BEFORE_S * pace, _MOST_BEFORE_S * pace
    )
    # The target is moved by whole frames, so that its motion is not blurred by resampling.
    offset_s = frame_at(before_s + max(delay_s, 0.0) - jolt.start_s) / FPS
    start_s = jolt.start_s + offset_s
    touch_s = start_s - delay_s
    ends_s = np.array(
        [_after_s(pushing, thrust.start_s, pace), _after_s(pushed, jolt.start_s, pace)]
    )
    wanted_s, most_s = (ends_s + np.array([[touch_s], [start_s]])).T
    end_s = max(min(wanted_s.max(), most_s.min()), max(touch_s, start_s) + 0.6 * pace)
    times_s = np.arange(frame_at(end_s) + 1) / FPS
    reacted = sample(pushed.clip, times_s - offset_s, FPS)
    acted = sample(pushing.clip, times_s - touch_s + thrust.start_s, FPS)
    if level is not None:
        acted = replace(acted, labels={**acted.labels, "level": float(level)})

    pusher, target = puppet_of(action), puppet_of(reaction)
    heading_deg = jolt.heading_deg - angle_deg
    meeting = Meeting(
        pusher,
        _on_floor(pushing, acted, heading_deg - thrust.heading_deg),
        target,
        _on_floor(pushed, reacted, 0.0),
        thrust.side,
        direction_vector(heading_deg),
        touch_s + SETTLING_S + _ROUNDING_S * contact,
        start_s,
        jolt.end_s + offset_s,
        both,
        aim,
    )
    placed = in_contact(meeting) if contact else apart(meeting)
    cast = {
        PUSHER: _playing(action, acted, placed),
        TARGET: _playing(reaction, reacted, meeting.reaction),
    }
    return Scene(CLIP, cast), meeting


def take(character: Character, clip: str | None, part: str) -> ChosenClip:
    try:
        return ChosenClip(character, clip_name(character, clip))
    except JostleError as error:
        raise JostleError(str(error).replace(arg("clip"), arg(f"{part}_clip"))) from None


def _led_in(reaction: ChosenClip) -> ChosenClip:
    """The take at the scene's rate. A game's hit opens on its recoil and leaves the way there to
    the engine's cross-fade, so it gets that fade here, from the pose in which it ends."""
    character, clip = reaction.character, cut(reaction.clip, fps=FPS)
    found = find_reaction(track_of(character, clip)) if clip.duration_s < _LONGEST_HIT_S else None
    if found is not None and found.kind == "flinch" and found.start_s < 0.05:
        ends = sample(clip, np.array([clip.duration_s, 0.0]), 1.0)
        fade = sample(ends, least_jerk(np.arange(_FADE_FRAMES) / _FADE_FRAMES), FPS)
        rotations, translations, weights = (
            np.concatenate([getattr(each, track) for each in (fade, clip)])
            for track in ("rotations", "translations", "weights")
        )
        clip = replace(clip, rotations=rotations, translations=translations, weights=weights)
    return ChosenClip(replace(character, clips={reaction.name: clip}), reaction.name)


def _after_s(each: ChosenClip, from_s: float, pace: float) -> tuple[float, float]:
    """How long the scene should last after a time in a take, and how long it may: a body that is
    still travelling when its take ends must not freeze in mid-stride."""
    clip, hips = each.clip, humanoid_of(each.character).roles["hips"]
    last = poses(each.character.skeleton, sample(clip, clip.duration_s - np.array([0.1, 0.0]), FPS))
    step_m = np.diff(
        forward_kinematics(each.character.skeleton, last).translations[:, hips], axis=0
    )
    left_s = clip.duration_s - from_s
    most_s = max(left_s, 0.6 * pace) if np.linalg.norm(step_m) > 0.06 * pace else math.inf
    return float(np.clip(left_s, _LEAST_AFTER_S * pace, _MOST_AFTER_S * pace)), most_s


def thrust_in(action: ChosenClip, hand: str | None, at_s: float | None) -> Thrust:
    _check_time(action, "action_at", at_s)
    thrust = thrust_of(action.character, action.clip, side=hand, near_s=at_s)
    if thrust is None:
        which, when = f"{hand or 'raised'} hand", "" if at_s is None else f" near {at_s:g} s"
        raise JostleError(
            f"{action.character.name}: no {which} is thrust out in clip {action.name!r}{when}; "
            "give a push or a punch first and the reaction second, or make one with jostle push act"
        )
    return thrust


def is_joined(action: ChosenClip, thrust: Thrust) -> bool:
    """Whether the other hand is thrust out with it."""
    side = SIDES[1 - SIDES.index(thrust.side)]
    other = thrust_of(action.character, action.clip, side=side, near_s=thrust.start_s)
    return (
        other is not None
        and abs(other.start_s - thrust.start_s) < _TOGETHER_S
        and abs(wrapped_deg(other.heading_deg - thrust.heading_deg)) < _TOGETHER_DEG
        and other.speed_m_s > 0.65 * thrust.speed_m_s
    )


def reaction_in(reaction: ChosenClip, at_s: float | None) -> Reaction:
    _check_time(reaction, "reaction_at", at_s)
    track = track_of(reaction.character, reaction.clip)
    if at_s is None:
        found = find_reaction(track) or strongest_change(track)
    else:
        near = (
            each for each in find_reactions(track) if abs(each.start_s - at_s) < _USUAL_CONTACT_S
        )
        found = next(near, None) or reaction_over(track, at_s, at_s + _USUAL_CONTACT_S)
    if found is None or found.speed_m_s < 1e-3:
        raise JostleError(
            f"{reaction.character.name}: the body is not moved in clip {reaction.name!r}; "
            "give a stumble or a hit, or make one with jostle push react"
        )
    return found


def _check_time(each: ChosenClip, name: str, at_s: float | None) -> None:
    if at_s is not None and not 0 <= at_s <= each.clip.duration_s:
        raise JostleError(
            f"{each.character.name}: {arg(name, at_s)} is outside the clip; "
            f"give a time from 0 to {each.clip.duration_s:.2f} s"
        )


def _on_floor(whole: ChosenClip, clip: Clip, turn_deg: float) -> Pose:
    drop = np.array([0.0, -floor_height(whole.character, whole.clip), 0.0])
    return moved_whole(whole.character, poses(whole.character.skeleton, clip), turn_deg, drop)


def _playing(character: Character, source: Clip, pose: Pose) -> Character:
    """The character playing these poses, with its source's morphs and labels.

    A library keeps its clips. A take of one clip has these poses in its place.
    """
    made = followed(character, clip_from_poses(character.skeleton, pose, FPS))
    clip = replace(made, morphed=source.morphed, weights=source.weights, labels=source.labels)
    humanoid = character.humanoid and replace(character.humanoid, floor_m=None)
    if len(character.clips) > 1:
        return with_clip(replace(character, humanoid=humanoid), CLIP, clip)
    return replace(character, clips={CLIP: clip}, default_clip=CLIP, humanoid=humanoid)

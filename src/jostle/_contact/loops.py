"""Keeping a loop a loop, whatever is done to it in between.

The solver remembers earlier frames and looks ahead to later ones, so it is given the loop with
the rounds before and after. Two rounds of its answer then nearly agree. The result starts as the
later and fades into the earlier, so its seam is two neighbouring frames of one solve.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from jostle._contact.loop_detection import LEVEL, Cycle, yaw
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, sample, sliced
from jostle._core.joint_tracks import composed, with_world_track, world_track
from jostle._core.skeleton import Pose

_LEAD_IN_S = (1.0, 4.0)  # a whole round within these limits: a foot keeps the place of its step
_FADE_S = 1.0
_LEAD_OUT_S = 0.5
_EASE_S = 0.25


def closed(body: Character, clip: Clip, cycle: Cycle, *, eased: bool) -> Clip:
    """The loop with whatever gap it has at its seam shared among all its frames.

    `eased` also matches the speeds of ends that miss each other.
    """
    if not cycle.repeats_first:
        if not (eased and cycle.rough):
            return clip
        whole = closed(body, _continued(clip), replace(cycle, repeats_first=True), eased=True)
        return sliced(whole, slice(-1))
    ends = unrolled(body, clip, cycle, np.array([0, 1]) + cycle.period(clip))
    clip = _carried(body, clip, np.zeros(clip.frames, dtype=np.int64), cycle)
    share = np.linspace(0.0, 1.0, clip.frames)[:, None, None]
    turns = share * _turns(clip.rotations[-1], ends.rotations[0])
    moves = share * (ends.translations[0] - clip.translations[-1])
    if not cycle.rough:
        return _nudged(clip, turns, moves)
    from jostle._contact.foot_planting import replanted  # few clips need the authoring IK

    clip = replanted(body, clip, _nudged(clip, turns, moves))
    if not eased:
        return clip
    # Each end gives up half of the difference in speed, and is back on its path soon after.
    ends = unrolled(body, clip, cycle, np.array([-1, 0, 1]) + cycle.period(clip))
    reach = max(min(_EASE_S * clip.fps, (clip.frames - 1) / 2), 1.5)
    steps = np.arange(clip.frames)
    ease = steps * (np.maximum(reach - steps, 0.0) / (reach - 1)) ** 2
    ease = (ease + ease[::-1])[:, None, None]
    turn_kink = np.diff(_turns(ends.rotations[:-1], ends.rotations[1:]), axis=0)
    return _nudged(clip, -ease * turn_kink / 2, -ease * np.diff(ends.translations, 2, axis=0) / 2)


def resampled(body: Character, clip: Clip, cycle: Cycle, fps: float) -> Clip:
    """The loop at another rate, with a round made the nearest whole number of frames."""
    period = cycle.period(clip)
    count = max(round(period / clip.fps * fps), 1)
    times_s = np.arange(count + cycle.repeats_first) * (period / count / clip.fps)
    whole = clip if cycle.repeats_first else unrolled(body, clip, cycle, np.arange(period + 1))
    return sample(whole, times_s, fps)


def unrolled(body: Character, clip: Clip, cycle: Cycle, frames: Ints) -> Clip:
    """Any frames of the endless motion, of which the clip is frames 0 onward."""
    rounds, within = np.divmod(frames, cycle.period(clip))
    picked = replace(
        clip,
        rotations=clip.rotations[within],
        translations=clip.translations[within],
        weights=clip.weights[within] if clip.morphed else clip.weights,
    )
    return _carried(body, picked, rounds, cycle)


def solved_round(
    performer: Character,
    clip: Clip,
    cycle: Cycle,
    character: Character,
    solve: Callable[[Clip, Ints], Clip],
) -> Clip:
    """The loop on the character, with as many frames as it has.

    `solve` takes a longer clip of the performer's, and the loop's frame for each of its own.
    """
    period, fps = cycle.period(clip), clip.fps
    lead = round(float(np.clip(period / fps, *_LEAD_IN_S)) * fps)
    fade = min(period, max(round(_FADE_S * fps), 2))
    frames = np.arange(-lead, period + fade + round(_LEAD_OUT_S * fps) + 1)
    long = solve(unrolled(performer, clip, cycle, frames), frames % period)

    hips = world_track(character.skeleton, long, humanoid_of(character).roles["hips"]).translations
    shift_m = (hips[lead + period] - quat.rotate(yaw(cycle.turn_rad), hips[lead])) * LEVEL
    ours = replace(cycle, shift_m=shift_m * bool(cycle.shift_m.any() or cycle.turn_rad))
    rounds = np.zeros(long.frames, dtype=np.int64)
    rounds[lead + period :] = -1
    both = _carried(character, long, rounds, ours)
    rotations, translations = both.rotations[lead:], both.translations[lead:]
    early, late = slice(fade), slice(period, period + fade)
    share = (0.5 + 0.5 * np.cos(np.pi * np.arange(fade) / fade))[:, None]
    rotations[early] = quat.slerp(rotations[early], rotations[late], share)
    translations[early] += share[..., None] * (translations[late] - translations[early])
    result = sliced(both, slice(lead, lead + clip.frames))
    return unrolled(character, result, ours, np.arange(clip.frames))


def _carried(body: Character, clip: Clip, rounds: Ints, cycle: Cycle) -> Clip:
    """Each frame moved on by so many rounds, with all the travel on the hips."""
    hips, first = humanoid_of(body).roles["hips"], min(int(rounds.min()), 0)
    turns = yaw(cycle.turn_rad * np.arange(first, max(int(rounds.max()), 0) + 1))
    steps = quat.rotate(turns, cycle.shift_m)
    places = np.cumsum(steps, axis=0) - steps
    onward = Pose(places - places[-first], turns)[rounds - first]
    world = composed(onward, world_track(body.skeleton, clip, hips))
    return with_world_track(body.skeleton, clip, hips, world)


def _continued(clip: Clip) -> Clip:
    """The clip with one more frame, at the speed of its last."""
    turn = quat.slerp(clip.rotations[-2:-1], clip.rotations[-1:], 2.0)
    move = 2 * clip.translations[-1:] - clip.translations[-2:-1]
    return replace(
        clip,
        rotations=np.concatenate([clip.rotations, turn], dtype=np.float32),
        translations=np.concatenate([clip.translations, move]),
        weights=np.concatenate([clip.weights, clip.weights[-1:]]),
    )


def _turns(before: Floats, after: Floats) -> Floats:
    return quat.to_rotvec(quat.multiply(quat.inverse(before), after))


def _nudged(clip: Clip, turns: Floats, moves: Floats) -> Clip:
    rotations = quat.multiply(clip.rotations, quat.from_rotvec(turns)).astype(np.float32)
    translations = (clip.translations + moves).astype(np.float32)
    return replace(clip, rotations=rotations, translations=translations)

"""The user's clips of falling and of getting up, as tables of the figure's poses.

Each is moved into the frame of `fall_keys` by where it lies, so that any fall, from a clip or from
the keys, leads into any way of getting up.
"""

import cmath
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from jostle._body import armature as slots
from jostle._core import quat as quats
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.clip import Clip, cut, poses
from jostle._core.compiled import routine
from jostle._core.errors import JostleError, arg
from jostle._core.limbs import towards
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._core.vec import Record, add, along, from_rotvec, multiply, quat, rotate, sub, vec
from jostle._motion.actor.activity import Playing
from jostle._motion.actor.figure import clamp, in_space, performer, wrapped
from jostle._motion.actor.posing import set_hips, set_joint

FALL_CLIP = np.dtype(
    [
        ("rises", "?"),
        ("on_front", "?"),  # as it lies
        ("first", "i8"),
        ("frames", "i8"),
        ("fps", "f8"),
        ("way", "f8"),  # that its head goes, in radians to the left of its heading when it stands
        ("start", "c16"),  # of its hips
        ("velocity", "c16"),  # and theirs, as it starts
        ("stand", "c16"),  # between its feet at the end
        ("turn", "f8"),  # its heading when it stands
    ],
    align=True,
)
_LYING_M, _LEVEL, _STANDING_M, _UPRIGHT = 0.4, 0.45, 0.78, 0.8  # of the hips, and of the spine
_RESTING_M_S, _SETTLING_S, _LEAD_S = 0.2, 0.3, 0.1
_DROPPING_M, _DROP_S = 0.5, 0.3  # of the hips, and the longest that they take to come so low
_WIDEST = np.radians(50.0)  # between the way that it falls and the way that a clip does


class FallClips(NamedTuple):
    clips: Record
    turns: Floats
    """(frames of all of them, joints, 4)."""
    hips: Floats


def fall_clips_of(
    given: Sequence[Playing], fitted: Callable[[Character, Playing], Clip]
) -> FallClips:
    """`fitted` puts a clip on a character. Actors with the same clips share the tables."""
    return _tables(
        tuple((p.source, clip_name(p.source, p.clip), p.start_s, p.rate) for p in given), fitted
    )


@lru_cache(maxsize=8)
def _tables(
    given: tuple[tuple[Character, str, float, float], ...],
    fitted: Callable[[Character, Playing], Clip],
) -> FallClips:
    skeleton = performer().skeleton
    clips = [np.zeros(0, FALL_CLIP)]
    hips: list[Floats] = [np.zeros((0, 3))]
    turns: list[Floats] = [np.zeros((0, len(skeleton), 4))]
    for source, name, start_s, rate in given:
        clip = cut(fitted(performer(), Playing(source, name)), start_s)
        local = poses(skeleton, clip)
        world = forward_kinematics(skeleton, local)
        spans = _spans(world, clip.fps)
        if not spans or rate <= 0.0:
            raise JostleError(
                f"{source.name}: clip {name!r} neither falls from standing to the floor nor gets "
                f"up from it; give {arg('fall_clips')} only such clips, at a rate over 0"
            )
        for rises, span in spans:
            row, own = _in_frame(local[span], world[span], rises, clip.fps * rate)
            row["first"] = sum(map(len, hips))
            clips.append(row)
            turns.append(own.rotations)
            hips.append(own.translations[:, 0])
    return FallClips(np.concatenate(clips), np.concatenate(turns), np.concatenate(hips))


def _at(world: Pose, slot: int) -> Floats:
    return world.translations[:, humanoid_of(performer()).roles[slots.ROLES[slot]]]


def _on_floor(points: Floats) -> np.ndarray:
    return np.asarray(points[..., 2] + 1j * points[..., 0])


def _first(frames: Bools, otherwise: int) -> int:
    return int(frames.argmax()) if frames.any() else otherwise


def _spans(world: Pose, fps: float) -> list[tuple[bool, slice]]:
    """Its first fall and its last getting up, without the waiting before and after them."""
    hips, neck = _at(world, slots.HIPS), _at(world, slots.NECK)
    upright, count = quats.unit(neck - hips)[:, 1], len(hips)
    lies = (hips[:, 1] < _LYING_M) & (upright < _LEVEL) & (neck[:, 1] < _LYING_M)
    stands = (hips[:, 1] > _STANDING_M) & (upright > _UPRIGHT)
    if count < 3 or not lies.any():
        return []
    speeds = np.linalg.norm(np.gradient(world.translations, axis=0), axis=-1).mean(axis=1) * fps
    rests, frames, spans = lies & (speeds < _RESTING_M_S), np.arange(count), []
    down, up = _first(lies, 0), count - 1 - _first(lies[::-1], 0)
    if stands[:down].any():
        # One that reels on bent knees before it drops would skate along with the push.
        drops = down - _first(hips[:down, 1][::-1] > _DROPPING_M, 0) - round(_DROP_S * fps)
        start = max(int(frames[:down][stands[:down]][-1]) - round(_LEAD_S * fps), drops)
        end = _first((rests | stands) & (frames > down), count)
        end = (
            end + round(_SETTLING_S * fps)
            if end == count or rests[end]
            else down + int(neck[down:end, 1].argmin()) + 1
        )
        spans.append((False, slice(max(start, 0), end)))
    if stands[up:].any():
        start = count - 1 - _first(rests[::-1], count - 1 - down)
        spans.append((True, slice(start, up + _first(stands[up:], 0) + round(_SETTLING_S * fps))))
    return spans


def _in_frame(local: Pose, world: Pose, rises: bool, fps: float) -> tuple[Record, Pose]:
    lying, standing = (0, -1) if rises else (-1, 0)
    row, hips = np.zeros(1, FALL_CLIP), _on_floor(_at(world, slots.HIPS))
    facing = quats.rotate(world.rotations[:, 0], (0.0, 0.0, 1.0))
    head = cmath.phase(_on_floor(_at(world, slots.NECK))[lying] - hips[lying])
    row["on_front"] = on_front = facing[lying, 1] < 0.0
    heading, stood = head + np.pi * (not on_front), cmath.phase(_on_floor(facing[standing]))
    undo, soon = cmath.rect(1.0, -heading), min(round(0.25 * fps), len(hips) - 1)
    origin = hips[lying] - 0.1 * (not on_front) / undo
    feet = _on_floor(_at(world, slots.FOOT) + _at(world, slots.FOOT + slots.LIMB)) / 2.0
    row["rises"], row["frames"], row["fps"] = rises, len(hips), fps
    row["way"], row["turn"] = wrapped(head - stood), wrapped(stood - heading)
    row["start"], row["stand"] = (hips[0] - origin) * undo, (feet[-1] - origin) * undo
    row["velocity"] = (hips[soon] - hips[0]) * undo * fps / max(soon, 1)
    turn = quats.about((0, 1, 0), -np.degrees(heading))
    turns, places = local.rotations.copy(), local.translations.copy()
    turns[:, 0] = quats.multiply(turn, turns[:, 0])
    places[:, 0] = quats.rotate(turn, places[:, 0] - [origin.imag, 0.0, origin.real])
    return row, Pose(places, turns)


@routine
def falling_clip(given: FallClips, way: float) -> int:
    """The one that falls most nearly this way, or -1."""
    best, least = -1, _WIDEST
    for k in range(len(given.clips)):
        off = abs(wrapped(given.clips[k].way - way))
        if not given.clips[k].rises and off < least:
            best, least = k, off
    return best


@routine
def rising_clip(given: FallClips, on_front: bool, turn: int) -> int:
    """Those that start as it lies take turns. It is -1 if there is none."""
    count = 0
    for k in range(len(given.clips)):
        count += given.clips[k].rises and given.clips[k].on_front == on_front
    turn = turn % max(count, 1)
    for k in range(len(given.clips)):
        if given.clips[k].rises and given.clips[k].on_front == on_front:
            if turn == 0:
                return k
            turn -= 1
    return -1


@routine
def show_clip(
    f: Record, given: FallClips, which: int, time_s: float, place: complex, heading: float
) -> None:
    clip, frame = given.clips[which], from_rotvec((0.0, heading, 0.0))
    at = clamp(time_s * clip.fps, 0.0, clip.frames - 1.0)
    early, late = clip.first + int(at), clip.first + min(int(at) + 1, clip.frames - 1)
    hips = vec(given.hips, early)
    hips = rotate(frame, along(hips, sub(vec(given.hips, late), hips), at % 1.0))
    for joint in range(f.count):
        turn = towards(quat(given.turns[early], joint), quat(given.turns[late], joint), at % 1.0)
        if joint > 0:
            set_joint(f, joint, turn)
        else:
            set_hips(f, multiply(frame, turn), add(hips, in_space(place, 0.0)))

"""Choosing the keys of a clip that are needed to stay within a distance of it.

A joint that is off by d and turned by an angle a moves nothing below it by more than d + a r,
where r is its reach: the furthest that any joint or skin below it can be. Tracks are thinned from
the root down, each against its true world transform under its already thinned ancestors, and each
leaves a share of the error for the joints below. A skinned vertex is an average of points that
its bones carry, so the bound holds for all the skin.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import NamedTuple

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.compiled import realtime, routine
from jostle._core.joint_tracks import composed, local_track, relative, world_track
from jostle._core.skeleton import Pose, lineage

# Our own limits. However large the error allowed, a touch and a planted foot get no more.
_TOUCH_M, _PLANTED_M = 1e-3, 2e-4
_PLANTED_SPEED = 0.15  # body heights a second
_FLESH = 0.1  # of the height: the reach of a bone whose skin is not known
_ROUNDING = 0.97  # leaves room for float32 values and times
_TIMES_BYTES = 120  # what a file spends on describing one more list of key times


@dataclass(frozen=True, eq=False)
class ThinnedClip(Clip):
    """A clip, and the frames at which a file needs to key it."""

    keys: dict[tuple[int, str], Ints] = field(default_factory=dict)
    """By joint and "translation" or "rotation". The first and last frames are always there."""


class Slack(NamedTuple):
    """(frames,) each: how far a joint's own tracks may be off."""

    distance_m: Floats
    angle: Floats


def thinner(character: Character, error_m: float) -> Callable[[Clip], ThinnedClip]:
    """A function that thins this character's clips."""
    radii = _skin_radii(character)

    def thin(clip: Clip) -> ThinnedClip:
        values = {each.name: getattr(clip, each.name) for each in fields(Clip)}
        return ThinnedClip(**values, keys=_keys(character, radii, clip, error_m))

    return thin


def slack_finder(character: Character, error_m: float) -> Callable[[Clip], dict[int, Slack]]:
    """A function that shares the error out among a clip's changing joints beforehand.

    It is for a format that stores other values than the clip's, which `needed_keys` then thins.
    """
    radii, parents = _skin_radii(character), character.skeleton.parents.tolist()

    def find(clip: Clip) -> dict[int, Slack]:
        moved, rotated, reach, tracks = _chains(character, radii, clip)
        limit, limits = _limits(character, clip, error_m)
        above, slacks = {-1: 0}, {}
        for joint, parent in enumerate(parents):
            above[joint] = above[parent] + (joint in moved) + (joint in rotated)
            if above[joint] > above[parent]:
                share = limits.get(joint, limit) / (above[parent] + tracks[joint])
                slacks[joint] = Slack(share, share / reach[joint])
        return slacks

    return find


def needed_keys(values: Floats, slack: Floats, angles: Floats | None = None) -> Ints:
    """The frames to key so that (frames, 3 or 4) values stay within their (frames,) slack.

    `angles` are the quaternions as Euler angles in radians, which some players blend instead.
    """
    values = np.asarray(values, dtype=float)
    return _thin(values, values, slack / (2 if values.shape[1] == 4 else 1), angles)[0]


def _keys(
    character: Character, radii: Floats, clip: Clip, error_m: float
) -> dict[tuple[int, str], Ints]:
    skeleton, parents = character.skeleton, character.skeleton.parents.tolist()
    moved, rotated, reach, tracks = _chains(character, radii, clip)
    last_child = {parent: joint for joint, parent in enumerate(parents)}
    limit, limits = _limits(character, clip, error_m)
    origin = Pose(np.zeros((clip.frames, 3)), quat.identity(clip.frames))
    done = {-1: (origin, origin, np.zeros(clip.frames))}  # true, thinned, and the error allowed
    keys = {}
    for joint, parent in enumerate(parents):
        if tracks[joint]:
            true, thinned, allowed = done[parent]
            local, left = local_track(skeleton, clip, joint), tracks[joint]
            true, most = composed(true, local), limits.get(joint, limit)
            wanted, moves, turns = relative(thinned, true), local.translations, local.rotations
            if joint in moved:
                allowed, left = allowed + (most - allowed) / left, left - 1
                spent = reach[joint] * quat.angle_between(turns, wanted.rotations)
                keys[joint, "translation"], moves = _thin(
                    moves, wanted.translations, allowed - spent
                )
            if joint in rotated:
                allowed = allowed + (most - allowed) / left
                spare = allowed - np.linalg.norm(moves - wanted.translations, axis=1)
                # Unit quaternions that are q apart move a point at r by at most 2 q r.
                spare /= 2 * reach[joint]
                keys[joint, "rotation"], turns = _thin(turns, wanted.rotations, spare)
            done[joint] = true, composed(thinned, Pose(moves, turns)), allowed
        if last_child[parent] == joint:
            done.pop(parent, None)
    return keys


def _chains(
    character: Character, radii: Floats, clip: Clip
) -> tuple[set[int], set[int], Floats, list[int]]:
    """The joints that move and turn, each one's reach, and the most tracks on a way down it."""
    skeleton, parents = character.skeleton, character.skeleton.parents.tolist()
    moved = _changing(clip.moved, clip.translations)
    rotated = _changing(clip.rotated, clip.rotations)
    offsets = np.linalg.norm(skeleton.rest.translations, axis=1)
    offsets[clip.moved] = np.linalg.norm(clip.translations, axis=2).max(axis=0)
    reach, tracks, below = radii.copy(), [0] * len(parents), [0] * len(parents)
    for joint, parent in reversed(list(enumerate(parents))):
        tracks[joint] = below[joint] + (joint in moved) + (joint in rotated)
        if parent >= 0:
            reach[parent] = max(reach[parent], offsets[joint] + reach[joint])
            below[parent] = max(below[parent], tracks[joint])
    return moved, rotated, reach, tracks


def _changing(joints: Ints, values: Floats) -> set[int]:
    return set(joints[(values != values[0]).any(axis=(0, 2))].tolist())


def _limits(character: Character, clip: Clip, error_m: float) -> tuple[Floats, dict[int, Floats]]:
    """(frames,) errors allowed, and the smaller ones of the joints that carry a planted foot."""
    limit, times_s = np.full(clip.frames, error_m), np.arange(clip.frames) / clip.fps
    for touch in clip.touches:
        during = (times_s > touch.start_s - 0.1) & (times_s < touch.end_s + 0.1)
        limit[during] = min(error_m, _TOUCH_M)
    limit *= _ROUNDING
    limits: dict[int, Floats] = {}
    if (humanoid := character.humanoid) is None or humanoid.legless or clip.frames < 2:
        return limit, limits
    for side in ("left", "right"):
        ends = [humanoid.roles[r] for r in (f"{side}Foot", f"{side}Toes") if r in humanoid.roles]
        places = np.array([world_track(character.skeleton, clip, end).translations for end in ends])
        if clip.travel_m is not None:
            places[..., ::2] += clip.travel_m
        speeds = np.linalg.norm(np.diff(places, axis=1), axis=2).min(axis=0) * clip.fps
        planted = np.convolve(speeds < _PLANTED_SPEED * humanoid.height_m, [1, 1]) > 0
        own = np.where(planted, np.minimum(limit, _PLANTED_M), limit)
        for joint in lineage(character.skeleton, ends[-1]):
            limits[joint] = np.minimum(limits.get(joint, limit), own)
    return limit, limits


def _skin_radii(character: Character) -> Floats:
    """(joints,): how far from each is the furthest vertex that it moves."""
    height_m = 1.7 if character.humanoid is None else character.humanoid.height_m
    # Even a bone that moves no skin may have something attached to it in an engine.
    radii = np.full(len(character.skeleton), height_m * (0.01 if character.meshes else _FLESH))
    for mesh in character.meshes:
        for bones, weights in zip(mesh.bones.T, mesh.weights.T, strict=True):
            used = bones[weights > 0]
            binds = mesh.inverse_binds[used, :3]
            points = np.einsum("vab,vb->va", binds[..., :3], mesh.positions[weights > 0])
            np.maximum.at(
                radii, mesh.bind_joints[used], np.linalg.norm(points + binds[..., 3], axis=1)
            )
    return radii


def _thin(
    values: Floats, wanted: Floats, spare: Floats, angles: Floats | None = None
) -> tuple[Ints, Floats]:
    """The frames to key so that each is within `spare` of `wanted`, and the track as played."""
    values, wanted = np.ascontiguousarray(values), np.ascontiguousarray(wanted)
    played, keyed = values.copy(), np.zeros(len(values), dtype=bool)
    angles = np.ascontiguousarray(np.zeros((len(values), 0)) if angles is None else angles, float)
    _choose(values, angles, wanted, np.maximum(spare, 0.0) ** 2, played, keyed)
    keys = np.flatnonzero(keyed)
    saved_bytes = 4 * (values.shape[1] * (len(values) - len(keys)) - len(keys))
    if len(keys) > 2 and saved_bytes < _TIMES_BYTES:
        return np.arange(len(values)), values
    return keys, played


@realtime
def _choose(
    values: Floats, angles: Floats, wanted: Floats, squared: Floats, played: Floats, keyed: Bools
) -> None:
    """From each key, go about as far as a straight span can: doubling, then halving."""
    start, last = 0, len(values) - 1
    keyed[0] = True
    while start < last:
        good, bad = start + 1, last + 1
        while bad - good > 1:
            end = min(2 * good - start, last) if bad > last else (good + bad) // 2
            if _span(values, angles, wanted, squared, played, start, end):
                good = end
            else:
                bad = end
        _span(values, angles, wanted, squared, played, start, good)
        for k in range(values.shape[1]):
            played[good, k] = values[good, k]
        keyed[good] = True
        start = good


@routine
def _span(
    values: Floats,
    angles: Floats,
    wanted: Floats,
    squared: Floats,
    played: Floats,
    start: int,
    end: int,
) -> bool:
    """Play the frames between two keys, and say whether they are all near enough.

    glTF asks for spherical interpolation, but some importers normalise a straight line instead.
    Both have to fit.
    """
    width, cosine = values.shape[1], 0.0
    if width == 4:
        for k in range(4):
            cosine += values[start, k] * values[end, k]
        if abs(cosine) < 0.5 and end > start + 1:
            return False  # towards a half turn, players may go round either way
    angle, sign = math.acos(min(abs(cosine), 1.0)), math.copysign(1.0, cosine)
    for frame in range(start + 1, end):
        t = (frame - start) / (end - start)
        turn = 0.0  # no rotation is further off than the sum of its angles' errors
        for k in range(angles.shape[1]):
            turn += abs((1.0 - t) * angles[start, k] + t * angles[end, k] - angles[frame, k])
        if 0.25 * turn * turn > squared[frame]:
            return False
        for spherical in range(width - 2):
            a, b = 1.0 - t, t
            if spherical and angle > 1e-6:
                a, b = math.sin(a * angle), math.sin(b * angle)
            size = math.sqrt(a * a + b * b + 2 * a * b * abs(cosine)) if width == 4 else 1.0
            miss = opposite = 0.0
            for k in range(width):
                value = (a * values[start, k] + sign * b * values[end, k]) / size
                played[frame, k] = value
                miss += (value - wanted[frame, k]) ** 2
                opposite += (value + wanted[frame, k]) ** 2
            if (min(miss, opposite) if width == 4 else miss) > squared[frame]:
                return False
    return True

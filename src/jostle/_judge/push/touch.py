"""When a hand is on a body: equation 2 of Hoyet et al., on joints, skin or markers.

The paper sums the squared distances between six markers on the hand and the few on the body that
are nearest to it, and takes the period in which that sum and its derivative are both small. It
gives no thresholds. Ours are on the root mean square, which is in metres whatever the counts.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, TypeAlias

import numpy as np

from jostle._body.mannequin import with_skin
from jostle._body.parts import Part, skin_of
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, sample, world_poses
from jostle._core.series import blocks, runs_of
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._core.skinning import skin
from jostle._judge.push.velocity import smoothing_s, velocity_of

On: TypeAlias = Literal["joints", "mesh", "markers"]
Points: TypeAlias = Callable[[Floats], Floats]
"""(times,) seconds to (times, points, 3) world metres."""

_HAND_POINTS, _BODY_POINTS = 6, 5
_SKIN_POINTS, _PALM_POINTS = 2000, 24
_BLOCK_FRAMES = 64
_JOINED_S = 0.1

# For an adult, whose `size` is 1.
_GAP_M: dict[On, float] = {"mesh": 0.05, "markers": 0.15, "joints": 0.22}
"""A hand this near to the body's points may be touching: joints lie deep, and markers are few."""
_SLACK_M = 0.04
_RATE_M_S = 0.6
_NEAR_M = 0.6


@dataclass(frozen=True, eq=False)
class Contact:
    """A period for which a hand stays on one place."""

    start_s: float
    end_s: float
    hand: str
    """"left" or "right"; empty for markers that were named."""
    on: On
    times_s: Floats
    distance_m: Floats
    """At those times, around the period: the root mean square of equation 2's distances."""


def contacts_between(
    pusher: Character,
    pushing: Clip,
    target: Character,
    pushed: Clip,
    times_s: Floats,
    on: Literal["joints", "mesh"],
) -> list[Contact]:
    """Each touch of either hand at these evenly spaced times. Bare bodies get a skin for "mesh"."""
    size = humanoid_of(target).height_m / 1.75
    frame, found = _joints(target, pushed), []
    body: Points | None = frame if on == "joints" else None
    for side in SIDES:
        hand = _hand_joints(pusher, pushing, side)
        near = _gaps_over(hand, frame, times_s) < _NEAR_M * size
        if not near.any():
            continue
        body = body or skin_points(target, pushed)
        hand = skin_points(pusher, pushing, side) if on == "mesh" else hand
        periods = contacts_of(hand, body, times_s, on, size, near)
        found += [replace(each, hand=side) for each in periods]
    return found


def contacts_of(
    hand: Points,
    body: Points,
    times_s: Floats,
    on: On,
    size: float = 1.0,
    near: Bools | None = None,
    *,
    named: bool = False,
) -> list[Contact]:
    """Every period of contact, looking only at the times that are `near`.

    Points that were `named` are all used; otherwise the nearest of each set are chosen.
    """
    if len(times_s) < 3:
        return []
    fps, gaps = 1 / float(times_s[1] - times_s[0]), np.full(len(times_s), np.inf)
    looked = slice(None) if near is None else near
    gaps[looked] = _gaps_over(hand, body, times_s[looked])
    found = []
    for first, last in runs_of(gaps < _GAP_M[on] * size, round(_JOINED_S * fps)):
        close = first + np.flatnonzero(gaps[first:last] < gaps[first:last].min() + _SLACK_M * size)
        moment = times_s[close[len(close) // 2], None]
        apart = _squares(hand(moment), body(moment))[0]
        ours = np.argsort(apart.min(axis=1))[: None if named else _HAND_POINTS]
        theirs = np.argsort(apart[ours].mean(axis=0))[: None if named else _BODY_POINTS]
        around = slice(max(first - round(0.5 * fps), 0), last + round(0.5 * fps))
        times = times_s[around]
        sums = [_squares(hand(t)[:, ours], body(t)[:, theirs]).sum((1, 2)) for t in _blocks(times)]
        distance = np.sqrt(np.concatenate(sums) / (len(ours) * len(theirs)))
        path = distance[:, None]
        rate = np.abs(velocity_of(path, fps, smoothing_s(path, fps))[:, 0])
        touching = gaps[around] < _GAP_M[on] * size
        touching[: first - around.start] = touching[last - around.start :] = False
        held = touching & (distance < distance[touching].min() + _SLACK_M * size)
        runs = runs_of(held & (rate < _RATE_M_S * np.sqrt(size)), round(_JOINED_S * fps))
        start, end = max(runs, key=lambda run: run[1] - run[0], default=(0, 0))
        if end - start > 1:
            found.append(
                Contact(float(times[start]), float(times[end - 1]), "", on, times, distance)
            )
    return found


def _blocks(times_s: Floats) -> list[Floats]:
    return [times_s[block] for block in blocks(len(times_s), _BLOCK_FRAMES)]


def _squares(a: Floats, b: Floats) -> Floats:
    """(times, a's points, b's points): squared distances."""
    a, b = a - a[:, :1], b - a[:, :1]
    lengths = np.sum(a * a, axis=-1)[:, :, None] + np.sum(b * b, axis=-1)[:, None]
    return np.asarray(np.maximum(lengths - 2 * a @ b.swapaxes(1, 2), 0.0))


def gaps_m(a: Floats, b: Floats) -> Floats:
    """(times,): the least distance between two sets of (times, points, 3)."""
    return np.asarray(np.sqrt(_squares(a, b).min(axis=(1, 2))))


def _gaps_over(hand: Points, body: Points, times_s: Floats) -> Floats:
    return np.concatenate([gaps_m(hand(t), body(t)) for t in _blocks(times_s)])


def world_at(character: Character, clip: Clip, times_s: Floats) -> Pose:
    """(times, joints) world poses. Times outside the clip hold its ends."""
    return world_poses(character.skeleton, sample(clip, times_s, clip.fps))


def _joints(character: Character, clip: Clip) -> Points:
    """Points along the trunk, the shoulder line and the arms."""
    roles = humanoid_of(character).roles
    bones = [("hips", "head"), ("leftUpperArm", "rightUpperArm")]
    for side in SIDES:
        chain = [side + bone for bone in ("UpperLeg", "UpperArm", "LowerArm", "Hand")]
        bones += pairwise(chain)
    starts, ends = ([roles[role] for role in each] for each in zip(*bones, strict=True))
    shares = np.linspace(0.0, 1.0, 7)[:, None, None]

    def points(times_s: Floats) -> Floats:
        at = world_at(character, clip, times_s).translations[:, None]
        along = at[:, :, starts] * (1 - shares) + at[:, :, ends] * shares
        return np.asarray(along.reshape(len(times_s), -1, 3))

    return points


def _hand_joints(character: Character, clip: Clip, side: str) -> Points:
    """The wrist, and points on the way to the hand's tip."""
    humanoid = humanoid_of(character)
    wrist, tip = humanoid.roles[f"{side}Hand"], humanoid.tips.get(f"{side}Hand", np.zeros(3))
    offsets = np.outer(np.linspace(0.0, 1.0, 3), tip)

    def points(times_s: Floats) -> Floats:
        world = world_at(character, clip, times_s)
        turned = quat.rotate(world.rotations[:, wrist, None], offsets[None])
        return np.asarray(world.translations[:, wrist, None] + turned)

    return points


def skin_points(character: Character, clip: Clip, hand: str | None = None) -> Points:
    """Points spread evenly over one hand, or over all above the legs; joints if it has no skin.

    Vertices would not do: a game's body may have a handful across its whole back.
    """
    dressed = with_skin(character)
    surface = skin_of(dressed)
    is_leg = (surface.parts >= Part.LEFT_THIGH) & (surface.parts <= Part.RIGHT_FOOT)
    wanted = ~is_leg if hand is None else surface.parts == Part[f"{hand.upper()}_HAND"]
    count = _SKIN_POINTS if hand is None else _PALM_POINTS
    triangles = surface.triangles[wanted[surface.triangles].any(axis=1)]
    tpose = forward_kinematics(dressed.skeleton, humanoid_of(dressed).tpose)
    a, b, c = surface.posed(tpose)[triangles].swapaxes(0, 1)
    areas = np.cumsum(np.linalg.norm(np.cross(b - a, c - a), axis=1))
    if not len(areas) or areas[-1] == 0:
        return _joints(character, clip) if hand is None else _hand_joints(character, clip, hand)
    chosen = triangles[np.searchsorted(areas, (np.arange(count) + 0.5) / count * areas[-1])]
    weights = np.random.default_rng(0).dirichlet(np.ones(3), count)[..., None]
    used, corners = np.unique(chosen, return_inverse=True)
    meshes, first = [], 0
    for mesh in surface.meshes:
        own: Ints = used[(used >= first) & (used < first + len(mesh.positions))] - first
        first += len(mesh.positions)
        cut = {key: getattr(mesh, key)[own] for key in ("positions", "bones", "weights")}
        meshes += [replace(mesh, **cut)] if len(own) else []

    def points(times_s: Floats) -> Floats:
        world = world_at(dressed, clip, times_s)
        frames = range(len(times_s))
        posed = np.array([np.concatenate([skin(m, world[i]) for m in meshes]) for i in frames])
        return np.asarray(np.sum(posed[:, corners.reshape(count, 3)] * weights, axis=2))

    return points

"""How a thing goes with the hands of a take that was captured without it.

A take's hands are seldom as far apart as the thing is wide, and their turns are noisy. So the thing
goes with their middle, and its shape says where each hand belongs on it.
"""

from dataclasses import dataclass, replace

import numpy as np

from jostle._body import armature as slots
from jostle._contact.holding.hand_tracks import FIST_WAY, PALM_WAY, HandTracks
from jostle._contact.holding.handles import Handle
from jostle._contact.holding.things import (
    FINGERS_WAY,
    Grip,
    aligned,
    fist_on,
    palm_on,
    square_to,
)
from jostle._core import quat, series
from jostle._core.arrays import Floats
from jostle._core.easing import smoothstep
from jostle._core.joint_tracks import composed
from jostle._core.skeleton import Pose

_X, _Y, _Z = np.eye(3)
_STEADYING_S = 0.04
# Lengths are body heights.
_FIST = 0.052  # across
_SQUARING = 0.25  # a box lies across the body, as if the hands were this much further apart
_DEEPEST = 0.09  # from a box's near face to the palms
_UNDER_RIM = 0.045
_AT_THE_LIPS = 0.2, 0.1  # from the mouth, over which a cup comes to be tipped
_CROSSED = 0.45, 0.7  # the cosine of palms to the line between them, at which no pole lies along it

_WIELDED = quat.unit([0.65, 0.0, 1.0])  # the way that a pole leaves a left fist
_UPRIGHT = 4.0  # how much more a cup heeds the vertical than the fist


@dataclass(frozen=True, eq=False)
class Carried:
    """A thing as one performer carries it, as if through the whole take."""

    track: Pose
    grips: tuple[Grip, ...]
    """Their `who` and their times are still to be given."""


def box_between(
    hands: HandTracks, span: slice, positions: Floats, height_m: float | None
) -> Carried:
    """Level, with its X across the body. `height_m` is of the palms above its base, if known."""
    low, high, size = positions.min(axis=0), positions.max(axis=0), hands.height_m
    across = hands.palms_m[:, 0] - hands.palms_m[:, 1] + _SQUARING * size * hands.axes[:, 0]
    turns = aligned((_X, _Y), (_steadied(across, hands), _Y))
    tall = high[1] - low[1]
    up = np.clip(height_m or 0.0, 0.5 * tall, max(tall - _UNDER_RIM * size, 0.5 * tall))
    deep = min(0.45 * (high[2] - low[2]), _DEEPEST * size)
    middle = np.array([0.5 * (low[0] + high[0]), low[1] + up, low[2] + deep])
    pointing = quat.rotate(quat.inverse(turns[span, None]), hands.way(FINGERS_WAY)[span])
    grips = tuple(
        _grip(side, np.array([x, *middle[1:]]), palm_on(side, facing, pointing.mean(axis=(0, 1))))
        for side, x, facing in ((0, high[0], -_X), (1, low[0], _X))
    )
    return Carried(_through(hands.palms_m.mean(axis=1), turns, middle), grips)


def pole_in(
    hands: HandTracks,
    span: slice,
    handle: Handle,
    sides: tuple[int, ...],
    sweeping: Floats | None = None,
) -> Carried:
    """Through one fist or both, with its working end beyond the thumbs.

    One that is `sweeping` has that end flat on the floor, for which these are its positions.
    """
    thumbs, fingers = hands.way(_WIELDED)[:, sides], hands.way(FINGERS_WAY)[:, sides]
    axis, fist, stations = quat.unit(thumbs.sum(axis=1)), _FIST * hands.height_m, [0.0]
    if len(sides) == 2:
        line = hands.palms_m[:, 0] - hands.palms_m[:, 1]
        lead = np.sign(np.sum(line[span] * (thumbs + fingers)[span].sum(axis=1))) or 1.0
        palms = np.einsum("fsi,fi->fs", hands.way(PALM_WAY)[span], quat.unit(line[span]))
        trust = 1.0 - smoothstep(np.median(np.abs(palms)), *_CROSSED)
        axis = quat.unit(trust * lead * line + (1.0 - 0.7 * trust) * fist * axis)
        apart = np.median(np.abs(np.sum(line * axis, axis=1))[span])
        apart = np.clip(apart, fist, max(handle.length_m - fist, fist))
        stations = [0.5 * lead * apart, -0.5 * lead * apart]
    axis = quat.unit(_steadied(axis, hands))
    # The hands are next to a guard, and near the rear end of a long shaft.
    taken, held_m = np.ptp(stations) + fist, hands.palms_m[:, sides].mean(axis=1)
    along = min(handle.length_m - 0.5 * taken, 0.5 * taken + fist)
    middle, grips = handle.butt_m + along * handle.way, []
    if sweeping is not None:
        sine = (held_m[:, 1:2] / ((sweeping - middle) @ handle.way).max()).clip(0.0, 0.95)
        level = series.smoothed(square_to(axis, _Y) + 0.5 * hands.axes[:, 2], 0.2 * hands.fps)
        axis = np.sqrt(1.0 - sine**2) * quat.unit(level) - sine * _Y

    ends = np.where(np.median(np.sum(thumbs * axis[:, None], axis=-1)[span], axis=0) < -0.5, -1, 1)
    onto = quat.between(thumbs * ends[:, None], axis[:, None])
    knuckles = quat.unit(square_to(quat.rotate(onto, fingers), axis[:, None]))
    edge = _steadied(knuckles.sum(axis=1) + 0.2 * knuckles[:, 0], hands)
    edge = edge if sweeping is None else np.cross(axis, _Y)
    turns = aligned((handle.way, handle.edge), (axis, edge))
    for k, side in enumerate(sides):
        toward = quat.rotate(quat.inverse(turns[span]), knuckles[span, k]).mean(axis=0)
        turn = fist_on(side, ends[k] * handle.way, toward, 1.0)
        grips.append(_grip(side, middle + stations[k] * handle.way, turn, handle.way))
    grips.sort(key=lambda grip: -grip.at_m @ handle.way)  # the first has its pick of the handle
    return Carried(_through(held_m, turns, middle), tuple(grips))


def cup_in(hands: HandTracks, side: int, positions: Floats, share: float) -> Carried:
    """Upright, but for when it is drunk from. The hand is this share of the way up it."""
    low, high, size = positions.min(axis=0), positions.max(axis=0), hands.height_m
    head = hands.turns[:, slots.HEAD]
    mouth = hands.joints_m[:, slots.HEAD] + quat.rotate(head, [0.0, 0.0, 0.06 * size])
    palm, pointing = hands.palms_m[:, side], hands.way(FINGERS_WAY)[:, side]
    drinks = smoothstep(np.linalg.norm(mouth - palm, axis=1) / size, *_AT_THE_LIPS)[:, None]
    tipped = quat.unit(quat.rotate(head, [0.0, 0.25, -1.0]))
    axis = hands.way(FIST_WAY)[:, side] + _UPRIGHT * (_Y + drinks * (tipped - _Y))
    # Fingers that hang say nothing of the way round, which is then the body's.
    pointing = pointing + 0.5 * (1.0 - drinks) * hands.axes[:, 2]
    turns = aligned((_Y, _Z), (_steadied(axis, hands), _steadied(pointing, hands)))
    middle = 0.5 * (low + high) + (share - 0.5) * (high[1] - low[1]) * _Y
    turn = fist_on(side, _Y, _Z, 0.0)
    centre = palm + quat.rotate(turns, quat.rotate(turn, PALM_WAY)) * 0.5 * (high - low)[::2].min()
    return Carried(_through(centre, turns, middle), (_grip(side, middle, turn, _Y),))


def top_of(positions: Floats, height_m: float) -> tuple[Floats, Floats, float]:
    """The level way in which a case is longest, its topmost points, and their width across it."""
    size = np.ptp(positions, axis=0)
    long = _X if size[0] > size[2] else _Z
    top = positions[positions[:, 1] > positions[:, 1].max() - 0.01 * height_m]
    return long, top, float(np.ptp(top @ np.cross(_Y, long)))


def case_under(hands: HandTracks, side: int, positions: Floats) -> Carried:
    """Hanging from the middle of its top, with its length along the way that the body faces."""
    long, top, across = top_of(positions, hands.height_m)
    forearm = hands.palms_m[:, side] - hands.pair(slots.FOREARM)[:, side]
    up = _steadied(_Y - 0.3 * quat.unit(square_to(forearm, hands.axes[:, 0])), hands)
    turns = aligned((_Y, long), (up, series.smoothed(hands.axes[:, 2], 0.15 * hands.fps)))
    middle = 0.5 * (top.min(axis=0) + top.max(axis=0))
    middle[1] = top[:, 1].max() - 0.5 * min(across, 0.02 * hands.height_m)
    turn = fist_on(side, long, -_Y, 0.0)
    return Carried(
        _through(hands.palms_m[:, side], turns, middle), (_grip(side, middle, turn, long),)
    )


def spun_to_match(carried: Carried, other: Pose, frame: int) -> Carried:
    """With the hands moved round the handle, so that in this frame the thing faces as another."""
    grip, track = carried.grips[0], carried.track
    assert grip.handle is not None
    off = quat.multiply(quat.inverse(track.rotations[frame]), other.rotations[frame])
    spin = quat.unit([*(grip.handle * (off[:3] @ grip.handle)), off[3]])
    held_m = track.translations + quat.rotate(track.rotations, grip.at_m)
    grips = (replace(g, turn=quat.multiply(quat.inverse(spin), g.turn)) for g in carried.grips)
    spun = _through(held_m, quat.multiply(track.rotations, spin), grip.at_m)
    return Carried(spun, tuple(grips))


def turned_round(carried: Carried, other: Pose, frame: int, positions: Floats) -> Carried:
    """A box that is taken from its far side, if in this frame it faces away from another."""
    track = carried.track
    if quat.angle_between(track.rotations[frame], other.rotations[frame]) < 0.5 * np.pi:
        return carried
    middle = 0.5 * (positions.min(axis=0) + positions.max(axis=0))
    half = Pose(2.0 * square_to(middle, _Y), quat.about(_Y, 180.0))
    grips = (
        replace(grip, at_m=hand.translations, turn=hand.rotations)
        for grip in carried.grips
        for hand in [composed(half, Pose(grip.at_m, grip.turn))]
    )
    return Carried(composed(track, half), tuple(grips))


def _grip(side: int, at_m: Floats, turn: Floats, handle: Floats | None = None) -> Grip:
    return Grip(0, side, -np.inf, np.inf, at_m, turn, handle, is_fitted=True)


def _through(places_m: Floats, turns: Floats, own_m: Floats) -> Pose:
    """The track that has a point of the thing at these places."""
    return Pose(places_m - quat.rotate(turns, own_m), quat.continuous(turns))


def _steadied(ways: Floats, hands: HandTracks) -> Floats:
    return series.smoothed(ways, _STEADYING_S * hands.fps)

"""Which moving props a take's hands carry, and how they grip them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from jostle._body import armature as slots
from jostle._contact.holding.hand_tracks import FIST_WAY, MIRROR, PALM_WAY, HandTracks
from jostle._contact.holding.things import (
    FINGERS_WAY,
    FittedProp,
    Grip,
    Thing,
    fist_on,
    gaps_of,
    mean_turn,
    palm_on,
    square_to,
)
from jostle._contact.world.room import shape_of
from jostle._core import quat, series
from jostle._core.arrays import Bools, Floats
from jostle._core.joint_tracks import relative
from jostle._core.prop import Prop, transforms_at
from jostle._core.skeleton import Pose
from jostle._core.solid_queries import gaps_to, placements_of

# Lengths are body heights.
_NEAR = 0.04  # from a palm
_SLIPPING = 0.15  # a second, at which a hand is no longer gripping
_REGRIP = 0.05  # of slow sliding, after which it has another grip
_MOVED = 0.04  # by a thing that is carried
_BULKIEST = 0.8  # of its second longest side
_LARGE = 0.6
_PLAY = 0.004  # in a hinge or a rail
_BRIDGED_S, _SHORTEST_S = 0.15, 0.25
_AROUND, _FELT = (
    0.03,
    0.045,
)  # of a palm: where the surface is looked for, and how much of it counts
_FLAT = 0.65  # the length of that surface's mean normal


def carried(
    name: str, prop: Prop, performers: Sequence[HandTracks], times_s: Floats
) -> Thing | None:
    """None for a prop that nobody carries in these frames, such as a door or a lift.

    One that was fitted is a held thing even in frames that have none of its grips.
    """
    places, turns, scales = transforms_at(prop, times_s)
    thing = Thing(name, *shape_of(name, prop), Pose(places, turns))
    if isinstance(prop, FittedProp):
        return replace(thing, grips=tuple(grip for grip in prop.grips if grip.holds(times_s).any()))
    if not len(thing.triangles) or not _is_loose(thing, performers[0].height_m):
        return None
    grips = tuple(
        grip
        for who, hands in enumerate(performers)
        for side in range(2)
        for grip in _grips(thing, hands, who, side, times_s, np.asarray(scales.any(axis=1)))
    )
    return replace(thing, grips=grips) if grips else None


def _is_loose(thing: Thing, size: float) -> bool:
    """Whether it could be carried: it is on no hinge, no rail and no floor."""
    track, sides = thing.performed, np.sort(np.ptp(thing.positions, axis=0))
    if sides[1] > _BULKIEST * size:
        return False
    rows = np.linspace(0, len(track.rotations) - 1, 200).astype(int)
    turns, places = quat.to_matrix(track.rotations[rows]), track.translations[rows]
    corners = (thing.outline @ turns.mT + places[:, None]) / size
    swings, moves = (
        (turns - turns.mean(axis=0)).reshape(-1, 3),
        (places - places.mean(axis=0)).ravel(),
    )
    pivot = np.linalg.lstsq(swings, -moves, rcond=1e-3)[0]
    is_near = np.linalg.norm(pivot - thing.outline.mean(axis=0)) < 0.75 * np.linalg.norm(sides)
    is_hinged = is_near and np.abs(swings @ pivot + moves).max() < _PLAY * size
    ranges = np.ptp(corners, axis=0).max(axis=0)
    is_hoisted = sides[2] > _LARGE * size and ranges[::2].max() < _PLAY
    return not (is_hinged or is_hoisted or ranges[1] < _PLAY)


def _grips(
    thing: Thing, hands: HandTracks, who: int, side: int, times_s: Floats, is_shown: Bools
) -> Iterator[Grip]:
    size, fps, track = hands.height_m, hands.fps, thing.performed
    own = relative(
        track, Pose(hands.palms_m[:, side], hands.turns[:, slots.HAND + slots.LIMB * side])
    )
    is_near = gaps_of(thing.solid, own.translations[None], 2.0 * _NEAR * size)[0] < _NEAR * size
    is_still = hands.speeds(own.translations) < _SLIPPING * (
        1.0 + hands.speeds(hands.palms_m[:, side])
    )
    for first, end in series.runs_of(is_near & is_still & is_shown, _BRIDGED_S * fps):
        place = np.median(own.translations[first:end], axis=0)
        path = track.translations[first:end] + quat.rotate(track.rotations[first:end], place)
        if end - first < _SHORTEST_S * fps or np.linalg.norm(np.ptp(path, axis=0)) < _MOVED * size:
            continue
        while first < end:
            slid = np.linalg.norm(own.translations[first:end] - own.translations[first], axis=1)
            stop = first + int(np.append(slid > 2.0 * _REGRIP * size, True).argmax())
            stop = end if end - stop < 2.0 * _SHORTEST_S * fps else stop
            place = np.median(own.translations[first:stop], axis=0)
            at_m, turn, handle = _felt(
                thing, side, place, mean_turn(own.rotations[first:stop]), size
            )
            start_s = times_s[first] if first > 0 else -np.inf
            end_s = times_s[stop - 1] if stop < len(times_s) else np.inf
            yield Grip(who, side, start_s, end_s, at_m, turn, handle)
            first = stop + round(_SHORTEST_S * fps)


def _felt(
    thing: Thing, side: int, palm_m: Floats, turn: Floats, size: float
) -> tuple[Floats, Floats, Floats | None]:
    """A grip's place, turn and handle, from the surface round a palm.

    A handle's normals face every way but along it, and their lines cross in its middle.
    """
    around = np.mgrid[-1:1:7j, -1:1:7j, -1:1:7j].reshape(3, -1).T
    facing, pointing, thumb = quat.rotate(
        turn, np.array([PALM_WAY, FINGERS_WAY, FIST_WAY]) * MIRROR[side]
    )
    points = np.vstack([palm_m, palm_m + _AROUND * size * (around + 0.5 * facing)])
    gaps, normals, _ = (
        each[0] for each in gaps_to(thing.solid, placements_of(1), points[None], size)
    )
    surface = points - gaps[:, None] * normals
    is_felt = np.linalg.norm(surface - surface[0], axis=1) < _FELT * size
    surface, normals = surface[is_felt], normals[is_felt].astype(float)
    spread = normals.T @ normals / len(normals)
    values, ways = np.linalg.eigh(spread)
    if np.linalg.norm(normals.mean(axis=0)) > _FLAT or values[1] < 0.1:
        normal = ways[:, 2] * np.copysign(1.0, ways[:, 2] @ normals[0])
        return surface[0], palm_on(side, -normal, pointing), None
    axis = np.linalg.eigh(spread - 0.05 * np.outer(thumb, thumb))[1][:, 0]
    axis *= np.copysign(1.0, axis @ thumb)
    lines = np.cross(normals, axis)
    middle = surface.mean(axis=0)
    middle += np.linalg.lstsq(lines, np.sum(lines * (surface - middle), axis=1), rcond=0.1)[0]
    toward = np.cross(facing, axis) * -MIRROR[side, 0]
    turn = fist_on(side, axis, toward, axis @ pointing)
    return palm_m + square_to(middle - palm_m, axis), turn, axis

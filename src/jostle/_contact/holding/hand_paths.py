"""A hand's way to its grasp, on it, and away again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from jostle._contact.holding.carrying import Carry, frames_from
from jostle._contact.holding.grasp import Grasp, grasp_of, rolled, rough_grasp
from jostle._contact.holding.hand_skin import HandSkin
from jostle._contact.holding.hand_tracks import FIST_WAY, MIRROR, PALM_WAY
from jostle._contact.holding.holders import Holder
from jostle._contact.holding.things import FINGERS_WAY, Grip, fist_on, gaps_of, mean_turn, square_to
from jostle._core import quat, series
from jostle._core.arrays import Bools, Floats
from jostle._core.easing import smoothstep
from jostle._core.joint_tracks import composed, relative
from jostle._core.skeleton import Pose

_EASE_S = 0.6
_CLOSING_S = 0.13  # before a grip on a handle, in which the hand is there and the fingers close
_LANDING_S = 0.3  # before that, in which it comes in along its palm's way
_STANDOFF = 0.025  # body heights, from where it does so
_SWIVEL_PLAY_DEG, _SWIVEL_KEY_DEG = (
    25.0,
    20.0,
)  # a wrist takes up the first, and then a palm swivels
_SWIVELLING_S, _STEADYING = 0.08, 0.15
_SLIDES = np.mgrid[-0.2:0.2:33j, -0.2:0.2:33j].reshape(2, -1).T  # body heights, over a face
_PALM_RIM = 0.03 * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
_BACKWARD = -0.2  # a thumb that would point so far back along its forearm goes the other way
_OPENING = 0.5  # a hand takes a handle between thumb and fingers, so far ahead of its palm
_HANGING = np.array([0.45, -1.0, -0.1])  # the way that a left elbow points


@dataclass(frozen=True, eq=False)
class HandPath:
    """Tracks have a row for each frame."""

    wrist: Pose
    force: Floats
    """From 0, where the hand is left to itself, to 1."""
    fingers: Floats
    shaping: Floats
    """(frames, finger slots): the part that grips have in those."""
    out: Floats
    """The way off the thing, which is shorter the further off a grip is."""
    is_on: Bools


def free_path(holder: Holder, side: int) -> HandPath:
    fingers, frames = holder.fingers(side), holder.clip.frames
    unshaped, nowhere = np.zeros(fingers.shape[:2]), np.zeros((frames, 3))
    return HandPath(
        holder.wrist(side), np.zeros(frames), fingers, unshaped, nowhere, unshaped[:, 0] > 0
    )


def suited(carry: Carry, track: Pose, holders: Sequence[Holder]) -> Carry:
    """With each fitted grip on a pole at the slant, and the way round, that its forearm asks."""
    grips = list(carry.thing.grips)
    for k, (grip, is_on) in enumerate(zip(grips, carry.gripped, strict=True)):
        if grip.is_fitted and grip.handle is not None and carry.is_long:
            forearm = _forearm(grip, track, holders[grip.who], is_solved=False)[is_on].mean(axis=0)
            thumb = grip.handle * np.sign(grip.way(FIST_WAY) @ grip.handle)
            thumb *= -1.0 if forearm @ thumb < _BACKWARD else 1.0
            turn = fist_on(grip.side, thumb, grip.way(FINGERS_WAY), forearm @ thumb)
            grips[k] = replace(grip, turn=turn)
    return replace(carry, thing=replace(carry.thing, grips=tuple(grips)))


def grasps_of(
    carry: Carry, track: Pose, holders: Sequence[Holder], *, is_solved: bool
) -> list[Grasp]:
    """For each grip, with a row for every frame. They are rough until the arms are solved."""
    grasps: list[Grasp] = []
    placed: list[tuple[Bools, HandSkin, Grasp]] = []
    for grip, is_on in zip(carry.thing.grips, carry.gripped, strict=True):
        holder, shape = holders[grip.who], None
        if grip.handle is None:
            grip = replace(grip, at_m=_within_reach(grip, carry, track, holder, is_on))
        hand = holder.skins.hands[grip.side]
        usual, angles = _swivel_deg(grip, track, holder, is_on, is_solved)
        if holder.captured[grip.side] and not grip.is_fitted:
            shape = np.array(
                [mean_turn(own) for own in holder.fingers(grip.side)[is_on].swapaxes(0, 1)]
            )
        others = [(skin, grasp) for theirs, skin, grasp in placed if theirs[is_on].mean() > 0.5]
        low, high, axis = angles.min(), angles.max(), grip.way(PALM_WAY)
        if grip.handle is not None:
            low, high, axis = usual, usual, grip.handle
        keys = np.linspace(low, high, 1 + int(np.ceil((high - low) / _SWIVEL_KEY_DEG)))
        turned = [
            replace(grip, turn=quat.multiply(quat.about(axis, key), grip.turn)) for key in keys
        ]
        keyed = [
            grasp_of(hand, carry.thing, each, shape, others)
            if is_solved
            else rough_grasp(hand, carry.thing, each)
            for each in turned
        ]
        grasps.append(between_keys(keyed, np.interp(angles, keys, np.arange(len(keys)))))
        if grip.handle is not None:
            placed.append((is_on, hand, keyed[0]))
            grasps[-1] = replace(
                grasps[-1], wrist=rolled(hand, carry.thing, grip, keyed[0], angles - usual)
            )
    return grasps


def between_keys(keys: Sequence[Grasp], places: Floats) -> Grasp:
    before = places.astype(int)
    after, share = np.minimum(before + 1, len(keys) - 1), (places - before)[:, None]
    at, turn, closed, opened = (
        np.array(each)
        for each in zip(
            *((k.wrist.translations, k.wrist.rotations, k.closed, k.opened) for k in keys),
            strict=True,
        )
    )
    at = at[before] + share * (at[after] - at[before])
    wrist = Pose(at, quat.slerp(turn[before], turn[after], share[:, 0]))
    closed, opened = (quat.slerp(each[before], each[after], share) for each in (closed, opened))
    return Grasp(wrist, closed, opened, np.min([key.is_free for key in keys], axis=0))


def _within_reach(grip: Grip, carry: Carry, track: Pose, holder: Holder, is_on: Bools) -> Floats:
    """The place on the same face that a palm can best keep while the thing is at its rests."""
    size, facing, pointing = holder.own.height_m, grip.way(PALM_WAY), grip.way(FINGERS_WAY)
    axes = size * np.array([pointing, np.cross(facing, pointing)])
    slides = _SLIDES @ axes
    around = grip.at_m + slides[:, None] + _PALM_RIM @ axes
    gaps = gaps_of(carry.thing.solid, around, size).max(axis=1)
    rows = np.flatnonzero(is_on & (carry.loose(_EASE_S) < 0.1))
    shoulders = relative(track[rows], Pose(holder.arm(grip.side)[0, rows], quat.IDENTITY))
    far = np.linalg.norm(grip.at_m + slides[:, None] - shoulders.translations, axis=-1)
    short = (far - holder.bones_m(grip.side).sum()).max(axis=1, initial=0.0)
    overhang = (gaps - gaps.min() - 0.01 * size).clip(0.0)
    return np.asarray(
        grip.at_m + slides[np.argmin(short + 3.0 * overhang + 0.2 * np.linalg.norm(slides, axis=1))]
    )


def _elbow_for(held_m: Floats, holder: Holder, side: int) -> Floats:
    """(frames, 3): where an elbow would hang, with the knuckles at these places."""
    shoulder, (upper, lower) = holder.arm(side)[0], holder.bones_m(side)
    lower += float(np.linalg.norm(holder.skins.hands[side].knuckles_m))
    span = np.linalg.norm(held_m - shoulder, axis=1, keepdims=True)
    span, line = span.clip(0.3 * lower, 0.97 * (upper + lower)), quat.unit(held_m - shoulder)
    ahead = (upper**2 - lower**2 + span**2) / (2.0 * span)
    pole = quat.unit(square_to(_HANGING * MIRROR[side] @ holder.own.axes, line))
    return np.asarray(shoulder + ahead * line + np.sqrt((upper**2 - ahead**2).clip(0.0)) * pole)


def _forearm(grip: Grip, track: Pose, holder: Holder, *, is_solved: bool) -> Floats:
    """(frames, 3): the way from the elbow to a grip, in the thing's frame."""
    held_m = track.translations + quat.rotate(track.rotations, grip.at_m)
    elbow = holder.arm(grip.side)[1] if is_solved else _elbow_for(held_m, holder, grip.side)
    return quat.rotate(quat.inverse(track.rotations), quat.unit(held_m - elbow))


def _swivel_deg(
    grip: Grip, track: Pose, holder: Holder, is_on: Bools, is_solved: bool
) -> tuple[float, Floats]:
    """How far a hand turns on the thing, so that its wrist need not bend too far: usually, and in
    each frame. A fist rolls round its handle, and a flat palm swivels."""
    forearm = _forearm(grip, track, holder, is_solved=is_solved)[is_on]
    axis = grip.way(PALM_WAY) if grip.handle is None else grip.handle
    pointing = quat.unit(square_to(grip.way(FINGERS_WAY), axis))
    ways = forearm @ pointing + 1j * forearm @ np.cross(axis, pointing)
    usual = float(np.angle(ways.mean(), deg=True)) * grip.is_fitted
    # A forearm that lies along the axis asks for no turn.
    angles = np.angle(ways * np.exp(-1j * np.radians(usual)) + _STEADYING, deg=True)
    play = _SWIVEL_PLAY_DEG * (1.0 if grip.is_fitted else 1.5)
    angles = np.interp(
        np.arange(len(is_on)), np.flatnonzero(is_on), angles - angles.clip(-play, play)
    )
    bell = series.bell(
        _SWIVELLING_S * holder.clip.fps, round(3.0 * _SWIVELLING_S * holder.clip.fps)
    )
    return usual, usual + series.filtered(angles, bell, "held")


def through(
    path: HandPath, grip: Grip, is_on: Bools, grasp: Grasp, track: Pose, holder: Holder
) -> HandPath:
    """The path with one more grip in it. Until the hand lands, it keeps its own motion."""
    fps, wraps = holder.clip.fps, grip.handle is not None
    away_s = frames_from(is_on) / fps
    off_s = away_s - _CLOSING_S * wraps
    force = smoothstep(off_s, _EASE_S, 0.25 * _LANDING_S) * ~(path.is_on & ~is_on)
    held, free = composed(track, grasp.wrist), path.wrist
    opening = quat.unit(PALM_WAY + _OPENING * wraps * FINGERS_WAY * MIRROR[grip.side])
    out = -quat.rotate(held.rotations, opening)
    there = np.flatnonzero(off_s <= 0.0)
    offset = series.interpolated(
        np.arange(len(is_on)), there, (held.translations - free.translations)[there]
    )
    place = free.translations + force[:, None] * offset
    landed = (smoothstep(off_s, _LANDING_S, 0.0) * force)[:, None]
    place += landed * (held.translations - place)
    lift = _STANDOFF * holder.own.height_m * smoothstep(off_s, 0.0, _LANDING_S) * force
    wrist = Pose(place + lift[:, None] * out, quat.slerp(free.rotations, held.rotations, force))

    closing = smoothstep(away_s, _CLOSING_S if wraps else _LANDING_S, 0.0)
    shaping = force[:, None] * (1.0 - grasp.is_free)
    shape = quat.slerp(grasp.opened, grasp.closed, closing[:, None])
    near = smoothstep(off_s, 2.0 * _EASE_S, _EASE_S)[:, None]
    return HandPath(
        wrist,
        np.maximum(path.force, force),
        quat.slerp(path.fingers, shape, shaping),
        np.maximum(path.shaping, shaping),
        path.out
        + np.maximum(near * (1.0 - path.force[:, None]), force[:, None]) * (out - path.out),
        path.is_on | is_on,
    )

"""Where two characters stand, so that they can do what the performers did.

Copied by itself, each body travels as far as its own legs take it. The plan adds a level shift to
each, found for the whole clip at once. It keeps the parts that were near each other as near,
touches within reach, and the trunks and legs apart. A shift changes freely only while its body is
stepping. Lengths are in the characters' mean height, and the weights are our own.
"""

from dataclasses import dataclass

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy import layout
from jostle._contact.duet.spheres import Spheres, between, frame_blocks
from jostle._contact.lookahead import blurred, smoothest_path
from jostle._core.arrays import Floats, Ints

_LEVEL = [0, 2]
_ANCHOR, _FAR, _NEAR, _REACH = 0.02, 8.0, 25.0, 200.0
_NEAR_RANGE, _TOUCH_RANGE = 0.08, 0.025
_STRETCH = 0.93  # of an arm's length, leaving the solver something to work with
_ROOM, _FURTHEST = 0.008, 0.6
# Parts that the performers kept apart stay apart, so that a hard reach does not become an embrace.
_GAP_KEPT, _WIDEST_GAP, _GAP_WEIGHT = 0.7, 0.13, 0.15
_CLEARANCE_WEIGHT = np.zeros(layout.PARTS)
_CLEARANCE_WEIGHT[[layout.TORSO, layout.HEAD]] = 25.0
for _side in (0, layout.SIDE):
    _CLEARANCE_WEIGHT[np.array([layout.THIGH, layout.SHIN, layout.FOOT]) + _side] = 15.0
    _CLEARANCE_WEIGHT[layout.UPPER_ARM + _side] = 3.0
_DRAG, _SHUFFLE = 0.5, 0.018  # a shift's speed costs _DRAG / (the feet's speed + _SHUFFLE)²
_INERTIA = 0.1
_ROUNDS = 8

_Rows = tuple[Ints, Floats, Floats, Floats, Floats]
"""Of `_Bounds`, still in three dimensions."""


@dataclass(frozen=True, eq=False)
class Couple:
    """The performers, and the characters as the rotation copy poses them."""

    performers: tuple[Spheres, Spheres]
    characters: tuple[Spheres, Spheres]
    ratio: float
    """Of distances between the characters to those between the performers."""
    fps: float

    @property
    def height_m(self) -> float:
        return (self.characters[0].height_m + self.characters[1].height_m) / 2


def common_scale(couple: Couple) -> Floats:
    """(frames, body, 3) in metres: the shifts that give both bodies' travel the same scale."""
    pairs = zip(couple.performers, couple.characters, strict=True)
    shifts = [couple.ratio * performer.pelvis - character.pelvis for performer, character in pairs]
    return np.asarray(np.stack(shifts, axis=1) * (1.0, 0.0, 1.0))


def plan_spacing(couple: Couple, closing: Floats) -> Floats:
    """(frames, body, its pose and its two feet, 3) in metres: the solver's `shift` for each.

    `closing` is (frames, body, hand, partner's part): the share of a near miss that is closed.
    """
    height, base = couple.height_m, common_scale(couple)[..., _LEVEL] / couple.height_m
    frames = len(base)
    speeds = np.stack([_foot_speeds(body, couple.fps) for body in couple.characters], axis=1)
    stepping = blurred(speeds.mean(axis=2), 0.2 * couple.fps)
    sizes = np.array([body.height_m / height for body in couple.characters])
    drag = np.repeat(_DRAG / (sizes * (stepping + _SHUFFLE)) ** 2, 2, axis=1) * couple.fps**2

    terms = [_goal_and_bounds(couple, closing[block], block) for block in frame_blocks(frames)]
    soft, pull = (np.concatenate([term[k] for term in terms]) for k in (0, 1))
    soft, pull = soft + _FAR, pull + _FAR * (base[:, 0] - base[:, 1])
    matrix, force = soft[:, None, None] * np.eye(2), pull
    for _ in range(_ROUNDS):
        shifts = _solved(matrix, force, base.mean(axis=1), drag, couple.fps)
        apart = shifts[:, 0] - shifts[:, 1]
        bound_matrix, bound_force = soft[:, None, None] * np.eye(2), pull.copy()
        for block, (_, _, bounds) in zip(frame_blocks(frames), terms, strict=True):
            _add_bounds(bounds, apart[block], bound_matrix[block], bound_force[block])
        # Half a step, since a bound that is met lets go and would be broken again.
        matrix, force = (matrix + bound_matrix) / 2, (force + bound_force) / 2

    result = np.zeros((frames, 2, 3, 3))
    result[:, :, 0, _LEVEL] = shifts
    for body in range(2):
        for foot in range(2):
            landing = _landings(shifts[:, body], speeds[:, body, foot], couple.fps)
            result[:, body, 1 + foot, _LEVEL] = landing - shifts[:, body]
    return result * height


@dataclass(frozen=True, eq=False)
class _Bounds:
    """Each keeps a level distance, which the first body's shift less the second's adds to, above
    or below a limit."""

    frame: Ints
    apart: Floats
    side: Floats
    """The way to come out, for two that have passed through each other."""
    limit: Floats
    weight: Floats
    """Negative for an upper limit."""


def _goal_and_bounds(
    couple: Couple, closing: Floats, block: slice
) -> tuple[Floats, Floats, _Bounds]:
    """A weight and weighted goal for the first body's shift less the second's, and the bounds."""
    (a, b), height = couple.characters, couple.height_m
    directions, gaps = between(*couple.performers, block)
    gaps *= couple.ratio / height
    for side in range(2):
        _close(gaps, a.of_hand(side), closing[:, 0, side][:, b.parts])
        _close(gaps.swapaxes(1, 2), b.of_hand(side), closing[:, 1, side][:, a.parts])
    apart = (a.centres[block, :, None] - b.centres[block, None]) / height
    thick = (a.radii[:, None] + b.radii) / height
    least = np.maximum(gaps.min(axis=(1, 2)), 0.0)
    shares = np.exp((least[:, None, None] - np.maximum(gaps, 0.0)) / _NEAR_RANGE)
    wanted = directions * (thick + np.maximum(gaps, -0.5 * thick))[..., None] - apart
    goal = np.einsum("fab,fabk->fk", shares, wanted) / shares.sum(axis=(1, 2))[:, None]
    weight = _NEAR * np.exp(-least / _NEAR_RANGE)

    clearance = _CLEARANCE_WEIGHT[a.parts][:, None] * _CLEARANCE_WEIGHT[b.parts]
    rows: list[_Rows] = []
    kept_gap = np.clip(_GAP_KEPT * gaps, 0.0, _WIDEST_GAP)
    for room, share in ((_ROOM, 1.0), (kept_gap, _GAP_WEIGHT)):
        need = (thick + room) ** 2 - apart[..., 1] ** 2
        f, i, j = np.nonzero((need > 0) & (clearance > 0) & (gaps < _FURTHEST))
        weights = share * clearance[i, j]
        rows.append((f, apart[f, i, j], directions[f, i, j], np.sqrt(need[f, i, j]), weights))
    for side in range(2):
        rows.append(_reach(a, b, side, gaps, directions, block, height, 1.0))
        rows.append(
            _reach(b, a, side, gaps.swapaxes(1, 2), -directions.swapaxes(1, 2), block, height, -1)
        )
    f, level, side_of, limit, weights = (
        np.concatenate(column) for column in zip(*rows, strict=True)
    )
    bounds = _Bounds(f, level[:, _LEVEL], side_of[:, _LEVEL], limit, weights)
    return weight, weight[:, None] * goal[:, _LEVEL], bounds


def _close(gaps: Floats, hand: Ints, shares: Floats) -> None:
    """Narrow a hand's gaps to the (frames, spheres) that it is made to touch."""
    own = gaps[:, hand]
    least = np.where(shares[:, None] > 0, own, np.inf).min(axis=(1, 2)).clip(0.0, 1.0)
    gaps[:, hand] = own - (shares * least[:, None])[:, None]


def _reach(
    ours: Spheres,
    theirs: Spheres,
    side: int,
    gaps: Floats,
    directions: Floats,
    block: slice,
    height: float,
    sign: float,
) -> _Rows:
    """Bounds that keep what a hand touches within reach of its shoulder."""
    hand = ours.of_hand(side)
    gap, direction = np.maximum(gaps[:, hand].min(axis=1), 0.0), directions[:, hand].mean(axis=1)
    goals = theirs.centres[block] + direction * theirs.radii[:, None]
    reach = np.full(len(theirs.parts), ours.arm_m)
    for other in range(2):  # the other's hand can come to meet it
        held = theirs.of_hand(other)
        goals[:, held] = theirs.slots[block, slots.UPPER_ARM + slots.LIMB * other, None]
        reach[held] += theirs.arm_m
    shares = np.exp((gap.min(axis=1, keepdims=True) - gap) / _TOUCH_RANGE)
    shares *= np.exp(-gap.min(axis=1, keepdims=True) / _TOUCH_RANGE) / shares.sum(axis=1)[:, None]
    f, j = np.nonzero(shares > 0.01)
    apart = (ours.slots[block, slots.UPPER_ARM + slots.LIMB * side][f] - goals[f, j]) / height
    length = _STRETCH * reach[j] / height
    limit = np.sqrt(np.maximum(length**2 - apart[:, 1] ** 2, (0.65 * length) ** 2))
    return f, sign * apart, sign * apart, limit, -_REACH * shares[f, j]


def _add_bounds(bounds: _Bounds, shift: Floats, matrix: Floats, force: Floats) -> None:
    """Add a spring for each bound that this (frames, 2) shift breaks."""
    apart = bounds.apart + shift[bounds.frame]
    distance = np.linalg.norm(apart, axis=1)
    broken = np.where(bounds.weight > 0, distance < bounds.limit, distance > bounds.limit)
    through = (bounds.weight > 0) & (np.sum(apart * bounds.side, axis=1) < 0)
    direction = np.where(through[:, None], bounds.side, apart)[broken]
    direction /= np.linalg.norm(direction, axis=1, keepdims=True) + 1e-12
    wanted = bounds.limit[broken] - np.sum(direction * bounds.apart[broken], axis=1)
    pushing = np.abs(bounds.weight[broken, None]) * direction
    np.add.at(matrix, bounds.frame[broken], pushing[:, :, None] * direction[:, None])
    np.add.at(force, bounds.frame[broken], pushing * wanted[:, None])


def _solved(matrix: Floats, force: Floats, middle: Floats, drag: Floats, fps: float) -> Floats:
    """(frames, body, 2): the shifts, given the normal equations of their difference."""
    half = np.linalg.solve(matrix, force[..., None])[..., 0] / 2
    both = np.block([[matrix, -matrix], [-matrix, matrix]]) + _ANCHOR * np.eye(4)
    stiffness = both[:, *np.tril_indices(4)]
    goals = np.hstack([middle + half, middle - half])
    return smoothest_path(goals, stiffness, np.full(4, _INERTIA * fps**4), drag).reshape(-1, 2, 2)


def _foot_speeds(body: Spheres, fps: float) -> Floats:
    """(frames, 2): each ankle's level speed to the next frame, in the body's heights a second."""
    ankles = body.slots[:, [slots.FOOT, slots.FOOT + slots.LIMB]][..., _LEVEL]
    steps = np.diff(ankles, axis=0, append=ankles[-1:])
    return np.asarray(np.linalg.norm(steps, axis=-1) * fps / body.height_m)


def _landings(shift: Floats, speed: Floats, fps: float) -> Floats:
    """A foot's own shift: it holds the body's mean over each stance, and changes in the swing."""
    drag = np.repeat((0.01 * fps / (speed[:, None] + 0.3 * _SHUFFLE)) ** 2, 2, axis=1)
    return smoothest_path(shift, np.tile([1.0, 0.0, 1.0], (len(shift), 1)), np.zeros(2), drag)

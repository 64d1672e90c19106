"""Where the characters stand, so that they can do what the performers did.

Copied by itself, each body travels as far as its own legs take it. The plan adds a level shift to
each, found for the whole clip at once. It keeps the parts that were near each other as near,
touches within reach, and the trunks and legs apart. A shift changes freely only while its body is
stepping. Lengths are in the characters' mean height, and the weights are our own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy import layout
from jostle._contact.duet.near_misses import Closing
from jostle._contact.duet.spheres import Spheres, between, frame_blocks, least_gap_m
from jostle._contact.lookahead import blurred, landings, smoothest_path
from jostle._contact.solver.tuning import Tuning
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
class Troupe:
    """The performers, and the characters as the rotation copy poses them."""

    performers: Sequence[Spheres]
    characters: Sequence[Spheres]
    ratio: float
    """Of distances between the characters to those between the performers."""
    fps: float

    @property
    def height_m(self) -> float:
        return float(np.mean([body.height_m for body in self.characters]))


def common_scale(troupe: Troupe) -> Floats:
    """(frames, body, 3) in metres: the shifts that give every body's travel the same scale."""
    pairs = zip(troupe.performers, troupe.characters, strict=True)
    shifts = [troupe.ratio * performer.pelvis - character.pelvis for performer, character in pairs]
    return np.asarray(np.stack(shifts, axis=1) * (1.0, 0.0, 1.0))


def neighbours(troupe: Troupe, within_m: float) -> list[tuple[int, int]]:
    """The pairs that may get in each other's way, or whose performers come this near."""
    reach_m = max(_FURTHEST * troupe.height_m / troupe.ratio, within_m)
    pairs = combinations(enumerate(troupe.performers), 2)
    return [(a, b) for (a, ours), (b, theirs) in pairs if least_gap_m(ours, theirs) < reach_m]


def plan_spacing(troupe: Troupe, closing: Closing) -> Floats:
    """(frames, body, its pose and its two feet, 3) in metres: the solver's `shift` for each.

    Only the pairs that `closing` has are looked at. The rest merely keep their scaled distance.
    """
    height, base = troupe.height_m, common_scale(troupe)[..., _LEVEL] / troupe.height_m
    frames, count = base.shape[:2]
    speeds = np.stack([_foot_speeds(body, troupe.fps) for body in troupe.characters], axis=1)
    stepping = blurred(speeds.mean(axis=2), 0.2 * troupe.fps)
    sizes = np.array([body.height_m / height for body in troupe.characters])
    drag = np.repeat(_DRAG / (sizes * (stepping + _SHUFFLE)) ** 2, 2, axis=1) * troupe.fps**2

    ties = [_Tie(troupe, (a, b), closing) for a, b in closing if a < b]
    for _ in range(_ROUNDS if ties else 1):
        shifts = _solved(ties, base, drag, troupe.fps)
        for tie in ties:
            tie.tighten(shifts)

    result = np.zeros((frames, count, 3, 3))
    result[:, :, 0, _LEVEL] = shifts
    for body in range(count):
        for foot in range(2):
            landing = landings(
                shifts[:, body], np.ones(len(shifts)), speeds[:, body, foot], troupe.fps, Tuning()
            )
            result[:, body, 1 + foot, _LEVEL] = landing - shifts[:, body]
    return result * height


class _Tie:
    """The normal equations, frame by frame, of one body's shift less another's."""

    def __init__(self, troupe: Troupe, pair: tuple[int, int], closing: Closing) -> None:
        self.pair, self._blocks = pair, list(frame_blocks(len(closing[pair])))
        terms = [_goal_and_bounds(troupe, pair, closing, block) for block in self._blocks]
        weight, self._pull = (np.concatenate([term[k] for term in terms]) for k in (0, 1))
        self._soft, self._bounds = weight[:, None, None] * np.eye(2), [term[2] for term in terms]
        self.matrix, self.force = self._soft, self._pull

    def tighten(self, shifts: Floats) -> None:
        """Heed the bounds that these (frames, body, 2) shifts break."""
        apart = shifts[:, self.pair[0]] - shifts[:, self.pair[1]]
        matrix, force = self._soft.copy(), self._pull.copy()
        for block, bounds in zip(self._blocks, self._bounds, strict=True):
            _add_bounds(bounds, apart[block], matrix[block], force[block])
        # Half a step, since a bound that is met lets go and would be broken again.
        self.matrix, self.force = (self.matrix + matrix) / 2, (self.force + force) / 2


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
    troupe: Troupe, pair: tuple[int, int], closing: Closing, block: slice
) -> tuple[Floats, Floats, _Bounds]:
    """A weight and weighted goal for the first body's shift less the second's, and the bounds."""
    (a, b), height = (troupe.characters[who] for who in pair), troupe.height_m
    directions, gaps = between(troupe.performers[pair[0]], troupe.performers[pair[1]], block)
    gaps *= troupe.ratio / height
    for side in range(2):
        _close(gaps, a.of_hand(side), closing[pair][block, side][:, b.parts])
        _close(gaps.swapaxes(1, 2), b.of_hand(side), closing[pair[::-1]][block, side][:, a.parts])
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


def _solved(ties: Sequence[_Tie], base: Floats, drag: Floats, fps: float) -> Floats:
    """(frames, body, 2): the shifts. Weak springs hold everyone to `base`, and to each other."""
    frames, count = base.shape[:2]
    weak = np.kron(2 * _FAR * (np.eye(count) - 1 / count) + _ANCHOR * np.eye(count), np.eye(2))
    force = (base.reshape(frames, -1) @ weak).reshape(base.shape)
    matrix = np.tile(weak, (frames, 1, 1))
    by_body = matrix.reshape(frames, count, 2, count, 2)
    for tie in ties:
        for who, other, sign in ((*tie.pair, 1.0), (*tie.pair[::-1], -1.0)):
            by_body[:, who, :, who] += tie.matrix
            by_body[:, who, :, other] -= tie.matrix
            force[:, who] += sign * tie.force
    goals = np.linalg.solve(matrix, force.reshape(frames, -1, 1))[..., 0]
    stiffness, inertia = matrix[:, *np.tril_indices(2 * count)], _INERTIA * fps**4
    return smoothest_path(goals, stiffness, np.full(2 * count, inertia), drag).reshape(base.shape)


def _foot_speeds(body: Spheres, fps: float) -> Floats:
    """(frames, 2): each ankle's level speed to the next frame, in the body's heights a second."""
    ankles = body.slots[:, [slots.FOOT, slots.FOOT + slots.LIMB]][..., _LEVEL]
    steps = np.diff(ankles, axis=0, append=ankles[-1:])
    return np.asarray(np.linalg.norm(steps, axis=-1) * fps / body.height_m)

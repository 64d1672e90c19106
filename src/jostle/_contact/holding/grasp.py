"""A character's hand on a thing: the palm is laid on it, and each joint closes until skin meets it.

Of all the ways in which a finger can close from the open hand, it takes the one that goes furthest.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from jostle._body.fists import hollow_m, is_empty
from jostle._body.hand_shapes import FINGER_ANGLES, GRIP, angles_of
from jostle._contact.holding.hand_skin import HandSkin
from jostle._contact.holding.hand_tracks import MIRROR, PALM_WAY
from jostle._contact.holding.things import FINGERS_WAY, Grip, Thing, gaps_of, square_to, way_out
from jostle._core import quat, series
from jostle._core.arrays import Bools, Floats
from jostle._core.joint_tracks import composed
from jostle._core.skeleton import Pose
from jostle._core.solids import Solids, solids_of

_PALM_PRESS_M, _PRESS_M = 0.002, 0.0025  # flesh gives this much
_SPACING, _THUMB_SPACING = 0.002, 0.003  # body heights between the points of skin that are tried
_UNDER_PALM, _UNDER_FIST = (0.8, 1.0, 1.0), (1.06, 1.0, 1.0)  # shares of the way to the knuckles
_STEPS, _ROUGH_STEPS = 14, 6
_OPEN = {"fan": 1, "oppose": -15, "adduct": 10, "thumb": 0, "knuckle": -6, "curl": 3}
# For a handle that straight fingers cannot get past, such as a case's.
_HOOKS = [{"knuckle": a, "curl": b} for a, b in ((55, 20), (30, 42), (18, 60), (10, 85))]
_CROOKS = 0.0, -0.008  # body heights along the fingers, by which a hook may shift its handle
_SNUG = 0.006  # and from its hollow to that handle, at most
_LAID = {"fan": 4, "oppose": -15, "adduct": 10, "thumb": 0, "knuckle": 0, "curl": 4}
_CLOSED_DEG = {True: (84.0, 98.0, 65.0), False: (50.0, 55.0, 30.0)}  # round a handle, or not
_TRAILING, _TIP_CURL = 0.6, 0.4  # a fingertip closes with the joint before it, and then by itself
_WORTH = np.array([1.2, 1.0, 0.0])  # of the root of each joint's closing, so that they share it
_GIVE_DEG = 20.0  # a captured finger closes this much further, if it then meets the thing
_THUMB = {True: (48.0, 0.0, 30.0), False: (5.0, 8.0, 8.0)}  # oppose, adduct and thumb, at ease
_THUMBS = np.mgrid[-40:65:8j, -30:30:5j, -5:49:7j].reshape(3, -1).T
_THUMB_EASE_M = 0.0002  # the gap that is worth a degree from there
_SLIDES = np.linspace(-0.06, 0.06, 17)  # body heights along a handle
_SLIDING = 0.15  # the gap under the palm that is worth a slide of 1
_UNCLOSED = 0.05  # and that is worth fingers that cannot close at all
_BLOCKED, _HOOKING = 0.08, 0.012  # costs: from which a hook is tried, and of a hook
_THINNER = 0.3  # a hand slides to nothing thinner by this share, such as a blade or an end
_ROLLS_DEG = np.linspace(-80.0, 80.0, 33)
_TRIED = 10
_FURTHEST = 0.1


@dataclass(frozen=True, eq=False)
class Grasp:
    """Arrays may have a leading axis, for frames."""

    wrist: Pose
    """In the thing's frame."""
    closed: Floats
    """(finger slots, 4)."""
    opened: Floats
    """The same, as the hand comes and goes."""
    is_free: Floats
    """(finger slots,): 1 for a captured finger that does not meet the thing, and so plays on."""


def grasp_of(
    hand: HandSkin,
    thing: Thing,
    grip: Grip,
    captured: Floats | None = None,
    others: Sequence[tuple[HandSkin, Grasp]] = (),
) -> Grasp:
    """`captured` is the performer's own shape, and `others` are hands that are there already."""
    wraps, solids = grip.handle is not None, thing.solid
    opened = hand.turns(_OPEN if wraps else _LAID)
    if wraps and not hand.is_real[3:].any():  # a handle goes through a fist that cannot open
        wrist = Pose(grip.at_m - quat.rotate(grip.turn, hand.knuckles_m), grip.turn)
        return Grasp(wrist, opened, opened, np.ones(len(opened)))
    if others:
        theirs = [
            (_placed(other.posed(its.closed[None]), its.wrist)[0], other.triangles)
            for other, its in others
        ]
        solids = solids_of([(thing.positions, thing.triangles), *theirs])
    flexing = np.array([0.0, 0.0, -1.0]) * MIRROR[hand.side, 0]
    goal = opened.copy()
    if captured is None:
        goal[3:] = quat.about(flexing, np.tile(_CLOSED_DEG[wraps], 4))
    else:
        goal = quat.multiply(captured, quat.about(flexing, _GIVE_DEG))
    cost, wrist = _best_place(hand, thing, solids, grip, opened, goal)
    is_blocked = wraps and cost > _BLOCKED * hand.armature.height_m
    for hook, crook in product(_HOOKS * is_blocked, _CROOKS):
        hooked, crook_m = hand.turns({**_OPEN, **hook}), crook * hand.armature.height_m
        its_cost, its_wrist = _best_place(hand, thing, solids, grip, hooked, goal, crook_m)
        its_cost += _HOOKING * hand.armature.height_m
        if its_cost < cost and _catches(hand, thing, solids, its_wrist, hooked, goal):
            cost, wrist, opened = its_cost, its_wrist, hooked
    shares, is_met = _closed(hand, solids, wrist, opened, goal, _STEPS)
    closed = quat.slerp(opened, goal, shares.ravel())
    is_free = np.zeros(len(closed))
    if captured is not None:
        is_free[3:] = ~is_met[1:].repeat(3)
        closed = np.where(is_free[:, None] > 0, captured, closed)
    closed[:3], opened[:3] = _thumb(hand, solids, wrist, closed, wraps, captured)
    out = -quat.rotate(wrist.rotations[None], PALM_WAY)
    whole = _placed(hand.posed(closed[None]), wrist)  # only some of the skin was tried
    backed = way_out(thing.solid, whole, out, -1.4 * _PRESS_M, 2.0 * _PRESS_M)
    wrist = replace(wrist, translations=wrist.translations + backed * out[0])
    return Grasp(wrist, closed, opened, is_free)


def rough_grasp(hand: HandSkin, thing: Thing, grip: Grip) -> Grasp:
    """Near enough to send an arm there."""
    opened = hand.turns(_LAID if grip.handle is None else _OPEN)
    wrist = _laid(hand, thing, thing.solid, grip, opened)[0][0]
    closed = opened if grip.handle is None else hand.turns(GRIP)
    return Grasp(wrist, closed, opened, np.zeros(len(opened)))


def rolled(hand: HandSkin, thing: Thing, grip: Grip, grasp: Grasp, angles_deg: Floats) -> Pose:
    """The wrist turned round a handle by (frames,) angles, as far as that is round."""
    assert grip.handle is not None
    turns, skin = quat.about(grip.handle, _ROLLS_DEG), hand.posed(grasp.closed[None])
    points = (_placed(skin, grasp.wrist) - grip.at_m) @ quat.to_matrix(turns).mT + grip.at_m
    gaps = gaps_of(thing.solid, points, _PRESS_M).min(axis=1)
    is_in = gaps < min(gaps[len(gaps) // 2], -_PRESS_M) - 0.4 * _PRESS_M
    low = _ROLLS_DEG[np.append(-1, np.flatnonzero(is_in & (_ROLLS_DEG < 0.0))).max() + 1]
    high = _ROLLS_DEG[np.append(len(gaps), np.flatnonzero(is_in & (_ROLLS_DEG > 0.0))).min() - 1]
    most = np.where(angles_deg < 0.0, -low, high) + 1e-9
    turns = quat.about(grip.handle, most * np.tanh(angles_deg / most))
    return composed(Pose(grip.at_m - quat.rotate(turns, grip.at_m), turns), grasp.wrist)


def _placed(points: Floats, wrist: Pose) -> Floats:
    return np.asarray(points @ quat.to_matrix(wrist.rotations).T + wrist.translations)


def _best_place(
    hand: HandSkin,
    thing: Thing,
    solids: Solids,
    grip: Grip,
    opened: Floats,
    goal: Floats,
    crook_m: float = 0.0,
) -> tuple[float, Pose]:
    """The cost and the wrist of the place at which the fingers close best."""
    wrists, costs = _laid(hand, thing, solids, grip, opened, crook_m)
    whole = quat.angle_between(goal, quat.IDENTITY).reshape(5, 3)[1:].sum(axis=1) + 1e-9
    for k in range(len(costs) * (grip.handle is not None)):
        shares, is_met = _closed(hand, solids, wrists[k], opened, goal, _ROUGH_STEPS)
        left = (1.0 - shares) * quat.angle_between(opened, goal).reshape(5, 3)
        unclosed = np.where(is_met[1:], left[1:].sum(axis=1) / whole, 1.0)
        costs[k] += _UNCLOSED * hand.armature.height_m * (unclosed.mean() + unclosed.max())
    return float(costs.min()), wrists[int(costs.argmin())]


def _catches(
    hand: HandSkin, thing: Thing, solids: Solids, wrist: Pose, hooked: Floats, goal: Floats
) -> bool:
    """Whether a hook closes on the handle. One that is too small closes beside it."""
    shares = _closed(hand, solids, wrist, hooked, goal, _STEPS)[0]
    closed = quat.slerp(hooked, goal, shares.ravel())
    skin = _placed(hand.posed(closed[None]), wrist)
    touching = hand.owners[gaps_of(solids, skin, 2.0 * _PRESS_M)[0] < _PRESS_M]
    is_touched = len(np.unique(touching[touching > 2] // 3)) >= 3
    snug_m = _SNUG * hand.armature.height_m
    return is_touched and _hollow_gap_m(hand, thing, wrist, closed) < snug_m


def empty_by_m(hand: HandSkin, thing: Thing, wrist: Pose, closed: Floats) -> float:
    """How far from a thing the hollow is of a hand that is closed on air, and else 0."""
    gap_m = _hollow_gap_m(hand, thing, wrist, closed)
    return gap_m if gap_m > 0.0 and is_empty(*hand.joints_at(closed), np.array(gap_m)) else 0.0


def _hollow_gap_m(hand: HandSkin, thing: Thing, wrist: Pose, closed: Floats) -> float:
    """0 for a hand without fingers."""
    joints = hand.joints_at(closed)
    if not len(joints[1]):
        return 0.0
    hollow = _placed(hollow_m(*joints), wrist)[None, None]
    return float(gaps_of(thing.solid, hollow, hand.armature.height_m)[0, 0])


def _laid(
    hand: HandSkin, thing: Thing, solids: Solids, grip: Grip, opened: Floats, crook_m: float = 0.0
) -> tuple[Pose, Floats]:
    """Places for the open hand, backed out of the thing, and their costs. The best is first.

    On a handle there are several, since it may slide clear of a guard or a hand. `crook_m` puts the
    handle further along the fingers.
    """
    size, facing = hand.armature.height_m, grip.way(PALM_WAY)
    slides: Floats = np.zeros(1)
    if grip.handle is None:
        line = grip.at_m + np.arange(-0.02, 0.15, 0.002)[:, None] * size * facing
        gaps = gaps_of(thing.solid, line[None], 0.15 * size)[0]
        places, own = line[[np.maximum(gaps, 0.001 * size).argmin()]], hand.knuckles_m * _UNDER_PALM
    else:
        slides = _slides(thing, grip.at_m, grip.handle, size)
        facing = quat.unit(square_to(facing, grip.handle))
        places, own = grip.at_m + slides[:, None] * grip.handle, hand.knuckles_m * _UNDER_FIST
        own = own + 0.004 * size * PALM_WAY + crook_m * FINGERS_WAY * MIRROR[hand.side]
    wrists = places - quat.rotate(grip.turn, own)
    rows = hand.few((hand.owners < 0) | (hand.owners > 2), _SPACING)
    points = quat.rotate(grip.turn, hand.posed(opened[None], rows)) + wrists[:, None]
    ways = np.tile(-facing, (len(points), 1))
    backed = way_out(solids, points, ways, -_PALM_PRESS_M, _FURTHEST * size)
    costs = backed + _SLIDING * np.abs(slides)
    best = np.argsort(costs)[:_TRIED]
    wrists -= backed[:, None] * facing
    return Pose(wrists[best], np.tile(grip.turn, (len(best), 1))), costs[best]


def _slides(thing: Thing, at_m: Floats, handle: Floats, size: float) -> Floats:
    """The distances along a handle at which it is still that handle."""
    slides, middle = size * _SLIDES, len(_SLIDES) // 2
    gaps = gaps_of(thing.solid, at_m + slides[None, :, None] * handle, size)[0]
    is_like = gaps < gaps[middle] + _THINNER * abs(gaps[middle]) + _PRESS_M
    first, end = next(run for run in series.runs_of(is_like) if run[1] > middle)
    return np.asarray(slides[first:end])


def _closed(
    hand: HandSkin, solids: Solids, wrist: Pose, opened: Floats, goal: Floats, count: int
) -> tuple[Floats, Bools]:
    """(5, 3) shares of the way to a goal, in so many steps, and which fingers met something."""
    rows = hand.few(hand.owners > 2, _SPACING * _STEPS / count)
    fingers, steps = hand.owners[rows] // 3, np.linspace(0.0, 1.0, count + 1)

    def gaps_at(shares: Floats) -> Floats:
        turns = quat.slerp(opened, goal, shares.reshape(len(shares), -1))
        return gaps_of(solids, _placed(hand.posed(turns, rows), wrist), _PRESS_M)

    def are_clear(shares: Floats) -> Bools:
        is_out = gaps_at(shares) >= least
        return np.stack([is_out[:, fingers == finger].all(axis=1) for finger in range(5)], axis=1)

    least = np.minimum(gaps_at(np.zeros((1, 5, 3))) - 0.1 * _PRESS_M, -_PRESS_M)
    grid = np.stack(np.meshgrid(steps, steps, indexing="ij"), axis=-1).reshape(-1, 2)
    grid = np.column_stack([grid, _TRAILING * grid[:, 1]])
    table = are_clear(grid[:, None].repeat(5, axis=1)).reshape(count + 1, count + 1, 5)
    table[:, 0] = np.minimum.accumulate(table[:, 0], axis=0)
    is_clear = np.minimum.accumulate(table, axis=1).reshape(-1, 5)
    shares = grid[(is_clear * np.sqrt(grid).dot(_WORTH)[:, None]).argmax(axis=0)]
    is_met = ~is_clear.all(axis=0)
    tips = shares + steps[:, None, None] * [0.0, 0.0, _TIP_CURL]
    last = np.minimum.accumulate(are_clear(tips.clip(0.0, 1.0)), axis=0).sum(axis=0) - 1
    shares = tips[last.clip(0), np.arange(5)].clip(0.0, 1.0)
    if is_met.any():  # one with nothing under it stays beside the others
        shares[~is_met] = shares[is_met].max(axis=0)
    shares[0] = 0.0
    return shares, np.asarray(is_met)


def _thumb(
    hand: HandSkin,
    solids: Solids,
    wrist: Pose,
    closed: Floats,
    wraps: bool,
    captured: Floats | None,
) -> tuple[Floats, Floats]:
    """Its turns where it lies on the thing, clear of the fingers; and the same lifted off."""
    size, angles = hand.armature.height_m, np.tile(angles_of({}), (len(_THUMBS), 1))
    columns = [list(FINGER_ANGLES).index(name) for name in ("oppose", "adduct", "thumb")]
    angles[:, columns] = _THUMBS
    turns = hand.turns(angles)
    strain_deg = np.linalg.norm(_THUMBS - _THUMB[wraps], axis=1)
    if captured is not None:
        turns[0] = captured
        strain_deg = 3.0 * np.degrees(quat.angle_between(turns[:, :3], captured[:3])).sum(axis=1)
    turns[:, 3:] = closed[3:]
    rows = hand.few(hand.weights[:, 1:4].sum(axis=1) > 0.2, _THUMB_SPACING)
    if not len(rows):
        return closed[:3], closed[:3]
    points, owners = hand.posed(turns, rows), hand.owners[rows]
    tip = owners == owners[owners < 3].max(initial=-1)
    gaps = gaps_of(solids, _placed(points, wrist), 0.02 * size)
    depth, off = (-0.5 * _PRESS_M - gaps.min(axis=1)).clip(0.0), gaps[:, tip].min(axis=1).clip(0.0)
    cost = 30.0 * depth + off + _THUMB_EASE_M * strain_deg
    fingers = hand.posed(closed[None], hand.few(hand.owners > 2, _THUMB_SPACING))[0]
    if wraps and len(fingers):
        ends = points[:, tip]
        squares = np.sum(fingers**2, axis=1) - 2.0 * ends @ fingers.T
        nearest = np.sqrt((squares.min(axis=-1) + np.sum(ends**2, axis=-1)).min(axis=1).clip(0.0))
        cost += 8.0 * (0.75 * _THUMB_SPACING * size - nearest).clip(0.0)
    best = int(cost.argmin())
    lifted = np.linalg.norm(_THUMBS - (_THUMBS[best] - [5, 20, 30]), axis=1) * _THUMB_EASE_M
    return turns[best, :3], turns[int((30.0 * depth + lifted).argmin()), :3]

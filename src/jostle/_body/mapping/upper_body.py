"""Telling an upper body alone from a body whose legs were missed, and giving it legs."""

import numpy as np

from jostle._body.mapping.evidence import Figure, Placed, has_shoulders, skin_in
from jostle._body.mapping.findings import ADDED, Repair, RepairableError, UnmappableError
from jostle._body.mapping.geometry import (
    AXES,
    Y,
    Z,
    across,
    arc,
    cross,
    degrees,
    length,
    snapped,
)
from jostle._body.mapping.limbs import Pair, find_arms, find_limbs
from jostle._body.roles import SIDES, leg
from jostle._core.arrays import Floats
from jostle._core.skeleton import lineage

# Lengths are shares of the arm's, from shoulder to wrist. They are our own, from the rigs we have.
_TRUNK, _LEG = 0.9, 1.65
_SHORTEST_TRUNK, _LONGEST_TRUNK = 0.3, 2.0
_UNDER_HIPS = 0.05
_STUMP = 0.5  # a chain that goes on further than this may be a leg
_SEAT, _SKIRT = 0.3, 0.8  # and so may a skin: one that reaches the floor, and any other
_PLAINLY_AHEAD = 0.1
_MOST_LEAN_DEG = 30.0
_MODELLED_LEGS, _CAPTURED_LEGS = (0.6, 2.4), (1.5, 2.1)
_STANDING = 0.75  # a quantile of a take's heights
_WITH_ANKLE = 1.085  # of the leg


def limbs_or_repair(figure: Figure, legless: bool, facing: str | None) -> tuple[Figure, Pair, Pair]:
    """As `find_limbs`. An upper body alone, or one said to be `legless`, is to be given legs."""
    if figure.is_legless:
        return find_limbs(figure)
    # Named arms come first, or a pair of plaits would serve as their legs.
    has_feet = any(hint.side and hint.means("Foot") for hint in figure.hints)
    arms = find_arms(figure, by_shape=legless) if legless or not has_feet else None
    if arms is None or (not legless and _doubt(figure, arms)):
        try:
            return find_limbs(figure)
        except UnmappableError as error:
            if (arms := find_arms(figure, by_shape=True)) is None:
                raise
            if doubt := _doubt(figure, arms):
                raise UnmappableError(
                    f"{error}, and it is not taken for an upper body alone, since {doubt} "
                    "(`legs: none` in a map says that it is one)"
                ) from None
    raise RepairableError("it has no legs", _with_legs(figure, arms, facing))


def _arm_length(figure: Figure, arms: Pair) -> float:
    return sum(figure.span(a, b) + figure.span(b, c) for a, b, c in arms.limbs) / 2


def _hips(figure: Figure, arms: Pair) -> int:
    """The foot of the trunk: by its name, its skin, or else as far down as a trunk can go."""
    at, line = figure.seen.positions, lineage(figure.skeleton, arms.fork)
    reach = np.linalg.norm(at[:, line] - at[:, [arms.fork]], axis=-1).max(axis=0)
    size = _arm_length(figure, arms)
    is_near = reach < _LONGEST_TRUNK * size
    near = [joint for joint, flag in zip(line, is_near, strict=True) if flag]
    named = [joint for joint in near if figure.hints[joint].means("Hips")]
    if named:
        return named[0]
    known = [j for j in near if j in figure.flesh or figure.hints[j].means("Spine")]
    hips = (known or near)[-1]
    for above in near[near.index(hips) + 1 :]:
        # A root that is close by is the pelvis, if it may carry the seat's skin or the travel.
        gap = np.linalg.norm(at[:, hips] - at[:, above], axis=-1).max()
        if gap > _STUMP * size or (figure.flesh and len(figure.branches(above)) < 2):
            break
        hips = above
    return hips


def _doubt(figure: Figure, arms: Pair) -> str:
    """Why it may have legs after all, or be no person. Empty for an upper body alone."""
    names, hints = figure.skeleton.names, figure.hints
    for name, hint in zip(names, hints, strict=True):
        if hint.means("Foot") or (hint.means("LowerLeg") and not hint.means("UpperLeg")):
            return f"{name!r} may be part of a leg"
    hips, size = _hips(figure, arms), _arm_length(figure, arms)
    pose = figure.seen[len(figure.seen.positions) // 2]
    at, tops = pose.positions, [limb[0] for limb in arms.limbs]
    rise = at[tops].mean(axis=0) - at[hips]
    free = np.asarray(~figure.below[tops].any(axis=0) & ~figure.below[:, tops].any(axis=1))
    if not arms.named:
        is_above = (at - at[tops].mean(axis=0)) @ rise > 0
        has_trunk = length(rise) > _SHORTEST_TRUNK * size and len(figure.path(hips, arms.fork)) > 1
        if not (has_trunk and (free & is_above & figure.live).any()):
            return "its one pair of limbs has neither names nor a trunk and head to show arms"
    for joint in np.flatnonzero(free).tolist():
        if hints[joint].means("Head"):
            free &= ~figure.below[joint]
    parents, reach = figure.skeleton.parents.tolist(), np.zeros(len(names))
    for joint in np.flatnonzero(free).tolist():
        hint, above = hints[joint], parents[joint]
        if hint.helper or not figure.live[joint] or (above >= 0 and reach[above] < 0):
            reach[joint] = -1.0
        elif above >= 0 and free[above]:
            reach[joint] = reach[above] + figure.span(above, joint)
        is_low = (at[joint] - at[hips]) @ rise < 0.5 * (rise @ rise)
        end = length(figure.ends[joint]) if joint in figure.ends else 0.0
        if is_low and reach[joint] >= 0 and reach[joint] + end > _STUMP * size:
            return f"{names[joint]!r} may be part of a leg"
    bearers = set(lineage(figure.skeleton, arms.fork)) | {*np.flatnonzero(free & (reach >= 0))}
    skin = skin_in(figure, pose, sorted(bearers))
    up = snapped(rise, _MOST_LEAN_DEG)
    groin = float(at[tops].mean(axis=0) @ up) - max(length(rise), _TRUNK * size)
    lowest = float((skin @ up).min(initial=groin))
    is_on_floor = abs(lowest) < _UNDER_HIPS * size
    if groin - lowest > (_SEAT if is_on_floor else _SKIRT) * size:
        return "its skin goes on below the hips, as legs do"
    return ""


def _with_legs(figure: Figure, arms: Pair, facing: str | None) -> Repair:
    """Straight ones, which reach the floor if the hips are about that far above it."""
    hips, size = _hips(figure, arms), _arm_length(figure, arms)
    pose = figure.bind or figure.rest
    rise, left = _trunk(pose, hips, arms)
    if figure.moving:
        # The rest of a capture may be no human shape, and then the take shows the trunk.
        frames = range(len(figure.seen.positions))
        seen = np.mean([_trunk(figure.seen[frame], hips, arms) for frame in frames], axis=0)
        is_shapely = has_shoulders(figure, pose, arms.limbs[0][0], arms.limbs[1][0])
        if not is_shapely or max(degrees(rise, seen[0]), degrees(left, seen[1])) > 60:
            rise, left = seen
    turn = pose.turns[hips]
    up = snapped(turn @ rise, _MOST_LEAN_DEG) if length(rise) > _SHORTEST_TRUNK * size else Y
    width, left = length(left), snapped(across(turn @ left, up), 15.0)
    if not arms.named and _is_mirrored(figure, arms, hips, turn.T @ cross(left, up), up, facing):
        left = -left
    groin = max(_TRUNK * size - float(turn @ rise @ up), _UNDER_HIPS * size) * -up
    least, most = _MODELLED_LEGS if figure.flesh else _CAPTURED_LEGS
    standing = np.quantile(figure.seen.positions[:, hips] @ up, _STANDING)
    levels = np.array([figure.rest.positions[hips] @ up, standing]) + groin @ up
    longs = [level / _WITH_ANKLE for level in levels if least < level / size < most]
    long = longs[0] if longs else _LEG * size

    joints: list[tuple[str, int, Floats]] = []
    for side, outward in zip(SIDES, (left, -left), strict=True):
        parent, steps = hips, (groin + outward * width / 4, -up * long / 2, -up * long / 2)
        for role, step in zip(leg(side), steps, strict=False):
            joints.append((ADDED[role], parent, step @ turn))
            parent = len(figure.skeleton) + len(joints) - 1
    return Repair(joints=tuple(joints))


def _trunk(pose: Placed, hips: int, arms: Pair) -> Floats:
    """(2, 3) in the hips' frame: up to between the shoulders, and across to the first of them."""
    first, second = pose.positions[[limb[0] for limb in arms.limbs]]
    spans = np.array([(first + second) / 2 - pose.positions[hips], first - second])
    return np.asarray(spans @ pose.turns[hips])


def _is_mirrored(
    figure: Figure, arms: Pair, hips: int, front: Floats, up: Floats, facing: str | None
) -> bool:
    """Whether the first of two nameless arms is the right. `front` is in the hips' frame."""
    usual = AXES[facing] if facing else arc(Y, up) @ Z
    agreement = float((figure.bind or figure.rest).turns[hips] @ front @ usual)
    # Hands work, and mostly rest, in front of the shoulders.
    at, (tops, _, hands) = figure.seen.positions, np.transpose(arms.limbs)
    reaches = (at[:, hands] - at[:, tops]).mean(axis=1) / _arm_length(figure, arms)
    lead = float(np.mean(np.sum(reaches * (figure.seen.turns[:, hips] @ front), axis=-1)))
    is_plain = facing is None and abs(lead) > _PLAINLY_AHEAD
    return (lead if is_plain or abs(agreement) < 0.5 else agreement) < 0

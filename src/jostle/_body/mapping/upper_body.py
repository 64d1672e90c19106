"""Telling an upper body alone from a body whose legs were missed, and giving it legs to stand on."""

import numpy as np

from jostle._body.mapping.evidence import Figure, Placed, skin_in
from jostle._body.mapping.findings import ADDED, Repair, RepairableError, UnmappableError
from jostle._body.mapping.geometry import (
    AXES,
    Y,
    Z,
    across,
    arc,
    cross,
    degrees,
    direction,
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
_STUMP = 0.5  # a chain or a skin that goes on further than this may be a leg
_MODELLED_LEGS, _CAPTURED_LEGS = (0.6, 2.4), (1.5, 2.1)
_WITH_ANKLE = 1.085  # of the leg


def limbs_or_repair(figure: Figure, legless: bool, facing: str | None) -> tuple[Figure, Pair, Pair]:
    """As `find_limbs`. An upper body alone, or what is said to be `legless`, is to be given legs."""
    if ADDED["leftFoot"] in figure.skeleton.names:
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
    is_near = reach < _LONGEST_TRUNK * _arm_length(figure, arms)
    near = [joint for joint, flag in zip(line, is_near, strict=True) if flag]
    named = [joint for joint in near if figure.hints[joint].means("Hips")]
    known = [j for j in near if j in figure.flesh or figure.hints[j].means("Spine")]
    return named[0] if named else (known or near)[-1]


def _doubt(figure: Figure, arms: Pair) -> str:
    """Why it may have legs after all, or be no person. Empty for an upper body alone."""
    names, hints = figure.skeleton.names, figure.hints
    hips, size = _hips(figure, arms), _arm_length(figure, arms)
    pose = figure.seen[len(figure.seen.positions) // 2]
    at, tops = pose.positions, [limb[0] for limb in arms.limbs]
    rise = at[tops].mean(axis=0) - at[hips]
    free = ~figure.below[tops].any(axis=0) & ~figure.below[:, tops].any(axis=1)
    if not arms.named:
        is_above = (at - at[tops].mean(axis=0)) @ rise > 0
        if length(rise) < _SHORTEST_TRUNK * size or not (free & is_above & figure.live).any():
            return "its one pair of limbs has neither names nor a trunk and head to show arms"
    for joint in np.flatnonzero(free).tolist():
        if hints[joint].means("Head"):
            free &= ~figure.below[joint]
    parents, reach = figure.skeleton.parents.tolist(), np.zeros(len(names))
    for joint in np.flatnonzero(free).tolist():
        hint, above = hints[joint], parents[joint]
        if hint.helper or (above >= 0 and reach[above] < 0):
            reach[joint] = -1.0
        elif above >= 0 and free[above]:
            reach[joint] = reach[above] + figure.span(above, joint)
        is_low = (at[joint] - at[hips]) @ rise < 0.5 * (rise @ rise)
        is_leg = hint.means("Foot") or (hint.means("LowerLeg") and not hint.means("UpperLeg"))
        end = length(figure.ends[joint]) if joint in figure.ends else 0.0
        if is_leg or (is_low and reach[joint] >= 0 and reach[joint] + end > _STUMP * size):
            return f"{names[joint]!r} may be part of a leg"
    bearers = set(lineage(figure.skeleton, arms.fork)) | {*np.flatnonzero(free & (reach >= 0))}
    skin = skin_in(figure, pose, sorted(bearers))
    depth = ((at[tops].mean(axis=0) - skin) @ direction(rise)).max(initial=0.0)
    if depth > max(length(rise), _TRUNK * size) + _STUMP * size:
        return "its skin goes on below the hips, as legs do"
    return ""


def _with_legs(figure: Figure, arms: Pair, facing: str | None) -> Repair:
    """Straight ones, which reach the floor if the hips rest about that far above it."""
    hips, size = _hips(figure, arms), _arm_length(figure, arms)
    pose = figure.bind or figure.rest
    rise, left = _trunk(pose, hips, arms)
    if figure.moving:
        # The rest of a capture may be no human shape, and then the take shows the trunk.
        frames = range(len(figure.seen.positions))
        seen = np.mean([_trunk(figure.seen[frame], hips, arms) for frame in frames], axis=0)
        if max(degrees(rise, seen[0]), degrees(left, seen[1])) > 60:
            rise, left = seen
    turn = pose.turns[hips]
    up = snapped(turn @ rise, 30.0) if length(rise) > _SHORTEST_TRUNK * size else Y
    width, left = length(left), snapped(across(turn @ left, up), 15.0)
    if not arms.named and _is_mirrored(figure, arms, hips, turn.T @ cross(left, up), up, facing):
        left = -left
    groin = max(_TRUNK * size - float(turn @ rise @ up), _UNDER_HIPS * size) * -up
    least, most = _MODELLED_LEGS if figure.flesh else _CAPTURED_LEGS
    over_floor = float((figure.rest.positions[hips] + groin) @ up)
    long = over_floor / _WITH_ANKLE if least < over_floor / size < most else _LEG * size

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
    if facing is None and figure.moving:
        # Hands work in front of the shoulders.
        at, (tops, _, hands) = figure.seen.positions, np.transpose(arms.limbs)
        reaches = (at[:, hands] - at[:, tops]).mean(axis=1)
        lead = float(np.mean(np.sum(reaches * (figure.seen.turns[:, hips] @ front), axis=-1)))
        if abs(lead) > 0.1 * _arm_length(figure, arms):
            return lead < 0
    usual = AXES[facing] if facing else arc(Y, up) @ Z
    return bool((figure.bind or figure.rest).turns[hips] @ front @ usual < 0)

"""Terms between the body and the floor."""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy import layout
from jostle._body.proxy.layout import CARRIER, FINGER_PROBES, GRID_START, GRIDS, PROBE_START
from jostle._body.proxy.surface import column, pose_grid, refresh, to_world
from jostle._contact.solver.least_squares import (
    WORLD,
    align,
    huber,
    keep_clear,
    pull,
    pull_all_ways,
    weight_for,
)
from jostle._contact.solver.limb_terms import MARGIN
from jostle._contact.solver.planting import (
    OFF_FLOOR,
    ON_FLOOR,
    end_slot,
    floor_point,
    floor_points,
    snapped,
)
from jostle._contact.solver.state import FLOOR, SUPPORTS
from jostle._core.compiled import routine
from jostle._core.vec import (
    UP,
    ZERO,
    Record,
    Vec,
    along,
    dot,
    fade,
    inverse,
    length,
    multiply,
    put,
    quat,
    rotate,
    scale,
    sub,
    vec,
)


def _support(part: int, first: float, last: float, slot: int) -> tuple[int, int, int, int]:
    rings, sectors, _ = GRIDS[part]
    start, end = (GRID_START[part] + round(share * rings) * sectors for share in (first, last))
    return part, start, end, slot


# What else can bear weight: seat, back, head, and each thigh, knee and shin.
_SUPPORTS = np.array(
    [
        _support(layout.TORSO, 0.0, 0.5, slots.HIPS),
        _support(layout.TORSO, 0.5, 1.0, slots.UPPER_CHEST),
        _support(layout.HEAD, 0.0, 1.0, slots.HEAD),
        *(
            _support(part + side, first, last, CARRIER[part + side])
            for side in (0, layout.SIDE)
            for part, first, last in (
                (layout.THIGH, 0.0, 0.5),
                (layout.THIGH, 0.5, 1.0),
                (layout.SHIN, 0.0, 0.4),
            )
        ),
    ]
)
assert len(_SUPPORTS) == SUPPORTS

_WATCHED = 0.12  # a support higher than this on both bodies is left alone
_PATCH = 0.004


@routine
def _underside(pose: Record, surface: Record, support: int) -> Vec:
    """The world place of a support's lowest patch."""
    slot = CARRIER[_SUPPORTS[support, 0]]
    up, least = rotate(inverse(quat(pose.turn, slot)), UP), math.inf
    for i in range(_SUPPORTS[support, 1], _SUPPORTS[support, 2]):
        least = min(least, dot(column(surface.xyz, i), up))
    total, point = 0.0, ZERO
    for i in range(_SUPPORTS[support, 1], _SUPPORTS[support, 2]):
        share = 1.0 - (dot(column(surface.xyz, i), up) - least) / _PATCH
        if share > 0.0:
            total, point = total + share, along(point, column(surface.xyz, i), share)
    point = scale(point, 1.0 / total)
    return to_world(pose, slot, along(point, up, least - dot(point, up)))


@routine
def _box_height(pose: Record, surface: Record, part: int) -> float:
    """A quick lower bound on the height of a part."""
    up = rotate(inverse(quat(pose.turn, CARRIER[part])), UP)
    height: float = pose.at[CARRIER[part], 1]
    for axis in range(3):
        height += min(surface.low[part, axis] * up[axis], surface.high[part, axis] * up[axis])
    return height


@routine
def find_supports(s: Record) -> None:
    """Find what is near the floor, besides hands and feet, on either body."""
    plants, performed, pose, skinned = s.plants, s.copy.performed, s.copy.pose, -1
    for support in range(SUPPORTS):
        part, slot = _SUPPORTS[support, 0], _SUPPORTS[support, 3]
        plants.support_slot[support] = -1
        if (
            min(_box_height(performed, s.source, part), _box_height(pose, s.target, part))
            > _WATCHED
        ):
            continue
        if (
            min(_underside(performed, s.source, support)[1], _underside(pose, s.target, support)[1])
            < _WATCHED
        ):
            if part != skinned and part != layout.HEAD:
                refresh(s.source_proxy, performed, s.source, part)
                pose_grid(s.target_proxy, pose, s.target, part)
                skinned = part
            plants.support_height[support] = _underside(performed, s.source, support)[1]
            offset = sub(_underside(pose, s.target, support), vec(pose.at, slot))
            put(plants.support_point, support, rotate(inverse(quat(pose.turn, slot)), offset))
            plants.support_slot[support] = slot


@routine
def _orientation_term(s: Record, limb: int, weight: float) -> None:
    slot = end_slot(limb)
    excess = multiply(quat(s.copy.pose.turn, slot), inverse(quat(s.plants.facing, limb)))
    align(s, slot, WORLD, excess, weight)


@routine
def _floor_contact(s: Record, slot: int, point: Vec, theirs: float, gain: float) -> None:
    """Keep a point out of the floor, and on it while the performer's is."""
    tuning = s.tuning
    if point[1] < 4.0 * MARGIN:
        weight = tuning.clearance_weight * huber(min(point[1], 0.0), tuning.clearance_delta)
        keep_clear(s, slot, point, WORLD, UP, point[1], weight)
    error = point[1] - snapped(theirs)
    weight = weight_for(fade(theirs, ON_FLOOR, OFF_FLOOR), tuning.support_weight)
    pull(s, slot, point, WORLD, point, UP, error, gain * weight * huber(error, tuning.huber_delta))


@routine
def foot_terms(s: Record) -> None:
    plants, tuning, pose = s.plants, s.tuning, s.copy.pose
    for limb in range(2):
        slot, hold = end_slot(limb), plants.hold[limb]
        ankle, goal = vec(pose.at, slot), vec(plants.goal, limb)
        weight = 1.0 + weight_for(hold, tuning.plant_weight) + 0.02 * tuning.plant_weight * hold**4
        weight *= huber(length(sub(ankle, goal)), 0.01)
        pull_all_ways(s, slot, ankle, WORLD, goal, sub(ankle, goal), weight)
        _orientation_term(
            s, limb, 0.01 + 2.0 * fade(plants.height[limb], ON_FLOOR, 2.0 * OFF_FLOOR)
        )


@routine
def support_terms(s: Record) -> None:
    plants, tuning, pose = s.plants, s.tuning, s.copy.pose
    for support in range(SUPPORTS):
        slot = plants.support_slot[support]
        if slot >= 0:
            point = to_world(pose, slot, vec(plants.support_point, support))
            _floor_contact(s, slot, point, plants.support_height[support], 1.0)

    # Bring a shoulder low enough for its hand to reach the floor.
    for limb in range(2, 4):
        share = fade(plants.height[limb], ON_FLOOR, 2.5 * OFF_FLOOR)
        share *= min(s.emphasis[limb - 2, FLOOR], 1.0)
        if share > 0.0:
            slot = slots.UPPER_ARM + slots.LIMB * (limb - 2)
            shoulder, goal = vec(pose.at, slot), vec(plants.goal, limb)
            slack = 0.98 * plants.arm_length - length(sub(goal, shoulder))
            direction = scale(sub(goal, shoulder), 1.0 / (length(sub(goal, shoulder)) + 1e-9))
            weight = weight_for(share, 0.3 * tuning.support_weight) * huber(
                slack, tuning.huber_delta
            )
            keep_clear(s, slot, shoulder, WORLD, direction, slack, weight)


@routine
def arm_floor_terms(s: Record, side: int) -> None:
    plants, tuning, proxy, pose = s.plants, s.tuning, s.target_proxy, s.copy.pose
    limb = 2 + side
    slot, hold = end_slot(limb), plants.hold[limb]
    # A free hand keeps some of its world facing when the arm is moved, as a person's does.
    _orientation_term(s, limb, 0.004 + 0.1 * plants.grounded[limb])
    wrist, goal = vec(pose.at, slot), vec(plants.goal, limb)
    if not s.legs or (wrist[1] > 0.3 and plants.grounded[limb] == 0.0):
        return
    error = sub(wrist, goal)
    weight = weight_for(hold, tuning.support_weight) * huber(length(error), 0.01)
    pull_all_ways(s, slot, wrist, WORLD, goal, error, weight)
    weight = weight_for(plants.grounded[limb], tuning.support_weight) * huber(error[1], 0.02)
    pull(s, slot, wrist, WORLD, goal, UP, error[1], weight)
    least = math.inf
    for k in range(floor_points(limb)):
        point = floor_point(proxy, pose, limb, k)[1]
        least = min(least, point[1])
        if point[1] < MARGIN:
            keep_clear(s, slot, point, WORLD, UP, point[1], 0.3 * tuning.clearance_weight)
    s.gaps[side, FLOOR, 0], s.gaps[side, FLOOR, 1] = plants.height[limb], least

    forearm = layout.FOREARM + layout.SIDE * side
    for i in (PROBE_START[forearm], PROBE_START[forearm] + 2):
        point = sub(vec(s.target.probe, i), (0.0, proxy.probe_radius[i], 0.0))
        theirs = s.source.probe[i, 1] - s.source_proxy.probe_radius[i]
        _floor_contact(s, CARRIER[forearm], point, theirs, 0.1)


@routine
def finger_floor_terms(s: Record, side: int) -> None:
    for k in range(FINGER_PROBES):
        slot, point = floor_point(s.target_proxy, s.copy.pose, 2 + side, k)
        if point[1] < MARGIN:
            keep_clear(s, slot, point, WORLD, UP, point[1], s.tuning.hand_clearance_weight)

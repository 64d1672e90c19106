"""Feet and hands that stay where they are put down.

Each has a goal: the performer's own ankle or wrist, scaled, plus an offset that fits it to the
character. The offset may change only as fast as the performer's limb is moving, so a planted
limb cannot skate, and nothing has to decide when a step begins or ends.
"""

import math

from jostle._body import armature as slots
from jostle._body.proxy.layout import HAND, HAND_PROBES, PROBE_START, SIDE, SOLE_POINTS
from jostle._body.proxy.surface import to_world
from jostle._contact.solver.state import FLOOR
from jostle._core.compiled import routine
from jostle._core.vec import (
    NO_TURN,
    ZERO,
    Quat,
    Record,
    Vec,
    add,
    along,
    between,
    fade,
    from_rotvec,
    inverse,
    length,
    multiply,
    put,
    quat,
    rotate,
    scale,
    sub,
    to_rotvec,
    vec,
)

ON_FLOOR, OFF_FLOOR = 0.022, 0.06
"""Heights up to which a part of the performer surely rests on the floor, and from which not."""

# Speeds, in body heights a second.
_STILL, _MOVING, _CREEP = 0.04, 0.3, 0.0004
_TREMOR_KEPT = 0.95
_SETTLE_S = 0.1
_PIVOT_DEPTH = 0.008
_RAISED = 0.3


@routine
def end_slot(limb: int) -> int:
    return (slots.FOOT if limb < 2 else slots.HAND) + slots.LIMB * (limb % 2)


@routine
def floor_points(limb: int) -> int:
    return SOLE_POINTS if limb < 2 else HAND_PROBES


@routine
def floor_point(proxy: Record, pose: Record, limb: int, k: int) -> tuple[int, Vec]:
    """The slot and world place of one of the points by which a foot or hand meets the floor."""
    if limb < 2:
        i = limb * SOLE_POINTS + k
        return proxy.sole_slot[i], to_world(pose, proxy.sole_slot[i], vec(proxy.sole_offset, i))
    i = PROBE_START[HAND + SIDE * (limb - 2)] + k
    centre = to_world(pose, proxy.probe_slot[i], vec(proxy.probe_offset, i))
    return proxy.probe_slot[i], sub(centre, (0.0, proxy.probe_radius[i], 0.0))


@routine
def lowest(proxy: Record, pose: Record, limb: int) -> float:
    height = math.inf
    for k in range(floor_points(limb)):
        height = min(height, floor_point(proxy, pose, limb, k)[1][1])
    return height


@routine
def snapped(height: float) -> float:
    """The height to aim for: what hovers just over the floor, or sinks into it, rests on it."""
    return max(height, 0.0) * fade(height, 2.0 * ON_FLOOR, ON_FLOOR)


@routine
def _flattening(turn: Quat, height: float) -> Quat:
    """A hand whose fingers go through the floor is bearing weight: lay it on its palm."""
    palm = rotate(turn, (0.0, -1.0, 0.0))
    share = fade(height, -0.04, -0.005) * fade(palm[1], 0.2, 0.7)
    return from_rotvec(scale(to_rotvec(between(palm, (0.0, -1.0, 0.0))), share))


@routine
def _follow_raised_hand(s: Record, limb: int) -> None:
    """A hand far from the floor needs no planting; its goal just goes along with it."""
    plants, pose, slot = s.plants, s.copy.pose, end_slot(limb)
    theirs = vec(s.copy.performed.at, slot)
    plants.height[limb], plants.hold[limb], plants.grounded[limb] = theirs[1], 0.0, 0.0
    plants.speed[limb] = plants.pivot_speed[limb] = _MOVING
    put(plants.offset, limb, along(vec(pose.at, slot), theirs, -s.copy.stride))
    put(plants.goal, limb, vec(pose.at, slot))
    put(plants.last_at, limb, theirs)
    put(plants.last_turn, limb, quat(pose.turn, slot))
    put(plants.facing, limb, quat(pose.turn, slot))


@routine
def place_plants(s: Record, dt_s: float) -> None:
    """Move the four goals on by a frame. The character must still be in the copied pose."""
    plants, performed, pose, stride = s.plants, s.copy.performed, s.copy.pose, s.copy.stride
    for limb in range(4):
        slot = end_slot(limb)
        theirs, ours, turn = vec(performed.at, slot), vec(pose.at, slot), quat(pose.turn, slot)
        raised = limb >= 2 and min(theirs[1], ours[1]) > _RAISED
        if not s.legs or (raised and s.emphasis[limb - 2, FLOOR] <= 1.0):
            _follow_raised_hand(s, limb)
            continue
        height = plants.height[limb] = lowest(s.source_proxy, performed, limb)

        # The limb rolls on its lowest points.
        total, their_pivot, our_pivot = 0.0, ZERO, ZERO
        for k in range(floor_points(limb)):
            point = floor_point(s.source_proxy, performed, limb, k)[1]
            share = max(1.0 - (point[1] - height) / _PIVOT_DEPTH, 0.0)
            if share > 0.0:
                total += share
                their_pivot = along(their_pivot, sub(point, theirs), share)
                our_point = floor_point(s.target_proxy, pose, limb, k)[1]
                our_pivot = along(our_pivot, sub(our_point, ours), share)
        their_pivot, our_pivot = scale(their_pivot, 1.0 / total), scale(our_pivot, 1.0 / total)
        travel, back = ZERO, multiply(quat(plants.last_turn, limb), inverse(turn))
        if s.warm:
            travel = sub(theirs, vec(plants.last_at, limb))
        else:
            back = multiply(turn, inverse(turn))
        speed = length(travel) / dt_s
        rolled = add(travel, sub(their_pivot, rotate(back, their_pivot)))
        pivot_speed = min(length(rolled) / dt_s, speed)
        # At a high rate, one frame's speed and sole height are mostly noise.
        blend = 1.0 - math.exp(-dt_s / s.tuning.noise_s) if s.warm else 1.0
        plants.speed[limb] += blend * (speed - plants.speed[limb])
        plants.pivot_speed[limb] += blend * (pivot_speed - plants.pivot_speed[limb])
        pivot_speed = plants.pivot_speed[limb]
        grounded = fade(height, ON_FLOOR, OFF_FLOOR)
        slow = fade(pivot_speed, 2.0 * _STILL, _MOVING)
        flatten = NO_TURN
        if limb >= 2:
            emphasis = s.emphasis[limb - 2, FLOOR]
            pin = max(emphasis - 1.0, 0.0)
            grounded, slow = max(grounded * min(emphasis, 1.0), pin), max(slow, pin)
            height = plants.height[limb] = height - pin * max(height, 0.0)
            flatten = _flattening(turn, height)
        put(plants.facing, limb, multiply(flatten, turn))

        # A swinging foot keeps its clearance, however small.
        sole = stride * (slow * snapped(height) + (1.0 - slow) * max(height, 0.0))
        above_sole = -math.inf
        for k in range(floor_points(limb)):
            point = floor_point(s.target_proxy, pose, limb, k)[1]
            above_sole = max(above_sole, rotate(flatten, sub(ours, point))[1])
        wanted = along((ours[0], sole + above_sole, ours[2]), theirs, -stride)
        if limb < 2:
            wanted = add(wanted, vec(s.shift, 1 + limb))
        offset = wanted
        if s.warm:
            offset = vec(plants.offset, limb)
            change = sub(wanted, offset)
            # A longer foot swings its ankle further as it rolls on the same spot.
            longer = along(scale(our_pivot, -1.0), their_pivot, stride)
            roll = scale(sub(longer, rotate(back, longer)), grounded)
            sliding = 1.0 - grounded * fade(pivot_speed, _STILL, _MOVING)
            level = along(roll, change, sliding * (1.0 - math.exp(-dt_s / _SETTLE_S)))
            change = (level[0], blend * change[1], level[2])
            allowed = (3.0 * max(speed - _STILL, 0.0) + _CREEP) * dt_s
            offset = along(offset, change, min(allowed / (length(change) + 1e-12), 1.0))
            # Longer legs take longer steps, but must not magnify the tremor of a planted foot.
            excess = max(stride - _TREMOR_KEPT, 0.0) * fade(speed, _STILL, 2.0 * _STILL)
            offset = along(offset, travel, -excess)
        put(plants.offset, limb, offset)
        put(plants.goal, limb, along(offset, theirs, stride))
        still = fade(min(speed, plants.speed[limb]), _STILL, _MOVING)
        plants.hold[limb] = max(grounded, still) if limb < 2 else grounded * slow
        plants.grounded[limb] = grounded
        put(plants.last_at, limb, theirs)
        put(plants.last_turn, limb, turn)


@routine
def follow_solution(s: Record) -> None:
    """Let the goal of a limb that is not held follow where the solve put it."""
    plants = s.plants
    for limb in range(4):
        error = sub(vec(s.copy.pose.at, end_slot(limb)), vec(plants.goal, limb))
        error = (error[0], error[1] * (1.0 - plants.grounded[limb]), error[2])
        put(plants.offset, limb, along(vec(plants.offset, limb), error, 1.0 - plants.hold[limb]))

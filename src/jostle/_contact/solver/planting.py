"""Feet and hands that stay where they are put down.

Each has a goal: the performer's own ankle or wrist, scaled, plus an offset that fits it to the
character. The offset may change only as fast as the performer's limb is moving, so a planted
limb cannot skate, and nothing has to decide when a step begins or ends. All of it is in the
frame of the surface that bears them. In a set, the body's `route` says where that is for each foot.
"""

import math

from jostle._body import armature as slots
from jostle._body.proxy.layout import HAND, HAND_PROBES, PROBE_START, SHIN, SIDE, SOLE_POINTS, THIGH
from jostle._body.proxy.surface import to_world
from jostle._contact.solver.edits import emphasis_on
from jostle._contact.solver.limb_terms import allowed_by
from jostle._contact.solver.surfaces import CHARACTER, GROUND, PERFORMER, into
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
    dot,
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


@routine
def end_slot(limb: int) -> int:
    return (slots.FOOT if limb < 2 else slots.HAND) + slots.LIMB * (limb % 2)


@routine
def _sole_points(limb: int) -> int:
    return SOLE_POINTS if limb < 2 else HAND_PROBES


@routine
def _find_sole(s: Record, ground: Record, which: int, limb: int) -> float:
    """Fill `s.plants.sole` with the points by which a foot or hand meets the ground, and give
    the least of their heights."""
    proxy, pose = s.target_proxy, s.copy.pose
    if which == PERFORMER:
        proxy, pose = s.source_proxy, s.copy.performed
    least = math.inf
    for k in range(_sole_points(limb)):
        if limb < 2:
            i, radius = limb * SOLE_POINTS + k, 0.0
            point = to_world(pose, proxy.sole_slot[i], vec(proxy.sole_offset, i))
        else:
            i = PROBE_START[HAND + SIDE * (limb - 2)] + k
            point = to_world(pose, proxy.probe_slot[i], vec(proxy.probe_offset, i))
            radius = proxy.probe_radius[i]
        point = sub(into(s, ground, which, point), (0.0, radius, 0.0))
        put(s.plants.sole[which], k, point)
        least = min(least, point[1])
    return least


@routine
def snapped(s: Record, height: float) -> float:
    """The height to aim for: what hovers just over the ground, or sinks into it, rests on it."""
    return max(height, 0.0) * fade(height, 2.0 * s.tuning.on_ground, s.tuning.on_ground)


@routine
def _flattening(turn: Quat, height: float, laid: float) -> Quat:
    """A hand whose fingers go through the floor is bearing weight: lay it on its palm."""
    palm = rotate(turn, (0.0, -1.0, 0.0))
    share = max(fade(height, -0.04, -0.005) * fade(palm[1], 0.2, 0.7), laid)
    return from_rotvec(scale(to_rotvec(between(palm, (0.0, -1.0, 0.0))), share))


@routine
def _follow_raised(s: Record, limb: int, theirs: Vec, ours: Vec, turn: Quat) -> None:
    """A hand far from the ground needs no planting; its goal just goes along with it."""
    plants = s.plants
    plants.height[limb], plants.hold[limb], plants.grounded[limb] = theirs[1], 0.0, 0.0
    plants.speed[limb] = plants.pivot_speed[limb] = s.tuning.moving
    put(plants.offset, limb, along(ours, theirs, -s.copy.stride))
    put(plants.goal, limb, ours)
    put(plants.last_at, limb, theirs)
    put(plants.last_turn, limb, turn)
    put(plants.facing, limb, turn)


@routine
def _crowding(s: Record, proxy: Record, pose: Record, across: Vec, depth: float) -> float:
    """How far each foot would have to be set out, for the legs to pass each other."""
    hips = scale(add(vec(pose.at, slots.THIGH), vec(pose.at, slots.THIGH + slots.LIMB)), 0.5)
    feet = scale(add(vec(pose.at, slots.FOOT), vec(pose.at, slots.FOOT + slots.LIMB)), 0.5)
    most, span = 0.0, length(sub(feet, hips))
    for i in range(PROBE_START[THIGH], PROBE_START[THIGH + SIDE]):
        j = i + PROBE_START[THIGH + SIDE] - PROBE_START[THIGH]
        left = to_world(pose, proxy.probe_slot[i], vec(proxy.probe_offset, i))
        right = to_world(pose, proxy.probe_slot[j], vec(proxy.probe_offset, j))
        need = proxy.probe_axes[i, 0] + proxy.probe_axes[j, 0] - dot(sub(left, right), across)
        for part in (THIGH + SIDE, SHIN + SIDE):
            need -= allowed_by(s, vec(proxy.overlap[i], part), (1.0, 0.0, 0.0))
        need -= depth
        lever = length(sub(scale(add(left, right), 0.5), hips)) / (span + 1e-9)
        most = max(most, 0.5 * need / min(max(lever, 0.25), 1.0))
    return most


@routine
def _spread(s: Record) -> Vec:
    """How the left foot is set out, and the right the other way, for legs stouter than the
    performer's. A planted foot could not get out of the other leg's way."""
    tuning, across = s.tuning, rotate(quat(s.copy.pose.turn, slots.HIPS), (1.0, 0.0, 0.0))
    more = _crowding(s, s.target_proxy, s.copy.pose, across, tuning.spread_depth)
    if more > 0.0:
        more -= _crowding(s, s.source_proxy, s.copy.performed, across, 4.0 * tuning.spread_depth)
    leg = length(vec(s.copy.target.offset, slots.SHIN)) + length(
        vec(s.copy.target.offset, slots.FOOT)
    )
    return scale(across, min(max(more, 0.0), tuning.widest_spread * leg))


@routine
def place_plants(s: Record, ground: Record) -> None:
    """Move the four goals on by a frame. The character must still be in the copied pose."""
    plants, tuning, pose, stride, dt_s = s.plants, s.tuning, s.copy.pose, s.copy.stride, s.dt_s
    spread = rotate(inverse(quat(ground.turn, CHARACTER)), _spread(s))
    for limb in range(4):
        slot = end_slot(limb)
        theirs = into(s, ground, PERFORMER, vec(s.copy.performed.at, slot))
        ours = into(s, ground, CHARACTER, vec(pose.at, slot))
        turn = multiply(inverse(quat(ground.turn, CHARACTER)), quat(pose.turn, slot))
        emphasis = emphasis_on(s, HAND + SIDE * (limb - 2), GROUND) if limb >= 2 else 1.0
        raised = limb >= 2 and min(theirs[1], ours[1]) > tuning.raised_height
        if not s.legs or (raised and emphasis <= 1.0):
            _follow_raised(s, limb, theirs, ours, turn)
            continue
        route, base, foothold, tilt = s.route[0], ZERO, ZERO, NO_TURN
        if limb < 2:
            base, foothold = vec(route.level, limb), vec(route.foothold, limb)
            tilt = quat(route.tilt, limb)
        lowest = _find_sole(s, ground, PERFORMER, limb)
        height = plants.height[limb] = lowest - base[1]
        _find_sole(s, ground, CHARACTER, limb)

        # The limb rolls on its lowest points.
        total, their_pivot, our_pivot = 0.0, ZERO, ZERO
        for k in range(_sole_points(limb)):
            point = vec(plants.sole[PERFORMER], k)
            share = max(1.0 - (point[1] - lowest) / tuning.pivot_depth, 0.0)
            total += share
            their_pivot = along(their_pivot, sub(point, theirs), share)
            our_pivot = along(our_pivot, sub(vec(plants.sole[CHARACTER], k), ours), share)
        their_pivot, our_pivot = scale(their_pivot, 1.0 / total), scale(our_pivot, 1.0 / total)
        theirs = sub(theirs, base)
        travel, back = ZERO, multiply(quat(plants.last_turn, limb), inverse(turn))
        if s.warm:
            travel = sub(theirs, vec(plants.last_at, limb))
        else:
            back = multiply(turn, inverse(turn))
        speed = length(travel) / dt_s
        rolled = add(travel, sub(their_pivot, rotate(back, their_pivot)))
        pivot_speed = min(length(rolled) / dt_s, speed)
        # At a high rate, one frame's speed and sole height are mostly noise.
        blend = 1.0 - math.exp(-dt_s / tuning.noise_s) if s.warm else 1.0
        plants.speed[limb] += blend * (speed - plants.speed[limb])
        plants.pivot_speed[limb] += blend * (pivot_speed - plants.pivot_speed[limb])
        pivot_speed = plants.pivot_speed[limb]
        grounded = fade(height, tuning.on_ground, tuning.off_ground)
        slow = fade(pivot_speed, 2.0 * tuning.still, tuning.moving)
        flatten = NO_TURN
        if limb >= 2:
            pin = max(emphasis - 1.0, 0.0)
            grounded, slow = max(grounded * min(emphasis, 1.0), pin), max(slow, pin)
            height = plants.height[limb] = height - pin * max(height, 0.0)
            flatten = _flattening(turn, height, s.hands[limb - 2].on_ground)
        put(plants.facing, limb, multiply(tilt, multiply(flatten, turn)))

        # A swinging foot keeps its clearance, however small.
        sole = stride * (slow * snapped(s, height) + (1.0 - slow) * max(height, 0.0))
        above_sole = -math.inf
        for k in range(_sole_points(limb)):
            point = vec(plants.sole[CHARACTER], k)
            above_sole = max(above_sole, rotate(flatten, sub(ours, point))[1])
        if limb < 2:
            ours = along(into(s, ground, CHARACTER, vec(plants.copied, limb)), base, -stride)
        wanted = along((ours[0], sole + above_sole, ours[2]), theirs, -stride)
        if limb < 2:
            wanted = add(wanted, vec(s.shift, 1 + limb))
            wanted = along(wanted, (spread[0], 0.0, spread[2]), 1.0 - 2.0 * limb)
        offset = wanted
        if s.warm:
            offset = vec(plants.offset, limb)
            change = sub(wanted, offset)
            # A longer foot swings its ankle further as it rolls on the same spot.
            longer = along(scale(our_pivot, -1.0), their_pivot, stride)
            roll = scale(sub(longer, rotate(back, longer)), grounded)
            sliding = 1.0 - grounded * fade(pivot_speed, tuning.still, tuning.moving)
            level = along(roll, change, sliding * (1.0 - math.exp(-dt_s / tuning.settle_s)))
            change = (level[0], blend * change[1], level[2])
            allowed = (3.0 * max(speed - tuning.still, 0.0) + tuning.creep) * dt_s
            offset = along(offset, change, min(allowed / (length(change) + 1e-12), 1.0))
            # Longer legs take longer steps, but must not magnify the tremor of a planted foot.
            excess = max(stride - tuning.tremor_kept, 0.0) * fade(
                speed, tuning.still, 2.0 * tuning.still
            )
            offset = along(offset, travel, -excess)
        put(plants.offset, limb, offset)
        put(plants.goal, limb, add(along(offset, theirs, stride), foothold))
        still = fade(min(speed, plants.speed[limb]), tuning.still, tuning.moving)
        plants.hold[limb] = max(grounded, still) if limb < 2 else grounded * slow
        plants.grounded[limb] = grounded
        put(plants.last_at, limb, theirs)
        put(plants.last_turn, limb, turn)


@routine
def follow_solution(s: Record, ground: Record) -> None:
    """Let the goal of a limb that is not held follow where the solve put it."""
    plants = s.plants
    for limb in range(4):
        at = into(s, ground, CHARACTER, vec(s.copy.pose.at, end_slot(limb)))
        error = sub(at, vec(plants.goal, limb))
        error = (error[0], error[1] * (1.0 - plants.grounded[limb]), error[2])
        put(plants.slip, limb, scale(error, plants.hold[limb]))
        put(plants.offset, limb, along(vec(plants.offset, limb), error, 1.0 - plants.hold[limb]))

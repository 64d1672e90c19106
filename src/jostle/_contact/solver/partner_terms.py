"""What only two bodies need: a point for their hands to meet at, and room between their trunks."""

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy.layout import (
    CARRIER,
    FOOT,
    GRID_START,
    GRIDS,
    HAND,
    HEAD,
    NECK,
    SHIN,
    SIDE,
    THIGH,
    TORSO,
)
from jostle._body.proxy.surface import box_distance, column, distance, refresh, to_world
from jostle._contact.solver.directed_terms import limb_force
from jostle._contact.solver.dofs import WORLD
from jostle._contact.solver.hand_terms import meeting_points
from jostle._contact.solver.least_squares import (
    align,
    huber,
    involve,
    keep_clear,
    pull_all_ways,
    weight_for,
)
from jostle._contact.solver.limb_terms import help_for, pin_gain
from jostle._contact.solver.state import SHOULDERS, WRISTS
from jostle._contact.solver.surfaces import CHARACTER, PERFORMER, into, own_row, unit_of
from jostle._core.compiled import routine
from jostle._core.vec import (
    ZERO,
    Record,
    Vec,
    add,
    along,
    fade,
    inverse,
    length,
    multiply,
    quat,
    rotate,
    scale,
    sub,
    unit,
    vec,
)

_CORE = np.array(
    [TORSO, HEAD, NECK, *(p + side for side in (0, SIDE) for p in (THIGH, SHIN, FOOT))]
)


@routine
def _beyond_reach(o: Record, side: int, point: Vec, size: float) -> Vec:
    """To a point, from as far as the arm alone takes a palm. `size` is its height in ours."""
    away = along(point, vec(o.copied_at, SHOULDERS + side), -size)
    reach = o.tuning.stretch * o.arm_length + 0.5 * o.target_proxy.hand_length
    return scale(unit(away), max(length(away) - size * reach, 0.0))


@routine
def _held_out(o: Record, side: int) -> float:
    """1 where the performer's hand is well away from hanging, and 0 where it hangs."""
    at, step = o.copy.performed.at, slots.LIMB * side
    arm = unit(sub(vec(at, slots.HAND + step), vec(at, slots.UPPER_ARM + step)))
    return fade(-arm[1], o.tuning.held_out, o.tuning.hanging)


@routine
def meeting_terms(s: Record, o: Record, row: Record, c: Record) -> None:
    """Both bodies find the same meeting point. Were each hand to chase the other, whichever was
    solved first would go the whole way."""
    tuning, size, slot = s.tuning, unit_of(s, row, CHARACTER), CARRIER[c.effector]
    side, other_side = int(c.effector > HAND), int(row.part > HAND)
    point, other, _ = meeting_points(s, o, row, CHARACTER, c)
    offset = rotate(quat(row.turn, PERFORMER), vec(c.goal, 0))
    ours = add(point, sub(vec(s.copied_at, WRISTS + side), vec(s.copy.pose.at, slot)))
    back = sub(vec(o.copied_at, WRISTS + other_side), vec(row.origin, CHARACTER))
    theirs = add(along(other, back, size), offset)
    # The longer arm goes further out of its way.
    shorter = (size * o.arm_length / s.arm_length) ** tuning.courtesy
    goal = along(ours, sub(theirs, ours), 1.0 / (1.0 + shorter))
    for _ in range(4):
        theirs = _beyond_reach(o, other_side, sub(goal, offset), size)
        goal = along(goal, add(_beyond_reach(s, side, goal, 1.0), theirs), -0.7)

    near = fade(c.gap, tuning.touching, tuning.height_range) * c.importance
    # Two free hands that are held out may have something between them, and so keep their places.
    offered = _held_out(s, side) * _held_out(o, other_side)
    offered *= (1.0 - s.help[side]) * (1.0 - o.help[other_side])
    near = max(near, offered * fade(c.gap, tuning.handover, tuning.height_range))
    near *= min(c.emphasis, 1.0)
    near *= 1.0 - max(limb_force(s, 2 + side), limb_force(o, 2 + other_side))  # an edit says where
    error = sub(point, goal)
    weight = weight_for(near, tuning.meeting_weight) * pin_gain(s, c)
    weight *= huber(length(error), tuning.place_delta * tuning.partner_delta_scale)
    involve(s.system, help_for(s, c.effector))
    pull_all_ways(s, slot, point, WORLD, error, weight)
    wanted = multiply(quat(row.turn, PERFORMER), quat(c.facing, 0))
    excess = multiply(quat(s.copy.pose.turn, slot), inverse(wanted))
    weight = weight_for(near, 2.0 * tuning.facing_weight) * s.target_proxy.hand_length**2
    involve(s.system, 0.0)
    align(s, slot, WORLD, excess, weight)


@routine
def body_clearance_terms(s: Record, o: Record, surfaces: Record) -> None:
    """Keep the trunk, head and legs out of a partner's."""
    involve(s.system, 1.0)
    for part in _CORE:
        low, high = vec(s.target.low, part), vec(s.target.high, part)
        centre = to_world(s.copy.pose, CARRIER[part], scale(add(low, high), 0.5))
        for other in _CORE:
            row = surfaces[own_row(o, other)]
            size = unit_of(s, row, CHARACTER)
            gap = size * box_distance(
                o.target, other, scale(into(s, row, CHARACTER, centre), 1 / size)
            )
            if gap < 0.5 * length(sub(high, low)) + s.tuning.margin:
                refresh(s.target_proxy, s.copy.pose, s.target, part)
                refresh(o.target_proxy, o.copy.pose, o.target, other)
                _ring_bounds(s, o, row, part)


@routine
def _ring_bounds(s: Record, o: Record, row: Record, part: int) -> None:
    """Give each ring of a part's grid a bound where it is nearest to the partner's part."""
    tuning, sectors, size = s.tuning, GRIDS[part, 1], unit_of(s, row, CHARACTER)
    for ring in range(GRID_START[part], GRID_START[part + 1], sectors):
        least, at, out, slot = tuning.margin, ZERO, ZERO, 0
        for i in range(ring, ring + sectors):
            point = to_world(s.copy.pose, CARRIER[part], column(s.target.xyz, i))
            local = scale(into(s, row, CHARACTER, point), 1.0 / size)
            if size * box_distance(o.target, row.part, local) <= max(least, 0.0):
                gap, direction = distance(o.target, row.part, local)
                if size * gap < least:
                    least, at, out = size * gap, point, direction
                    slot = int(s.target_proxy.slot[i, 0])
        if least < tuning.margin:
            room = least - tuning.partner_room
            weight = tuning.partner_clearance_weight * huber(min(room, 0.0), 0.01)
            keep_clear(s, slot, at, WORLD, rotate(quat(row.turn, CHARACTER), out), room, weight)

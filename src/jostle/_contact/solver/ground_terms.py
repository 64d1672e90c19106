"""What bears the body on the ground: feet, hands, and the seat, back, head and knees."""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy import layout
from jostle._body.proxy.layout import CARRIER, GRID_START, GRIDS
from jostle._body.proxy.surface import column, refresh, to_world
from jostle._contact.solver.dofs import WORLD
from jostle._contact.solver.least_squares import (
    align,
    huber,
    involve,
    keep_clear,
    pull,
    pull_all_ways,
    weight_for,
)
from jostle._contact.solver.planting import end_slot, snapped
from jostle._contact.solver.state import SUPPORTS
from jostle._contact.solver.surfaces import CHARACTER, PERFORMER, into, out_of
from jostle._core.compiled import routine
from jostle._core.vec import (
    UP,
    ZERO,
    Record,
    Vec,
    add,
    along,
    basis,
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


@routine
def _up(ground: Record, which: int) -> Vec:
    return rotate(quat(ground.turn, which), UP)


@routine
def _underside(s: Record, ground: Record, which: int, support: int) -> Vec:
    """The world place of a support's lowest patch of flesh. Hair and skirts bear nothing."""
    to_flesh = s.target_proxy.to_flesh if which == CHARACTER else s.source_proxy.to_flesh
    pose, surface = (s.copy.pose, s.target) if which == CHARACTER else (s.copy.performed, s.source)
    slot = CARRIER[_SUPPORTS[support, 0]]
    up, least = rotate(inverse(quat(pose.turn, slot)), _up(ground, which)), math.inf
    for i in range(_SUPPORTS[support, 1], _SUPPORTS[support, 2]):
        least = min(least, dot(add(column(surface.xyz, i), vec(to_flesh, i)), up))
    total, point = 0.0, ZERO
    for i in range(_SUPPORTS[support, 1], _SUPPORTS[support, 2]):
        flesh = add(column(surface.xyz, i), vec(to_flesh, i))
        share = 1.0 - (dot(flesh, up) - least) / s.tuning.nearest_band
        if share > 0.0:
            total, point = total + share, along(point, flesh, share)
    point = scale(point, 1.0 / total)
    return to_world(pose, slot, along(point, up, least - dot(point, up)))


@routine
def _box_height(s: Record, ground: Record, which: int, part: int) -> float:
    """A quick lower bound on the height of a part."""
    pose, surface = (s.copy.pose, s.target) if which == CHARACTER else (s.copy.performed, s.source)
    up = rotate(inverse(quat(pose.turn, CARRIER[part])), _up(ground, which))
    height = into(s, ground, which, vec(pose.at, CARRIER[part]))[1]
    for axis in range(3):
        height += min(surface.low[part, axis] * up[axis], surface.high[part, axis] * up[axis])
    return height


@routine
def find_supports(s: Record, ground: Record) -> None:
    """Find what is near the ground, besides hands and feet, on either body."""
    plants, pose, watched = s.plants, s.copy.pose, s.tuning.watched_height
    for support in range(SUPPORTS):
        part, slot = _SUPPORTS[support, 0], _SUPPORTS[support, 3]
        plants.support_slot[support] = -1
        theirs, ours = (
            _box_height(s, ground, PERFORMER, part),
            _box_height(s, ground, CHARACTER, part),
        )
        if min(theirs, ours) > watched:
            continue
        refresh(s.source_proxy, s.copy.performed, s.source, part)
        refresh(s.target_proxy, pose, s.target, part)
        theirs = into(s, ground, PERFORMER, _underside(s, ground, PERFORMER, support))[1]
        point = _underside(s, ground, CHARACTER, support)
        if min(theirs, into(s, ground, CHARACTER, point)[1]) < watched:
            offset = sub(point, vec(pose.at, slot))
            put(plants.support_point, support, rotate(inverse(quat(pose.turn, slot)), offset))
            plants.support_slot[support], plants.support_height[support] = slot, theirs


@routine
def _orientation_term(s: Record, ground: Record, limb: int, weight: float) -> None:
    slot, wanted = (
        end_slot(limb),
        multiply(quat(ground.turn, CHARACTER), quat(s.plants.facing, limb)),
    )
    align(s, slot, WORLD, multiply(quat(s.copy.pose.turn, slot), inverse(wanted)), weight)


@routine
def foot_terms(s: Record, ground: Record) -> None:
    plants, tuning = s.plants, s.tuning
    involve(s.system, 1.0)
    for limb in range(2):
        slot, hold = end_slot(limb), plants.hold[limb]
        ankle = vec(s.copy.pose.at, slot)
        error = sub(ankle, out_of(s, ground, CHARACTER, vec(plants.goal, limb)))
        weight = 1.0 + weight_for(hold, tuning.plant_weight) + 0.02 * tuning.plant_weight * hold**4
        weight *= tuning.stance_weight
        # Where a foot may slip, it still keeps its height.
        up = _up(ground, CHARACTER)
        height, level = dot(error, up), min(weight, tuning.most_level_weight)
        level *= huber(length(along(error, up, -dot(error, up))), tuning.plant_delta)
        weight *= huber(height, tuning.plant_delta)
        for axis in range(3):
            way = rotate(quat(ground.turn, CHARACTER), basis(axis))
            pull(s, slot, ankle, WORLD, way, dot(error, way), weight if axis == 1 else level)
        low = fade(plants.height[limb], tuning.on_ground, 2.0 * tuning.off_ground)
        _orientation_term(s, ground, limb, tuning.stance_weight * (0.01 + 2.0 * low))


@routine
def support_terms(s: Record, ground: Record) -> None:
    """Keep each support out of the ground, and on it while the performer's is."""
    plants, tuning, up = s.plants, s.tuning, _up(ground, CHARACTER)
    involve(s.system, 1.0)
    for support in range(SUPPORTS):
        slot, theirs = plants.support_slot[support], plants.support_height[support]
        if slot < 0:
            continue
        point = to_world(s.copy.pose, slot, vec(plants.support_point, support))
        height = into(s, ground, CHARACTER, point)[1]
        weight = tuning.clearance_weight * huber(min(height, 0.0), tuning.clearance_delta)
        keep_clear(s, slot, point, WORLD, up, height, tuning.stance_weight * weight)
        error = height - snapped(s, theirs)
        weight = weight_for(
            fade(theirs, tuning.on_ground, tuning.off_ground), tuning.support_weight
        )
        weight *= tuning.stance_weight * huber(error, tuning.place_delta)
        pull(s, slot, point, WORLD, up, error, weight)


@routine
def wrist_terms(s: Record, ground: Record) -> None:
    """Plant the hands that are on the ground. A free one only keeps some of its facing."""
    plants, tuning, up = s.plants, s.tuning, _up(ground, CHARACTER)
    for limb in range(2, 4):
        slot, hold, grounded = end_slot(limb), plants.hold[limb], plants.grounded[limb]
        involve(s.system, 0.0)
        _orientation_term(s, ground, limb, tuning.free_hand_weight + 0.1 * grounded)
        if grounded > 0.0:
            involve(s.system, grounded)
            wrist = vec(s.copy.pose.at, slot)
            error = sub(wrist, out_of(s, ground, CHARACTER, vec(plants.goal, limb)))
            weight = weight_for(hold, tuning.support_weight) * huber(
                length(error), tuning.plant_delta
            )
            pull_all_ways(s, slot, wrist, WORLD, error, weight)
            weight = weight_for(grounded, tuning.support_weight) * huber(dot(error, up), 0.02)
            pull(s, slot, wrist, WORLD, up, dot(error, up), weight)

"""The trunk, head and legs against a set. Arms meet it as they do any row of the surfaces."""

import numpy as np

from jostle._body.armature import HIPS
from jostle._body.proxy.layout import FOOT, GRID_START, GRIDS, HEAD, SHIN, SIDE, THIGH, TORSO
from jostle._contact.solver.dofs import MOVER, WORLD
from jostle._contact.solver.least_squares import (
    add_row,
    build_row,
    huber,
    involve,
    keep_clear,
    pull,
    weight_for,
)
from jostle._contact.solver.route import BACK, CROWN, KNEES, RESTS, SEAT, THIGHS
from jostle._contact.solver.set_planes import RINGS, flesh_at
from jostle._contact.solver.surfaces import FAR
from jostle._core.arrays import Ints
from jostle._core.compiled import routine
from jostle._core.vec import Record, basis, cross, dot, scale, sub, vec


def rests_of(points: Ints) -> Ints:
    """What each of these grid points is a part of, such as `SEAT`, or -1."""
    parts = np.searchsorted(GRID_START, points, side="right") - 1
    along = (points - GRID_START[parts]) / (GRIDS[parts, 0] * GRIDS[parts, 1])
    is_knee = np.isin(parts, (SHIN, SHIN + SIDE)) & (along < 0.4)
    is_thigh = np.isin(parts, (THIGH, THIGH + SIDE))
    cases = {
        SEAT: (is_thigh | (parts == TORSO)) & (along < 0.33),
        THIGHS: is_thigh,
        BACK: parts == TORSO,
        CROWN: parts == HEAD,
        KNEES: is_knee & (parts == SHIN),
        KNEES + 1: is_knee,
    }
    return np.select(list(cases.values()), list(cases), -1)


_RING_RESTS = rests_of(RINGS[:, 1])


@routine
def _gap(s: Record, ring: int) -> float:
    at = flesh_at(s, RINGS[ring, 0], s.planes.ring_point[ring])
    return dot(sub(at, vec(s.planes.ring_anchor, ring)), vec(s.planes.ring_normal, ring))


@routine
def set_terms(s: Record) -> None:
    """Keep every ring out of the set, and on it what the performer rests there."""
    planes, tuning = s.planes, s.tuning
    involve(s.system, 1.0)
    hips = vec(s.copy.pose.at, HIPS)
    error = sub(hips, vec(s.joints.copied_hips, 0))
    for axis in range(3):
        weight = s.route[0].seated * (
            tuning.seated_weight if axis == 1 else tuning.shuffling_weight
        )
        pull(s, HIPS, hips, WORLD, basis(axis), error[axis], weight)
    for ring in range(len(RINGS)):
        part, point = RINGS[ring, 0], planes.ring_point[ring]
        if point < 0:
            continue
        room = _gap(s, ring) + (tuning.sole_give if part in (FOOT, FOOT + SIDE) else tuning.give)
        if room < tuning.margin:
            weight = tuning.stance_weight * tuning.clearance_weight
            weight *= huber(min(room, 0.0), tuning.set_delta)
            at, normal = flesh_at(s, part, point), vec(planes.ring_normal, ring)
            keep_clear(s, MOVER[point], at, WORLD, normal, room, weight)
    for rest in range(RESTS):
        if s.route[0].rests[rest] > 0.0:
            _rest_term(s, rest)


@routine
def _rest_term(s: Record, rest: int) -> None:
    """Close the gap of the rings that are nearest."""
    planes, tuning, least = s.planes, s.tuning, FAR
    for ring in range(len(RINGS)):
        if _RING_RESTS[ring] == rest and planes.ring_point[ring] >= 0:
            least = min(least, _gap(s, ring))
    total, mean, wanted = 0.0, 0.0, s.route[0].standoff * (rest == SEAT)
    for ring in range(len(RINGS) if least < FAR and max(least, wanted) > 0.0 else 0):
        point = planes.ring_point[ring]
        if _RING_RESTS[ring] == rest and point >= 0:
            share = max(1.0 - (_gap(s, ring) - least) / tuning.touching, 0.0) ** 2
            if share > 0.0:
                total += share
                force = scale(vec(planes.ring_normal, ring), share / total)
                torque = cross(flesh_at(s, RINGS[ring, 0], point), force)
                build_row(s, MOVER[point], WORLD, force, torque, 1.0 - share / total)
                mean += (_gap(s, ring) - mean) * share / total
    if total > 0.0:
        weight = tuning.stance_weight * weight_for(s.route[0].rests[rest], tuning.support_weight)
        weight *= huber(mean - wanted, tuning.seat_delta if rest == SEAT else tuning.lean_delta)
        add_row(s.system, mean - wanted, weight, 0.0)

"""The set as a step sees it: a plane under each probe of the arms, and each ring of the rest.

Only these routines walk the set's trees. What they leave is of a fixed size, in the body's heights,
and is looked up again only for a point that has moved.
"""

import math

import numpy as np

from jostle._body.proxy.layout import (
    CARRIER,
    FOOT,
    FOREARM,
    GRID_START,
    GRIDS,
    HAND,
    HEAD,
    MIDDLE_PROBE,
    PARTS,
    PROBE_START,
    PROBES,
    SHIN,
    SIDE,
    THIGH,
    TORSO,
    UPPER_ARM,
)
from jostle._body.proxy.surface import column, refresh, to_world
from jostle._contact.solver.relations import SET
from jostle._contact.solver.route import RESTS
from jostle._contact.solver.surfaces import CHARACTER, FAR, PERFORMER
from jostle._core.compiled import routine
from jostle._core.solid_queries import into_solid, nearest_solid, out_of_solid
from jostle._core.solids import Solids
from jostle._core.vec import (
    ZERO,
    Record,
    Vec,
    add,
    along,
    dot,
    inverse,
    length,
    put,
    quat,
    rotate,
    scale,
    sub,
    vec,
)

_TRUNK = {TORSO: tuple(range(17)), HEAD: (2, 6, 10, 14)}
_LEG = {THIGH: (1, 3, 4, 5, 6, 7, 8, 10), SHIN: (1, 3, 4, 5, 7), FOOT: (1, 3, 5, 7)}
_WATCHED = _TRUNK | _LEG | {part + SIDE: rings for part, rings in _LEG.items()}
RINGS = np.array(
    [(part, GRID_START[part] + k * GRIDS[part, 1]) for part, own in _WATCHED.items() for k in own]
)
"""The part and the first grid point of each ring that is watched, in order of part."""
_FIRST_RING = np.searchsorted(RINGS[:, 0], np.arange(UPPER_ARM + 1))

PLANES = np.dtype(
    [
        # By `PERFORMER` and `CHARACTER`.
        ("least", "f8", (2, PARTS)),  # a bound on each part's gap; `FAR` if it has no planes
        ("middle", "f8", (2, PARTS, 3)),  # where each part was, and how far from the set
        ("clearance", "f8", (2, PARTS)),
        ("at", "f8", (2, PROBES, 3)),  # likewise each probe
        ("distance", "f8", (2, PROBES)),
        ("normal", "f8", (2, PROBES, 3)),
        ("counterpart", "f8", (PROBES, 3)),  # the character's, of the point nearest the performer's
        # The character's rings.
        ("ring_middle", "f8", (len(RINGS), 3)),
        ("ring_point", "i8", len(RINGS)),  # its nearest on the grid, or -1 while it is far
        ("ring_anchor", "f8", (len(RINGS), 3)),
        ("ring_normal", "f8", (len(RINGS), 3)),
    ],
    align=True,
)


@routine
def _nearest(
    s: Record, solids: Solids, placements: Record, which: int, point: Vec, reach: float
) -> tuple[float, Vec, int]:
    size = s.height_m[which]
    gap, normal, solid = nearest_solid(solids, placements[which], scale(point, size), reach * size)
    return gap / size, normal, solid


@routine
def _is_near(
    s: Record, solids: Solids, placements: Record, which: int, part: int, ball: tuple[Vec, float]
) -> bool:
    """Whether the set comes into a ball that goes along with a part."""
    planes, (middle, radius) = s.planes, ball
    moved = length(sub(middle, vec(planes.middle[which], part)))
    if moved > s.tuning.flat and abs(planes.clearance[which, part] - radius) < moved:
        found = _nearest(s, solids, placements, which, middle, radius + s.tuning.margin)
        planes.clearance[which, part], moved = found[0], 0.0
        put(planes.middle[which], part, middle)
    return bool(planes.clearance[which, part] - moved < radius)


@routine
def forget_planes(s: Record) -> None:
    """For a new frame, in which the set may have moved."""
    planes, nowhere = s.planes, (1e9, 0.0, 0.0)
    for which in range(2):
        for part in range(PARTS):
            planes.least[which, part] = FAR
            put(planes.middle[which], part, nowhere)
        for probe in range(PROBE_START[UPPER_ARM], PROBES):
            put(planes.at[which], probe, nowhere)
    for ring in range(len(RINGS)):
        planes.ring_point[ring] = -1
        put(planes.ring_middle, ring, nowhere)


@routine
def find_arm_planes(s: Record, solids: Solids, placements: Record, which: int) -> None:
    planes, tuning = s.planes, s.tuning
    proxy, probes = s.target_proxy, s.target.probe
    if which == PERFORMER:
        proxy, probes = s.source_proxy, s.source.probe
    for part in range(UPPER_ARM, HAND + SIDE + 1):
        reach, relation = tuning.margin, s.relations[0, part, SET]
        if which == PERFORMER:
            reach = tuning.height_range * relation.range + tuning.free_gap
        elif planes.least[PERFORMER, part] < FAR:
            reach = tuning.set_reach
        middle, first = vec(probes, PROBE_START[part] + MIDDLE_PROBE[part]), PROBE_START[part]
        planes.least[which, part] = FAR
        is_read = which == CHARACTER or (part - UPPER_ARM) % SIDE >= FOREARM - UPPER_ARM
        if not is_read or not _is_near(
            s, solids, placements, which, part, (middle, reach + proxy.extent[part])
        ):
            continue
        for i in range(first, PROBE_START[part + 1]):
            at, radius = vec(probes, i), proxy.probe_radius[i]
            if length(sub(at, vec(planes.at[which], i))) > tuning.flat:
                gap, normal, solid = _nearest(s, solids, placements, which, at, reach + radius)
                planes.distance[which, i] = gap if solid >= 0 else FAR + radius
                put(planes.at[which], i, at)
                put(planes.normal[which], i, normal)
                if which == PERFORMER and solid >= 0:
                    place = scale(along(at, normal, -gap), s.height_m[PERFORMER])
                    place = into_solid(placements[PERFORMER, solid], place)
                    place = out_of_solid(placements[CHARACTER, solid], place)
                    put(planes.counterpart, i, scale(place, 1.0 / s.height_m[CHARACTER]))
            if planes.distance[which, i] < FAR:
                planes.least[which, part] = -FAR


@routine
def _ring_ball(s: Record, part: int, first: int) -> tuple[Vec, float]:
    """In the world."""
    sectors, middle, radius = GRIDS[part, 1], ZERO, 0.0
    for k in range(0, sectors, sectors // 4):
        middle = along(middle, column(s.target.xyz, first + k), 0.25)
    for k in range(0, sectors, 2):
        away = sub(column(s.target.xyz, first + k), middle)
        radius = max(radius, dot(away, away))
    return to_world(s.copy.pose, CARRIER[part], middle), math.sqrt(radius)


@routine
def flesh_at(s: Record, part: int, point: int) -> Vec:
    """A grid point in the world. Hair and skirts bear nothing, and may go through the set."""
    flesh = add(column(s.target.xyz, point), vec(s.target_proxy.to_flesh, point))
    return to_world(s.copy.pose, CARRIER[part], flesh)


@routine
def _furthest(s: Record, part: int, first: int, way: Vec) -> int:
    """The point of a ring that lies furthest in a world direction."""
    way, most, found = rotate(inverse(quat(s.copy.pose.turn, CARRIER[part])), way), -math.inf, first
    for i in range(first, first + GRIDS[part, 1]):
        height = dot(add(column(s.target.xyz, i), vec(s.target_proxy.to_flesh, i)), way)
        most, found = (height, i) if height > most else (most, found)
    return found


@routine
def find_ring_planes(s: Record, solids: Solids, placements: Record) -> None:
    planes, tuning, surface = s.planes, s.tuning, s.target
    for part in range(UPPER_ARM):
        low, high, reach = vec(surface.low, part), vec(surface.high, part), tuning.margin
        for rest in range(RESTS if part not in (FOOT, FOOT + SIDE) else 0):
            reach = max(reach, tuning.rest_reach * (s.route[0].rests[rest] > 0.0))
        middle = to_world(s.copy.pose, CARRIER[part], scale(add(low, high), 0.5))
        ball = (middle, 0.5 * length(sub(high, low)) + reach)
        is_near = _is_near(s, solids, placements, CHARACTER, part, ball)
        if is_near:
            refresh(s.target_proxy, s.copy.pose, surface, part)
        known_at, known = ZERO, -FAR
        for ring in range(_FIRST_RING[part], _FIRST_RING[part + 1]):
            if not is_near:
                planes.ring_point[ring] = -1
                continue
            middle, radius = _ring_ball(s, part, RINGS[ring, 1])
            if length(sub(middle, vec(planes.ring_middle, ring))) < 2.0 * tuning.flat:
                continue
            put(planes.ring_middle, ring, middle)
            planes.ring_point[ring] = -1
            if known - length(sub(middle, known_at)) > radius + reach:
                continue
            within = radius + reach + tuning.margin
            known, normal, solid = _nearest(s, solids, placements, CHARACTER, middle, within)
            known_at = middle
            # What is wholly inside something does not leave by its bottom.
            if solid >= 0 and (known > 0.0 or normal[1] > s.tuning.through):
                _find_nearest(s, solids, placements, ring, (middle, normal, known), reach)


@routine
def _find_nearest(
    s: Record,
    solids: Solids,
    placements: Record,
    ring: int,
    seen: tuple[Vec, Vec, float],
    reach: float,
) -> None:
    """Find a ring's nearest point. `seen` is its middle, with the normal and the gap from there.

    That is its furthest point towards the set, unless this hangs over an edge. So the others are
    tried too, from there round, while the plane seen from the middle says that they may be nearer.
    """
    planes, (middle, normal, distance), part, first = s.planes, seen, RINGS[ring, 0], RINGS[ring, 1]
    start, sectors = _furthest(s, part, first, scale(normal, -1.0)) - first, GRIDS[part, 1]
    least = reach
    for turn in (1, -1):
        for k in range(int(turn < 0), sectors // 4 + 1):
            point = first + (start + turn * k) % sectors
            at = flesh_at(s, part, point)
            height = distance + dot(sub(at, middle), normal)
            if height > least - s.tuning.nearest_band:
                break
            gap, way, solid = _nearest(s, solids, placements, CHARACTER, at, least)
            # Skin that has gone through something thin comes back out on its middle's side.
            if solid >= 0 and distance > 0.0 and dot(way, normal) < s.tuning.through:
                gap, way = height, normal
            if solid >= 0 and gap < least:
                least, planes.ring_point[ring] = gap, point
                put(planes.ring_anchor, ring, along(at, way, -gap))
                put(planes.ring_normal, ring, way)

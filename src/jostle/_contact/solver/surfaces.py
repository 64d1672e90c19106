"""The table of surfaces: the ground, every part of every body, and last the set.

A row has a frame that moves and a distance query, each for the performers and for the characters.
A body is solved in its own heights, so lengths are converted on the way in and out of a row.
"""

import numpy as np

from jostle._body.proxy.layout import (
    CARRIER,
    FINGER_PROBES,
    HAND,
    HAND_OUTLINE,
    HAND_PROBES,
    MIDDLE_PROBE,
    PARTS,
    PROBE_START,
    SIDE,
)
from jostle._body.proxy.surface import box_distance, distance_from, nearest, refresh
from jostle._contact.solver.dofs import MOVER, WORLD
from jostle._contact.solver.relations import FLOOR, SET
from jostle._core.arrays import Ints
from jostle._core.compiled import routine
from jostle._core.vec import (
    NO_TURN,
    UP,
    ZERO,
    Record,
    Vec,
    add,
    along,
    dot,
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

PERFORMER, CHARACTER = range(2)
PLANE, SKIN, SPHERES, SOLID = range(4)
"""A row's kind: its frame's y = 0, a part's grid, a hand's probes, or the body's `set_planes`."""
GROUND = 0
"""The first row."""
FAR = 1.0
"""In place of a gap that is too wide to matter."""

ROW = np.dtype(
    [
        ("kind", "i8"),
        ("body", "i8"),  # whose it is; the ground and the set are nobody's, and have 0 here
        ("part", "i8"),  # or `FLOOR`, or `SET`
        ("shape", "i8"),  # goes up whenever the character's surface changes within its frame
        # By `PERFORMER` and `CHARACTER`.
        ("unit_m", "f8", 2),
        ("origin", "f8", (2, 3)),  # in the row's units
        ("turn", "f8", (2, 4)),
    ],
    align=True,
)

_HAND_OUTLINE = sum(1 << probe for probe in HAND_OUTLINE)
_LIMB_OUTLINE = 0b101011


def row_of(body: int, part: int) -> int:
    return GROUND if part == FLOOR else 1 + PARTS * body + part


def rows_of(body: int) -> Ints:
    """(parts + 1,): of a body's parts, and then the ground."""
    return np.array([row_of(body, part) for part in range(FLOOR + 1)])


def plan_surfaces(surfaces: Record, heights_m: Record) -> None:
    """Fill in what is fixed, given the (bodies, 2) heights of performers and characters."""
    surfaces["turn"], surfaces["unit_m"] = NO_TURN, 1.0
    surfaces["kind"][GROUND], surfaces["part"][GROUND] = PLANE, FLOOR
    surfaces["kind"][-1], surfaces["part"][-1] = SOLID, SET
    for body, height_m in enumerate(heights_m):
        rows = surfaces[row_of(body, 0) :][:PARTS]
        rows["kind"], rows["body"], rows["part"], rows["unit_m"] = (
            SKIN,
            body,
            range(PARTS),
            height_m,
        )
        rows["kind"][[HAND, HAND + SIDE]] = SPHERES


@routine
def own_row(s: Record, part: int) -> int:
    return int(1 + PARTS * s.index + part)


@routine
def move_rows(s: Record, surfaces: Record, which: int) -> None:
    """Put the frames of a body's rows where its performer or its character now is."""
    pose = s.copy.pose if which == CHARACTER else s.copy.performed
    for part in range(PARTS):
        row = surfaces[own_row(s, part)]
        put(row.origin, which, vec(pose.at, CARRIER[part]))
        put(row.turn, which, quat(pose.turn, CARRIER[part]))


@routine
def is_partners(s: Record, row: Record) -> bool:
    return bool(row.part < FLOOR and row.body != s.index)


@routine
def has_places(row: Record) -> bool:
    """Whether a touch on it is carried to a place. One on the ground is planted instead."""
    return bool(row.kind in (SKIN, SOLID))


@routine
def relation_to(s: Record, effector: int, row: Record) -> Record:
    return s.relations[int(is_partners(s, row)), effector, row.part]


@routine
def unit_of(s: Record, row: Record, which: int) -> float:
    """The row's unit of length, in the body's heights."""
    return float(row.unit_m[which] / s.height_m[which])


@routine
def into(s: Record, row: Record, which: int, point: Vec) -> Vec:
    """A world point in the row's frame. Both are in the body's heights."""
    offset = along(point, vec(row.origin, which), -unit_of(s, row, which))
    return rotate(inverse(quat(row.turn, which)), offset)


@routine
def out_of(s: Record, row: Record, which: int, point: Vec) -> Vec:
    origin = scale(vec(row.origin, which), unit_of(s, row, which))
    return add(origin, rotate(quat(row.turn, which), point))


@routine
def mover_of(s: Record, row: Record, point: int) -> int:
    """What moves a point of the row's grid. Our solve moves no other body."""
    return int(MOVER[point]) if row.kind == SKIN and row.body == s.index else WORLD


@routine
def least_gap(s: Record, o: Record, row: Record, which: int, effector: int) -> float:
    """A quick lower bound on the gap between an effector and a row, whose owner is `o`."""
    if row.kind == SOLID:
        return float(s.planes.least[which, effector])
    proxy, probes = s.target_proxy, s.target.probe
    owner, surface = o.target_proxy, o.target
    if which == PERFORMER:
        proxy, probes, owner, surface = s.source_proxy, s.source.probe, o.source_proxy, o.source
    middle, size = (
        vec(probes, PROBE_START[effector] + MIDDLE_PROBE[effector]),
        unit_of(s, row, which),
    )
    if row.kind == SPHERES:
        other = scale(vec(surface.probe, PROBE_START[row.part] + MIDDLE_PROBE[row.part]), size)
        gap = length(sub(middle, other)) - size * owner.extent[row.part]
    elif row.kind == PLANE:
        gap = into(s, row, which, middle)[1]
    else:
        gap = size * box_distance(surface, row.part, scale(into(s, row, which, middle), 1.0 / size))
    return float(gap - proxy.extent[effector])


@routine
def probe_gaps(
    s: Record, o: Record, row: Record, which: int, c: Record, ranges: Vec, count: int
) -> float:
    """Measure a contact's first `count` probes into `s.probe_gap` and `s.probe_normal`.

    Normals are in the row's frame. `ranges` says which probes matter: all within its first gap,
    none beyond its last, and between those the ones within its second of the nearest. The others
    may get `FAR`. Returns the least gap; if that is `FAR`, nothing was measured. The contact's
    earlier look-ups are used again, so clear `c.looked_up` when the surface is another.
    """
    always, band, within = ranges
    effector, part, size = c.effector, row.part, unit_of(s, row, which)
    if least_gap(s, o, row, which, effector) > within:
        return FAR
    proxy, probes = s.target_proxy, s.target.probe
    owner, pose, surface = o.target_proxy, o.copy.pose, o.target
    if which == PERFORMER:
        proxy, probes = s.source_proxy, s.source.probe
        owner, pose, surface = o.source_proxy, o.copy.performed, o.source
    if row.kind == SKIN:
        refresh(owner, pose, surface, part)
    if c.shape != row.shape:
        c.looked_up, c.shape = 0, row.shape
    wanted = -1 if s.whole_hands else _HAND_OUTLINE if count == HAND_PROBES else _LIMB_OUTLINE
    turns = s.copy.pose.turn if which == CHARACTER else s.copy.performed.turn
    to_limb = multiply(inverse(quat(turns, CARRIER[effector])), quat(row.turn, which))
    least, known_at, known = FAR, ZERO, -FAR
    for k in range(count - 1, -1, -1):
        i = PROBE_START[effector] + k
        s.probe_gap[k] = FAR
        if not wanted >> k & 1:
            continue
        reach = min(max(always, 1.3 * max(least, 0.0) + band), within) + proxy.probe_radius[i]
        # No point is nearer than a measured one is, less the distance between the two.
        if known - length(sub(vec(probes, i), known_at)) > reach:
            continue
        known_at = vec(probes, i)
        point, cached = into(s, row, which, known_at), False
        if row.kind == SOLID:
            if s.planes.distance[which, i] >= FAR:
                known = -FAR
                continue
            c.distance[k], cached = s.planes.distance[which, i], True
            put(c.at, k, vec(s.planes.at[which], i))
            put(c.direction, k, vec(s.planes.normal[which], i))
        elif c.looked_up >> k & 1:
            shift = sub(point, vec(c.at, k))
            known = c.distance[k] - length(shift)
            if known > reach:
                continue
            cached = dot(shift, shift) < s.tuning.flat**2
        if not cached:
            known, direction = point[1], UP
            if row.kind == SKIN:
                local = scale(point, 1.0 / size)
                known = size * box_distance(surface, part, local)
                if known > reach:
                    continue
                c.point[k] = nearest(surface, part, local)
                known, direction = distance_from(surface, part, local, c.point[k])
                known *= size
            c.distance[k] = known
            put(c.at, k, point)
            put(c.direction, k, direction)
            c.looked_up |= 1 << k
        direction = vec(c.direction, k)
        known = c.distance[k] + dot(direction, sub(point, vec(c.at, k)))
        radius = proxy.probe_radius[i]
        if count < FINGER_PROBES:
            way, axes = rotate(to_limb, direction), vec(proxy.probe_axes, i)
            radius = length((way[0] * axes[0], way[1] * axes[1], way[2] * axes[2]))
        s.probe_gap[k] = known - radius
        put(s.probe_normal, k, direction)
        least = min(least, s.probe_gap[k])
    return least

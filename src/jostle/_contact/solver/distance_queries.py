"""Measuring a limb's probes against a surface, with as few look-ups as will do."""

from jostle._body.proxy.layout import HAND_OUTLINE, HAND_PROBES, MIDDLE_PROBE, PROBE_START
from jostle._body.proxy.surface import box_distance, distance, refresh, to_part
from jostle._contact.solver.relations import EFFECTOR, SURFACE_PART
from jostle._contact.solver.state import FAR
from jostle._core.compiled import routine
from jostle._core.vec import ZERO, Record, Vec, dot, length, put, sub, vec

PERFORMER, CHARACTER = range(2)

_HAND_OUTLINE = sum(1 << probe for probe in HAND_OUTLINE)
_ARM_OUTLINE = 0b101011
_FLAT = 0.006  # this near to where it was measured, a surface is taken to be a plane


@routine
def probe_gaps(s: Record, o: Record, body: int, r: int, ranges: Vec, count: int) -> float:
    """Measure a relation's first `count` probes into `s.probe_gap` and `s.probe_normal`.

    `ranges` says which matter: all within its first gap, none beyond its last, and between those
    the ones within its second of the nearest. The others may get `FAR`. Returns the least gap; if
    that is `FAR`, nothing was measured. Earlier look-ups in `s.queries` are used again, so clear
    `s.queries.probes[r]` when the surface is another.
    """
    effector, part = EFFECTOR[r], SURFACE_PART[r]
    always, band, within = ranges
    proxy, probes = s.target_proxy, s.target.probe
    owner, pose, surface = o.target_proxy, o.copy.pose, o.target
    if body == PERFORMER:
        proxy, probes = s.source_proxy, s.source.probe
        owner, pose, surface = o.source_proxy, o.copy.performed, o.source
    middle = to_part(pose, part, vec(probes, PROBE_START[effector] + MIDDLE_PROBE[effector]))
    if box_distance(surface, part, middle) > within + proxy.extent[effector]:
        return FAR
    refresh(owner, pose, surface, part)
    queries = s.queries
    wanted = -1 if s.whole_hands else _HAND_OUTLINE if count == HAND_PROBES else _ARM_OUTLINE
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
        point, cached = to_part(pose, part, known_at), False
        if queries.probes[r] >> k & 1:
            shift = sub(point, vec(queries.at[r], k))
            known = queries.distance[r, k] - length(shift)
            if known > reach:
                continue
            cached = dot(shift, shift) < _FLAT**2
        if not cached:
            known = box_distance(surface, part, point)
            if known > reach:
                continue
            queries.distance[r, k], direction = distance(surface, part, point)
            put(queries.at[r], k, point)
            put(queries.direction[r], k, direction)
            queries.probes[r] |= 1 << k
        direction = vec(queries.direction[r], k)
        known = queries.distance[r, k] + dot(direction, sub(point, vec(queries.at[r], k)))
        s.probe_gap[k] = known - proxy.probe_radius[i]
        put(s.probe_normal, k, direction)
        least = min(least, s.probe_gap[k])
    return least

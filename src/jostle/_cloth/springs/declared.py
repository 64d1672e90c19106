"""A link with a VRM's settings, stepped as `VRMC_springBone` 1.0 describes.

That description loses a share of the speed in each frame, whatever its length. It is followed
exactly at 60 steps a second, and a shorter step loses the same share in the same time.
"""

import math

from jostle._cloth.springs.state import Springs
from jostle._core.compiled import routine
from jostle._core.vec import (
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
    unit,
    vec,
)

RATE = 60.0


@routine
def follow_settings(s: Springs, link: Record, rest_way: Vec, h: float, calm: float) -> None:
    """Set its `way` and `velocity`. Its joint is in place, and at rest it points `rest_way`."""
    head, tail = vec(s.joints[link.joint].place, 0), vec(link.tail, 0)
    velocity = vec(link.velocity, 0)
    if link.centre >= 0:
        centre = s.joints[link.centre]
        turn = multiply(quat(centre.frame, 0), inverse(quat(centre.old_frame, 0)))
        tail = add(vec(centre.place, 0), rotate(turn, sub(tail, vec(centre.old_place, 0))))
        velocity = rotate(turn, velocity)
    kept = math.pow(1.0 - link.drag, h * RATE)
    gain = (1.0 - kept) / link.drag if link.drag > 1e-6 else h * RATE
    force = along(vec(link.pull, 0), rest_way, link.stiffness)
    velocity = along(scale(velocity, kept * math.exp(-calm * h)), force, gain)
    way = _towards(head, along(tail, velocity, h), rest_way)
    for k in range(link.colliders[0], link.colliders[1]):
        at = along(head, way, link.length)
        gap, out = _gap(s.colliders[k], s.joints[s.colliders[k].joint], at)
        if gap < link.radius:
            way = _towards(head, along(at, out, link.radius - gap), way)
    lowest = min((s.whole[0].floor + link.radius - head[1]) / link.length, 0.0)
    if way[1] < lowest:
        level = unit((way[0] + 1e-9, 0.0, way[2]))
        way = along((0.0, lowest, 0.0), level, math.sqrt(1.0 - lowest * lowest))
    put(link.way, 0, way)
    put(link.velocity, 0, scale(sub(along(head, way, link.length), tail), 1.0 / h))


@routine
def _towards(head: Vec, point: Vec, otherwise: Vec) -> Vec:
    return unit(sub(point, head)) if length(sub(point, head)) > 1e-9 else otherwise


@routine
def _gap(collider: Record, joint: Record, point: Vec) -> tuple[float, Vec]:
    """How far a point is on the allowed side, and the way to that side."""
    frame = quat(joint.frame, 0)
    away = sub(point, add(vec(joint.place, 0), rotate(frame, vec(collider.start, 0))))
    if collider.is_plane:
        normal = rotate(frame, vec(collider.normal, 0))
        return dot(away, normal), normal
    axis = rotate(frame, sub(vec(collider.end, 0), vec(collider.start, 0)))
    away = along(away, axis, -min(max(dot(away, axis) / (dot(axis, axis) + 1e-30), 0.0), 1.0))
    side = -1.0 if collider.is_inside else 1.0
    return side * (length(away) - collider.radius), scale(unit(away), side)

"""How links with our own settings move until they meet something.

Their tails are equal masses on rods (Müller et al., "Position Based Dynamics", 2007), so a chain
swings as a whole and a wave runs down it.
"""

import math

from jostle._cloth.springs.state import Springs
from jostle._core.compiled import routine
from jostle._core.vec import (
    Record,
    add,
    along,
    length,
    put,
    quat,
    rotate,
    scale,
    sub,
    unit,
    vec,
)

_SWEEPS = 4
_BENDING = 14.0  # per second: damping between neighbours, which takes out ripples
_TIE = 120.0  # per second squared
_SLACK = (0.6, 1.05)  # of a tie's length, between which it does nothing
_YIELD_S = 0.04  # a link takes this long to pick up the speed of what pushes it, so is not flung


@routine
def fall(s: Springs, h: float, calm: float) -> None:
    """Set each `way` to where the link goes in a step."""
    links, joints = s.links, s.joints
    for k in range(len(links)):
        if not links[k].is_declared:
            _accelerate(s, links[k], h, calm)
    for k in range(len(s.ties)):
        one, other = links[s.ties[k].links[0]], links[s.ties[k].links[1]]
        apart, made = sub(vec(other.tail, 0), vec(one.tail, 0)), s.ties[k].length
        excess = length(apart) - min(max(length(apart), _SLACK[0] * made), _SLACK[1] * made)
        put(one.velocity, 0, along(vec(one.velocity, 0), unit(apart), _TIE * excess * h))
        put(other.velocity, 0, along(vec(other.velocity, 0), unit(apart), -_TIE * excess * h))
    for k in range(len(links)):
        link = links[k]
        put(link.start, 0, vec(link.tail, 0))
        put(link.free, 0, along(vec(link.tail, 0), vec(link.velocity, 0), h))
        put(link.offset, 0, vec(joints[link.joint].place, 0))
        if link.parent >= 0:
            above = links[link.parent]
            joint = joints[above.joint]
            end = rotate(quat(joint.frame, 0), scale(vec(above.axis, 0), above.length))
            put(link.offset, 0, sub(vec(link.offset, 0), add(vec(joint.place, 0), end)))
    for sweep in range(2 * _SWEEPS + 1):
        for k in range(len(links)):
            link = links[len(links) - 1 - k if sweep % 2 else k]
            if not link.is_declared:
                _keep_length(links, link)


@routine
def _accelerate(s: Springs, link: Record, h: float, calm: float) -> None:
    root = s.joints[link.root]
    carried = scale(sub(vec(root.place, 0), vec(root.old_place, 0)), 1.0 / h)
    velocity = scale(vec(link.velocity, 0), math.exp(-link.air * h))
    velocity = along(carried, sub(velocity, carried), math.exp(-(link.damping + calm) * h))
    # Its shape is held by a couple, so that the links above feel only its weight.
    kick = scale(rotate(quat(s.joints[root.parent].frame, 0), vec(link.hold, 0)), link.load * h)
    if link.parent >= 0:
        above = s.links[link.parent]
        kick = along(kick, sub(vec(above.velocity, 0), velocity), _BENDING * h)
        put(above.velocity, 0, sub(vec(above.velocity, 0), kick))
    put(link.velocity, 0, add(velocity, (kick[0], kick[1] - s.whole[0].gravity * h, kick[2])))


@routine
def _keep_length(links: Record, link: Record) -> None:
    head = vec(link.offset, 0)
    if link.parent >= 0:
        head = add(head, vec(links[link.parent].free, 0))
    rod = sub(vec(link.free, 0), head)
    if length(rod) > 1e-9:
        put(link.way, 0, unit(rod))
    excess = length(rod) - link.length
    if link.parent >= 0:
        excess *= 0.5
        above = links[link.parent]
        put(above.free, 0, along(vec(above.free, 0), vec(link.way, 0), excess))
    put(link.free, 0, along(vec(link.free, 0), vec(link.way, 0), -excess))


@routine
def keep_speed(s: Springs, h: float) -> None:
    """Set each `velocity` from where the step ended."""
    share = 1.0 - math.exp(-h / _YIELD_S)
    for k in range(len(s.links)):
        link = s.links[k]
        if not link.is_declared:
            free = vec(link.free, 0)
            gone = along(sub(free, vec(link.start, 0)), sub(vec(link.tail, 0), free), share)
            put(link.velocity, 0, scale(gone, 1.0 / h))

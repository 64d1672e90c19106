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
    multiply,
    put,
    quat,
    rotate,
    scale,
    sub,
    unit,
    vec,
)

_SWEEPS = 4
_RIPPLES = 14.0  # per second: damping between neighbours, which takes out ripples
_TIE = 120.0  # per second squared
_HARDEST_TIE = 0.6  # gravities, so that a panel that is kicked up does not lift the whole skirt
_SLACK = (0.6, 1.05)  # of a tie's length, between which it does nothing
_YIELD_S = 0.04  # a link takes this long to pick up the speed of what pushes it, so is not flung


@routine
def fall(s: Springs, h: float, calm: float) -> None:
    """Set each `way` to where the link goes in a step."""
    links, joints = s.links, s.joints
    for k in range(len(links)):
        if not links[k].is_declared:
            _accelerate(links, joints, links[k], s.whole[0].gravity, h, calm)
    for k in range(len(s.ties)):
        one, other = links[s.ties[k].links[0]], links[s.ties[k].links[1]]
        apart, made = sub(vec(other.tail, 0), vec(one.tail, 0)), s.ties[k].length
        excess = length(apart) - min(max(length(apart), _SLACK[0] * made), _SLACK[1] * made)
        most = _HARDEST_TIE * s.whole[0].gravity
        pull = h * min(max(_TIE * excess, -most), most)
        put(one.velocity, 0, along(vec(one.velocity, 0), unit(apart), pull))
        put(other.velocity, 0, along(vec(other.velocity, 0), unit(apart), -pull))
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
def _accelerate(
    links: Record, joints: Record, link: Record, gravity: float, h: float, calm: float
) -> None:
    root = joints[link.root]
    carried = scale(sub(vec(root.place, 0), vec(root.old_place, 0)), 1.0 / h)
    velocity = scale(vec(link.velocity, 0), math.exp(-link.air * h))
    velocity = along(carried, sub(velocity, carried), math.exp(-(link.damping + calm) * h))
    # Its shape is held by a couple, so that the links above feel only its weight.
    kick = scale(rotate(quat(joints[root.parent].frame, 0), vec(link.hold, 0)), link.load * h)
    if link.parent >= 0:
        above, joint = links[link.parent], joints[link.joint]
        straight = multiply(quat(joints[joint.parent].frame, 0), quat(link.rest, 0))
        axis = vec(link.axis, 0)
        unbend = scale(
            sub(rotate(straight, axis), rotate(quat(joint.frame, 0), axis)), link.bending * h
        )
        kick = along(add(kick, unbend), sub(vec(above.velocity, 0), velocity), _RIPPLES * h)
        back = scale(unbend, min(link.length / above.length, 1.0))
        put(above.velocity, 0, sub(vec(above.velocity, 0), add(kick, back)))
        if above.parent >= 0:
            put(links[above.parent].velocity, 0, add(vec(links[above.parent].velocity, 0), back))
    put(link.velocity, 0, add(velocity, (kick[0], kick[1] - gravity * h, kick[2])))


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
def keep_speed(links: Record, h: float) -> None:
    """Set each `velocity` from where the step ended."""
    share = 1.0 - math.exp(-h / _YIELD_S)
    for k in range(len(links)):
        link = links[k]
        if not link.is_declared:
            free = vec(link.free, 0)
            gone = along(sub(free, vec(link.start, 0)), sub(vec(link.tail, 0), free), share)
            put(link.velocity, 0, scale(gone, 1.0 / h))

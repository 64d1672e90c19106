"""Where a set takes a body in a frame. A file's is planned ahead, and a stream's as it comes."""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._contact.solver.kinematics import bend_pose
from jostle._contact.solver.surfaces import CHARACTER, out_of
from jostle._core.compiled import routine
from jostle._core.vec import (
    NO_TURN,
    ZERO,
    Record,
    Vec,
    add,
    along,
    basis,
    between,
    cross,
    dot,
    from_rotvec,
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

SEAT, THIGHS, BACK, CROWN, KNEES = range(5)
"""What can rest on a set, besides hands and feet. The right knee follows the left."""
RESTS = KNEES + 2

ROUTE = np.dtype(
    [
        ("lead", "f8", (1, 3)),  # added to the copied pose
        # For each foot: what the performer's stands on, in its heights, from which its scaled
        # steps are measured; where that is for the character; and how it is tilted there.
        ("level", "f8", (2, 3)),
        ("foothold", "f8", (2, 3)),
        ("tilt", "f8", (2, 4)),
        ("rests", "f8", (RESTS,)),  # how far each of the performer's touches the set, up to 1
        ("seated", "f8"),  # how far the hips keep to the lead, and the legs make up for it
        ("standoff", "f8"),  # the gap of the seat's proxy when the real skin and thighs rest
    ],
    align=True,
)


def level_route(*shape: int) -> Record:
    """Over a bare floor."""
    route = np.zeros(shape, ROUTE)
    route["tilt"] = NO_TURN
    return route


@routine
def take_route(s: Record, ground: Record) -> None:
    """Shift the copied pose, and bend its legs to their footholds.

    That is then the pose to correct, so a high step or a low seat costs the solver nothing.
    """
    pose, route, is_bent = s.copy.pose, s.route[0], False
    shift = add(vec(s.shift, 0), vec(route.lead, 0))
    for slot in range(s.copy.target.count):
        put(pose.at, slot, add(vec(pose.at, slot), shift))
    for side in range(2):
        ankle = vec(pose.at, slots.FOOT + slots.LIMB * side)
        hold = along(vec(route.foothold, side), vec(route.level, side), -s.copy.stride)
        put(s.plants.copied, side, sub(ankle, vec(route.lead, 0)))
        step = sub(out_of(s, ground, CHARACTER, hold), vec(route.lead, 0))
        if step != ZERO:
            _bend_leg(s, slots.THIGH + slots.LIMB * side, add(ankle, step))
            is_bent = True
    if is_bent:
        bend_pose(s.copy.target, pose, s.bend[:0])


@routine
def _bend_leg(s: Record, thigh: int, goal: Vec) -> None:
    """Set its joints' own turns. The knee keeps its plane, and the foot its turn in the world."""
    pose, parent = s.copy.pose, s.copy.target.parent
    hip, knee = vec(pose.at, thigh), vec(pose.at, thigh + 1)
    upper, lower, line = sub(knee, hip), sub(vec(pose.at, thigh + 2), knee), sub(goal, hip)
    sizes, normal = length(upper) * length(lower), cross(upper, lower)
    hinge = unit(along(normal, rotate(quat(pose.turn, thigh), basis(0)), 0.3 * sizes))
    bend = math.atan2(dot(normal, hinge), dot(upper, lower))
    cosine = (dot(line, line) - dot(upper, upper) - dot(lower, lower)) / (2.0 * sizes)
    # A knee that is nearly straight would snap, so the last of its reach is left to the solver.
    straightest = math.cos(min(max(bend, 0.0), s.tuning.straightest_knee))
    more = math.acos(min(max(cosine, -0.9), straightest)) - abs(bend)
    folding = from_rotvec(scale(hinge, more))
    swing = between(unit(add(upper, rotate(folding, lower))), unit(line))
    turns = (
        multiply(swing, quat(pose.turn, thigh)),
        multiply(swing, multiply(folding, quat(pose.turn, thigh + 1))),
        quat(pose.turn, thigh + 2),
    )
    for k in range(3):
        above = quat(pose.turn, parent[thigh]) if k == 0 else turns[k - 1]
        put(pose.local, thigh + k, multiply(inverse(above), turns[k]))

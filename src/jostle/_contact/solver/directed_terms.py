"""Terms for what is directed and not performed: a limb's place, its swivel and its hand's shape."""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy.layout import CARRIER, FOOT, HAND, PROBE_START, SIDE, THIGH, UPPER_ARM
from jostle._body.proxy.surface import to_world
from jostle._contact.solver.contacts import probes_of
from jostle._contact.solver.dofs import DOFS, FIRST_TRUNK_DOF, FREE, HINGE, KIND, WIDTH, WORLD
from jostle._contact.solver.least_squares import (
    add_row,
    build_row,
    huber,
    involve,
    pull_all_ways,
    weight_for,
)
from jostle._contact.solver.surfaces import CHARACTER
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
    to_rotvec,
    twist_angle,
    unit,
    vec,
)

_REACH = np.dtype(
    [
        ("effector", "i4"),
        ("probes", "i4"),  # a bit for each, of those whose middle goes to the goal; 0 is the joint
        ("body", "i4"),  # whose slot the goal rides, or -1 for the world
        ("slot", "i4"),
        ("holds", "i4"),  # if it only keeps the effector where it is
        ("force", "f4"),
        ("turning", "f4"),
        ("goal", "f4", (1, 3)),  # in that slot's frame and that body's heights
        ("moved", "f4", (1, 3)),  # in the world, from where the limb would have been
        ("own_way", "f4", (2, 3)),  # in the effector's frame; each is to point the `wanted_way`
        ("wanted_way", "f4", (2, 3)),
    ],
    align=True,
)

DIRECTION = np.dtype(
    [
        ("reaches", _REACH, (12,)),
        ("reach_count", "i4"),
        ("swivel", "f4", (4, 3)),  # in the world: left knee, right knee, left elbow, right elbow
        ("swivel_force", "f4", (4,)),
        ("fingers", "f4", (2, slots.HAND_SLOTS, 4)),  # their slots' own turns
        ("shaping", "f4", (2,)),  # how far each hand takes those
        ("firmness", "f4", (2,)),  # and how far it then resists any other term
    ],
    align=True,
)
"""What is asked of a body in a frame. All zeros ask nothing."""


@routine
def shape_hands(s: Record) -> None:
    """Put the directed shapes on the copied pose."""
    direction, local = s.direction[0], s.copy.pose.local
    for side in range(2):
        for k in range(slots.HAND_SLOTS if direction.shaping[side] > 0.0 else 0):
            slot = slots.FINGERS + slots.HAND_SLOTS * side + k
            if s.copy.target.real[slot]:
                own = quat(local, slot)
                turn = to_rotvec(multiply(quat(direction.fingers[side], k), inverse(own)))
                put(local, slot, multiply(from_rotvec(scale(turn, direction.shaping[side])), own))


@routine
def limb_force(s: Record, limb: int) -> float:
    """How far a limb is directed to a place: the left leg, the right, and then the arms."""
    force, first = 0.0, (THIGH if limb < 2 else UPPER_ARM) + SIDE * (limb % 2)
    for k in range(s.direction[0].reach_count):
        reach = s.direction[0].reaches[k]
        force += reach.force if first <= reach.effector < first + SIDE and not reach.holds else 0.0
    return min(force, 1.0)


@routine
def _upper_slot(limb: int) -> int:
    return (slots.THIGH if limb < 2 else slots.UPPER_ARM) + slots.LIMB * (limb % 2)


@routine
def direct_joints(s: Record) -> None:
    """A directed limb is not correcting a pose, so it goes freely, and anywhere that it can.
    Otherwise the collarbone and the trunk would take their share of a long way."""
    joints, tuning = s.joints, s.tuning
    for limb in range(4):
        force, upper = limb_force(s, limb), _upper_slot(limb)
        slack = force * tuning.directed_slack
        for d in range(FIRST_TRUNK_DOF if slack + s.slack[limb] > 0.0 else 0):
            slot, low, high = joints.slot[d], joints.low[d], joints.high[d]
            is_twist = limb >= 2 and slot == upper + 2 and KIND[d] == FREE
            if is_twist or slot == upper or slot == upper + 1:
                joints.posture_weight[d] *= (1.0 - slack) / (1.0 - s.slack[limb])
            if limb >= 2 and slot == upper:
                low, high = -tuning.directed_swing, tuning.directed_swing
            elif slot == upper + 1 and KIND[d] == HINGE:
                low += tuning.directed_bend
            elif is_twist:
                twist = twist_angle(quat(joints.copied, slot), vec(joints.axis, d))
                low = min(-tuning.directed_twist - twist, 0.0)
                high = max(tuning.directed_twist - twist, 0.0)
            joints.low[d] += force * (low - joints.low[d])
            joints.high[d] += force * (high - joints.high[d])
        s.slack[limb] = slack
    for side in range(2):
        firmness, count = s.direction[0].firmness[side], (DOFS - WIDTH) // 2
        for d in range(count if firmness > 0.0 else 0):
            joints.low[WIDTH + count * side + d] *= 1.0 - firmness
            joints.high[WIDTH + count * side + d] *= 1.0 - firmness


@routine
def direct_plants(s: Record, ground: Record) -> None:
    """A directed foot takes its plant along."""
    for k in range(s.direction[0].reach_count):
        reach = s.direction[0].reaches[k]
        if reach.effector == FOOT or reach.effector == FOOT + SIDE:
            limb = int(reach.effector > FOOT)
            moved = rotate(inverse(quat(ground.turn, CHARACTER)), vec(reach.moved, 0))
            put(s.plants.goal, limb, along(vec(s.plants.goal, limb), moved, reach.force))
            s.plants.height[limb] += reach.force * moved[1]
            if reach.body >= 0:  # or it would be forced through what it rests on
                s.plants.hold[limb] *= 1.0 - reach.force


@routine
def _point_along(s: Record, a: int, b: int, own: Vec, wanted: Vec, weight: float) -> None:
    """Add a goal for one axis of a, which stays free to spin about it."""
    excess = to_rotvec(between(wanted, own))
    for axis in range(3):
        build_row(s, a, b, ZERO, along(basis(axis), own, -own[axis]), 0.0)
        add_row(s.system, excess[axis], weight, 0.0)


@routine
def _reach_terms(s: Record, bodies: Record, reach: Record) -> None:
    tuning, slot, first = s.tuning, CARRIER[reach.effector], PROBE_START[reach.effector]
    point, count = ZERO, 0.0
    for k in range(probes_of(reach.effector)):
        if reach.probes >> k & 1:
            point, count = add(point, vec(s.target.probe, first + k)), count + 1.0
    point = scale(point, 1.0 / count) if count > 0.0 else vec(s.copy.pose.at, slot)
    goal, turn, mover = vec(reach.goal, 0), NO_TURN, WORLD
    if reach.body >= 0:
        o = bodies[reach.body]
        size, turn = (
            o.height_m[CHARACTER] / s.height_m[CHARACTER],
            quat(o.copy.pose.turn, reach.slot),
        )
        goal = scale(to_world(o.copy.pose, reach.slot, goal), size)
        mover = reach.slot if reach.body == s.index else WORLD
    error = sub(point, goal)
    weight = weight_for(reach.force, tuning.reach_weight) * huber(length(error), tuning.reach_delta)
    is_leg = reach.effector < UPPER_ARM
    involve(s.system, 1.0 if is_leg else s.help[int(reach.effector > HAND)])
    weight *= tuning.stance_weight if is_leg else 1.0
    pull_all_ways(s, slot, point, mover, error, weight)
    involve(s.system, 0.0)
    weight = weight_for(reach.turning, tuning.turning_weight) * tuning.facing_lever**2
    for k in range(2):
        if length(vec(reach.own_way, k)) > 0.0:
            own = rotate(quat(s.copy.pose.turn, slot), vec(reach.own_way, k))
            wanted, share = rotate(turn, vec(reach.wanted_way, k)), 1.0
            if k == 1 and length(vec(reach.own_way, 0)) > 0.0:
                # Fingers point that way as nearly as they can while the pad lies on its place.
                facing = rotate(turn, vec(reach.wanted_way, 0))
                wanted = unit(along(wanted, facing, -dot(wanted, facing)))
                rise = dot(vec(reach.own_way, 0), vec(reach.own_way, 1))
                wanted = along(scale(wanted, math.sqrt(max(1.0 - rise**2, 0.0))), facing, rise)
                share = tuning.pointing_share
            _point_along(s, slot, mover, unit(own), unit(wanted), weight * share)


@routine
def _swivel_terms(s: Record, limb: int) -> None:
    """Swing an elbow or a knee about the line through the two ends of its limb."""
    pose, side, upper = s.copy.pose, limb % 2, _upper_slot(limb)
    line = unit(sub(vec(pose.at, upper + 2), vec(pose.at, upper)))
    # A straight limb has no bend to go by, so lean on the way that its hinge would open.
    hinge = basis(0) if limb < 2 else scale(basis(1), 2.0 * side - 1.0)
    own = cross(line, rotate(quat(pose.turn, upper), hinge))
    own = along(own, unit(sub(vec(pose.at, upper + 1), vec(pose.at, upper))), 3.0)
    own, wanted = unit(along(own, line, -dot(own, line))), vec(s.direction[0].swivel, limb)
    sine, cosine = dot(cross(wanted, own), line), dot(wanted, own)
    weight = weight_for(s.direction[0].swivel_force[limb], s.tuning.swivel_weight)
    weight *= s.joints.posture_weight[s.joints.first[upper]] / (1.0 - s.slack[limb])
    weight *= min(2.0 * (sine**2 + cosine**2), 1.0)
    involve(s.system, 1.0)
    build_row(s, upper, s.copy.target.parent[upper], ZERO, line, 0.0)
    add_row(s.system, math.atan2(sine, cosine), weight, 0.0)


@routine
def directed_terms(s: Record, bodies: Record) -> None:
    """Add the rows of the body's stage."""
    for side in range(2):
        s.help[side] = max(s.help[side], s.tuning.directed_help * limb_force(s, 2 + side))
    for k in range(s.direction[0].reach_count):
        _reach_terms(s, bodies, s.direction[0].reaches[k])
    for limb in range(4):
        if s.direction[0].swivel_force[limb] > 0.0:
            _swivel_terms(s, limb)

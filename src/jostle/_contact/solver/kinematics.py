"""The corrected pose: limits for this frame, and forward kinematics with derivatives."""

import math

from jostle._body.armature import HIPS
from jostle._contact.solver.dofs import (
    ANKLE,
    BODY,
    BOUNDED,
    FINGERS,
    FIRST_SHIFT_DOF,
    HINGE,
    KIND,
    MOST_DORSIFLEXION,
    MOST_ROLL,
    ROLL,
    WIDTH,
)
from jostle._core.compiled import routine
from jostle._core.vec import (
    NO_TURN,
    ZERO,
    Record,
    add,
    along,
    basis,
    between,
    cross,
    dot,
    from_rotvec,
    inverse,
    multiply,
    put,
    quat,
    rotate,
    to_rotvec,
    unit,
    vec,
)


@routine
def bend_pose(armature: Record, pose: Record, bend: Record) -> None:
    """Turn the first slots by these rotation vectors, each in the world. The rest go along."""
    for k in range(armature.count):
        slot = armature.order[k]
        parent, above = armature.parent[slot], NO_TURN
        if parent >= 0:
            above = quat(pose.turn, parent)
            put(pose.at, slot, add(vec(pose.at, parent), rotate(above, vec(armature.offset, slot))))
        if slot < len(bend) and armature.real[slot]:
            turn = multiply(from_rotvec(vec(bend, slot)), quat(pose.turn, slot))
            put(pose.local, slot, multiply(inverse(above), turn))
        put(pose.turn, slot, multiply(above, quat(pose.local, slot)))


@routine
def start_from_copy(joints: Record, armature: Record, pose: Record, first: int, last: int) -> None:
    """Take the pose as the one to correct. A joint that the performer bent past a limit may
    stay there, and go no further. Only the DoFs from `first` up to `last` get limits."""
    for slot in range(armature.count):
        put(joints.copied, slot, quat(pose.local, slot))
    put(joints.copied_hips, 0, vec(pose.at, HIPS))
    for d in range(first, last):
        slot, axis, angle = joints.slot[d], vec(joints.rest_axis, d), 0.0
        if slot >= 0 and KIND[d] == HINGE:
            # Bend in the plane that the limb is bent in. A straight limb has none, so lean on
            # the anatomical one.
            straight = vec(armature.direction, slot)
            bent = rotate(quat(pose.local, slot), straight)
            normal = cross(straight, bent)
            axis = unit(along(axis, normal, 3.0 if dot(normal, axis) > 0.0 else 0.0))
            angle = math.atan2(dot(normal, axis), dot(straight, bent))
        elif slot >= 0 and KIND[d] == BOUNDED:
            # Measure a wrist or knuckle apart from its twist, about axes that twist with it.
            local = quat(pose.local, slot)
            swing = between(basis(0), rotate(local, basis(0)))
            size = math.hypot(local[0], local[3]) + 1e-12
            axis = rotate((local[0] / size, 0.0, 0.0, local[3] / size), axis)
            angle = dot(to_rotvec(swing), axis)
        put(joints.axis, d, axis)
        joints.copied_angle[d] = angle
        low, high = joints.range[d, 0], joints.range[d, 1]
        joints.low[d], joints.high[d] = min(low - angle, 0.0), max(high - angle, 0.0)
        if slot >= 0 and KIND[d] == ANKLE:
            # A foot keeps its turn in the world, which folds the ankle as the hips are lowered.
            raised = -dot(to_rotvec(quat(pose.local, slot)), axis)
            joints.low[d] = max(low, min(raised - MOST_DORSIFLEXION, 0.0))
        elif slot >= 0 and KIND[d] == ROLL:
            rolled = dot(to_rotvec(quat(pose.local, slot)), axis)
            joints.low[d] = max(low, min(-MOST_ROLL - rolled, 0.0))
            joints.high[d] = min(high, max(MOST_ROLL - rolled, 0.0))


@routine
def apply_correction(joints: Record, armature: Record, pose: Record, stage: int) -> None:
    """Pose the slots that a stage moves, and find how each DoF moves them."""
    for rank in range(armature.count):
        slot = armature.order[rank]
        if stage == FINGERS and not joints.in_fingers[slot]:
            continue
        parent = armature.parent[slot]
        if parent >= 0:
            above = quat(pose.turn, parent)
            at = add(vec(pose.at, parent), rotate(above, vec(armature.offset, slot)))
        else:
            above = NO_TURN
            at = vec(joints.copied_hips, 0)
            for k in range(3):
                at = along(at, basis(k), joints.value[FIRST_SHIFT_DOF + k])
                joints.screw[BODY, 3 + k, FIRST_SHIFT_DOF + k] = 1.0
        first, last = joints.first[slot], joints.last[slot]
        if last > first:
            turn = ZERO
            for d in range(first, last):
                turn = along(turn, vec(joints.axis, d), joints.value[d])
            put(pose.local, slot, multiply(from_rotvec(turn), quat(joints.copied, slot)))
            for d in range(first, last):
                # The left Jacobian of the exponential map, to second order.
                once = cross(turn, vec(joints.axis, d))
                axis = along(along(vec(joints.axis, d), once, 0.5), cross(turn, once), 1.0 / 6.0)
                angular = rotate(above, axis)
                linear, own, place = cross(at, angular), int(d >= WIDTH), d - WIDTH * (d >= WIDTH)
                for k in range(3):
                    joints.screw[own, k, place] = angular[k]
                    joints.screw[own, 3 + k, place] = linear[k]
        put(pose.at, slot, at)
        put(pose.turn, slot, multiply(above, quat(pose.local, slot)))

"""Fingers closing round the hand that they grip.

Each finger starts open and bends all its joints together. When a bone meets the other hand, the
joints up to it stop and the rest go on. Nothing is kept from the frame before, so a finger cannot
be caught inside the other hand, as one that is only pushed out can.
"""

from jostle._body import armature as slots
from jostle._body.proxy.layout import FINGER_PROBES, HAND, PROBE_START, SIDE
from jostle._body.proxy.surface import to_world
from jostle._contact.solver.dofs import HAND_DOFS, WIDTH
from jostle._contact.solver.hands import CLASPED, PRESSED
from jostle._contact.solver.surfaces import CHARACTER, FAR, into, unit_of
from jostle._core.compiled import routine
from jostle._core.vec import (
    ZERO,
    Record,
    Vec,
    add,
    along,
    dot,
    fade,
    from_rotvec,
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

_STEPS = 10


@routine
def _across_palm(proxy: Record, first: int, point: Vec) -> tuple[Vec, float]:
    """The centre and radius of a row of the palm's probes, where it passes a point."""
    middle = vec(proxy.probe_offset, first + 1)
    outer = first if point[2] > middle[2] else first + 2
    edge = sub(vec(proxy.probe_offset, outer), middle)
    share = min(max((point[2] - middle[2]) * edge[2] / (edge[2] ** 2 + 1e-12), 0.0), 1.0)
    radius = proxy.probe_radius[first + 1]
    return along(middle, edge, share), radius + share * (proxy.probe_radius[outer] - radius)


@routine
def _from_cone(point: Vec, a: tuple[Vec, float], b: tuple[Vec, float]) -> tuple[float, Vec]:
    """The gap and the way out, from two spheres and all between them."""
    axis = sub(b[0], a[0])
    share = min(max(dot(sub(point, a[0]), axis) / (dot(axis, axis) + 1e-12), 0.0), 1.0)
    away = sub(point, along(a[0], axis, share))
    return length(away) - a[1] - share * (b[1] - a[1]), unit(away)


@routine
def palm_distance(proxy: Record, part: int, point: Vec) -> tuple[float, Vec]:
    """The gap and the way out, from a palm as one solid slab. All is in the hand's frame."""
    heel = PROBE_START[part] + FINGER_PROBES
    is_near_heel = abs(point[0]) < abs(proxy.probe_offset[heel + 4, 0]) or (
        point[0] * proxy.probe_offset[heel + 4, 0] < 0.0
    )
    end = _across_palm(proxy, heel if is_near_heel else heel + 6, point)
    return _from_cone(point, _across_palm(proxy, heel + 3, point), end)


@routine
def _gap_to(s: Record, o: Record, row: Record, point: Vec) -> float:
    """From a world point to the other hand's palm and wrist."""
    size, proxy = unit_of(s, row, CHARACTER), o.target_proxy
    wrist, world = PROBE_START[row.part] - 1, scale(point, 1.0 / size)
    near = (vec(o.target.probe, wrist), proxy.probe_radius[wrist] + 0.0)
    far = (vec(o.target.probe, wrist - 2), proxy.probe_radius[wrist - 2] + 0.0)
    local = scale(into(s, row, CHARACTER, point), 1.0 / size)
    return size * min(palm_distance(proxy, row.part, local)[0], _from_cone(world, near, far)[0])


@routine
def _bend_finger(s: Record, side: int, knuckle: int, closed: Vec) -> None:
    """Pose a finger with each joint so far closed, and note those angles in `hand.grip`."""
    hand, joints, pose, armature = s.hands[side], s.joints, s.copy.pose, s.copy.target
    for slot in range(knuckle, knuckle + 3):
        parent, turn = armature.parent[slot], ZERO
        for d in range(joints.first[slot], joints.last[slot]):
            k = d - WIDTH - HAND_DOFS * side
            angle = hand.shapes[PRESSED, k]
            hand.grip[k] = angle + closed[slot - knuckle] * (hand.shapes[CLASPED, k] - angle)
            turn = along(turn, vec(joints.axis, d), hand.grip[k] - joints.copied_angle[d])
        above, local = quat(pose.turn, parent), quat(joints.copied, slot)
        put(pose.at, slot, add(vec(pose.at, parent), rotate(above, vec(armature.offset, slot))))
        put(pose.turn, slot, multiply(above, multiply(from_rotvec(turn), local)))


@routine
def _bone_gap(s: Record, o: Record, row: Record, side: int, slot: int) -> float:
    """From a finger's bone to the other hand, by its probes and the points halfway to them."""
    hand, pose, least = s.hands[side], s.copy.pose, FAR
    for k in range(FINGER_PROBES):
        if hand.probe_slot[k] == slot:
            at = to_world(pose, slot, vec(hand.probe_offset, k))
            gap = _gap_to(s, o, row, at)
            if k > 0:  # the ball of the thumb is always pressed on the other's
                gap = min(gap, _gap_to(s, o, row, scale(add(at, vec(pose.at, slot)), 0.5)))
            radius = s.target_proxy.probe_radius[PROBE_START[HAND + SIDE * side] + k]
            least = min(least, gap - radius * (s.tuning.grip_squeeze if k > 0 else 0.0))
    return least


@routine
def _close_finger(s: Record, o: Record, row: Record, side: int, knuckle: int, most: float) -> None:
    # A finger that lies along the other's palm still presses its tip in.
    hooked = most * s.tuning.least_hook
    closed, gaps, moving = (0.0, hooked, hooked), ZERO, 0
    for step in range(_STEPS + 4):
        stride = min(most - closed[2], most / _STEPS) if step > 0 else 0.0
        onward = (stride * (moving <= 0), stride * (moving <= 1), stride * (moving <= 2))
        _bend_finger(s, side, knuckle, add(closed, onward))
        now = (
            _bone_gap(s, o, row, side, knuckle) if moving <= 0 else FAR,
            _bone_gap(s, o, row, side, knuckle + 1) if moving <= 1 else FAR,
            _bone_gap(s, o, row, side, knuckle + 2),
        )
        share, stopped = 1.0, moving
        for k in range(moving, 3 if step > 0 else 0):
            if now[k] < min(gaps[k], 0.0):
                own = max(gaps[k], 0.0) / (gaps[k] - now[k])
                share, stopped = (own, k + 1) if own <= share else (share, stopped)
        closed, moving = along(closed, onward, share), stopped
        gaps = along(gaps, sub(now, gaps), share)
        if moving == 3 or closed[2] >= most:
            break
    _bend_finger(s, side, knuckle, closed)


@routine
def close_fingers(s: Record, bodies: Record, surfaces: Record) -> None:
    """Fill in `hand.grip` for the hands that meet another. Their fingers must be posed again."""
    for side in range(2):
        hand = s.hands[side]
        if hand.meeting > 0.0:
            row, part = surfaces[hand.meets], HAND + SIDE * side
            o, middle = bodies[row.body], PROBE_START[part] + FINGER_PROBES + 4
            gap = (
                _gap_to(s, o, row, vec(s.target.probe, middle))
                - s.target_proxy.probe_radius[middle]
            )
            arrived = fade(gap / s.target_proxy.hand_length, s.tuning.arrived, s.tuning.not_arrived)
            for finger in range(5):
                knuckle = slots.FINGERS + slots.HAND_SLOTS * side + 3 * finger
                _close_finger(s, o, row, side, knuckle, hand.clasp * arrived)

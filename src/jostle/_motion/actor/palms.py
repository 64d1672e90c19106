"""A palm on a point. The figure's arm is aimed, so that the solver keeps it clear of the body, and
the character's is then corrected by the little that is left."""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._body.hand_shapes import SHAPES, angles_of
from jostle._body.places import Atlas
from jostle._body.proxy import layout
from jostle._contact.fit_cache import fit_of
from jostle._contact.rotation_copy import bone_span
from jostle._core import quat as quats
from jostle._core.arrays import Floats
from jostle._core.compiled import bound, realtime, routine
from jostle._core.limbs import Posed, bend_limb, in_world, towards
from jostle._core.vec import (
    NO_TURN,
    UP,
    ZERO,
    Quat,
    Record,
    Vec,
    add,
    along,
    between,
    cross,
    dot,
    fade,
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
from jostle._motion.actor.activity import Activity, Reach
from jostle._motion.actor.blend import LIMB, plan_limb
from jostle._motion.actor.figure import FALLING, HIP_HEIGHT_M, clamp, performer, share_of
from jostle._motion.actor.layer import Cast, Order
from jostle._motion.actor.leaning import elbow_way
from jostle._motion.actor.posing import pose_arm, pose_legs, pose_spine, reach, set_joint
from jostle._motion.actor.stoop import STOOP, lead_gesture, make_room, shoulder_of, stoop, stoop_for
from jostle._motion.actor.travel import velocity_of
from jostle._motion.posture import ARM

_SHAPES = np.array([angles_of(shape) for shape in SHAPES.values()])
_SHAPE_NUMBERS = {name: number for number, name in enumerate(SHAPES, 1)}
_FINGERS, _DOWN, _JOINTS = ARM.stop, (0.0, -1.0, 0.0), 4 + slots.HAND_SLOTS
HAND = np.dtype(
    [
        # The character's arm. Lengths are the figure's.
        *LIMB,
        ("size", "f8"),
        ("from_tpose", "f8", (1, 4)),
        ("palm", "f8", (1, 3)),  # from the wrist, in the T-pose
        ("shoulder", "f8", (1, 3)),  # from the figure's, likewise
        ("lift", "f8"),  # of its hip joints over the figure's
        ("span", "f8"),  # from shoulder to wrist
        ("overhang", "f8"),  # of its head, from 0 for an adult's to 1 for a chibi's
        # The activity's order.
        ("is_asked", "?"),
        ("asked", "f8", (2, 3)),  # the point, and the palm's way
        ("ease_s", "f8"),  # negative for as long as it needs
        ("shape", "i8"),
        # State.
        ("progress", "f8", 2),
        ("seen", "f8", (3, 3)),  # the point as last given; its velocity; and that, had it not cut
        ("lag", "f8", (2, 3)),  # behind a point that has cut to another place, and its rate
        ("goal", "f8", (1, 3)),
        ("way", "f8", (1, 3)),  # its length is how far it counts
        ("shaped", "f8"),
        ("fingers", "f8", _SHAPES.shape[1]),
        ("stoops", "?"),
        ("stoop_s", "f8"),  # how much longer it needs for that
        ("reach", "f8"),  # at ease, from the shoulder to the palm
        ("strain", "f8"),  # taken off that when the character's arm turns out to be at full stretch
        ("room", "f8", 2),  # a spring: how far the head makes way for it
        ("before", "f8", (_JOINTS, 4)),
    ],
    align=True,
)
_REACH_S, _SHAPED_S, _RIDES = 0.5, 0.1, 2


class Palms:
    """The layer that answers the figure's `palms`, and the activity's hands before those."""

    def __init__(self, cast: Cast) -> None:
        self._cast, hands, figure = cast, np.zeros(2, HAND), cast.figure
        self._hands, self._is_asked = (hands[0], hands[1]), False
        self._given: list[Reach | None] = [None, None]
        self._asked = hands["asked"]
        fit, ours = fit_of(cast.character, skin=True), fit_of(performer(), skin=True).armature
        theirs, atlas = fit.armature, Atlas(fit.body, fit.armature, fit.proxy)
        height = theirs.height_m / cast.size
        for side, name in enumerate(("left", "right")):
            hand, arm = hands[side], slots.UPPER_ARM + slots.LIMB * side
            plan_limb(hand, cast.character, arm, (0.0, 2.0 * side - 1.0, 0.0))
            hand["size"], hand["span"] = cast.size, height * bone_span(theirs, slots.UPPER_ARM)
            hand["from_tpose"] = quats.inverse(theirs.tpose.rotations[hand["joints"][2]])
            hand["palm"] = height * atlas.named(f"{name} palm").weighted[0, :3]
            hand["shoulder"] = height * _from_pelvis(theirs.positions, arm)
            hand["shoulder"] -= ours.height_m * _from_pelvis(ours.positions, arm)
        hands["lift"] = height * theirs.positions[slots.THIGH, 1] - HIP_HEIGHT_M
        head_m = 0.5 * height * np.ptp(atlas.grid(layout.HEAD)[0][:, 0])
        hands["overhang"] = np.interp(head_m / hands["span"], (0.4, 0.85), (0.0, 1.0))
        parents, terrain = cast.character.skeleton.parents, cast.rig.core.terrain
        result = Posed(parents, cast.result.rotations, cast.result.translations)
        self.steps = {
            Order.STOOP: bound(_approach, figure, cast.gait, hands, np.zeros(2, STOOP), _SHAPES),
            Order.HANDS: bound(_aim, figure, hands),
            Order.PALMS: bound(_touch, figure, hands, terrain, result),
        }

    def give(self, activity: Activity) -> None:
        orders = activity.left_hand, activity.right_hand
        if not (self._is_asked or orders[0] or orders[1]):
            return
        cast, self._is_asked = self._cast, bool(orders[0] or orders[1])
        for side, order in enumerate(orders):
            hand = self._hands[side]
            if order is not None:
                way = ZERO if order.palm is None else cast.way(order.palm)
                self._asked[side] = cast.seen(order.at), way
            if order is not self._given[side]:
                self._given[side], hand["is_asked"] = order, order is not None
                if order is not None:
                    hand["shape"] = _SHAPE_NUMBERS[order.shape]
                    hand["ease_s"] = -1.0 if order.ease_s is None else order.ease_s / cast.pace


def _from_pelvis(positions: Floats, slot: int) -> Floats:
    return np.asarray(positions[slot] - positions[[slots.THIGH, slots.THIGH + slots.LIMB]].mean(0))


@routine
def _ease(order: Record, hand: Record, dt_s: float) -> None:
    """Its `weight` goes to its `share` from the speed that it has, and gets there exactly."""
    state, share = hand.progress, clamp(order.share, 0.0, 1.0)
    goal = 0.5 - math.sin(math.asin(1.0 - 2.0 * share) / 3.0) if share > 0.0 else 0.0
    if order.ease_s < _SHAPED_S and goal > state[0] - 0.05 - 6.0 * dt_s and state[0] + goal > 0.0:
        state[1] = clamp((goal - state[0]) / dt_s, -14.0, 14.0)
    else:
        most = 1.0 / (
            max(order.ease_s - 0.04, 0.06) if goal > state[0] else _REACH_S + hand.stoop_s
        )
        rate = (goal - state[0]) / max(0.12, dt_s) if 0.0 < share < 1.0 else (share - 0.5) * 1e3
        state[1] += (clamp(rate, -most, most) - state[1]) * share_of(dt_s, 0.03)
    state[0] = clamp(state[0] + state[1] * dt_s, 0.0, 1.0)
    state[1] *= 0.0 < state[0] < 1.0
    order.weight = fade(state[0], 1.0, 0.0)


@routine
def _track(order: Record, hand: Record, is_new: bool, body: Vec, dt_s: float) -> None:
    """The goal keeps up exactly with a point that moves, and goes smoothly to one that cuts."""
    last, velocity = vec(hand.seen, 0), vec(hand.seen, 1)
    at, lag, rate = vec(order.at, 0), vec(hand.lag, 0), vec(hand.lag, 1)
    if order.share <= 0.0:  # a hand that lets go is taken along by its body
        velocity = along(velocity, sub(body, velocity), share_of(dt_s, 0.12))
        at = along(last, velocity, dt_s)
    moved = scale(sub(at, last), 1.0 / dt_s)
    # A point that slows or stops, as a blow does on landing, has not cut.
    slowed = clamp(dot(moved, velocity) / (dot(velocity, velocity) + 1e-9), 0.0, 1.0)
    jolt = min(length(along(moved, velocity, -slowed)), length(sub(moved, vec(hand.seen, 2))))
    if is_new:
        lag, rate, velocity, moved = ZERO, ZERO, ZERO, ZERO
    elif jolt > 1.0 + 30.0 * dt_s:
        lag = along(lag, sub(velocity, moved), dt_s)
    else:
        velocity = moved
    put(hand.seen, 0, at)
    put(hand.seen, 1, velocity)
    put(hand.seen, 2, moved)
    put(hand.goal, 0, add(at, lag))
    decay, drift = math.exp(-14.0 * dt_s), along(rate, lag, 14.0)
    put(hand.lag, 0, scale(along(lag, drift, dt_s), decay))
    put(hand.lag, 1, scale(along(rate, drift, -14.0 * dt_s), decay))


@routine
def _take_order(f: Record, side: int, hand: Record, shapes: Record, body: Vec) -> None:
    order, is_new = f.palms[side], hand.progress[0] == 0.0
    if hand.is_asked and f.state < FALLING:
        order.share, order.ease_s = 1.0, max(hand.ease_s, _SHAPED_S)
        if hand.ease_s < 0.0:
            order.ease_s = _REACH_S + hand.stoop_s
        order.shape, order.stoops = hand.shape, True
        put(order.at, 0, vec(hand.asked, 0))
        put(order.way, 0, vec(hand.asked, 1))
    hand.strain *= not is_new
    hand.reach = 0.93 * hand.span + 0.5 * length(vec(hand.palm, 0)) - hand.strain
    if f.dt_s <= 0.0 or (is_new and order.share <= 0.0):
        return
    _track(order, hand, is_new, body, f.dt_s)
    _ease(order, hand, f.dt_s)
    if order.share > 0.0:
        heed, way = 1.0 if is_new else share_of(f.dt_s, 0.1), vec(hand.way, 0)
        put(hand.way, 0, along(way, sub(unit(vec(order.way, 0)), way), heed))
        hand.shaped += ((order.shape > 0) - hand.shaped) * heed
        hand.stoops = order.stoops
        for k in range(len(hand.fingers) * (order.shape > 0)):
            hand.fingers[k] += (shapes[order.shape - 1, k] - hand.fingers[k]) * heed
    hand.stoop_s *= not is_new


@realtime
def _approach(
    figures: Record, gaits: Record, hands: Record, stoops: Record, shapes: Record
) -> None:
    f, velocity = figures[0], velocity_of(gaits[0].travel)
    lead_gesture(f, stoops[1], hands, abs(velocity))
    bow = lean = turn = sink = total = most = 0.0
    for side in range(2):
        _take_order(f, side, hands[side], shapes, (velocity.imag, 0.0, velocity.real))
        if hands[side].stoops and f.palms[side].weight > 0.0:
            pose_legs(f)
            pose_spine(f)
            # The trunk sets off first, since it is the slower.
            share = fade(hands[side].progress[0], 0.6 if f.palms[side].share > 0.0 else 1.0, 0.0)
            own = stoop_for(f, hands[side], side, vec(hands[side].goal, 0), abs(velocity))
            hands[side].stoop_s = own[0] / 250.0 + 0.5 * own[3]
            need = share * (math.hypot(own[0], own[1]) + 1.0) ** 2
            bow, lean, sink = bow + need * own[0], lean + need * own[1], sink + need * own[3]
            turn, total, most = turn + share * own[2], total + need, max(most, share)
    most /= total + 1e-9
    stoop(f, stoops[0], (most * bow, most * lean, turn, most * sink), 1.0)
    make_room(f, hands)


@routine
def _facing(f: Record, side: int, way: Vec, forearm: Vec) -> Quat:
    """A hand whose palm faces a way. Its fingers go on from the forearm, or up from a wall."""
    sign, left = 1.0 - 2.0 * side, rotate(quat(f.turn, f.joint[slots.UPPER_CHEST]), (1.0, 0.0, 0.0))
    raised = along(cross(way, left), UP, abs(dot(way, left)))
    fingers = along(forearm, raised, 0.05 + 1.5 * max(dot(forearm, way), 0.0) ** 2)
    fingers = along(fingers, left, -0.15 * sign)
    turn = between(_DOWN, way)
    own, fingers = rotate(turn, (sign, 0.0, 0.0)), along(fingers, way, -dot(fingers, way))
    roll = math.atan2(dot(cross(own, fingers), way), dot(own, fingers))
    return multiply(from_rotvec(scale(way, roll)), turn)


@routine
def _joint_of(f: Record, side: int, k: int) -> int:
    if k < 4:
        return f.joint[slots.COLLAR + slots.LIMB * side + k]  # type: ignore[no-any-return]
    return f.joint[slots.FINGERS + slots.HAND_SLOTS * side + k - 4]  # type: ignore[no-any-return]


@routine
def _aim_arm(f: Record, side: int, hand: Record) -> None:
    sign, chest = 1.0 - 2.0 * side, quat(f.turn, f.joint[slots.UPPER_CHEST])
    collar, upper = _joint_of(f, side, 0), _joint_of(f, side, 1)
    lower, wrist = _joint_of(f, side, 2), _joint_of(f, side, 3)
    for k in range(_JOINTS):
        put(hand.before, k, quat(f.local, _joint_of(f, side, k)))
    had = unit(sub(vec(f.at, wrist), vec(f.at, upper)))
    stretched = length(sub(vec(f.at, wrist), vec(f.at, upper)))
    had_pole = rotate(quat(f.turn, upper), (0.0, 0.0, -1.0))
    for k in range(len(hand.fingers)):
        f.arms[side, _FINGERS + k] = hand.fingers[k]
    pose_arm(f, side)
    # The figure's arm is as stretched as the character's must be, and the collar goes with it.
    gap, shoulder = sub(vec(hand.goal, 0), shoulder_of(f, hand, side)), vec(f.at, upper)
    ratio = (length(vec(f.offset, lower)) + length(vec(f.offset, wrist))) / hand.span
    _, y, z = rotate(inverse(chest), scale(gap, 1.0 / max(hand.span, length(gap))))
    lifted = 0.0, -0.25 * sign * z * abs(z), 0.4 * sign * max(y + 0.1, 0.0) ** 2
    set_joint(f, collar, multiply(from_rotvec(scale(lifted, hand.shaped)), quat(hand.before, 0)))
    way, own = vec(hand.way, 0), towards(quat(hand.before, 3), (0.0, 0.0, 0.0, 1.0), hand.shaped)
    line = along(gap, unit(gap), -length(vec(hand.palm, 0)))
    for _ in range(3):
        pole = rotate(between(had, unit(line)), had_pole)
        pole = along(pole, sub(elbow_way(chest, side, unit(line)), pole), hand.shaped)
        # A palm that is turned out or down takes its elbow out, and one that is turned up, in.
        turned = dot(rotate(inverse(chest), way), (0.3 * sign, -0.35, 0.2))
        pole = along(pole, rotate(chest, (sign, 0.0, 0.0)), turned)
        reach(
            f,
            slots.UPPER_ARM + slots.LIMB * side,
            along(shoulder, line, ratio),
            pole,
            (0.0, -sign, 0.0),
        )
        set_joint(f, wrist, own)
        forearm = unit(sub(vec(f.at, wrist), vec(f.at, lower)))
        turn = quat(f.turn, wrist)
        if length(way) > 1e-3:
            turn = towards(turn, _facing(f, side, unit(way), forearm), min(length(way), 1.0))
        line = sub(gap, rotate(turn, vec(hand.palm, 0)))
    set_joint(f, wrist, multiply(inverse(quat(f.turn, lower)), turn))
    far = 0.8 * hand.shaped * fade(length(sub(unit(line), had)), 1.4, 0.2)
    far *= fade(min(ratio * length(line), stretched), 0.5, 0.3)
    for k in range(_JOINTS):
        joint, share = _joint_of(f, side, k), f.palms[side].weight * (hand.shaped if k > 3 else 1.0)
        turn = towards(quat(hand.before, k), quat(f.local, joint), share)
        # An arm that goes far folds on its way, and does not sweep round at full length.
        folded = sign * far * math.sin(math.pi * share) ** 2 * ((k == 1) * 0.3 - (k == 2))
        set_joint(f, joint, multiply(turn, from_rotvec((0.0, folded, 0.0))))


@realtime
def _aim(figures: Record, hands: Record) -> None:
    for side in range(2):
        if figures[0].palms[side].weight > 0.0:
            _aim_arm(figures[0], side, hands[side])


@routine
def _bring(result: Posed, hand: Record, goal: Vec) -> float:
    """The character's palm to a point. Gives how stretched that needs the arm to be."""
    way, wrist = vec(hand.way, 0), hand.joints[2]
    own, shoulder = quat(result.turns, wrist), in_world(result, hand.joints[0])[1]
    for k in range(_RIDES):
        if k > 0:  # it rides on the forearm, or a long way would wring the wrist
            put(result.turns, wrist, own)
        turn = in_world(result, wrist)[0]
        if length(way) > 1e-3:
            faced = between(rotate(multiply(turn, quat(hand.from_tpose, 0)), _DOWN), unit(way))
            turn = multiply(towards(NO_TURN, faced, min(length(way), 1.0)), turn)
        palm = rotate(multiply(turn, quat(hand.from_tpose, 0)), vec(hand.palm, 0))
        at = along(goal, palm, -hand.size)
        bend_limb(result, hand, at, turn)
    return length(sub(at, shoulder)) / (hand.size * hand.span)  # type: ignore[no-any-return]


@realtime
def _touch(figures: Record, hands: Record, terrains: Record, result: Posed) -> None:
    f = figures[0]
    for side in range(2):
        order, hand = f.palms[side], hands[side]
        is_asked, order.share, order.miss = order.share > 0.0, 0.0, 0.0
        if order.weight <= 0.0 and not is_asked:
            continue
        for k in range(3):
            put(hand.before, k, quat(result.turns, hand.joints[k]))
        rise = (0.0, terrains[0].rise[0], 0.0)
        stretch = _bring(result, hand, along(rise, vec(hand.goal, 0), hand.size))
        # It comes late, but sooner where the solver has had to move the arm far from the figure's.
        share = order.weight ** (3.0 - 2.0 * hand.overhang)
        for k in range(3):
            turn = towards(quat(hand.before, k), quat(result.turns, hand.joints[k]), share)
            put(result.turns, hand.joints[k], turn)
        if order.weight == 1.0:
            strain = 3.0 * f.dt_s * clamp(stretch - clamp(stretch, 0.9, 0.97), -0.1, 0.1)
            hand.strain = clamp(hand.strain + strain, 0.0, 0.3 * hand.span)
        turn, wrist = in_world(result, hand.joints[2])
        palm = rotate(multiply(turn, quat(hand.from_tpose, 0)), vec(hand.palm, 0))
        now = along(palm, sub(wrist, rise), 1.0 / hand.size)
        order.miss = is_asked * length(sub(vec(order.at, 0), now))

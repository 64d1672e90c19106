"""The inertial blend. When the source of a pose switches, the body keeps the pose and the velocity
that it had, and its difference from the new source dies away.

A planted foot keeps its difference until it lifts. If it never does, it takes a small step.
"""

import math
from collections.abc import Callable

import numpy as np

from jostle._body import armature as slots
from jostle._contact.fit_cache import fit_of
from jostle._core import quat as quats
from jostle._core.character import Character, humanoid_of
from jostle._core.compiled import bound, realtime, routine
from jostle._core.limbs import Posed, bend_limb, in_world
from jostle._core.vec import (
    ZERO,
    Quat,
    Record,
    Vec,
    add,
    along,
    cross,
    dot,
    fade,
    from_rotvec,
    inverse,
    length,
    multiply,
    normalised,
    put,
    quat,
    rotate,
    scale,
    sub,
    to_rotvec,
    vec,
)
from jostle._motion.actor.figure import lesser, performer
from jostle._motion.actor.posing import set_hips, set_joint
from jostle._motion.actor.travel import given_in

LIMB = [("joints", "i8", 3), ("hinge", "f8", (1, 3))]
_TURN, _MOVE, _TURNING, _MOVING = range(4)
_TRACK = [
    ("turn", "f8", (2, 4)),  # as it was shown in the last two steps
    ("at", "f8", (2, 3)),
    ("off", "f8", (4, 3)),  # from the new source at the switch, and how fast that was changing
]
_JOINT = np.dtype(_TRACK, align=True)
_FOOT = np.dtype(
    [
        *_TRACK,
        *LIMB,
        ("sole", "f8", (2, 3)),  # under its ball and its heel, in its own frame
        ("lowest_m", "f8"),  # of those, at the switch
        ("source", "f8", (2, 3)),  # its ankle and ball in the last step
        ("gone", "f8"),  # the share of the difference along the floor
        ("still_s", "f8"),
        ("short_m", "f8"),
        ("lift_m", "f8"),  # of the step that it is taking
    ],
    align=True,
)
BLEND = np.dtype(
    [
        ("size", "f8"),
        ("hips", "i8"),
        ("seen", "i8"),  # steps so far
        ("last_dt_s", "f8"),
        ("since", "i8"),  # steps since the switch
        ("time_s", "f8"),
        ("span_s", "f8"),  # 0 when there is no difference left
        ("feet", _FOOT, 2),
        ("arms", np.dtype(LIMB, align=True), 2),
    ],
    align=True,
)
_COASTING = 0.6  # the share of the blend in which the old velocity is lost
_SWING_S, _WAIT_S, _STEP_S, _FOOT_LAG_S = 0.27, 0.25, 0.32, 0.035


def plan_limb(limb: Record, character: Character, slot: int, hinge: Vec) -> None:
    """Fill in the fields of `LIMB`. The hinge is the middle joint's, in the T-pose."""
    armature = fit_of(character, skin=True).armature
    limb["joints"] = armature.joints[slot : slot + 3]
    above = armature.tpose.rotations[character.skeleton.parents[limb["joints"][1]]]
    limb["hinge"] = quats.rotate(quats.inverse(above), hinge)


def new_blend(character: Character, size: float) -> tuple[Record, Record]:
    """The first arguments of `blend_pose`."""
    blends, fit = np.zeros(1, BLEND), fit_of(character, skin=True)
    blends["size"], blends["hips"] = size, humanoid_of(character).roles["hips"]
    armature, soles = fit.armature, fit.proxy["sole_slot"]
    ahead = armature.height_m * (armature.positions[soles] + fit.proxy["sole_offset"])[:, 2]
    for side, foot in enumerate(blends[0]["feet"]):
        plan_limb(foot, character, slots.THIGH + slots.LIMB * side, (1.0, 0.0, 0.0))
        elbow = (0.0, 2.0 * side - 1.0, 0.0)
        plan_limb(blends[0]["arms"][side], character, slots.UPPER_ARM + slots.LIMB * side, elbow)
        ankle, own = armature.tpose[int(foot["joints"][2])], np.split(ahead, 2)[side]
        points = [(ankle.translations[0], 0.0, own.min() + k * np.ptp(own)) for k in (0.75, 0.05)]
        foot["sole"] = quats.rotate(quats.inverse(ankle.rotations), points - ankle.translations)
    return blends, np.zeros(len(character.skeleton), _JOINT)


def figure_blend(figure: Record) -> Callable[[], object]:
    """The step that answers the figure's `switch_s`."""
    skeleton = performer().skeleton
    places = np.array(skeleton.rest.translations, dtype=float)
    posed = Posed(skeleton.parents, figure["local"][0, : len(skeleton)], places)
    return bound(_blend_figure, figure, *new_blend(performer(), 1.0), posed)


@routine
def _left(share: float) -> float:
    """From 1 to 0, with no speed or acceleration at either end."""
    u = min(share, 1.0)
    return 1.0 - u * u * u * (10.0 + u * (6.0 * u - 15.0))


@routine
def _coasted(b: Record) -> float:
    """Seconds' worth of the old velocity."""
    span_s = _COASTING * b.span_s
    u = min(b.time_s / span_s, 1.0)
    return span_s * u * (1.0 - u) ** 3 * (1.0 + 3.0 * u)  # type: ignore[no-any-return]


@routine
def _remember(track: Record, turn: Quat, at: Vec) -> None:
    put(track.turn, 1, quat(track.turn, 0))
    put(track.at, 1, vec(track.at, 0))
    put(track.turn, 0, turn)
    put(track.at, 0, at)


@routine
def _measure(b: Record, track: Record, turn: Quat, at: Vec, dt_s: float) -> None:
    """The first step after a switch shows the difference, and the second how fast it changes."""
    onward = min(dt_s / b.last_dt_s, 4.0) if b.seen > 1 else 0.0
    last, place = quat(track.turn, 0), vec(track.at, 0)
    spin = to_rotvec(multiply(last, inverse(quat(track.turn, 1))))
    turned = multiply(multiply(from_rotvec(scale(spin, onward)), last), inverse(turn))
    moved = sub(along(place, sub(place, vec(track.at, 1)), onward), at)
    if b.since == 0:
        put(track.off, _TURN, to_rotvec(turned))
        put(track.off, _MOVE, moved)
        put(track.off, _TURNING, ZERO)
        put(track.off, _MOVING, ZERO)
    else:
        more = multiply(turned, inverse(from_rotvec(vec(track.off, _TURN))))
        put(track.off, _TURNING, scale(to_rotvec(more), 1.0 / dt_s))
        put(track.off, _MOVING, scale(sub(moved, vec(track.off, _MOVE)), 1.0 / dt_s))


@routine
def _lowest(foot: Record, turn: Quat, ankle: Vec) -> float:
    return ankle[1] + min(rotate(turn, vec(foot.sole, 0))[1], rotate(turn, vec(foot.sole, 1))[1])


@routine
def _carry_foot(b: Record, p: Posed, side: int, dt_s: float) -> tuple[Quat, Vec]:
    """Where a foot is shown, from where its source has it."""
    foot, other, pace = b.feet[side], b.feet[1 - side], math.sqrt(b.size)
    turn, ankle = in_world(p, foot.joints[2])
    ball = add(ankle, rotate(turn, vec(foot.sole, 0)))
    if b.since < 2 and dt_s > 0.0:
        _measure(b, foot, turn, ankle, dt_s)
    off, twist, left = vec(foot.off, _MOVE), vec(foot.off, _TURN), _left(b.time_s / b.span_s)
    if b.since == 0:
        foot.gone = foot.still_s = foot.short_m = foot.lift_m = 0.0
        foot.lowest_m = _lowest(foot, quat(foot.turn, 0), vec(foot.at, 0))
    elif dt_s > 0.0:
        moved = min(length(sub(ankle, vec(foot.source, 0))), length(sub(ball, vec(foot.source, 1))))
        free = max(fade(moved / dt_s / pace, 0.8, 0.3), fade(left * off[1] / b.size, 0.04, 0.015))
        free = max(free, fade(foot.short_m / b.size, 0.03, 0.005))
        foot.still_s = (foot.still_s + dt_s / pace) * (free < 0.1)
        wide = math.hypot(off[0], off[2]) / b.size + 0.15 * abs(twist[1])
        is_kept = min(foot.still_s, other.still_s) > _WAIT_S and foot.gone < 1.0
        if is_kept and foot.lift_m + other.lift_m == 0.0:
            rest, moving = _left(foot.gone), vec(foot.off, _MOVING)
            put(foot.off, _MOVING, (rest * moving[0], moving[1], rest * moving[2]))
            off = (rest * off[0], off[1], rest * off[2])
            twist = (twist[0], rest * twist[1], twist[2])
            put(foot.off, _MOVE, off)
            put(foot.off, _TURN, twist)
            foot.gone, foot.lift_m = 0.0, b.size * min(1.5 * rest * wide, 0.04) + 1e-9
        rate = 1.0 / _STEP_S if foot.lift_m > 0.0 else free / max(_SWING_S, 0.15 + 0.7 * wide)
        foot.gone += rate * dt_s / pace
        foot.lift_m *= foot.gone < 1.0
    put(foot.source, 0, ankle)
    put(foot.source, 1, ball)
    held, lift = _left(foot.gone), foot.lift_m * math.sin(math.pi * foot.gone) ** 2
    if foot.lift_m > 0.0:
        held = _left(max(foot.gone - 0.15, 0.0) / 0.7)
    coasted, floor_m = _coasted(b), min(foot.lowest_m, _lowest(foot, turn, ankle))
    # What it loses or gains along the floor while it takes up its new speed is held with the rest.
    lag_s, moving = _FOOT_LAG_S * pace, vec(foot.off, _MOVING)
    off = along(off, (moving[0], 0.0, moving[2]), lag_s * (1.0 - math.exp(-b.time_s / lag_s)))
    ankle = add(ankle, (held * off[0], left * off[1] + coasted * moving[1] + lift, held * off[2]))
    turn = multiply(from_rotvec((left * twist[0], held * twist[1], left * twist[2])), turn)
    turn = multiply(from_rotvec(scale(vec(foot.off, _TURNING), coasted)), turn)
    return turn, add(ankle, (0.0, max(floor_m - _lowest(foot, turn, ankle), 0.0), 0.0))


@routine
def unlocked(p: Posed, foot: Record, goal: Vec, share: float) -> Vec:
    """Drawn in a little where the leg is all but straight, since a knee snaps out of that."""
    hip, knee = in_world(p, foot.joints[0])[1], in_world(p, foot.joints[1])[1]
    longest = length(sub(knee, hip)) + length(sub(in_world(p, foot.joints[2])[1], knee))
    span = length(sub(goal, hip))
    drawn = span - lesser(span, 0.997 * longest, 0.015 * longest)
    return along(goal, sub(hip, goal), share * drawn / span)


@routine
def _flexion(p: Posed, limb: Record) -> float:
    at = in_world(p, limb.joints[1])[1]
    upper, lower = sub(at, in_world(p, limb.joints[0])[1]), sub(in_world(p, limb.joints[2])[1], at)
    axis = rotate(in_world(p, p.parents[limb.joints[1]])[0], vec(limb.hinge, 0))
    return math.atan2(dot(cross(upper, lower), axis), dot(upper, lower))


@routine
def _flex(p: Posed, limb: Record, angle: float) -> None:
    middle, turn = limb.joints[1], from_rotvec(scale(vec(limb.hinge, 0), angle))
    put(p.turns, middle, multiply(turn, quat(p.turns, middle)))


@routine
def _blend(b: Record, joints: Record, p: Posed, dt_s: float) -> None:
    b.time_s += dt_s * (b.since > 0)
    goals = _carry_foot(b, p, 0, dt_s), _carry_foot(b, p, 1, dt_s)
    left, coasted = _left(b.time_s / b.span_s), _coasted(b)
    straightest = min(_flexion(p, b.feet[0]), 0.1), min(_flexion(p, b.feet[1]), 0.1)
    for j in range(len(joints) * (left > 0.0)):
        joint, turn, at = joints[j], quat(p.turns, j), vec(p.places, j)
        if b.since < 2 and dt_s > 0.0:
            _measure(b, joint, turn, at, dt_s)
        turn = multiply(from_rotvec(scale(vec(joint.off, _TURN), left)), turn)
        turn = multiply(from_rotvec(scale(vec(joint.off, _TURNING), coasted)), turn)
        put(p.turns, j, normalised(turn))
        at = along(at, vec(joint.off, _MOVE), left)
        put(p.places, j, along(at, vec(joint.off, _MOVING), coasted))
    midway = min(8.0 * left * (1.0 - left), 1.0)
    for side in range(2):
        arm, foot, (turn, goal) = b.arms[side], b.feet[side], goals[side]
        # A limb that was straightening would coast on, and bend backwards.
        _flex(p, arm, -midway * lesser(_flexion(p, arm) + 0.1, 0.0, 0.1))
        _flex(p, foot, max(straightest[side] - _flexion(p, foot), 0.0))
        bend_limb(p, foot, unlocked(p, foot, goal, midway), turn)
        foot.short_m = length(sub(in_world(p, foot.joints[2])[1], goal))
    b.since += dt_s > 0.0
    if left == 0.0 and min(b.feet[0].gone, b.feet[1].gone) >= 1.0:
        b.span_s = 0.0


@routine
def blend_pose(
    b: Record, joints: Record, p: Posed, switch_s: float, dt_s: float, kick: Vec
) -> bool:
    """Call it at every step. It says whether it changed the pose.

    `switch_s` is 0, or in the first step from a new source, how long the blend is to last.
    `kick` is a change of velocity that is to show at once, in the frame of the hips' parent.
    """
    if switch_s > 0.0 and b.seen > 0:
        b.span_s, b.time_s, b.since = switch_s, 0.0, 0
    is_blending: bool = b.span_s > 0.0
    if is_blending and b.since < 2:
        put(joints[b.hips].at, 1, along(vec(joints[b.hips].at, 1), kick, -b.last_dt_s))
    if is_blending:
        _blend(b, joints, p, dt_s if b.since > 0 else max(dt_s, 1e-6))
    if dt_s > 0.0:
        b.seen, b.last_dt_s = b.seen + 1, dt_s
        for j in range(len(joints)):
            _remember(joints[j], quat(p.turns, j), vec(p.places, j))
        for side in range(2):
            turn, ankle = in_world(p, b.feet[side].joints[2])
            _remember(b.feet[side], turn, ankle)
    return is_blending


@realtime
def foresee_kick(figures: Record, gaits: Record) -> None:
    figures[0].kick = given_in(gaits[0].travel, figures[0].dt_s)


@realtime
def _blend_figure(figures: Record, blends: Record, joints: Record, p: Posed) -> None:
    f = figures[0]
    hips = f.joint[slots.HIPS]
    put(p.places, hips, vec(f.at, hips))
    if blend_pose(blends[0], joints, p, f.switch_s, f.dt_s, (f.kick.imag, 0.0, f.kick.real)):
        set_hips(f, quat(f.local, hips), vec(p.places, hips))
        for joint in range(hips + 1, f.count):
            if f.parent[joint] >= hips:
                set_joint(f, joint, quat(f.local, joint))
    f.switch_s = 0.0

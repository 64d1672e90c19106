"""The figure and the gait keep step with a clip, so that either can take over at any instant."""

import math

from jostle._body import armature as slots
from jostle._core.compiled import routine
from jostle._core.vec import (
    UP,
    Quat,
    Record,
    Vec,
    add,
    along,
    fade,
    from_rotvec,
    inverse,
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
from jostle._motion.actor.figure import (
    CHEST_BEND,
    HEAD_BEND,
    HIPS_BEND,
    WAIST_BEND,
    clamp,
    floor_of,
    way,
    wrapped,
)
from jostle._motion.actor.posing import pose_legs, pose_spine
from jostle._motion.actor.stepping import ankle_of, join_swing
from jostle._motion.actor.travel import velocity_of

_AHEAD, _DEGREES = (0.0, 0.0, 1.0), 180.0 / math.pi


@routine
def _bend_of(turn: Quat) -> Vec:
    """What `posing.bent` makes this rotation from."""
    x, y, z = rotate(turn, _AHEAD)
    pitch, yaw = math.atan2(-y, math.hypot(x, z)), math.atan2(x, z)
    aimed = multiply(from_rotvec((0.0, yaw, 0.0)), from_rotvec((pitch, 0.0, 0.0)))
    return scale((pitch, yaw, -twist_angle(multiply(inverse(aimed), turn), _AHEAD)), _DEGREES)


@routine
def _bend_on(f: Record, bend: int, slot: int, goal: Quat) -> None:
    """Change a bend by about what a joint's turn in the world still lacks."""
    x, y, z = to_rotvec(multiply(inverse(quat(f.turn, f.joint[slot])), goal))
    put(f.bends, bend, along(vec(f.bends, bend), (x, y, -z), _DEGREES))
    pose_spine(f)


@routine
def take_trunk(f: Record, copied: Record) -> None:
    """Bend the figure's spine so that its chest and head face as those of a `POSE` do."""
    pose_legs(f)
    for bend in (WAIST_BEND, CHEST_BEND, HEAD_BEND):
        put(f.bends, bend, (0.0, 0.0, 0.0))
    pose_spine(f)
    _bend_on(f, WAIST_BEND, slots.CHEST, quat(copied.turn, slots.CHEST))
    for _ in range(2):
        _bend_on(f, CHEST_BEND, slots.UPPER_CHEST, quat(copied.turn, slots.UPPER_CHEST))
    for _ in range(2):
        _bend_on(f, HEAD_BEND, slots.HEAD, quat(copied.turn, slots.HEAD))


@routine
def take_legs(f: Record, copy: Record, heading: float) -> None:
    """Ask the figure for the pelvis and the feet of the pose that a `COPY` has put on it."""
    ours, theirs, height_m = copy.pose, copy.performed, copy.writer.height_m
    pelvis = add(vec(ours.at, slots.THIGH), vec(ours.at, slots.THIGH + slots.LIMB))
    put(f.pelvis, 0, scale(pelvis, 0.5 * height_m))
    f.heading = heading
    hips = multiply(from_rotvec((0.0, -heading, 0.0)), quat(ours.turn, slots.HIPS))
    put(f.bends, HIPS_BEND, _bend_of(hips))
    for side in range(2):
        thigh = slots.THIGH + slots.LIMB * side
        leg = sub(vec(theirs.at, thigh + 2), vec(theirs.at, thigh))
        put(f.ankles, side, scale(along(vec(ours.at, thigh), leg, copy.stride), height_m))
        put(f.foot_turns, side, quat(ours.turn, thigh + 2))
        f.toe_bends[side] = -twist_angle(quat(ours.local, thigh + 3), (1.0, 0.0, 0.0))
        knee = add(
            rotate(quat(ours.turn, thigh), _AHEAD), rotate(quat(ours.turn, thigh + 1), _AHEAD)
        )
        put(f.knee_ways, side, unit(knee))


@routine
def _shadow_foot(f: Record, g: Record, side: int, last: complex, dt_s: float) -> complex:
    foot, turn, ankle = g.steps.feet[side], quat(f.foot_turns, side), vec(f.ankles, side)
    foot.yaw = f.heading + clamp(wrapped(twist_angle(turn, UP) - f.heading), -1.2, 1.2)
    x, y, z = rotate(turn, _AHEAD)
    pitch = math.atan2(-y, (complex(z, x) * way(-foot.yaw)).real)
    foot.pitch[0], foot.pitch[1] = clamp(pitch * _DEGREES, -30.0, 80.0), 0.0
    foot.place, foot.lift = 0j, 0.0
    rolled = ankle_of(g.steps, side, foot.pitch[0])
    foot.place = floor_of(ankle) - floor_of(rolled)
    velocity = (foot.place - last) * (1.0 / dt_s) if dt_s > 0.0 else 0j
    is_moving = abs(velocity) > 0.5 + 0.4 * abs(velocity_of(g.travel))
    foot.is_up = is_moving or ankle[1] - rolled[1] > 0.05
    foot.lift = max(ankle[1] - rolled[1], 0.0) * foot.is_up
    return velocity


@routine
def shadow_feet(f: Record, g: Record, last: Record, dt_s: float) -> None:
    """Put the gait's feet where the figure's are asked to be. `last` keeps their places."""
    s, t = g.steps, g.travel
    velocities = _shadow_foot(f, g, 0, last[0], dt_s), _shadow_foot(f, g, 1, last[1], dt_s)
    last[0], last[1] = s.feet[0].place, s.feet[1].place
    speed = abs(velocity_of(t))
    onward = velocity_of(t).conjugate() * (1.0 / (speed + 1e-9))
    leads = ((last[0] - t.place) * onward).real, ((last[1] - t.place) * onward).real
    # Next to land is the foot that is up, the leading one of two, or else the one behind.
    if s.feet[0].is_up != s.feet[1].is_up:
        s.next = 1 if s.feet[1].is_up else 0
    else:
        s.next = 1 if (leads[1] > leads[0]) == (s.feet[0].is_up > 0) else 0
    own, other = s.next, 1 - s.next
    s.is_stepping, s.phase = s.feet[own].is_up or speed > 0.25, 0.5 * max(s.overlap, 0.0)
    if s.feet[own].is_up:
        span = 1.0 - s.overlap
        share = clamp(0.55 + 0.75 * leads[own] / (speed * s.step_s * span + 0.2), 0.1, 0.85)
        swung = 0.4 + (share - 0.4) * fade(speed, 0.6, 0.2)
        s.phase = max(1.0 - (1.0 - swung) * span, 0.0)
        join_swing(s, t, own, swung, 1.0 - s.phase, velocities[own])
        if s.feet[other].is_up:
            join_swing(s, t, other, 0.1, 2.0 - s.phase, velocities[other])

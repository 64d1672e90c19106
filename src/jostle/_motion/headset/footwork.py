"""The actor's stepping, under a pelvis that it does not steer.

The gait is told where the body is, how it moves and where its feet probably stand. It is held
while the wearer seems not to step, and its pace is drawn into time with the wearer's. A tracked
foot is given to it as it is. All is in the figure's metres, sized to the avatar's legs.
"""

import math

import numpy as np

from jostle._core.compiled import routine
from jostle._core.vec import Record, add, fade, length, put, quat, rotate, sub, vec
from jostle._motion.actor.carriage import put_feet
from jostle._motion.actor.figure import HALF_HIPS_M, LEG_M, at_most, clamp, share_of, way, wrapped
from jostle._motion.actor.stepping import (
    HALF_STANCE_M,
    TOE_OUT,
    ankle_of,
    leftward,
    seconds_left,
    socket_of,
    step_feet,
)
from jostle._motion.actor.travel import GO_ALONG, part_along, way_to
from jostle._motion.headset.points import angle_of, facing_of, on_floor, over

_HINT = np.dtype(
    [
        # Given for a frame.
        ("place", "c16"),
        ("yaw", "f8"),
        ("velocity", "c16"),
        ("swinging", "f8"),  # how likely that is
        ("trust", "f8"),  # in its tracker
        ("tracked_at", "f8", (1, 3)),
        ("tracked_turn", "f8", (1, 4)),
        # Kept from frame to frame.
        ("unease", "f8"),  # grows while it stands out of place
        ("held", "c16"),  # the footprint that is shown for a tracked foot
        ("held_yaw", "f8"),
        ("held_pitch", "f8"),
        ("held_lift", "f8"),
        ("seen", "c16"),  # the footprint that its tracker gives
        ("seen_speed", "c16"),
        ("loose", "f8"),  # 1 while it steps after that
    ],
    align=True,
)
FOOTWORK = np.dtype(
    [
        # Given for a frame.
        ("pelvis", "f8", (1, 3)),
        ("velocity", "c16"),
        ("hips_heading", "f8"),
        ("settled", "f8"),  # 1 for a body that is low or on its way down, whose feet mostly stay
        ("hints", _HINT, 2),
        ("splay", "f8"),  # how far outside the gait's each foot is, for wide hips or thick legs
        # Kept from frame to frame.
        ("last_pelvis", "c16"),
        ("last_heading", "f8"),
        ("spin", "f8"),  # of the hips, in radians a second, over `_SPIN_S`
        # The answers, as a figure has them.
        ("ankles", "f8", (2, 3)),
        ("foot_turns", "f8", (2, 4)),
        ("toe_bends", "f8", 2),
        ("knee_ways", "f8", (2, 3)),
    ],
    align=True,
)

_ASTRAY_M, _ASKEW = 0.15, math.radians(28.0)
_SLIP_M, _SLIP_YAW, _HOVER_M = 0.025, 0.15, 0.02  # what a tracked foot on the floor passes over
_TIPTOE_DEG, _TIPTOE_M = 45.0, 0.08
_STILL_URGE, _SWINGING_URGE, _SETTLED_SLACK = 0.5, 1.7, 1.0
_GOING_M_S, _SPIN_S = 0.18, 0.3
_SURE_STRIDE_M, _SLOWEST, _HASTIEST = 0.4, 0.8, 2.0
_QUICKEST_S, _LONGEST_S, _GLIDING_HASTE = 0.3, 0.7, 0.25
_STEP_TURN, _SHUFFLE_S = 0.65, 0.22  # the most that a step turns the body, and the least it takes
_MOST_TWIST, _BALL_M = math.radians(70.0), 0.13
_STEPPING_M_S, _STEP_OVER_M = 0.3, 0.05  # a tracked foot that moves so fast is lifted so far


@routine
def _order_stance(w: Record, g: Record, pelvis: complex, dt_s: float, warm: bool) -> None:
    t, s, left, right = g.travel, g.steps, w.hints[0], w.hints[1]
    spin = wrapped(w.hips_heading - w.last_heading) / dt_s
    w.spin = (w.spin + (spin - w.spin) * share_of(dt_s, _SPIN_S)) * warm
    w.last_heading = w.hips_heading
    going = max(fade(abs(w.velocity), 0.9, 0.3), fade(abs(w.spin), 1.5, 0.8))
    middle = 0.5 * (left.yaw + right.yaw)
    turn = wrapped(middle + going * wrapped(w.hips_heading - middle) - t.heading[0])
    t.heading[1] += (turn / dt_s - t.heading[1]) * share_of(dt_s, 0.12) if warm else -t.heading[1]
    t.heading[0] += turn
    t.aim = t.heading[0] + 0.2 * t.heading[1]
    # The middle of the feet goes along with a pelvis that is between two frames.
    t.hips = on_floor(vec(w.pelvis, 0)) - 0.5 * (left.place + right.place)
    t.mode, t.place, t.drive, t.wanted = GO_ALONG, pelvis - t.hips, w.velocity, w.velocity
    apart = 0.5 * (left.place - right.place) * way(-t.heading[0])
    apart = complex(apart.real, max(apart.imag, HALF_HIPS_M) - HALF_STANCE_M)
    for side in range(2):
        sign = leftward(side)
        s.feet[side].stance = sign * apart
        s.feet[side].stance_yaw = sign * (clamp(0.5 * (left.yaw - right.yaw), 0.0, 0.6) - TOE_OUT)


@routine
def _stance_of(g: Record, side: int) -> tuple[complex, float]:
    t, foot, sign = g.travel, g.steps.feet[side], leftward(side)
    place = t.place + way(t.heading[0]) * (foot.stance + 1j * sign * HALF_STANCE_M)
    return place, t.heading[0] + sign * TOE_OUT + foot.stance_yaw


@routine
def _urge(w: Record, g: Record, side: int, dt_s: float) -> float:
    """Over 1 for a standing foot that should step. A guess that wavers is no reason to."""
    hint, foot = w.hints[side], g.steps.feet[side]
    place, yaw = _stance_of(g, side)
    astray = max(abs(place - foot.place) / _ASTRAY_M, abs(yaw - foot.yaw) / _ASKEW)
    astray /= 1.0 + _SETTLED_SLACK * w.settled
    hint.unease = 0.0 if foot.is_up else clamp(hint.unease + (astray - 1.1) * dt_s, 0.0, 2.0)
    if hint.trust > 0.5:
        return 0.0
    return astray * (_STILL_URGE + _SWINGING_URGE * hint.swinging) + hint.unease  # type: ignore[no-any-return]


@routine
def _keep_time(w: Record, g: Record, dt_s: float) -> None:
    """Hurry or delay this step, by how far the wearer's stride is ahead of the gait's."""
    s, left, right, course = g.steps, w.hints[0], w.hints[1], way_to(w.velocity)
    apart = part_along(left.place - right.place, course)
    parting = part_along(left.velocity - right.velocity, course) * 0.5 * s.free_s
    phase = complex(-apart, parting) * way(-math.pi * (s.phase + s.next))
    sureness = min(abs(phase) / _SURE_STRIDE_M, 1.0) * fade(abs(w.velocity), 0.4, 0.15)
    haste = clamp(1.0 + 0.5 * sureness * angle_of(phase), _SLOWEST, _HASTIEST)
    # A head that a stick moves does not dip as a walker's does, so strides must be short.
    spare = LEG_M - s.slack_m + ankle_of(s, 0, 0.0)[1] - s.feet[0].lift - w.pelvis[0, 1]
    haste *= 1.0 + _GLIDING_HASTE * fade(spare, 0.01, 0.025) * fade(abs(w.velocity), 0.8, 0.3)
    wanted = clamp(s.free_s / haste, min(s.free_s, _QUICKEST_S), _LONGEST_S)
    wanted = min(wanted, max(_STEP_TURN / (abs(g.travel.heading[1]) + 1e-9), _SHUFFLE_S))
    if s.feet[s.next].is_up and seconds_left(s, s.next) < 0.15:
        wanted = min(wanted, s.step_s)  # it is too late to land anywhere else
    s.ordered_s = s.step_s + (wanted - s.step_s) * share_of(dt_s, 0.03) if s.is_stepping else 0.0


@routine
def _decide(w: Record, g: Record, dt_s: float) -> None:
    s, left, right = g.steps, _urge(w, g, 0, dt_s), _urge(w, g, 1, dt_s)
    is_going = abs(w.velocity) > _GOING_M_S
    is_down = not (s.feet[0].is_up or s.feet[1].is_up)
    is_urged = max(left, right) > (0.4 if s.is_stepping else 1.0)
    s.is_held = not (is_going or is_urged or abs(w.spin) > 1.0)
    s.is_held |= min(w.hints[0].trust, w.hints[1].trust) > 0.5
    if is_down and s.is_held:
        s.is_stepping = False
    elif is_down and not (s.is_stepping and is_going):
        lead = left - right + 2.0 * (w.hints[0].swinging - w.hints[1].swinging)
        if not s.is_stepping:
            lead += 2.0 * w.spin * fade(abs(w.spin), 1.0, 0.6)  # the inner foot opens a turn
            s.is_stepping, s.phase = True, max(s.overlap, 0.0)
        s.next = 0 if lead > 0.0 else 1
    if w.hints[s.next].trust > 0.5 and not s.is_held:
        s.next, s.phase = 1 - s.next, 0.0
    _keep_time(w, g, dt_s)


@routine
def _raise_heel(w: Record, g: Record, side: int) -> None:
    """On tiptoe for a head that is too high, and in a squat that an ankle cannot fold to."""
    s, t, height = g.steps, g.travel, w.pelvis[0, 1]
    foot, socket, heel = s.feet[side], socket_of(t, side, t.place + t.hips), 0.0
    for _ in range(3):
        short = length(sub(over(socket, height), ankle_of(s, side, heel))) - 0.998 * LEG_M
        heel = clamp(heel + short / 0.0025, 0.0, _TIPTOE_DEG)
    ahead = ((socket - foot.place) * way(-foot.yaw)).real
    folded = fade(height, 0.35 * LEG_M, 0.8 * LEG_M) * fade(ahead, 0.15, -0.25)
    foot.heel = max(heel * fade(ahead, -0.15, -0.3), 60.0 * folded)


@routine
def _fly(w: Record, g: Record, side: int, dt_s: float) -> None:
    """In a jump the feet go along with the body, and turn with it."""
    foot, standing = g.steps.feet[side], ankle_of(g.steps, side, 0.0)[1] - g.steps.feet[side].lift
    height = w.pelvis[0, 1] - LEG_M - standing - _TIPTOE_M
    if height > 0.0 and not foot.is_up:
        place, yaw = _stance_of(g, side)
        share = share_of(dt_s, 0.08) * fade(height, 0.04, 0.01)
        foot.place, foot.yaw = (
            foot.place + share * (place - foot.place),
            foot.yaw + share * (yaw - foot.yaw),
        )


@routine
def _pivot(w: Record, g: Record, side: int) -> None:
    """A foot that the body turns from faster than it can step spins on its ball."""
    foot, heading = g.steps.feet[side], g.travel.heading[0]
    twist = heading + wrapped(w.hips_heading - heading) - foot.yaw
    spin = twist - clamp(twist, -_MOST_TWIST, _MOST_TWIST)
    if foot.is_up:
        foot.start_yaw, foot.target_yaw = foot.start_yaw + spin, foot.target_yaw + spin
    else:
        foot.place += _BALL_M * (way(foot.yaw) - way(foot.yaw + spin))
    foot.yaw += spin


@routine
def _track(hint: Record, s: Record, side: int, dt_s: float, warm: bool) -> None:
    """Put a foot where its tracker is. On the floor it stays until that has clearly moved, and
    is then lifted, however low the wearer shuffles."""
    foot, at, turn = s.feet[side], vec(hint.tracked_at, 0), quat(hint.tracked_turn, 0)
    facing, ahead = facing_of(turn), rotate(turn, (0.0, 0.0, 1.0))
    pitch = math.degrees(math.atan2(-ahead[1], part_along(on_floor(ahead), way_to(facing))))
    pitch = clamp(pitch, -30.0, 90.0) * fade(abs(pitch), 8.0, 2.0)
    foot.place, foot.yaw, foot.lift = 0j, hint.held_yaw, 0.0
    rolled = ankle_of(s, side, pitch)
    lift = max(at[1] - rolled[1], 0.0)
    seen, twist = on_floor(at) - on_floor(rolled), wrapped(angle_of(facing) - hint.held_yaw)
    gap, speed = seen - hint.held, (seen - hint.seen) / dt_s - hint.seen_speed
    hint.seen, hint.seen_speed = seen, (hint.seen_speed + speed * share_of(dt_s, 0.04)) * warm
    astray = max(abs(gap) / _SLIP_M, abs(twist) / _SLIP_YAW)
    least_m_s = _STEPPING_M_S * (1.0 if hint.loose > 0.5 else 2.0)
    is_moving = astray > 1.0 or abs(hint.seen_speed) > least_m_s
    hint.loose = (hint.loose + (is_moving - hint.loose) * share_of(dt_s, 0.04)) * warm
    down = fade(lift, _HOVER_M, 3.0 * _HOVER_M) * warm * 3.0 * fade(hint.loose, 0.25, 0.9)
    gap -= at_most(gap, _SLIP_M * down)
    # When its tracker comes back, it steps over.
    share = share_of(dt_s, 0.25 * (1.0 - hint.trust) + 1e-5) if warm else 1.0
    lift = lift * fade(lift, 2.0 * _HOVER_M, 0.5 * _HOVER_M) + min(abs(gap) * (1.0 - share), 0.05)
    lift = max(lift, _STEP_OVER_M * hint.loose)
    hint.held += gap * share
    hint.held_yaw += share * (twist - clamp(twist, -_SLIP_YAW * down, _SLIP_YAW * down))
    hint.held_pitch += share * (pitch - hint.held_pitch)
    hint.held_lift += share * (lift - hint.held_lift)
    foot.place, foot.yaw, foot.lift, foot.is_up = hint.held, hint.held_yaw, hint.held_lift, False
    foot.pitch[0], foot.pitch[1] = hint.held_pitch, 0.0


@routine
def _stand_afresh(w: Record, g: Record) -> None:
    s = g.steps
    s.is_stepping, s.run, s.trail = False, 0.0, g.travel.hips
    for side in range(2):
        foot, hint = s.feet[side], w.hints[side]
        foot.place, foot.yaw = _stance_of(g, side)
        foot.is_up, foot.lift, foot.pitch[0], foot.pitch[1], hint.unease = False, 0.0, 0.0, 0.0, 0.0
        hint.held, hint.held_yaw = foot.place, foot.yaw
        if hint.trust > 0.5:
            hint.held_yaw += wrapped(angle_of(facing_of(quat(hint.tracked_turn, 0))) - foot.yaw)


@routine
def work_feet(w: Record, g: Record, frame_s: float, warm: bool) -> None:
    """One frame, in which it decides at least 90 times a second, as the actor does."""
    s, pelvis = g.steps, on_floor(vec(w.pelvis, 0))
    count = math.ceil(frame_s * 90.0 - 1e-6)
    if not warm:
        _order_stance(w, g, pelvis, frame_s, False)
        _stand_afresh(w, g)
    for k in range(count if warm else 0):
        dt_s = frame_s / count
        _order_stance(
            w, g, w.last_pelvis + (pelvis - w.last_pelvis) * ((k + 1) / count), dt_s, True
        )
        _decide(w, g, dt_s)
        for side in range(2):
            _raise_heel(w, g, side)
            _fly(w, g, side, dt_s)
            _pivot(w, g, side)
        step_feet(s, g.travel, w.pelvis[0, 1], dt_s)
    w.last_pelvis = pelvis
    for side in range(2):
        foot, hint = s.feet[side], w.hints[side]
        if hint.trust > 0.5:
            # Its yaw keeps the body's count of whole turns, as its knee is between the two.
            hint.held_yaw = g.travel.heading[0] + wrapped(hint.held_yaw - g.travel.heading[0])
            _track(hint, s, side, frame_s, warm)
            continue
        # No order can keep up with a pelvis that is thrown about.
        foot.place = pelvis + at_most(foot.place - pelvis, LEG_M + 0.15)
        if not foot.is_up:  # it may have been in the air when its tracker was lost
            foot.lift *= 1.0 - share_of(frame_s, 0.06)
        hint.held, hint.held_yaw = foot.place, foot.yaw
        hint.held_pitch, hint.held_lift = foot.pitch[0], foot.lift
    put_feet(w, g)
    for side in range(2):
        splay = leftward(side) * w.splay * (1.0 - w.hints[side].trust)
        put(w.ankles, side, add(vec(w.ankles, side), over(1j * splay * way(s.feet[side].yaw), 0.0)))

"""Going to a seat, sitting down on it and standing up. Lengths are the figure's."""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._body.props.furniture import SEAT_DEPTH_M
from jostle._body.proxy import layout
from jostle._body.proxy.surface import column, refresh, to_world
from jostle._core.compiled import bound, realtime, routine
from jostle._core.errors import JostleError
from jostle._core.vec import (
    Record,
    add,
    along,
    fade,
    from_rotvec,
    multiply,
    put,
    quat,
    rotate,
    sub,
    unit,
    vec,
)
from jostle._motion.actor.activity import Activity
from jostle._motion.actor.build import build_of
from jostle._motion.actor.figure import (
    CHEST_BEND,
    FALLING,
    HEAD_BEND,
    HIPS_BEND,
    ON_FEET,
    SITTING,
    WAIST_BEND,
    clamp,
    follow,
    way,
    wrapped,
)
from jostle._motion.actor.gait_hold import (
    HOLD,
    after_gait,
    before_gait,
    let_go,
    show_place,
    take_hold,
    under_centre,
)
from jostle._motion.actor.layer import Cast, Order
from jostle._motion.actor.leaning import elbow_way, lean_on, palm_down, shoulder_of, within_reach
from jostle._motion.actor.stepping import FOOT, leftward
from jostle._motion.actor.travel import GO_ALONG, GO_TO, upset
from jostle._motion.posture import ANGLES

SEAT = np.dtype(
    [
        # Orders.
        ("is_asked", "?"),
        ("asked", "c16"),
        ("top", "f8"),
        ("has_face", "?"),
        ("face", "c16"),
        # The character: `Cast.size`, and its `Build`.
        ("size", "f8"),
        ("tall", "f8"),
        ("under", "f8"),
        ("behind", "f8"),
        ("calf", "f8"),
        ("highest_step", "f8"),  # of the solver's tuning
        # State.
        ("hold", HOLD),
        ("is_chosen", "?"),
        ("is_near", "?"),
        ("middle", "c16"),
        ("heading", "f8"),
        ("height", "f8"),  # of the seated hip joints
        ("trim", "f8", 2),  # to that, and its rate
        ("shift", "c16"),  # to them, from where it stands
        ("dangles", "?"),
        ("down", "f8"),  # from 0, standing, to 1
        ("rate", "f8", 2),
        ("nearly_s", "f8"),  # for how long it has stood near its spot
        ("feet", FOOT, 2),
        ("ankles", "f8", (2, 3)),
        ("foot_turns", "f8", (2, 4)),
        ("free", "f8", len(ANGLES)),
    ],
    align=True,
)

_THIGH_M, _KNEE_HEIGHT_M = 0.422, 0.498
_HIGHEST_PERCH_M = 0.71  # of the hip joints, with the feet still down
_DOWN_S, _UP_S, _HOP_S = 1.8, 1.5, 1.3
_LEAST_ON_M = 0.04  # from the hip joints to the seat's edge
_MOST_TRIM_M = 0.25
_ANOTHER_SEAT_M = 0.15
_FLESH_GIVES_H = 0.002
_HOP_FROM, _HOP_TO = 0.38, 0.76


@routine
def _layout(s: Record) -> tuple[float, float, float]:
    """The hips' height, and how far ahead of the seat's middle they and the feet are."""
    height, edge = max(s.top, 0.0) + s.under, 0.5 * SEAT_DEPTH_M / s.size
    hips = max(edge - 0.36 + 1.4 * s.calf, s.behind - edge + 0.02, -0.2 * edge)
    hips = min(hips, edge - _LEAST_ON_M)
    if height > _HIGHEST_PERCH_M:
        return height, hips, edge + s.behind + 0.03
    # Thighs that slope down must pass over the edge, so it perches there.
    slope = math.asin(clamp((height - _KNEE_HEIGHT_M) / _THIGH_M, -0.6, 1.0))
    hips = max(hips, edge - max(0.033 / math.tan(max(slope, 0.01)), _LEAST_ON_M))
    return height, hips, max(hips + 0.95 * _THIGH_M * math.cos(max(slope, 0.0)), edge + 0.15)


@routine
def _approach(s: Record, g: Record, dt_s: float) -> None:
    """Round the seat to the spot in front of it, and there take the body from the gait."""
    t = g.travel
    if not s.is_chosen or abs(s.asked - s.middle) > _ANOTHER_SEAT_M:
        gap = t.place - s.asked
        s.heading = math.atan2(gap.imag, gap.real) if abs(gap) > 0.1 else t.heading[0]
    s.is_chosen, s.middle = True, s.asked
    if s.has_face and abs(s.face - s.middle) > 1e-3:
        s.heading = math.atan2((s.face - s.middle).imag, (s.face - s.middle).real)
    height, hips, feet = _layout(s)
    ahead, gap = way(s.heading), t.place - s.middle
    bearing, radius = wrapped(math.atan2(gap.imag, gap.real) - s.heading), 0.33 / s.size + 0.36
    t.mode, t.goal, t.speed = GO_TO, s.middle + ahead * feet, 1.2
    t.faces, t.facing, s.is_near = True, s.heading, abs(gap) < 1.3 * radius
    past = math.acos(min(radius / max(abs(gap), 1e-6), 1.0))
    if abs(bearing) > past + 0.75 and abs(gap) > 0.1:
        aim = s.middle + radius * way(s.heading + bearing - math.copysign(past + 0.6, bearing))
        speed = 0.75 + 0.45 * fade(abs(gap), 2.0 * radius, radius)
        t.mode, t.faces, t.goal = GO_ALONG, False, (aim - t.place) * (speed / abs(aim - t.place))
        return
    off, is_still = abs(t.goal - t.place), not g.steps.is_stepping and upset(t) < 0.1
    is_still &= abs(wrapped(t.heading[0] - s.heading)) < 0.2 and abs(t.drive) < 0.12
    # Something may keep it a little off its spot.
    s.nearly_s = s.nearly_s + dt_s if is_still else 0.0
    if is_still and off < 0.06 + min(0.3 * s.nearly_s, 0.2):
        take_hold(s.hold, t)
        s.trim[0] = s.trim[1] = 0.0
        s.height, s.shift = height, s.middle + ahead * hips - t.place
        s.dangles, s.down, s.nearly_s = height > _HIGHEST_PERCH_M, 1e-6, 0.0
        for side in range(2):
            s.feet[side] = g.steps.feet[side]


@routine
def _trim(f: Record, s: Record, solver: Record, level_m: float) -> None:
    """Bring the character's own flesh onto the seat, by where the last step left it."""
    least, pose, edge = math.inf, solver.copy.pose, 0.5 * SEAT_DEPTH_M / s.size
    middle = vec(pose.at, slots.HIPS)
    hips = vec(f.at, f.joint[slots.HIPS])
    for part in (layout.TORSO, layout.THIGH, layout.THIGH + layout.SIDE):
        refresh(solver.target_proxy, pose, solver.target, part)
        first, last = layout.GRID_START[part], layout.GRID_START[part + 1]
        for i in range(first, (first + last) // 2):
            flesh = add(column(solver.target.xyz, i), vec(solver.target_proxy.to_flesh, i))
            at = to_world(pose, layout.CARRIER[part], flesh)
            x, _, z = along(hips, sub(at, middle), s.tall)
            beyond = max(((complex(z, x) - s.middle) * way(-s.heading)).real - edge, 0.0)
            least = min(least, at[1] * s.tall + 20.0 * beyond * beyond)
    gap = least - level_m / s.size - max(s.top, 0.0) + _FLESH_GIVES_H * s.tall
    to_come = f.pelvis[0, 1] - s.height - s.trim[0]
    goal = clamp(s.trim[0] + to_come - gap, -_MOST_TRIM_M, _MOST_TRIM_M)
    follow(s.trim, s.trim[0] + (goal - s.trim[0]) * fade(s.down, 0.75, 0.6), 0.25, f.dt_s)


@realtime
def steer(figures: Record, gaits: Record, seats: Record, solvers: Record, terrains: Record) -> None:
    f, g, s = figures[0], gaits[0], seats[0]
    if f.state >= FALLING:
        s.hold.is_held, s.down, s.rate[0], s.rate[1] = False, 0.0, 0.0, 0.0
    before_gait(s.hold, g.travel)
    s.is_chosen &= s.is_asked
    # To short legs a seat is as low as a stair, and the solver would stand them on it.
    solvers[0].tuning.highest_step = s.highest_step * (0.3 if s.down > 0.0 or s.is_near else 1.0)
    s.is_near = False
    if s.hold.is_held and s.down > 0.6:
        _trim(f, s, solvers[0], terrains[0].rise[0])
    # Before its first step it has no feet to plant.
    if s.is_asked and s.down == 0.0 and f.state < FALLING and f.time_s > 0.0:
        _approach(s, g, f.dt_s)
        for side in range(2):
            put(s.ankles, side, vec(f.ankles, side))
            put(s.foot_turns, side, quat(f.foot_turns, side))


@routine
def _go_on(f: Record, g: Record, s: Record) -> None:
    t = g.travel
    if s.down < 0.3 and upset(t) > 0.5:
        s.hold.is_held = False  # it is still on its legs, and they must catch it
    if ((t.shove + t.pending) * way(-s.heading)).real < -0.5 * upset(t) and s.hold.is_held:
        t.is_lost = False  # the seat takes it
    stays = s.is_asked and s.hold.is_held and abs(s.asked - s.middle) <= _ANOTHER_SEAT_M
    if s.dangles and _HOP_FROM < s.down < _HOP_TO:
        stays = s.rate[0] > 0.0  # nobody turns back in the air
    goal = (1.0 if stays else -1.0) / (_HOP_S if s.dangles else _DOWN_S if stays else _UP_S)
    before = s.rate[0]
    s.down = clamp(s.down + 0.5 * (before + follow(s.rate, goal, 0.16, f.dt_s)) * f.dt_s, 0.0, 1.0)
    if s.down == 0.0 and stays:
        s.down = 1e-6
    elif s.down == 0.0 or (s.down == 1.0 and stays):
        s.rate[0] = s.rate[1] = 0.0


@routine
def _put_feet(f: Record, g: Record, s: Record, hanging: float) -> None:
    ahead = way(f.heading)
    g.steps.is_stepping = False
    for side in range(2):
        g.steps.feet[side] = s.feet[side]
        swing = 0.05 * math.sin(2.9 * f.time_s + 2.6 * side) * math.sin(0.37 * f.time_s) ** 2
        at = ahead * complex(0.4 + swing * fade(s.down, 1.0, 0.8), 0.115 * leftward(side))
        x, y, z = add(vec(f.pelvis, 0), (at.imag, -0.46, at.real))
        ankle, turn = vec(s.ankles, side), quat(s.foot_turns, side)
        put(f.ankles, side, along(ankle, sub((x, max(y, 0.14), z), ankle), hanging))
        put(f.foot_turns, side, multiply(turn, from_rotvec((0.3 * hanging, 0.0, 0.0))))
        f.toe_bends[side] = 0.0


@realtime
def lower(figures: Record, gaits: Record, seats: Record) -> None:
    """The hips go back and down, while the trunk leans out over the feet that still bear it."""
    f, g, s = figures[0], gaits[0], seats[0]
    if s.down > 0.0:
        _go_on(f, g, s)
    after_gait(s.hold, g.travel)
    if s.down == 0.0:
        let_go(s.hold, g.travel)
        f.state = ON_FEET if f.state == SITTING else f.state
        return
    u, f.state = s.down, SITTING
    back, low, arch, hanging = fade(u, 0.76, 0.06), fade(u, 0.76, 0.12), 0.0, 0.0
    lean = fade(u, 0.56, 0.0) * fade(u, 0.6, 1.0) * clamp(90.0 * (0.98 - s.height), 20.0, 48.0)
    if s.dangles:
        back, low = fade(u, _HOP_TO, _HOP_FROM + 0.04), fade(u, 0.64, _HOP_FROM - 0.08)
        hanging, lean = fade(u, _HOP_TO, _HOP_FROM), 20.0 * fade(u, 0.3, 0.0) * fade(u, 0.65, 1.0)
        arch = 0.08 * fade(u, 0.58, _HOP_FROM) * fade(u, 0.58, _HOP_TO + 0.04)
        arch -= 0.1 * fade(u, 0.26, 0.0) * fade(u, 0.26, 0.48)
    x, y, z = vec(f.pelvis, 0)
    seat = (s.hold.spot if s.hold.is_held else g.travel.place) + s.shift
    at = complex(z, x) + back * (seat - complex(z, x))
    put(f.pelvis, 0, (at.imag, y + low * (s.height + s.trim[0] - y) + arch, at.real))
    slump = fade(u, 0.95, 0.5)
    for k in range(3):
        f.bends[HIPS_BEND, k] *= 1.0 - 0.75 * low
    f.bends[HIPS_BEND, 0] += 0.8 * lean - 5.0 * slump
    f.bends[WAIST_BEND, 0] += 0.25 * lean + 8.0 * slump
    f.bends[CHEST_BEND, 0] += 0.15 * lean + 4.0 * slump
    f.bends[HEAD_BEND, 0] -= 0.6 * lean + 6.0 * slump
    if s.hold.is_held:
        _put_feet(f, g, s, hanging)


@realtime
def rest_hands(figures: Record, gaits: Record, seats: Record) -> None:
    """On the thighs. Gestures start from there."""
    f, s = figures[0], seats[0]
    if s.down == 0.0:
        return
    if s.hold.is_held:
        centre = s.hold.spot + fade(s.down, 0.3, 0.0) * (under_centre(f) - s.hold.spot)
        show_place(s.hold, gaits[0].travel, centre, f.dt_s)
    share, chest = fade(s.down, 0.62, 0.08), quat(f.turn, f.joint[slots.UPPER_CHEST])
    for side in range(2):
        sign, thigh = leftward(side), f.joint[slots.THIGH + slots.LIMB * side]
        turn, shoulder = quat(f.turn, thigh), shoulder_of(f, side)
        for k in range(len(s.free)):
            s.free[k] = f.arms[side, k]
        clear = 0.07 * math.sin(math.pi * share)
        on_thigh = rotate(turn, (0.03 * sign, -0.185, 0.097 + clear))
        wrist = within_reach(shoulder, add(vec(f.at, thigh), on_thigh))
        along_thigh = multiply(turn, from_rotvec((0.5 * math.pi + 0.1, 0.0, 0.0)))
        hand = multiply(along_thigh, palm_down(side, -0.2 * sign))
        lean_on(f, side, wrist, elbow_way(chest, side, unit(sub(wrist, shoulder))), hand, 1.0)
        for k in range(len(s.free)):
            f.arms[side, k] += (1.0 - share) * (s.free[k] - f.arms[side, k])


class Sitting:
    """The layer that sits."""

    def __init__(self, cast: Cast) -> None:
        seats, core = np.zeros(1, SEAT), cast.rig.core
        self._cast, self._seat, self._is_asked = cast, seats[0], False
        solver = core.solver[0]
        build = build_of(solver)
        for name in ("tall", "under", "behind", "calf"):
            seats[name] = getattr(build, name)
        seats["size"], seats["highest_step"] = cast.size, solver["tuning"]["highest_step"]
        self.steps = {
            Order.CHANNELS: bound(steer, cast.figure, cast.gait, seats, core.solver, core.terrain),
            Order.BENDS: bound(lower, cast.figure, cast.gait, seats),
            Order.TRUNK: bound(rest_hands, cast.figure, cast.gait, seats),
        }

    def give(self, activity: Activity) -> None:
        cast, seat, point = self._cast, self._seat, activity.sit_on
        if point is None or activity.go_to is not None or activity.velocity is not None:
            if self._is_asked:
                self._is_asked = seat["is_asked"] = False
            return
        x, top, z = cast.seen(point)
        if top > seat["tall"] and abs(complex(z, x) - cast.gait[0]["travel"]["place"]) < 1.5:
            raise JostleError(
                f"{cast.character.name} cannot sit {top * cast.size:.2f} m up, which is over "
                "its head; give sit_on the top of a lower seat, in metres"
            )
        self._is_asked = seat["is_asked"] = True
        seat["asked"], seat["top"] = complex(z, x), top
        seat["has_face"] = activity.face is not None
        if activity.face is not None:
            seat["face"] = cast.on_floor(activity.face)

"""A fall's state: a frame that slides over the floor, and the strokes of the posture in it."""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._core.compiled import routine
from jostle._core.vec import (
    Record,
    fade,
    from_rotvec,
    inverse,
    multiply,
    put,
    quat,
    rotate,
    scale,
    vec,
)
from jostle._motion.actor import fall_keys as keys
from jostle._motion.actor.fall_clips import FallClips, show_clip
from jostle._motion.actor.fall_pose import write_pose
from jostle._motion.actor.figure import (
    GRAVITY_M_S2,
    at_most,
    clamp,
    floor_of,
    ring,
    share_of,
    way,
    wrapped,
)
from jostle._motion.actor.gait_hold import HOLD
from jostle._motion.actor.travel import clear_of_walls, given_in, part_along, way_to

FALL = np.dtype(
    [
        ("most_pitch", "f8"),  # degrees. Feet that are long for their legs lie on their toes
        ("hold", HOLD),
        ("stumbled_s", "f8"),
        ("towards", "c16"),  # the way that its head goes
        ("aside", "f8"),  # from 0 to 1
        ("tipping", "f8", 2),  # from 0 to 1 as it stumbles, and its rate
        # The frame.
        ("place", "c16"),
        ("velocity", "c16"),
        ("heading", "f8"),
        ("hips_heading", "f8"),
        # The user's clip that plays, or -1.
        ("clip", "i8"),
        ("clip_s", "f8"),
        ("lain_s", "f8"),
        ("risen", "i8"),  # how often one has got it up
        # The strokes.
        ("table", "i8"),
        ("key", "i8"),
        ("left_s", "f8"),
        ("values", "f8", keys.WIDTH),
        ("rates", "f8", keys.WIDTH),
        ("goals", "f8", keys.WIDTH),
        ("shown", "f8", keys.WIDTH),
        ("off_centre", "c16"),  # of `under_centre` from the gait's place, when it took over
        # Pushes while it is down.
        ("is_pushed", "?"),
        ("pending", "c16"),
        ("pending_s", "f8"),
        ("is_carried", "?"),  # or it only sways, on hands and feet that stay
        ("jolt", "f8", (2, 2)),  # metres ahead and to the left, and their rates
    ],
    align=True,
)
_CLEAR = ((slots.HEAD, 0.24), (slots.HIPS, 0.16), (slots.FOOT, 0.1), (slots.FOOT + slots.LIMB, 0.1))


@routine
def aim_at(s: Record, table: Record, key: int, seconds: float) -> None:
    s.key, s.left_s = key, seconds
    for k in range(keys.WIDTH):
        s.goals[k] = table.values[key, k]


@routine
def slide(s: Record, dt_s: float) -> None:
    """Move the frame, and ring with what it is given."""
    given, before = given_in(s, dt_s), s.velocity
    s.pending, s.pending_s = s.pending - given, max(s.pending_s - dt_s, 0.0)
    if s.is_carried:
        s.velocity += given
    if s.pending_s <= 0.0:
        s.velocity -= at_most(s.velocity, s.values[keys.DRAG] * GRAVITY_M_S2 * dt_s)
    s.place += 0.5 * (before + s.velocity) * dt_s
    jolt = given * way(-s.heading) * (0.25 if s.is_carried else 0.9)
    s.jolt[0, 1] += jolt.real
    s.jolt[1, 1] += jolt.imag
    for k in range(2):
        ring(s.jolt[k], 0.0, 0.6, 0.6, dt_s)


@routine
def stroke(s: Record, table: Record, dt_s: float) -> None:
    """Along the cubics that end at the goals, with the key's rates. It is exact for any step."""
    span = max(s.left_s, 1e-6)
    u = min(dt_s / span, 1.0)
    for k in range(keys.WIDTH):
        gap, start, end = s.goals[k] - s.values[k], span * s.rates[k], span * table.rates[s.key, k]
        square, cube = 3.0 * gap - 2.0 * start - end, start + end - 2.0 * gap
        s.values[k] += u * (start + u * (square + u * cube))
        s.rates[k] = (start + u * (2.0 * square + 3.0 * u * cube)) / span
        if u == 1.0:
            s.rates[k] = table.rates[s.key, k]
    s.left_s -= dt_s


@routine
def show(f: Record, s: Record, given: FallClips) -> None:
    if s.clip >= 0:
        show_clip(f, given, s.clip, s.clip_s, s.place, s.heading)
        jolt = rotate(from_rotvec((0.0, s.heading, 0.0)), (s.jolt[0, 0], 0.0, -s.jolt[1, 0]))
        spine, hips = f.joint[slots.SPINE], quat(f.turn, f.joint[slots.HIPS])
        bend = from_rotvec(scale(rotate(inverse(hips), jolt), 3.0))
        put(f.local, spine, multiply(bend, quat(f.local, spine)))
        return
    for k in range(keys.WIDTH):
        s.shown[k] = s.values[k]
    ahead, left = s.jolt[0, 0], s.jolt[1, 0]
    s.shown[keys.PELVIS] += left
    s.shown[keys.PELVIS + 2] += ahead
    upright = math.cos(math.radians(s.values[keys.HIPS]))
    s.shown[keys.BACK] += 120.0 * ahead * upright
    s.shown[keys.BACK + 2] += 140.0 * left
    s.shown[keys.HEAD + 2] -= 200.0 * left
    write_pose(f, s.place, s.heading, s.shown, s.most_pitch)


@routine
def keep_off_walls(f: Record, t: Record, s: Record) -> bool:
    """The body slides down whatever stops it. It says whether anything has."""
    shift = 0j
    for slot, flesh_m in _CLEAR:
        at = floor_of(vec(f.at, f.joint[slot])) + shift
        shift += clear_of_walls(t, at, flesh_m + 0.1) - at
    if shift != 0j:
        out = way_to(shift)
        s.velocity -= out * min(part_along(s.velocity, out), 0.0) * share_of(f.dt_s, 0.025)
        s.place += at_most(shift * share_of(f.dt_s, 0.04), 3.0 * f.dt_s)
    return shift != 0j


@routine
def heading_of_hips(f: Record, s: Record) -> float:
    """Square to the line between them. While that is upright, as on its side, it stays."""
    x, y, z = rotate(quat(f.turn, f.joint[slots.HIPS]), (1.0, 0.0, 0.0))
    turned = wrapped(math.atan2(-z, x) - s.hips_heading) * fade(abs(y), 0.6, 0.85)
    s.hips_heading += clamp(turned, -12.0 * f.dt_s, 12.0 * f.dt_s)
    return s.hips_heading  # type: ignore[no-any-return]

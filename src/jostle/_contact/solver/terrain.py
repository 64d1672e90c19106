"""A flat performance over ground that is not: the route of a stream, found as it goes.

Each foot takes the level and slope of what is under it, and in a swing of what is just ahead. The
body follows its feet. What moves under them carries it: the solver works in a frame that rides
along, and the pose is put back in the world afterwards. Lengths are metres.
"""

import math
from typing import NamedTuple

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy.layout import FOOT, PROBE_START, SIDE
from jostle._contact.solver.surfaces import CHARACTER, GROUND
from jostle._core.compiled import routine
from jostle._core.solid_queries import into_solid, nearest_solid, out_of_solid, solid_under
from jostle._core.solids import Solids
from jostle._core.vec import (
    UP,
    ZERO,
    Quat,
    Record,
    Vec,
    add,
    along,
    between,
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
    twist_angle,
    unit,
    vec,
)

_FOOT = np.dtype(
    [
        ("at", "f8", (3, 3)),  # under its heel, its ankle and its toe
        ("height", "f8", 2),  # its level, and how fast that changes
        ("landing", "f8", 2),  # likewise for the level that it is going down to
        ("normal", "f8", (1, 3)),
        ("drift", "f8", (1, 3)),  # with what it stands on, where that is not the body's way
        ("solid", "i8"),  # what it stands on; -1 is the ground
        ("planted", "f8"),
    ],
    align=True,
)

TERRAIN = np.dtype(
    [
        ("feet", _FOOT, (2,)),
        ("rise", "f8", 2),  # of the body, and how fast that changes
        ("pelvis", "f8", (2, 3)),  # of the copied pose: where it is, and its velocity on the floor
        ("origin", "f8", (1, 3)),  # of the frame that rides along
        ("heading", "f8"),
    ],
    align=True,
)


class Scenery(NamedTuple):
    """Rows of `PLACEMENT` for each solid. In the first two, one for the ground's y = 0 follows,
    which is only a last resort unless it `is_there`."""

    solids: Solids
    placed: Record
    """In the world."""
    before: Record
    seen: Record
    """For the performer, who meets none, and for the character in its riding frame."""


_FAR_M, _MOST_STOREYS = 1e3, 200


@routine
def _riding(terrain: Record) -> Quat:
    return from_rotvec((0.0, terrain.heading, 0.0))


@routine
def _in_world(terrain: Record, point: Vec) -> Vec:
    return add(rotate(_riding(terrain), point), vec(terrain.origin, 0))


@routine
def _in_rider(terrain: Record, point: Vec) -> Vec:
    return rotate(inverse(_riding(terrain)), sub(point, vec(terrain.origin, 0)))


@routine
def _moved(scenery: Scenery, solid: int, point: Vec) -> Vec:
    """Where a world point has gone with a solid since the last frame."""
    return out_of_solid(scenery.placed[solid], into_solid(scenery.before[solid], point))


@routine
def _ride(terrain: Record, scenery: Scenery) -> None:
    """Carry the frame, the feet and the body's level by what the feet stand on."""
    left, right = terrain.feet[0], terrain.feet[1]
    share = (left.planted + 1e-3) / (left.planted + right.planted + 2e-3)
    middle = scale(add(vec(left.at, 1), vec(right.at, 1)), 0.5)
    was = _in_world(terrain, vec(left.at, 1)), _in_world(terrain, vec(right.at, 1))
    goal, turn = ZERO, 0.0
    for side in range(2):
        solid, own = terrain.feet[side].solid, share if side == 0 else 1.0 - share
        goal = along(goal, _moved(scenery, solid, _in_world(terrain, middle)), own)
        now, before = quat(scenery.placed[solid].turn, 0), quat(scenery.before[solid].turn, 0)
        turn += own * twist_angle(multiply(now, inverse(before)), UP)
    terrain.heading += turn
    origin = sub(goal, rotate(_riding(terrain), middle))
    put(terrain.origin, 0, (origin[0], 0.0, origin[2]))
    terrain.rise[0] += origin[1]
    for side in range(2):
        foot = terrain.feet[side]
        step = sub(_in_rider(terrain, _moved(scenery, foot.solid, was[side])), vec(foot.at, 1))
        foot.height[0] += step[1]
        put(foot.drift, 0, along(vec(foot.drift, 0), (step[0], 0.0, step[2]), foot.planted))
        for k in range(3):
            put(foot.at, k, add(vec(foot.at, k), step))


@routine
def _ground_under(s: Record, terrain: Record, scenery: Scenery, point: Vec) -> tuple[Vec, Vec, int]:
    """Its place, its normal and its solid."""
    ground, at = scenery.placed[len(scenery.placed) - 1], _in_world(terrain, point)
    drop, normal, solid = solid_under(scenery.solids, scenery.placed[:-1], at, _FAR_M)
    up = rotate(quat(ground.turn, 0), UP)
    above = into_solid(ground, at)[1] / max(up[1], 1e-3)
    if solid < 0 or (ground.is_there and above < drop):
        drop, normal, solid = above, up, -1
    normal = rotate(inverse(_riding(terrain)), normal)
    return along(point, UP, -drop), normal if normal[1] > s.tuning.steepest else UP, solid


@routine
def _level(ground: Vec, normal: Vec, ankle: Vec) -> float:
    """The height under an ankle of the plane through a point."""
    return ankle[1] + dot(sub(ground, ankle), normal) / normal[1]


@routine
def _to_landing(s: Record, terrain: Record, ankle: Vec) -> Vec:
    """About how far a swinging foot has yet to go. It lands as far ahead as the body is quick."""
    velocity, tuning = vec(terrain.pelvis, 1), s.tuning
    short = length(velocity) * tuning.landing_s
    short -= dot(sub(ankle, vec(terrain.pelvis, 0)), unit(velocity))
    most = min(tuning.step_ahead * s.height_m[CHARACTER], 3.0 * tuning.landing_s * length(velocity))
    return scale(unit(velocity), min(max(tuning.swing_gain * short, 0.0), most))


@routine
def _slack(s: Record, side: int) -> float:
    """How much higher the hips could be for this leg, in the copied pose."""
    at, step, offset = s.copy.performed.at, slots.LIMB * side, s.copy.target.offset
    leg = scale(sub(vec(at, slots.THIGH + step), vec(at, slots.FOOT + step)), s.copy.stride)
    longest = length(vec(offset, slots.SHIN + step)) + length(vec(offset, slots.FOOT + step))
    upright = (s.tuning.straight_leg * longest) ** 2 - leg[0] ** 2 - leg[2] ** 2
    return float(max(math.sqrt(max(upright, 0.0)) - leg[1], 0.0) * s.height_m[CHARACTER])


@routine
def _follow(state: Record, goal: float, time_s: float, dt_s: float) -> None:
    """Move a value and its rate on, as a critically damped spring."""
    error, decay = state[0] - goal, math.exp(-dt_s / time_s)
    speed = state[1] + error / time_s
    state[0] = goal + (error + speed * dt_s) * decay
    state[1] = (state[1] - speed * dt_s / time_s) * decay


@routine
def _step_foot(s: Record, terrain: Record, scenery: Scenery, side: int, dt_s: float) -> None:
    foot, plants, tuning, size = terrain.feet[side], s.plants, s.tuning, s.height_m[CHARACTER]
    slot, proxy = slots.FOOT + slots.LIMB * side, s.target_proxy
    ankle = scale(vec(s.copy.performed.at, slot), s.copy.stride)
    foot.planted = 0.0
    if s.warm:
        ankle = add(ankle, vec(plants.offset, side))
        slow = fade(plants.pivot_speed[side], 2.0 * tuning.still, tuning.moving)
        foot.planted = plants.grounded[side] * slow
    settling = (1.0 - foot.planted) * min(dt_s / tuning.settle_s, 1.0)
    put(foot.drift, 0, scale(vec(foot.drift, 0), (1.0 - settling) * s.warm))
    ankle = along(vec(foot.drift, 0), (ankle[0], 0.0, ankle[2]), size)
    ahead = rotate(quat(s.copy.performed.turn, slot), (0.0, 0.0, 1.0))
    was, first = vec(foot.at, 1), PROBE_START[FOOT + SIDE * side]
    for k in range(3):
        forward = proxy.probe_offset[first + k, 2] + (k - 1) * proxy.probe_axes[first + k, 2]
        at = along(ankle, (ahead[0], 0.0, ahead[2]), forward * size * (k != 1))
        put(foot.at, k, along(at, sub(vec(foot.at, k), at), foot.planted**4 * (k != 1)))

    ankle, top = vec(foot.at, 1), terrain.rise[0] + tuning.highest_step * size
    top = max(top, foot.height[0] + 0.5 * tuning.highest_step * size)
    level, normal = -_FAR_M, UP
    for k in (0, 2):
        at, way, solid = _ground_under(s, terrain, scenery, (foot.at[k, 0], top, foot.at[k, 2]))
        if _level(at, way, ankle) > level:
            level, normal, foot.solid = _level(at, way, ankle), way, solid
    coming = landing = level
    if s.warm and foot.planted < 0.5:
        at = add(vec(foot.at, 2), _to_landing(s, terrain, ankle))
        at = _ground_under(s, terrain, scenery, (at[0], top, at[2]))[0]
        sloped, swung = _level(at, vec(foot.normal, 0), ankle), fade(foot.planted, 0.0, 0.5)
        landing += min(max(sloped, at[1]) - level, 0.0) * swung
        coming += max(min(sloped, at[1]) - level, 0.0) * swung
    if s.warm:
        sloped = _level(was, vec(foot.normal, 0), ankle)  # a slope needs no catching up
        foot.landing[0] += sloped - foot.height[0]
        foot.height[0] = sloped
        _follow(foot.height, coming, tuning.foot_level_s, dt_s)
        _follow(foot.landing, landing, tuning.foot_level_s, dt_s)
        pace = min(dt_s / (2.0 * tuning.foot_level_s), 1.0)
        normal = unit(along(vec(foot.normal, 0), sub(normal, vec(foot.normal, 0)), pace))
    else:
        foot.height[0], foot.height[1] = level, 0.0
        foot.landing[0], foot.landing[1] = level, 0.0
    put(foot.normal, 0, normal)
    for k in range(3):
        foot.at[k, 1] = foot.height[0]


@routine
def _surface(s: Record, terrain: Record, scenery: Scenery) -> None:
    """One who would start inside something starts on top of it."""
    size = s.height_m[CHARACTER]
    at, step = (
        scale(vec(s.copy.performed.at, slots.HIPS), s.copy.stride * size),
        s.tuning.highest_step * size,
    )
    for _ in range(_MOST_STOREYS):
        top = _in_world(terrain, (at[0], terrain.rise[0] + step, at[2]))
        if nearest_solid(scenery.solids, scenery.placed[:-1], top, 0.0)[2] < 0:
            break
        terrain.rise[0] += step
    terrain.feet[0].height[0] = terrain.feet[1].height[0] = terrain.rise[0]


@routine
def follow_terrain(s: Record, surfaces: Record, terrain: Record, scenery: Scenery) -> None:
    """Fill in `s.route` and `scenery.seen` for the frame in `s.copy.performed`, `s.dt_s` on."""
    if s.warm:
        _ride(terrain, scenery)
    for solid in range(len(scenery.placed)):
        scenery.before[solid] = scenery.placed[solid]
    for solid in range(len(scenery.placed) - 1):
        placed, seen = scenery.placed[solid], scenery.seen[CHARACTER, solid]
        put(seen.origin, 0, _in_rider(terrain, vec(placed.origin, 0)))
        put(seen.turn, 0, multiply(inverse(_riding(terrain)), quat(placed.turn, 0)))
        seen.is_there = placed.is_there
    if not s.warm:
        _surface(s, terrain, scenery)
    hips = add(
        vec(s.copy.performed.at, slots.THIGH), vec(s.copy.performed.at, slots.THIGH + slots.LIMB)
    )
    hips = scale((hips[0], 0.0, hips[2]), 0.5 * s.copy.stride * s.height_m[CHARACTER])
    velocity, pace = vec(terrain.pelvis, 1), min(s.dt_s / s.tuning.settle_s, 1.0)
    change = along(scale(velocity, -1.0), sub(hips, vec(terrain.pelvis, 0)), 1.0 / s.dt_s)
    put(terrain.pelvis, 1, along(velocity, change, pace) if s.warm else ZERO)
    put(terrain.pelvis, 0, hips)
    for side in range(2):
        _step_foot(s, terrain, scenery, side, s.dt_s)
    left = min(terrain.feet[0].height[0], terrain.feet[0].landing[0] + _slack(s, 0))
    right = min(terrain.feet[1].height[0], terrain.feet[1].landing[0] + _slack(s, 1))
    rise = min(0.5 * (left + right), left + _slack(s, 0), right + _slack(s, 1))
    if s.warm:
        slope = add(vec(terrain.feet[0].normal, 0), vec(terrain.feet[1].normal, 0))
        lag = scale(vec(terrain.pelvis, 1), 2.0 * s.tuning.body_level_s)
        rise += min(_level(ZERO, unit(slope), lag), 0.0)  # downhill, the spring must not be late
        _follow(terrain.rise, rise, s.tuning.body_level_s, s.dt_s)
    else:
        terrain.rise[0], terrain.rise[1] = rise, 0.0

    route, size, lowest = s.route[0], s.height_m[CHARACTER], min(left, right)
    surfaces[GROUND].origin[CHARACTER, 1] = lowest
    route.seated = s.tuning.terrain_hold
    put(route.lead, 0, (0.0, terrain.rise[0] / size, 0.0))
    for side in range(2):
        foot = terrain.feet[side]
        # A foot waits for the body on the way down, or it would drag it.
        height = max(foot.height[0], terrain.rise[0] - _slack(s, side))
        hold = along(vec(foot.drift, 0), UP, height - lowest)
        put(route.foothold, side, scale(hold, 1.0 / size))
        put(route.tilt, side, between(UP, vec(foot.normal, 0)))


@routine
def carry_pose(s: Record, terrain: Record) -> None:
    """Take the solved pose from the riding frame to the world, as far as writing it needs."""
    pose, size = s.copy.pose, s.height_m[CHARACTER]
    for slot in range(s.copy.target.count):
        put(pose.turn, slot, multiply(_riding(terrain), quat(pose.turn, slot)))
    hips = _in_world(terrain, scale(vec(pose.at, slots.HIPS), size))
    put(pose.at, slots.HIPS, scale(hips, 1.0 / size))

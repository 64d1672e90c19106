"""Falling from a push that steps cannot catch, lying, and getting up.

The gait stumbles on for a moment. From there a frame on the floor carries the body's momentum, and
the floor brakes it. In that frame every value is a stroke from where it is to the next of
`fall_keys`, so a push may change the next key at any instant.
"""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._core.compiled import bound, realtime, routine
from jostle._core.vec import UP, Record, fade, quat, rotate
from jostle._motion.actor import fall_keys as keys
from jostle._motion.actor.activity import Activity
from jostle._motion.actor.build import build_of, foot_ratio
from jostle._motion.actor.fall_clips import FallClips, falling_clip, rising_clip
from jostle._motion.actor.fall_pose import read_pose
from jostle._motion.actor.fall_state import (
    FALL,
    aim_at,
    heading_of_hips,
    keep_off_walls,
    show,
    slide,
    stroke,
)
from jostle._motion.actor.figure import (
    FALLING,
    HEAD_BEND,
    HIPS_BEND,
    LYING,
    ON_FEET,
    RISING,
    SITTING,
    WAIST_BEND,
    at_most,
    clamp,
    follow,
    share_of,
    way,
    wrapped,
)
from jostle._motion.actor.gait_hold import (
    after_gait,
    before_gait,
    let_go,
    show_place,
    stand_at,
    take_hold,
    under_centre,
)
from jostle._motion.actor.layer import Cast, Order
from jostle._motion.actor.travel import CONTACT_S, velocity_of, way_to

_STUMBLE_S, _SLUMP_S, _SWITCH_S, _LONG_SWITCH_S = 0.26, 0.5, 0.25, 0.6
_SWEPT_M_S = 1.0  # how fast its feet leave the floor
_FRONT, _BACK = math.radians(58.0), math.radians(122.0)  # between them it falls on its side
_BORNE_M_S = 0.9  # the most that leaves it getting up


@realtime
def take_pushes(
    figures: Record, gaits: Record, falls: Record, tables: Record, given: FallClips
) -> None:
    """The gait stands under the body, and once that is rising, where it will end."""
    f, g, s = figures[0], gaits[0], falls[0]
    t = g.travel
    if s.hold.is_held:
        if t.pending != 0j:
            s.is_pushed, s.pending, s.pending_s = True, s.pending + t.pending, CONTACT_S
            t.pending, t.pending_s = 0j, 0.0
        stand, heading = tables[s.table].stand, s.heading
        if s.clip >= 0:
            stand, heading = given.clips[s.clip].stand, heading + given.clips[s.clip].turn
        s.hold.spot = s.place + way(s.heading) * stand if f.state == RISING else s.hold.place
        stand_at(g, s.hold.spot, s.hips_heading + wrapped(heading - s.hips_heading))
        # It looks out for walls the way that its head goes.
        t.errand = way(s.heading + math.pi * (s.table // 2 != keys.FORWARDS)) * (f.state == FALLING)
    elif f.state == FALLING and s.aside > 0.5:
        t.heading[0], t.heading[1] = s.hips_heading, 0.0
    before_gait(s.hold, t)


@realtime
def stumble(figures: Record, gaits: Record, falls: Record) -> None:
    """The trunk goes on ahead of feet that cannot keep up."""
    f, g, s = figures[0], gaits[0], falls[0]
    t = g.travel
    if s.hold.is_held:
        return
    if t.is_lost and f.state != SITTING:
        if f.state != FALLING:
            # Legs soon tangle sideways, before the body can turn to run.
            s.aside = fade(abs((_way_down(g) * way(-f.heading)).imag), 0.85, 0.75)
            s.hips_heading = f.heading
        f.state, s.stumbled_s = FALLING, s.stumbled_s + f.dt_s * (1.0 + s.aside)
        s.towards += (_way_down(g) - s.towards) * (share_of(f.dt_s, 0.05) if s.towards else 1.0)
    elif f.state == FALLING:
        f.state, s.stumbled_s = ON_FEET, 0.0  # a wall or another push has stopped it
    tipping = follow(s.tipping, 1.0 * (f.state == FALLING), 0.22, f.dt_s)
    if tipping < 1e-3 and f.state != FALLING:
        s.towards = 0j
    local = s.towards * way(-f.heading) * tipping
    tip = (20.0 if local.real > 0.0 else 16.0) * local.real
    f.bends[HIPS_BEND, 0] += tip
    f.bends[HEAD_BEND, 0] -= 0.6 * tip
    f.bends[HIPS_BEND, 2] += 8.0 * local.imag
    f.bends[WAIST_BEND, 2] += 4.0 * local.imag
    f.pelvis[0, 1] -= (0.05 * abs(local) + 0.04 * max(local.real, 0.0)) * tipping


@routine
def _way_down(g: Record) -> complex:
    """With its momentum, and the push; or against that, if it took the legs from under it."""
    t = g.travel
    shove = t.shove + t.pending
    return way_to(t.drive + (-1.0 if g.carriage.blow.real < -0.5 else 1.8) * shove)


@routine
def _go_down(
    f: Record, s: Record, tables: Record, given: FallClips, heading: float, towards: complex
) -> None:
    """Choose the way to fall, and start from the pose that the figure has."""
    off, place = wrapped(math.atan2(towards.imag, towards.real) - heading), under_centre(f)
    was_keyed, s.clip = f.state == RISING and s.clip < 0, falling_clip(given, off)
    s.jolt[0, 0] = s.jolt[0, 1] = s.jolt[1, 0] = s.jolt[1, 1] = 0.0
    f.state, f.switch_s, s.is_carried, s.hips_heading = FALLING, _SWITCH_S, True, heading
    if s.clip >= 0:
        clip = given.clips[s.clip]
        s.table, s.clip_s = 2 * (keys.FORWARDS if clip.on_front else keys.BACKWARDS), 0.0
        s.heading = heading + off + math.pi * (not clip.on_front)
        s.place = place - clip.start * way(s.heading)
        s.velocity -= at_most(clip.velocity, abs(s.velocity)) * way(s.heading)
        return
    kind = keys.SIDEWAYS if abs(off) < _BACK else keys.BACKWARDS
    kind = keys.FORWARDS if abs(off) < _FRONT else kind
    s.heading = heading + (off if kind == keys.FORWARDS else wrapped(off + math.pi))
    s.place = place
    read_pose(f, s.place, s.heading, s.values)
    # The foot that is ahead stays ahead.
    lead = s.values[keys.FOOT + 2] - s.values[keys.FOOT + keys.SIDE + 2]
    is_mirrored = off < 0.0 if kind == keys.SIDEWAYS else (lead < 0.0) == (kind == keys.FORWARDS)
    s.table = 2 * kind + is_mirrored
    table = tables[s.table]
    for k in (keys.PALM, keys.PALM + keys.SIDE):
        s.values[k], s.values[k + 1] = s.values[k] * was_keyed, table.values[0, k + 1]
    s.values[keys.DRAG], s.values[keys.OWN] = 0.1, s.values[keys.OWN] * was_keyed
    first, height = 0, s.values[keys.PELVIS + 1]
    while first < table.slump and table.values[first, keys.PELVIS + 1] > height - 0.04:
        first += 1
    aim_at(s, table, first, table.seconds[0] + 0.14 * first)
    for k in range(keys.WIDTH):
        s.rates[k] = 0.5 * (s.goals[k] - s.values[k]) / s.left_s * (k < keys.BACK)
    for k in (keys.FOOT + 1, keys.FOOT + keys.SIDE + 1):
        s.rates[k] = _SWEPT_M_S


@routine
def _lie_at(f: Record, s: Record, table: Record, key: int) -> None:
    """From a clip to the keys. The blend takes the body there."""
    for k in range(keys.WIDTH):
        s.values[k], s.rates[k] = table.values[key, k], 0.0
    aim_at(s, table, key, _LONG_SWITCH_S)
    s.clip, f.switch_s = -1, _LONG_SWITCH_S


@routine
def _answer_push(f: Record, s: Record, tables: Record, given: FallClips) -> None:
    table, s.is_pushed = tables[s.table], False
    if f.state == LYING:
        s.left_s, s.lain_s = table.seconds[table.rest], 0.0
    s.is_carried = f.state != RISING or abs(s.pending) > _BORNE_M_S
    if f.state == RISING and s.is_carried:
        show(f, s, given)
        hips = f.joint[slots.HIPS]
        if rotate(quat(f.turn, hips), UP)[1] > 0.6 and f.at[hips, 1] > 0.38:
            _go_down(f, s, tables, given, s.hips_heading, s.pending)
        elif s.clip >= 0:
            _lie_at(f, s, table, table.slump + 1)
        else:
            aim_at(s, table, table.slump + 1, _SLUMP_S + 0.4 * s.values[keys.PELVIS + 1])


@routine
def _play_rise(f: Record, s: Record, given: FallClips) -> bool:
    """Get up by a clip, if there is one for how it lies."""
    clip = rising_clip(given, s.table // 2 == keys.FORWARDS, s.risen)
    if clip >= 0:
        s.clip, s.clip_s, s.risen = clip, -0.5 * _LONG_SWITCH_S, s.risen + 1
        f.state, f.switch_s = RISING, _LONG_SWITCH_S
    return clip >= 0


@routine
def _play_on(f: Record, s: Record, table: Record, given: FallClips) -> bool:
    """Like `_go_on`, through a clip."""
    clip = given.clips[s.clip]
    frame = clip.first + int(clamp(s.clip_s * clip.fps, 0.0, clip.frames - 1.0))
    s.values[keys.DRAG] = 0.3 + 0.8 * fade(given.hips[frame, 1], 0.3, 0.6)
    slide(s, f.dt_s)
    s.clip_s += f.dt_s
    if s.clip_s * clip.fps < clip.frames - 1:
        s.lain_s = 0.0
    elif clip.rises:
        return True
    else:
        f.state, s.lain_s = LYING, s.lain_s + f.dt_s
        is_rested = s.lain_s > 0.5 * table.seconds[table.rest] and s.velocity == 0j
        if is_rested and not _play_rise(f, s, given):
            _lie_at(f, s, table, table.rest)
    return False


@routine
def _go_on(f: Record, s: Record, table: Record, given: FallClips) -> bool:
    """It says whether the body stands again."""
    if s.key == table.count - 1:
        # It ends in the pose that the gait has by then.
        read_pose(f, s.place, s.heading, s.shown)
        heed = share_of(f.dt_s, 0.04) * fade(s.left_s, 0.25, 0.1)
        for k in range(keys.DRAG):
            s.goals[k] += heed * (s.shown[k] - s.goals[k]) * (k < keys.FOOT or _is_hand(k))
    rest_s = f.dt_s
    while rest_s > 0.0:
        dt_s = min(rest_s, s.left_s, 1.0 / 90.0)
        slide(s, dt_s)
        stroke(s, table, dt_s)
        rest_s -= dt_s
        if s.left_s > 0.0:
            continue
        if s.key == table.count - 1:
            return True
        if s.key == table.rest and (s.velocity != 0j or s.pending_s > 0.0):
            s.left_s = 0.2
        elif s.key == table.ready and _play_rise(f, s, given):
            return False
        else:
            aim_at(s, table, s.key + 1, table.seconds[s.key + 1])
    f.state = table.state[s.key]
    return False


@routine
def _is_hand(k: int) -> bool:
    at = keys.FOOT + (k - keys.FOOT) % keys.SIDE
    return keys.WRIST <= at < keys.PALM or at == keys.ELBOW


@realtime
def fall(figures: Record, gaits: Record, falls: Record, tables: Record, given: FallClips) -> None:
    f, g, s = figures[0], gaits[0], falls[0]
    t = g.travel
    if not s.hold.is_held:
        is_unseated = f.state == SITTING and t.is_lost
        if not (is_unseated or s.stumbled_s >= _STUMBLE_S):
            return
        s.velocity, s.pending, s.pending_s = velocity_of(t), t.pending, t.pending_s
        _go_down(f, s, tables, given, f.heading, _way_down(g) if is_unseated else s.towards)
        take_hold(s.hold, t)
        s.off_centre = under_centre(f) - t.place
        s.stumbled_s = s.tipping[0] = s.tipping[1] = 0.0
        t.pending, t.pending_s, t.is_lost, t.drive, t.shove = 0j, 0.0, False, s.velocity, 0j
        show(f, s, given)
        return
    after_gait(s.hold, t)
    if s.is_pushed:
        _answer_push(f, s, tables, given)
    table = tables[s.table]
    if _play_on(f, s, table, given) if s.clip >= 0 else _go_on(f, s, table, given):
        let_go(s.hold, t)
        t.pending, t.pending_s, s.pending, s.pending_s = s.pending, s.pending_s, 0j, 0.0
        f.state, f.switch_s = ON_FEET, _LONG_SWITCH_S if s.clip >= 0 else _SWITCH_S
        return
    show(f, s, given)
    if f.state == FALLING and keep_off_walls(f, t, s):
        show(f, s, given)
    s.off_centre -= s.off_centre * share_of(f.dt_s, 0.3)
    centre = under_centre(f) - s.off_centre
    if f.state == RISING:
        left_s = s.left_s if s.key == table.count - 1 else math.inf
        if s.clip >= 0:
            left_s = (given.clips[s.clip].frames - 1) / given.clips[s.clip].fps - s.clip_s
        centre += (s.hold.spot - centre) * fade(left_s, 0.0, 0.4)
    show_place(s.hold, t, centre, f.dt_s)
    t.heading[0] = heading_of_hips(f, s)


class Falling:
    """The layer that falls and gets up."""

    def __init__(self, cast: Cast) -> None:
        falls, solver = np.zeros(1, FALL), cast.rig.core.solver[0]
        falls["most_pitch"] = np.interp(foot_ratio(solver), (1.4, 1.8), (185.0, 85.0))
        # The solver lifts a belly off the floor smoothly, but not a chibi's trunk.
        raised_m = np.interp(build_of(solver).lying, (0.22, 0.32, 2.12), (0.0, 0.2, 2.0))
        state = cast.figure, cast.gait, falls
        tables = keys.fall_keys(round(float(raised_m), 2)), cast.fall_clips
        self.steps = {
            Order.CHANNELS: bound(take_pushes, *state, *tables),
            Order.BENDS: bound(stumble, *state),
            Order.WHOLE: bound(fall, *state, *tables),
        }

    def give(self, activity: Activity) -> None:
        """Nobody is told to fall."""

"""Playing a clip: whether it or the gait has the body, and how each takes over from the other."""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._contact.rotation_copy import copy_rotations
from jostle._contact.slot_tracks import read_slots
from jostle._core.arrays import Floats
from jostle._core.compiled import realtime, routine
from jostle._core.limbs import Posed
from jostle._core.vec import UP, Record, add, fade, put, quat, rotate, vec
from jostle._motion.actor.figure import (
    CHEST_BEND,
    FALLING,
    FORWARD,
    HEAD_BEND,
    HIP_HEIGHT_M,
    LEG_M,
    ON_FEET,
    SINK,
    SITTING,
    TIP,
    WAIST_BEND,
    clamp,
    floor_of,
    share_of,
    way,
    wrapped,
)
from jostle._motion.actor.gait_hold import HOLD, after_gait, before_gait
from jostle._motion.actor.momentum import under_mass
from jostle._motion.actor.own_clip import go_home
from jostle._motion.actor.reel import (
    FRAME,
    MOVING_M_S,
    Player,
    Reel,
    mismatch,
    note,
    put_down,
    root_at,
    show,
    show_morphs,
)
from jostle._motion.actor.shadow import shadow_feet, take_legs, take_trunk
from jostle._motion.actor.steering import STEER, speed_share, steer_feet
from jostle._motion.actor.travel import GO_ALONG, STAND, upset, way_left

OFF, UPPER, CARRIED, WHOLE = range(4)
"""The clip has nothing; the trunk and arms; the legs too, where the gait goes; or all."""
PLAY = np.dtype(
    [
        # Orders.
        ("is_asked", "?"),
        ("is_new", "?"),
        ("start", "f8"),  # a frame
        ("rate", "f8"),
        ("upper_only", "?"),
        ("is_placed", "?"),
        ("speed", "f8"),  # of a `go_to` that leaves it to the clip, or 0
        # State.
        ("mode", "i8"),
        ("has_shown", "?"),  # this clip, with its legs
        ("has_ended", "?"),
        ("is_over", "?"),  # and it has left the body to the gait
        ("is_upright", "?"),
        ("frame", "f8"),
        ("steer", STEER),
        ("origin", "c16"),  # of the clip's floor
        ("yaw", "f8"),
        ("facing", "f8"),  # of its root, in the world
        ("centre", "c16"),  # of its mass, in the world
        ("velocity", "c16"),  # of that, over a stride
        ("worst", "f8"),  # the push that it has not yet got over
        ("waited_s", "f8"),  # for a frame that matches
        ("mixed_s", "f8"),  # until its arms are its own again, after a switch
        ("was_asked", "?"),
        ("face", "f8"),  # how far its morphs have taken over from those before
        ("now", FRAME),  # the figure's own feet
        ("footprints", "c16", 2),
        ("orders", HOLD),
        # What it asked of the figure.
        ("bends", "f8", (4, 3)),
        ("pelvis", "f8", (1, 3)),
        ("ankles", "f8", (2, 3)),
    ],
    align=True,
)
_ENTER_S, _PUSHED_S, _RISE_S = 0.5, 0.4, 0.9  # how long blends last
_FACE_S, SOLVED_S = 0.2, 0.2
_LIGHT_M_S = 0.9  # a push that leaves the hands to go on with what they do
_SEARCH_S = 0.6
_BRISK_S, _CALM_RAD_S, _BRISK_RAD_S = 0.17, 8.0, 16.0  # a long blend would swallow a punch


@realtime
def lead_gait(gaits: Record, plays: Record) -> None:
    """While the gait has the legs after a push, it goes the way that the clip did."""
    t, p = gaits[0].travel, plays[0]
    if p.speed > 0.0:
        t.speed = p.speed
    before_gait(p.orders, t)
    is_paused = p.is_asked and p.has_shown and not (p.is_new or p.is_over) and p.mode < CARRIED
    if is_paused and t.mode == STAND and not t.faces and not p.upper_only:
        t.mode, t.goal = GO_ALONG, p.velocity * (abs(p.velocity) > MOVING_M_S)
        t.faces, t.facing = True, p.facing


@routine
def _measure(row: Record, last: tuple[complex, complex, complex], dt_s: float) -> None:
    """The velocities of a `FRAME`, from where its pelvis and its feet were."""
    if dt_s > 0.0:
        row.velocity += ((row.pelvis - last[0]) * (1.0 / dt_s) - row.velocity) * share_of(
            dt_s, 0.02
        )
        row.feet_velocities[0] = (row.feet[0] - last[1]) * (1.0 / dt_s)
        row.feet_velocities[1] = (row.feet[1] - last[2]) * (1.0 / dt_s)


@routine
def _watch(row: Record, player: Player, is_new: bool, dt_s: float) -> bool:
    """Follow a pose from the game's player. It says whether that has cut to another place."""
    last = row.pelvis, row.feet[0], row.feet[1]
    if is_new:
        row.root, row.yaw = 0j, 0.0
    note(row, player)
    is_cut = is_new or abs(row.pelvis - last[0]) > 0.2 + (abs(row.velocity) + 3.0) * dt_s
    if is_new:
        row.velocity = row.feet_velocities[0] = row.feet_velocities[1] = 0j
    elif not is_cut:
        _measure(row, last, dt_s)
    return is_cut


@routine
def _wanted(f: Record, g: Record, p: Record, clip: Record, row: Record) -> int:
    t, is_going = g.travel, clip.travels or clip.gait != 0j or abs(p.velocity) > MOVING_M_S
    if not p.is_asked or p.is_over or f.state >= FALLING:
        return OFF
    # A stick that is let go stops a walk's cycle, and leaves any other clip alone.
    is_steered = clip.is_live or clip.swims or clip.gait != 0j
    is_alone = t.mode == STAND or (t.mode == GO_ALONG and abs(t.goal) <= 0.2 and not is_steered)
    is_down = row.is_down and not clip.is_live
    if p.mode >= CARRIED and not p.is_upright and not p.is_new and (is_alone or clip.goes_down):
        return p.mode  # type: ignore[no-any-return]  # the gait has no way to lie or to sit
    if p.worst > 0.0:
        return UPPER if p.worst < _LIGHT_M_S and (p.upper_only or not is_going) else OFF
    if p.upper_only:
        return UPPER
    if f.state != ON_FEET or f.footwork.take != 0:
        return OFF if is_going else UPPER
    if is_down:
        return CARRIED if clip.rolls and not is_alone else WHOLE
    if is_alone and not t.faces:
        # The gait brings it to a stop for a clip that stands.
        is_fast = (p.is_new or p.mode != WHOLE) and abs(t.drive) > 0.5
        is_slowing = is_fast and not (clip.is_live or p.is_placed)
        is_slowing |= p.mode == UPPER and g.steps.is_stepping
        return UPPER if is_slowing and not is_going else WHOLE
    if clip.is_live or clip.swims:
        return CARRIED
    if clip.gait != 0j:
        # The gait sets off and stops, which a cycle cannot.
        asked = abs(t.goal) if t.mode == GO_ALONG else t.speed
        share = speed_share(t, clip) * max(abs(clip.gait) / max(asked, 0.8), 1.0)
        return CARRIED if share > (0.35 if p.mode == CARRIED else 0.45) else OFF
    # Any other clip gives up its legs for as long as there is somewhere to go or to turn.
    is_turned = t.faces and abs(wrapped(t.facing - t.heading[0])) > 0.35
    is_sent = not is_alone and (is_going or t.mode == GO_ALONG or abs(way_left(t)) > 0.2)
    if is_sent or (not is_going and (is_turned or (p.mode <= UPPER and g.steps.is_stepping))):
        return UPPER
    return WHOLE


@routine
def _find_phase(f: Record, t: Record, p: Record, reel: Reel, mode: int) -> bool:
    """Go to the frame whose feet are most like the figure's. It says whether that will do."""
    clip, count = reel.clip[0], len(reel.frames)
    at = best = min(int(p.frame + 0.5), count - 1)
    reach = int(clip.fps * _SEARCH_S * (2.0 if clip.loops else 1.0))
    reach *= clip.gait != 0j or abs(reel.frames[at].velocity) > MOVING_M_S
    least, is_on_the_spot = math.inf, mode == CARRIED or (clip.gait != 0j and not clip.travels)
    for frame in range(at - reach, at + reach + 1):
        row = frame % max(count - 1, 1) if clip.loops else min(max(frame, 0), count - 1)
        off = mismatch(reel.frames[row], p.now, t.heading[0], is_on_the_spot)
        if off < least:
            best, least = row, off
    p.waited_s += f.dt_s
    least += abs(wrapped(p.facing - t.heading[0]))
    if p.has_shown and least > 0.12 + 0.45 * p.waited_s:
        return False
    p.frame = best if reach > 0 else p.frame
    return True


@routine
def _run(f: Record, t: Record, p: Record, reel: Reel) -> None:
    clip, last, rate = reel.clip[0], len(reel.frames) - 1.0, p.rate
    if p.mode == CARRIED and clip.gait != 0j:
        rate = clamp(speed_share(t, clip), 0.0, 3.0) / p.steer.stride
    p.frame += f.dt_s * clip.fps * rate
    while clip.loops and p.frame >= last:
        p.frame, p.origin = p.frame - last, p.origin + way(p.yaw) * clip.shift
        p.yaw += clip.turn
    if p.frame > last + 1e-3 and not p.has_ended and not clip.is_live:
        # A clip that ends on the move would freeze in its stride.
        end = reel.frames[int(last)]
        p.has_ended, p.is_over = True, p.is_upright and abs(end.velocity) > MOVING_M_S
        f.switch_s = max(f.switch_s, _ENTER_S)
    p.frame = min(p.frame, last)


@routine
def _anchor(f: Record, t: Record, p: Record, reel: Reel, is_first: bool) -> None:
    """Lay the clip's floor so that it goes on from where the actor is."""
    root, yaw, pelvis = root_at(reel, p.frame)
    if p.is_placed and not p.has_shown:
        p.origin, p.yaw = 0j, 0.0
        return
    is_same_way = (p.has_shown or p.mode >= CARRIED) and abs(wrapped(p.facing - t.heading[0])) < 0.9
    p.yaw = (p.facing if is_same_way else t.heading[0]) - yaw
    if is_first:
        p.origin = p.orders.place - way(p.yaw) * root
    else:
        p.origin = floor_of(vec(f.pelvis, 0)) - way(p.yaw) * pelvis


@routine
def _shadow(f: Record, g: Record, p: Record, player: Player, row: Record, is_cut: bool) -> None:
    """The gait has the clip's centre of mass, which is what a push adds its momentum to."""
    t, place = g.travel, under_mass(player.pose, player.masses) * (1.0 / player.rig[0].size)
    dt_s = 0.0 if is_cut else f.dt_s
    if p.mode == WHOLE:
        if is_cut:
            t.drive = way(p.yaw) * row.velocity * p.rate
        elif dt_s > 0.0:
            t.drive += ((place - p.centre) * (1.0 / dt_s) - t.drive) * share_of(dt_s, 0.02)
        t.place, t.aim, t.heading[0], t.heading[1] = place, f.heading, f.heading, 0.0
        t.urge = t.shove = t.braking = t.toppled = 0j
        t.is_caught, t.is_lost, p.centre = True, False, place
    t.hips = floor_of(vec(f.pelvis, 0)) - t.place
    if f.dt_s > 0.0:
        shadow_feet(f, g, p.footprints, dt_s)


@routine
def _take(f: Record, g: Record, p: Record, copy: Record) -> None:
    """Ask the figure for the clip's pose, with what the gait adds to any pose."""
    c, tip = g.carriage, f.channels[TIP]
    if p.mode >= CARRIED:
        take_legs(f, copy, g.travel.heading[0] + wrapped(p.facing - g.travel.heading[0]))
        is_level = rotate(quat(copy.pose.turn, slots.HIPS), UP)[1] > 0.3
        p.is_upright = is_level and f.pelvis[0, 1] > 0.68 * HIP_HEIGHT_M
    take_trunk(f, copy.pose)
    for bend in range(4):
        put(p.bends, bend, vec(f.bends, bend))
    put(p.pelvis, 0, vec(f.pelvis, 0))
    put(p.ankles, 0, vec(f.ankles, 0))
    put(p.ankles, 1, vec(f.ankles, 1))
    given = (0.5 * c.pitch[0] + 0.5 * tip + 14.0 * c.crouched[0], 0.5 * c.twist[0], 0.5 * c.roll[0])
    for bend in (WAIST_BEND, CHEST_BEND):
        put(f.bends, bend, add(vec(f.bends, bend), given))
    put(f.bends, HEAD_BEND, add(vec(f.bends, HEAD_BEND), (c.nod[0] - given[0], 0.0, c.tilt[0])))


@routine
def _choose(f: Record, g: Record, p: Record, reel: Reel, is_first: bool) -> int:
    t, clip = g.travel, reel.clip[0]
    if t.pending_s > 0.0 or upset(t) > 0.2 or not t.is_caught:
        p.worst, p.waited_s = max(p.worst, upset(t), 1e-6), 0.0
    else:
        p.worst = 0.0
    if p.mode < CARRIED and (t.mode != STAND or t.faces or f.state == SITTING):
        p.facing = t.heading[0]
    mode = _wanted(f, g, p, clip, reel.frames[int(p.frame)])
    if mode >= CARRIED and p.mode < CARRIED and not is_first:
        is_free = p.has_shown or (clip.loops and p.start == 0.0 and not p.is_placed)
        if is_free and not _find_phase(f, t, p, reel, mode):
            return p.mode  # type: ignore[no-any-return]
    return mode


@routine
def _show_face(p: Record, reel: Reel, faces: Floats, weights: Floats, dt_s: float) -> None:
    if p.is_asked:
        show_morphs(reel, p.frame, weights)
    is_new, p.face = p.face == 0.0, min(p.face + dt_s / _FACE_S, 1.0)
    for k in range(len(weights)):
        faces[0, k] = faces[1, k] if is_new else faces[0, k]
        faces[1, k] = weights[k] = weights[k] + fade(p.face, 0.0, 1.0) * (faces[0, k] - weights[k])


@realtime
def play(
    figures: Record,
    gaits: Record,
    plays: Record,
    kepts: Record,
    reel: Reel,
    player: Player,
    copies: Record,
    result: Posed,
    weights: Floats,
) -> None:
    f, g, p, kept, copy = figures[0], gaits[0], plays[0], kepts[0], copies[0]
    t, clip, is_first, is_cut = g.travel, reel.clip[0], f.time_s <= 1.001 * f.dt_s, p.is_new
    after_gait(p.orders, t)
    go_home(player, result)
    switch_s, f.switch_s = f.switch_s, 0.0
    if p.is_new:
        p.frame, p.velocity = min(p.start, len(reel.frames) - 1.0), 0j
        p.has_shown = p.has_ended = p.is_over = False
    elif p.is_asked and p.mode != OFF:
        _run(f, t, p, reel)
    if clip.is_live and p.is_asked:
        show(reel, 0.0, player)
        is_cut = _watch(reel.frames[0], player, p.is_new, f.dt_s)
    mode = _choose(f, g, p, reel, is_first)
    is_cut = mode != p.mode or (is_cut and mode != OFF)
    if is_cut:
        if mode == WHOLE:
            _anchor(f, t, p, reel, is_first)
        f.switch_s = _RISE_S if p.mode >= CARRIED and not p.is_upright else _ENTER_S
        f.switch_s = _PUSHED_S if p.worst > 0.0 and p.is_upright else f.switch_s
        if p.is_new and mode != OFF and f.switch_s < _RISE_S:
            haste = reel.frames[int(p.frame)].haste * p.rate
            f.switch_s += (_BRISK_S - f.switch_s) * fade(haste, _BRISK_RAD_S, _CALM_RAD_S)
    was_upright = p.is_upright or p.mode < CARRIED
    p.face *= not p.is_new and p.is_asked == p.was_asked
    p.was_asked = p.is_asked
    p.mode, p.is_new, kept.is_shown = mode, False, mode != OFF
    if mode != OFF:
        root, yaw, _ = root_at(reel, p.frame)
        if mode != WHOLE:
            p.yaw = t.heading[0] - yaw
            p.origin = t.place - way(p.yaw) * root
        show(reel, p.frame, player)
        put_down(player, p.origin, p.yaw)
        if mode == CARRIED and clip.gait != 0j:
            steer_feet(p.steer, t, reel, p.frame, player, is_cut, f.dt_s)
        read_slots(copy.reader, copy.source, player.pose.turns, player.pose.places, copy.performed)
        copy_rotations(copy)
        if mode >= CARRIED:
            p.facing = p.yaw + yaw
        _take(f, g, p, copy)
        if mode >= CARRIED:
            row = reel.frames[int(p.frame)]
            _shadow(f, g, p, player, row, is_cut)
            p.velocity += (t.drive - p.velocity) * (1.0 if is_cut else share_of(f.dt_s, 0.25))
            p.has_shown, p.waited_s = True, 0.0
            if is_cut and was_upright and not p.is_upright and f.switch_s >= _PUSHED_S:
                f.switch_s = _RISE_S
    last, now = (p.now.pelvis, p.now.feet[0], p.now.feet[1]), p.now
    now.pelvis = floor_of(vec(f.pelvis, 0))
    for side in range(2):
        now.feet[side] = floor_of(vec(f.ankles, side)) - now.pelvis
    _measure(now, last, f.dt_s * (not (is_cut or is_first or last[1] == last[2])))
    if mode >= CARRIED:
        sink = LEG_M * max(f.channels[SINK], 0.0) + 0.13 * g.carriage.crouched[0]
        ahead = way(f.heading) * (LEG_M * f.channels[FORWARD] * p.is_upright)
        put(f.pelvis, 0, add(vec(f.pelvis, 0), (ahead.imag, -sink * p.is_upright, ahead.real)))
    p.mixed_s = f.switch_s + SOLVED_S if is_cut and not is_first else p.mixed_s - f.dt_s
    kept.switch_s, f.switch_s = f.switch_s, max(f.switch_s, switch_s)
    _show_face(p, reel, player.faces, weights, f.dt_s + is_first)

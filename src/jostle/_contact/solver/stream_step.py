"""One frame of a stream: filter what the tracker sent, solve it, and never give out a NaN."""

import math
from typing import NamedTuple

import numpy as np

from jostle._body import armature as slots
from jostle._contact.rotation_copy import copy_frame
from jostle._contact.slot_tracks import read_slots, write_slots
from jostle._contact.solver.dofs import BLEND, BODY, DOFS, WIDTH
from jostle._contact.solver.input_filter import filter_input
from jostle._contact.solver.step import LIVE, step
from jostle._contact.solver.terrain import TERRAIN, Scenery, carry_pose, follow_terrain
from jostle._core.arrays import Floats
from jostle._core.compiled import realtime, routine
from jostle._core.vec import Record, length, put, quat, sub, vec

STREAM = np.dtype(
    [
        ("dt_s", "f8"),
        ("last", "f8", (3, 3)),  # the performer's hips, and its wrists from them
        ("terrain", TERRAIN),
    ],
    align=True,
)

_SHORTEST_S, _USUAL_S, _LONGEST_S = 1e-3, 1 / 60, 0.5
# More than this far in a step, in body heights, is a cut and not a movement.
_JUMP, _FASTEST = 0.2, 6.0


class Buffers(NamedTuple):
    """Each pair is rotations and translations."""

    given: tuple[Floats, Floats]
    """The performer's joints, as they came."""
    filtered: tuple[Floats, Floats]
    performed: tuple[Floats, Floats]
    """The solver's input: `filtered` itself, or the source body's tracks."""
    tracks: tuple[Floats, Floats]
    """The character's."""
    result: tuple[Floats, Floats]
    """The character's joints."""


@routine
def _jumped(stream: Record, performed: Record, dt_s: float) -> bool:
    hips, jumped = vec(performed.at, slots.HIPS), dt_s > _LONGEST_S
    for k in range(3):
        at = hips if k == 2 else sub(vec(performed.at, slots.HAND + slots.LIMB * k), hips)
        jumped |= length(sub(at, vec(stream.last, k))) > _JUMP + _FASTEST * dt_s
        put(stream.last, k, at)
    return jumped


@routine
def _restart(s: Record) -> None:
    """The next step starts from the copied pose. It overwrites all else that steps keep."""
    s.warm = False
    for d in range(DOFS):
        s.joints.value[d] = s.joints.rate[d] = 0.0
    for part in range(len(s.contact_count)):
        s.contact_count[part] = 0
    for d in range(WIDTH):
        s.system.row[d] = s.joints.moves[BODY, BLEND, d] = 0.0
    for bone in range(len(s.copy.twist)):
        s.copy.twist[bone] = 0.0
    for limb in range(4):
        s.plants.speed[limb] = s.plants.pivot_speed[limb] = 0.0
        put(s.plants.last_turn, limb, (0.0, 0.0, 0.0, 1.0))


@routine
def _is_finite(s: Record) -> bool:
    total = 0.0
    for slot in range(s.copy.target.count):
        total += s.copy.pose.turn[slot, 3] + s.copy.pose.at[slot, 1]
    return math.isfinite(total)


@realtime
def solve_live(
    bodies: Record,
    surfaces: Record,
    streams: Record,
    filters: Record,
    bridges: Record,
    driven: Record,
    buffers: Buffers,
    scenery: Scenery,
) -> None:
    """Step from `buffers.given` to `buffers.result`, which a frame that fails leaves as it was.

    Args:
        filters: A `JOINT_FILTER` for each of the performer's joints that matters.
        bridges: A `COPY` from the performer to the source body, or none.
        driven: The joint of each of the character's rotation tracks. The hips are first.
    """
    s, stream, copy = bodies[0], streams[0], bodies[0].copy
    dt_s = max(stream.dt_s, _SHORTEST_S) if math.isfinite(stream.dt_s) else _USUAL_S
    filter_input(filters, buffers.given, buffers.filtered, dt_s, s.warm and dt_s <= _LONGEST_S)
    rotations, translations = buffers.performed
    for k in range(len(bridges)):
        copy_frame(bridges[k], buffers.filtered[0], buffers.filtered[1], rotations, translations)
    read_slots(copy.reader, copy.source, rotations, translations, copy.performed)
    if _jumped(stream, copy.performed, dt_s) or not s.warm:
        _restart(s)
    s.dt_s, has_terrain = (
        min(dt_s, _LONGEST_S),
        len(scenery.placed) > 1 or scenery.placed[0].is_there,
    )
    if has_terrain and s.legs:
        follow_terrain(s, surfaces, stream.terrain, scenery)
    step(bodies, surfaces, (scenery.solids, scenery.seen), s.dt_s, LIVE, False)
    if not _is_finite(s):
        s.warm = False
        return
    if has_terrain:
        carry_pose(s, stream.terrain)
    (turns, places), (result_turns, result_places) = buffers.tracks, buffers.result
    write_slots(copy.writer, copy.pose, turns, places)
    for k in range(len(driven)):
        put(result_turns, driven[k], quat(turns, k))
    put(result_places, driven[0], vec(places, 0))

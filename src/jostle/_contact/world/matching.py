"""Whether a take was performed in a set: where that bears the performer, or is in the way."""

from collections.abc import Mapping

import numpy as np

from jostle._contact.fit_cache import fit_of
from jostle._contact.solver.surfaces import PERFORMER
from jostle._contact.world.bearings import PARTED_M, Furnished, Gaps
from jostle._contact.world.marks import ANKLE, HIP, marks_of
from jostle._contact.world.room import Room
from jostle._contact.world.storey import room_on_storey
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.errors import JostleError, warn
from jostle._core.prop import Prop
from jostle._core.series import runs_of

_RATE_HZ = 10.0
_RAISED_M = 0.03  # from the floor: what is nearer is the floor, or a rug
_BURIED_M = 0.02  # of a joint, which is well under the skin
_WADING_S, _PASSING_S = 0.7, 0.15


def _measured(room: Room, motion: Character, clip: Clip, rows: Floats, floor_m: float) -> Gaps:
    marks = marks_of(fit_of(motion, skin=True), clip, rows.astype(np.int64))
    marks[..., 1] -= floor_m
    return Furnished(room.solids, room.placements(rows / clip.fps)).gaps(PERFORMER, marks, PARTED_M)


def borne_by(props: Mapping[str, Prop], floor_m: float, motion: Character, clip: Clip) -> Bools:
    """(frames,): whether it rests on a part of the set that is not level with the floor."""
    room = room_on_storey(props, floor_m, humanoid_of(motion).height_m)[0]
    step = max(int(clip.fps / _RATE_HZ), 1)
    found = _measured(room, motion, clip, np.arange(0.0, clip.frames, step), floor_m)
    heights = found.points[..., 1] - found.gaps * found.normals[..., 1]
    rests = (found.solids >= 0) & (found.from_above < PARTED_M) & (np.abs(heights) > _RAISED_M)
    return np.asarray(rests.any(axis=1).repeat(step)[: clip.frames])


def check_match(
    room: Room, motion: Character, clip: Clip, floor_m: float, span_s: tuple[float, float]
) -> None:
    """Refuse a set that the performer wades through in that span, and name one that it crosses."""
    times_s = np.arange(*span_s, 1.0 / _RATE_HZ)
    if not len(times_s):
        return
    rows = np.minimum(np.rint(times_s * clip.fps), clip.frames - 1)
    is_in = _measured(room, motion, clip, rows, floor_m).gaps < -_BURIED_M
    for marks, least_s in ((slice(ANKLE, None), _WADING_S), (slice(HIP, None), _PASSING_S)):
        for start, stop in runs_of(is_in[:, marks].max(axis=1), _PASSING_S * _RATE_HZ):
            if stop - start >= least_s * _RATE_HZ:
                words = (
                    f"{motion.name}: from {times_s[start]:.1f} to {times_s[stop - 1]:.1f} s the "
                    "performer's own legs go through the set, so the take was not played in it; "
                    "move what is in the way, or walk a flat take over it with a Stream"
                )
                if least_s == _WADING_S:
                    raise JostleError(words)
                warn(words)
                return

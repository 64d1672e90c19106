"""Which span of a source a result was made from."""

import numpy as np

from jostle._body.roles import LIMB_BONES
from jostle._check.bones import Bones, bones_of
from jostle._check.take import Take
from jostle._errors import JostleError
from jostle._rig import quat
from jostle._rig.arrays import Floats
from jostle._rig.clip import Clip, sample

_MOST_FRAMES = 400
_UNLIKE_DEG = 35.0


def source_span(result: Take, source: Take, start_s: float | None) -> tuple[Clip, float]:
    """The source's clip at the result's frames, and the time at which that starts.

    With no start given, it is where the limbs point most nearly as the result's do.
    """
    own, other = result.clip, source.clip
    slack_s = 1.5 / min(own.fps, other.fps)
    spare_s = other.duration_s - own.duration_s
    name = source.character.name
    if spare_s < -slack_s:
        raise JostleError(
            f"{name}: its clip lasts {other.duration_s:.2f} s, less than the "
            f"{own.duration_s:.2f} s of {result.character.name}; give the source that it came from"
        )
    if start_s is None:
        start_s, error_deg = _best_start(bones_of(result), bones_of(source), spare_s)
        if error_deg > _UNLIKE_DEG:
            raise JostleError(
                f"{name}: no span of it moves like {result.character.name} (limbs differ by "
                f"{error_deg:.0f} degrees at best); give the source that it came from, or insist "
                "with --source-start"
            )
    elif not 0.0 <= start_s <= spare_s + slack_s:
        raise JostleError(
            f"{name}: --source-start {start_s:g} leaves no room for the result's "
            f"{own.duration_s:.2f} s; give a time from 0 to {max(spare_s, 0.0):.2f} s"
        )
    elif abs(own.fps - other.fps) < 1e-6:
        start_s = round(start_s * other.fps) / other.fps  # as a retarget cuts it
    return sample(other, start_s + result.times_s, own.fps), start_s


def _best_start(result: Bones, source: Bones, spare_s: float) -> tuple[float, float]:
    """The start, and the limbs' typical difference there in degrees."""
    own, other = _pointing(result), _pointing(source)
    frames = np.arange(0, len(own), -(-len(own) // _MOST_FRAMES))
    starts = max(int(spare_s * source.fps + 1e-3), 0) + 1
    places = np.rint(frames * source.fps / result.fps).astype(np.int64)
    other = np.pad(other, ((0, max(places[-1] + starts - len(other), 0)), (0, 0)), mode="edge")
    likeness, in_step = np.zeros(starts), np.zeros(starts)
    moves = own[frames] - own[frames].mean(axis=0)
    total, squares = np.zeros((starts, own.shape[1])), np.zeros(starts)
    lengths = np.sum(other**2, axis=1)
    for frame, place, move in zip(frames, places, moves, strict=True):
        span = other[place : place + starts]
        likeness += span @ own[frame]
        in_step += span @ move
        total += span
        squares += lengths[place : place + starts]
    # Fitting a body shifts a limb for long spells, so a steady difference counts for little.
    unsteady = squares - np.sum(total**2, axis=1) / len(frames) - 2.0 * in_step
    best = int(np.argmin(unsteady - 0.2 * likeness))
    cosine = likeness[best] / (len(frames) * len(LIMB_BONES))
    return best / source.fps, float(np.degrees(np.arccos(np.clip(cosine, -1.0, 1.0))))


def _pointing(bones: Bones) -> Floats:
    """(frames, 24): the limb bones' directions as the hips see them, whichever way those face."""
    undo, places = quat.inverse(bones.turns["hips"]), bones.places_h
    return np.hstack([quat.rotate(undo, quat.unit(places[b] - places[a])) for a, b in LIMB_BONES])

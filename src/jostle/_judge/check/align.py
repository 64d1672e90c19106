"""Which span of a source a result was made from."""

import numpy as np

from jostle._body.roles import LEGS, LIMB_BONES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.clip import Clip, sample
from jostle._core.errors import JostleError, arg, warn
from jostle._judge.check.bones import CHEST, Bones, bones_of
from jostle._judge.measures.playback import AnimatedBody

_MOST_FRAMES = 150
_MOMENT_S = 0.1
_POSE_WEIGHT = 0.02
_UNLIKE_DEG = 35.0


def source_span(
    result: AnimatedBody, source: AnimatedBody, start_s: float | None
) -> tuple[Clip, float]:
    """The source's clip at the result's frames, and the time at which that starts.

    With no start given, it is where the bones move most nearly as the result's do.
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
        # The search finds a frame, and a clip that jostle made says where near it the start was.
        noted_s = own.making.source_start_s if own.making else None
        if noted_s is not None and abs(noted_s - start_s) <= max(slack_s, _MOMENT_S):
            start_s = noted_s
        if error_deg > _UNLIKE_DEG:
            warn(
                f"{name}: no span of it moves like {result.character.name} (bones differ by "
                f"{error_deg:.0f} degrees at best); is it the source that the clip came from?"
            )
    elif not 0.0 <= start_s <= spare_s + slack_s:
        raise JostleError(
            f"{name}: {arg('source_start', start_s)} leaves no room for the result's "
            f"{own.duration_s:.2f} s; give a time from 0 to {max(spare_s, 0.0):.2f} s"
        )
    elif abs(own.fps - other.fps) < 1e-6:
        start_s = round(start_s * other.fps) / other.fps  # as a retarget cuts it
    return sample(other, start_s + result.times_s, own.fps), start_s


def _best_start(result: Bones, source: Bones, spare_s: float) -> tuple[float, float]:
    """The start, and the bones' mean difference there in degrees.

    Fitting a motion to a body may move an arm far, but leaves the small changes from moment to
    moment. So those decide, and the poses only settle a tie.
    """
    starts = max(int(spare_s * source.fps + 1e-3), 0) + 1
    with_legs = "leftFoot" not in result.lacking
    own, other = _pointing(result, with_legs), _pointing(source, with_legs)
    gap = min(max(round(_MOMENT_S * result.fps), 1), len(own) - 1)
    before = np.arange(0, len(own) - gap, -(-len(own) // _MOST_FRAMES))
    frames = np.column_stack([before, before + gap])
    places = frames * source.fps / result.fps
    spare = max(int(places.max()) + starts + 1 - len(other), 0)
    other = np.pad(other, ((0, spare), (0, 0), (0, 0)), mode="edge")

    def slid(place: float) -> Floats:
        """(starts, bones, 3): the source this many frames after each start."""
        whole, share = int(place), float(place % 1.0)
        return (1.0 - share) * other[whole:][:starts] + share * other[whole + 1 :][:starts]

    costs, likeness = np.zeros(starts), np.zeros(starts)
    for (first, second), (early, late) in zip(own[frames], places, strict=True):
        theirs = slid(early)
        costs += np.abs(slid(late) - theirs - (second - first)).sum(axis=(1, 2))
        likeness += theirs.reshape(starts, -1) @ first.ravel()
    best = int(np.argmin(costs - _POSE_WEIGHT * likeness))
    cosine = likeness[best] / (len(frames) * own.shape[1])
    return best / source.fps, float(np.degrees(np.arccos(np.clip(cosine, -1.0, 1.0))))


def _pointing(bones: Bones, with_legs: bool) -> Floats:
    """(frames, bones, 3): directions as the hips see them, whichever way those face."""
    places, turns = bones.places_h, bones.turns
    limbs = [bone for bone in LIMB_BONES if with_legs or bone[0] not in LEGS]
    directions = [quat.unit(places[end] - places[start]) for start, end in limbs]
    directions += [quat.rotate(turns[b], axis) for b in (CHEST, "head") for axis in np.eye(3)[1:]]
    directions.append(np.broadcast_to([0.0, 1.0, 0.0], directions[0].shape))
    undo = quat.inverse(turns["hips"])[:, None]
    return quat.rotate(undo, np.stack(directions, axis=1)).astype(np.float32)

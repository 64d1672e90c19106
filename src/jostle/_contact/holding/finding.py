"""When both of a performer's hands carry one rigid thing, from the motion alone.

The hands are then out in front, away from the skin, and keep their distance while they travel.
Takes are often mimed, or were moved to another skeleton, so that distance is given some play.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from jostle._body import armature as slots
from jostle._contact.fit_cache import fit_of
from jostle._contact.holding.hand_tracks import FIST_WAY, PALM_WAY, HandTracks, hand_tracks
from jostle._core import quat, series
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character
from jostle._core.clip import Clip

Kind: TypeAlias = Literal["box", "pole"]

# Lengths are body heights.
_WIDEST = 0.42
_OFF_THE_TRUNK, _OFF_THE_HEAD, _OFF_THE_LEGS, _OFF_THE_FEET = 0.1, 0.11, 0.06, 0.06
_PLAY = 0.07  # in the hands' distance
_BRIDGED_S, _STRAYING_S, _SHORTEST_S = 0.6, 0.2, 1.0
_FLOURISH_S = 2.5
_NARROWEST = 0.03  # hands that are nearer hold each other
_LEAST_TRAVEL, _LEAST_RANGE = 0.3, 0.15  # of the slower hand, as the hips see it
_MOST_PARTING = 0.35  # of that travel: how much the hands' distance changes in all
_IN_STEP = 0.8  # the correlation of the two hands' velocities
_FACING = 0.35  # the cosine at which palms face each other
_PAUSE_S = 0.5  # from either end of a span, within which the thing is picked up or put down
_PAUSED = 0.35  # a second


@dataclass(frozen=True)
class Hold:
    start_s: float
    end_s: float
    kind: Kind
    """A box is held between the palms, and a pole in the fists."""
    width_m: float
    """From one palm to the other."""


def holds_in(motion: Character, clip: Clip) -> list[Hold]:
    """In order of time."""
    return holds_of(hand_tracks(motion.skeleton, fit_of(motion, skin=False).armature, clip))


def holds_of(hands: HandTracks) -> list[Hold]:
    fps, steps = hands.fps, _steps(hands)
    is_held: dict[Kind, Bools] = {kind: np.zeros(len(steps), bool) for kind in get_args(Kind)}
    apart = np.linalg.norm(np.diff(hands.palms_m, axis=1)[:, 0], axis=-1) / hands.height_m
    travel = np.linalg.norm(steps, axis=-1).min(axis=1)
    runs = series.runs_of((apart < _WIDEST) & _is_free(hands), _BRIDGED_S * fps)
    while runs:
        first, end = runs.pop()
        if end - first < _SHORTEST_S * fps or travel[first:end].sum() < _LEAST_TRAVEL:
            continue
        width = np.quantile(apart[first:end], 0.5, weights=travel[first:end], method="inverted_cdf")
        steady = series.runs_of(np.abs(apart[first:end] - width) < _PLAY, _STRAYING_S * fps)
        start, stop = (first + k for k in max(steady, key=lambda run: run[1] - run[0]))
        runs += [(first, start), (stop, end)]
        if stop - start > _SHORTEST_S * fps + 2:
            if (kind := kind_of(hands, slice(start, stop))) == "box":
                start, stop = _between_pauses(hands, start, stop)
            if _go_together(steps[start:stop], apart[start:stop], fps):
                is_held[kind][start:stop] = True
    # In a flourish the hands turn about each other, and that is no letting go.
    for first, end in series.runs_of(is_held["pole"], _FLOURISH_S * fps):
        is_held["pole"][first:end] |= apart[first:end].max() < _PLAY + apart[is_held["pole"]].max()
    holds = [
        Hold(
            first / fps, (end - 1) / fps, kind, float(np.median(apart[first:end]) * hands.height_m)
        )
        for kind, flags in is_held.items()
        for first, end in series.runs_of(flags, _BRIDGED_S * fps)
    ]
    return sorted(holds, key=lambda hold: hold.start_s)


def kind_of(hands: HandTracks, span: slice) -> Kind:
    """Palms on a box are side by side, and do not face away from each other."""
    across = quat.unit(hands.palms_m[span, 0] - hands.palms_m[span, 1])
    aside = np.median(np.sum(across * hands.axes[span, 0], axis=1))
    facing = np.median(np.einsum("fsi,fi->fs", hands.way(PALM_WAY)[span], across) * [-1, 1], axis=0)
    along = np.median(np.abs(np.einsum("fsi,fi->fs", hands.way(FIST_WAY)[span], across)), axis=0)
    is_level = np.median(np.abs(across[:, 1])) < 0.5
    is_box = aside > 0.7 and is_level and (facing.mean() > _FACING or along.min() < 0.7)
    return "box" if is_box else "pole"


def _is_free(hands: HandTracks) -> Bools:
    """(frames,): whether both hands are in front of the body, and rest on none of it."""
    palms, at = hands.palms_m / hands.height_m, hands.joints_m / hands.height_m
    hips = hands.pair(slots.THIGH).mean(axis=1) / hands.height_m
    neck = hands.pair(slots.UPPER_ARM).mean(axis=1) / hands.height_m
    face = at[:, slots.HEAD] + quat.rotate(hands.turns[:, slots.HEAD], [0.0, 0.03, 0.02])

    def from_bone(start: Floats, end: Floats) -> Floats:
        bone, offsets = (end - start)[:, None], palms - start[:, None]
        share = np.sum(offsets * bone, axis=-1) / np.maximum(np.sum(bone**2, axis=-1), 1e-12)
        return np.asarray(np.linalg.norm(offsets - share.clip(0, 1)[..., None] * bone, axis=-1))

    gaps = [from_bone(hips, neck) - _OFF_THE_TRUNK, from_bone(face, face) - _OFF_THE_HEAD]
    for thigh in (slots.THIGH, slots.THIGH + slots.LIMB):
        gaps += [
            from_bone(at[:, bone], at[:, bone + 1]) - _OFF_THE_LEGS for bone in (thigh, thigh + 1)
        ]
    lowest = at[:, slots.THIGH : slots.COLLAR, 1].min(axis=1, keepdims=True)
    is_clear = np.min([*gaps, palms[..., 1] - lowest - _OFF_THE_FEET], axis=0) > 0.0
    forward = np.cross(hands.axes[:, 0], neck - hips)
    is_ahead = np.sum((palms.mean(axis=1) - hips) * quat.unit(forward), axis=1) > 0.05
    is_up = hips[:, 1] - lowest[:, 0] > 0.15
    return np.asarray(
        is_clear.any(axis=1) & (np.min(gaps[:2], axis=0) > 0).all(axis=1) & is_ahead & is_up
    )


def _steps(hands: HandTracks) -> Floats:
    """(frames, 2, 3): each palm's move into a frame, as the hips see it."""
    offsets = hands.palms_m - hands.pair(slots.THIGH).mean(axis=1, keepdims=True)
    own = series.smoothed(offsets @ hands.axes.mT / hands.height_m, 0.05 * hands.fps)
    return np.diff(own, axis=0, prepend=own[:1])


def _go_together(steps: Floats, apart: Floats, fps: float) -> bool:
    travel = np.linalg.norm(steps, axis=-1).min(axis=1).sum()
    parting = np.abs(np.diff(series.smoothed(apart, 0.05 * fps))).sum()
    sizes = np.sqrt(np.sum(steps**2, axis=(0, 2)))
    in_step = np.sum(steps[:, 0] * steps[:, 1]) / max(sizes.prod(), 1e-12)
    reach = np.linalg.norm(np.ptp(steps.cumsum(axis=0), axis=0), axis=-1).min()
    is_far = travel > _LEAST_TRAVEL and reach > _LEAST_RANGE
    return bool(
        is_far
        and np.median(apart) > _NARROWEST
        and parting < _MOST_PARTING * travel
        and in_step > _IN_STEP
    )


def _between_pauses(hands: HandTracks, first: int, end: int) -> tuple[int, int]:
    """A box is taken and left where the hands pause, unless it is held at that end of the clip."""
    speed, reach = hands.speeds(hands.palms_m.mean(axis=1)), round(_PAUSE_S * hands.fps)
    taken = first + int(speed[first : first + reach].argmin())
    left = end - int(speed[end - reach : end][::-1].argmin())
    return (
        taken if first > 0 and speed[taken] < _PAUSED else first,
        left if end < len(speed) and speed[left - 1] < _PAUSED else end,
    )

"""Feet that stand above the floor, and anything that is under it."""

import numpy as np

from jostle._body.parts import Part
from jostle._body.roles import SIDES
from jostle._check.bones import Bones
from jostle._check.flesh import Flesh
from jostle._check.limits import BodySunken, FootFloating, FootSunken
from jostle._check.rules.verdict import Verdict, lengths_verdict
from jostle._check.spans import lasting, moving, runs
from jostle._check.surface import FEET
from jostle._rig import quat
from jostle._rig.arrays import Bools, Floats

_UP = np.array([0.0, 1.0, 0.0])
_FLAT = np.cos(np.radians(20.0))
_STEEP = np.cos(np.radians(50.0))
_LEVEL_H_S = 0.06  # a sole that rises or falls slower than this keeps its level
_SAME_H = 0.01
_STAIR_H = 0.07  # anything lower is not built to be stood on
_SPOT_H = 0.1
_HANG_S = 0.4  # longer than any jump seems to rest at its top
_STANCE_S = 0.06
_STRIDE_S = 0.7

_FEET = {foot.label: foot for foot in FEET}
_ELSEWHERE = "if the floor is not at 0, give floor_m in the limits"


def foot_floating(
    bones: Bones, flesh: Flesh, wanted_h: Floats | None, rule: FootFloating
) -> Verdict:
    """`wanted_h` is (samples, 2): where the source has each sole, or None with no source."""
    heights = flesh.lowest_h[:, FEET]
    stances = _stances(bones, flesh)
    if wanted_h is None:
        floating = np.where(stances & ~_on_something(bones, flesh, stances), heights, np.nan)
    else:
        floating = np.where(stances, heights - np.maximum(wanted_h, 0.0), np.nan)
    remedy = f"lower the hips or plant the foot; {_ELSEWHERE}"
    return lengths_verdict(
        "foot_floating",
        "Standing foot above the floor",
        dict(zip(_FEET, floating.T, strict=True)),
        lambda foot, _: (_FEET[foot], "stands above the floor", remedy),
        rate_hz=flesh.rate_hz,
        height_m=bones.height_m,
        limit_percent=rule.height_percent,
        duration_s=_STANCE_S,
        merge_s=_STRIDE_S,
    )


def sunken(bones: Bones, flesh: Flesh, rule: FootSunken | BodySunken) -> Verdict:
    """The rest of the body is one finding at a time, on its deepest part."""
    depths = np.where(on_land(bones, flesh)[:, None], np.maximum(-flesh.lowest_h, 0.0), np.nan)
    others = depths.copy()
    others[:, FEET] = 0.0
    # A leg that follows its foot into the floor is the foot's finding.
    others[others.max(axis=1) <= depths[:, FEET].max(axis=1) - _SAME_H] = 0.0
    is_feet = isinstance(rule, FootSunken)

    def describe(name: str, sample: int) -> tuple[Part, str, str]:
        part = _FEET[name] if is_feet else Part(int(np.argmax(others[sample])))
        return part, "under the floor", f"raise the hips or lift it onto the floor; {_ELSEWHERE}"

    feet = {name: depths[:, foot] for name, foot in _FEET.items()}
    return lengths_verdict(
        "foot_sunken" if is_feet else "body_sunken",
        "Foot under the floor" if is_feet else "Body under the floor",
        feet if is_feet else {"body": others.max(axis=1)},
        describe,
        rate_hz=flesh.rate_hz,
        height_m=bones.height_m,
        limit_percent=rule.depth_percent,
        duration_s=rule.duration_s,
    )


def on_land(bones: Bones, flesh: Flesh) -> Bools:
    """(samples,): false while the body swims or hangs, with y = 0 as the water or the ledge.

    That is when its hips are under the floor, unless it plainly stands down there.
    """
    under = bones.places_h["hips"][flesh.frames, 1] < 0.0
    land = ~under
    if under.any():
        standing = _stances(bones, flesh).any(axis=1)
        for run in runs(under, flesh.rate_hz):
            is_dip = run.start > 0 and run.stop < len(under)
            is_dip &= run.stop - run.start < _STRIDE_S * flesh.rate_hz
            land[run] = is_dip or standing[run].mean() > 0.5
    return land


def _stances(bones: Bones, flesh: Flesh) -> Bools:
    """(samples, 2): when each foot looks as if it bore weight, at whatever height.

    It keeps its level under an upright leg, and either rests there flat or comes down to it.
    """
    rate_hz, lowest = flesh.rate_hz, flesh.lowest_h.min(axis=1)
    valley = moving(np.min, lowest, round(_HANG_S * rate_hz))
    stances = np.zeros((len(lowest), 2), dtype=bool)
    for index, (side, foot) in enumerate(zip(SIDES, FEET, strict=True)):
        heights = flesh.lowest_h[:, foot]
        if not np.isfinite(heights).all():
            continue
        hip, knee, ankle = (
            bones.places_h[side + bone][flesh.frames] for bone in ("UpperLeg", "LowerLeg", "Foot")
        )
        upright = (quat.unit(hip - ankle)[:, 1] > _STEEP) & (quat.unit(hip - knee)[:, 1] > _STEEP)
        flat = quat.rotate(bones.turns[f"{side}Foot"][flesh.frames], _UP)[:, 1] > _FLAT
        calm = np.abs(np.diff(heights)) * rate_hz < _LEVEL_H_S
        level = np.r_[calm, False] | np.r_[False, calm] | (len(heights) == 1)
        still = np.linalg.norm(np.diff(ankle, axis=0, append=ankle[-1:]), axis=1) * rate_hz
        standing = upright & flat & level
        bearing = standing & (heights < lowest + _SAME_H)
        beside = standing & (heights < lowest + 0.7 * _STAIR_H) & (still < _LEVEL_H_S)
        stances[:, index] = lasting(bearing | beside, rate_hz, _HANG_S)
        stances[:, index] |= lasting(bearing & (heights < valley + _SAME_H), rate_hz, _STANCE_S)
    return stances


def _on_something(bones: Bones, flesh: Flesh, stances: Bools) -> Bools:
    """(samples, 2): stances on a stair or a box, which are high, and away from lower stances."""
    heights = flesh.lowest_h[:, FEET]
    spots = np.stack([bones.places_h[f"{s}Foot"][flesh.frames, ::2] for s in SIDES], axis=1)
    result = np.zeros_like(stances)
    base = heights[stances].min(initial=np.inf)
    for side in (0, 1):
        low = stances[:, side] & (heights[:, side] < base + _STAIR_H)
        for run in runs(stances[:, side] & ~low, flesh.rate_hz):
            away = np.linalg.norm(spots[low, side] - spots[run.start, side], axis=1)
            result[run, side] = away.min(initial=np.inf) > _SPOT_H
    return result

"""Feet that stand above the floor, and anything that is under it."""

import numpy as np

from jostle._body.parts import Part
from jostle._core.arrays import Bools, Floats
from jostle._judge.check.footing import SAME_H, STAIR_H, STANCE_S, Footing
from jostle._judge.check.limits import BodySunken, FootFloating, FootSunken
from jostle._judge.check.rules.verdict import Verdict, lengths_verdict
from jostle._judge.check.skin_samples import SkinSamples
from jostle._judge.measures.ground import STRIDE_S
from jostle._judge.measures.spans import runs
from jostle._judge.measures.surface import FEET

_SPOT_H = 0.1
_FEET = {foot.label: foot for foot in FEET}
_ELSEWHERE = "if the floor is not at 0, give floor_m in the limits"


def foot_floating(
    footing: Footing,
    flesh: SkinSamples,
    height_m: float,
    wanted_h: Floats | None,
    rule: FootFloating,
) -> Verdict:
    """`wanted_h` is (samples, 2): where the source has each sole, or None with no source."""
    counts = footing.stances & footing.on_land[:, None]
    heights = np.where(counts, flesh.lowest_h[:, FEET], np.nan)
    if wanted_h is None:
        heights[_on_something(footing, flesh) & ~footing.is_over_set] = np.nan
    else:
        heights -= np.maximum(wanted_h, 0.0)

    def describe(foot: str, sample: int) -> tuple[Part, str, str]:
        ground = footing.ground(sample, FEET.index(_FEET[foot]))
        remedy = f"lower the hips or plant the foot; {_ELSEWHERE}"
        return _FEET[foot], f"stands above {ground}", remedy

    return lengths_verdict(
        "foot_floating",
        "Foot above the floor",
        dict(zip(_FEET, np.maximum(heights, 0.0).T, strict=True)),
        describe,
        rate_hz=flesh.rate_hz,
        height_m=height_m,
        limit_percent=rule.height_percent,
        duration_s=STANCE_S,
        merge_s=STRIDE_S,
    )


def sunken(
    footing: Footing, flesh: SkinSamples, height_m: float, rule: FootSunken | BodySunken
) -> Verdict:
    """The rest of the body is one finding at a time, on its deepest part."""
    depths = np.where(footing.on_land[:, None], np.maximum(-flesh.lowest_h, 0.0), np.nan)
    others = depths.copy()
    others[:, FEET] = 0.0
    # A leg that follows its foot into the floor is the foot's finding.
    others[others.max(axis=1) <= depths[:, FEET].max(axis=1) - SAME_H] = 0.0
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
        height_m=height_m,
        limit_percent=rule.depth_percent,
        duration_s=rule.duration_s,
        merge_s=STRIDE_S,
    )


def _on_something(footing: Footing, flesh: SkinSamples) -> Bools:
    """(samples, 2): stances on a stair or a box, which are high, and away from lower stances."""
    heights, stances = flesh.lowest_h[:, FEET], footing.stances
    result = np.zeros_like(stances)
    low = stances & (heights < max(float(heights[stances].min(initial=np.inf)), 0.0) + STAIR_H)
    for side, spots in enumerate(footing.ankles_h[..., ::2].swapaxes(0, 1)):
        for run in runs(stances[:, side] & ~low[:, side], flesh.rate_hz):
            away = np.linalg.norm(spots[low[:, side]] - spots[run.start], axis=1)
            result[run, side] = away.min(initial=np.inf) > _SPOT_H
    return result

"""Which regions of wrinkles are worth having through one camera, and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from jostle._cloth.bake import heights_m
from jostle._cloth.camera import Camera
from jostle._cloth.fit import Wrinkles, only
from jostle._cloth.level_of_detail import faded
from jostle._cloth.perceived_value import Worth, clip_worth, subject_of
from jostle._cloth.region import Gains, Region
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.errors import JostleError, worded
from jostle._judge.perception.model import WrinkleModel
from jostle._judge.perception.wrinkles import FACTORS

CAVEAT = (
    "The study gives only the directions, so the scores that ship are assumed. It used ambient "
    "light alone, so for a lit scene they are an extrapolation."
)

_PLAIN = 0.6  # a factor with a lower share than this is named as a fault
_FAULTS = {
    "speed": "moving fast ({:.1f} body heights/s)",
    "angle": "not in profile ({:.0f} degrees)",
    "brightness": "dark cloth (L* {:.0f})",
    "contrast": "like the skin (L* {:.0f} apart)",
    "size": "small on screen ({:.1f} px a wave)",
    "height": "shallow ({:.1f} px high)",
    "facing": "on the far side ({:.0f} degrees)",
}
_VIRTUES = {"speed": "slow", "angle": "seen in profile", "brightness": "bright cloth"}


@dataclass(frozen=True)
class RegionAdvice:
    """One region in one clip. Means count each frame by how high its wrinkles then are."""

    clip: str
    region: str
    verdict: Literal["keep", "marginal", "drop"]
    """`drop` never shows. `marginal` shows at times, but its mean score is under the least."""
    reason: str
    score: float
    best_score: float
    wrinkled_share: float
    """Of the clip's frames, like `shown_share`."""
    shown_share: float
    vertices: int
    values: Mapping[str, float | None]
    """Each factor's mean, in the units of its curve; None if unknown."""
    shares: Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Judgement:
    wrinkles: Wrinkles
    """Without the regions that never show."""
    gains: Gains
    """For baking their clips."""
    advice: tuple[RegionAdvice, ...]
    """For each clip, its regions with the best first."""


def judged(
    wrinkles: Wrinkles,
    model: WrinkleModel,
    camera: Camera,
    budget: int | None,
    *,
    keep_all: bool = False,
) -> Judgement:
    """`keep_all` keeps the morph targets of regions that no clip shows."""
    character, names = wrinkles.character, [region.name for region in wrinkles.regions]
    if not len(character.clips):
        raise JostleError(
            f"{character.name}: it has no clip for a camera to judge; retarget a motion onto it "
            "first, or leave out " + worded(program="`camera`", command="--camera and --advise")
        )
    subject = subject_of(character, wrinkles.regions, wrinkles.skin_colour)
    advice: list[RegionAdvice] = []
    chosen = []
    for name, clip in character.clips.items():
        heights = heights_m(wrinkles, clip)
        worth = clip_worth(model, subject, clip, heights, camera)
        shares = faded(model.detail, worth.scores, heights, clip.fps, budget)
        chosen.append((clip, shares))
        rows = [
            _advice(model, name, each.name, each.vertices, worth, slot, heights, heights * shares)
            for slot, each in enumerate(wrinkles.regions)
        ]
        advice += sorted(rows, key=lambda row: (row.verdict == "drop", -row.score))

    def gains(_: Character, regions: Sequence[Region], clip: Clip, __: Floats) -> Floats:
        own = next(shares for each, shares in chosen if each.rotations is clip.rotations)
        return own[:, [names.index(region.name) for region in regions]]

    shown = {row.region for row in advice if row.verdict != "drop"}
    if not keep_all and len(shown) < len(names):
        note = f"left out, not worth showing: {', '.join(n for n in names if n not in shown)}"
        fewer = only(wrinkles, shown)
        wrinkles = replace(fewer, spec=wrinkles.spec, notes=(*wrinkles.notes, note))
    return Judgement(wrinkles, gains, tuple(advice))


def _advice(
    model: WrinkleModel,
    clip: str,
    region: str,
    vertices: int,
    worth: Worth,
    slot: int,
    heights: Floats,
    shown: Floats,
) -> RegionAdvice:
    own, least = heights[:, slot], model.detail.least.value

    def mean(track: Floats, counts: Floats = own) -> float:
        return float(np.average(track[:, slot], weights=counts if counts.any() else None))

    values = {name: mean(worth.values[name]) for name in FACTORS}
    shares = {name: mean(worth.shares[name]) for name in FACTORS}
    score, best = mean(worth.scores), float(worth.scores[:, slot].max())
    shown_share = float(np.mean(shown[:, slot] > 0))
    faults = [n for n in sorted(FACTORS, key=shares.__getitem__) if shares[n] < _PLAIN]
    # A fault quotes its value in the frames that it spoils.
    reasons = [
        _FAULTS[name].format(mean(worth.values[name], own * (1.0 - worth.shares[name][:, slot])))
        for name in faults[:3]
    ]
    if not own.any():
        reasons = ["never compressed"]
    elif mean(worth.in_picture) < _PLAIN:
        reasons = ["out of the picture"]
    elif not shown_share and best >= least:
        reasons = ["over the budget", *reasons]
    elif score >= least:
        virtues = ", ".join(text for name, text in _VIRTUES.items() if shares[name] >= _PLAIN)
        reasons = ["; but ".join(filter(None, [virtues, ", ".join(reasons)]))]
    return RegionAdvice(
        clip,
        region,
        "drop" if not shown_share else "keep" if score >= least else "marginal",
        ", ".join(reasons) or "no one factor stands out",
        score,
        best,
        float(np.mean(own > 0)),
        shown_share,
        vertices,
        {name: None if np.isnan(value) else value for name, value in values.items()},
        shares,
    )

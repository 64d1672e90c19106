"""What the rules need from the skin beyond the measures: its underside, and limbs in limbs."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from jostle._body.parts import Part
from jostle._body.proxy.standing_off import stands_off
from jostle._core.arrays import Floats, Ints
from jostle._judge.measures.burial import (
    ARM_IN_ARM,
    ARMS,
    LEG_IN_LEG,
    LEGS,
    Burials,
    Solid,
    limb_of,
    no_burials,
    record_burials,
    solid_of,
)
from jostle._judge.measures.playback import AnimatedBody, skins_of
from jostle._judge.measures.surface import Surface, thinned

_SOLE_SPACING_H = 0.012
_DEPTH_LEAST_H = 0.005


@dataclass(frozen=True, eq=False)
class SkinSamples:
    """Lengths are in body heights."""

    frames: Ints
    """(samples,): the frames at which the skin was looked at."""
    rate_hz: float
    lowest_h: Floats
    """(samples, parts): the height of each part's lowest vertex; infinite if it has no skin."""
    feet_h: tuple[Floats, ...]
    """Left and right (samples, points, 3): evenly spread points of the foot."""
    crossings: Burials
    """Of each limb in its opposite, beyond what the model has at rest or in its T-pose."""

    @property
    def times_s(self) -> Floats:
        return np.arange(len(self.frames)) / self.rate_hz


def flesh_of(take: AnimatedBody, surface: Surface, step: int) -> SkinSamples:
    """Look at the skin in every `step`th frame."""
    height_m, frames = surface.height_m, np.arange(0, take.clip.frames, step)
    order = np.argsort(surface.parts, kind="stable")
    present, firsts = np.unique(surface.parts[order], return_index=True)
    spread = [thinned(v, surface.tposed, _SOLE_SPACING_H * height_m) for v in surface.supports[:2]]

    lowest = np.full((len(frames), len(Part)), np.inf)
    feet = tuple(np.empty((len(frames), len(points), 3), np.float32) for points in spread)
    crossings, loose = no_burials(len(frames)), None
    for sample, positions in enumerate(skins_of(take, surface, take.times_s[frames])):
        lowest[sample, present] = np.minimum.reduceat(positions[order, 1], firsts) / height_m
        if lowest[sample, [Part.TORSO, Part.HEAD]].min() < -_DEPTH_LEAST_H:
            # Hair or a skirt may trail through the floor: it is for the engine to lay them on it.
            if loose is None:
                loose = stands_off(take.character, surface.tposed, surface.parts, erect=True)
            heights = np.where(loose, np.maximum(positions[:, 1], 0.0), positions[:, 1])
            lowest[sample, present] = np.minimum.reduceat(heights[order], firsts) / height_m
        for foot, points in zip(feet, spread, strict=True):
            foot[sample] = positions[points] / height_m
        record_burials(crossings, sample, surface, positions, _opposites(surface), _DEPTH_LEAST_H)
    return SkinSamples(frames, take.clip.fps / step, lowest, feet, crossings)


@lru_cache(maxsize=2)
def _opposites(surface: Surface) -> list[Solid]:
    """Each leg and each forearm with its hand, which its opposite must stay out of."""
    # Thick legs and wide trousers overlap in merely standing, which no animator can mend.
    solids, rests = [], (surface.rested, surface.tposed)
    for side in range(2):
        arm = limb_of(surface, side, ARM_IN_ARM, ARMS[side][1:])
        # Above the knees, thighs are soft and press together whenever legs close or cross.
        leg = limb_of(surface, side, LEG_IN_LEG, LEGS[side], 0.75)
        solids.append(solid_of(surface, ARMS[1 - side][1:], [arm], *rests))
        solids.append(solid_of(surface, LEGS[1 - side], [leg], *rests))
    return solids

"""The measures of a retarget in a set. docs/reference/measures.md defines them."""

from dataclasses import dataclass

import numpy as np

from jostle._core.arrays import Bools, Floats, Ints
from jostle._judge.furniture.gaps import INSIDE_H, SetGaps, Visitor
from jostle._judge.furniture.zones import FEET, HANDS, KNEES, THIGHS, Zone
from jostle._judge.measures.gaps import KEPT_H, TOUCH_H
from jostle._judge.measures.ground import ANKLES, ON_FLOOR_H
from jostle._judge.measures.playback import Tracks

SITES = {
    "seat": [Zone.PELVIS, Zone.BACK, Zone.CHEST, *THIGHS, *KNEES],
    **{zone.label: [zone] for zone in (*FEET, *HANDS)},
}
"""What the measure of touches looks at. The seat is the torso and thighs."""


@dataclass(frozen=True, eq=False)
class SetMeasures:
    """A source and its result at the same samples."""

    source: SetGaps
    result: SetGaps

    @property
    def touching(self) -> Bools:
        """(samples, `SITES`)."""
        return by_site(self.source.gaps_h) < TOUCH_H

    @property
    def kept(self) -> Bools:
        return self.touching & (np.abs(by_site(self.result.gaps_h)) <= KEPT_H)


def by_site(gaps_h: Floats) -> Floats:
    return np.stack([gaps_h[:, zones].min(axis=1) for zones in SITES.values()], axis=1)


def in_the_set(found: SetGaps) -> Bools:
    """(samples,)."""
    return np.asarray(found.gaps_h.min(axis=1) < -INSIDE_H)


def stood_on(found: SetGaps) -> Ints:
    """(samples, 2): the piece under each foot, or -1."""
    return np.where(found.gaps_h[:, FEET] <= ON_FLOOR_H, found.pieces[:, FEET], -1)


def ankle_speeds(visitor: Visitor, tracks: Tracks, pieces: Ints) -> Floats:
    """(frames, 2): as `Tracks.speeds`, in the frames of the (frames, 2) pieces."""
    height_m, times_s = visitor.player.height_m, np.arange(len(pieces)) / tracks.fps
    ankles_m = tracks.of(ANKLES) * height_m
    ridden = visitor.carried(
        ankles_m[:-1], visitor.solids_of(pieces[:-1]), times_s[:-1], times_s[1:]
    )
    steps = np.linalg.norm(ankles_m[1:] - ridden, axis=-1) * tracks.fps / height_m
    return np.vstack([steps, steps[-1:] if len(steps) else np.zeros((1, 2))])

"""What is expected of a body before it is measured.

The figures are our own assumptions, in centimetres for a person of 1.75 m, and not a survey's.
They are wide, so they settle only what no touch or tape has reached.
"""

import numpy as np

from jostle._body.likeness.measurements import MEASURES, SECTIONS
from jostle._body.mannequin.landmarks import HEIGHT
from jostle._core.arrays import Floats

FREE = np.array([name not in SECTIONS and not name.endswith("_corner") for name in MEASURES])
"""(measures,): those that vary on their own. A section's girth and corner follow from the rest."""

HEIGHTS_M = (0.2, 10.0)
"""The least and greatest height. A tracker's avatar need not be the size of a person."""
BELIEVABLE_H = {
    **dict.fromkeys(("chest", "waist", "hips"), (0.25, 1.2)),
    **{"head": (0.22, 0.65), "thigh": (0.15, 0.65), "calf": (0.1, 0.4), "upper_arm": (0.08, 0.4)},
    **{"hand": (0.07, 0.2), "palm": (-0.02, 0.04), "thigh_front": (-0.05, 0.2)},
    **{f"{part}_breadth": (0.05, 0.45) for part in SECTIONS},
    **{f"{part}_{end}": (-0.1, 0.3) for part in SECTIONS for end in ("front", "back", "corner")},
}
"""The least and greatest of each other measure, in body heights."""

# One standard deviation of each way in which measures vary together.
_TOGETHER_CM = (
    {  # stoutness
        **{"chest_breadth": 3.0, "chest_front": 2.0, "chest_back": 1.6},
        **{"waist_breadth": 4.5, "waist_front": 3.8, "waist_back": 1.8},
        **{"hips_breadth": 3.2, "hips_front": 2.2, "hips_back": 1.8},
        **{"thigh": 6.0, "thigh_front": 1.0, "calf": 3.0, "upper_arm": 4.0},
    },
    {"waist_front": 4.0, "hips_front": 1.5, "chest_front": 1.0, "waist_breadth": 1.0},  # belly
    {"hips_breadth": 1.8, "hips_back": 1.0, "thigh": 3.0},  # pear
    {"chest_breadth": 1.8, "chest_front": 1.0, "chest_back": 0.7, "upper_arm": 2.0},  # brawn
    {"head_breadth": 0.6, "head_front": 0.4, "head_back": 0.4},
    # Rigs put their joints further forward or back in the same flesh.
    {f"{part}_{end}": cm for part in SECTIONS[:3] for end, cm in (("front", 2.0), ("back", -2.0))},
    {"hips_front": 1.5, "hips_back": -1.5, "thigh_front": 1.5},
    {"chest_front": 1.5, "chest_back": -1.5, "waist_front": 0.8, "waist_back": -0.8},
    {"head_front": 2.5, "head_back": -2.5},
)
_ALONE_CM = {
    **{"height": 4.0, "palm": 0.7, "thigh": 2.5, "calf": 2.0, "upper_arm": 2.0},
    **{f"{part}_breadth": 2.4 for part in SECTIONS[:3]},  # both sides at once
    **{"head_breadth": 0.6, "head_front": 0.5, "head_back": 0.5},
}
_OTHERS_ALONE_CM = 1.4

TAPER_H = 0.012
"""One standard deviation of each of the flesh's tapers, in body heights."""


def whitening(height_m: float) -> Floats:
    """(free, free): turns the `FREE` measures' departures from the average, in metres, into
    independent standard deviations."""
    names = [name for name, free in zip(MEASURES, FREE, strict=True) if free]
    together = np.array([[way.get(name, 0.0) for name in names] for way in _TOGETHER_CM])
    alone = np.array([_ALONE_CM.get(name, _OTHERS_ALONE_CM) for name in names])
    spread = np.linalg.cholesky(together.T @ together + np.diag(alone**2))
    return np.asarray(np.linalg.inv(spread * 0.01 * height_m / HEIGHT))

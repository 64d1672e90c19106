"""The layout that every body's proxy shares.

A part that can be touched is a closed grid of rings and sectors, shrink-wrapped onto the skin.
Grid point n is the same anatomical place on every body, which is what carries a touch from one
body to another. A part that does the touching is a row of spheres, its *probes*. The size of
both is fixed, so solving takes the same time whatever the character's vertex count.
"""

import numpy as np

from jostle._body import armature
from jostle._body.parts import PART_ROLES, Part
from jostle._core.arrays import Ints

PARTS = len(Part) + 1
NECK = len(Part)
"""The neck is torso to the measures, but no rays from the torso's axis could find it."""
TORSO, HEAD, THIGH, SHIN, FOOT = range(5)
UPPER_ARM, FOREARM, HAND = range(8, 11)
SIDE = 3
"""From a left limb's part to the right limb's."""

_LEG = [(12, 16, 3), (10, 16, 3), (8, 12, 3)]
_ARM = [(8, 12, 2), (16, 10, 4), (0, 0, 0)]
GRIDS = np.array([(20, 24, 5), (16, 20, 7), *_LEG, *_LEG, *_ARM, *_ARM, (8, 12, 2)])
"""(parts, 3): rings, sectors, and how many rings at each end form a dome. Hands have no grid.
Each grid has a multiple of 32 points, which vector loops cover with none left over."""
GRID_START = np.concatenate([[0], np.cumsum(GRIDS[:, 0] * GRIDS[:, 1])])
POINTS = int(GRID_START[-1])
MAX_GRID = 512

CARRIER = np.array([armature.ROLES.index(role) for role in (*PART_ROLES, "neck")])
"""The slot in whose frame each part's grid is kept."""
SOFT = (TORSO, NECK, THIGH, SHIN, THIGH + SIDE, SHIN + SIDE, UPPER_ARM, UPPER_ARM + SIDE)
"""The parts that are skinned anew in each frame that needs them; the others ride their carrier."""

FINGER_PROBES = 15
"""A hand's first probes: each finger's two outer joints and its tip. The palm's follow."""
HAND_PROBES = 24
HAND_OUTLINE = (2, 7, 8, 14, 16, 19, 22)
"""A few that stand for a hand: three fingertips, a finger's last joint, and the palm's midline."""
PROBE_START = np.cumsum([0, 0, 0, *[3, 5, 3] * 2, *[3, 6, HAND_PROBES] * 2, 0])
PROBES = int(PROBE_START[-1])
MIDDLE_PROBE = np.where(np.diff(PROBE_START) == HAND_PROBES, 22, np.diff(PROBE_START) // 2)

SOLE_POINTS = 32
INFLUENCES = 4
RUN_BLOCK, RUNS_A_BLOCK = 16, 8

PROXY = np.dtype(
    [
        # Each grid point is a sum over slots: weight × origin + rotation × weighted offset.
        ("slot", "i4", (POINTS, INFLUENCES)),
        ("weighted", "f4", (POINTS, INFLUENCES, 4)),  # offset xyz and weight, heaviest first
        ("normal", "f4", (POINTS, 3)),  # in the T-pose
        ("to_flesh", "f4", (POINTS, 3)),  # likewise: down through a bun or a skirt, else zero
        # The same again, as `runs.py` lays it out.
        ("first_run", "i8", PARTS + 1),
        ("runs", "u4", (POINTS // RUN_BLOCK * RUNS_A_BLOCK, 4)),  # slot, point, count, place
        ("run_values", "f4", (7, POINTS * RUNS_A_BLOCK + RUN_BLOCK)),  # offset, weight, normal
        ("probe_slot", "i8", PROBES),
        ("probe_offset", "f8", (PROBES, 3)),
        ("probe_radius", "f8", PROBES),
        ("probe_axes", "f8", (PROBES, 3)),  # a limb's are ovals, with these radii in its frame
        ("overlap", "f4", (PROBES, PARTS, 3)),  # its way out of each part, even at rest
        ("socket", "f4", (POINTS, 4)),  # each point's weight on the legs, then on the arms
        ("extent", "f8", PARTS),  # from the middle probe, to the far side of any other
        ("sole_slot", "i8", 2 * SOLE_POINTS),  # the outermost skin points of each foot
        ("sole_offset", "f8", (2 * SOLE_POINTS, 3)),
        ("hand_length", "f8"),
    ],
    align=True,
)

SURFACE = np.dtype(
    [
        ("xyz", "f4", (3, POINTS)),  # posed, in each part's carrier's frame
        ("normal", "f4", (3, POINTS)),
        ("low", "f8", (PARTS, 3)),
        ("high", "f8", (PARTS, 3)),
        ("stale", "u1", PARTS),  # skinned for an earlier pose
        ("probe", "f8", (PROBES, 3)),  # world
        ("weights", "f4", MAX_GRID),
    ],
    align=True,
)


def _neighbours() -> Ints:
    """(points, 4): previous and next ring, previous and next sector. Rings pass over the poles."""
    tables = []
    for (rings, sectors, _), start in zip(GRIDS, GRID_START, strict=False):
        grid = start + np.arange(rings * sectors).reshape(rings, sectors)
        across = np.roll(grid, sectors // 2, axis=1)
        padded = np.concatenate([across[:1], grid, across[-1:]])
        sides = [padded[:-2], padded[2:], np.roll(grid, 1, axis=1), np.roll(grid, -1, axis=1)]
        tables.append(np.stack(sides, axis=-1).reshape(-1, 4))
    return np.concatenate(tables).astype(np.uint16)


NEIGHBOURS = _neighbours()

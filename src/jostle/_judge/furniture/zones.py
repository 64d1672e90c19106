"""The skin divided by what it rests on furniture with."""

from enum import IntEnum

import numpy as np

from jostle._body.parts import Part
from jostle._core.arrays import Floats
from jostle._judge.measures.gaps import Player, grouped, parts_of

_PELVIS_H = 0.04  # above the top of the thighs
_KNEE_SHARE = 0.25  # of a thigh's length


class Zone(IntEnum):
    """The torso and each thigh are divided, and an arm is whole but for its hand."""

    PELVIS = 0
    BACK = 1
    CHEST = 2
    HEAD = 3
    LEFT_THIGH = 4
    RIGHT_THIGH = 5
    LEFT_KNEE = 6
    RIGHT_KNEE = 7
    LEFT_SHIN = 8
    RIGHT_SHIN = 9
    LEFT_FOOT = 10
    RIGHT_FOOT = 11
    LEFT_ARM = 12
    RIGHT_ARM = 13
    LEFT_HAND = 14
    RIGHT_HAND = 15

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


FEET, HANDS = [Zone.LEFT_FOOT, Zone.RIGHT_FOOT], [Zone.LEFT_HAND, Zone.RIGHT_HAND]
THIGHS, KNEES = [Zone.LEFT_THIGH, Zone.RIGHT_THIGH], [Zone.LEFT_KNEE, Zone.RIGHT_KNEE]

ZONES_OF_PARTS = {
    Part.TORSO: [Zone.PELVIS, Zone.BACK, Zone.CHEST],
    Part.HEAD: [Zone.HEAD],
    **{
        Part[f"{side}_{part}"]: [Zone[f"{side}_{zone}"] for zone in zones]
        for side in ("LEFT", "RIGHT")
        for part, zones in {
            "THIGH": ("THIGH", "KNEE"),
            "SHIN": ("SHIN",),
            "FOOT": ("FOOT",),
            "UPPER_ARM": ("ARM",),
            "FOREARM": ("ARM",),
            "HAND": ("HAND",),
        }.items()
    },
}
PARTS_OF_ZONES = {zone: part for part, zones in ZONES_OF_PARTS.items() for zone in zones}
"""An arm goes by its forearm."""


def zoned(player: Player) -> Player:
    """With a tree whose roots are the vertices of each `Zone`."""
    tree = player.tree
    vertices = np.flatnonzero(np.bincount(tree.items.ravel()))
    zones = np.array([ZONES_OF_PARTS[part][0] for part in Part])[parts_of(player, vertices)]
    heights, ahead = tree.points[vertices, 4], tree.points[vertices, 5]
    if (is_thigh := np.isin(zones, THIGHS)).any():
        low, high = heights[is_thigh].min(), heights[is_thigh].max()
        zones[is_thigh & (heights < low + _KNEE_SHARE * (high - low))] += KNEES[0] - THIGHS[0]
        is_upper = (zones == Zone.PELVIS) & (heights > high + _PELVIS_H * player.height_m)
        if is_upper.any():
            is_ahead = ahead[is_upper] > _middle(ahead[is_upper])
            zones[is_upper] = np.where(is_ahead, Zone.CHEST, Zone.BACK)
    items = np.tile(vertices[np.argsort(zones, kind="stable"), None], 3).astype(np.int32)
    ends = np.cumsum([0, *np.bincount(zones, minlength=len(Zone))])
    return player._replace(tree=grouped(tree[:4], items, ends, len(player.skeleton)))


def _middle(values: Floats) -> float:
    return 0.5 * float(values.min() + values.max())

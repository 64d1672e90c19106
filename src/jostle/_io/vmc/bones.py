"""The protocol's bones, and the table in which a pose travels.

A table is (`ROWS`, 7): position then xyzw rotation, as they are sent. That is relative to the
parent, in Unity's left-handed axes: Y up, the avatar facing +Z, and its right hand at +X.
"""

from collections.abc import Container

import numpy as np

from jostle._body.roles import FINGERS, PARENT, SIDES, finger, leg
from jostle._core.arrays import Bools, Floats

ROLES = tuple(PARENT)
"""The role in each row, parents first."""
ROW = {role: row for row, role in enumerate(ROLES)}
HIPS = ROW["hips"]
ROOT = len(ROLES)
"""The last row, which holds the avatar's place in the room."""
ROWS = ROOT + 1

MIRROR = np.array([-1.0, 1.0, 1.0, 1.0, -1.0, -1.0, 1.0])
"""Signs that take a row from Unity's axes to ours, and back."""


def _unity_name(role: str) -> str:
    # Unity calls the thumb's three bones what VRM 0.x does.
    name = role.replace("ThumbProximal", "ThumbIntermediate")
    return name[0].upper() + name[1:].replace("ThumbMetacarpal", "ThumbProximal")


NAMES = tuple(map(_unity_name, ROLES))
"""Each row's name in Unity's HumanBodyBones."""


def rows_of(*roles: str) -> Bools:
    """(rows,): true for these roles."""
    return np.isin(np.arange(ROWS), [ROW[role] for role in roles])


LEGS = rows_of(*(role for side in SIDES for role in leg(side)))
HANDS = tuple(rows_of(*(r for name in FINGERS for r in finger(side, name))) for side in SIDES)
"""The fingers of each hand."""
FINGER_BONES = HANDS[0] | HANDS[1]
FACE = rows_of("leftEye", "rightEye", "jaw")


def blank_table() -> Floats:
    """Every bone on its parent, unturned."""
    table = np.zeros((ROWS, 7))
    table[:, 6] = 1.0
    return table


def role_above(role: str, present: Container[str]) -> str | None:
    """A bone's parent in an avatar that lacks some optional ones. The hips have none."""
    parent = PARENT[role]
    return parent if parent is None or parent in present else role_above(parent, present)

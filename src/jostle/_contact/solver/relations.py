"""What each part of a limb has to do with each kind of surface."""

from typing import NamedTuple

import numpy as np

from jostle._body.proxy.layout import (
    FOOT,
    FOREARM,
    HAND,
    HEAD,
    NECK,
    PARTS,
    SHIN,
    SIDE,
    THIGH,
    TORSO,
    UPPER_ARM,
)
from jostle._core.vec import Record

FLOOR, SET = PARTS, PARTS + 1
"""In place of a part: the ground, and the furniture and things on it."""


class Relation(NamedTuple):
    clearance: float
    """The share of the clearance weight that keeps them apart. At 0 they are not watched."""
    depth: float = 0.0
    """How far they may press into each other, in body heights."""
    worth: float = 0.0
    """How much a touch between them is worth keeping; 0 only keeps them apart."""
    range: float = 0.0
    """The share of the tuning's ranges at which they start to matter."""
    claim: float = 1.0
    """How much more this surface says about the limb's place than another that it touches."""
    side_hold: float = 1.0
    """How many times more travel than usual it takes to change the side that the limb is on."""
    passable: float = 0.0
    """1 where the surface is thin enough to be passed through, to get to that side."""
    near_miss: float = 0.0
    """The share of a near miss that counts as a touch."""
    force: float = 1.0
    """The share of the clearance's delta. With less, a limb that has no room is not wrenched."""
    outline: float = 0.0
    """1 where they are still watched when only the wrists are placed."""


RELATION = np.dtype([(name, "f8") for name in Relation._fields], align=True)
RELATIONS = (2, PARTS, SET + 1)
"""The table's shape: own or a partner's surface, the effector, and the surface's part."""

_Rows = list[tuple[int, tuple[int, ...], Relation]]

_THIGHS, _SHINS, _FEET = ((part, part + SIDE) for part in (THIGH, SHIN, FOOT))
_HAND = Relation(1.0, worth=1.0, range=1.0, near_miss=1.0, outline=1.0)
_FOREARM = Relation(1.0, worth=0.1, range=0.45)
_ON_LIMB = {"side_hold": 4.0, "passable": 1.0}


def own_leg(other: int) -> _Rows:
    crossed = Relation(2.0, 0.006, 0.6, 0.4, force=0.1, **_ON_LIMB)
    return [
        (THIGH, (THIGH + other,), Relation(1.0, 0.002, force=0.4)),
        (THIGH, (TORSO, HEAD), Relation(3.0, 0.004, force=0.5)),
        (SHIN, (TORSO, HEAD), Relation(1.0, 0.006, force=0.1)),
        (SHIN, (THIGH + other, SHIN + other), crossed),
        (FOOT, (THIGH + other, SHIN + other), crossed),
        (SHIN, (FOOT + other,), Relation(0.5, 0.006)),
        (FOOT, (FOOT + other,), Relation(0.5, 0.006)),
    ]


def own_arm(other: int) -> _Rows:
    # The other arm is itself moved about, and would drag along a hand that is merely near it.
    on_arm = _HAND._replace(clearance=0.5, range=0.22, **_ON_LIMB)
    crossed = Relation(0.5, 0.004, 0.1, 0.3, **_ON_LIMB)
    rows: _Rows = [
        (HAND, (TORSO,), _HAND),
        (HAND, (HEAD,), _HAND._replace(claim=2.0)),  # viewers read the face
        (HAND, (NECK,), _HAND._replace(worth=0.5, range=0.4, claim=0.7)),
        (HAND, (*_THIGHS, *_SHINS), _HAND._replace(near_miss=0.5)),  # it hangs near them
        (HAND, _FEET, _HAND._replace(clearance=0.2, range=0.6, near_miss=0.5)),
        (HAND, (UPPER_ARM + other, FOREARM + other), on_arm),
        (HAND, (FLOOR,), Relation(0.3, worth=0.1, range=0.4)),
        (HAND, (SET,), _HAND._replace(range=0.5)),
        (FOREARM, (SET,), _FOREARM._replace(worth=0.2, range=0.3, outline=1.0)),
        (UPPER_ARM, (SET,), Relation(0.3, 0.002)),
        # It often grazes the trunk by chance, which is not worth taking its hand elsewhere for.
        (FOREARM, (TORSO, HEAD), _FOREARM._replace(worth=0.03, outline=1.0)),
        (FOREARM, _THIGHS, _FOREARM._replace(outline=1.0)),
        (FOREARM, _SHINS, _FOREARM),
        (FOREARM, (NECK,), Relation(1.0, 0.002)),
        (FOREARM, (UPPER_ARM + other,), crossed),
        (FOREARM, (UPPER_ARM + SIDE - other,), Relation(1.0, 0.004)),
        (FOREARM, (FLOOR,), _FOREARM),
        (UPPER_ARM, (TORSO, HEAD), Relation(0.3, force=0.2)),
        (UPPER_ARM, (*_THIGHS, FLOOR), Relation(0.01, 0.008)),
    ]
    # Two of a kind have one contact between them, the left's, so that one alone says who is on top.
    both = [
        (HAND, (HAND + SIDE,), _HAND._replace(side_hold=2.0)),
        (FOREARM, (FOREARM + SIDE,), crossed),
    ]
    return rows + both if other else rows


def partner_arm() -> _Rows:
    trunk = (TORSO, HEAD, *_THIGHS, *_SHINS)
    arms = (UPPER_ARM, FOREARM, UPPER_ARM + SIDE, FOREARM + SIDE)
    return [
        (HAND, (TORSO, HEAD, HAND, HAND + SIDE), _HAND),
        (HAND, (*_THIGHS, *_SHINS), _HAND._replace(near_miss=0.5)),
        (HAND, (NECK, *_FEET), _HAND._replace(worth=0.5, range=0.4, claim=0.7)),
        (HAND, arms, _HAND._replace(clearance=0.2, range=0.8, **_ON_LIMB)),
        (FOREARM, (*trunk, NECK), _FOREARM._replace(worth=0.05)),
        (FOREARM, arms, Relation(0.1, 0.004, 0.1, 0.3, **_ON_LIMB)),
        (UPPER_ARM, (*trunk, NECK), Relation(0.3, -0.004)),
        (UPPER_ARM, arms, Relation(0.03)),
    ]


def relation_table() -> Record:
    """`RELATIONS` of `RELATION`."""
    table = np.zeros(RELATIONS, RELATION)
    for own, other in ((0, SIDE), (SIDE, 0)):
        for whose, rows in enumerate((own_leg(other) + own_arm(other), partner_arm())):
            for effector, parts, relation in rows:
                table[whose, effector + own, list(parts)] = tuple(relation)
    return table


FINGERTIP_PAIRS = np.array(
    [(0, a, 1, b) for a in range(5) for b in range(5)]
    + [(side, 0, side, finger) for side in (0, 1) for finger in range(1, 5)]
)
"""Side and finger of two fingertips that may meet. Those of two hands come first."""
TWO_HAND_PAIRS = 25

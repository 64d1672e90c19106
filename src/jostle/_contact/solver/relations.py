"""Which limb is watched against which surface."""

import numpy as np

from jostle._body.proxy.layout import (
    FOOT,
    FOREARM,
    HAND,
    HEAD,
    NECK,
    SHIN,
    SIDE,
    THIGH,
    TORSO,
    UPPER_ARM,
)

_Row = tuple[int, int, float, float, float, float]
"""The columns are `EFFECTOR` to `ALLOWED_DEPTH`, below."""


def _legs(own: int, other: int) -> list[_Row]:
    return [
        (THIGH + own, THIGH + other, 0.0, 0.0, 0.002, 0.006),
        *((SHIN + own, part + other, 0.3, 0.4, 0.03, 0.004) for part in (THIGH, SHIN)),
        *((FOOT + own, part + other, 0.3, 0.4, 0.03, 0.004) for part in (THIGH, SHIN)),
        (FOOT + own, FOOT + other, 0.0, 0.0, 0.03, 0.004),
    ]


def _arms(own: int, other: int) -> list[_Row]:
    trunk = (TORSO, HEAD, THIGH, THIGH + SIDE)
    shins, feet = (SHIN, SHIN + SIDE), (FOOT, FOOT + SIDE)
    other_arm = (UPPER_ARM + other, FOREARM + other)
    return [
        (HAND + own, NECK, 0.5, 0.4, 1.0, 0.0),
        (FOREARM + own, NECK, 0.0, 0.0, 1.0, 0.002),
        *((HAND + own, part, 1.0, 1.0, 1.0, 0.0) for part in (*trunk, *shins)),
        *((HAND + own, part, 1.0, 0.6, 0.2, 0.0) for part in feet),
        # The other arm is itself moved about, and would drag along a hand that is merely near it.
        *((HAND + own, part, 1.0, 0.22, 0.2, 0.0) for part in other_arm),
        *((FOREARM + own, part, 0.1, 0.45, 1.0, 0.0) for part in (*trunk, *shins)),
        *((FOREARM + own, part, 0.1, 0.22, 0.1, 0.004) for part in other_arm),
        *((UPPER_ARM + own, part, 0.0, 0.0, 0.003, 0.004) for part in trunk),
    ]


def _partner(own: int) -> list[_Row]:
    trunk = (TORSO, HEAD, THIGH, THIGH + SIDE, SHIN, SHIN + SIDE)
    arms = (UPPER_ARM, FOREARM, UPPER_ARM + SIDE, FOREARM + SIDE)
    return [
        *((HAND + own, part, 1.0, 1.0, 1.0, 0.0) for part in trunk),
        *((HAND + own, part, 0.5, 0.4, 1.0, 0.0) for part in (NECK, FOOT, FOOT + SIDE)),
        *((HAND + own, part, 1.0, 0.8, 0.2, 0.0) for part in arms),
        *((FOREARM + own, part, 0.05, 0.45, 1.0, 0.0) for part in (*trunk, NECK)),
        *((FOREARM + own, part, 0.1, 0.3, 0.1, 0.004) for part in arms),
        *((UPPER_ARM + own, part, 0.0, 0.0, 0.3, -0.004) for part in (*trunk, NECK)),
        *((UPPER_ARM + own, part, 0.0, 0.0, 0.03, 0.0) for part in arms),
    ]


_LEG_ROWS = _legs(0, SIDE) + _legs(SIDE, 0)
_OWN_ROWS = _LEG_ROWS + _arms(0, SIDE) + _arms(SIDE, 0)
_TABLE = np.array(_OWN_ROWS + _partner(0) + _partner(SIDE))

FIRST_ARM_RELATION = len(_LEG_ROWS)
OWN_RELATIONS = len(_OWN_ROWS)
"""From here on, the surface is a partner's."""
RELATIONS = len(_TABLE)

EFFECTOR = _TABLE[:, 0].astype(np.int64)
"""The part whose probes do the touching."""
SURFACE_PART = _TABLE[:, 1].astype(np.int64)
CONTACT_WEIGHT = _TABLE[:, 2].copy()
"""How much a touch between them is worth keeping; 0 only keeps them apart."""
RANGE = _TABLE[:, 3].copy()
"""The share of the tuning's ranges at which they start to matter."""
CLEARANCE_SHARE = _TABLE[:, 4].copy()
"""The share of the clearance weight that keeps them apart."""
ALLOWED_DEPTH = _TABLE[:, 5].copy()
"""How far they may press into each other, in body heights."""
BY_HAND = np.isin(EFFECTOR, (HAND, HAND + SIDE))
EFFECTOR_SIDE = (EFFECTOR > HAND).astype(np.int64)
"""For an arm: 0 is the left."""
_ON_LEG = (THIGH <= SURFACE_PART) & (SURFACE_PART < UPPER_ARM)
NEAR_MISS_SHARE = BY_HAND * np.where(_ON_LEG, 0.5, 1.0)
"""The share of a near miss that counts. A hand that merely hangs is always near a thigh."""
IN_OUTLINE = BY_HAND | (
    np.isin(EFFECTOR, (FOREARM, FOREARM + SIDE))
    & np.isin(SURFACE_PART, (TORSO, HEAD, THIGH, THIGH + SIDE))
)
"""Those that are still watched when only the wrists are placed. Forearms are then just kept out."""

BOTH_HANDS = np.array(
    [np.flatnonzero(BY_HAND & (part == SURFACE_PART))[:2] for part in (TORSO, NECK, HEAD)]
)
"""The left and right hand's relations with each part that both can be buried in."""

FINGERTIP_PAIRS = np.array(
    [(0, a, 1, b) for a in range(5) for b in range(5)]
    + [(side, 0, side, finger) for side in (0, 1) for finger in range(1, 5)]
)
"""Side and finger of two fingertips that may meet. Those of two hands come first."""
TWO_HAND_PAIRS = 25

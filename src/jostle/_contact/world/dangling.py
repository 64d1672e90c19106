"""Feet that cannot reach the floor from a seat. Lengths are metres, and the numbers are our own."""

from typing import NamedTuple

import numpy as np

from jostle._contact.lookahead import blurred
from jostle._contact.world.footing import FOOT_S
from jostle._contact.world.marks import ANKLE, HIP, KNEE
from jostle._core.arrays import Bools, Floats
from jostle._core.easing import smoothstep
from jostle._core.series import runs_of, windows

_LEVEL = np.array([1.0, 0.0, 1.0])
_CLIMBING_S = 0.8  # a seat lifts the feet no longer before it is sat on, and after
_SETTLING_S, _SWINGING_S = 0.08, 0.12
# Shares of a leg's length.
STRAIGHT = 0.98
_PERCHED, _SAGGING = 0.23, 0.02  # how far thighs slope to keep the feet down, and once they hang
_CLEAR, _HANGING = 0.04, 0.12  # lifts from which a foot goes along with the seat, and wholly
_POINTING = np.radians(25.0)


class Dangling(NamedTuple):
    shifts: Floats
    """(frames, trunk and feet, 3), with the feet lifted."""
    hangs: Floats
    """(frames, feet), from 0 to 1."""
    is_short: Bools
    """(frames,): it sits where its feet cannot stay down."""

    @property
    def pointing(self) -> Floats:
        """The radians by which each foot's toes drop."""
        return np.asarray(_POINTING * self.hangs)


def slack_of(legs: Floats, leg_m: float) -> Floats:
    """How much higher a hip could be over its ankle, given (..., 3) from one to the other."""
    longest = np.maximum(np.linalg.norm(legs, axis=-1), STRAIGHT * leg_m)
    return np.asarray(np.sqrt(longest**2 - np.sum((legs * _LEVEL) ** 2, axis=-1)) - legs[..., 1])


def dangling(
    shifts: Floats, borne: Floats, was_short: Bools, marks: Floats, leg_m: float, fps: float
) -> Dangling:
    """For each time that the body is `borne`, a foot either stays down or hangs. Where it
    `was_short` it hangs, or a seat that is only just too high would never settle.

    `marks` are the character's, before the shifts. Knees that are drawn up come down first.
    """
    hips = marks[:, HIP : HIP + 2]
    legs = hips - marks[:, ANKLE : ANKLE + 2]
    raised = np.maximum((marks[:, KNEE : KNEE + 2] - hips)[..., 1], 0.0)
    rise = shifts[:, :1, 1] - shifts[:, 1:, 1].mean(axis=1, keepdims=True)
    slack, seated = slack_of(legs, leg_m), blurred(borne[:, None], _SETTLING_S * fps)
    is_short = rise > np.minimum(slack, raised + _PERCHED * leg_m)
    short = was_short.copy()
    for start, stop in runs_of(borne > 0.0):
        short[start:stop] |= is_short[start:stop].mean(axis=0).max() > 0.5
    reach = round(_CLIMBING_S * fps)
    lifts = blurred(windows(1.0 * short[:, None], reach, "held").max(axis=-1), 0.2 * reach)
    slack -= seated * np.maximum(slack - raised - _SAGGING * leg_m, 0.0)
    lift = blurred(lifts * np.maximum(rise - slack, 0.0), FOOT_S * fps)
    hangs = smoothstep(lift / leg_m, _CLEAR, _HANGING)
    # A leg swings under its seat slowly, and is back over its footprint before it lands.
    reach, shown = round(2.0 * _SWINGING_S * fps), shifts.copy()
    swung = blurred(windows(hangs, reach, "held").min(axis=-1), _SWINGING_S * fps) * hangs
    apart = ((shifts[:, :1] - shifts[:, 1:]) * _LEVEL).reshape(-1, 6)
    shown[:, 1:] += swung[..., None] * blurred(apart, 2.0 * _SWINGING_S * fps).reshape(-1, 2, 3)
    shown[:, 1:, 1] += lift
    return Dangling(shown, hangs, short)

"""Refining the average body that a bare skeleton is given, from what its hands do."""

import numpy as np

from jostle._body.proxy.layout import HEAD, PARTS, SIDE, THIGH, TORSO
from jostle._core.arrays import Floats

_WIDEST = 0.03  # body heights: a hand that rests further off than this is touching nothing
_RESTING = 0.03  # body heights a second, towards or away from the surface
_EVIDENCE_S = 0.3


def inflation_from(gaps: Floats, fps: float) -> Floats:
    """(parts,): how much stouter than the average body the performer's torso and head must be.

    A raised hand that comes to rest just short of one, and seldom gets any nearer, is resting on
    a larger one. A thinner performer needs nothing: its hands are buried, which counts as touching.

    Args:
        gaps: (frames, hand, surface), in body heights.
    """
    inflation = np.zeros(PARTS)
    if len(gaps) < 3:
        return inflation
    to_thighs = gaps[..., [THIGH, THIGH + SIDE]].min(axis=-1)
    for part in (TORSO, HEAD):
        gap = gaps[..., part]
        still = np.abs(np.gradient(gap, axis=0)) * fps < _RESTING
        rests = gap[still & (gap < _WIDEST) & (to_thighs > gap + _WIDEST)]
        if len(rests) >= _EVIDENCE_S * fps:
            inflation[part] = max(float(np.quantile(rests, 0.2)), 0.0)
    return inflation

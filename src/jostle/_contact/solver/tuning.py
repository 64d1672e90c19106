"""The solver's weights and ranges. They are our own choices, not published values.

A weight of 1 pulls on a hand about as hard as the copied pose holds it.
"""

from typing import NamedTuple

import numpy as np


class Tuning(NamedTuple):
    # A surface starts to matter at these gaps in the source, in body heights.
    height_range: float = 0.15
    place_range: float = 0.10
    touch_range: float = 0.04
    # Keeping a touch: how far off the surface, where on it, the gap itself, and the palm's facing.
    height_weight: float = 12.0
    place_weight: float = 14.0
    touch_weight: float = 80.0
    facing_weight: float = 4.0
    surface_turn: float = 0.7
    """How much of the difference in slope between two bodies' surfaces a palm follows."""
    huber_delta: float = 0.025
    """A goal missed by more than this pulls no harder. The other deltas are alike."""
    touch_delta: float = 0.008
    clearance_weight: float = 1000.0
    clearance_delta: float = 0.02
    hand_clearance_weight: float = 30.0
    fingertip_weight: float = 300.0
    wrap_weight: float = 3.0
    """Of fingers closing onto a surface that they touch in the source."""
    plant_weight: float = 5000.0
    support_weight: float = 100.0
    # With a partner.
    partner_delta_scale: float = 3.0
    """A partner's size can put a touch much further off, so the deltas are this many times more."""
    partner_clearance_weight: float = 70.0
    partner_room: float = 0.004
    """Kept between the two trunks, and their legs."""
    lean_weight: float = 12.0
    """Of the trunk bringing a shoulder within reach of the partner."""
    # Continuity.
    lag_s: float = 0.05
    """Without look-ahead, the time in which a correction that nothing holds fades."""
    inertia_s: float = 0.0
    """It then has inertia too, which rounds its starts and stops. Half of `lag_s` is critical."""
    arm_smooth_s: float = 0.15
    trunk_smooth_s: float = 0.15
    finger_smooth_s: float = 0.06
    """With look-ahead, the time over which a correction that nothing holds is smoothed."""
    guide_weight: float = 3.0
    final_trunk_weight: float = 10000.0
    final_leg_weight: float = 20.0
    """How firmly the last pass holds to the smoothed correction while it plants the feet."""
    noise_s: float = 0.025
    iterations: float = 2.0
    tolerance: float = 0.003
    """Iteration stops once a step moves the body less than this."""


TUNING = np.dtype([(name, "f8") for name in Tuning._fields], align=True)

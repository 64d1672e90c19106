"""A touch that a retarget found and tried to keep."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Touch:
    """A span of time in which the performer's hand touched something, and how the result did.

    Distances are the solver's own estimate, from its body proxies.
    """

    limb: str
    """"left hand" or "right hand"."""
    surface: str
    """A body part, such as "head" or "left thigh", or "floor"."""
    start_s: float
    end_s: float
    miss_m: float
    """The median gap left on the character during the span; 0 when they touch."""
    kept: bool
    """False when the character could not reach: the gap is over 1.5% of its height."""

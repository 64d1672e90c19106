"""Where a set of wrinkles lies and how it looks, in terms of the skeleton alone."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

Spread: TypeAlias = Literal["even", "start", "end", "both", "middle"]


@dataclass(frozen=True)
class Placement:
    """No vertex is named, so it holds for any export of the character."""

    name: str
    joint: str
    """A role or a joint's name. The control curve runs along its bone, centred on the joint."""
    length_m: float
    width_m: float
    wavelength_m: float
    around_deg: float = 0.0
    """Round the bone in the T-pose: 0 is the front, and 90 the left, or on an arm the top."""
    offset_m: float = 0.0
    """From the joint along the bone to the middle of the curve."""
    spread: Spread = "even"
    height: float = 1.0
    """A factor on the height that keeps the curve's length."""
    tilt_deg: float = 0.0
    """Slants the folds: their ends on the side of greater `around_deg` go along the bone."""
    fan: float = 0.0
    """How much further apart the folds are at the sides than on the curve, as a share."""
    bow: float = 0.0
    """How far both ends of every fold go along the bone, as a share of half the width."""
    irregularity: float = 1.0
    """0 gives straight and equal waves."""
    seed: int = 0
    slack: float = 0.0
    """The compression that cloth takes up with little folding. 0 keeps the curve's length."""


@dataclass(frozen=True)
class Zone:
    """A stretch of a limb or of the trunk, measured as a `Placement` is."""

    joint: str
    from_m: float
    to_m: float
    around_deg: float = 0.0
    arc_deg: float = 360.0
    """How far round the bone it goes, half to either side of `around_deg`."""


@dataclass(frozen=True)
class Spec:
    """Everything that an artist may decide."""

    placements: tuple[Placement, ...] | None = None
    """None to place them from the clips."""
    cloth: tuple[str, ...] = ()
    """Patterns for names of meshes or materials."""
    skin: tuple[str, ...] = ()
    exclude: tuple[str | Zone, ...] = ()
    """What must not fold. Patterns are for regions, meshes, materials, roles and joints."""

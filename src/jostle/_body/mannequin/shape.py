"""The mannequin's parameters and presets."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Real
from types import MappingProxyType

from jostle._core.errors import JostleError

LIMITS: Mapping[str, tuple[float, float]] = MappingProxyType(
    {
        "height_m": (0.2, 10.0),
        "arms": (0.7, 1.4),
        "legs": (0.5, 1.5),
        "hands": (0.7, 1.8),
        "feet": (0.7, 1.8),
        **dict.fromkeys(("thumb", "index", "middle", "ring", "little"), (0.7, 1.4)),
        "belly": (0.8, 2.2),
        "girth": (0.7, 1.6),
        "shoulders": (0.8, 1.4),
        "head": (0.8, 2.5),
    }
)
"""The least and greatest value of each field of `Shape`."""


@dataclass(frozen=True, kw_only=True)
class Shape:
    """A body's proportions, as factors on an average adult's. The whole is then scaled to
    `height_m`, so longer legs or a larger head leave less for the rest."""

    height_m: float = 1.75
    arms: float = 1.0
    """Length from shoulder to wrist."""
    legs: float = 1.0
    """Length from hip to ankle."""
    hands: float = 1.0
    """Size, fingers included."""
    feet: float = 1.0
    thumb: float = 1.0
    """Length, like the four that follow."""
    index: float = 1.0
    middle: float = 1.0
    ring: float = 1.0
    little: float = 1.0
    belly: float = 1.0
    """Depth of the trunk at the navel."""
    girth: float = 1.0
    """Thickness of trunk, neck and limbs."""
    shoulders: float = 1.0
    """Width."""
    head: float = 1.0
    """Size."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value, (low, high) = getattr(self, field.name), LIMITS[field.name]
            if not isinstance(value, Real) or not low <= float(value) <= high:
                name, kind = field.name, "a factor (1 is average)"
                if name == "height_m":
                    name, kind = "height", "metres"
                raise JostleError(
                    f"body shape: {name} is {value!r}; give {kind} from {low:g} to {high:g}"
                )


PRESETS: Mapping[str, Shape] = MappingProxyType(
    {
        "average": Shape(),
        "heavy": Shape(legs=0.96, belly=1.5, girth=1.45, hands=1.08, feet=1.06, head=1.06),
        "thin": Shape(height_m=1.82, arms=1.04, legs=1.05, belly=0.93, girth=0.82, shoulders=0.98),
        "child": Shape(
            height_m=1.15, arms=0.96, legs=0.9, belly=1.1, girth=1.08, shoulders=0.86, head=1.5
        ),
        "giant": Shape(
            height_m=2.6, arms=1.1, hands=1.25, feet=1.12, girth=1.28, shoulders=1.16, head=0.95
        ),
        "cartoon": Shape(
            height_m=1.3,
            legs=0.72,
            hands=1.45,
            feet=1.35,
            belly=1.25,
            girth=1.22,
            shoulders=0.92,
            head=2.1,
        ),
    }
)

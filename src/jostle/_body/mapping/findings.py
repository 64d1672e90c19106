"""What the mapping is told, and what it reports."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

from jostle._body.roles import SIDES
from jostle._core.arrays import Floats

Value = TypeVar("Value")
Confidence = Literal["high", "medium", "low"]


class UnmappableError(Exception):
    """No humanoid was found. The message is the cause, and `roles` are those at fault."""

    def __init__(self, cause: str, *roles: str) -> None:
        super().__init__(cause)
        self.roles = roles


_LIMB_NAMES = {"Hand": "hand", "UpperLeg": "thigh", "LowerLeg": "shin", "Foot": "foot"}
ADDED = {"head": "(head)"} | {
    side + bone: f"({side} {name})" for side in SIDES for bone, name in _LIMB_NAMES.items()
}
"""The names of the joints that are added for roles that a rig has no joint for."""


@dataclass(frozen=True, eq=False)
class Repair:
    """A change to a rig that leaves it looking and moving as it did."""

    joins: Mapping[int, int] = field(default_factory=dict)
    """Joint to its new parent."""
    joints: tuple[tuple[str, int, Floats], ...] = ()
    """The name, parent and offset of each that is to be added first, after all the others."""
    pieces: frozenset[int] | None = None
    """The rigid meshes that are body."""


class RepairableError(UnmappableError):
    """The rig is to be repaired and mapped again."""

    def __init__(self, cause: str, repair: Repair) -> None:
        super().__init__(cause)
        self.repair = repair


@dataclass(frozen=True)
class Finding(Generic[Value]):
    """An answer, the evidence for it in a few words, and how far to trust it."""

    value: Value
    basis: str
    confidence: Confidence = "high"


@dataclass(frozen=True)
class Overrides:
    """What the user has settled. None leaves the question to detection."""

    roles: Mapping[str, int | None] = field(default_factory=dict)
    """Role to joint, or to None for a role that must stay empty."""
    metres_per_unit: float | None = None
    up: str | None = None
    facing: str | None = None
    floor: float | None = None
    """Along the up axis, in the skeleton's own units."""
    skip_first_frame: bool | None = None
    swings: Mapping[str, bool] = field(default_factory=dict)
    """As `Humanoid.swings`."""
    legless: bool = False
    """Whether it is an upper body alone, whatever hangs from its hips."""


def given(value: Value) -> Finding[Value]:
    return Finding(value, "map")

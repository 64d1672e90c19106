"""The solver's surfaces by name, and what its own gaps say while it streams."""

from jostle._body.parts import Part
from jostle._body.proxy.layout import NECK, TORSO
from jostle._contact.solver.relations import FLOOR
from jostle._core.arrays import Floats

LIMBS = ("left hand", "right hand")
SURFACES = {part.label: (int(part),) for part in Part} | {"torso": (TORSO, NECK), "floor": (FLOOR,)}
"""The solver's surfaces under each name that a touch can have."""

_TOUCHING, _KEPT = 0.01, 0.015  # in body heights, as in docs/reference/measures.md


def touching_now(gaps: Floats) -> tuple[tuple[str, str], ...]:
    """Limb and surface of each touch that is kept in one frame's gaps."""
    least = {name: gaps[:, list(columns)].min(axis=1) for name, columns in SURFACES.items()}
    return tuple(
        (limb, surface)
        for side, limb in enumerate(LIMBS)
        for surface, gap in least.items()
        if gap[side, 0] < _TOUCHING and gap[side, 1] <= _KEPT
    )

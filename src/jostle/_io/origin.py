"""What a reader remembers about a file, beyond the character's values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from jostle._core.arrays import Floats
from jostle._core.reparenting import Tree


@dataclass(frozen=True, eq=False, kw_only=True)
class Origin:
    """Kept in `Character._origin`. Each format adds what its writer needs."""

    path: Path
    """Absolute."""
    format: str
    metres_per_unit: float = 1.0
    """What the file's lengths have been multiplied by since it was read."""
    roles: Mapping[str, int] = field(default_factory=dict)
    end_sites: Mapping[int, Floats] = field(default_factory=dict)
    """In the file's units."""
    bind_turns: Mapping[int, Floats] = field(default_factory=dict)
    """Joint to (4,) world rotation in the bind pose that a file without meshes states."""
    tree: Tree | None = None
    """The file's own hierarchy, which all these indices follow, if loading chose another."""

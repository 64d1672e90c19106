"""What a reader remembers about a file, beyond the character's values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character
from jostle._core.filed_props import Placing, carried_along
from jostle._core.reparenting import Tree, grafted, without_last
from jostle._core.transform import transformed

ARRAYS = "arrays"
"""The `format` of what a program gave, which has no file."""
SMPL_FORMAT = "SMPL parameters"
_CAPTURES = ("BVH", "NumPy", SMPL_FORMAT, ARRAYS)


@dataclass(frozen=True, eq=False, kw_only=True)
class Origin:
    """Kept in `Character._origin`. Each format adds what its writer needs."""

    path: Path
    """Absolute, or empty where there is no file."""
    format: str
    metres_per_unit: float = 1.0
    """What the file's lengths have been multiplied by since it was read."""
    roles: Mapping[str, int] = field(default_factory=dict)
    end_sites: Mapping[int, Floats] = field(default_factory=dict)
    """In the file's units."""
    bind_turns: Mapping[int, Floats] = field(default_factory=dict)
    """Joint to (4,) world rotation in the bind pose that a file without meshes states."""
    stated_up: str | None = None
    """The up axis of a capture whose kind of file has only the one."""
    has_own_rest: bool = True
    """False where the reader supplied the rest pose, which then says nothing of the file's axes."""
    tree: Tree | None = None
    """The file's own hierarchy, which all these indices follow, if loading chose another."""
    with_scenery: Callable[[], Character] | None = None
    """Reads the file again, with the meshes round a bare take, if any were passed over."""
    with_up: Callable[[str], Character] | None = None
    """Reads it again, where reading had to find `stated_up` itself and may have erred."""
    added_root: str = ""
    """The name of a root bone that jostle has added, which the file does not have."""

    def renumbered(self, index: Ints) -> Self:
        """For the same joints under other numbers: `index` has each one's new number."""
        return replace(
            self,
            roles={role: int(index[joint]) for role, joint in self.roles.items()},
            end_sites={int(index[joint]): site for joint, site in self.end_sites.items()},
            bind_turns={int(index[joint]): turn for joint, turn in self.bind_turns.items()},
        )


def declared_roles(character: Character) -> dict[str, int]:
    """A VRM's own humanoid map or a layout's, as VRM 1.0 role names to joints. Else empty."""
    origin = character._origin
    return dict(origin.roles) if isinstance(origin, Origin) else {}


def end_sites(character: Character) -> dict[int, Floats]:
    """A BVH's End Sites: joint to (3,) offset in its own frame, in the character's units."""
    origin = character._origin
    if not isinstance(origin, Origin):
        return {}
    return {joint: site * origin.metres_per_unit for joint, site in origin.end_sites.items()}


def format_name(character: Character) -> str:
    """ "BVH", "FBX", "C3D", "glTF", "VRM 0.x", "VRM 1.0", "VRMA", or "built-in" for no file."""
    origin = character._origin
    return origin.format if isinstance(origin, Origin) else "built-in"


def is_capture(character: Character) -> bool:
    """Whether its format states no units, axes or floor, so that they are found from its take."""
    return format_name(character) in _CAPTURES


def source_path(character: Character) -> Path | None:
    """The file that the character was read from, if any."""
    origin = character._origin
    return origin.path if isinstance(origin, Origin) and origin.path.name else None


def rescaled(character: Character, metres_per_unit: float) -> Character:
    """The character in metres. It is still saved to its own format in the file's units."""
    origin = character._origin
    if isinstance(origin, Origin):
        origin = replace(origin, metres_per_unit=origin.metres_per_unit * metres_per_unit)
    return replace(relocated(character, Placing(metres_per_unit)), _origin=origin)


def relocated(character: Character, by: Placing) -> Character:
    """The character and its props in another space."""
    placed = transformed(character, scale=by.scale, turn=by.turn, shift=by.shift)
    return replace(placed, props=carried_along(character.props, by))


def as_filed(character: Character) -> Character:
    """The character on its file's own hierarchy again, to be written. It moves just the same."""
    origin = character._origin
    if not isinstance(origin, Origin) or origin.tree is None:
        return character
    if set(origin.tree.names) != set(character.skeleton.names):
        return character
    character = without_last(grafted(character, origin.tree), origin.tree.added)
    return replace(character, _origin=replace(origin, tree=None))

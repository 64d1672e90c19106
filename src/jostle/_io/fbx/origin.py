"""What is remembered of an FBX, so that it can be written back with more in it.

An object is known by its `rank`: its place among the file's objects of its kind.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from jostle._core.arrays import Floats, Ints
from jostle._core.clip import Clip
from jostle._core.mesh import Mesh, MorphKey
from jostle._core.prop import Prop
from jostle._io.origin import Origin


@dataclass(frozen=True, eq=False)
class Tree:
    """The nodes that become joints, parents first."""

    parents: list[int]
    modes: list[str]
    """How each inherits scale, by ufbx's names."""
    basis: Floats
    """(3, 3): the file's axes and units to ours."""
    stored: Floats
    """(joints, 10): each node's translation, xyzw rotation and scale."""


class Model(NamedTuple):
    """A node as the file states it."""

    rank: int
    name: str
    parent: int
    """Its rank, or -1."""
    kind: str
    """"LimbNode", "Camera", "CameraSwitcher" or "Light", and else "Null"."""
    values: Mapping[str, tuple[float, ...]]
    """The vector properties that make up its transform, where they are not the defaults."""
    order: int
    """Its `RotationOrder`."""
    inherits: int
    """Its `InheritType`."""
    note: Mapping[str, object] | None = None
    """What jostle noted, if it wrote the node."""
    limits: tuple[tuple[str, float], ...] = ()
    """Each limit that is switched on, such as "RotationMinX", and its value."""

    @property
    def is_bone(self) -> bool:
        return self.kind == "LimbNode"


@dataclass(frozen=True, eq=False)
class Part:
    """The faces of one node that have one material."""

    mesh: Mesh
    model: int
    points: Ints
    """(vertices,): the control point that each is."""
    corners: Ints
    """(triangles, 3): indices among the corners of the geometry's polygons."""
    placing: Floats
    """(4, 4): the geometry's own space to the mesh's bind space."""
    loose: Ints
    """The vertices that had no weights, and were given some."""


class Take(NamedTuple):
    rank: int
    name: str
    """The name that its clip was given on reading."""
    start_s: float
    moves: bool
    """False for a pose."""
    note: Mapping[str, object] | None
    """What jostle noted, if it wrote the take."""


@dataclass(frozen=True, eq=False)
class Layout:
    """Where in the file each thing of the character's is."""

    is_current: bool
    """Whether its records are those of FBX 7, to which more can be added."""
    ticks_per_s: int
    fps: float
    """The rate at which takes that state none are read."""
    tree: Tree
    stretches: Floats
    """(joints, 3, 3): a node's own space to its joint's rigid frame."""
    joints: Mapping[str, Model]
    others: tuple[Model, ...]
    """Of a file that is not current, the nodes that are no joints."""
    channels: Mapping[MorphKey, tuple[int, float]]
    """The rank of each blend shape's channel, and its weight at rest."""
    keyed: frozenset[tuple[str, str]]
    """The joints and their properties that the file's own takes animate."""
    morphed: frozenset[MorphKey]
    """Likewise its blend shapes."""


@dataclass(frozen=True, eq=False, kw_only=True)
class FbxOrigin(Origin):
    data: bytes
    """The file as it was read, since it may have changed by the time of saving."""
    layout: Layout
    parts: tuple[Part, ...]
    """The meshes that are the character's. The file's others are saved untouched."""
    takes: Mapping[str, Take]
    """By the names that their clips have now."""
    clips: Mapping[str, Clip]
    images: Mapping[str, bytes]
    """The textures that were found beside it, by the path that it states."""
    props: Mapping[str, Mapping[str | None, Prop]]
    """The tracks of the props that jostle saved, by joint and take. None is for the rest."""

    @property
    def ours(self) -> frozenset[str]:
        """The clips that jostle wrote."""
        return frozenset(name for name, take in self.takes.items() if take.note is not None)

    @property
    def added(self) -> frozenset[str]:
        """Those of ours that were not the character's own."""
        return frozenset(
            n for n, take in self.takes.items() if take.note and not take.note.get("own")
        )

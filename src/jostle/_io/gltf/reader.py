"""glTF, GLB, VRM and VRMA to a character."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, Follower
from jostle._core.clip import Clip
from jostle._core.following import with_followers
from jostle._core.mesh import Mesh
from jostle._core.names import printable, unique_names
from jostle._core.transform import LazyClips, transformed
from jostle._io.gltf import vrm
from jostle._io.gltf.animations import read_clip
from jostle._io.gltf.compression import decompressed
from jostle._io.gltf.constraints import constraints_on, listed_constraints
from jostle._io.gltf.document import Document, open_document
from jostle._io.gltf.extras import note_of
from jostle._io.gltf.meshes import fully_weighted, read_meshes
from jostle._io.gltf.nodes import NodeRig, read_nodes
from jostle._io.gltf.pointers import with_plain_channels
from jostle._io.origin import Origin

_ABOUT_FACE = np.array([0.0, 1.0, 0.0, 0.0])


@dataclass(frozen=True, eq=False, kw_only=True)
class GltfOrigin(Origin):
    document: Document
    rig: NodeRig
    turn: Floats
    """What the roots were turned by on reading."""
    clips: Mapping[str, Clip]
    """The file's own animations, as `read` gave them."""
    ours: frozenset[str]
    """Those of the clips that jostle wrote."""
    added: frozenset[str]
    """Those of ours that were not the character's own, as an FBX's takes are."""
    meshes: Mapping[tuple[int, int], Mesh]
    """The file's own meshes, by node and primitive, in the character's order."""
    left_out: frozenset[int] = frozenset()
    """The nodes of the props beside it, which were not read."""
    constraints: tuple[Follower, ...] = ()
    """Its node constraints, which its `clips` have tracks for."""


def file_of(character: Character) -> GltfOrigin | None:
    """The glTF that the character came from, if it still has that file's joints and meshes."""
    origin = character._origin
    if not isinstance(origin, GltfOrigin) or len(origin.meshes) != len(character.meshes):
        return None
    return origin if origin.rig.skeleton.names == character.skeleton.names else None


def read_gltf(path: Path) -> Character:
    return character_of(plain_document(path), path)


def plain_document(path: Path) -> Document:
    """The file's document without compression, and with its nodes animated by plain channels."""
    return with_plain_channels(decompressed(open_document(path)))


def character_of(
    document: Document, path: Path, left_out: frozenset[int] = frozenset()
) -> Character:
    """The default scene at its node pose. A VRM 0.x avatar is turned to face +Z."""
    top = document.top
    dialect, role_nodes = vrm.dialect(top), vrm.role_nodes(top)
    constrained = listed_constraints(top)
    sources = [source for source, _ in constrained.values()]
    rig = read_nodes(top, [*role_nodes.values(), *sources], left_out)
    constraints = constraints_on(rig, constrained, top.file)
    listed = top.children("animations")
    # A VRMA is one motion, which people know by the file's name.
    stem = printable(path.stem) if dialect == vrm.VRMA else ""
    names = unique_names([entry.name or stem or f"animation_{i}" for i, entry in enumerate(listed)])
    animations = dict(zip(names, listed, strict=True))
    clips: Mapping[str, Clip] = LazyClips(
        names,
        lambda name: with_followers(
            rig.skeleton, constraints, read_clip(document, rig, animations[name])
        ),
    )
    meshes = read_meshes(document, rig)
    sound = tuple(fully_weighted(mesh, top.file) for mesh in meshes.values())
    character = Character(path.name, rig.skeleton, sound, clips)
    turn = _ABOUT_FACE if dialect == vrm.VRM_0 else quat.IDENTITY
    if dialect == vrm.VRM_0:
        character = transformed(character, turn=turn)
    ours = {name: note for name in names if (note := note_of(animations[name])) is not None}
    origin = GltfOrigin(
        path=path.absolute(),
        format=dialect,
        roles={role: rig.joints[node] for role, node in role_nodes.items()},
        document=document,
        rig=rig,
        turn=turn,
        clips=character.clips,
        ours=frozenset(ours),
        added=frozenset(name for name, note in ours.items() if not note.get("own")),
        meshes=meshes,
        left_out=left_out,
        constraints=constraints,
    )
    defaults = list(ours) or (names[:1] if dialect == vrm.VRMA else [])
    return replace(character, default_clip=defaults[-1] if defaults else None, _origin=origin)

"""The people of a file, each as a character under its own name."""

from dataclasses import replace

from jostle._body.mapping.names import read_name
from jostle._body.roles import REQUIRED
from jostle._core.character import Character
from jostle._core.errors import warn
from jostle._core.names import unique_names
from jostle._core.skeleton import subtree
from jostle._io.gltf.reader import GltfOrigin
from jostle._io.members import MEMBER
from jostle._io.scene.fbx import fbx_people, noted_joints
from jostle._io.scene.gltf import gltf_people
from jostle._io.scene.people import people_in, person


def cast_of(raw: Character) -> tuple[dict[str, Character], set[int]]:
    """Empty for a file of one, unless it was saved as a scene. Also the joints that are theirs."""
    if isinstance(raw._origin, GltfOrigin):
        found, owned = gltf_people(raw, raw._origin)
    else:
        found, owned = fbx_people(raw)
        # Another tool may have added people, whom only their shape shows.
        unclaimed = len(raw.skeleton) - len(owned) - len(noted_joints(raw, "prop"))
        groups = people_in(raw) if unclaimed >= len(REQUIRED) else []
        if len(groups) > len(found):
            found = [(raw.skeleton.names[tops[0]], person(raw, tops)) for tops in groups]
            below = (subtree(raw.skeleton, top) for tops in groups for top in tops)
            owned = {joint for inside in below for joint in inside.nonzero()[0].tolist()}
    names = unique_names([_known_as(top, i) for i, (top, _) in enumerate(found)])
    cast = {}
    for name, (_, each) in zip(names, found, strict=True):
        cast[name] = replace(each, name=f"{raw.name}{MEMBER}{name}")
    if cast and _skinned(*cast.values()) < _skinned(raw):
        warn(f"{raw.name}: skinned meshes that belong to none of its characters are left out")
    return cast, owned


def _skinned(*characters: Character) -> int:
    return sum(len(mesh.triangles) for each in characters for mesh in each.meshes if not mesh.rigid)


def _known_as(top: str, index: int) -> str:
    """A top joint's name, unless it is only a bone's, which may yet have a namespace."""
    if top and not top.startswith("node_") and not read_name(top).means("Hips"):
        return top
    return top.rpartition(":")[0] or f"character_{index + 1}"

"""A character made ready to be checked: its body alone, upright on y = 0, with one clip."""

from collections.abc import Sequence
from dataclasses import replace

from jostle._body.floor import floor_height
from jostle._body.mannequin import dress
from jostle._check.limits import matches
from jostle._check.take import Take
from jostle._errors import JostleError
from jostle._formats.load import as_motion
from jostle._rig.character import Character, humanoid_of
from jostle._rig.clip import Clip
from jostle._rig.mesh import Mesh
from jostle._rig.transform import transformed


def staged(character: Character, clip: str, floor_m: float | None, *, is_source: bool) -> Take:
    """An engine plays a skinned character on y = 0, so only for the others is a floor found."""
    humanoid = humanoid_of(character)
    character = as_motion(character, clip)
    if floor_m is None and (is_source or not character.meshes or humanoid.floor_m is not None):
        floor_m = floor_height(character, character.clips[clip])
    if floor_m:
        character = transformed(character, shift=(0.0, -floor_m, 0.0))
    character = replace(character, humanoid=replace(humanoid, floor_m=0.0))
    return alone(character if character.meshes else dress(character), clip, character.clips[clip])


def alone(character: Character, name: str, clip: Clip) -> Take:
    return Take(replace(character, clips={name: clip}, default_clip=name), clip)


def is_named(mesh: Mesh, pattern: str) -> bool:
    return matches(mesh.name, pattern) or matches(mesh.material.name, pattern)


def body_only(take: Take, not_body: Sequence[str]) -> Take:
    """Without the meshes that have one of these names, or a material that has."""
    character = take.character
    meshes = tuple(m for m in character.meshes if not any(is_named(m, p) for p in not_body))
    if all(mesh.rigid for mesh in meshes) and len(meshes) < len(character.meshes):
        was_skinned = not all(mesh.rigid for mesh in character.meshes)
        if was_skinned or not meshes:
            raise JostleError(
                f"{character.name}: without {', '.join(not_body)} it has no body; name fewer meshes"
            )
    return Take(replace(character, meshes=meshes), take.clip)

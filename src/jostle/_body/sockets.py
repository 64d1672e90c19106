"""What hangs from a character's hands, and is no part of it."""

from jostle._body.roles import SIDES
from jostle._core.character import Character, body_meshes, humanoid_of
from jostle._core.mesh import Mesh
from jostle._core.skeleton import lineage


def in_hands(character: Character) -> list[tuple[int, Mesh]]:
    """Each rigid mesh under a hand bone, after its side."""
    roles, body = humanoid_of(character).roles, body_meshes(character)
    return [
        (side, mesh)
        for mesh in character.meshes
        if mesh not in body
        for side, word in enumerate(SIDES)
        if roles[f"{word}Hand"] in lineage(character.skeleton, int(mesh.bind_joints[0]))
    ]

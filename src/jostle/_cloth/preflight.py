"""What can be refused before any long work. It imports nothing slow."""

from pathlib import Path

from jostle._cloth.placement import Spec
from jostle._core.character import Character
from jostle._core.errors import JostleError, arg
from jostle._io.atomic import FilePath


def check_holds_wrinkles(path: Path, *, animation_only: bool = False) -> None:
    if animation_only:
        raise JostleError(
            f"wrinkles are part of the mesh, which {arg('animation_only')} leaves out; give one of "
            "the two"
        )
    if (suffix := path.suffix.lower()) in (".bvh", ".vrma"):
        raise JostleError(
            f"{path}: {suffix} has no mesh to wrinkle; write .glb, .gltf, .fbx or .vrm"
        )


def checked_spec(character: Character, path: FilePath | None) -> Spec:
    """The spec in this file, or the one that leaves everything to be found."""
    spec = Spec()
    if path is not None:
        from jostle._cloth.spec_file import read_spec

        spec = read_spec(path, character)
    check_wrinklable(character, spec)
    return spec


def check_wrinklable(character: Character, spec: Spec) -> None:
    if all(mesh.rigid for mesh in character.meshes):
        raise JostleError(
            f"{character.name}: it has no skinned mesh to wrinkle; give a character with one"
        )
    if spec.placements is None and character.humanoid is None:
        raise JostleError(
            f"{character.name}: it is not a humanoid, so its knees and elbows cannot be found; "
            "give a spec whose regions name its joints"
        )

"""Which outputs can hold wrinkles. It is asked before any long work, and imports nothing slow."""

from pathlib import Path

from jostle._errors import JostleError


def check_holds_wrinkles(path: Path, *, animation_only: bool = False) -> None:
    if animation_only:
        raise JostleError(
            "wrinkles are part of the mesh, which --animation-only leaves out; give one or the other"
        )
    if path.suffix.lower() in (".bvh", ".vrma"):
        raise JostleError(
            f"{path}: a {path.suffix.lower()} file has no mesh to wrinkle; write a .glb, .gltf or .vrm"
        )

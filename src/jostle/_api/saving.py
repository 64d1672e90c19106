"""Any of the public values to a file."""

import os

from jostle._api.retargeting import Retargeted
from jostle._formats import save as _save
from jostle._rig.character import Character


def save(value: Character | Retargeted, path: str | os.PathLike[str]) -> None:
    """Write a .glb, .gltf, .vrm or .bvh file, whole or not at all.

    A character that came from a glTF or VRM file keeps everything that the file held.

    Raises:
        JostleError: The path cannot be written, or is the file that the character came from.
    """
    _save.save(value.character if isinstance(value, Retargeted) else value, path)

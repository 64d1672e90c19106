"""Any of the public values to a file."""

import os
from typing import TYPE_CHECKING, cast

from jostle._api.libraries import RetargetedClips
from jostle._api.subjects import Value, held
from jostle._core.arguments import checked
from jostle._core.scene import Scene
from jostle._io import save as _save
from jostle._io.provenance import made_from

if TYPE_CHECKING:
    from jostle._contact.calibration.result import Calibration


@checked
def save(
    value: Value,
    path: str | os.PathLike[str],
    *,
    animation_only: bool = False,
    key_error_mm: float | None = None,
    overwrite: bool = False,
) -> None:
    """Write a .glb, .gltf, .fbx, .vrm, .vrma or .bvh file, whole or not at all.

    A character that came from a glTF, VRM or FBX file keeps, in that format, all that it held.

    Args:
        value: What `load`, `retarget`, `retarget_all`, `wrinkle` or `stage` returned, a scene, or
            a calibration, which is written as a .json body file.
        path: The file to write. Its suffix chooses the format.
        animation_only: Write the nodes and the added clips, with no meshes or textures. If no
            clip was added, the character's own are written.
        key_error_mm: Drop keys from the added clips, so long as no joint or vertex moves by
            more than this in any frame.
        overwrite: Replace a file that may hold your work. An untouched result of jostle's is
            replaced without it, and a file that the value was made from never is.

    Raises:
        JostleError: The path cannot be written, or is a file that must not be replaced.
    """
    with made_from(value, overwrite=overwrite):
        if hasattr(value, "_likeness"):  # its class is off the path of `jostle retarget`
            from jostle._io.body_file import write_body

            body = cast("Calibration", value)
            basis = {name: measure.basis for name, measure in body.measures.items()}
            write_body(body._likeness, basis, path)
            return
        whole = held(value)
        if isinstance(whole, Scene):
            from jostle._io.scene.write import save_scene  # off the path of `jostle retarget`

            save_scene(whole, path, animation_only=animation_only, key_error_mm=key_error_mm)
            return
        if isinstance(value, RetargetedClips):
            _save.check_format(whole, path, all_clips=len(value.clips) > 1)
        _save.save(whole, path, animation_only=animation_only, key_error_mm=key_error_mm)

"""A camera of the character's own glTF, in the character's units and axes."""

import numpy as np

from jostle._cloth.camera import Camera, Sight
from jostle._core import quat
from jostle._core.character import Character
from jostle._core.clip import Clip, world_poses
from jostle._core.errors import JostleError
from jostle._io.gltf.cameras import camera_nodes, camera_path, lens_of
from jostle._io.gltf.document import Document
from jostle._io.gltf.reader import GltfOrigin, plain_document


def filmed(camera: Camera, character: Character, clip: Clip) -> Sight:
    """Through each frame of one of the character's clips."""
    origin = character._origin
    document = _document(origin, camera.name) if isinstance(origin, GltfOrigin) else None
    nodes = {} if document is None else camera_nodes(document)
    if not isinstance(origin, GltfOrigin) or document is None or camera.name not in nodes:
        choices = f"choose from {', '.join(nodes)}, or give" if nodes else "give"
        raise JostleError(
            f"{character.name}: it has no camera {camera.name!r}; {choices} front, side, back, "
            "an angle in degrees or a position X,Y,Z"
        )
    node, scale = nodes[camera.name], origin.metres_per_unit
    is_own = document is origin.document
    if is_own and node in origin.rig.joints:  # it hangs from the skeleton, so any clip carries it
        joint = character.skeleton.names.index(origin.rig.skeleton.names[origin.rig.joints[node]])
        world = world_poses(character.skeleton, clip)
        eye, turns = world.translations[:, joint], world.rotations[:, joint]
    else:
        played = [
            index
            for index, name in enumerate(origin.clips)
            if is_own
            and name in character.clips
            and character.clips[name].rotations is clip.rotations
        ]
        times_s = np.arange(clip.frames) / clip.fps
        path = camera_path(document, node, played[0] if played else None, times_s)
        eye = scale * quat.rotate(origin.turn, path.translations)
        turns = quat.multiply(origin.turn, path.rotations)
    axes = quat.to_matrix(turns).swapaxes(1, 2) * [[1.0], [1.0], [-1.0]]  # it looks along -Z
    lens, (width_px, height_px) = lens_of(document, node), camera.size_px
    half_height = lens.half_height * (scale if lens.is_orthographic else 1.0)
    aspect = lens.aspect or width_px / height_px
    return Sight(eye, axes, half_height, aspect, height_px, lens.is_orthographic)


def _document(origin: GltfOrigin, name: str | None) -> Document:
    """A member of a scene has only its own nodes, so the scene's cameras are read again."""
    if name in camera_nodes(origin.document) or not origin.path.is_file():
        return origin.document
    return plain_document(origin.path)

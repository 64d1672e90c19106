"""A mouth that opens, for the mannequin. Its own is a line, whose smile is lost at a distance."""

from dataclasses import replace

import numpy as np

from jostle._body.mannequin.face import onto
from jostle._body.mannequin.rig import whole_skin
from jostle._core.character import Character
from jostle._core.mesh import Mesh, Morph

MESH = "mouthMesh"
_ROWS = 15
_DARKER = 0.4  # the colour of lips would not pass for an opening
# Lengths are in half widths of the mouth.
_PROUD = 0.07
_SHAPES = {  # how much wider; how far the corners and the middle rise; how far it opens
    "mouthSmile": (0.45, 0.5, -0.06, 0.2),
    "mouthFrown": (0.15, -0.72, 0.16, 0.04),
    "jawOpen": (-0.12, -0.22, -0.2, 1.35),
}


def with_mouth_shapes(character: Character) -> Character:
    """A generated mannequin with morph targets on its mouth, and any other character as it is."""
    if character._origin is not None or any(mesh.morphs for mesh in character.meshes):
        return character
    meshes = (_shaped(character, m) if m.name == MESH else m for m in character.meshes)
    return replace(character, meshes=tuple(meshes))


def _shaped(character: Character, mouth: Mesh) -> Mesh:
    rest = mouth.positions.reshape(_ROWS, -1, 3)
    line = rest.mean(axis=1, keepdims=True)
    half = 0.5 * np.ptp(line[..., 0])
    along = (line[..., 0] - line[..., 0].mean()) / half
    # From -1 on the lower lip to 1 on the upper.
    lip = (rest - line)[..., 1] / np.abs(rest - line)[..., 1].max(axis=1, keepdims=True)
    skin = whole_skin(character)
    depths = rest[..., 2].ravel() - onto(skin, mouth.positions)[:, 2]
    morphs = {}
    for name, (wider, corners, middle, opening) in _SHAPES.items():
        rise = middle + (corners - middle) * along**2
        rise = rise + 0.5 * opening * lip * np.sqrt(np.maximum(1.0 - along**2, 0.0))
        by = np.stack(np.broadcast_arrays(wider * along, rise, 0.0), axis=-1)
        moved = onto(skin, (rest + half * by).reshape(-1, 3))
        moved[:, 2] += depths + _PROUD * half * (depths > 0) * (0.5 + opening)
        morphs[MESH, name] = Morph(moved - mouth.positions)
    colours = None if mouth.colours is None else _DARKER * mouth.colours
    return replace(mouth, colours=colours, morphs=morphs)

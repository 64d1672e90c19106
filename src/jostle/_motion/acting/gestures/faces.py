"""A performance's face, on whatever a character has: expressions, morph targets or bones."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._io.gltf.expression_transfer import Curves, has_expressions, with_face
from jostle._io.gltf.expressions import EXPRESSION
from jostle._motion.actor.gestures.mouth import MESH, with_mouth_shapes

_SHAPES = {  # ARKit's, each with what moves it, and how far
    "mouthSmile": ("smile", 0.8),
    "cheekSquint": ("smile", 0.4),
    "mouthFrown": ("frown", 0.9),
    "browInnerUp": ("worry", 0.9),
    "browOuterUp": ("raised", 0.8),
    "browDown": ("scowl", 0.9),
    "eyeBlink": ("shut", 1.0),
    "eyeWide": ("wide", 0.8),
    "jawOpen": ("open", 0.5),
}


def with_features(
    character: Character, clip: Clip, face: Mapping[str, Floats]
) -> tuple[Character, Clip]:
    """A character and its clip, with a face of as many frames: as VRM expressions if it has those,
    or else on the morph targets or bones whose names are known. A mannequin gains a few targets."""
    smile, brows, worry, lids = (face[name] for name in ("smile", "brows", "worry", "lids"))
    signed = {"smile": smile, "frown": -smile, "worry": worry, "scowl": -worry, "raised": brows}
    signed |= {"shut": lids, "wide": -5.0 * lids, "open": face["mouth"]}
    parts = {name: np.clip(track, 0.0, 1.0) for name, track in signed.items()}

    character = with_mouth_shapes(character)
    if any(group == MESH for mesh in character.meshes for group, _ in mesh.morphs):
        kept = clip.rotated != character.skeleton.names.index("mouth")
        clip = replace(clip, rotated=clip.rotated[kept], rotations=clip.rotations[:, kept])
    if has_expressions(character):
        return character, with_face(clip, character, character, _expressions(parts))
    curves = {("", name): share * parts[part] for name, (part, share) in _SHAPES.items()}
    return character, with_face(clip, character, character, curves)


def _expressions(parts: Mapping[str, Floats]) -> Curves:
    weights = {
        "happy": 0.7 * parts["smile"],
        "angry": parts["scowl"],
        "sad": parts["worry"] * parts["frown"],
        "surprised": parts["wide"] * parts["raised"] * (1 - parts["smile"]) * (1 - parts["worry"]),
        "blink": parts["shut"],
        "aa": 0.7 * parts["open"],
    }
    return {(EXPRESSION, name): curve for name, curve in weights.items()}

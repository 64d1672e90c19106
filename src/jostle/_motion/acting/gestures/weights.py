"""A performance's face, on whatever morph targets a character has."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from jostle._formats.gltf.expressions import EXPRESSION
from jostle._formats.gltf.faces import with_expressions
from jostle._rig.arrays import Floats
from jostle._rig.character import Character
from jostle._rig.clip import Clip

_TARGETS = {  # a target's name, in lower case and letters only: what moves it, and how far
    # ARKit's, which many avatars have
    r"mouthsmile(left|right|l|r)?": ("smile", 0.8),
    r"cheeksquint(left|right|l|r)": ("smile", 0.4),
    r"mouthfrown(left|right|l|r)": ("frown", 0.9),
    r"browinnerup": ("worry", 0.9),
    r"browouterup(left|right|l|r)": ("raised", 0.8),
    r"browdown(left|right|l|r)": ("scowl", 0.9),
    r"eyeblink(left|right|l|r)|eyesclosed": ("shut", 1.0),
    r"eyewide(left|right|l|r)": ("wide", 0.8),
    r"jawopen": ("open", 0.5),
    # Autodesk Character Generator's
    r"[lr]smileopenh": ("smile", 0.7),
    r"[lr]mouthsadh": ("frown", 0.9),
    r"[lr]sadh": ("worry", 0.9),
    r"[lr]browuph": ("raised", 0.8),
    r"[lr]browdownh": ("scowl", 1.0),
    r"[lr]eyecloseh": ("shut", 1.0),
    r"[lr]eyeopenh": ("wide", 0.7),
    r"t?mouthopenh": ("open", 0.6),
}


def with_face_weights(character: Character, clip: Clip, face: Mapping[str, Floats]) -> Clip:
    """The character's clip with a face of as many frames: as VRM expressions if it has those, or
    else on morph targets whose names are known. With neither, the clip is as it was."""
    smile, brows, worry, lids = (face[name] for name in ("smile", "brows", "worry", "lids"))
    signed = {"smile": smile, "frown": -smile, "worry": worry, "scowl": -worry, "raised": brows}
    signed |= {"shut": lids, "wide": -5.0 * lids, "open": face["mouth"]}
    parts = {name: np.clip(track, 0.0, 1.0) for name, track in signed.items()}

    moods = {
        "happy": 0.7 * parts["smile"],
        "angry": parts["scowl"],
        "sad": parts["worry"] * parts["frown"],
        "surprised": parts["wide"] * parts["raised"] * (1 - parts["smile"]) * (1 - parts["frown"]),
        "blink": parts["shut"],
        "aa": 0.7 * parts["open"],
    }
    own = {key for mesh in character.meshes for key in mesh.morphs}
    named = _with_curves(clip, {(EXPRESSION, name): curve for name, curve in moods.items()})
    shown = with_expressions(clip, character, character, named)
    if own & (set(shown.morphed) - set(clip.morphed)):
        return shown

    curves = {}
    for key in sorted(own):
        name = re.sub(r"[^a-z]", "", key[1].rpartition(".")[2].lower())
        for pattern, (part, share) in _TARGETS.items():
            if re.fullmatch(pattern, name):
                curves[key] = share * parts[part]
    return _with_curves(clip, curves) if curves else clip


def _with_curves(clip: Clip, curves: Mapping[tuple[str, str], Floats]) -> Clip:
    merged = dict(zip(clip.morphed, clip.weights.T, strict=False)) | dict(curves)
    weights = np.column_stack(list(merged.values())).astype(np.float32)
    return replace(clip, morphed=tuple(merged), weights=weights)

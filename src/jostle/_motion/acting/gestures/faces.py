"""A performance's face, on whatever a character has: expressions, morph targets or bones."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, clip_from_poses, poses
from jostle._core.mesh import MorphKey
from jostle._core.skeleton import forward_kinematics, subtree
from jostle._io.gltf.expression_transfer import with_expressions
from jostle._io.gltf.expressions import EXPRESSION
from jostle._motion.acting.gestures.mouth import MESH, with_mouth_shapes

_TARGETS = {  # a target's name, in lower case and letters only: what moves it, and how far
    # ARKit's, which many avatars have
    r"mouthsmile(left|right|l|r)?": ("smile", 0.8),
    r"cheeksquint(left|right|l|r)": ("smile", 0.4),
    r"mouthfrown(left|right|l|r)?": ("frown", 0.9),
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
    # VRChat's
    r"vrcblink(left|right)?": ("shut", 1.0),
    r"vrcvaa": ("open", 0.7),
}
_BONES = {  # Rocketbox's, by the end of the name: millimetres outward, up and forward on an adult
    "MouthCorner": {"smile": (6, 8, -4), "frown": (1, -7, -1)},
    "Cheek": {"smile": (1, 4, 1)},
    "InnerEyebrow": {"worry": (-1, 6, 0), "scowl": (-4, -6, 1), "raised": (0, 5, 0)},
    "OuterEyebrow": {"worry": (0, -3, 0), "raised": (0, 6, 0)},
    "EyeBlinkTop": {"shut": (0, -11, 1), "wide": (0, 2, 0)},
}
_ADULT_MM = 1750.0
_JAW_DEG = 11.0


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
    own = {key for mesh in character.meshes for key in mesh.morphs}
    shown = with_expressions(clip, character, character, _with_curves(clip, _expressions(parts)))
    if own & (set(shown.morphed) - set(clip.morphed)):
        return character, shown
    curves = {
        key: share * parts[part]
        for key in sorted(own)
        for pattern, (part, share) in _TARGETS.items()
        if re.fullmatch(pattern, re.sub(r"[^a-z]", "", key[1].rpartition(".")[2].lower()))
    }
    if not curves:
        return character, _on_bones(character, clip, parts)
    if any(group == MESH for group, _ in curves):
        kept = clip.rotated != character.skeleton.names.index("mouth")
        clip = replace(clip, rotated=clip.rotated[kept], rotations=clip.rotations[:, kept])
    return character, _with_curves(clip, curves)


def _expressions(parts: Mapping[str, Floats]) -> dict[MorphKey, Floats]:
    weights = {
        "happy": 0.7 * parts["smile"],
        "angry": parts["scowl"],
        "sad": parts["worry"] * parts["frown"],
        "surprised": parts["wide"] * parts["raised"] * (1 - parts["smile"]) * (1 - parts["worry"]),
        "blink": parts["shut"],
        "aa": 0.7 * parts["open"],
    }
    return {(EXPRESSION, name): curve for name, curve in weights.items()}


def _with_curves(clip: Clip, curves: Mapping[MorphKey, Floats]) -> Clip:
    merged = dict(zip(clip.morphed, clip.weights.T, strict=False)) | dict(curves)
    weights = np.column_stack(list(merged.values())).astype(np.float32)
    return replace(clip, morphed=tuple(merged), weights=weights)


def _on_bones(character: Character, clip: Clip, parts: Mapping[str, Floats]) -> Clip:
    skeleton, humanoid = character.skeleton, humanoid_of(character)
    tpose, pose = forward_kinematics(skeleton, humanoid.tpose), poses(skeleton, clip)
    head = humanoid.roles["head"]
    for joint in np.flatnonzero(subtree(skeleton, head)):
        outward = np.sign(tpose.translations[joint, 0] - tpose.translations[head, 0])
        to_parent = quat.inverse(tpose.rotations[skeleton.parents[joint]])
        for ending, shifts in _BONES.items():
            if skeleton.names[joint].endswith(ending):
                by_mm = np.sum([np.outer(parts[part], mm) for part, mm in shifts.items()], axis=0)
                by_m = by_mm * [outward, 1.0, 1.0] * humanoid.height_m / _ADULT_MM
                pose.translations[:, joint] += quat.rotate(to_parent, by_m)
    if (jaw := humanoid.roles.get("jaw")) is not None:
        hinge = quat.rotate(quat.inverse(tpose.rotations[jaw]), [1.0, 0.0, 0.0])
        drop = quat.from_rotvec(np.outer(np.radians(_JAW_DEG) * parts["open"], hinge))
        pose.rotations[:, jaw] = quat.multiply(pose.rotations[:, jaw], drop)
    keys = clip_from_poses(skeleton, pose, clip.fps)
    return replace(
        clip,
        rotated=keys.rotated,
        rotations=keys.rotations,
        moved=keys.moved,
        translations=keys.translations,
    )

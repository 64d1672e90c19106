"""A face on whatever a character has: VRM expressions, morph targets or bones.

What each part of a face does to the character is found once, and they are then added up.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from jostle._core import quat as quats
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.compiled import bound, realtime
from jostle._core.mesh import MorphKey
from jostle._core.vec import add, from_rotvec, multiply, put, quat, vec
from jostle._io.gltf.expression_transfer import FaceTransfer, face_of
from jostle._io.gltf.expressions import EXPRESSION, PITCH, YAW
from jostle._motion.actor.figure import clamp
from jostle._motion.actor.layer import Cast

_PARTS = ("smile", "frown", "worry", "scowl", "raised", "shut", "wide", "open", "sad", "surprise")
_LOOKS = ((YAW, 1.0), (YAW, -1.0), (PITCH, 1.0), (PITCH, -1.0))
_LOOK_DEG = 10.0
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
_EXPRESSIONS = {  # VRM's
    "happy": ("smile", 0.7),
    "angry": ("scowl", 1.0),
    "sad": ("sad", 1.0),
    "surprised": ("surprise", 1.0),
    "blink": ("shut", 1.0),
    "aa": ("open", 0.7),
}


class Features(NamedTuple):
    """Inputs are `_PARTS` and then `_LOOKS`."""

    steps: Floats
    """(inputs,): for one that is all or nothing, where it switches. Otherwise 0."""
    fades: Floats
    """(inputs, inputs): how fast the first fades out the second."""
    slots: Ints
    weights: Floats
    """(slots, inputs)."""
    joints: Ints
    effects: Floats
    """(joints, inputs, 6): a shift in the parent's frame, and a turn in its own."""
    places: Floats
    turns: Floats
    """Of the joints, at rest."""


def features_step(cast: Cast, shown: Floats) -> Callable[[], object] | None:
    """What puts the `shown` of an `EXPRESSION` on the character, if it has anything to show it."""
    features, result = _features_of(cast.character, cast.morphs.slots), cast.result
    if not (len(features.slots) or len(features.joints)):
        return None
    pose, inputs = (result.translations, result.rotations), np.zeros((2, len(features.steps)))
    return bound(_show, shown, inputs, features, cast.morphs.weights, *pose)


def _features_of(character: Character, slots: Mapping[MorphKey, int]) -> Features:
    humanoid, face, count = humanoid_of(character), face_of(character), len(_PARTS) + len(_LOOKS)
    is_vrm = any(each.binds for each in face.expressions.values())
    steps, fades, given = np.zeros(count), np.zeros((count, count)), dict[MorphKey, Floats]()
    # A frame for each input alone.
    for name, (part, share) in (_EXPRESSIONS if is_vrm else _SHAPES).items():
        k, own = _PARTS.index(part), face.expressions.get(name)
        given[EXPRESSION if is_vrm else "", name] = share * np.eye(count)[k]
        if own is not None:
            steps[k] = own.is_binary * 0.5 / share
            for other in own.overrides.keys() & _EXPRESSIONS.keys():
                # One that blocks another does so over a moment, or the face would flicker.
                fades[k, _PARTS.index(_EXPRESSIONS[other][0])] = (
                    8.0 if own.overrides[other] else share
                )
    for k, (key, sign) in enumerate(_LOOKS, len(_PARTS)):
        given[key] = given.get(key, 0.0) + sign * _LOOK_DEG * np.eye(count)[k]
    curves, joints, bones = FaceTransfer(character, character, ()).shown(given)
    curves = {key: curve for key, curve in curves.items() if key in slots and curve.any()}
    rest = humanoid.tpose[joints]
    turns = quats.to_rotvec(quats.multiply(quats.inverse(rest.rotations), bones.rotations))
    effects = np.concatenate([bones.translations - rest.translations, turns], axis=-1)
    return Features(
        steps,
        fades,
        np.array([slots[key] for key in curves], dtype=np.int64),
        np.array([*curves.values()], dtype=float).reshape(-1, count),
        joints,
        *(
            np.array(each, dtype=float, order="C")
            for each in (effects.swapaxes(0, 1), rest.translations, rest.rotations)
        ),
    )


@realtime
def _show(
    shown: Floats, inputs: Floats, f: Features, weights: Floats, places: Floats, turns: Floats
) -> None:
    smile, brows, worry, lids, mouth = shown[0], shown[1], shown[2], shown[3], shown[4]
    left, down = shown[5] / _LOOK_DEG, shown[6] / _LOOK_DEG
    signed = (smile, -smile, worry, -worry, brows, lids, -5.0 * lids, mouth)
    looks, raw, parts = (left, -left, down, -down), inputs[0], inputs[1]
    for k in range(len(signed)):
        raw[k] = clamp(signed[k], 0.0, 1.0)
    raw[8], raw[9] = raw[1] * raw[2], raw[4] * raw[6] * (1.0 - raw[0]) * (1.0 - raw[2])
    for k in range(len(looks)):
        raw[len(_PARTS) + k] = max(looks[k], 0.0)
    for k in range(len(raw)):
        if f.steps[k] > 0.0:
            raw[k] = 1.0 * (raw[k] > f.steps[k])
    for k in range(len(raw)):
        kept = 1.0
        for other in range(len(raw)):
            kept -= f.fades[other, k] * raw[other]
        parts[k] = raw[k] * (max(kept, 0.0) if f.steps[k] == 0.0 else 1.0 * (kept == 1.0))
    for row in range(len(f.slots)):
        weight = before = weights[f.slots[row]]
        for k in range(len(parts)):
            weight += f.weights[row, k] * parts[k]
        weights[f.slots[row]] = clamp(weight, min(before, 0.0), max(before, 1.0))
    for row in range(len(f.joints)):
        shift = turn = (0.0, 0.0, 0.0)
        for k in range(len(parts)):
            by, part = f.effects[row, k], parts[k]
            shift = add(shift, (part * by[0], part * by[1], part * by[2]))
            turn = add(turn, (part * by[3], part * by[4], part * by[5]))
        put(places, f.joints[row], add(vec(f.places, row), shift))
        put(turns, f.joints[row], multiply(quat(f.turns, row), from_rotvec(turn)))

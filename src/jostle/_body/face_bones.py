"""A face's shapes played on bones, for a character that has no morph targets for them."""

from typing import NamedTuple

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.skeleton import forward_kinematics, subtree

# Rocketbox's, by the end of the name: millimetres outward, up and forward on an adult.
_SHIFTS: dict[str, dict[str, tuple[float, float, float]]] = {
    "MouthCorner": {
        "mouthsmile": (7.5, 10, -5),
        "mouthfrown": (1, -8, -1),
        "mouthstretch": (6, -2, -3),
        "mouthpucker": (-9, 0, 5),
        "mouthfunnel": (-6, 0, 3),
    },
    "Cheek": {"cheeksquint": (2.5, 10, 2.5)},
    "InnerEyebrow": {
        "browinnerup": (-1, 7, 0),
        "browdown": (-4.5, -7, 1),
        "browouterup": (0, 6, 0),
    },
    "OuterEyebrow": {"browinnerup": (0, -3, 0), "browouterup": (0, 7.5, 0)},
    "EyeBlinkTop": {"eyeblink": (0, -11, 1), "eyewide": (0, 2.5, 0)},
}
_WHOLE = ("mouthpucker", "mouthfunnel", "browinnerup")
_ADULT_MM = 1750.0
_JAW_DEG = 22.0


class FaceBones(NamedTuple):
    joints: Ints
    shapes: tuple[str, ...]
    """ARKit's, in lower case."""
    effects: Floats
    """(shapes, joints, 6) at weight 1: a shift in the parent's frame, and a turn in its own."""


def face_bones(character: Character) -> FaceBones:
    """Its jaw, and the bones whose names are known."""
    skeleton, humanoid = character.skeleton, humanoid_of(character)
    tpose, head = forward_kinematics(skeleton, humanoid.tpose), humanoid.roles["head"]
    effects: dict[tuple[str, int], Floats] = {}
    for joint in np.flatnonzero(subtree(skeleton, head)).tolist():
        outward = np.sign(tpose.translations[joint, 0] - tpose.translations[head, 0])
        to_parent = quat.inverse(tpose.rotations[skeleton.parents[joint]])
        for ending in filter(skeleton.names[joint].endswith, _SHIFTS):
            for name, mm in _SHIFTS[ending].items():
                shape = name + ("" if name in _WHOLE else "left" if outward > 0 else "right")
                by_m = np.multiply(mm, [outward, 1.0, 1.0]) * humanoid.height_m / _ADULT_MM
                effects[shape, joint] = np.append(quat.rotate(to_parent, by_m), np.zeros(3))
    if (jaw := humanoid.roles.get("jaw")) is not None:
        hinge = quat.rotate(quat.inverse(tpose.rotations[jaw]), [np.radians(_JAW_DEG), 0.0, 0.0])
        effects["jawopen", jaw] = np.append(np.zeros(3), hinge)
    shapes, joints = sorted({s for s, _ in effects}), sorted({j for _, j in effects})
    table = np.zeros((len(shapes), len(joints), 6))
    for (shape, joint), effect in effects.items():
        table[shapes.index(shape), joints.index(joint)] = effect
    return FaceBones(np.array(joints, dtype=np.int64), tuple(shapes), table)

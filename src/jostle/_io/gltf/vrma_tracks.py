"""The nodes of a VRM Animation that stand for expressions and gaze instead of bones."""

from collections.abc import Callable

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.mesh import MorphKey
from jostle._core.names import printable
from jostle._io.gltf import vrm
from jostle._io.gltf.entry import Entry
from jostle._io.gltf.expressions import EXPRESSION, PITCH, YAW, listed_expressions


def face_curves(top: Entry, sampled: Callable[[int, str], Floats | None]) -> dict[MorphKey, Floats]:
    """(frames,) for each that is animated. `sampled` gives a node's track for a path, if any."""
    extension = top.child("extensions", vrm.ANIMATION)
    curves: dict[MorphKey, Floats] = {}
    for name, entry in listed_expressions(extension).items():
        if "node" in entry:
            moves = sampled(entry.index("node", "nodes"), "translation")
            if moves is not None:
                curves[EXPRESSION, printable(name)] = np.clip(moves[:, 0], 0, 1)
    if "node" in (look := extension.child("lookAt")):
        turns = sampled(look.index("node", "nodes"), "rotation")
        if turns is not None:
            curves[YAW], curves[PITCH] = gaze_angles(turns)
    return curves


def gaze_angles(turns: Floats) -> tuple[Floats, Floats]:
    """(frames, 4) turns of a gaze along +Z, to its (frames,) yaw and pitch in degrees."""
    x, y, z = quat.rotate(turns, [0.0, 0.0, 1.0]).T
    return np.degrees(np.arctan2(x, z)), np.degrees(np.arctan2(-y, np.hypot(x, z)))


def gaze_turns(yaw: Floats, pitch: Floats) -> Floats:
    """The inverse of `gaze_angles`, without roll."""
    about_y, about_x = np.outer(np.radians(yaw), [0, 1, 0]), np.outer(np.radians(pitch), [1, 0, 0])
    return quat.multiply(quat.from_rotvec(about_y), quat.from_rotvec(about_x))

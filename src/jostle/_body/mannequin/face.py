"""The face's joints."""

import numpy as np

from jostle._body.mannequin.figure import Figure, mirror
from jostle._body.roles import SIDES
from jostle._rig.arrays import Floats

_PLACES = {"Eye": (0.03, 1.635, 0.07), "Lid": (0.03, 1.635, 0.07), "Brow": (0.03, 1.66, 0.0)}


def face_joints(figure: Figure) -> dict[str, Floats]:
    """Where each joint of the face is."""
    table = {s + name: at * mirror(s) for name, at in _PLACES.items() for s in SIDES}
    table["mouth"] = np.array([0.0, 1.567, 0.09])
    return {name: figure.on_head(at) for name, at in table.items()}

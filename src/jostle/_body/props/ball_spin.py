"""How a ball turns as it travels."""

import numpy as np

from jostle._body.props.shapes import UP
from jostle._core import quat
from jostle._core.arrays import Floats

_MOST_TURN = 0.5  # radians a frame: any faster, a football's patches seem to turn backwards


def rolled(positions: Floats, radius_m: float) -> Floats:
    """(frames, 4): the rotations of a ball that rolls along (frames, 3) without slipping."""
    spins = np.cross(UP, np.diff(positions, axis=0, prepend=positions[:1])) / radius_m
    angles = np.linalg.norm(spins, axis=1, keepdims=True)
    turns = quat.from_rotvec(spins * _MOST_TURN / np.maximum(angles, _MOST_TURN))
    stride = 1
    while stride < len(turns):  # a running product, by doubling
        turns[stride:] = quat.multiply(turns[stride:], turns[:-stride])
        stride *= 2
    return quat.unit(turns)

"""Figures of blocks with one red hand, which can be found in a picture."""

from dataclasses import replace

import numpy as np

from jostle._core.mesh import Material
from tests.judge.blocks import figure


def red_handed(**options):
    blocks, red = figure(**options), Material(colour=(1, 0, 0, 1))
    meshes = [replace(m, material=red) if m.name == "leftHand" else m for m in blocks.meshes]
    return replace(blocks, meshes=tuple(meshes))


def falling_hand(frames=31, **options):
    """The hand sinks steadily from 1.5 m to 0.3 m, at 30 frames a second."""
    path = np.linspace((0.9, 1.5, 0), (0.9, 0.3, 0), frames)
    return red_handed(frames=frames, leftHand=path, **options)


def red_pixels(picture):
    """(pixels, 2): the row and column of each red or orange pixel."""
    picture = np.asarray(picture).astype(int)
    return np.argwhere(picture[..., 0] > picture[..., 2] + 50)

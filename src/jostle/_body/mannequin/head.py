"""The neck and head. The face is plain, with hollows where eyes and brows can sit."""

import numpy as np

from jostle._body.mannequin.cage import Cage, both_ways, bump, opposite, profile_hoops, ramp, rim
from jostle._body.mannequin.figure import HEIGHT, Figure
from jostle._body.mannequin.trunk import AROUND
from jostle._body.roles import SIDES
from jostle._rig.arrays import Floats, Ints

# Columns crowd towards the nose.
_FACE = both_ways(np.array([0.0, 9.0, 21.0, 38.0, 61.0, 88.0, 104.0, 128.0, 154.0, 180.0]))
_SECTIONS = np.array(
    [  # front y, z; back y, z; half-width; squareness; taper to the front; crowding; head's share
        [1.493, 0.036, 1.530, -0.066, 0.055, 2.0, 0.00, 0.2, 0.10],
        [1.514, 0.041, 1.560, -0.063, 0.051, 2.0, 0.00, 0.5, 0.50],
        [1.517, 0.066, 1.580, -0.066, 0.055, 2.0, 0.10, 0.8, 0.90],
        [1.523, 0.091, 1.594, -0.073, 0.063, 2.1, 0.22, 1.0, 1.00],
        [1.541, 0.099, 1.607, -0.082, 0.067, 2.2, 0.20, 1.0, 1.00],
        [1.566, 0.099, 1.620, -0.089, 0.070, 2.2, 0.14, 1.0, 1.00],
        [1.586, 0.100, 1.631, -0.094, 0.073, 2.3, 0.10, 1.0, 1.00],
        [1.600, 0.099, 1.640, -0.096, 0.075, 2.3, 0.07, 1.0, 1.00],
        [1.618, 0.098, 1.650, -0.098, 0.076, 2.3, 0.06, 1.0, 1.00],
        [1.638, 0.097, 1.661, -0.099, 0.077, 2.3, 0.06, 1.0, 1.00],
        [1.659, 0.098, 1.674, -0.098, 0.078, 2.3, 0.06, 1.0, 1.00],
        [1.687, 0.093, 1.694, -0.091, 0.075, 2.2, 0.05, 0.8, 1.00],
        [1.714, 0.078, 1.716, -0.076, 0.064, 2.1, 0.04, 0.5, 1.00],
        [1.735, 0.053, 1.736, -0.053, 0.044, 2.0, 0.02, 0.2, 1.00],
        [1.747, 0.022, 1.747, -0.024, 0.019, 2.0, 0.00, 0.0, 1.00],
    ]
)
_EAR = (slice(6, 10), slice(5, 6))


def add_head(cage: Cage, figure: Figure, collar: Ints) -> None:
    taper, crowding, share = _SECTIONS[:, 6:].T[..., None]
    degrees = AROUND + crowding * (_FACE - AROUND)
    table = profile_hoops(_SECTIONS, degrees)
    table[..., 0] *= 1.0 - taper * np.cos(np.radians(degrees))
    # The neck is as thick as the body asks, whatever the size of the head.
    on_trunk = table * figure.girth(0.6)
    on_trunk[..., 1] = figure.trunk_y(table[..., 1])
    on_trunk[..., 2] += figure.trunk_z(table[..., 1])
    on_head = figure.on_head(table)
    jowls = (figure.girth(0.4) / figure.size - 1.0) * ramp(table[..., 1], 1.67, 1.56)
    on_head[..., 0] *= 1.0 + jowls
    points = on_trunk + share[..., None] * (on_head - on_trunk)
    rings = np.concatenate([collar[None], cage.add(points)])
    cage.weigh(rings[1:], "head", share)
    cage.join(rings, [_EAR, opposite(_EAR, len(AROUND))])
    cage.close(rings[-1], figure.crown)
    for side in SIDES:
        half = cage.facing(side)
        _add_ear(half, rim(half.sided(rings), _EAR), figure.head_size)


def _add_ear(cage: Cage, root: Ints, size: float) -> None:
    base = cage.at(root)
    centre = base.mean(axis=0)
    angles = np.radians(-18.0 + 36.0 * np.arange(len(root)))
    back, up = np.sin(angles), -np.cos(angles)
    outline = np.stack([0.006 * back + 0.003 * up, 0.027 * up, -0.015 * back - 0.005 * up], -1)
    cage.move(root, base + size * outline * [0, 0.8, 0.6] - (base - centre) * [0, 1, 1])
    lifts = np.array([[[0.008, 0.0, -0.004]], [[0.011, 0.0, -0.002]]])
    rings = cage.add(centre + size * (lifts + outline * np.array([1.0, 0.7])[:, None, None]))
    cage.weigh(rings, "head")
    cage.join([root, *rings])
    cage.close(rings[-1], centre + size * np.array([0.005, -0.002, 0.0]))


def carve_face(points: Floats, figure: Figure) -> None:
    """Raise the features on the subdivided skin, in place: they are finer than the cage."""
    table = (points - figure.crown) / figure.head_size + [0.0, HEIGHT, 0.0]
    face = np.flatnonzero((table[:, 1] > 1.51) & (table[:, 2] > 0.03) & (abs(table[:, 0]) < 0.09))
    table = table[face]
    x, y = table[:, 0], table[:, 1]
    ridge = ramp(y, 1.583, 1.601) * np.interp(y, [1.603, 1.645, 1.665], [1.0, 0.12, 0.0])
    nose = ridge * np.exp(-(np.abs(x / np.interp(y, [1.595, 1.635], [0.0145, 0.009])) ** 2.4))
    points[face, 2] += figure.head_size * (
        0.022 * nose
        - 0.009 * bump(table, (0.031, 1.638, 0.09), (0.019, 0.013, 0.05))  # eye sockets
        + 0.002 * bump(table, (0.03, 1.659, 0.09), (0.03, 0.009, 0.05))  # brow
        + 0.003 * bump(table, (0.045, 1.607, 0.08), (0.02, 0.018, 0.05))  # cheeks
        + 0.004 * bump(table, (0.0, 1.568, 0.1), (0.022, 0.011, 0.05))  # mouth
        + 0.004 * bump(table, (0.0, 1.535, 0.1), (0.02, 0.012, 0.03))  # chin
    )

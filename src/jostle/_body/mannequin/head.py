"""The neck and head. The face has flat sockets for the eyes."""

import numpy as np

from jostle._body.mannequin.cage import Cage, Y, both_ways, bump, opposite, profile_hoops, rim
from jostle._body.mannequin.landmarks import HEIGHT, Figure
from jostle._body.mannequin.trunk import AROUND
from jostle._body.roles import SIDES
from jostle._core.arrays import Floats, Ints
from jostle._core.easing import smoothstep

# Columns crowd towards the nose.
_FACE = both_ways(np.array([0.0, 9.0, 21.0, 38.0, 61.0, 88.0, 104.0, 128.0, 154.0, 180.0]))
_SECTIONS = np.array(
    [  # front y, z; back y, z; half-width; squareness; taper to the front; crowding; head's share
        [1.494, 0.035, 1.530, -0.066, 0.055, 2.0, 0.00, 0.2, 0.10],
        [1.514, 0.040, 1.557, -0.063, 0.051, 2.0, 0.00, 0.5, 0.50],
        [1.519, 0.063, 1.576, -0.065, 0.053, 2.0, 0.10, 0.8, 0.90],
        [1.524, 0.086, 1.590, -0.071, 0.060, 2.0, 0.20, 1.0, 1.00],
        [1.542, 0.095, 1.603, -0.079, 0.066, 2.05, 0.18, 1.0, 1.00],
        [1.563, 0.097, 1.615, -0.086, 0.0705, 2.1, 0.14, 1.0, 1.00],
        [1.583, 0.098, 1.626, -0.0915, 0.074, 2.15, 0.10, 1.0, 1.00],
        [1.601, 0.098, 1.637, -0.0955, 0.0765, 2.2, 0.075, 1.0, 1.00],
        [1.619, 0.098, 1.649, -0.098, 0.078, 2.2, 0.06, 1.0, 1.00],
        [1.638, 0.098, 1.662, -0.099, 0.079, 2.2, 0.05, 1.0, 1.00],
        [1.660, 0.097, 1.677, -0.097, 0.0785, 2.2, 0.05, 1.0, 1.00],
        [1.686, 0.092, 1.695, -0.090, 0.0745, 2.15, 0.05, 0.8, 1.00],
        [1.713, 0.077, 1.716, -0.075, 0.063, 2.1, 0.04, 0.5, 1.00],
        [1.735, 0.052, 1.736, -0.052, 0.043, 2.0, 0.02, 0.2, 1.00],
        [1.747, 0.023, 1.747, -0.024, 0.019, 2.0, 0.00, 0.0, 1.00],
    ]
)
EYE = np.array([0.032, 1.633, 0.087])
"""The middle of the left socket."""

_SKULL = np.array([[0.0, 1.634, 0.004], [0.079, 0.116, 0.099]])  # centre and radii
_EAR = (slice(6, 10), slice(5, 6))


def add_head(cage: Cage, figure: Figure, collar: Ints) -> None:
    taper, crowding, share = _SECTIONS[:, 6:].T[..., None]
    degrees = AROUND + crowding * (_FACE - AROUND)
    table = profile_hoops(_SECTIONS, degrees)
    table[..., 0] *= 1.0 - taper * np.cos(np.radians(degrees))
    # The young have a round head with little chin or jaw.
    radial = (table - _SKULL[0]) / _SKULL[1]
    ball = _SKULL[0] + _SKULL[1] * radial / np.linalg.norm(radial, axis=-1, keepdims=True)
    table += (0.15 + 0.45 * figure.youth) * smoothstep(share, 0.5, 1.0)[..., None] * (ball - table)
    # The neck is as thick as the body asks, whatever the size of the head.
    on_trunk = table * figure.neck
    on_trunk[..., 1] = figure.trunk_y(table[..., 1])
    on_trunk[..., 2] += figure.trunk_z(table[..., 1])
    on_head = figure.on_head(table)
    stout = figure.shape.girth - 1.0
    on_head[..., 0] *= 1.0 + 0.6 * stout * (1.0 - figure.youth) * smoothstep(
        table[..., 1], 1.69, 1.55
    )
    chin = (
        0.8
        * max(stout, 0.0)
        * (1.0 - figure.youth)
        * bump(table, (0, 1.515, 0.055), (0.07, 0.018, 0.03))
    )
    on_head += figure.head_size * chin[..., None] * np.array([0.0, -0.03, 0.035])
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
    outline = np.stack([0.004 * back + 0.003 * up, 0.027 * up, -0.015 * back - 0.005 * up], -1)
    level = centre + (base - centre) * [1, 0, 0]  # the ear lies along the slope of the skull
    cage.move(root, level + size * outline * [0, 0.8, 0.6])
    lifts = np.array([[[0.007, 0.0, -0.004]], [[0.014, 0.0, -0.002]]])
    rings = cage.add(level + size * (lifts + outline * np.array([1.0, 0.7])[:, None, None]))
    cage.weigh(rings, "head")
    cage.join([root, *rings])
    cage.close(rings[-1], centre + size * np.array([0.01, -0.002, 0.0]))


def round_jaw(points: Floats, on_head: Floats, figure: Figure) -> None:
    """Lay the cheeks of a young head on a ball, in place. Its jaw overhangs the neck, and there
    subdivision leaves ridges. `on_head` is each point's share of the head."""
    table = figure.off_head(points)
    ear = np.linalg.norm((table[:, 1:] - [1.628, -0.012]) / [0.034, 0.026], axis=1)
    share = (
        smoothstep(table[:, 1], 1.67, 1.6)
        * smoothstep(on_head, 0.5, 0.97)
        * smoothstep(ear, 0.85, 1.5)
    )
    centre = figure.crown + figure.head_size * (_SKULL[0] - HEIGHT * Y)
    radii = figure.on_head(_SKULL[1] * [1, 0, 1] + HEIGHT * Y) - figure.crown
    radii[1] = figure.head_size * _SKULL[1, 1]
    x, y, z = np.abs((points - centre) / radii).T
    reach = (np.hypot(x, z) ** 2.3 + y**2.3) ** (1 / 2.3)
    points += (share * smoothstep(figure.youth, 0.1, 0.7) * (1 / reach - 1))[:, None] * (
        points - centre
    )


def mouth_of(figure: Figure) -> Floats:
    """The middle of the mouth, in the tables."""
    return np.array([0.0, 1.571 + 0.003 * figure.youth, 0.098 - 0.009 * figure.youth])


def carve_face(points: Floats, figure: Figure) -> None:
    """Raise the features on the subdivided skin, in place: they are finer than the cage."""
    table = figure.off_head(points)
    face = np.flatnonzero((table[:, 1] > 1.51) & (table[:, 2] > 0.03) & (abs(table[:, 0]) < 0.09))
    table = table[face]
    x, y = table[:, 0], table[:, 1]
    socket = EYE[2] - 0.24 * (np.abs(x) - EYE[0])
    flat = smoothstep(np.hypot((np.abs(x) - EYE[0]) / 0.032, (y - EYE[1]) / 0.04), 1.0, 0.4)
    young, mouth = figure.youth, mouth_of(figure)
    lips = mouth[2] - np.square(x) / 0.095
    muzzle = smoothstep(np.hypot(x / 0.045, (y - mouth[1]) / 0.032), 1.0, 0.15)
    bridge = smoothstep(y, 1.592, 1.606) * smoothstep(y, 1.655, 1.6) * np.exp(-np.square(x / 0.009))
    tip = np.exp(-((np.square(x / 0.0135) + np.square((y - 1.601) / 0.0115)) ** 1.3))
    points[face, 2] += (
        figure.head_size
        * smoothstep(table[:, 2], 0.03, 0.07)
        * (
            flat * (socket - table[:, 2])
            + (0.013 - 0.012 * young) * bridge * (1.0 - 0.6 * tip)
            + (0.017 - 0.007 * young) * tip
            + (0.003 + 0.002 * young)
            * bump(table, (0.04, 1.592, 0.07), (0.026, 0.024, 0.05))  # cheeks
            + muzzle * (lips - table[:, 2])
            + 0.003 * bump(table, (0.0, 1.535, 0.1), (0.022, 0.013, 0.03))  # chin
        )
    )

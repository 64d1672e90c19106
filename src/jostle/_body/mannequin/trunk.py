"""The trunk, from the groin to the root of the neck."""

import numpy as np

from jostle._body.mannequin.cage import Cage, both_ways, bump, opposite, profile_hoops, ramp
from jostle._body.mannequin.figure import HIP, SHOULDER, Figure
from jostle._rig.arrays import Floats, Ints

AROUND = both_ways(np.linspace(0.0, 180.0, 10))
ARMHOLE = (slice(7, 10), slice(3, 6))

_SECTIONS = np.array(
    [  # front y, z; back y, z; half-width; squareness; share of belly
        [0.868, 0.068, 0.868, -0.092, 0.172, 2.6, 0.10],
        [0.945, 0.088, 0.945, -0.112, 0.165, 2.5, 0.58],
        [1.015, 0.097, 1.015, -0.094, 0.152, 2.4, 0.92],
        [1.080, 0.099, 1.080, -0.080, 0.138, 2.4, 1.00],
        [1.150, 0.102, 1.150, -0.084, 0.139, 2.4, 0.86],
        [1.220, 0.108, 1.220, -0.098, 0.149, 2.5, 0.54],
        [1.280, 0.114, 1.280, -0.110, 0.158, 2.6, 0.24],
        [1.335, 0.112, 1.335, -0.116, 0.166, 2.6, 0.08],
        [1.385, 0.099, 1.390, -0.115, 0.168, 2.5, 0.02],
        [1.425, 0.076, 1.438, -0.106, 0.160, 2.4, 0.00],
        [1.452, 0.054, 1.474, -0.092, 0.130, 2.2, 0.00],
        [1.472, 0.040, 1.502, -0.077, 0.084, 2.0, 0.00],
    ]
)
_NAVEL_DEPTH = 0.18


def add_trunk(cage: Cage, figure: Figure) -> Ints:
    """(rows, 18) rings from the bottom up, each from the front round by the left."""
    table = profile_hoops(_SECTIONS, AROUND)
    _carve(table)
    x, y, z = np.moveaxis(table, -1, 0)
    at_hips = figure.girth(0.9) + (figure.hip[0] - HIP[0] * figure.girth(0.75)) / _SECTIONS[0, 4]
    at_shoulders = figure.shoulder[0] / SHOULDER[0]
    at_waist = 0.5 * figure.girth(1.3) + 0.3 * at_hips + 0.2 * at_shoulders
    widths = [at_hips, at_waist, at_shoulders, at_shoulders, figure.girth(0.6)]
    width = np.interp(_SECTIONS[:, :1], [0.92, 1.08, 1.335, 1.43, 1.48], widths)
    depth = figure.girth(np.interp(y, [1.38, 1.48], [0.9, 0.6]))
    belly = (figure.shape.belly - 1.0) * _NAVEL_DEPTH * figure.size * _SECTIONS[:, 6:]
    forward = ramp(np.cos(np.radians(AROUND)), -0.6, 1.2)
    points = [
        x * width + 0.3 * belly * np.sin(np.radians(AROUND)),
        figure.trunk_y(y) - 0.2 * belly * forward,
        figure.trunk_z(y) + z * depth + belly * (forward - 0.04),
    ]
    rings = cage.add(np.stack(points, axis=-1))
    cage.join(rings, [ARMHOLE, opposite(ARMHOLE, len(AROUND))])
    return rings


def _carve(table: Floats) -> None:
    """The forms that sections leave out."""
    table[0, :, 1] += 0.04 * np.abs(np.sin(np.radians(AROUND))) ** 1.5  # the line of the groin
    table[1, :, 1] += 0.018 * np.abs(np.sin(np.radians(AROUND)))
    table[..., 2] += (
        0.009 * bump(table, (0.075, 1.315, 0.11), (0.055, 0.05, 0.06))  # chest
        - 0.018 * bump(table, (0.07, 0.9, -0.11), (0.05, 0.06, 0.06))  # buttocks
        - 0.006 * bump(table, (0.08, 1.36, -0.11), (0.05, 0.07, 0.06))  # shoulder blades
        + 0.006 * bump(table, (0.0, 1.18, -0.09), (0.025, 0.2, 0.06))  # spine
    )

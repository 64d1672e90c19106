"""The trunk, from the groin to the root of the neck."""

import numpy as np

from jostle._body.mannequin.cage import Cage, both_ways, bump, opposite, profile_hoops
from jostle._body.mannequin.landmarks import HIP, SHOULDER, Figure
from jostle._core.arrays import Floats, Ints
from jostle._core.easing import smoothstep

AROUND = both_ways(np.linspace(0.0, 180.0, 10))
ARMHOLE = (slice(7, 10), slice(3, 6))

_SECTIONS = np.array(
    [  # front y, z; back y, z; half-width; squareness; share of belly
        [0.868, 0.069, 0.868, -0.100, 0.175, 2.6, 0.12],
        [0.945, 0.091, 0.945, -0.113, 0.168, 2.5, 0.52],
        [1.015, 0.103, 1.015, -0.100, 0.157, 2.4, 0.85],
        [1.080, 0.108, 1.080, -0.086, 0.145, 2.4, 1.00],
        [1.150, 0.111, 1.150, -0.091, 0.145, 2.4, 0.97],
        [1.220, 0.117, 1.220, -0.105, 0.153, 2.5, 0.76],
        [1.280, 0.122, 1.280, -0.117, 0.161, 2.6, 0.45],
        [1.335, 0.119, 1.335, -0.122, 0.164, 2.6, 0.20],
        [1.385, 0.104, 1.390, -0.120, 0.164, 2.5, 0.06],
        [1.425, 0.079, 1.440, -0.108, 0.156, 2.4, 0.00],
        [1.452, 0.054, 1.474, -0.092, 0.122, 2.2, 0.00],
        [1.475, 0.040, 1.506, -0.076, 0.078, 2.0, 0.00],
    ]
)
_NAVEL_DEPTH = 0.18


def add_trunk(cage: Cage, figure: Figure) -> Ints:
    """(rows, 18) rings from the bottom up, each from the front round by the left."""
    table = profile_hoops(_SECTIONS, AROUND)
    _carve(table, max(figure.shape.girth - 1.0, 0.0))
    x, y, z = np.moveaxis(table, -1, 0)
    at_hips = figure.girth(0.9) + (figure.hip[0] - HIP[0] * figure.girth(0.75)) / _SECTIONS[0, 4]
    at_shoulders = figure.shoulder[0] / SHOULDER[0]
    at_waist = 0.6 * figure.girth(1.2) + 0.25 * at_hips + 0.15 * at_shoulders
    # The ribs follow the shoulders loosely: they give way to narrow ones, and lag broad ones.
    at_ribs = np.clip(figure.girth(0.7), at_shoulders, 1.07 * at_shoulders)
    widths = np.array([at_hips, at_waist, at_ribs, 1.05 * at_shoulders, figure.neck])
    width = np.interp(_SECTIONS[:, :1], [0.92, 1.08, 1.335, 1.43, 1.48], widths)
    depth = figure.girth(np.interp(y, [1.38, 1.48], [0.9, 0.6]))
    belly = (figure.shape.belly - 1.0) * _NAVEL_DEPTH * figure.size * _SECTIONS[:, 6:]
    forward = smoothstep(np.cos(np.radians(AROUND)), -0.5, 1.25)
    points = [
        x * width + 0.2 * belly * np.sin(np.radians(AROUND)),
        figure.trunk_y(y) - 0.08 * belly * forward,
        figure.trunk_z(y) + z * depth + belly * (forward - 0.04),
    ]
    rings = cage.add(np.stack(points, axis=-1))
    cage.join(rings, [ARMHOLE, opposite(ARMHOLE, len(AROUND))])
    return rings


def _carve(table: Floats, stout: float) -> None:
    """The forms that sections leave out."""
    table[0, :, 1] += 0.04 * np.abs(np.sin(np.radians(AROUND))) ** 1.5  # the line of the groin
    table[1, :, 1] += 0.018 * np.abs(np.sin(np.radians(AROUND)))
    table[10, :, 1] += 0.008 * np.sin(np.radians(AROUND)) ** 2  # the slope of the shoulders
    table[11, :, 1] += 0.009 * np.sin(np.radians(AROUND)) ** 2
    table[..., 2] += (
        (0.007 + 0.025 * stout) * bump(table, (0.075, 1.315, 0.11), (0.055, 0.05, 0.06))  # chest
        - (0.016 + 0.02 * stout) * bump(table, (0.07, 0.9, -0.11), (0.055, 0.07, 0.06))  # buttocks
        - 0.006 * bump(table, (0.08, 1.36, -0.11), (0.05, 0.07, 0.06))  # shoulder blades
        + 0.006 * bump(table, (0.0, 1.18, -0.09), (0.025, 0.2, 0.06))  # spine
    )

"""Hair, as a thickening of the scalp and a bob that hangs from it. Points are the tables'."""

import numpy as np

from jostle._body.mannequin.cage import bump
from jostle._core.arrays import Floats
from jostle._core.easing import smoothstep

# Degrees round the head from the nose towards the left, and the height of the hairline there.
_SIDE = {
    56: 1.684, 64: 1.664, 71: 1.64, 80: 1.638, 85: 1.661, 92: 1.668,
    104: 1.668, 113: 1.658, 120: 1.63, 130: 1.607, 145: 1.594, 180: 1.588,
}  # fmt: skip
_SWEPT = {-46: 1.702, -25: 1.708, 0: 1.707, 25: 1.711, 44: 1.712}
_FRINGE = {
    -47: 1.68, -36: 1.684, -33: 1.696, -22: 1.687, -10: 1.686, -7: 1.701,
    5: 1.693, 17: 1.692, 20: 1.707, 33: 1.712, 46: 1.7,
}  # fmt: skip
_SKULL_RADIUS = 0.088
_BOB = np.array(
    [  # y; half-width; half-depth; degrees from the nose at which it starts. The top is buried.
        [1.543, 0.068, 0.072, 62],
        [1.542, 0.082, 0.087, 60],
        [1.552, 0.094, 0.099, 57],
        [1.572, 0.101, 0.108, 55],
        [1.600, 0.103, 0.113, 55],
        [1.640, 0.101, 0.115, 54],
        [1.672, 0.095, 0.111, 49],
        [1.698, 0.085, 0.100, 42],
        [1.718, 0.070, 0.083, 34],
        [1.732, 0.050, 0.060, 26],
        [1.738, 0.020, 0.024, 20],
    ]
)
_BOB_LINING = 0.066  # how far its inside is from the middle of the head


def hairline(table: Floats, fringe: bool) -> Floats:
    """(points,): the distance into the hair, which is negative on bare skin."""
    right = {-degrees: y for degrees, y in _SIDE.items()}
    line = np.array(sorted((right | (_FRINGE if fringe else _SWEPT) | _SIDE).items()))
    line[:, 0] = np.radians(line[:, 0]) * _SKULL_RADIUS
    at = np.stack([np.arctan2(table[:, 0], table[:, 2]) * _SKULL_RADIUS, table[:, 1]], axis=-1)
    spans, offsets = np.diff(line, axis=0), at[:, None] - line[:-1]
    along = np.clip((offsets * spans).sum(axis=-1) / np.square(spans).sum(axis=-1), 0.0, 1.0)
    distance = np.linalg.norm(offsets - along[..., None] * spans, axis=-1).min(axis=1)
    return np.asarray(distance * np.sign(at[:, 1] - np.interp(at[:, 0], *line.T)))


def hair_depth(table: Floats, fringe: bool) -> Floats:
    """(points,): how far the hair stands off the scalp, away from its edge."""
    x, y, z = table.T
    top = smoothstep(y, 1.64, 1.73)
    depth = 0.004 + 0.004 * smoothstep(y, 1.59, 1.67) + 0.005 * top
    # Locks run from a whorl at the back of the crown, and a parting runs down the left.
    whorl = np.arctan2(x - 0.02, z + 0.045)
    locks = np.abs(np.sin(5.5 * whorl + 14.0 * np.hypot(x, z))) - 0.6
    depth += 0.0045 * locks * top * smoothstep(np.hypot(x - 0.02, z + 0.045), 0.01, 0.06)
    depth -= 0.006 * np.exp(-np.square((x - 0.04) / 0.009)) * smoothstep(z, -0.05, 0.02) * top
    if fringe:
        return np.asarray(depth + 0.003 * smoothstep(y, 1.62, 1.69))
    quiff = bump(table + np.array([0.012, 0.0, 0.0]), (0.0, 1.727, 0.07), (0.045, 0.022, 0.035))
    return np.asarray(depth + 0.014 * quiff)


def bob() -> Floats:
    """(rows, columns, 3) from the bottom up: crescents that are open to the face."""
    y, width, depth, start = _BOB.T[..., None]
    turn = np.linspace(0.0, 2 * np.pi, 96, endpoint=False)
    angle = np.pi - np.radians(180.0 - start) * np.cos(turn)
    outside = smoothstep(np.sin(turn), -0.3, 0.3)
    lining = np.minimum(_BOB_LINING / width, 0.97)
    locks = 1.0 + 0.022 * (np.abs(np.sin(7.0 * angle)) - 0.6) * smoothstep(y, 1.73, 1.66)
    out = lining + outside * (locks - lining)
    x, z = out * width * np.sin(angle), out * depth * np.cos(angle)
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1)

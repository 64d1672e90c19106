"""Arms, legs and feet."""

import numpy as np

from jostle._body.mannequin.cage import Cage, X, Y, Z, along, hoops, profile_hoops, rim
from jostle._body.mannequin.landmarks import ANKLE_Y, BALL, TOE, Figure
from jostle._body.mannequin.trunk import ARMHOLE
from jostle._body.roles import arm, leg
from jostle._core.arrays import Ints
from jostle._core.easing import smoothstep

_AROUND = -45.0 + 30.0 * np.arange(12)
"""From the top of an arm towards its front, and from the back of a leg towards its outside."""

_ARM = np.array(
    [  # place; half-height, half-depth; up, forward; share of girth
        [-0.09, 0.076, 0.070, -0.024, 0.002, 0.7],
        [0.06, 0.066, 0.061, -0.017, 0.001, 0.8],
        [0.24, 0.057, 0.055, -0.008, 0.000, 1.0],
        [0.44, 0.046, 0.052, -0.001, 0.000, 1.1],
        [0.65, 0.043, 0.049, -0.002, 0.002, 1.1],
        [0.87, 0.038, 0.041, 0.000, 0.000, 0.9],
        [1.00, 0.038, 0.038, 0.000, -0.002, 0.8],
        [1.13, 0.041, 0.042, 0.000, 0.000, 0.8],
        [1.32, 0.038, 0.043, 0.000, 0.001, 0.9],
        [1.60, 0.028, 0.035, 0.000, 0.000, 0.8],
        [1.88, 0.020, 0.028, 0.000, 0.000, 0.5],
    ]
)
_LEG = np.array(
    [  # place; half-depth, half-width; forward, outward; share of girth
        [0.22, 0.094, 0.086, -0.006, 0.004, 0.9],
        [0.40, 0.086, 0.082, 0.006, 0.003, 1.0],
        [0.64, 0.074, 0.070, 0.008, 0.001, 1.0],
        [0.87, 0.058, 0.056, 0.005, 0.000, 0.8],
        [1.00, 0.056, 0.053, 0.005, 0.000, 0.7],
        [1.12, 0.053, 0.050, -0.003, 0.000, 0.7],
        [1.31, 0.061, 0.057, -0.014, 0.002, 0.8],
        [1.55, 0.048, 0.045, -0.010, 0.001, 0.8],
        [1.82, 0.034, 0.030, -0.005, 0.000, 0.5],
    ]
)
_FOOT = np.array(
    [  # back or sole y, z; front or instep y, z; half-width; squareness. Rings fan round the heel.
        [0.080, -0.041, 0.098, 0.034, 0.031, 2.1],
        [0.034, -0.058, 0.085, 0.043, 0.033, 2.3],
        [-0.002, -0.042, 0.076, 0.053, 0.035, 2.7],
        [-0.003, 0.025, 0.066, 0.068, 0.038, 2.8],
        [-0.003, 0.090, 0.050, 0.103, 0.044, 2.8],
        [-0.003, 0.137, 0.037, 0.139, 0.048, 2.8],
        [-0.001, 0.172, 0.030, 0.172, 0.042, 2.7],
        [0.005, 0.193, 0.025, 0.193, 0.026, 2.3],
    ]
)


def add_arm(cage: Cage, figure: Figure, trunk: Ints) -> Ints:
    """Grow an arm from the trunk's armhole, and return its last ring, short of the wrist."""
    limbs = figure.limbs[cage.side]
    collarbone, upper, lower, hand = arm(cage.side)
    place, height, depth, up, forward, share = _ARM.T[..., None]
    size = figure.girth(share)
    size += smoothstep(place, 1.3, 2.0) * 0.7 * (limbs.hand_size - figure.size)
    centres = along(limbs.arm, place[:, 0]) + size * (up * Y + forward * Z)
    degrees = _AROUND - 15.0 * smoothstep(place, 1.0, 2.0)  # to meet the palm's columns
    points = hoops(centres, size * height * Y, size * depth * Z, degrees)
    top, front = np.cos(np.radians(_AROUND)), np.sin(np.radians(_AROUND))
    points[0, :, 0] -= figure.size * 0.012 * (top - 0.2)
    # The muscles of chest and back run on into the arm, in folds before and behind the armpit.
    folds = front * smoothstep(top, 0.6, -0.4) * figure.girth(0.8)
    points[:3, :, 2] += np.outer([0.017, 0.016, 0.006], folds)
    points[:2, :, 1] -= np.outer([0.006, 0.006], np.abs(folds))
    hole = np.roll(rim(trunk, ARMHOLE), 6)
    cage.move(hole, points[0])
    rings = np.concatenate([hole[None], cage.add(points[1:])])
    cage.join(rings)

    cage.weigh(trunk[7:11, 2:8], collarbone, np.array([[0.1], [0.3], [0.4], [0.4]]))
    cage.weigh(hole, collarbone, 0.55 + 0.35 * top)
    cage.weigh(rings[1:], collarbone)
    cage.weigh(hole, upper, 0.15 + 0.13 * top)
    cage.weigh(rings[1], upper, 0.5 + 0.2 * top)
    cage.weigh(rings[2], upper, 0.84 + 0.14 * top)
    cage.weigh(rings[3:], upper)
    blend = 0.14 + 0.04 * front
    cage.weigh(rings, lower, smoothstep(place, 1.0 - blend, 1.0 + blend))
    cage.weigh(rings[-1], hand, 0.08)
    return np.asarray(rings[-1])


def add_crotch(cage: Cage, figure: Figure) -> Ints:
    """The two vertices, front and back, that the legs share."""
    y, z = np.array([0.828, 0.826]), np.array([0.025, -0.032])
    depth = figure.trunk_z(y) + z * figure.girth()
    return cage.add(np.stack([np.zeros(2), figure.trunk_y(y), depth], axis=-1))


def add_leg(cage: Cage, figure: Figure, trunk: Ints, crotch: Ints) -> None:
    limbs = figure.limbs[cage.side]
    upper, lower, foot, toes = leg(cage.side)
    place, depth, width, forward, outward, share = _LEG.T[..., None]
    size = figure.girth(share)
    size += smoothstep(place, 1.3, 2.0) * 0.7 * (limbs.foot_size - figure.size)
    centres = along(limbs.leg, place[:, 0]) + size * (forward * Z + outward * X)
    # However short the thigh, it starts below the crotch.
    lowered = min(0.0, float(figure.trunk_y(0.826)) - centres[0, 1])
    centres[:, 1] += lowered * np.clip((1.0 - place[:, 0]) / (1.0 - place[0, 0]), 0.0, 1.0)
    points = hoops(centres, -size * depth * Z, size * width * X, _AROUND)
    back, outside = np.cos(np.radians(_AROUND)), np.sin(np.radians(_AROUND))
    points[0, :, 1] += figure.size * (0.02 * outside - 0.006)
    points[..., 0] = np.maximum(points[..., 0], 0.005 * figure.size)  # stout thighs meet

    table = profile_hoops(_FOOT, _AROUND)
    table[..., 2] -= 0.3 * table[..., 0] * smoothstep(table[..., 2], 0.12, 0.2)  # the big toe leads
    ankle = limbs.leg[2]
    shoe = table * limbs.foot_size + ankle * [1.0, 0.0, 1.0]
    shoe[..., 1] += (ankle[1] - ANKLE_Y * limbs.foot_size) * np.clip(table[..., 1] / ANKLE_Y, 0, 1)
    rings, foot_rings = cage.add(points), cage.add(shoe)
    cage.join([np.concatenate([trunk[0, 9::-1], crotch]), *rings, *foot_rings])

    cage.weigh(trunk[1, 1:9], upper, [0.04, 0.1, 0.14, 0.14, 0.14, 0.13, 0.12, 0.08])
    cage.weigh(trunk[0, 1:9], upper, [0.3, 0.5, 0.55, 0.52, 0.42, 0.33, 0.27, 0.22])
    # The legs share the midline, the second taking its part out of the first's.
    pull = np.array([0.12, 0.26, 0.2])
    cage.weigh(
        np.append(trunk[0, 9], crotch[::-1]),
        upper,
        pull if cage.side == "right" else pull / (1 - pull),
    )
    cage.weigh(rings[0], upper, 0.74 - 0.22 * back + 0.06 * outside)
    cage.weigh(rings[1], upper, 1.0 - 0.12 * smoothstep(back, -0.3, 1.0))
    cage.weigh(rings[2:], upper)
    blend = 0.14 + 0.04 * back
    cage.weigh(rings, lower, smoothstep(place, 1.0 - blend, 1.0 + blend))
    cage.weigh(foot_rings, lower)
    cage.weigh(foot_rings, foot, smoothstep(table[..., 1], ANKLE_Y + 0.04, ANKLE_Y - 0.025))
    cage.weigh(foot_rings, toes, smoothstep(table[..., 2], BALL[2] - 0.03, BALL[2] + 0.03))
    cage.close(foot_rings[-1], ankle * [1.0, 0.0, 1.0] + TOE * limbs.foot_size)

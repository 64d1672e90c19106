"""A tape on a real mesh. It shares nothing with the fit: levels come from the mesh, not joints."""

import numpy as np

from jostle._body.parts import Part, skin_of
from jostle._core.character import Character
from jostle._core.skeleton import forward_kinematics

GIRTHS = ("chest", "waist", "hips")
_TRUNK = (Part.TORSO, Part.LEFT_THIGH, Part.RIGHT_THIGH)


def girths_m(body: Character) -> dict[str, float]:
    """Taut, level tapes in the T-pose, with the arms left out.

    The chest is at 72% of the height, the waist at 62%, and the hips where the buttocks stand
    out furthest, between 47% and 56%.
    """
    skin = skin_of(body)
    points = skin.posed(forward_kinematics(body.skeleton, body.humanoid.tpose))
    corners = points[skin.triangles[np.isin(skin.parts[skin.triangles], _TRUNK).all(axis=1)]]
    height_m = points[:, 1].max()
    seats = [_section(corners, share * height_m) for share in np.linspace(0.47, 0.56, 19)]
    return {
        "chest": _taut_m(_section(corners, 0.72 * height_m)),
        "waist": _taut_m(_section(corners, 0.62 * height_m)),
        "hips": _taut_m(min(seats, key=lambda section: section[:, 1].min())),
    }


def _section(corners: np.ndarray, y: float) -> np.ndarray:
    """(points, 2): x and z where the triangles' edges cross a level."""
    a, b = corners.reshape(-1, 3), np.roll(corners, 1, axis=1).reshape(-1, 3)
    crossing = (a[:, 1] < y) != (b[:, 1] < y)
    a, b = a[crossing], b[crossing]
    return (a + (b - a) * ((y - a[:, 1]) / (b[:, 1] - a[:, 1]))[:, None])[:, ::2]


def _taut_m(section: np.ndarray) -> float:
    """The perimeter of the convex hull, by the monotone chain."""
    ordered, length = sorted(map(tuple, section.round(7))), 0.0
    for run in (ordered, ordered[::-1]):
        hull = []
        for x, z in run:
            while len(hull) > 1:
                (ax, az), (bx, bz) = hull[-2:]
                if (bx - ax) * (z - az) > (bz - az) * (x - ax):
                    break
                hull.pop()
            hull.append((x, z))
        length += np.linalg.norm(np.diff(hull, axis=0), axis=1).sum()
    return float(length)

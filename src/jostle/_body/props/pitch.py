"""Grass with lines, and a goal."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from jostle._body.props.shapes import UP, Shape, lathe, moved, prop_of, rod, sheet
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.prop import Prop

_GREENS, _CHALK = ("#4f9e4a", "#5aab52"), "#f4f7f0"
_GRASS_Y, _CHALK_Y = 0.001, 0.003  # just clear of the floor, and of each other
_CELLS = 16  # along the grass: a renderer drops a triangle that reaches behind its camera


def goal(width_m: float = 3.0, height_m: float = 2.0, depth_m: float = 1.0) -> Prop:
    """Its origin is the middle of the goal line. The mouth faces +Z, and the sizes are inside."""
    post = 0.025 * max(height_m, 0.5 * width_m)
    x, y, mesh_m = width_m / 2 + post, height_m + post, max(height_m, 0.5 * width_m) / 11
    # The net seen from the side: back from the crossbar, and down to the ground.
    path = np.array([(0, y, 0), (0, 0.94 * y, -0.55 * depth_m), (0, 0.4 * post, -depth_m)])
    across = np.array([x, 0.0, 0.0])
    shapes = [rod(path[0] - across, path[0] + across, post, "#ffffff")]
    shapes.append(rod(path[2] - across, path[2] + across, 0.4 * post, "#aeb6bf", 8))
    cords: list[tuple[ArrayLike, ArrayLike]] = []
    for side in (-across, across):
        shapes.append(rod(side + post * UP, side + path[0], post, "#ffffff"))
        stays = [*(path + side), side + 0.4 * post * UP]
        shapes += [rod(stays[i], stays[i + 1], 0.4 * post, "#aeb6bf", 8) for i in range(3)]
        for z in _steps(0.0, -depth_m, mesh_m)[1:-1]:
            top = np.interp(-z, -path[:, 2], path[:, 1])
            cords.append((side + np.array([0, 0, z]), side + np.array([0, top, z])))
        for level in _steps(0.0, y, mesh_m)[1:-1]:
            back = np.interp(-level, -path[:, 1], path[:, 2])
            cords.append((side + level * UP, side + np.array([0, level, back])))
    for start, end in (path[:2], path[1:]):
        cords += [(at - across, at + across) for at in _steps(start, end, mesh_m)[1:]]
        cords += [(start + at, end + at) for at in _steps(-across, across, mesh_m)[1:-1]]
    shapes += [rod(start, end, 0.13 * post, "#eef1f4", 4) for start, end in cords]
    return prop_of("goal", shapes, roughness=0.4)


def pitch(
    length_m: float = 24.0, width_m: float = 15.0, verge_m: float = 2.0, corner_m: float = 0.0
) -> Prop:
    """Centred on its origin, and long along X. The sizes are between the lines."""
    x, z, chalk_m = length_m / 2, width_m / 2, width_m / 150
    edge = outline(x, z, corner_m)
    lines = [
        _line(np.vstack([edge, edge[:1]]), chalk_m),
        _line([(0, -z), (0, z)], chalk_m),
        _line(_circle((0, 0), 0.15 * width_m), chalk_m),
        [_spot((0, 0), 1.6 * chalk_m)],
    ]
    marks = [shape for line in lines for shape in line]
    for side in (-1, 1):
        turn = quat.from_rotvec((0.0, -side * np.pi / 2, 0.0))
        area = _area(0.5 * width_m, 0.15 * length_m, chalk_m)
        marks += [moved(shape, (side * x, 0, 0), turn) for shape in area]
    grass = _grass((-x - verge_m, x + verge_m), (-z - verge_m, z + verge_m))
    return replace(prop_of("pitch", grass + marks, roughness=1.0), scenery=True)


def goal_end(width_m: float = 12.0, depth_m: float = 10.0) -> Prop:
    """The grass before a goal. Its origin is the middle of the goal line, and it runs to +Z."""
    x, chalk_m = width_m / 2, 0.08
    turn = quat.from_rotvec((0.0, -np.pi / 2, 0.0))  # mown across
    grass = [moved(shape, turn=turn) for shape in _grass((-2.0, depth_m), (-x, x))]
    marks = _line([(-x + chalk_m, 0), (x - chalk_m, 0)], chalk_m)
    marks += _area(0.62 * width_m, 0.36 * depth_m, chalk_m)
    return replace(prop_of("pitch", grass + marks, roughness=1.0), scenery=True)


def outline(x: float, z: float, corner_m: float) -> Floats:
    """(points, 2) round a rectangle of these half sizes, from its corner at -X and -Z to +X."""
    angles = np.linspace(0, np.pi / 2, 9 if corner_m else 1)
    first = corner_m * (1 - np.column_stack([np.cos(angles), np.sin(angles)])) - np.array([x, z])
    far = np.vstack([first, first[::-1] * (-1, 1)])
    return np.vstack([far, -far])


def _area(width_m: float, depth_m: float, chalk_m: float) -> list[Shape]:
    """A penalty area on a goal line along X, with its spot and its arc."""
    x, spot, radius = width_m / 2, (0.0, 0.68 * depth_m), 0.56 * depth_m
    beyond = math.acos((depth_m - spot[1]) / radius)
    return [
        *_line([(-x, 0), (-x, depth_m), (x, depth_m), (x, 0)], chalk_m),
        _spot(spot, 1.2 * chalk_m),
        *_line(_circle(spot, radius, beyond), chalk_m),
    ]


def _grass(xs: tuple[float, float], zs: tuple[float, float]) -> list[Shape]:
    edges, rows = np.linspace(*xs, _CELLS + 1), np.linspace(*zs, _CELLS + 1)
    grids = (np.meshgrid(edges[i : i + 2], _GRASS_Y, rows) for i in range(_CELLS))
    return [sheet(np.stack(grid, -1)[0], _GREENS[i % 2]) for i, grid in enumerate(grids)]


def _spot(at: tuple[float, float], radius: float) -> Shape:
    return moved(lathe([(radius, 0), (0, 0)], _CHALK), (at[0], _CHALK_Y, at[1]))


def _circle(centre: tuple[float, float], radius: float, half_angle: float = np.pi) -> Floats:
    angles = np.linspace(-half_angle, half_angle, 49)
    return np.asarray(radius * np.column_stack([np.sin(angles), np.cos(angles)]) + centre)


def _line(corners: ArrayLike, chalk_m: float) -> list[Shape]:
    """Chalk along (points, 2) of x and z. Each stretch runs on a little, which fills the joints."""
    points = np.insert(np.asarray(corners, dtype=float), 1, _CHALK_Y, axis=1)
    shapes = []
    for start, end in pairwise(points):
        ahead = 0.5 * chalk_m * quat.unit(end - start)
        over = ahead * min(np.linalg.norm(end - start) / (8 * chalk_m), 1.0)
        middle, aside = _steps(start - over, end + over, 15 * chalk_m), np.cross(UP, ahead)
        shapes.append(sheet(np.stack([middle - aside, middle + aside]), _CHALK))
    return shapes


def _steps(start: ArrayLike, end: ArrayLike, step_m: float) -> Floats:
    """Evenly from one to the other, both included, about a step apart."""
    first, last = np.asarray(start, dtype=float), np.asarray(end, dtype=float)
    return np.linspace(first, last, max(round(float(np.linalg.norm(last - first)) / step_m), 1) + 1)

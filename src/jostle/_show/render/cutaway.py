"""A set cut open for one camera: nothing behind the eye, and no wall before the cast."""

from dataclasses import replace

import numpy as np

from jostle._core.arrays import Bools, Floats, Ints
from jostle._show.render.camera import Camera
from jostle._show.render.model import Surface
from jostle._show.sets import CUT_ABOVE, CUT_AHEAD

_NEAREST = 0.05  # of the way from the eye to what it looks at


def cut_away(surface: Surface, camera: Camera, scale_m: float) -> Surface:
    """New vertices come last, so the casters stay as they are."""
    if surface.casters is None or len(surface.casters.uvs) == len(surface.positions):
        return surface
    ahead, first = camera.axes[2], len(surface.casters.triangles)
    near_m = camera.eye @ ahead + _NEAREST * camera.distance_m
    if surface.walls is not None:
        bodies = surface.positions[: surface.walls.body_vertices]
        front_m = np.median(bodies @ ahead) - CUT_AHEAD * scale_m
        level_m = bodies[:, 1].min() + CUT_ABOVE * scale_m
        surface, is_before = _split(surface, surface.walls.first_triangle, ahead, front_m)
        up = np.array([0.0, 1.0, 0.0])
        surface = _only(surface, np.argsort(is_before, kind="stable"))
        before = len(is_before) - int(is_before.sum())
        surface, is_below = _split(surface, before, up, level_m)
        is_below[:before] = True
        surface = _only(surface, np.flatnonzero(is_below))
    surface, is_behind = _split(surface, first, ahead, near_m)
    return _only(surface, np.flatnonzero(~is_behind)) if is_behind.any() else surface


def _only(surface: Surface, rows: Ints) -> Surface:
    paint = surface.paint
    by_triangle = ("triangles", "islands", "solid", "textures", "cutoffs")
    own = {name: getattr(paint, name).take(rows, axis=0) for name in by_triangle}
    return replace(surface, paint=paint._replace(**own))


def _split(surface: Surface, first: int, way: Floats, level: float) -> tuple[Surface, Bools]:
    """The triangles from `first` on are parted along a plane. Also gives those short of it."""
    heights = surface.positions @ way - level
    count = len(surface.paint.triangles)
    is_short = (heights < 0)[surface.paint.triangles]
    is_short[:first] = False
    shorts = is_short.view(np.uint8) @ np.ones(3, np.uint8)
    crossing = np.flatnonzero((shorts == 1) | (shorts == 2))
    if not len(crossing):
        return surface, shorts == 3
    is_tip_short = shorts[crossing] == 1
    tip = (is_short[crossing] == is_tip_short[:, None]).argmax(axis=1)
    a, b, c = (surface.paint.triangles[crossing, (tip + k) % 3] for k in range(3))
    starts, ends = np.concatenate([a, a]), np.concatenate([b, c])
    shares = (heights[starts] / (heights[starts] - heights[ends]))[:, None]

    def grown(values: Floats) -> Floats:
        return np.vstack([values, values[starts] + shares * (values[ends] - values[starts])])

    ab, ac = np.arange(len(heights), len(heights) + len(starts)).reshape(2, -1)
    paint = _only(surface, np.concatenate([np.arange(count), crossing, crossing])).paint
    paint.triangles[crossing] = np.column_stack([a, ab, ac])
    paint.triangles[count:] = np.vstack([np.column_stack([ab, b, c]), np.column_stack([ab, c, ac])])
    paint = paint._replace(uvs=grown(paint.uvs), colours=grown(paint.colours))
    sides = np.concatenate([shorts == 3, ~is_tip_short, ~is_tip_short])
    sides[crossing] = is_tip_short
    positions, normals = grown(surface.positions), grown(surface.normals)
    return replace(surface, positions=positions, normals=normals, paint=paint), sides

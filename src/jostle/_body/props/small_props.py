"""Small built-in props. A ball's origin is its centre; the others stand on theirs, facing +Z."""

from collections.abc import Callable, Mapping
from itertools import product

import numpy as np

from jostle._body.props.furniture import chair, stairs, stool, table
from jostle._body.props.pitch import goal, goal_end, pitch
from jostle._body.props.shapes import Shape, arc, block, lathe, moved, prop_of, rod, sphere
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.prop import Prop

CAN_RADIUS_M, CAN_HEIGHT_M = 0.055, 0.16
_WHITE, _BLACK, _RED = "#f7f7f4", "#23262d", "#d93a32"
_WOOD, _DARK_WOOD, _STEEL = "#d2a468", "#a9773f", "#c9ced6"
_TO_FRONT = quat.from_rotvec((np.pi / 2, 0.0, 0.0))  # a lathe's top faces +Z


def football(radius_m: float = 0.11) -> Prop:
    """Twelve black pentagons and twenty white hexagons, so that its spin shows."""
    golden = (1 + 5**0.5) / 2
    tips = np.array(
        [np.roll((0, a, b * golden), k) for a, b, k in product((1, -1), (1, -1), range(3))]
    )
    near = np.abs(np.linalg.norm(tips[:, None] - tips, axis=-1) - 2) < 1e-6
    corners = np.array([2 * tips[a] + tips[b] for a, b in np.argwhere(near)])
    threes = [(a, b, c) for a, b in np.argwhere(near) for c in np.flatnonzero(near[a] & near[b])]
    middles = [tips[[a, b, c]].sum(axis=0) for a, b, c in threes if a < b < c]
    patches = [_patch(corners, tip, 5, _BLACK) for tip in tips]
    patches += [_patch(corners, middle, 6, _WHITE) for middle in middles]
    return prop_of("football", [moved(each, scale=radius_m) for each in patches], roughness=0.45)


def _patch(corners: Floats, middle: Floats, sides: int, colour: str) -> Shape:
    """The panel of a unit ball between the corners nearest to a direction, puffed at its seam."""
    middle = quat.unit(middle)
    own = quat.unit(corners[np.argsort(-corners @ middle)[:sides]])
    flat = own - np.outer(own @ middle, middle)
    own = own[np.argsort(np.arctan2(flat @ np.cross(middle, flat[0]), flat @ flat[0]))]
    rim = np.stack([own, 0.5 * (own + np.roll(own, -1, axis=0))], axis=1).reshape(-1, 3)
    inner, outer = quat.unit(middle + 0.8 * (rim - middle)), quat.unit(rim)
    count = len(rim)
    one, other = np.arange(count), (np.arange(count) + 1) % count
    triangles = [
        (np.full(count, 2 * count), one, other),
        (one, one + count, other + count),
        (one, other + count, other),
    ]
    return Shape(
        np.vstack([inner, 0.985 * outer, middle]),
        np.vstack([inner, quat.unit(outer + 0.9 * (outer - middle)), middle]),
        np.vstack([np.column_stack(each) for each in triangles]),
        colour,
    )


def ball(radius_m: float = 0.04, colour: str = "#f2562b") -> Prop:
    """One to throw, with a white band."""
    bands = [(-90, -12, 6, colour), (-12, 12, 2, _WHITE), (12, 90, 6, colour)]
    shapes = [lathe(arc(radius_m, low, high, steps), paint) for low, high, steps, paint in bands]
    tilt = quat.from_rotvec((0.5, 0.0, 0.5))
    return prop_of("ball", [moved(shape, turn=tilt) for shape in shapes], roughness=0.45)


def box(size_m: tuple[float, float, float] = (0.4, 0.4, 0.4), colour: str = "#c99a62") -> Prop:
    """Cardboard, taped shut."""
    x, y, z = size_m
    tape = block((0, 0.85 * y + 0.0005, 0), (0.14 * x, 0.3 * y + 0.001, z + 0.002), "#ecd9b0")
    return prop_of("box", [block((0, y / 2, 0), size_m, colour), tape], roughness=0.85)


def crate(size_m: tuple[float, float, float] = (0.6, 0.45, 0.4)) -> Prop:
    """Wooden slats in a frame."""
    x, y, z = size_m
    beam, slats = 0.12 * min(size_m), max(round(y / 0.15), 2)
    shapes = [block((0, y / 2, 0), (x - beam, y - beam, z - beam), "#5d4124")]
    for height in (np.arange(slats) + 0.5) / slats * y:
        size = (x - beam / 2, y / slats - 0.2 * beam, z - beam / 2)
        shapes.append(block((0, height, 0), size, _WOOD))
    for a, b in product((-0.5, 0.5), repeat=2):
        level = y / 2 + b * (y - beam)
        shapes += [
            block((a * (x - beam), y / 2, b * (z - beam)), (beam, y, beam), _DARK_WOOD),
            block((0, level, a * (z - beam)), (x - 2 * beam, beam, beam), _DARK_WOOD),
            block((a * (x - beam), level, 0), (beam, beam, z - 2 * beam), _DARK_WOOD),
        ]
    return prop_of("crate", shapes, roughness=0.85)


def cone(height_m: float = 0.45) -> Prop:
    """A traffic cone."""
    orange = "#f4701f"

    def side(low: float, high: float) -> list[tuple[float, float]]:
        return [(0.26 - 0.21 * height, height) for height in (low, high)]

    shapes = [
        block((0, 0.025, 0), (0.66, 0.05, 0.66), orange, 0.02),
        lathe(side(0.05, 0.45), orange),
        lathe(side(0.45, 0.7), _WHITE),
        lathe([*side(0.7, 1.0), (0.0, 1.0)], orange),
    ]
    return prop_of("cone", [moved(shape, scale=height_m) for shape in shapes])


def can(colour: str = _RED) -> Prop:
    """A tin with a label."""
    r, h, lip = CAN_RADIUS_M, CAN_HEIGHT_M, 0.012
    inner = r - 0.003
    top = [(inner, h - lip), (r, h - lip), (r, h), (r - 0.006, h), (r - 0.006, h - 0.005)]
    shapes = [
        lathe([(0, 0), (r, 0), (r, lip), (inner, lip)], _STEEL, 20),
        lathe([(inner, lip), (inner, 0.38 * h)], colour, 20),
        lathe([(inner, 0.38 * h), (inner, 0.62 * h)], _WHITE, 20),
        lathe([(inner, 0.62 * h), (inner, h - lip)], colour, 20),
        lathe([*top, (0, h - 0.005)], _STEEL, 20),
    ]
    return prop_of("can", shapes, roughness=0.35)


def bullseye(height_m: float = 1.3, radius_m: float = 0.35) -> Prop:
    """A ringed board on a tripod. Its centre is at this height, over the origin."""
    thick, edges = 0.04, np.linspace(radius_m, 0.0, 6)
    board = [lathe([(0, -thick), (radius_m, -thick), (radius_m, 0)], _WOOD, 40)]
    for ring, colour in enumerate((_RED, _WHITE, _RED, _WHITE, "#f6c431")):
        board.append(lathe([(edges[ring], 0), (edges[ring + 1], 0)], colour, 40))
    apex, spread = np.array([0.0, height_m + 0.5 * radius_m, -0.07]), 0.3 * height_m
    feet = [(-spread, 0.02, -0.07), (spread, 0.02, -0.07), (0.0, 0.02, -1.6 * spread)]
    stand = [rod(foot, apex, 0.02, _DARK_WOOD) for foot in feet]
    stand.append(sphere(apex, 0.03, _DARK_WOOD))
    return prop_of("bullseye", [*(moved(b, (0, height_m, 0), _TO_FRONT) for b in board), *stand])


def sword() -> Prop:
    """For two hands, 120 cm long. Its origin is the middle of the grip, its point is up, and its
    edges face along X."""
    grip, brass = 0.13, "#b8923a"
    taper = [(0, grip), (0.026, grip), (0.018, 0.94), (0, 1.03)]
    shapes = [
        lathe([(0, -grip), (0.014, -grip), (0.016, 0), (0.015, grip), (0, grip)], "#4a2e1e", 16),
        sphere((0, -grip - 0.016, 0), 0.024, brass),
        rod((-0.11, grip + 0.008, 0), (0.11, grip + 0.008, 0), 0.011, brass),
        moved(lathe(taper, _STEEL, 8), scale=(1.0, 1.0, 0.18)),
    ]
    return prop_of("sword", shapes, roughness=0.35)


BUILTIN_PROPS: Mapping[str, Callable[[], Prop]] = {
    make.__name__: make
    for make in (
        *(football, ball, box, crate, cone, can, bullseye, goal, pitch, goal_end),
        *(chair, stool, stairs, table, sword),
    )
}
"""Each at its usual size."""

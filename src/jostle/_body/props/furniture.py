"""Built-in furniture at true size. Each stands on its origin, with its front to +Z."""

from itertools import product

import numpy as np

from jostle._body.props.shapes import UP, Shape, arc, block, lathe, moved, prop_of
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.prop import Prop

SEAT_M, SEAT_DEPTH_M, RECLINE_DEG = 0.45, 0.42, 10.0
RISE_M, GOING_M, RISERS, LANDING_M = 0.17, 0.28, 4, 0.9
TABLE_M = (1.1, 0.72, 0.65)
_OAK, _WALNUT, _PAINT, _CLOTH = "#d2a468", "#8a5a34", "#e9e6df", "#3f7f8c"


def chair() -> Prop:
    """A padded seat 45 cm high, over the origin, and a back that leans by ten degrees."""
    x, z, post = 0.22, SEAT_DEPTH_M / 2, 0.04
    shapes = [
        block((0, SEAT_M - 0.035, 0), (2 * x + post, 0.07, 2 * z), _CLOTH, 0.018),
        block((0, SEAT_M - 0.075, -0.015), (2 * x + 0.02, 0.05, 2 * z + 0.01), _WALNUT),
    ]
    back = [block((0, 0.3, -0.025), (2 * x - 0.02, 0.26, 0.05), _CLOTH, 0.018)]
    for side in (-x, x):
        shapes.append(block((side, 0.2, z - 0.03), (post, 0.4, post), _WALNUT))
        shapes.append(block((side, 0.23, -z - 0.025), (post, 0.46, post), _WALNUT))
        shapes.append(block((side, 0.16, -0.03), (0.02, 0.03, 2 * z), _WALNUT))
        back.append(block((side, 0.22, -0.025), (post, 0.46, post), _WALNUT))
    leaning = quat.about((1, 0, 0), -RECLINE_DEG)
    return prop_of("chair", [*shapes, *(moved(each, (0, SEAT_M, -z), leaning) for each in back)])


def stool() -> Prop:
    """A round seat 75 cm high, with rungs for the feet at 30 cm."""
    height, radius, edge, rung = 0.75, 0.18, 0.025, 0.3
    rim = arc(edge, -90, 90, 6) + np.array([radius - edge, height - edge])
    shapes = [lathe([(0, height - 2 * edge), *rim, (0, height)], _CLOTH, 32)]

    def corners(level: float) -> Floats:
        out = np.interp(level, [0.0, height], [0.19, 0.1])
        return np.array(
            [(-out, level, -out), (-out, level, out), (out, level, out), (out, level, -out)]
        )

    legs = zip(corners(0.003), corners(height - edge), strict=True)
    rungs = zip(corners(rung - 0.012), np.roll(corners(rung - 0.012), 1, axis=0), strict=True)
    shapes += [_dowel(*ends, 0.018) for ends in legs] + [_dowel(*ends, 0.012) for ends in rungs]
    return prop_of("stool", shapes)


def _dowel(start: Floats, end: Floats, radius: float) -> Shape:
    length = float(np.linalg.norm(end - start))
    profile = [(0, 0), (radius, 0), (radius, length), (0, length)]
    return moved(lathe(profile, _WALNUT, 12), start, quat.between(UP, end - start))


def stairs() -> Prop:
    """Four rises of 17 cm, 28 cm apart, from the origin up to a landing towards -Z."""
    width, board, end = 1.0, 0.03, (RISERS - 1) * GOING_M + LANDING_M
    shapes = []
    for step in range(RISERS):
        top, front = (step + 1) * RISE_M, step * GOING_M
        deep = LANDING_M if step == RISERS - 1 else GOING_M + board
        shapes.append(block((0, top - board / 2, -front - deep / 2), (width, board, deep), _OAK))
        # Each is solid from its tread to the floor, so that what sinks in is measured from there.
        size = np.array([width - 0.02, top - 0.004, end - front - 0.02])
        shapes.append(block((0, size[1] / 2, -(front + end) / 2), size, _PAINT, 0.001))
    return prop_of("stairs", shapes)


def table() -> Prop:
    """Its top is 72 cm high, 110 cm wide and 65 cm deep."""
    x, y, z = TABLE_M
    shapes = [
        block((0, y - 0.02, 0), (x, 0.04, z), _OAK, 0.006),
        block((0, y - 0.06, 0), (x - 0.12, 0.08, z - 0.12), _WALNUT),
    ]
    for a, b in product((-0.5, 0.5), repeat=2):
        at = (a * (x - 0.15), y / 2 - 0.01, b * (z - 0.15))
        shapes.append(block(at, (0.055, y - 0.02, 0.055), _WALNUT))
    return prop_of("table", shapes)

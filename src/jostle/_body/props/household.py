"""Things to handle, and the fittings of a room. Each stands on its origin, with its front to +Z."""

from itertools import cycle, product

import numpy as np

from jostle._body.props.shapes import block, lathe, prop_of
from jostle._core.prop import Prop

Size = tuple[float, float, float]

SIZES_M: dict[str, Size] = {
    "vase": (0.13, 0.28, 0.13),
    "bottle": (0.075, 0.28, 0.075),
    "book": (0.05, 0.23, 0.16),
    "purse": (0.07, 0.15, 0.2),
    "bench": (1.3, 0.45, 0.38),
    "counter": (1.5, 0.92, 0.5),
    "shelves": (1.6, 1.85, 0.35),
    "doorway": (1.4, 2.3, 0.12),
}
"""Width, height and depth."""
_OAK, _WALNUT, _PAINT, _BRASS = "#d2a468", "#8a5a34", "#e9e6df", "#e2b23c"
_WARES = ("#c9564b", "#4f8fb8", "#e9e6df", "#5fa06b", "#8d6bb0")


def vase(colour: str = _BRASS) -> Prop:
    outline = [(0, 0), (0.55, 0), (0.6, 0.06), (0.9, 0.25), (1, 0.42), (0.85, 0.6), (0.42, 0.78)]
    outline += [(0.42, 0.88), (0.7, 1), (0.55, 1), (0, 0.85)]
    width_m, height_m, _ = SIZES_M["vase"]
    shape = lathe(np.array(outline) * (0.5 * width_m, height_m), colour)
    return prop_of("vase", [shape], roughness=0.3)


def bottle(colour: str = "#2f7d4f") -> Prop:
    width_m, height_m, _ = SIZES_M["bottle"]
    parts = [
        ([(0, 0), (1, 0), (1, 0.2)], colour),
        ([(1, 0.2), (1, 0.48)], _PAINT),
        ([(1, 0.48), (1, 0.6), (0.38, 0.76), (0.36, 1), (0, 1)], colour),
    ]
    shapes = [lathe(np.array(part) * (0.5 * width_m, height_m), paint) for part, paint in parts]
    return prop_of("bottle", shapes, roughness=0.25)


def book(colour: str = "#b5382f") -> Prop:
    """Upright, with its spine to the front."""
    x, y, z = SIZES_M["book"]
    shapes = [block((0, y / 2, 0), (x - 0.01, y - 0.01, z - 0.01), _PAINT, 0.001)]
    shapes += [block((a * (x - 0.005), y / 2, 0), (0.005, y, z), colour) for a in (-0.5, 0.5)]
    return prop_of("book", [*shapes, block((0, y / 2, z / 2 - 0.003), (x, y, 0.006), colour)])


def purse(colour: str = "#8c2f55") -> Prop:
    x, y, z = SIZES_M["purse"]
    bag = block((0, 0.46 * y, 0), (x, 0.92 * y, z), colour, 0.025)
    return prop_of("purse", [bag, block((0, 0.94 * y, 0), (0.02, 0.12 * y, 0.6 * z), _BRASS)])


def bench(size_m: Size = SIZES_M["bench"]) -> Prop:
    x, y, z = size_m
    legs = [block((a * x, 0.45 * y, 0), (0.04 * x, 0.9 * y, 0.8 * z), _WALNUT) for a in (-0.4, 0.4)]
    return prop_of("bench", [block((0, 0.94 * y, 0), (x, 0.12 * y, z), _OAK, 0.01), *legs])


def counter(size_m: Size = SIZES_M["counter"]) -> Prop:
    x, y, z = size_m
    shapes = [
        block((0, 0.975 * y, 0), (x, 0.05 * y, z), _OAK, 0.008),
        block((0, 0.475 * y, 0), (0.95 * x, 0.95 * y, 0.84 * z), "#3f7f8c"),
    ]
    for across in (-0.3, 0.0, 0.3):
        shapes.append(block((across * x, y / 2, 0), (0.25 * x, 0.66 * y, 0.87 * z), "#5d9ba6"))
    return prop_of("counter", shapes)


def shelves(size_m: Size = SIZES_M["shelves"]) -> Prop:
    """Stocked with jars and packets."""
    x, y, z = size_m
    levels = np.array([0.06, 0.3, 0.54, 0.77]) * y
    shapes = [block((0, y / 2, -0.47 * z), (x, y, 0.06 * z), _WALNUT)]
    shapes += [block((a * x, y / 2, 0), (0.02 * x, y, z), _OAK) for a in (-0.49, 0.49)]
    shapes += [
        block((0, level, 0), (0.97 * x, 0.016 * y, z), _OAK) for level in (*levels, 0.99 * y)
    ]
    places = product(levels, np.linspace(-0.39, 0.39, 6) * x)
    for number, ((level, across), paint) in enumerate(zip(places, cycle(_WARES))):
        tall = (0.1 + 0.02 * (number * 7 % 4)) * y
        ware = (0.1 * x, tall, 0.5 * z)
        shapes.append(
            block((across, level + tall / 2, 0), ware, paint, 0.04 if number % 3 else 0.004)
        )
    return prop_of("shelves", shapes)


def doorway(size_m: Size = SIZES_M["doorway"]) -> Prop:
    """An open frame over a mat."""
    x, y, z = size_m
    shapes = [block((a * x, y / 2, 0), (0.06 * x, y, z), _WALNUT) for a in (-0.47, 0.47)]
    shapes.append(block((0, 0.975 * y, 0), (x, 0.05 * y, z), _WALNUT))
    return prop_of("doorway", [*shapes, block((0, 0.001, 0), (0.8 * x, 0.002, 0.7), "#a5483c")])

"""The pieces of a puck, in puck radii. It stands on its origin, with its face to +Z.

An arm has its shoulder at the origin and runs up +Y, with the flat of the hand to +Z.
"""

from collections.abc import Mapping
from functools import cache

import numpy as np

from jostle._body.props.shapes import Shape, arc, grid_triangles, lathe, moved, prop_of, rod, sphere
from jostle._core.arrays import Floats
from jostle._core.prop import Prop

EYES = np.array([(-0.43, 1.22, 0.12), (0.43, 1.22, 0.12)])
EYE_RADIUS = 0.46
_INK, _WHITE = "#1b1d26", "#ffffff"
_WALL, _SHOULDER = 0.55, 0.42  # the height of the straight side, and the rounding above it
_WRIST = 1.15
# Half the width, the middle's height, how far the corners rise, and the opening at the middle.
_MOUTHS = {
    "calm": (0.38, 0.62, 0.07, 0.0),
    "smile": (0.55, 0.52, 0.26, 0.06),
    "grin": (0.62, 0.3, 0.52, 0.46),
    "frown": (0.5, 0.68, -0.3, 0.05),
    "gasp": (0.26, 0.36, 0.2, 0.42),
}


@cache
def body(colour: str, trim: str) -> Prop:
    """With the whites of its eyes. The trim tells teammates apart."""
    top = arc(_SHOULDER, 0, 90, 6) + np.array([1 - _SHOULDER, _WALL])
    shell = lathe([(1.0, 0.16), *top, (0.0, _WALL + _SHOULDER)], colour, 32)
    rim = lathe([(0, 0.01), (1.0, 0.01), (1.04, 0.08), (1.0, 0.16)], trim, 32)
    eyes = [sphere(at, EYE_RADIUS, _WHITE, 20) for at in EYES]
    return prop_of("puck", [shell, rim, *eyes], roughness=0.35)


@cache
def pupils() -> Prop:
    """At the centres of the eyes, from where they are slid out to the surface."""
    return prop_of("pupils", [sphere(at, 0.235, _INK) for at in EYES], roughness=0.2)


@cache
def mouth(name: str) -> Prop:
    """Painted on the puck's front. Heights are measured along its surface."""
    half, low, rise, opening = _MOUTHS[name]
    across = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 15))
    lower = low + rise * (1 - np.sqrt(1 - 0.92 * across**2)) / 0.72
    upper = lower + 0.14 + opening * np.sqrt(1 - across**2)
    heights = np.linspace(upper, lower, 6)
    tilt = np.maximum(heights - _WALL, 0.0) / _SHOULDER
    out = np.stack([np.sin(half * across), 0 * across, np.cos(half * across)], axis=-1)
    normals = out * np.cos(tilt)[..., None] + np.sin(tilt)[..., None] * (0.0, 1.0, 0.0)
    core = (1 - _SHOULDER) * out + np.minimum(heights, _WALL)[..., None] * (0.0, 1.0, 0.0)
    points = (core + (_SHOULDER + 0.02) * normals).reshape(-1, 3)
    return prop_of("mouth", [Shape(points, normals.reshape(-1, 3), grid_triangles(6, 15), _INK)])


@cache
def brows(name: str) -> Prop:
    """Angry ones dip towards the nose, and worried ones rise to it."""
    inner, outer = (1.56, 1.82) if name == "angry" else (1.92, 1.62)
    ends = [((x * 0.14, inner, 0.3 * (name == "angry")), (x * 0.8, outer, 0.02)) for x in (-1, 1)]
    return prop_of("brows", [rod(start, end, 0.1, _INK, 8) for start, end in ends])


def _finger(start: tuple[float, float, float], end: tuple[float, float, float]) -> Shape:
    return rod(start, end, 0.17, _WHITE, 8)


def _fist(fingers: tuple[float, ...]) -> list[Shape]:
    """With the fingers at these places across it curled onto the palm."""
    curled = [_finger((x, 0.88, 0.1), (x, 0.58, 0.32)) for x in fingers]
    return [sphere((0, 0.5, 0), (0.56, 0.52, 0.34), _WHITE), *curled]


def _open() -> list[Shape]:
    spread = ((-0.46, 1.38), (-0.02, 1.55), (0.42, 1.45), (0.78, 1.12))
    fingers = [_finger((0.5 * x, 0.7, 0), (1.15 * x - 0.12, y, 0)) for x, y in spread]
    thumb = _finger((-0.3, 0.35, 0), (-0.92, 0.68, 0))
    return [sphere((0, 0.5, 0), (0.52, 0.52, 0.24), _WHITE), *fingers, thumb]


def _thumb_up() -> list[Shape]:
    """The arm comes in from the side, so that the thumb stands along -X."""
    thumb = [rod((-0.3, 0.42, 0.05), (-1.0, 0.42, 0.05), 0.21, _WHITE, 8)]
    thumb.append(rod((-1.0, 0.42, 0.05), (-1.28, 0.3, 0.05), 0.2, _WHITE, 8))
    return [*_fist((-0.4, -0.1, 0.2, 0.48)), *thumb]


@cache
def _gloves() -> Mapping[str, list[Shape]]:
    folded = _finger((-0.48, 0.3, 0.15), (-0.12, 0.36, 0.42))
    index = rod((-0.34, 0.7, 0), (-0.34, 1.85, 0), 0.19, _WHITE, 8)
    return {
        "point": [*_fist((-0.02, 0.26, 0.5)), index, _finger((-0.4, 0.3, 0), (-0.78, 0.62, 0.05))],
        "wave": _open(),
        "thumbs_up": _thumb_up(),
        "fist": [*_fist((-0.42, -0.14, 0.14, 0.42)), folded],
    }


@cache
def arm(hand: str, colour: str, side: int) -> Prop:
    """A sleeve and a big glove. The thumb is to -X for `side` 1, and mirrored for -1."""
    cuff = lathe([(0, -0.14), (0.36, -0.14), (0.4, -0.04), (0.3, 0.1), (0, 0.1)], _WHITE, 16)
    wrist: Floats = np.array([0.0, _WRIST, 0.0])
    glove = [moved(each, wrist, scale=1.15) for each in (*_gloves()[hand], cuff)]
    shapes = [rod((0, 0, 0), wrist, 0.19, colour, 8), *glove]
    return prop_of("hand", [moved(each, scale=(side, 1, 1)) for each in shapes])

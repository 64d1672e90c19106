"""Tape and calipers on the flesh. docs/reference/stored.md defines each measure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.likeness.girth_fields import LEVELS, LIMBS, Flesh, level_m, limb_part
from jostle._body.mannequin.cage import X, Y, Z
from jostle._body.parts import Part
from jostle._body.roles import SIDES
from jostle._core.arrays import Floats

SECTIONS = (*LEVELS, "head")
MEASURES = (
    "height",
    *(part + what for part in SECTIONS for what in ("", "_breadth", "_front", "_back")),
    *(f"{part}_corner" for part in LEVELS),
    *LIMBS,
    "thigh_front",
    "palm",
)
"""A part's bare name is its girth."""

_TRUNK = [Part.TORSO, Part.LEFT_THIGH, Part.RIGHT_THIGH]
_BROW = 0.04  # body heights below the crown
_BEARINGS = np.linspace(0.0, 2.0 * np.pi, 48, endpoint=False)


@dataclass(frozen=True, eq=False)
class Gauge:
    """The sum of how far some points of the skin reach along some vectors.

    That is a girth too: by Cauchy's formula, a taut tape is π times the mean width.
    """

    points: Floats
    """(points, 3), from where the measure is taken."""
    blend_shapes: Floats
    """(points, 3, shapes)."""
    vectors: Floats
    """(vectors, 3)."""


def gauges_of(flesh: Flesh) -> list[Gauge]:
    """One for each of `MEASURES`."""
    points, places = flesh.skin.positions, flesh.places
    head = flesh.parts == Part.HEAD
    gauges = {"height": Gauge(points[head], flesh.blend_shapes[head], Y[None])}
    between_hips = np.mean([places[f"{side}UpperLeg"] for side in SIDES], axis=0)
    for name in SECTIONS:
        if name == "head":
            height_m, parts = (1.0 - _BROW) * points[head, 1].max(), [Part.HEAD]
        else:
            height_m, parts = level_m(places, LEVELS[name]), _TRUNK
        ring = _cut(flesh, parts, np.array([0.0, height_m, between_hips[2]]), Y)
        reaches = {"": _tape(X, Z), "_breadth": [X, -X], "_front": [Z], "_back": [-Z]}
        reaches["_corner"] = [(Z + X) / np.sqrt(8.0), (Z - X) / np.sqrt(8.0)]
        gauges |= {name + what: Gauge(*ring, np.array(v)) for what, v in reaches.items()}
    # A tape round the hips is put where they are fullest, and passes over any belly there.
    band = [_cut(flesh, _TRUNK, level_m(places, share) * Y, Y) for share in (-0.12, 0.0, 0.12)]
    rings, blend_shapes = (np.concatenate(each) for each in zip(*band, strict=True))
    gauges["hips"] = Gauge(rings, blend_shapes, _tape(X, Z))
    for name, (first, last, share) in LIMBS.items():
        start, end = places[f"left{first}"], places[f"left{last}"]
        along, across = (X, Y) if name == "upper_arm" else (Y, X)
        ring = _cut(flesh, [limb_part("left", name)], start + share * (end - start), along)
        gauges[name] = Gauge(*ring, _tape(across, Z))
    gauges["thigh_front"] = replace(gauges["thigh"], vectors=Z[None])
    wrist, knuckle = places["leftHand"], places["leftMiddleProximal"]
    ring = _cut(flesh, [Part.LEFT_HAND], wrist + 0.8 * (knuckle - wrist) * X, X)
    beside_thumb = ring[0][:, 2] < 0.2 * (knuckle - wrist)[0]
    gauges["palm"] = Gauge(ring[0][beside_thumb], ring[1][beside_thumb], -Y[None])
    return [gauges[name] for name in MEASURES]


def readings(gauges: Sequence[Gauge], amounts: Floats) -> tuple[Floats, Floats]:
    """(measures,) in metres at these amounts, and their (measures, shapes) slopes."""
    values, slopes = [], []
    for gauge in gauges:
        reach = (gauge.points + gauge.blend_shapes @ amounts) @ gauge.vectors.T
        values.append(reach.max(axis=0).sum())
        slopes.append(
            np.einsum("vx,vxs->s", gauge.vectors, gauge.blend_shapes[reach.argmax(axis=0)])
        )
    return np.array(values), np.array(slopes)


def _tape(first: Floats, second: Floats) -> Floats:
    around = np.outer(np.cos(_BEARINGS), first) + np.outer(np.sin(_BEARINGS), second)
    return np.asarray(around * 2.0 * np.pi / len(_BEARINGS))


def _cut(
    flesh: Flesh, parts: Sequence[Part], origin: Floats, normal: Floats
) -> tuple[Floats, Floats]:
    """Where a plane crosses some parts' edges, from `origin`, and how those points move."""
    triangles = flesh.skin.triangles[np.isin(flesh.parts, parts)[flesh.skin.triangles].any(axis=1)]
    a, b = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    points = flesh.skin.positions - origin
    above = points @ normal
    crossing = (above[a] <= 0.0) & (above[b] > 0.0)
    a, b = a[crossing], b[crossing]
    share = (above[a] / (above[a] - above[b]))[:, None]
    blend_shapes = flesh.blend_shapes[a] + share[..., None] * (
        flesh.blend_shapes[b] - flesh.blend_shapes[a]
    )
    return points[a] + share * (points[b] - points[a]), blend_shapes

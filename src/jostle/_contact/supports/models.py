"""A model's own seat, treads, rungs or top, read from its triangles, which need not be closed."""

from dataclasses import dataclass, replace

import numpy as np

from jostle._contact.supports.carving import box_over, extent_of
from jostle._contact.supports.values import Box, Frame, Kind, Support
from jostle._core.arrays import Floats, Ints
from jostle._core.topology import area_vectors

# Our own limits; lengths are shares of the model's height.
_SAMPLES, _CELLS = 30_000, 32
_LEVEL = np.cos(np.radians(20.0))
_CUSHION, _TREAD = 0.04, 0.012  # how uneven one surface may be
_UNDERFOOT = 0.03
_RIVAL = 0.5  # of the largest surface's area: a higher one that has this much is the one to use
_SLIVER = 0.2
_LEAST_COVER = 0.1  # of the ground that a model covers: no smaller surface is its seat or its top
_UNEVEN = 0.3
_MOST_LEVELS = 80


@dataclass(frozen=True, eq=False)
class _Surface:
    points: Floats
    area: float
    level: float


def support_of(positions: Floats, triangles: Ints, kind: Kind, turn: float = 0.0) -> Support | None:
    """As a support of that kind, in the model's units, or None if nothing in it would serve.

    Its frame's origin is level with the model's lowest point. `turn` is in radians, and makes
    another side of a seat, a table or a step its front.
    """
    vectors = area_vectors(positions, triangles)
    areas = np.linalg.norm(vectors, axis=1)
    is_level, lowest = vectors[:, 1] > _LEVEL * areas, positions[:, 1].min()
    corners, height = positions[triangles] - (0.0, lowest, 0.0), float(np.ptp(positions[:, 1]))
    is_level &= corners[..., 1].mean(axis=1) > _UNDERFOOT * height
    if not is_level.any():
        return None
    is_flight = kind in ("stairs", "ladder")
    points, area = _spread(corners[is_level])
    if is_flight:  # a tread's board may be much smaller than the block that is just under it
        surfaces = _surfaces(points, area, _TREAD * height, 0.97)
    else:
        surfaces = _surfaces(
            _uncovered(points, 3 * _CUSHION * height), area, _CUSHION * height, 0.5
        )
    whole = _spread(corners)[0]
    if is_flight:
        frame, boxes = _flight(surfaces, whole, height, kind)
    else:
        largest = max(surface.area for surface in surfaces)
        top = [surface for surface in surfaces if surface.area >= _RIVAL * largest][-1]
        frame, boxes = _top(top, whole, kind, turn)
        if top.area < _LEAST_COVER * np.ptp(frame.into(whole)[:, ::2], axis=0).prod():
            return None
    return Support(kind, replace(frame, origin=np.array([0.0, lowest, 0.0])), tuple(boxes), ())


def _spread(corners: Floats) -> tuple[Floats, float]:
    """Points spread evenly over (any, 3, 3) triangles, and the area that each stands for."""
    sides = corners[:, 1:] - corners[:, :1]
    ends = np.cumsum(np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) / 2)
    chosen = np.searchsorted(ends, (np.arange(_SAMPLES) + 0.5) * ends[-1] / _SAMPLES)
    shares = np.random.default_rng(0).random((_SAMPLES, 2))
    shares = np.where(shares.sum(axis=1, keepdims=True) > 1.0, 1.0 - shares, shares)
    return corners[chosen, 0] + np.einsum("ns,nsa->na", shares, sides[chosen]), ends[-1] / _SAMPLES


def _uncovered(points: Floats, reach: float) -> Floats:
    """Without those that have another close above them, as a frame has its cushion."""
    spread = np.ptp(points, axis=0) + 1e-9
    x, y, z = ((points - points.min(axis=0)) / spread).T
    keys = (np.floor(_CELLS * x) * 2 * _CELLS + np.floor(_CELLS * z)) * 4 + y
    ordered = np.sort(keys)
    highest = ordered[np.searchsorted(ordered, keys + min(reach / spread[1], 2), side="right") - 1]
    return np.asarray(points[(highest - keys) * spread[1] < 0.4 * spread[::2].max() / _CELLS])


def _surfaces(points: Floats, area: float, band: float, quantile: float) -> list[_Surface]:
    """From the lowest up. The fullest band of heights is taken out again and again."""
    points, found = points[np.argsort(points[:, 1])], list[_Surface]()
    while len(points) and len(found) < _MOST_LEVELS:
        ends = np.searchsorted(points[:, 1], points[:, 1] + band, side="right")
        start = int((ends - np.arange(len(points))).argmax())
        own = points[start : ends[start]]
        found.append(_Surface(own, area * len(own), float(np.quantile(own[:, 1], quantile))))
        points = points[np.abs(points[:, 1] - found[-1].level) > 1.5 * band]
    return sorted(found, key=lambda surface: surface.level)


def _squared(points: Floats, ahead: Floats | None) -> Frame:
    """Along the sides of the smallest rectangle round some points, and as nearly `ahead` as that
    allows. With no such way, a long side is the front."""
    few = points[:: len(points) // 4000 + 1]
    frames = [Frame(np.zeros(3), heading) for heading in np.radians(np.arange(90.0)).tolist()]
    sides = np.array([np.ptp(frame.into(few)[:, ::2], axis=0) for frame in frames])
    areas = sides.prod(axis=1)
    best = 0 if areas[0] < 1.02 * areas.min() else int(areas.argmin())
    if ahead is None:
        quarters = int(sides[best, 1] > 1.05 * sides[best, 0])
    else:
        quarters = round((np.arctan2(ahead[0], ahead[2]) - frames[best].heading) / (np.pi / 2))
    return Frame(np.zeros(3), frames[best].heading + quarters * np.pi / 2)


def _middle(points: Floats, box: Box) -> Floats:
    """Those in the middle third of a box's width, clear of arms, walls and rails."""
    return np.asarray(points[np.abs(points[:, 0] - box.centre[0]) < (box.high - box.low)[0] / 6])


def _top(top: _Surface, whole: Floats, kind: Kind, turn: float) -> tuple[Frame, list[Box]]:
    """A seat faces away from whatever rises behind it."""
    size = float(np.sqrt(top.area))
    above, ahead = whole[whole[:, 1] > top.level + 0.25 * min(size, top.level)], None
    if kind == "seat" and len(above) > 0.02 * len(whole):
        away = (top.points.mean(axis=0) - above.mean(axis=0)) * (1.0, 0.0, 1.0)
        ahead = away if np.linalg.norm(away) > 0.1 * size else None
    frame = _squared(top.points, ahead)
    frame = replace(frame, heading=frame.heading - turn)
    slab = box_over(extent_of(frame.into(top.points)), top.level, top.level)
    behind = _middle(frame.into(above), slab)
    behind = behind[(behind[:, 2] < slab.centre[2]) & (behind[:, 1] < 2 * top.level)]
    if kind != "seat" or not len(behind):
        return frame, [slab]
    back = box_over(extent_of(behind), behind[:, 1].min(), behind[:, 1].max())
    slab.low[2] = max(slab.low[2], back.high[2])
    return frame, [slab, replace(back, role="back")]


def _flight(
    surfaces: list[_Surface], whole: Floats, height: float, kind: Kind
) -> tuple[Frame, list[Box]]:
    """The treads or rungs from the floor up, for as long as they rise evenly."""
    areas = np.sort([surface.area for surface in surfaces])[::-1]
    surfaces = [each for each in surfaces if each.area > _SLIVER * areas[min(1, len(areas) - 1)]]
    first, last = (surfaces[i].points.mean(axis=0) * (1.0, 0.0, 1.0) for i in (0, -1))
    is_upright = np.linalg.norm(last - first) < _UNDERFOOT * height
    frame = _squared(surfaces[len(surfaces) // 2].points, None if is_upright else last - first)
    across = box_over(extent_of(frame.into(surfaces[len(surfaces) // 2].points)), 0.0, 0.0)
    tops = [replace(each, points=_middle(frame.into(each.points), across)) for each in surfaces]
    tops, whole = [top for top in tops if len(top.points)], _middle(frame.into(whole), across)
    rise = float(np.median(np.diff([top.level for top in tops], prepend=0.0))) if tops else 0.0
    boxes: list[Box] = []
    for top in tops:
        steps = (top.level - boxes[-1].top_m) / rise if boxes else 1.0
        if abs(steps - 1.0) < _UNEVEN:
            box = box_over(extent_of(top.points), top.level, top.level)
            box.low[0], box.high[0] = across.low[0], across.high[0]
            # A nose is often rounded, and then lies ahead of the flat.
            lip = whole[np.abs(whole[:, 1] - top.level + 0.15 * rise) < 0.15 * rise, 2]
            box.low[2] = lip[lip > box.low[2] - 0.3 * rise].min(initial=box.low[2])
            if boxes and kind == "stairs":
                if box.low[2] < boxes[-1].low[2] + _UNEVEN * rise:
                    break
                boxes[-1].high[2] = min(boxes[-1].high[2], box.low[2])
            boxes.append(replace(box, level=len(boxes) + 1))
    return frame, boxes

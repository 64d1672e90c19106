"""Props made ready to draw."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.prop import Prop, transforms_at
from jostle._show.render.materials import Paint
from jostle._show.render.model import Model, Surface, model_of
from jostle._show.sets import ShownProp


@dataclass(frozen=True, eq=False)
class DrawnProp:
    prop: Prop
    model: Model
    paint: Paint
    casts_shadow: bool
    is_wall: bool


def things_of(props: Iterable[ShownProp]) -> list[DrawnProp]:
    """Those that have something to draw, those that cast shadows first and the walls last."""
    things, shared = [], cache(model_of)
    for _, prop, casts_shadow, is_wall in props:
        if prop.meshes:
            model = shared(prop.meshes)
            is_mirrored = (prop.scales.prod(axis=1) < 0).any()  # its backs then face out
            paint = model.paint._replace(solid=model.paint.solid & ~is_mirrored)
            things.append(DrawnProp(prop, model, paint, casts_shadow, is_wall))
    return sorted(things, key=lambda thing: (not thing.casts_shadow, thing.is_wall))


def placings(thing: DrawnProp, times_s: Floats) -> Floats:
    """(times, 7, 3): rows that turn and scale a point, the origin, and rows for normals."""
    moves, turns, scales = transforms_at(thing.prop, times_s)
    rows = quat.to_matrix(turns).swapaxes(1, 2)
    areas = np.roll(scales, 1, axis=1) * np.roll(scales, 2, axis=1)
    across = quat.unit(np.abs(areas)) * np.where(scales < 0, -1.0, 1.0)
    return np.hstack([rows * scales[..., None], moves[:, None], rows * across[..., None]])


def set_down(thing: DrawnProp, placing: Floats) -> Surface:
    whole = thing.model.whole
    assert whole.normals is not None
    normals = whole.normals @ placing[4:]
    return Surface(whole.positions @ placing[:3] + placing[3], normals, thing.paint)

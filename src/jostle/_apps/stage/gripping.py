"""Where a thing lies in a hand: as near to the palm as the fingers let it come."""

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.directions import way_of
from jostle._core.prop import Prop

_UP = np.array([0.0, 1.0, 0.0])
_WAYS = np.vstack(
    [
        *(
            quat.unit(way_of(float(heading_deg)) + rise * _UP)
            for heading_deg in range(0, 360, 30)
            for rise in (-1.0, 0.0, 1.0)
        ),
        _UP,
        -_UP,
    ]
)
_CLOSING, _OPENING = 0.6, 0.08  # the share that it goes in a frame, away from the palm and to it


class Grasp:
    """One thing in one hand. The thing is taken for the convex shape round its model."""

    def __init__(self, model: Prop, centre: Floats) -> None:
        points = np.vstack([mesh.positions for mesh in model.meshes]) - centre
        self._extents_m = (points @ _WAYS.T).max(axis=0)
        self._out_m: float | None = None

    def offset(self, spheres: tuple[Floats, Floats], facing: Floats, heading_deg: float) -> Floats:
        """From the palm to its centre in the next frame. The hand's spheres are from the palm."""
        ways = quat.rotate(quat.about(_UP, heading_deg), _WAYS)
        centres, radii = np.vstack([spheres[0], np.zeros(3)]), np.append(spheres[1], 0.0)
        # As it slides out along `facing`, each sphere is inside it from one distance to another.
        slopes = ways @ facing
        slopes = np.where(np.abs(slopes) < 1e-6, 1e-6, slopes)
        crossings_m = (centres @ ways.T - self._extents_m - radii[:, None]) / slopes
        enters_m, leaves_m = crossings_m[:, slopes > 0].max(1), crossings_m[:, slopes < 0].min(1)
        out_m = float(leaves_m[enters_m < leaves_m].max())
        if self._out_m is not None:
            out_m = self._out_m + (out_m - self._out_m) * (
                _CLOSING if out_m > self._out_m else _OPENING
            )
        self._out_m = out_m
        return out_m * facing

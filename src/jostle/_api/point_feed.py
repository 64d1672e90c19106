"""Joint positions into a stream, a frame at a time."""

import numpy as np

from jostle._body.positions.live import follow_points, follower_for
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.compiled import bound
from jostle._core.errors import JostleError
from jostle._core.filed_props import Placing
from jostle._core.skeleton import Pose
from jostle._io.arrays.positions import PositionsOrigin


class PointFeed:
    """Keeps `pose`, which is the performer's, up to date with the points that it takes."""

    def __init__(self, performer: Character, pose: Pose, dt_s: Floats) -> None:
        origin, self._name = performer._origin, performer.name
        if not isinstance(origin, PositionsOrigin):
            raise JostleError(
                f"{performer.name}: it was not made from joint positions; make the stream's "
                "performer from a few frames of them with jostle.motion_from_positions"
            )
        root, scale = performer.skeleton.rest[0], origin.metres_per_unit
        turn = quat.multiply(root.rotations, quat.inverse(origin.root.rotations))
        shift = root.translations - scale * quat.rotate(turn, origin.root.translations)
        self._followers, rigs = follower_for(origin.reading, Placing(scale, turn, shift))
        self._given, self._dt_s = np.zeros((origin.reading.layout.count, 4)), dt_s
        arrays = self._given, dt_s, pose.rotations, pose.translations
        self._solve = bound(follow_points, self._followers, rigs, *arrays)

    def take(self, positions: Floats, confidence: Floats | None, dt_s: float) -> None:
        given, shape = self._given, np.shape(positions)
        if len(shape) != 2 or shape[0] != len(given) or not 3 <= shape[1] <= 5:
            raise JostleError(
                f"{self._name}: `positions` has shape {shape}; give ({len(given)}, 3)"
            )
        if confidence is not None and np.shape(confidence) != (len(given),):
            raise JostleError(
                f"{self._name}: `confidence` has shape {np.shape(confidence)}; give ({len(given)},)"
            )
        given[:, 3] = np.inf
        given[:, : shape[1]] = np.asarray(positions)[:, :4]
        if confidence is not None:
            given[:, 3] = confidence
        self._dt_s[0] = dt_s
        self._solve()

    def reset(self) -> None:
        self._followers["warm"] = False
        self._followers["travel"]["shift"] = 0.0

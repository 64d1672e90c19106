"""The camera that wrinkles are judged through."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jostle._core import quat
from jostle._core.arguments import checked
from jostle._core.arrays import Floats
from jostle._core.errors import JostleError

_DISTANCE = 2.0  # in body heights: the body then fills two thirds of the default picture
_UP = np.array([0.0, 1.0, 0.0])


@checked
@dataclass(frozen=True, kw_only=True)
class Camera:
    """Where a character is seen from. With neither `position_m` nor `name`, it follows the hips.

    Attributes:
        angle_deg: Of a following camera: 0 shows the front, 90 the left side, 180 the back.
        elevation_deg: Of a following camera: 0 is level, and 90 looks straight down.
        distance_m: Of a following camera. By default, twice the body's height.
        position_m: Where a fixed camera stands, as x, y and z.
        target_m: What a fixed camera looks at. By default it turns to keep the hips in view.
        name: A camera in the character's glTF file, with its own motion and lens.
        fov_deg: The vertical field of view.
        size_px: The picture's width and height.

    Raises:
        JostleError: A value is out of range, or both `position_m` and `name` are given.
    """

    angle_deg: float = 90.0
    elevation_deg: float = 10.0
    distance_m: float | None = None
    position_m: Sequence[float] | None = None
    target_m: Sequence[float] | None = None
    name: str | None = None
    fov_deg: float = 40.0
    size_px: tuple[float, float] = (1920, 1080)

    def __post_init__(self) -> None:
        for what, value, low, high in (
            ("angle", self.angle_deg, -360, 360),
            ("elevation", self.elevation_deg, -90, 90),
            ("distance", 1.0 if self.distance_m is None else self.distance_m, 0.01, 100_000),
            ("field of view", self.fov_deg, 0.1, 179),
            *(("picture size", side, 1, 100_000) for side in self.size_px),
        ):
            if not low <= value <= high:
                raise JostleError(f"the camera's {what} is {value:g}; give from {low} to {high}")
        for what, point in (("position", self.position_m), ("target", self.target_m)):
            if point is not None and (len(point) != 3 or not all(abs(x) < 1e9 for x in point)):
                raise JostleError(f"the camera's {what} is no point; give x, y and z in metres")
        if self.position_m is not None and self.name is not None:
            raise JostleError("the camera has both a position and a name; give one of them")
        if self.position_m is None and self.target_m is not None:
            raise JostleError("the camera has a target but no position; give both")
        if self.distance_m is not None and (self.position_m is not None or self.name is not None):
            raise JostleError("only a following camera takes a distance; leave it out")


@dataclass(frozen=True, eq=False)
class Sight:
    """A camera through some frames."""

    eye_m: Floats
    """(frames, 3)."""
    axes: Floats
    """(frames, 3, 3): rows are the picture's right, its up, and the direction of view."""
    half_height: float
    """Of the picture: the tangent of half the field of view, or metres if orthographic."""
    aspect: float
    height_px: float
    is_orthographic: bool = False


def aimed(camera: Camera, hips_m: Floats, front: Floats, height_m: float) -> Sight:
    """A fixed or following camera on (frames, 3) hips, whose body faces along a level `front`."""
    target = hips_m if camera.target_m is None else np.asarray(camera.target_m, dtype=float)
    if camera.position_m is None:
        yaw = math.atan2(front[0], front[2]) + math.radians(camera.angle_deg)
        pitch = math.radians(camera.elevation_deg)
        back = [math.sin(yaw) * math.cos(pitch), math.sin(pitch), math.cos(yaw) * math.cos(pitch)]
        eye = hips_m + (camera.distance_m or _DISTANCE * height_m) * np.array(back)
    else:
        eye = np.broadcast_to(np.asarray(camera.position_m, dtype=float), hips_m.shape)
    ahead = quat.unit(target - eye)
    # A little of X settles the picture's right for a camera that looks straight down.
    right = quat.unit(np.cross(ahead, _UP) + np.array([1e-9, 0.0, 0.0]))
    axes = np.stack([right, np.cross(right, ahead), ahead], axis=1)
    width_px, height_px = camera.size_px
    half_height = math.tan(0.5 * math.radians(camera.fov_deg))
    return Sight(eye, axes, half_height, width_px / height_px, height_px)

"""A perspective camera, and how to aim it at a subject."""

import math
from typing import NamedTuple

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats


class Camera(NamedTuple):
    eye: Floats
    """(3,), metres."""
    axes: Floats
    """(3, 3): rows are the picture's right, its down, and the direction of view."""
    zoom: float
    """Focal length in picture heights."""
    distance_m: float
    """To what it looks at."""


def orbit(target: Floats, yaw: float, pitch: float, distance_m: float) -> Camera:
    """A camera that looks at `target`. At yaw 0 it stands on +Z, and at a quarter turn on +X."""
    level = np.array([math.sin(yaw), 0.0, math.cos(yaw)])
    back = level * math.cos(pitch) + np.array([0.0, math.sin(pitch), 0.0])
    right = np.array([level[2], 0.0, -level[0]])
    axes = np.array([right, np.cross(right, back), -back])
    return Camera(target + distance_m * back, axes, 1.0, float(distance_m))


def framing(points: Floats, yaw: float, pitch: float, distance_m: float, aspect: float) -> Camera:
    """A camera from that side which shows all the points, centred, with a small margin."""
    axes = orbit(np.zeros(3), yaw, pitch, distance_m).axes
    seen = points @ axes.T
    target = 0.5 * (seen.min(axis=0) + seen.max(axis=0)) @ axes
    camera = orbit(target, yaw, pitch, distance_m)
    seen = (points - camera.eye) @ axes.T
    across, down = np.abs(seen[:, :2] / seen[:, 2:]).max(axis=0)
    return camera._replace(zoom=0.46 / max(float(across) / aspect, float(down), 1e-9))


def side_on(places: Floats, scale_m: float) -> Floats:
    """(times, 3): level directions to a camera that is square to the line that bodies stand along.

    `places` is (times, bodies, 3). The camera keeps to one side of the line: that which puts the
    first body on the left while they are closest.
    """
    places = (places - places.mean(axis=1, keepdims=True)) * (1.0, 0.0, 1.0)
    # A little of X settles the line for those who stand on one spot.
    spreads = places.swapaxes(1, 2) @ places + np.diag((1e-8, 0.0, 0.0))
    lines = np.linalg.eigh(spreads)[1][..., -1]
    nearness = 1.0 / (np.trace(spreads, axis1=1, axis2=2) + (0.25 * scale_m) ** 2)
    usual = np.linalg.eigh((nearness * lines.T) @ lines)[1][:, -1]
    if nearness @ (places[:, 0] @ usual) > 0:
        usual = -usual
    lines = lines * np.where(lines @ usual < 0, -1.0, 1.0)[:, None]
    return quat.unit(np.cross(lines, (0.0, 1.0, 0.0)))


def projection(camera: Camera, width: int, height: int) -> Floats:
    """(4, 4): a point to its pixel x and y times its depth, to 1, and to its depth."""
    right, down, ahead = np.column_stack([camera.axes, -camera.axes @ camera.eye])
    focal = camera.zoom * height
    x, y = focal * right + 0.5 * width * ahead, focal * down + 0.5 * height * ahead
    return np.array([x, y, (0.0, 0.0, 0.0, 1.0), ahead])

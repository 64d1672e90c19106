"""One camera and one length for many stimuli, so that neither gives a condition away."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from jostle._core.arrays import Floats
from jostle._show.render.camera import Camera, orbit

_FILL = 0.94
# An earlier framing is kept if it cuts nothing off, and is nearly as close and as well centred.
_MOST_FILL, _LEAST_CLOSENESS, _MOST_SHIFT = 0.98, 0.85, 0.08
_DISTANCE = 2.8  # in heights of the subject


@dataclass(frozen=True, eq=False)
class Survey:
    """The room and the time that one stimulus needs."""

    points: Floats
    """(points, 3) to keep in view, in its take's frame and without any travel that is followed."""
    angle_deg: float
    elevation_deg: float
    scale_m: float
    seconds: float


@dataclass(frozen=True)
class Framing:
    target: tuple[float, float, float]
    distance_m: float
    zoom: float
    seconds: float


def camera_of(framing: Framing, angle_deg: float, elevation_deg: float) -> Camera:
    """In the take's frame."""
    yaw, pitch = math.radians(angle_deg), math.radians(elevation_deg)
    camera = orbit(np.array(framing.target), yaw, pitch, framing.distance_m)
    return camera._replace(zoom=framing.zoom)


def framing_of(surveys: Sequence[Survey], aspect: float, earlier: Framing | None) -> Framing:
    """The closest view that holds them all, each from its own angle.

    An earlier one is kept if it still suits, so that editing one level rebuilds that level alone.
    """
    seconds = round(max(survey.seconds for survey in surveys), 3)
    points = np.concatenate([survey.points for survey in surveys])
    low, high = points.min(axis=0), points.max(axis=0)
    reach_m, scale_m = float((high - low).max()), max(survey.scale_m for survey in surveys)
    distance_m, target = round(max(_DISTANCE * scale_m, 1.8 * reach_m), 2), 0.5 * (low + high)
    for _ in range(6):  # perspective puts the middle of the picture off the middle of the box
        trial = Framing(_rounded(target), distance_m, 1.0, seconds)
        target = target + distance_m * _off_centre(trial, surveys)
    trial = Framing(_rounded(target), distance_m, 1.0, seconds)
    zoom = round(_FILL / _fill(trial, surveys, aspect), 3)
    if (
        earlier is not None
        and _fill(earlier, surveys, aspect) <= _MOST_FILL
        and earlier.zoom / earlier.distance_m >= _LEAST_CLOSENESS * zoom / distance_m
        and math.dist(earlier.target, trial.target) <= _MOST_SHIFT * reach_m
    ):
        return replace(earlier, seconds=seconds)
    return replace(trial, zoom=zoom)


def _seen(framing: Framing, survey: Survey) -> tuple[Camera, Floats]:
    """(points, 2): right and down from the middle, in heights of the picture."""
    camera = camera_of(framing, survey.angle_deg, survey.elevation_deg)
    seen = (survey.points - camera.eye) @ camera.axes.T
    return camera, framing.zoom * seen[:, :2] / np.maximum(seen[:, 2:], 1e-6)


def _fill(framing: Framing, surveys: Sequence[Survey], aspect: float) -> float:
    edges = (0.5 * aspect, 0.5)
    return max(float(np.abs(_seen(framing, survey)[1] / edges).max()) for survey in surveys)


def _off_centre(framing: Framing, surveys: Sequence[Survey]) -> Floats:
    """The step of the target, at unit distance, that centres the subjects in the mean view."""
    views: dict[tuple[float, float], list[Survey]] = {}
    for survey in surveys:
        views.setdefault((survey.angle_deg, survey.elevation_deg), []).append(survey)
    steps = []
    for alike in views.values():
        cameras, places = zip(*(_seen(framing, survey) for survey in alike), strict=True)
        seen = np.concatenate(places)
        steps.append(0.5 * (seen.min(axis=0) + seen.max(axis=0)) @ cameras[0].axes[:2])
    return np.asarray(np.mean(steps, axis=0))


def _rounded(point: Floats) -> tuple[float, float, float]:
    x, y, z = (point.round(3) + 0.0).tolist()
    return x, y, z

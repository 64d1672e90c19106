"""Cameras for a film: still ones that frame the whole take, or ones that follow smoothly."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.series import interpolated
from jostle._show.following import following, middles, staying
from jostle._show.render.camera import Camera, orbit
from jostle._show.render.cast import DrawnCast, angles_of, bounds, fronts

Movement: TypeAlias = Literal["auto", "fixed", "follow"]

_SURVEY_HZ = 15.0
_LAG_S = 0.6
_CLOSE_UP_LAG_S = 0.3
_ALIKE = 1.75  # bodies whose heights are within this ratio are shown at one scale
_WORTH_FOLLOWING = 1.2  # how much larger following must show the subject
_FILL = 0.92


@dataclass(frozen=True, eq=False)
class Track:
    """A camera that slides without turning, so that the light stays put in the world."""

    camera: Camera
    """As it would be looking at the origin."""
    times_s: Floats
    targets: Floats
    """(times, 3): what it looks at."""


@dataclass(frozen=True)
class View:
    """How every panel of a film is seen."""

    aspect: float
    """Width over height."""
    angle_deg: float | None
    elevation_deg: float | None
    focus: str | None
    movement: Movement
    headroom: float
    """The share of the height that is kept clear for a label."""


def camera_at(track: Track, time_s: float) -> Camera:
    target = interpolated(time_s, track.times_s, track.targets)
    return track.camera._replace(eye=track.camera.eye + target)


def tracks_of(
    troupes: Sequence[DrawnCast], start_s: float, end_s: float, view: View
) -> list[Track]:
    """A camera for each panel. Bodies of like size share one scale and one floor line."""
    times = np.linspace(start_s, end_s, math.ceil((end_s - start_s) * _SURVEY_HZ) + 1)
    outlines = [outline_of(troupe, times, view.focus) for troupe in troupes]
    ways = [_way(troupe, times, view) for troupe in troupes]
    scales = [troupe.scale_m for troupe in troupes]
    are_alike = view.focus is None and max(scales) <= _ALIKE * min(scales)
    everyone = list(range(len(troupes)))

    def planned(follows: bool) -> list[Track]:
        tracks = []
        for group in [everyone] if are_alike else [[i] for i in everyone]:
            paths = [_path(outlines[i], times, follows, view.focus is not None) for i in group]
            seen = [outlines[i] - path[:, None] for i, path in zip(group, paths, strict=True)]
            fitted = _fitted(seen, [ways[i] for i in group], max(scales[i] for i in group), view)
            tracks += [Track(c, times, path) for c, path in zip(fitted, paths, strict=True)]
        return tracks

    if view.movement != "auto":
        return planned(view.movement == "follow")
    fixed, moving = planned(False), planned(True)
    gains = [_scale(b.camera) / _scale(a.camera) for a, b in zip(fixed, moving, strict=True)]
    return moving if max(gains) > _WORTH_FOLLOWING else fixed


def outline_of(troupe: DrawnCast, times_s: Floats, focus: str | None) -> Floats:
    """Its `bounds`. Except in a close-up, the floor under a jump is part of the picture."""
    points = bounds(troupe, times_s, focus)
    under = points.mean(axis=1, keepdims=True) * (1.0, 0.0, 1.0)
    return points if focus else np.hstack([points, under])


def _way(troupe: DrawnCast, times_s: Floats, view: View) -> tuple[float, float]:
    """The camera's yaw and pitch."""
    x, _, z = fronts(troupe, times_s).mean(axis=0)
    turn, pitch = angles_of(troupe, view.angle_deg, view.elevation_deg)
    return math.atan2(x, z) + turn, pitch


def _scale(camera: Camera) -> float:
    return camera.zoom / camera.distance_m


def _path(points: Floats, times_s: Floats, follows: bool, is_close_up: bool) -> Floats:
    """(times, 3): where the subject is. Only a close-up follows it up and down."""
    if is_close_up:
        centres, lag_s = middles(points), _CLOSE_UP_LAG_S
    else:
        centres, lag_s = middles(points) * (1.0, 0.0, 1.0), _LAG_S
    return following(centres, times_s, lag_s) if follows else staying(centres)


def _fitted(
    clouds: Sequence[Floats], ways: Sequence[tuple[float, float]], scale_m: float, view: View
) -> list[Camera]:
    """Cameras of one zoom and height, each of which shows all of its own points."""
    clouds = [cloud.reshape(-1, 3) for cloud in clouds]
    reach_m = max(float(np.ptp(cloud, axis=0).max()) for cloud in clouds)
    distance_m = max(2.8 * scale_m, 1.8 * reach_m)
    middle = 0.5 * (min(c[:, 1].min() for c in clouds) + max(c[:, 1].max() for c in clouds))
    cameras = [orbit(np.array([0.0, middle, 0.0]), *way, distance_m) for way in ways]
    for _ in range(4):  # perspective moves the picture's edges a little with every shift
        seen = [(p - c.eye) @ c.axes.T for p, c in zip(clouds, cameras, strict=True)]
        lows = np.array([(p[:, :2] / p[:, 2:]).min(axis=0) for p in seen])
        highs = np.array([(p[:, :2] / p[:, 2:]).max(axis=0) for p in seen])
        top, bottom = lows[:, 1].min(), highs[:, 1].max()
        widest = (highs - lows)[:, 0].max() / view.aspect
        zoom = _FILL / max(widest, (bottom - top) / (1.0 - view.headroom), 1e-9)
        down = 0.5 * (top + bottom - view.headroom / zoom)
        cameras = [
            c._replace(eye=c.eye + distance_m * (aside * c.axes[0] + down * c.axes[1]), zoom=zoom)
            for c, aside in zip(cameras, 0.5 * (lows + highs)[:, 0], strict=True)
        ]
    return cameras

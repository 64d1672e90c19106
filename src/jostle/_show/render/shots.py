"""Pictures of a character or a scene at chosen times, each with a camera of its own."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from jostle._core.clip import Clip
from jostle._show.render.backdrop import STUDIO, Setting
from jostle._show.render.camera import framing
from jostle._show.render.cast import (
    Subject,
    angles_of,
    bounds,
    fronts,
    instants,
    surface_of,
    troupe_of,
)
from jostle._show.render.draw import draw
from jostle._show.render.labels import stamp_captions
from jostle._show.render.options import still_samples
from jostle._show.render.scratch import Scratch


def shots(
    subject: Subject,
    clip: Clip | None,
    times_s: Sequence[float],
    size: tuple[int, int],
    angle_deg: float | None,
    focus: str | None = None,
    *,
    elevation_deg: float | None = None,
    setting: Setting = STUDIO,
) -> list[Image.Image]:
    """One picture a time, all at one scale. With no clip the character is in its rest pose.

    The angle goes round to the body's left from its mean facing, or in a close-up from its facing
    at that moment. A scene needs no clip, and at angle 0 is seen from its own shot, or else
    side-on at each moment.
    """
    troupe, times = troupe_of(subject, clip), np.array(times_s, dtype=float)
    ahead = fronts(troupe, times)
    if focus is None and len(troupe.actors) == 1:
        ahead[:] = ahead.mean(axis=0)
    cameras, (turn, pitch) = [], angles_of(troupe, angle_deg, elevation_deg)
    for points, facing in zip(bounds(troupe, times, focus), ahead, strict=True):
        if focus is None:
            points = np.vstack([points, points[np.argmin(points[:, 1])] * (1.0, 0.0, 1.0)])
        yaw = math.atan2(facing[0], facing[2]) + turn
        distance_m = 2.8 * max(troupe.scale_m, float(np.ptp(points, axis=0).max()) / 1.5)
        cameras.append(framing(points, yaw, pitch, distance_m, size[0] / size[1]))
    # Close-ups of two hands vary too much in extent to share a scale.
    if focus is None:
        zoom = min(camera.zoom for camera in cameras)
        cameras = [camera._replace(zoom=zoom) for camera in cameras]
    pictures, scratch, samples = [], Scratch(), still_samples(size)
    for time_s, instant, camera in zip(times_s, instants(troupe, times), cameras, strict=True):
        surface = surface_of(troupe, instant)
        pixels = draw(surface, camera, size, troupe.scale_m, setting, samples, scratch)
        stamp_captions(pixels, troupe.captions, time_s)
        pictures.append(Image.fromarray(pixels).convert(setting.mode))
    return pictures

"""A take, first measured and then filmed."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from jostle._apps.study.design.makers import Filmed
from jostle._apps.study.stimuli.encoding import Format, finished
from jostle._apps.study.stimuli.framing import Framing, Survey, camera_of
from jostle._apps.study.stimuli.shots import StimulusShot, forget_takes, take_of
from jostle._cloth.cloth_detection import vertex_colours
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.colour import LUMINANCE
from jostle._core.directions import heading_of
from jostle._core.errors import JostleError
from jostle._core.scene import Scene, members, played
from jostle._core.topology import area_vectors
from jostle._show.render.backdrop import STUDIO, Setting
from jostle._show.render.cast import DrawnCast, Subject, angles_of, bounds, fronts, troupe_of
from jostle._show.render.film import Film, Panel, frames
from jostle._show.render.mp4 import write_mp4
from jostle._show.render.tracking import Track, View, outline_of, tracks_of

_SURVEY_HZ = 10.0


@dataclass(frozen=True, eq=False)
class _Placed:
    """The frame that a take's camera stands in, and the camera's direction in it."""

    times_s: Floats
    path: Floats
    """(times, 3): the frame's origin, which moves if the camera follows."""
    turn: Floats
    """(3, 3): from the frame to the world."""
    angle_deg: float
    elevation_deg: float


def survey(recipe: Filmed) -> Survey:
    take = take_of(recipe)
    troupe = _troupe(take.subject)
    placed = _placed(recipe, take, troupe)
    outline = outline_of(troupe, placed.times_s, recipe.focus)
    points = ((outline - placed.path[:, None]).reshape(-1, 3) @ placed.turn).astype(np.float32)
    seconds = float(placed.times_s[-1] - placed.times_s[0])
    return Survey(points, placed.angle_deg, placed.elevation_deg, troupe.scale_m, seconds)


def film(recipe: Filmed, framing: Framing, form: Format, path: Path) -> None:
    """No label or caption is drawn."""
    take = take_of(recipe)
    troupe = replace(_troupe(take.subject), captions=())
    placed = _placed(recipe, take, troupe)
    camera = camera_of(framing, placed.angle_deg, placed.elevation_deg)
    camera = camera._replace(eye=placed.turn @ camera.eye, axes=camera.axes @ placed.turn.T)
    panel = Panel(troupe, Track(camera, placed.times_s, placed.path), (0, 0, *form.size), None)
    count = max(round((recipe.seconds or framing.seconds) * form.fps), 1)
    setting = Setting(_background(recipe.background, take), recipe.floor, light=recipe.light)
    plan = Film((panel,), form.size, form.fps, take.start_s + np.arange(count) / form.fps, setting)
    write_mp4(path, form.size, form.fps, frames(plan, lambda pixels: finished(pixels, form)))


def forget() -> None:
    """Files may have changed since they were read."""
    forget_takes()
    _troupe.cache_clear()


@lru_cache(4)
def _troupe(subject: Subject) -> DrawnCast:
    return troupe_of(subject, None if isinstance(subject, Scene) else played(subject))


def _placed(recipe: Filmed, take: StimulusShot, troupe: DrawnCast) -> _Placed:
    subject, start_s = take.subject, take.start_s
    end_s = subject.duration_s if isinstance(subject, Scene) else played(subject).duration_s
    if start_s >= end_s:
        cause = f"the video would start at {start_s:g} s, and the motion lasts {end_s:.2f} s"
        raise JostleError(f"{subject.name}: {cause}; give an earlier start")
    seconds = recipe.seconds or end_s - start_s
    times_s: Floats = start_s + np.linspace(0, seconds, math.ceil(seconds * _SURVEY_HZ) + 1)
    guide = troupe if take.guide is None else _troupe(take.guide)
    if take.stand is None or recipe.camera == "follow":
        view = View(1.0, 0.0, 0.0, recipe.focus, recipe.camera, 0.0)
        (track,) = tracks_of([guide], start_s, start_s + seconds, view)
        times_s, path = track.times_s, track.targets
        if recipe.camera == "follow" and recipe.focus is None:  # centred, even lying down
            path[:, 1] = 0.5 * bounds(guide, times_s)[..., 1].max()
    else:
        path = np.tile(take.stand.origin, (len(times_s), 1))
    if take.stand is None:
        heading_deg = heading_of(fronts(guide, times_s).mean(axis=0))
    else:
        heading_deg = take.stand.heading_deg
    angle_deg = take.angle_deg if recipe.angle is None else recipe.angle
    yaw, pitch = map(math.degrees, angles_of(troupe, angle_deg, recipe.elevation))
    return _Placed(times_s, path, quat.to_matrix(quat.about((0, 1, 0), heading_deg)), yaw, pitch)


def _background(name: str, take: StimulusShot) -> tuple[int, int, int] | None:
    if name == "matched":
        return (grey := matched_grey(take), grey, grey)
    if name == "studio":
        return STUDIO.background
    red, green, blue = bytes.fromhex("ffffff" if name == "white" else name[1:])
    return red, green, blue


def matched_grey(take: StimulusShot) -> int:
    """The sRGB byte of the mean brightness of the characters' colours and textures, by area."""
    total = area = 0.0
    for mesh in (mesh for each in members(take.subject) for mesh in each.meshes):
        areas = np.linalg.norm(area_vectors(mesh.positions, mesh.triangles), axis=1)
        brightness = (vertex_colours(mesh) @ LUMINANCE) ** (1 / 2.2)
        total += float(areas @ brightness[mesh.triangles].mean(axis=1))
        area += float(areas.sum())
    return round(255 * total / area) if area else 128

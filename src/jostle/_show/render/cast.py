"""What shares one picture: a character alone, or the cast and the props of a scene."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from jostle._body.floor import PLAINLY_OFF, read_floor
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.directions import way_of
from jostle._core.errors import JostleError, arg
from jostle._core.events import Event
from jostle._core.filed_props import Placing, moved
from jostle._core.prop import Prop, size_of
from jostle._core.scene import Scene, Shot, captions_of, framed, played, with_props
from jostle._core.series import blocks
from jostle._show.render.actor import Actor, Moment, actor_of, facings, moments, outline
from jostle._show.render.appearances import cast_looks
from jostle._show.render.camera import side_on
from jostle._show.render.materials import Paint, joined
from jostle._show.render.model import Surface, Walls, posed
from jostle._show.render.props import DrawnProp, placings, set_down, things_of
from jostle._show.sets import shown_props

Subject: TypeAlias = Character | Scene

ANGLE_DEG = 20.0
_BLOCK_FRAMES = 128


@dataclass(frozen=True, eq=False)
class DrawnCast:
    actors: tuple[Actor, ...]
    things: tuple[DrawnProp, ...]
    paint: Paint
    """Of all of them as one surface, so that they hide and shadow each other."""
    casters: Paint | None
    """With props, the first part of `paint`: those that cast shadows."""
    scale_m: float
    """About how tall the tallest is."""
    framed_actors: tuple[Actor, ...]
    framed_props: tuple[Prop, ...] = ()
    shot: Shot | None = None
    captions: tuple[Event, ...] = ()
    walls: Walls | None = None


class Instant(NamedTuple):
    moments: tuple[Moment, ...]
    placings: tuple[Floats, ...]


def _lowest_stood(actor: Actor) -> float:
    """Where a set takes it below y = 0, and else 0."""
    body, clip = actor.character, actor.clip
    if body.humanoid is None or clip is None:
        return 0.0
    floor = read_floor(body.skeleton, body.humanoid, clip)
    return floor.level_m if floor.standing and floor.level_m < -PLAINLY_OFF * actor.scale_m else 0.0


def troupe_of(subject: Subject, clip: Clip | None) -> DrawnCast:
    """`clip` is a character's. A scene's members play their own, over a floor at y = 0, or lower
    where they go down a set."""
    if isinstance(subject, Character):
        actor = actor_of(subject, clip)
        return DrawnCast((actor,), (), actor.model.paint, None, actor.scale_m, (actor,))
    looks = zip(subject.cast.items(), cast_looks(subject), strict=True)
    actors = {name: actor_of(each, played(each), look) for (name, each), look in looks}
    floor_m = min([0.0, *(_lowest_stood(actor) for actor in actors.values() if subject.props)])
    actors = {name: replace(actor, floor_m=floor_m) for name, actor in actors.items()}
    subject = replace(
        subject, props=moved(subject.props, Placing(shift=np.array([0, -floor_m, 0])))
    )
    things, names = things_of(shown_props(subject)), framed(subject)
    paints = [actor.model.paint for actor in actors.values()] + [thing.paint for thing in things]
    if not paints:
        raise JostleError(f"{subject.name}: it has nothing to draw; give it a character or a mesh")
    standing = paints[: len(paints) - sum(not thing.casts_shadow for thing in things)] or paints
    walls = None
    if things and things[-1].is_wall:
        bodies = sum(len(paint.uvs) for paint in paints[: len(actors)])
        walls = Walls(sum(len(paint.triangles) for paint in paints[:-1]), bodies)
    return DrawnCast(
        tuple(actors.values()),
        tuple(things),
        joined(paints),
        joined(standing) if things else None,
        max((actor.scale_m for actor in actors.values()), default=size_of(subject.props.values())),
        tuple(actor for name, actor in actors.items() if name in names),
        tuple(prop for name, prop in subject.props.items() if name in names),
        subject.shot,
        captions_of(subject),
        walls,
    )


def instants(troupe: DrawnCast, times_s: Floats) -> Iterator[Instant]:
    """Where everything is at each time."""
    for block in blocks(len(times_s), _BLOCK_FRAMES):
        times = times_s[block]
        poses = [moments(actor, times) for actor in troupe.actors]
        places = [placings(thing, times) for thing in troupe.things]
        for i in range(len(times)):
            yield Instant(tuple(map(next, poses)), tuple(each[i] for each in places))


def surface_of(troupe: DrawnCast, instant: Instant) -> Surface:
    parts = [posed(a.model, *now) for a, now in zip(troupe.actors, instant.moments, strict=True)]
    parts += map(set_down, troupe.things, instant.placings)
    if len(parts) == 1 and not troupe.things:
        return parts[0]
    positions = np.concatenate([part.positions for part in parts])
    normals = np.concatenate([part.normals for part in parts])
    return Surface(positions, normals, troupe.paint, troupe.casters, troupe.walls)


def bounds(troupe: DrawnCast, times_s: Floats, focus: str | None = None) -> Floats:
    """(times, points, 3) that a picture must show. A close-up is of those who have the part."""
    if focus is None:
        bodies = [outline(actor, times_s) for actor in troupe.framed_actors]
        return with_props(bodies, troupe.framed_props, troupe.shot, times_s)
    if not troupe.actors:
        raise JostleError(
            f"{arg('focus')} is for a character's part, and there is none; leave it out"
        )
    actors = [each for each in troupe.actors if each.character.humanoid is not None]
    return np.hstack([outline(actor, times_s, focus) for actor in actors or troupe.actors])


def fronts(troupe: DrawnCast, times_s: Floats) -> Floats:
    """(times, 3): level directions to a camera at angle 0.

    That is the scene's own shot, or else before one character, or side-on to several.
    """
    if troupe.shot is not None or not troupe.actors:
        return np.tile(way_of(troupe.shot.angle_deg if troupe.shot else 0.0), (len(times_s), 1))
    if len(troupe.actors) == 1:
        return facings(troupe.actors[0], times_s)
    places = [outline(actor, times_s).mean(axis=1) for actor in troupe.actors]
    return side_on(np.stack(places, axis=1), troupe.scale_m)


def angles_of(
    troupe: DrawnCast, angle_deg: float | None, elevation_deg: float | None
) -> tuple[float, float]:
    """The camera's turn from `fronts` and its pitch, in radians, with the defaults filled in."""
    if angle_deg is None:  # side-on shows the gap between two
        angle_deg = ANGLE_DEG if len(troupe.actors) < 2 and troupe.shot is None else 0.0
    if elevation_deg is None:
        elevation_deg = (troupe.shot or Shot()).elevation_deg
    return math.radians(angle_deg), math.radians(elevation_deg)

"""Those who share one picture: a character alone, or the cast of a scene."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from jostle._render.actor import Actor, Moment, actor_of, facings, moments, outline
from jostle._render.camera import side_on
from jostle._render.looks import cast_looks
from jostle._render.model import Surface, posed
from jostle._render.paint import Paint, joined
from jostle._rig.arrays import Floats
from jostle._rig.character import Character
from jostle._rig.clip import Clip
from jostle._rig.scene import Scene, played

Subject: TypeAlias = Character | Scene


@dataclass(frozen=True, eq=False)
class Troupe:
    actors: tuple[Actor, ...]
    paint: Paint
    """Of all of them as one surface, so that they hide and shadow each other."""
    scale_m: float
    """About how tall the tallest is."""


def troupe_of(subject: Subject, clip: Clip | None) -> Troupe:
    """`clip` is a character's. A scene's members play their own, on the floor at y = 0."""
    if isinstance(subject, Character):
        actors = [actor_of(subject, clip)]
    else:
        actors = [
            replace(actor_of(each, played(each), look), floor_m=0.0)
            for each, look in zip(subject.cast.values(), cast_looks(subject), strict=True)
        ]
    paint = joined([actor.model.paint for actor in actors])
    return Troupe(tuple(actors), paint, max(actor.scale_m for actor in actors))


def instants(troupe: Troupe, times_s: Floats) -> Iterator[tuple[Moment, ...]]:
    """Everyone's pose at each time."""
    return zip(*(moments(actor, times_s) for actor in troupe.actors), strict=True)


def surface_of(troupe: Troupe, instant: Sequence[Moment]) -> Surface:
    parts = [posed(actor.model, *now) for actor, now in zip(troupe.actors, instant, strict=True)]
    if len(parts) == 1:
        return parts[0]
    positions = np.concatenate([part.positions for part in parts])
    return Surface(positions, np.concatenate([part.normals for part in parts]), troupe.paint)


def bounds(troupe: Troupe, times_s: Floats, focus: str | None = None) -> Floats:
    """(times, points, 3) that a picture must show. A close-up is of those who have the part."""
    actors = troupe.actors
    if focus is not None:
        actors = tuple(each for each in actors if each.character.humanoid is not None) or actors
    return np.hstack([outline(actor, times_s, focus) for actor in actors])


def fronts(troupe: Troupe, times_s: Floats) -> Floats:
    """(times, 3): level directions to a camera at angle 0: before one, or side-on to several."""
    if len(troupe.actors) == 1:
        return facings(troupe.actors[0], times_s)
    places = [outline(actor, times_s).mean(axis=1) for actor in troupe.actors]
    return side_on(np.stack(places, axis=1), troupe.scale_m)

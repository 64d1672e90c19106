"""The world that the agents are in: where things are, who has what, and who can see whom."""

import math
from dataclasses import dataclass, field

import numpy as np

from jostle._apps.stage.aim import BALL_RADIUS_M, Mark
from jostle._apps.stage.pathfinding import BODY_M, Footprint, Walk
from jostle._apps.stage.places import UP, apart_m, heading_to, on_floor, turn_deg, way_to
from jostle._apps.stage.prop_kinds import BALLS, size_of, top_m
from jostle._apps.stage.scene_file import PropEntry, SceneFile
from jostle._apps.stage.script import Target
from jostle._body.props.cans import CANS_AIM_M
from jostle._core.arrays import Floats
from jostle._core.directions import way_of

_FLAT = ("goal_end", "pitch", "doorway", *BALLS)  # nobody walks around these
_FRONTED = ("goal", "goal_end", "bullseye")  # unless told, these face the first of the cast
_EYES_M, _CHEST_M = 1.5, 1.25
_CORNER_OF_THE_EYE_DEG = 100.0
_CATCHES_M, _TRAPS_M, _SPOT_M = 0.6, 0.9, 0.5


@dataclass(eq=False)
class Ground:
    file: SceneFile
    places: dict[str, Floats]
    """On the floor, of the cast and the props. A thing's counts only while nobody has it."""
    holders: dict[str, str | None]
    """By prop."""
    supports: dict[str, str | None]
    """By prop, the one that it stands on."""
    headings: dict[str, float] = field(default_factory=dict)
    """Of those of the cast and the props that have turned since the scene opened."""
    seats: dict[str, str] = field(default_factory=dict)
    """Of those who sit, or are on their way to."""
    helpers: dict[str, str] = field(default_factory=dict)
    """By one who shares a load, the other."""
    sneaking: set[str] = field(default_factory=set)
    walks: dict[str, Walk] = field(default_factory=dict)
    """Those that are under way."""
    walked: dict[str, Walk] = field(default_factory=dict)
    """The last that each has finished."""
    leaving: set[str] = field(default_factory=set)
    """Those who set off in this same instant, and have yet to choose their way."""

    def place_of(self, target: Target) -> Floats:
        if not isinstance(target, str):
            assert target is not None
            return on_floor(target)
        return self.places[self.holders.get(target) or target]

    def base_of(self, name: str) -> Floats:
        """Under the middle of a prop that nobody has, on the floor or on another."""
        under = self.supports[name]
        return np.asarray(
            self.places[name] + (top_m(self.file.props[under]) if under else 0.0) * UP
        )

    def heading_of(self, name: str) -> float:
        return self.headings[name] if name in self.headings else facing_of(self.file, name)

    def held_by(self, who: Target) -> str | None:
        return next((name for name, holder in self.holders.items() if who and holder == who), None)

    def radius_m(self, name: str) -> float:
        """Of the floor that it takes up."""
        if name in self.file.cast:
            return BODY_M
        return 0.5 * max(size_of(self.file.props[name])[::2])

    def mark(self, target: Target, ball: str) -> Mark:
        kind = str(self.file.props[ball].kind)
        place, rolling = self.place_of(target), BALL_RADIUS_M[kind] * UP
        if not isinstance(target, str):
            return Mark(place + rolling, _SPOT_M, "yields")
        if target in self.file.cast:
            if kind == "football":
                return Mark(place + rolling, _TRAPS_M, "keeps")
            return Mark(place + _CHEST_M * UP, _CATCHES_M, "keeps")
        prop, facing_deg = self.file.props[target], facing_of(self.file, target)
        width_m, height_m, _ = size_of(prop)
        if prop.kind == "goal":
            return Mark(place + 0.45 * height_m * UP, 0.5 * width_m, "nets", facing_deg, height_m)
        if prop.kind == "cans":
            return Mark(place + CANS_AIM_M * UP, 0.2, "yields")
        if prop.kind == "bullseye":
            centre = place + (height_m - 0.5 * width_m) * UP + rolling[1] * way_of(facing_deg)
            return Mark(centre, 0.5 * width_m, "rebounds", facing_deg)
        if prop.kind in _FLAT:
            return Mark(place + rolling, 0.5 * width_m, "yields")
        front = way_to(place, self.place_of(ball)) * (self.radius_m(target) + rolling[1])
        centre = place + front + max(min(0.6 * height_m, _CHEST_M), rolling[1]) * UP
        return Mark(centre, 0.5 * width_m + rolling[1], "rebounds")

    def standing(self, *but: Target, over_m: float = 0.0) -> list[Footprint]:
        """What takes up the floor and is not moving, but for these, and what is this low."""
        still = (name for name in self.file.cast if name not in (*self.walks, *but))
        cast = [Footprint(self.places[name], BODY_M) for name in still]
        solids = self.solids
        tall = (name for name in solids if size_of(self.file.props[name])[1] > over_m)
        return cast + [solids[name] for name in tall if name not in but]

    def room_m(self, points: Floats, *but: Target, over_m: float = 0.0) -> float:
        """The least from these points to anything, once those who are walking have arrived."""
        ends = (walk.path[-1] for who, walk in self.walks.items() if who not in but)
        things = self.standing(*but, *self.leaving, over_m=over_m)
        things += [Footprint(end, BODY_M) for end in ends]
        return min((float(thing.gap_m(points).min()) for thing in things), default=math.inf)

    def unseen_by(self, who: str) -> set[str]:
        """Those too far off, behind a prop that is taller than the eyes, or sneaking behind it."""
        eye, reach_m = self.places[who], self.file.cast[who].sees
        walls = [
            self.footprint(name)
            for name, prop in self.file.props.items()
            if prop.kind in ("box", "crate", "shelves", None) and size_of(prop)[1] > _EYES_M
        ]
        return {
            other
            for other in self.file.cast
            if apart_m(eye, self.places[other]) > reach_m
            or any(wall.is_across(eye, self.places[other]) for wall in walls)
            or (other in self.sneaking and other != who and self._is_behind(who, other))
        }

    def _is_behind(self, who: str, other: str) -> bool:
        towards_deg = heading_to(self.places[who], self.places[other])
        return abs(turn_deg(self.heading_of(who), towards_deg)) > _CORNER_OF_THE_EYE_DEG

    def footprint(self, name: str) -> Footprint:
        prop = self.file.props[name]
        (width_m, _, depth_m), heading_deg = size_of(prop), self.heading_of(name)
        behind = 0.5 * depth_m * way_of(heading_deg) * (prop.kind == "goal")
        halves_m = (0.5 * width_m, 0.5 * depth_m)
        return Footprint(self.places[name] - behind, 0.0, halves_m, heading_deg)

    @property
    def solids(self) -> dict[str, Footprint]:
        """Of the props that nobody can walk through."""
        return {
            name: self.footprint(name)
            for name, prop in self.file.props.items()
            if not (prop.kind in _FLAT or self.holders[name] or self.supports[name])
        }


def ground_of(file: SceneFile) -> Ground:
    """As the scene opens."""
    holders: dict[str, str | None] = dict.fromkeys(file.props)
    holders |= {member.has: who for who, member in file.cast.items() if member.has}
    places = {name: on_floor(member.at) for name, member in file.cast.items()}
    for name, prop in file.props.items():
        is_in_the_middle = "at" not in prop.model_fields_set
        places[name] = on_floor(file.props[prop.on].at if prop.on and is_in_the_middle else prop.at)
    return Ground(file, places, holders, {name: prop.on for name, prop in file.props.items()})


def facing_of(file: SceneFile, name: str) -> float:
    """The heading of a character or a prop as the scene opens."""
    entry, ground = file.cast.get(name) or file.props[name], ground_of(file)
    facing = entry.facing
    if facing is None and isinstance(entry, PropEntry) and entry.on:
        return facing_of(file, entry.on)
    if facing is None and isinstance(entry, PropEntry) and entry.kind in _FRONTED:
        facing = next(iter(file.cast))
    return 0.0 if facing is None else heading_to(ground.places[name], ground.place_of(facing))

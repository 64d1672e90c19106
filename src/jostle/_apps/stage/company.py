"""The actors of a scene and the things that they handle, stepped together and recorded."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from jostle._api.poses import world_pose
from jostle._apps.stage.casting import Role
from jostle._apps.stage.flesh import Flesh, Hand, build_of
from jostle._apps.stage.parts import Part
from jostle._apps.stage.places import UP, on_floor, turn_deg
from jostle._apps.stage.prop_kinds import size_of
from jostle._apps.stage.rehearsal import Understudy
from jostle._apps.stage.script import Target, mistake
from jostle._apps.stage.story import Deed, Story
from jostle._apps.stage.world_state import ground_of
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.easing import FPS, frame_at, least_jerk
from jostle._core.errors import warn
from jostle._core.prop import Prop, placed
from jostle._core.scene import Shot
from jostle._core.touch import Hold
from jostle._motion.actor.actor import Actor
from jostle._motion.actor.recorder import Recorder

CLIP = "stage"
SETTLING_S = 0.8
"""For so long before the first frame they stand ready, and take hold of what they have."""

Motion = Callable[[float], Floats]
"""From the time to (4,): a thing's centre, and its heading in degrees."""


@dataclass(eq=False)
class Thing:
    """A prop, where it is now and where it has been."""

    size_m: Floats
    state: Floats
    """As a `Motion` gives it."""
    track: list[Floats] = field(default_factory=list)
    _motion: Motion | None = None
    _lag: tuple[Floats, float, float] = field(default_factory=lambda: (np.zeros(4), 0.0, 1.0))

    @property
    def centre(self) -> Floats:
        return self.state[:3]

    def go(self, motion: Motion, time_s: float, within_s: float = 0.25) -> float:
        """Move in this way from now on, without a jump. Gives how far it is from doing so."""
        off = self.state - motion(time_s)
        off[3] = turn_deg(0.0, off[3])
        self._motion, self._lag = motion, (off * bool(within_s), time_s, within_s or 1.0)
        return float(np.linalg.norm(off[:3]))

    def step(self, time_s: float) -> None:
        if self._motion is not None:
            off, since_s, within_s = self._lag
            self.state = self._motion(time_s)
            if time_s < since_s + within_s:
                self.state = self.state + off * (1.0 - least_jerk((time_s - since_s) / within_s))


class Company:
    def __init__(
        self,
        story: Story,
        roles: Mapping[str, Role],
        parts: Mapping[str, Part],
        shot: Shot,
        models: Mapping[str, Prop],
    ) -> None:
        self.story, self.roles, self.parts, self.shot = story, roles, parts, shot
        self.file, ground = story._play.file, ground_of(story._play.file)
        self.models, self.furniture = models, _furniture_of(story, models)
        self.actors = {
            who: Actor(
                roles[who].body,
                at=on_floor(member.at),
                heading_deg=parts[who].heading_at(0.0),
                seed=number,
                world=self.furniture,
                springs=False,
            )
            for number, (who, member) in enumerate(self.file.cast.items())
        }
        self.poses = {who: actor.step(0.0) for who, actor in self.actors.items()}
        self.things = {}
        for name, prop in self.file.props.items():
            size_m = np.array(size_of(prop))
            centre = ground.base_of(name) + 0.5 * size_m[1] * UP
            self.things[name] = Thing(size_m, np.append(centre, ground.heading_of(name)))
        self.holds: dict[str, list[Hold]] = {who: [] for who in roles}
        self.places: dict[str, list[Floats]] = {who: [] for who in roles}
        """On the floor, at each frame."""
        self.afterwards: list[Callable[[Mapping[str, Character]], object]] = []
        """What is worked out from the finished recording."""
        self._events: dict[int, list[Callable[[float], object]]] = defaultdict(list)
        self._hands: dict[tuple[str, str], Hand] = {}
        self._flesh = {who: Flesh(actor) for who, actor in self.actors.items()}
        self.builds = {who: build_of(each, self._flesh[who]) for who, each in self.actors.items()}
        self.understudy = cache(lambda who: Understudy(roles[who].body))

    def at(self, time_s: float, happen: Callable[[float], object]) -> None:
        """Once everyone has been stepped to this time."""
        self._events[round(time_s * FPS)].append(happen)

    def part(self, who: str, name: str) -> Floats:
        """Where a joint or a place on the skin now is."""
        return world_pose(self.actors[who].character, self.poses[who], name).translations

    def hand(self, who: str, side: str = "right") -> Hand:
        if (who, side) not in self._hands:
            self._hands[who, side] = self._flesh[who].hand(side)
        return self._hands[who, side]

    def sight(self, target: Target) -> Floats:
        """The point that is looked at."""
        if not isinstance(target, str):
            assert target is not None
            return on_floor(target)
        if target in self.actors:
            return self.actors[target].eyes
        thing = self.things[target]
        height_m = thing.size_m[1]
        return np.asarray(thing.centre + (min(0.75 * height_m, 1.3) - 0.5 * height_m) * UP)

    def warn(self, deed: Deed, cause: str, remedy: str) -> None:
        warn(str(mistake(self.story._play.lines, deed.step.place, cause, remedy)))

    def record(self, progress: Callable[[float], None]) -> dict[str, Character]:
        """Each character, with what it did as its default clip."""
        recorders = {who: Recorder(each.character, fps=FPS) for who, each in self.actors.items()}
        last = max(frame_at(self.story.duration_s), 2)
        for frame in range(-frame_at(SETTLING_S), last + 1):
            time_s = frame / FPS
            activities = {
                w: self.parts[w].activity(time_s, a.place) for w, a in self.actors.items()
            }
            for who, actor in self.actors.items():
                self.poses[who] = actor.step(1.0 / FPS, activities[who])
            self._hands.clear()
            for thing in self.things.values():
                thing.step(time_s)
            for happen in self._events.pop(frame, ()):
                happen(time_s)
            if frame < 0:
                continue
            for who, actor in self.actors.items():
                recorders[who].add(self.poses[who])
                self.places[who].append(actor.place)
            for thing in self.things.values():
                thing.track.append(thing.state)
            if frame % FPS == 0:
                progress(frame / last)
        cast = {who: recorder.character(CLIP) for who, recorder in recorders.items()}
        for finish in self.afterwards:
            finish(cast)
        return cast


def _furniture_of(story: Story, models: Mapping[str, Prop]) -> dict[str, Prop]:
    """What is sat on or has things put on it and never moves, in its place."""
    ground = ground_of(story._play.file)
    handled = {deed.thing for deed in story._deeds}
    used = {deed.step.target for deed in story._deeds if deed.thing or deed.seat is not None}
    used |= {under for name, under in ground.supports.items() if name in handled}
    return {
        name: placed(models[name], ground.base_of(name), quat.about(UP, ground.heading_of(name)))
        for name in ground.solids
        if name in used - handled and name in models
    }

"""What happened in a scene, and why. It is the same whatever the bodies."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from jostle._apps.stage.aim import Flight
from jostle._apps.stage.pathfinding import Walk
from jostle._apps.stage.places import on_floor
from jostle._apps.stage.repertoire import MOVES
from jostle._apps.stage.script import Play, Step, files_of
from jostle._core.arguments import checked
from jostle._core.arrays import Floats
from jostle._io.atomic import FilePath, guarding, write_whole
from jostle._io.members import file_and_member
from jostle._io.preflight import check_output
from jostle.agents import Event

TRACE_VERSION = 1


@dataclass(eq=False)
class Deed:
    """A step as it was done. Until the story is over, its later times are only planned."""

    who: str
    step: Step
    start_s: float
    commit_s: float
    resolve_s: float
    end_s: float
    aim: Floats | None
    """Where the target is, or for a move what to face after it."""
    places: Mapping[str, Floats]
    """Of the whole cast, as it begins."""
    seen_by: tuple[str, ...]
    ball: str | None = None
    flight: Flight | None = None
    walk: Walk | None = None
    """Its path in time. It may wait for another to pass before it sets off."""
    approaches: bool = False
    """It prepares, as by a walk up to the target, and the step itself comes next."""
    cancelled_s: float | None = None
    success: bool = True
    act: int = 0
    thing: str | None = None
    """That changes hands, is picked up or is put down, from or at `aim`."""
    seat: Floats | None = None
    """The middle of the top that it sits down on."""
    reels_to: Floats | None = None
    """Where a shove leaves its target."""
    instead: str | None = None
    """The move that it is, where that only prepares for its step."""
    says: str | None = None
    helps: bool = False
    """The step is another's, with whom it shares a load."""

    @property
    def path(self) -> list[Floats]:
        """Where the actor goes, from where it stood. One place if it stays."""
        return self.walk.path if self.walk else [self.places[self.who]]

    @property
    def kind(self) -> str:
        if self.instead:
            return self.instead
        if self.approaches:
            return "walk" if self.ball is None else "dribble"
        return self.step.manner.kind

    @property
    def partner(self) -> str | None:
        """The target, if that is a character."""
        target = self.step.target
        return target if isinstance(target, str) and target in self.places else None

    @property
    def is_staged(self) -> bool:
        return self.kind not in MOVES

    @property
    def said_s(self) -> float:
        """When its words have been read."""
        return self.resolve_s if self.kind == "speak" else self.start_s + self.step.speaking_s

    @property
    def is_announced(self) -> bool:
        return self.is_staged and self.step.entry.announced

    @property
    def done(self) -> bool:
        return self.cancelled_s is None


@dataclass(frozen=True, eq=False)
class Story:
    """A scene played by its agents, with no animation."""

    name: str
    seed: int
    condition: str
    duration_s: float
    events: tuple[Event, ...]
    """The trace. Only those of the kind "show" differ between conditions."""
    unfinished: tuple[str, ...]
    """For each script that did not reach its end, the line and what it was waiting for."""
    _play: Play = field(repr=False)
    _deeds: tuple[Deed, ...] = field(repr=False)
    _winds_up: bool = field(repr=False)

    @property
    def about(self) -> str:
        """What the scene file says of itself."""
        return self._play.file.about

    def __str__(self) -> str:
        """One line for each thing that happened, with its reason."""
        moves = {deed.act for deed in self._deeds if not deed.is_staged}
        quiet = {"sense", "moving", "follow_through", "done"}
        quiet |= {"show"} if self.condition == "full" else set()
        lines = [
            str(event)
            for event in self.events
            if (event.name if event.kind == "stage" else event.kind) not in quiet
            and not (event.kind == "stage" and event.act in moves)
        ]
        return "\n".join([*lines, *self.unfinished])

    def _shows_wind_up(self, deed: Deed) -> bool:
        return self._winds_up and deed.is_announced

    def _place_of(self, who: str, time_s: float) -> Floats:
        """On the floor, as the story has it."""
        place = on_floor(self._play.file.cast[who].at)
        for deed in (each for each in self._deeds if each.start_s <= time_s):
            if deed.who == who and deed.walk:
                place = deed.walk.at(time_s)
            elif deed.reels_to is not None and deed.partner == who and deed.done:
                place = deed.reels_to if time_s > deed.resolve_s else place
        return place

    def as_json(self) -> dict[str, Any]:
        return {
            "version": TRACE_VERSION,
            "scene": self.name,
            "seed": self.seed,
            "condition": self.condition,
            "duration_s": self.duration_s,
            "events": [asdict(each) for each in self.events],
            "unfinished": list(self.unfinished),
        }

    @checked
    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Write the trace as JSON, whole or not at all. `overwrite` is as for `jostle.save`."""
        files = [file_and_member(name)[0] for name in files_of(self._play)]
        with guarding(overwrite=overwrite):
            check_output(path, [self._play.lines.path, *files], "trace")
            write_whole(path, (json.dumps(self.as_json(), indent=1) + "\n").encode(), "trace")

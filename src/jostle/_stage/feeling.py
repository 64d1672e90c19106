"""Signals and emotions as cues, fitted round what the body has to do, and turned to be seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from jostle._motion.acting.cues import Cue, Face, Gesture, Stages, Target, Track, points_of
from jostle._rig.arrays import Floats
from jostle._rig.scene import Shot
from jostle._stage.camera import opened
from jostle._stage.casting import Role
from jostle._stage.doing import Part, spliced
from jostle._stage.ground import facing_of
from jostle._stage.places import heading_to, on_floor, turn_deg, way_of
from jostle._stage.repertoire import MEETINGS
from jostle._stage.showing import FEELING_S, Showing
from jostle._stage.story import Story

PLAIN = 0.3
"""The intensity from which a feeling is more than a look."""
_SHORTEST_S, _TURNING_S = 0.85, 0.65
_WORTH_TURNING_DEG, _BACK_TURNED_DEG = 40.0, 100.0
_AIMED = ("anger", "fear", "happy_for", "sorry_for")


@dataclass(frozen=True, eq=False)
class Expressed:
    cues: list[Cue]
    showings: list[Showing]
    """At the times at which they are played."""


def opening_heading(story: Story, who: str, shot: Shot) -> float:
    member = story._play.file.cast[who]
    if member.facing is None:
        return shot.angle_deg
    heading_deg = facing_of(story._play.file, who)
    return heading_deg if member.has else opened(heading_deg, shot)


def expressed(
    story: Story,
    who: str,
    role: Role,
    part: Part,
    showings: Sequence[Showing],
    sights: Mapping[str, Target],
    shot: Shot,
) -> Expressed:
    """`sights` has every character's head and every prop."""
    turner = _Turner(story, who, part, sights, shot)
    signals = [(each.start_s, each.end_s) for each in showings if not each.is_emotion]
    cues: list[Cue] = []
    timed = []
    for showing in showings:
        name, strength = showing.event.name, min(showing.event.value, 1.0)
        aim = _aim(showing, sights)
        if not showing.is_emotion:
            timed.append(showing)
            cues.append(_cue(role, name, showing.start_s, showing.end_s, 1.0, aim))
            continue
        start_s, end_s = _room(showing, showings, [*part.busy, *signals], story.duration_s)
        is_whole = strength >= PLAIN and end_s - start_s >= _SHORTEST_S
        if is_whole and showing.event.change >= 0:
            if end_s - start_s >= _SHORTEST_S + _TURNING_S and turner.to_be_seen(start_s, aim):
                start_s += _TURNING_S
            cues.append(_cue(role, name, start_s, end_s, strength, aim))
            timed.append(replace(showing, end_s=end_s))
        else:
            start_s = showing.end_s
            timed.append(showing)
        if start_s > showing.start_s + 0.2:
            stages = Stages(showing.start_s, showing.start_s, showing.start_s, start_s)
            cues.append(Gesture(name, stages, strength, quiet=True))
    return Expressed([*cues, *turner.turns()], timed)


def _aim(showing: Showing, sights: Mapping[str, Target]) -> Target | None:
    name, target = showing.event.name, showing.towards
    refuses = name == "reject" and showing.event.target is None
    if target is None or refuses or (showing.is_emotion and name not in _AIMED):
        return None
    return sights[target] if isinstance(target, str) else on_floor(target)


def _cue(
    role: Role, name: str, start_s: float, end_s: float, strength: float, aim: Target | None
) -> Cue:
    if bound := role.clips.get(name):
        return spliced(bound, start_s, end_s + 0.4)
    return Gesture(name, Stages(start_s, start_s, start_s, end_s), strength, aim)


def _room(
    showing: Showing, all: Sequence[Showing], busy: Sequence[tuple[float, float]], last_s: float
) -> tuple[float, float]:
    """The span in which the whole body can show a feeling. One about an outcome waits its turn."""
    start_s, end_s = showing.start_s, showing.end_s
    for from_s, until_s in sorted(busy):
        if from_s < start_s + _SHORTEST_S and until_s > start_s:
            start_s = until_s
    if showing.event.success is not None:
        later = [s for s in all if s.is_emotion and s.start_s > showing.start_s]
        next_s = min((s.start_s for s in later if s.event.value >= PLAIN), default=last_s - 0.4)
        end_s = max(end_s, min(start_s + FEELING_S, next_s))
    return start_s, min([end_s, *(from_s for from_s, _ in busy if from_s > start_s)])


class _Turner:
    """Turns on the spot that no deed asks for: to whoever is acting, and to the audience."""

    def __init__(
        self, story: Story, who: str, part: Part, sights: Mapping[str, Target], shot: Shot
    ) -> None:
        self.head, self.shot, self.cues = sights[who], shot, list[Cue]()
        self.headings = [(-1.0, opening_heading(story, who, shot)), *part.headings]
        for deed in story._deeds:
            time_s = (deed.start_s if story._winds_up else deed.commit_s) + 0.3
            meets = deed.kind in MEETINGS and deed.partner == who
            is_free = not any(a - 1.0 < time_s < b for a, b in part.busy)
            is_shown = deed.done or story._winds_up
            if deed.is_staged and who in deed.seen_by and is_free and is_shown and not meets:
                self._turn(time_s, opened(heading_to(self._at(time_s), deed.path[0]), shot))

    def to_be_seen(self, time_s: float, aim: Target | None) -> bool:
        """Turn if the audience would see only a back, or the one it is meant for would."""
        heading_deg = self._heading(time_s)
        wanted_deg = heading_deg
        if aim is not None:
            wanted_deg = heading_to(self._at(time_s), points_of(aim, time_s))
        wanted_deg = opened(wanted_deg, self.shot)
        if aim is None:
            wanted_deg = opened(wanted_deg, self.shot)
        away_deg = abs(turn_deg(self.shot.angle_deg, heading_deg))
        is_needed = away_deg > _BACK_TURNED_DEG or abs(turn_deg(heading_deg, wanted_deg)) > 60.0
        return is_needed and self._turn(time_s, wanted_deg)

    def turns(self) -> list[Cue]:
        return self.cues

    def _at(self, time_s: float) -> Floats:
        assert isinstance(self.head, Track)
        return np.asarray(points_of(self.head, time_s))

    def _heading(self, time_s: float) -> float:
        return max(each for each in self.headings if each[0] <= time_s)[1]

    def _turn(self, time_s: float, heading_deg: float) -> bool:
        if abs(turn_deg(self._heading(time_s), heading_deg)) < _WORTH_TURNING_DEG:
            return False
        self.cues.append(Face(time_s, self._at(time_s) + 5.0 * way_of(heading_deg)))
        self.headings.append((time_s, heading_deg))
        return True

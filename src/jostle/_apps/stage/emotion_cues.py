"""Signals and emotions as cues, fitted round what the body has to do, and turned to be seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from jostle._apps.stage.action_cues import Part, spliced
from jostle._apps.stage.camera import opened
from jostle._apps.stage.casting import Role
from jostle._apps.stage.displays import FEELING_S, Display
from jostle._apps.stage.places import heading_to, on_floor, turn_deg
from jostle._apps.stage.repertoire import MEETINGS
from jostle._apps.stage.story import Story
from jostle._apps.stage.world_state import facing_of
from jostle._core.arrays import Floats
from jostle._core.directions import way_of
from jostle._core.scene import Shot
from jostle._motion.acting.cues import Cue, Face, Gesture, Stages, Target, points_of

PLAIN = 0.3
"""The intensity from which a feeling is more than a look."""
_SHORTEST_S, _TURNING_S, _EARLY_S = 0.85, 0.65, 0.45
_WORTH_TURNING_DEG, _PROFILE_DEG = 35.0, 105.0
_AIMED = ("anger", "fear", "happy_for", "sorry_for")


@dataclass(frozen=True, eq=False)
class EmotionCues:
    cues: list[Cue]
    showings: list[Display]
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
    showings: Sequence[Display],
    sights: Mapping[str, Target],
    shot: Shot,
) -> EmotionCues:
    """`sights` has every character's head and every prop."""
    turner = _Turner(story, who, part, sights[who], shot)
    showings = [each for each in showings if not _is_taken_up(each)]
    busy = [*part.busy, *((s.start_s, s.end_s) for s in showings if not s.is_emotion)]
    cues: list[Cue] = []
    timed = []
    for showing in showings:
        event, aim = showing.event, _aim(showing, sights)
        if not showing.is_emotion:
            if aim is not None:
                turner.to_signal(showing.start_s, aim)
            cues.append(_cue(role, event.name, showing.start_s, showing.end_s, 1.0, aim))
            timed.append(showing)
            continue
        start_s, end_s = _room(showing, showings, busy, story.duration_s)
        strength = min(event.value, 1.0)
        if strength >= PLAIN and end_s - start_s >= _SHORTEST_S and event.change >= 0:
            if event.success is not None and end_s - start_s >= _SHORTEST_S + _TURNING_S:
                start_s += turner.to_be_seen(start_s, aim)
            cues.append(_cue(role, event.name, start_s, end_s, strength, aim))
            first_s = showing.start_s if event.success is None else start_s
            timed.append(replace(showing, start_s=first_s, end_s=end_s))
        else:
            start_s = showing.end_s
            timed.append(showing)
        if start_s > showing.start_s + 0.2:
            stages = Stages(showing.start_s, showing.start_s, showing.start_s, start_s)
            cues.append(Gesture(event.name, stages, strength, quiet=True))
    return EmotionCues([*cues, *turner.cues], timed)


def _is_taken_up(showing: Display) -> bool:
    """The yes to a high five is the other hand going up."""
    deed, event = showing.deed, showing.event
    is_yes = event.name == "thumbs_up" and deed is not None and deed.kind == "high_five"
    return is_yes and deed is not None and deed.done and deed.partner == event.agent


def _aim(showing: Display, sights: Mapping[str, Target]) -> Target | None:
    name, target = showing.event.name, showing.towards
    refuses = name == "reject" and showing.event.target is None
    if target is None or refuses or name == "wave" or (showing.is_emotion and name not in _AIMED):
        return None
    return sights[target] if isinstance(target, str) else on_floor(target)


def _cue(
    role: Role, name: str, start_s: float, end_s: float, strength: float, aim: Target | None
) -> Cue:
    if bound := role.clips.get(name):
        return spliced(bound, start_s, end_s)
    return Gesture(name, Stages(start_s, start_s, start_s, end_s), strength, aim)


def _room(
    showing: Display, others: Sequence[Display], busy: Sequence[tuple[float, float]], last_s: float
) -> tuple[float, float]:
    """The span in which the whole body can show a feeling. One about an outcome waits its turn."""
    start_s, end_s = showing.start_s, showing.end_s
    for from_s, until_s in sorted(busy):
        if from_s < start_s + _SHORTEST_S and until_s > start_s:
            start_s = until_s
    if showing.event.success is not None:
        later = [s for s in others if s.is_emotion and s.start_s > showing.start_s]
        next_s = min((s.start_s for s in later if s.event.value >= PLAIN), default=last_s - 0.4)
        end_s = max(end_s, min(start_s + FEELING_S, next_s))
    return start_s, min([end_s, *(from_s for from_s, _ in busy if from_s > start_s)])


class _Turner:
    """Turns on the spot that no deed asks for: to whoever is acting, and to the audience."""

    def __init__(self, story: Story, who: str, part: Part, head: Target, shot: Shot) -> None:
        self.head, self.shot, self.busy, self.cues = head, shot, part.busy, list[Cue]()
        self.headings = [(-1.0, opening_heading(story, who, shot)), *part.headings]
        for deed in story._deeds:
            time_s = (deed.start_s if story._winds_up else deed.commit_s) + 0.3
            meets = deed.kind in MEETINGS and deed.partner == who
            is_free = not any(a - 1.0 < time_s < b for a, b in part.busy)
            is_shown = deed.done or story._winds_up
            if deed.is_staged and who in deed.seen_by and is_free and is_shown and not meets:
                self._turn(time_s, opened(heading_to(self._at(time_s), deed.path[0]), shot))

    def to_be_seen(self, time_s: float, aim: Target | None) -> float:
        """Turn to whom a feeling is for, or else to the audience. Gives the time lost."""
        wanted_deg = self._heading(time_s)
        free_s = max([time_s - _EARLY_S, *(b for a, b in self.busy if a < time_s)])
        if aim is not None:
            wanted_deg = heading_to(self._at(time_s), points_of(aim, time_s))
        elif (
            free_s > time_s - 0.2 and abs(turn_deg(self.shot.angle_deg, wanted_deg)) < _PROFILE_DEG
        ):
            return 0.0
        else:
            wanted_deg = opened(wanted_deg, self.shot)
        if self._turn(min(free_s, time_s), opened(wanted_deg, self.shot)):
            return min(free_s, time_s) + _TURNING_S - time_s
        return 0.0

    def to_signal(self, time_s: float, aim: Target) -> None:
        """No arm points behind the back, so turn if the feet are free."""
        wanted_deg = heading_to(self._at(time_s), points_of(aim, time_s))
        is_free = not any(a - _TURNING_S < time_s < b for a, b in self.busy)
        if is_free and abs(turn_deg(self._heading(time_s), wanted_deg)) > _PROFILE_DEG:
            self._turn(time_s, opened(wanted_deg, self.shot))

    def _at(self, time_s: float) -> Floats:
        return points_of(self.head, time_s)

    def _heading(self, time_s: float) -> float:
        return max(each for each in self.headings if each[0] <= time_s)[1]

    def _turn(self, time_s: float, heading_deg: float) -> bool:
        if abs(turn_deg(self._heading(time_s), heading_deg)) < _WORTH_TURNING_DEG:
            return False
        self.cues.append(Face(time_s, self._at(time_s) + 5.0 * way_of(heading_deg)))
        self.headings.append((time_s, heading_deg))
        return True

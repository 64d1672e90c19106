"""Signals and emotions, fitted round what the body has to do, and turned to be seen."""

from collections.abc import Sequence
from dataclasses import replace

from jostle._apps.stage.camera import opened
from jostle._apps.stage.company import Company
from jostle._apps.stage.displays import FEELING_S, Display, showings_of
from jostle._apps.stage.places import heading_to, turn_deg
from jostle._apps.stage.repertoire import MEETINGS
from jostle._apps.stage.script import Target
from jostle._apps.stage.story import Story
from jostle._apps.stage.world_state import facing_of
from jostle._core.scene import Shot

PLAIN = 0.3
"""The intensity from which a feeling is more than a look."""
_SHORTEST_S, _TURNING_S, _EARLY_S = 0.85, 0.65, 0.45
_WORTH_TURNING_DEG, _PROFILE_DEG = 35.0, 105.0
_AIMED = ("anger", "fear", "happy_for", "sorry_for")


def opening_heading(story: Story, who: str, shot: Shot) -> float:
    member = story._play.file.cast[who]
    if member.facing is None:
        return shot.angle_deg
    heading_deg = facing_of(story._play.file, who)
    return heading_deg if member.has else opened(heading_deg, shot)


def express(company: Company, who: str) -> list[Display]:
    """Add them to its part. Gives them at the times at which they are played."""
    story, part, turner = company.story, company.parts[who], _Turner(company, who)
    showings = [each for each in showings_of(story, who) if not _is_taken_up(each)]
    busy = [*part.busy, *((s.start_s, s.end_s) for s in showings if not s.is_emotion)]
    timed = []

    def show(name: str, start_s: float, end_s: float, strength: float, aim: Target) -> None:
        if bound := company.roles[who].clips.get(name):
            part.play(bound, start_s, end_s)
        else:
            sight = None if aim is None else lambda: company.sight(aim)
            part.gesture(start_s, end_s, name, intensity=strength, aim=sight)

    for showing in showings:
        event, aim = showing.event, _aim(showing)
        if not showing.is_emotion:
            if aim is not None:
                turner.to_signal(showing.start_s, aim)
            show(event.name, showing.start_s, showing.end_s, 1.0, aim)
            timed.append(showing)
            continue
        start_s, end_s = _room(showing, showings, busy, story.duration_s)
        strength = min(event.value, 1.0)
        if strength >= PLAIN and end_s - start_s >= _SHORTEST_S and event.change >= 0:
            if _is_outcome(showing) and end_s - start_s >= _SHORTEST_S + _TURNING_S:
                start_s += turner.to_be_seen(start_s, aim)
            show(event.name, start_s, end_s, strength, aim)
            first_s = start_s if _is_outcome(showing) else showing.start_s
            timed.append(replace(showing, start_s=first_s, end_s=end_s))
        else:
            start_s = showing.end_s
            timed.append(showing)
        if start_s > showing.start_s + 0.2:
            part.gesture(showing.start_s, start_s, event.name, intensity=strength, quiet=True)
    return timed


def _is_outcome(showing: Display) -> bool:
    """Whether it is about an act that has resolved, or about news."""
    return showing.event.success is not None or showing.deed is None


def _is_taken_up(showing: Display) -> bool:
    """The yes to a high five is the other hand going up."""
    deed, event = showing.deed, showing.event
    is_yes = event.name == "thumbs_up" and deed is not None and deed.kind == "high_five"
    return is_yes and deed is not None and deed.done and deed.partner == event.agent


def _aim(showing: Display) -> Target:
    name, target = showing.event.name, showing.towards
    refuses = name == "reject" and showing.event.target is None
    if target is None or refuses or name == "wave" or (showing.is_emotion and name not in _AIMED):
        return None
    return target if isinstance(target, str) else (target[0], target[-1])


def _room(
    showing: Display, others: Sequence[Display], busy: Sequence[tuple[float, float]], last_s: float
) -> tuple[float, float]:
    """The span in which the whole body can show a feeling. One about an outcome waits its turn."""
    start_s, end_s = showing.start_s, showing.end_s
    for from_s, until_s in sorted(busy):
        if from_s < start_s + _SHORTEST_S and until_s > start_s:
            start_s = until_s
    if _is_outcome(showing):
        later = [s for s in others if s.is_emotion and s.start_s > showing.start_s]
        next_s = min((s.start_s for s in later if s.event.value >= PLAIN), default=last_s - 0.4)
        end_s = max(end_s, min(start_s + FEELING_S, next_s))
    return start_s, min([end_s, *(from_s for from_s, _ in busy if from_s > start_s)])


class _Turner:
    """Turns on the spot that no deed asks for: to whoever is acting, and to the audience."""

    def __init__(self, company: Company, who: str) -> None:
        self.company, self.who, self.shot = company, who, company.shot
        self.part, story = company.parts[who], company.story
        for deed in story._deeds:
            winds_up = story._shows_wind_up(deed)
            time_s = (deed.start_s if winds_up else deed.commit_s) + 0.3
            meets = deed.kind in (*MEETINGS, "take") and deed.partner == who
            is_free = not any(a - 1.0 < time_s < b for a, b in self.part.busy)
            is_shown = (deed.done or winds_up) and who in deed.seen_by
            if deed.is_announced and is_free and is_shown and not meets:
                self._turn(time_s, opened(self._towards(deed.who, time_s), self.shot))

    def to_be_seen(self, time_s: float, aim: Target) -> float:
        """Turn to whom a feeling is for, or else to the audience. Gives the time lost."""
        wanted_deg = self.part.heading_at(time_s)
        free_s = max([time_s - _EARLY_S, *(b for a, b in self.part.busy if a < time_s)])
        if aim is not None:
            wanted_deg = self._towards(aim, time_s)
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
        wanted_deg = self._towards(aim, time_s)
        is_free = not any(a - _TURNING_S < time_s < b for a, b in self.part.busy)
        if is_free and abs(turn_deg(self.part.heading_at(time_s), wanted_deg)) > _PROFILE_DEG:
            self._turn(time_s, opened(wanted_deg, self.shot))

    def _towards(self, aim: Target, time_s: float) -> float:
        story = self.company.story
        is_someone = isinstance(aim, str) and aim in self.company.actors
        there = story._place_of(str(aim), time_s) if is_someone else self.company.sight(aim)
        return heading_to(story._place_of(self.who, time_s), there)

    def _turn(self, time_s: float, heading_deg: float) -> bool:
        if abs(turn_deg(self.part.heading_at(time_s), heading_deg)) < _WORTH_TURNING_DEG:
            return False
        self.part.headings.append((time_s, heading_deg))
        return True

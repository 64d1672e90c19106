"""The signals and emotions that a story puts on show, each with a time to be seen in."""

from dataclasses import dataclass, replace

from jostle._apps.stage.story import Deed, Story
from jostle.agents import EMOTIONS, Event

FEELING_S = 2.1
_SIGNAL_S, _LONGEST_S, _LONGEST_WAIT_S = 1.6, 3.6, 5.0
_LEAST_S = 0.9  # of a signal or a start, before the next takes over
_BEFORE_STROKE_S = 0.6
_PROSPECTS = ("hope", "fear", "excitement")


@dataclass(frozen=True, eq=False)
class Display:
    event: Event
    start_s: float
    end_s: float
    why: str
    deed: Deed | None
    """That it is about."""

    @property
    def is_emotion(self) -> bool:
        return self.event.name in EMOTIONS

    @property
    def towards(self) -> str | tuple[float, ...] | None:
        """An answer with no aim of its own is made to the actor."""
        if self.event.target is None and self.deed and self.deed.who != self.event.agent:
            return None if self.is_emotion else self.deed.who
        return self.event.target


def showings_of(story: Story, who: str) -> list[Display]:
    """In order of time. A new emotion ends the last, as a new signal does."""
    causes = {event.id: event for event in story.events}
    deeds = {deed.act: deed for deed in story._deeds}
    shown: list[Display] = []
    for event in story.events:
        if event.kind != "show" or event.agent != who:
            continue
        cause, deed = causes[event.cause or event.id], deeds.get(event.act or 0)
        why = cause.why if story.condition != "random" else "it is drawn at random"
        if story.condition == "misguided":
            why += f"; shown {event.time_s - cause.time_s:.1f} s late"
        new = Display(event, event.time_s, event.time_s + _length_s(event, deed), why, deed)
        alike = [i for i, each in enumerate(shown) if each.is_emotion == new.is_emotion]
        if alike:
            last = shown[alike[-1]]
            if _goes_on(last, new):
                shown[alike[-1]] = replace(last, end_s=new.end_s)
                continue
            is_let_finish = last.event.name == "surprise" or not last.is_emotion
            late_s = last.start_s + _LEAST_S * is_let_finish - new.start_s
            if late_s > 0:
                new = replace(new, start_s=new.start_s + late_s, end_s=new.end_s + late_s)
            if not new.is_emotion or event.value >= 0.5 * last.event.value or event.change < 0:
                shown[alike[-1]] = replace(last, end_s=min(last.end_s, new.start_s))
        shown.append(new)
    return sorted(
        (replace(s, end_s=min(s.end_s, story.duration_s)) for s in shown if s.end_s > s.start_s),
        key=lambda each: each.start_s,
    )


def _goes_on(last: Display, new: Display) -> bool:
    is_alike = last.event.name == new.event.name and abs(last.event.value - new.event.value) < 0.15
    return is_alike and new.is_emotion and last.deed is new.deed and new.start_s <= last.end_s


def _length_s(event: Event, deed: Deed | None) -> float:
    usual_s = FEELING_S if event.name in EMOTIONS else _SIGNAL_S
    if deed is None or event.time_s >= (deed.cancelled_s or deed.resolve_s) - 1e-6:
        return usual_s
    # What is shown while a matter is open lasts until it is settled.
    if event.name in _PROSPECTS:
        return min((deed.cancelled_s or deed.resolve_s) + 0.4 - event.time_s, _LONGEST_WAIT_S)
    if event.name in EMOTIONS:
        return usual_s
    until_s = deed.cancelled_s or deed.commit_s - _BEFORE_STROKE_S * (event.agent == deed.who)
    if event.agent == deed.who:
        return min(max(until_s - event.time_s, 0.5), _LONGEST_S)
    return min(max(until_s - event.time_s, _SIGNAL_S), 1.9)

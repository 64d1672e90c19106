"""A character's part of the trace, as the viewer draws it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from jostle._apps.stage.displays import Display
from jostle._apps.stage.story import Story
from jostle._core.events import Curve, Event, Kind, Timeline

_SPANS: dict[str, Kind] = {
    "interruptible": "interruptible",
    "uninterruptible": "uninterruptible",
    "follow_through": "follow_through",
}


def timeline_of(story: Story, who: str, showings: Sequence[Display]) -> Timeline:
    """Stages and confidence as they happened; signals and emotions as they are shown."""
    shown = [
        Event(
            "emotion" if each.is_emotion else "signal",
            "less " * (each.event.change < 0) + each.event.name.replace("_", " "),
            each.start_s,
            max(each.end_s, each.start_s),
            each.why,
            min(each.event.value, 1.0),
        )
        for each in showings
    ]
    events = sorted([*_stages(story, who), *shown], key=lambda each: each.start_s)
    return Timeline(tuple(events), tuple(_confidence(story, who)))


def _stages(story: Story, who: str) -> Iterator[Event]:
    for deed in (each for each in story._deeds if each.who == who):
        if deed.says:
            yield Event("caption", f"{who}: {deed.says}", deed.start_s, deed.said_s)
        own = [each for each in story.events if each.act == deed.act and each.agent == who]
        stages = [each for each in own if each.kind == "stage"]
        label = str(stages[0].action).replace("_", " ")
        if not deed.is_staged:
            yield Event("move", label, deed.start_s, deed.resolve_s, own[0].why)
            continue
        for stage, after in pairwise([*stages, stages[-1]]):
            if stage.name in _SPANS:
                yield Event(_SPANS[stage.name], label, stage.time_s, after.time_s, stage.why)
            elif stage.name != "done":
                kind: Kind = "cancelled" if stage.name == "cancelled" else "resolution"
                yield Event(kind, label, stage.time_s, stage.time_s, stage.why)


def _confidence(story: Story, who: str) -> Iterator[Curve]:
    """In the action at hand; between actions it keeps its last value."""
    staged = {deed.act for deed in story._deeds if deed.who == who and deed.is_staged}
    changes = [
        (event.time_s, event.value)
        for event in story.events
        if event.act in staged and event.agent == who and event.kind in ("decide", "confidence")
    ]
    if changes:
        steps = pairwise([*changes, (story.duration_s, 0.0)])
        points = [(t, value) for (from_s, value), (to_s, _) in steps for t in (from_s, to_s)]
        times_s, values = zip(*points, strict=True)
        yield Curve("confidence", times_s, values, story._play.personalities[who].threshold)

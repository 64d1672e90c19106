"""A replay's stages, signals, emotions, confidence and score as timelines."""

from itertools import pairwise
from typing import Final

import numpy as np

from jostle._apps.pucks.pitch import TEAMS
from jostle._apps.pucks.replay import Replay, Span
from jostle._core.events import Curve, Event, Kind, Timeline
from jostle._core.prop import needed_rows

_STAGES: Final[dict[str, Kind]] = {
    "interruptible": "interruptible",
    "uninterruptible": "uninterruptible",
    "follow_through": "follow_through",
    "moving": "move",
}
_OF_THE_MATCH = ("kick-off", "goal", "miss", "save", "interception", "full-time")
_SAME_TIME_S = 0.05


def player_timeline(replay: Replay, player: int) -> Timeline:
    told = [each for each in replay.events if each.player == player]
    told_s = np.array([each.time_s for each in told])

    def said(start_s: float, end_s: float) -> str:
        near = np.flatnonzero((told_s > start_s - _SAME_TIME_S) & (told_s < end_s))
        return "; ".join(told[i].text for i in near)

    def own(spans: tuple[Span, ...]) -> list[Span]:
        return [each for each in spans if each.player == player]

    events = []
    cancels = [each for each in told if each.kind == "cancel"]
    for stage in (each for each in own(replay.stages) if each.name in _STAGES):
        action, start_s, end_s = stage.detail, stage.start_s, stage.end_s
        why = said(start_s, end_s - _SAME_TIME_S)
        if stage.name != "follow_through" or end_s - start_s > _SAME_TIME_S:
            events.append(Event(_STAGES[stage.name], action, start_s, end_s, why))
        if stage.name == "uninterruptible":
            why = said(end_s, end_s + _SAME_TIME_S)
            events.append(Event("resolution", action, end_s, end_s, why))
        for cancel in cancels if stage.name == "interruptible" else ():
            if abs(cancel.time_s - end_s) < _SAME_TIME_S:
                events.append(Event("cancelled", action, end_s, end_s, cancel.text))
    for each in own(replay.signals):
        why = said(each.start_s, each.start_s + _SAME_TIME_S)
        events.append(Event("signal", each.name, each.start_s, each.end_s, why))
    for each in own(replay.emotions):
        events.append(
            Event("emotion", each.name, each.start_s, each.end_s, each.detail, each.strength)
        )
    return Timeline(tuple(events), (_confidence(replay, player),))


def _confidence(replay: Replay, player: int) -> Curve:
    """In points, at the frames beside a change."""
    points = np.round(100 * replay.confidences[:, player], 1)
    frames = np.flatnonzero(needed_rows(points[:, None]))
    threshold = round(100 * replay.players[player].threshold, 1)
    return Curve("confidence", (frames / replay.fps).tolist(), points[frames].tolist(), threshold)


def match_timeline(replay: Replay) -> Timeline:
    """What befell the ball, and the score as captions. With two teams they show the clock too."""
    notes = [
        Event("note", each.kind, each.time_s, each.time_s, each.text)
        for each in replay.events
        if each.kind in _OF_THE_MATCH
    ]
    has_clock = len({each.team for each in replay.players}) > 1
    seconds = np.ceil(replay.clock_s).astype(int).clip(0)
    changes = {0.0, *(each.time_s for each in replay.events if each.kind == "goal")}
    changes.update((np.flatnonzero(np.diff(seconds)) + 1) / replay.fps if has_clock else ())
    starts = sorted(each for each in changes if 0 <= each <= replay.duration_s)
    captions = []
    for start_s, end_s in pairwise([*starts, replay.duration_s]):
        red, blue = replay.score_at(start_s)
        text = f"{TEAMS[0].title()} {red} - {blue} {TEAMS[1].title()}"
        if has_clock:
            text += " | {}:{:02d}".format(*divmod(seconds[round(start_s * replay.fps)], 60))
        captions.append(Event("caption", text, start_s, end_s))
    return Timeline((*notes, *captions))

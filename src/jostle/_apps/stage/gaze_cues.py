"""Who looks at what. Eyes lead the audience: they go to whatever the beat is about."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from jostle._apps.stage.displays import Display
from jostle._apps.stage.emotion_cues import PLAIN
from jostle._apps.stage.places import UP
from jostle._apps.stage.story import Deed, Story
from jostle._motion.acting.cues import Look, Target

_NOTICING_S, _GLANCE_S, _SHORTEST_S = 0.3, 0.9, 0.25
_IDLE, _WATCHING, _MEANING, _GLANCING, _TRACKING = range(5)


class _Pull(NamedTuple):
    """Of two at once, the stronger wins, and of equals the later."""

    strength: int
    start_s: float
    end_s: float
    target: Target | None
    """None leaves the head to a gesture, or to the way ahead."""


def looks_of(
    story: Story, who: str, showings: Mapping[str, Sequence[Display]], sights: Mapping[str, Target]
) -> list[Look]:
    pulls = []
    if isinstance(facing := story._play.file.cast[who].facing, str):
        first_s = story._deeds[0].start_s + _NOTICING_S if story._deeds else story.duration_s
        pulls.append(_Pull(_IDLE, -1.0, first_s, sights[facing]))
    for deed in story._deeds:
        if deed.who == who:
            pulls += _as_actor(story, deed, showings, sights)
        elif who in deed.seen_by:
            pulls += _as_onlooker(story, deed, sights)
    for each in showings[who]:
        if each.event.value >= PLAIN and (not each.is_emotion or _is_looking_back(each)):
            target = sights.get(each.towards) if isinstance(each.towards, str) else None
            pulls.append(_Pull(_MEANING, each.start_s + 0.2 * each.is_emotion, each.end_s, target))
    return list(_strongest(pulls))


def _is_looking_back(showing: Display) -> bool:
    """While a matter is open, eyes stay on it."""
    deed = showing.deed
    return deed is None or showing.start_s >= (deed.cancelled_s or deed.resolve_s) - 1e-6


def _as_actor(
    story: Story,
    deed: Deed,
    showings: Mapping[str, Sequence[Display]],
    sights: Mapping[str, Target],
) -> Iterator[_Pull]:
    target = deed.step.target
    aim = sights[target] if isinstance(target, str) else None
    if not deed.is_staged:
        yield _Pull(_MEANING, deed.start_s, deed.resolve_s, aim)
        return
    if aim is None and deed.aim is not None:
        aim = deed.aim + 0.5 * UP
    until_s = deed.cancelled_s or deed.resolve_s
    if story._winds_up:
        yield _Pull(_MEANING, deed.start_s, until_s, aim)
    for other in deed.seen_by:
        for answer in showings[other]:
            start_s = answer.start_s + _NOTICING_S
            last_s = deed.cancelled_s + 0.2 if deed.cancelled_s else deed.commit_s - 0.6
            if answer.deed is deed and answer.event.value >= PLAIN and start_s < last_s:
                end_s = last_s if deed.cancelled_s else min(start_s + _GLANCE_S, last_s)
                yield _Pull(_GLANCING, start_s, end_s, sights[other])
    if deed.done:
        yield _Pull(_TRACKING, deed.commit_s - 0.6, deed.resolve_s + 0.25, aim)


def _as_onlooker(story: Story, deed: Deed, sights: Mapping[str, Target]) -> Iterator[_Pull]:
    if not deed.is_staged:
        if deed.walk:
            yield _Pull(_WATCHING, deed.start_s + _NOTICING_S, deed.end_s + 1.0, sights[deed.who])
        return
    if deed.done or story._winds_up:
        start_s = deed.start_s + _NOTICING_S if story._winds_up else deed.commit_s - 0.4
        end_s = deed.cancelled_s + 2.0 if deed.cancelled_s else deed.end_s + 1.5
        yield _Pull(_WATCHING, start_s, end_s, sights[deed.who])
    if deed.done and deed.ball:
        yield _Pull(_TRACKING, deed.commit_s + 0.1, deed.resolve_s + 0.55, sights[deed.ball])


def _strongest(pulls: Sequence[_Pull]) -> Iterator[Look]:
    times_s = sorted({time_s for pull in pulls for time_s in (pull.start_s, pull.end_s)})
    winners = []
    for start_s, end_s in pairwise(times_s):
        live = [pull for pull in pulls if pull.start_s <= start_s and end_s <= pull.end_s]
        winner = max(live, key=lambda pull: pull[:2], default=None)
        winners.append((winner and winner.target, start_s, end_s))
    for _, group in groupby(winners, key=lambda each: id(each[0])):
        spans = list(group)
        target, start_s, end_s = spans[0][0], spans[0][1], spans[-1][2]
        if target is not None and end_s - start_s >= _SHORTEST_S:
            yield Look(start_s, target, end_s)

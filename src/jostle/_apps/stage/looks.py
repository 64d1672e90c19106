"""Who looks at what. Eyes lead the audience: they go to whatever the beat is about."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby, pairwise
from typing import NamedTuple

from jostle._apps.stage.company import Company
from jostle._apps.stage.displays import Display
from jostle._apps.stage.errands import SITTING_S
from jostle._apps.stage.feelings import PLAIN
from jostle._apps.stage.parts import Orders
from jostle._apps.stage.places import UP
from jostle._apps.stage.planning import STOOPING_S
from jostle._apps.stage.story import Deed, Story
from jostle._core.arrays import Floats

_NOTICING_S, _GLANCE_S, _SHORTEST_S = 0.3, 0.9, 0.25
_IDLE, _WATCHING, _MEANING, _GLANCING, _TRACKING = range(5)


class _Pull(NamedTuple):
    """Of two at once, the stronger wins, and of equals the later."""

    strength: int
    start_s: float
    end_s: float
    target: str | Floats | None
    """None leaves the head to a gesture, or to the way ahead."""


def direct_eyes(company: Company, who: str, showings: Mapping[str, Sequence[Display]]) -> None:
    story, pulls = company.story, []
    if isinstance(facing := story._play.file.cast[who].facing, str):
        first_s = story._deeds[0].start_s + _NOTICING_S if story._deeds else story.duration_s
        pulls.append(_Pull(_IDLE, -1.0, first_s, facing))
    for deed in story._deeds:
        if deed.who == who:
            pulls += _as_actor(story, deed, showings)
        elif who in deed.seen_by:
            pulls += () if _slips_by(story, deed, who) else _as_onlooker(story, deed)
    for each in showings[who]:
        if each.event.value >= PLAIN and (not each.is_emotion or _is_looking_back(each)):
            target = each.towards if isinstance(each.towards, str) else None
            pulls.append(_Pull(_MEANING, each.start_s + 0.2 * each.is_emotion, each.end_s, target))
    for start_s, end_s, seen in _strongest(pulls):
        company.parts[who].during(start_s, end_s, partial(_look, company, seen))


def _look(company: Company, seen: str | Floats, _: float, orders: Orders) -> None:
    orders["look_at"] = company.sight(seen) if isinstance(seen, str) else seen


def _is_looking_back(showing: Display) -> bool:
    """While a matter is open, eyes stay on it."""
    deed = showing.deed
    return deed is None or showing.start_s >= (deed.cancelled_s or deed.resolve_s) - 1e-6


def _as_actor(
    story: Story, deed: Deed, showings: Mapping[str, Sequence[Display]]
) -> Iterator[_Pull]:
    target = deed.step.target
    aim: str | Floats | None = target if isinstance(target, str) else None
    if not deed.is_staged:
        end_s, facing = deed.resolve_s, deed.step.entry.facing
        if deed.seat is not None:
            end_s -= SITTING_S + 0.5
        elif deed.thing and deed.aim is not None:
            aim, end_s = deed.aim, end_s - 0.4 * STOOPING_S
        elif aim is None and isinstance(facing, str) and not deed.walk:
            aim = facing
        yield _Pull(_MEANING, deed.start_s, end_s, aim)
        if deed.kind == "sneak":  # with an eye on whoever must not notice
            for other in [n for n in deed.places if n != deed.who and n not in deed.seen_by][:1]:
                yield _Pull(_GLANCING, deed.start_s + 0.5, min(deed.start_s + 1.5, end_s), other)
        return
    if aim is None and deed.aim is not None:
        aim = deed.aim + 0.5 * UP
    until_s = deed.cancelled_s or deed.resolve_s
    if story._shows_wind_up(deed):
        yield _Pull(_MEANING, deed.start_s, until_s, aim)
    for other in deed.seen_by:
        for answer in showings[other]:
            start_s = answer.start_s + _NOTICING_S
            last_s = deed.cancelled_s + 0.2 if deed.cancelled_s else deed.commit_s - 0.6
            if answer.deed is deed and answer.event.value >= PLAIN and start_s < last_s:
                end_s = last_s if deed.cancelled_s else min(start_s + _GLANCE_S, last_s)
                yield _Pull(_GLANCING, start_s, end_s, other)
    if deed.done:
        yield _Pull(_TRACKING, deed.commit_s - 0.6, deed.resolve_s + 0.25, aim)


def _slips_by(story: Story, deed: Deed, who: str) -> bool:
    """A sneak is not watched by one who goes about something else meanwhile."""
    errands = (each for each in story._deeds if each.who == who and each.walk)
    return deed.kind == "sneak" and any(
        each.start_s < deed.resolve_s and deed.start_s < each.resolve_s and each.partner != deed.who
        for each in errands
    )


def _as_onlooker(story: Story, deed: Deed) -> Iterator[_Pull]:
    if not deed.is_staged:
        if deed.walk or deed.says or deed.kind == "wave":
            yield _Pull(_WATCHING, deed.start_s + _NOTICING_S, deed.end_s + 1.0, deed.who)
        return
    if deed.done or story._shows_wind_up(deed):
        start_s = deed.start_s + _NOTICING_S if story._shows_wind_up(deed) else deed.commit_s - 0.4
        end_s = deed.cancelled_s + 2.0 if deed.cancelled_s else deed.end_s + 1.5
        yield _Pull(_WATCHING, start_s, end_s, deed.who)
    if deed.done and deed.ball:
        yield _Pull(_TRACKING, deed.commit_s + 0.1, deed.resolve_s + 0.55, deed.ball)


def _strongest(pulls: Sequence[_Pull]) -> Iterator[tuple[float, float, str | Floats]]:
    times_s = sorted({time_s for pull in pulls for time_s in (pull.start_s, pull.end_s)})
    winners = []
    for start_s, end_s in pairwise(times_s):
        live = [pull for pull in pulls if pull.start_s <= start_s and end_s <= pull.end_s]
        winner = max(live, key=lambda pull: pull[:2], default=None)
        winners.append((winner and winner.target, start_s, end_s))
    for _, group in groupby(winners, key=lambda e: e[0] if isinstance(e[0], str) else id(e[0])):
        spans = list(group)
        target, start_s, end_s = spans[0][0], spans[0][1], spans[-1][2]
        if target is not None and end_s - start_s >= _SHORTEST_S:
            yield start_s, end_s, target

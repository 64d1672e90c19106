"""Each deed of a story as orders for its actor, and for whoever it is done to."""

from functools import cache

import numpy as np

from jostle._apps.stage import balls, going, meetings
from jostle._apps.stage.company import Company
from jostle._apps.stage.handling import Hands
from jostle._apps.stage.places import UP, heading_to
from jostle._apps.stage.planning import STOOPING_S
from jostle._apps.stage.repertoire import OWN
from jostle._apps.stage.story import Deed
from jostle._core.arrays import Floats

_ATOMIC_S = 0.8  # all the preparation of an action that is not announced
_KICK_S, _WINDING_S, _MOOD_S = 1.3, 3.0, 1.3
_KICKS = ("shoot", "pass")


def direct(company: Company) -> None:
    hands = Hands(company)
    balls.kick_off(company)
    for deed in company.story._deeds:
        if deed.says:
            company.parts[deed.who].gesture(
                deed.start_s, deed.said_s - 0.3, "speak", quiet=deed.kind != "speak"
            )
        if not deed.is_staged:
            _move(company, hands, deed)
        elif deed.kind == "shove":
            meetings.shove(company, deed)
        elif deed.done or company.story._shows_wind_up(deed):
            _stroke(company, hands, deed)
    hands.finish()


def _move(company: Company, hands: Hands, deed: Deed) -> None:
    name = deed.kind if deed.approaches else deed.step.entry.do
    if bound := company.roles[deed.who].clips.get(name):
        company.parts[deed.who].play(bound, deed.start_s, deed.resolve_s, None, bool(deed.walk))
    (going.go if deed.walk else going.stay)(company, deed)
    is_football = deed.ball is not None and company.file.props[deed.ball].kind == "football"
    if deed.seat is not None:
        going.sit(company, deed)
    elif is_football and deed.walk and deed.kind != "fetch":
        balls.dribble(company, deed)
    elif deed.helps or is_football:
        return
    elif deed.kind in ("fetch", "pick_up"):
        start_s = deed.resolve_s - STOOPING_S
        hands.pick_up(deed, str(deed.thing or deed.ball), start_s + 0.5 * STOOPING_S, start_s)
    elif deed.kind in ("put_down", "carry"):
        hands.put_down(deed)


def _wind_up_s(company: Company, deed: Deed, instant_s: float) -> float:
    """When the body starts on an action. A signal, or the look of a mood, comes first."""
    if not company.story._shows_wind_up(deed):
        return max(instant_s - _ATOMIC_S, deed.start_s)
    if deed.kind in _KICKS or deed.step.manner.signal:
        return max(instant_s - _KICK_S, deed.start_s)
    spare_s = max(deed.commit_s - deed.start_s - _WINDING_S, 0.0)
    return deed.start_s + min(spare_s, _MOOD_S) * (deed.kind == "throw")


def _stroke(company: Company, hands: Hands, deed: Deed) -> None:
    part, is_shown = company.parts[deed.who], company.story._shows_wind_up(deed)
    # A ball leaves at the point of no return; anything else is done when it is resolved.
    instant_s = deed.commit_s if deed.flight else deed.resolve_s
    start_s = _wind_up_s(company, deed, instant_s)
    end_s = deed.cancelled_s or instant_s + (0.6 if deed.kind in _KICKS else 0.5)
    if deed.aim is not None and (start_s < end_s or deed.kind not in _KICKS):
        turn_s = deed.start_s if is_shown else max(start_s - 0.6, deed.start_s)
        turn_s = start_s if deed.kind in _KICKS else turn_s
        part.headings.append((turn_s, heading_to(deed.path[0], deed.aim)))
    if deed.done and deed.flight:
        if deed.kind == "throw":
            hands.let_go(str(deed.ball), instant_s)
        balls.send(company, hands, deed)
    if start_s >= end_s:
        return
    part.busy.append((start_s, end_s))
    bound = company.roles[deed.who].clips.get(deed.step.entry.do)
    if bound:
        first_s = deed.start_s if is_shown else start_s
        part.busy.append(part.play(bound, first_s, deed.cancelled_s or deed.end_s, instant_s))
    if deed.thing and deed.partner:
        hands.hand_over(deed, start_s)
    elif deed.thing:
        hands.pick_up(deed, deed.thing, instant_s, start_s)
    elif deed.kind == "high_five":
        meetings.high_five(company, deed, start_s, end_s, plays_a_clip=bound is not None)
    elif not bound:
        name = deed.step.manner.gesture if deed.kind == OWN else deed.kind
        ball = company.things[str(deed.ball)] if deed.kind in _KICKS else None
        at = cache(lambda: ball.centre.copy()) if ball else None
        at_s, side = instant_s if deed.done else None, "right" if deed.ball else None
        part.gesture(start_s, end_s, name, at_s, aim=_aim(company, deed), at=at, side=side)


def _aim(company: Company, deed: Deed) -> Floats | None:
    if deed.flight and deed.done:
        return deed.flight.lands
    if deed.aim is None or deed.kind != OWN:
        return deed.aim
    if deed.partner:
        return np.asarray(deed.aim + 0.75 * company.roles[deed.partner].height_m * UP)
    return np.asarray(deed.aim + 0.6 * company.roles[deed.who].height_m * UP)

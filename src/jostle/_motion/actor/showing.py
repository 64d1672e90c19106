"""What an agent does, signals and feels, as an activity for the actor that plays it."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from jostle._agents import checks
from jostle._agents.actions import Act
from jostle._agents.agent import Agent
from jostle._core.arguments import check_type
from jostle._motion.actor.activity import Activity, Gesture, Target
from jostle._motion.actor.gestures.repertoire import GESTURES

FEELING_S = 2.1
"""How long the whole body shows an emotion. After that it is a mood."""
PROSPECTS = ("hope", "fear", "excitement")
"""These go on while a matter is open."""
AIMED = ("anger", "fear", "happy_for", "sorry_for")

_LONGEST_WAIT_S = 5.0
_NOTICING_S, _GLANCE_S, _AFTER_S = 0.3, 0.9, 0.15
_HANDLING = ("take", "pick_up", "put_down", "catch")
_NONE: Mapping[str, Any] = MappingProxyType({})


def activity_of(
    agent: Agent,
    places: Mapping[str, Target] = _NONE,
    *,
    shown_as: Mapping[str, str | None] = _NONE,
    **rest: Any,
) -> Activity:
    """The gestures, mood and gaze that show an agent now, under its world's condition.

    Args:
        agent: Of a `jostle.agents.World`.
        places: The actor or the point of each name that a target may have. A name that is not
            here is not aimed at.
        shown_as: The gesture for an action or a signal of the game's own, or None for none. By
            default it is the one of that name, or else `act` for an action, `speak` for a signal
            and none for a plain move.
        rest: Other fields of the `Activity`. Its `gestures` are added, and its `look_at` wins.
    """
    if not (type(agent) is Agent and type(places) is dict):
        check_type("activity_of", "agent", agent, Agent)
        check_type("activity_of", "places", places, Mapping[str, object])
    shown, winds_up = agent.shown, agent.world.shows_anticipation
    gestures, look_at = list[Gesture](), None
    for act in agent.acts[-2:]:
        if gesture := _doing(act, agent.time_s, places, shown_as, winds_up):
            gestures = [each for each in gestures if each.name != gesture.name] + [gesture]
    aim = _place_of(shown.target, places)
    if not gestures and aim is None:
        look_at = _watched(agent, places, winds_up)
    elif gestures and winds_up and agent.announcing:
        look_at = _answering(agent, places)
    if shown.signal and (name := _name_of(shown.signal, shown_as, "speak")):
        # An answer with no aim of its own is made to the actor. To refuse is not to point at it.
        aim = look_at if aim is None and name not in ("reject", "point") else aim
        gestures = [*(each for each in gestures if each.name != name), Gesture(name, aim=aim)]
    if shown.emotion:
        lasts_s = _LONGEST_WAIT_S if shown.emotion in PROSPECTS else FEELING_S + 0.5
        is_quiet = bool(gestures) or agent.time_s > agent._face.since_s + lasts_s
        aim = look_at if shown.emotion in AIMED else None
        gestures.append(Gesture(shown.emotion, min(shown.intensity, 1.0), aim, quiet=is_quiet))
    if rest.get("look_at") is None:
        rest["look_at"] = look_at
    return Activity(gestures=[*rest.pop("gestures", ()), *gestures], **rest)


def _name_of(own: str, shown_as: Mapping[str, str | None], default: str | None) -> str | None:
    return shown_as.get(own, own if own in GESTURES else default)


def _place_of(target: checks.Target, places: Mapping[str, Target]) -> Target | None:
    """Two numbers are a place on the floor."""
    if target is None or isinstance(target, str):
        return places.get(target or "")
    return (target[0], 0.0, target[1]) if len(target) == 2 else target if len(target) == 3 else None


def _is_seen(act: Act, winds_up: bool) -> bool:
    return act.stage != "interruptible" or (winds_up and act.intention.announced)


def _doing(
    act: Act,
    now_s: float,
    places: Mapping[str, Target],
    shown_as: Mapping[str, str | None],
    winds_up: bool,
) -> Gesture | None:
    name = _name_of(act.action.name, shown_as, None if act.action.plain else "act")
    if name is None or not _is_seen(act, winds_up):
        return None
    lasts_s = {"uninterruptible": act.action.uninterruptible_s, "moving": act.action.moving_s}
    in_s = lasts_s.get(act.stage)
    if act.success is not None:
        # The arms are then free for what it feels.
        after = GESTURES[name].usual.after if name in GESTURES else ()
        if now_s - act.since_s > sum(key.travel_s for key in after) + _AFTER_S:
            return None
        in_s = 0.0
    in_s = None if in_s is None else act.since_s + in_s - now_s
    place: Any = _place_of(act.target, places)
    if name in _HANDLING and not hasattr(place, "eyes"):
        return Gesture(name, at=place, resolves_in_s=in_s)
    return Gesture(name, aim=place, resolves_in_s=in_s)


def _answering(agent: Agent, places: Mapping[str, Target]) -> Target | None:
    """Whoever has just signalled gets a glance."""
    for signal in reversed(agent.heard):
        if 0.0 <= agent.time_s - signal.time_s - _NOTICING_S < _GLANCE_S:
            return places.get(signal.agent)
    return None


def _watched(agent: Agent, places: Mapping[str, Target], winds_up: bool) -> Target | None:
    """Whoever began the latest act that it has seen."""
    for act in reversed(agent.world._run.acts.values()):
        if act.agent == agent.name and act.success is not None:
            return _place_of(act.target, places)
        if act.agent != agent.name and agent.name in act._outlooks and _is_seen(act, winds_up):
            return places.get(act.agent)
    return _answering(agent, places) if winds_up else None

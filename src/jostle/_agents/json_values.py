"""The library's values as JSON holds them, for saved runs and the protocol alike."""

from collections.abc import Mapping
from dataclasses import MISSING, asdict, fields, replace
from typing import Any

from jostle._agents import checks
from jostle._agents.actions import MOVE, Action, Intention
from jostle._agents.agent import Mind
from jostle._agents.events import Event
from jostle._agents.minds import Scripted, Utility
from jostle._agents.personality import Personality, personality_of
from jostle._core.errors import JostleError

_EVENT_KEYS = tuple(each.name for each in fields(Event))
_DEEPEST = 32


def keyed(what: str, value: object, kind: type, *extra: str) -> dict[str, Any]:
    """A table with no key that the dataclass lacks, and none missing that it needs."""
    values, known = checks.table(what, value), fields(kind)
    for key in values:
        checks.choice(f"key in {what} called", key, [*extra, *(each.name for each in known)])
    values = stated(values, "interruptible_s", "uninterruptible_s")
    for each in known:
        if each.name not in values and each.default is each.default_factory is MISSING:
            raise JostleError(f"{what} has no {each.name!r}; add it")
    return values


def stated(values: dict[str, Any], *nullable: str) -> dict[str, Any]:
    """Without the nulls that serialisers write for what was left unset."""
    return {key: value for key, value in values.items() if value is not None or key in nullable}


def event_data(event: Event) -> dict[str, Any]:
    return {key: getattr(event, key) for key in _EVENT_KEYS}


def event_from(data: Mapping[str, Any]) -> Event:
    return Event(**{**data, "target": checks.target(data["target"])})


def action_from(data: object) -> Action:
    values = keyed("the action", data, Action)
    return Action(**(MOVE | values if values.get("plain") else values))


def intention_from(data: object, depth: int = 0) -> Intention:
    values = keyed("the intention", data, Intention)
    if depth > _DEEPEST:
        raise JostleError(f"otherwise is nested over {_DEEPEST} deep; use a utility mind")
    if "otherwise" in values:
        values["otherwise"] = intention_from(values["otherwise"], depth + 1)
    return Intention(**values)


def personality_from(data: object) -> Personality:
    """A name, or values over those of the personality that `like` names."""
    if isinstance(data, str):
        return personality_of(data)
    values = keyed("the personality", data, Personality, "like")
    return replace(personality_of(values.pop("like", "steady")), **values)


def mind_data(mind: Mind) -> dict[str, Any] | None:
    """None for a mind that holds code."""
    if type(mind) is Scripted:
        return {"script": [asdict(step) for step in mind.steps], "repeat": mind.repeat}
    if type(mind) is Utility and not callable(mind.options):
        return {"options": [asdict(each) for each in mind.options], "sulk_s": mind.sulk_s}
    return {} if type(mind) is Mind else None


def mind_from(data: object) -> Mind:
    values = stated(checks.table("the mind", data))
    if not values:
        return Mind()
    key = "script" if "script" in values else "options"
    allowed = ("script", "repeat") if key == "script" else ("options", "sulk_s", "script")
    for each in values:
        checks.choice("key in this mind called", each, allowed)
    if not isinstance(listed := values.pop(key, None), list):
        raise JostleError(f"the mind's {key} is {listed!r}; give a list of intentions")
    return (Scripted if key == "script" else Utility)(map(intention_from, listed), **values)

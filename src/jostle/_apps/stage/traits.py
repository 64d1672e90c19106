"""Personalities, as a scene file or its caller spells them."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import TypeAlias

from jostle._core.errors import JostleError, arg
from jostle._io.authored_yaml import Lines, Place, nearest
from jostle.agents import PERSONALITIES, Personality

Temperament: TypeAlias = str | Personality | Mapping[str, str | float]
"""A personality, its name, or traits to change in the scene's own (`like` names another base)."""


def personality_at(traits: Mapping[str, str], lines: Lines, place: Place) -> Personality:
    made = PERSONALITIES["steady"]
    for key in sorted(traits, key=lambda each: each != "like"):
        try:
            made = _with_trait(made, key, traits[key])
        except JostleError as error:
            cause, _, remedy = str(error).partition("; ")
            at = (*place, key) if (*place, key) in lines.numbers else place
            raise lines.error(at, cause, remedy) from None
    return made


def changed(who: str, own: Personality, given: Temperament) -> Personality:
    if isinstance(given, Personality):
        return given
    traits = {"like": given} if isinstance(given, str) else given
    try:
        for key in sorted(traits, key=lambda each: each != "like"):
            own = _with_trait(own, key, traits[key])
    except JostleError as error:
        raise JostleError(f"{arg('personalities')} {who}: {error}") from None
    return own


def _with_trait(own: Personality, key: str, value: str | float) -> Personality:
    names = [each.name for each in fields(Personality)]
    if key == "like":
        if value not in PERSONALITIES:
            remedy = f"choose {', '.join(PERSONALITIES)}"
            raise JostleError(f"there is no personality {value!r:.60}; {remedy}")
        return PERSONALITIES[str(value)]
    if key not in names:
        raise JostleError(f"there is no trait {key!r:.60}; {nearest(key, ['like', *names])}")
    try:
        return replace(own, **{key: float(value)})
    except (TypeError, ValueError):
        raise JostleError(f"{key} is {value!r:.60}; give a number") from None

"""Checks on what a game hands over, so that a mistake fails where it is made."""

from collections.abc import Collection, Iterable, Mapping
from math import inf, isfinite
from typing import Any, TypeAlias, TypeVar

from jostle._core.errors import JostleError

Target: TypeAlias = str | tuple[float, ...] | None
"""An agent's name, the name of anything else, or a place."""
_T = TypeVar("_T")


def number(what: str, value: object, least: float = -inf, most: float = inf) -> float:
    if type(value) is float and least <= value <= most and isfinite(value):
        return value
    if isinstance(value, bool | str) or not hasattr(value, "__float__"):
        raise JostleError(f"{what} is {value!r}; give a number")
    try:
        found = float(value)
    except (OverflowError, TypeError, ValueError):
        found = inf
    if not (isfinite(found) and least <= found <= most):
        span = f" from {least:g} to {most:g}" if most < inf else f" of {least:g} or more"
        raise JostleError(f"{what} is {found:g}; give a finite number{span * (least > -inf)}")
    return found


def name(what: str, value: object) -> str:
    if not isinstance(value, str) or not value:
        raise JostleError(f"{what} is {value!r}; give a name")
    return value


def names(what: str, values: object) -> tuple[str, ...]:
    """One name stands for a list of one."""
    if isinstance(values, str):
        return (name(what, values),)
    if not isinstance(values, Iterable):
        raise JostleError(f"{what} is {values!r}; give a list of names")
    return tuple(name(what, value) for value in values)


def listed(what: str, values: object, kind: type[_T]) -> tuple[_T, ...]:
    found = tuple(values) if isinstance(values, Iterable) else None
    for value in (values,) if found is None else found:
        if found is None or not isinstance(value, kind):
            raise JostleError(f"{what} was given {value!r}; give it a list of {kind.__name__}")
    return found or ()


def flag(what: str, value: object) -> bool:
    if value not in (True, False):
        raise JostleError(f"{what} is {value!r}; give true or false")
    return bool(value)


def choice(what: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        some = ", ".join(list(choices)[:12]) + (", ..." if len(choices) > 12 else "")
        remedy = f"choose from: {some}" if choices else "there is none yet, so add one first"
        raise JostleError(f"there is no {what} {value!r}; {remedy}")
    return value


def table(what: str, values: object) -> dict[str, Any]:
    if not isinstance(values, Mapping):
        raise JostleError(f"{what} is {values!r}; give names, each with its value")
    return {name(f"a key of {what}", key): value for key, value in values.items()}


def numbers(what: str, values: object, least: float = -inf, most: float = inf) -> dict[str, float]:
    return {
        key: number(f"{what}[{key!r}]", value, least, most)
        for key, value in table(what, values).items()
    }


def target(value: object) -> Target:
    if value is None or isinstance(value, str):
        return value
    if not isinstance(value, Iterable) or isinstance(value, Mapping):
        raise JostleError(f"the target is {value!r}; give a name, or a place as a list of numbers")
    return tuple(number("a coordinate of the target", each) for each in value)

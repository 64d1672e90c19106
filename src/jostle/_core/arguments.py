"""The public API's annotations, enforced: an argument of a wrong type gets our own error."""

import inspect
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, wraps
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, TypeAlias, TypeVar, Union, cast, get_args, get_origin

import numpy as np

from jostle._core.errors import JostleError, WrongTypeError, arg
from jostle._core.skeleton import Pose

Progress: TypeAlias = Callable[[float], None]
Public = TypeVar("Public", bound=Callable[..., object])

_WORDS: dict[object, str] = {
    "WithCharacter": "a result of retarget, retarget_all or wrinkle",
    "WithScene": "a result of stage",
    NoneType: "None",
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "a str",
    Literal: "a str",
    os.PathLike: "a path",
    Callable: "a function",
    np.ndarray: "an array of numbers",
}
_HOLDERS = {"WithCharacter": "character", "WithScene": "scene"}
_MAKERS = {"Character": "load", "Scene": "load_scene", "Prop": "load_prop", "Pose": "pose_at"}


def checked(public: Public) -> Public:
    """Hold the arguments of a function, or of a class's constructor, to their annotations.

    Any collection passes for a sequence or a tuple, and numpy's numbers for Python's. An
    annotation in quotes is not checked, since what it names may be slow to import.
    """
    if isinstance(public, type):
        cast(Any, public).__init__ = checked(cast(Any, public).__init__)
        return cast(Public, public)
    caller = public.__qualname__.removesuffix(".__init__")

    @cache
    def parameters() -> tuple[list[str], dict[str, Any]]:
        spec = inspect.getfullargspec(inspect.unwrap(public))
        hints = {name: hint for name, hint in spec.annotations.items() if name[0] != "_"}
        return [*spec.args, spec.varargs or ""], hints

    @wraps(public)
    def run(*values: object, **named: object) -> object:
        order, hints = parameters()
        given = [(order[min(at, len(order) - 1)], value) for at, value in enumerate(values)]
        for name, value in (*given, *named.items()):
            if name in hints:
                check_type(caller, name, value, hints[name])
        return public(*values, **named)

    return cast(Public, run)


def check_range(name: str, value: float | None, least: float, most: float | None = None) -> None:
    """Raise unless an argument, if it is given, is within these bounds."""
    if value is not None and not (least <= value and (most is None or value <= most)):
        bounds = f"{least} or more" if most is None else f"a number from {least} to {most}"
        raise JostleError(f"{arg(name, value)} is out of range; give {bounds}")


def reporter(
    progress: Progress | None, status: Callable[[str], None] | None
) -> Callable[[float, str], None]:
    """One function for the share done and a few words, from a caller's two."""

    def report(share: float, words: str) -> None:
        if status is not None:
            status(words)
        if progress is not None:
            progress(share)

    return report


def check_pose(caller: str, pose: Pose) -> None:
    """A pose is made in inner loops, so it is checked where it is used."""
    for name in ("translations", "rotations"):
        check_type(caller, f"pose.{name}", getattr(pose, name), np.ndarray)


def check_type(caller: str, name: str, value: object, hint: object) -> None:
    """Raise unless the value is what the annotation says."""
    if _test_for(hint)(value):
        return
    kinds = _alternatives(hint)
    choices = [each for kind in kinds if get_origin(kind) is Literal for each in get_args(kind)]
    if choices and isinstance(value, str):
        raise JostleError(f"there is no {name.replace('_', ' ')} {value!r}; use {_either(choices)}")
    remedy = _wanted(hint)
    if _is_list(value) and _test_for(Sequence[hint])(value):  # type: ignore[valid-type]
        remedy += ", with no list around it"
    elif inner := [key for key in _HOLDERS.values() if _holds(value, key, hint)]:
        remedy += f", such as its .{inner[0]}"
    elif makers := [key for key in _MAKERS if f"a {key}" in remedy and "a path" not in remedy]:
        remedy += f"; jostle.{_MAKERS[makers[0]]} returns a {makers[0]}"
    raise WrongTypeError(f"{caller}: `{name}` is {_found(value)}; give {remedy}")


@cache
def _test_for(hint: Any) -> Callable[[Any], bool]:
    kind, inner = get_origin(hint) or hint, get_args(hint)
    if kind is Literal:
        return lambda value: isinstance(value, str) and value in inner
    if kind in (Union, UnionType):
        tests = [_test_for(each) for each in inner]
        return lambda value: any(test(value) for test in tests)
    if kind is Mapping:
        key, item = map(_test_for, inner)
        return lambda v: isinstance(v, Mapping) and all(map(key, v)) and all(map(item, v.values()))
    if kind in (Sequence, tuple):
        item, count = _test_for(inner[0]), _length(hint)
        return lambda v: _is_list(v) and count in (None, len(v)) and all(map(item, v))
    if kind is bool:
        return lambda value: isinstance(value, Integral | np.bool_) and value in (False, True)
    if kind in (int, float):
        number = Integral if kind is int else Real
        return lambda value: isinstance(value, number) and not isinstance(value, bool)
    if kind is np.ndarray:
        return _is_numbers
    if field := _HOLDERS.get(getattr(kind, "__name__", "")):
        # A protocol would pass whatever has the field, such as a finding with a character's name.
        return lambda value: type(getattr(value, field, None)).__name__ == field.title()
    return lambda value: not isinstance(kind, type) or isinstance(value, kind)


def _is_list(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Collection) and not isinstance(value, str | bytes | Mapping)


def _is_numbers(value: Any) -> bool:
    try:
        return np.asarray(value).dtype.kind in "fiub"
    except ValueError:  # rows of different lengths
        return False


def _length(hint: object) -> int | None:
    return len(get_args(hint)) if get_origin(hint) is tuple and ... not in get_args(hint) else None


def _holds(value: object, field: str, hint: object) -> bool:
    return hasattr(value, field) and _test_for(hint)(getattr(value, field))


def _alternatives(hint: object) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def _wanted(hint: object) -> str:
    words: list[str] = []
    for each in _alternatives(hint):
        kind, inner = get_origin(each) or each, get_args(each)
        if kind in (Sequence, tuple, Mapping):
            item = _wanted(inner[-1] if kind is Mapping else inner[0])
            count = f" of {_length(each)}" if _length(each) else ""
            whole = "a dict by name" if kind is Mapping else f"a list{count}"
            words.append(f"{whole} of them" if item == _either(words) else f"{whole} (each {item})")
        else:
            words.append(_WORDS.get(kind) or _WORDS.get(kind.__name__) or _a(kind.__name__))
    return _either(words)


def _found(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return str(value)
    if isinstance(value, str | float):
        return f"the {type(value).__name__} {value!r:.60}"
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        kinds = ", ".join(dict.fromkeys(type(each).__name__ for each in items))
        return f"a {type(value).__name__} of {len(value)}" + f" ({kinds})" * bool(kinds)
    return "a path" if isinstance(value, os.PathLike) else _a(type(value).__name__)


def _a(noun: str) -> str:
    return f"{'an' if noun[0] in 'AEIOaeio' else 'a'} {noun}"


def _either(words: Sequence[str]) -> str:
    kept = [word for word in dict.fromkeys(words) if word != "a str" or "a path" not in words]
    return " or ".join(filter(None, [", ".join(kept[:-1]), *kept[-1:]]))

"""Reading a plain, valid command line without running typer.

To convert its first value typer imports pydantic, which takes a tenth of a whole retarget. So a
line is first tried against the command's signature here. Help, mistakes and anything unusual are
left to typer, which stays the one source of messages.
"""

import inspect
import os
from collections.abc import Callable, Sequence
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, NamedTuple, get_args, get_origin

import typer

_ONLY_FOR_HELP = ("default", "param_decls", "help", "metavar", "show_default", "rich_help_panel")


class _Parameter(NamedTuple):
    name: str
    kind: Any
    repeats: bool


def read_plainly(command: Callable[..., None], words: Sequence[str]) -> dict[str, Any] | None:
    """The keyword arguments that typer would call the command with, or None if in any doubt."""
    signature = inspect.signature(command)
    values: dict[str, Any] = {}
    try:
        places, options = _parameters(signature)
        waiting = iter(words)
        for word in waiting:
            if not word.startswith("-"):
                parameter, text = places.pop(0), word
            elif (parameter := options[word]).kind is bool:
                values[parameter.name] = True
                continue
            else:
                text = next(waiting)
            value = _converted(parameter.kind, text)
            if parameter.repeats:
                value = [*values.get(parameter.name, []), value]
            values[parameter.name] = value
        signature.bind(**values)
    except (LookupError, StopIteration, TypeError, ValueError):
        return None
    return values


def _parameters(signature: inspect.Signature) -> tuple[list[_Parameter], dict[str, _Parameter]]:
    """The arguments in order, and the options by each spelling."""
    places: list[_Parameter] = []
    options: dict[str, _Parameter] = {}
    for name, declared in signature.parameters.items():
        kind, info = get_args(declared.annotation)
        is_option = isinstance(info, typer.models.OptionInfo)
        usual = vars(typer.Option() if is_option else typer.Argument())
        if any(usual[key] != vars(info)[key] for key in usual if key not in _ONLY_FOR_HELP):
            raise ValueError(f"{name} has rules of its own")
        if isinstance(kind, UnionType):
            (kind,) = set(get_args(kind)) - {NoneType}
        repeats = get_origin(kind) is list
        parameter = _Parameter(name, get_args(kind)[0] if repeats else kind, repeats)
        if is_option:
            # Inside `Annotated`, typer keeps the first spelling in place of the default.
            given = [s for s in (info.default, *(info.param_decls or ())) if isinstance(s, str)]
            options |= dict.fromkeys(given or ["--" + name.replace("_", "-")], parameter)
        elif repeats:
            raise ValueError(f"{name} takes many words")
        else:
            places.append(parameter)
    return places, options


def _converted(kind: Any, text: str) -> Any:
    if os.name == "nt" and set(text) & set("*?[~%$"):
        raise ValueError("Windows leaves it to typer to expand patterns and variables")
    if kind in (int, float) and text.isascii() and text.replace(".", "").isdigit():
        return kind(text)
    if kind in (str, Path) or issubclass(kind, Enum):
        return kind(text)
    raise ValueError(f"{text!r} is not plainly a {kind}")

"""Which files a value was made from, so that saving it replaces none of them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from jostle._core.scene import Scene
from jostle._io.atomic import Inputs, guarding, note_input

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def traced(make: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """The result remembers the files that the call read, and those of its arguments."""

    @wraps(make)
    def run(*values: Arguments.args, **named: Arguments.kwargs) -> Result:
        with made_from(*values, *named.values()) as inputs:
            result = make(*values, **named)
        for holder in _holders(result):
            vars(holder)["_inputs"] = (*dict.fromkeys([*holder._inputs, *inputs.items()]),)
        return result

    return run


@contextmanager
def made_from(*values: object, overwrite: bool = False) -> Iterator[Inputs]:
    """A `guarding` block in which the files behind these values count as read."""
    with guarding(overwrite=overwrite) as inputs:
        for holder in _holders(values):
            for path, referrer in holder._inputs:
                note_input(path, referrer)
        yield inputs


def _holders(value: object) -> Iterator[Any]:
    """The characters, props and the like in a value."""
    if hasattr(value, "_inputs"):
        yield value
    elif isinstance(value, Scene):
        yield from (*value.cast.values(), *value.props.values())
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _holders(each)
    elif isinstance(value, dict):
        yield from _holders(list(value.values()))
    elif is_dataclass(value):
        yield from _holders(
            [getattr(value, name, None) for name in ("character", "scene", "props")]
        )

"""`--allow-outside`, which every command that reads files has."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

_HELP = "Follow a model's references to files outside its folder. Nothing is fetched."
_OPTION = inspect.Parameter(
    "allow_outside",
    inspect.Parameter.KEYWORD_ONLY,
    default=False,
    annotation=Annotated[bool, typer.Option("--allow-outside", help=_HELP)],
)


def reading_files(command: Callable[..., None]) -> Callable[..., None]:
    """The command with the option added. It holds for every file that the command opens."""

    @wraps(command)
    def run(*, allow_outside: bool = False, **values: Any) -> None:
        from jostle._formats.uris import allowing_outside

        with allowing_outside(allow_outside):
            command(**values)

    signature = inspect.signature(command)
    parameters = [*signature.parameters.values(), _OPTION]
    vars(run)["__signature__"] = signature.replace(parameters=parameters)
    run.__annotations__ = command.__annotations__ | {_OPTION.name: _OPTION.annotation}
    return run

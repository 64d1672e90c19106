"""`--allow-outside` for every command that reads models, and `--overwrite` for all that write."""

import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from typing import Annotated, Any, TypeAlias

import typer

Command: TypeAlias = Callable[..., None]


def reading_files(command: Command) -> Command:
    """The command with `--allow-outside` added. It holds for every file that the command opens."""

    def block(allow: bool) -> AbstractContextManager[object]:
        from jostle._io.uris import allowing_outside

        return allowing_outside(allow)

    help = "Follow a model's references to files outside its folder. Nothing is fetched."
    return _with_flag(command, "allow_outside", help, block)


def writing_files(command: Command) -> Command:
    """The command with `--overwrite` added. It replaces none of the files that it reads."""

    def block(overwrite: bool) -> AbstractContextManager[object]:
        from jostle._io.atomic import guarding

        return guarding(overwrite=overwrite)

    help = "Replace files that jostle did not write, or that were edited. Never an input."
    return _with_flag(command, "overwrite", help, block)


def _with_flag(
    command: Command, name: str, help: str, block: Callable[[bool], AbstractContextManager[object]]
) -> Command:
    @wraps(command)
    def run(**values: Any) -> None:
        with block(values.pop(name, False)):
            command(**values)

    annotation = Annotated[bool, typer.Option(f"--{name.replace('_', '-')}", help=help)]
    flag = inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=False, annotation=annotation
    )
    signature = inspect.signature(command)
    vars(run)["__signature__"] = signature.replace(
        parameters=[*signature.parameters.values(), flag]
    )
    run.__annotations__ = command.__annotations__ | {name: annotation}
    return run

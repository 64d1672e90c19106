"""What jostle raises and warns, and how a message names an argument."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager


class JostleError(Exception):
    """Bad input. The message is one line: file, place, cause and remedy."""


class FormatError(JostleError):
    """A file that cannot be read or written as what it claims to be."""


class NotHumanoidError(JostleError):
    """A skeleton in which no two arms, two legs and a trunk were found."""


class WrongTypeError(JostleError, TypeError):
    """An argument of a type that the function does not take."""


class JostleWarning(UserWarning):
    """Input was repaired, or something in it was left out."""


def warn(message: str) -> None:
    """Report a repair or a loss; the command line prints it as one line."""
    warnings.warn(message, JostleWarning, stacklevel=3)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Shows no warning. Once the block has ended, the list has the messages of ours."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", JostleWarning)
        try:
            yield messages
        finally:
            messages += [str(w.message) for w in caught if issubclass(w.category, JostleWarning)]


# The arguments whose flags are not just their names with hyphens.
_FLAGS = {
    "angle_deg": "--angle",
    "bodies": "--body",
    "clips": "--clip",
    "close_gaps_m": "--close-gaps",
    "delay_ms": "--delay",
    "direction_deg": "--direction",
    "impulse_ns": "--impulse",
    "mass_kg": "--mass",
    "output": "-o",
    "personalities": "--personality",
    "source_bodies": "--source-body",
}
# Not a context variable, since the commands' threads raise errors too.
_names_flags = False


def arg(name: str, value: object = None) -> str:
    """An argument as its user wrote it: `fps=0` in a program, and `--fps 0` in a command."""
    shown = f"{value:g}" if isinstance(value, float) else str(value)
    if not _names_flags:
        quoted = repr(shown) if isinstance(value, str | os.PathLike) else shown
        return f"`{name}`" if value is None else f"{name}={quoted}"
    flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
    if value is False:
        return f"--no-{flag[2:]}"
    return flag if value is None or value is True else f"{flag} {shown}"


def worded(*, program: str, command: str) -> str:
    """One or the other, where the two differ by more than `arg` can say."""
    return command if _names_flags else program


def map_writer() -> str:
    """What writes a map file, which is the remedy for many faults."""
    return worded(
        program="jostle.inspect(FILE, write_map=...)", command="jostle inspect --write-map"
    )


def names_flags() -> bool:
    """Whether a command is running. A worker process has to be told."""
    return _names_flags


@contextmanager
def naming_flags(flags: bool = True) -> Iterator[None]:
    """In this block, messages are for the user of a command."""
    global _names_flags
    before, _names_flags = _names_flags, flags
    try:
        yield
    finally:
        _names_flags = before

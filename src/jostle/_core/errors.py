"""What jostle raises and warns."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


class JostleError(Exception):
    """Bad input. The message is one line: file, place, cause and remedy."""


class FormatError(JostleError):
    """A file that cannot be read or written as what it claims to be."""


class NotHumanoidError(JostleError):
    """A skeleton in which no two arms, two legs and a trunk were found."""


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

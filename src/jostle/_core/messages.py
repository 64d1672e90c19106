"""Messages for whoever is at the terminal."""

import sys


def say(*lines: str) -> None:
    """On standard error. Control characters in a name from a file cannot reach the terminal."""
    for line in lines:
        print(escaped(line), file=sys.stderr, flush=True)


def escaped(line: str) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)

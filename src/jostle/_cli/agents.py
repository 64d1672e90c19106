"""`jostle agents`: its verbs."""

import os
import sys

from jostle._cli.declare import Group, command


@command()
def serve_command() -> None:
    """Run agents for another program: one JSON request a line in, one reply a line out."""
    from jostle._agents.protocol import converse

    try:
        for reply in converse(sys.stdin.buffer):
            sys.stdout.buffer.write(reply)
            sys.stdout.buffer.flush()
    except OSError:
        # The engine has gone. Python would complain again as it flushes on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


agents_command = Group("agents", [serve_command], "The agent library, for engines.")

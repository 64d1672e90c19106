"""`jostle live`: between a tracker and a renderer."""

import shutil
import sys
import time
from pathlib import Path
from typing import Any

import click

from jostle._cli.clip_options import springs_option
from jostle._cli.declare import (
    argument,
    command,
    json_option,
    no_open_option,
    option,
)
from jostle._cli.terminal import report, say

_LOGGED_S = 5.0


@command(reads=True, writes=True, motions=True)
@argument("character", help="The avatar that the renderer shows.")
@option(
    "--listen",
    metavar="[HOST:]PORT",
    help="Where the tracker sends; 39539 on loopback. 0.0.0.0:PORT hears the network.",
)
@option(
    "--send", default="127.0.0.1:39540", metavar="HOST:PORT", help="Where the renderer listens."
)
@option("--source-body", metavar="FILE", help="A calibration, or the avatar that the tracker has.")
@option(
    "--quality",
    type=click.Choice(["full", "wrists"]),
    default="full",
    help="wrists places only the arms, and is quicker.",
)
@option(
    "--seated/--standing",
    default=None,
    help="Leave the legs and floor alone, or never do. Detected by default.",
)
@option(
    "--max-gap",
    default=3.0,
    metavar="CM",
    help="The widest near miss to close; 0 closes none.",
)
@option(
    "--headset",
    is_flag=True,
    help="Solve from a headset and controllers even if bones come too. Replay as such devices.",
)
@option("--grip", default=7.5, metavar="CM", help="From a wrist to its controller's origin.")
@option(
    "--send-axes",
    type=click.Choice(["auto", "raw", "normalised"]),
    default="auto",
    help="The bones sent on. auto is raw for a VRM, else normalised.",
)
@option("--no-bundles", is_flag=True, help="Send each message on its own.")
@option(
    "--record",
    type=Path,
    metavar="OUT",
    help="Save the result: .glb, .gltf, .fbx, .vrm, .vrma or .bvh.",
)
@option("--fps", default=60.0, metavar="N", help="The recording's frame rate.")
@springs_option
@option("--replay", metavar="FILE", help="Play this clip as a tracker, then stop.")
@option("--clip", metavar="NAME", help="The clip, if the replay has several.")
@option("--loop", is_flag=True, help="Replay it over and over.")
@option(
    "--trackers",
    default="",
    metavar="LIST",
    help="Replay as a headset with these too: any of hips,feet,elbows.",
)
@option(
    "--map",
    type=Path,
    multiple=True,
    metavar="FILE",
    help="A map for any of the files. Repeatable.",
)
@option("--view", is_flag=True, help="Show before and after in a browser.")
@option(
    "--view-port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="Its port; 0 takes a free one.",
)
@no_open_option
@option("--seconds", type=float, metavar="S", help="Stop after this long.")
@json_option("Print a summary at the end, as one JSON object.")
def live_command(max_gap: float, grip: float, trackers: str, as_json: bool, **options: Any) -> None:
    """Receive VMC from a tracker, keep its touches on a character, and send VMC on."""
    from jostle import live

    line = _StatusLine()
    options |= {"grip_m": grip / 100, "trackers": trackers.replace(",", " ").split()}
    result = live(close_gaps_m=max_gap / 100, log=line.say, status=line.show, **options)
    report(result, as_json=False, aside=True)
    if as_json:
        report(result, as_json)


class _StatusLine:
    """Redrawn in place on a terminal, and now and then in a log, with any news above it."""

    def __init__(self) -> None:
        self._drawn, self._due_s = 0, time.monotonic() + _LOGGED_S

    def show(self, text: str) -> None:
        if sys.stderr.isatty():
            text = text[: shutil.get_terminal_size().columns - 1]
            print(f"\r{text:<{self._drawn}}\r", end="", file=sys.stderr, flush=True)
            self._drawn = len(text)
        elif text and time.monotonic() >= self._due_s:
            self._due_s = time.monotonic() + _LOGGED_S
            say(text)

    def say(self, news: str) -> None:
        if self._drawn:
            self.show("")
        say(news)

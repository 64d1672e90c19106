"""`jostle live`: between a tracker and a renderer."""

import json
import math
import shutil
import sys
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, get_args

import click

from jostle._api.maps import share_out
from jostle._cli.declare import argument, command, option
from jostle._cli.terminal import say
from jostle._core.errors import JostleError

if TYPE_CHECKING:
    from jostle._apps.live.bridge import Bridge

_LISTEN, _SEND = "39539", "127.0.0.1:39540"
_USUAL_GAP_CM = 3.0
_REDRAWN_S, _LOGGED_S = 0.25, 5.0


Quality = Literal["full", "wrists"]


Axes = Literal["auto", "raw", "normalised"]


@command(reads=True, writes=True)
@argument("character", help="The avatar that the renderer shows.")
@option(
    "--listen",
    metavar="[HOST:]PORT",
    help=f"Where the tracker sends; {_LISTEN} on loopback. 0.0.0.0:PORT hears the network.",
)
@option("--send", default=_SEND, metavar="HOST:PORT", help="Where the renderer listens.")
@option("--source-body", metavar="FILE", help="A calibration, or the avatar that the tracker has.")
@option(
    "--quality",
    type=click.Choice(get_args(Quality)),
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
    default=_USUAL_GAP_CM,
    metavar="CM",
    help="The widest near miss to close; 0 closes none.",
)
@option(
    "--send-axes",
    type=click.Choice(get_args(Axes)),
    default="auto",
    help="The bones sent on. auto is raw for a VRM, else normalised.",
)
@option("--no-bundles", is_flag=True, help="Send each message on its own.")
@option(
    "--record", type=Path, metavar="OUT", help="Save the result: .glb, .gltf, .vrm, .vrma or .bvh."
)
@option("--fps", default=60.0, metavar="N", help="The recording's frame rate.")
@option("--replay", metavar="FILE", help="Play this clip as a tracker, then stop.")
@option("--clip", metavar="NAME", help="The clip, if the replay has several.")
@option("--loop", is_flag=True, help="Replay it over and over.")
@option(
    "--map",
    "maps",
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
@option("--no-open", is_flag=True, help="Do not start a browser.")
@option("--seconds", type=float, metavar="S", help="Stop after this long.")
@option("--json", "as_json", is_flag=True, help="Print a summary at the end, as one JSON object.")
def live_command(
    character: str,
    listen: str | None,
    send: str,
    source_body: str | None,
    quality: Quality,
    seated: bool | None,
    max_gap: float,
    send_axes: Axes,
    no_bundles: bool,
    record: Path | None,
    fps: float,
    replay: str | None,
    clip: str | None,
    loop: bool,
    maps: list[Path],
    view: bool,
    view_port: int,
    no_open: bool,
    seconds: float | None,
    as_json: bool,
) -> None:
    """Receive VMC from a tracker, keep its touches on a character, and send VMC on."""
    from jostle._api.loading import load
    from jostle._api.retargeting import check_fps, check_gap
    from jostle._apps.live import session
    from jostle._apps.live.bridge import Bridge, Settings
    from jostle._apps.live.recording import Recorder
    from jostle._apps.live.replay import Replay
    from jostle._apps.live.status import closing_lines, summary
    from jostle._apps.live.udp import Inlet, Outlet, address_of
    from jostle._io.atomic import guarding
    from jostle._io.origin import source_path
    from jostle._io.preflight import check_output

    if replay is None and (clip is not None or loop):
        raise JostleError("--clip and --loop are for a replay; add --replay FILE or leave them out")
    if seconds is not None and not seconds > 0:
        raise JostleError(f"--seconds {seconds:g} is no time at all; give more than 0")
    check_fps(fps)
    check_gap(max_gap / 100)
    here = address_of(listen or (_LISTEN if replay is None else "0"), "--listen", least_port=0)
    there = address_of(send, "--send")

    with ExitStack() as stack:
        inlet, outlet = stack.enter_context(Inlet(here)), stack.enter_context(Outlet(there))
        if inlet.hears(there):
            raise JostleError(
                f"--send {there}: jostle itself listens there, so every packet would go round for "
                "ever; give --listen and --send different ports"
            )
        names = [name for name in (character, source_body, replay) if name is not None]
        map_of = share_out(maps, names)
        loaded = {name: load(name, map=map_of.get(name)) for name in dict.fromkeys(names)}
        played = None if replay is None else Replay(loaded[replay], clip)
        body = None if source_body is None else loaded[source_body]
        if body is None and played is not None and played.performer.meshes:
            body = played.performer
        recorder = None
        if record is not None:
            check_output(record, [*names, *maps, *map(source_path, loaded.values())])
            recorder = stack.enter_context(Recorder(loaded[character], record, fps))
        settings = Settings(
            source_body=body,
            quality=quality,
            seated=seated,
            close_gaps_m=max_gap / 100,
            raw=None if send_axes == "auto" else send_axes == "raw",
            bundles=not no_bundles,
        )
        bridge = Bridge(loaded[character], inlet, outlet, settings, recorder)
        server = None
        if view or view_port:
            from jostle._apps.live.browser_view import LiveServer
            from jostle._show.viewer.serve import open_in_browser

            server = stack.enter_context(LiveServer(bridge, view_port))
            say(f"showing at {server.url}")
            if not no_open:
                open_in_browser(server.url)

        stop, line = stack.enter_context(session.stopping_gently()), _StatusLine(bridge)
        say(f"listening on {inlet.address} and sending to {there} (Ctrl+C stops it)")
        play = None
        if played is not None:
            to = inlet.own_address
            play = partial(played.play, to, loop=loop, is_ready=lambda: bridge.frames > 0)
        try:
            ran_s = session.run(
                bridge,
                stop,
                seconds=seconds or math.inf,
                replay=play,
                server=server,
                tick=line.tick,
            )
        finally:
            with suppress(OSError):  # a terminal that was closed must not cost the recording
                line.clear()
            if recorder is not None and recorder.frames:
                with guarding(irreplaceable=played is None):
                    recorder.save()
        for text in closing_lines(bridge):
            say(text)
        if as_json:
            addresses = {"listen": str(inlet.address), "send": str(there)}
            print(json.dumps(addresses | summary(bridge, ran_s)))


class _StatusLine:
    """Redrawn in place on a terminal, and now and then in a log, with any news above it."""

    def __init__(self, bridge: "Bridge") -> None:
        self._bridge, self._drawn = bridge, 0
        self._is_terminal = sys.stderr.isatty()
        self._due_s = time.monotonic() + (0.0 if self._is_terminal else _LOGGED_S)

    def tick(self) -> None:
        from jostle._apps.live.status import status_line

        if self._bridge.news:
            self.clear()
        if time.monotonic() < self._due_s:
            return
        self._due_s = time.monotonic() + (_REDRAWN_S if self._is_terminal else _LOGGED_S)
        if self._is_terminal:
            self._draw(status_line(self._bridge)[: shutil.get_terminal_size().columns - 1])
        else:
            say(status_line(self._bridge))

    def clear(self) -> None:
        if self._drawn:
            self._draw("")
        while self._bridge.news:
            say(self._bridge.news.popleft())

    def _draw(self, text: str) -> None:
        print(f"\r{text:<{self._drawn}}\r", end="", file=sys.stderr, flush=True)
        self._drawn = len(text)

"""A live session, from its arguments to its summary."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Literal, cast

from jostle._api.headset import check_grip, check_trackers
from jostle._api.loading import load
from jostle._api.maps import share_out
from jostle._api.records import Record
from jostle._api.retargeting import check_fps, check_gap
from jostle._api.subjects import WithCharacter, files_of, given, listed
from jostle._apps.live import session
from jostle._apps.live.bridge import Bridge, Settings
from jostle._apps.live.recording import Recorder
from jostle._apps.live.replay import Replay, WornReplay
from jostle._apps.live.status import closing_lines, status_line, summary
from jostle._apps.live.udp import Inlet, Outlet, address_of
from jostle._core.arguments import check_range, checked
from jostle._core.character import Character
from jostle._core.errors import JostleError, arg
from jostle._core.messages import say
from jostle._io.atomic import FilePath, guarding
from jostle._io.preflight import check_output
from jostle._io.provenance import made_from
from jostle._io.uris import allowing_outside
from jostle._motion.headset.wearer import GRIP_M

_LISTEN = 39539
_STATUS_S = 0.25


@checked
def live(
    character: FilePath | Character,
    *,
    listen: int | str | None = None,
    send: int | str = "127.0.0.1:39540",
    source_body: FilePath | Character | WithCharacter | None = None,
    quality: Literal["full", "wrists"] = "full",
    seated: bool | None = None,
    close_gaps_m: float = 0.03,
    headset: bool = False,
    grip_m: float = GRIP_M,
    send_axes: Literal["auto", "raw", "normalised"] = "auto",
    no_bundles: bool = False,
    record: FilePath | None = None,
    fps: float = 60.0,
    springs: bool = True,
    replay: FilePath | Character | WithCharacter | None = None,
    clip: str | None = None,
    loop: bool = False,
    trackers: Sequence[str] = (),
    map: FilePath | Sequence[FilePath] | None = None,
    view: bool = False,
    view_port: int = 0,
    no_open: bool = False,
    seconds: float | None = None,
    allow_outside: bool = False,
    overwrite: bool = False,
    stop: threading.Event | None = None,
    log: Callable[[str], None] | None = None,
    status: Callable[[str], None] | None = None,
) -> Record:
    """Receive VMC from a tracker, keep its touches on a character, and send VMC on.

    It returns at Ctrl+C, after `seconds`, when `stop` is set, or when the replay is over. To
    solve poses that come in any other way, use a `Stream` or a `Headset`.

    Args:
        character: The avatar that the renderer shows: a file, `builtin:NAME` or a character.
        listen: Where the tracker sends: a port on loopback, or "HOST:PORT". By default 39539,
            or any free port for a replay. "0.0.0.0:PORT" hears the network.
        send: Where the renderer listens, in the same form.
        source_body: A calibration, or the avatar that the tracker has.
        quality: "wrists" places only the arms, and is quicker.
        seated: Leave the legs and floor alone, or never do. Detected by default. With a headset,
            whether a low head is sitting or crouching.
        close_gaps_m: The widest near miss to close; 0 closes none.
        headset: Solve from a headset and two controllers even if bones come too, and play a
            replay as such devices. They are used anyway when no body's bones come.
        grip_m: As for `Headset`.
        send_axes: Of the bones sent on. "auto" is raw for a VRM, else normalised.
        no_bundles: Send each message on its own.
        record: Save the result as this .glb, .gltf, .fbx, .vrm, .vrma or .bvh.
        fps: The recording's frame rate.
        springs: As for `retarget`, in the recording. A renderer swings its own.
        replay: Play this motion as a tracker, then stop.
        clip: The clip, if the replay has several.
        loop: Replay it over and over.
        trackers: Those of "hips", "feet" and "elbows" that a replay wears, with a headset.
        map: Map files. Each is used for the file whose joints it names.
        view: Show before and after in a browser.
        view_port: Its port; 0 takes a free one.
        no_open: Do not start a browser.
        seconds: Stop after this long.
        allow_outside: As for `load`.
        overwrite: As for `save`.
        stop: Set it, from any thread, to end the session. It is set once that has ended.
        log: Called with each piece of news, which otherwise goes to standard error.
        status: Called four times a second with the state and the rates, and with "" at the end.

    Returns:
        What `jostle live --json` prints, such as `frames`, `latency_ms` and `recording`.

    Raises:
        JostleError: An address cannot be used, or a file cannot be read or written.
    """
    if replay is None and (clip is not None or loop):
        raise JostleError(
            f"{arg('clip')} and {arg('loop')} are for a replay; "
            f"add {arg('replay', 'FILE')} or leave them out"
        )
    if replay is None and trackers:
        raise JostleError(
            f"{arg('trackers')} is for a replay; real trackers are found when the wearer calibrates"
        )
    check_trackers(trackers)
    check_grip(grip_m)
    headset = headset or bool(trackers)
    if seconds is not None and not seconds > 0:
        raise JostleError(f"{arg('seconds', seconds)} is no time at all; give more than 0")
    check_fps(fps)
    check_gap(close_gaps_m)
    check_range("view_port", view_port, 0, 65535)
    if listen is None or listen == "":
        listen = _LISTEN if replay is None else 0
    here = address_of(str(listen), arg("listen"), least_port=0)
    there, tell = address_of(str(send), arg("send")), log or say

    with ExitStack() as stack:
        stack.enter_context(made_from(character, source_body, replay, overwrite=overwrite))
        stack.enter_context(allowing_outside(allow_outside))
        inlet, outlet = stack.enter_context(Inlet(here)), stack.enter_context(Outlet(there))
        if inlet.hears(there):
            raise JostleError(
                f"{arg('send', str(there))}: jostle itself listens there, so every packet would go "
                f"round for ever; give {arg('listen')} and {arg('send')} different ports"
            )
        maps = [Path(each) for each in listed(map)]
        avatar, body, motion = _loaded([character, source_body, replay], maps)
        assert avatar is not None
        played: Replay | None = None
        if motion is not None:
            played = WornReplay(motion, clip, trackers) if headset else Replay(motion, clip)
        if body is None and played is not None and played.performer.meshes:
            body = played.performer
        recorder = None
        if record is not None:
            check_output(record, [*files_of([character, source_body, replay]), *maps])
            recorder = stack.enter_context(Recorder(avatar, Path(record), fps, springs))
        settings = Settings(
            source_body=body,
            quality=quality,
            seated=seated,
            close_gaps_m=close_gaps_m,
            raw=None if send_axes == "auto" else send_axes == "raw",
            bundles=not no_bundles,
            headset=headset,
            grip_m=GRIP_M if played else grip_m,
        )
        bridge, server, play = Bridge(avatar, inlet, outlet, settings, recorder), None, None
        if headset:
            bridge.worn()  # so that the first frame need not wait for it
        if isinstance(played, WornReplay):
            tell("the headset, controllers and any trackers are simulated from the replay")
            bridge.worn().calibrate(played.arms_out())
        if view or view_port:
            from jostle._apps.live.browser_view import LiveServer
            from jostle._show.viewer.serve import open_in_browser

            server = stack.enter_context(LiveServer(bridge, view_port))
            tell(f"showing at {server.url}")
            if not no_open:
                open_in_browser(server.url)
        if played is not None:
            to = inlet.own_address
            play = partial(played.play, to, loop=loop, is_ready=lambda: bridge.frames > 0)

        due_s = 0.0

        def tick(is_over: bool = False) -> None:
            nonlocal due_s
            while bridge.news:
                tell(bridge.news.popleft())
            if status is not None and (is_over or time.monotonic() >= due_s):
                due_s = time.monotonic() + _STATUS_S
                status("" if is_over else status_line(bridge))

        stop = stack.enter_context(session.stopping_gently(stop))
        tell(f"listening on {inlet.address} and sending to {there} (Ctrl+C stops it)")
        try:
            ran_s = session.run(
                bridge, stop, seconds=seconds or math.inf, replay=play, server=server, tick=tick
            )
        finally:
            try:
                with suppress(OSError):  # such as a terminal that was closed
                    tick(is_over=True)
            finally:
                if recorder is not None and recorder.frames:
                    with guarding(irreplaceable=played is None):
                        recorder.save()
        addresses = {"listen": str(inlet.address), "send": str(there)}
        return Record(addresses | summary(bridge, ran_s), closing_lines(bridge))


def _loaded(
    inputs: Sequence[FilePath | Character | WithCharacter | None], maps: Sequence[Path]
) -> list[Character | None]:
    parts = [each if each is None else given(each) for each in inputs]
    names = [each for each in parts if isinstance(each, str)]
    map_of = share_out(maps, names)
    loaded = {name: load(name, map=map_of.get(name)) for name in dict.fromkeys(names)}
    return [loaded[each] if isinstance(each, str) else cast(Character, each) for each in parts]

"""The live half of `jostle calibrate`: a VMC stream in, prompts out."""

import threading
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from jostle._apps.live.guided_calibration import BREAK_S, Tracked, cues, record
from jostle._apps.live.receiving import samples
from jostle._apps.live.replay import Replay
from jostle._apps.live.udp import Inlet, address_of
from jostle._cli.terminal import say
from jostle._contact.calibration.tape import check_tape
from jostle._core.character import Character
from jostle._core.errors import JostleError
from jostle._io.origin import source_path
from jostle._io.preflight import check_output
from jostle._io.vmc.bones import rows_of

_WAIT_S = 120.0  # for a pose
_USUAL_HEIGHT_M = 1.7
_HANDS = rows_of("leftHand", "rightHand")
_LOST = "The tracker has lost you. The routine waits until it sees you again."
_NO_ARMS = (
    "The tracker does not send both arms, so the routine waits. SlimeVR leaves out an arm that "
    "follows a controller: have it track the arms from the headset."
)
_ASSUMED = (
    "The tracker does not send your skeleton, so average proportions are assumed. "
    "Give --height if you have not."
)


def check_live(
    tape: Mapping[str, float],
    countdown_s: float,
    pace_s: float,
    kept: Path | None,
    played: Character | None,
) -> None:
    """Raise now whatever would otherwise waste the performance."""
    check_tape(tape, _USUAL_HEIGHT_M)
    for option, value, low in (("--countdown", countdown_s, 0), ("--pace", pace_s, 2)):
        if not low <= value <= 60:
            raise JostleError(f"{option} {value:g} is out of range; give {low} to 60 seconds")
    if kept is not None:
        check_output(kept, [] if played is None else [source_path(played)])
        if kept.suffix.lower() not in (".bvh", ".glb"):
            raise JostleError(f"{kept}: a take cannot be kept so; end the name with .bvh or .glb")


def recorded(
    listen: str | None,
    played: Character | None,
    clip: str | None,
    countdown_s: float,
    pace_s: float,
) -> Character:
    """The routine as it comes in. A clip that is `played` to the port ends it when it ends."""
    replay = None if played is None else Replay(played, clip)
    stop = threading.Event()
    with Inlet(address_of(listen or "0", "--listen", least_port=0)) as inlet:
        name, sender = f"port {inlet.address.port}", None
        say(f"Waiting for a VMC tracker on {name}. `jostle view builtin:calibration` shows how.")
        if replay is not None:
            sender = threading.Thread(
                target=replay.play, args=(inlet.own_address, stop), kwargs={"loop": False}
            )
            sender.start()
        try:
            return record(_arrivals(inlet, sender), cues(countdown_s, pace_s), say, name)
        finally:
            stop.set()
            if sender is not None:
                sender.join()


def _arrivals(
    inlet: Inlet, sender: threading.Thread | None
) -> Iterator[tuple[float, Tracked | None]]:
    """The clock stops soon after the tracker's poses become of no use, so that it waits."""
    waited_s, seen_s, hindrance, said = 0.0, time.monotonic(), "", set[str]()
    for sample in samples(inlet):
        now_s, tracked = time.monotonic(), None
        idle_s = max(now_s - seen_s - 2 * BREAK_S, 0.0) if hindrance else 0.0
        news = hindrance if idle_s else ""
        if sample == "lost":
            hindrance = _LOST
        elif sample is not None and not sample.frame.fresh[_HANDS].all():
            hindrance = _NO_ARMS
        elif sample is not None:
            said.discard(hindrance)
            waited_s, seen_s, hindrance, idle_s = waited_s + idle_s, now_s, "", 0.0
            news = _ASSUMED if sample.performer.basis == "stand-in" else ""
            tracked = sample.performer.character, sample.pose
        if news and news not in said:
            said.add(news)
            say(news)
        if hindrance and now_s > seen_s + _WAIT_S:
            say(f"That has lasted {_WAIT_S:g} s, so the routine ends here.")
        if now_s > seen_s + _WAIT_S or not (sample or sender is None or sender.is_alive()):
            return
        yield now_s - waited_s - idle_s, tracked

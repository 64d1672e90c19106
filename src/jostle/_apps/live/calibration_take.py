"""A take for `calibrate`, from a tracker: a VMC stream in, prompts out."""

import threading
import time
from collections.abc import Callable, Iterator

from jostle._apps.live.guided_calibration import BREAK_S, Tracked, cues, record
from jostle._apps.live.receiving import samples
from jostle._apps.live.replay import Replay
from jostle._apps.live.udp import Inlet, address_of
from jostle._core import messages
from jostle._core.arguments import check_range, checked
from jostle._core.character import Character
from jostle._core.errors import JostleError, arg, worded
from jostle._io.vmc.bones import rows_of

_WAIT_S = 120.0  # for a pose
_HANDS = rows_of("leftHand", "rightHand")
_LOST = "The tracker has lost you. The routine waits until it sees you again."
_NO_ARMS = (
    "The tracker does not send both arms, so the routine waits. SlimeVR leaves out an arm that "
    "follows a controller: have it track the arms from the headset."
)
_ASSUMED = (
    "The tracker does not send your skeleton, so average proportions are assumed. "
    "Give {} if you have not."
)


@checked
def record_calibration(
    listen: int | str | None = None,
    *,
    replay: Character | None = None,
    clip: str | None = None,
    countdown: float = 5.0,
    pace: float = 6.0,
    log: Callable[[str], None] | None = None,
) -> Character:
    """Prompt a performer for each self-touch, and record a take for `calibrate` over VMC.

    Args:
        listen: Where the tracker sends: a port on loopback, or "HOST:PORT".
        replay: Play this motion as the tracker, to try it. The take ends when it does.
        clip: The clip, if the replay has several.
        countdown: Seconds to get ready, up to 60.
        pace: Seconds for each touch, from 2 to 60.
        log: Called with each prompt, which otherwise goes to standard error.

    Raises:
        JostleError: The port cannot be used, or no pose came.
    """
    if listen is None and replay is None:
        raise JostleError(f"nothing would come; give {arg('listen')}, or {arg('replay')} to try it")
    check_range("countdown", countdown, 0, 60)
    check_range("pace", pace, 2, 60)
    played = None if replay is None else Replay(replay, clip)
    stop, say = threading.Event(), log or messages.say
    with Inlet(address_of(str(listen or 0), arg("listen"), least_port=0)) as inlet:
        name, sender = f"port {inlet.address.port}", None
        say(f"Waiting for a VMC tracker on {name}. `jostle view builtin:calibration` shows how.")
        if played is not None:
            sender = threading.Thread(
                target=played.play, args=(inlet.own_address, stop), kwargs={"loop": False}
            )
            sender.start()
        try:
            return record(_arrivals(inlet, sender, say), cues(countdown, pace), say, name)
        finally:
            stop.set()
            if sender is not None:
                sender.join()


def _arrivals(
    inlet: Inlet, sender: threading.Thread | None, say: Callable[[str], None]
) -> Iterator[tuple[float, Tracked | None]]:
    """The clock stops soon after the tracker's poses become of no use, so that it waits."""
    waited_s, seen_s, hindrance, said = 0.0, time.monotonic(), "", set[str]()
    height = worded(program="the height as `tape`", command="--height")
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
            news = _ASSUMED.format(height) if sample.performer.basis == "stand-in" else ""
            tracked = sample.performer.character, sample.pose
        if news and news not in said:
            said.add(news)
            say(news)
        if hindrance and now_s > seen_s + _WAIT_S:
            say(f"That has lasted {_WAIT_S:g} s, so the routine ends here.")
        if now_s > seen_s + _WAIT_S or not (sample or sender is None or sender.is_alive()):
            return
        yield now_s - waited_s - idle_s, tracked

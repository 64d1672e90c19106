"""Running a bridge, with its replay and its view, until it is time to stop."""

import math
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from socketserver import BaseServer

from jostle._apps.live.bridge import Bridge

_TICK_S = 0.05
_SWITCH_S = 2e-4  # the longest that another thread may keep the bridge waiting for the GIL


def run(
    bridge: Bridge,
    stop: threading.Event,
    *,
    seconds: float = math.inf,
    replay: Callable[[threading.Event], None] | None = None,
    server: BaseServer | None = None,
    tick: Callable[[], None] = lambda: None,
) -> float:
    """Returns the seconds that it ran, once `stop` is set, the time is up or the replay is over.

    `tick` is called often from this thread, so a terminal that blocks it delays no packet.
    """
    start_s, usual_s = time.perf_counter(), sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_S)
    with ThreadPoolExecutor(3, thread_name_prefix="jostle-live") as pool:
        work = [pool.submit(bridge.run, stop)]
        if replay is not None:
            work.append(pool.submit(replay, stop))
        if server is not None:
            work.append(pool.submit(server.serve_forever, 0.2))
        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), stop.set)
        timer.start()
        try:
            while not stop.is_set() and not any(each.done() for each in work):
                tick()
                time.sleep(_TICK_S)
        finally:
            timer.cancel()
            stop.set()
            if server is not None:
                server.shutdown()
            sys.setswitchinterval(usual_s)
    for each in work:
        each.result()
    return time.perf_counter() - start_s


@contextmanager
def stopping_gently(given: threading.Event | None = None) -> Iterator[threading.Event]:
    """Yields an event that Ctrl+C or a request to end sets, in place of interrupting anything."""
    stop = given or threading.Event()
    names = ("SIGINT", "SIGTERM", "SIGBREAK", "SIGHUP")
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in names if is_main and hasattr(signal, name)]

    def ask(*_: object) -> None:
        # The thread that a handler interrupts may be holding the event's lock.
        threading.Thread(target=stop.set).start()

    # One that is ignored, as under nohup, stays so.
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    usual = {number: signal.signal(number, ask) for number in heeded}
    try:
        yield stop
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)

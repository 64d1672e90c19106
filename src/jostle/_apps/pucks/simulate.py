"""Seeded matches with nobody watching, on one core or several."""

import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

from jostle._apps.pucks.match import Match, recorded
from jostle._apps.pucks.replay_file import encode_replay
from jostle._apps.pucks.settings import Settings
from jostle._apps.pucks.tally import COUNTED, Result


def play(settings: Settings, replay: bool = False) -> tuple[Result, bytes | None]:
    """A whole match, and its replay file if asked for. Recording does not change the play."""
    match = Match(settings)
    if replay:
        data = encode_replay(recorded(match, f"Red against Blue, seed {settings.seed}"))
        return match.result(), data
    while not match.over:
        match.step()
    return match.result(), None


def play_all(
    matches: Sequence[Settings], jobs: int = 1, replays: bool = False
) -> Iterator[tuple[Result, bytes | None]]:
    """In order, and with the same results for any number of jobs."""
    one = partial(play, replay=replays)
    jobs = min(jobs, len(matches), 61)  # the most that Windows can wait for
    if jobs <= 1:
        yield from map(one, matches)
        return
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), _leave_interrupts_to_the_parent)
    try:
        yield from pool.map(one, matches)
    finally:
        pool.shutdown(cancel_futures=True)


def totals(results: Sequence[Result]) -> dict[str, Any]:
    """Lists are red's figure, then blue's. A share of nothing is None."""
    teams = (0, 1)
    counts = {name: [sum(r.counts[name][t] for r in results) for t in teams] for name in COUNTED}
    held_s = [sum(r.possession_s[t] for r in results) for t in teams]
    return {
        "wins": [sum(r.score[t] > r.score[1 - t] for r in results) for t in teams],
        "draws": sum(r.score[0] == r.score[1] for r in results),
        "goals": [sum(r.score[t] for r in results) for t in teams],
        "possession": [_share(held_s[t], sum(held_s)) for t in teams],
        "pass_completion": [
            _share(counts["passes_completed"][t], counts["passes"][t]) for t in teams
        ],
        **counts,
        "longest_stall_s": max(r.longest_stall_s for r in results),
        "steps_off_pitch": sum(r.steps_off_pitch for r in results),
    }


def _share(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None


def _leave_interrupts_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)

"""Seeded matches with nobody watching, on one core or several."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from jostle._apps.pucks.match import Match, recorded
from jostle._apps.pucks.replay_file import encode_replay
from jostle._apps.pucks.settings import Settings
from jostle._apps.pucks.tally import COUNTED, Result
from jostle._core.workers.pool import in_order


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
    return in_order([partial(play, match, replays) for match in matches], jobs)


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

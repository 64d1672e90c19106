"""Soccer Pucks: whether matches are sound, how good the agents are, and what signals are worth.

    python -m benchmarks.pucks [--matches 200] [--jobs N] [--team-size 2|3] [--seed 0]

The game was tuned on seeds from 100,000 up. Each comparison plays every seed twice, with the sides
swapped, and its intervals resample those pairs, since the passes of one match are not independent.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy.stats import binomtest

from benchmarks.timing.rows import Row, machine
from jostle._apps.pucks.settings import Settings
from jostle._apps.pucks.simulate import play, play_all
from jostle._apps.pucks.tally import Result

_RESAMPLES = 10_000


def played(matches: list[Settings], jobs: int) -> list[Result]:
    return [result for result, _ in play_all(matches, jobs)]


def against(kind: str, base: Settings, count: int, jobs: int) -> list[Result]:
    """The agents are red in even matches and blue in odd ones."""
    sides = [("agents", kind), (kind, "agents")]
    seeds = range(base.seed, base.seed + max(count // 2, 1))
    return played([replace(base, seed=seed, sides=pair) for seed in seeds for pair in sides], jobs)


def by_pair(results: list[Result], figure: Callable[[Result], tuple]) -> np.ndarray:
    """(pairs, 2): the agents' total over both matches of a seed, and their opponents'."""
    figures = np.array([figure(result) for result in results], dtype=float)
    return figures[0::2] + figures[1::2, ::-1]


def interval(statistic: Callable[..., np.ndarray], *columns: np.ndarray) -> tuple[float, str]:
    """A statistic of sums over pairs, and its 95% percentile bootstrap interval."""
    picks = np.random.default_rng(0).integers(len(columns[0]), size=(_RESAMPLES, len(columns[0])))
    resampled = statistic(*(column[picks].sum(axis=1).T for column in columns))
    low, high = np.percentile(resampled, [2.5, 97.5])
    return float(statistic(*(column.sum(axis=0) for column in columns))), f"{low:.3g} to {high:.3g}"


def outcome(name: str, results: list[Result], at_least: float | None = None) -> Iterator[Row]:
    wins = by_pair(results, lambda r: (r.score[0] > r.score[1], r.score[1] > r.score[0]))
    (won, lost), count = wins.sum(axis=0).astype(int).tolist(), len(results)
    low, high = binomtest(won, count).proportion_ci(method="wilson")
    beside = {"wilson_95": f"{100 * low:.1f} to {100 * high:.1f}", "won": won, "lost": lost}
    beside["drawn"] = count - won - lost
    yield Row(f"{name}: matches won", 100 * won / count, "%", at_least=at_least, beside=beside)
    lead, spread = interval(lambda w: 100 * (w[0] - w[1]) / count, wins)
    yield Row(f"{name}: won less lost", lead, "points", beside={"ci_95": spread})
    goals = by_pair(results, lambda r: r.score)
    lead, spread = interval(lambda g: (g[0] - g[1]) / count, goals)
    scored, conceded = goals.sum(axis=0) / count
    beside = {"ci_95": spread, "scored": scored, "conceded": conceded}
    yield Row(f"{name}: goal difference a match", lead, "goals", beside=beside)


def completion(title: str, results: list[Result]) -> Iterator[Row]:
    tried = by_pair(results, lambda r: r.counts["passes"])
    done = by_pair(results, lambda r: r.counts["passes_completed"])
    for side, name in enumerate(("signalling", "silent")):
        share, spread = interval(lambda d, t, side=side: 100 * d[side] / t[side], done, tried)
        beside = {"ci_95": spread, "passes_a_match": tried[:, side].sum() / len(results)}
        yield Row(f"{title}: pass completion, {name}", share, "%", beside=beside)
    lead, spread = interval(lambda d, t: 100 * (d[0] / t[0] - d[1] / t[1]), done, tried)
    yield Row(f"{title}: difference in completion", lead, "points", beside={"ci_95": spread})


def soundness(name: str, results: list[Result]) -> Iterator[Row]:
    name = f"{len(results)} {name}"
    off = sum(result.steps_off_pitch for result in results)
    yield Row(f"{name}: steps with the ball off the pitch", off, at_most=0)
    stalls = [result.longest_stall_s for result in results]
    median = {"median_of_longest_s": float(np.median(stalls))}
    yield Row(f"{name}: longest stall", max(stalls), "s", at_most=9.99, beside=median)
    goals = np.array([sum(result.score) for result in results])
    share, mean = 100 * float((goals > 0).mean()), {"goals_a_match": goals.mean()}
    yield Row(f"{name}: with goals", share, "%", at_least=50.1, beside=mean)


def rows(base: Settings, count: int, jobs: int) -> Iterator[Row]:
    every = [replace(base, seed=base.seed + number) for number in range(count)]
    results = played(every, jobs)
    yield from soundness("matches of agents", results)

    began = time.process_time()
    again = played(every[:10], 1)
    speed = sum(result.simulated_s for result in again) / (time.process_time() - began)
    yield Row("speed on one core, by CPU time", speed, "x real time", at_least=50)
    differing = sum(a != b for a, b in zip(results, again, strict=False))
    differing += play(base, replay=True) != play(base, replay=True)
    yield Row(
        f"of {len(again)} results and a replay, those that differ again", differing, at_most=0
    )

    results = against("chasers", base, count, jobs)
    yield from outcome("agents against chasers", results, at_least=80)
    yield from soundness("against chasers", results)

    # The second comparison leaves what talk costs in time, and takes away what it gives away.
    for reading, matches in ((True, count), (False, count // 2)):
        name = "against silent" if reading else "against silent, unread"
        results = against("silent", replace(base, reading=reading), matches, jobs)
        yield from outcome(f"signalling {name}", results)
        yield from completion(name, results)
        yield from soundness(name, results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--team-size", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print(", ".join(f"{name} {value}" for name, value in machine().items()))
    failed = False
    settings = Settings(team_size=options.team_size, seed=options.seed)
    for row in rows(settings, options.matches, options.jobs):
        print("\n".join(row.lines()), flush=True)
        failed |= row.verdict == "FAIL"
    raise SystemExit(failed)

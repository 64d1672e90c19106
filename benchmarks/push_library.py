"""A reaction library: the time of `pick` beside a scan of every reaction, and of the planner.

The libraries are seeded and random, since only their levels and directions matter here.
"""

import time
from collections.abc import Iterator

import numpy as np

from benchmarks.timing.rows import Row, machine
from jostle._judge.perception.model import load_model
from jostle._motion.reaction_library.choice import choice_tables
from jostle._motion.reaction_library.library import ReactionLibrary
from jostle._motion.reaction_library.reactions import LibraryReaction

_PUSHES = 20_000


def random_library(count: int, seed: int = 0) -> ReactionLibrary:
    random = np.random.default_rng(seed)
    levels, directions = random.uniform(1, 5, count).round(2), random.integers(-179, 181, count)
    places = zip(levels.tolist(), directions.tolist(), strict=True)
    reactions = tuple(LibraryReaction("", "", *place, 0.0, 0.0, 0.0) for place in places)
    return ReactionLibrary(reactions, (), choice_tables(reactions, load_model().push))


def picking(count: int) -> Row:
    """The scan finds the best lower share exactly, and so gives what the table's steps cost."""
    library, model = random_library(count), load_model().push
    pushes = np.random.default_rng(1).uniform((1, -180), (5, 180), (_PUSHES, 2)).tolist()
    began = time.perf_counter()
    picks = [library.pick(level=level, direction_deg=direction) for level, direction in pushes]
    pick_us = 1e6 * (time.perf_counter() - began) / _PUSHES

    force, angle = (
        np.array([(p.at, p.share) for p in c.points]).T for c in (model.force, model.angle)
    )

    def lower(places: np.ndarray, level: float, direction: float) -> np.ndarray:
        turns = np.abs((places[1] - direction + 180) % 360 - 180)
        return np.minimum(np.interp(np.abs(places[0] - level), *force), np.interp(turns, *angle))

    held = np.array([(each.level, each.direction_deg) for each in library.reactions]).T
    began = time.perf_counter()
    best = np.array([lower(held, *push).max() for push in pushes])
    scan_us = 1e6 * (time.perf_counter() - began) / _PUSHES
    picked = np.array([(each.level, each.direction_deg) for each in picks]).T
    lost = 100 * (best - lower(picked, *np.transpose(pushes)))
    beside = {"numpy_scan_us": scan_us, "mean_points_lost": lost.mean(), "most": lost.max()}
    return Row(f"pick among {count} reactions", pick_us, "us", at_most=10, beside=beside)


def rows() -> Iterator[Row]:
    yield from map(picking, (18, 1000))
    times = []
    for count in range(50):
        library, began = random_library(count, seed=count), time.perf_counter()
        library.extra_takes()
        times.append(time.perf_counter() - began)
    yield Row("the fewest takes: slowest of libraries of 0 to 49", max(times), "s")


if __name__ == "__main__":
    print(", ".join(f"{name} {value}" for name, value in machine().items()))
    results = list(rows())
    print("\n".join(line for row in results for line in row.lines()))
    raise SystemExit(any(row.verdict == "FAIL" for row in results))

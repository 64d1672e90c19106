"""What a crowd of agents costs on one core, in groups of five at 30 Hz.

    python -m benchmarks.agents [--seconds S] [--json]

Every agent is always busy: it picks by utility among three actions, announces, is answered by its
group, and starts again. A frame is one step, and reading what to draw on every agent. No other
library has staged actions, so the peer is the same crowd with atomic, unannounced ones.
"""

import argparse
import gc
import json
import random
import statistics
import sys
import time
from collections import Counter

from benchmarks.timing.rows import machine
from jostle.agents import PERSONALITIES, Action, Intention, Utility, World

RATE_HZ, GROUP, WARM_UP_S = 30, 5, 5
SIZES = (250, 500, 1000, 2000, 4000)
ACTIONS = ("throw", "shoot", "pass")


def crowd(size, staged):
    rng = random.Random(0)
    world = World(Action(n, *(1.0, 0.5) if staged else (0.0, 1.5), signal="point") for n in ACTIONS)
    for index in range(size):
        first = index - index % GROUP
        others = [f"a{each}" for each in range(first, first + GROUP) if each != index]
        options = [
            Intention(name, rng.choice(others), rng.uniform(55, 95), achieves=name)
            if staged
            else Intention(name, rng.choice(others), achieves=name, announced=False)
            for name in ACTIONS
        ]
        mind = Restless(options, sulk_s=1.0)
        mind.starts_s = rng.uniform(0, 3)
        world.add(
            f"a{index}",
            mind,
            personality=rng.choice(list(PERSONALITIES)),
            desires={name: rng.uniform(0.2, 1) for name in ACTIONS},
            liking={other: rng.uniform(-0.2, 1) for other in others},
            group=str(first),
        )
    return world


class Restless(Utility):
    """It forgets what it has achieved, and so never rests."""

    starts_s = 0.0

    def decide(self, agent):
        agent.beliefs.clear()
        return super().decide(agent) if agent.time_s >= self.starts_s else None


def measure(size, staged, seconds):
    gc.unfreeze()
    gc.collect()
    world = crowd(size, staged)
    gc.freeze()  # as the manual advises: else the collector's full passes make long frames
    world.step(WARM_UP_S)
    agents, frames_ms, counts = list(world.agents.values()), [], Counter()
    for _ in range(round(seconds * RATE_HZ)):
        start = time.perf_counter()
        events = world.step(1 / RATE_HZ)
        shown = [agent.shown for agent in agents]
        frames_ms.append(1e3 * (time.perf_counter() - start))
        counts.update(e.name if e.kind == "stage" else e.kind for e in events)
    mean = statistics.fmean(frames_ms)
    return {
        "agents": len(shown),
        "staged": staged,
        "mean_ms": round(mean, 2),
        "p99_ms": round(statistics.quantiles(frames_ms, n=100)[-1], 2),
        "us_per_agent": round(1e3 * mean / size, 2),
        "acts_per_s": round(counts["decide"] / seconds),
        "cancelled": round(counts["cancelled"] / counts["decide"], 3),
        "events_per_s": round(counts.total() / seconds),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=20.0)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    rows = [measure(size, True, options.seconds) for size in SIZES]
    rows.append(measure(1000, False, options.seconds))
    if options.json:
        print(json.dumps({"machine": machine(), "rows": rows}))
    else:
        print(machine(), *rows, sep="\n")
    return int(rows[SIZES.index(1000)]["p99_ms"] > 1e3 / RATE_HZ)


if __name__ == "__main__":
    sys.exit(main())

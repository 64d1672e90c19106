"""How often a threshold's 95% interval holds the truth, and how long the statistics take.

    python -m benchmarks.thresholds [--seeds N]

Everything here is simulated: observers whose threshold is 150 ms answer 36 trials at each of
eight offsets, as one group of the push-timing template does.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
from scipy import stats

from jostle._apps.study.analysis.kinds.curves import threshold_of
from jostle._apps.study.analysis.power import Population
from jostle._apps.study.design.model import Design
from jostle._apps.study.stats.anova import anova
from jostle._apps.study.stats.posthoc import range_tail

TRUTH_MS = 150
CASES = [  # people, width in ms, spread in log odds, lapses
    (5, 100, 0.4, 0.03),
    (15, 100, 0.4, 0.03),
    (50, 100, 0.4, 0.03),
    (15, 100, 1.0, 0.03),
    (15, 40, 0.4, 0.0),
    (15, 40, 0.4, 0.03),
    (15, 40, 0.4, 0.10),
    (50, 40, 0.4, 0.03),
    (15, 15, 0.4, 0.03),
]


def population(width: float, spread: float, lapses: float) -> Population:
    offsets = "0 50 100 150 200 250 350 450"
    levels = {"direction": "back front", "level": "1 3 5", "way": "early late", "offset": offsets}
    question = {"name": "accepted", "type": "yes_no", "prompt": "Correct?"}
    curve = {"along": "offset", "half": TRUTH_MS, "width": width}
    design = {
        "version": "1",
        "title": "Timing",
        "consent": "Simulated",
        "factors": {name: {"levels": each.split()} for name, each in levels.items()},
        "stimuli": {},
        "tasks": [{"name": "timing", "repetitions": 3, "questions": [question]}],
        "observers": {"spread": spread, "lapses": lapses, "answers": [{"curve": curve}]},
    }
    return Population(Design.model_validate(design))


def cpu_ms(work: Callable[[], object], times: int = 10) -> float:
    work()
    start = time.process_time()
    for _ in range(times):
        work()
    return 1000 * (time.process_time() - start) / times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1000)
    seeds = parser.parse_args().seeds
    print("| People | Width (ms) | Spread | Lapses | Holds 150 ms | Bias (ms) | Half-width (ms) |")
    print("|---|---|---|---|---|---|---|")
    for people, width, spread, lapses in CASES:
        observers = population(width, spread, lapses)
        samples = (observers.draw(people, np.random.default_rng(seed)) for seed in range(seeds))
        fits = [fit for answers in samples if (fit := threshold_of(answers, "offset"))]
        low, high = np.array([fit.interval for fit in fits]).T
        held = np.sum((low <= TRUTH_MS) & (high >= TRUTH_MS)) / seeds
        bias = np.mean([fit.curve.threshold for fit in fits]) - TRUTH_MS
        results = f"{held:.1%} | {bias:+.1f} | {np.median(high - low) / 2:.0f}"
        print(f"| {people} | {width} | {spread} | {lapses:.0%} | {results} |", flush=True)

    answers = population(100, 0.4, 0.03).draw(15, np.random.default_rng(0))
    cells = answers.cells(list(answers.factors))
    timed = {
        "Four-way ANOVA of 15 people": lambda: anova(cells),
        "A threshold with 2000 resamples": lambda: threshold_of(answers, "offset"),
        "One p of the studentized range": lambda: range_tail(4.0, 8, 98),
        "The same in scipy": lambda: stats.studentized_range.sf(4.0, 8, 98),
    }
    print("\n| Work | CPU time (ms) |\n|---|---|")
    for name, work in timed.items():
        print(f"| {name} | {cpu_ms(work):.1f} |")


if __name__ == "__main__":
    main()

"""Every study template built whole, from nothing and then again with nothing changed.

    python -m benchmarks.stimuli [TEMPLATE ...] [--full] [--jobs N] [--keep DIR]

Drafts, unless --full. CPU time counts the workers too, except on Windows.
"""

import argparse
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing.rows import machine
from jostle._apps.study.design.folder import open_study
from jostle._apps.study.stimuli.build import build
from jostle._apps.study.templates import start_study, templates


def clocks() -> tuple[float, float]:
    return time.perf_counter(), sum(os.times()[:4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", default=list(templates()))
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--keep", type=Path, help="a new folder to leave the studies in")
    options = parser.parse_args()
    print(machine())
    print("| Template | Videos | Seconds | CPU seconds | Seconds, unchanged | MB |")
    print("|---|---|---|---|---|---|")
    with TemporaryDirectory() as scratch:
        for name in options.names:
            study = open_study(start_study(name, Path(options.keep or scratch, name)))
            start = clocks()
            built = build(study, draft=not options.full, jobs=options.jobs)
            end = clocks()
            assert build(study, draft=not options.full, jobs=options.jobs).made == 0
            again_s = clocks()[0] - end[0]
            size = sum(path.stat().st_size for path in built.review.parent.glob("*.mp4"))
            times = f"{end[0] - start[0]:.0f} | {end[1] - start[1]:.0f} | {again_s:.1f}"
            print(f"| {name} | {built.videos} | {times} | {size / 1e6:.1f} |", flush=True)


if __name__ == "__main__":
    main()

"""Fit the headset's prior to CMU takes again, and write it into the package.

Run it after any change to the cues. It takes about half a minute, and is seeded.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.data import add_data_option, real
from benchmarks.worn.examples import FPS, gathered, on_average_body
from benchmarks.worn.learning import fitted
from benchmarks.worn.takes import fitting_takes
from jostle._motion.headset import prior

STEPS = 10_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_option(parser)
    parser.add_argument("-o", "--output", type=Path, default=prior.WEIGHTS_PATH)
    options = parser.parse_args()
    takes = [on_average_body(real(options.data, name)) for name in fitting_takes()]
    values, truths = gathered(takes, np.random.default_rng(0))
    weights = {name: a.astype(np.float16) for name, a in fitted(values, truths, STEPS).items()}
    np.savez(options.output, version=prior.VERSION, **weights)
    minutes = sum(len(take.rotations) for take in takes) / FPS / 60
    print(f"{options.output}: {len(takes)} takes, {minutes:.1f} minutes, {len(values):,} examples")


if __name__ == "__main__":
    main()

"""The likeliest body for some cues: a small network, fitted to mocap by `benchmarks.headset_prior`.

Its guesses are seen from the cues' heading, and their lengths are in standing eye heights.
"""

import math
from functools import cache
from pathlib import Path

import numpy as np

from jostle._body import armature as slots
from jostle._core.compiled import routine
from jostle._core.vec import Record, Vec
from jostle._motion.headset import cues

WEIGHTS_PATH = Path(__file__).with_name("prior.npz")
VERSION = 1

TURNED = (
    *(slots.HIPS, slots.SPINE, slots.CHEST, slots.UPPER_CHEST, slots.NECK),
    *(slots.COLLAR, slots.COLLAR + slots.LIMB),
)
# A guess is rows of three numbers. Where there are two of a kind, the left is first.
TURNS = 0  # the rotation vector of each of `TURNED`
ELBOWS = len(TURNED)  # the way that each points
FEET = ELBOWS + 2  # each one's x and z from the pelvis, and between them its yaw
FOOT_SPEEDS = FEET + 2  # each one's velocity in x and z, and between them 1 if it is swinging
TRAVEL = FOOT_SPEEDS + 2  # the pelvis's velocity in x and z, and between them its height less 1
ROWS = TRAVEL + 1
HIDDEN = 192

NETWORK = np.dtype(
    [
        ("version", "i8"),
        # Each matrix has a last row for a constant input.
        ("to_hidden", "f4", (cues.COUNT + 1, HIDDEN)),
        ("from_hidden", "f4", (HIDDEN, 3 * ROWS)),
        ("direct", "f4", (cues.COUNT + 1, 3 * ROWS)),
        ("least", "f4", 3 * ROWS),  # of the mocap
        ("most", "f4", 3 * ROWS),
    ],
    align=True,
)
GUESS = np.dtype(
    [
        ("hidden", "f4", HIDDEN),
        ("sums", "f4", 3 * ROWS),
        ("values", "f8", (3 * ROWS, 2)),  # each smoothed, with its rate
    ],
    align=True,
)


@cache
def network() -> Record:
    """A one-element array of `NETWORK`, which nothing may change."""
    networks = np.zeros(1, NETWORK)
    with np.load(WEIGHTS_PATH, allow_pickle=False) as stored:
        for name in NETWORK.names or ():
            networks[name] = stored[name]
    assert networks["version"][0] == VERSION
    return networks


@routine
def guess_from(guess: Record, net: Record, values: Record) -> None:
    """Fill `guess.sums`."""
    hidden, sums = guess.hidden, guess.sums
    for k in range(HIDDEN):
        hidden[k] = net.to_hidden[cues.COUNT, k]
    for k in range(3 * ROWS):
        sums[k] = net.direct[cues.COUNT, k]
    for i in range(cues.COUNT):
        cue = values[i]
        for k in range(HIDDEN):
            hidden[k] += cue * net.to_hidden[i, k]
        for k in range(3 * ROWS):
            sums[k] += cue * net.direct[i, k]
    for i in range(HIDDEN):
        ramp = np.float32(0.5 * (hidden[i] + math.sqrt(hidden[i] * hidden[i] + 0.25)))
        for k in range(3 * ROWS):
            sums[k] += ramp * net.from_hidden[i, k]
    for k in range(3 * ROWS):
        sums[k] = min(max(sums[k], net.least[k]), net.most[k])


@routine
def guessed(guess: Record, row: int) -> Vec:
    values = guess.values
    return (values[3 * row, 0], values[3 * row + 1, 0], values[3 * row + 2, 0])

"""A proxy's skinning weights, laid out for vector instructions.

A point's own list of slots needs a different matrix in each lane. A *run* is the other way about:
one slot, and its weighted offsets and normals for a stretch of points, zero where it has no say.
"""

from itertools import pairwise

import numpy as np

from jostle._body.proxy.layout import GRID_START, POINTS, RUN_BLOCK, RUNS_A_BLOCK
from jostle._core.arrays import Floats
from jostle._core.vec import Record


def lay_out_runs(proxy: Record, at: Floats) -> None:
    """Fill the runs from the points' slots and weights. `at` is the slots' T-pose places."""
    weighted, blocks = proxy["weighted"], POINTS // RUN_BLOCK
    table = np.zeros((len(at), POINTS, 4), np.float32)
    for k in range(weighted.shape[1]):
        table[proxy["slot"][:, k], np.arange(POINTS)] += weighted[:, k]
    cells = table.reshape(len(at), blocks, RUN_BLOCK, 4)
    # Where a block has too many slots, the faintest hand their share to the strongest.
    say = cells[..., 3].sum(axis=2)
    order = np.argsort(-say, axis=0, kind="stable")
    for rank, block in np.argwhere(np.take_along_axis(say, order, axis=0)[RUNS_A_BLOCK:] > 0):
        faint, strong = order[RUNS_A_BLOCK + rank, block], order[0, block]
        cells[strong, block] += cells[faint, block]
        cells[strong, block, :, :3] += cells[faint, block, :, 3:] * (at[faint] - at[strong])
        say[faint, block] = 0.0

    runs, place = [], 0
    for part, (first, last) in enumerate(pairwise(GRID_START)):
        used = say[:, first // RUN_BLOCK : last // RUN_BLOCK] > 0
        edges = np.argwhere(np.diff(used, prepend=False, append=False)).reshape(-1, 4)
        for slot, start, _, end in edges.tolist():
            points = slice(first + RUN_BLOCK * start, first + RUN_BLOCK * end)
            own, count = table[slot, points], points.stop - points.start
            proxy["run_values"][:4, place : place + count] = own.T
            proxy["run_values"][4:, place : place + count] = proxy["normal"][points].T * own[:, 3]
            runs.append((slot, points.start, count, place))
            place += count
        proxy["first_run"][part + 1] = len(runs)
    proxy["runs"][: len(runs)] = runs

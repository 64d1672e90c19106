"""Times `Stream.step` in whichever install runs it: a lap at once, and one for each line of input.

python stream_steps.py MOTION CHARACTER POSES.npz
"""

import json
import sys
import time
from itertools import chain

import numpy as np

import jostle


def main() -> None:
    stream, take = jostle.Stream(*map(jostle.load, sys.argv[1:3])), np.load(sys.argv[3])
    given = list(map(jostle.Pose, take["translations"], take["rotations"]))
    dt_s = float(take["dt_s"])
    for _ in chain(["warm"], sys.stdin):
        stream.reset()
        times_ms = []
        for pose in given:
            began = time.perf_counter()
            stream.step(pose, dt_s)
            times_ms.append(1e3 * (time.perf_counter() - began))
        print(json.dumps(times_ms), flush=True)


if __name__ == "__main__":
    main()

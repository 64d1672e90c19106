"""The quality suite a frame at a time, with no look-ahead, beside the file mode.

python -m benchmarks.streamed [--fps N] [--wrists]
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import jostle
from benchmarks.data import add_data_option
from benchmarks.quality.cases import BODIES, TAKES
from benchmarks.quality.runs import load_body, perform, read_back
from jostle._core.clip import cut
from jostle._core.scene import played
from jostle._judge.measures.figures import pooled
from jostle._judge.measures.measure import measure
from tests.support.streams import streamed

MOST_POINTS_LOST, MOST_JERK = 5.0, 1.5
SHOWN = ("touches_kept", "right_place", "penetrating", "foot_slide_cm_s", "jerk", "bone_error_deg")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_option(parser)
    parser.add_argument("--rate", type=float, help="samples a second; every frame by default")
    parser.add_argument("--fps", type=float, help="the stream's rate; the takes' own by default")
    parser.add_argument("--wrists", action="store_true", help="the wrists tier too")
    options = parser.parse_args()
    bodies = {body: load_body(options.data, body.file) for body in BODIES}
    found = defaultdict(list)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for case in TAKES:
            source = perform(case, options.data, folder, options.rate).skinned
            motion = source.take.character
            motion = replace(motion, clips={case.name: cut(played(motion), fps=options.fps)})
            for body, character in bodies.items():
                direct = jostle.retarget(motion, character, method="direct").character
                made = {"file": jostle.retarget(motion, character).character}
                for quality in ("full", "wrists")[: 1 + options.wrists]:
                    made[quality] = streamed(motion, character, quality=quality)
                for mode, result in made.items():
                    written = read_back(result, folder / "out.glb")
                    found[body.group, mode].append(measure(written, source, direct=direct).figures)
    means = {key: pooled(figures).means() for key, figures in found.items()}
    print(f"{'':18}", *(f"{name:>16}" for name in SHOWN))
    for (group, mode), row in means.items():
        print(f"{group:10}{mode:8}", *(f"{row[name]:16.3f}" for name in SHOWN))
    passed = True
    for group in {body.group for body in BODIES}:
        ours, file = means[group, "full"], means[group, "file"]
        lost = 100 * (file["touches_kept"] - ours["touches_kept"])
        passed &= lost <= MOST_POINTS_LOST and ours["jerk"] <= MOST_JERK
    print("met" if passed else "missed")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())

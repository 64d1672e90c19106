"""The quality suite a frame at a time, with no look-ahead, beside the file mode.

Exit status: 1 if the stream is over 5 points worse in touches kept, right place or buried, or its
jerk is over 1.5, in either group of bodies, with the takes skinned or bare.
"""

import argparse
import sys
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import jostle
from benchmarks.data import add_data_option
from benchmarks.quality.cases import BODIES, TAKES
from benchmarks.quality.repeats import read_back
from benchmarks.quality.runs import Target, figures_of, load_body, perform
from jostle._core.clip import cut
from jostle._core.scene import played
from jostle._judge.measures.figures import pooled
from tests.support.streams import streamed

MOST_POINTS_LOST, MOST_JERK = 5.0, 1.5
BETTER = {"touches_kept": 1, "right_place": 1, "buried": -1}
SHOWN = (*BETTER, "penetrating", "wander_h", "foot_slide_cm_s", "jerk", "bone_error_deg")


def misses(stream: Mapping[str, float], file: Mapping[str, float]) -> list[str]:
    """What the stream falls short in."""
    lost = {name: 100 * sign * (file[name] - stream[name]) for name, sign in BETTER.items()}
    found = [f"{n} is {by:.1f} points worse" for n, by in lost.items() if by > MOST_POINTS_LOST]
    return found + [f"jerk is {stream['jerk']:.2f}"] * (stream["jerk"] > MOST_JERK)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_option(parser)
    parser.add_argument("--rate", type=float, help="samples a second; every frame by default")
    parser.add_argument("--fps", type=float, help="the stream's rate; the takes' own by default")
    parser.add_argument("--wrists", action="store_true", help="the wrists tier too")
    parser.add_argument("--no-bare", action="store_true", help="only the skinned takes")
    options = parser.parse_args()
    found = defaultdict(list)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        targets = [Target(body, load_body(options.data, body.file), folder) for body in BODIES]
        for case in TAKES:
            performance = perform(case, options.data, folder, options.rate)
            for given in ("skinned", "bare")[: 2 - options.no_bare]:
                take = performance.given[given]
                clip = cut(played(take.motion), take.start_s, take.end_s, options.fps)
                motion = replace(take.motion, clips={"take": clip}, default_clip="take")
                for target in targets:
                    character = target.character
                    direct = jostle.retarget(motion, character, method="direct").character
                    made = {"file": jostle.retarget(motion, character).character}
                    for quality in ("full", "wrists")[: 1 + options.wrists]:
                        made[quality] = streamed(motion, character, quality=quality)
                    for mode, result in made.items():
                        written = read_back(result, folder / "out.glb")
                        skin = target.surface(written)
                        figures = figures_of(written, direct, skin, performance, given)
                        found[f"{target.body.group}, {given}", mode].append(figures)
    means = {key: pooled(figures).means() for key, figures in found.items()}
    print(f"{'':27}", *(f"{name:>15}" for name in SHOWN))
    for (scope, mode), row in means.items():
        print(f"{scope:19}{mode:8}", *(f"{row[name]:15.3f}" for name in SHOWN))
    missed = [
        f"FAIL {scope}: {miss}"
        for (scope, mode), row in means.items()
        if mode == "full"
        for miss in misses(row, means[scope, "file"])
    ]
    print("\n".join(missed) or "met")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())

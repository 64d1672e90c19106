"""Whether a real result is the same when the character's names, bone roll and joint order change.

Exit status: 1 if a wrist's place relative to the hips changes by over 2% of the body's height.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import jostle
from benchmarks.data import add_data_option, real
from benchmarks.quality.cases import MOST_CHANGE_H
from benchmarks.quality.repeats import change, exported_again, read_back

TAKES = (
    "cmu_143_35_macarena",
    "cmu_79_68_cold_arms_crossed",
    "cmu_25_01_teapot_hands_on_hips",
    "cmu_111_03_crawl",
    "sign_isl_thanks_fingers",
)
BODIES = ("m2m_male.glb", "rocketbox_male_biped.fbx", "m2m_bunny.glb")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_option(parser)
    data, failed = parser.parse_args().data, 0
    motions = {take: jostle.load(real(data, f"motions/{take}.bvh")) for take in TAKES}
    print(f"{'the largest change in 5 s, % H':32}", *TAKES)
    with tempfile.TemporaryDirectory() as name:
        for body in BODIES:
            plain = jostle.load(real(data, f"characters/{body}"))
            both, cells = (plain, exported_again(plain, Path(name) / f"{body}.glb")), []
            for take, motion in motions.items():
                made = [jostle.retarget(motion, each, end=5, fps=24) for each in both]
                most = change(*(read_back(m, Path(name) / f"{i}.glb") for i, m in enumerate(made)))
                failed += (is_failed := most.value > MOST_CHANGE_H)
                cells.append(f"{100 * most.value:.2f}{'*' * is_failed}".rjust(len(take)))
            print(f"{body:32}", *cells, flush=True)
    pairs = len(TAKES) * len(BODIES)
    print(f"{pairs - failed} of {pairs} pairs are within {MOST_CHANGE_H:.0%} H.")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())

"""How far a real result's skin moves when the character's names, bone roll and joint order change.

python -m benchmarks.invariance
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import jostle
from benchmarks.data import add_data_option, real
from tests.body.mapping.disguise import disguised, rolled_axes
from tests.io.inputs.untidy import skinned

TAKES = (
    "cmu_143_35_macarena",
    "cmu_79_68_cold_arms_crossed",
    "cmu_25_01_teapot_hands_on_hips",
    "cmu_111_03_crawl",
    "sign_isl_thanks_fingers",
)
BODIES = ("m2m_male.glb", "rocketbox_male_biped.fbx", "m2m_bunny.glb")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_option(parser)
    data = parser.parse_args().data
    print(f"{'the furthest vertex in 5 s, mm':32}", *TAKES)
    with tempfile.TemporaryDirectory() as name:
        path = Path(name) / "body.glb"
        for body in BODIES:
            plain = jostle.load(real(data, f"characters/{body}"))
            plain = replace(plain, humanoid=None, _origin=None, default_clip=None, clips={})
            both = []
            for each in (plain, disguised(plain, {}, 1, axes=rolled_axes(plain.skeleton, 1))[0]):
                jostle.save(each, path)
                both.append(jostle.load(path))
            cells = []
            for take in TAKES:
                motion, out = jostle.load(real(data, f"motions/{take}.bvh")), Path(name) / "out.glb"
                a, b = (skinned(motion, each, out, end=5, fps=24) for each in both)
                cells.append(f"{1000 * np.linalg.norm(a - b, axis=-1).max():{len(take)}.2f}")
            print(f"{body:32}", *cells, flush=True)


if __name__ == "__main__":
    main()

"""Real takes written as simulated SMPL-H parameters and read without a model, beside their BVH.

The parameters are each take's own rotations and travel, so its performer's bones are not those of
the skeleton that reads them. Touches are the BVH's, on the mannequin. `--noise` adds that many
degrees to each joint in each frame, and as many centimetres to the travel, as video does.
The model is a synthetic one: the mannequin on the performer's own bones.

Exit status: 1 if limbs are over 3 degrees off, any take's up axis is misread, jerk is over 1.5,
feet slide over 0.2 cm/s, or touches kept fall by over 5 points (10 with noise and no model).
"""

import argparse
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import jostle
from benchmarks.data import add_data_option, real
from benchmarks.quality.cases import BODIES, TAKES, Case
from benchmarks.quality.repeats import read_back
from benchmarks.quality.runs import load_body
from jostle._body.mannequin import with_skin
from jostle._core import quat
from jostle._core.clip import cut
from jostle._core.scene import played
from jostle._judge.measures.figures import pooled
from jostle._judge.measures.measure import measure
from jostle._judge.measures.source import analyse_source
from tests.support import smpl
from tests.support.bodies import bone_errors_deg, with_only

MOST_DEG, MOST_JERK, MOST_SLIDE_CM_S = 3.0, 1.5, 0.2
MOST_POINTS_LOST, MOST_POINTS_LOST_TO_NOISE = 5.0, 10.0
_WALKS = (Case("cmu_12_01_walk.bvh"), Case("cmu_02_03_run.bvh"))
_AXES = {"+Y": quat.IDENTITY, "+Z": smpl.Z_UP, "-Y": smpl.Y_DOWN}
_FPS, _SKIN_HZ, _LONG_FRAMES = 30.0, 6.0, 18_000


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_option(parser)
    humans = [body.file for body in BODIES if body.group == "human"]
    parser.add_argument("--bodies", nargs="*", default=humans, help="the human ones by default")
    parser.add_argument("--noise", type=float, default=0.0, metavar="DEG")
    options = parser.parse_args()
    bodies = [load_body(options.data, file) for file in options.bodies]
    found, errors_deg, missed, random = defaultdict(list), [], [], np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        path = Path(name) / "take.npz"
        for case in (*TAKES, *_WALKS):
            bare = jostle.load(real(options.data, f"motions/{case.file}"))
            take = with_only(bare, cut(played(bare), case.start_s, case.end_s, _FPS))
            for up, axes in _AXES.items():
                poses, trans = smpl.parameters(take, smpl.BODY, axes)
                np.savez(path, poses=poses, trans=trans, fps=_FPS)
                if (seen := jostle.inspect(path).up.value) != up:
                    missed.append(f"{case.name}: up is {up}, and {seen} is found")
            fields = smpl.amass(take, smpl.BODY)
            for key, size in (("poses", np.radians(options.noise)), ("trans", options.noise / 100)):
                fields[key] += random.normal(size=fields[key].shape) * size / np.sqrt(3)
            np.savez(path, **fields)
            motion = jostle.load(path)
            np.savez(model := path.with_name("model.npz"), **smpl.model(with_skin(take)))
            shaped = jostle.load(path, smpl_model=model)
            errors_deg.append(bone_errors_deg(take, motion).mean())
            heights = (each.humanoid.height_m for each in (take, motion))
            print("{:40}{:.2f} m, read as {:.2f} m".format(case.name, *heights))
            source = analyse_source(with_skin(take), rate_hz=_SKIN_HZ) if bodies else None
            for body in bodies:
                direct = jostle.retarget(take, body, method="direct").character
                for way, given in (("BVH", take), ("SMPL", motion), ("model", shaped)):
                    written = read_back(jostle.retarget(given, body), path.with_suffix(".glb"))
                    found[way].append(measure(written, source, direct=direct).figures)
        rows = np.arange(_LONG_FRAMES) % len(fields["poses"])
        np.savez(path, poses=smpl.parameters(take)[0][rows], trans=fields["trans"][rows], fps=_FPS)
        start_s = time.process_time()
        played(jostle.load(path))
        print(f"ten minutes with hands load in {time.process_time() - start_s:.2f} CPU-s")
    print(f"limb bones as read: {np.mean(errors_deg):.2f} degrees off")
    missed += ["the limbs are off"] * bool(np.mean(errors_deg) > MOST_DEG)
    means = {way: pooled(figures).means() for way, figures in found.items()}
    shown = ("touches_kept", "right_place", "penetrating", "foot_slide_cm_s", "floor_h", "jerk")
    print(f"{'':6}", *(f"{name:>16}" for name in shown))
    for way, row in means.items():
        print(f"{way:6}", *(f"{row[name]:16.3f}" for name in shown))
    for way in ("SMPL", "model") if means else ():
        lost = 100 * (means["BVH"]["touches_kept"] - means[way]["touches_kept"])
        most = MOST_POINTS_LOST_TO_NOISE if options.noise and way == "SMPL" else MOST_POINTS_LOST
        missed += [f"{way}: {lost:.1f} points fewer touches are kept"] * (lost > most)
        missed += [f"{way}: it shakes"] * (means[way]["jerk"] > MOST_JERK)
        missed += [f"{way}: feet slide"] * (means[way]["foot_slide_cm_s"] > MOST_SLIDE_CM_S)
    for miss in missed:
        print(f"MISSED {miss}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())

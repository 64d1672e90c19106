"""Check BVH output on real characters: read back by jostle, and by Blender's importer.

    python benchmarks/bvh_export.py MOTION CHARACTER... [--blender-python PATH]

A second of the motion is put on each character and saved as BVH. The figures are the largest
distances over all frames: of the humanoid joints that `jostle.load` finds again from where they
were, and of every joint in Blender from where our reader has it. The exit status is 1 if either
is 1 mm or more, or if a file does not load.
"""

import argparse
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np

import jostle
from jostle._body.roles import REQUIRED
from jostle._core.character import Character, clip_name
from jostle._core.clip import poses
from jostle._core.skeleton import forward_kinematics
from jostle._io.read import read

TARGET_MM = 1.0
FPS = 10
PROBE = Path(__file__).parent / "peers" / "blender_bvh.py"


def places(character: Character) -> np.ndarray:
    clip, skeleton = character.clips[clip_name(character)], character.skeleton
    return forward_kinematics(skeleton, poses(skeleton, clip)).translations


def our_miss_mm(posed: Character, path: Path) -> tuple[float, float]:
    """How far the roles moved, and the metres in a unit of the file."""
    again = jostle.load(path)
    if again.humanoid is None:
        return np.inf, 0.01
    unit = posed._origin.metres_per_unit if posed.name.endswith(".bvh") else 0.01
    before = places(posed)[:, [posed.humanoid.roles[role] for role in REQUIRED]]
    after = places(read(path))[:, [again.humanoid.roles[role] for role in REQUIRED]] * unit
    return 1000 * np.linalg.norm(after - before, axis=-1).max(), unit


def blender_miss_mm(path: Path, unit: float) -> float:
    if not (found := Path(f"{path}.npz")).exists():
        return np.inf
    ours = read(path)
    with np.load(found) as arrays:
        theirs = dict(zip(arrays["names"].tolist(), arrays["places"], strict=True))
    if not theirs.keys() >= set(ours.skeleton.names):
        return np.inf
    misses = np.stack([theirs[name] for name in ours.skeleton.names], axis=1) - places(ours)
    return 1000 * unit * np.linalg.norm(misses, axis=-1).max()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("motion", type=Path)
    parser.add_argument("characters", nargs="+", type=Path)
    parser.add_argument("--blender-python", default=sys.executable, metavar="PATH")
    options = parser.parse_args()
    warnings.simplefilter("ignore", jostle.JostleWarning)
    motion, written, worst = jostle.load(options.motion), {}, 0.0
    with tempfile.TemporaryDirectory() as folder:
        for source in options.characters:
            try:
                result = jostle.retarget(
                    motion, jostle.load(source), method="direct", end=1, fps=FPS
                )
            except jostle.JostleError as error:
                print(f"passed over: {error}")
                continue
            jostle.save(result, path := Path(folder, f"{source.name}.bvh"))
            written[path] = our_miss_mm(result.character, path)
        command = [options.blender_python, PROBE, str(FPS + 1), *written]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        for path, (ours_mm, unit) in written.items():
            theirs_mm = blender_miss_mm(path, unit)
            print(f"{path.stem:42} jostle {ours_mm:8.4f} mm   Blender {theirs_mm:8.4f} mm")
            worst = max(worst, ours_mm, theirs_mm)
    if worst == np.inf:
        print(run.stdout[-2000:], run.stderr[-2000:], file=sys.stderr)
    return int(not (written and worst < TARGET_MM))


if __name__ == "__main__":
    sys.exit(main())

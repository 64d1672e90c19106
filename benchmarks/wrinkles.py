"""What wrinkles add to a character, and what they cost a frame beside skinning the same mesh.

    python -m benchmarks.wrinkles [CHARACTER ...] [--frames N]

Each character walks, with wrinkles in every usual place. Times are medians over the frames, on one
core, of the mesh before it is refined unless the column says otherwise:

    skinning   positions and normals, by jostle's compiled routine, given the world pose
    weights    `Wrinkled.weights`, given the local pose: all that live use asks of jostle
    morphing   adding the active targets to positions and normals, sparsely, as an engine would
    refined    skinning the refined mesh

The exit status is 1 if weights and morphing together take over a quarter of skinning.
"""

import argparse
import platform
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import jostle
from benchmarks.data import FOLDER, at_hand
from jostle._api.wrinkles import Wrinkled, wrinkle
from jostle._core.character import Character
from jostle._core.clip import poses
from jostle._core.compiled import realtime
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._core.skinning import skin, skin_normals
from jostle._show.render.model import model_of

TARGET_SHARE = 0.25
_REAL = ("characters/rocketbox_male_biped.fbx", "formats/valid_avatar_meshopt.glb")


@realtime
def _morph(starts, rows, deltas, weights, base, result):
    for row in rows:
        for axis in range(6):
            result[row, axis] = base[row, axis]
    for target in range(len(weights)):
        if weights[target] > 0.0:
            for entry in range(starts[target], starts[target + 1]):
                for axis in range(6):
                    result[rows[entry], axis] += weights[target] * deltas[entry, axis]


def _morpher(result: Wrinkled) -> Callable[[np.ndarray], None]:
    meshes = result.character.meshes
    firsts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)])
    dense = {name: np.zeros((firsts[-1], 6)) for name in result.targets}
    for mesh, first in zip(meshes, firsts, strict=False):
        for key in (key for key in mesh.morphs if key[1] in dense):
            morph, own = mesh.morphs[key], dense[key[1]][first : first + len(mesh.positions)]
            own[:, :3], own[:, 3:] = morph.positions, 0 if morph.normals is None else morph.normals
    rows = [np.flatnonzero(each.any(axis=1)) for each in dense.values()]
    deltas = np.vstack([each[own] for each, own in zip(dense.values(), rows, strict=True)])
    starts, joined = np.cumsum([0, *map(len, rows)]), np.concatenate(rows)
    base, out = np.ones((2, firsts[-1], 6))
    return lambda weights: _morph(starts, joined, deltas, weights, base, out)


def _skinner(character: Character) -> Callable[[Pose], object]:
    whole = model_of(character.meshes).whole
    return lambda world: (skin(whole, world), skin_normals(whole, whole.normals, world))


def _median_us(work: Callable, inputs: list) -> float:
    work(inputs[0])
    times = []
    for each in inputs:
        began = time.perf_counter()
        work(each)
        times.append(time.perf_counter() - began)
    return 1e6 * float(np.median(times))


def _bytes(character: Character) -> int:
    with tempfile.TemporaryDirectory() as folder:
        jostle.save(character, Path(folder, "out.glb"))
        return Path(folder, "out.glb").stat().st_size


def measure(name: str, frames: int) -> tuple[list[str], float]:
    """A row of the table, and the share of skinning."""
    walked = jostle.retarget(jostle.load("builtin:walk"), jostle.load(name), method="direct")
    plain = walked.character
    began = time.perf_counter()
    result = wrinkle(plain, all_places=True)
    fit_s = time.perf_counter() - began
    every = poses(plain.skeleton, walked.clip)
    local = [every[frame % walked.clip.frames] for frame in range(frames)]
    worlds = [forward_kinematics(plain.skeleton, pose) for pose in local]
    skinning, refined = (_median_us(_skinner(c), worlds) for c in (plain, result.character))
    weights = _median_us(result.weights, local)
    morphing = _median_us(_morpher(result), [result.weights(pose) for pose in local])
    before, after = (sum(len(m.positions) for m in c.meshes) for c in (plain, result.character))
    size = _bytes(plain)
    share = (weights + morphing) / skinning
    return [
        Path(name).name,
        f"{len(result.regions)} / {len(result.targets)}",
        f"{before:,} + {after - before:,}",
        f"{size / 1e6:.2f} + {(_bytes(result.character) - size) / 1e6:.2f}",
        f"{fit_s:.1f}",
        *(f"{each:.0f}" for each in (skinning, weights, morphing, refined)),
        f"{weights / skinning:.0%}",
        f"{share:.0%}",
    ], share


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("characters", nargs="*")
    parser.add_argument("--frames", type=int, default=500)
    options = parser.parse_args()
    real = [str(path) for name in _REAL for path in at_hand(FOLDER, name)]
    rows = [measure(n, options.frames) for n in options.characters or ["builtin:average", *real]]
    print(f"{platform.platform()}, Python {platform.python_version()}\n")
    heads = ["Character", "Regions / targets", "Vertices", "MB", "Fit, s", "Skinning, µs"]
    heads += ["Weights", "Morphing", "Refined", "Weights / skinning", "With morphing"]
    for cells in (heads, ["---"] * len(heads), *(cells for cells, _ in rows)):
        print(f"| {' | '.join(cells)} |")
    return int(any(share > TARGET_SHARE for _, share in rows))


if __name__ == "__main__":
    sys.exit(main())

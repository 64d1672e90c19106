"""Loops and key reduction on whole animation libraries.

For every clip that loops, the seam is measured with `loop=False` and as it is by default:

    gap    the furthest that a joint is from its first place in the last frame, travel aside
    kink   the largest change of speed at the seam that the rotation copy does not have, beside
           the same figure for the clip's worst other frame

Every clip is then saved with keys dropped, read back, and compared on all of its skin.
Exit status: 1 if a gap or an error is over its bound.
"""

import argparse
import sys
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

import jostle
from benchmarks.data import FOLDER, real
from jostle._api.libraries import retarget_all
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, poses
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._core.skinning import skin
from jostle._judge.measures.figures import Figures, pooled
from jostle._judge.measures.measure import measure
from jostle._judge.measures.source import analyse_source
from jostle._judge.measures.surface import surface_of

_LIBRARIES = ("quaternius_mannequin_anims.glb", "kaykit_barbarian_chibi.glb")
_CLOSED_MM = 0.01


def _world(body: Character, clip: Clip) -> Pose:
    return forward_kinematics(body.skeleton, poses(body.skeleton, clip))


def _joints_mm(body: Character, clip: Clip) -> Floats:
    return 1000 * _world(body, clip).translations[:, list(humanoid_of(body).roles.values())]


def _seam(body: Character, clip: Clip, copy: Clip) -> tuple[float, float, float]:
    """The gap in mm, and the kinks at the seam and inside in mm a frame."""
    ours, copied = _joints_mm(body, clip), _joints_mm(body, copy)
    gap = ours[-1] - ours[0]
    travel = gap.mean(axis=0) * [1, 0, 1]
    gap -= travel * (np.linalg.norm(travel) > 100)
    steps = np.diff(ours - copied, axis=0)
    kinks = np.linalg.norm(steps - np.roll(steps, 1, axis=0), axis=-1).max(axis=1)
    return float(np.linalg.norm(gap, axis=-1).max()), float(kinks[0]), float(kinks[1:].max())


def _skin_error_mm(body: Character, clip: Clip, other: Character, other_clip: Clip) -> float:
    ours, theirs = _world(body, clip), _world(other, other_clip)
    return 1000 * max(
        float(np.linalg.norm(skin(a, ours[frame]) - skin(b, theirs[frame]), axis=1).max())
        for a, b in zip(body.meshes, other.meshes, strict=True)
        for frame in range(clip.frames)
    )


def _told(figures: list[Figures]) -> str:
    means = pooled(figures).means()
    names = ("touches_kept", "penetrating", "foot_slide_cm_s")
    return ", ".join(f"{name} {means[name]:.3f}" for name in names if means[name] is not None)


def _run(motion: Character, body: Character, error_mm: float, folder: Path) -> bool:
    made, plain = retarget_all(motion, body), retarget_all(motion, body, loop=False)
    copies = retarget_all(motion, body, method="direct", loop=True).clips
    for name, error in (("full", None), ("thin", error_mm)):
        jostle.save(made, folder / f"{name}.glb", key_error_mm=error)
        jostle.save(made, folder / f"{name}_bare.glb", key_error_mm=error, animation_only=True)
    full, thin = (jostle.load(folder / f"{name}.glb") for name in ("full", "thin"))
    loops = [name for name, clip in made.clips.items() if "loop" in clip.labels]
    print(f"{motion.name} on {body.name}: {len(made.clips)} clips, {len(loops)} loops")

    sources = {name: analyse_source(motion, clip=name) for name in made.clips}

    def measured(result: Character, names: list[str]) -> str:
        surface = surface_of(result)
        return _told([measure(result, sources[n], clip=n, surface=surface).figures for n in names])

    for label, result in (("loop=False", plain), ("default", made)):
        seams = np.array([_seam(body, result.clips[name], copies[name]) for name in loops])
        middle, worst = np.median(seams, axis=0), seams.max(axis=0)
        told = zip(("gap", "kink", "kink inside"), middle, worst, strict=True)
        print(f"  {label}:", ", ".join(f"{n} {a:.2f} (worst {b:.2f})" for n, a, b in told), "mm")
        print("   ", measured(result.character, loops))

    found_mm = max(_skin_error_mm(full, full.clips[n], thin, thin.clips[n]) for n in made.clips)
    sizes = [(folder / f"{name}_bare.glb").stat().st_size // 1000 for name in ("full", "thin")]
    print(f"  keys within {error_mm:g} mm: {found_mm:.3f} mm, {sizes[0]} kB to {sizes[1]} kB")
    print("    all keys:", measured(full, list(made.clips)))
    print("    thinned: ", measured(thin, list(made.clips)))
    return bool(worst[0] <= _CLOSED_MM and found_mm <= error_mm)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.libraries", description=__doc__)
    parser.add_argument("libraries", nargs="*")
    parser.add_argument("--onto", default="builtin:heavy", metavar="CHARACTER")
    parser.add_argument("--key-error-mm", type=float, default=1.0, metavar="MM")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth clip")
    given = parser.parse_args()
    given.libraries = given.libraries or [real(FOLDER, f"characters/{n}") for n in _LIBRARIES]
    warnings.simplefilter("ignore", jostle.JostleWarning)
    body, passed = jostle.load(given.onto), []
    for path in given.libraries:
        motion = jostle.load(path)
        names = list(motion.clips)[:: given.every]
        motion = replace(motion, clips={name: motion.clips[name] for name in names})
        with tempfile.TemporaryDirectory() as folder:
            passed.append(_run(motion, body, given.key_error_mm, Path(folder)))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())

"""How often hair, skirts, capes and tails are inside the body or the floor, and what a frame costs.

    python -m benchmarks.springs [CHARACTER ...] [--motion NAME ...] [--method direct] [--keep DIR]

A character is a file, or one of outfits.py on the average body. Each result is written and read
back. Points 1 cm apart all over the triangles that swing are tested against the real skin of the
body, 30 times a second. A frame counts if any is over 2 mm deep, but for those made inside.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import jostle
from benchmarks.data import FOLDER
from benchmarks.outfits import OUTFITS
from jostle._body.parts import Part, face_parts, skin_of
from jostle._cloth.springs.swinging import with_springs
from jostle._core.box_tree import refit
from jostle._core.clip import sliced, world_poses
from jostle._core.skeleton import forward_kinematics
from jostle._core.transform import with_clips
from jostle._io.swinging import what_swings
from jostle._judge.measures.queries import deepest_in_box
from jostle._judge.measures.surface import shell_of
from jostle._judge.measures.winding import winding

MOTIONS = (
    "cmu_02_03_run",
    "cmu_12_01_walk",
    "cmu_143_24_kicking",
    "cmu_14_14_jacks_squats_stretch",
    "cmu_14_30_sit_ankle_on_knee",
    "cmu_114_16_sit_on_floor",
    "cmu_90_18_rug_pull_fall",
    "cmu_60_10_salsa_a",
)
DEEP_M, SPACING_M, RATE = 0.002, 0.01, 30.0
TRUNK, ARMS = list(Part)[: Part.LEFT_UPPER_ARM], list(Part)[Part.LEFT_UPPER_ARM :]


def depths_m(character, clip, joints, spacing_m=SPACING_M, rate=RATE):
    """(moments, 3): how deep the skin of these joints is in trunk and legs, arms, and the floor."""
    skin = skin_of(character)
    rest = skin.posed(forward_kinematics(character.skeleton, character.humanoid.tpose))
    is_loose = np.isin(skin.joints, joints)[skin.triangles].any(axis=1)
    body, loose = skin.triangles[~is_loose], skin.triangles[is_loose]
    edges = np.linalg.norm(rest[loose] - rest[np.roll(loose, 1, axis=1)], axis=-1).max(axis=1)
    corners, shares = [], []
    for triangle, n in zip(loose, np.ceil(edges / spacing_m + 1e-9).astype(int), strict=True):
        shares += [(i / n, j / n, 1 - (i + j) / n) for i in range(n + 1) for j in range(n + 1 - i)]
        corners += [triangle] * (len(shares) - len(corners))
    corners, shares = np.array(corners), np.array(shares)

    def with_points(places):
        return np.vstack([places, np.einsum("pk,pkx->px", shares, places[corners])])

    shells = [shell_of(p, body, face_parts(skin.parts, body), rest)[:2] for p in (TRUNK, ARMS)]
    made = with_points(rest)
    refit(shells[0][0], made)
    outside = [
        k for k in range(len(rest), len(made)) if winding(*shells[0], made, tuple(made[k]))[0] < 0.5
    ]
    outside = np.random.default_rng(0).permutation(outside)
    found = []
    for frame in np.arange(0, clip.frames, max(round(clip.fps / rate), 1)):
        places = with_points(
            skin.posed(world_poses(character.skeleton, clip, np.array([frame]))[0])
        )
        for tree, rim in shells:
            refit(tree, places)
            found.append(deepest_in_box(tree, rim, places, outside.copy(), DEEP_M)[0])
        found.append(max(-places[outside, 1].min(), 0.0))
    return np.reshape(found, (-1, 3))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("characters", nargs="*", default=list(OUTFITS))
    parser.add_argument("--motion", nargs="+", default=MOTIONS)
    parser.add_argument("--method", default="contact")
    parser.add_argument("--end", type=float, help="seconds of each motion")
    parser.add_argument("--spacing", type=float, default=SPACING_M, help="metres between points")
    parser.add_argument("--rate", type=float, default=RATE, help="moments measured a second")
    parser.add_argument("--keep", type=Path, help="a folder for the results")
    args = parser.parse_args()
    print("% of frames in trunk or legs, arms, floor: rigid | swung; deepest in the first; CPU")
    for name in args.characters:
        body = (
            OUTFITS[name](jostle.load("builtin:average")) if name in OUTFITS else jostle.load(name)
        )
        names = [body.skeleton.names[j] for chain in what_swings(body).chains for j in chain.joints]
        for motion in args.motion:
            source = jostle.load(FOLDER / "motions" / f"{motion}.bvh")
            rigid = jostle.retarget(
                source, body, method=args.method, end=args.end, springs=False
            ).clip
            with_springs(body, sliced(rigid, slice(1)), None)  # loads the step
            began = time.process_time()
            swung = with_springs(body, rigid, None)
            spent_ms = 1e3 * (time.process_time() - began)
            with tempfile.TemporaryDirectory() as folder:
                path = Path(args.keep or folder, f"{Path(name).stem}-{motion}.glb")
                jostle.save(with_clips(body, {"rigid": rigid, "swung": swung}), path)
                read = jostle.load(path)
            joints = [read.skeleton.names.index(each) for each in names]
            both = [
                depths_m(read, read.clips[clip], joints, args.spacing, args.rate)
                for clip in ("rigid", "swung")
            ]
            shares = (" ".join(f"{100 * x:5.1f}" for x in (d > DEEP_M).mean(axis=0)) for d in both)
            print(
                f"{Path(name).stem:11}{motion:32}{' |'.join(shares)}",
                f"{1e3 * both[1][:, 0].max():4.0f} mm",
                f"{spent_ms / swung.duration_s:5.0f} ms a second",
            )


if __name__ == "__main__":
    main()

"""Arbitrary roll: no real take is changed, and SIMULATED rolled ones are put right."""

import argparse
import warnings
from pathlib import Path
from unittest import mock

import numpy as np

import jostle
from benchmarks.quality.cases import TAKES
from jostle._body.positions.roll import PLAIN_DEG, excesses_deg, unrolled
from jostle._core import quat
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, clip_from_poses, poses, world_poses
from jostle._core.scene import played
from jostle._io import detection
from jostle._io.read import read

_ROLLED = ("spine", "neck", "UpperArm", "LowerArm", "UpperLeg", "LowerLeg")
_MOST_DEG = 20.0


def rolled(character: Character, clip: Clip, seed: int) -> Clip:
    """Each of some bones rolled by an angle that drifts, with every joint where it was."""
    skeleton, roles = character.skeleton, humanoid_of(character).roles
    local, random = poses(skeleton, clip), np.random.default_rng(seed)
    for joint in (roles[role] for role in roles if role.endswith(_ROLLED)):
        below = np.flatnonzero(skeleton.parents == joint)
        axis = quat.unit(max(skeleton.rest.translations[below], key=np.linalg.norm))
        drift = 30.0 * np.sin(np.arange(clip.frames) / clip.fps + random.uniform(0, 6))
        roll = quat.about(axis, random.uniform(-150, 150) + drift)
        local.rotations[:, joint] = quat.multiply(local.rotations[:, joint], roll)
        undo = quat.inverse(roll)[:, None]
        local.rotations[:, below] = quat.multiply(undo, local.rotations[:, below])
    return clip_from_poses(skeleton, local, clip.fps)


def main(options: argparse.Namespace, _: Path) -> bool:
    worst = dict.fromkeys(PLAIN_DEG, (0.0, ""))
    count, changed = 0, []
    for path in sorted(options.data.rglob("*")):
        if path.suffix.lower() not in (".bvh", ".fbx", ".glb", ".gltf", ".vrm", ".vrma"):
            continue
        try:
            # Loading would repair a capture before it could be looked at.
            as_filed = mock.patch.object(detection, "unrolled", lambda _, clip: clip)
            with warnings.catch_warnings(action="ignore"), as_filed:
                body = detection.detect_humanoid(read(path))[0]
                clips = dict(body.clips) if body.humanoid and not body.humanoid.legless else {}
        except jostle.JostleError:
            continue
        for name, clip in clips.items():
            count += 1
            changed += [f"{path.name}: {name}"] * (unrolled(body, clip) is not clip)
            for kind, deg in excesses_deg(body, clip).items():
                worst[kind] = max(worst[kind], (deg, f"{path.name}: {name}"))
    print(f"{len(changed)} of {count} real clips are changed", *changed, sep="\n  ")
    for kind, (deg, where) in worst.items():
        print(f"{kind:<8}{deg:4.0f}° of the {PLAIN_DEG[kind]:.0f}° allowed, in {where}")
    errors = []
    for seed, case in enumerate(TAKES):
        body = jostle.load(options.data / "motions" / case.file)
        clip, joints = played(body), list(humanoid_of(body).roles.values())
        spoilt = rolled(body, clip, seed)
        true, *others = (
            world_poses(body.skeleton, c) for c in (clip, spoilt, unrolled(body, spoilt))
        )
        bones = [j for role, j in humanoid_of(body).roles.items() if role.endswith(_ROLLED)]
        angles = [
            np.degrees(quat.angle_between(true.rotations, o.rotations))[:, bones] for o in others
        ]
        moved = np.abs(true.translations - others[1].translations)[:, joints].max()
        errors.append([angles[0].mean(), angles[1].mean(), 1000 * moved])
    before, after, moved_mm = np.mean(errors, axis=0)
    print(
        f"simulated roll: {before:.0f}° before, {after:.1f}° after; joints move {moved_mm:.2f} mm"
    )
    return not changed and after < _MOST_DEG

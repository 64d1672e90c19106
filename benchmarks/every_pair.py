"""Every humanoid motion onto every humanoid character, whole and with no options.

A file of many clips gives its first that moves. With --sample, each file plays each part once.

A pair fails if it raises, or if the result is not upright and at the character's own size: its
limb bones must keep their lengths, its hips must lean as the source's do, and it must travel as
many leg lengths over the ground. Exit status: 0 when all pass, 1 otherwise.
"""

import argparse
import sys
import warnings
from dataclasses import replace
from itertools import cycle, islice, product
from pathlib import Path

import numpy as np

import jostle
from benchmarks.data import add_data_option, at_hand
from jostle._body.mapping.space import is_still
from jostle._body.roles import LIMB_BONES, SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.clip import poses
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._io.performer import as_performer

_SUFFIXES = (".bvh", ".c3d", ".fbx", ".glb", ".gltf", ".vrm", ".vrma")
_LIMITS = {"lean, degrees": 25.0, "bone stretch": 0.001, "travel off, leg lengths": 0.35}


def _shape(character: Character, pose: Pose) -> tuple[Floats, Floats, Floats]:
    """The hips' ground place in leg lengths, their lean from the T-pose, and limb bone lengths."""
    humanoid = humanoid_of(character)
    world, tpose = (forward_kinematics(character.skeleton, p) for p in (pose, humanoid.tpose))
    starts, ends = ([humanoid.roles[role] for role in end] for end in zip(*LIMB_BONES, strict=True))
    lengths, rest = (
        np.linalg.norm(p.translations[..., ends, :] - p.translations[..., starts, :], axis=-1)
        for p in (world, tpose)
    )
    thighs, hips = [humanoid.roles[f"{side}UpperLeg"] for side in SIDES], humanoid.roles["hips"]
    place = world.translations[:, thighs].mean(axis=1)[:, [0, 2]] / rest[2:4].sum()
    turn = quat.multiply(world.rotations[:, hips], quat.inverse(tpose.rotations[hips]))
    return place, quat.rotate(turn, [0.0, 1.0, 0.0]), lengths / rest


def _played(character: Character) -> tuple[Floats, Floats, Floats]:
    clip = character.clips[clip_name(character)]
    return _shape(character, poses(character.skeleton, clip, slice(None, None, 4)))


def _cast(data: Path) -> tuple[list[Character], list[Character]]:
    """The motions and the characters. Says why each other file is neither."""
    motions, characters = [], []
    for path in (path for path in at_hand(data, "*") if path.suffix in _SUFFIXES):
        try:
            loaded = jostle.load(path)
            humanoid_of(loaded)
        except jostle.JostleError as error:
            print(error)
            continue
        names = [loaded.default_clip] if loaded.default_clip else loaded.clips
        moving = next((name for name in names if not is_still(loaded.clips[name])), None)
        if moving is not None:
            motions.append(replace(loaded, default_clip=moving))
        if loaded.meshes or not loaded.clips:
            characters.append(loaded)
    return motions, characters


def _errors(motion: Character, character: Character) -> tuple[float, float, float]:
    their_place, their_up, _ = _played(as_performer(motion, clip_name(motion)))
    place, up, stretch = _played(jostle.retarget(motion, character).character)
    return (
        np.degrees(np.arccos(np.clip(np.sum(up * their_up, axis=1), -1, 1))).mean(),
        np.abs(stretch - 1).max(),
        np.linalg.norm(place - their_place, axis=1).mean(),
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.every_pair", description=__doc__)
    add_data_option(parser)
    parser.add_argument("--sample", action="store_true", help="each file once, not every pair")
    options = parser.parse_args()
    warnings.simplefilter("ignore", jostle.JostleWarning)
    motions, characters = _cast(options.data)
    pairs = list(product(motions, characters))
    if options.sample:
        count = max(len(motions), len(characters))
        pairs = list(islice(zip(cycle(motions), cycle(characters)), count))
    worst, failures = dict.fromkeys(_LIMITS, 0.0), 0
    for motion, character in pairs:
        for (name, limit), error in zip(_LIMITS.items(), _errors(motion, character), strict=True):
            worst[name] = max(worst[name], error)
            if not error <= limit:
                failures += 1
                print(f"{motion.name} onto {character.name}: {name} is {error:.3g}", flush=True)
    print(f"{len(motions)} motions and {len(characters)} characters.")
    print(f"{len(pairs)} pairs, {failures} failures. Worst (stretch; else means over a take):")
    for name, limit in _LIMITS.items():
        print(f"  {name}: {worst[name]:.3g} (limit {limit:g})")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())

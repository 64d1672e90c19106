"""One input through the product, and what must hold of the outcome."""

import re
import warnings
from pathlib import Path

import numpy as np

import jostle
from jostle._core.character import Character
from jostle._core.clip import poses
from jostle._core.skeleton import forward_kinematics
from jostle._core.transform import with_clip
from jostle._io.read import read
from jostle._io.sniff import sniff
from tests.io.files import wiggle

OUTCOMES = ("refused at the first check", "refused later", "loaded", "loaded as a humanoid")
"""The first check is of the signature, and for glTF of the container and the JSON's syntax too."""

_CONTAINER = re.compile(r": (byte \d+|line \d+, column \d+): ")


def outcome(path: Path, output: Path | None) -> str:
    """One of `OUTCOMES`. Any exception from here is a fault, and so is a warning from numpy."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", jostle.JostleWarning)
        reached = OUTCOMES[0]
        try:
            sniff(path)
            reached = OUTCOMES[1]
            character = jostle.load(path)
            _check(character)
            reached = OUTCOMES[2 if character.humanoid is None else 3]
            if output is not None:
                added = wiggle(character.skeleton, 2, joints=[0])
                is_own = character.clips and output.suffix != ".glb"
                clip = next(iter(character.clips.values())) if is_own else added
                jostle.save(with_clip(character, "added", clip), output)
        except jostle.JostleError as error:
            _check_message(str(error), path, output)
            return OUTCOMES[0] if _CONTAINER.search(str(error)) else reached
        if output is not None:
            _check(read(output))  # even our own error would be a fault here
        return reached


def _check_message(message: str, *paths: Path | None) -> None:
    assert any(path.name in message for path in paths if path)
    assert message.isprintable()


def _check(character: Character) -> None:
    skeleton, humanoid = character.skeleton, character.humanoid
    assert len(set(skeleton.names) - {""}) == len(skeleton) > 0
    assert (skeleton.parents < np.arange(len(skeleton))).all()
    _finite(skeleton.rest.translations, skeleton.rest.rotations)
    for mesh in character.meshes:
        assert 0 <= mesh.triangles.min() <= mesh.triangles.max() < len(mesh.positions)
        assert 0 <= mesh.bones.min() <= mesh.bones.max() < len(mesh.bind_joints)
        assert 0 <= mesh.bind_joints.min() <= mesh.bind_joints.max() < len(skeleton)
        assert np.abs(mesh.weights.sum(axis=1) - 1).max() < 1e-5
        _finite(mesh.positions, mesh.inverse_binds, mesh.normals, mesh.uvs, mesh.colours)
        for morph in mesh.morphs.values():
            assert morph.positions.shape == mesh.positions.shape
            _finite(morph.positions, morph.normals)
    for clip in character.clips.values():
        assert clip.frames == len(clip.translations) > 0
        assert 0 < clip.fps < np.inf
        assert not clip.morphed or clip.weights.shape == (clip.frames, len(clip.morphed))
        assert np.abs(np.linalg.norm(clip.rotations, axis=-1) - 1).max(initial=0) < 1e-3
        last = forward_kinematics(skeleton, poses(skeleton, clip, slice(-1, None)))
        _finite(clip.translations, clip.weights, last.translations)
    if humanoid is not None:
        assert 0 < humanoid.height_m < np.inf
        _finite(humanoid.tpose.translations, humanoid.tpose.rotations, *humanoid.tips.values())


def _finite(*arrays: np.ndarray | None) -> None:
    assert all(array is None or np.isfinite(array).all() for array in arrays)

"""Skeletons, clips and motions from arrays."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from jostle._core.arguments import checked
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.errors import JostleError
from jostle._core.from_arrays import built_clip, built_skeleton
from jostle._core.names import printable
from jostle._core.skeleton import Skeleton, depths
from jostle._core.transform import with_clip
from jostle._io.arrays.stated import check_rate
from jostle._io.limits import MAX_DEPTH, MAX_JOINTS, check_limit
from jostle._io.load import mapped
from jostle._io.origin import ARRAYS, Origin
from jostle._io.provenance import traced


@checked
def skeleton_from_arrays(
    names: Sequence[str],
    parents: np.ndarray,
    offsets: np.ndarray,
    rotations: np.ndarray | None = None,
) -> Skeleton:
    """A tree of joints at rest, in any units and axes.

    Args:
        names: One for each joint, all different.
        parents: (joints,): each one's parent, which comes before it, or -1 for a root.
        offsets: (joints, 3): each one's place in its parent's frame.
        rotations: Each one's turn in its parent's frame: (joints, 4) xyzw quaternions, (joints, 3)
            axis times angle in radians, or (joints, 3, 3) matrices. By default none is turned.

    Raises:
        JostleError: An array has another shape or a NaN, or the parents are no tree.
    """
    check_limit(place := "skeleton_from_arrays", len(names), MAX_JOINTS, "joints")
    skeleton = built_skeleton(place, names, parents, offsets, rotations)
    check_limit(place, depths(skeleton).max(), MAX_DEPTH, "levels of joints")
    return skeleton


@checked
def clip_from_arrays(
    skeleton: Skeleton, rotations: np.ndarray, translations: np.ndarray | None = None, *, fps: float
) -> Clip:
    """Evenly spaced poses of a skeleton, in its units and axes.

    Args:
        skeleton: What `skeleton_from_arrays` returned, or a character's `skeleton`.
        rotations: Each joint's turn in its parent's frame, in place of its rest: (frames, joints,
            4) xyzw quaternions, (frames, joints, 3) axis times angle in radians, or (frames,
            joints, 3, 3) matrices.
        translations: (frames, 3): the place of the first joint. Or (frames, joints, 3): each one's
            in its parent's frame. By default they stay at rest.
        fps: Frames a second.

    Raises:
        JostleError: An array has another shape or a NaN.
    """
    check_rate("fps", fps)
    return built_clip("clip_from_arrays", skeleton, rotations, translations, fps)


@checked
@traced
def character_from(
    rig: Skeleton | Character,
    clip: Clip | None = None,
    *,
    name: str = "motion",
    map: str | os.PathLike[str] | None = None,
) -> Character:
    """A skeleton and its clip as a motion, or a character with one more clip.

    Args:
        rig: A skeleton's roles, units, axes and floor are found as a BVH's are, and the result is
            in metres with Y up. A character stays as it is.
        clip: One for that skeleton. Without it the result can be a `Stream`'s performer.
        name: The clip's, and a new character's.
        map: A map file, to overrule what is detected in a skeleton.

    Raises:
        JostleError: The clip is for another skeleton.
    """
    name = printable(name) or "motion"
    skeleton = rig if isinstance(rig, Skeleton) else rig.skeleton
    if clip is not None and (most := max([0, *clip.rotated, *clip.moved])) >= len(skeleton):
        raise JostleError(
            f"{name}: the clip moves joint {most}, and the skeleton has {len(skeleton)}; give "
            "the skeleton that the clip was made for"
        )
    if isinstance(rig, Character):
        if map is not None:
            raise JostleError(f"{rig.name}: it is mapped already; give the map to jostle.load")
        return replace(rig) if clip is None else with_clip(rig, name, clip)
    clips = {} if clip is None else {name: clip}
    origin = Origin(path=Path(), format=ARRAYS)
    return mapped(Character(name, skeleton, clips=clips, _origin=origin), map)

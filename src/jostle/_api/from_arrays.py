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


@checked
@traced
def motion_from_positions(
    positions: np.ndarray,
    *,
    fps: float,
    layout: str | os.PathLike[str] | None = None,
    names: Sequence[str] | None = None,
    parents: np.ndarray | None = None,
    confidence: np.ndarray | None = None,
    name: str = "motion",
    map: str | os.PathLike[str] | None = None,
) -> Character:
    """Joint positions as a motion, with a skeleton measured from them and its rotations recovered.

    The result is also the performer for `Stream.step_positions`. One frame is enough for that, and
    a second of standing is better.

    Args:
        positions: (frames, points, 3) in any units and axes, or anything that a `.npy` may hold.
            NaN or zeros mark a missing point.
        fps: Frames a second.
        layout: A known layout's name, or a layout file. By default the points' number and their
            distances tell.
        names: One for each point, in place of a layout.
        parents: (points,): each one's parent, or -1. They are needed only for unusual names.
        confidence: (frames, points), from 0 to 1. A point under 0.3 counts as missing.
        name: Of the motion and its clip.
        map: A map file, to overrule the units, up axis or floor.

    Raises:
        JostleError: The array has another shape, or shows no person.
    """
    from jostle._io.arrays import positions as points
    from jostle._io.arrays.reader import with_confidence

    check_rate("fps", fps)
    name = printable(name) or "motion"
    if (names is None and parents is not None) or (names is not None and layout is not None):
        raise JostleError(f"{name}: give `layout`, or else `names` with or without `parents`")
    chosen = points.chosen_layout(None if layout is None else os.fspath(layout))
    chosen = chosen if names is None else points.named(name, list(names), parents)
    found = points.arrangement_of(f"{name}: `positions`", np.asarray(positions), chosen)
    if confidence is not None and not found.has_features:
        takes = with_confidence(f"{name}: `confidence`", found.takes, np.asarray(confidence))
        found = replace(found, takes=takes)
    found = replace(found, takes=found.takes.copy())  # a batch's takes are solved when first used
    origin = Origin(path=Path(), format=ARRAYS)
    return mapped(points.character_of(name, name, found, float(fps), origin), map)

"""Skeletons and clips from a user's arrays, with errors that name the shape expected."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.clip import Clip
from jostle._core.errors import JostleError
from jostle._core.names import printable
from jostle._core.series import blocks
from jostle._core.skeleton import Pose, Skeleton

_LARGEST = 1e12
_MOST_SKEW = 0.1  # of a matrix's columns from unit length and right angles


def built_skeleton(
    place: str,
    names: Sequence[str],
    parents: ArrayLike,
    offsets: ArrayLike,
    rotations: ArrayLike | None = None,
) -> Skeleton:
    """`place` starts each message. `rotations` are in any form that `as_quaternions` takes."""
    names = tuple(printable(str(name)) for name in names)
    tree = checked_parents(place, names, parents)
    for joint in np.flatnonzero(tree > np.arange(len(names)))[:1]:
        raise JostleError(
            f"{place}: joint {joint} ({names[joint]}) comes before its parent, {tree[joint]} "
            f"({names[tree[joint]]}); list each parent before its children"
        )
    moves = np.array(offsets, dtype=float)
    if moves.shape != (len(names), 3):
        raise _misshapen(place, "offsets", moves, f"({len(names)}, 3), a row a joint")
    _check_finite(place, "offsets", moves)
    turns = quat.identity(len(names))
    if rotations is not None:
        turns = as_quaternions(place, np.asarray(rotations), len(names), frames=False)
    return Skeleton(names, tree, Pose(moves, turns.astype(float)))


def checked_parents(place: str, names: Sequence[str], parents: ArrayLike) -> Ints:
    """(joints,): a tree over distinct names, in any order. Roots have -1."""
    if not len(names):
        raise JostleError(f"{place}: `names` is empty; give a name for each joint")
    seen = {""}
    for joint, name in enumerate(names):
        if name in seen:
            cause = f"repeats the name {name!r}" if name else "has no name"
            raise JostleError(f"{place}: joint {joint} {cause}; give each a name of its own")
        seen.add(name)
    given = np.asarray(parents)
    if given.shape != (len(names),):
        raise _misshapen(place, "parents", given, f"({len(names)},), an index for each name")
    given = np.where(given == 2**32 - 1, -1.0, given)  # as SMPL's unsigned table has its root
    for joint in np.flatnonzero(~np.isin(given, np.arange(-1, len(names))))[:1]:
        raise JostleError(
            f"{place}: joint {joint} ({names[joint]}) has parent {given[joint]:g}; give an index "
            f"from 0 to {len(names) - 1}, or -1 for a root"
        )
    tree = given.astype(np.int64)
    above = np.append(tree, -1)
    for _ in range(len(names).bit_length()):
        above = above[above]
    for joint in above[above >= 0][:1]:
        raise JostleError(
            f"{place}: joint {joint} ({names[joint]}) is its own ancestor; give a root the "
            "parent -1"
        )
    return tree


def built_clip(
    place: str, skeleton: Skeleton, rotations: ArrayLike, translations: ArrayLike | None, fps: float
) -> Clip:
    """`translations` are the first joint's (frames, 3), or every joint's, or None for the rest."""
    joints = len(skeleton)
    turns = as_quaternions(place, np.asarray(rotations), joints, frames=True)
    frames = len(turns)
    moves = np.zeros((frames, 0, 3)) if translations is None else np.asarray(translations)
    if translations is not None and moves.shape not in ((frames, 3), (frames, joints, 3)):
        wanted = f"({frames}, 3) for the root, or ({frames}, {joints}, 3) for every joint"
        raise _misshapen(place, "translations", moves, wanted)
    _check_finite(place, "translations", moves)
    moves = (moves[:, None] if moves.ndim == 2 else moves).astype(np.float32)
    rest = skeleton.rest.translations[: moves.shape[1]].astype(np.float32)
    moved = np.flatnonzero((moves != rest).any(axis=(0, 2)))
    return Clip(float(fps), np.arange(joints), turns, moved, np.ascontiguousarray(moves[:, moved]))


def as_quaternions(place: str, rotations: Floats, joints: int, *, frames: bool) -> Floats:
    """Unit xyzw in float32, from xyzw (..., 4), axis times angle (..., 3) or (..., 3, 3)."""
    lead = int(frames)
    tail = rotations.shape[lead:]
    if tail not in ((joints, 4), (joints, 3), (joints, 3, 3)) or not len(rotations):
        start = f"(frames, {joints}" if frames else f"({joints}"
        wanted = (
            f"{start}, 4) for xyzw quaternions, {start}, 3) for axis times angle in radians, or "
            f"{start}, 3, 3) for matrices"
        )
        raise _misshapen(place, "rotations", rotations, wanted)
    _check_finite(place, "rotations", rotations)
    result = np.empty((*rotations.shape[: lead + 1], 4), dtype=np.float32)
    for block in blocks(len(rotations)):
        some = rotations[block].astype(float)
        if tail == (joints, 3):
            result[block] = quat.from_rotvec(some)
            continue
        if tail == (joints, 4):
            is_bad, cause = np.linalg.norm(some, axis=-1) < 1e-6, "is all zeros"
            result[block] = quat.unit(some)
        else:
            skew = np.abs(some @ np.swapaxes(some, -1, -2) - np.eye(3)).max(axis=(-1, -2))
            is_bad, cause = (skew > _MOST_SKEW) | (np.linalg.det(some) < 0), "scales or mirrors"
            result[block] = quat.from_matrix(some)
        for first, *rest in np.argwhere(is_bad)[:1].tolist():
            index = [first + block.start, *rest]
            raise JostleError(f"{place}: `rotations`{index} {cause}; give a rotation")
    return result


def _misshapen(place: str, name: str, found: Floats, wanted: str) -> JostleError:
    return JostleError(f"{place}: `{name}` has shape {found.shape}; give {wanted}")


def _check_finite(place: str, name: str, values: Floats) -> None:
    is_sound = np.abs(values) <= np.float64(_LARGEST)
    if not is_sound.all():
        index = np.argwhere(~is_sound)[0].tolist()
        raise JostleError(f"{place}: `{name}`{index} is {values[*index]}; give finite numbers")

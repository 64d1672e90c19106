"""BVH to a character, in the file's own units and axes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.errors import FormatError, warn
from jostle._core.names import printable, unique_names
from jostle._core.series import blocks
from jostle._core.skeleton import Pose, Skeleton
from jostle._io.bvh.euler import from_euler
from jostle._io.bvh.header import Joint, parse_header
from jostle._io.bvh.text import open_text, read_header_text, read_rows
from jostle._io.origin import Origin

_FEWEST_MOVED = 2
_BLOCK_FRAMES = 4096  # rows that stay in the cache while every joint takes its columns


@dataclass(frozen=True, eq=False, kw_only=True)
class BvhOrigin(Origin):
    orders: Mapping[int, tuple[int, ...]]
    """The axes of each joint's rotation channels (0 is X)."""

    def renumbered(self, index: Ints) -> Self:
        orders = dict.fromkeys(range(int(index.max()) + 1), tuple[int, ...]())
        orders |= {int(index[joint]): order for joint, order in self.orders.items()}
        return replace(super().renumbered(index), orders=orders)


def read_bvh(path: Path) -> Character:
    """The skeleton at its zero pose, with one clip named after the file if it has any rows."""
    with open_text(path) as file:
        text, first_row = read_header_text(path.name, file)
        header = parse_header(path.name, text)
        table = read_rows(path.name, file, header, first_row, text.count("\n") + 1)
    joints = header.joints
    skeleton = Skeleton(
        tuple(unique_names([joint.name for joint in joints])),
        np.array([joint.parent for joint in joints]),
        Pose(np.array([joint.offset for joint in joints]), quat.identity(len(joints))),
    )
    clips = {}
    if len(table):
        if header.fps is None:
            raise FormatError(f"{path.name}: MOTION: Frame Time is missing; add it above the rows")
        clips[printable(path.stem) or "motion"] = _clip(joints, table, header.fps)
        scales = [column for joint in joints for column in _channels(joint, "scale")[1]]
        if np.abs(table[:, scales] - 1).max(initial=0) > 0.01:
            warn(f"{path.name}: its scale channels are ignored, because joints are rigid")
    origin = BvhOrigin(
        path=path.absolute(),
        format="BVH",
        end_sites={i: np.array(joint.end_site) for i, joint in enumerate(joints) if joint.end_site},
        orders={i: tuple(_channels(joint, "rotation")[0]) for i, joint in enumerate(joints)},
    )
    return Character(path.name, skeleton, clips=clips, _origin=origin)


def has_only_positions(raw: Character) -> bool:
    """Whether the joints of one skeleton move about, and none below its root ever turns."""
    clip, parents = next(iter(raw.clips.values()), None), raw.skeleton.parents
    if (
        clip is None
        or (parents[clip.rotated] >= 0).any()
        or len({*parents[parents >= 0]} & {*np.flatnonzero(parents < 0)}) > 1
    ):
        return False
    return bool(np.ptp(clip.translations, axis=0).any(axis=1).sum() >= _FEWEST_MOVED)


def _channels(joint: Joint, kind: str) -> tuple[list[int], list[int]]:
    """The axes and the columns of the joint's channels of one kind."""
    found = [(name, column) for name, column in joint.columns if name[1:] == kind]
    return ["xyz".index(name[0]) for name, _ in found], [column for _, column in found]


def _clip(joints: list[Joint], table: Floats, fps: float) -> Clip:
    low, high = table.min(axis=0), table.max(axis=0)
    is_used = (low != 0) | (high != 0)
    turns = {i: _channels(joint, "rotation") for i, joint in enumerate(joints)}
    turns = {i: channels for i, channels in turns.items() if is_used[channels[1]].any()}
    rotations = np.empty((len(table), len(turns), 4), dtype=np.float32)
    for block in blocks(len(table), _BLOCK_FRAMES):
        for slot, (axes, columns) in enumerate(turns.values()):
            rotations[block, slot] = from_euler(table[block, columns], axes)

    added = _positions_are_added(joints, (low + high) / 2)
    tracks = {}
    for index, joint in enumerate(joints):
        axes, columns = _channels(joint, "position")
        offset = np.array(joint.offset, dtype=np.float32)
        still = 0 if added else offset[axes]
        if (low[columns] != still).any() or (high[columns] != still).any():
            tracks[index] = (offset, axes, columns)
    translations = np.empty((len(table), len(tracks), 3), dtype=np.float32)
    for slot, (offset, axes, columns) in enumerate(tracks.values()):
        translations[:, slot] = offset
        translations[:, slot, axes] = table[:, columns] + (offset[axes] if added else 0)
    rotated, moved = np.array(list(turns), dtype=np.int64), np.array(list(tracks), dtype=np.int64)
    return Clip(fps, rotated, rotations, moved, translations)


def _positions_are_added(joints: list[Joint], typical: Floats) -> bool:
    """Whether position channels add to OFFSET. Most exporters mean them to replace it.

    Bones below the first fork keep their length, so their channels stay near either the offset
    or zero. Joints above it carry the travel, and show nothing.
    """
    children = Counter(joint.parent for joint in joints)
    is_bone: list[bool] = []
    from_zero = from_offset = 0.0
    for joint in joints:
        is_bone.append(joint.parent >= 0 and (is_bone[joint.parent] or children[joint.parent] > 1))
        axes, columns = _channels(joint, "position")
        if columns and (is_bone[-1] or (joint.parent >= 0 and not typical[columns].any())):
            from_zero += float(np.linalg.norm(typical[columns]))
            from_offset += float(np.linalg.norm(typical[columns] - np.array(joint.offset)[axes]))
    return from_zero < 0.5 * from_offset

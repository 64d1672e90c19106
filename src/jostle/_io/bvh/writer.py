"""A character and one clip as BVH text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, body_meshes
from jostle._core.clip import Clip
from jostle._core.errors import FormatError
from jostle._core.names import free_name, unique_names
from jostle._core.series import blocks
from jostle._core.skeleton import forward_kinematics, lineage
from jostle._io.bvh.euler import to_euler
from jostle._io.bvh.reader import BvhOrigin
from jostle._io.limits import MAX_MAGNITUDE

_CENTIMETRE = 0.01
_USUAL_ORDER = (2, 0, 1)
_BASE = """\
ROOT {name}
{{
\tOFFSET 0 0 0
\tCHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
"""


@dataclass(frozen=True, eq=False)
class _Joint:
    index: int
    name: str
    depth: int
    frame: Floats
    """(4,): the joint's own axes to those that are written."""
    parent_frame: Floats
    order: tuple[int, ...]
    has_position: bool
    end_site: Floats | None
    """(3,), in the joint's own axes."""


def bvh_text(character: Character, clip: Clip) -> Iterator[bytes]:
    """The file's bytes.

    A BVH's own skeleton keeps its units, offsets and rotation orders. Any other is written in
    centimetres, with its rest as the zero pose, since BVH joints have no rotation at rest.
    """
    origin = character._origin if isinstance(character._origin, BvhOrigin) else None
    if origin is not None and len(origin.orders) != len(character.skeleton):
        origin = None
    unit = origin.metres_per_unit if origin else _CENTIMETRE
    joints = _layout(character, clip, origin)
    # Most readers take one ROOT. A BVH that came with several evidently suits its user's tools.
    has_base = origin is None and sum(joint.depth == 0 for joint in joints) > 1
    if has_base:
        joints = [replace(joint, depth=joint.depth + 1) for joint in joints]
    yield b"HIERARCHY\n"
    if has_base:
        yield _BASE.format(name=free_name("Rig", {joint.name for joint in joints})).encode()
    yield "".join(_hierarchy(character, joints, unit)).encode() + b"}\n" * has_base
    yield f"MOTION\nFrames: {clip.frames}\nFrame Time: {1 / clip.fps:.10f}\n".encode()
    table = _table(character, clip, joints, unit)
    row = "0 " * 6 * has_base + " ".join(["%.5f"] * table.shape[1]) + "\n"
    for block in (table[rows] for rows in blocks(len(table))):
        yield (row * len(block) % tuple(block.ravel().tolist())).encode()


def _layout(character: Character, clip: Clip, origin: BvhOrigin | None) -> list[_Joint]:
    """The joints to write, depth first."""
    skeleton = character.skeleton
    kept = set(range(len(skeleton))) if origin else _bones(character, clip)
    paths = sorted(lineage(skeleton, joint)[::-1] for joint in kept)
    # Most readers end a name at a space; a BVH's own names evidently suit its user's tools.
    unsafe = r"[{}]" if origin else r"[\s{}]"
    names = unique_names([re.sub(unsafe, "_", skeleton.names[path[-1]]) for path in paths])
    frames = quat.identity(len(skeleton) + 1)  # the last is for the parent -1
    if origin is None:
        frames[:-1] = forward_kinematics(skeleton, skeleton.rest).rotations
    inner = {path[-2] for path in paths if len(path) > 1}
    moved, sites = set(clip.moved.tolist()), _end_sites(character, origin)
    joints = []
    for name, path in zip(names, paths, strict=True):
        index, parent = path[-1], int(skeleton.parents[path[-1]])
        order = origin.orders[index] if origin else ()
        site = sites.get(index)
        if index not in inner and site is None:
            site = _guessed_end(character, index)
        joint = _Joint(
            index=index,
            name=name,
            depth=len(path) - 1,
            frame=frames[index],
            parent_frame=frames[parent],
            order=order if sorted(order) == [0, 1, 2] else _USUAL_ORDER,
            has_position=parent < 0 or index in moved,
            end_site=site if origin or index not in inner else None,
        )
        joints.append(joint)
    return joints


def _bones(character: Character, clip: Clip) -> set[int]:
    """The joints without the nodes that only carry a mesh."""
    skeleton = character.skeleton
    if not character.meshes:
        return set(range(len(skeleton)))
    needed = {*clip.rotated.tolist(), *clip.moved.tolist()}
    needed.update(*(mesh.bind_joints.tolist() for mesh in body_meshes(character)))
    needed.update(character.humanoid.roles.values() if character.humanoid else ())
    return {above for joint in needed for above in lineage(skeleton, joint)}


def _end_sites(character: Character, origin: BvhOrigin | None) -> dict[int, Floats]:
    if origin is not None:
        return {joint: site * origin.metres_per_unit for joint, site in origin.end_sites.items()}
    humanoid = character.humanoid
    return {humanoid.roles[role]: tip for role, tip in humanoid.tips.items()} if humanoid else {}


def _guessed_end(character: Character, joint: int) -> Floats:
    """Half as far again along the bone that leads to the joint."""
    rest = character.skeleton.rest
    return quat.rotate(quat.inverse(rest.rotations[joint]), 0.5 * rest.translations[joint])


def _in_units(character: Character, metres: Floats, unit: float) -> Floats:
    if not np.abs(metres).max() <= MAX_MAGNITUDE * unit:
        raise FormatError(
            f"{character.name}: a bone or its travel is {np.abs(metres).max():.3g} m, which is too "
            "long to write as BVH; correct the file"
        )
    return metres / unit


def _hierarchy(character: Character, joints: list[_Joint], unit: float) -> Iterator[str]:
    def offset(frame: Floats, vector: Floats) -> str:
        lengths = _in_units(character, quat.rotate(frame, vector), unit)
        return "OFFSET " + " ".join(f"{x:z.6f}" for x in lengths)

    depths = [joint.depth for joint in joints]
    for joint, next_depth in zip(joints, [*depths[1:], depths[0]], strict=True):
        channels = [f"{axis}position" for axis in "XYZ" if joint.has_position]
        channels += [f"{'XYZ'[axis]}rotation" for axis in joint.order]
        lines = [
            f"{'JOINT' if joint.depth else 'ROOT'} {joint.name}",
            "{",
            "\t" + offset(joint.parent_frame, character.skeleton.rest.translations[joint.index]),
            f"\tCHANNELS {len(channels)} {' '.join(channels)}",
        ]
        if joint.end_site is not None:
            lines += ["\tEnd Site", "\t{", "\t\t" + offset(joint.frame, joint.end_site), "\t}"]
        yield from ("\t" * joint.depth + line + "\n" for line in lines)
        yield from ("\t" * depth + "}\n" for depth in range(joint.depth, next_depth - 1, -1))


def _table(character: Character, clip: Clip, joints: list[_Joint], unit: float) -> Floats:
    """(frames, channels) float32."""
    rest = character.skeleton.rest
    turns = dict(zip(clip.rotated.tolist(), clip.rotations.swapaxes(0, 1), strict=True))
    moves = dict(zip(clip.moved.tolist(), clip.translations.swapaxes(0, 1), strict=True))
    width = sum(1 + joint.has_position for joint in joints)
    table = np.empty((clip.frames, width, 3), dtype=np.float32)
    columns = iter(table.swapaxes(0, 1))
    for joint in joints:
        if joint.has_position:
            move = moves.get(joint.index, rest.translations[joint.index])
            next(columns)[:] = _in_units(character, quat.rotate(joint.parent_frame, move), unit)
        turn = turns.get(joint.index, rest.rotations[joint.index][None])
        turn = quat.multiply(joint.parent_frame, quat.multiply(turn, quat.inverse(joint.frame)))
        next(columns)[:] = to_euler(quat.unit(turn), joint.order).round(5) + 0.0  # no "-0.00000"
    return table.reshape(clip.frames, -1)

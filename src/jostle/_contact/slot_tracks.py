"""Between a rig's own joints and its slots: reading a frame of a clip, and writing one."""

import numpy as np

from jostle._body.armature import HIPS, LIMB_BONES, MAX_SLOTS, Armature
from jostle._core import quat as quats
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.compiled import routine
from jostle._core.errors import JostleError
from jostle._core.skeleton import forward_kinematics, lineage
from jostle._core.vec import (
    Record,
    add,
    between,
    inverse,
    multiply,
    normalised,
    put,
    quat,
    rotate,
    scale,
    sub,
    unit,
    vec,
)

_MAX_JOINTS = 256

READER = np.dtype(
    [
        ("count", "i8"),  # of the joints that the slots depend on, parents first
        ("parent", "i8", _MAX_JOINTS),
        ("rotation_track", "i8", _MAX_JOINTS),  # or -1 for the rest value
        ("translation_track", "i8", _MAX_JOINTS),
        ("rest_turn", "f8", (_MAX_JOINTS, 4)),
        ("rest_at", "f8", (_MAX_JOINTS, 3)),
        ("turn", "f8", (_MAX_JOINTS, 4)),
        ("at", "f8", (_MAX_JOINTS, 3)),
        ("position_joint", "i8", MAX_SLOTS),
        ("rotation_joint", "i8", MAX_SLOTS),
        ("from_tpose", "f8", (MAX_SLOTS, 4)),
        ("floor_m", "f8"),
        ("height_m", "f8"),
    ],
    align=True,
)

WRITER = np.dtype(
    [
        ("count", "i8"),  # of the joints that the slots drive; the hips are first
        ("slot", "i8", MAX_SLOTS),
        ("parent_slot", "i8", MAX_SLOTS),
        ("before", "f8", (MAX_SLOTS, 4)),
        ("after", "f8", (MAX_SLOTS, 4)),
        ("origin", "f8", (1, 3)),  # of the hips' parent
        ("height_m", "f8"),
    ],
    align=True,
)


def reader_for(character: Character, armature: Armature, clip: Clip, floor_m: float) -> Record:
    skeleton = character.skeleton
    used = sorted({j for joint in armature.joints.tolist() for j in lineage(skeleton, joint)})
    if len(used) > _MAX_JOINTS:
        raise JostleError(
            f"{character.name}: its body hangs from {len(used)} joints, and {_MAX_JOINTS} is the "
            "limit; remove the helper nodes between its bones and export again"
        )
    place = np.full(len(skeleton) + 1, -1)
    place[used] = np.arange(len(used))
    reader = np.zeros(1, READER)[0]
    count = reader["count"] = len(used)
    reader["parent"][:count] = place[skeleton.parents[used]]
    for field, joints in (("rotation_track", clip.rotated), ("translation_track", clip.moved)):
        tracks = np.full(len(skeleton), -1)
        tracks[joints] = np.arange(len(joints))
        reader[field][:count] = tracks[used]
    reader["rest_turn"][:count] = skeleton.rest.rotations[used]
    reader["rest_at"][:count] = skeleton.rest.translations[used]

    # Where an upper bone is a chain of twist bones, its last one holds the knee or elbow's hinge.
    turning = armature.joints.copy()
    for slot in LIMB_BONES[::2]:
        turning[slot] = skeleton.parents[armature.joints[slot + 1]]
    slots = len(turning)
    reader["position_joint"][:slots] = place[armature.joints]
    reader["rotation_joint"][:slots] = place[turning]
    reader["from_tpose"][:slots] = quats.inverse(armature.tpose.rotations[turning])
    reader["floor_m"], reader["height_m"] = floor_m, armature.height_m
    return reader


@routine
def read_slots(
    reader: Record, armature: Record, rotations: Floats, translations: Floats, pose: Record
) -> None:
    """Fill a pose's world frames from one frame of a clip's tracks."""
    for j in range(reader.count):
        track = reader.rotation_track[j]
        turn = quat(reader.rest_turn, j) if track < 0 else normalised(quat(rotations, track))
        track = reader.translation_track[j]
        at = vec(reader.rest_at, j) if track < 0 else vec(translations, track)
        parent = reader.parent[j]
        if parent >= 0:
            at = add(vec(reader.at, parent), rotate(quat(reader.turn, parent), at))
            turn = multiply(quat(reader.turn, parent), turn)
        put(reader.at, j, at)
        put(reader.turn, j, turn)
    for slot in range(armature.count):
        at = sub(vec(reader.at, reader.position_joint[slot]), (0.0, reader.floor_m, 0.0))
        put(pose.at, slot, scale(at, 1.0 / reader.height_m))
        turn = quat(reader.turn, reader.rotation_joint[slot])
        put(pose.turn, slot, multiply(turn, quat(reader.from_tpose, slot)))
    # Aim each limb bone at the next joint. A lower bone only bends from its upper bone, so all of
    # its twist shows at the wrist or ankle, whichever joint the file kept it on.
    for bone in range(len(LIMB_BONES)):
        slot = LIMB_BONES[bone]
        turn = quat(pose.turn, slot - bone % 2)
        aim = unit(sub(vec(pose.at, slot + 1), vec(pose.at, slot)))
        swing = between(rotate(turn, vec(armature.direction, slot)), aim)
        put(pose.turn, slot, multiply(swing, turn))


def writer_for(character: Character, armature: Armature) -> tuple[Record, Ints]:
    """The writer, and the joint that each of its rotation tracks drives."""
    skeleton, slots = character.skeleton, armature.slots
    joints = np.unique(armature.joints)
    parents = skeleton.parents[joints]
    writer = np.zeros(1, WRITER)[0]
    count = writer["count"] = len(joints)
    writer["slot"][:count] = slots[joints]
    writer["parent_slot"][:count] = slots[parents]
    writer["before"][:count] = quats.inverse(armature.tpose.rotations[parents])
    writer["after"][:count] = armature.tpose.rotations[joints]
    # Whatever is above the hips stays at rest.
    rest = forward_kinematics(skeleton, skeleton.rest)
    writer["before"][0] = quats.IDENTITY
    if parents[0] >= 0:
        writer["before"][0] = quats.inverse(rest.rotations[parents[0]])
        writer["origin"][0] = rest.translations[parents[0]]
    writer["height_m"] = armature.height_m
    return writer, joints


@routine
def write_slots(writer: Record, pose: Record, rotations: Floats, translations: Floats) -> None:
    """Fill one frame of tracks: a rotation for each driven joint, and the hips' translation."""
    for k in range(writer.count):
        turn = quat(pose.turn, writer.slot[k])
        if k > 0:
            turn = multiply(inverse(quat(pose.turn, writer.parent_slot[k])), turn)
        turn = multiply(multiply(quat(writer.before, k), turn), quat(writer.after, k))
        put(rotations, k, normalised(turn))
    at = sub(scale(vec(pose.at, HIPS), writer.height_m), vec(writer.origin, 0))
    put(translations, 0, rotate(quat(writer.before, 0), at))


def blank_clip(
    character: Character, armature: Armature, driven: Ints, frames: int, fps: float
) -> Clip:
    """A clip for `write_slots`. Further tracks hold joints whose T-pose is not their rest."""
    rest, tpose = character.skeleton.rest, humanoid_of(character).tpose
    hips = armature.joints[[HIPS]]
    below_hips = armature.slots >= 0
    turned = below_hips & (quats.angle_between(rest.rotations, tpose.rotations) > 1e-6)
    shifted = below_hips & (np.abs(rest.translations - tpose.translations).max(axis=1) > 1e-7)
    rotated = np.concatenate([driven, np.setdiff1d(np.flatnonzero(turned), driven)])
    moved = np.concatenate([hips, np.setdiff1d(np.flatnonzero(shifted), hips)])
    rotations = np.tile(tpose.rotations[rotated].astype(np.float32), (frames, 1, 1))
    translations = np.tile(tpose.translations[moved].astype(np.float32), (frames, 1, 1))
    return Clip(fps, rotated, rotations, moved, translations)

"""Carrying over the bones that are no part of a humanoid: a face's, a tail's, sockets and props."""

import re
from collections.abc import Callable

import numpy as np

from jostle._body.armature import THIGH
from jostle._body.mapping.names import plain_name
from jostle._body.parts import joint_parts
from jostle._contact.fit_cache import fit_of
from jostle._contact.rotation_copy import bone_span
from jostle._core import quat as quats
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, poses
from jostle._core.compiled import bound, realtime, routine
from jostle._core.following import carried_by, follower_joints
from jostle._core.joint_tracks import relative, world_track
from jostle._core.limbs import placed
from jostle._core.reposing import reposed
from jostle._core.skeleton import Pose, forward_kinematics, lineage
from jostle._core.vec import (
    NO_TURN,
    ZERO,
    Quat,
    Record,
    Vec,
    add,
    along,
    inverse,
    multiply,
    normalised,
    put,
    quat,
    rotate,
    sub,
    vec,
)

_OURS, _THEIRS = 0, 1
LINK = np.dtype(
    [
        ("ours", "i8"),
        ("theirs", "i8"),
        # Each is told in the frame of a joint, usually its parent; -1 is the world.
        ("anchors", "i8", 2),
        ("across", "f8", (1, 4)),  # from their anchor's axes to ours
        ("after", "f8", (1, 4)),  # likewise for the joint's own
        ("neutral", "f8", (2, 3)),  # where each lies when their movement is zero
        ("scale", "f8"),
    ],
    align=True,
)

_FACE_ROLES = ("leftEye", "rightEye", "jaw")
_HOLDERS = ("rightHand", "leftHand", "head", "hips")
_MEANINGLESS = re.compile(r"(node|bone|joint)?[\W_]*\d+")
_STILL = 1e-4  # of a quaternion's parts, and in body heights
_IN_HAND_H = 0.15


def with_extra_bones(result: Clip, character: Character, performer: Character, clip: Clip) -> Clip:
    """The character's clip with what the performer's does to such bones. Both have one length."""
    links = links_between(character, performer, clip)
    if not len(links):
        return result
    parents = character.skeleton.parents, performer.skeleton.parents

    def carry(pose: Pose, frames: slice) -> None:
        _carry(links, parents, _arrays(pose), _arrays(poses(performer.skeleton, clip, frames)))

    return reposed(character.skeleton, result, carry, links["ours"], links["ours"])


def carry_step(
    links: Record, character: Character, pose: Pose, performer: Character, performed: Pose
) -> Callable[[], object] | None:
    """What carries them from one pose to the other, in that one's own arrays."""
    if not len(links):
        return None
    ours, theirs = ((p.rotations[None], p.translations[None]) for p in (pose, performed))
    parents = character.skeleton.parents, performer.skeleton.parents
    return bound(_carry, links, parents, ours, theirs)


def links_between(character: Character, performer: Character, clip: Clip | None = None) -> Record:
    """An array of `LINK`, parents first. What a `clip` leaves at rest keeps the character's own."""
    pairs = _counterparts(character, performer, None if clip is None else _used(performer, clip))
    links = np.zeros(len(pairs), LINK)
    if not pairs:
        return links
    bodies, joints = (character, performer), np.array(sorted(pairs.items()))
    links["ours"], links["theirs"] = joints.T
    our_world, their_world = (_with_world(body) for body in bodies)
    anchors = np.column_stack([b.skeleton.parents[joints[:, k]] for k, b in enumerate(bodies)])
    is_loose = ~carried_by(character, humanoid_of(character).roles["hips"])[links["ours"]]
    is_loose &= ~np.isin(anchors[:, _OURS], links["ours"])
    for k in np.flatnonzero(is_loose).tolist():
        role = _holder(performer, their_world, int(links["theirs"][k]), clip)
        anchors[k] = [humanoid_of(body).roles.get(role, -1) for body in bodies]
    ours = relative(our_world[anchors[:, _OURS]], our_world[links["ours"]])
    theirs = relative(their_world[anchors[:, _THEIRS]], their_world[links["theirs"]])
    our_frames, their_frames = our_world[anchors[:, _OURS]], their_world[anchors[:, _THEIRS]]
    across = quats.multiply(quats.inverse(our_frames.rotations), their_frames.rotations)
    after = quats.multiply(quats.inverse(quats.multiply(across, theirs.rotations)), ours.rotations)
    links["anchors"], links["across"][:, 0], links["after"][:, 0] = anchors, across, after
    # What hangs from no bone is where the motion puts it, however it lay at rest.
    neutral = np.stack([ours.translations, theirs.translations], axis=1)
    links["neutral"] = neutral * ~is_loose[:, None, None]
    links["scale"] = humanoid_of(character).height_m / humanoid_of(performer).height_m
    our_legs, their_legs = (bone_span(fit_of(b, skin=False).armature, THIGH) for b in bodies)
    links["scale"][is_loose & (anchors[:, _OURS] < 0)] *= our_legs / their_legs
    return links


def _arrays(pose: Pose) -> tuple[Floats, Floats]:
    return pose.rotations, pose.translations


def _with_world(body: Character) -> Pose:
    """Each joint's world transform in the T-pose, and last the world's own, for the joint -1."""
    world = forward_kinematics(body.skeleton, humanoid_of(body).tpose)
    return Pose(np.vstack([world.translations, ZERO]), np.vstack([world.rotations, NO_TURN]))


def _used(performer: Character, clip: Clip) -> Bools:
    """(joints,): those that the clip takes off their rest."""
    rest, used = performer.skeleton.rest, np.zeros(len(performer.skeleton), bool)
    for joints, keys, at_rest, still in (
        (clip.rotated, clip.rotations, rest.rotations, _STILL),
        (
            clip.moved,
            clip.translations,
            rest.translations,
            _STILL * humanoid_of(performer).height_m,
        ),
    ):
        is_extra = ~np.isin(joints, fit_of(performer, skin=False).armature.joints)
        own, at_rest = keys[:, is_extra], at_rest[joints[is_extra]]
        if keys is clip.rotations:
            own = own * np.sign(np.sum(own * at_rest, axis=-1, keepdims=True))
        used[joints[is_extra]] |= np.abs(own - at_rest).max(axis=(0, 2), initial=0.0) > still
    return used


def _counterparts(character: Character, performer: Character, used: Bools | None) -> dict[int, int]:
    """By role or by name, among those that the same part of both bodies carries."""
    if used is not None and not used.any():
        return {}
    ours, theirs = _extras(character), _extras(performer)
    pairs = {joint: theirs[key] for key, joint in ours.items() if key in theirs}
    our_roles, their_roles = humanoid_of(character).roles, humanoid_of(performer).roles
    shared = [role for role in _FACE_ROLES if role in our_roles and role in their_roles]
    pairs |= {our_roles[role]: their_roles[role] for role in shared}
    if used is None:
        return pairs
    # A prop's bone is also moved by a root that carries the performer's travel.
    line = {j: lineage(performer.skeleton, j) for j in pairs.values()}
    hips = their_roles["hips"]
    return {own: j for own, j in pairs.items() if used[j if hips in line[j] else line[j]].any()}


def _extras(body: Character) -> dict[tuple[str, int], int]:
    """By name and part: the joints that neither the solver nor another joint drives."""
    skeleton, hips = body.skeleton, humanoid_of(body).roles["hips"]
    solved = fit_of(body, skin=False).armature.joints.tolist()
    driven = {j for joint in {*solved} for j in lineage(skeleton, joint)}
    for follower in follower_joints(body).tolist():
        driven.update(
            lineage(skeleton, follower) if hips not in lineage(skeleton, follower) else [follower]
        )
    parts = np.where(carried_by(body, hips), joint_parts(body), -1).tolist()
    # The node of a skinned mesh moves nothing.
    inert = {mesh.name for mesh in body.meshes if not mesh.rigid}
    named = (
        (plain_name(name), joint)
        for joint, name in enumerate(skeleton.names)
        if joint not in driven and (name not in inert or parts[joint] >= 0)
    )
    return {(name, parts[j]): j for name, j in named if not _MEANINGLESS.fullmatch(name)}


def _holder(performer: Character, tpose: Pose, joint: int, clip: Clip | None) -> str:
    """The role that a bone outside the body goes along with most nearly, or "" for the world."""
    humanoid, skeleton = humanoid_of(performer), performer.skeleton
    if clip is None:
        at = tpose.translations / humanoid.height_m
        gaps = {role: np.linalg.norm(at[joint] - at[humanoid.roles[role]]) for role in _HOLDERS[:2]}
        return next((role for role, gap in gaps.items() if gap < _IN_HAND_H), "")
    own = world_track(skeleton, clip, joint)
    paths = {"": own.translations}
    for role in _HOLDERS:
        paths[role] = relative(world_track(skeleton, clip, humanoid.roles[role]), own).translations
    strays = {role: float(np.ptp(path, axis=0).max()) for role, path in paths.items()}
    held = min(_HOLDERS, key=lambda role: strays[role] + 0.1 * np.abs(paths[role]).mean())
    is_near = np.linalg.norm(paths[held], axis=1).mean() < _IN_HAND_H * humanoid.height_m
    return held if is_near or strays[held] < strays[""] else ""


@routine
def _seen_from(
    parents: Ints, turns: Floats, places: Floats, joint: int, anchor: int
) -> tuple[Quat, Vec]:
    """A joint in the frame of any other."""
    if joint == anchor or (joint >= 0 and parents[joint] == anchor):
        return placed(parents, turns, places, joint, anchor)
    turn, at = placed(parents, turns, places, joint, -1)
    frame, origin = placed(parents, turns, places, anchor, -1)
    return multiply(inverse(frame), turn), rotate(inverse(frame), sub(at, origin))


@realtime
def _carry(
    links: Record,
    parents: tuple[Ints, Ints],
    ours: tuple[Floats, Floats],
    theirs: tuple[Floats, Floats],
) -> None:
    """Each side is the rotations and the translations of (frames, joints) poses."""
    for frame in range(len(ours[0])):
        turns, places = ours[0][frame], ours[1][frame]
        for k in range(len(links)):
            link, across = links[k], quat(links[k].across, 0)
            turn, at = _seen_from(
                parents[1], theirs[0][frame], theirs[1][frame], link.theirs, link.anchors[_THEIRS]
            )
            turn = multiply(multiply(across, turn), quat(link.after, 0))
            moved = rotate(across, sub(at, vec(link.neutral, _THEIRS)))
            at = along(vec(link.neutral, _OURS), moved, link.scale)
            above = parents[0][link.ours]
            outer, origin = _seen_from(parents[0], turns, places, link.anchors[_OURS], above)
            put(turns, link.ours, normalised(multiply(outer, turn)))
            put(places, link.ours, add(origin, rotate(outer, at)))

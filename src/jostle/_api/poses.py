"""Blending poses, and reading them in the world."""

from difflib import get_close_matches
from weakref import WeakKeyDictionary

import numpy as np

from jostle._body.places import PLACES, Atlas, Place, slot_pose
from jostle._contact.fit_cache import fit_of
from jostle._core import quat
from jostle._core.arguments import check_pose, check_range, checked
from jostle._core.character import Character, check_fits
from jostle._core.errors import JostleError
from jostle._core.skeleton import Pose, forward_kinematics

_FOUND: WeakKeyDictionary[Character, dict[str, Place]] = WeakKeyDictionary()


@checked
def blend_poses(first: Pose, second: Pose, share: float) -> Pose:
    """A pose part of the way from one to another of the same character.

    Args:
        first: What a share of 0 gives.
        second: What a share of 1 gives. A morph weight that only one pose has is 0 in the other.
        share: From 0 to 1.
    """
    check_range("share", share, 0.0, 1.0)
    for pose in (first, second):
        check_pose("blend_poses", pose)
    shapes = [(np.shape(p.translations), np.shape(p.rotations)) for p in (first, second)]
    moves, turns = shapes[0]
    if shapes[0] != shapes[1] or moves[-1:] != (3,) or turns != (*moves[:-1], 4):
        raise JostleError(
            f"blend_poses: the poses have shapes {shapes[0]} and {shapes[1]}; "
            "give two of one character"
        )
    ours, theirs = dict(first.morphs or {}), dict(second.morphs or {})
    morphs = {
        k: (1 - share) * ours.get(k, 0.0) + share * theirs.get(k, 0.0)  # type: ignore[arg-type]
        for k in ours | theirs
    }
    return Pose(
        np.add(first.translations, share * np.subtract(second.translations, first.translations)),
        quat.slerp(np.asarray(first.rotations), np.asarray(second.rotations), share),
        morphs or None,  # type: ignore[arg-type]
    )


@checked
def world_pose(character: Character, pose: Pose, part: str | None = None) -> Pose:
    """A pose in the world: of all joints, or the (3,) place and (4,) rotation of one part.

    Args:
        character: Whose pose it is.
        pose: With each joint relative to its parent, as everything here gives it.
        part: A role such as "leftHand", a joint's name, or a place on the skin such as
            "right palm", "chest" or "left shoulder". A place has no rotation in the T-pose, where
            palms face down.

    Raises:
        JostleError: The pose is not the character's, or there is no such part.
    """
    check_fits("world_pose", character, pose)
    world, names = forward_kinematics(character.skeleton, pose), character.skeleton.names
    if part is None:
        return world
    roles = character.humanoid.roles if character.humanoid else {}
    if part in roles or part in names:
        return world[roles[part] if part in roles else names.index(part)]
    if part not in PLACES:
        near = get_close_matches(part, [*PLACES, *roles, *names], 5, 0.3)
        raise JostleError(
            f"{character.name}: it has no part {part!r}; give a role, a joint's name or a place "
            f"on the skin, such as {', '.join(dict.fromkeys(near or ['left palm']))}"
        )
    fit, found = fit_of(character, skin=True), _FOUND.setdefault(character, {})
    if part not in found:
        found[part] = Atlas(fit.body, fit.armature, fit.proxy).named(part)
    place, slots = found[part], slot_pose(fit.armature, world)
    return Pose(place.posed(slots)[0] * fit.armature.height_m, slots.rotations[place.slots[0]])

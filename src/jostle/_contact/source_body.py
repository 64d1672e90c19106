"""A body that stands in for the performer. The motion reaches the character through it."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from jostle._body.mannequin.landmarks import HEIGHT, finger_line, mirror
from jostle._body.mannequin.shape import Shape
from jostle._body.roles import FINGERS, SIDES, finger
from jostle._core import quat
from jostle._core.character import Character, humanoid_of
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics

_Fingers = tuple[tuple[str, str], ...]
_MADE: WeakKeyDictionary[Character, dict[_Fingers, Character]] = WeakKeyDictionary()


def with_fingers_of(motion: Character, body: Character) -> Character:
    """The body with skinless joints for those of the motion's fingers that it lacks."""
    theirs, ours = humanoid_of(motion).roles.keys(), humanoid_of(body).roles.keys()
    lacking = tuple(
        (side, name)
        for side in SIDES
        for name in FINGERS
        if ours.isdisjoint(finger(side, name)) and not theirs.isdisjoint(finger(side, name))
    )
    if not lacking:
        return body
    made = _MADE.setdefault(body, {})  # so that a batch fits it once
    if lacking not in made:
        made[lacking] = _with_fingers(body, lacking)
    return made[lacking]


def _with_fingers(body: Character, fingers: _Fingers) -> Character:
    humanoid, old = humanoid_of(body), body.skeleton
    turns = forward_kinematics(old, humanoid.tpose).rotations
    roles, names, parents, offsets = dict(humanoid.roles), [*old.names], [*old.parents], []
    for side, name in fingers:
        parent = roles[f"{side}Hand"]
        places = finger_line(name, Shape())[:3] * mirror(side) * humanoid.height_m / HEIGHT
        offsets.append(quat.rotate(quat.inverse(turns[parent]), np.diff(places, axis=0, prepend=0)))
        for role in finger(side, name):
            parents.append(parent)
            parent = roles[role] = len(names)
            names.append(f"{role} of the motion")

    def extended(pose: Pose) -> Pose:
        unturned = quat.identity(3 * len(fingers))
        return Pose(np.vstack([pose.translations, *offsets]), np.vstack([pose.rotations, unturned]))

    return Character(
        body.name,
        Skeleton(tuple(names), np.array(parents), extended(old.rest)),
        body.meshes,
        humanoid=replace(humanoid, roles=roles, tpose=extended(humanoid.tpose)),
    )

"""Where on a body the name of a part points."""

import numpy as np

from jostle._body.parts import PART_ROLES, Part, joint_parts
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.character import Character
from jostle._core.skeleton import forward_kinematics
from jostle._show.viewer.blobs import Json

_JOINT_WORDS = {
    "shoulder": "UpperArm",
    "elbow": "LowerArm",
    "wrist": "Hand",
    "arm": "LowerArm",
    "collarbone": "Shoulder",
    "hip": "UpperLeg",
    "knee": "LowerLeg",
    "leg": "LowerLeg",
    "ankle": "Foot",
    "toes": "Toes",
}
_ROLES = {f"{side} {word}": side + bone for side in SIDES for word, bone in _JOINT_WORDS.items()}
_PARTS = {part.label: part for part in Part}


def place_of(character: Character, name: str) -> Json:
    """A joint, a point in its frame, and the `Part` to tint. Unknown names point at the trunk."""
    humanoid, names = character.humanoid, character.skeleton.names
    if humanoid is None:
        return {"joint": names.index(name) if name in names else 0, "at": [0, 0, 0], "part": None}
    roles, first, *rest = humanoid.roles, *name.split(" ")
    role = _ROLES.get(name, first + "".join(word.title() for word in rest))
    if name not in _PARTS and (role in roles or name in names):
        joint = int(roles[role]) if role in roles else names.index(name)
        return {"joint": joint, "at": [0, 0, 0], "part": int(joint_parts(character)[joint])}

    part = _PARTS.get(name, Part.TORSO)
    role = PART_ROLES[part]
    joint = int(roles[role])
    if part == Part.HEAD or role.endswith(("Hand", "Foot")):
        end = humanoid.tips.get(role, np.zeros(3))
    else:
        tpose = forward_kinematics(character.skeleton, humanoid.tpose)
        span = tpose.translations[roles[PART_ROLES[part + 1]]] - tpose.translations[joint]
        end = quat.rotate(quat.inverse(tpose.rotations[joint]), span)
    return {"joint": joint, "at": (end / 2).tolist(), "part": int(part) if name in _PARTS else None}

"""The joints of the SMPL family, in its order and under its names."""

from jostle._body.roles import PARENT, SIDES, finger

SMPL, SMPL_H, SMPL_X = "SMPL", "SMPL-H", "SMPL-X"


def _sided(role: str, name: str) -> dict[str, str]:
    return {side + role: f"{side}_{name}" for side in SIDES}


_BODY = {
    "hips": "pelvis",
    **_sided("UpperLeg", "hip"),
    "spine": "spine1",
    **_sided("LowerLeg", "knee"),
    "chest": "spine2",
    **_sided("Foot", "ankle"),
    "upperChest": "spine3",
    **_sided("Toes", "foot"),
    "neck": "neck",
    **_sided("Shoulder", "collar"),
    "head": "head",
    **_sided("UpperArm", "shoulder"),
    **_sided("LowerArm", "elbow"),
    **_sided("Hand", "wrist"),
}
_FACE = {"jaw": "jaw", **_sided("Eye", "eye")}
_DIGITS = ("Index", "Middle", "Little", "Ring", "Thumb")
_FINGERS = {
    role: f"{side}_{digit.replace('Little', 'Pinky').lower()}{number}"
    for side in SIDES
    for digit in _DIGITS
    for number, role in enumerate(finger(side, digit), 1)
}

NAMES = _BODY | _FACE | _FINGERS
"""By role."""
BODY, FACE = tuple(_BODY), tuple(_FACE)
HANDS = {side: tuple(role for role in _FINGERS if role.startswith(side)) for side in SIDES}
ROLES = {
    SMPL: (*BODY, "leftHand", "rightHand"),
    SMPL_H: (*BODY, *_FINGERS),
    SMPL_X: (*BODY, *FACE, *_FINGERS),
}
"""Each model's joints. SMPL's last two bend a whole hand, and are taken as part of the wrist."""
KINDS = {len(roles): kind for kind, roles in ROLES.items()}
"""By the number of joints."""


def parents_of(roles: tuple[str, ...]) -> list[int]:
    return [roles.index(above) if (above := PARENT[role]) else -1 for role in roles]

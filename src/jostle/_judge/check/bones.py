"""Where a clip puts the main bones, in terms that every humanoid shares."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from jostle._body.mapping.findings import ADDED
from jostle._body.parts import PART_ROLES, Part
from jostle._body.roles import FINGERS, SIDES, finger
from jostle._body.stoop import erect
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import humanoid_of
from jostle._core.skeleton import forward_kinematics, lineage
from jostle._judge.measures.playback import AnimatedBody, world_blocks

CHEST = "chest"
"""Here, whichever joint carries both arms."""
PART_OF = {CHEST: Part.TORSO, **{role: Part(part) for part, role in enumerate(PART_ROLES)}}

_LIMB_JOINTS = (
    ("shoulder", CHEST, "UpperArm"),
    ("elbow", "UpperArm", "LowerArm"),
    ("wrist", "LowerArm", "Hand"),
    ("hip", "hips", "UpperLeg"),
    ("knee", "UpperLeg", "LowerLeg"),
    ("ankle", "LowerLeg", "Foot"),
)
JOINTS = {
    "spine": ("hips", CHEST),
    "neck": (CHEST, "head"),
    **{
        f"{side} {joint}": (above if above in PART_OF else side + above, side + below)
        for side in ("left", "right")
        for joint, above, below in _LIMB_JOINTS
    },
}
"""The body's joints, from the trunk outwards, each as the bones above and below it."""


@dataclass(frozen=True, eq=False)
class Bones:
    """Every frame of the bones in `PART_OF`."""

    fps: float
    height_m: float
    places_h: Mapping[str, Floats]
    """(frames, 3): where each starts, in body heights."""
    turns: Mapping[str, Floats]
    """(frames, 4): each one's world rotation away from the T-pose."""
    fingers: Mapping[str, Floats]
    """(frames, 4): by role, each finger bone's turn against its hand."""
    lacking: frozenset[str]
    """The roles that the file has no bone for, such as the head of a headless body."""
    stoop_deg: float = 0.0
    """How far a stooped body's chest turns back, and its neck forward, in merely standing up."""

    @property
    def times_s(self) -> Floats:
        return np.arange(len(self.places_h["hips"])) / self.fps

    def bend(self, joint: str) -> Floats:
        """(frames, 4): the rotation at one of `JOINTS`, about the T-pose's axes."""
        above, below = JOINTS[joint]
        return quat.multiply(quat.inverse(self.turns[above]), self.turns[below])


def bones_of(take: AnimatedBody) -> Bones:
    skeleton, humanoid = take.character.skeleton, humanoid_of(take.character)
    left, right = (lineage(skeleton, humanoid.roles[f"{s}UpperArm"]) for s in ("left", "right"))
    roles = {**humanoid.roles, CHEST: next(joint for joint in left if joint in right)}
    hand_of = {role: f"{s}Hand" for s in SIDES for name in FINGERS for role in finger(s, name)}
    followed = [*PART_OF, *(role for role in hand_of if role in roles)]
    joints = [roles[role] for role in followed]
    tpose = forward_kinematics(skeleton, humanoid.tpose)
    undo = quat.inverse(tpose.rotations[joints])
    chests = (pose.rotations[roles[CHEST]] for pose in (tpose, erect(skeleton, roles, tpose)))
    stoop_deg = float(np.degrees(quat.angle_between(*chests)))
    places, turns = [], []
    for world in world_blocks(take, take.times_s):
        places.append(world.translations[:, joints] / humanoid.height_m)
        turns.append(quat.multiply(world.rotations[:, joints], undo))

    at, turned = (
        dict(zip(followed, np.concatenate(blocks).swapaxes(0, 1), strict=True))
        for blocks in (places, turns)
    )
    fingers = {
        role: quat.multiply(quat.inverse(turned[hand_of[role]]), turned.pop(role))
        for role in followed[len(PART_OF) :]
    }
    at = {role: at[role] for role in PART_OF}
    lacking = frozenset(role for role in ADDED if skeleton.names[roles[role]] == ADDED[role])
    return Bones(take.clip.fps, humanoid.height_m, at, turned, fingers, lacking, stoop_deg)

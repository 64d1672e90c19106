"""Standing at ease: breath, a slow sway and a glance at the hands, over planted feet."""

import numpy as np

from jostle._body.mannequin.figure import mirror
from jostle._body.roles import SIDES, leg
from jostle._rig import quat
from jostle._rig.arrays import Floats
from jostle._rig.character import Character, humanoid_of
from jostle._rig.ik import Reach, reach
from jostle._rig.skeleton import Pose, forward_kinematics

_KNEE_HINGE = np.array([1.0, 0.0, 0.0])
_TOE_OUT = np.radians(7.0)


def stand(body: Character, arms: Pose, attention: Floats, accent: Floats) -> Pose:
    """Put a living trunk and legs under (frames, joints) poses of the arms. The sway loops.

    `attention` (frames,) bows the head from 0 to 1, and `accent` adds a nod. Both arms ride on
    the upper chest, so nothing here moves one hand against the other.
    """
    roles = humanoid_of(body).roles
    phase = np.linspace(0.0, 2 * np.pi, len(attention))
    sway, breath = np.sin(phase), np.sin(phase - 1.2)
    degrees = {
        "hips": (0.0 * sway, 1.2 * breath, 0.9 * sway),
        "spine": (0.8 * attention, -0.4 * breath, -0.8 * sway),
        "chest": (0.5 * accent - 0.6 * breath, 0.6 * sway, -0.5 * sway),
        "upperChest": (1.0 * attention - 0.5 * breath, 0.4 * sway, 0.0 * sway),
        "neck": (3.0 * attention + 0.5 * breath, -1.0 * sway, 0.3 * sway),
        "head": (5.0 * attention + 1.5 * accent, -1.5 * sway, 1.5 * attention * breath),
    }
    rotations, translations = arms.rotations.copy(), arms.translations.copy()
    for role, turn in degrees.items():
        rotations[:, roles[role]] = quat.from_rotvec(np.radians(np.stack(turn, axis=-1)))

    rest = forward_kinematics(body.skeleton, body.skeleton.rest).translations
    hip, ankle = rest[roles["leftUpperLeg"]], rest[roles["leftFoot"]]
    length = hip[1] - ankle[1]
    # Low enough that neither knee locks when the pelvis tilts.
    sink = 0.005 + 0.02 * hip[0] / length + 0.001 * accent
    shift = np.stack([0.012 * sway, -sink, 0.025 + 0.004 * breath], axis=-1)
    translations[:, roles["hips"]] += length * shift
    pose = Pose(translations, rotations)
    for side in SIDES:
        flip = mirror(side)
        foot = quat.from_rotvec([0.0, _TOE_OUT * flip[0], 0.0])
        place = (ankle + np.array([0.03 * length, 0.0, 0.0])) * flip
        upper, lower, end = (roles[role] for role in leg(side)[:3])
        goal = Reach((upper, lower, end), _KNEE_HINGE, place, quat.rotate(foot, [0, 0, 1]), foot)
        pose = reach(body.skeleton, pose, goal).pose
    return pose

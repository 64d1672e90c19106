"""Simulated SMPL files: any take as parameters, and a synthetic model in the real ones' layout.

Nothing here comes from the licensed models. The tables are written apart from the reader's.
"""

import numpy as np

from jostle._body.mannequin.rig import whole_skin
from jostle._body.roles import PARENT, SIDES, finger
from jostle._core import quat
from jostle._core.following import inherited
from jostle._core.skeleton import forward_kinematics
from tests.support.bodies import world

BODY = """hips leftUpperLeg rightUpperLeg spine leftLowerLeg rightLowerLeg chest leftFoot rightFoot
upperChest leftToes rightToes neck leftShoulder rightShoulder head leftUpperArm rightUpperArm
leftLowerArm rightLowerArm leftHand rightHand""".split()  # noqa: SIM905
_DIGITS = ("Index", "Middle", "Little", "Ring", "Thumb")
FINGERS = [role for side in SIDES for digit in _DIGITS for role in finger(side, digit)]
SMPL_H, SMPL_X = [*BODY, *FINGERS], [*BODY, "jaw", "leftEye", "rightEye", *FINGERS]
Z_UP, Y_DOWN = quat.about([1.0, 0.0, 0.0], 90.0), quat.about([1.0, 0.0, 0.0], 180.0)


def _joint(character, role):
    roles = character.humanoid.roles
    return roles[role] if role in roles else _joint(character, PARENT[role])


def parameters(take, roles=SMPL_H, axes=quat.IDENTITY):
    """(frames, roles, 3) axis times angle, and the (frames, 3) place of the hips."""
    joints, posed = [_joint(take, role) for role in roles], world(take)
    tpose = forward_kinematics(take.skeleton, take.humanoid.tpose)
    turns = quat.multiply(posed.rotations[:, joints], quat.inverse(tpose.rotations[joints]))
    above = turns[:, [roles.index(PARENT[role] or role) for role in roles]]
    above[:, 0] = quat.inverse(axes)
    hips = quat.rotate(axes, posed.translations[:, joints[0]])
    return quat.to_rotvec(quat.multiply(quat.inverse(above), turns)), hips


def amass(take, roles=SMPL_H):
    """The fields of AMASS's SMPL+H edition."""
    poses, trans = parameters(take, roles, Z_UP)
    return {
        "poses": poses.reshape(len(poses), -1),
        "trans": trans,
        "betas": np.zeros(16),
        "dmpls": np.zeros((len(poses), 8)),
        "gender": "female",
        "mocap_framerate": take.clips[take.default_clip or next(iter(take.clips))].fps,
    }


def model(body, roles=SMPL_H):
    """Of a mannequin. Its first shape makes it a tenth larger, and its second a tenth deeper."""
    skin, at = whole_skin(body), forward_kinematics(body.skeleton, body.humanoid.tpose).translations
    owned = {body.humanoid.roles[r]: k for k, r in enumerate(roles) if r in body.humanoid.roles}
    columns = inherited(body, owned, 0)[skin.bind_joints][skin.bones]
    # A loose vertex at each joint lets the regressor be exact.
    points = np.vstack([skin.positions, at[[_joint(body, role) for role in roles]]])
    points -= at[body.humanoid.roles["hips"]] + [0.0, 0.2, 0.0]
    weights = np.zeros((len(points), len(roles)), np.float32)
    np.add.at(weights, (np.arange(len(columns))[:, None], columns), skin.weights)
    weights[len(columns) :] = np.eye(len(roles))
    return {
        "v_template": points,
        "shapedirs": np.stack([0.1 * points, 0.1 * points * [0, 0, 1]], axis=-1),
        "J_regressor": np.eye(len(roles), len(points), len(columns), dtype=np.float32),
        "weights": weights,
        "f": skin.triangles.astype(np.uint32),
    }

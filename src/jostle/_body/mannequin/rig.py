"""The mannequin with its own skeleton."""

from dataclasses import replace

import numpy as np

from jostle._body.mannequin.appearance import LOOKS, Look
from jostle._body.mannequin.cage import BONES, along
from jostle._body.mannequin.face import face_joints
from jostle._body.mannequin.landmarks import BALL, NECK_Y, TOE, Figure, figure_of, mirror
from jostle._body.mannequin.shape import PRESETS, Shape
from jostle._body.mannequin.surface import Takeover, body_of, spine_takeovers
from jostle._body.parts import skin_of
from jostle._body.roles import FINGERS, PARENT, SIDES, SPINE, arm, finger, leg
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, Humanoid
from jostle._core.memo import remembered
from jostle._core.mesh import Mesh
from jostle._core.skeleton import Pose, Skeleton

TWISTS = {"LowerArmTwist1": 0.4, "LowerArmTwist2": 0.8}
"""Joints, named after their side, that lie this far along the forearm and take as much of the
hand's roll."""

_SPINE = np.array([[0.96, 0.0], [1.06, -0.01], [1.18, -0.015], [1.3, -0.02], [NECK_Y, -0.022]])
_SKULL_BASE = np.array([0.0, 1.585, -0.008])


def mannequin(
    shape: Shape = PRESETS["average"], name: str = "mannequin", look: Look | None = None
) -> Character:
    """A body of this shape at rest in a T-pose, in which no joint is rotated.

    Joints are named by their roles. Unweighted leaves, named `...Tip`, mark where it ends.
    By default a preset has its own look, and any other shape the average's.
    """
    look = look or LOOKS[next((key for key in PRESETS if PRESETS[key] == shape), "average")]
    return replace(_made(shape, look), name=name)


@remembered(12)
def _made(shape: Shape, look: Look) -> Character:
    figure = figure_of(shape)
    places, ends = joint_places(figure)
    roles = [role for role in PARENT if role in places]
    parent_of = {role: PARENT[role] for role in roles}
    for role, end in ends.items():
        if role not in parent_of.values():
            places[f"{role}Tip"], parent_of[f"{role}Tip"] = end, role
    for joint, place in face_joints(figure).items():
        places[joint], parent_of[joint] = place, "head"
    roles += [f"{side}Eye" for side in SIDES]
    for side in SIDES:
        for twist, share in TWISTS.items():
            place = along(figure.limbs[side].arm, np.array([1.0 + share]))[0] * mirror(side)
            places[side + twist], parent_of[side + twist] = place, arm(side)[2]

    index = {joint: i for i, joint in enumerate(parent_of)}
    parents = np.array([index[parent] if parent else -1 for parent in parent_of.values()])
    world = Pose(np.array([places[joint] for joint in index]), quat.identity(len(index)))
    origins = np.where(parents[:, None] < 0, 0.0, world.translations[parents])
    rest = Pose(world.translations - origins, world.rotations)

    spine = [index[role] for role in SPINE[1:-1]]
    takeovers = {"trunk": spine_takeovers(figure, spine, world.translations[spine, 1])}
    for side in SIDES:
        chain = [index[arm(side)[2]], *(index[side + twist] for twist in TWISTS)]
        reach = np.abs(world.translations[chain, 0])
        takeovers[arm(side)[2]] = [
            Takeover(chain[i], 0, reach[i - 1], reach[i]) for i in range(1, len(chain))
        ]
    joints = {bone: index.get(bone, index["hips"]) for bone in BONES}
    tips = {role: end - places[role] for role, end in ends.items()}
    return Character(
        "",
        Skeleton(tuple(index), parents, rest),
        meshes=body_of(figure, world, joints | index, takeovers, look),
        humanoid=Humanoid({role: index[role] for role in roles}, rest, shape.height_m, tips),
    )


def whole_skin(body: Character) -> Mesh:
    """A mannequin's skinned meshes as one, with their vertices in the order of `skin_of`."""
    surface = skin_of(body)
    return replace(
        surface.meshes[0],
        positions=np.concatenate([mesh.positions for mesh in surface.meshes]),
        triangles=surface.triangles,
        bones=np.concatenate([mesh.bones for mesh in surface.meshes]),
        weights=np.concatenate([mesh.weights for mesh in surface.meshes]),
        normals=None,
    )


def joint_places(figure: Figure) -> tuple[dict[str, Floats], dict[str, Floats]]:
    """Where each role's joint is, and where the roles that have tips end."""
    y, z = _SPINE.T
    spine = np.stack([0.0 * y, figure.trunk_y(y), figure.trunk_z(y) + z * figure.size], axis=-1)
    places = dict(zip(SPINE, [*spine, figure.on_head(_SKULL_BASE)], strict=True))
    ends = {"head": figure.crown}
    for side in SIDES:
        limbs, flip = figure.limbs[side], mirror(side)
        collarbone = limbs.arm[0] * [0.15, 1.0, 1.0] + figure.size * np.array([0.0, 0.015, 0.015])
        ball, toe = limbs.leg[2] * [1.0, 0.0, 1.0] + np.array([BALL, TOE]) * limbs.foot_size
        places.update(zip(arm(side), np.array([collarbone, *limbs.arm]) * flip, strict=True))
        places.update(zip(leg(side), np.array([*limbs.leg, ball]) * flip, strict=True))
        ends[f"{side}Foot"] = ends[f"{side}Toes"] = toe * flip
        ends[f"{side}Hand"] = limbs.fingers["Middle"][3] * flip
        for name in FINGERS:
            *joints, tip = limbs.fingers[name] * flip
            places.update(zip(finger(side, name), joints, strict=True))
            ends[finger(side, name)[2]] = tip
    return places, ends

"""A figure of boxes, 2 m tall, whose every distance is known by arithmetic. 1% H is 2 cm."""

import numpy as np

from jostle._core import quat
from jostle._core.character import Character, Humanoid
from jostle._core.clip import clip_from_poses
from jostle._core.mesh import Mesh
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics, local_pose

FPS = 30.0

# role: parent, joint, and the box's centre and half sides. The torso's front is at z = 0.15.
_TRUNK = {
    "hips": (None, (0, 1.0, 0), (0, 1.3, 0), (0.2, 0.3, 0.15)),
    "head": ("hips", (0, 1.7, 0), (0, 1.85, 0), (0.1, 0.15, 0.1)),
}
_LEFT = {
    "UpperLeg": ("hips", (0.12, 1.0, 0), (0.12, 0.75, 0), (0.08, 0.24, 0.08)),
    "LowerLeg": ("UpperLeg", (0.12, 0.5, 0), (0.12, 0.3, 0), (0.06, 0.19, 0.06)),
    "Foot": ("LowerLeg", (0.12, 0.1, 0), (0.12, 0.05, 0.05), (0.05, 0.05, 0.12)),
    "UpperArm": ("hips", (0.25, 1.55, 0), (0.4, 1.55, 0), (0.14, 0.04, 0.04)),
    "LowerArm": ("UpperArm", (0.55, 1.55, 0), (0.68, 1.55, 0), (0.12, 0.03, 0.03)),
    "Hand": ("LowerArm", (0.9, 1.55, 0), (0.9, 1.55, 0), (0.04, 0.04, 0.04)),
}


def box(centre, half, cuts=4):
    """Vertices and outward triangles. Its six faces repeat the vertices that they share."""
    u, v = np.mgrid[: cuts + 1, : cuts + 1].reshape(2, -1) * 2.0 / cuts - 1.0
    at = np.arange(len(u)).reshape(cuts + 1, -1)[:-1, :-1].ravel()
    quads = np.vstack([at[:, None] + (0, cuts + 1, cuts + 2), at[:, None] + (0, cuts + 2, 1)])
    faces = [np.roll(np.c_[s + 0 * u, s * u, v], k, axis=1) for k in range(3) for s in (1, -1)]
    triangles = np.vstack([quads + i * len(u) for i in range(6)])
    return np.vstack(faces) * half + centre, triangles


def figure(*, scale=1.0, frames=4, fps=FPS, **places):
    """The figure with a clip in which the named joints alone stand at other world places.

    A place is (3,) or (frames, 3), before scaling. A hand's box is centred on its joint.
    """
    table = dict(_TRUNK)
    for side, sign in (("left", 1), ("right", -1)):
        for bone, (parent, joint, centre, half) in _LEFT.items():
            mirrored = [np.multiply(point, (sign, 1, 1)) for point in (joint, centre)]
            table[side + bone] = (parent if parent == "hips" else side + parent, *mirrored, half)
    names = list(table)
    parents = np.array([names.index(row[0]) if row[0] else -1 for row in table.values()])
    joints = scale * np.array([row[1] for row in table.values()])
    world = Pose(joints, quat.identity(len(names)))
    rest = local_pose(Skeleton(tuple(names), parents, world), world)
    skeleton = Skeleton(tuple(names), parents, rest)
    assert np.allclose(forward_kinematics(skeleton, rest).translations, joints)

    meshes = []
    for joint, (name, (_, _, centre, half)) in enumerate(table.items()):
        points, triangles = box(centre, half)
        ones = np.ones((len(points), 1))
        local, bones = scale * points - joints[joint], np.zeros(ones.shape, dtype=int)
        meshes.append(Mesh(name, local, triangles, bones, ones, np.array([joint]), np.eye(4)[None]))
    moved = np.tile(joints, (frames, 1, 1))
    for role, place in places.items():
        moved[:, names.index(role)] = scale * np.asarray(place)
    played = local_pose(skeleton, Pose(moved, quat.identity(frames, len(names))))
    humanoid = Humanoid({name: i for i, name in enumerate(names)}, rest, 2.0 * scale)
    clips = {"take": clip_from_poses(skeleton, played, fps)}
    return Character("blocks", skeleton, tuple(meshes), clips, humanoid)

"""How far fingers are curled, and distances between their real skins, by libigl."""

import igl
import numpy as np

from jostle._body.parts import skin_of
from jostle._body.roles import FINGERS, finger
from tests.support.bodies import degrees_between, joints

_GRID = np.array([(i, j, 4 - i - j) for i in range(5) for j in range(5 - i)]) / 4


def curls_deg(character, side):
    """(frames, the four fingers): the bends at the knuckle and the middle joint, together."""
    along = np.diff(joints(character, f"{side}Hand", f"{side}MiddleProximal"), axis=1)[:, 0]
    bones = (np.diff(joints(character, *finger(side, name)), axis=1) for name in FINGERS[1:])
    return np.transpose(
        [degrees_between(along, b[:, 0]) + degrees_between(b[:, 0], b[:, 1]) for b in bones]
    )


def finger_gap(character, world_pose, role_a, role_b):
    """The least distance in metres between the skins of two roles, such as two distal finger
    segments, in one frame's world pose. Where they overlap it is minus the overlap's depth."""
    surface = skin_of(character)
    points = surface.posed(world_pose)
    patches = []
    for role in (role_a, role_b):
        own = surface.joints == character.humanoid.roles[role]
        patches.append(surface.triangles[own[surface.triangles].sum(axis=1) >= 2].astype(np.int64))
    return min(_gap(points, *patches), _gap(points, *patches[::-1]))


def _gap(points, triangles, others):
    # Sampled within triangles too, since two edges can cross between their vertices.
    samples = (_GRID @ points[triangles]).reshape(-1, 3)
    distances = np.sqrt(igl.point_mesh_squared_distance(samples, points, others)[0])
    inside = igl.winding_number(points, others, samples) > 0.5
    return float(np.where(inside, -distances, distances).min())

"""A flat sheet in front of three joints, which a clip squeezes evenly along Y."""

import numpy as np

from jostle._core import quat
from jostle._core.character import Character
from jostle._core.clip import Clip, morph_weights, poses
from jostle._core.mesh import Material, Mesh, Morph
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics
from jostle._core.skinning import morphed, skin

HALF_M, DEPTH_M = 0.3, 0.2
SQUEEZES = np.array([0.0, 0.005, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.7])
REGION = "name: mid, joint: middle, length_m: 0.3, width_m: 0.2, wavelength_m: 0.05"


def panel(name, left_m, right_m, depth_m=DEPTH_M):
    """Every triangle has its own vertices, so every edge is a seam."""
    x, y = np.meshgrid(np.linspace(left_m, right_m, 4), np.linspace(-HALF_M, HALF_M, 7))
    grid = np.stack([x, y, 0 * x + depth_m], axis=-1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    points = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3)
    up = points[:, 1] / HALF_M
    binds = np.tile(np.eye(4), (3, 1, 1))
    binds[:, 1, 3] = HALF_M, 0.0, -HALF_M
    return Mesh(
        name,
        points,
        np.arange(len(points)).reshape(-1, 3),
        np.tile([0, 1, 2], (len(points), 1)),
        np.column_stack([np.maximum(-up, 0), 1 - abs(up), np.maximum(up, 0)]),
        np.arange(3),
        binds,
        normals=np.tile([0.0, 0.0, 1.0], (len(points), 1)),
        uvs=points[:, :2] + 0.5,
        material=Material(name),
        morphs={(name, "wrinkle_brow"): Morph(0.1 * points[:, ::-1].astype(np.float32))},
    )


def sheet(*meshes):
    rest = Pose(np.array([[0, -HALF_M, 0], [0, HALF_M, 0], [0, HALF_M, 0.0]]), quat.identity(3))
    skeleton = Skeleton(("low", "middle", "high"), np.array([-1, 0, 1]), rest)
    moves = rest.translations * (1.0 - SQUEEZES[:, None, None])
    none = np.zeros(0, dtype=np.int64)
    clip = Clip(10.0, none, quat.identity(len(SQUEEZES), 0), np.arange(3), moves.astype("f4"))
    meshes = meshes or (panel("shirt", -0.25, 0.03), panel("sleeve", 0.03, 0.25))
    return Character("sheet", skeleton, meshes, {"squeeze": clip})


def spec_file(folder, *regions):
    path = folder / "spec.yaml"
    path.write_text("version: 1\nregions:\n" + "".join(f"- {{{each}}}\n" for each in regions))
    return path


def corners_at(character, frame):
    """(triangles, 3, 3): all its meshes as an engine would show them."""
    (clip,) = character.clips.values()
    world = forward_kinematics(character.skeleton, poses(character.skeleton, clip)[frame])
    weights = morph_weights(clip, frame)
    return np.vstack([skin(morphed(m, weights), world)[m.triangles] for m in character.meshes])


def cross_section(corners):
    """Rising y, and the height off the sheet, where the plane x = 0 cuts the edges."""
    starts, ends = corners.reshape(-1, 3), np.roll(corners, 1, axis=1).reshape(-1, 3)
    is_cut = (starts[:, 0] < 0) & (ends[:, 0] >= 0)
    starts, ends = starts[is_cut], ends[is_cut]
    points = starts + (ends - starts) * (starts[:, :1] / (starts - ends)[:, :1])
    points = points[np.argsort(points[:, 1])]
    return points[:, 1], points[:, 2] - DEPTH_M

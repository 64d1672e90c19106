"""Small characters for the viewer's tests."""

import io
from dataclasses import replace
from functools import cache

import numpy as np
from PIL import Image

from jostle._body.mannequin import PRESETS, mannequin
from jostle._core import quat
from jostle._core.character import Character
from jostle._core.clip import Clip, clip_from_poses, poses, sample
from jostle._core.mesh import Material, Mesh, Morph
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics

FPS = 20.0
FRAMES = 41
WIDEN = ("flag", "widen")


@cache
def walker(preset="average"):
    """A mannequin that glides 4 m along +Z in 2 s while it lowers its left arm to level."""
    body = mannequin(PRESETS[preset])
    tpose, roles = body.humanoid.tpose, body.humanoid.roles
    share = np.linspace(0.0, 1.0, FRAMES)
    rotations = np.tile(tpose.rotations, (FRAMES, 1, 1))
    translations = np.tile(tpose.translations, (FRAMES, 1, 1))
    half = 0.5 * (1 - share)
    rotations[:, roles["leftUpperArm"]] = np.column_stack(
        [0 * half, 0 * half, np.sin(half), np.cos(half)]
    )
    translations[:, roles["hips"], 2] += 4 * share
    clip = clip_from_poses(body.skeleton, Pose(translations, rotations), FPS)
    return replace(body, clips={"glide": clip})


def flag(texture=None):
    """No humanoid: a square, red above and blue below, that a morph target widens in 1 s."""
    if texture is None:
        pixels = np.repeat(np.array([[(255, 0, 0)], [(0, 0, 255)]], np.uint8), 8, axis=0)
        encoded = io.BytesIO()
        Image.fromarray(pixels).save(encoded, "PNG")
        texture = encoded.getvalue()
    corners = np.array([(-0.2, 0, 0), (0.2, 0, 0), (0.2, 1, 0), (-0.2, 1, 0)])
    mesh = Mesh(
        "flag",
        corners,
        np.array([(0, 1, 2), (0, 2, 3)]),
        np.zeros((4, 1), int),
        np.ones((4, 1)),
        np.array([0]),
        np.eye(4)[None],
        uvs=np.array([(0.0, 1.0), (1.0, 1.0), (1.0, 0.0), (0.0, 0.0)]),
        material=Material("cloth", (1.0, 1.0, 1.0, 1.0), texture),
        morphs={WIDEN: Morph(corners * (1, 0, 0))},
    )
    none, weights = np.zeros(0, int), np.array([[0.0], [1.0]], np.float32)
    clip = Clip(1.0, none, quat.identity(2, 0), none, np.zeros((2, 0, 3)), (WIDEN,), weights)
    skeleton = Skeleton(("pole",), np.array([-1]), Pose(np.zeros((1, 3)), quat.identity(1)))
    return Character("flag", skeleton, (mesh,), {"wave": clip})


def world_at(character, time_s, name=None):
    clip = character.clips[name or next(iter(character.clips))]
    local = poses(character.skeleton, sample(clip, np.array([time_s]), clip.fps))
    return forward_kinematics(character.skeleton, local)[0]


def swatch(colour):
    encoded = io.BytesIO()
    Image.new("RGB", (4, 4), colour).save(encoded, "PNG")
    return encoded.getvalue()


def cloud():
    """Four markers, 1.7 m from the lowest to the highest, that spread to twice as wide in 1 s."""
    start = np.array([(-0.2, 0.05, 0), (0.2, 0.05, 0), (0.1, 1.0, 0), (0, 1.75, 0)])
    skeleton = Skeleton(tuple("abcd"), np.full(4, -1), Pose(start, quat.identity(4)))
    spread = Pose(np.array([start, start * (2, 1, 1)]), quat.identity(2, 4))
    return Character("cloud", skeleton, clips={"rise": clip_from_poses(skeleton, spread, 1.0)})

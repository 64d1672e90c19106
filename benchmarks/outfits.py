"""Hair, skirts, capes and tails on bones of their own, put on any humanoid. Lengths are heights."""

from dataclasses import replace

import numpy as np

from jostle._body.parts import skin_of
from jostle._core import quat
from jostle._core.mesh import Material, Mesh
from jostle._core.reparenting import with_joint
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._core.skinning import inverse_binds
from jostle._core.topology import tube


def with_chains(body, role, name, lines, points, shares, closed):
    """`lines` are (chains, bones + 1, 3) and `points` (rings, sectors, 3), T-posed, in metres.

    `shares` are (sectors,): where each lies among the chains. Weights blend both ways.
    """
    skeleton, humanoid = body.skeleton, body.humanoid
    anchor, first = humanoid.roles[role], len(skeleton)
    at = forward_kinematics(skeleton, humanoid.tpose)[anchor]
    local = quat.rotate(quat.inverse(at.rotations), lines - at.translations)
    chains, bones = lines.shape[0], lines.shape[1] - 1
    for chain in range(chains):
        for k, offset in enumerate(np.diff(local[chain, :-1], axis=0, prepend=0)):
            parent = len(skeleton) - 1 if k else anchor
            skeleton = with_joint(skeleton, f"{name}{chain}_{k}", parent, offset)
    added = skeleton.rest[first:]
    tpose = Pose(
        np.vstack([humanoid.tpose.translations, added.translations]),
        np.vstack([humanoid.tpose.rotations, added.rotations]),
    )
    rings, sectors = points.shape[:2]
    down = np.clip(np.linspace(0, bones, rings) - 0.5, 0, bones - 1).repeat(sectors)
    across = np.tile(shares, rings)
    corners = [(a, b) for a in (0, 1) for b in (0, 1)]
    joints = [
        first
        + (across.astype(int) + a) % chains * bones
        + np.minimum(down.astype(int) + b, bones - 1)
        for a, b in corners
    ]
    weights = [abs(1 - a - across % 1) * abs(1 - b - down % 1) for a, b in corners]
    quads = tube(rings, sectors).reshape(rings - 1, sectors, 4)[:, : sectors - (not closed)]
    mesh = Mesh(
        name,
        points.reshape(-1, 3),
        quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3),
        np.column_stack(joints).astype(np.int32),
        np.column_stack(weights),
        np.arange(len(skeleton)),
        inverse_binds(forward_kinematics(skeleton, tpose)),
        material=Material(name, (0.6, 0.08, 0.08, 1.0)),
    )
    humanoid = replace(humanoid, tpose=tpose)
    return replace(body, skeleton=skeleton, humanoid=humanoid, meshes=(*body.meshes, mesh))


def _girth(body, low, high):
    """The middle and the half extents of the skin between two heights, arms apart."""
    skin = skin_of(body)
    points = skin.posed(forward_kinematics(body.skeleton, body.humanoid.tpose))[skin.parts < 8]
    points = points[(low < points[:, 1]) & (points[:, 1] < high)]
    return (points.max(axis=0) + points.min(axis=0)) / 2, np.ptp(points, axis=0) / 2


def _height(body, role):
    tpose = forward_kinematics(body.skeleton, body.humanoid.tpose)
    return tpose.translations[body.humanoid.roles[role], 1]


def _cone(middle, radii, top, drop, flare, angles, rings):
    down = np.linspace(0, 1, rings)[:, None]
    x, z = (radii[k] + flare * down**0.7 for k in (0, 2))
    y = top - drop * down + 0 * angles
    return np.stack([middle[0] + x * np.sin(angles), y, middle[2] + z * np.cos(angles)], axis=-1)


def with_skirt(body, length=0.33, name="Skirt", chains=8, bones=4, rings=13):
    height, hips = body.humanoid.height_m, _height(body, "leftUpperLeg")
    middle, radii = _girth(body, hips, hips + 0.07 * height)
    shape = (
        middle,
        radii + 0.012 * height,
        hips + 0.07 * height,
        length * height,
        length * height / 3,
    )
    shares = np.arange(3 * chains) / 3
    lines = _cone(*shape, -np.arange(chains) * 2 * np.pi / chains, bones + 1).swapaxes(0, 1)
    points = _cone(*shape, -shares * 2 * np.pi / chains, rings)
    return with_chains(body, "hips", name, lines, points, shares, closed=True)


def with_cape(body, name="Cape"):
    height, top = body.humanoid.height_m, _height(body, "leftUpperArm")
    middle, radii = _girth(body, top - 0.15 * height, top - 0.03 * height)
    shape = middle, radii + 0.02 * height, top, 0.6 * height, 0.08 * height
    shares = np.arange(10) / 3
    lines = _cone(*shape, np.pi + 0.9 - 0.6 * np.arange(4), 6).swapaxes(0, 1)
    points = _cone(*shape, np.pi + 0.9 - 0.6 * shares, 16)
    return with_chains(body, "chest", name, lines, points, shares, closed=False)


def with_strand(body, role, name, start, span, bones, radius=0.012):
    """A tube from `start` metres."""
    height = body.humanoid.height_m
    line = start + np.linspace(0, 1, bones + 1)[:, None] * np.multiply(span, height)
    spine = start + np.linspace(0, 1, 2 * bones + 1)[:, None] * np.multiply(span, height)
    angles = np.arange(6)[:, None] * np.pi / 3
    side = np.array([1.0, 0.0, 0.0])
    ring = np.cos(angles) * side + np.sin(angles) * np.cross(quat.unit(span), side)
    points = spine[:, None] + radius * height * ring
    return with_chains(body, role, name, line[None], points, np.zeros(6), closed=True)


def with_braid(body, name="Braid", bones=6):
    height, head = body.humanoid.height_m, _height(body, "head")
    middle, radii = _girth(body, head + 0.03 * height, height)
    start = np.array([0.0, head + 0.04 * height, middle[2] - radii[2] - 0.012 * height])
    return with_strand(body, "head", name, start, (0.0, -0.4, -0.08), bones)


def with_tail(body, name="Tail"):
    height, hips = body.humanoid.height_m, _height(body, "leftUpperLeg")
    middle, radii = _girth(body, hips, hips + 0.05 * height)
    start = np.array([0.0, hips + 0.04 * height, middle[2] - radii[2]])
    return with_strand(body, "hips", name, start, (0.0, -0.2, -0.3), 5)


OUTFITS = {"braid": with_braid, "skirt": with_skirt, "cape": with_cape, "tail": with_tail}

"""Lay an arm on the body: the posture nearest a comfortable one that meets goals on the skin."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from jostle._body.mannequin.landmarks import mirror
from jostle._body.mannequin.rig import whole_skin
from jostle._body.parts import Part, Skin, skin_of
from jostle._body.roles import FINGERS, SIDES, arm, finger
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.mesh import Mesh
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._core.skinning import skin
from jostle._motion.posture import LEAST, MOST, STIFFNESS, with_arm

# Lengths are in body heights, so that every size of body settles alike.
_EASE = 6e-5  # the miss that is worth one degree of discomfort
_NEAR = 0.04
_SQUASH = 0.002  # how far an upper arm may press into the ribs
_PROBE_DEG = 0.01
_MOST_STEP_DEG = 14.0


@dataclass(frozen=True, eq=False)
class Limb:
    """One arm's skin and all that it can meet, as indices into the body's vertices."""

    body: Character
    side: str
    skin: Skin
    mesh: Mesh
    """All of `skin` in one piece."""
    vertices: Ints
    """From above the elbow to the fingertips."""
    upper: Floats
    """(limb vertices,): 1 on the upper arm, else 0."""
    pads: dict[str, Ints]
    """Places in `vertices`: "Palm", "Forearm" and the tip of each of `FINGERS`."""
    centres: dict[str, int]
    """The middle of each pad, likewise."""
    others: Ints
    """(triangles, 3): the rest of the body."""


@dataclass(frozen=True, eq=False)
class Grip:
    """Where an arm should lie."""

    easy: Floats
    """Roughly the posture."""
    pad: str
    spot: int
    """The vertex of the body to which the middle of `pad` is drawn."""
    resting: Sequence[str]
    """The pads that lie on the skin, wherever they come to be."""
    pointing: ArrayLike | None = None
    """The world direction of a left hand; mirrored for the right."""


def limb_of(body: Character, side: str) -> Limb:
    humanoid, surface = humanoid_of(body), skin_of(body)
    mesh = whole_skin(body)
    joints = forward_kinematics(body.skeleton, body.skeleton.rest).translations * mirror(side)
    points = mesh.positions * mirror(side)
    shoulder, elbow, wrist = (joints[humanoid.roles[role]] for role in arm(side)[1:])
    first = (Part.LEFT_UPPER_ARM, Part.RIGHT_UPPER_ARM)[SIDES.index(side)]
    own = (surface.parts >= first) & (surface.parts <= first + 2)
    vertices = np.flatnonzero(own & (points[:, 0] > 0.45 * shoulder[0] + 0.55 * elbow[0]))
    # Fingers are modelled far more finely than is needed here.
    cells = np.floor(points[vertices] / (0.005 * humanoid.height_m)) @ [1e6, 1e3, 1.0]
    lowest_first = np.argsort(points[vertices, 1], kind="stable")
    vertices = vertices[lowest_first[np.unique(cells[lowest_first], return_index=True)[1]]]

    holder, at = surface.joints[vertices], points[vertices]
    pads = {name: holder == humanoid.roles[finger(side, name)[2]] for name in FINGERS}
    pads["Palm"] = (holder == humanoid.roles[arm(side)[3]]) & (at[:, 1] < wrist[1])
    pads["Forearm"] = surface.parts[vertices] == first + 1
    centres = {}
    for name, pad in pads.items():
        under = at[pad].mean(axis=0) - [0.0, np.ptp(at[pad, 1]), 0.0]
        centres[name] = int(np.where(pad, np.linalg.norm(at - under, axis=1), np.inf).argmin())
    return Limb(
        body,
        side,
        surface,
        mesh,
        vertices,
        (surface.parts[vertices] == first).astype(float),
        {name: np.flatnonzero(pad) for name, pad in pads.items()},
        centres,
        surface.triangles[~own[surface.triangles].any(axis=1)],
    )


def spot_on(limb: Limb, parts: Sequence[Part], start: Floats, direction: ArrayLike) -> int:
    """The vertex of some parts that lies in a direction from a point inside them, at rest."""
    aligned = quat.unit(limb.mesh.positions - start) @ np.asarray(direction)
    return int(np.where(np.isin(limb.skin.parts, parts), aligned, -np.inf).argmax())


def settle(limb: Limb, pose: Pose, grip: Grip, start: Floats | None = None) -> tuple[Floats, float]:
    """The arm's angles in one pose of the body, and by how many body heights they fail: the
    deepest overlap below the elbow, or the gap under the pad that is nearest to resting."""
    angles = grip.easy if start is None else start
    # The hand first hovers over its spot, so that it comes down on the right side of things.
    hovers = [0.03] * 4 + [0.02, 0.01, 0.005] if start is None else []
    for step, hover in enumerate([*hovers, *[0.0] * 10]):
        points, worlds = _probed(limb, pose, angles)
        centre = limb.vertices[[limb.centres[grip.pad]]]
        _, outward = _distances(points[[grip.spot]], points, limb.others)
        draw = 0.5 if hover else 0.12
        errors = [draw * (points[centre[0]] - points[grip.spot] - hover * outward[0])]
        slopes = [draw * _velocities(limb, points, worlds, centre)[0]]
        if grip.pointing is not None:
            wrist = humanoid_of(limb.body).roles[arm(limb.side)[3]]
            axes = mirror(limb.side)[0] * worlds[wrist, :, :3, 0]
            errors.append(0.006 * (axes[0] - quat.unit(grip.pointing) * mirror(limb.side)))
            slopes.append(0.006 * (axes[1:] - axes[0]).T / _PROBE_DEG)
        if step >= 3 or not hovers:
            gaps, normals = _gaps(limb, points)
            pads = [limb.pads[name] for name in grip.resting]
            nearest = np.array([pad[gaps[pad].argmin()] for pad in pads])
            miss = max(-gaps[limb.upper == 0].min(), gaps[nearest].min())
            gaps -= 0.5 * hover * (1.0 - limb.upper)
            rows = np.union1d(np.flatnonzero(gaps < 0.0), nearest)
            errors.append(gaps[rows])
            moving = _velocities(limb, points, worlds, limb.vertices[rows])
            slopes.append(np.einsum("nx,nxa->na", normals[rows], moving))
        damping = 1.0 + 1.5 * max(step - len(hovers) - 2, 0)
        angles = _stepped(angles, grip.easy, np.concatenate(errors), np.vstack(slopes), damping)
    return angles, float(miss)


def cleared(limb: Limb, pose: Pose, wanted: Floats, margin: float) -> Floats:
    """The nearest angles at which the forearm and hand are `margin` body heights off the body."""
    angles = wanted
    for _ in range(5):
        points, worlds = _probed(limb, pose, angles)
        gaps, normals = _gaps(limb, points)
        gaps -= margin * (1.0 - limb.upper)
        if gaps.min() > -0.001:
            break
        rows = np.flatnonzero(gaps < 0.0)
        moving = _velocities(limb, points, worlds, limb.vertices[rows])
        slopes = np.einsum("nx,nxa->na", normals[rows], moving)
        angles = _stepped(angles, angles, gaps[rows], slopes, 6.0)
    return angles


def _probed(limb: Limb, pose: Pose, angles: Floats) -> tuple[Floats, Floats]:
    """The skin at these angles, and (joints, 1 + angles, 4, 4) world matrices at them and then
    with each one nudged. For so few poses, matrices chain far sooner than quaternions."""
    probes = np.vstack([angles, angles + _PROBE_DEG * np.eye(len(angles))])
    local, height = with_arm(limb.body, pose, limb.side, probes), humanoid_of(limb.body).height_m
    worlds = np.zeros((len(limb.body.skeleton), len(probes), 4, 4))
    worlds[..., :3, :3] = quat.to_matrix(local.rotations.swapaxes(0, 1))
    worlds[..., :3, 3], worlds[..., 3, 3] = local.translations.swapaxes(0, 1) / height, 1.0
    for joint, parent in enumerate(limb.body.skeleton.parents[1:].tolist(), start=1):
        worlds[joint] = worlds[parent] @ worlds[joint]
    world = Pose(height * worlds[:, 0, :3, 3], quat.from_matrix(worlds[:, 0, :3, :3]))
    return skin(limb.mesh, world) / height, worlds


def _velocities(limb: Limb, points: Floats, worlds: Floats, vertices: Ints) -> Floats:
    """(vertices, 3, angles): how each moves for a degree, were it rigid with its heaviest bone."""
    frames = worlds[limb.skin.joints[vertices], :, :3]
    own = np.einsum("nx,nxy->ny", points[vertices] - frames[:, 0, :, 3], frames[:, 0, :, :3])
    change = frames[:, 1:] - frames[:, :1]
    moved = np.einsum("naxy,ny->nxa", change[..., :3], own) + change[..., 3].swapaxes(1, 2)
    return np.asarray(moved / _PROBE_DEG)


def _stepped(
    angles: Floats, easy: Floats, errors: Floats, slopes: Floats, damping: float
) -> Floats:
    """One damped Gauss-Newton step, within the joints' limits."""
    stiffness = _EASE**2 * STIFFNESS
    downhill = -errors @ slopes - stiffness @ (angles - easy)
    free = ~((angles <= LEAST) & (downhill < 0) | (angles >= MOST) & (downhill > 0))
    slopes = slopes * free
    step = np.linalg.solve(slopes.T @ slopes + stiffness * (1 + damping), downhill * free)
    step *= _MOST_STEP_DEG / max(np.abs(step).max(), _MOST_STEP_DEG)
    return np.asarray(np.clip(angles + step, LEAST, MOST))


def _gaps(limb: Limb, points: Floats) -> tuple[Floats, Floats]:
    gaps, normals = _distances(points[limb.vertices], points, limb.others)
    return gaps + _SQUASH * limb.upper, normals


def _distances(queries: Floats, points: Floats, triangles: Ints) -> tuple[Floats, Floats]:
    """Signed distances to a surface, and the directions in which they grow. Near it they are
    those to the plane of the triangle whose centre is closest."""
    low, high = queries.min(axis=0) - _NEAR, queries.max(axis=0) + _NEAR
    x, y, z = ((each > a) & (each < b) for each, a, b in zip(points.T, low, high, strict=True))
    near = np.flatnonzero(x & y & z)
    # Near the corners of that box there is much that no query is close to.
    few = queries[:: 1 + len(queries) // 40]
    apart = np.square(points[near]).sum(axis=1) + (
        np.square(few).sum(axis=1)[:, None] - 2.0 * few @ points[near].T
    ).min(axis=0)
    kept = np.zeros(len(points), dtype=bool)
    kept[near[apart < _NEAR**2]] = True
    triangles = triangles[kept[triangles[:, 0]]]
    if not len(triangles):
        return np.full(len(queries), _NEAR), np.zeros(queries.shape)
    a, b, c = points[triangles.T]
    centres = (a + b + c) / 3.0
    lifted = np.column_stack([centres, np.square(centres).sum(axis=1)]).astype(np.float32)
    asked = np.column_stack([-2.0 * queries, np.ones(len(queries))]).astype(np.float32)
    found = (asked @ lifted.T).argmin(axis=1)
    a, b, c, away = a[found], b[found], c[found], queries - centres[found]
    normals = quat.unit(np.cross(b - a, c - a))
    heights, lengths = (away * normals).sum(axis=1), np.linalg.norm(away, axis=1)
    # Beside a triangle, as off the rim of an ear, its plane says nothing about being inside.
    size = np.linalg.norm([b - a, c - b, a - c], axis=-1).max(axis=0)
    beside = lengths**2 - heights**2 > np.square(size + 0.5 * np.abs(heights))
    return np.where(beside, lengths, heights), np.where(beside[:, None], quat.unit(away), normals)

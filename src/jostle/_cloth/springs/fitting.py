"""The skin that swings and the body that it meets, as the step's records."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jostle._body.dangling import Chain
from jostle._body.parts import skin_of
from jostle._body.roles import SIDES
from jostle._cloth.springs import state
from jostle._cloth.springs.balls import fitted_balls
from jostle._cloth.springs.state import BALL, CLUSTER, FACE, INFLUENCES, POINT
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.box_tree import to_triangle, tree_of
from jostle._core.character import Character, humanoid_of
from jostle._core.compiled import realtime
from jostle._core.skeleton import Pose, subtree
from jostle._core.topology import area_vectors, distinct_rows
from jostle._core.vec import Record, sub, vec

MARGIN = 0.006
"""Body heights, as are the other lengths here."""
_LOOSE = 0.1  # of a vertex's weight on chains, from which it is no longer body
_SKIRT_LEVER = 0.08
_CELL = 0.012
_MOST_FACES = 600
_CLUSTER_BALLS = 6
_BURIED = 0.4  # of a ball's radius: skin that was made nearer to its centre belongs there
_KINDS = (state.TRUNK, state.HEAD, *[state.LEG] * 6, *[state.ARM] * 6)  # by `Part`


@dataclass(frozen=True, eq=False)
class Dressed:
    """A T-posed skin, with each vertex's heaviest influences."""

    places: Floats
    triangles: Ints
    parts: Ints
    joints: Ints
    """(vertices, INFLUENCES), heaviest first."""
    weights: Floats
    offsets: Floats
    """(vertices, INFLUENCES, 3), in those joints' frames."""

    def weight_on(self, joints: Bools) -> Floats:
        return np.asarray((self.weights * joints[self.joints]).sum(axis=1))


def dressed(character: Character, tpose: Pose) -> Dressed:
    skin, joints, weights, offsets = skin_of(character), [], [], []
    for mesh in skin.meshes:
        spare = ((0, 0), (0, max(INFLUENCES - mesh.bones.shape[1], 0)))
        shares = np.pad(mesh.weights, spare)
        order = np.argsort(-shares, axis=1, kind="stable")[:, :INFLUENCES]
        bones = np.take_along_axis(np.pad(mesh.bones, spare), order, axis=1)
        shares, binds = np.take_along_axis(shares, order, axis=1), mesh.inverse_binds[:, :3][bones]
        joints.append(mesh.bind_joints[bones])
        weights.append(shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-12))
        offsets.append(np.einsum("vkab,vb->vka", binds[..., :3], mesh.positions) + binds[..., 3])
    influences = np.vstack(joints), np.vstack(weights), np.vstack(offsets)
    return Dressed(skin.posed(tpose), skin.triangles, skin.parts, *influences)


def below(character: Character, chains: Sequence[Chain]) -> Bools:
    """(joints,): those that these chains carry."""
    none = np.zeros(len(character.skeleton), bool)
    return np.asarray(
        np.any([none, *(subtree(character.skeleton, c.joints[0]) for c in chains)], 0)
    )


def body_balls(
    character: Character, skin: Dressed, tpose: Pose, loose: Bools
) -> tuple[Record, Record]:
    """`BALL`s and their `CLUSTER`s, for the skin that is not on `loose` joints."""
    is_body = skin.weight_on(loose) < _LOOSE
    triangles = skin.triangles[is_body[skin.triangles].all(axis=1)]
    height_m = humanoid_of(character).height_m
    found = list(fitted_balls(skin.places, triangles, skin.joints[:, 0], skin.parts, height_m))
    balls, starts = np.zeros(len(found), BALL), list[int]()
    for k, (part, joint, centre, radius) in enumerate(found):
        offset = quat.rotate(
            quat.inverse(tpose.rotations[joint]), centre - tpose.translations[joint]
        )
        balls[k] = joint, offset, radius, centre[1], centre, centre
        if not starts or found[k - 1][0] != part or k - starts[-1] == _CLUSTER_BALLS:
            starts.append(k)
    clusters = np.zeros(len(starts), CLUSTER)
    clusters["balls"] = np.column_stack([starts, [*starts[1:], len(found)][: len(starts)]])
    clusters["kind"] = [_KINDS[found[k][0]] for k in starts]
    return balls, clusters


def swinging_skin(
    character: Character, skin: Dressed, tpose: Pose, chains: Sequence[Chain]
) -> tuple[Record, Record]:
    """`POINT`s and `FACE`s: the chains' own triangles, or fewer that stand for them."""
    humanoid = humanoid_of(character)
    is_loose = skin.weight_on(below(character, chains)) >= _LOOSE
    triangles = _thinned(
        skin, skin.triangles[is_loose[skin.triangles].any(axis=1)], tpose, humanoid.height_m
    )
    used, corners = np.unique(triangles, return_inverse=True)
    corners, places = corners.reshape(-1, 3), skin.places[used]
    points = np.zeros(len(used), POINT)
    points["joints"], points["weights"] = skin.joints[used], skin.weights[used]
    points["offsets"], points["place"][:, 0] = skin.offsets[used], places
    # A vertex of the body at a chain's edge goes with the chain that starts nearest.
    roots = np.array([chain.joints[0] for chain in chains])
    apart = np.linalg.norm(places[:, None] - tpose.translations[roots], axis=-1)
    held = [
        (points["weights"] * below(character, [c])[points["joints"]]).sum(axis=1) for c in chains
    ]
    points["root"] = roots[np.argmax(np.transpose(held) - 1e-3 * apart, axis=1)]
    points["lowest"] = np.minimum(places[:, 1], MARGIN * humanoid.height_m)

    outward, faces = outward_at(character, tpose, places), np.zeros(len(corners), FACE)
    facing = quat.unit(outward[corners].mean(axis=1))
    cosines = np.sum(quat.unit(area_vectors(places, corners)) * facing, axis=1)
    faces["points"] = corners = np.where(cosines[:, None] < 0, corners[:, ::-1], corners)
    faces["lever"] = state.LEVER * humanoid.height_m
    frames = tpose.rotations[points["joints"][corners[:, 0], 0]]
    for name, kind in (("skirt", state.SKIRT), ("cape", state.CAPE)):
        joints = below(character, [chain for chain in chains if chain.kind == name])
        if (is_cloth := skin.weight_on(joints)[used] >= _LOOSE).any():
            own = is_cloth[corners].any(axis=1)
            faces["kind"][own], faces["hem"][own] = kind, places[is_cloth, 1].min()
            if kind == state.SKIRT:  # the crease of the hip pinches it, and must not lever it up
                faces["lever"][own] = min(
                    _SKIRT_LEVER * humanoid.height_m, np.ptp(places[is_cloth, 1]) / 2
                )
            faces["outward"][own, 0] = quat.rotate(quat.inverse(frames[own]), facing[own])
            undo = quat.inverse(tpose.rotations[humanoid.roles["hips"]])
            points["outward"][is_cloth, 0] = quat.rotate(undo, outward[is_cloth])
    # The step looks for the body near a few faces at a time, so neighbours go together.
    return points, faces[tree_of(corners, places[corners].mean(axis=1)).numbers]


def outward_at(character: Character, tpose: Pose, places: Floats) -> Floats:
    """Level, and away from the line between the legs."""
    legs = [humanoid_of(character).roles[f"{side}UpperLeg"] for side in SIDES]
    return quat.unit((places - tpose.translations[legs].mean(axis=0)) * [1.0, 0.0, 1.0])


def _thinned(skin: Dressed, triangles: Ints, tpose: Pose, height_m: float) -> Ints:
    """With the vertices in each cell of a grid joined. A thin strand is left as a line."""
    used = np.flatnonzero(np.bincount(triangles.ravel()))
    # The one that is furthest from its joint stands for a cell, so that hems keep their length.
    reach = np.linalg.norm(skin.places[used] - tpose.translations[skin.joints[used, 0]], axis=1)
    used, cell = used[np.argsort(-reach, kind="stable")], _CELL * height_m
    while True:
        cells = np.column_stack([np.floor(skin.places[used] / cell), skin.joints[used, 0]])
        firsts, which = distinct_rows(cells)
        stand_in = np.zeros(len(skin.places), np.int64)
        stand_in[used] = used[firsts[which]]
        kept = np.sort(stand_in[triangles], axis=1)
        is_whole = (kept[:, 0] < kept[:, 1]) & (kept[:, 1] < kept[:, 2])
        in_a_face = np.isin(kept, kept[is_whole]).all(axis=1)
        kept[~is_whole, 1] = kept[~is_whole, 2]
        kept = kept[is_whole | ~in_a_face]
        kept = kept[distinct_rows(kept)[0]]
        if len(kept) <= _MOST_FACES or cell > 5 * _CELL * height_m:
            return np.asarray(kept)
        cell *= 1.25


def clearances(points: Record, faces: Record, balls: Record, margin_m: float) -> Floats:
    """As `Springs.clearances`, from records whose places are the T-pose's."""
    made, radii = np.zeros((len(faces), len(balls))), balls["radius"]
    _distances(points["place"][:, 0][faces["points"]], balls["place"][:, 0].copy(), made)
    return np.where(made < _BURIED * radii, 0.0, np.minimum(made, radii + margin_m))


@realtime
def _distances(triangles: Floats, centres: Floats, found: Floats) -> None:
    for f in range(len(triangles)):
        a, b, c = vec(triangles[f], 0), vec(triangles[f], 1), vec(triangles[f], 2)
        for k in range(len(centres)):
            squared = to_triangle(sub(vec(centres, k), a), sub(b, a), sub(c, a))[0]
            found[f, k] = max(squared, 0.0) ** 0.5

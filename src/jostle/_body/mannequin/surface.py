"""The whole skin: modelled, subdivided and bound to a skeleton."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.mannequin.appearance import Look
from jostle._body.mannequin.cage import BONES, Cage
from jostle._body.mannequin.clothes import tailored
from jostle._body.mannequin.face import face_joints, face_meshes
from jostle._body.mannequin.hand import add_hand
from jostle._body.mannequin.head import add_head, carve_face
from jostle._body.mannequin.landmarks import Figure
from jostle._body.mannequin.limbs import add_arm, add_crotch, add_leg
from jostle._body.mannequin.remeshing import Cloth
from jostle._body.mannequin.subdivide import refine, spread, subdivision
from jostle._body.mannequin.trunk import add_trunk
from jostle._body.roles import SIDES
from jostle._core.arrays import Floats, Ints
from jostle._core.easing import smoothstep
from jostle._core.mesh import Material, Mesh
from jostle._core.skeleton import Pose
from jostle._core.skinning import inverse_binds
from jostle._core.topology import vertex_normals

_CLAY = Material("mannequin", (0.72, 0.5, 0.36, 1.0))
_INFLUENCES = 4


@dataclass(frozen=True)
class Takeover:
    """Where a joint takes a bone's skin over from the one before: gradually, between two
    distances along an axis of the T-pose, on either side of the body."""

    joint: int
    axis: int
    start_m: float
    end_m: float


def body_of(
    figure: Figure,
    tpose: Pose,
    joints: Mapping[str, int],
    takeovers: Mapping[str, Sequence[Takeover]],
    look: Look | None,
) -> tuple[Mesh, ...]:
    """The figure's meshes, bound in a world T-pose: one bare skin, or with a look one for each
    material and then the face's pieces.

    `joints` gives one for each of `BONES`. A piece whose joint it lacks goes with the head.
    """
    points, weights, quads = _cage(figure).finish()
    plan = subdivision(quads)
    positions = refine(plan, points)
    positions[:, 1] = np.clip(positions[:, 1], 0.0, figure.crown[1])
    if look is None:
        carve_face(positions, figure)

    sharing = [takeover.joint for chain in takeovers.values() for takeover in chain]
    bound = sorted({*(joints[bone] for bone in BONES), *sharing})
    coarse = np.zeros((len(points), len(bound)), dtype=np.float32)
    for bone, weight in zip(BONES, weights.T, strict=True):
        holder = joints[bone]
        for takeover in takeovers.get(bone, ()):
            taken = weight * smoothstep(
                abs(points[:, takeover.axis]), takeover.start_m, takeover.end_m
            )
            coarse[:, bound.index(holder)] += weight - taken
            holder, weight = takeover.joint, taken
        coarse[:, bound.index(holder)] += weight
    normals = vertex_normals(positions, plan.triangles)
    cloth = Cloth(positions, normals, spread(plan, coarse), positions[:, :0], plan.triangles)
    binds = inverse_binds(tpose)
    if look is not None:
        cloth, regions = tailored(cloth, bound.index(joints["head"]), figure, look)
    bones, shares = _heaviest(cloth.weights)
    whole = Mesh(
        name="body",
        positions=cloth.points,
        triangles=cloth.triangles,
        bones=bones,
        weights=shares,
        bind_joints=np.array(bound),
        inverse_binds=binds[bound],
        normals=cloth.normals,
        material=_CLAY,
    )
    if look is None:
        return (whole,)
    holders = {name: joints.get(name, joints["head"]) for name in ("head", *face_joints(figure))}
    face = face_meshes(figure, look, whole, {name: (j, binds[j]) for name, j in holders.items()})
    return (*(_region(whole, cloth.normals, *region) for region in regions.items()), *face)


def spine_takeovers(figure: Figure, joints: Sequence[int], heights_m: Floats) -> list[Takeover]:
    """The trunk shared along the joints above the hips. It bends widely, the neck closely."""
    blends = figure.size * np.interp(heights_m, figure.trunk_y(np.array([1.3, 1.47])), [0.1, 0.04])
    return [
        Takeover(joint, 1, height - blend, height + blend)
        for joint, height, blend in zip(joints, heights_m, blends, strict=True)
    ]


def _cage(figure: Figure) -> Cage:
    cage = Cage()
    trunk = add_trunk(cage, figure)
    add_head(cage, figure, trunk[-1])
    crotch = add_crotch(cage, figure)
    for side in SIDES:
        half = cage.facing(side)
        add_leg(half, figure, half.sided(trunk), crotch)
        add_hand(half, figure, add_arm(half, figure, half.sided(trunk)))
    return cage


def _heaviest(weights: Floats) -> tuple[Ints, Floats]:
    """Each vertex's four heaviest bones, which is what every engine supports. Eats `weights`."""
    rows = np.arange(len(weights))
    bones = np.empty((len(rows), _INFLUENCES), dtype=np.int32)
    shares = np.empty(bones.shape)
    for slot in range(_INFLUENCES):
        bones[:, slot] = best = weights.argmax(axis=1)
        shares[:, slot] = weights[rows, best]
        weights[rows, best] = 0.0
    return bones, shares / shares.sum(axis=1, keepdims=True)


def _region(whole: Mesh, normals: Floats, material: Material, triangles: Ints) -> Mesh:
    """Some of a mesh. Its border's vertices are exact copies of its neighbours'."""
    used, corners = np.unique(triangles, return_inverse=True)
    return replace(
        whole,
        name=material.name,
        positions=whole.positions[used],
        triangles=corners.reshape(-1, 3),
        bones=whole.bones[used],
        weights=whole.weights[used],
        normals=normals[used],
        material=material,
    )

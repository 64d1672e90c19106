"""Blend shapes that make a finished mannequin stouter or thinner, part by part.

Each is a smooth displacement of the skin in the T-pose, by about a metre where it is greatest.
They add up, so a fit to touches or to a tape is nearly linear.
"""

from dataclasses import dataclass, replace

import numpy as np

from jostle._body.mannequin.cage import X, Y, Z
from jostle._body.mannequin.rig import whole_skin
from jostle._body.parts import Part, joint_parts
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.easing import smoothstep
from jostle._core.mesh import Mesh
from jostle._core.skeleton import forward_kinematics
from jostle._core.topology import vertex_normals

LEVELS = {"chest": 0.72, "waist": 0.35, "hips": 0.0}
"""Where the trunk is measured, from 0 at the hip joints to 1 at the shoulder joints."""
LIMBS = {
    "thigh": ("UpperLeg", "LowerLeg", 0.35),
    "calf": ("LowerLeg", "Foot", 0.3),
    "upper_arm": ("UpperArm", "LowerArm", 0.65),
}
"""Each limb's bone, and how far along it the limb is measured."""

TAPERS = slice(13, 16)
"""The shapes that make each level's section an egg, broader in front than behind."""

_SPREAD = 0.21  # of a level's shape, in the units of `LEVELS`
_SPREAD_DOWN = 0.42  # the hips run on into the thighs


@dataclass(frozen=True, eq=False)
class Flesh:
    body: Character
    """A mannequin whose rest pose is its T-pose."""
    skin: Mesh
    """Its skinned meshes as one."""
    parts: Ints
    """(vertices,): the `Part` with the most weight."""
    places: dict[str, Floats]
    """Each role's joint."""
    blend_shapes: Floats
    """(vertices, 3, shapes)."""
    twins: Ints
    """(vertices,): the first vertex at the same place, across the borders of the meshes."""

    def points(self, amounts: Floats) -> Floats:
        return np.asarray(self.skin.positions + self.blend_shapes @ amounts)

    def normals(self, points: Floats) -> Floats:
        return vertex_normals(points, self.twins[self.skin.triangles])[self.twins]


def level_m(places: dict[str, Floats], share: float) -> float:
    """The height of a level of the trunk."""
    hip, shoulder = (
        np.mean([places[side + bone][1] for side in SIDES]) for bone in ("UpperLeg", "UpperArm")
    )
    return float(hip + share * (shoulder - hip))


def limb_part(side: str, limb: str) -> Part:
    return Part[f"{side}_{'shin' if limb == 'calf' else limb}".upper()]


def flesh_of(body: Character) -> Flesh:
    skin, humanoid = whole_skin(body), humanoid_of(body)
    joints = forward_kinematics(body.skeleton, body.skeleton.rest).translations
    places = {role: joints[joint] for role, joint in humanoid.roles.items()}
    points, shares = skin.positions, np.zeros((len(skin.positions), len(Part)))
    bone_parts = joint_parts(body)[skin.bind_joints[skin.bones]]
    np.add.at(shares, (np.arange(len(points))[:, None], bone_parts), skin.weights)
    parts = shares.argmax(axis=1)

    on_head, on_palms = shares[:, Part.HEAD], shares[:, [Part.LEFT_HAND, Part.RIGHT_HAND]].sum(1)
    hip, knee = places["leftUpperLeg"][1], places["leftLowerLeg"][1]
    down_thigh = smoothstep(points[:, 1], knee, 0.5 * (hip + knee))
    blend_shapes = [
        *(on_head[:, None] * each for each in _of_head(points, points[parts == Part.HEAD])),
        *_of_trunk(points, parts, 1.0 - on_head - shares[:, Part.LEFT_UPPER_ARM :].sum(1), places),
        *(_of_limb(points, shares, places, limb, humanoid.height_m) for limb in LIMBS),
        np.outer(shares[:, [Part.LEFT_THIGH, Part.RIGHT_THIGH]].sum(1) * down_thigh, Z),
        np.outer(on_palms, -Y),
    ]
    keys = np.ascontiguousarray(points).view([("", points.dtype)] * 3).ravel()
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return Flesh(body, skin, parts, places, np.stack(blend_shapes, axis=-1), firsts[groups])


def swollen(flesh: Flesh, amounts: Floats) -> Character:
    """The body with so much of each blend shape. The face's pieces go with the head."""
    points, skull = flesh.points(amounts), flesh.skin.positions[flesh.parts == Part.HEAD]
    turned = flesh.normals(points) - flesh.normals(flesh.skin.positions)
    meshes, first = [], 0
    for mesh in flesh.body.meshes:
        if mesh.rigid:
            moves = np.stack(_of_head(mesh.positions, skull), axis=-1)
            moved = mesh.positions + moves @ amounts[: moves.shape[-1]]
            meshes.append(replace(mesh, positions=moved))
        else:
            own = slice(first, first := first + len(mesh.positions))
            normals = None if mesh.normals is None else quat.unit(mesh.normals + turned[own])
            meshes.append(replace(mesh, positions=points[own], normals=normals))
    return replace(flesh.body, meshes=tuple(meshes))


def _stretches(points: Floats, half_m: Floats, back_m: Floats, front_m: Floats) -> list[Floats]:
    """A section made wider, fuller in front, and fuller behind."""
    forward = (points[:, 2] - back_m) / (front_m - back_m)
    return [np.outer(points[:, 0] / half_m, X), np.outer(forward, Z), np.outer(forward - 1.0, Z)]


def _of_head(points: Floats, skull: Floats) -> list[Floats]:
    low, high = skull.min(axis=0), skull.max(axis=0)
    return [*_stretches(points, high[0], low[2], high[2]), np.tile(Y, (len(points), 1))]


def _of_trunk(points: Floats, parts: Ints, held: Floats, places: dict[str, Floats]) -> list[Floats]:
    hip_m, shoulder_m = level_m(places, 0.0), level_m(places, 1.0)
    up = (points[:, 1] - hip_m) / (shoulder_m - hip_m)
    trunk = np.isin(parts, (Part.TORSO, Part.LEFT_THIGH, Part.RIGHT_THIGH))
    blend_shapes, tapers = [], []
    for level in LEVELS.values():
        ring = points[trunk & (np.abs(up - level) < 0.1)]
        low, high = ring.min(axis=0), ring.max(axis=0)
        # The collarbones and neck keep their place, however large the chest.
        away = (up - level) / np.where(up < 0.0, _SPREAD_DOWN if level == 0.0 else _SPREAD, _SPREAD)
        bell = held * np.exp(-0.5 * np.square(away)) * smoothstep(up, 1.2, 0.8)
        wider, front, back = _stretches(points, high[0], low[2], high[2])
        blend_shapes += [bell[:, None] * each for each in (wider, front, back)]
        tapers.append(bell[:, None] * wider * np.clip(front + back, -1.0, 1.0)[:, 2:])
    return [*blend_shapes, *tapers]


def _of_limb(
    points: Floats, shares: Floats, places: dict[str, Floats], limb: str, height_m: float
) -> Floats:
    """Both of a pair of limbs made thicker, most of all where they are measured."""
    first, last, measured = LIMBS[limb]
    offsets = np.zeros(points.shape)
    for side in SIDES:
        start, bone = places[side + first], places[side + last] - places[side + first]
        along = (points - start) @ bone / (bone @ bone)
        outward = (points - start - np.outer(along, bone)) / (0.035 * height_m)
        bell = shares[:, limb_part(side, limb)] * np.exp(-np.square((along - measured) / 0.5))
        offsets += bell[:, None] * outward
    offsets[:, 0] *= smoothstep(np.abs(points[:, 0]), 0.0, 0.03 * height_m)  # stout thighs meet
    return offsets

"""A character's real skin, divided and indexed for measuring."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from jostle._body.part_frames import part_frame
from jostle._body.parts import PART_ROLES, Part, Skin, face_parts, skin_of
from jostle._body.roles import SIDES
from jostle._body.stoop import erect
from jostle._core.arrays import Floats, Ints
from jostle._core.box_tree import Tree, tree_of
from jostle._core.character import Character, humanoid_of
from jostle._core.mesh import Mesh
from jostle._core.skeleton import forward_kinematics
from jostle._core.skinning import skin
from jostle._judge.measures.gaps import skin_tree_of
from jostle._judge.measures.skin_tree import SkinTree
from jostle._judge.measures.winding import rim_of

THIGHS, SHINS = (Part.LEFT_THIGH, Part.RIGHT_THIGH), (Part.LEFT_SHIN, Part.RIGHT_SHIN)
FEET, HANDS = (Part.LEFT_FOOT, Part.RIGHT_FOOT), (Part.LEFT_HAND, Part.RIGHT_HAND)
UPPER_ARMS = (Part.LEFT_UPPER_ARM, Part.RIGHT_UPPER_ARM)
FOREARMS = (Part.LEFT_FOREARM, Part.RIGHT_FOREARM)
TRUNK = (Part.TORSO, Part.HEAD, *THIGHS, *SHINS)
TOUCHABLE = tuple((*TRUNK, UPPER_ARMS[other], FOREARMS[other], HANDS[other]) for other in (1, 0))
"""The parts that the left and the right hand can touch."""
SUPPORTS = tuple(f"{side} {name}" for name in ("sole", "knee", "hand") for side in SIDES)

_PATCH_SPACING_H = 0.006
_KNEE_SHARE = 0.25  # of the shin's length, above and below the joint


@dataclass(frozen=True, eq=False)
class Surface:
    """Pairs are left, right. The trees are refitted in place, so one thread uses it at a time."""

    height_m: float
    mesh: Mesh
    """All the body's meshes as one, with repeated vertices joined."""
    tposed: Floats
    """(vertices, 3)."""
    rested: Floats
    """(vertices, 3), in the file's own rest pose."""
    parts: Ints
    """(vertices,)."""
    skin_tree: SkinTree
    """For the gaps between hands and parts."""
    part_trees: Sequence[Tree]
    part_frames: Floats
    """(parts, 4, 3): the `part_frame` of each, in the T-pose."""
    trunk: Tree
    trunk_rim: Ints
    trunk_parts: Ints
    """(trunk triangles,)."""
    hands: Sequence[Ints]
    even_hands: Sequence[Ints]
    """Hand vertices thinned to an even spacing, so that dense fingertips do not outweigh a palm."""
    lower_arms: Sequence[Ints]
    """Hand and forearm vertices."""
    supports: Sequence[Ints]
    """The vertices of each of `SUPPORTS`."""


def surface_of(character: Character) -> Surface:
    """Index a humanoid that has meshes."""
    humanoid = humanoid_of(character)
    tpose = forward_kinematics(character.skeleton, humanoid.tpose)
    tpose = erect(character.skeleton, humanoid.roles, tpose)
    mesh, parts = _joined(skin_of(character))
    tposed, triangles = skin(mesh, tpose), mesh.triangles
    joints = tpose.translations[[humanoid.roles[role] for role in PART_ROLES]]

    faces = face_parts(parts, triangles).astype(np.int64)
    centres = tposed[triangles].mean(axis=1)
    trunk, trunk_rim, trunk_parts = shell_of(TRUNK, triangles, faces, tposed)

    def vertices(*wanted: Part) -> Ints:
        # In a fixed shuffle, so that a search comes on a good candidate early.
        return np.random.default_rng(0).permutation(np.flatnonzero(np.isin(parts, wanted)))

    knees = []
    for thigh, shin, foot in zip(THIGHS, SHINS, FEET, strict=True):
        leg, reach = vertices(thigh, shin), _KNEE_SHARE * (joints[shin, 1] - joints[foot, 1])
        away = np.abs(tposed[leg, 1] - joints[shin, 1])
        knees.append(leg[away <= max(reach, away.min(initial=np.inf))])
    hands = [vertices(hand) for hand in HANDS]
    return Surface(
        height_m=humanoid.height_m,
        mesh=mesh,
        tposed=tposed,
        rested=skin(mesh, forward_kinematics(character.skeleton, character.skeleton.rest)),
        parts=parts,
        skin_tree=skin_tree_of((mesh,), triangles, parts, tposed, len(character.skeleton)),
        part_trees=[tree_of(triangles[faces == part], centres[faces == part]) for part in Part],
        part_frames=np.array([part_frame(p, joints, tposed[triangles[faces == p]]) for p in Part]),
        trunk=trunk,
        trunk_rim=trunk_rim,
        trunk_parts=trunk_parts,
        hands=hands,
        even_hands=[thinned(h, tposed, _PATCH_SPACING_H * humanoid.height_m) for h in hands],
        lower_arms=[vertices(*pair) for pair in zip(HANDS, FOREARMS, strict=True)],
        supports=[*(vertices(foot) for foot in FEET), *knees, *hands],
    )


def shell_of(
    parts: Sequence[Part], triangles: Ints, faces: Ints, tposed: Floats
) -> tuple[Tree, Ints, Ints]:
    """Some parts as one surface: its tree, its rim, and the part of each of its triangles."""
    chosen = np.isin(faces, parts)
    triangles, faces = triangles[chosen], faces[chosen].astype(np.int64)
    # Parts move apart, so they are kept apart in the tree.
    apart = tposed[triangles].mean(axis=1) + faces[:, None] * (10.0 * np.ptp(tposed), 0.0, 0.0)
    return tree_of(triangles, apart), rim_of(triangles), faces


def place_on(surface: Surface, part: Part, tposed: Floats) -> tuple[float, float]:
    """A T-pose point as a share of the part's length along it, and degrees around it."""
    frame = surface.part_frames[part]
    along, ahead, aside = frame[1:] @ (tposed - frame[0])
    return float(along), float(np.degrees(np.arctan2(aside, ahead)))


@lru_cache(maxsize=4)
def cylinder_of(surface: Surface, part: Part) -> tuple[float, float]:
    """A part's length and mean radius in metres."""
    frame = surface.part_frames[part]
    points: Floats = surface.tposed[surface.parts == part] - frame[0]
    if not len(points) or not np.linalg.norm(frame[1]) > 0:
        return np.nan, np.nan
    radius = np.linalg.norm(points @ frame[2:].T, axis=1).mean()
    return 1.0 / float(np.linalg.norm(frame[1])), float(radius)


def _joined(body: Skin) -> tuple[Mesh, Ints]:
    """One mesh that skins in a single pass, and its vertices' parts."""
    meshes = body.meshes
    width = max(mesh.bones.shape[1] for mesh in meshes)
    binds = np.vstack([np.c_[m.bind_joints, m.inverse_binds.reshape(-1, 16)] for m in meshes])
    kept_binds, bind_of = _distinct(binds)
    rows, first = [], 0
    for mesh in meshes:
        spare = ((0, 0), (0, width - mesh.bones.shape[1]))
        bones = np.where(mesh.weights != 0, bind_of[first + mesh.bones.astype(np.int64)], 0)
        rows.append(np.hstack([mesh.positions, np.pad(bones, spare), np.pad(mesh.weights, spare)]))
        first += len(mesh.bind_joints)
    table = np.vstack(rows)
    kept, vertex_of = _distinct(table)
    triangles = vertex_of[body.triangles]
    # A vertex that no triangle uses is not skin.
    used, triangles = np.unique(triangles, return_inverse=True)
    table = table[kept[used]]
    mesh = Mesh(
        "skin",
        np.ascontiguousarray(table[:, :3]),
        triangles.reshape(-1, 3),
        table[:, 3 : 3 + width].astype(np.int32),
        np.ascontiguousarray(table[:, 3 + width :]),
        binds[kept_binds, 0].astype(np.int64),
        binds[kept_binds, 1:].reshape(-1, 4, 4),
    )
    return mesh, body.parts[kept[used]]


def _distinct(rows: Floats) -> tuple[Ints, Ints]:
    """The first of each distinct row, in order, and which of those each row equals."""
    packed = np.ascontiguousarray(rows + 0.0).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _, firsts, which = np.unique(packed, return_index=True, return_inverse=True)
    return np.sort(firsts), np.argsort(np.argsort(firsts))[which]


def thinned(vertices: Ints, positions: Floats, spacing_m: float) -> Ints:
    return vertices[_distinct(np.floor(positions[vertices] / spacing_m))[0]]

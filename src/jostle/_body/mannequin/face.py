"""Eyes, lids, brows, mouth and a bob: rigid pieces on joints, and no part of the skin."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from jostle._body.mannequin.appearance import Look
from jostle._body.mannequin.cage import X, Y, Z
from jostle._body.mannequin.hair import bob
from jostle._body.mannequin.head import EYE, mouth_of
from jostle._body.mannequin.landmarks import Figure, mirror
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.colour import linear
from jostle._core.mesh import Material, Mesh
from jostle._core.topology import tube, vertex_normals

LID_TRAVEL_DEG = 68.0
"""About X, from open to shut."""

_OPEN_DEG = 30.0
_SUNK = 0.7  # how many radii an eye's centre lies under the skin
_PAINTED = Material("face", (1.0, 1.0, 1.0, 1.0))
_WHITE, _BLACK = linear("#f7f4ee"), linear("#17120f")


@dataclass(frozen=True, eq=False)
class _Piece:
    points: Floats
    """(rows, columns, 3). Rows run anticlockwise about the direction in which they are stacked."""
    colours: Floats
    """(rows, 3)."""
    centre: Floats | None = None
    """Of the sphere that it lies on, if it does."""


def face_joints(figure: Figure) -> dict[str, Floats]:
    """Where each joint of the face is. All hang from the head."""
    radius, socket = _eye_radius(figure), figure.on_head(EYE)
    eye = socket - _SUNK * radius * Z
    # A brow turns about the middle of the skull, and so slides on the forehead.
    brow = socket + (0.68 * radius + 0.014 * figure.head_size) * Y - 0.085 * figure.head_size * Z
    places = {"Eye": eye, "Lid": eye, "Brow": brow}
    joints = {side + name: at * mirror(side) for name, at in places.items() for side in SIDES}
    return joints | {"mouth": figure.on_head(mouth_of(figure) + 0.001 * Z)}


def face_meshes(
    figure: Figure, look: Look, skin: Mesh, binds: Mapping[str, tuple[int, Floats]]
) -> tuple[Mesh, ...]:
    """One mesh for each of `face_joints`, and the lower lids and any bob for "head". `binds` gives
    each its joint and inverse bind matrix."""
    joints, radius, size = face_joints(figure), _eye_radius(figure), figure.head_size
    flesh, iris = linear(look.skin), linear(look.eyes)
    lash = _BLACK + 0.06 * linear(look.hair)
    pieces: dict[str, list[_Piece]] = {"head": []}
    along = np.sin(np.linspace(-0.5 * np.pi, 0.5 * np.pi, 15))
    for side in SIDES:
        eye, sign = joints[f"{side}Eye"], mirror(side)[0]
        rings = [0.01, 10, 17, 18, 23, 28, 31, 32, 42, 55, 75, 100]
        paint = [*[_BLACK] * 3, 0.6 * iris, 1.2 * iris, iris, 0.25 * iris, *[_WHITE] * 5]
        outward = quat.unit([0.09 * sign, 0.0, 1.0])  # as in life; else they seem to squint
        glint = quat.unit(outward + np.array([0.2, 0.2, 0.0]))
        pieces[f"{side}Eye"] = [
            _cap(eye, radius, outward, rings, paint),
            _cap(eye, 1.012 * radius, glint, [0.01, 5.5], [np.ones(3)] * 2, around=10),
        ]
        rings = [0.01, 15, 30, 45, 60, 72, 83, 84, 90, 90.5]
        paint = [*[0.88 * flesh] * 7, *[lash] * 3]
        upper = _cap(eye, 1.05 * radius, _tilted(_OPEN_DEG + 90.0), rings, paint, around=40)
        # Its last ring turns in, to give the lid a thickness.
        upper.points[-1] = eye + 0.93 * (upper.points[-1] - eye)
        pieces[f"{side}Lid"] = [upper]
        lower = _tilted(_OPEN_DEG - LID_TRAVEL_DEG + 2.0 - 90.0)
        pieces["head"].append(
            _cap(
                eye, 1.025 * radius, lower, [45, 60, 75, 90], [*[flesh] * 3, 0.8 * flesh], around=40
            )
        )

        width = 0.45 * radius + 0.009 * size
        arch = size * (0.003 * (1.0 - np.square(along - 0.1)) - 0.0007 * along - 0.001)
        line = joints[f"{side}Brow"] + np.outer(sign * width * along, X) + np.outer(arch, Y)
        bulk = size * (0.0031 - 0.0009 * along) * (1.0 - along**8) ** 0.5
        pieces[f"{side}Brow"] = [
            _stroke(onto(skin, line) + 0.0012 * size * Z, bulk, 0.5 * linear(look.hair))
        ]

    # The mouth curves round the face, so tipping it about X turns its corners up or down.
    line = joints["mouth"] + size * (
        np.outer(0.024 * along, X) + np.outer((0.003 + 0.001 * figure.youth) * along**2, Y)
    )
    bulk = size * (0.0022 - 0.0009 * along**2) * (1.0 - along**8) ** 0.5
    pieces["mouth"] = [
        _stroke(onto(skin, line) + 0.0009 * size * Z, bulk, flesh * [0.36, 0.15, 0.17])
    ]
    meshes = [
        _mesh("lowerLids" if name == "head" else f"{name}Mesh", own, *binds[name])
        for name, own in pieces.items()
    ]
    if look.bob:
        points = figure.on_head(bob())
        hair = _Piece(points, np.tile(linear(look.hair), (len(points), 1)))
        meshes.append(_mesh("bob", [hair], *binds["head"]))
    return tuple(meshes)


def _eye_radius(figure: Figure) -> float:
    return figure.head_size * (0.0215 + 0.008 * figure.youth)


def _tilted(up_deg: float) -> Floats:
    return np.asarray(np.cos(np.radians(up_deg)) * Z + np.sin(np.radians(up_deg)) * Y)


def _cap(
    centre: Floats,
    radius: float,
    axis: Floats,
    rings_deg: ArrayLike,
    colours: ArrayLike,
    around: int = 24,
) -> _Piece:
    """Part of a sphere, as rings at these angles from an axis."""
    polar, turn = np.radians(rings_deg)[:, None], np.linspace(0, -2 * np.pi, around, endpoint=False)
    ball = np.broadcast_arrays(
        np.sin(polar) * np.cos(turn), np.sin(polar) * np.sin(turn), np.cos(polar)
    )
    points = centre + radius * quat.rotate(quat.between(Z, axis), np.stack(ball, axis=-1))
    return _Piece(points, np.asarray(colours), centre)


def _stroke(line: Floats, radii: Floats, colour: Floats) -> _Piece:
    """A round stroke along a roughly level line."""
    pointing = quat.unit(np.gradient(line, axis=0))
    out = quat.unit(np.cross(pointing, Y))
    turn = np.linspace(0, 2 * np.pi, 8, endpoint=False)[:, None]
    across = np.cos(turn) * out[:, None] + np.sin(turn) * np.cross(pointing, out)[:, None]
    thick = np.maximum(radii, 0.05 * radii.max())[:, None, None]
    return _Piece(line[:, None] + thick * across, np.tile(colour, (len(line), 1)))


def onto(skin: Mesh, line: Floats) -> Floats:
    """Points moved along Z onto the front of the skin."""
    triangles = skin.triangles
    for axis in (1, 0):
        at = skin.positions[:, axis][triangles.T]
        near = (at >= line[:, axis].min()).any(axis=0) & (at <= line[:, axis].max()).any(axis=0)
        triangles = triangles[near]
    corners = skin.positions[triangles]
    rays = corners - line[:, None, None]
    shares = np.cross(np.roll(rays, -1, axis=2), np.roll(rays, -2, axis=2))[..., 2]
    hit = (shares >= -1e-15).all(axis=-1) & (shares.sum(axis=-1) > 0)
    depths = (shares * corners[..., 2]).sum(axis=-1) / np.where(hit, shares.sum(axis=-1), 1.0)
    front = np.where(hit, depths, -np.inf).max(axis=1)
    return np.column_stack([line[:, :2], np.where(hit.any(axis=1), front, front.max())])


def _mesh(name: str, pieces: list[_Piece], joint: int, inverse_bind: Floats) -> Mesh:
    points, normals, colours, triangles, first = [], [], [], [], 0
    for piece in pieces:
        rows, columns, _ = piece.points.shape
        own, faces = (
            piece.points.reshape(-1, 3),
            tube(rows, columns)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3),
        )
        points.append(own)
        normals.append(
            vertex_normals(own, faces) if piece.centre is None else quat.unit(own - piece.centre)
        )
        colours.append(np.repeat(np.minimum(piece.colours, 1.0), columns, axis=0))
        triangles.append(faces + first)
        first += len(own)
    return Mesh(
        name=name,
        positions=np.concatenate(points),
        triangles=np.concatenate(triangles),
        bones=np.zeros((first, 1), dtype=np.int32),
        weights=np.ones((first, 1)),
        bind_joints=np.array([joint]),
        inverse_binds=inverse_bind[None],
        normals=np.concatenate(normals),
        colours=np.concatenate(colours),
        material=_PAINTED,
        rigid=True,
    )

"""A mesh that shows a cloud of markers."""

from dataclasses import replace

import numpy as np

from jostle._body.props.shapes import arc, lathe
from jostle._core.character import Character
from jostle._core.mesh import Material, Mesh
from jostle._io.c3d.markers import markers_of

_RADIUS = 0.009  # of the cloud's height
_RADII_M = (0.004, 0.016)
_RINGS, _SECTORS = 6, 8
_COLOURS = np.array([(0.8, 0.16, 0.03), (0.02, 0.2, 0.7), (0.03, 0.4, 0.12), (0.4, 0.07, 0.5)])
"""Linear, for one subject after another."""


def is_cloud(character: Character) -> bool:
    """Whether no joint has a parent, as in a C3D file."""
    return len(character.skeleton) > 1 and bool((character.skeleton.parents < 0).all())


def with_dots(character: Character) -> Character:
    """A bare cloud with a ball on each joint, coloured by whose it is. Others are unchanged."""
    if character.meshes or not is_cloud(character):
        return character
    count, markers = len(character.skeleton), markers_of(character)
    subjects = markers.subjects if markers and len(markers.subjects) == count else ("",) * count
    order = list(dict.fromkeys(subjects))
    colours = _COLOURS[[order.index(subject) % len(_COLOURS) for subject in subjects]]
    radius_m = np.clip(_RADIUS * np.ptp(character.skeleton.rest.translations[:, 1]), *_RADII_M)
    shape = lathe(arc(1.0, -90, 90, _RINGS - 1), "", _SECTORS)
    ball, triangles = shape.positions, shape.triangles
    joints = np.arange(count)
    mesh = Mesh(
        "markers",
        np.tile(radius_m * ball, (count, 1)),
        (triangles + len(ball) * joints[:, None, None]).reshape(-1, 3),
        joints.repeat(len(ball))[:, None],
        np.ones((count * len(ball), 1)),
        joints,
        np.tile(np.eye(4), (count, 1, 1)),
        normals=np.tile(ball, (count, 1)),
        colours=colours.repeat(len(ball), axis=0),
        material=Material("markers", (1.0, 1.0, 1.0, 1.0)),
    )
    return replace(character, meshes=(mesh,))

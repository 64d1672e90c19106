import numpy as np
import pytest

from jostle._body.props.shapes import grid_triangles
from jostle._core import quat
from jostle._core.compiled import realtime
from jostle._core.solid_queries import gaps_to, placements_of, solid_under
from jostle._core.solids import solids_of
from jostle._core.topology import area_vectors

FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
BOTTOM = 2


def box(low, high, without=()):
    corners = np.array([[(low, high)[k >> 2 - a & 1][a] for a in range(3)] for k in range(8)])
    quads = np.array([face for k, face in enumerate(FACES) if k not in without])
    return corners.astype(float), quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def joined(*meshes):
    firsts = np.cumsum([0, *(len(points) for points, _ in meshes)])
    faces = [triangles + first for (_, triangles), first in zip(meshes, firsts, strict=False)]
    return np.vstack([points for points, _ in meshes]), np.vstack(faces)


def sheet(height, side=2):
    x, z = np.meshgrid(*[np.linspace(-1, 1, side)] * 2)
    points = np.stack([x, height(x, z) + 0 * x, z], axis=-1).reshape(-1, 3)
    triangles = grid_triangles(side, side)
    assert area_vectors(points, triangles)[:, 1].min() > 0
    return points, triangles


def to_box(points, low, high):
    beyond = np.maximum(np.subtract(low, points), np.subtract(points, high))
    return np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(axis=-1), 0)


def gaps(mesh, points, placements=None):
    placements = placements_of(1) if placements is None else placements
    found = gaps_to(solids_of([mesh]), placements, np.array(points)[None], 5.0)
    return found[0][0], found[1][0]


POINTS = np.random.default_rng(0).uniform(-1, 1, (2000, 3))


@pytest.mark.parametrize("inside_out", [False, True])
def test_a_box_has_its_exact_distance(inside_out):
    low, high = (-0.5, -0.2, -0.4), (0.3, 0.6, 0.5)
    points, triangles = box(low, high)
    found, normals = gaps((points, triangles[:, :: -1 if inside_out else 1]), POINTS)
    assert np.allclose(found, to_box(POINTS, low, high), atol=1e-5)
    assert np.allclose(to_box(POINTS - found[:, None] * normals, low, high), 0, atol=1e-5)


def test_faces_buried_in_another_piece_do_not_count_as_the_way_out():
    ends = [((-0.6, 0, -0.5), (0.2, 0.4, 0.5)), ((0, 0, -0.4), (0.7, 0.8, 0.4))]
    wanted = np.minimum(*(to_box(POINTS, *each) for each in ends))
    assert np.allclose(gaps(joined(*(box(*each) for each in ends)), POINTS)[0], wanted, atol=1e-5)


def test_steps_that_share_an_edge_are_each_solid():
    ends = [((-0.5, 0, -0.5), (0, 0.2, 0.5)), ((0, 0, -0.5), (0.5, 0.4, 0.5))]
    wanted = np.minimum(*(to_box(POINTS, *each) for each in ends))
    found = gaps(joined(*(box(*each) for each in ends)), POINTS)[0]
    assert np.array_equal(found < 0, wanted < 0)


def test_a_box_with_no_bottom_is_still_solid():
    found = gaps(box((-0.5, 0, -0.5), (0.5, 0.5, 0.5), [BOTTOM]), [(0, 0.3, 0), (0.6, -0.1, 0)])[0]
    assert found == pytest.approx([-0.2, np.hypot(0.1, 0.1)])


def test_legs_fit_under_a_table_top_with_no_underside():
    found, normals = gaps(sheet(lambda x, z: 0.7), [(0, 0.8, 0), (0, 0.69, 0), (0, 0.5, 0)])
    assert found == pytest.approx([0.1, -0.01, 0.17], abs=1e-6)
    assert normals[:, 1] == pytest.approx([1, 1, -1])


def test_terrain_is_solid_beneath():
    found = gaps(sheet(lambda x, z: 0.3 + 0.3 * x, 30), [(0, 0.0, 0)])[0]
    assert found == pytest.approx([-0.3 / np.hypot(1, 0.3)])


def test_a_room_is_free_inside():
    points, triangles = box((-3, 0, -3), (3, 2.5, 3))
    assert gaps((points, triangles[:, ::-1]), [(2.9, 1, 0)])[0] == pytest.approx([0.1])


def test_a_solid_is_where_it_is_placed_unless_it_is_hidden():
    placed, mesh = placements_of(1), box((0, 0, 0), (1, 0.1, 0.1))
    placed["origin"], placed["turn"] = (0, 1, 0), quat.about([0, 0, 1], 90)
    found, normals = gaps(mesh, [(-0.05, 2.2, 0.05)], placed)
    assert found == pytest.approx([0.2])
    assert normals[0] == pytest.approx([0, 1, 0], abs=1e-6)
    placed["is_there"] = False
    assert gaps(mesh, [(-0.05, 2.2, 0.05)], placed)[0] == [5.0]


def test_nothing_is_near_no_triangles():
    assert gaps((np.zeros((0, 3)), np.zeros((0, 3), int)), [(0, 0, 0)])[0] == [5.0]


@realtime
def drop(solids, placements, x, y, z):
    found, normal, _ = solid_under(solids, placements, (x, y, z), 2.0)
    return found, normal[0], normal[1]


def test_what_is_under_a_point_is_the_first_face_that_looks_up():
    mesh = joined(sheet(lambda x, z: 0.3 + 0.3 * x, 30), box((0, 1, 0), (0.5, 1.1, 0.5)))
    under = solids_of([mesh]), placements_of(1)
    assert drop(*under, 0.2, 1.5, 0.2) == pytest.approx((0.4, 0, 1))
    slope = np.array([-0.3, 1]) / np.hypot(0.3, 1)
    assert drop(*under, 0.2, 1.05, 0.2) == pytest.approx((1.05 - 0.36, *slope))
    assert drop(*under, 1.2, 1.0, 0.2)[0] == 2.0

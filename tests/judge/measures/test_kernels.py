"""Our closest point and winding number against libigl's, and the culling against brute force."""

import igl
import numpy as np
import pytest

import jostle
from jostle._core.box_tree import closest, refit, tree_of
from jostle._judge.measures.playback import skins_of, take_of
from jostle._judge.measures.queries import deepest_vertex
from jostle._judge.measures.surface import surface_of
from jostle._judge.measures.winding import rim_of, winding
from tests.judge.blocks import box


def _closed():
    points, triangles = box((0, 0, 0), (0.5, 0.4, 0.3), cuts=6)
    points, which = np.unique(points.round(9), axis=0, return_inverse=True)
    return points + 0.05 * np.sin(7 * points[:, [1, 2, 0]]), which.ravel()[triangles]


def _open():
    points, triangles = _closed()
    return points, triangles[points[triangles].mean(axis=1) @ (0.3, 0.5, 1.0) < 0.2]


def _layered():
    points, triangles = _open()
    return np.vstack([points, 0.7 * points[:, [1, 2, 0]]]), np.vstack(
        [triangles, triangles + len(points)]
    )


def _soup():
    rng = np.random.default_rng(1)
    return rng.uniform(-0.6, 0.6, (60, 3)), rng.permutation(60).reshape(-1, 3)


def _seamed():
    return box((0, 0, 0), (0.5, 0.4, 0.3))


SHAPES = pytest.mark.parametrize("shape", [_closed, _open, _layered, _soup, _seamed])


def _fitted(points, triangles):
    """A tree built in one pose and refitted to another, as in use."""
    tree = tree_of(triangles, np.sin(3 * points)[triangles].mean(axis=1))
    refit(tree, points)
    return tree


def _truth(probes, points, triangles):
    faces = np.ascontiguousarray(triangles, dtype=np.int64)
    distances = np.sqrt(igl.point_mesh_squared_distance(probes, points, faces)[0])
    return distances, igl.winding_number(points, faces, probes)


@SHAPES
def test_closest_point_and_winding_number_match_libigl(shape):
    points, triangles = shape()
    tree, rim = _fitted(points, triangles), rim_of(triangles)
    probes = np.random.default_rng(2).uniform(-0.8, 0.8, (300, 3))
    for probe, distance, number in zip(probes, *_truth(probes, points, triangles), strict=True):
        found, triangle, v, w = closest(tree, points, tuple(probe), 1e9)
        on_surface = (1 - v - w, v, w) @ points[tree.triangles[triangle]]
        assert found == pytest.approx(distance, abs=1e-7)
        assert np.linalg.norm(on_surface - probe) == pytest.approx(distance, abs=1e-7)
        assert winding(tree, rim, points, tuple(probe))[0] == pytest.approx(number, abs=1e-4)


def test_a_closed_surface_has_no_rim():
    assert len(rim_of(_closed()[1])) == 0


@pytest.mark.parametrize("probe", [(0.0, 0.0, 0.0), (0.25, 0.2, 0.1), (0.125, 0.1, 0.0)])
def test_a_ray_through_a_vertex_or_an_edge_counts_once(probe):
    points, triangles = _seamed()
    number, _, _ = winding(_fitted(points, triangles), rim_of(triangles), points, probe)
    assert number == pytest.approx(1.0, abs=1e-4)


def test_triangles_with_no_area_are_measured_as_lines_and_points():
    points = np.array([(0.0, 0, 0), (1, 0, 0), (2, 0, 0), (5, 5, 5)])
    tree = _fitted(points, np.array([(0, 1, 2), (3, 3, 3)]))
    assert closest(tree, points, (1.5, 0.3, 0.4), 1e9)[0] == pytest.approx(0.5)
    assert closest(tree, points, (5.0, 5.0, 6.0), 1e9)[0] == pytest.approx(1.0)
    assert closest(tree, points, (5.0, 5.0, 6.0), 0.9)[1] == -1


@SHAPES
def test_culling_finds_what_looking_at_every_vertex_finds(shape):
    points, triangles = shape()
    rng = np.random.default_rng(3)
    for _ in range(25):
        cloud = rng.uniform(-0.7, 0.7, 3) + rng.normal(0, 0.06, (200, 3))
        positions, vertices = np.vstack([points, cloud]), len(points) + np.arange(len(cloud))
        tree = _fitted(positions, triangles)
        distances, numbers = _truth(cloud, points, triangles)
        deepest = np.max(distances, where=(numbers > 0.5) & (distances > 0.02), initial=0.0)
        depth = deepest_vertex(tree, rim_of(triangles), positions, vertices, 0.02)[0]
        assert depth == pytest.approx(deepest, abs=1e-7)


@pytest.mark.parametrize("body", ["makehuman_fat_male.glb", "kaykit_barbarian_chibi.glb"])
def test_depth_on_a_real_body_matches_libigl(data, body):
    motion = jostle.load(data / "motions" / "cmu_79_68_cold_arms_crossed.bvh")
    character = jostle.load(data / "characters" / body)
    result = jostle.retarget(motion, character, method="direct", end=4.0).character
    surface, depths = surface_of(result), []
    for positions in skins_of(take_of(result, None), surface, np.array([0.2, 3.0])):
        arm = surface.lower_arms[0]
        distances, numbers = _truth(positions[arm], positions, surface.trunk.triangles)
        refit(surface.trunk, positions)
        depths.append(deepest_vertex(surface.trunk, surface.trunk_rim, positions, arm, 0.0)[0])
        assert depths[-1] == pytest.approx(distances[numbers > 0.5].max(initial=0.0), abs=1e-6)
    assert max(depths) > 0.02

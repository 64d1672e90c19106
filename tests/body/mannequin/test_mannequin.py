from dataclasses import fields
from functools import cache

import igl
import numpy as np
import pytest
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull, cKDTree

from jostle._body.mannequin import PRESETS, Shape, dress, mannequin
from jostle._body.mannequin.rig import whole_skin
from jostle._body.mannequin.shape import LIMITS
from jostle._body.parts import Part, skin_of
from jostle._body.roles import FINGERS, PARENT, SIDES, arm, finger, leg
from jostle._core import quat
from jostle._core.errors import JostleError
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._core.skinning import skin
from tests.body.mannequin.surfaces import crossing_triangles, volume_m3, welded

presets = pytest.mark.parametrize("preset", PRESETS)


@cache
def body(preset):
    return mannequin(PRESETS[preset])


def places(character):
    world = forward_kinematics(character.skeleton, character.humanoid.tpose)
    return dict(zip(character.skeleton.names, world.translations, strict=True))


@presets
def test_the_skin_is_one_closed_manifold_sphere(preset):
    mesh = welded(body(preset))
    edges = np.concatenate([mesh.triangles[:, pair] for pair in ([0, 1], [1, 2], [2, 0])])
    directed = set(map(tuple, edges.tolist()))
    assert len(directed) == len(edges)
    assert directed == {(b, a) for a, b in directed}
    assert len(mesh.positions) - len(edges) // 2 + len(mesh.triangles) == 2
    assert connected_components(coo_matrix((np.ones(len(edges)), edges.T)))[0] == 1


@presets
def test_the_skin_is_sound_and_as_tall_as_asked(preset):
    mesh, height = welded(body(preset)), PRESETS[preset].height_m
    assert len(crossing_triangles(mesh.positions, mesh.triangles)) == 0
    assert mesh.positions[:, 1].min() == 0
    assert mesh.positions[:, 1].max() == pytest.approx(height, rel=5e-4)
    below_the_neck = mesh.positions[mesh.positions[:, 1] < 0.55 * height] * [-1, 1, 1]
    assert (
        igl.point_mesh_squared_distance(below_the_neck, mesh.positions, mesh.triangles)[0].max()
        < 1e-3**2
    )
    assert mesh.weights.min() >= 0
    assert mesh.weights.sum(axis=1) == pytest.approx(1)


def test_the_crossing_check_sees_fingers_pushed_together():
    character = body("average")
    rotations = character.skeleton.rest.rotations.copy()
    rotations[character.humanoid.roles["leftIndexProximal"]] = quat.from_rotvec([0, 0.3, 0])
    pose = Pose(character.skeleton.rest.translations, rotations)
    points = skin(whole_skin(character), forward_kinematics(character.skeleton, pose))
    assert len(crossing_triangles(points, whole_skin(character).triangles)) > 0


@presets
def test_the_rest_pose_is_the_common_tpose(preset):
    character = body(preset)
    at, humanoid, mesh = places(character), character.humanoid, whole_skin(character)
    assert set(PARENT) - set(humanoid.roles) == {"jaw"}
    assert at["hips"][[0, 2]] == pytest.approx(0)
    world = forward_kinematics(character.skeleton, humanoid.tpose)
    assert skin(mesh, world) == pytest.approx(mesh.positions, abs=1e-9)
    for side, sign in zip(SIDES, (1, -1), strict=True):
        for chain, direction in ((arm(side)[1:], [sign, 0, 0]), (leg(side)[:3], [0, -1, 0])):
            bones = quat.unit(np.diff([at[role] for role in chain], axis=0))
            assert bones == pytest.approx(np.array([direction] * 2))
    tips = [at[role] + tip for role, tip in humanoid.tips.items() if role != "head"]
    assert cKDTree(mesh.positions).query(tips)[0].max() < 6e-4 * humanoid.height_m


def test_the_bare_average_body_has_an_adults_measurements():
    character = dress(body("average"))
    mesh, parts = whole_skin(character), skin_of(character).parts

    def girth_m(part, y):
        band = (parts == part) & (np.abs(mesh.positions[:, 1] - y) < 0.025)
        return ConvexHull(mesh.positions[band][:, [0, 2]]).area

    assert 0.060 < volume_m3(mesh.positions, mesh.triangles) < 0.078
    assert 0.88 < girth_m(Part.TORSO, 1.27) < 1.02
    assert 0.74 < girth_m(Part.TORSO, 1.1) < 0.88
    assert 0.48 < girth_m(Part.LEFT_THIGH, 0.75) < 0.6
    assert 0.54 < girth_m(Part.HEAD, 1.665) < 0.6
    assert 1.7 < np.ptp(mesh.positions[:, 0]) < 1.86


@pytest.mark.parametrize("name", FINGERS)
def test_a_finger_factor_changes_that_finger_alone(name):
    usual, changed = places(body("average")), places(mannequin(Shape(**{name.lower(): 1.2})))
    for other in FINGERS:
        root, _, last = finger("right", other)
        before, after = (np.linalg.norm(at[last + "Tip"] - at[root]) for at in (usual, changed))
        assert after / before == pytest.approx(1.2 if other == name else 1.0)


@pytest.mark.parametrize(
    ("field", "part", "axis"),
    [
        ("arms", Part.LEFT_FOREARM, 0),
        ("legs", Part.LEFT_SHIN, 1),
        ("hands", Part.LEFT_HAND, 0),
        ("feet", Part.LEFT_FOOT, 2),
        ("belly", Part.TORSO, 2),
        ("girth", Part.LEFT_THIGH, 2),
        ("shoulders", Part.TORSO, 0),
        ("head", Part.HEAD, 1),
    ],
)
def test_a_factor_enlarges_its_part(field, part, axis):
    usual, changed = body("average"), mannequin(Shape(**{field: 1.4}))
    before, after = (
        np.ptp(whole_skin(c).positions[skin_of(c).parts == part, axis]) for c in (usual, changed)
    )
    assert 1.12 < after / before < 1.45


@pytest.mark.parametrize(
    ("role", "degrees"),
    [
        ("leftLowerArm", [0, -110, 0]),
        ("leftLowerLeg", [110, 0, 0]),
        ("leftUpperLeg", [-90, 0, 0]),
        ("leftUpperArm", [0, 0, -75]),
        ("leftIndexProximal", [0, 0, -80]),
    ],
)
def test_a_bent_joint_keeps_its_volume_and_leaves_the_other_side_alone(role, degrees):
    character = body("average")
    mesh, rotations = whole_skin(character), character.skeleton.rest.rotations.copy()
    rotations[character.humanoid.roles[role]] = quat.from_rotvec(np.radians(degrees))
    pose = Pose(character.skeleton.rest.translations, rotations)
    points = skin(mesh, forward_kinematics(character.skeleton, pose))
    rest_volume = volume_m3(mesh.positions, mesh.triangles)
    assert volume_m3(points, mesh.triangles) == pytest.approx(rest_volume, rel=0.025)
    right = mesh.positions[:, 0] < -0.09  # the seat shares its midline
    assert points[right] == pytest.approx(mesh.positions[right], abs=1e-6)


@pytest.mark.parametrize("field", [field.name for field in fields(Shape)])
def test_values_out_of_range_are_refused_by_name(field):
    low, high = LIMITS[field]
    for value in (low - 0.01, high + 0.01, float("nan"), "1"):
        with pytest.raises(JostleError, match=f"{field.removesuffix('_m')} is .* to {high:g}$"):
            Shape(**{field: value})

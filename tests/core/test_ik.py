import numpy as np
import pytest

from jostle._core import quat
from jostle._core.ik import Hinge, Level, Meet, Pad, Reach, Touch, bend, reach
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics

Z = np.array([0.0, 0.0, 1.0])
OFFSETS = np.array([[0, 0, 0], [0, 1, 0], [0.1, 0, 0], [0.2, 0, 0], [0.2, 0, 0]], dtype=float)
LIMB = Skeleton(
    ("root", "upper", "twist", "lower", "end"), np.arange(-1, 4), Pose(OFFSETS, quat.identity(5))
)
JOINTS = (1, 3, 4)
ROOT = OFFSETS[1]
CUBE = 0.01 * np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])


def test_reach_arrives_by_the_hinge_alone_with_the_joint_towards_the_pole():
    random = np.random.default_rng(0)
    lines, poles = quat.unit(random.normal(size=(2, 50, 3)))
    targets = ROOT + lines * random.uniform(0.11, 0.49, (50, 1))
    rotations = quat.unit(random.normal(size=(50, 4)))
    solved = reach(LIMB, LIMB.rest, Reach(JOINTS, Z, targets, poles, rotations))
    world = forward_kinematics(LIMB, solved.pose)
    assert solved.miss_m == pytest.approx(0)
    assert world.translations[:, 4] == pytest.approx(targets)
    assert quat.angle_between(world.rotations[:, 4], rotations).max() < 1e-6
    assert quat.unit(quat.to_rotvec(solved.pose.rotations[:, 3])) @ Z == pytest.approx(1)
    plane = quat.unit(np.cross(world.translations[:, 3] - ROOT, lines))
    assert plane == pytest.approx(quat.unit(np.cross(poles, lines)))


@pytest.mark.parametrize(("distance", "miss"), [(0.8, 0.3), (0.5, 0.0), (0.04, 0.06), (0.0, 0.1)])
def test_reach_reports_its_miss_even_with_the_pole_along_the_limb(distance, miss):
    target = ROOT + distance * Z
    solved = reach(LIMB, LIMB.rest, Reach(JOINTS, Z, target, Z))
    end = forward_kinematics(LIMB, solved.pose).translations[4]
    assert solved.miss_m == pytest.approx(miss, abs=1e-6)
    assert np.linalg.norm(end - target) == pytest.approx(miss, abs=1e-6)


def test_bend_meets_a_point_or_stops_at_its_limit():
    goal = Meet(Pad(4, np.zeros((1, 3))), Pad(0, np.array([[0.3, 1.2, 0.0]])))
    free = bend(LIMB, LIMB.rest, [Hinge({3: Z}, 0.2, 0.0, 2.0)], [goal])
    assert free.miss_m[0] < 1e-4
    assert quat.to_rotvec(free.pose.rotations[3]) == pytest.approx(np.pi / 2 * Z, abs=1e-3)
    stiff = bend(LIMB, LIMB.rest, [Hinge({3: Z}, 0.2, 0.0, 1.0)], [goal])
    assert quat.to_rotvec(stiff.pose.rotations[3]) == pytest.approx(Z)
    assert stiff.miss_m[0] == pytest.approx(0.2 * np.cos(1.0))


@pytest.mark.parametrize("gap", [0.005, 0.0, -0.003])
def test_touch_measures_signed_distance(gap):
    world = forward_kinematics(LIMB, LIMB.rest[None])
    goal = Touch(Pad(0, CUBE), Pad(0, CUBE + np.array([0.02 + gap, 0.004, -0.002])))
    assert goal.errors_m(world)[0, 0] == pytest.approx(gap, abs=3e-4)


def test_level_brings_pads_to_one_plane():
    pads = [Pad(0, np.array([[0.0, 1.1, 0.0]])), Pad(4, np.zeros((1, 3)))]
    goal = Level(pads, np.array([0.0, 1.0, 0.0]))
    solved = bend(LIMB, LIMB.rest, [Hinge({3: Z}, 0.0, -1.0, 1.0)], [goal])
    assert quat.to_rotvec(solved.pose.rotations[3])[2] == pytest.approx(np.pi / 6, abs=1e-3)

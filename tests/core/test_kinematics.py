import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from jostle._core import quat, vec
from jostle._core.clip import Clip, cut
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics, local_pose
from jostle._core.touch import Touch

A, B = (Rotation.random(200, random_state=seed) for seed in (1, 2))
POINTS = np.random.default_rng(3).normal(size=(200, 3))


def test_rotations_agree_with_scipy():
    a, b = A.as_quat(), B.as_quat()
    assert np.allclose(quat.rotate(quat.multiply(a, b), POINTS), (A * B).apply(POINTS))
    assert np.allclose(quat.to_matrix(a), A.as_matrix())
    assert np.allclose(quat.to_rotvec(a), A.as_rotvec())
    assert quat.angle_between(quat.from_matrix(A.as_matrix()), a).max() < 1e-9
    assert quat.angle_between(quat.from_rotvec(A.as_rotvec()), a).max() < 1e-9


def test_scalar_routines_agree_with_the_array_ones():
    for a, b, point in zip(A.as_quat(), B.as_quat(), POINTS, strict=True):
        assert np.allclose(
            vec.rotate(vec.multiply(a, b), point), quat.rotate(a, quat.rotate(b, point))
        )
        assert np.allclose(vec.to_rotvec(a), quat.to_rotvec(a))
        assert np.allclose(vec.from_rotvec(point), quat.from_rotvec(point))


@pytest.mark.parametrize("end", [(1.0, 0.0, 0.0), (-1.0, 0.0, 0.0), (0.0, 0.6, 0.8)])
def test_the_turn_between_directions_handles_equals_and_opposites(end):
    start = (1.0, 0.0, 0.0)
    assert np.allclose(quat.rotate(quat.between(start, end), start), end)
    assert np.allclose(vec.rotate(vec.between(start, end), start), end)


def test_forward_kinematics_composes_from_the_root_and_can_be_undone():
    quarter = quat.from_rotvec([0, 0, np.pi / 2])
    pose = Pose(np.tile([1.0, 0, 0], (3, 1)), np.tile(quarter, (3, 1)))
    skeleton = Skeleton(("a", "b", "c"), np.array([-1, 0, 1]), pose)
    posed = forward_kinematics(skeleton, pose)
    assert np.allclose(posed.translations, [[1, 0, 0], [1, 1, 0], [0, 1, 0]])
    assert np.allclose(local_pose(skeleton, posed).translations, pose.translations)


def test_cutting_a_clip_keeps_its_timing_and_drops_its_touches():
    times = np.arange(21) / 10
    turns = quat.from_rotvec(np.outer(times, [0, 1, 0]))[:, None].astype(np.float32)
    touch = Touch("left hand", "head", 0.2, 0.4, 0.0, True)
    clip = Clip(
        10.0, np.array([0]), turns, np.zeros(0, int), np.zeros((21, 0, 3)), touches=(touch,)
    )
    part = cut(clip, 0.5, 1.5, fps=40)
    assert (part.frames, part.touches, cut(clip).touches) == (41, (), (touch,))
    assert np.allclose(quat.to_rotvec(part.rotations)[:, 0, 1], 0.5 + np.arange(41) / 40, atol=1e-5)

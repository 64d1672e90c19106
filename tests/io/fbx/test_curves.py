"""Rotations as the Euler curves of an FBX."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from jostle._io.fbx.writing.curves import ORDERS, rotation_curves, steadiest_orders

FRAMES = np.arange(60)


def _turning(axis, tilt_deg):
    """Twice round at 12 degrees a frame, passing this close to gimbal lock."""
    turns = Rotation.from_rotvec(np.outer(12 * FRAMES + 5, np.eye(3)[axis]), degrees=True)
    return Rotation.from_rotvec(tilt_deg * np.eye(3)[axis - 1], degrees=True) * turns


@pytest.mark.parametrize("tilt_deg", [0, 0.01, 3])
@pytest.mark.parametrize("order", range(6))
def test_blended_angles_follow_the_rotation_through_gimbal_lock(order, tilt_deg):
    axes = ORDERS[order]
    turns = _turning(axes[1], tilt_deg)
    signs = np.where(FRAMES % 7, 1, -1)[:, None]
    (curve,) = rotation_curves([1], np.float32(signs * turns.as_quat())[:, None], np.array([order]))
    times = np.arange(0, FRAMES[-1], 1 / 16)
    keys = FRAMES if curve.frames is None else curve.frames
    angles = np.column_stack([np.interp(times, keys, curve.values[:, axis]) for axis in axes])
    blended = Rotation.from_euler("".join("xyz"[axis] for axis in axes), angles, degrees=True)
    misses = np.degrees((blended.inv() * Slerp(FRAMES, turns)(times)).magnitude())
    assert misses[::16].max() < 1e-3
    assert misses.max() < 1.6  # an eighth of a step


def test_a_joint_leaves_xyz_only_to_keep_out_of_gimbal_lock():
    turns = np.stack([_turning(axis, 3).as_quat() for axis in (0, 1)], axis=1)
    about_x, about_y = orders = steadiest_orders(turns)
    assert about_x == 0
    assert ORDERS[about_y][1] != 1
    assert all(curve.frames is None for curve in rotation_curves([1, 2], turns, orders))

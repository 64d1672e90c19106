"""The built-in props, and the helpers that move them."""

from itertools import combinations

import numpy as np
import pytest

from jostle._body.props.ball_spin import rolled
from jostle._body.props.cans import can_stack
from jostle._body.props.effects import head_track, steam, sweat
from jostle._body.props.small_props import BUILTIN_PROPS, CAN_HEIGHT_M, CAN_RADIUS_M, football
from jostle._core import quat
from jostle._core.prop import transforms_at
from tests.show.viewer.subjects import FPS, walker


@pytest.mark.parametrize("name", BUILTIN_PROPS)
def test_triangles_face_the_way_of_their_normals(name):
    """Engines draw only fronts."""
    for mesh in BUILTIN_PROPS[name]().meshes:
        a, b, c = mesh.positions[mesh.triangles.T]
        normals = mesh.normals[mesh.triangles].sum(axis=1)
        assert (np.sum(np.cross(b - a, c - a) * normals, axis=1) > 0).all()


def test_a_football_has_twelve_black_patches_and_twenty_white():
    black, white = football(0.2).meshes
    assert (len(black.triangles), len(white.triangles)) == (12 * 5 * 6, 20 * 6 * 6)
    assert np.linalg.norm(white.positions, axis=1).max() == pytest.approx(0.2)


def test_a_ball_rolls_without_slipping():
    angles = np.linspace(0, 3, 200)
    path = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])
    turns = rolled(path, 0.1)
    lowest = quat.rotate(quat.inverse(turns[:-1]), (0, -0.1, 0))
    slip = path[1:] + quat.rotate(turns[1:], lowest) - (path[:-1] - np.array([0, 0.1, 0]))
    assert np.abs(slip[:, ::2]).max() < 1e-4


def test_cans_wait_for_the_hit_and_end_apart_on_their_sides():
    _, *cans = can_stack("t", (0, 0, 0), hit_s=1.0, direction=(1, 0, 0), frames=150).values()
    ends = []
    for can in cans:
        assert np.ptp(can.translations[:31], axis=0).max() == 0
        points = np.vstack([mesh.positions for mesh in can.meshes])
        heights = quat.rotate(can.rotations[:, None], points)[..., 1] + can.translations[:, 1:2]
        assert heights.min() > -1e-3
        assert heights[-1].max() == pytest.approx(2 * CAN_RADIUS_M, abs=2e-3)
        ends.append(can.translations[-1] + quat.rotate(can.rotations[-1], (0, CAN_HEIGHT_M / 2, 0)))
    assert min(end[0] for end in ends) > 0.6
    assert min(np.linalg.norm(a - b) for a, b in combinations(ends, 2)) > 2 * CAN_RADIUS_M


@pytest.mark.parametrize("effect", [sweat, steam])
def test_an_effect_follows_the_head_and_shows_only_when_asked(effect):
    head, radius_m = head_track(walker())
    assert head.translations[0, 1] + radius_m == pytest.approx(1.75, abs=0.01)
    assert effect("x", head, radius_m, [], FPS) == {}
    props = effect("x", head, radius_m, [(0.5, 1.9)], FPS).values()
    shown = np.array([each.scales.any(axis=1) for each in props])
    assert not shown[:, :11].any()
    assert shown[:, 12:34].any(axis=0).all()
    for prop, visible in zip(props, shown, strict=True):
        offsets = (prop.translations - head.translations)[visible]
        assert radius_m < np.linalg.norm(offsets, axis=1).min()
        assert np.linalg.norm(offsets, axis=1).max() < 4 * radius_m
        # Between frames too, it is never seen on its way back to the start.
        moves, _, scales = transforms_at(prop, np.arange(0, 2, 0.25 / FPS))
        steps = np.linalg.norm(np.diff(moves - (0, 0, 1) * moves, axis=0), axis=1)
        assert steps[scales[1:].any(axis=1)].max() < 0.2 * radius_m

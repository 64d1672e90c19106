import numpy as np
import pytest

from jostle._core.series import blocks, local_lines, runs_of
from jostle._core.topology import distinct_rows, islands
from jostle._show.following import following


@pytest.mark.parametrize(
    ("bridge", "runs"),
    [(0, [(0, 1), (2, 4), (6, 7)]), (1, [(0, 4), (6, 7)]), (2.5, [(0, 7)])],
)
def test_runs_join_across_gaps_that_are_short_enough(bridge, runs):
    assert runs_of(np.array([1, 0, 1, 1, 0, 0, 1], dtype=bool), bridge) == runs
    assert runs_of(np.zeros(3, dtype=bool), bridge) == []


def test_blocks_cover_every_row_once():
    assert list(blocks(5, 2)) == [slice(0, 2), slice(2, 4), slice(4, 5)]


@pytest.mark.parametrize("sigma", [0.0, 2.0, 50.0])
def test_a_steady_motion_keeps_its_place_and_speed_to_its_ends(sigma):
    path = 7.0 + np.outer(np.arange(9.0), [1.0, -2.0])
    level, slope = local_lines(path, sigma, 4.0)
    assert np.allclose(level, path)
    assert np.allclose(slope, [1.0, -2.0])


def test_a_camera_follows_travel_without_sway_and_stays_on_a_single_pose():
    times_s = np.linspace(0, 10, 101)
    places = (times_s + 0.1 * np.sin(2 * np.pi * times_s))[:, None]
    assert np.abs(following(places, times_s, 0.5)[20:-20, 0] - times_s[20:-20]).max() < 0.002
    assert (following(np.ones((2, 3)), np.zeros(2), 0.5) == 1).all()


def test_equal_points_are_one_and_pieces_are_known_by_their_lowest_vertex():
    firsts, which = distinct_rows(np.array([[1.0, 0.0], [0.0, 0.0], [1.0, -0.0]]))
    assert (firsts.tolist(), which.tolist()) == ([1, 0], [1, 0, 1])
    triangles = np.array([[6, 7, 8], [1, 2, 3], [0, 4, 8]])
    assert islands(triangles, 9).tolist() == [0, 1, 1, 1, 0, 5, 0, 0, 0]

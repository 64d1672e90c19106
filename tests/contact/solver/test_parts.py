import igl
import numpy as np
import pytest

from jostle._body.armature import HAND
from jostle._body.parts import skin_of
from jostle._body.proxy import layout
from jostle._body.proxy.surface import distance, to_part
from jostle._contact import lookahead
from jostle._contact.clip_solve import frames_for, run
from jostle._contact.pairing import pair
from jostle._contact.solver.dofs import BODY, WIDTH
from jostle._contact.solver.kinematics import apply_correction
from jostle._contact.solver.step import LIVE
from jostle._contact.solver.tuning import Tuning
from jostle._contact.solver_setup import state_for
from jostle._core.clip import sliced
from jostle._core.compiled import realtime
from tests.support.bodies import builtin, clip_of, world


@realtime
def _apply(solvers, stage):
    apply_correction(solvers[0].joints, solvers[0].copy.target, solvers[0].copy.pose, stage)


@realtime
def _distances(solvers, part, points, found):
    s = solvers[0]
    for i in range(len(points)):
        point = to_part(s.copy.performed, part, (points[i, 0], points[i, 1], points[i, 2]))
        found[i] = distance(s.source, part, point)[0]


def _solver_at(source, frame):
    pairing = pair(source, sliced(clip_of(source), slice(frame, frame + 1)), builtin("heavy"), 0.0)
    state = state_for([pairing], Tuning())
    run(state, frames_for([pairing], np.arange(1)), 30.0, LIVE, float)
    return state["bodies"]


def test_the_screws_are_the_derivatives_of_the_pose():
    solver = _solver_at(builtin("arms_crossed"), 120)
    joints, at = solver[0]["joints"], solver[0]["copy"]["pose"]["at"]
    _apply(solver, BODY)
    before, screws = at[HAND].copy(), joints["screw"][BODY] * joints["moves"][BODY, HAND]
    for freedom in range(WIDTH):
        joints["value"][freedom] += 1e-6
        _apply(solver, BODY)
        joints["value"][freedom] -= 1e-6
        predicted = np.cross(screws[:3, freedom], before) + screws[3:, freedom]
        assert (at[HAND] - before) / 1e-6 == pytest.approx(predicted, abs=0.01)


@pytest.mark.parametrize("part", [layout.TORSO, layout.HEAD])
def test_the_proxy_gives_the_distance_to_the_posed_skin(part):
    source, frame = builtin("facepalm"), 100
    skin, rng = skin_of(source), np.random.default_rng(0)
    vertices = skin.posed(world(source)[frame]) / source.humanoid.height_m
    own = skin.triangles[(skin.parts[skin.triangles] == part).all(axis=1)]
    low, high = np.quantile(vertices[own, 1], [0.25, 0.6] if part == layout.TORSO else [0.5, 1])
    near = vertices[(skin.parts == part) & (vertices[:, 1] > low) & (vertices[:, 1] < high)]
    points = rng.choice(near, 300) + rng.normal(scale=0.008, size=(300, 3))
    found = np.zeros(len(points))
    _distances(_solver_at(source, frame), part, points, found)
    error = np.abs(
        np.abs(found) - np.sqrt(igl.point_mesh_squared_distance(points, vertices, own)[0])
    )
    assert np.median(error) < 0.0015
    assert (found < 0).mean() == pytest.approx(0.45, abs=0.2)


@pytest.mark.parametrize("frames", [1, 2, 7, 40])
def test_steadying_solves_its_least_squares_problem(frames):
    rng, n = np.random.default_rng(1), 3
    roots = rng.normal(size=(frames, n, n))
    blocks = roots @ roots.transpose(0, 2, 1) + 0.1 * np.eye(n)
    values, inertia = rng.normal(size=(frames, n)).astype(np.float32), np.array([0.0, 2.0, 50.0])
    stiffness = np.einsum("fij,fg->figj", blocks, np.eye(frames)).reshape(frames * n, -1)
    second = np.diff(np.eye(frames), 2, axis=0)
    bending = np.kron(second.T @ second, np.diag(inertia))
    expected = np.linalg.solve(stiffness + bending, stiffness @ values.ravel())
    found = lookahead.smoothest_path(values, blocks[:, *np.tril_indices(n)], inertia)
    assert found.ravel() == pytest.approx(expected, abs=1e-4)


def test_the_windows_of_a_long_take_leave_no_seam(monkeypatch):
    values = np.random.default_rng(2).normal(size=(2500, 1)).astype(np.float32)
    windowed = lookahead.smoothest_path(values, np.ones((2500, 1)), np.array([500.0]))
    monkeypatch.setattr(lookahead, "_WINDOW", 10_000)
    whole = lookahead.smoothest_path(values, np.ones((2500, 1)), np.array([500.0]))
    assert np.abs(windowed - whole).max() < 1e-5

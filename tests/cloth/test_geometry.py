"""What is promised of the folds, measured on files that were written and read back."""

import numpy as np
import pytest

import jostle
from jostle._api.wrinkles import wrinkle
from jostle._cloth.folds import folds_of
from jostle._cloth.profile import amplitudes_m, section
from jostle._core.refinement import extended
from tests.cloth.sheet import (
    DEPTH_M,
    HALF_M,
    REGION,
    SQUEEZES,
    corners_at,
    cross_section,
    panel,
    sheet,
    spec_file,
)

KEPT = np.flatnonzero(SQUEEZES <= 0.4)


def written(folder, *regions, character=None):
    result = wrinkle(character or sheet(), spec=spec_file(folder, *regions))
    jostle.save(result.character, folder / "out.glb")
    return result, jostle.load(folder / "out.glb")


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    return written(tmp_path_factory.mktemp("usual"), REGION)


@pytest.mark.parametrize("irregularity", [0, 1])
@pytest.mark.parametrize("spread", ["even", "start", "end", "both", "middle"])
def test_the_curve_keeps_its_length_and_plays_at_the_exact_height(spread, irregularity, tmp_path):
    result, read = written(tmp_path, f"{REGION}, spread: {spread}, irregularity: {irregularity}")
    folds = folds_of(result._fitted.spec.placements[0])
    along, shape = section(folds)
    for frame in KEPT:
        left = 1.0 - SQUEEZES[frame]
        y, height = cross_section(corners_at(read, frame))
        length = np.hypot(np.diff(y), np.diff(height)).sum() - left * (np.ptp(y) / left - 0.3)
        assert length == pytest.approx(0.3, rel=0.01)
        if SQUEEZES[frame] > 0.01:
            exact = shape @ amplitudes_m(folds, SQUEEZES[[frame]])[0]
            assert np.abs(np.interp(along * left, y, height) - exact).max() < 0.1 * exact.max()


def test_plain_waves_are_as_high_as_the_arc_length_of_a_sine_demands(tmp_path):
    _, read = written(tmp_path, f"{REGION}, irregularity: 0")
    height = cross_section(corners_at(read, 2))[1].max()
    assert height == pytest.approx(2 / np.pi * 0.05 * np.sqrt(SQUEEZES[2]), rel=0.03)


@pytest.mark.parametrize(
    ("spread", "risen"),
    [("even", "111"), ("start", "100"), ("end", "001"), ("both", "101"), ("middle", "010")],
)
def test_waves_rise_first_where_the_spread_says(spread, risen, tmp_path):
    _, read = written(tmp_path, f"{REGION}, spread: {spread}, irregularity: 0")

    def thirds(frame):
        y, height = cross_section(corners_at(read, frame))
        at = np.array([-0.125, 0.025, 0.125]) * (1.0 - SQUEEZES[frame])
        return "".join(str(int(each > 0.002)) for each in np.interp(at, y, height))

    assert (thirds(2), thirds(8)) == (risen, "111")


def test_the_rest_pose_is_unchanged(usual):
    corners = corners_at(usual[1], 0)
    assert np.abs(corners[..., 2] - DEPTH_M).max() < 1e-7
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] / 2
    assert areas.min() > 0
    assert areas.sum() == pytest.approx(0.5 * 2 * HALF_M)


def test_only_the_region_moves_and_only_outwards(usual):
    x, y, z = corners_at(usual[1], 8).reshape(-1, 3).T
    is_outside = (np.abs(y) > 0.15 * 0.6) | (DEPTH_M * np.arctan(np.abs(x) / DEPTH_M) > 0.103)
    assert np.abs(z[is_outside] - DEPTH_M).max() < 1e-7
    assert z.min() > DEPTH_M - 1e-7
    assert z.max() > DEPTH_M + 0.01


def test_no_crack_opens_at_seams_or_between_materials(usual):
    corners = corners_at(usual[1], 8).astype(np.float32).round(6) + 0.0
    ends = np.roll(corners, 1, axis=1).reshape(-1, 3).tolist()
    edges = set(zip(map(tuple, corners.reshape(-1, 3).tolist()), map(tuple, ends), strict=True))
    x, y, _ = np.abs([np.add(a, b) / 2 for a, b in edges if (b, a) not in edges]).T
    assert (np.isclose(x, 0.25) | np.isclose(y, 0.6 * HALF_M)).all()


def test_added_vertices_keep_uvs_weights_and_morphs(usual):
    for before, mesh in zip(sheet().meshes, usual[0].character.meshes, strict=True):
        assert len(mesh.positions) > len(before.positions)
        np.testing.assert_allclose(extended(before.positions, mesh.refinement), mesh.positions)
        np.testing.assert_allclose(mesh.uvs, mesh.positions[:, :2] + 0.5)
        brow = mesh.morphs[mesh.name, "wrinkle_brow"].positions
        np.testing.assert_allclose(brow, 0.1 * mesh.positions[:, ::-1], atol=1e-7)
        middle = (mesh.weights * (mesh.bones == 1)).sum(axis=1)
        np.testing.assert_allclose(middle, 1 - np.abs(mesh.positions[:, 1]) / HALF_M, atol=1e-9)


def test_far_triangles_are_not_refined(usual):
    for mesh in usual[0].character.meshes:
        assert np.abs(mesh.positions[mesh.refinement.kept :, 1]).max() <= 0.2 + 1e-9


def test_normals_follow_the_folds(usual):
    mesh = usual[1].meshes[0]
    (morph,) = (mesh.morphs[key] for key in mesh.morphs if key[1] == "jostle_wrinkle_mid")
    a, b, c = (mesh.positions + 0.5 * morph.positions)[mesh.triangles.T]
    faces = np.cross(b - a, c - a)
    slopes = (mesh.normals + 0.5 * morph.normals)[mesh.triangles].mean(axis=1)[:, 1]
    assert np.corrcoef(slopes, faces[:, 1] / faces[:, 2])[0, 1] > 0.95


def test_overlapping_sets_add_up(usual, tmp_path):
    other = REGION.replace("mid,", "other,") + ", seed: 3, offset_m: 0.04"
    y = np.linspace(-0.15, 0.15, 200)

    def profile(read):
        return np.interp(y, *cross_section(corners_at(read, 6)))

    expected = profile(usual[1]) + profile(written(tmp_path, other)[1])
    both = profile(written(tmp_path, REGION, other)[1])
    assert np.abs(both - expected).max() < 0.1 * expected.max()


def test_cloth_under_cloth_goes_with_it_and_skin_stays(tmp_path):
    layers = [("coat", DEPTH_M), ("shirt", DEPTH_M - 0.002), ("skin", DEPTH_M - 0.004)]
    character = sheet(*(panel(name, -0.25, 0.2, depth) for name, depth in layers))
    result, read = written(tmp_path, REGION, character=character)
    assert result.character.meshes[2] is character.meshes[2]
    corners = np.split(corners_at(read, 8), np.cumsum([len(m.triangles) for m in read.meshes]))
    coat, shirt = cross_section(corners[0]), cross_section(corners[1])
    assert shirt[1].max() > 0.01
    assert (np.interp(shirt[0], *coat) > shirt[1]).all()


def test_folds_die_away_under_what_is_not_cloth(tmp_path):
    character = sheet(panel("shirt", -0.25, 0.25), panel("belt", 0.02, 0.05, DEPTH_M + 0.002))
    _, read = written(tmp_path, REGION, character=character)
    x, _, z = corners_at(read, 8)[: len(read.meshes[0].triangles)].reshape(-1, 3).T
    assert z[(x > 0.02) & (x < 0.05)].max() < DEPTH_M + 0.002 < z.max()


def test_wrinkling_again_replaces(usual, tmp_path):
    first = usual[1]
    _, again = written(tmp_path, REGION, character=first)
    assert [list(mesh.morphs) for mesh in again.meshes] == [list(m.morphs) for m in first.meshes]
    np.testing.assert_allclose(corners_at(again, 8), corners_at(first, 8), atol=1e-5)


def test_refining_twice_still_descends_from_the_first_mesh(usual, tmp_path):
    finer = REGION.replace("0.05", "0.03").replace("mid,", "fine,")
    result = wrinkle(usual[0].character, spec=spec_file(tmp_path, finer))
    mesh = result.character.meshes[0]
    assert [name for _, name in mesh.morphs] == ["wrinkle_brow", "jostle_wrinkle_fine"]
    original = sheet().meshes[0].positions
    np.testing.assert_allclose(extended(original, mesh.refinement), mesh.positions, atol=1e-12)

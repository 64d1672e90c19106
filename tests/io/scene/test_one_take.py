"""The files of one take share a unit, axes and a floor."""

import numpy as np
import pytest

import jostle
from jostle._api.scenes import load_scene
from jostle._core.errors import JostleWarning
from jostle._core.scene import played
from jostle._core.transform import transformed
from tests.io.scene.casts import bare, facing_back, places
from tests.show.viewer.subjects import walker


def _adult(lift_m=0.0):
    return transformed(bare(walker()), shift=(0.0, lift_m, 0.0))


def _written(folder, *people):
    for number, each in enumerate(people):
        jostle.save(each, folder / f"{number}.bvh")
    return [folder / f"{number}.bvh" for number in range(len(people))]


def _hips(scene):
    return np.array([places(each)[:, 0] for each in scene.cast.values()])


def test_a_child_is_measured_in_the_adults_unit(tmp_path):
    people = _adult(), facing_back(transformed(_adult(), scale=0.45))
    paths = _written(tmp_path, *(transformed(each, scale=1 / 2.54) for each in people))
    assert jostle.load(paths[1]).humanoid.height_m > 1.2  # alone, it passes for an adult
    np.testing.assert_allclose(
        _hips(load_scene(*paths)), [places(p)[:, 0] for p in people], atol=0.02
    )


def test_someone_on_a_step_stays_on_it_above_a_floor_that_is_not_at_zero(tmp_path):
    hips = _hips(load_scene(*_written(tmp_path, _adult(0.9), _adult(0.5))))
    np.testing.assert_allclose(
        hips[..., 1] - places(_adult())[:, 0, 1], [[0.4] * 3, [0] * 3], atol=0.02
    )


def test_someone_under_the_floor_is_raised_unless_a_map_states_it(tmp_path):
    paths = _written(tmp_path, _adult(), _adult(-0.2))
    with pytest.warns(JostleWarning, match=r"1\.bvh: its feet stand \d\d cm under"):
        hips = _hips(load_scene(*paths))
    np.testing.assert_allclose(hips[0], hips[1], atol=0.02)
    (tmp_path / "map.yaml").write_text("version: 1\nfloor: 0\n")
    hips = _hips(load_scene(*paths, maps=[tmp_path / "map.yaml", None]))
    np.testing.assert_allclose(hips[0, :, 1] - hips[1, :, 1], 0.2, atol=1e-3)


def test_a_real_pair_keeps_its_distances(data):
    names = ("cmu_20_11_high_five_a.bvh", "cmu_21_11_high_five_b.bvh")
    paths = [data / "motions" / name for name in names]
    firsts = [
        np.loadtxt(path.read_text().split("Frame Time")[1].splitlines()[1:])[1] for path in paths
    ]
    scene = load_scene(*paths)
    roots = [played(each).translations[0, 0] for each in scene.cast.values()]
    np.testing.assert_allclose(roots[0] - roots[1], (firsts[0] - firsts[1])[:3] / 100, atol=1e-4)

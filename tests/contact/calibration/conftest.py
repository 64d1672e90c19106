import pytest

import jostle
from benchmarks.calibrating import takes
from jostle._api.calibrating import calibrate


@pytest.fixture(scope="session")
def heavy():
    return jostle.load("builtin:heavy")


@pytest.fixture(scope="session")
def performed(heavy):
    return takes.by_ik(heavy, seed=1)


@pytest.fixture(scope="session")
def take(performed, tmp_path_factory):
    """A noisy BVH of the heavy body with no fingers, its touches shuffled and one missing."""
    path = tmp_path_factory.mktemp("calibrate") / "take.bvh"
    return takes.as_bvh(performed.character, path, noise_m=0.01, fingers=False)


@pytest.fixture(scope="session")
def calibration(take):
    return calibrate(take)


@pytest.fixture(scope="session")
def body_file(calibration, tmp_path_factory):
    path = tmp_path_factory.mktemp("calibrate") / "body.json"
    jostle.save(calibration, path)
    return path

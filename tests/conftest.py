from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The folder of real mocap and characters, which is not part of the repository."""
    if not DATA.is_dir():
        pytest.skip("the real files in ../shared/data are absent")
    return DATA

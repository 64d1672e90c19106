import pytest

import jostle
from tests.io.scene.casts import passing


@pytest.fixture(scope="package")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("scene") / "pass.glb"
    jostle.save(passing(), path)
    return path

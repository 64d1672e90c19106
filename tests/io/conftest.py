import pytest

from jostle._io.read import read
from tests.io.files import Gltf


@pytest.fixture
def gltf():
    return Gltf()


@pytest.fixture
def reread(tmp_path):
    """Write BVH text, bytes or a `Gltf` to a file, and read that."""

    def write_and_read(content, name=None):
        if isinstance(content, Gltf):
            return read(content.write(tmp_path / (name or "in.glb")))
        path = tmp_path / (name or "take.bvh")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path)

    return write_and_read

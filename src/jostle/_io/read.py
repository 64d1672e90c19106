"""Any supported file to a character, as the file has it: no anatomy, units or axes found yet."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from jostle._core.character import Character
from jostle._core.errors import FormatError
from jostle._io.atomic import FilePath, reading
from jostle._io.bvh.reader import has_only_positions, read_bvh
from jostle._io.gltf.reader import read_gltf
from jostle._io.limits import MAX_FILE_BYTES, check_limit
from jostle._io.sniff import FORMATS, sniff


def read(path: FilePath) -> Character:
    """Read a file of any supported format. Its content decides which, whatever its suffix."""
    with opening(path := Path(path), FORMATS):
        return _reader(sniff(path))(path)


@contextmanager
def opening(path: Path, formats: str) -> Iterator[None]:
    """A block that reads an ordinary file of a size that can be held."""
    with reading(path):
        if not path.exists():
            raise FormatError(f"{path}: there is no such file; check the path")
        if not path.is_file():
            kind = "a folder" if path.is_dir() else "not an ordinary file"
            raise FormatError(f"{path}: it is {kind}; give a {formats} file")
        check_limit(path.name, path.stat().st_size, MAX_FILE_BYTES, "bytes")
        yield


def _reader(kind: str) -> Callable[[Path], Character]:
    # The rarer readers are imported on demand, to keep every command's start short.
    if kind == "FBX":
        from jostle._io.fbx.reader import read_fbx

        return read_fbx
    if kind == "C3D":
        from jostle._io.c3d.reader import read_c3d

        return read_c3d
    if kind == "NumPy":
        from jostle._io.arrays.reader import read_arrays

        return read_arrays
    if kind == "body":
        from jostle._io.body_file import read_body

        return read_body
    return _read_capture if kind == "BVH" else read_gltf


def _read_capture(path: Path) -> Character:
    raw = read_bvh(path)
    if not has_only_positions(raw):
        return raw
    from jostle._io.arrays.positions import from_moved_joints

    return from_moved_joints(raw)

"""Any supported file to a character, as the file has it: no anatomy, units or axes found yet."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.errors import FormatError
from jostle._core.transform import transformed
from jostle._io.atomic import FilePath, reading
from jostle._io.bvh.reader import read_bvh
from jostle._io.gltf.reader import read_gltf
from jostle._io.limits import MAX_FILE_BYTES, check_limit
from jostle._io.origin import Origin
from jostle._io.sniff import FORMATS, sniff


def read(path: FilePath) -> Character:
    """Read a file of any supported format. Its content decides which, whatever its suffix."""
    path = Path(path)
    with reading(path):
        if not path.exists():
            raise FormatError(f"{path}: there is no such file; check the path")
        if not path.is_file():
            kind = "a folder" if path.is_dir() else "not an ordinary file"
            raise FormatError(f"{path}: it is {kind}; give a {FORMATS} file")
        check_limit(path.name, path.stat().st_size, MAX_FILE_BYTES, "bytes")
        return _reader(sniff(path))(path)


def _reader(kind: str) -> Callable[[Path], Character]:
    # The rarer readers are imported on demand, to keep every command's start short.
    if kind == "FBX":
        from jostle._io.fbx.reader import read_fbx

        return read_fbx
    if kind == "C3D":
        from jostle._io.c3d.reader import read_c3d

        return read_c3d
    if kind == "body":
        from jostle._io.body_file import read_body

        return read_body
    return read_bvh if kind == "BVH" else read_gltf


def declared_roles(character: Character) -> dict[str, int]:
    """A VRM's own humanoid map, as VRM 1.0 role names to joints. Empty for other files."""
    origin = character._origin
    return dict(origin.roles) if isinstance(origin, Origin) else {}


def end_sites(character: Character) -> dict[int, Floats]:
    """A BVH's End Sites: joint to (3,) offset in its own frame, in the character's units."""
    origin = character._origin
    if not isinstance(origin, Origin):
        return {}
    return {joint: site * origin.metres_per_unit for joint, site in origin.end_sites.items()}


def format_name(character: Character) -> str:
    """ "BVH", "FBX", "C3D", "glTF", "VRM 0.x", "VRM 1.0", "VRMA", or "built-in" for no file."""
    origin = character._origin
    return origin.format if isinstance(origin, Origin) else "built-in"


def source_path(character: Character) -> Path | None:
    """The file that the character was read from, if any."""
    origin = character._origin
    return origin.path if isinstance(origin, Origin) else None


def rescaled(character: Character, metres_per_unit: float) -> Character:
    """The character in metres. It is still saved to its own format in the file's units."""
    origin = character._origin
    if isinstance(origin, Origin):
        origin = replace(origin, metres_per_unit=origin.metres_per_unit * metres_per_unit)
    return replace(transformed(character, scale=metres_per_unit), _origin=origin)

"""The calls into the native decoders. They are made in a child process, which imports only this."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from numpy.typing import NDArray

from jostle._core.errors import FormatError
from jostle._io.limits import MAX_ELEMENTS, check_limit


class PackedView(NamedTuple):
    place: str
    data: bytes
    elements: int
    stride: int
    mode: str
    filter: str


class DracoMesh(NamedTuple):
    triangles: NDArray[Any]
    attributes: Mapping[int, NDArray[Any]]
    """Unique id to (vertices, width) values."""


def decode_meshopt(views: list[PackedView]) -> list[bytes]:
    import meshopt

    decoded = []
    for place, *arguments in views:
        try:
            decoded.append(meshopt.decode_gltf_buffer(*arguments).tobytes())
        except (ValueError, RuntimeError) as error:
            raise _damaged(place, "meshopt") from error
    return decoded


def decode_draco(streams: list[tuple[str, bytes]]) -> list[DracoMesh]:
    """Each stream comes with its place in the file."""
    import DracoPy
    import numpy as np

    decoded, vertices, triangles = [], 0, 0
    for place, data in streams:
        try:
            mesh = DracoPy.decode(data)
        except Exception as error:  # it raises several kinds of its own, and plain ones
            raise _damaged(place, "Draco") from error
        faces = np.asarray(getattr(mesh, "faces", ()), dtype=np.uint32).reshape(-1, 3)
        values = {a["unique_id"]: a["data"] for a in mesh.attributes if a["data"] is not None}
        vertices += max(map(len, values.values()), default=0)
        triangles += len(faces)
        check_limit(place, vertices, MAX_ELEMENTS, "vertices")
        check_limit(place, triangles, MAX_ELEMENTS, "triangles")
        decoded.append(DracoMesh(faces, values))
    return decoded


def _damaged(place: str, codec: str) -> FormatError:
    return FormatError(f"{place}: its {codec} data is damaged; copy or export the file again")

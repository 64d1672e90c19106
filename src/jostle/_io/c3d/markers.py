"""What a character that was read from C3D holds: markers, and no body."""

from dataclasses import dataclass

from jostle._body.mapping.findings import Finding
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character
from jostle._io.origin import Origin


@dataclass(frozen=True, eq=False)
class Markers:
    """In the order of the character's joints."""

    names: tuple[str, ...]
    """Unique, and as the file has them: "Ann:LASI"."""
    labels: tuple[str, ...]
    """Without the subject's prefix: "LASI". They may repeat."""
    subjects: tuple[str, ...]
    """Whose each marker is; empty where the file does not say."""
    positions_m: Floats
    """(frames, markers, 3), Y up. A gap is bridged by a straight line, or held at an end."""
    seen: Bools
    """(frames, markers): false in the gaps."""
    fps: float


@dataclass(frozen=True, eq=False, kw_only=True)
class C3dOrigin(Origin):
    markers: Markers
    metres_per_file_unit: Finding[float]
    up: Finding[str]
    """The file's own axis, such as "+Z"."""


def markers_of(character: Character) -> Markers | None:
    """The markers as they were read, or None if the character is not from a C3D file."""
    origin = character._origin
    return origin.markers if isinstance(origin, C3dOrigin) else None

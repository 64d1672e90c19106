"""Safe use of the ufbx binding, which only a child process may call.

The binding hands out references to elements that it does not own, so letting go of one frees an
object that is still in use. Every list of elements, or of records that point to them, is therefore
read through `kept`, the collector is off, and the process ends without cleaning up.
"""

import gc
import json
import re
from collections.abc import Iterable
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
import ufbx

from jostle._core.arrays import Floats, Ints
from jostle._core.errors import FormatError, warn
from jostle._io.limits import MAX_DEPTH, MAX_MAGNITUDE

Element: TypeAlias = Any
"""An object of the binding's."""

_held: list[object] = []
_DAMAGE = ("TRUNCATED_ARRAY", "MISSING_GEOMETRY_DATA", "INDEX_CLAMPED", "BAD_BASE64_CONTENT")


def open_scene(file: str, data: bytes, *, motion_only: bool = False) -> Element:
    """The scene in the file's own units and axes. No other file is opened."""
    gc.disable()
    if data.startswith(b";") and b"\n" not in data:
        data = data.replace(b"\r", b"\n")  # ufbx would take the whole file for its first comment
    try:
        scene = ufbx.load_memory(
            data,
            file_format=ufbx.FileFormat.FBX,
            ignore_embedded=motion_only,
            skip_skin_vertices=True,
            use_blender_pbr_material=True,
            node_depth_limit=MAX_DEPTH,
        )
    except ufbx.UfbxError as error:
        causes = {
            "TruncatedFileError": f"byte {len(data):,}: it is cut short",
            "NodeDepthLimitError": f"its nodes nest deeper than the limit of {MAX_DEPTH:,}",
        }
        said = "".join(letter for letter in str(error)[:120] if letter.isprintable())
        cause = causes.get(type(error).__name__, f"it is damaged or cut short ({said})")
        raise FormatError(f"{file}: {cause}; export or download it again") from None
    _held.append(scene)
    if scene.metadata.ascii and not _is_whole(data):
        raise FormatError(
            f"{file}: byte {len(data):,}: it is cut short; export or download it again"
        )
    repairs = {w.description for w in kept(scene.metadata.warnings) if w.type.name in _DAMAGE}
    if repairs and not motion_only:
        warn(f"{file}: damage was repaired ({', '.join(sorted(repairs))}); check its meshes")
    return scene


def _is_whole(text: bytes) -> bool:
    """ufbx takes the end of an ASCII file for the end of every open block."""
    bare = re.sub(rb'"[^"]*"|;[^\r\n]*', b"", text)
    return bare.count(b"{") <= bare.count(b"}") and b"Connections:" in bare


def kept(items: Iterable[Element]) -> list[Element]:
    """The items of one of the binding's lists, never to be freed."""
    listed = list(items)
    _held.append(tuple(listed))
    return listed


def note_of(element: Element) -> dict[str, Any] | None:
    """What jostle noted on an object. Notes that another tool has mangled are passed over."""
    prop = element.props.find_prop("jostle")
    try:
        note = None if prop is None else json.loads(prop.value_str)
    except (ValueError, RecursionError):
        return None
    return note if isinstance(note, dict) else None


def indices(items: Element) -> Ints:
    return np.fromiter(items, np.int64, len(items))


def rows(items: Element, width: int, place: str) -> Floats:
    """(items, width) from a list of vectors."""
    values = np.fromiter(chain.from_iterable(items), float, width * len(items))
    return usable(values.reshape(-1, width), place)


def matrix(columns: Element, place: str) -> Floats:
    """(4, 4) for column vectors."""
    return np.vstack([rows(columns, 3, place).T, [0.0, 0.0, 0.0, 1.0]])


def usable(values: Floats, place: str) -> Floats:
    """The values, unless one is NaN or beyond any real size."""
    is_sound = np.abs(values) <= MAX_MAGNITUDE
    if not is_sound.all():
        raise FormatError(
            f"{place}: it holds {values[~is_sound][0]:g}, which is not a usable number; "
            "export the file again"
        )
    return values

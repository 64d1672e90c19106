"""A scene's timelines and its suggested camera, as notes on its glTF scene or FBX take."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any, TypeVar

from jostle._core.errors import FormatError, JostleError, warn
from jostle._core.events import Curve, Event, Timeline
from jostle._core.scene import Scene, Shot
from jostle._io.clip_notes import Note
from jostle._io.fbx.origin import FbxOrigin
from jostle._io.gltf.entry import Json
from jostle._io.gltf.extras import VERSION, note_of
from jostle._io.gltf.node_tree import default_scene
from jostle._io.gltf.reader import GltfOrigin
from jostle._io.scene.fbx import scene_note

Value = TypeVar("Value")


def scene_notes(scene: Scene) -> Json:
    """Empty if it has neither."""
    notes: Json = {"shot": asdict(scene.shot)} if scene.shot else {}
    if scene.timelines:
        notes["timelines"] = {name: asdict(each) for name, each in scene.timelines.items()}
    return notes


def read_notes(origin: object) -> tuple[dict[str, Timeline], Shot | None]:
    """What another tool has mangled is passed over, with one warning."""
    if isinstance(origin, GltfOrigin):
        note: Note = note_of(default_scene(origin.document.top)) or {}
    elif isinstance(origin, FbxOrigin):
        note = scene_note(origin)
    else:
        return {}, None
    timelines, shot = (
        v if isinstance(v := note.get(k), dict) else {} for k in ("timelines", "shot")
    )
    file, version = origin.path.name, note.get("version") if timelines or shot else VERSION
    if isinstance(version, int) and version > VERSION:
        raise FormatError(
            f"{file}: its events are of version {version}, and this jostle reads up to {VERSION}; "
            "upgrade jostle"
        )
    spoilt = []

    def each_of(make: Callable[..., Value], rows: Any) -> tuple[Value, ...]:
        made = []
        for row in rows if isinstance(rows, list) else [rows]:
            try:
                made.append(make(**row))
            except (TypeError, JostleError):
                spoilt.append(row)
        return tuple(made)

    def timeline(events: Iterable[Json] = (), curves: Iterable[Json] = ()) -> Timeline:
        return Timeline(each_of(Event, events or []), each_of(Curve, curves or []))

    found = {name: each for name, row in timelines.items() for each in each_of(timeline, [row])}
    shots = each_of(Shot, [shot] if shot else [])
    if spoilt:
        warn(f"{file}: {len(spoilt)} of its notes on events are damaged, and are left out")
    return found, next(iter(shots), None)

"""What jostle notes in a glTF's `extras`. A file reads without any of it."""

from jostle._io.gltf.entry import Entry, Json

VERSION = 1


def noted(values: Json) -> Json:
    """The `extras` of an object that carries these notes."""
    return {"jostle": {"version": VERSION, **values}}


def note_of(entry: Entry, *keys: str) -> Json | None:
    """An object's notes, or the one under a key. Any that another tool has mangled is None."""
    value: object = entry.data
    for step in ("extras", "jostle", *keys):
        value = value.get(step) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else None

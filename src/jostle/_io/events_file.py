"""Contact events as they are stored: in a clip's notes, as curves, and in a file of their own."""

import json
from collections.abc import Mapping

from jostle._contact.contact_events import contact_curves, events_of
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._io.gltf.entry import Json

__all__ = [
    "clip_entry",
    "contact_curves",
    "event_rows",
    "events_json",
    "events_text",
    "note_events",
]

FORMAT, VERSION = "jostle-events", 1


def event_rows(character: Character, clip: Clip) -> list[dict[str, object]]:
    return [vars(event) | {"place_m": [*event.place_m]} for event in events_of(character, clip)]


def clip_entry(character: Character, name: str, clip: Clip) -> dict[str, object]:
    head = {"clip": name, "duration_s": round(clip.duration_s, 4), "loops": clip.loops}
    return head | {"events": event_rows(character, clip)}


def events_json(entries: list[dict[str, object]]) -> str:
    return json.dumps({"format": FORMAT, "version": VERSION, "clips": entries})


def events_text(character: Character, clips: Mapping[str, Clip]) -> str:
    """One line of JSON for these clips, as the file has it."""
    return events_json([clip_entry(character, name, clip) for name, clip in clips.items()])


def note_events(root: Json, character: Character, clips: Mapping[str, Clip]) -> None:
    """Put these clips' contact events in the notes of the last animations, which are theirs."""
    for animation, clip in zip(
        root.get("animations", [])[::-1], [*clips.values()][::-1], strict=False
    ):
        note = animation["extras"]["jostle"]
        if clip.holds:
            note["holds"] = [hold._asdict() for hold in clip.holds]
        if rows := event_rows(character, clip):
            note["events"] = rows

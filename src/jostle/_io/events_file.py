"""Contact events as they are stored: in a clip's notes, and as JSON of their own."""

import json
from collections.abc import Iterable, Mapping

from jostle._contact.contact_events import ContactEvent, contacts_of
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._io.gltf.entry import Json

FORMAT, VERSION = "jostle-events", 1


def event_rows(events: Iterable[ContactEvent]) -> list[Json]:
    return [vars(event) | {"place_m": [*event.place_m]} for event in events]


def clip_entry(name: str, clip: Clip, events: Iterable[ContactEvent]) -> Json:
    head: Json = {"clip": name, "duration_s": round(clip.duration_s, 4), "loops": clip.loops}
    return head | {"events": event_rows(events)}


def events_json(entries: Iterable[Json]) -> str:
    return json.dumps({"format": FORMAT, "version": VERSION, "clips": list(entries)})


def note_events(root: Json, character: Character, clips: Mapping[str, Clip]) -> None:
    """Put these clips' events in the notes of a glTF's last animations, which are theirs."""
    for index, clip in enumerate(clips.values(), -len(clips)):
        if rows := event_rows(contacts_of(character, clip).events):
            root["animations"][index]["extras"]["jostle"]["events"] = rows

"""The footsteps, grabs and touches of any result."""

import os
from collections.abc import Iterator
from pathlib import Path

from jostle._api.libraries import RetargetedClips
from jostle._api.subjects import Value, held
from jostle._contact.contact_events import ContactEvent, contacts_of
from jostle._core.arguments import checked
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.errors import FormatError, JostleError
from jostle._core.scene import Scene, with_cast
from jostle._io.atomic import FilePath, check_place, write_whole
from jostle._io.events_file import clip_entry, events_json
from jostle._io.provenance import made_from


@checked
def contact_events(value: Value, *, clip: str | None = None) -> tuple[ContactEvent, ...]:
    """A clip's footsteps, grabs and touches, in order of time.

    Any humanoid's clip has footsteps. Grabs and touches are those that the contact method or a
    stage put in it.

    Args:
        value: A result or a character. Of a scene give a member, such as `scene.cast["ann"]`.
        clip: Which clip, if not the default one.
    """
    character = held(value)
    if isinstance(character, Scene):
        raise JostleError(
            f"{character.name}: it is a scene; give one of its cast: {', '.join(character.cast)}"
        )
    humanoid_of(character)
    return contacts_of(character, character.clips[clip_name(character, clip)]).events


@checked
def save_events(value: Value, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Write the `contact_events` as JSON, for a format or an engine that drops them.

    Args:
        value: A result, a character or a scene. Each new clip of a library is listed, and each
            member of a scene; of anything else, the default clip.
        path: The .json file to write.
        overwrite: As for `save`.
    """
    with made_from(value, overwrite=overwrite):
        check_events_path(path)
        write_whole(Path(path), [events_json(_entries(value)).encode(), b"\n"])


def check_events_path(path: FilePath) -> None:
    check_place(path)
    if Path(path).suffix.lower() != ".json":
        raise FormatError(f"{path}: events are saved as JSON; end the name with .json")


def _entries(value: Value) -> Iterator[dict[str, object]]:
    whole = held(value)
    if isinstance(whole, Character):
        for name in value.clips if isinstance(value, RetargetedClips) else [clip_name(whole)]:
            yield clip_entry(name, whole.clips[name], contact_events(whole, clip=name))
        return
    for name, clip in with_cast(whole).clips.items():
        yield {"name": name} | clip_entry(
            whole.name, clip, contacts_of(whole.cast[name], clip).events
        )

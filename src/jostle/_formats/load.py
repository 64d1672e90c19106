"""A file to a character in our units and axes, with its humanoid found."""

from dataclasses import replace

from jostle._body.mapping.detect import (
    Detection,
    detect_capture,
    detect_character,
    stood_up,
    upright_turn,
)
from jostle._body.mapping.findings import Overrides, UnmappableError
from jostle._body.mapping.space import after_first_frame
from jostle._formats.atomic import FilePath
from jostle._formats.read import declared_roles, end_sites, format_name, read, rescaled
from jostle._rig.character import Character
from jostle._rig.transform import LazyClips, transformed

_REMEDY = "give a humanoid, or name its joints in a map (jostle inspect --write-map, then --map)"


def load(path: FilePath, *, map: FilePath | None = None) -> Character:
    """Read a file and find its humanoid. One that has none still loads, and says why."""
    return examine(path, map=map)[0]


def examine(path: FilePath, *, map: FilePath | None = None) -> tuple[Character, Detection | None]:
    """Like `load`, with an account of what was found."""
    raw = read(path)
    overrides = Overrides()
    if map is not None:
        from jostle._formats.mapfile import read_map, roles_error  # pydantic is slow to import

        overrides = read_map(map, raw)
    is_capture = format_name(raw) == "BVH"
    try:
        if is_capture:
            take = next(iter(raw.clips.values()), None)
            found = detect_capture(raw, take, end_sites(raw), overrides)
        else:
            found = detect_character(raw, declared_roles(raw), overrides)
    except UnmappableError as error:
        if map is not None and any(joint is not None for joint in overrides.roles.values()):
            raise roles_error(map, raw, error) from None
        return replace(raw, _refusal=f"not a humanoid: {error}; {_REMEDY}"), None

    scale = found.metres_per_unit.value
    character = replace(raw, humanoid=found.humanoid)
    if found.skip_first_frame.value:
        clips = raw.clips
        character = replace(
            character, clips=LazyClips(clips, lambda n: after_first_frame(clips[n]))
        )
    if scale != 1.0:
        character = rescaled(character, scale)
    floor_m = scale * (found.floor.value or 0.0)
    if is_capture:
        turn = upright_turn(found.up.value, found.facing.value)
        character = transformed(character, turn=turn, shift=(0.0, -floor_m, 0.0))
        floor_m = 0.0
    if overrides.floor is not None and character.humanoid is not None:
        character = replace(character, humanoid=replace(character.humanoid, floor_m=floor_m))
    return character, found


def as_motion(character: Character, clip: str) -> Character:
    """A loaded character to read this clip from: a Z-up glTF is stood up, and others are as is."""
    return character if format_name(character) == "BVH" else stood_up(character, clip)

"""What `check` is given: one character or a scene, and a source of the same kind."""

from dataclasses import replace
from pathlib import Path

from jostle._api import load
from jostle._api.scenes import load_scene
from jostle._cli.maps import share_out
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.errors import JostleError, warn
from jostle._core.mesh_patterns import matches
from jostle._core.scene import Scene, with_cast
from jostle._io.gltf.reader import GltfOrigin
from jostle._judge.check.clips import namesake


def read_inputs(
    files: list[str],
    sources: list[str],
    maps: list[Path],
    clips: list[str],
    source_clip: str | None,
    source_body: str | None,
) -> tuple[Character | Scene, Character | Scene | None, Character | None]:
    """The subject, its source and that one's body. A lone file's map picks one character."""
    map_of = share_out(maps, [*files, *sources, *filter(None, [source_body])])

    def together(names: list[str], clip: str | None = None) -> Scene:
        return load_scene(*names, maps=[map_of.get(name) for name in names], clip=clip)

    is_mapped = len(files) == 1 and files[0] in map_of
    scene = None if is_mapped else with_cast(together(files))
    if scene is not None and len(scene.cast) > 1:
        if source_body is not None:
            raise JostleError(
                f"{files[0]}: --source-body is for one character; put the take on the performers' "
                "bodies with jostle duet --method direct, and give that as --source"
            )
        return _playing(scene, clips), together(sources, source_clip) if sources else None, None
    if len(sources) > 1:
        raise JostleError(f"{files[0]}: one character has one source; give --source once")
    character = next(iter(scene.cast.values())) if scene else load(files[0], map=map_of[files[0]])
    source, body = (
        None if name is None else load(name, map=map_of.get(name))
        for name in (next(iter(sources), None), source_body)
    )
    return character, source, body


def chosen_clips(
    character: Character, patterns: list[str], source: Character | None, source_clip: str | None
) -> tuple[list[str], list[str]]:
    """The clips to check, in the file's order, and those of them that the source is not for."""
    humanoid_of(character)
    names, origin = list(character.clips), character._origin
    for pattern in patterns:
        if not any(matches(name, pattern) for name in names):
            clip_name(character, pattern)  # refuses it, and lists the choices
    added = [name for name in names if isinstance(origin, GltfOrigin) and name in origin.ours]
    if patterns:
        names = [name for name in names if any(matches(name, pattern) for pattern in patterns)]
    elif added or character.default_clip is not None or len(names) < 2:
        names = added or [clip_name(character)]
    if source is None:
        return names, []
    shared = [] if source_clip else [name for name in names if namesake(source, name) is not None]
    if patterns and (not shared or len(source.clips) == 1):
        return names, []
    if patterns or added:
        return names, [name for name in names if name not in (shared or [clip_name(character)])]
    if 0 < len(shared) < len(names):
        warn(f"{source.name}: it has {len(shared)} of the {len(names)} clips; those are checked")
    return (names if source_clip else shared or [clip_name(character)]), []


def _playing(scene: Scene, patterns: list[str]) -> Scene:
    """Each member with its first clip that matches. One that has none keeps its own."""
    names = list(dict.fromkeys(name for each in scene.cast.values() for name in each.clips))
    for pattern in patterns:
        if not any(matches(name, pattern) for name in names):
            remedy = f"choose with --clip: {', '.join(names)}" if names else "leave --clip out"
            raise JostleError(f"{scene.name}: it has no clip {pattern!r}; {remedy}")
    cast = dict(scene.cast)
    for name, member in scene.cast.items():
        chosen = [clip for clip in member.clips if any(matches(clip, each) for each in patterns)]
        if len(chosen) > 1:
            warn(
                f"{member.name}: a scene plays one clip a member, so only {chosen[0]!r} is checked"
            )
        if chosen:
            cast[name] = replace(member, default_clip=chosen[0])
    return replace(scene, cast=cast)

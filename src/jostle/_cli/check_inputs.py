"""What `check` is given: one character or a scene, and a source of the same kind."""

from dataclasses import replace
from pathlib import Path

from jostle._api import load
from jostle._api.scenes import load_scene
from jostle._cli.maps import share_out
from jostle._errors import JostleError, warn
from jostle._rig.character import Character
from jostle._rig.meshes_named import matches
from jostle._rig.scene import Scene, with_cast


def read_inputs(
    files: list[str],
    sources: list[str],
    maps: list[Path],
    clips: list[str],
    source_clip: str | None,
) -> tuple[Character, Character | None] | tuple[Scene, Scene | None]:
    """A lone file's map picks one character from it, however many it holds."""
    map_of = share_out(maps, [*files, *sources])

    def together(names: list[str], clip: str | None = None) -> Scene:
        return load_scene(*names, maps=[map_of.get(name) for name in names], clip=clip)

    is_mapped = len(files) == 1 and files[0] in map_of
    scene = None if is_mapped else with_cast(together(files))
    if scene is not None and len(scene.cast) > 1:
        return _playing(scene, clips), together(sources, source_clip) if sources else None
    if len(sources) > 1:
        raise JostleError(f"{files[0]}: one character has one source; give --source once")
    character = next(iter(scene.cast.values())) if scene else load(files[0], map=map_of[files[0]])
    return character, load(sources[0], map=map_of.get(sources[0])) if sources else None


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

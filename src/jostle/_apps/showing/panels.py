"""What `view` and `render` put in their panels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from jostle._api.loading import BUILTIN, load
from jostle._api.scenes import load_scene, load_world
from jostle._api.subjects import Subject, given, listed, one_take, playing
from jostle._api.world import World, in_set, props_of
from jostle._core.character import Character, clip_name
from jostle._core.errors import JostleError, warn
from jostle._core.filed_props import FiledProps, props_to_add
from jostle._core.names import free_name, unique_names
from jostle._core.prop import Prop
from jostle._core.scene import Scene, is_lone_character, members
from jostle._io.load import is_obj, joined_scene, open_file
from jostle._io.performer import as_performer
from jostle._show.viewer.values import opening_clip


def all_given(subjects: Subject | Sequence[Subject]) -> list[str | Character | Scene]:
    """One or more, each a file's name or what is loaded already."""
    if not (found := [given(each) for each in listed(subjects)]):
        raise JostleError("there is nothing to show; give a file, a character or a scene")
    for each in found:
        if isinstance(each, Scene) and not (each.cast or each.props):
            raise JostleError(f"{each.name}: it has nothing to show; give it a character or a prop")
    return found


def subjects_of(
    parts: Sequence[str | Character | Scene],
    clip: str | None,
    together: bool,
    world: World | None = None,
) -> list[Character | Scene]:
    """A character for each file of one, and a scene for each of several, or for all together.

    Whoever has props, or is given a world, is in a scene with them.
    """
    found: list[Character | Scene]
    if together and len(parts) > 1:
        found = [load_scene(*one_take(parts), clip=clip)]
    else:
        found = [_subject(part, clip, is_alone=len(parts) == 1) for part in parts]
    known = any(clip in each.clips for subject in found for each in members(subject))
    props = props_of(world)
    return [_in_set(each, props, clip, known) for each in found]


def _in_set(
    subject: Character | Scene, world: Mapping[str, Prop], clip: str | None, known: bool
) -> Character | Scene:
    """`known` says that some subject has the clip, so that one with no choice need not."""
    if isinstance(subject, Character):
        # Its file's loose meshes are drawn with it anyway, so it keeps a choice of clips.
        has_own = props_to_add(subject.props) or (len(subject.clips) == 1 and subject.props)
        if not (world or has_own):
            return subject
        subject = _among_own_props(subject, None if known and len(subject.clips) < 2 else clip)
    if not world:
        return subject
    try:
        world, cast = in_set(world, list(subject.cast.values()))
        subject = replace(subject, cast=dict(zip(subject.cast, cast, strict=True)))
    except JostleError as error:  # seeing it is the quickest way to understand that
        warn(f"{error}. It is drawn where it is")
    # A result that was saved with its set has it already.
    same = {name for name in world.keys() & subject.props.keys() if subject.props[name].scenery}
    own = {name: prop for name, prop in subject.props.items() if name not in same}
    names = unique_names([*subject.cast, *own, *world])[len(subject.cast) + len(own) :]
    added = {n: replace(p, scenery=True) for n, p in zip(names, world.values(), strict=True)}
    return replace(subject, props=own | added)


def _among_own_props(character: Character, clip: str | None) -> Scene:
    name = None
    if len(character.clips) or clip is not None:
        name = clip_name(character, clip or opening_clip(character, None))
        character = replace(character, default_clip=name)
        character = as_performer(character, name) if character.humanoid else character
    props, joints = character.props, character.skeleton.names
    if isinstance(props, FiledProps):
        props = props.playing(name)
        loose = [m for m in character.meshes if m.rigid and joints[m.bind_joints[0]] in props]
        character = replace(character, meshes=tuple(m for m in character.meshes if m not in loose))
    member = free_name(Path(character.name).stem.rpartition(":")[2], props)
    return Scene(character.name, {member: character}, props)


def _replay(file: str) -> Scene:
    from jostle._apps.pucks.replay_file import read_replay
    from jostle._apps.pucks.scene import BUILTINS, paper_scene
    from jostle._apps.pucks.show import replay_scene

    if not file.startswith(BUILTIN):
        return replay_scene(read_replay(file))
    if (name := file.removeprefix(BUILTIN)) not in BUILTINS:
        raise JostleError(
            f"{file}: there is no such built-in; the matches are {', '.join(BUILTINS)}"
        )
    return replay_scene(paper_scene(BUILTINS[name]))


def _subject(part: str | Character | Scene, clip: str | None, is_alone: bool) -> Character | Scene:
    if isinstance(part, Character):
        return part
    if isinstance(part, Scene):
        is_meant = is_alone or _has_choice(part, clip)
        return playing(part, [clip]) if clip is not None and is_meant else part
    if part.startswith(f"{BUILTIN}pucks") or part.lower().endswith(".pucks"):
        return _replay(part)
    if part.startswith(BUILTIN):
        return load(part)
    if is_obj(part):
        return load_world(part)
    raw = open_file(part).contents(clip if is_alone else None)
    is_lone, is_meant = is_lone_character(raw), is_alone or _has_choice(raw, clip)
    scene = joined_scene(raw.name, [raw], [None], clip if is_meant and not is_lone else None)
    return next(iter(scene.cast.values())) if is_lone else scene


def _has_choice(scene: Scene, clip: str | None) -> bool:
    """The clip may be meant for another of the files, if this one leaves no choice."""
    return any(len(each.clips) > 1 or clip in each.clips for each in scene.cast.values())

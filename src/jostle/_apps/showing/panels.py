"""What `view` and `render` put in their panels."""

from collections.abc import Sequence

from jostle._api.loading import BUILTIN, load
from jostle._api.scenes import load_scene
from jostle._api.subjects import Subject, given, listed, one_take, playing
from jostle._core.character import Character
from jostle._core.errors import JostleError
from jostle._core.scene import Scene, is_lone_character
from jostle._io.load import joined_scene, open_file


def all_given(subjects: Subject | Sequence[Subject]) -> list[str | Character | Scene]:
    """One or more, each a file's name or what is loaded already."""
    if not (found := [given(each) for each in listed(subjects)]):
        raise JostleError("there is nothing to show; give a file, a character or a scene")
    for each in found:
        if isinstance(each, Scene) and not (each.cast or each.props):
            raise JostleError(f"{each.name}: it has nothing to show; give it a character or a prop")
    return found


def subjects_of(
    parts: Sequence[str | Character | Scene], clip: str | None, together: bool
) -> list[Character | Scene]:
    """A character for each file of one, and a scene for each of several, or for all together."""
    if together and len(parts) > 1:
        return [load_scene(*one_take(parts), clip=clip)]
    return [_subject(part, clip, is_alone=len(parts) == 1) for part in parts]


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
    raw = open_file(part).contents(clip if is_alone else None)
    is_lone, is_meant = is_lone_character(raw), is_alone or _has_choice(raw, clip)
    scene = joined_scene(raw.name, [raw], [None], clip if is_meant and not is_lone else None)
    return next(iter(scene.cast.values())) if is_lone else scene


def _has_choice(scene: Scene, clip: str | None) -> bool:
    """The clip may be meant for another of the files, if this one leaves no choice."""
    return any(len(each.clips) > 1 or clip in each.clips for each in scene.cast.values())

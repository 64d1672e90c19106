"""What `view` and `render` put in their panels."""

from collections.abc import Sequence
from pathlib import Path

from jostle._api import BUILTIN, load
from jostle._api.scenes import load_scene
from jostle._core.character import Character
from jostle._core.errors import JostleError
from jostle._core.scene import Scene
from jostle._io.scene.read import file_and_member, is_lone_character, raw_scene, scene_of


def subjects_of(files: Sequence[str], clip: str | None, together: bool) -> list[Character | Scene]:
    """A character for each file of one, and a scene for each of several, or for all together."""
    if together and len(files) > 1:
        return [load_scene(*files, clip=clip)]
    return [_subject(file, clip, is_alone=len(files) == 1) for file in files]


def paths_of(files: Sequence[str]) -> list[Path]:
    """The files that are read, without the names of their members."""
    return [file_and_member(file)[0] for file in files]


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


def _subject(file: str, clip: str | None, is_alone: bool) -> Character | Scene:
    if file.startswith(f"{BUILTIN}pucks") or file.lower().endswith(".pucks"):
        return _replay(file)
    if file.startswith(BUILTIN):
        return load(file)
    raw = raw_scene(file, clip if is_alone else None)
    # The clip may be meant for another of the files, if this one leaves no choice.
    has_choice = any(len(each.clips) > 1 or clip in each.clips for each in raw.cast.values())
    is_lone = is_lone_character(raw)
    scene = scene_of(
        raw.name, [raw], [None], clip if not is_lone and (is_alone or has_choice) else None
    )
    return next(iter(scene.cast.values())) if is_lone else scene

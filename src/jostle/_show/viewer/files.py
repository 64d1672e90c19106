"""The panels of `jostle view`: which clips of each file to show, and which to check."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePath

from jostle._core.character import Character, clip_name
from jostle._core.errors import JostleError, arg, warn
from jostle._core.scene import Scene, members
from jostle._show.viewer.values import Mark, Notes, Panel, opening_clip

CHECKED_S = 60.0
"""Unless told otherwise, only a file's opening clip is checked, and only up to this length."""


def panels_of(
    subjects: Sequence[Character | Scene],
    spellings: Sequence[str],
    *,
    clip: str | None = None,
    check: bool | None = None,
    progress: Callable[[float], None] = lambda _: None,
) -> list[Panel]:
    """`spellings` are the files as typed. `clip` need only be in those that have several."""
    known = any(clip in each.clips for subject in subjects for each in members(subject))
    panels = []
    for index, (character, label) in enumerate(zip(subjects, _labels(spellings), strict=True)):
        if isinstance(character, Scene):
            progress(index / len(subjects))
            panels.append(Panel(character, label, findings=_scene_findings(character, check)))
            continue
        names = _clips_to_show(character, clip, known)
        checked = _clips_to_check(character, names, check)
        notes = {}
        for done, name in enumerate(names):
            progress((index + done / len(names)) / len(subjects))
            notes[name] = Notes(findings=_findings(character, name) if name in checked else None)
        opening = names[0] if names else None
        findings = notes.pop(opening).findings if opening else None
        panels.append(Panel(character, label, opening, notes, findings=findings))
    return panels


def _labels(spellings: Sequence[str]) -> list[str]:
    """File names, with as many of their folders as it takes to tell them apart."""
    paths = [PurePath(spelling).parts for spelling in spellings]
    depth = 1
    while len({parts[-depth:] for parts in paths}) < len(set(paths)):
        depth += 1
    return [str(PurePath(*parts[-depth:])) for parts in paths]


def _clips_to_show(character: Character, clip: str | None, known: bool) -> list[str]:
    """The opening clip comes first."""
    if clip is not None and not (known and len(character.clips) < 2):
        return [clip_name(character, clip)]
    opening = opening_clip(character, None)
    return sorted(character.clips, key=lambda name: name != opening)


def _clips_to_check(character: Character, names: Sequence[str], check: bool | None) -> list[str]:
    if character.humanoid is None or check is False:
        return []
    if check or not names:
        return list(names)
    seconds = character.clips[names[0]].duration_s
    if seconds > CHECKED_S:
        warn(
            f"{character.name}: its clip lasts {seconds:.0f} s, so it is unchecked; add "
            f"{arg('check', True)}"
        )
        return []
    return [names[0]]


def _scene_findings(scene: Scene, check: bool | None) -> list[Mark] | None:
    """Those of its humanoids, and of what passes between them."""
    cast = {name: each for name, each in scene.cast.items() if each.humanoid is not None}
    playing = [each for each in cast.values() if len(each.clips)]
    if not playing or not all(_clips_to_check(each, [clip_name(each)], check) for each in playing):
        return None
    from jostle._judge.check.scene import (
        check_scene,  # slow to import, and --no-check needs none of it
    )
    from jostle._show.viewer.notes import marks_of

    try:
        return marks_of(check_scene(replace(scene, cast=cast)).findings)
    except JostleError as error:
        warn(f"{error}; the scene is shown unchecked")
        return None


def _findings(character: Character, clip: str) -> list[Mark] | None:
    from jostle._judge.check.clips import check  # slow to import, and --no-check needs none of it
    from jostle._show.viewer.notes import marks_of

    try:
        return marks_of(check(character, clip=clip).findings)
    except JostleError as error:
        warn(f"{error}; clip {clip!r} is shown unchecked")
        return None

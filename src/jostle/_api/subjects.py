"""What `check`, `inspect`, `render` and `view` take: a file, a built-in, or any result."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeAlias, cast

from jostle._core.character import Character
from jostle._core.errors import JostleError, arg, warn
from jostle._core.mesh_patterns import matches
from jostle._core.scene import Scene
from jostle._io.atomic import FilePath
from jostle._io.members import file_and_member


class WithCharacter(Protocol):
    """Such as a `Retargeted`, a `RetargetedClips`, a `Wrinkled` or a `Calibration`."""

    @property
    def character(self) -> Character: ...


class WithScene(Protocol):
    """Such as a `Staged` or a `Fixed`."""

    @property
    def scene(self) -> Scene: ...


Value: TypeAlias = Character | Scene | WithCharacter | WithScene
Subject: TypeAlias = FilePath | Value


def held(value: Value) -> Character | Scene:
    """The character or the scene that a result is about, with the result's props."""
    if isinstance(value, Character | Scene):
        return value
    scene = getattr(value, "scene", None)
    return scene if isinstance(scene, Scene) else with_its_props(cast(WithCharacter, value))


def with_its_props(result: WithCharacter) -> Character:
    props = getattr(result, "props", None)
    return replace(result.character, props=dict(props)) if props else result.character


def given(subject: Subject) -> str | Character | Scene:
    """A file's name as it was written, or what is loaded already."""
    return os.fspath(subject) if isinstance(subject, str | os.PathLike) else held(subject)


def name_of(subject: str | Character | Scene) -> str:
    return subject if isinstance(subject, str) else subject.name


def listed(values: Any) -> list[Any]:
    """An option that a command lets you repeat takes one value, or a list of them."""
    if values is None:
        return []
    is_list = isinstance(values, Collection) and not isinstance(values, str)
    return list(values) if is_list else [values]


def files_of(subjects: Iterable[object]) -> list[Path]:
    """The files that will be read, without the names of their members."""
    return [file_and_member(each)[0] for each in subjects if isinstance(each, str | os.PathLike)]


def one_take(subjects: Sequence[str | Character | Scene]) -> list[str]:
    """Files that are to share a floor. What was loaded apart has lost the means to."""
    for each in subjects:
        if not isinstance(each, str):
            raise JostleError(
                f"{each.name}: only files can be joined as one take; give the files, or one Scene, "
                "as jostle.load_scene returns"
            )
    return list(map(name_of, subjects))


def playing(scene: Scene, patterns: Sequence[str]) -> Scene:
    """Each member with its first clip that matches. One that has none keeps its own."""
    names = list(dict.fromkeys(name for each in scene.cast.values() for name in each.clips))
    for pattern in patterns:
        if not any(matches(name, pattern) for name in names):
            clip = arg("clip")
            remedy = f"choose with {clip}: {', '.join(names)}" if names else f"leave {clip} out"
            raise JostleError(f"{scene.name}: it has no clip {pattern!r}; {remedy}")
    members = dict(scene.cast)
    for name, member in scene.cast.items():
        chosen = [clip for clip in member.clips if any(matches(clip, each) for each in patterns)]
        if len(chosen) > 1:
            warn(f"{member.name}: a scene plays one clip a member, so only {chosen[0]!r} is used")
        if chosen:
            members[name] = replace(member, default_clip=chosen[0])
    return replace(scene, cast=members)

"""What sheets and films have in common: which meshes and clips to show, and sound sizes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar, cast

from jostle._core.character import Character, body_meshes, clip_name
from jostle._core.clip import Clip
from jostle._core.errors import JostleError, arg
from jostle._core.mesh import Mesh
from jostle._core.mesh_patterns import check_named, is_named
from jostle._core.scene import Scene, members
from jostle._show.render.cast import Subject

Shown = TypeVar("Shown", bound=Subject)

_SIDES_PX = range(16, 4097)
_MOST_SAMPLES = 2**25


def is_animated(subject: Subject) -> bool:
    has_clip = any(len(each.clips) for each in members(subject))
    return has_clip or (isinstance(subject, Scene) and subject.duration_s > 0)


def without_props(subject: Shown) -> Shown:
    """To draw what the measures see: no rigid meshes, unless the figure is made of them."""
    return _each(subject, lambda each: replace(each, meshes=body_meshes(each)), lambda *_: False)


def without_meshes(subjects: Sequence[Shown], patterns: Sequence[str]) -> list[Shown]:
    """Leave out the meshes that a pattern names, in any case and with `*` and `?` as wildcards."""
    meshes = [mesh for subject in subjects for each in members(subject) for mesh in each.meshes]
    props = [
        each for subject in subjects if isinstance(subject, Scene) for each in subject.props.items()
    ]
    meshes += [replace(mesh, name=name) for name, prop in props for mesh in prop.meshes]
    check_named(meshes, patterns, arg("hide"), "the files have none, so leave it out")

    def stripped(character: Character) -> Character:
        kept = tuple(m for m in character.meshes if not any(is_named(m, p) for p in patterns))
        if character.meshes and not kept:
            raise JostleError(
                f"{character.name}: {arg('hide')} leaves nothing to draw; hide fewer meshes"
            )
        return replace(character, meshes=kept)

    def is_kept(prop: str, mesh: Mesh) -> bool:
        return not any(is_named(replace(mesh, name=prop), pattern) for pattern in patterns)

    return [_each(subject, stripped, is_kept) for subject in subjects]


def _each(
    subject: Shown, change: Callable[[Character], Character], keeps: Callable[[str, Mesh], bool]
) -> Shown:
    """A prop stays on without its meshes, so that the camera and the length are as they were."""
    shown: Subject = subject
    if isinstance(shown, Character):
        return cast(Shown, change(shown))
    changed = {name: change(each) for name, each in shown.cast.items()}
    props = {
        name: replace(prop, meshes=tuple(mesh for mesh in prop.meshes if keeps(name, mesh)))
        for name, prop in shown.props.items()
    }
    return cast(Shown, replace(shown, cast=changed, props=props))


def clips_of(subjects: Sequence[Subject], name: str | None) -> list[Clip | None]:
    """If some file has the named clip, those with only one clip need not.

    A scene's clips are already chosen, and it is given none.
    """
    known = any(name in each.clips for subject in subjects for each in members(subject))

    def clip_of(subject: Subject) -> Clip | None:
        if isinstance(subject, Scene) or not len(subject.clips):
            return None
        return subject.clips[
            clip_name(subject, None if known and len(subject.clips) == 1 else name)
        ]

    return list(map(clip_of, subjects))


def length_of(subject: Subject, clip: Clip | None) -> float | None:
    """In seconds. None for a character at rest."""
    playing = subject if isinstance(subject, Scene) else clip
    return None if playing is None else playing.duration_s


def best_aspect(subjects: Sequence[Subject]) -> float:
    """Width over height of a panel that holds them standing, and any set around them."""
    if any(isinstance(each, Scene) and (each.props or len(each.cast) > 2) for each in subjects):
        return 16 / 9
    return 1.1 if any(len(members(subject)) > 1 for subject in subjects) else 0.6


def cell_size(subjects: Sequence[Subject]) -> tuple[int, int]:
    """The usual size of one picture of a sheet."""
    aspect = best_aspect(subjects)
    return (640, 360) if aspect > 1.5 else (420, 420) if aspect > 1 else (320, 420)


def span_of(duration_s: float, start_s: float, end_s: float | None) -> tuple[float, float]:
    """The times to show from and to. An end past the clip's is the clip's."""
    if not 0 <= start_s <= duration_s:
        raise JostleError(
            f"{start_s:g} s is outside the animation; give a time from 0 to {duration_s:.2f} s"
        )
    if end_s is not None and not end_s > start_s:
        raise JostleError(f"{arg('end', end_s)} is not after {arg('start', start_s)}; raise it")
    return start_s, duration_s if end_s is None else min(end_s, duration_s)


def labels_of(subjects: Sequence[Subject], labels: Sequence[str] | None) -> list[str]:
    """One line for each subject: its name, unless labels are given."""
    if labels is not None and len(labels) != len(subjects):
        raise JostleError(
            f"there are {len(labels)} labels for {len(subjects)} files; give one for each file"
        )
    return [" ".join(text.split()) for text in labels or [each.name for each in subjects]]


def check_view(size: tuple[int, int], angle_deg: float | None, elevation_deg: float | None) -> None:
    if size[0] not in _SIDES_PX or size[1] not in _SIDES_PX:
        raise JostleError(
            f"a picture of {size[0]}x{size[1]} pixels is out of range; "
            f"give sides from {_SIDES_PX[0]} to {_SIDES_PX[-1]}"
        )
    if angle_deg is not None and not math.isfinite(angle_deg):
        raise JostleError(f"{arg('angle', angle_deg)} is no direction; give a number of degrees")
    if elevation_deg is not None and not 0 <= elevation_deg <= 90:
        raise JostleError(
            f"{arg('elevation', elevation_deg)} is out of range; give 0 to 90 degrees"
        )


def still_samples(size: tuple[int, int]) -> int:
    """Samples a pixel for a picture that is looked at for long. A huge one needs fewer."""
    return 8 if 8 * size[0] * size[1] <= _MOST_SAMPLES else 4

"""What sheets and films have in common: which meshes and clips to show, and sound sizes."""

import math
from collections.abc import Sequence
from dataclasses import replace

from jostle._errors import JostleError
from jostle._rig.character import Character, body_meshes, clip_name
from jostle._rig.clip import Clip
from jostle._rig.meshes_named import is_named

ANGLE_DEG = 20.0
ELEVATION_DEG = 12.0
_SIDES_PX = range(16, 4097)
_MOST_SAMPLES = 2**25


def without_props(character: Character) -> Character:
    """To draw what the measures see: no rigid meshes, unless the figure is made of them."""
    return replace(character, meshes=body_meshes(character))


def without_meshes(characters: Sequence[Character], patterns: Sequence[str]) -> list[Character]:
    """Leave out the meshes that a pattern names, in any case and with `*` and `?` as wildcards."""

    meshes = [mesh for character in characters for mesh in character.meshes]
    for pattern in patterns:
        if not any(is_named(mesh, pattern) for mesh in meshes):
            names = ", ".join(dict.fromkeys(mesh.name for mesh in meshes))
            remedy = f"choose from {names}" if meshes else "the files have none, so leave it out"
            raise JostleError(f"--hide {pattern!r} names no mesh; {remedy}")
    results = []
    for character in characters:
        kept = tuple(m for m in character.meshes if not any(is_named(m, p) for p in patterns))
        if character.meshes and not kept:
            raise JostleError(f"{character.name}: --hide leaves nothing to draw; hide fewer meshes")
        results.append(replace(character, meshes=kept))
    return results


def clips_of(characters: Sequence[Character], name: str | None) -> list[Clip | None]:
    """If some file has the named clip, those with only one clip need not."""
    known = any(name in character.clips for character in characters)
    return [
        each.clips[clip_name(each, None if known and len(each.clips) == 1 else name)]
        if len(each.clips)
        else None
        for each in characters
    ]


def span_of(duration_s: float, start_s: float, end_s: float | None) -> tuple[float, float]:
    """The times to show from and to. An end past the clip's is the clip's."""
    if not 0 <= start_s <= duration_s:
        raise JostleError(
            f"{start_s:g} s is outside the animation; give a time from 0 to {duration_s:.2f} s"
        )
    if end_s is not None and not end_s > start_s:
        raise JostleError(f"--end {end_s:g} is not after --start {start_s:g}; raise it")
    return start_s, duration_s if end_s is None else min(end_s, duration_s)


def labels_of(characters: Sequence[Character], labels: Sequence[str] | None) -> list[str]:
    """One line for each character: its name, unless labels are given."""
    if labels is not None and len(labels) != len(characters):
        raise JostleError(
            f"there are {len(labels)} labels for {len(characters)} files; give one for each file"
        )
    return [" ".join(text.split()) for text in labels or [each.name for each in characters]]


def check_view(size: tuple[int, int], angle_deg: float, elevation_deg: float) -> None:
    if size[0] not in _SIDES_PX or size[1] not in _SIDES_PX:
        raise JostleError(
            f"a picture of {size[0]}x{size[1]} pixels is out of range; "
            f"give sides from {_SIDES_PX[0]} to {_SIDES_PX[-1]}"
        )
    if not math.isfinite(angle_deg):
        raise JostleError(f"--angle {angle_deg} is no direction; give a number of degrees")
    if not 0 <= elevation_deg <= 90:
        raise JostleError(f"--elevation {elevation_deg:g} is out of range; give 0 to 90 degrees")


def still_samples(size: tuple[int, int]) -> int:
    """Samples a pixel for a picture that is looked at for long. A huge one needs fewer."""
    return 8 if 8 * size[0] * size[1] <= _MOST_SAMPLES else 4

"""Whole characters resized, turned, or given another clip, without decoding their clips."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.lazy import Lazy
from jostle._core.names import free_name
from jostle._core.skeleton import Pose


class LazyClips(Lazy[str, Clip]):
    """Clips by name, each built on first use."""

    added: tuple[str, ...] = ()
    """Those that were put on the character after it was loaded."""


def with_clip(character: Character, name: str, clip: Clip) -> Character:
    """The character with this clip last and as its default, renamed if the name is taken."""
    return with_clips(character, {free_name(name, character.clips): clip})


def with_clips(character: Character, new: Mapping[str, Clip]) -> Character:
    """The character with these clips added or exchanged, and the last as its default."""
    others = character.clips
    clips = LazyClips([*others, *new], lambda name: new[name] if name in new else others[name])
    clips.added = tuple(dict.fromkeys([*added_names(character), *new]))
    return replace(character, clips=clips, default_clip=[*new][-1])


def added_names(character: Character) -> tuple[str, ...]:
    """The clips that `with_clip` and `with_clips` have put on a character."""
    return character.clips.added if isinstance(character.clips, LazyClips) else ()


def transformed(
    character: Character,
    *,
    scale: float = 1.0,
    turn: Floats = quat.IDENTITY,
    shift: ArrayLike = 0.0,
) -> Character:
    """The character scaled about the origin, then turned, then shifted, in every pose.

    The roots take the turn and the shift, so every joint keeps its own axes. A humanoid's
    T-pose is only scaled, since it is upright over the origin by definition.
    """
    skeleton, clips, humanoid = character.skeleton, character.clips, character.humanoid
    is_root = skeleton.parents < 0

    def placed(translations: Floats, roots: Bools) -> Floats:
        result = translations * float(scale)
        result[..., roots, :] = quat.rotate(turn, result[..., roots, :]) + np.asarray(shift)
        return result

    def turned(rotations: Floats, roots: Bools) -> Floats:
        if np.array_equal(turn, quat.IDENTITY):
            return rotations
        result = rotations.copy()
        result[..., roots, :] = quat.multiply(turn, rotations[..., roots, :])
        return result

    def make(name: str) -> Clip:
        clip = clips[name]
        return replace(
            clip,
            rotations=turned(clip.rotations, is_root[clip.rotated]),
            translations=placed(clip.translations, is_root[clip.moved]),
        )

    rest = Pose(
        placed(skeleton.rest.translations, is_root), turned(skeleton.rest.rotations, is_root)
    )
    rows = np.array([[scale], [scale], [scale], [1.0]])
    if humanoid is not None:
        humanoid = replace(
            humanoid,
            tpose=replace(humanoid.tpose, translations=humanoid.tpose.translations * scale),
            height_m=humanoid.height_m * scale,
            tips={role: tip * scale for role, tip in humanoid.tips.items()},
        )
    return replace(
        character,
        skeleton=replace(skeleton, rest=rest),
        meshes=tuple(replace(m, inverse_binds=m.inverse_binds * rows) for m in character.meshes),
        clips=LazyClips(clips, make),
        humanoid=humanoid,
    )

"""What every format asks of a clip."""

import numpy as np

from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.errors import FormatError


def check_clip(character: Character, name: str) -> Clip:
    """The clip, or an error if no file could hold it."""
    clip, place = character.clips[name], f"{character.name}: clip {name!r}"
    if clip.frames == 0 or not 0 < clip.fps < np.inf:
        raise FormatError(
            f"{place}: it has {clip.frames} frames at {clip.fps} fps; it needs a frame and a rate"
        )
    lengths = np.einsum("fja,fja->fj", clip.rotations, clip.rotations)
    for joints, is_sound in (
        (clip.rotated, np.isfinite(lengths) & (lengths > 1e-12)),
        (clip.moved, np.isfinite(clip.translations).all(axis=-1)),
    ):
        if not is_sound.all():
            frame, slot = np.argwhere(~is_sound)[0]
            raise FormatError(
                f"{place}: joint {character.skeleton.names[joints[slot]]!r} has a NaN, infinite "
                f"or all-zero key at frame {frame}; correct the clip before saving it"
            )
    shape = (clip.frames, len(clip.morphed))
    if clip.morphed and not (clip.weights.shape == shape and np.isfinite(clip.weights).all()):
        raise FormatError(
            f"{place}: its morph weights are not {shape[0]} by {shape[1]} finite numbers; "
            "correct the clip before saving it"
        )
    return clip

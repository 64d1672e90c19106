"""Putting a take on the floor, moment by moment. docs/retargeting.md gives the method."""

from dataclasses import replace

import numpy as np

from jostle._body.floor import floor_height, guessed_undersides
from jostle._rig.arrays import Floats, Ints
from jostle._rig.carriage import with_world_track, world_track
from jostle._rig.character import Character, humanoid_of
from jostle._rig.clip import Clip, poses
from jostle._rig.series import smoothed

_GLANCE_HZ = 5.0
_SAMPLE_HZ = 24.0
_ROUNDING_S = 0.03
_OFF_FLOOR_H = 0.025


def grounded(character: Character, clip: Clip) -> tuple[Clip, float]:
    """The clip with the body resting on its floor, and that floor's world y.

    A clip that needs nothing, or whose floor a map states, is returned as it is.
    """
    floor_m, humanoid = floor_height(character, clip), humanoid_of(character)
    if humanoid.floor_m is not None:
        return clip, floor_m
    error_m = root_error_m(character, clip, floor_m)
    if not error_m.any():
        return clip, floor_m
    from jostle._body.grounding.limbs import swung_clear

    hips = world_track(character.skeleton, clip, humanoid.roles["hips"])
    hips = replace(hips, translations=hips.translations - error_m)
    moved = with_world_track(character.skeleton, clip, humanoid.roles["hips"], hips)
    return swung_clear(character, moved, floor_m, error_m[:, 1]), floor_m


def root_error_m(character: Character, clip: Clip, floor_m: float) -> Floats:
    """(frames, 3): how far the body is from where its supports say that it must be."""
    error_m, humanoid = np.zeros((clip.frames, 3)), humanoid_of(character)
    glanced = poses(character.skeleton, clip, _frames(clip, _GLANCE_HZ))
    lowest_m, _ = guessed_undersides(character.skeleton, humanoid, glanced)
    is_off = np.abs(lowest_m - floor_m) > _OFF_FLOOR_H * humanoid.height_m
    if not (is_off[1:] & is_off[:-1]).any():
        return error_m
    # Most takes have left by now, and need not import these.
    from jostle._body.grounding.drift import height_error_h
    from jostle._body.grounding.pinned import is_pinned, pinned_error_h
    from jostle._body.grounding.undersides import undersides_of

    frames = _frames(clip, _SAMPLE_HZ)
    body = undersides_of(character, clip, frames, floor_m)
    if is_pinned(body, is_bare=not character.meshes):
        error_h = pinned_error_h(body)
    else:
        error_h = np.outer(height_error_h(body), [0.0, 1.0, 0.0])
    if error_h.any():
        for axis, curve in enumerate(error_h.T * humanoid.height_m):
            error_m[:, axis] = np.interp(np.arange(clip.frames), frames, curve)
        if len(frames) < clip.frames:
            error_m = smoothed(error_m, _ROUNDING_S * clip.fps)
    return error_m


def _frames(clip: Clip, rate_hz: float) -> Ints:
    """Frames from the first to the last, at about this rate or a little more."""
    count = (clip.frames - 1) // max(int(clip.fps / rate_hz + 0.01), 1) + 1
    return np.rint(np.linspace(0, clip.frames - 1, count)).astype(np.int64)

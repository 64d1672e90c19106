"""Putting a take on the floor, moment by moment. docs/solver.md gives the method."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from jostle._body.floor import floor_height, guessed_undersides
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, poses
from jostle._core.joint_tracks import with_world_track, world_track
from jostle._core.series import interpolated, runs_of, smoothed
from jostle._core.skeleton import Pose

_GLANCE_HZ = 5.0
SAMPLE_HZ = 24.0
_ROUNDING_S = 0.03
_OFF_FLOOR_H = 0.025
# A trunk this level, with the hips higher than this, may lie in the air.
_LEVEL, _LYING_H = 0.5, 0.12
_BORNE = 0.2  # the share of a spell off the floor that has to be explained
_CARRIED_H = 0.4  # between the hips of two people, seen from above


Borne = Callable[[Character, Clip], Bools]
"""Gives the frames in which something that is known, such as a bed or a ramp, bears the body."""


def grounded(character: Character, clip: Clip, borne: Borne | None = None) -> tuple[Clip, float]:
    """The clip with the body resting on its floor, and that floor's world y.

    A clip that needs nothing is returned as it is.
    """
    floor_m = floor_height(character, clip)
    return _corrected(
        character, clip, floor_m, _unborne_m(character, clip, floor_m, borne)
    ), floor_m


def grounded_together(
    characters: Sequence[Character], clips: Sequence[Clip], borne: Borne | None = None
) -> list[Clip]:
    """Likewise for people on y = 0, with the same frames. One who is carried stays up."""
    takes = list(zip(characters, clips, strict=True))
    errors_m = [_unborne_m(*take, 0.0, borne) for take in takes]
    if not any(error_m.any() for error_m in errors_m):
        return list(clips)
    places = np.array([_hips(*take).translations[:, ::2] for take in takes])
    on_floor = np.array([error_m[:, 1] == 0.0 for error_m in errors_m])
    for own, character, error_m in zip(places, characters, errors_m, strict=True):
        reach_m = _CARRIED_H * humanoid_of(character).height_m
        is_held = (on_floor & (np.linalg.norm(places - own, axis=-1) < reach_m)).any(axis=0)
        for start, stop in runs_of(error_m[:, 1] > 0.0):
            if is_held[start:stop].mean() > 0.5 and not error_m[:, ::2].any():
                error_m[start:stop] = 0.0
    return [_corrected(*take, 0.0, each) for take, each in zip(takes, errors_m, strict=True)]


def _unborne_m(character: Character, clip: Clip, floor_m: float, borne: Borne | None) -> Floats:
    """Its `root_error_m`, but for the spells that have a reason."""
    error_m = root_error_m(character, clip, floor_m)
    if borne is not None and error_m.any():
        is_borne = borne(character, clip)
        for start, stop in runs_of(np.asarray(error_m.any(axis=1))):
            error_m[start:stop] *= is_borne[start:stop].mean() < _BORNE
    return error_m


def _hips(character: Character, clip: Clip) -> Pose:
    return world_track(character.skeleton, clip, humanoid_of(character).roles["hips"])


def _corrected(character: Character, clip: Clip, floor_m: float, error_m: Floats) -> Clip:
    if not error_m.any():
        return clip
    from jostle._body.grounding.limbs import swung_clear

    hips = _hips(character, clip)
    hips = replace(hips, translations=hips.translations - error_m)
    moved = with_world_track(character.skeleton, clip, humanoid_of(character).roles["hips"], hips)
    return swung_clear(character, moved, floor_m, error_m[:, 1])


def root_error_m(character: Character, clip: Clip, floor_m: float) -> Floats:
    """(frames, 3): how far the body is from where its supports say that it must be."""
    error_m: Floats = np.zeros((clip.frames, 3))
    humanoid = humanoid_of(character)
    if humanoid.legless:  # it has no supports to go by
        return error_m
    glances = frames_at(clip, _GLANCE_HZ)
    glanced = poses(character.skeleton, clip, glances)
    lowest_m, _ = guessed_undersides(character.skeleton, humanoid, glanced)
    is_off = np.abs(lowest_m - floor_m) > _OFF_FLOOR_H * humanoid.height_m
    some = replace(clip, rotations=clip.rotations[glances], translations=clip.translations[glances])
    hips = _hips(character, some).translations
    head = world_track(character.skeleton, some, humanoid.roles["head"]).translations
    is_level = np.abs(quat.unit(head - hips)[:, 1]) < _LEVEL
    is_off |= is_level & (hips[:, 1] - floor_m > _LYING_H * humanoid.height_m)
    if not (is_off[1:] & is_off[:-1]).any():
        return error_m
    # Most takes have left by now, and need not import these.
    from jostle._body.grounding.drift import height_error_h
    from jostle._body.grounding.lying import lying_error_h
    from jostle._body.grounding.pinned import is_pinned, pinned_error_h
    from jostle._body.grounding.undersides import undersides_of

    frames = frames_at(clip, SAMPLE_HZ)
    body = undersides_of(character, clip, frames, floor_m)
    if is_pinned(body, is_bare=not character.meshes):
        error_h = pinned_error_h(body)
    else:
        heights_h = height_error_h(body, is_floor_known=humanoid.floor_m is not None)
        error_h = np.outer(heights_h, [0.0, 1.0, 0.0])
    error_h[:, 1] += lying_error_h(body, error_h[:, 1])
    if not error_h.any():
        return error_m
    error_m = interpolated(np.arange(clip.frames), frames, error_h * humanoid.height_m)
    return smoothed(error_m, _ROUNDING_S * clip.fps) if len(frames) < clip.frames else error_m


def frames_at(clip: Clip, rate_hz: float) -> Ints:
    """Frames from the first to the last, at about this rate or a little more."""
    count = (clip.frames - 1) // max(int(clip.fps / rate_hz + 0.01), 1) + 1
    return np.rint(np.linspace(0, clip.frames - 1, count)).astype(np.int64)

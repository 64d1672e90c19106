"""Root motion: a clip's travel over the floor, told apart from its sway."""

from dataclasses import replace

import numpy as np

from jostle._contact.loop_detection import LEVEL, Cycle, find_cycle
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip
from jostle._core.errors import JostleError, arg
from jostle._core.joint_tracks import relative, with_world_track, world_track
from jostle._core.series import smoothed, windows
from jostle._core.skeleton import Pose, forward_kinematics, lineage

# Our own limits; lengths are in body heights.
_ON_THE_SPOT = 0.1
_AT_ORIGIN = 0.35
_KICK_S = 0.6  # a foot that is back within this time has not gone anywhere
_SMOOTH_S = 0.25


def in_place(character: Character, clip: Clip, cycle: Cycle | None) -> Clip:
    """The clip without its travel, which it keeps in `travel_m`."""
    path = _path(character, clip, cycle)
    return replace(_less(character, clip, path), travel_m=path[:, ::2])


def on_root_bone(character: Character, clip: Clip, cycle: Cycle | None) -> Clip:
    """The same motion in the world, with its travel on the root bone and its sway on the hips."""
    skeleton, root, path = character.skeleton, root_bone(character), _path(character, clip, cycle)
    clip, rest = _less(character, clip, path), forward_kinematics(skeleton, skeleton.rest)
    world = Pose(rest.translations[root] + path, rest.rotations[root])
    parent = int(skeleton.parents[root])
    moves = (world if parent < 0 else relative(rest[parent], world)).translations
    translations = np.concatenate([clip.translations, moves[:, None]], axis=1, dtype=np.float32)
    return replace(clip, moved=np.append(clip.moved, root), translations=translations)


def root_bone(character: Character) -> int:
    """The nearest joint above the hips that is called a root, or else their parent."""
    above = lineage(character.skeleton, humanoid_of(character).roles["hips"])[1:]
    if not above:
        raise JostleError(
            f"{character.name}: it has no bone above its hips to carry the travel; add one, or "
            f"use {arg('root_motion', 'keep')} or {arg('root_motion', 'in-place')}"
        )
    return next((j for j in above if "root" in character.skeleton.names[j].lower()), above[0])


def keeps_pace(character: Character, path_m: Floats) -> bool:
    """Whether a (frames, axes) path is a straight line at one speed, give or take a body's sway."""
    line = np.linspace(path_m[0], path_m[-1], len(path_m))
    away_m = np.linalg.norm(path_m - line, axis=1).max()
    return bool(away_m < _ON_THE_SPOT * humanoid_of(character).height_m)


def with_travel(character: Character, clip: Clip) -> Clip:
    """An in-place clip as it looks once a game moves it by its `travel_m`."""
    assert clip.travel_m is not None
    path = np.insert(clip.travel_m, 1, 0.0, axis=1)
    return replace(_less(character, clip, -path), travel_m=None)


def _less(character: Character, clip: Clip, path: Floats) -> Clip:
    hips = humanoid_of(character).roles["hips"]
    world = world_track(character.skeleton, clip, hips)
    world = replace(world, translations=world.translations - path)
    return with_world_track(character.skeleton, clip, hips, world)


def _path(character: Character, clip: Clip, cycle: Cycle | None) -> Floats:
    """(frames, 3) on the floor. It follows the feet, so a body that only leans has no travel."""
    humanoid = humanoid_of(character)
    hips, *feet = (
        world_track(character.skeleton, clip, humanoid.roles[role]).translations * LEVEL
        for role in ("hips", "leftFoot", "rightFoot")
    )
    # A loop that sets off and stops again would skate at one speed.
    is_steady = cycle is not None and (not cycle.shift_m.any() or keeps_pace(character, hips))
    if cycle is None or cycle.turn_rad or not is_steady:
        left, right = (_without_kicks(foot, clip.fps) for foot in feet)
        path = smoothed((left + right) / 2, _SMOOTH_S * clip.fps)
        path *= np.linalg.norm(path - path[0], axis=1).max() > _ON_THE_SPOT * humanoid.height_m
        path = path - path[0]
        if cycle is not None and not cycle.turn_rad:
            path += np.linspace(0.0, hips[-1] - hips[0] - path[-1], clip.frames)
    else:
        shift_m = hips[-1] - hips[0]
        if not cycle.repeats_first:
            ours = find_cycle(character, clip)
            shift_m = shift_m if ours is None else ours.shift_m
        shift_m = shift_m * cycle.shift_m.any()
        path = np.arange(clip.frames)[:, None] / max(cycle.period(clip), 1) * shift_m
    # Clips that were made about the origin must stay in register with each other.
    start = (feet[0][0] + feet[1][0]) / 2
    away = min(np.linalg.norm(start), np.linalg.norm(hips[0])) > _AT_ORIGIN * humanoid.height_m
    return np.asarray(path + start * away)


def _without_kicks(path: Floats, fps: float) -> Floats:
    blocks = np.array_split(windows(path, round(_KICK_S * fps)), len(path) // 2048 + 1)
    return np.concatenate([np.median(block, axis=-1) for block in blocks])

"""Root motion: a clip's travel and turning over the ground, told apart from its sway."""

from dataclasses import replace

import numpy as np

from jostle._contact.footfalls import LowerBody, ground_levels_m, lower_body, since_tpose
from jostle._contact.heading import headings_rad, twist_rad, wrapped
from jostle._contact.loop_detection import LEVEL, Cycle, find_cycle, yaw
from jostle._contact.loops import unrolled
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, sliced
from jostle._core.joint_tracks import (
    at_rest,
    relative,
    with_local_tracks,
    world_track,
)
from jostle._core.series import smoothed, windows
from jostle._core.skeleton import Pose, forward_kinematics, lineage, subtree

# Our own limits; lengths are in body heights.
_ON_THE_SPOT = 0.1
_AT_ORIGIN = 0.35
_KICK_S = 0.6  # a foot that is back within this time has not gone anywhere
_PIVOT_S = 0.4
_SMOOTH_S = 0.25
_SWAY_RAD, _TURN_RAD = np.radians([20.0, 30.0])
_STANCE_RAD = np.radians(60.0)  # a fighter stands this far round, and still faces ahead


def in_place(character: Character, clip: Clip, cycle: Cycle | None) -> Clip:
    """The clip without its travel, which it keeps in `travel_m`. It still turns."""
    path = _path(character, clip, cycle)
    return replace(_less(character, clip, path), travel_m=path[:, ::2])


def on_root_bone(character: Character, root: int, clip: Clip, cycle: Cycle | None) -> Clip:
    """The same motion in the world, with travel and turning on the root and sway on the hips."""
    skeleton, hips = character.skeleton, humanoid_of(character).roles["hips"]
    line, world = lineage(skeleton, hips), _root_track(character, root, clip, cycle)
    still = at_rest(clip, line)
    carried = with_local_tracks(still, {root: _local(character, still, root, world)})
    moving = {*clip.rotated.tolist(), *clip.moved.tolist(), root}
    tracks = {
        joint: _local(character, carried, joint, world_track(skeleton, clip, joint))
        for joint in (hips, *_beside(character, moving))
    }
    return with_local_tracks(carried, tracks)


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
    """Whatever travels beside the hips, such as a weapon's own bone, stays with them."""
    skeleton, hips = character.skeleton, humanoid_of(character).roles["hips"]
    line, moving = lineage(skeleton, hips), {*clip.rotated.tolist(), *clip.moved.tolist()}
    joints, still = [hips, *_beside(character, moving)], at_rest(clip, line)
    is_taken = np.any([subtree(skeleton, joint) for joint in joints], axis=0)
    for joint in sorted(set(clip.moved.tolist()).difference(line)):
        if not is_taken[joint]:
            joints.append(joint)
            is_taken |= subtree(skeleton, joint)
    tracks = {}
    for joint in joints:
        world = world_track(skeleton, clip, joint)
        world = replace(world, translations=world.translations - path)
        tracks[joint] = _local(character, still, joint, world)
    return with_local_tracks(still, tracks)


def _beside(character: Character, moving: set[int]) -> list[int]:
    """The joints that one of these carries along with the hips, but that are not below those."""
    skeleton = character.skeleton
    line = lineage(skeleton, humanoid_of(character).roles["hips"])
    carriers = [joint for i, joint in enumerate(line) if i and not moving.isdisjoint(line[i:])]
    bound = {joint for mesh in character.meshes for joint in mesh.bind_joints.tolist()}
    # A skinned mesh's own node has no say in where it is drawn, and must not be animated.
    skinned = {mesh.name for mesh in character.meshes if not mesh.rigid}
    return [
        joint
        for joint in np.flatnonzero(np.isin(skeleton.parents, carriers)).tolist()
        if joint not in line
        and (skeleton.names[joint] not in skinned or joint in bound or joint in skeleton.parents)
    ]


def _local(character: Character, clip: Clip, joint: int, world: Pose) -> Pose:
    parent = int(character.skeleton.parents[joint])
    return world if parent < 0 else relative(world_track(character.skeleton, clip, parent), world)


def _root_track(character: Character, root: int, clip: Clip, cycle: Cycle | None) -> Pose:
    """(frames,) in the world."""
    rest = forward_kinematics(character.skeleton, character.skeleton.rest)[root]
    places, yaws = root_path(character, clip, cycle, rest.translations * LEVEL)
    places[:, 1] += rest.translations[1]
    return Pose(places, quat.multiply(yaw(yaws), rest.rotations))


def root_path(
    character: Character, clip: Clip, cycle: Cycle | None, home: Floats | None = None
) -> tuple[Floats, Floats]:
    """(frames, 3) places on the ground and (frames,) headings: travel and turning, with no sway.

    A loop's ends one round on from where it starts, exactly. `home` is the root's place at rest.
    """
    humanoid, frames = humanoid_of(character), clip.frames
    path, whole = _path(character, clip, cycle), clip
    if cycle is not None and not cycle.repeats_first:
        ours = find_cycle(character, clip) or cycle
        ours = replace(cycle, shift_m=ours.shift_m)
        whole = unrolled(character, clip, ours, np.arange(frames + 1))
    body = lower_body(character, whole)
    hips, (start, is_away) = body.hips.translations * LEVEL, _start(body)
    headings = smoothed(
        _without_kicks(headings_rad(body), _PIVOT_S * clip.fps), _SMOOTH_S * clip.fps
    )
    turns, is_steady = _turns(headings - headings[0], cycle)
    facing = _facing(character, clip, headings - turns, None if turns.any() else path, is_away)

    places = path
    if home is not None and np.linalg.norm(home) < _ON_THE_SPOT * humanoid.height_m:
        places = path + home
    if turns.any():
        # It keeps its place under a body that travels and turns, unless it would swing far round.
        offset, travels = places[0] - start, np.ptp(path, axis=0).any()
        offset *= np.linalg.norm(offset) < _ON_THE_SPOT * humanoid.height_m
        places = start + path - path[0] + quat.rotate(yaw(turns[:frames] * travels), offset)
        if cycle is not None:
            places = _closed(character, places, hips, turns, is_steady=is_steady)
    places[:, 1] = _heights_m(body, cycle)[:frames]
    return places, facing + turns[:frames]


def _turns(measured: Floats, cycle: Cycle | None) -> tuple[Floats, bool]:
    """Each frame's turn since the first, and whether that is at one rate."""
    if cycle is None:
        return measured * (np.ptp(measured) > _TURN_RAD), False
    laps = round((measured[-1] - cycle.turn_rad) / (2 * np.pi))
    even = np.linspace(0.0, cycle.turn_rad + 2 * np.pi * laps, len(measured))
    closed = measured + np.linspace(0.0, even[-1] - measured[-1], len(measured))
    if np.abs(closed - even).max() < (_SWAY_RAD / 2 if even[-1] else _STANCE_RAD):
        return even, True
    return closed, False


def _facing(
    character: Character, clip: Clip, headings: Floats, path: Floats | None, is_away: bool
) -> float:
    """Where the root points at first. `headings` are without the turns, and `path` has none."""
    heading = float(wrapped(float(np.mean(headings))))
    if not is_away:  # made about the origin: a guard or a strafe has its hips round, not its head
        head = since_tpose(
            character, sliced(clip, slice(1)), [humanoid_of(character).roles["head"]]
        )
        if abs(heading) < _STANCE_RAD or abs(twist_rad(head[1].rotations[0, 0])) < _STANCE_RAD / 2:
            return 0.0
    if path is not None and (way := path[-1] - path[0]).any():
        # So that a straight walk goes dead ahead, and a strafe dead sideways.
        askew = float(wrapped(4 * (np.arctan2(way[0], way[2]) - heading))) / 4
        if abs(askew) < _SWAY_RAD:
            return heading + askew
    return heading if abs(heading) > _SWAY_RAD else 0.0


def _closed(
    character: Character, places: Floats, hips: Floats, turns: Floats, *, is_steady: bool
) -> Floats:
    """A turning loop's path, so that its next round begins where the hips' does."""
    frames, whole_turn = len(places), yaw(turns[-1])
    way = hips[-1] + quat.rotate(whole_turn, places[0] - hips[0]) - places[0]
    if is_steady and abs(wrapped(turns[-1])) > 1e-6:
        # One speed and one rate of turning make an arc.
        share = np.expm1(1j * turns) / np.expm1(1j * turns[-1])
        arc = places[0] + quat.rotate(yaw(np.angle(share)), way) * np.abs(share)[:, None]
        away_m = np.linalg.norm(arc[:frames] - places, axis=1).max()
        if away_m < _ON_THE_SPOT * humanoid_of(character).height_m:
            return np.asarray(arc[:frames])
    end = places[-1] if frames == len(turns) else 2 * places[-1] - places[-2]
    return np.asarray(places + np.linspace(0.0, places[0] + way - end, len(turns))[:frames])


def _heights_m(body: LowerBody, cycle: Cycle | None) -> Floats:
    heights = smoothed(ground_levels_m(body), _SMOOTH_S * body.fps)
    if cycle is not None:
        heights -= np.linspace(0.0, heights[-1] - heights[0], len(heights))
    return heights


def _start(body: LowerBody) -> tuple[Floats, bool]:
    """Where on the floor the body stands at first, and whether that is away from the origin."""
    start = body.feet.translations[:, 0].mean(axis=0) * LEVEL
    away_m = min(np.linalg.norm(start), np.linalg.norm(body.hips.translations[0] * LEVEL))
    return start, bool(away_m > _AT_ORIGIN * body.height_m)


def _path(character: Character, clip: Clip, cycle: Cycle | None) -> Floats:
    """(frames, 3) on the floor. It follows the feet, so a body that only leans has no travel."""
    humanoid, body = humanoid_of(character), lower_body(character, clip)
    hips, feet = body.hips.translations * LEVEL, body.feet.translations * LEVEL
    # A loop that sets off and stops again would skate at one speed.
    is_steady = cycle is not None and (not cycle.shift_m.any() or keeps_pace(character, hips))
    if cycle is None or cycle.turn_rad or not is_steady:
        left, right = (_without_kicks(foot, _KICK_S * clip.fps) for foot in feet)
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
    start, away = _start(body)
    return np.asarray(path + start * away)


def _without_kicks(path: Floats, frames: float) -> Floats:
    blocks = np.array_split(windows(path, round(frames)), len(path) // 2048 + 1)
    return np.concatenate([np.median(block, axis=-1) for block in blocks])

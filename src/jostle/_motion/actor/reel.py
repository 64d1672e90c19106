"""A clip on a character as tables for compiled code, and its pose at any time and place."""

import cmath
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from jostle._body import armature as slots
from jostle._contact.fit_cache import fit_of
from jostle._contact.loop_detection import find_cycle
from jostle._contact.loops import unrolled
from jostle._contact.root_motion import root_path
from jostle._core import quat as quats
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character
from jostle._core.clip import Clip
from jostle._core.compiled import realtime, routine
from jostle._core.following import inherited
from jostle._core.limbs import Posed, in_world, towards
from jostle._core.series import smoothed
from jostle._core.skeleton import Pose, forward_kinematics, lineage
from jostle._core.vec import (
    UP,
    Quat,
    Record,
    Vec,
    add,
    along,
    from_rotvec,
    inverse,
    multiply,
    put,
    quat,
    rotate,
    sub,
    twist_angle,
    vec,
)
from jostle._motion.actor.blend import LIMB, plan_limb
from jostle._motion.actor.figure import at_most, clamp, floor_of, way, wrapped
from jostle._motion.actor.momentum import masses_of
from jostle._motion.actor.morphs import Morphs

LOWER, TRUNK, HEAD, LEFT_ARM, RIGHT_ARM = range(5)
"""The groups of joints, each of which shows either the clip or the figure."""
JOINT = np.dtype(
    [
        ("rest_turn", "f8", (1, 4)),
        ("rest_at", "f8", (1, 3)),
        ("home_turn", "f8", (1, 4)),  # where it is left by a solver that does not move it
        ("home_at", "f8", (1, 3)),
        ("above_turn", "f8", (1, 4)),  # its parent at rest, in the world
        ("above_at", "f8", (1, 3)),
        ("group", "i8"),
        ("is_solved", "?"),
        ("is_root", "?"),  # above the hips
        ("is_top", "?"),  # not so, but its parent is, or it has none
    ],
    align=True,
)
RIG = np.dtype(
    [
        ("size", "f8"),
        ("hips", "i8"),
        ("legs", np.dtype(LIMB, align=True), 2),
        ("from_tpose", "f8", (1, 4)),  # of the hips
    ],
    align=True,
)
FRAME = np.dtype(
    [
        # On the clip's floor, in the figure's metres and seconds.
        ("root", "c16"),  # which travels and turns, but does not sway
        ("yaw", "f8"),
        ("pelvis", "c16"),
        ("velocity", "c16"),
        ("feet", "c16", 2),  # from the pelvis
        ("feet_velocities", "c16", 2),
        ("heights", "f8", 2),  # of the ankles
        ("is_level", "?"),  # it neither lies nor tumbles
        ("is_down", "?"),  # or upside down, now or in a moment: no other legs would fit
        ("planted", "f8", 2),  # from 0 to 1, in a walk's cycle
        ("haste", "f8"),  # the fastest that a joint is about to turn, in radians a second
    ],
    align=True,
)
CLIP = np.dtype(
    [
        ("fps", "f8"),  # frames in one of the figure's seconds
        ("is_live", "?"),  # its one frame is written anew for each step
        ("loops", "?"),
        ("turn", "f8"),  # from one round to the next
        ("shift", "c16"),
        ("travels", "?"),
        ("swims", "?"),  # or flies: it lies on the spot with its legs going
        ("goes_down", "?"),
        ("rolls", "?"),  # it is down only for a moment, on the spot
        ("gait", "c16"),  # if it is a walk's cycle: its velocity over the ground, from its root
    ],
    align=True,
)
MOVING_M_S = 0.3
_ASTRAY_M, _ASKEW = 0.35, 0.8  # the furthest that the root is from the pelvis
_LYING_M, _TUMBLE_S = 0.4, 1.2  # of the pelvis; and how long it takes to go down
_SOON_S = 0.4


class Reel(NamedTuple):
    """The tracks of a `Clip`. A loop's last frame is its first again."""

    clip: Record
    frames: Record
    rotated: Ints
    rotations: Floats
    moved: Ints
    translations: Floats
    morphed: Ints
    weights: Floats


class Player(NamedTuple):
    """A character's `RIG`, `JOINT`s and `MASS`es, and the pose that a reel is shown in."""

    rig: Record
    joints: Record
    masses: Record
    pose: Posed
    faces: Floats
    """(2, morphs): the weights when the clip last changed, and those last shown."""


def player_for(character: Character, size: float, home: Pose, morphs: Morphs) -> Player:
    skeleton, armature = character.skeleton, fit_of(character, skin=True).armature
    rest, parents, at = skeleton.rest, skeleton.parents, armature.joints
    rig, joints = np.zeros(1, RIG), np.zeros(len(skeleton), JOINT)
    rig["size"], rig["hips"] = size, at[slots.HIPS]
    for side, leg in enumerate(rig[0]["legs"]):
        plan_limb(leg, character, slots.THIGH + slots.LIMB * side, (1.0, 0.0, 0.0))
    rig["from_tpose"] = quats.inverse(armature.tpose.rotations[at[slots.HIPS]])
    above = forward_kinematics(skeleton, rest)[parents]
    above.rotations[parents < 0], above.translations[parents < 0] = quats.IDENTITY, 0.0
    for name, pose in (("rest", rest), ("home", home), ("above", above)):
        joints[f"{name}_turn"][:, 0], joints[f"{name}_at"][:, 0] = pose.rotations, pose.translations
    roots = lineage(skeleton, int(at[slots.HIPS]))[1:]
    joints["is_solved"][at], joints["is_root"][roots] = True, True
    joints["is_top"] = np.isin(parents, [-1, *roots]) & ~joints["is_root"]
    starts = {slots.SPINE: TRUNK, slots.CHEST: TRUNK, slots.NECK: HEAD, slots.HEAD: HEAD}
    for side in range(2):
        starts |= {s + slots.LIMB * side: LEFT_ARM + side for s in (slots.COLLAR, slots.UPPER_ARM)}
        starts[slots.THIGH + slots.LIMB * side] = LOWER
    own = {int(at[slot]): group for slot, group in starts.items() if armature.record["real"][slot]}
    joints["group"] = inherited(character, own, LOWER)
    arrays = (np.array(a, dtype=float, order="C") for a in (rest.rotations, rest.translations))
    posed = Posed(np.ascontiguousarray(parents), *arrays)
    return Player(rig, joints, masses_of(character), posed, np.tile(morphs.rest, (2, 1)))


def live_reel(player: Player, morphs: Morphs) -> Reel:
    joints, info = np.arange(len(player.joints)), np.zeros(1, CLIP)
    info["is_live"] = True
    turns, places, weights = (a[None].astype("f4") for a in (*player.pose[1:], morphs.rest))
    every = np.arange(len(morphs))
    return Reel(info, np.zeros(1, FRAME), joints, turns, joints, places, every, weights)


def reel_of(
    character: Character, clip: Clip, loop: bool | None, player: Player, morphs: Morphs
) -> Reel:
    size, info = float(player.rig["size"][0]), np.zeros(1, CLIP)
    cycle = None if loop is False else find_cycle(character, clip, force=bool(loop) or clip.loops)
    if cycle is not None:
        clip = unrolled(character, clip, cycle, np.arange(cycle.period(clip) + 1))
        cycle = find_cycle(character, clip, force=True) if not cycle.repeats_first else cycle
    frames = np.zeros(clip.frames, FRAME)
    if clip.frames > 2:
        places, frames["yaw"] = root_path(character, clip, cycle)
        frames["root"] = (places[:, 2] + 1j * places[:, 0]) / size
    fps = info["fps"] = clip.fps * size**0.5
    known = [k for k, key in enumerate(clip.morphed) if key in morphs.slots]
    reel = Reel(
        info,
        frames,
        np.array(clip.rotated, dtype=np.int64),
        np.array(clip.rotations, dtype="f4", order="C"),
        np.array(clip.moved, dtype=np.int64),
        np.array(clip.translations, dtype="f4", order="C"),
        np.array([morphs.slots[clip.morphed[k]] for k in known], dtype=np.int64),
        np.array(clip.weights[:, known] if known else np.zeros((clip.frames, 0)), "f4", order="C"),
    )
    _survey(reel, player)
    for rate, value in (("velocity", "pelvis"), ("feet_velocities", "feet")):
        if clip.frames > 2:
            rates = np.gradient(frames[value], axis=0) * fps
            frames[rate] = smoothed(rates.real, 0.03 * fps) + 1j * smoothed(rates.imag, 0.03 * fps)
    info["travels"] = np.abs(frames["root"] - frames["root"][0]).max() > 2 * _ASTRAY_M / 3
    if cycle is not None:
        info["loops"], info["turn"] = True, cycle.turn_rad
        info["shift"] = complex(cycle.shift_m[2], cycle.shift_m[0]) / size
        info["gait"] = 0j if cycle.turn_rad else _ground_velocity(frames, fps)
        is_kicking = np.abs(frames["feet_velocities"]).mean() > MOVING_M_S
        if is_kicking and frames["is_level"].mean() < 0.5 and not info["travels"][0]:
            info["gait"], info["swims"] = 0j, True
    if info["gait"][0]:
        frames["planted"], frames["is_down"] = _planted(frames, info[0]), False
    else:
        _look_ahead(reel, fit_of(character, skin=True).armature.joints[: slots.FINGERS])
    return reel


def _planted(frames: Record, clip: Record) -> Floats:
    carried = clip["gait"] * np.exp(1j * frames["yaw"]) * (not clip["travels"])
    speeds = np.abs(frames["feet_velocities"] + (frames["velocity"] + carried)[:, None])
    return np.asarray(np.interp(speeds / abs(clip["gait"]), (0.35, 0.7), (1.0, 0.0)))


def _look_ahead(reel: Reel, trunk_and_limbs: Ints) -> None:
    """Note where the clip is about to go down, or to move fast."""
    clip, frames = reel.clip[0], reel.frames

    def most_within(values: np.ndarray, span_s: float) -> np.ndarray:
        reach = round(span_s * clip["fps"])
        return np.asarray(sliding_window_view(np.pad(values, (0, reach)), reach + 1).max(axis=1))

    is_down = frames["is_down"] & ~clip["swims"]
    is_brief = is_down.sum() < _TUMBLE_S * clip["fps"] and not is_down[[0, -1]].any()
    clip["goes_down"], clip["rolls"] = is_down.any(), is_brief and not clip["travels"]
    frames["is_down"] = most_within(is_down, _TUMBLE_S)
    turns = reel.rotations[:, np.isin(reel.rotated, trunk_and_limbs)]
    frames["haste"][:-1] = quats.angle_between(turns[:-1], turns[1:]).max(axis=1, initial=0.0)
    frames["haste"] = most_within(frames["haste"], _SOON_S) * clip["fps"]


def _ground_velocity(frames: Record, fps: float) -> complex:
    """Of a loop that travels, or of one whose feet run on the spot. For any other it is 0."""
    velocity = (frames["pelvis"][-1] - frames["pelvis"][0]) * fps / (len(frames) - 1)
    if abs(velocity) < MOVING_M_S:
        heights = np.maximum(frames["heights"][1:], frames["heights"][:-1])
        feet = frames["feet"] + frames["pelvis"][:, None]
        stance = fps * np.diff(feet, axis=0)[heights <= np.quantile(heights, 0.2)]
        flat = np.abs(stance) >= 0.9 * np.median(np.abs(stance))  # not as it lands or leaves
        velocity = -complex(np.median(stance[flat].real), np.median(stance[flat].imag))
    elif (frames["velocity"] / velocity).real.min() < 0.25:  # it sets off and stops again
        return 0j
    return complex(velocity * cmath.rect(abs(velocity) > 0.5 * MOVING_M_S, -frames["yaw"][0]))


@routine
def _frames_about(count: int, frame: float) -> tuple[int, int, float]:
    before = min(max(int(frame), 0), count - 1)
    return before, min(before + 1, count - 1), clamp(frame - before, 0.0, 1.0)


@routine
def show(reel: Reel, frame: float, player: Player) -> None:
    """Put the clip's pose in the player's."""
    (a, b, share), p = _frames_about(len(reel.frames), frame), player.pose
    for j in range(len(player.joints)):
        put(p.turns, j, quat(player.joints[j].rest_turn, 0))
        put(p.places, j, vec(player.joints[j].rest_at, 0))
    for k in range(len(reel.rotated)):
        turn = towards(quat(reel.rotations[a], k), quat(reel.rotations[b], k), share)
        put(p.turns, reel.rotated[k], turn)
    for k in range(len(reel.moved)):
        at = vec(reel.translations[a], k)
        put(p.places, reel.moved[k], along(at, sub(vec(reel.translations[b], k), at), share))


@routine
def show_morphs(reel: Reel, frame: float, weights: Floats) -> None:
    a, b, onward = _frames_about(len(reel.frames), frame)
    for k in range(len(reel.morphed)):
        before = reel.weights[a, k]
        weights[reel.morphed[k]] = before + onward * (reel.weights[b, k] - before)


@routine
def root_at(reel: Reel, frame: float) -> tuple[complex, float, complex]:
    """Its place and its yaw, and the place of the pelvis."""
    a, b, share = _frames_about(len(reel.frames), frame)
    before, after = reel.frames[a], reel.frames[b]
    return (
        before.root + share * (after.root - before.root),
        before.yaw + share * (after.yaw - before.yaw),
        before.pelvis + share * (after.pelvis - before.pelvis),
    )


@routine
def note(row: Record, player: Player) -> None:
    """Fill in the places of a `FRAME` from the pose."""
    rig, p = player.rig[0], player.pose
    left, right = rig.legs[0].joints, rig.legs[1].joints
    sockets = add(in_world(p, left[0])[1], in_world(p, right[0])[1])
    row.pelvis = floor_of(sockets) * (0.5 / rig.size)
    ankles = in_world(p, left[2])[1], in_world(p, right[2])[1]
    for side in range(2):
        row.feet[side] = floor_of(ankles[side]) * (1.0 / rig.size) - row.pelvis
        row.heights[side] = ankles[side][1] / rig.size
    row.root = row.pelvis + at_most(row.root - row.pelvis, _ASTRAY_M)
    hips = multiply(in_world(p, rig.hips)[0], quat(rig.from_tpose, 0))
    upright = rotate(hips, UP)[1]
    row.is_level = upright > 0.5
    row.is_down = upright < (0.5 if sockets[1] < 2.0 * _LYING_M * rig.size else -0.5)
    if row.is_level:
        off = wrapped(twist_angle(hips, UP) - row.yaw)
        row.yaw += off - clamp(off, -_ASKEW, _ASKEW)


@routine
def _is_at_rest(joint: Record, turn: Quat, at: Vec) -> bool:
    off = multiply(inverse(quat(joint.rest_turn, 0)), turn)
    away = sub(at, vec(joint.rest_at, 0))
    return abs(off[0]) + abs(off[1]) + abs(off[2]) + abs(away[0]) + abs(away[2]) < 1e-5


@routine
def put_down(player: Player, origin: complex, yaw: float) -> None:
    """Turn and move the pose on the floor. What is above the hips goes back to its rest."""
    rig, joints, p = player.rig[0], player.joints, player.pose
    spin, shift = (
        from_rotvec((0.0, yaw, 0.0)),
        (origin.imag * rig.size, 0.0, origin.real * rig.size),
    )
    for j in range(len(joints)):
        joint = joints[j]
        if joint.is_top and (
            j == rig.hips or not _is_at_rest(joint, quat(p.turns, j), vec(p.places, j))
        ):
            (turn, at), undo = in_world(p, j), inverse(quat(joint.above_turn, 0))
            put(p.turns, j, multiply(undo, multiply(spin, turn)))
            put(
                p.places, j, rotate(undo, sub(add(shift, rotate(spin, at)), vec(joint.above_at, 0)))
            )
    for j in range(len(joints)):
        if joints[j].is_root:
            put(p.turns, j, quat(joints[j].rest_turn, 0))
            put(p.places, j, vec(joints[j].rest_at, 0))


@routine
def mismatch(row: Record, now: Record, heading: float, is_carried: bool) -> float:
    """Metres by which a frame's feet differ from the actor's `now`, soon and at once."""
    spin, total = way(heading - row.yaw), 0.0
    if not is_carried:
        total = abs(0.25 * (spin * row.velocity - now.velocity)) ** 2
    for side in range(2):
        total += abs(spin * row.feet[side] - now.feet[side]) ** 2
        total += abs(0.12 * (spin * row.feet_velocities[side] - now.feet_velocities[side])) ** 2
    return total**0.5  # type: ignore[no-any-return]


@realtime
def _survey(reel: Reel, player: Player) -> None:
    for frame in range(len(reel.frames)):
        show(reel, float(frame), player)
        note(reel.frames[frame], player)

"""An upper body alone, stood on the legs that it was given: in a clip, or a pose at a time.

Its hips keep one place, over planted feet. The pelvis keeps its pitch and its turn as far as
standing allows, and hands its roll to the spine, so both knees stay straight. Whatever is beyond
that is taken from the whole body at once, which changes no touch. No frame depends on another.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from jostle._body.mapping.findings import ADDED
from jostle._body.roles import SIDES, leg
from jostle._core import quat as quats
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, clip_name, humanoid_of
from jostle._core.clip import poses
from jostle._core.compiled import bound, realtime, routine
from jostle._core.joint_tracks import with_local_tracks, world_track
from jostle._core.limbs import Posed, in_world, set_turn
from jostle._core.series import blocks
from jostle._core.skeleton import Pose, forward_kinematics, lineage
from jostle._core.transform import with_clips
from jostle._core.vec import (
    Quat,
    Record,
    add,
    between,
    fade,
    from_rotvec,
    inverse,
    multiply,
    normalised,
    put,
    quat,
    rotate,
    scale,
    sub,
    unit,
    vec,
)

_TURN, _ROLL, _BOW, _LEAN_BACK = (math.radians(deg) for deg in (30.0, 35.0, 100.0, 35.0))
_KEPT_WHOLE = 0.6  # of each of those
_LETTING_GO = math.radians(110.0)  # from here to a half turn, which looks the same either way round
_APART = 1.35  # the ankles, over the hip joints
_FURTHEST_M = 1e5

_STANCE = np.dtype(
    [
        ("hips", "i8"),
        ("legs", "i8", (2, 3)),
        ("hips_turn", "f8", (1, 4)),  # in the world, in the T-pose
        ("leg_turns", "f8", (6, 4)),
        ("hip_joints", "f8", (2, 3)),  # from between them, likewise
        ("to_hips", "f8", (1, 3)),
        ("leg_m", "f8"),
        ("most_roll", "f8"),
        ("place", "f8", (1, 3)),  # between the hip joints
        ("heading", "f8"),
        ("is_placed", "?"),  # until then the first pose says where, and which way
    ],
    align=True,
)
# The hips, what they hang from, and what hangs from them, as they were last given.
_HELD = np.dtype([("joint", "i8"), ("turn", "f8", (1, 4)), ("at", "f8", (1, 3))], align=True)


def needs_legs(motion: Character, character: Character) -> bool:
    """Whether it has to be stood up. From one upper body to another, the travel is kept."""
    return humanoid_of(motion).legless and not humanoid_of(character).legless


def own_joints(character: Character) -> int:
    """How many joints it has before those that were added last, such as an upper body's legs."""
    names, added = character.skeleton.names, set(ADDED.values())
    return max(joint for joint, name in enumerate(names) if name not in added) + 1


def on_still_legs(motion: Character, name: str, floor_m: float | None = None) -> Character:
    """An upper body with this clip stood where it mostly is.

    With no `floor_m` it keeps its height, so as to reach a desk, and the floor is put under it.
    """
    skeleton, humanoid, clip = motion.skeleton, humanoid_of(motion), motion.clips[name]
    if humanoid.floor_m is not None and _is_stood(motion, name):
        return motion
    stances, held = _planned(motion)
    stance = stances[0]
    hips = world_track(skeleton, clip, humanoid.roles["hips"])
    turns = quats.multiply(hips.rotations, quats.inverse(stance["hips_turn"]))
    place = np.median(hips.translations - quats.rotate(turns, stance["to_hips"]), axis=0)
    left = quats.rotate(turns, [1.0, 0.0, 0.0]).mean(axis=0)
    floor_m = float(place[1] - stance["place"][0, 1]) if floor_m is None else floor_m
    place[1] = floor_m + stance["place"][0, 1]
    stance["place"], stance["heading"] = place, math.atan2(-left[2], left[0])
    stance["is_placed"] = True

    joints = [*held["joint"].tolist(), *stance["legs"].ravel().tolist()]
    stood = Pose(np.empty((clip.frames, len(joints), 3)), np.empty((clip.frames, len(joints), 4)))
    for block in blocks(clip.frames):
        pose = poses(skeleton, clip, block)
        stand(stances, held, _parents(motion), pose.rotations, pose.translations)
        stood.translations[block] = pose.translations[:, joints]
        stood.rotations[block] = pose.rotations[:, joints]
    rotations = quats.continuous(stood.rotations)
    tracks = {j: Pose(stood.translations[:, k], rotations[:, k]) for k, j in enumerate(joints)}
    standing = with_clips(motion, {name: replace(with_local_tracks(clip, tracks), travel_m=None)})
    humanoid = replace(humanoid, floor_m=floor_m)
    return replace(standing, humanoid=humanoid, default_clip=motion.default_clip)


def stood_together(motions: Sequence[Character], bodies: Sequence[Character]) -> list[Character]:
    """The people of a take on y = 0, each stood up if the body that it goes on needs that."""
    return [
        on_still_legs(motion, clip_name(motion), 0.0) if needs_legs(motion, body) else motion
        for motion, body in zip(motions, bodies, strict=True)
    ]


def _is_stood(motion: Character, name: str) -> bool:
    foot, clip = humanoid_of(motion).roles["leftFoot"], motion.clips[name]
    places = world_track(motion.skeleton, clip, foot).translations
    return foot in clip.rotated and bool(np.ptp(places, axis=0).max() < 1e-4)


class StillLegs:
    """For a stream: `step` stands the `given` pose on y = 0, where the first one was."""

    def __init__(self, performer: Character, given: Pose) -> None:
        self._stances, held = _planned(performer)
        frames = given.rotations[None], given.translations[None]
        self.step: Callable[[], object] = bound(
            stand, self._stances, held, _parents(performer), *frames
        )

    def reset(self) -> None:
        self._stances["is_placed"] = False


def _parents(motion: Character) -> Ints:
    return np.require(motion.skeleton.parents, np.int64, ["C", "W"])


def _planned(motion: Character) -> tuple[Record, Record]:
    skeleton, humanoid = motion.skeleton, humanoid_of(motion)
    roles, world = humanoid.roles, forward_kinematics(skeleton, humanoid.tpose)
    hips, legs = roles["hips"], np.array([[roles[r] for r in leg(side)[:3]] for side in SIDES])
    at = world.translations
    groin = at[legs[:, 0]].mean(axis=0)
    stances = np.zeros(1, _STANCE)
    stances["hips"], stances["hips_turn"], stances["to_hips"] = (
        hips,
        world.rotations[hips],
        at[hips] - groin,
    )
    stances["legs"], stances["leg_turns"] = legs, world.rotations[legs.ravel()]
    stances["hip_joints"], stances["place"] = at[legs[:, 0]] - groin, groin
    stances["leg_m"] = np.linalg.norm(at[legs[0, 0]] - at[legs[0, 2]])
    stances["most_roll"] = _ROLL if "spine" in roles else 0.0
    carried = np.setdiff1d(np.flatnonzero(skeleton.parents == hips), legs).tolist()
    joints = [*lineage(skeleton, hips), *carried]
    held = np.zeros(len(joints), _HELD)
    held["joint"], held["turn"][:, 0] = joints, humanoid.tpose.rotations[joints]
    held["at"][:, 0] = humanoid.tpose.translations[joints]
    return stances, held


@routine
def _limited(angle: float, most: float) -> float:
    """An angle within a half turn, eased into a limit."""
    size, whole = abs(angle), _KEPT_WHOLE * most
    if size > whole:
        beyond = size - whole
        size = whole + (most - whole) * beyond / math.hypot(beyond, most - whole)
    return math.copysign(size, angle) * fade(abs(angle), _LETTING_GO, math.pi)


@routine
def _about(x: float, y: float, z: float) -> Quat:
    return from_rotvec((x, y, z))


@routine
def _hold(held: Record, p: Posed) -> None:
    """A joint that a tracker has lost stays as it was."""
    for k in range(len(held)):
        row = held[k]
        turn, at = quat(p.turns, row.joint), vec(p.places, row.joint)
        if 1e-3 < abs(turn[0]) + abs(turn[1]) + abs(turn[2]) + abs(turn[3]) < 1e3:
            put(row.turn, 0, normalised(turn))
        if abs(at[0]) + abs(at[1]) + abs(at[2]) < _FURTHEST_M:
            put(row.at, 0, at)
        put(p.turns, row.joint, quat(row.turn, 0))
        put(p.places, row.joint, vec(row.at, 0))


@routine
def _stand(s: Record, held: Record, p: Posed) -> None:
    turn, at = in_world(p, s.hips)
    turn = multiply(turn, inverse(quat(s.hips_turn, 0)))
    left = rotate(turn, (1.0, 0.0, 0.0))
    heading, level = math.atan2(-left[2], left[0]), math.hypot(left[0], left[2])
    roll = math.atan2(left[1], level)
    if not s.is_placed:
        at = sub(at, rotate(turn, vec(s.to_hips, 0)))
        s.place[0, 0], s.place[0, 2], s.heading, s.is_placed = at[0], at[2], heading, True
    bowed = multiply(inverse(multiply(_about(0.0, heading, 0.0), _about(0.0, 0.0, roll))), turn)
    up = rotate(bowed, (0.0, 1.0, 0.0))
    pitch, away = math.atan2(up[2], up[1]), heading - s.heading
    # On its side it has no heading, nor any pitch.
    trust = fade(level, 0.7, 0.2)
    away = trust * _limited(math.atan2(math.sin(away), math.cos(away)), _TURN)
    pitched = _about(trust * _limited(pitch, _BOW if pitch > 0.0 else _LEAN_BACK), 0.0, 0.0)
    facing, turned = _about(0.0, s.heading, 0.0), _about(0.0, s.heading + away, 0.0)
    pelvis = multiply(turned, pitched)
    hips = multiply(pelvis, quat(s.hips_turn, 0))
    rolled = multiply(multiply(turned, _about(0.0, 0.0, _limited(roll, s.most_roll))), pitched)
    to_spine = multiply(inverse(hips), multiply(rolled, quat(s.hips_turn, 0)))
    for k in range(len(held)):
        joint = held[k].joint
        if p.parents[joint] == s.hips:
            put(p.turns, joint, multiply(to_spine, quat(p.turns, joint)))

    set_turn(p, s.hips, hips)
    drop_m = s.leg_m
    for side in range(2):
        hip = vec(s.hip_joints, side)
        x, _, z = sub(rotate(facing, scale(hip, _APART)), rotate(turned, hip))
        drop_m = math.sqrt(max(s.leg_m**2 - x * x - z * z, 0.0))
        leaning = multiply(between((0.0, -1.0, 0.0), unit((x, -drop_m, z))), facing)
        for k in range(3):
            own = multiply(facing if k == 2 else leaning, quat(s.leg_turns, 3 * side + k))
            set_turn(p, s.legs[side, k], own)
    at = add(vec(s.place, 0), rotate(pelvis, vec(s.to_hips, 0)))
    at = sub(at, (0.0, s.leg_m - drop_m, 0.0))
    above, origin = in_world(p, p.parents[s.hips])
    put(p.places, s.hips, rotate(inverse(above), sub(at, origin)))


@realtime
def stand(stances: Record, held: Record, parents: Ints, turns: Floats, places: Floats) -> None:
    """In place, on (frames, joints) parent-relative transforms."""
    for frame in range(len(turns)):
        pose = Posed(parents, turns[frame], places[frame])
        _hold(held, pose)
        _stand(stances[0], held, pose)

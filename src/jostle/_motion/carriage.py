"""Any humanoid carried over stepping feet: its trunk, legs and free arms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.mannequin.figure import mirror
from jostle._body.parts import Part
from jostle._body.roles import SIDES, SPINE
from jostle._motion.face import Mood, express
from jostle._motion.feet import Sole, placed, sole_of
from jostle._motion.footwork import Step, tread_of
from jostle._motion.posture import change
from jostle._motion.puppet import (
    Puppet,
    held_tpose,
    scattered,
    shifted,
    with_angles,
    with_ankle,
    with_turns,
    within,
)
from jostle._motion.timing import beneath
from jostle._rig import quat
from jostle._rig.arrays import Floats
from jostle._rig.skeleton import Pose

_X, _Y, _Z = np.eye(3)
_LONGEST_LEG = 0.993
_SPREADS_DEG = np.arange(0.0, 61.0, 4.0)
_ARM_GAP = 0.008  # of the body's height
_FACE = {"mouth", *(side + joint for side in SIDES for joint in ("Eye", "Lid", "Brow"))}


@dataclass(frozen=True, eq=False)
class Carriage:
    """Bends are (frames, 3) degrees: forward, turned to the left, and tilted to the right."""

    pelvis_m: Floats
    """(frames, 3): its travel. It also sinks as far as it must for the feet to reach."""
    heading_deg: Floats
    """(frames,): of the whole body, to its left."""
    hips: Floats
    waist: Floats
    """On the hips, low in the spine."""
    chest: Floats
    """On the waist, high in the spine."""
    head: Floats
    """On the chest."""
    steps: Sequence[Step]
    beat_s: float
    """The time that a foot takes to roll flat."""


def bend(forward: Floats, left: Floats | float = 0.0, right: Floats | float = 0.0) -> Floats:
    return np.stack(np.broadcast_arrays(forward, left, right), axis=-1)


def stance_of(puppet: Puppet) -> Sole:
    """The body's sole, far enough out that its shins and feet stand apart."""
    sole, hip = sole_of(puppet.body), puppet.at("leftUpperLeg")
    lower = puppet.points[np.isin(puppet.skin.parts, [Part.LEFT_SHIN, Part.LEFT_FOOT]), 0]
    inner_m = hip[0] - lower.min(initial=hip[0])
    out_m = max(sole.footprint[0] + 0.02 * sole.leg_m, inner_m + 0.07 * sole.leg_m)
    return replace(sole, footprint=np.array([out_m, 0.0, sole.footprint[2]]))


def carried(puppet: Puppet, sole: Sole, t: Floats, carriage: Carriage) -> Pose:
    """(frames, joints) poses, with the arms still out."""
    pose = with_turns(puppet, held_tpose(puppet, len(t)), _trunk_turns(puppet, carriage))
    world, sockets = puppet.world(pose), [puppet.roles[f"{side}UpperLeg"] for side in SIDES]
    hips = world.translations[:, sockets]
    # Rigs put their hips joint anywhere, so the pelvis turns about the hip sockets.
    shift = puppet.tpose.translations[sockets].mean(axis=0) - hips.mean(axis=1)
    shift += carriage.pelvis_m + 0.03 * sole.leg_m * _ahead(carriage.heading_deg)

    feet, headroom = {}, []
    travel = carriage.pelvis_m / sole.leg_m
    for index, side in enumerate(SIDES):
        tread = tread_of(side, carriage.steps, t, travel, carriage.beat_s)
        feet[side] = (*placed(sole, side, tread), np.asarray(tread.slack))
        x, y, z = (hips[:, index] + shift - feet[side][0].translations).T
        level = np.minimum(x * x + z * z, (0.8 * sole.leg_m) ** 2)
        room = np.sqrt((_LONGEST_LEG * sole.leg_m) ** 2 - level) - y
        headroom.append(room + 0.6 * sole.leg_m * tread.slack)
    shift[:, 1] += beneath(np.minimum(np.min(headroom, axis=0), 0.0), 1.6 * carriage.beat_s)
    pose = shifted(puppet, pose, shift)

    pelvis_across = quat.rotate(puppet.turn_of(world, "hips"), _X)
    for index, (side, (ankle, toes, slack)) in enumerate(feet.items()):
        hip = hips[:, index] + shift
        down = ankle.translations - hip
        # A foot in the air goes no further than a knee that is still a little bent allows.
        down += np.sqrt(slack)[:, None] * (within(down, 0.985 * sole.leg_m, 0.08) - down)
        pole = np.cross(down, quat.rotate(ankle.rotations, _X) + 0.6 * pelvis_across)
        pose = with_ankle(puppet, pose, side, Pose(hip + down, ankle.rotations), pole)
        pose = with_turns(puppet, pose, {f"{side}Toes": toes})
    return pose


def cleared(puppet: Puppet, pose: Pose, side: str, angles: Floats, width_s: float) -> Floats:
    """(frames, angles) of an arm, spread as far as keeps it out of the trunk and the thighs."""
    frames = np.arange(0, len(angles), 3)
    world = puppet.world(with_angles(puppet, pose[frames], side, angles[frames]))
    obstacles = scattered(puppet, [Part.TORSO, Part.LEFT_THIGH, Part.RIGHT_THIGH], 600, world)
    shoulder, elbow, wrist = (
        world.translations[:, puppet.roles[side + bone]]
        for bone in ("UpperArm", "LowerArm", "Hand")
    )
    fingers = quat.rotate(puppet.turn_of(world, f"{side}Hand"), _X * mirror(side))
    axis = [elbow + share * (wrist - elbow) for share in (0.1, 0.4, 0.7, 1.0)]
    axis += [wrist + share * puppet.height_m * fingers for share in (0.045, 0.09)]
    chest = next(role for role in SPINE[3::-1] if role in puppet.roles)
    swing = quat.from_rotvec(np.radians(angles[frames] @ change(swing=1.0))[:, None] * -_X)
    about = quat.rotate(quat.multiply(puppet.turn_of(world, chest), swing), _Z * mirror(side)[0])
    tried = quat.from_rotvec(about[:, None, None] * np.radians(_SPREADS_DEG)[:, None, None])
    limb = quat.rotate(tried, (np.stack(axis, axis=1) - shoulder[:, None])[:, None])
    limb, obstacles = limb.reshape(len(frames), -1, 3), obstacles - shoulder[:, None]
    squares = (obstacles**2).sum(axis=-1)[:, None] - 2.0 * limb @ obstacles.mT
    squares = (squares.min(axis=-1) + (limb**2).sum(axis=-1)).reshape(len(frames), -1, len(axis))
    gaps = np.sqrt(np.maximum(squares.min(axis=-1), 0.0)) - _forearm_radius_m(puppet, side)
    blocked = gaps < _ARM_GAP * puppet.height_m
    needed = np.where(blocked, _SPREADS_DEG + _SPREADS_DEG[1], 0.0).max(axis=1)
    spread = -beneath(-np.interp(np.arange(len(angles)), frames, needed), width_s)
    return angles + change(spread=spread)


def with_arms(puppet: Puppet, pose: Pose, angles: Mapping[str, Floats]) -> Pose:
    for side, each in angles.items():
        pose = with_angles(puppet, pose, side, each)
    return pose


def with_mood(puppet: Puppet, pose: Pose, heading_deg: Floats, mood: Mood) -> Pose:
    """The mannequin's face, looking ahead. Other faces are left as they are."""
    if not _FACE <= set(puppet.body.skeleton.names):
        return pose
    eyes = puppet.world(pose).translations[:, puppet.roles["head"]]
    return express(puppet.body, pose, eyes + 20.0 * puppet.height_m * _ahead(heading_deg), mood)


def _ahead(heading_deg: Floats) -> Floats:
    return quat.rotate(quat.from_rotvec(np.outer(np.radians(heading_deg), _Y)), _Z)


def _forearm_radius_m(puppet: Puppet, side: str) -> float:
    own = puppet.skin.parts == Part[f"{side.upper()}_FOREARM"]
    offsets = (puppet.points[own] - puppet.at(f"{side}LowerArm"))[:, 1:]
    return float(np.median(np.linalg.norm(offsets, axis=1))) if own.any() else 0.0


def _trunk_turns(puppet: Puppet, carriage: Carriage) -> dict[str, Floats]:
    """Each bend shared among the joints that this rig has."""
    back = [role for role in SPINE[1:4] if role in puppet.roles] or ["hips"]
    neck = [role for role in SPINE[4:] if role in puppet.roles]
    rising = np.arange(1.0, len(back) + 1) / np.arange(1.0, len(back) + 1).sum()
    degrees = {"hips": carriage.hips, **dict.fromkeys(neck, carriage.head / len(neck))}
    for role, low, high in zip(back, rising[::-1], rising, strict=True):
        degrees[role] = degrees.get(role, 0.0) + low * carriage.waist + high * carriage.chest
    turns = {role: quat.from_rotvec(np.radians(each)) for role, each in degrees.items()}
    heading = quat.from_rotvec(np.outer(np.radians(carriage.heading_deg), _Y))
    return {**turns, "hips": quat.multiply(heading, turns["hips"])}

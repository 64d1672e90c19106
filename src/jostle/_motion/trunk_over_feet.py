"""Any humanoid carried over stepping feet: its trunk and legs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.parts import Part
from jostle._body.roles import SIDES, SPINE
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.easing import beneath, blurred, during
from jostle._core.skeleton import Pose
from jostle._motion.face import Mood, express
from jostle._motion.feet import Sole, Tread, placed, slack_allowed, sole_of
from jostle._motion.footwork import Step, tread_of
from jostle._motion.puppet import (
    Puppet,
    held_tpose,
    shifted,
    with_angles,
    with_ankle,
    with_turns,
    within,
)

_X, _Y, _Z = np.eye(3)
_LONGEST_LEG, _LONGEST_BUSY_LEG = 0.993, 0.975
_PLANTED_GIVE = 0.005  # of a leg: about what a sole and a heel pad yield
_MOST_DORSIFLEXION_DEG = 40.0
_FACE = {"mouth", *(side + joint for side in SIDES for joint in ("Eye", "Lid", "Brow"))}


@dataclass(frozen=True, eq=False)
class TrunkMotion:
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
    crouch: float = 1.0
    """How low it keeps while it steps: 1 to catch its balance, and less at a stroll."""


def bend(forward: Floats, left: Floats | float = 0.0, right: Floats | float = 0.0) -> Floats:
    return np.stack(np.broadcast_arrays(forward, left, right), axis=-1)


def stance_of(puppet: Puppet) -> Sole:
    """The body's sole, far enough out that its knees, shins and feet stand apart."""
    sole, hip = sole_of(puppet.body), puppet.at("leftUpperLeg")
    lower = puppet.points[np.isin(puppet.skin.parts, [Part.LEFT_SHIN, Part.LEFT_FOOT]), 0]
    inner_m = hip[0] - lower.min(initial=hip[0])
    out_m = max(sole.footprint[0] + 0.02 * sole.leg_m, inner_m + 0.07 * sole.leg_m)
    knee = puppet.at("leftLowerLeg")
    above = (puppet.skin.parts == Part.LEFT_THIGH) & (
        puppet.points[:, 1] < 0.6 * knee[1] + 0.4 * hip[1]
    )
    thick_m = hip[0] - puppet.points[above, 0].min(initial=hip[0])
    out_m = max(out_m, min(hip[0] + 2.0 * (1.15 * thick_m - hip[0]), hip[0] + 0.15 * sole.leg_m))
    return replace(sole, footprint=np.array([out_m, 0.0, sole.footprint[2]]))


def carried(puppet: Puppet, sole: Sole, t: Floats, trunk_motion: TrunkMotion) -> Pose:
    """(frames, joints) poses, with the arms still out."""
    bends = trunk_motion.hips, trunk_motion.waist, trunk_motion.chest, trunk_motion.head
    pose, hips, shift = bent(puppet, trunk_motion.heading_deg, bends)
    shift += trunk_motion.pelvis_m + 0.03 * sole.leg_m * _ahead(trunk_motion.heading_deg)

    treads, headroom, busy = {}, [], np.zeros(len(t))
    beat_s = trunk_motion.beat_s
    for step in trunk_motion.steps:
        busy = np.maximum(busy, during(t, step.off_s + 0.8 * beat_s, step.on_s, 1.5 * beat_s))
    # Short legs under a tall body lift their feet further, or a step would read as a slide,
    # and stay more bent, or their quick knees would snap straight.
    high_stepping = max(0.4 * puppet.height_m / sole.leg_m, 1.0) ** 0.6
    busy_leg = 1.0 - trunk_motion.crouch * (1.0 - _LONGEST_BUSY_LEG) * high_stepping**1.5
    longest_m = sole.leg_m * (_LONGEST_LEG + busy * (busy_leg - _LONGEST_LEG))
    travel = trunk_motion.pelvis_m / sole.leg_m
    for index, side in enumerate(SIDES):
        tread = tread_of(side, trunk_motion.steps, t, travel, beat_s)
        treads[side] = replace(tread, lift=tread.lift * high_stepping)
        x, y, z = (hips[:, index] + shift - placed(sole, side, treads[side])[0].translations).T
        level = np.minimum(x * x + z * z, (0.8 * sole.leg_m) ** 2)
        room = np.sqrt(longest_m**2 - level) - y
        headroom.append(room + 0.6 * sole.leg_m * tread.slack)
    # A pelvis that the legs have pulled down does not spring back up.
    fading = np.exp(-t / (3.0 * beat_s))
    sunk = np.minimum.accumulate(np.minimum(np.min(headroom, axis=0), 0.0) / fading) * fading
    shift[:, 1] += beneath(sunk, 1.6 * beat_s)
    return on_treads(puppet, sole, shifted(puppet, pose, shift), treads, beat_s)


def bent(
    puppet: Puppet, heading_deg: Floats, bends: Sequence[Floats]
) -> tuple[Pose, Floats, Floats]:
    """The T-pose with the bends of a `TrunkMotion`, from hips to head; its (frames, side, 3) hip
    sockets; and the (frames, 3) shift that puts those back where they were."""
    turns = _trunk_turns(puppet, heading_deg, *bends)
    pose = with_turns(puppet, held_tpose(puppet, len(heading_deg)), turns)
    sockets = [puppet.roles[f"{side}UpperLeg"] for side in SIDES]
    hips = puppet.world(pose).translations[:, sockets]
    # Rigs put their hips joint anywhere, so the pelvis turns about the hip sockets.
    return pose, hips, puppet.tpose.translations[sockets].mean(axis=0) - hips.mean(axis=1)


def on_treads(
    puppet: Puppet,
    sole: Sole,
    pose: Pose,
    treads: Mapping[str, Tread],
    beat_s: float,
    ease_s: float = 0.0,
) -> Pose:
    """The poses with their legs reaching down to these feet. A knee's bend is smoothed over
    `ease_s`, as far as its foot is free to give way."""
    world = puppet.world(pose)
    pelvis_across = quat.rotate(puppet.turn_of(world, "hips"), _X)
    for side, tread in treads.items():
        hip, slack = world.translations[:, puppet.roles[f"{side}UpperLeg"]], np.asarray(tread.slack)
        rise_deg = _overbent_deg(sole, hip, placed(sole, side, tread)[0])
        pitched = replace(tread, pitch_deg=tread.pitch_deg + blurred(rise_deg, beat_s))
        ankle, toes = placed(sole, side, replace(pitched, slack=slack_allowed(sole, pitched)))
        down = ankle.translations - hip
        # A foot in the air goes no further than a knee that is still a little bent allows.
        down += np.sqrt(slack)[:, None] * (within(down, 0.98 * sole.leg_m, 0.08) - down)
        if ease_s:
            down[:] = _eased(down / sole.leg_m, np.asarray(tread.lift), ease_s) * sole.leg_m
        pole = np.cross(down, quat.rotate(ankle.rotations, _X) + 0.6 * pelvis_across)
        pose = with_ankle(puppet, pose, side, Pose(hip + down, ankle.rotations), pole)
        pose = with_turns(puppet, pose, {f"{side}Toes": toes})
    return pose


def with_arms(puppet: Puppet, pose: Pose, angles: Mapping[str, Floats]) -> Pose:
    for side, each in angles.items():
        pose = with_angles(puppet, pose, side, each)
    return pose


def with_mood(puppet: Puppet, pose: Pose, heading_deg: Floats, mood: Mood) -> Pose:
    """The mannequin's face, looking ahead. Other faces are left as they are."""
    if not set(puppet.body.skeleton.names) >= _FACE:
        return pose
    eyes = puppet.world(pose).translations[:, puppet.roles["head"]]
    return express(puppet.body, pose, eyes + 20.0 * puppet.height_m * _ahead(heading_deg), mood)


def _eased(down: Floats, lift: Floats, width_s: float) -> Floats:
    """(frames, 3) legs from hip to ankle, with the corners taken off their knees' curves."""
    span = np.linalg.norm(down, axis=1)
    reached = np.minimum(span, _LONGEST_LEG + 0.003)
    change = np.cos(blurred(np.arccos(reached), width_s)) - reached
    give = _PLANTED_GIVE + np.where(change < 0.0, 1.0, 0.4) * lift
    return np.asarray(down * ((reached + give * np.tanh(change / give)) / span)[:, None])


def _overbent_deg(sole: Sole, hip: Floats, ankle: Pose) -> Floats:
    """(frames,): how much further the shin leans over the foot than an ankle allows."""
    _, up, forward = quat.rotate(quat.inverse(ankle.rotations), hip - ankle.translations).T
    span = np.minimum(np.linalg.norm(hip - ankle.translations, axis=1) / sole.leg_m, 1.0)
    lean_deg = np.degrees(np.arctan2(forward, up) + np.arccos(span))
    return np.asarray(np.clip(lean_deg - _MOST_DORSIFLEXION_DEG, 0.0, 30.0))


def _ahead(heading_deg: Floats) -> Floats:
    return quat.rotate(quat.about(_Y, heading_deg), _Z)


def _trunk_turns(
    puppet: Puppet, heading_deg: Floats, hips: Floats, waist: Floats, chest: Floats, head: Floats
) -> dict[str, Floats]:
    """Each bend shared among the joints that this rig has."""
    back = [role for role in SPINE[1:4] if role in puppet.roles] or ["hips"]
    neck = [role for role in SPINE[4:] if role in puppet.roles]
    rising = np.arange(1.0, len(back) + 1) / np.arange(1.0, len(back) + 1).sum()
    degrees = {"hips": hips, **dict.fromkeys(neck, head / len(neck))}
    for role, low, high in zip(back, rising[::-1], rising, strict=True):
        degrees[role] = degrees.get(role, 0.0) + low * waist + high * chest
    turns = {role: quat.from_rotvec(np.radians(each)) for role, each in degrees.items()}
    heading = quat.about(_Y, heading_deg)
    return {**turns, "hips": quat.multiply(heading, turns["hips"])}

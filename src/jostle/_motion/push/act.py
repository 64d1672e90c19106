"""A one-handed push, for any humanoid.

It is written for a right-handed adult, in metres and in seconds from the moment of contact, and
is mirrored and scaled to the body. Every figure is ours.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._body.parts import Part
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arguments import checked
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.easing import FPS, blurred, ease, frame_at, keyed, least_jerk, sprung
from jostle._core.errors import JostleError, arg
from jostle._core.skeleton import Pose
from jostle._judge.push.levels import speed_of_level
from jostle._motion.clearance import cleared, roomiest
from jostle._motion.face import Mood, blinks
from jostle._motion.footwork import Step
from jostle._motion.posture import AT_EASE, change, posture
from jostle._motion.puppet import Puppet, moved_whole, puppet_of, with_wrist, within
from jostle._motion.push.common import (
    check_angle,
    legs_of,
    level_asked,
    playing,
    size_of,
    sized_steps,
)
from jostle._motion.push.recovery import travel_of
from jostle._motion.trunk_over_feet import (
    TrunkMotion,
    bend,
    carried,
    stance_of,
    with_arms,
    with_mood,
)

_BEFORE_S, _AFTER_S = 1.25, 2.1
_COCKED, _AT_CONTACT = 0.4, 0.72  # the wrist ahead of the shoulder, in arms
_UP, _AHEAD = np.eye(3)[1:]
OPEN = {"fan": 6, "oppose": -14, "adduct": 2, "thumb": 2, "knuckle": 0, "curl": 4}
"""The fingers of a hand that pushes."""
_PALM_AHEAD = quat.about([1.0, 0.0, 0.0], -90.0)
_SPLAY_DEG = 10.0  # they lean away from the body's middle, which spares the wrist


@dataclass(frozen=True, eq=False)
class _Shove:
    t: Floats
    """(frames,), like the tracks below."""
    pace: float
    """The body's seconds to one of an adult's."""
    effort: float
    """1 at level 5."""
    end_s: float
    """Of the contact."""
    wound: Floats
    """From 0 to 1 as it gathers itself, and back as it lets fly."""
    driven: Floats
    """From 0 to 1 as it goes through the target, and back as it recovers."""


@checked
def act(
    character: Character,
    *,
    level: float,
    direction_deg: float = 0.0,
    hand: str = "right",
    springs: bool = True,
) -> Character:
    """The character with a new default clip, in which it pushes. The clip is labelled `level`.

    Args:
        character: Any humanoid, skinned or bare.
        level: From 1 (very light) to 5 (very heavy); fractions will do.
        direction_deg: The way that it faces and pushes: 0 is +Z, and 90 is +X.
        hand: "left" or "right".
        springs: As for `retarget`.

    Raises:
        JostleError: It is no humanoid, or an argument is out of range.
    """
    level = level_asked(character, level, None, None)
    check_angle("direction_deg", direction_deg)
    if hand not in SIDES:
        raise JostleError(f"{arg('hand', hand)} is no hand; give left or right")
    puppet, size = puppet_of(character), size_of(character)
    sole, pace, other = stance_of(puppet), math.sqrt(size), SIDES[1 - SIDES.index(hand)]
    s, contact_s = _shove(level, pace), frame_at(_BEFORE_S * pace) / FPS
    stride = size * legs_of(sole, size).reach
    pelvis_m, steps = _footwork(s, hand, other)
    hips, waist, chest, head = (each * mirror(other)[[1, 0, 0]] for each in _trunk(s))
    trunk_motion = TrunkMotion(
        stride * pelvis_m * mirror(other),
        0.0 * s.t,
        hips,
        waist,
        chest,
        head,
        sized_steps(steps, stride / sole.leg_m, pace, contact_s),
        0.12 * pace,
    )
    pose = carried(puppet, sole, np.arange(len(s.t)) / FPS, trunk_motion)
    angles = {hand: _driving_arm(s), other: _free_arm(s)}
    arms = {side: cleared(puppet, pose, side, angles[side], 0.4 * pace) for side in SIDES}
    pose = roomiest(puppet, hand, partial(_thrust, puppet, with_arms(puppet, pose, arms), hand, s))

    cross = min(0.3 + s.effort, 1.0) * (ease(s.t, -1.0, -0.4) - ease(s.t, 0.9, 1.9))
    mood = Mood(smile=-0.8 * cross, brows=-0.6 * cross, worry=-cross, lids=blinks(s.t, (1.1,)))
    pose = moved_whole(
        character, with_mood(puppet, pose, 0.0 * s.t, mood), direction_deg, np.zeros(3)
    )
    return playing(character, f"push_{level:.3g}", pose, level, springs)


def _shove(level: float, pace: float) -> _Shove:
    before = frame_at(_BEFORE_S * pace)
    t = np.arange(-before, frame_at(_AFTER_S * pace) + 1) / (FPS * pace)
    speed = speed_of_level(level)
    effort, end_s = min(speed / speed_of_level(5.0), 1.1), travel_of(speed).contact_s
    wound = keyed(t, {-1.05: 0.0, -0.42: 1.0, 0.02: 0.0})
    driven = keyed(
        t, {-0.36: 0.0, 0.0: 0.8 - 0.3 * effort, end_s: 0.94, end_s + 0.16: 1.0, end_s + 1.25: 0.0}
    )
    return _Shove(t, pace, effort, end_s, wound, driven)


def _footwork(s: _Shove, hand: str, other: str) -> tuple[Floats, list[Step]]:
    """The pelvis and the steps. It rocks back and steps in; then a light push steps back, and a
    heavy one is carried on over the front foot."""
    k, end_s = s.effort, s.end_s
    length_m, out = 0.08 + 0.54 * k, 0.05 * k * mirror(other) * [1.0, 0.0, 0.0]
    front = length_m * _AHEAD + out
    steps = [Step(other, -0.45, -0.03, front, 0.0, 0.035 + 0.05 * k)]
    forward = {-1.05: 0.0, -0.56: -0.02 - 0.07 * k, 0.0: (0.58 - 0.12 * k) * length_m}
    forward[end_s] = (0.6 + 0.3 * k) * length_m
    sway = {-1.05: 0.0, -0.45: -0.05, 0.15: 0.02}
    if k < 0.55:
        steps.append(Step(other, end_s + 0.75, end_s + 1.2, np.zeros(3), 0.0, 0.04))
        forward |= {
            end_s + 0.2: (0.66 + 0.3 * k) * length_m,
            end_s + 0.95: 0.12 * length_m,
            end_s + 1.5: 0.0,
        }
        sway |= {end_s + 0.85: -0.05, end_s + 1.6: 0.0}
    else:
        rear = (length_m - 0.22) * _AHEAD
        steps.append(Step(hand, end_s + 0.1, end_s + 0.58, rear, 0.0, 0.06))
        forward |= {end_s + 0.45: length_m - 0.03, end_s + 1.3: length_m - 0.11}
        sway |= {end_s + 0.3: 0.07, end_s + 1.2: 0.025 * k}
    low = {-1.0: 0.0, -0.45: 0.035 * k, 0.14: 0.01 + 0.1 * k, end_s + 0.1: 0.01 + 0.08 * k}
    height = -0.004 - keyed(s.t, {**low, end_s + 1.0: 0.0})
    ahead = blurred(keyed(s.t, forward), 0.2 * s.pace)
    return np.column_stack([keyed(s.t, sway), height, ahead]), steps


def _trunk(s: _Shove) -> tuple[Floats, Floats, Floats, Floats]:
    """The bends of the hips, waist, chest and head. The hips unwind first, and the chest after."""
    k = s.effort
    turn = (9.0 + 24.0 * k) * s.driven - (3.0 + 40.0 * k) * s.wound
    lean = (3.0 + 21.0 * k) * s.driven - 5.0 * k * s.wound
    early = np.interp(s.t + 0.06, s.t, turn)
    hips = bend(0.6 * lean, 0.36 * early)
    waist = bend(0.25 * lean, 0.3 * turn, 3.0 * k * s.wound)
    chest = bend(0.2 * lean + 4.0 * k * s.wound + 0.7 * np.sin(2.0 * s.t), 0.36 * turn)
    head = -(hips + waist + chest) * [0.7, 0.88, 0.8] + bend(8.0 * k * s.wound)
    return hips, waist, chest, head


def _driving_arm(s: _Shove) -> Floats:
    """(frames, angles): its shoulder, and the arm as it rises and drops."""
    raised = ease(s.t, -1.15, -0.6) - ease(s.t, s.end_s + 0.7, s.end_s + 1.45)
    reaching = ease(s.t, 0.0, s.end_s) - ease(s.t, s.end_s + 0.15, s.end_s + 0.9)
    angles = change(
        shrug=(3.0 + 6.0 * s.effort) * raised,
        hunch=(2.0 + 16.0 * s.effort) * reaching - 10.0 * s.effort * s.wound,
        swing=-14.0 * raised,
        spread=12.0 * raised,
        elbow=70.0 * raised,
        pronate=45.0 * raised,
    )
    angles += np.outer(_thrusting(s), posture(**OPEN) - AT_EASE)
    return np.asarray(AT_EASE + angles)


def _free_arm(s: _Shove) -> Floats:
    """(frames, angles): ahead as the body winds up, and pulled back against the thrust."""
    wound, driven = (s.effort * sprung(each, 0.4 * s.pace, 0.55) for each in (s.wound, s.driven))
    busy = s.effort * (ease(s.t, -1.0, -0.4) - ease(s.t, s.end_s + 0.2, s.end_s + 1.4))
    angles = change(
        swing=30.0 * wound - 30.0 * driven,
        hunch=8.0 * wound - 8.0 * driven,
        spread=15.0 * busy,
        twist=12.0 * wound,
        elbow=58.0 * busy,
        knuckle=28.0 * busy,
        curl=32.0 * busy,
    )
    return np.asarray(AT_EASE + angles)


def _thrust(puppet: Puppet, pose: Pose, hand: str, s: _Shove, flare: float) -> Pose:
    """The hand comes up before the shoulder and goes out along one level line. It is quickest as
    it meets its load, which checks it, and then the arm straightens."""
    arm_m, contact = puppet.arm_m(hand), int(np.abs(s.t).argmin())
    world = puppet.world(pose)
    shoulder = world.translations[:, puppet.roles[f"{hand}UpperArm"]]
    cocked = max(_COCKED, _chest_depth_m(puppet, hand) / arm_m)
    met = min(cocked + _AT_CONTACT - _COCKED, 0.82)
    flying_s = float(np.interp(s.effort, [0.2, 1.0], [0.3, 0.17]))
    out = cocked + (met - cocked) * np.clip(1.0 + s.t / flying_s, 0.0, 1.0) ** 2
    out += (1.06 - met) * least_jerk((s.t - 0.02) / (0.95 * s.end_s))
    out -= 0.4 * ease(s.t, s.end_s + 0.18, s.end_s + 0.9)
    offset = (
        shoulder[contact]
        + arm_m * np.array([0.04 + 0.35 * flare, -0.1 - 0.1 * (1.0 - s.effort), 0.0]) * mirror(hand)
        - shoulder
    )
    offset[:, 1] -= 0.3 * arm_m * ease(s.t, s.end_s + 0.2, s.end_s + 1.0)
    # A chest that is wound away would otherwise turn into the forearm.
    aside = ease(s.t, -1.0, -0.5) - ease(s.t, -0.42, -0.09)
    offset[:, 0] += mirror(hand)[0] * arm_m * (0.2 + 0.5 * s.effort) * cocked * aside
    offset[:, 2] = arm_m * blurred(out, 0.06 * s.pace)
    wrist = shoulder + within(offset, 0.995 * arm_m, 0.06)

    # The elbow is down and a little out, or at a `flare` of 1 straight out.
    ahead = quat.rotate(puppet.turn_of(world, "hips"), _AHEAD)
    outward = mirror(hand)[0] * np.cross(_UP, ahead)
    pole = (0.6 + flare) * outward - 0.25 * ahead - (1.0 - flare) * _UP
    upright = 0.5 + 0.5 * ease(s.t, -0.6, -0.05) - 0.75 * ease(s.t, s.end_s + 0.05, s.end_s + 0.7)
    tipped = quat.about([1.0, 0.0, 0.0], 90.0 - 78.0 * upright)
    raised = quat.multiply(quat.about(_AHEAD, mirror(hand)[0] * (90.0 - _SPLAY_DEG)), _PALM_AHEAD)
    pushing = with_wrist(puppet, pose, hand, wrist, pole, quat.multiply(tipped, raised))
    return _mixed(pose, pushing, _thrusting(s))


def _thrusting(s: _Shove) -> Floats:
    return ease(s.t, -0.95, -0.35) - ease(s.t, s.end_s + 0.4, s.end_s + 1.15)


def _mixed(one: Pose, other: Pose, share: Floats) -> Pose:
    """From one's rotations to another's, by a (frames,) share. Each joint keeps to one way
    round, which is the short way where the share is greatest."""
    turns = quat.continuous(quat.multiply(quat.inverse(one.rotations), other.rotations))
    full = np.flatnonzero(share >= share.max() - 1e-9)
    turns *= np.where(turns[full[len(full) // 2], :, 3:] < 0, -1.0, 1.0)
    half = np.arctan2(np.linalg.norm(turns[..., :3], axis=-1, keepdims=True), turns[..., 3:])
    part = quat.from_rotvec(2.0 * half * share[:, None, None] * quat.unit(turns[..., :3]))
    return Pose(one.translations, quat.multiply(one.rotations, part))


def _chest_depth_m(puppet: Puppet, hand: str) -> float:
    """How far ahead of its shoulder a wrist must be, to keep off the chest."""
    arm_m = puppet.arm_m(hand)
    chest = puppet.points[puppet.skin.parts == Part.TORSO] - puppet.at(f"{hand}UpperArm")
    near = (np.abs(chest[:, 0]) < 0.2 * arm_m) & (np.abs(chest[:, 1] + 0.25 * arm_m) < 0.3 * arm_m)
    return min(float(chest[near, 2].max(initial=0.0)) + 0.1 * arm_m, 0.6 * arm_m)

"""Onto the built-in chair and off it. Times are in seconds."""

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._body.parts import Part
from jostle._body.props.furniture import RECLINE_DEG, SEAT_DEPTH_M, SEAT_M, chair
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.easing import blurred, during, frame_at, keyed, pulse
from jostle._core.prop import Prop, placed
from jostle._core.skeleton import Pose
from jostle._motion.actor.figure import CHEST_BEND, HEAD_BEND
from jostle._motion.builtin.arm_paths import Visit, held, laid
from jostle._motion.builtin.arm_placement import Grip, limb_of, spot_on
from jostle._motion.builtin.on_foot import lean, paces, posed, stepped
from jostle._motion.builtin.self_touches import FLAT_HAND, Holds
from jostle._motion.face import Mood, ahead, blinks, express
from jostle._motion.posture import change, posture, with_arm
from jostle._motion.puppet import Puppet, puppet_of

_BACK_M = 0.36  # how far it steps back
_CHAIR = np.array([0.0, 0.0, -_BACK_M - 0.31])
_DOWN_S, _UP_S = 3.05, 6.85  # the seat lands, and leaves
_LEAN_S = (4.4, 5.7)
_LEVER_DEG = 210.0  # of the pelvis, for a metre at the small of the back


def sit(body: Character, t: Floats, holds: Holds) -> Pose:
    """It glances behind, steps back, sits with its hands on its thighs, leans back and gets up."""
    puppet, (back, forth) = puppet_of(body), _LEAN_S
    standing = stepped(t, paces(1, 0.6, 0.6, [-_BACK_M] * 2))
    # The trunk leans out over the feet for as long as they bear the weight.
    lowering = {1.7: 0, 2.75: 38, _DOWN_S: 35, 3.8: 3, back: -11, forth: -11}
    leant = keyed(t, {**lowering, _UP_S: 40, _UP_S + 0.25: 41, 8.2: 0})
    bow = keyed(t, {1.7: 0, 2.8: 12, 3.7: 10, back: 8, forth: 8, _UP_S - 0.1: 14, 8.3: 0})
    tip, glance = leant - 0.5 * bow, during(t, 0.75, 1.15, 0.6)
    nod = -0.55 * leant + 12.0 * glance + 8.0 * pulse(t, 1.7, 3.4)
    look = keyed(t, {back - 0.3: 0, back + 0.3: 16, forth - 0.5: 18, forth + 0.3: 0}) - 48 * glance
    behind = keyed(t, {1.8: 0, 2.55: -0.23, _DOWN_S: -0.385, _UP_S: -0.385, 7.3: -0.15, 8.1: 0})
    low = keyed(t, {1.9: 0, 2.6: 0.62, _DOWN_S: 1, _UP_S: 1, 7.3: 0.72, 8.15: 0})
    sink, recline, resting = 0.38 + 0.0 * t, 0.0 * t, during(t, back, forth, 0.7)
    checks = np.linspace(_DOWN_S, _UP_S, 14)

    def seated() -> Pose:
        take = standing.copy()
        take["pelvis"][:, 0] += np.column_stack([0.0 * t, -sink * low, behind])
        lean(take, tip - recline * resting, bow, nod + recline * resting, 0.85)
        take["bends"][:, HEAD_BEND, 1] += look
        take["bends"][:, CHEST_BEND, 1] -= 16.0 * glance
        take["arms"] += change(elbow=0.7 * np.maximum(leant, 0), spread=6.0 * low)[:, None]
        return posed(take)

    for _ in range(3):
        pose = seated()
        under, rear = np.transpose([_gaps(puppet, pose[frame_at(time)]) for time in checks])
        sink += blurred(np.interp(t, checks, under), 0.3)
        leaning = (checks >= back) & (checks <= forth)
        recline += _LEVER_DEG * blurred(np.interp(t, checks[leaning], rear[leaning]), 0.3)
    pose = seated()
    easy = posture(
        swing=8, spread=14, twist=28, elbow=62, pronate=62, flex=-8,
        fan=4, oppose=0, adduct=8, thumb=4, knuckle=14, curl=14,
    )  # fmt: skip
    ((start, end),), upright = holds, 3.9
    for side, thigh, late in zip(SIDES, (Part.LEFT_THIGH, Part.RIGHT_THIGH), (0, 0.1), strict=True):
        limb = limb_of(body, side)
        along = 0.44 * puppet.at(f"{side}UpperLeg") + 0.56 * puppet.at(f"{side}LowerLeg")
        spot = spot_on(limb, [thigh], along, mirror(side) * [0.25, 0.0, 1.0])
        grip = Grip(easy, "Palm", spot, FLAT_HAND, pointing=(-0.15, 0.0, 1.0))
        angles = held(limb, pose, Visit(grip, 0.0, (upright, end), end, change()))
        there = with_arm(body, pose[frame_at(upright)], side, angles)
        share = during(t, start - late, end + late, 0.85)
        pose = laid(puppet, pose, side, there, f"{side}UpperLeg", share, (0.3, 0.0, 0.9))
    gaze = ahead(body, 1.3 * np.clip(look, -60, 60), -25.0 * glance)
    mood = Mood(smile=0.7 * resting, lids=blinks(t, (0.3, 1.6, 4.1, 6.0, 8.3), 0.2 * resting))
    return express(body, pose, gaze, mood)


def _gaps(puppet: Puppet, pose: Pose) -> tuple[float, float]:
    """From the skin down to the chair's seat, and back to the pad of its back."""
    is_trunk = np.isin(puppet.skin.parts, [Part.TORSO, Part.LEFT_THIGH, Part.RIGHT_THIGH])
    corner = _CHAIR + np.array([0.0, SEAT_M, -SEAT_DEPTH_M / 2])
    points = puppet.skin.posed(puppet.world(pose))[is_trunk] - corner
    _, up, out = quat.rotate(quat.about((1, 0, 0), RECLINE_DEG), points).T
    over_seat = points[:, 2] < SEAT_DEPTH_M - 0.01
    beyond = np.maximum(np.abs(up - 0.3) - 0.112, 0.0) ** 2 / 0.03  # the pad's rounded ends
    return points[over_seat, 1].min(), np.min(out + beyond)


def furnish(*_: object) -> dict[str, Prop]:
    return {"chair": placed(chair(), _CHAIR)}

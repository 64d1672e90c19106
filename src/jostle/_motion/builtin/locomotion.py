"""Motions of the legs. Times are in seconds, and lengths in legs from hip to ankle."""

from dataclasses import replace

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._body.parts import Part, skin_of
from jostle._body.roles import SIDES
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.easing import blurred, during, keyed, least_jerk, pulse
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._motion.builtin.arm_paths import Visit, hanging, perform, swinging
from jostle._motion.builtin.arm_placement import Grip, spot_on
from jostle._motion.builtin.idle import IdlePosture, place_of, stand
from jostle._motion.builtin.self_touches import FLAT_HAND, Holds
from jostle._motion.face import Mood, ahead, blinks, express
from jostle._motion.feet import Sole, Tread, placed, sole_of
from jostle._motion.posture import change, posture, with_arm

_STEP_S = 0.56
_SWING_S = 0.45
_FIRST_STRIKE_S = 1.05
_STEPS = (0.52, 0.69, 0.72, 0.72, 0.69, 0.54, 0.0)
"""How far each heel lands beyond the other. The left goes first, and last to stand beside it."""
_KNEELING_PITCH_DEG = 76.0


def walk(body: Character, t: Floats, _: Holds) -> Pose:
    """From standing, it walks straight ahead and stops."""
    prints = np.cumsum(_STEPS)
    strikes = _FIRST_STRIKE_S + _STEP_S * np.arange(len(_STEPS))
    going = during(t, strikes[0] + 0.2, strikes[-2] - 0.1, 0.8)
    # The pelvis is nearly half way between the feet as each heel lands.
    passing = dict(zip(strikes[:-1], prints[:-1] - 0.46 * np.array(_STEPS[:-1]), strict=True))
    forward = keyed(
        t, {0.3: 0.0, **passing, strikes[-1]: prints[-1] - 0.03, strikes[-1] + 0.4: prints[-1]}
    )
    # 1 as the left heel lands and -1 as the right does.
    phase = np.pi * (t - strikes[0]) / _STEP_S
    stride, over_left = going * np.cos(phase), np.sin(phase - 0.15)
    swaying = during(t, strikes[0] - 0.35, strikes[-1] - 0.3, 0.55)
    idle_posture = IdlePosture(
        weight=0.55 * swaying * over_left,
        leftward=0.008 * swaying * over_left,
        forward=blurred(forward, 0.25),
        sink=0.006 * going,
        tip=2.0 * going + 1.5 * pulse(t, 0.2, 1.4),
        swivel=-5.0 * stride,
        turn=9.0 * going * np.cos(phase - 0.2),
        look=-4.0 * going * np.cos(phase - 0.2),
        nod=going * (0.7 * np.cos(2 * phase - 1.2) - 1.5),
        feet=(_strides(t, strikes[::2], prints[::2]), _strides(t, strikes[1::2], prints[1::2])),
    )
    pose, limbs, down = hanging(body, stand(body, sole_of(body), t, idle_posture), idle_posture)
    for side in SIDES:
        # Each arm goes with the other side's leg, and each joint a little after the one above.
        arm, forearm, hand = (
            -mirror(side)[0] * going * np.cos(phase - lag) for lag in (0.15, 0.6, 1.2)
        )
        swung = change(
            swing=15.0 * arm - 4.0 * going,
            hunch=2.5 * arm,
            spread=3.0 * going,
            elbow=11.0 * forearm + 9.0 * going,
            flex=4.0 * hand,
        )
        pose = with_arm(body, pose, side, swinging(limbs[side], pose, down[side] + swung))
    return express(
        body, pose, ahead(body), Mood(smile=0.4 * going, lids=blinks(t, (0.5, 2.6, 4.6)))
    )


def kneel(body: Character, t: Floats, holds: Holds) -> Pose:
    """It steps out, sinks onto its right knee with a hand on the other, bows, and gets up."""
    ((start, end),) = holds
    sole = sole_of(body)
    low = least_jerk((t - start + 1.55) / 1.55) - least_jerk((t - end) / 1.6)
    out, back = (0.5, 1.05), (1.2, 1.75)
    rejoin, home = (end + 0.95, end + 1.5), (end + 1.65, end + 2.2)
    front, rear = _step_and_return(t, out, home, 0.5), _step_and_return(t, back, rejoin, -0.48)
    landing = {out[0] - 0.15: 0, out[0] + 0.1: 12, out[1]: -12, out[1] + 0.18: 0}
    leaving = {home[0] - 0.15: 0, home[0] + 0.1: -8, home[1]: 10, home[1] + 0.2: 0}
    tucked = {back[0] - 0.2: 0, back[0] + 0.1: 20, back[1]: 56, start: _KNEELING_PITCH_DEG}
    tucked |= {end: _KNEELING_PITCH_DEG, rejoin[0]: 58, rejoin[1]: 6, rejoin[1] + 0.15: 0}
    feet = (
        replace(front, pitch_deg=keyed(t, {**landing, **leaving})),
        replace(rear, pitch_deg=keyed(t, tucked)),
    )
    forward, sink = _kneeling(body, sole, Tread(-0.48, pitch_deg=_KNEELING_PITCH_DEG))
    over_front = {0.35: 0, 1.25: 0.35, 1.75: 0.26, start: forward, end: forward}
    over_front |= {rejoin[0]: 0.28, rejoin[0] + 0.35: 0.36, home[0] + 0.1: 0.14, home[1] + 0.25: 0}
    sway = {0.1: 0, 0.65: -0.07, 1.35: 0.07, start - 0.2: 0, end + 0.2: 0}
    sway |= {rejoin[0] + 0.2: 0.07, home[0] + 0.2: -0.07, home[1] + 0.4: 0}
    bowed = during(t, start + 0.7, end - 0.75, 0.65)
    effort = pulse(t, start - 1.5, start + 0.3) + 1.4 * pulse(t, end - 0.4, end + 1.4)
    idle_posture = IdlePosture(
        leftward=keyed(t, sway),
        forward=keyed(t, over_front),
        sink=sink * low,
        tip=6.0 * low,
        bow=12.0 * effort + 6.0 * low + 8.0 * bowed,
        nod=14.0 * pulse(t, 0.3, start) - 8.0 * low + 28.0 * bowed,
        feet=feet,
    )
    pose, limbs, down = hanging(body, stand(body, sole, t, idle_posture), idle_posture)
    rest = body.skeleton.rest
    thigh = 0.25 * place_of(body, rest, "leftUpperLeg") + 0.75 * place_of(
        body, rest, "leftLowerLeg"
    )
    easy = posture(
        swing=22, spread=16, twist=30, elbow=62, pronate=60, flex=-20,
        fan=4, oppose=0, adduct=4, thumb=4, knuckle=14, curl=14,
    )  # fmt: skip
    spot = spot_on(limbs["left"], [Part.LEFT_THIGH], thigh, (0.15, 0.0, 1.0))
    grip = Grip(easy, "Palm", spot, FLAT_HAND, pointing=(-0.25, 0.0, 1.0))
    visit = Visit(
        grip,
        start - 1.1,
        (start, end + 0.4),
        end + 1.4,
        change(elbow=16, spread=6, flex=-14, knuckle=-18),
    )
    balancing = change(
        spread=3.0 * during(t, 0.8, home[1], 0.6) + 5.0 * effort, elbow=10.0 * effort
    )
    pose = perform(limbs["left"], pose, down["left"] + balancing, visit)
    pose = with_arm(body, pose, "right", swinging(limbs["right"], pose, down["right"] + balancing))
    gaze = ahead(body, 0.0, -35.0 * during(t, 0.4, start - 0.6, 0.2) - 40.0 * bowed)
    mood = Mood(smile=-0.3 * low, worry=0.35 * low, lids=blinks(t, (0.3, end + 1.3), 0.9 * bowed))
    return express(body, pose, gaze, mood)


def _strides(t: Floats, strikes_s: Floats, prints: Floats) -> Tread:
    """A foot whose heel lands at these times and places."""
    forward, lift, slack = np.zeros((3, len(t)))
    pitch: dict[float, float] = {}
    for i, (strike, stride) in enumerate(zip(strikes_s, np.diff(prints, prepend=0.0), strict=True)):
        off, vigour = strike - _SWING_S, min(stride / 1.4, 1.0)
        share = np.clip((t - off) / _SWING_S, 0.0, 1.0)
        swung = keyed(share, {0.03: 0.0, 0.27: 0.18, 0.74: 0.82, 0.97: 1.0})
        forward += stride * swung
        lift += keyed(share, {0.0: 0.0, 0.3: 0.044, 0.7: 0.024, 1.0: 0.0})
        slack += during(t, off + 0.25, strike, 0.2)
        closing = prints[i] == sum(_STEPS) and i == len(_STEPS) // 2
        pitch |= {off - 0.38: 0.0, off - 0.12: 17.0 * vigour, off + 0.07: 58.0 * vigour}
        pitch |= {strike - 0.02: -5.0 if closing else -18.0 * vigour**0.5, strike + 0.13: 0.0}
    return Tread(forward, 0.0, lift, keyed(t, pitch), slack)


def _step_and_return(
    t: Floats, there_s: tuple[float, float], back_s: tuple[float, float], length: float
) -> Tread:
    moves = [least_jerk((t - start) / (end - start)) for start, end in (there_s, back_s)]
    lifts = [during(t, start + 0.2, end - 0.2, 0.24) for start, end in (there_s, back_s)]
    return Tread(forward=length * (moves[0] - moves[1]), lift=0.045 * (lifts[0] + lifts[1]))


def _kneeling(body: Character, sole: Sole, foot: Tread) -> tuple[float, float]:
    """How far forward and down the pelvis is when the right knee's skin meets the floor."""
    forward = placed(sole, "right", foot)[0].translations[2] / sole.leg_m + 0.46
    surface, sink = skin_of(body), 0.5
    knee = np.isin(surface.parts, [Part.RIGHT_THIGH, Part.RIGHT_SHIN])
    for _ in range(4):
        idle_posture = IdlePosture(forward=forward, sink=sink, tip=6.0, feet=(Tread(0.5), foot))
        world = forward_kinematics(
            body.skeleton, stand(body, sole, np.arange(2.0), idle_posture)[0]
        )
        sink += float(surface.posed(world)[knee, 1].min()) / sole.leg_m
    return float(forward), float(sink)

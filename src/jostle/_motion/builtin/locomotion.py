"""Motions of the legs. Times are in seconds, and lengths in legs from hip to ankle."""

from dataclasses import replace

import numpy as np

from jostle._body.parts import Part, skin_of
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.easing import during, keyed, least_jerk, pulse
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._motion.builtin.arm_paths import Visit, hanging, perform, swinging
from jostle._motion.builtin.arm_placement import Grip, spot_on
from jostle._motion.builtin.idle import IdlePosture, place_of, stand
from jostle._motion.builtin.on_foot import posed, walked
from jostle._motion.builtin.self_touches import FLAT_HAND, Holds
from jostle._motion.face import Mood, ahead, blinks, express
from jostle._motion.feet import Sole, Tread, placed, sole_of
from jostle._motion.posture import change, posture, with_arm

_KNEELING_PITCH_DEG = 76.0


def walk(body: Character, t: Floats, _: Holds) -> Pose:
    """From standing, it walks straight ahead and stops."""
    pose = posed(walked(t, start_s=0.5, step_s=0.55, speed_m_s=1.1, distance_m=3.28))
    mood = Mood(smile=0.4 * during(t, 1.25, 3.75, 0.8), lids=blinks(t, (0.5, 2.6, 4.6)))
    return express(body, pose, ahead(body), mood)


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

"""Postures in which a hand rests for long, on the chin or on the knees. Times are in seconds."""

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._body.parts import Part
from jostle._body.roles import SIDES
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.easing import during, keyed, pulse
from jostle._core.skeleton import Pose
from jostle._motion.builtin.arm_paths import Visit, hanging, held, perform, riding
from jostle._motion.builtin.arm_placement import Grip, limb_of, spot_on
from jostle._motion.builtin.idle import IdlePosture, on_seat, place_of, stand, trunk
from jostle._motion.builtin.self_touches import FLAT_HAND, Holds
from jostle._motion.face import Mood, ahead, blinks, express
from jostle._motion.feet import Tread, placed, sole_of
from jostle._motion.posture import change, posture, with_arm


def chin_rest(body: Character, t: Floats, holds: Holds) -> Pose:
    """In thought, it props its chin on its curled fingers and lets its gaze drift."""
    ((start, end),) = holds
    musing = during(t, start, end, 0.9)
    idle_posture = IdlePosture(
        weight=keyed(t, {0.1: 0, 1.6: 0.6, 3.9: 0.7, 5.4: 0}),
        bow=5.0 * musing,
        nod=6.0 * musing,
        look=-6.0 * musing + 9.0 * pulse(t, start + 0.5, end),
        tilt=-4.0 * musing,
    )
    pose, limbs, down = hanging(body, stand(body, sole_of(body), t, idle_posture), idle_posture)
    eyes = place_of(body, humanoid_of(body).tpose, "leftEye") * [0.0, 1.0, 0.6]
    easy = posture(
        hunch=8, swing=30, spread=2, twist=38, elbow=132, pronate=-25, flex=10,
        fan=0, oppose=20, adduct=10, thumb=10, knuckle=55, curl=60,
    )  # fmt: skip
    spot = spot_on(limbs["right"], [Part.HEAD], eyes, (0.0, -1.0, 0.3))
    grip = Grip(easy, "Index", spot, ("Index",), pointing=(-0.4, 0.9, 0.0))
    detour = change(swing=-2, elbow=-6, twist=-12, knuckle=-15, curl=-15)
    visit = Visit(grip, 0.55, (start, end), end + 1.1, detour)
    pose = perform(limbs["right"], pose, down["right"], visit)
    away = during(t, start + 0.3, end - 0.2, 0.2)
    mood = Mood(smile=-0.3 * musing, doubt=0.6 * musing, lids=blinks(t, (0.6, 2.9, 4.6)))
    return express(body, pose, ahead(body, 25.0 * away, 10.0 * away), mood)


def floor_sit(body: Character, t: Floats, holds: Holds) -> Pose:
    """It sits on the floor with its hands on its raised knees, leans in, and looks about."""
    sole, rest, leaning = sole_of(body), body.skeleton.rest, pulse(t, 0.2, t[-1] - 0.2)
    look = keyed(t, {0.4: 0, 1.3: 22, 1.9: 24, 2.9: -18, 3.3: -18, 4.2: 0})
    pelvis_m = np.tile([0.0, 0.12 * sole.leg_m, 0.0], (len(t), 1))
    pose = trunk(body, pelvis_m, (-32.0, 0, 0), (30.0 + 12.0 * leaning, 0, 0), (-2.0, look, 0))
    feet = [placed(sole, side, Tread(forward=0.62, outward=0.05)) for side in SIDES]
    pose = on_seat(body, pose, feet)
    easy = posture(
        swing=42, spread=16, twist=25, elbow=55, pronate=60, flex=0,
        fan=4, oppose=0, adduct=4, thumb=4, knuckle=18, curl=18,
    )  # fmt: skip
    for side, thigh in zip(SIDES, (Part.LEFT_THIGH, Part.RIGHT_THIGH), strict=True):
        hip, knee = (place_of(body, rest, side + bone) for bone in ("UpperLeg", "LowerLeg"))
        limb = limb_of(body, side)
        spot = spot_on(limb, [thigh], 0.1 * hip + 0.9 * knee, mirror(side) * [0.15, 0.0, 1.0])
        grip = Grip(easy, "Palm", spot, FLAT_HAND, pointing=(-0.15, 0.2, 1.0))
        visit = Visit(grip, 0.0, holds[0], t[-1], change())
        pose = with_arm(body, pose, side, riding(limb, pose, visit, held(limb, pose, visit)))
    gaze = ahead(body, look, -15.0)
    return express(body, pose, gaze, Mood(smile=0.4 * leaning, lids=blinks(t, (0.5, 2.3))))

"""Standing gestures in which the hands touch the body. Times are in seconds throughout."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._body.parts import Part
from jostle._body.roles import FINGERS, SIDES
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.easing import during, frame_at, keyed, pulse
from jostle._core.skeleton import Pose
from jostle._motion.builtin.arm_paths import Visit, hanging, held, perform
from jostle._motion.builtin.arm_placement import Grip, settle, spot_on
from jostle._motion.builtin.idle import IdlePosture, place_of, stand
from jostle._motion.face import Mood, ahead, blinks, express
from jostle._motion.feet import sole_of
from jostle._motion.posture import change, posture

Holds = tuple[tuple[float, float], ...]
FLAT_HAND = ("Palm", *FINGERS[1:])


def hands_on_hips(body: Character, t: Floats, holds: Holds) -> Pose:
    """Pleased with itself, it plants its hands, shifts its weight and looks about."""
    ((start, end),) = holds
    proud = during(t, start, end, 0.9)
    look = {1.5: 0, 2.1: 24, 2.7: 26, 3.35: -16, 3.8: -17, 4.5: 0}
    idle_posture = IdlePosture(
        weight=keyed(t, {0.1: 0, 0.55: -0.2, 1.5: 0.85, 2.7: 0.95, 3.7: 0.45, 4.9: 0}),
        bow=2.5 * pulse(t, 0.1, 1.0) - 5.0 * proud,
        turn=0.18 * keyed(t - 0.12, look),
        nod=3.0 * pulse(t, 0.1, 1.1) - 1.0 * proud,
        look=0.8 * keyed(t, look),
    )
    pose, limbs, down = hanging(body, stand(body, sole_of(body), t, idle_posture), idle_posture)
    hips, spine = _rest(body, "hips"), _rest(body, "spine")
    easy = posture(
        shrug=0, hunch=-3, swing=-28, spread=42, twist=62, elbow=95, pronate=15, flex=-25,
        fan=2, oppose=-22, adduct=26, thumb=4, knuckle=22, curl=12,
    )  # fmt: skip
    for side, late in zip(SIDES, (0.0, 0.07), strict=True):
        outward = mirror(side) * [1.0, 0.0, 0.12]
        spot = spot_on(limbs[side], [Part.TORSO], 0.3 * hips + 0.7 * spine, outward)
        grip = Grip(easy, "Palm", spot, FLAT_HAND, pointing=(-0.3, -0.65, 0.7))
        detour = change(spread=7, elbow=8, flex=22, knuckle=-12)
        visit = Visit(
            grip, 0.35 + late, (start - 0.07 + late, end + late), end + 0.95 + late, detour
        )
        pose = perform(limbs[side], pose, down[side], visit)
    eyes = keyed(t, {1.42: 0, 1.58: 28, 2.62: 28, 2.82: -19, 3.75: -19, 3.92: 0})
    mood = Mood(
        smile=0.7 * proud, brows=0.35 * proud, lids=blinks(t, (0.6, 2.72, 4.3), 0.1 * proud)
    )
    return express(body, pose, ahead(body, eyes), mood)


def arms_crossed(body: Character, t: Floats, holds: Holds) -> Pose:
    """Unconvinced, it folds one arm over the other, leans back and looks away."""
    ((start, end),) = holds
    cross = during(t, start, end, 1.0)
    away = during(t, 2.7, 3.3, 0.55)
    idle_posture = IdlePosture(
        weight=keyed(t, {0.1: 0, 0.6: 0.2, 1.8: -0.8, 3.6: -0.95, 5.3: 0}),
        tip=-2.0 * cross,
        bow=3.0 * pulse(t, 0.2, 1.6) - 1.0 * cross,
        swivel=-4.0 * cross,
        nod=5.0 * pulse(t, 0.2, 1.5) + 3.0 * cross - 8.0 * away,
        look=4.0 * cross - 24.0 * away,
        tilt=5.0 * during(t, start + 0.3, end, 0.8),
    )
    # The right arm goes first with the left out of its way, and the left then lies on it.
    pose = stand(body, sole_of(body), t, idle_posture)
    _, limbs, down = hanging(body, pose, idle_posture)
    ribs = 0.85 * _rest(body, "chest") + 0.15 * _rest(body, "spine")
    easy = posture(
        hunch=12, swing=22, spread=8, twist=70, elbow=94, pronate=-20, flex=25,
        oppose=-25, adduct=28, thumb=4, knuckle=24, curl=14,
    )  # fmt: skip
    spot = spot_on(limbs["right"], [Part.TORSO], ribs, (0.45, 0.0, 1.0))
    under = Grip(easy, "Palm", spot, (*FLAT_HAND, "Forearm"), pointing=(-1.0, -0.1, -0.4))
    visit = Visit(
        under, 0.3, (start - 0.2, end + 0.25), end + 1.25, change(swing=8, twist=-18, flex=-12)
    )
    pose = perform(limbs["right"], pose, down["right"], visit)
    biceps = 0.3 * _rest(body, "rightUpperArm") + 0.7 * _rest(body, "rightLowerArm")
    easy = posture(
        hunch=14, swing=32, spread=2, twist=68, elbow=98, pronate=-15, flex=20,
        oppose=-15, adduct=26, thumb=4, knuckle=30, curl=25,
    )  # fmt: skip
    spot = spot_on(limbs["left"], [Part.RIGHT_UPPER_ARM], biceps, (0.0, 1.0, 0.1))
    over = Grip(easy, "Middle", spot, (*FINGERS[1:], "Forearm"))
    detour = change(swing=16, spread=8, twist=-22, flex=-15, knuckle=-14, curl=-10)
    pose = perform(
        limbs["left"], pose, down["left"], Visit(over, 0.42, (start, end), end + 1.1, detour)
    )
    eyes = during(t, 2.22, 3.2, 0.16)
    mood = Mood(
        smile=-0.75 * cross,
        worry=-0.55 * cross,
        doubt=0.7 * during(t, 3.6, end, 0.3),
        lids=blinks(t, (0.7, 2.2, 4.6), 0.22 * cross),
    )
    return express(body, pose, ahead(body, -36.0 * eyes, 12.0 * eyes), mood)


def belly_pat(body: Character, t: Floats, holds: Holds) -> Pose:
    """Well fed, it lays one hand on its belly and pats it with the other."""
    start, end = holds[0][0], holds[-1][1]
    full = during(t, start, end, 0.9)
    glance = during(t, 0.85, 1.6, 0.6)
    lifts = sum(_lift(t, a[1], b[0]) for a, b in pairwise(holds))
    idle_posture = IdlePosture(
        weight=keyed(t, {0.1: 0, 1.3: 0.35, 3.2: -0.3, 4.7: 0}),
        forward=0.02 * full,
        tip=-1.5 * full,
        bow=-4.0 * full,
        nod=22.0 * glance + 1.0 * full,
        tilt=-6.0 * during(t, 2.4, end, 0.7),
    )
    pose, limbs, down = hanging(body, stand(body, sole_of(body), t, idle_posture), idle_posture)
    spine, chest = _rest(body, "spine"), _rest(body, "chest")
    easy = posture(
        hunch=4, swing=0, spread=18, twist=62, elbow=85, pronate=0, flex=5,
        fan=4, oppose=-10, adduct=6, thumb=2, knuckle=8, curl=8,
    )  # fmt: skip
    detour = change(swing=8, twist=-22, elbow=8, flex=-8)
    low = spot_on(limbs["left"], [Part.TORSO], spine - 0.4 * (chest - spine), (1.6, 0.0, 1.0))
    grip = Grip(easy, "Palm", low, FLAT_HAND, pointing=(-0.7, -0.65, 0.35))
    pose = perform(
        limbs["left"],
        pose,
        down["left"],
        Visit(grip, 0.25, (start - 0.1, end + 0.1), end + 1.05, detour),
    )
    high = spot_on(limbs["right"], [Part.TORSO], 0.5 * spine + 0.5 * chest, (-0.6, 0.0, 1.0))
    grip = Grip(easy, "Palm", high, FLAT_HAND, pointing=(-1.0, 0.05, 0.1))
    pat = np.outer(lifts, change(twist=-10, swing=2, flex=-16, knuckle=-5))
    visit = Visit(grip, 0.35, (start, end), end + 0.95, detour)
    pose = perform(limbs["right"], pose, down["right"], visit, play=pat)
    mood = Mood(
        smile=full, brows=0.5 * full, lids=blinks(t, (0.3, 4.0), 0.95 * during(t, 2.5, 3.1, 0.35))
    )
    return express(body, pose, ahead(body, 0.0, -50.0 * during(t, 0.5, 1.5, 0.25)), mood)


def facepalm(body: Character, t: Floats, holds: Holds) -> Pose:
    """It sees the mistake, drops its face into one hand, and shakes its head."""
    ((start, end),) = holds
    shock = during(t, 0.4, 0.6, 0.3)
    slump = during(t, start, end, 0.75)
    shake = np.sin(2 * np.pi * (t - start - 0.4) / 0.85) * pulse(t, start + 0.2, end)
    idle_posture = IdlePosture(
        weight=keyed(t, {0.3: 0, 1.7: -0.5, 3.3: -0.6, 4.8: 0}),
        forward=-0.02 * slump,
        bow=-3.0 * shock + 10.0 * slump + 3.0 * pulse(t, start - 0.2, end + 0.3),
        nod=-6.0 * shock + 22.0 * slump + 2.0 * pulse(t, start - 0.1, start + 0.6),
        look=-5.0 * slump + 7.0 * shake,
        turn=2.5 * shake,
    )
    pose, limbs, down = hanging(body, stand(body, sole_of(body), t, idle_posture), idle_posture)
    eyes = 0.5 * (_rest(body, "leftEye") + _rest(body, "rightEye")) * [1.0, 1.0, 0.0]
    easy = posture(
        hunch=8, swing=50, spread=-4, twist=32, elbow=130, pronate=-62, flex=5,
        fan=5, oppose=-5, adduct=0, thumb=4, knuckle=14, curl=14,
    )  # fmt: skip
    spot = spot_on(limbs["right"], [Part.HEAD], eyes, (-0.2, -0.05, 1.0))
    grip = Grip(easy, "Palm", spot, FLAT_HAND, pointing=(-0.5, 0.8, 0.25))
    detour = change(swing=-4, elbow=-4, twist=-12, flex=-18, knuckle=-8)
    pose = perform(
        limbs["right"], pose, down["right"], Visit(grip, 0.6, (start, end), end + 1.1, detour)
    )
    weary = during(t, start - 0.2, end + 0.6, 0.5)
    mood = Mood(
        smile=-np.maximum(weary, 0.5 * shock),
        brows=shock,
        worry=0.9 * weary,
        lids=blinks(t, (4.45,), during(t, start - 0.3, end + 0.3, 0.3) - 0.2 * shock),
    )
    return express(body, pose, ahead(body), mood)


def head_scratch(body: Character, t: Floats, holds: Holds) -> Pose:
    """Puzzled, it looks up and away and scratches its head."""
    ((start, end),) = holds
    puzzled = during(t, start - 0.1, end, 0.9)
    idle_posture = IdlePosture(
        weight=keyed(t, {0.1: 0, 0.5: -0.15, 1.5: 0.7, 3.2: 0.8, 4.7: 0}),
        bow=2.0 * puzzled,
        nod=6.0 * puzzled - 4.0 * pulse(t, 2.0, 3.8),
        look=9.0 * puzzled,
        tilt=-11.0 * puzzled,
    )
    pose, limbs, down = hanging(body, stand(body, sole_of(body), t, idle_posture), idle_posture)
    limb = limbs["right"]
    skull = _rest(body, "leftEye") * [0.0, 1.0, 0.0]
    easy = posture(
        shrug=12, swing=112, spread=46, twist=22, elbow=120, pronate=-55, flex=25,
        fan=6, oppose=5, adduct=0, thumb=8, knuckle=18, curl=36,
    )  # fmt: skip
    spot = spot_on(limb, [Part.HEAD], skull, (-0.62, 0.8, -0.1))
    grip = Grip(easy, "Middle", spot, FINGERS[1:])
    visit = Visit(
        grip,
        0.35,
        (start, end),
        end + 1.15,
        change(swing=-14, spread=-4, elbow=10, twist=-14, flex=-16),
    )
    arrival = held(limb, pose, visit)
    # The fingers claw, and the spot that they are drawn to comes down the scalp with them.
    lower = spot_on(limb, [Part.HEAD], skull, (-0.76, 0.66, -0.1))
    clawed = replace(grip, easy=arrival + change(curl=28, knuckle=-6), spot=lower)
    stroke = settle(limb, pose[frame_at(start)], clawed, arrival)[0] - arrival
    scratches = sum(
        pulse(t, at, at + 0.27) for at in start + np.array([0.1, 0.37, 0.64, 0.91, 1.4, 1.67])
    )
    pose = perform(limb, pose, down["right"], visit, arrival, np.outer(scratches, stroke))
    up, across = during(t, 0.45, end + 0.1, 0.18), during(t, 2.5, end + 0.1, 0.18)
    mood = Mood(
        smile=-0.55 * puzzled,
        worry=0.5 * puzzled,
        doubt=0.8 * puzzled,
        lids=blinks(t, (2.42, 3.75)),
    )
    return express(body, pose, ahead(body, 28.0 * up - 36.0 * across, 12.0 * up), mood)


def _rest(body: Character, role: str) -> Floats:
    return place_of(body, humanoid_of(body).tpose, role)


def _lift(times_s: Floats, start_s: float, end_s: float) -> Floats:
    """From 0 to 1 and back, rising slowly and landing fast."""
    return pulse(np.clip((times_s - start_s) / (end_s - start_s), 0.0, 1.0) ** 1.35, 0.0, 1.0)

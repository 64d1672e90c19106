"""Up the built-in stairs. Times are in seconds."""

from dataclasses import replace

import numpy as np

from jostle._body.props.furniture import GOING_M, RISE_M, RISERS, stairs
from jostle._body.props.shapes import UP
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.easing import during, keyed
from jostle._core.prop import Prop, placed
from jostle._core.skeleton import Pose
from jostle._motion.builtin.gait import gait_of, paces, swung, trunk_of
from jostle._motion.builtin.self_touches import Holds
from jostle._motion.face import Mood, ahead, blinks, express
from jostle._motion.feet import sole_of
from jostle._motion.posture import change
from jostle._motion.puppet import puppet_of
from jostle._motion.trunk_over_feet import carried, with_arms

_FOOT_M = 1.25  # from where it stands to the first edge
_ANKLE_M = 0.025  # beyond each edge: the heel hangs over, and the toes have room to rise


def climb(body: Character, t: Floats, _: Holds) -> Pose:
    """It walks to the stairs, takes them a step at a time, and stands on the landing."""
    puppet, sole = puppet_of(body), sole_of(body)
    treads = _FOOT_M + _ANKLE_M + GOING_M * np.arange(RISERS)
    landing = treads[-1] + 0.3
    level = paces("left", 0.55, 0.58, np.array([0.42, _FOOT_M - 0.34]) / sole.leg_m)
    rising = paces("left", 1.72, 0.66, np.array([*treads, landing, landing]) / sole.leg_m)
    for count, step in enumerate(rising):
        height = min(count + 1, RISERS) * RISE_M / sole.leg_m
        rising[count] = replace(step, place=step.place + height * UP)
        if count <= RISERS:
            detour = np.array([0.0, 0.04 + 0.09 * (count == RISERS), -0.15 * (count > 0)])
            rising[count] = replace(rising[count], lift=0.05, detour=detour)
    gait = gait_of(t, level + rising)
    climbing = during(t, 2.4, 4.2, 0.8)
    nod = keyed(t, {0.2: 0, 1.2: 16, 2.4: 12, 3.6: 2, 4.6: -4, 5.8: 0})
    shift_m = np.outer(climbing, (0.0, 0.0, 0.03))
    pose = carried(puppet, sole, t, trunk_of(gait, sole, shift_m, 9 * climbing, 6 * climbing, nod))
    working = change(elbow=20.0 * climbing, swing=-8.0 * climbing, spread=2.0 * climbing)
    pose = with_arms(puppet, pose, {s: swung(gait, s, 15 * climbing) + working for s in SIDES})
    gaze = ahead(body, 0.0, -35.0 * during(t, 0.8, 3.4, 0.5)) + sole.leg_m * gait.travel
    mood = Mood(smile=0.6 * during(t, 4.9, 5.7, 0.6), lids=blinks(t, (0.4, 2.7, 5.2)))
    return express(body, pose, gaze, mood)


def furnish(*_: object) -> dict[str, Prop]:
    return {"stairs": placed(stairs(), (0.0, 0.0, _FOOT_M), quat.about(UP, 180.0))}

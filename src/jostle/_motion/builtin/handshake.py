"""A take of two people who shake hands. As in most captures, their fingers never move."""

from dataclasses import replace

import numpy as np

from jostle._body.mannequin import PRESETS, mannequin
from jostle._core import quat
from jostle._core.clip import clip_from_poses
from jostle._core.easing import FPS, during, frame_at, pulse
from jostle._core.scene import Scene
from jostle._core.skeleton import forward_kinematics
from jostle._core.transform import transformed
from jostle._motion.builtin.arm_paths import hanging
from jostle._motion.builtin.idle import IdlePosture, stand
from jostle._motion.face import Mood, ahead, blinks, express
from jostle._motion.feet import sole_of
from jostle._motion.posture import ARM, change, posture, with_arm, wrist_of

HOLD_S = 1.3, 3.1
_DURATION_S = 4.6
_PALM = np.array([-0.04, -0.014, 0.0])  # from the right wrist, in body heights


def handshake() -> Scene:
    """The second is the first, turned half round about its right palm."""
    body, t = mannequin(PRESETS["average"], "handshake"), np.arange(frame_at(_DURATION_S) + 1) / FPS
    offered = during(t, *HOLD_S, 0.9)
    idle_posture = IdlePosture(bow=5.0 * offered, turn=8.0 * offered, look=-8.0 * offered)
    pose, _, down = hanging(body, stand(body, sole_of(body), t, idle_posture), idle_posture)
    held = posture(hunch=6, swing=28, spread=2, twist=16, elbow=56, pronate=0, flex=0, deviate=-8)
    pump = np.sin(4 * np.pi * (t - HOLD_S[0])) * pulse(t, HOLD_S[0] + 0.1, HOLD_S[1] - 0.1)
    angles = down["right"] + change(elbow=7.0 * pump, deviate=-6.0 * pump)
    angles[:, ARM] += offered[:, None] * (held - down["right"])[:, ARM]
    mood = Mood(smile=offered, brows=0.4 * offered, lids=blinks(t, (0.5, 3.8)))
    pose = express(body, with_arm(body, pose, "right", angles), ahead(body), mood)

    world, wrist = (
        forward_kinematics(body.skeleton, pose[frame_at(HOLD_S[0])]),
        wrist_of(body, "right"),
    )
    palm = quat.rotate(world.rotations[wrist], PRESETS["average"].height_m * _PALM)
    x, _, z = world.translations[wrist] + palm
    one = replace(body, clips={"handshake": clip_from_poses(body.skeleton, pose, FPS)})
    one = transformed(one, shift=(-x, 0.0, -z))
    turns = quat.about(np.array([0.0, 1.0, 0.0]), np.array([90.0, -90.0]))
    cast = [transformed(one, turn=turn) for turn in turns]
    return Scene("handshake", dict(zip(("left", "right"), cast, strict=True)))

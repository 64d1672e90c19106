"""An actor's fall and its sitting, measured on its character's skin."""

import math
from dataclasses import dataclass

import numpy as np

import jostle
from jostle._body.parts import Part, skin_of
from jostle._body.props.furniture import SEAT_DEPTH_M
from jostle._body.sizes import leg_length_m
from jostle._core.character import humanoid_of
from jostle._core.skeleton import forward_kinematics
from jostle._judge.push.levels import (
    ADULT_LEG_M,
    assumed_mass_kg,
    direction_vector,
    impulse_of_level,
)

FALL_RULES = ("body_sunken", "foot_sunken", "body_hovering", "pop", "joint_limit")
_LONGEST_S = 15.0


def impulse(body, level, direction_deg):
    size = impulse_of_level(level, leg_length_m(body), assumed_mass_kg(body))
    return size * direction_vector(direction_deg)


def skin_points(body, pose, parts):
    skin = skin_of(body)
    return skin.posed(forward_kinematics(body.skeleton, pose))[np.isin(skin.parts, parts)]


@dataclass
class Fall:
    take: jostle.Character
    states: list
    """Without repeats."""
    lying_gap_h: float
    stands: bool


def fallen(
    body: jostle.Character,
    level: float,
    direction_deg: float,
    speed_m_s: float = 0.0,
    at_s: float = 0.2,
    fps: float = 30,
    **options,
) -> Fall:
    """Until half a second after it is up. The speed is an adult's."""
    actor, recorder = jostle.Actor(body, **options), jostle.Recorder(body, fps=fps)
    pace, states, gap_m, steady_s = math.sqrt(leg_length_m(body) / ADULT_LEG_M), [], math.nan, 0.0
    activity = jostle.Activity(velocity=(0.0, 0.0, speed_m_s * pace))
    tall_m = jostle.world_pose(body, humanoid_of(body).tpose, "head").translations[1]
    for frame in range(round(_LONGEST_S * fps)):
        if frame == round(at_s * fps):
            actor.push(impulse(body, level, direction_deg))
        recorder.add(pose := actor.step(1 / fps, activity))
        if actor.state not in states[-1:]:
            states.append(actor.state)
            if actor.state == "rising":
                gap_m = skin_points(body, pose, [Part.TORSO])[:, 1].min()
        steady_s = (steady_s + 1 / fps) * (actor.state == "steady" and len(states) > 1)
        if steady_s > 0.5:
            break
    is_tall = jostle.world_pose(body, pose, "head").translations[1] > 0.9 * tall_m
    gap_h = gap_m / humanoid_of(body).height_m
    return Fall(recorder.character(), states, gap_h, steady_s > 0.5 and is_tall)


def seat_gap_h(body: jostle.Character, share_of_leg: float) -> float:
    """From a seat that is not in its set, so that the solver cannot help, up to its skin."""
    top, actor = share_of_leg * leg_length_m(body), jostle.Actor(body, at=(0.0, 0.0, 0.7))
    activity = jostle.Activity(sit_on=(0.0, top, 0.0), face=(0.0, 0.0, 9.0))
    for _ in range(120):
        pose = actor.step(1 / 20, activity)
    points = skin_points(body, pose, [Part.TORSO, Part.LEFT_THIGH, Part.RIGHT_THIGH])
    over = points[np.abs(points[:, 2]) < SEAT_DEPTH_M / 2, 1]
    return (over.min(initial=math.inf) - top) / humanoid_of(body).height_m

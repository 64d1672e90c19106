"""When and which way a character pushes, from its own motion alone.

A driving hand gathers speed until it meets its load. So a push starts as the wrist's level speed
first falls from its peak, and goes the way that the wrist has just come. Nothing after that
instant counts, so it does not matter what the hand then meets. The thresholds are our own.
"""

import math
from dataclasses import dataclass

import numpy as np

from jostle._body.roles import SIDES
from jostle._body.sizes import leg_length_m
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, sample, world_blocks
from jostle._core.easing import FPS, blurred
from jostle._judge.push.levels import ADULT_LEG_M, direction_of, wrapped_deg

SETTLING_S = 0.018
"""A smoothed speed starts to fall this long before a hand is stopped."""

_SMOOTHING_S = 0.07
_CHECKED = 0.88  # of the peak speed
_LEAST_M_S = 0.35
_APPROACH_S = 0.08
_LEAST_REACH, _LEAST_GAIN = 0.55, 0.1  # in arms, level from the shoulder
_FOLLOWING_S, _FOLLOWING_SHARE = 0.9, 0.3
_OUT, _FOLLOWING_M = 0.52, 0.38  # a hand on a bent arm that goes further had not landed
_NEAR_S = 0.8


@dataclass(frozen=True)
class Thrust:
    side: str
    """The hand: "left" or "right"."""
    start_s: float
    heading_deg: float
    """In the world, anticlockwise from +Z as seen from above."""
    speed_m_s: float
    """The wrist's level speed at its peak."""


def thrust_of(
    character: Character, clip: Clip, *, side: str | None = None, near_s: float | None = None
) -> Thrust | None:
    """The quickest thrust of either hand, or of one; with `near_s`, the quickest about then.

    None if no raised hand is thrust out.
    """
    pace = math.sqrt(leg_length_m(character) / ADULT_LEG_M)
    places = _places(character, clip)
    strokes = [
        stroke
        for index, each in enumerate(SIDES)
        if side in (None, each)
        for stroke in _strokes(each, places[:, index], pace)
    ]

    def plainness(stroke: Thrust) -> float:
        off = 0.0 if near_s is None else abs(stroke.start_s - near_s) / (_NEAR_S * pace)
        return stroke.speed_m_s * (1.0 - off**2)

    best = max(strokes, key=plainness, default=None)
    if best is None or plainness(best) <= 0:
        return None
    # A hand that has landed may go faster still as it follows its target.
    own = places[:, SIDES.index(best.side)]
    return next(each for each in strokes if each is best or _leads_to(each, best, own, pace))


def _places(character: Character, clip: Clip) -> Floats:
    """(frames, sides, 4, 3): hip, shoulder, elbow and wrist, at one rate whatever the clip's."""
    roles, skeleton = humanoid_of(character).roles, character.skeleton
    bones = ("UpperLeg", "UpperArm", "LowerArm", "Hand")
    joints = np.array([[roles[side + bone] for bone in bones] for side in SIDES])
    times = np.arange(round(clip.duration_s * FPS) + 1) / FPS
    worlds = world_blocks(skeleton, sample(clip, times, FPS))
    return np.concatenate([world.translations[:, joints] for world in worlds])


def _strokes(side: str, places: Floats, pace: float) -> list[Thrust]:
    """In order of time, each peak of the wrist's speed as a raised arm reaches out."""
    if len(places) < 4:
        return []
    hip, shoulder, elbow, wrist = np.moveaxis(places, 1, 0)
    arm_m = np.linalg.norm(elbow[0] - shoulder[0]) + np.linalg.norm(wrist[0] - elbow[0])
    out = (wrist - shoulder)[:, ::2] / arm_m
    path = np.column_stack([blurred(track, _SMOOTHING_S) for track in wrist.T[::2]])
    velocity = np.gradient(path, axis=0) * FPS
    speed = np.linalg.norm(velocity, axis=1)
    is_peak = (speed[1:-1] > speed[:-2]) & (speed[1:-1] >= speed[2:])
    before, after, strokes = round(0.25 * pace * FPS), round(0.35 * pace * FPS), []
    for peak in (1 + np.flatnonzero(is_peak & (speed[1:-1] > _LEAST_M_S * pace))).tolist():
        reach = out @ velocity[peak] / speed[peak]
        least, most = reach[max(peak - before, 0) : peak + 1].min(), reach[peak:][:after].max()
        is_raised = wrist[peak, 1] > 0.85 * hip[peak, 1] + 0.15 * shoulder[peak, 1]
        slower = np.flatnonzero(speed[peak:][:after] < _CHECKED * speed[peak])
        if not (is_raised and len(slower) and most > max(_LEAST_REACH, least + _LEAST_GAIN)):
            continue
        end = peak + int(slower[0])
        if speed[peak:end].max() > speed[peak] or reach[end] < 0.3:
            continue
        frame = end - (_CHECKED * speed[peak] - speed[end]) / (speed[end - 1] - speed[end])
        span = frame - FPS * np.array([_APPROACH_S * pace + 0.02, 0.02])
        x, z = (np.diff(np.interp(span, np.arange(len(path)), track))[0] for track in path.T)
        heading_deg = direction_of(np.array([x, 0.0, z]))
        strokes.append(Thrust(side, float(frame / FPS), heading_deg, float(speed[peak])))
    return strokes


def _leads_to(first: Thrust, second: Thrust, places: Floats, pace: float) -> bool:
    """Whether two strokes are one push: close in time and way, with no drawing back between."""
    if first.side != second.side or not 0 < second.start_s - first.start_s < _FOLLOWING_S * pace:
        return False
    frame, wrist = round(first.start_s * FPS), places[:, -1]
    _, shoulder, elbow, hand = places[frame]
    arm_m = math.dist(shoulder, elbow) + math.dist(elbow, hand)
    is_out = math.dist(shoulder[::2], hand[::2]) > _OUT * arm_m
    is_brisk = first.speed_m_s > 0.7 * second.speed_m_s
    x, y, z = wrist[frame] - wrist[max(frame - round(0.15 * pace * FPS), 0)]
    if y > 0.5 * math.hypot(x, z):
        return False  # the hand was only being raised
    between = wrist[round(first.start_s * FPS) : round(second.start_s * FPS) + 1, ::2]
    heading = math.radians(first.heading_deg)
    along = between @ [math.sin(heading), math.cos(heading)]
    return bool(
        first.speed_m_s > _FOLLOWING_SHARE * second.speed_m_s
        and abs(wrapped_deg(second.heading_deg - first.heading_deg)) < 100.0
        and (is_out or (is_brisk and along[-1] - along[0] < _FOLLOWING_M * pace**2))
        and (np.maximum.accumulate(along) - along).max() < 0.04 * pace**2
    )

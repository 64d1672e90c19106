"""The actor's gait as a take, for the built-in motions that go somewhere.

Its figure is the average mannequin, so no contact solver is needed. A take is a (frames,) array of
`FIGURE`, to which a motion adds its own posture before it is posed.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.compiled import bound, realtime
from jostle._core.easing import FPS, beneath, blurred, ease, pulse
from jostle._core.skeleton import Pose
from jostle._core.vec import Record, fade
from jostle._motion.actor import gait, posing
from jostle._motion.actor.carriage import walk
from jostle._motion.actor.figure import (
    HALF_HIPS_M,
    HIPS_BEND,
    LEG_M,
    SINK,
    clamp,
    new_figure,
    performer,
)
from jostle._motion.actor.moves.led_feet import (
    COURSE,
    FREE,
    arch,
    lead,
    mark,
    swing_led_feet,
    watch,
)
from jostle._motion.actor.stepping import HALF_STANCE_M, TOE_OUT, leftward
from jostle._motion.actor.travel import GO_ALONG, GO_TO
from jostle._motion.posture import ANGLES, change

FOOTFALL = np.dtype(
    [
        ("side", "i8"),  # 0 is the left
        ("off_s", "f8"),
        ("on_s", "f8"),
        # Of its footprint, from where that foot first stood.
        ("ahead_m", "f8"),
        ("out_m", "f8"),
        ("out_deg", "f8"),
        ("push_deg", "f8"),  # how much further than usual its heel rises as it leaves
    ],
    align=True,
)
_SWING = 0.76  # of a step's time: for the rest, both feet are down
_SETTLING_FRAMES, _CLOSING_S = 45, 0.8
_STRAIGHTEST, _EASY_KNEES = 0.99, 0.007  # of a leg: a knee that is all but straight snaps
_ROOM_DEG = 3.5  # between a still arm and the body, which the solver would otherwise see to


def paces(first: int, start_s: float, step_s: float, ahead_m: Sequence[float]) -> Record:
    """`FOOTFALL`s of one foot after the other, to footprints so far ahead."""
    steps, counts = np.zeros(len(ahead_m), FOOTFALL), np.arange(len(ahead_m))
    steps["side"], steps["off_s"] = (first + counts) % 2, start_s + counts * step_s
    steps["on_s"], steps["ahead_m"] = steps["off_s"] + _SWING * step_s, ahead_m
    return steps


def walked(t: Floats, start_s: float, step_s: float, speed_m_s: float, distance_m: float) -> Record:
    """Straight ahead on steps of its own choice, the left first, and to a stand."""
    gaits, was_up = gait.new_gait(0), []
    travel, steps = gaits[0]["travel"], gaits[0]["steps"]

    def order(frame: int) -> None:
        if t[frame] >= start_s - 0.15:
            travel["mode"], travel["goal"], travel["speed"] = GO_TO, distance_m, speed_m_s
        steps["is_held"], steps["ordered_s"] = t[frame] < start_s, step_s
        if frame == round(start_s * FPS):
            steps["is_stepping"], steps["next"], steps["phase"] = True, 0, 0.0
        steps["feet"]["heel"][0] = 12.0 * pulse(t[frame], start_s - 0.2, start_s + 0.5)
        was_up.append(steps["feet"]["is_up"].copy())

    take = _performed(t, gaits, order)
    # The last swing of each foot brings it level with the other.
    gone = take["ankles"][-1] - take["ankles"][0]
    for side, is_up in enumerate(np.transpose(was_up).astype(int)):
        off_s, on_s = t[np.flatnonzero(np.diff(is_up))[-2:]]
        astray = (gone[side] - gone.mean(axis=0) * [0, 0, 1]) * [1, 0, 1]
        take["ankles"][:, side] -= np.outer(ease(t, off_s, on_s), astray)
    return _closed(t, take)


def stepped(t: Floats, footfalls: Record) -> Record:
    """On these footprints, with the body between its feet."""
    gaits, courses, clock_s = gait.new_gait(0), np.zeros(2, COURSE), np.zeros(1)
    travel, lead_feet = gaits[0]["travel"], bound(_lead_feet, gaits, courses, footfalls, clock_s)
    # A bell of two steps' width leaves no trace of single steps in the pace.
    width_s = 2.0 * float(np.median(footfalls["on_s"] - footfalls["off_s"])) / _SWING
    path = blurred(swung(t, footfalls, footfalls["ahead_m"]).mean(axis=1), width_s)
    speed = np.gradient(path, t)
    urge = np.gradient(speed, t)
    travel["faces"] = True

    def order(k: int) -> None:
        travel["mode"], travel["goal"], travel["urge"] = GO_ALONG, speed[k], urge[k]
        travel["place"], travel["drive"], clock_s[0] = path[k] - speed[k] / FPS, speed[k], t[k]
        lead_feet()

    return _closed(t, _performed(t, gaits, order))


def swung(
    t: Floats, footfalls: Record, values: Floats, span: tuple[float, float] = (0, 1)
) -> Floats:
    """(frames, 2): each foot's, as it goes to each footfall's value over this span of its swing."""
    tracks = np.zeros((len(t), 2))
    for (side, off_s, on_s, *_), value in zip(footfalls.tolist(), values, strict=True):
        share = ease(t, *(off_s + each * (on_s - off_s) for each in span))
        tracks[:, side] += share * (value - tracks[:, side])
    return tracks


def lean(take: Record, tip: Floats, bow: Floats, nod: Floats, hanging: float) -> None:
    """Add degrees forward of the pelvis, the back and the head. The arms hang plumb by a share."""
    take["bends"][..., 0] += np.column_stack([tip, 0.55 * bow, 0.45 * bow, nod])
    take["arms"][..., ANGLES.index("swing")] += hanging * blurred(tip + bow, 0.4)[:, None]


def keep_in_reach(take: Record) -> None:
    """Sink the pelvis as far as it must, for both legs to reach."""
    rise = HALF_HIPS_M * np.sin(np.radians(-take["bends"][:, HIPS_BEND, 2]))
    across = np.column_stack([HALF_HIPS_M + 0.0 * rise, rise, 0.0 * rise])[:, None] * [[1], [-1]]
    x, y, z = np.moveaxis(take["pelvis"] + across - take["ankles"], -1, 0)
    room = np.sqrt(np.maximum((_STRAIGHTEST * LEG_M) ** 2 - x * x - z * z, 0.0)) - y
    take["pelvis"][:, 0, 1] += beneath(np.minimum(room.min(axis=1), 0.0), 0.22)


def posed(take: Record) -> Pose:
    """(frames, joints) poses of the average mannequin."""
    figure, rest = new_figure(), performer().skeleton.rest
    pose = Pose(
        np.tile(rest.translations, (len(take), 1, 1)), quat.identity(len(take), len(rest.rotations))
    )
    calls = bound(posing.pose_trunk, figure), bound(posing.pose_arms, figure)
    for frame, asked in enumerate(take):
        figure[0] = asked
        for call in calls:
            call()
        posing.hand_over(figure, pose.rotations[frame], pose.translations[frame])
    return pose


def _performed(t: Floats, gaits: Record, order: Callable[[int], None]) -> Record:
    figure, carriage, room = new_figure(), gaits[0]["carriage"], change(spread=_ROOM_DEG)
    figure["dt_s"], take = 1.0 / FPS, np.zeros(len(t), figure.dtype)
    figure["channels"][0, SINK] = _EASY_KNEES
    gait.stand(gaits[0], 0j, 0.0)
    step = bound(walk, figure, gaits)
    for frame in range(-_SETTLING_FRAMES, len(t)):
        carriage["idle"] = 0.0  # it does not shift its weight by itself, on a seat or with a load
        if frame >= 0:
            order(frame)
        step()
        figure["arms"] += room * (1.0 - carriage["going"][0])
        take[max(frame, 0)] = figure[0]
    return take


def _closed(t: Floats, take: Record) -> Record:
    """Brought to end in the posture that it starts in."""
    gone = (take["ankles"][-1] - take["ankles"][0]).mean(axis=0)
    share = ease(t, t[-1] - _CLOSING_S, t[-1])
    for field in ("pelvis", "bends", "arms", "knee_ways", "heading"):
        last = take[field][0] + (gone if field == "pelvis" else 0.0)
        take[field] += ((last - take[field]).T * share).T
    return take


@realtime
def _lead_feet(gaits: Record, courses: Record, footfalls: Record, clock_s: Record) -> None:
    g, dt_s, now_s = gaits[0], 1.0 / FPS, clock_s[0]
    g.steps.is_held, g.steps.ordered_s = True, 0.0
    for side in range(2):
        watch(courses[side], g.steps.feet[side], dt_s)
        g.steps.feet[side].heel = 0.0
    for k in range(len(footfalls)):
        fall = footfalls[k]
        foot, c, sign = g.steps.feet[fall.side], courses[fall.side], leftward(fall.side)
        place = complex(fall.ahead_m, sign * (HALF_STANCE_M + fall.out_m))
        onward = clamp((place - foot.place).real / 0.7, -1.0, 1.0)
        leaving_deg = max(10.0 + 12.0 * onward, 0.0) + fall.push_deg
        if fall.off_s - 0.3 < now_s <= fall.off_s:
            foot.heel = leaving_deg * fade(now_s, fall.off_s + 0.08, fall.off_s - 0.3)
        elif fall.off_s < now_s <= fall.off_s + dt_s:
            lead(c, g, fall.side, fall.on_s - now_s + dt_s, 0.0 if fall.push_deg > 0.0 else FREE)
            mark(foot, place, sign * (TOE_OUT + math.radians(fall.out_deg)))
            arch(c, 0.25 * c.lands_s, FREE, max(leaving_deg, foot.pitch[0]) + 4.0)
            arch(c, 0.42 * c.lands_s, 0.04, FREE)
    swing_led_feet(courses, g, dt_s)

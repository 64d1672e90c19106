"""A reaction to a push, for any humanoid.

It is written for an adult, in metres and in seconds from the start of the push, and scaled to the
body at the same Froude number. The centre of mass is prescribed. The trunk, head and arms are
springs that the push excites, and the pelvis goes wherever keeps the centre of mass on its path.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._body.mass import centre_of_mass, mass_model
from jostle._body.roles import SIDES
from jostle._core.arguments import checked
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.easing import FPS, blurred, ease, frame_at, keyed, least_jerk, pulse, sprung
from jostle._judge.push.levels import direction_vector, speed_of_level, wrapped_deg
from jostle._motion.clearance import cleared
from jostle._motion.face import Mood, blinks
from jostle._motion.footwork import Step
from jostle._motion.posture import AT_EASE, LEAST, MOST, change
from jostle._motion.puppet import puppet_of
from jostle._motion.push.common import (
    check_angle,
    legs_of,
    level_asked,
    playing,
    size_of,
    sized_steps,
)
from jostle._motion.push.recovery import Legs, Travel, final_turn_deg, steps_of, travel_of
from jostle._motion.trunk_over_feet import (
    TrunkMotion,
    bend,
    carried,
    stance_of,
    with_arms,
    with_mood,
)

START_S = 0.5
"""When the push lands, in the clip."""
_SETTLING_S = 1.1
_BALANCING_PASSES = 4


@dataclass(frozen=True, eq=False)
class _Stumble:
    """Tracks are (frames,)."""

    t: Floats
    pace: float
    """The body's seconds to one of an adult's."""
    travel: Travel
    legs: Legs
    steps: list[Step]
    caught_s: float
    """When the last step that it needs has landed."""
    vigour: float
    """About 0.4 at level 1, and 1 at level 5."""
    heading_deg: Floats
    forward: Floats
    """How much of the push is along the body's front as it turns, like `leftward`."""
    leftward: Floats
    force: Floats
    """Peaks at 1. The trunk feels it sooner than the centre of mass shows it."""
    alarm: Floats
    """From 0 to 1 while it fights for its balance."""
    stride: Floats
    """Towards 1 as the left foot swings, and -1 as the right does."""

    def spring(self, track: Floats, period_s: float, damping: float) -> Floats:
        return sprung(track, self.pace * period_s, damping)


@checked
def react(
    character: Character,
    *,
    level: float | None = None,
    impulse_ns: float | None = None,
    direction_deg: float = 0.0,
    mass_kg: float | None = None,
    springs: bool = True,
) -> Character:
    """The character with a new default clip, in which it is pushed and recovers.

    Args:
        character: Any humanoid, skinned or bare.
        level: From 1 (very light) to 5 (very heavy); fractions will do. Or give `impulse_ns`.
        impulse_ns: The impulse on this body, in N·s.
        direction_deg: 0 is from behind, 90 from its right, and 180 from the front.
        mass_kg: For `impulse_ns`. By default 75 for an adult, and by height for others.
        springs: As for `retarget`.

    Raises:
        JostleError: It is no humanoid, or a number is out of range.
    """
    level = level_asked(character, level, impulse_ns, mass_kg)
    check_angle("direction_deg", direction_deg)
    puppet, size = puppet_of(character), size_of(character)
    sole, pace = stance_of(puppet), math.sqrt(size)
    s = _stumble(level, direction_deg, legs_of(sole, size), pace)
    times_s, path_m = np.arange(len(s.t)) / FPS, size * _path_m(s, direction_deg)
    steps = sized_steps(s.steps, size / sole.leg_m, pace, START_S)
    trunk_motion = TrunkMotion(path_m, s.heading_deg, *_trunk(s), steps, 0.11 * pace)

    pose, model = carried(puppet, sole, times_s, trunk_motion), mass_model(character)
    arms = {side: cleared(puppet, pose, side, _arm(s, side), 0.3 * pace) for side in SIDES}
    for _ in range(_BALANCING_PASSES):
        centre = centre_of_mass(model, puppet.world(with_arms(puppet, pose, arms)))
        error = (path_m - (centre - centre[0])) * [1.0, 0.0, 1.0]
        # The feet stay behind, so the centre of mass makes only four fifths of the pelvis's move.
        error = np.column_stack([blurred(track, 0.07 * pace) for track in error.T]) / 0.85
        trunk_motion = replace(trunk_motion, pelvis_m=trunk_motion.pelvis_m + error)
        pose = carried(puppet, sole, times_s, trunk_motion)

    shock = min(1.5 * s.vigour, 1.0) * s.alarm
    lids = blinks(s.t, (0.13, s.caught_s + 0.6), -0.2 * shock)
    mood = Mood(smile=-0.8 * shock, brows=shock, worry=0.5 * shock, lids=lids)
    pose = with_mood(puppet, with_arms(puppet, pose, arms), s.heading_deg, mood)
    return playing(
        character, f"react_{level:.3g}_{wrapped_deg(direction_deg):.0f}", pose, level, springs
    )


def _stumble(level: float, direction_deg: float, legs: Legs, pace: float) -> _Stumble:
    travel = travel_of(speed_of_level(level))
    steps = steps_of(travel, direction_deg, legs)
    rest_s = max([travel.contact_s + travel.braking_s, *(step.on_s for step in steps)])
    t = (np.arange(frame_at(START_S + pace * (rest_s + _SETTLING_S)) + 1) / FPS - START_S) / pace
    caught_s = steps[max(len(steps) - 2, 0)].on_s if steps else 0.5
    turning = ease(t, 0.14, min(caught_s + 0.15, 0.95))
    heading_deg = final_turn_deg(travel.speed_m_s, direction_deg, legs) * turning
    relative = np.radians(direction_deg - heading_deg)
    stride = np.zeros(len(t))
    for step in steps:
        length = min(float(step.lift) / 0.09, 1.0)
        stride += mirror(step.side)[0] * length * pulse(t, step.off_s - 0.05, step.on_s + 0.16)
    return _Stumble(
        t,
        pace,
        travel,
        legs,
        steps,
        caught_s,
        min((travel.speed_m_s / speed_of_level(5.0)) ** 0.6, 1.1),
        heading_deg,
        np.cos(relative),
        np.sin(relative),
        keyed(t, {0.0: 0.0, 0.03: 1.0, 0.5 * travel.contact_s: 0.75, travel.contact_s: 0.0}),
        ease(t, 0.1, 0.45) - ease(t, caught_s - 0.05, caught_s + 0.95),
        stride,
    )


def _path_m(s: _Stumble, direction_deg: float) -> Floats:
    """(frames, 3): the centre of mass over the floor, and how far the knees lower the pelvis."""
    along = direction_vector(direction_deg)
    path = np.outer(s.travel.at(s.t), along)
    prints = {step.side: step.place for step in s.steps}
    between = sum(prints.values(), np.zeros(3)) / 2
    stopped_s = s.travel.contact_s + s.travel.braking_s
    path += np.outer(least_jerk((s.t - stopped_s + 0.15) / 1.0), between - path[-1])
    path[:, 1] = -0.004 - 0.04 * s.vigour * s.alarm
    for step in s.steps[: max(len(s.steps) - 1, 1)]:
        # A leg gives under the weight that lands on it, and most when it has to stop the body.
        if step.on_s == s.caught_s:
            give = keyed(s.t - step.on_s, {-0.08: 0.0, 0.14: 1.3, 0.75: 0.0})
        else:
            give = pulse(s.t, step.on_s - 0.07, step.on_s + 0.24)
        path[:, 1] -= 0.03 * s.vigour * give
    return path * [1.0, s.legs.reach**3, 1.0]


def _trunk(s: _Stumble) -> tuple[Floats, Floats, Floats, Floats]:
    """The bends of the hips, waist, chest and head."""
    v, front, back = s.vigour, np.maximum(s.forward, 0.0), np.maximum(-s.forward, 0.0)

    def tipped(degrees: Floats) -> Floats:
        return bend(s.forward * degrees, 0.0, -1.15 * s.leftward * degrees)

    # The hand drives the ribs ahead of the pelvis, while the shoulders and head stay behind.
    thrown = v * (0.85 * s.spring(s.force, 0.36, 0.75) + 0.6 * s.spring(s.force, 1.0, 0.7))
    caved = v * s.spring(s.force, 0.3, 0.55)
    whipped = v * s.spring(s.force, 0.33, 0.38)
    # Going forward it runs under its falling trunk. Going back it folds, to get over its feet.
    righted = ease(s.t, s.caught_s, s.caught_s + 0.9)
    fallen, folded = (
        v * s.spring(ease(s.t, *span_s) - righted, 0.5, 0.6)
        for span_s in ((0.06, 0.4), (0.2, 0.62))
    )
    pitched = fallen * (22.0 + 12.0 * v) * front + folded * (17.0 * back + 9.0 * s.leftward**2)
    landings = sum((pulse(s.t, step.on_s - 0.03, step.on_s + 0.2) for step in s.steps), 0.0 * s.t)
    jolt, nod = (v * s.spring(landings, period_s, 0.4) for period_s in (0.3, 0.42))
    swivel = -9.0 * v * s.spring(s.stride, 0.3, 0.7) * s.forward
    sway = 3.5 * v * s.spring(s.stride, 0.45, 0.6)
    breath = np.sin(2.0 * s.t)

    hips = tipped(12.0 * thrown) * [1.0, 1.0, 0.45] + bend(0.5 * pitched, swivel, -0.6 * sway)
    waist = tipped(22.0 * thrown) + bend(0.3 * pitched + 2.5 * jolt, -0.7 * swivel, sway)
    chest = tipped(-20.0 * caved) + bend(0.25 * pitched + 0.7 * breath, -1.1 * swivel, 0.6 * sway)
    # The neck gives way first, and then keeps the eyes near the horizon.
    head = tipped(-24.0 * whipped) + bend(5.0 * nod)
    head -= 0.55 * np.column_stack([s.spring(c, 0.35, 0.7) for c in (hips + waist + chest).T])
    head += bend(0.0 * s.t, 22.0 * v * s.leftward * s.alarm)
    return hips, waist, chest, head


def _arm(s: _Stumble, side: str) -> Floats:
    """(frames, angles): left behind by the shoulder, then thrown out, each joint after the last."""
    v, sign = s.vigour, mirror(side)[0]
    is_stepping = bool(s.steps) and s.steps[0].side == side
    slow = 1.08 if is_stepping else 0.94  # two arms never move as one
    lag = v * s.spring(s.force, 0.62 * slow, 0.42)
    late = v * s.spring(s.force, 0.85 * slow, 0.4)
    out = v * s.spring(s.alarm, 0.55 * slow, 0.5)
    bent = v * s.spring(s.alarm, 0.75 * slow, 0.55)
    against = -sign * v * s.spring(s.stride, 0.42, 0.5) * s.forward
    front, back = np.maximum(s.forward, 0.0), np.maximum(-s.forward, 0.0)
    # In a hard stumble one arm goes up and round, as if swimming for the surface.
    flung = v**3 * s.spring(
        pulse(s.t, 0.3, 1.1) if is_stepping else pulse(s.t, 0.75, 1.5), 0.4, 0.6
    )
    leading = sign * s.leftward
    angles = AT_EASE + change(
        shrug=14.0 * v * s.spring(s.force, 0.4, 0.6) + 7.0 * out,
        hunch=-16.0 * s.forward * v * s.spring(s.force, 0.35, 0.5) + 5.0 * out,
        swing=-lag * (42.0 * front - 42.0 * back)
        + out * (24.0 * front + 34.0 * back + 16.0 * np.abs(leading))
        + 30.0 * against,
        spread=lag * (10.0 + 22.0 * back - 12.0 * leading)
        + out * (40.0 - 6.0 * back + (-5.0 if is_stepping else 6.0))
        + flung * 22.0
        - 9.0 * against,
        twist=-14.0 * out - 26.0 * flung + 14.0 * back * bent,
        elbow=late * (12.0 + 16.0 * back) + 42.0 * bent + 18.0 * s.spring(against, 0.3, 0.6),
        pronate=36.0 * bent,
        flex=22.0 * late - 26.0 * bent,
        fan=7.0 * s.alarm * min(2.0 * v, 1.0),
        knuckle=-12.0 * s.alarm * min(2.0 * v, 1.0),
        curl=-13.0 * s.alarm * min(2.0 * v, 1.0),
        adduct=-18.0 * out,
    )
    return np.asarray(np.clip(angles, LEAST, MOST))

"""How a pushed adult travels, and where it steps. Seconds count from the start of the push.

The table is measured on 45 pushes of four people in the data of Yue et al., "Human Motion
Prediction under Unexpected Perturbation" (CVPR 2024). Most of those takes end before rest, so its
steps and travel are lower bounds. Every other figure here is ours.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._judge.push.levels import direction_vector, wrapped_deg
from jostle._motion.footwork import Step

# Medians, by the middle of each band of peak hip speed.
_BAND_TOPS_M_S = (0.3, 0.9, 1.5, 2.0)
_SPEEDS_M_S = (0.15, 0.6, 1.2, 1.75, 2.5)
_TRAVEL_M = (0.07, 0.31, 0.55, 1.34, 2.47)
_FIRST_OFF_S = (0.5, 0.34, 0.33, 0.28)
_FIRST_ON_S = (0.85, 0.71, 0.65, 0.63)
_FIRST_LENGTH_M = (0.41, 0.66, 0.84, 0.8)
# Just inside the extremes of the same bands.
_SOONEST_ON_S = (0.66, 0.61, 0.585, 0.555)
_EARLIEST_ON_S, _LONGEST_FIRST_M, _FURTHEST_M = _SOONEST_ON_S[-1], 0.965, 2.66
_TABLE_TOP_M_S = 3.0

_LONGEST_STEP_M = 0.98
_QUICKEST_STEP_S = 0.23
_STAGGER_M = 0.1
_MOST_OUTRUN_M = 0.09  # how far the centre of mass may be past the first foot as it lands
_FORWARD_UP_TO_DEG = 105.0  # beyond this it goes backwards, and turns its back to its path

_SHARES = np.linspace(0.0, 1.0, 401)
_PUSHED = np.cumsum(np.cumsum(np.tanh(6.0 * np.sin(np.pi * _SHARES))))
_PUSHED /= _PUSHED[-1]
"""The share of the contact's travel that is done by each share of its time."""


@dataclass(frozen=True)
class Travel:
    """The centre of mass along the push: a force that comes on quickly, and then braking."""

    speed_m_s: float
    contact_s: float
    braking_s: float

    @property
    def distance_m(self) -> float:
        return 0.5 * self.speed_m_s * (self.contact_s + self.braking_s)

    def at(self, t: Floats | float) -> Floats:
        gained = np.clip(t / self.contact_s, 0.0, 1.0)
        lost = np.clip((t - self.contact_s) / self.braking_s, 0.0, 1.0)
        pushed = self.contact_s * np.interp(gained, _SHARES, _PUSHED)
        braked = self.braking_s * (lost + np.sin(np.pi * lost) / np.pi)
        return np.asarray(0.5 * self.speed_m_s * (pushed + braked))

    def when(self, distance_m: float) -> float:
        t = np.linspace(0.0, self.contact_s + self.braking_s, 200)
        return float(np.interp(distance_m, self.at(t), t))


@dataclass(frozen=True)
class Legs:
    """A body's, scaled to an adult's hips."""

    half_stance_m: float
    reach: float = 1.0
    """Under 1 where a tall foot leaves less leg between the hip and the ankle."""


def travel_of(speed_m_s: float) -> Travel:
    contact_s = float(np.interp(speed_m_s, [0.6, 1.8, 2.8], [0.19, 0.25, 0.345]))
    # Travel over speed is steady where travel is not, and carries on past the table's ends.
    lasting_s = float(np.interp(speed_m_s, _SPEEDS_M_S, np.divide(_TRAVEL_M, _SPEEDS_M_S)))
    if _BAND_TOPS_M_S[1] < speed_m_s <= _BAND_TOPS_M_S[2]:  # no further than one step catches
        lasting_s = min(lasting_s, _TRAVEL_M[2] / _SPEEDS_M_S[2])
    lasting_s = min(lasting_s, _FURTHEST_M / min(speed_m_s, _TABLE_TOP_M_S))
    return Travel(speed_m_s, contact_s, 2.0 * lasting_s - contact_s)


def final_turn_deg(speed_m_s: float, direction_deg: float, legs: Legs) -> float:
    """Nobody runs sideways: the faster the stumble, the more the body turns along its path."""
    off = wrapped_deg(direction_deg)
    off = off if abs(off) <= _FORWARD_UP_TO_DEG else wrapped_deg(off - 180.0)
    # Thick legs, which stand wide, cannot cross at all.
    crossing = np.interp(legs.half_stance_m, [0.14, 0.17], [0.76, 0.97])
    shares = [0.0, 0.22, crossing, max(crossing, 0.84)]
    return off * float(np.interp(speed_m_s, [0.3, 1.5, 1.5001, 2.8], shares))


def steps_of(travel: Travel, direction_deg: float, legs: Legs) -> list[Step]:
    """In metres. Steps catch the centre of mass, and a last one brings the feet together."""
    speed, along = travel.speed_m_s, direction_vector(direction_deg)
    count = int(np.searchsorted(_BAND_TOPS_M_S, speed))
    if not count:
        return []
    turn_deg = final_turn_deg(speed, direction_deg, legs)
    sides = ("left", "right") if along[0] > 0.05 else ("right", "left")
    first_off_s, first_on_s, first_m = _first_step(travel, along, legs)
    last_m = travel.distance_m + _STAGGER_M
    catches = max(count - 1, 1)
    if count > 2:
        longest_m = legs.reach * _LONGEST_STEP_M * (1.0 + 0.25 * min(along[2], 0.0))
        catches = max(catches, 1 + math.ceil((last_m - first_m) / longest_m - 0.1))
    facing = direction_vector(turn_deg)
    stagger = _STAGGER_M * float(along @ facing) * facing

    def step(index: int, off_s: float, on_s: float, middle: Floats, turn: float) -> Step:
        side = sides[index % 2]
        home = legs.half_stance_m * mirror(side) * [1.0, 0.0, 0.0]
        place = middle + quat.rotate(quat.from_rotvec([0, math.radians(turn), 0]), home) - home
        stride = np.linalg.norm(place - (steps[index - 2].place if index > 1 else 0.0))
        return Step(side, off_s, on_s, place, turn, 0.035 + 0.055 * float(stride))

    steps: list[Step] = []
    early_turn = turn_deg * (0.85 if catches > 1 else 1.0)
    steps.append(step(0, first_off_s, first_on_s, first_m * along, early_turn))
    for index, reach_m in enumerate(np.linspace(first_m, last_m, catches)[1:], 1):
        is_last = index == catches - 1
        on_s = travel.when(reach_m - (0.3 if is_last else 0.17))
        on_s = max(on_s, steps[-1].on_s + _QUICKEST_STEP_S)
        middle = travel.distance_m * along + stagger if is_last else reach_m * along
        off_s = min(_left_behind_s(travel, steps, along, legs), on_s - 0.3)
        steps.append(step(index, off_s, on_s, middle, turn_deg))
    if count > 1 or abs(along[0]) > 0.8:
        off_s = min(_left_behind_s(travel, steps, along, legs) + 0.02, steps[-1].on_s + 0.06)
        middle = travel.distance_m * along - stagger
        steps.append(step(catches, off_s, max(off_s, steps[-1].on_s) + 0.34, middle, turn_deg))
    return [_passing(steps, index, legs.half_stance_m) for index in range(len(steps))]


def _first_step(travel: Travel, along: Floats, legs: Legs) -> tuple[float, float, float]:
    """When it leaves and lands, and its length: the table's, but never too late for the body."""
    off_s, on_s, length_m = (
        float(np.interp(travel.speed_m_s, _SPEEDS_M_S[1:], column))
        for column in (_FIRST_OFF_S, _FIRST_ON_S, _FIRST_LENGTH_M)
    )
    length_m *= min(travel.speed_m_s / _SPEEDS_M_S[1], 1.0)
    length_m = min(max(length_m, float(travel.at(_EARLIEST_ON_S)) + 0.08), _LONGEST_FIRST_M)
    length_m *= 1.0 - 0.14 * abs(along[0]) ** 2 - 0.08 * min(along[2], 0.0) ** 2
    length_m *= legs.reach
    band = max(int(np.searchsorted(_BAND_TOPS_M_S, travel.speed_m_s)) - 1, 0)
    soonest_s = min(_SOONEST_ON_S[band], travel.when(length_m + _MOST_OUTRUN_M * legs.reach**3))
    caught_s = max(travel.when(max(length_m - 0.14, 0.29)), soonest_s)
    # Backwards and sideways there is no rolling off the toes, so the other leg lasts less long.
    hurried_s = max(travel.when(0.36 * legs.reach), _EARLIEST_ON_S - 0.12)
    on_s = min(on_s, caught_s)
    on_s += (1.0 - max(along[2], 0.0) ** 2) * min(hurried_s - on_s, 0.0)
    return min(off_s, on_s - 0.3), on_s, length_m


def _left_behind_s(travel: Travel, steps: list[Step], along: Floats, legs: Legs) -> float:
    """When the foot that steps next can stay down no longer."""
    before = steps[-2] if len(steps) > 1 else None
    stood_m = float(before.place @ along) if before else 0.0
    reach_m = legs.reach * (0.33 + 0.2 * max(along[2], 0.0))
    return max(travel.when(stood_m + reach_m), before.on_s + 0.12 if before else 0.0)


def _passing(steps: list[Step], index: int, half_stance_m: float) -> Step:
    """A step that swings wide of the other foot, where a straight line would meet it."""
    step = steps[index]
    home = half_stance_m * mirror(step.side) * [1.0, 0.0, 0.0]
    start = home + (steps[index - 2].place if index > 1 else 0.0)
    other = -home + (steps[index - 1].place if index else 0.0)
    stride = home + step.place - start
    share = float((other - start) @ stride / (stride @ stride))
    if not 0.1 < share < 0.95:
        return step
    outward = quat.unit(np.cross([0.0, 1.0, 0.0], stride))
    outward *= np.sign(outward @ direction_vector(90.0, step.turn_deg)) * mirror(step.side)[0]
    short_m = max(2.0 * half_stance_m - float((start - other) @ outward), 0.0)
    return replace(step, detour=outward * short_m / max(4.0 * share * (1.0 - share), 0.6))

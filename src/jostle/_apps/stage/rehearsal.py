"""Where a body must stand to get its hand to a point. The story is laid out for adults, so an
understudy with the same body tries the reach from one place after another until one works."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np

from jostle._apps.stage.flesh import Flesh, build_of
from jostle._apps.stage.gripping import Grasp
from jostle._apps.stage.places import LEVEL, UP, left_of
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.directions import way_of
from jostle._motion.actor.activity import Activity, Gesture, Reach
from jostle._motion.actor.actor import Actor

FAIR_M = 0.004
"""A fault that is too small to look further for."""
_ASIDES_DEG = (10.0, 25.0, 40.0, 55.0, 70.0, 85.0)
_STRETCHES = (0.86, 0.72, 1.0, 1.15, 1.35, 0.58)  # of the reach, best first. Over 1 it must bow
_LEAST_BENT_DEG, _MOST_BENT_DEG, _M_PER_DEG = 32.0, 62.0, 0.002
_AWKWARD_DEG, _AWKWARD_M = 60.0, 0.01
_STEP_S, _STEPS, _WATCHED, _AIMED_M = 0.1, 14, 6, 1.5

_T = TypeVar("_T")
Overlap = Callable[[Floats], float]
"""From (points, 3) of a body, of which the first is its place, to how far it is in the way."""


class Task(NamedTuple):
    gesture: str | None
    """Of the right hand, or None for both palms."""
    up_m: float
    half_m: float = 0.0
    """From the point to each of two palms."""
    crouch: float = 0.0
    least_aside_deg: float = 0.0
    intensity: float = 1.0
    grasp: Grasp | None = None
    """Of a thing whose centre is the point."""


class Stance(NamedTuple):
    place: Floats
    heading_deg: float
    fault_m: float
    """The miss, with whatever goes through the body or is strained."""


class _Attempt(NamedTuple):
    aside_deg: float
    """Of the point, to the right of straight ahead."""
    fault_m: float
    skin: Floats
    """As for an `Overlap`, from the floor under the point, which it reaches for along +Z."""


class Understudy:
    def __init__(self, character: Character) -> None:
        self._actor = Actor(character, springs=False)
        self._actor.step(0.0)
        self._flesh = Flesh(self._actor)
        self._build = build_of(self._actor, self._flesh)

    def stance(
        self, task: Task, point: Floats, ways_deg: Sequence[float], overlap: Overlap
    ) -> Stance:
        """The easiest that works, or else the least bad. It reaches along one of these ways."""

        def stances() -> Iterator[Stance]:
            for attempt in self._attempts(task):
                for way_deg in ways_deg:
                    skin = point * LEVEL + quat.rotate(quat.about(UP, way_deg), attempt.skin)
                    fault_m = attempt.fault_m + overlap(skin)
                    yield Stance(skin[0], way_deg + attempt.aside_deg, fault_m)

        return first_fair(stances(), lambda each: each.fault_m)

    def _attempts(self, task: Task) -> Iterator[_Attempt]:
        build = self._build
        rise_m = min(abs(task.up_m - build.shoulder_m), 0.45 * build.reach_m)
        asides_deg = (
            [a for a in _ASIDES_DEG if a >= task.least_aside_deg] if task.gesture else [0.0]
        )
        order = sorted(product(range(len(asides_deg)), range(len(_STRETCHES))), key=sum)
        for aside_deg, stretch in ((asides_deg[i], _STRETCHES[k]) for i, k in order):
            aside = math.radians(aside_deg)
            across_m = build.shoulder_out_m * math.cos(aside) - task.half_m
            along_m = math.sqrt(max((stretch * build.reach_m) ** 2 - rise_m**2 - across_m**2, 0.0))
            yield self._attempt(task, build.shoulder_out_m * math.sin(aside) + along_m, aside_deg)

    def _attempt(self, task: Task, far_m: float, aside_deg: float) -> _Attempt:
        actor, flesh, way = self._actor, self._flesh, way_of(-aside_deg)
        for _ in range(6):
            actor.step(0.25, Activity(face=actor.place + way_of(0.0), crouch=task.crouch))
        place, left = actor.place, left_of(way)
        point = place + far_m * way + task.up_m * UP
        palms = {"left": point + task.half_m * left, "right": point - task.half_m * left}
        aim = ahead_of(actor, task.up_m)
        sides, fault_m = ["right"] if task.gesture else SIDES, 0.0
        for step in range(_STEPS - 1, -1, -1):
            if task.grasp and step < _WATCHED:
                hand = flesh.hand("right")
                palms["right"] = point - task.grasp.offset(hand.spheres, hand.facing, 0.0)
            if task.gesture:
                gesture = Gesture(
                    task.gesture, task.intensity, aim, "right", palms["right"], step * _STEP_S
                )
                activity = Activity(gestures=[gesture], look_at=point, crouch=task.crouch)
            else:
                activity = Activity(
                    left_hand=Reach(palms["left"], -left, "flat"),
                    right_hand=Reach(palms["right"], left, "flat"),
                )
            actor.step(_STEP_S, activity)
            if step in (0, 2):
                fault_m = max(fault_m, *map(flesh.sunk_m, sides))
        fault_m += _AWKWARD_M * (aside_deg > _AWKWARD_DEG) + max(
            math.dist(flesh.hand(side).palm, palms[side]) + _strain_m(*flesh.bends_deg(side))
            for side in sides
        )
        skin = np.vstack([place, flesh.skin()]) - point * LEVEL
        return _Attempt(aside_deg, fault_m, quat.rotate(quat.about(UP, aside_deg), skin))


def _strain_m(elbow_deg: float, wrist_deg: float) -> float:
    """An arm at full stretch has nothing to spare, and its elbow snaps."""
    locked_m = _AWKWARD_M * max(1.0 - elbow_deg / _LEAST_BENT_DEG, 0.0)
    return 2.0 * locked_m + _M_PER_DEG * max(wrist_deg - _MOST_BENT_DEG, 0.0)


def ahead_of(actor: Actor, up_m: float) -> Floats:
    """An aim that keeps its chest as it stands, where it would turn to what it reaches for."""
    return np.asarray(actor.place + _AIMED_M * way_of(actor.heading_deg) + up_m * UP)


def first_fair(choices: Iterable[_T], fault_m: Callable[[_T], float]) -> _T:
    """Failing that, the one with the least fault."""
    seen = []
    for choice in choices:
        if fault_m(choice) < FAIR_M:
            return choice
        seen.append(choice)
    return min(seen, key=fault_m)

"""A gait's state, made and told what to do. All is in the figure's own metres and seconds."""

import cmath
import math
from functools import cache

import numpy as np

from jostle._body.sizes import leg_length_m
from jostle._core.character import Character, humanoid_of
from jostle._core.compiled import bound
from jostle._core.vec import Record
from jostle._motion.actor.activity import Activity, Target
from jostle._motion.actor.build import SLIM_M, build_of, foot_ratio
from jostle._motion.actor.carriage import GAIT, walk
from jostle._motion.actor.figure import HIP_HEIGHT_M, performer
from jostle._motion.actor.layer import Cast, Order
from jostle._motion.actor.stepping import HALF_STANCE_M, TOE_OUT
from jostle._motion.actor.travel import CONTACT_S, GO_ALONG, GO_TO, STAND
from jostle._motion.feet import Sole, sole_of

CENTRE_M, STERNUM_M = 0.97, 1.36
_WALK_M_S, _FASTEST_M_S = 1.3, 8.0
_WIDEST_M = 0.3  # a push further from the spine than this is on a limb, which gives
_SHORT_M = 0.85  # between two adults who meet
_SHORT_LEGS = 0.91  # for its height, as a share of the figure's
_LONG_FEET = 1.25  # for its legs, likewise
_SPIN_DEG = 900.0  # a second, for each metre a second that acts a metre beside the spine


@cache
def _sole() -> Sole:
    return sole_of(performer())


def new_gait(seed: int) -> Record:
    """A one-element array of `GAIT`."""
    gaits = np.zeros(1, GAIT)
    steps = gaits[0]["steps"]
    steps["heights"], steps["advances"], steps["step_s"] = _sole().height_m, _sole().advance_m, 0.5
    steps["stubby"] = steps["roll"] = gaits["travel"]["sturdy"] = 1.0
    gaits[0]["carriage"]["seed"] = seed % 1000
    return gaits


def fit_steps(steps: Record, solver: Record) -> None:
    """To the legs and feet of a solver's target, whose source is an adult."""
    steps["stubby"] = max(_SHORT_LEGS / solver["copy"]["stride"], 1.0)
    steps["slack_m"] = np.interp(steps["stubby"], (1.05, 1.6), (0.0, 0.04))
    steps["roll"] = min(_LONG_FEET / foot_ratio(solver), 1.0)


def stand(gait: Record, place: complex, heading: float) -> None:
    travel, feet, signs = gait["travel"], gait["steps"]["feet"], np.array([1.0, -1.0])
    travel["place"], travel["last_goal"], travel["is_caught"] = place, math.inf, True
    travel["heading"][0] = travel["aim"] = travel["wish"] = heading
    travel["pushed_s"] = math.inf
    feet["place"] = place + cmath.rect(HALF_STANCE_M, heading) * 1j * signs
    feet["yaw"] = heading + TOE_OUT * signs
    gait["carriage"]["height"][0] = HIP_HEIGHT_M - 0.003


def push(gait: Record, change: complex, height_m: float, beside: complex) -> None:
    """Change its velocity, by a push at a height and at a place from its spine."""
    travel, carriage = gait["travel"], gait["carriage"]
    if not change:
        return
    travel["pending"] += change
    travel["pending_s"], travel["pushed_s"], travel["is_caught"] = CONTACT_S, 0.0, False
    carriage["blow"] = min(max((height_m - CENTRE_M) / (STERNUM_M - CENTRE_M), -1.0), 1.4)
    beside *= min(_WIDEST_M / (abs(beside) + 1e-9), 1.0)
    carriage["spin"] = _SPIN_DEG * (beside.conjugate() * change).imag / (abs(change) + 1e-9)


class Walking:
    """The layer that goes where it is told."""

    def __init__(self, cast: Cast) -> None:
        self._cast, self._travel = cast, cast.gait[0]["travel"]
        self._carriage = cast.gait[0]["carriage"]
        solver = cast.rig.core.solver[0]
        fit_steps(cast.gait["steps"], solver)
        self._travel["sturdy"] = math.sqrt(leg_length_m(cast.character) / HIP_HEIGHT_M) / cast.pace
        self._carriage["girth"] = np.interp(build_of(solver).behind, (SLIM_M, 0.24), (0.0, 9.0))
        self._met: tuple[object, float] = (None, 0.0)
        self.steps = {Order.GAIT: bound(walk, cast.figure, cast.gait)}

    def give(self, activity: Activity) -> None:
        cast, orders, face, goal = self._cast, self._travel, activity.face, activity.go_to
        if goal is not None:
            speed = _WALK_M_S if activity.speed is None else activity.speed / cast.pace
            if goal is not self._met[0]:
                self._met = goal, self._short_of(goal)
            if self._met[1] and face is None:
                face = goal
            orders["mode"], orders["speed"] = GO_TO, min(speed, _FASTEST_M_S)
            orders["goal"], orders["short"] = cast.on_floor(goal), self._met[1]
        elif activity.velocity is not None:
            velocity = cast.on_floor(activity.velocity) * cast.pace
            orders["mode"], orders["short"] = GO_ALONG, 0.0
            orders["goal"] = velocity / max(abs(velocity) / _FASTEST_M_S, 1.0)
        else:
            orders["mode"], orders["short"] = STAND, 0.0
        facing = 0j if face is None else self._way_to(face)
        orders["faces"] = facing != 0j
        if facing:
            orders["facing"] = cmath.phase(facing)
        orders["threat"] = 0j if activity.brace_for is None else self._way_to(activity.brace_for)
        self._carriage["crouch"] = activity.crouch

    def _way_to(self, target: Target) -> complex:
        """0 for where it stands."""
        gap = self._cast.on_floor(target) - complex(self._travel["place"])
        return gap / abs(gap) if abs(gap) > 0.05 else 0j

    def _short_of(self, goal: Target) -> float:
        """Nothing of a place, and of someone by the sizes of both."""
        other = getattr(goal, "character", None)
        if not isinstance(other, Character):
            return _SHORT_M if hasattr(goal, "place") else 0.0
        heights = humanoid_of(other).height_m + humanoid_of(self._cast.character).height_m
        return _SHORT_M * 0.5 * heights / humanoid_of(performer()).height_m / self._cast.size

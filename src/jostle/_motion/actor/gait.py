"""A gait's state, made and told what to do. All is in the figure's own metres and seconds."""

import cmath
import math
from functools import cache

import numpy as np

from jostle._core.compiled import bound
from jostle._core.vec import Record
from jostle._motion.actor.activity import Activity
from jostle._motion.actor.carriage import GAIT, walk
from jostle._motion.actor.figure import HIP_HEIGHT_M, performer
from jostle._motion.actor.layer import Cast, Order
from jostle._motion.actor.stepping import HALF_STANCE_M, TOE_OUT
from jostle._motion.actor.travel import CONTACT_S, GO_ALONG, GO_TO, STAND
from jostle._motion.feet import Sole, sole_of

CENTRE_M, STERNUM_M = 0.97, 1.36
_WALK_M_S, _FASTEST_M_S = 1.3, 8.0
_SPIN_DEG = 900.0  # a second, for each metre a second that acts a metre beside the spine


@cache
def _sole() -> Sole:
    return sole_of(performer())


def new_gait(seed: int) -> Record:
    """A one-element array of `GAIT`."""
    gaits = np.zeros(1, GAIT)
    steps = gaits[0]["steps"]
    steps["heights"], steps["advances"], steps["step_s"] = _sole().height_m, _sole().advance_m, 0.5
    gaits[0]["carriage"]["seed"] = seed % 1000
    return gaits


def stand(gait: Record, place: complex, heading: float) -> None:
    travel, feet, signs = gait["travel"], gait["steps"]["feet"], np.array([1.0, -1.0])
    travel["place"], travel["last_goal"], travel["is_caught"] = place, math.inf, True
    travel["heading"][0] = travel["aim"] = heading
    feet["place"] = place + cmath.rect(HALF_STANCE_M, heading) * 1j * signs
    feet["yaw"] = heading + TOE_OUT * signs
    gait["carriage"]["height"][0] = HIP_HEIGHT_M - 0.003


def push(gait: Record, change: complex, height_m: float, beside: complex) -> None:
    """Change its velocity, by a push at a height and at a place from its spine."""
    travel, carriage = gait["travel"], gait["carriage"]
    travel["pending"] += change
    travel["pending_s"], travel["pushed_s"], travel["is_caught"] = CONTACT_S, 0.0, False
    travel["toppled"] = 0.0
    carriage["blow"] = min(max((height_m - CENTRE_M) / (STERNUM_M - CENTRE_M), -1.0), 1.4)
    carriage["spin"] = _SPIN_DEG * (beside.conjugate() * change).imag / (abs(change) + 1e-9)


class Walking:
    """The layer that goes where it is told."""

    def __init__(self, cast: Cast) -> None:
        self._cast, self._travel = cast, cast.gait[0]["travel"]
        self.steps = {Order.GAIT: bound(walk, cast.figure, cast.gait)}

    def give(self, activity: Activity) -> None:
        cast, orders = self._cast, self._travel
        orders["mode"], orders["faces"] = STAND, activity.face is not None
        if activity.go_to is not None:
            speed = _WALK_M_S if activity.speed is None else activity.speed / cast.pace
            orders["mode"], orders["speed"] = GO_TO, min(speed, _FASTEST_M_S)
            orders["goal"] = cast.on_floor(activity.go_to)
        elif activity.velocity is not None:
            orders["mode"], orders["goal"] = GO_ALONG, cast.on_floor(activity.velocity) * cast.pace
        if activity.face is not None:
            orders["facing"] = cmath.phase(cast.on_floor(activity.face) - orders["place"])
        cast.gait["carriage"]["crouch"] = activity.crouch
